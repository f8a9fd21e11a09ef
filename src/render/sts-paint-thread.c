/* A thread's lane: runs, stalls, switches and samples. */
#include "sts-brush.h"
#include "sts-idling.h"
#include "sts-stall-label.h"

#define NO_PATTERN STS_N_PATTERNS

/* A stretch of one look: a run, a stall's waiting or ready part, unknown time, or time outside the lifetime.
 */
typedef struct {
  StsRange range;
  guint pattern;
  guint32 stall; /* its row, if it is the first part of a stall; else STS_NO_ROW */
} Stretch;

/* Where a column's sums begin or end. */
typedef struct {
  int x;
  StsTime time;
  const StsTimeSums *before; /* a block's, or else its own */
  StsTimeSums own;
  const StsIdleSums *idle_before; /* likewise */
  StsIdleSums own_idle;
} Edge;

typedef struct {
  const StsBrush *brush;
  const StsThread *thread;
  StsBox bar;
  gboolean shade;
  guint32 n_started;   /* the runs that start at or before the time last asked about */
  guint32 sound_block; /* the last that has passed its spot check */

  StsThreadCursor cursor;
  StsIdleCursor idle_cursor; /* without blocks, columns that hold several stretches show no idling */
  Edge edges[2];             /* by the parity of their x */
} Painter;

static gboolean is_faint(const Painter *self, guint32 row) {
  const StsBrush *brush = self->brush;

  return sts_thread_is_idle(brush->capture, self->thread, row) &&
         !sts_blamed_has(&brush->scene->blamed, brush->capture, self->thread, row);
}

/* Whether it is safe to go on from a search that has found @n_started runs. */
static gboolean can_read(Painter *self, guint32 n_started) {
  const StsCapture *capture = self->brush->capture;

  if (!capture->is_unchecked || sts_block_of_last(n_started) == self->sound_block)
    return TRUE;
  if (!sts_spot_check_thread_at(capture, self->thread, n_started))
    return FALSE;
  self->sound_block = sts_block_of_last(n_started);
  return TRUE;
}

static Stretch find_stretch(Painter *self, StsTime time) {
  const StsThread *thread = self->thread;
  const StsRuns *runs = &thread->runs;

  if (time < thread->lifetime.start)
    return (Stretch){{-1, thread->lifetime.start}, NO_PATTERN, STS_NO_ROW};
  if (time >= thread->lifetime.end)
    return (Stretch){{thread->lifetime.end, STS_TIME_LIMIT}, NO_PATTERN, STS_NO_ROW};

  self->n_started = sts_thread_count_started(thread, MAX(self->n_started, self->cursor.row), time + 1);
  if (!can_read(self, self->n_started))
    return (Stretch){{time, STS_TIME_LIMIT}, NO_PATTERN, STS_NO_ROW};
  StsTime next = self->n_started < runs->table.n_rows ? runs->start[self->n_started] : thread->lifetime.end;
  if (self->n_started == 0)
    return (Stretch){{thread->lifetime.start, next}, STS_PATTERN_UNKNOWN_TIME, STS_NO_ROW};

  guint32 row = self->n_started - 1;
  StsRange stall = sts_thread_stall(thread, row);
  StsTime ready = sts_thread_ready_from(thread, row, stall);
  if (time < stall.start)
    return (Stretch){sts_thread_run(thread, row), STS_CATEGORY_EXECUTION, STS_NO_ROW};
  if (time < ready)
    return (Stretch){
        {stall.start, ready}, runs->category[row] + (is_faint(self, row) ? STS_PATTERN_IDLE : 0), row};
  if (time < stall.end)
    return (Stretch){{ready, stall.end}, STS_CATEGORY_PREEMPTION, ready == stall.start ? row : STS_NO_ROW};
  return (Stretch){{stall.end, next}, STS_PATTERN_UNKNOWN_TIME, STS_NO_ROW};
}

