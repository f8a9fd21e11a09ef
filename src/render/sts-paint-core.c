/* A core's lane: who ran on it. */
#include "sts-brush.h"

typedef struct {
  const StsBrush *brush;
  const StsCore *core;
  StsBox bar;
  StsCoreCursor cursor;
} Painter;

static void paint_turn(const Painter *self, StsThreadId thread, StsBox box) {
  const StsBrush *brush = self->brush;
  StsBox label;

  if (thread == STS_NO_THREAD)
    sts_canvas_fill_pattern(brush->canvas, box, STS_PATTERN_UNKNOWN_TIME);
  if (!sts_is_thread(thread))
    return;
  sts_canvas_fill(brush->canvas, box, sts_brush_thread_color(brush, thread));
  if (sts_brush_find_label_box(brush, box, &label)) {
    g_autofree char *name = sts_brush_label_owner(brush, thread);
    sts_canvas_label(brush->canvas, label, name, brush->palette->text_on_solid, STS_LABEL_SMALL);
  }
  if (brush->scene->dimming &&
      !sts_filter_admits(brush->scene->dimming->filter, STS_FACET_CORE, self->core->channel.index))
    thread = STS_NO_THREAD;
  sts_brush_dim(brush, thread, box);
}

/* Counts the column's switches, and returns how long the core was busy in it. */
static StsTime sum_column(Painter *self, int x) {
  StsCoreSums before = sts_core_cursor_sum_before(&self->cursor, self->brush->times[x]);
  StsCoreSums after = sts_core_cursor_sum_before(&self->cursor, self->brush->times[x + 1]);

  self->brush->switches[x] = MIN(after.n_switches - before.n_switches, G_MAXINT32);
  return after.busy - before.busy;
}

/* Turns [first, last] share the column. It is as high as the core was busy, in the colour of the
 * longest run; where two wide turns meet, it goes to the one that has more of it. */
static void paint_mixed_column(Painter *self, int x, guint32 n_started) {
  const StsBrush *brush = self->brush;
  StsTime busy = sum_column(self, x);
  guint32 first = MAX(n_started, 1) - 1, last = self->cursor.row;
  StsRange column = {brush->times[x], brush->times[x + 1]};
  StsBox box = {x, self->bar.top, x + 1, self->bar.bottom};

  if (last == first + 1 && sts_brush_is_wide(brush, sts_core_turn(self->core, first)) &&
      sts_brush_is_wide(brush, sts_core_turn(self->core, last))) {
    StsTime edge = self->core->turns.time[last];
    paint_turn(self, self->core->turns.thread[edge - column.start >= column.end - edge ? first : last], box);
  } else if (busy > 0) {
    int least = 2 * brush->scale;
    box.top =
        box.bottom - least -
        (int)floor((double)busy / (double)sts_range_length(column) * (box.bottom - box.top - least) + 0.5);
    paint_turn(self, self->core->turns.thread[sts_peaks_find(&self->core->longest, first, last + 1)], box);
  }
}

void sts_paint_core(const StsBrush *brush, const StsLane *lane, StsBox box) {
  const StsCore *core = sts_capture_core(brush->capture, lane->id.index);
  const StsTurns *turns = &core->turns;
  Painter painter = {brush, core, sts_brush_bar(brush, box), {core}};
  guint32 n_started = 0;

  for (int x = brush->left; x < brush->right && brush->times[x] < core->end;) {
    n_started = sts_times_gallop(turns->time, n_started, turns->table.n_rows, brush->times[x] + 1);
    StsRange turn = n_started > 0 ? sts_core_turn(core, n_started - 1) : (StsRange){-1, turns->time[0]};

    if (turn.end < sts_brush_column_end(brush, x)) {
      paint_mixed_column(&painter, x++, n_started);
      continue;
    }
    int right = CLAMP(sts_brush_column(brush, turn.end), x + 1, brush->right);
    /* It starts on a column's edge, so no other column counts that switch. */
    for (int edge = x; edge < right && turn.start == brush->times[edge]; edge++)
      sum_column(&painter, edge);
    paint_turn(&painter, n_started > 0 ? turns->thread[n_started - 1] : STS_NO_THREAD,
               (StsBox){x, painter.bar.top, right, painter.bar.bottom});
    x = right;
  }
  sts_brush_paint_switches(brush, box, sts_scene_lane_toggles(brush->scene, lane));
}
