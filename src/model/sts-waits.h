/* What a stall waits on, and whether that is idling. */
#pragma once

#include "sts-capture.h"

/* A user notices it when an interactive thread is away from its loop for this long. */
#define STS_FREEZE (100 * STS_MILLISECOND)

typedef struct {
  StsWaitKind kind;
  StsResourceId resource; /* STS_NO_RESOURCE where the kind is all that is known */
} StsWait;

static inline const StsResource *sts_capture_resource(const StsCapture *capture, StsResourceId id) {
  return &g_array_index(capture->resources, StsResource, id);
}

/* What a stall's reason, category and readier say. A stall with no more to tell has no resource. */
StsWaitKind sts_runs_get_plain_wait(const StsRuns *runs, guint32 row);

/* Of the waiting part of the stall after run @row; of its ready part if it was preempted. */
static inline StsWait sts_runs_get_wait(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  StsResourceId resource = STS_SPARSE_GET(runs, resource, row);

  return (StsWait){resource != STS_NO_RESOURCE ? sts_capture_resource(capture, resource)->kind
                                               : sts_runs_get_plain_wait(runs, row),
                   resource};
}

static inline gboolean sts_runs_have_wait_flag(const StsRuns *runs, guint32 row, StsWaitFlags flags) {
  return (STS_SPARSE_GET(runs, wait_flags, row) & flags) != 0;
}

static inline void sts_runs_add_wait_flags(StsRuns *runs, guint32 row, StsWaitFlags flags) {
  guint8 all = STS_SPARSE_GET(runs, wait_flags, row) | flags;

  STS_SPARSE_SET(runs, wait_flags, row, all);
}

/* Whether the wait is no idling, by what its own thread shows. One that is can still be on the critical path.
 */
static inline gboolean sts_runs_are_held_up(const StsRuns *runs, guint32 row, StsWaitKind kind) {
  return !sts_wait_kind_can_be_idle(kind) ||
         sts_runs_have_wait_flag(runs, row, STS_WAIT_ASKS | STS_WAIT_IN_TASK);
}

/* The waiting part of the stall after run @row. */
static inline StsRange sts_thread_waiting(const StsThread *thread, guint32 row) {
  StsRange stall = sts_thread_stall(thread, row);

  return (StsRange){stall.start, sts_thread_ready_from(thread, row, stall)};
}
