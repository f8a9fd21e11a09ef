#include "sts-legend.h"

#include <glib/gi18n.h>

#include "sts-strip.h"

enum { MARGIN = 12, PADDING = 4, LINE_HEIGHT = 20, SWATCH = 14, GAP = 6, CHARACTER_WIDTH = 7 };

void sts_legend_share_out(const StsTime *times, guint n_times, guint *percents) {
  double total = 0;
  guint n_given = 0;

  for (guint i = 0; i < n_times; i++)
    total += (double)times[i];
  for (guint i = 0; i < n_times; i++)
    n_given += percents[i] = total > 0 ? (guint)(100 * (double)times[i] / total) : 0;
  for (; total > 0 && n_given < 100; n_given++) {
    guint neediest = 0;

    for (guint i = 1; i < n_times; i++)
      if (100 * (double)(times[i] - times[neediest]) / total > (double)percents[i] - percents[neediest])
        neediest = i;
    percents[neediest]++;
  }
}

typedef enum { KEY_PATTERN, KEY_SWITCH, KEY_SAMPLE, KEY_SPAN, KEY_USUAL_BAR, KEY_SLOW_BAR, KEY_PATH } KeyKind;

typedef struct {
  KeyKind kind;
  guint pattern;
  const char *label;
  int x, y;
} Key;

typedef struct {
  StsTime times[STS_N_PATTERNS];
  gboolean has_switches, has_samples, has_spans;
} Contents;

static void survey_thread(const StsScene *scene, const StsLane *lane, Contents *contents) {
  const StsCapture *capture = scene->lanes->capture;
  const StsThread *thread = sts_capture_thread(capture, lane->id.index);
  StsToggles toggles = sts_scene_lane_toggles(scene, lane);
  StsTimeSums sums = sts_thread_sum(thread, scene->view);

  contents->has_samples |= thread->samples.table.n_rows > 0;
  contents->has_switches |= sums.n_switches > 0 && toggles & STS_TOGGLE_SWITCHES;
  contents->times[STS_CATEGORY_EXECUTION] |= sums.execution;
  if (!sts_capture_has_scheduling(capture) || !(toggles & STS_TOGGLE_SHADE))
    return;
  for (StsCategory category = 0; category < STS_N_CATEGORIES; category++) {
    contents->times[category] |= sums.waiting[category];
    contents->times[STS_CATEGORY_PREEMPTION] |= sums.ready[category];
    contents->times[STS_PATTERN_IDLE] |= sums.waiting[category];
  }
  contents->times[STS_PATTERN_UNKNOWN_TIME] |=
      sts_range_overlap(scene->view, thread->lifetime) > sums.execution + sts_time_sums_stalled(&sums);
}

static void add_key(GArray *keys, gboolean is_there, KeyKind kind, guint pattern, const char *label) {
  if (is_there)
    g_array_append_vals(keys, &(Key){kind, pattern, label}, 1);
}

static GArray *list_keys(const StsScene *scene) {
  GArray *keys = g_array_new(FALSE, FALSE, sizeof(Key));
  Contents contents = {0};

  for (guint i = 0; i < scene->lanes->lanes->len; i++) {
    const StsLane *lane = sts_lanes_get(scene->lanes, i);

    if (lane->id.kind == STS_LANE_THREAD)
      survey_thread(scene, lane, &contents);
    else
      contents.has_spans |= lane->n_rows > 0 && lane->id.kind != STS_LANE_FILES &&
                            sts_is_thread(sts_lane_get_thread(scene->lanes->capture, lane->id));
  }
  for (guint i = 0; i <= STS_N_CATEGORIES; i++) {
    guint category = (i + STS_CATEGORY_EXECUTION) % (STS_N_CATEGORIES + 1);
    add_key(keys, contents.times[category] != 0, KEY_PATTERN, category,
            sts_term_label(&sts_categories[category]));
  }
  add_key(keys, contents.times[STS_PATTERN_IDLE] != 0, KEY_PATTERN,
          STS_PATTERN_IDLE + STS_CATEGORY_SYNCHRONIZATION, _("Faint: an idle wait"));
  add_key(keys, contents.times[STS_PATTERN_UNKNOWN_TIME] != 0, KEY_PATTERN, STS_PATTERN_UNKNOWN_TIME,
          _("Unknown time"));
  add_key(keys, contents.has_switches, KEY_SWITCH, 0, _("Context switch"));
  add_key(keys, contents.has_samples, KEY_SAMPLE, 0, _("Sample"));
  add_key(keys, contents.has_spans, KEY_SPAN, 0, _("Span, task or function, colored by name"));
  add_key(keys, scene->lanes->path != NULL, KEY_PATH, 0, _("Path of causes"));
  add_key(keys, sts_strip_can_show(scene->series), KEY_USUAL_BAR, 0, _("Usual"));
  add_key(keys, sts_strip_can_show(scene->series), KEY_SLOW_BAR, 0, _("Slow"));
  return keys;
}

