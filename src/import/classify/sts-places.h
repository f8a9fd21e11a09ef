/* Where a stack waits, leaving aside the frames that have no name of their own. */
#pragma once

#include "sts-waits.h"

typedef struct {
  StsStackId node;
  guint32 depth;
  StsStringId root;      /* the outermost function; stacks that were cut short differ in it */
  guint8 is_interactive; /* some frame is a toolkit's */
  guint8 is_interpreted; /* or an interpreter's loop */
  gboolean is_managed;   /* beneath a program's Java, JavaScript or .NET */
} StsWaitPlace;

/* A new array, with one for each stack. */
StsWaitPlace *sts_places_find(const StsCapture *capture);

/* Whether @thread's stacks show it to handle a user's input. */
gboolean sts_places_show_interaction(const StsWaitPlace *places, const StsCapture *capture,
                                     const StsThread *thread);

/* Whether nothing that is known so far keeps the stall after run @row from being idle. */
static inline gboolean sts_stall_may_idle(const StsCapture *capture, const StsThread *thread, guint32 row) {
  const StsRuns *runs = &thread->runs;

  return sts_thread_has_stall(thread, row) && runs->state[row] != STS_STATE_UNINTERRUPTIBLE &&
         runs->state[row] != STS_STATE_STOPPED &&
         !sts_runs_are_held_up(runs, row, sts_runs_get_wait(capture, runs, row).kind);
}
