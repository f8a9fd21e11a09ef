#include "sts-preview.h"

#include "sts-program.h"

enum { N_SHARES = STS_CATEGORY_EXECUTION + 1 };

/* Doubles, because nonsense must not overflow. */
typedef struct {
  double of[N_SHARES];
} Totals;

/* Whatever is no share, such as NaN, counts as none. */
static guint8 to_share(double fraction, guint most) {
  return fraction > 0 ? (guint8)MIN(fraction * STS_PREVIEW_WHOLE + 0.5, most) : 0;
}

static void add_sums(Totals *totals, const StsTimeSums *sums, double weight) {
  totals->of[STS_CATEGORY_EXECUTION] += weight * (double)sums->execution;
  for (StsCategory category = 0; category < STS_N_CATEGORIES; category++) {
    totals->of[category] += weight * (double)sums->waiting[category];
    totals->of[STS_CATEGORY_PREEMPTION] += weight * (double)sums->ready[category];
  }
}

/* As if each block's time were spread evenly over it. */
static Totals estimate_before(const StsThread *thread, StsTime time) {
  guint32 last = thread->runs.table.n_rows / STS_BLOCK_ROWS - 1;
  guint32 block = sts_times_search(thread->block_ends, 0, last, time);
  double start = (double)(block > 0 ? thread->block_ends[block - 1] : thread->runs.start[0]);
  double end = (double)MIN(thread->block_ends[block], thread->lifetime.end);
  double weight = CLAMP(((double)time - start) / MAX(end - start, 1), 0, 1);
  Totals totals = {0};

  add_sums(&totals, &thread->blocks[block], weight);
  if (block > 0)
    add_sums(&totals, &thread->blocks[block - 1], 1 - weight);
  return totals;
}

static void fill_lane(StsPreviewLane *lane, const StsThread *thread, StsRange range) {
  double width = (double)sts_range_length(range) / STS_PREVIEW_COLUMNS;
  Totals before = estimate_before(thread, range.start);

  lane->name = g_strdup(thread->channel.name);
  for (guint column = 0; column < STS_PREVIEW_COLUMNS; column++) {
    Totals after = estimate_before(thread, range.start + (StsTime)(width * (column + 1)));
    guint room = STS_PREVIEW_WHOLE;

    for (guint i = 0; i < N_SHARES; i++)
      room -= lane->shares[column][i] = to_share((after.of[i] - before.of[i]) / MAX(width, 1), room);
    before = after;
  }
}

static int compare_runs(gconstpointer left, gconstpointer right) {
  guint32 a = (*(StsThread *const *)left)->runs.table.n_rows,
          b = (*(StsThread *const *)right)->runs.table.n_rows;

  return (a < b) - (a > b);
}

StsPreview *sts_preview_new(const StsCapture *capture, const StsOverview *overview) {
  g_autofree guint8 *in_program = sts_program_mark_threads(capture, capture->target);
  g_autoptr(GPtrArray) threads = g_ptr_array_new();
  StsPreview *self = g_new0(StsPreview, 1);

  for (gsize column = 0; overview && column < STS_PREVIEW_COLUMNS; column++)
    self->activity[column] =
        to_share(((double)overview->all[2 * column] + overview->all[2 * column + 1]) / 2, STS_PREVIEW_WHOLE);
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (in_program[id] && sts_capture_thread(capture, id)->blocks)
      g_ptr_array_add(threads, sts_capture_thread(capture, id));
  g_ptr_array_sort(threads, compare_runs);
  self->n_lanes = MIN(threads->len, STS_PREVIEW_MAX_LANES);
  for (guint i = 0; i < self->n_lanes; i++)
    fill_lane(&self->lanes[i], g_ptr_array_index(threads, i), capture->range);
  return self;
}

void sts_preview_free(StsPreview *self) {
  for (guint i = 0; i < self->n_lanes; i++)
    g_free(self->lanes[i].name);
  g_free(self);
}
