/* A thread's lane: runs, stalls, switches and samples. */
#include "sts-brush.h"
#include "sts-pattern-sums.h"
#include "sts-stall-label.h"

#define NO_PATTERN STS_N_PATTERNS

/* A stretch of one look: a run, a stall's waiting or ready part, unknown time, or time outside the lifetime.
 */
typedef struct {
  StsRange range;
  guint pattern; /* of a wait, that of its category, idle or not */
  guint32 stall; /* its row, if it is the first part of a stall; else STS_NO_ROW */
  gboolean is_wait;
} Stretch;

/* Where a column's sums begin or end. */
typedef struct {
  int x;
  StsTime time;
  StsPatternSums before;
} Edge;

typedef struct {
  const StsBrush *brush;
  const StsThread *thread;
  StsBox bar;
  gboolean shade;
  guint32 n_started;   /* the runs that start at or before the time last asked about */
  guint32 sound_block; /* the last that has passed its spot check */

  StsPatternCursor cursor;
  Edge edges[2]; /* by the parity of their x */
} Painter;

/* Whether it is safe to go on from a search that has ended in @block. */
static gboolean can_read(Painter *self, guint32 block) {
  const StsCapture *capture = self->brush->capture;

  if (!capture->is_unchecked || block == self->sound_block)
    return TRUE;
  if (!sts_spot_check_thread_block(capture, self->thread, block))
    return FALSE;
  self->sound_block = block;
  return TRUE;
}

/* The one at @time, which lies in column @x. */
static Stretch find_stretch(Painter *self, int x, StsTime time) {
  const StsThread *thread = self->thread;
  const StsRuns *runs = &thread->runs;

  if (time < thread->lifetime.start)
    return (Stretch){{-1, thread->lifetime.start}, NO_PATTERN, STS_NO_ROW};
  if (time >= thread->lifetime.end)
    return (Stretch){{thread->lifetime.end, STS_TIME_LIMIT}, NO_PATTERN, STS_NO_ROW};

  guint32 n_known = MAX(self->brush->n_ended[x] * STS_BLOCK_ROWS, self->cursor.row);
  self->n_started = sts_thread_count_started(thread, MAX(self->n_started, n_known), time + 1);
  if (!can_read(self, sts_block_of_last(self->n_started)))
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
    return (Stretch){{stall.start, ready}, runs->category[row], row, .is_wait = TRUE};
  if (time < stall.end)
    return (Stretch){{ready, stall.end}, STS_CATEGORY_PREEMPTION, ready == stall.start ? row : STS_NO_ROW};
  return (Stretch){{stall.end, next}, STS_PATTERN_UNKNOWN_TIME, STS_NO_ROW};
}

/* An idle wait is faint, unless it is blamed. Finding that out is left until a stretch has pixels of its own.
 */
static guint pick_pattern(const Painter *self, const Stretch *stretch) {
  const StsBrush *brush = self->brush;
  gboolean is_faint = stretch->is_wait && sts_thread_is_idle(brush->capture, self->thread, stretch->stall) &&
                      !sts_blamed_has(&brush->scene->blamed, brush->capture, self->thread, stretch->stall);

  return stretch->pattern + (is_faint ? STS_PATTERN_IDLE : 0);
}

static void fill(const Painter *self, StsBox box, guint pattern) {
  if (pattern == STS_CATEGORY_EXECUTION || (self->shade && pattern != NO_PATTERN))
    sts_canvas_fill_pattern(self->brush->canvas, box, pattern);
}

/* As much of "what · where" as fits. Only what holds the thread up is worth a shortened label. */
static void label_stall(const Painter *self, const Stretch *stretch, guint pattern, StsBox box) {
  enum { MIN_WIDTH = 50, PADDING = 6 };
  const StsBrush *brush = self->brush;
  const StsRuns *runs = &self->thread->runs;
  gboolean is_idle = pattern >= STS_PATTERN_IDLE;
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
  sts_brush_label_hatch(brush, label, has_both ? both : what, pattern);
}

