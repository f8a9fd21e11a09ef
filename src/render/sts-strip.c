#include "sts-strip.h"

#include <glib/gi18n.h>
#include <math.h>

#include "sts-labels.h"
#include "sts-scene.h"

enum {
  MAX_SLOT = 28,
  MIN_AIMED_SLOT = 5,
  REACH = 3,
  TOP = 5,
  BOTTOM = STS_STRIP_HEIGHT - 4,
  LINE_HEIGHT = 14
};

/* Where the top is over twice the knee, the upper half is logarithmic, so that one huge instance does not
 * flatten the rest. */
typedef struct {
  double knee, top;
} Scale;

static Scale choose_scale(const StsSeries *series) {
  double knee = (double)MAX(MAX(series->budget, series->stats->median[STS_MEASURE_DURATION]), 1);

  return (Scale){knee, MAX((double)series->stats->max[STS_MEASURE_DURATION], knee * 1.1)};
}

static double find_y(Scale scale, StsTime duration) {
  double ratio = (double)duration / scale.knee, top_ratio = scale.top / scale.knee;
  double share = top_ratio <= 2 ? ratio / top_ratio
                 : ratio <= 1   ? ratio / 2
                                : (1 + log(ratio) / log(top_ratio)) / 2;

  return BOTTOM - share * (BOTTOM - TOP);
}

/* The width that each instance has. */
static double measure_slot(const StsStrip *self) {
  return MIN((double)MAX(self->width - STS_HEADER_WIDTH, 1) / self->series->n_instances, MAX_SLOT);
}

static guint32 find_index(const StsStrip *self, double x) {
  return (guint32)CLAMP((x - STS_HEADER_WIDTH) / measure_slot(self), 0, self->series->n_instances);
}

double sts_strip_locate(const StsStrip *self, guint32 index) {
  return STS_HEADER_WIDTH + (index + 0.5) * measure_slot(self);
}

guint32 sts_strip_pick(const StsStrip *self, double x) {
  guint32 index = find_index(self, x), n_instances = self->series->n_instances;

  if (x < STS_HEADER_WIDTH || index == n_instances)
    return STS_NO_ROW;
  if (measure_slot(self) >= MIN_AIMED_SLOT)
    return index;
  guint32 near = sts_series_find_longest(self->series, find_index(self, x - REACH),
                                         MIN(find_index(self, x + REACH) + 1, n_instances));
  return sts_series_is_slow(self->series, near)
             ? near
             : sts_series_find_longest(self->series, index, MAX(find_index(self, x + 1), index + 1));
}

/* Of the instances [first, end), in device pixels and at least one wide. */
static StsBox find_box(const StsStrip *self, guint32 first, guint32 end, int scale) {
  double slot = measure_slot(self) * scale;
  int left = STS_HEADER_WIDTH * scale + (int)(first * slot);

  return (StsBox){left, 0, MAX(STS_HEADER_WIDTH * scale + (int)(end * slot), left + 1), BOTTOM * scale};
}

static void paint_bar(const StsStrip *self, StsCanvas *canvas, guint32 index, StsBox box) {
  const StsPalette *palette = sts_canvas_get_palette(canvas);
  int scale = sts_canvas_get_scale(canvas);
  gboolean is_slow = sts_series_is_slow(self->series, index);
  double y = find_y(choose_scale(self->series), sts_range_length(sts_series_range(self->series, index)));

  box.top = MIN((int)(y * scale), box.bottom - scale);
  if (measure_slot(self) >= 3)
    box.right -= scale;
  else if (is_slow)
    box.left = MAX(box.right - 2 * scale, STS_HEADER_WIDTH * scale);
  sts_canvas_fill(canvas, box, sts_palette_get_bar(palette, is_slow));
}

static void paint_bars(const StsStrip *self, StsCanvas *canvas) {
  int scale = sts_canvas_get_scale(canvas);

  for (guint32 first = 0, end; first < self->series->n_instances; first = end) {
    end = find_index(self, (find_box(self, first, first + 1, scale).left + 1.0) / scale);
    end = MAX(end, first + 1);
    paint_bar(self, canvas, sts_series_find_longest(self->series, first, end),
              find_box(self, first, end, scale));
  }
}

/* Behind the instances that are in view, unless all are. */
static void paint_viewport(const StsStrip *self, StsCanvas *canvas) {
  const StsSeries *series = self->series;
  guint32 first = sts_series_search(series, self->view.start),
          end = sts_series_search(series, self->view.end);

  first -= first > 0 && sts_series_range(series, first - 1).end > self->view.start;
  if (first < end && end - first < series->n_instances)
    sts_canvas_veil(canvas, find_box(self, first, end, sts_canvas_get_scale(canvas)),
                    sts_canvas_get_palette(canvas)->accent, 40);
}

/* Returns its width. */
static int label_level(StsCanvas *canvas, double y, StsTime duration) {
  int scale = sts_canvas_get_scale(canvas);
  g_autofree char *text = sts_format_duration(duration);
  int top = (int)CLAMP(y - LINE_HEIGHT / 2.0, 0, STS_STRIP_HEIGHT - 1 - LINE_HEIGHT) * scale;

  return sts_canvas_label(canvas, (StsBox){0, top, (STS_HEADER_WIDTH - 6) * scale, top + LINE_HEIGHT * scale},
                          text, sts_canvas_get_palette(canvas)->dim_text, STS_LABEL_SMALL | STS_LABEL_RIGHT);
}

