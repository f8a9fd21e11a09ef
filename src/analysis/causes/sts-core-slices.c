#include "sts-core-slices.h"

guint32 sts_core_count_started_near(const StsCore *core, StsTime time, guint32 *hints) {
  const StsTime *times = core->slices.time;
  guint32 *hint = &hints[core->channel.index], high = *hint, step = 1;

  if (high < core->slices.table.n_rows && times[high] < time)
    return *hint = sts_core_count_started(core, high + 1, time);
  for (; step <= high && times[high - step] >= time; step *= 2)
    high -= step;
  return *hint = sts_times_search(times, step <= high ? high - step + 1 : 0, high, time);
}

void sts_guess_slices_of_runs(const StsCapture *capture, const StsThread *thread, guint32 first_run,
                              guint n_runs, guint32 *hints, guint32 *rows) {
  enum { REACH = 4 };
  const StsTime *starts = thread->runs.start + first_run;
  const guint16 *cores = thread->runs.core + first_run;

  for (guint i = 0; i < n_runs; i++) {
    if (cores[i] == STS_NO_CORE)
      continue;
    const StsCore *core = sts_capture_core(capture, cores[i]);
    guint32 n_rows = core->slices.table.n_rows, block = hints[cores[i]] / STS_BLOCK_ROWS;

    block = block > 0 && core->block_ends[block - 1] < starts[i] ? block : 0;
    block = sts_times_gallop(core->block_ends, block, n_rows / STS_BLOCK_ROWS, starts[i]);
    hints[cores[i]] = rows[i] = block * STS_BLOCK_ROWS;
    if (block == 0 || block + 1 >= n_rows / STS_BLOCK_ROWS)
      continue;
    /* As if the block's slices were of one length. */
    StsRange range = {core->block_ends[block - 1], core->block_ends[block]};
    rows[i] +=
        (guint32)(STS_BLOCK_ROWS * (double)(starts[i] - range.start) / (double)sts_range_length(range));
    __builtin_prefetch(&core->slices.time[rows[i] - 2 * REACH]);
    __builtin_prefetch(&core->slices.time[rows[i] - REACH]);
    __builtin_prefetch(&core->slices.time[rows[i] + REACH]);
    __builtin_prefetch(&core->slices.thread[rows[i] - REACH]);
    __builtin_prefetch(&core->slices.thread[rows[i] + REACH]);
    __builtin_prefetch(&core->slices.to_priority[rows[i] - 1]);
  }
}

StsHolders sts_holders_begin(const StsCapture *capture, StsElement stall, StsRange range) {
  return sts_holders_begin_near(capture, stall, range, NULL);
}

StsHolders sts_holders_begin_near(const StsCapture *capture, StsElement stall, StsRange range,
                                  guint32 *hints) {
  const StsThread *thread = sts_capture_thread(capture, stall.owner);
  gboolean was_preempted = thread->runs.state[stall.row] == STS_STATE_RUNNABLE;
  guint16 number = was_preempted ? thread->runs.core[stall.row] : sts_thread_next_core(thread, stall.row);

  if (number == STS_NO_CORE || sts_range_length(range) == 0)
    return (StsHolders){0};
  const StsCore *core = sts_capture_core(capture, number);
  guint32 n_started = hints ? sts_core_count_started_near(core, range.start + 1, hints)
                            : sts_core_count_started(core, 0, range.start + 1);
  return (StsHolders){core, range, n_started - (n_started > 0)};
}

guint32 sts_holders_count(const StsHolders *self) {
  const StsCore *core = self->core;

  return core ? sts_times_gallop(core->slices.time, self->next, core->slices.table.n_rows, self->range.end) -
                    self->next
              : 0;
}

StsThreadId sts_holders_find_longest(StsHolders holders) {
  enum { MAX_SLICES = 4096 };
  StsThreadId holder = STS_NO_THREAD;
  StsTime longest = 0;

  for (guint i = 0; i < MAX_SLICES && sts_holders_next(&holders); i++) {
    if (holders.time > longest) {
      longest = holders.time;
      holder = holders.holder;
    }
  }
  return holder;
}