static void fill(const Painter *self, StsBox box, guint pattern) {
  if (pattern == STS_CATEGORY_EXECUTION || (self->shade && pattern != NO_PATTERN))
    sts_canvas_fill_pattern(self->brush->canvas, box, pattern);
}

/* As much of "what · where" as fits. Only what holds the thread up is worth a shortened label. */
static void label_stall(const Painter *self, const Stretch *stretch, StsBox box) {
  enum { MIN_WIDTH = 50, PADDING = 6 };
  const StsBrush *brush = self->brush;
  const StsRuns *runs = &self->thread->runs;
  gboolean is_idle = stretch->pattern >= STS_PATTERN_IDLE;
  StsBox label;

  if (!sts_brush_find_label_box(brush, box, &label) || label.right - label.left < MIN_WIDTH * brush->scale)
    return;
  g_autofree char *what = sts_label_awaited_briefly(brush->capture, runs, stretch->stall);
  g_autofree char *where = sts_label_waiting_place(brush->capture, runs, stretch->stall);
  g_autofree char *both = g_strjoin(" · ", what, where, NULL);
  int room = label.right - label.left - PADDING * brush->scale;
  int width = sts_canvas_measure(brush->canvas, what, STS_LABEL_SMALL);

  if (is_idle && (width > room || (!where && runs->category[stretch->stall] == STS_CATEGORY_UNKNOWN &&
                                   runs->reason[stretch->stall] == STS_REASON_NONE)))
    return;
  gboolean has_both = sts_canvas_measure(brush->canvas, both, STS_LABEL_SMALL) <= room ||
                      (!is_idle && room - width >= MIN_WIDTH * brush->scale);
  sts_brush_label_hatch(brush, label, has_both ? both : what, stretch->pattern);
}

static void paint_stretch(const Painter *self, const Stretch *stretch, int left, int right) {
  StsBox box = {left, self->bar.top, right, self->bar.bottom};

  fill(self, box, stretch->pattern);
  if (self->shade && stretch->stall != STS_NO_ROW)
    label_stall(self, stretch, box);
}

static gboolean can_sum_before(Painter *self, int x) {
  const StsBrush *brush = self->brush;

  return brush->snaps[x] > 0
             ? sts_spot_check_thread_sums(brush->capture, self->thread, brush->snaps[x] - 1)
             : can_read(self, sts_thread_count_started(self->thread, self->cursor.row, brush->times[x]));
}

static const Edge *find_edge(Painter *self, int x) {
  const StsThread *thread = self->thread;
  Edge *edge = &self->edges[x % 2];

  if (edge->x == x)
    return edge;
  if (self->brush->capture->is_unchecked && !can_sum_before(self, x)) {
    *edge = (Edge){x, self->brush->times[x], &edge->own, .idle_before = &edge->own_idle};
    return edge;
  }
  guint32 n_blocks = self->brush->snaps[x], later = self->brush->snaps[x + STS_LOOK_AHEAD];
  for (gsize at = 0; later > 0 && at < sizeof(StsTimeSums); at += sizeof(StsTimeSums) / 3)
    __builtin_prefetch((const char *)&thread->blocks[later - 1] + at);
  edge->x = x;
  edge->time = n_blocks > 0 ? thread->block_ends[n_blocks - 1] : self->brush->times[x];
  edge->before = n_blocks > 0 ? &thread->blocks[n_blocks - 1] : &edge->own;
  if (n_blocks == 0)
    sts_thread_cursor_sum_before(&self->cursor, edge->time, &edge->own);

  const StsIdleBlock *idle_blocks = self->idle_cursor.blocks;
  if (later > 0 && idle_blocks)
    __builtin_prefetch(&idle_blocks[later - 1]);
  edge->idle_before = n_blocks > 0 && idle_blocks ? &idle_blocks[n_blocks - 1].up_to_end : &edge->own_idle;
  if (n_blocks == 0 && idle_blocks)
    sts_idle_cursor_sum_before(&self->idle_cursor, edge->time, &edge->own_idle);
  return edge;
}

