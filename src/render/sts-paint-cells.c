/* A thread's flame chart, and the lane of a resource. */
#include "sts-brush.h"
#include "sts-flame-chart.h"
#include "sts-idling.h"
#include "sts-labels.h"
#include "sts-resource-history.h"
#include "sts-stall-label.h"
#include "sts-waits.h"

/* Narrower boxes keep their last pixel, and have no label. */
enum { MIN_SPACED_WIDTH = 4 };

static StsBox get_row_box(const StsBrush *brush, const StsLane *lane, StsBox lane_box, int row) {
  int top = lane_box.top + sts_lane_row_top(lane, row) * brush->scale;

  return (StsBox){lane_box.left, top, lane_box.right, top + (lane->row_height - 1) * brush->scale};
}

static void leave_gap(const StsBrush *brush, StsBox *box) {
  if (box->right - box->left >= MIN_SPACED_WIDTH * brush->scale)
    box->right -= brush->scale;
}

/* Flame charts. */

/* A frame whose left edge is known, and whose right one is not yet. */
typedef struct {
  const StsFlameNode *node;
  int left;
} OpenFrame;

typedef struct {
  const StsBrush *brush;
  const StsLane *lane;
  const StsFlameChart *chart;
  StsBox box;
  OpenFrame open[STS_FLAME_CHART_MAX_DEPTH];
  guint n_open;
  guint32 last; /* the stretch that the column before shows */
} FlamePainter;

static gboolean is_one_stall(const FlamePainter *self, const OpenFrame *frame) {
  const StsFlameChart *chart = self->chart;
  guint32 next = self->last + 1;

  return chart->kind[self->last] == STS_ELEMENT_STALL && chart->shared[self->last] < frame->node->depth &&
         (next == chart->table.n_rows || chart->shared[next] < frame->node->depth);
}

static gboolean is_innermost(const FlamePainter *self, const OpenFrame *frame) {
  return frame->node == sts_flame_chart_node(self->chart, self->chart->node[self->last]);
}

/* A frame that is nothing but an idle wait is as quiet as that wait, and the call in which any other stall
 * waits has its category's colour. */
static StsColor pick_frame_color(const FlamePainter *self, const OpenFrame *frame, gboolean is_sliver) {
  const StsPalette *palette = self->brush->palette;
  const StsCapture *capture = self->brush->capture;
  const StsFlameChart *chart = self->chart;

  if (is_one_stall(self, frame)) {
    const StsThread *thread = sts_capture_thread(capture, chart->thread);

    if (sts_thread_is_idle(capture, thread, chart->row[self->last]))
      return palette->group_background;
    if (is_innermost(self, frame))
      return sts_palette_get_pattern_ground(palette, thread->runs.category[chart->row[self->last]]);
  }
  StsColor color = frame->node->origin == STS_FRAME_PROGRAM
                       ? sts_palette_pick(palette, sts_capture_string(capture, frame->node->function))
                       : palette->foreign;
  return is_sliver ? sts_color_mix(palette->background, color, 170) : sts_palette_pale(palette, color);
}

/* What a stall waits on says more than the library's name for waiting. */
static char *label_frame(const FlamePainter *self, const OpenFrame *frame) {
  const StsCapture *capture = self->brush->capture;
  const StsFlameChart *chart = self->chart;
  const StsRuns *runs = &sts_capture_thread(capture, chart->thread)->runs;

  if (is_one_stall(self, frame) && is_innermost(self, frame) && frame->node->origin != STS_FRAME_PROGRAM)
    return sts_label_awaited_briefly(capture, runs, chart->row[self->last]);
  return sts_label_text(sts_capture_string(capture, frame->node->function));
}

static void close_frames(FlamePainter *self, guint n_kept, int right) {
  const StsBrush *brush = self->brush;

  for (; self->n_open > n_kept; self->n_open--) {
    const OpenFrame *frame = &self->open[self->n_open - 1];
    StsBox box = get_row_box(brush, self->lane, self->box, (int)self->n_open - 1), label;

    if (box.bottom < STS_LANES_TOP * brush->scale || box.top > brush->scene->height * brush->scale)
      continue;
    box.left = frame->left;
    box.right = right;
    leave_gap(brush, &box);
    sts_canvas_fill(
        brush->canvas, box,
        pick_frame_color(self, frame, box.right - box.left < MIN_SPACED_WIDTH * brush->scale - 1));
    if (sts_brush_find_label_box(brush, box, &label)) {
      g_autofree char *name = label_frame(self, frame);
      sts_canvas_label(brush->canvas, label, name, brush->palette->text, STS_LABEL_SMALL);
    }
  }
}

static void show_stretch(FlamePainter *self, guint32 stretch, int x) {
  const StsFlameChart *chart = self->chart;
  const StsFlameNode *node = sts_flame_chart_node(chart, chart->node[stretch]);
  guint depth = node->depth;

  if (self->n_open > 0)
    close_frames(self, sts_flame_chart_count_shared(chart, self->last, stretch), x);
  for (; node->depth > self->n_open; node = sts_flame_chart_node(chart, node->parent))
    self->open[node->depth - 1] = (OpenFrame){node, x};
  self->n_open = depth;
  self->last = stretch;
}

/* For each column, how many stretches start before its end. All searches take each step together, so that
 * they wait for memory at the same time. */
static void count_started(const StsBrush *brush, const StsFlameChart *chart, guint32 *n_started) {
  guint32 n_stretches = chart->table.n_rows;
  guint32 low = sts_times_search(chart->start, 0, n_stretches, brush->times[brush->left]);
  guint32 high =
      sts_times_gallop(chart->start, low, n_stretches, sts_brush_column_end(brush, brush->right - 1));

  for (int x = brush->left; x < brush->right; x++)
    n_started[x] = low;
  for (guint32 n_left = high - low; n_left > 0; n_left /= 2) {
    guint32 step = (n_left + 1) / 2;

    for (int x = brush->left; x < brush->right; x++)
      n_started[x] +=
          step & -(guint32)(chart->start[n_started[x] + step - 1] < sts_brush_column_end(brush, x));
  }
}

