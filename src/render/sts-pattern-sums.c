#include "sts-pattern-sums.h"

void sts_pattern_cursor_sum_blocks(const StsPatternCursor *self, guint32 n_blocks,
                                   StsPatternSums *restrict sums) {
  static const StsIdleSums no_idling;
  const StsTimeSums *all = &self->thread->blocks[n_blocks - 1];
  const StsIdleSums *idle = self->idle_blocks ? &self->idle_blocks[n_blocks - 1].up_to_end : &no_idling;
  StsTime ready = 0;

  for (StsCategory category = 0; category < STS_N_CATEGORIES; category++) {
    sums->amounts[category] = all->waiting[category] - idle->waiting[category];
    sums->amounts[STS_PATTERN_IDLE + category] = idle->waiting[category];
    ready += all->ready[category];
  }
  sums->amounts[STS_CATEGORY_PREEMPTION] += ready;
  sums->amounts[STS_CATEGORY_EXECUTION] = all->execution;
  sums->amounts[STS_PATTERN_UNKNOWN_TIME] = 0;
  sums->n_switches = all->n_switches;
}

/* Adds the part of a row that lies before @time, with no branch that the processor could fail to foresee. The
 * row starts before that, and the one after it at @next. */
static inline void add_row(const StsRuns *runs, guint32 row, guint32 idle_rows, StsTime next, StsTime time,
                           StsPatternSums *restrict sums) {
  guint flags = runs->flags[row];
  StsTime end = runs->end[row], ran_until = MIN(end, time);
  StsTime stalled = (MIN(next - STS_SPARSE_GET(runs, lost, row), time) - ran_until) &
                    -(StsTime)((flags & STS_RUN_STALLS) != 0);
  /* As an unsigned number, STS_NO_TIME lies after every time. */
  guint64 until_ready = MAX((guint64)runs->readied[row], (guint64)end) - end;
  StsTime waited = (StsTime)MIN(until_ready, (guint64)stalled);

  sums->amounts[STS_CATEGORY_EXECUTION] += ran_until - runs->start[row];
  sums->amounts[runs->category[row] + (idle_rows >> row % STS_BLOCK_ROWS & 1) * STS_PATTERN_IDLE] += waited;
  sums->amounts[STS_CATEGORY_PREEMPTION] += stalled - waited;
  sums->n_switches +=
      ((flags & STS_RUN_SWITCHED_IN) != 0) + (((flags & STS_RUN_SWITCHED_OUT) != 0) & (end < time));
}

void sts_pattern_cursor_sum_before(StsPatternCursor *self, guint32 n_blocks, StsTime time,
                                   StsPatternSums *sums) {
  const StsRuns *runs = &self->thread->runs;
  guint32 n_rows = runs->table.n_rows, block = sts_pattern_cursor_find_block(self, n_blocks), row = self->row;

  if (n_rows == 0 || time <= runs->start[0]) {
    *sums = (StsPatternSums){0};
    return;
  }
  if (block > row / STS_BLOCK_ROWS) {
    sts_pattern_cursor_sum_blocks(self, block, &self->before_row);
    row = block * STS_BLOCK_ROWS;
  }
  guint32 idle_rows = self->idle_blocks ? self->idle_blocks[block].idle_rows : 0;
  for (guint32 end = MIN(n_rows, (block + 1) * STS_BLOCK_ROWS); row + 1 < end && runs->start[row + 1] < time;
       row++)
    add_row(runs, row, idle_rows, runs->start[row + 1], G_MAXINT64, &self->before_row);
  self->row = row;
  *sums = self->before_row;
  add_row(runs, row, idle_rows, row + 1 < n_rows ? runs->start[row + 1] : self->thread->lifetime.end, time,
          sums);
}

static inline void prefetch(gconstpointer start, gsize size) {
  enum { CACHE_LINE = 64 };

  for (gsize at = 0; at < size; at += CACHE_LINE)
    __builtin_prefetch((const char *)start + at);
}

void sts_pattern_cursor_prefetch(const StsPatternCursor *self, guint32 n_blocks, gboolean with_rows) {
  const StsRuns *runs = &self->thread->runs;
  gsize row = (gsize)n_blocks * STS_BLOCK_ROWS;

  if (n_blocks == 0)
    return;
  prefetch(&self->thread->blocks[n_blocks - 1], sizeof(StsTimeSums));
  if (self->idle_blocks)
    prefetch(&self->idle_blocks[n_blocks - 1], 2 * sizeof(StsIdleBlock));
  if (!with_rows)
    return;
  prefetch(runs->start + row, STS_BLOCK_ROWS * sizeof(StsTime));
  prefetch(runs->end + row, STS_BLOCK_ROWS * sizeof(StsTime));
  prefetch(runs->readied + row, STS_BLOCK_ROWS * sizeof(StsTime));
  prefetch(runs->flags + row, STS_BLOCK_ROWS);
  prefetch(runs->category + row, STS_BLOCK_ROWS);
}
