#include "sts-core-slices.h"

guint32 sts_core_count_started_near(const StsCore *core, StsTime time, guint32 *hints) {
  const StsTime *times = core->slices.time;
  guint32 *hint = &hints[core->channel.index], high = *hint, step = 1, n_rows = core->slices.table.n_rows;

  if (high < n_rows && times[high] < time)
    return *hint = high + 1 == n_rows || times[high + 1] >= time ? high + 1
                   : high + 2 == n_rows || times[high + 2] >= time
                       ? high + 2
                       : sts_core_count_started(core, high + 3, time);
  for (; step <= high && times[high - step] >= time; step *= 2)
    high -= step;
  return *hint = sts_times_search(times, step <= high ? high - step + 1 : 0, high, time);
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
