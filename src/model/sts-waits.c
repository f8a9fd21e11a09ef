#include "sts-waits.h"

static const guint8 kinds_by_reason[STS_REASON_WINDOWS] = {
    [STS_REASON_MUTEX] = STS_WAIT_LOCK,          [STS_REASON_RW_LOCK] = STS_WAIT_LOCK,
    [STS_REASON_KERNEL_LOCK] = STS_WAIT_LOCK,    [STS_REASON_FILE_LOCK] = STS_WAIT_FILE_LOCK,
    [STS_REASON_CONDITION] = STS_WAIT_CONDITION, [STS_REASON_SEMAPHORE] = STS_WAIT_CONDITION,
    [STS_REASON_FUTEX] = STS_WAIT_CONDITION,     [STS_REASON_EVENT] = STS_WAIT_CONDITION,
    [STS_REASON_BARRIER] = STS_WAIT_BARRIER,     [STS_REASON_JOIN] = STS_WAIT_THREAD,
    [STS_REASON_CHILD] = STS_WAIT_CHILD,         [STS_REASON_PIPE] = STS_WAIT_PIPE,
    [STS_REASON_TERMINAL] = STS_WAIT_PIPE,       [STS_REASON_SOCKET] = STS_WAIT_SOCKET,
    [STS_REASON_DISPLAY] = STS_WAIT_SOCKET,      [STS_REASON_SLEEP] = STS_WAIT_TIMER,
};

StsWaitKind sts_runs_get_plain_wait(const StsRuns *runs, guint32 row) {
  StsWaitReason reason = G_LIKELY(runs->reason[row] < STS_REASON_WINDOWS)
                             ? runs->reason[row]
                             : sts_runs_get_general_reason(runs, row);
  StsWaitKind kind = kinds_by_reason[reason];

  if (runs->state[row] == STS_STATE_RUNNABLE)
    return STS_WAIT_CORE;
  if (runs->category[row] == STS_CATEGORY_GPU)
    return STS_WAIT_GPU;
  /* With neither a stack nor a call, an uninterruptible wait can be for anything. */
  if (reason == STS_REASON_UNINTERRUPTIBLE || reason == STS_REASON_KERNEL_WAIT)
    return STS_WAIT_UNKNOWN;
  if (reason == STS_REASON_PAGE_FAULT ||
      (runs->category[row] == STS_CATEGORY_IO && kind != STS_WAIT_PIPE && kind != STS_WAIT_SOCKET))
    return STS_WAIT_DISK;
  /* Only its time-out ends a futex's wait from an interrupt. */
  return kind == STS_WAIT_CONDITION && reason != STS_REASON_EVENT && runs->readier[row] == STS_INTERRUPT
             ? STS_WAIT_TIMER
             : kind;
}