/* Fills in what column @x has of each pattern, and counts its switches. */
static void sum_column(Painter *self, int x, StsTime *amounts) {
  const Edge *left = find_edge(self, x), *right = find_edge(self, x + 1);
  const StsTimeSums *before = left->before, *after = right->before;
  StsRange column = {left->time, right->time};
  StsTime ready = 0, known;

  self->brush->switches[x] = MIN(after->n_switches - before->n_switches, G_MAXINT32);
  known = amounts[STS_CATEGORY_EXECUTION] = after->execution - before->execution;
  for (StsCategory category = 0; category < STS_N_CATEGORIES; category++) {
    StsTime waiting = after->waiting[category] - before->waiting[category];

    known += waiting;
    amounts[STS_PATTERN_IDLE + category] =
        right->idle_before->waiting[category] - left->idle_before->waiting[category];
    amounts[category] = waiting - amounts[STS_PATTERN_IDLE + category];
    ready += after->ready[category] - before->ready[category];
  }
  amounts[STS_CATEGORY_PREEMPTION] += ready;
  amounts[STS_PATTERN_UNKNOWN_TIME] = sts_range_overlap(column, self->thread->lifetime) - known - ready;
  /* Totals that are not checked yet need not rise. */
  for (guint pattern = 0; self->brush->capture->is_unchecked && pattern < STS_N_PATTERNS; pattern++)
    amounts[pattern] = CLAMP(amounts[pattern], 0, sts_range_length(self->thread->lifetime));
}

/* Stacks each pattern's exact share, execution at the bottom. Anything at all gets a pixel or two. All idle
 * waits are one band at the top, in the pattern of the longest. */
static void paint_mixed_column(const Painter *self, int x, const StsTime *amounts) {
  static const guint upward[] = {
      STS_CATEGORY_EXECUTION,  STS_CATEGORY_PREEMPTION, STS_CATEGORY_SYNCHRONIZATION,
      STS_CATEGORY_IO,         STS_CATEGORY_MEMORY,     STS_CATEGORY_UI,
      STS_CATEGORY_GPU,        STS_CATEGORY_SLEEP,      STS_CATEGORY_UNKNOWN,
      STS_PATTERN_UNKNOWN_TIME};
  int spare = self->bar.bottom - self->bar.top;
  StsBand bands[G_N_ELEMENTS(upward) + 1];
  StsTime below[G_N_ELEMENTS(upward) + 1], total = 0, idle = 0;
  guint idle_pattern = STS_PATTERN_IDLE;
  int n_bands = 0;

  /* A pattern with no time is overwritten by the next, which takes no branch. */
  for (guint i = 0; i < G_N_ELEMENTS(upward); i++) {
    bands[n_bands].pattern = upward[i];
    below[n_bands] = total += amounts[upward[i]];
    n_bands += amounts[upward[i]] > 0;
  }
  for (guint pattern = STS_PATTERN_IDLE; pattern < STS_N_PATTERNS; pattern++) {
    idle += amounts[pattern];
    idle_pattern = amounts[pattern] > amounts[idle_pattern] ? pattern : idle_pattern;
  }
  bands[n_bands].pattern = idle_pattern;
  below[n_bands] = total += idle;
  n_bands += idle > 0;

  int least = (2 * self->brush->scale * n_bands <= spare ? 2 : 1) * self->brush->scale;
  double pixels_per_ns = (spare - n_bands * least) / (double)MAX(total, 1);
  for (int i = 0; i < n_bands; i++)
    bands[i].top = self->bar.bottom - (i + 1) * least - (int)((double)below[i] * pixels_per_ns + 0.5);
  if (!self->shade)
    n_bands = amounts[STS_CATEGORY_EXECUTION] > 0;
  sts_canvas_stack_bands(self->brush->canvas, x, self->bar.bottom, bands, n_bands);
}

