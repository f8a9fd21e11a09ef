/* A core's lane: who ran on it. */
#include "sts-brush.h"

/* Where a column's sums begin or end. */
typedef struct {
  int x;
  StsTime time;
  StsCoreSums before;
  guint32 n_started; /* the slices that start before it */
} Edge;

typedef struct {
  const StsBrush *brush;
  const StsCore *core;
  StsBox bar;
  StsCoreCursor cursor;
  Edge left, right;    /* of the column that was summed last */
  guint32 sound_block; /* the last that has passed its spot check */
  gboolean is_flawed;  /* one has failed, so nothing more is read */
} Painter;

/* Whether it is safe to go on from a search that has found @n_started slices. */
static gboolean can_read(Painter *self, guint32 n_started) {
  const StsCapture *capture = self->brush->capture;

  if (capture->is_unchecked && sts_block_of_last(n_started) != self->sound_block) {
    self->is_flawed |= !sts_spot_check_core_block(capture, self->core, sts_block_of_last(n_started));
    self->sound_block = sts_block_of_last(n_started);
  }
  return !self->is_flawed;
}

static gboolean can_sum_before(Painter *self, int x) {
  const StsBrush *brush = self->brush;

  if (brush->snaps[x] == 0)
    return can_read(self, sts_core_count_started(self->core, self->cursor.row, brush->times[x]));
  self->is_flawed |= !sts_spot_check_core_sums(brush->capture, self->core, brush->snaps[x] - 1);
  return !self->is_flawed;
}

static void paint_slice(const Painter *self, StsThreadId thread, StsBox box) {
  const StsBrush *brush = self->brush;
  StsBox label;

  if (thread == STS_NO_THREAD && box.bottom - box.top >= STS_TILE_SIZE * brush->scale)
    sts_canvas_fill_pattern(brush->canvas, box, STS_PATTERN_UNKNOWN_TIME);
  if (!sts_is_thread(thread) || !sts_spot_check_thread(brush->capture, thread))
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

static void find_edge(Painter *self, int x, Edge *edge) {
  const StsCore *core = self->core;
  guint32 n_blocks = self->brush->snaps[x], later = self->brush->snaps[x + STS_LOOK_AHEAD];

  if (self->brush->capture->is_unchecked && !can_sum_before(self, x))
    return;
  if (later > 0) {
    __builtin_prefetch(&core->blocks[later - 1]);
    __builtin_prefetch(&core->blocks[later - 1].n_switches);
    __builtin_prefetch(&core->longest[later]);
  }
  if (n_blocks > 0) {
    *edge = (Edge){x, core->block_ends[n_blocks - 1], core->blocks[n_blocks - 1], n_blocks * STS_BLOCK_ROWS};
    return;
  }
  StsTime time = self->brush->times[x];
  StsCoreSums before = sts_core_cursor_sum_before(&self->cursor, time);
  *edge = (Edge){x, time, before, self->cursor.row + (core->slices.time[self->cursor.row] < time)};
}

/* Finds the column's edges, and counts its switches. */
static void sum_column(Painter *self, int x) {
  if (self->right.x == x)
    self->left = self->right;
  else
    find_edge(self, x, &self->left);
  find_edge(self, x + 1, &self->right);
  self->brush->switches[x] = MIN(self->right.before.n_switches - self->left.before.n_switches, G_MAXINT32);
}

/* Slices [first, end) share the column that was summed. It is as high as the core was busy, in the colour of
 * the longest run; where two wide slices meet, it goes to the one that has more of it. */
static void paint_mixed_column(Painter *self, int x, guint32 first, guint32 end) {
  const StsBrush *brush = self->brush;
  const StsCore *core = self->core;
  StsTime busy = self->right.before.busy - self->left.before.busy;
  StsRange column = {self->left.time, self->right.time};
  StsBox box = {x, self->bar.top, x + 1, self->bar.bottom};

  if (self->is_flawed)
    return;
  /* Totals that are not checked yet need not fit their times. Only a part of a block is read row by row. */
  if (brush->capture->is_unchecked && (end <= first || busy > sts_range_length(column) ||
                                       (first % STS_BLOCK_ROWS != 0 && !can_read(self, first + 1)) ||
                                       (end % STS_BLOCK_ROWS != 0 && !can_read(self, end))))
    return;
  if (end == first + 2 && sts_brush_is_wide(brush, sts_core_slice(core, first)) &&
      sts_brush_is_wide(brush, sts_core_slice(core, first + 1))) {
    StsTime edge = core->slices.time[first + 1];
    paint_slice(self, core->slices.thread[first + (edge - column.start < column.end - edge)], box);
  } else if (busy > 0) {
    int least = MIN(2 * brush->scale, (box.bottom - box.top + 1) / 2);
    box.top = box.bottom - least -
              (int)((double)busy / (double)sts_range_length(column) * (box.bottom - box.top - least) + 0.5);
    paint_slice(self, sts_core_find_longest(core, first, end), box);
  }
}

void sts_paint_core_band(const StsBrush *brush, guint number, StsBox band) {
  const StsCore *core = sts_capture_core(brush->capture, number);
  const StsCpuSlices *slices = &core->slices;
  Painter painter = {brush, core, band, {core}, .right.x = -1};
  guint32 n_started = 0;

  if (!sts_spot_check_core_block(brush->capture, core, 0))
    return;
  sts_brush_snap(brush, core->block_ends, slices->table.n_rows / STS_BLOCK_ROWS);
  for (int x = brush->left; x < brush->right && brush->times[x] < core->end;) {
    if (brush->snaps[x] > 0) {
      sum_column(&painter, x);
      paint_mixed_column(&painter, x++, painter.left.n_started, painter.right.n_started);
      continue;
    }
    n_started = sts_core_count_started(core, MAX(n_started, painter.cursor.row), brush->times[x] + 1);
    if (!can_read(&painter, n_started))
      return;
    StsRange slice = n_started > 0 ? sts_core_slice(core, n_started - 1) : (StsRange){-1, slices->time[0]};

    if (slice.end < sts_brush_column_end(brush, x)) {
      sum_column(&painter, x);
      paint_mixed_column(&painter, x++, MAX(n_started, 1) - 1, painter.right.n_started);
      continue;
    }
    int right = CLAMP(sts_brush_column(brush, slice.end), x + 1, brush->right);
    /* It starts on a column's edge, so no other column counts that switch. */
    for (int edge = x; edge < right && slice.start == brush->times[edge]; edge++)
      sum_column(&painter, edge);
    paint_slice(&painter, n_started > 0 ? slices->thread[n_started - 1] : STS_NO_THREAD,
                (StsBox){x, painter.bar.top, right, painter.bar.bottom});
    x = right;
  }
}

void sts_paint_core(const StsBrush *brush, const StsLane *lane, StsBox box) {
  sts_paint_core_band(brush, lane->id.index, sts_brush_bar(brush, box));
  sts_brush_paint_switches(brush, box, sts_scene_lane_toggles(brush->scene, lane));
}
