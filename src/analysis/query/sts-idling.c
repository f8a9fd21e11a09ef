#include "sts-idling.h"

G_STATIC_ASSERT(STS_BLOCK_ROWS <= 32);

static inline void add_row(const StsThread *thread, guint32 row, StsTime until, StsIdleSums *sums) {
  StsRange waiting = sts_thread_waiting(thread, row);

  sums->waiting[thread->runs.category[row]] += MAX(MIN(waiting.end, until) - waiting.start, 0);
}

StsIdleBlock *sts_idle_blocks_new(const StsCapture *capture, const StsThread *thread) {
  guint32 n_rows = thread->runs.table.n_rows, n_blocks = n_rows / STS_BLOCK_ROWS + 1;
  StsIdleBlock *blocks = g_new0(StsIdleBlock, n_blocks);
  StsIdleSums sums = {0};

  for (guint32 block = 0, row = 0; block < n_blocks; block++) {
    for (guint bit = 0; bit < STS_BLOCK_ROWS && row < n_rows; bit++, row++) {
      if (sts_runs_are_idle(capture, &thread->runs, row)) {
        blocks[block].idle_rows |= 1U << bit;
        add_row(thread, row, STS_TIME_LIMIT, &sums);
      }
    }
    blocks[block].up_to_end = sums;
  }
  return blocks;
}

void sts_idle_cursor_sum_before(StsIdleCursor *self, StsTime time, StsIdleSums *sums) {
  guint32 last = MAX(sts_thread_count_started(self->thread, self->row, time), 1) - 1;
  guint32 block = last / STS_BLOCK_ROWS, first = block * STS_BLOCK_ROWS,
          idle_rows = self->blocks[block].idle_rows;

  if (first > self->row) {
    self->row = first;
    self->before_row = self->blocks[block - 1].up_to_end;
  }
  guint32 passed = (1U << (last - first)) - (1U << (self->row - first));
  for (guint32 rows = idle_rows & passed; rows != 0; rows &= rows - 1)
    add_row(self->thread, first + __builtin_ctz(rows), STS_TIME_LIMIT, &self->before_row);
  self->row = last;
  *sums = self->before_row;
  if (idle_rows >> (last - first) & 1)
    add_row(self->thread, last, time, sums);
}
