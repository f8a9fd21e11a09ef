#include "sts-core-slices.h"

StsHolders sts_holders_begin(const StsCapture *capture, StsElement stall, StsRange range) {
  const StsThread *thread = sts_capture_thread(capture, stall.owner);
  gboolean was_preempted = thread->runs.state[stall.row] == STS_STATE_RUNNABLE;
  guint16 number = was_preempted ? thread->runs.core[stall.row] : sts_thread_next_core(thread, stall.row);

  if (number == STS_NO_CORE || sts_range_length(range) == 0)
    return (StsHolders){0};
  const StsCore *core = sts_capture_core(capture, number);
  guint32 n_started = sts_times_search(core->slices.time, 0, core->slices.table.n_rows, range.start + 1);
  return (StsHolders){core, range, n_started - (n_started > 0)};
}

gboolean sts_holders_next(StsHolders *self) {
  const StsCore *core = self->core;

  if (!core || self->next == core->slices.table.n_rows || core->slices.time[self->next] >= self->range.end)
    return FALSE;
  self->holder = core->slices.thread[self->next];
  self->priority = core->slices.to_priority[self->next];
  /* A batch of switches has only the priority with which each thread leaves. */
  if (self->priority == STS_NO_PRIORITY && self->next + 1 < core->slices.table.n_rows)
    self->priority = core->slices.from_priority[self->next + 1];
  self->time = sts_range_overlap(sts_core_slice(core, self->next), self->range);
  self->next++;
  return TRUE;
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