/* By the number of characters, so that a picture's size is known before there is a canvas. */
static int measure_key(const Key *key) {
  return SWATCH + GAP + (int)g_utf8_strlen(key->label, -1) * CHARACTER_WIDTH + 2 * GAP;
}

/* Returns the legend's height. */
static int place_keys(GArray *keys, int width) {
  int x = MARGIN, y = PADDING;

  for (guint i = 0; i < keys->len; i++) {
    Key *key = &g_array_index(keys, Key, i);

    if (x > MARGIN && x + measure_key(key) > width) {
      x = MARGIN;
      y += LINE_HEIGHT;
    }
    key->x = x;
    key->y = y;
    x += measure_key(key);
  }
  return keys->len > 0 ? y + LINE_HEIGHT + PADDING : 0;
}

int sts_legend_measure(const StsScene *scene) {
  g_autoptr(GArray) keys = list_keys(scene);

  return place_keys(keys, scene->width);
}

static void paint_swatch(const StsScene *scene, const Key *key, StsCanvas *canvas, StsBox box) {
  const StsPalette *palette = sts_canvas_get_palette(canvas);
  int scale = sts_canvas_get_scale(canvas), middle = (box.left + box.right) / 2, third = SWATCH / 3 * scale;

  switch (key->kind) {
  case KEY_PATTERN:
    sts_canvas_fill_pattern(canvas, box, key->pattern);
    sts_canvas_outline(canvas, box,
                       key->pattern <= STS_N_CATEGORIES ? palette->categories[key->pattern] : palette->border,
                       scale);
    break;
  case KEY_SWITCH:
    sts_canvas_fill(canvas, (StsBox){middle, box.top, middle + scale, box.bottom}, palette->context_switch);
    break;
  case KEY_SAMPLE:
    sts_canvas_fill(canvas, (StsBox){middle, box.top + third, middle + scale, box.bottom - third},
                    sts_capture_has_scheduling(scene->lanes->capture)
                        ? palette->dim_text
                        : palette->categories[STS_CATEGORY_EXECUTION]);
    break;
  case KEY_SPAN:
    sts_canvas_fill(canvas, box, sts_palette_pale(palette, palette->hues[0]));
    break;
  case KEY_USUAL_BAR:
  case KEY_SLOW_BAR:
    box.top += key->kind == KEY_USUAL_BAR ? third : 0;
    sts_canvas_fill(canvas, (StsBox){box.left + third, box.top, box.right - third, box.bottom},
                    sts_palette_get_bar(palette, key->kind == KEY_SLOW_BAR));
    break;
  case KEY_PATH:
    sts_canvas_fill(canvas, (StsBox){box.left, box.top + 6 * scale, box.right, box.top + 8 * scale},
                    palette->arrow);
    break;
  }
}

void sts_legend_paint(const StsScene *scene, StsCanvas *canvas) {
  const StsPalette *palette = sts_canvas_get_palette(canvas);
  g_autoptr(GArray) keys = list_keys(scene);
  int scale = sts_canvas_get_scale(canvas);
  StsBox all = {0, 0, scene->width * scale, place_keys(keys, scene->width) * scale};

  sts_canvas_set_clip(canvas, all);
  sts_canvas_fill(canvas, all, palette->background);
  sts_canvas_fill(canvas, (StsBox){0, 0, all.right, scale}, palette->border);
  for (int i = 0, left = 0; i < (int)keys->len; i++) {
    const Key *key = &g_array_index(keys, Key, i);
    left = key->x == MARGIN ? MARGIN * scale : left;
    int top = key->y * scale, inset = (LINE_HEIGHT - SWATCH) / 2 * scale;

    paint_swatch(scene, key, canvas,
                 (StsBox){left, top + inset, left + SWATCH * scale, top + inset + SWATCH * scale});
    left += (SWATCH + 3 * GAP) * scale + sts_canvas_label(canvas,
                                                          (StsBox){left + (SWATCH + GAP) * scale, top,
                                                                   all.right, top + LINE_HEIGHT * scale},
                                                          key->label, palette->text, STS_LABEL_SMALL);
  }
}