/* For each column, the longest of its stretches, or STS_NO_ROW. */
static void find_longest(const StsBrush *brush, const StsFlameChart *chart, guint32 *longest) {
  g_autofree guint32 *n_started = g_new0(guint32, brush->right + STS_LOOK_AHEAD);
  guint32 first = sts_times_search(chart->end, 0, chart->table.n_rows, brush->times[brush->left] + 1);

  count_started(brush, chart, n_started);
  for (int x = brush->left; x < brush->right; x++) {
    guint32 end = n_started[x], later = n_started[x + STS_LOOK_AHEAD];

    __builtin_prefetch(&chart->end[later]);
    __builtin_prefetch(&chart->length[later]);
    first = sts_times_gallop(chart->end, first, end, brush->times[x] + 1);
    longest[x] = first == end       ? STS_NO_ROW
                 : end == first + 1 ? first
                                    : sts_peaks_find(&chart->longest, first, end);
    first = MAX(first + 1, end) - 1;
  }
}

static void prefetch_stretch(const StsFlameChart *chart, guint32 stretch) {
  if (stretch == STS_NO_ROW)
    return;
  __builtin_prefetch(&chart->node[stretch]);
  __builtin_prefetch(&chart->kind[stretch]);
  __builtin_prefetch(&chart->row[stretch]);
  __builtin_prefetch(&chart->shared[stretch]);
}

/* A column shows the longest of its stretches, and a frame goes on only where it never breaks off. */
static void paint_frames(const StsBrush *brush, const StsLane *lane, StsBox box) {
  const StsFlameChart *chart = lane->digest;
  FlamePainter painter = {brush, lane, chart, box};
  g_autofree guint32 *longest = g_new0(guint32, brush->right + STS_LOOK_AHEAD);

  find_longest(brush, chart, longest);
  for (int x = brush->left; x < brush->right; x++) {
    prefetch_stretch(chart, longest[x + STS_LOOK_AHEAD]);
    if (longest[x] == STS_NO_ROW)
      close_frames(&painter, 0, x);
    else if (painter.n_open == 0 || longest[x] != painter.last)
      show_stretch(&painter, longest[x], x);
  }
  close_frames(&painter, 0, brush->right + brush->scale);
}

void sts_paint_flame_chart(const StsBrush *brush, const StsLane *lane, StsBox box) {
  const StsFlameChart *chart = lane->digest;

  if (chart->table.n_rows > 0)
    paint_frames(brush, lane, box);
  sts_brush_dim(brush, chart->thread, box);
}

/* Resources. */

static void paint_occupancy(const StsBrush *brush, const StsLane *lane, int row, guint32 stretch,
                            StsBox box) {
  const StsResourceHistory *history = lane->digest;
  const StsOccupancy *stretches = sts_resource_history_row(history, row);
  const StsPalette *palette = brush->palette;
  StsThreadId thread = stretches->thread[stretch];
  gboolean is_holder = stretches == &history->holders, is_unsure = stretches->is_unsure[stretch];
  StsColor color = sts_brush_thread_color(brush, thread);
  /* A holder need not have run in the capture. */
  StsCategory category =
      is_holder ? STS_CATEGORY_UNKNOWN
                : sts_capture_thread(brush->capture, thread)->runs.category[stretches->row[stretch]];
  guint pattern = is_unsure ? STS_PATTERN_IDLE + category : category;
  StsBox label;

  leave_gap(brush, &box);
  if (is_holder)
    sts_canvas_fill(brush->canvas, box, is_unsure ? sts_palette_pale(palette, color) : color);
  else if (box.right - box.left < MIN_SPACED_WIDTH * brush->scale && !is_unsure)
    sts_canvas_fill(brush->canvas, box,
                    sts_color_mix(palette->background, palette->categories[category], 170));
  else
    sts_canvas_fill_pattern(brush->canvas, box, pattern);
  if (sts_brush_find_label_box(brush, box, &label)) {
    g_autofree char *text = sts_resource_history_label(
        history, brush->capture, sts_capture_resource(brush->capture, lane->id.index)->kind, row, stretch);

    if (is_holder)
      sts_canvas_label(brush->canvas, label, text, is_unsure ? palette->text : palette->text_on_solid,
                       STS_LABEL_SMALL);
    else
      sts_brush_label_hatch(brush, label, text, pattern);
  }
  /* A filter by the resource selects its waiters' time, and would dim every holder. */
  if (!is_holder)
    sts_brush_dim(brush, thread, box);
}

void sts_paint_resource(const StsBrush *brush, const StsLane *lane, StsBox lane_box) {
  for (int row = 0; row < lane->n_rows; row++) {
    const StsOccupancy *stretches = sts_resource_history_row(lane->digest, row);
    StsBox row_box = get_row_box(brush, lane, lane_box, row);
    guint32 n_rows = stretches->table.n_rows;

    for (guint32 at = sts_times_search(stretches->end, 0, n_rows, brush->times[brush->left] + 1);
         at < n_rows && stretches->start[at] < brush->times[brush->right];) {
      StsBox box = sts_brush_box(brush, (StsRange){stretches->start[at], stretches->end[at]}, row_box.top,
                                 row_box.bottom);

      paint_occupancy(brush, lane, row, at, box);
      /* It stands for all that end within its pixels. */
      at = sts_times_gallop(stretches->end, at + 1, n_rows, sts_brush_near(brush, box.right).start);
    }
  }
}
