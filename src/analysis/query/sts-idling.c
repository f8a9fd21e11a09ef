#include "sts-idling.h"

static void add_row(const StsCapture *capture, const StsThread *thread, guint32 row, StsTime until,
                    StsIdleSums *sums) {
  StsTime length = sts_range_overlap(sts_thread_waiting(thread, row), (StsRange){-1, until});

  if (length > 0 && sts_runs_are_idle(capture, &thread->runs, row))
    sums->waiting[thread->runs.category[row]] += length;
}

StsIdleSums *sts_idle_blocks_new(const StsCapture *capture, const StsThread *thread) {
  guint32 n_blocks = thread->runs.table.n_rows / STS_BLOCK_ROWS;
  StsIdleSums *blocks = g_new(StsIdleSums, n_blocks), sums = {0};

  for (guint32 block = 0, row = 0; block < n_blocks; block++) {
    for (; row < (block + 1) * STS_BLOCK_ROWS; row++)
      add_row(capture, thread, row, STS_TIME_LIMIT, &sums);
    blocks[block] = sums;
  }
  return blocks;
}

void sts_idle_cursor_sum_before(StsIdleCursor *self, StsTime time, StsIdleSums *sums) {
  guint32 n_started = sts_thread_count_started(self->thread, self->row, time);
  guint32 last = MAX(n_started, 1) - 1, n_blocks = last / STS_BLOCK_ROWS;

  if (n_blocks * STS_BLOCK_ROWS > self->row) {
    self->row = n_blocks * STS_BLOCK_ROWS;
    self->before_row = self->blocks[n_blocks - 1];
  }
  for (; self->row < last; self->row++)
    add_row(self->capture, self->thread, self->row, STS_TIME_LIMIT, &self->before_row);
  *sums = self->before_row;
  if (n_started > 0)
    add_row(self->capture, self->thread, last, time, sums);
}