static char *name_series(const StsSeries *series) {
  return sts_label_text(sts_capture_string(series->capture, series->stats->name));
}

static void paint_header(const StsStrip *self, StsCanvas *canvas) {
  const StsPalette *palette = sts_canvas_get_palette(canvas);
  const StsSeries *series = self->series;
  Scale levels = choose_scale(series);
  int scale = sts_canvas_get_scale(canvas), middle = STS_STRIP_HEIGHT / 2 * scale;
  int taken = label_level(canvas, find_y(levels, series->budget), series->budget);
  int widest =
      find_y(levels, series->budget) > 1.5 * LINE_HEIGHT ? label_level(canvas, TOP, (StsTime)levels.top) : 0;
  StsBox text = {12 * scale, middle - 18 * scale, (STS_HEADER_WIDTH - 10) * scale - MAX(taken, widest),
                 middle};
  g_autofree char *count = g_strdup_printf(_("%'u slow of %'u"), series->n_slow, series->n_instances);
  g_autofree char *title =
      series->kind == STS_SERIES_SPANS ? name_series(series) : g_strdup(sts_strip_get_title(series));

  sts_canvas_label(canvas, text, title, palette->text, STS_LABEL_PLAIN);
  text.top = middle;
  text.bottom = middle + 17 * scale;
  sts_canvas_label(canvas, text, count, palette->dim_text, STS_LABEL_SMALL);
}

void sts_strip_paint(const StsStrip *self, StsCanvas *canvas) {
  enum { DASH = 4 };
  const StsPalette *palette = sts_canvas_get_palette(canvas);
  int scale = sts_canvas_get_scale(canvas), left = STS_HEADER_WIDTH * scale;
  StsBox all = {0, 0, self->width * scale, STS_STRIP_HEIGHT * scale};
  int budget = (int)(find_y(choose_scale(self->series), self->series->budget) * scale);

  sts_canvas_set_clip(canvas, all);
  sts_canvas_fill(canvas, all, palette->background);
  sts_canvas_fill(canvas, (StsBox){left - scale, 0, left, all.bottom}, palette->border);
  sts_canvas_fill(canvas, (StsBox){0, all.bottom - scale, all.right, all.bottom}, palette->border);
  paint_header(self, canvas);
  paint_viewport(self, canvas);
  paint_bars(self, canvas);
  for (int x = left; x < all.right; x += 2 * DASH * scale)
    sts_canvas_fill(canvas, (StsBox){x, budget, x + DASH * scale, budget + scale}, palette->dim_text);
  if (self->selected == STS_NO_ROW)
    return;
  StsBox bar = find_box(self, self->selected, self->selected + 1, scale);
  int gap = measure_slot(self) >= 3 ? scale : 0;
  sts_canvas_outline(
      canvas, (StsBox){bar.left - 2 * scale, scale, bar.right - gap + 2 * scale, bar.bottom + 2 * scale},
      palette->accent, 2 * scale);
}

const char *sts_strip_get_title(const StsSeries *series) {
  static const char *const titles[] = {
      [STS_SERIES_FRAMES] = N_("Frames"), [STS_SERIES_TASKS] = N_("Tasks"), [STS_SERIES_SPANS] = N_("Spans")};

  return _(titles[series->kind]);
}

char *sts_strip_describe_instance(const StsSeries *series, guint32 index) {
  const StsCapture *capture = series->capture;
  StsElement element = sts_series_get(series, index)->element;
  StsRange range = sts_series_range(series, index);
  g_autofree char *name =
      sts_label_text(sts_capture_string(capture, sts_element_items(capture, element)->name[element.row]));
  g_autofree char *duration = sts_format_duration(sts_range_length(range));
  g_autofree char *median = sts_format_duration(series->stats->median[STS_MEASURE_DURATION]);
  g_autofree char *thread = sts_label_thread(capture, sts_element_thread(capture, element));
  g_autofree char *start = sts_label_time(capture, range.start);
  g_autofree char *verdict = g_strdup_printf(
      sts_series_is_slow(series, index) ? _("Slow: the median is %s") : _("The median is %s"), median);
  g_autofree char *place =
      g_strdup_printf(_("%'u of %'u, on %s at %s"), index + 1, series->n_instances, thread, start);

  return g_strdup_printf("%s · %s\n%s\n%s", name, duration, verdict, place);
}

char *sts_strip_explain(const StsSeries *series) {
  g_autofree char *name = name_series(series);
  g_autofree char *count = sts_series_describe(series);
  g_autofree char *budget = sts_format_duration(series->budget);
  g_autofree char *line =
      g_strdup_printf(series->kind == STS_SERIES_FRAMES ? _("The line is at %s, one refresh of the display")
                                                        : _("The line is at %s, from which one is slow"),
                      budget);

  return g_strdup_printf(
      "%s: %s\n%s\n%s", name, count, line,
      _("Slow ones take over twice the median, and are red\nThe upper half of the scale is "
        "compressed as far as the longest needs"));
}