static void paint_states(Painter *self) {
  const StsBrush *brush = self->brush;
  int x = brush->left;
  StsTime amounts[STS_N_PATTERNS];

  sts_brush_snap(brush, self->thread->block_ends, self->thread->runs.table.n_rows / STS_BLOCK_ROWS);
  while (x < brush->right) {
    if (brush->snaps[x] > 0) {
      sum_column(self, x, amounts);
      paint_mixed_column(self, x++, amounts);
      continue;
    }
    StsTime column_end = sts_brush_column_end(brush, x);
    Stretch stretch = find_stretch(self, brush->times[x]);

    if (stretch.range.end >= column_end) {
      int right = CLAMP(sts_brush_column(brush, stretch.range.end), x + 1, brush->right);
      /* It starts on a column's edge, so no other column counts that switch. */
      for (int edge = x; edge < right && stretch.range.start == brush->times[edge]; edge++)
        sum_column(self, edge, amounts);
      paint_stretch(self, &stretch, x, right);
      x = right;
      continue;
    }
    sum_column(self, x, amounts);

    /* Where two wide stretches meet, the one with more of the column gets all of it. */
    Stretch next = sts_brush_is_wide(brush, stretch.range) ? find_stretch(self, stretch.range.end) : stretch;
    gboolean is_edge = next.range.end >= column_end && sts_brush_is_wide(brush, next.range);
    gboolean next_has_more = column_end - stretch.range.end > stretch.range.end - brush->times[x];
    if (!is_edge)
      paint_mixed_column(self, x, amounts);
    else
      fill(self, (StsBox){x, self->bar.top, x + 1, self->bar.bottom},
           next_has_more ? next.pattern : stretch.pattern);
    x++;
  }
}

static void paint_samples(const StsBrush *brush, const StsThread *thread, StsBox box) {
  StsColor color = sts_capture_has_scheduling(brush->capture)
                       ? brush->palette->dim_text
                       : brush->palette->categories[STS_CATEGORY_EXECUTION];
  const StsSamples *samples = &brush->capture->samples;
  guint32 place = 0, step = 1, n_samples = thread->samples.table.n_rows;

  for (int x = brush->left; x < brush->right; x++) {
    guint32 last = place;
    place = sts_times_find_near(samples->time, samples->table.n_rows, thread->samples.row, place, n_samples,
                                step, sts_brush_near(brush, x));
    if (place == n_samples)
      return;
    StsTime time = samples->time[MIN(thread->samples.row[place], samples->table.n_rows - 1)];
    if (!sts_spot_check_time(brush->capture, time))
      return;
    step = x == brush->left ? 1 : place - last + 1;
    x = MAX(x, sts_brush_column(brush, time));
    sts_canvas_fill(brush->canvas, (StsBox){x, box.top, x + brush->scale, box.bottom}, color);
  }
}

void sts_paint_thread(const StsBrush *brush, const StsLane *lane, StsBox box) {
  const StsThread *thread = sts_capture_thread(brush->capture, lane->id.index);
  StsToggles toggles = sts_scene_lane_toggles(brush->scene, lane);

  if (!sts_spot_check_thread_at(brush->capture, thread, 0))
    return;
  g_autofree StsIdleBlock *few =
      sts_lane_needs_digest(brush->capture, lane->id) ? NULL : sts_idle_blocks_new(brush->capture, thread);
  Painter painter = {.brush = brush,
                     .thread = thread,
                     .bar = sts_brush_bar(brush, box),
                     .shade = (toggles & STS_TOGGLE_SHADE) != 0,
                     .cursor = {thread},
                     .idle_cursor = {thread, lane->digest ? lane->digest : few},
                     .edges = {{-1}, {-1}}};
  StsBox samples = painter.bar;

  if (sts_capture_has_scheduling(brush->capture)) {
    paint_states(&painter);
    sts_brush_paint_switches(brush, box, toggles);
    samples = (StsBox){box.left, painter.bar.bottom + brush->scale, box.right, box.bottom - brush->scale};
  }
  paint_samples(brush, thread, samples);
  sts_brush_dim(brush, lane->id.index, box);
}