static void paint_stretch(const Painter *self, const Stretch *stretch, int left, int right) {
  StsBox box = {left, self->bar.top, right, self->bar.bottom};
  guint pattern = pick_pattern(self, stretch);

  fill(self, box, pattern);
  if (self->shade && stretch->stall != STS_NO_ROW)
    label_stall(self, stretch, pattern, box);
}

static void find_edge(Painter *self, int x, Edge *edge) {
  const StsBrush *brush = self->brush;
  guint32 n_blocks = brush->snaps[x], n_ended = brush->n_ended[x];
  int later = x + STS_LOOK_AHEAD;

  if (brush->snaps[later] > 0)
    sts_pattern_cursor_prefetch(&self->cursor, brush->snaps[later], FALSE);
  else if (brush->n_ended[later] != brush->n_ended[later - 1] || brush->snaps[later - 1] > 0)
    sts_pattern_cursor_prefetch(&self->cursor, brush->n_ended[later], TRUE);
  edge->x = x;
  edge->time = brush->times[x];
  if (n_blocks > 0 && sts_spot_check_thread_sums(brush->capture, self->thread, n_blocks - 1)) {
    edge->time = self->thread->block_ends[n_blocks - 1];
    sts_pattern_cursor_sum_blocks(&self->cursor, n_blocks, &edge->before);
  } else if (can_read(self, sts_pattern_cursor_find_block(&self->cursor, n_ended))) {
    sts_pattern_cursor_sum_before(&self->cursor, n_ended, edge->time, &edge->before);
  }
}

/* Fills in what column @x has of each pattern, and counts its switches. */
static void sum_column(Painter *self, int x, StsTime *restrict amounts) {
  Edge *left = &self->edges[x % 2], *right = &self->edges[(x + 1) % 2];
  StsRange lifetime = self->thread->lifetime;
  StsTime known = 0;

  if (left->x != x)
    find_edge(self, x, left);
  if (right->x != x + 1)
    find_edge(self, x + 1, right);
  self->brush->switches[x] = MIN(right->before.n_switches - left->before.n_switches, G_MAXINT32);
  for (guint pattern = 0; pattern < STS_N_PATTERNS; pattern++)
    known += amounts[pattern] = right->before.amounts[pattern] - left->before.amounts[pattern];
  amounts[STS_PATTERN_UNKNOWN_TIME] =
      sts_range_overlap((StsRange){left->time, right->time}, lifetime) - known;
  /* Totals that are not checked yet need not rise. */
  for (guint pattern = 0; self->brush->capture->is_unchecked && pattern < STS_N_PATTERNS; pattern++)
    amounts[pattern] = CLAMP(amounts[pattern], 0, sts_range_length(lifetime));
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
  StsTime below[G_N_ELEMENTS(upward) + 1], total = 0, idle = 0, longest = 0;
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
    idle_pattern = amounts[pattern] > longest ? pattern : idle_pattern;
    longest = MAX(longest, amounts[pattern]);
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
    Stretch stretch = find_stretch(self, x, brush->times[x]);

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
    Stretch next =
        sts_brush_is_wide(brush, stretch.range) ? find_stretch(self, x, stretch.range.end) : stretch;
    gboolean is_edge = next.range.end >= column_end && sts_brush_is_wide(brush, next.range);
    gboolean next_has_more = column_end - stretch.range.end > stretch.range.end - brush->times[x];
    if (!is_edge)
      paint_mixed_column(self, x, amounts);
    else
      fill(self, (StsBox){x, self->bar.top, x + 1, self->bar.bottom},
           pick_pattern(self, next_has_more ? &next : &stretch));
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

  if (!sts_spot_check_thread_block(brush->capture, thread, 0))
    return;
  g_autofree StsIdleBlock *few =
      sts_lane_needs_digest(brush->capture, lane->id) ? NULL : sts_idle_blocks_new(brush->capture, thread);
  Painter painter = {.brush = brush,
                     .thread = thread,
                     .bar = sts_brush_bar(brush, box),
                     .shade = (toggles & STS_TOGGLE_SHADE) != 0,
                     .cursor = {thread, lane->digest ? lane->digest : few},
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
