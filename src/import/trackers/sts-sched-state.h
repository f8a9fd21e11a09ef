/* What the scheduler's tracker remembers of each thread and core. Private to sts-sched-tracker.c. */
#pragma once

#include "sts-core.h"
#include "sts-thread.h"

typedef enum {
  WAKE_NONE,
  WAKE_EARLY,  /* a sched_waking from before the switch-out, which any later one replaces */
  WAKE_WAKEUP, /* from sched_wakeup, which can run on the woken thread's core, not the waker's */
  WAKE_WAKING,
} WakeSource;

typedef struct {
  StsTime time;
  StsThreadId readier;
  StsStackId stack;
  gint16 priority;
  guint8 source; /* WakeSource */
  guint8 adjustment;
  gint8 increment;
  guint8 inferred; /* StsInferences */
} Wake;

typedef struct {
  StsThread *thread;
  Wake wake;
  guint64 futex; /* that its current system call waits on, or 0 */
  /* Where the kernel says that it blocks or has blocked, and for what; else STS_REASON_NONE. */
  StsStackId blocked_stack;
  guint8 blocked_reason;
  gint16 priority; /* at its last switch-out */
  gboolean running, exiting;
} ThreadState;

typedef struct {
  StsCore *core;
  StsThreadId holder; /* of its last slice */
  gboolean has_events;
  StsTime last_event, last_event_of_holder;
  guint interrupt_depth;
  StsTime last_completion; /* of a disk request or GPU job, if only wake-ups have followed; else 0 */
  gboolean has_switches;
  gboolean lost_holder; /* since its last switch, its thread has turned up on another core */
} CoreState;

/* Returns the new slice's row. */
static inline guint32 hand_over(CoreState *core, StsTime time, StsThreadId holder, guint32 run) {
  core->holder = holder;
  return sts_core_add_slice(core->core, time, holder, run);
}
