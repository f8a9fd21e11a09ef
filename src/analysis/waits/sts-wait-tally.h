/* The time that threads lose, added up by what they wait on and who has that. Idle waiting is not lost.
 * docs/waits.md has the rules. */
#pragma once

#include "sts-element.h"
#include "sts-selection.h"
#include "sts-waits.h"

typedef struct {
  StsTime time;
  StsTime inferred; /* the part for which the holder is a guess */
  guint32 count;    /* a wait and its retries count once */
  gboolean is_deadlocked;

  StsElement longest; /* a stall, or a run that spins or is interrupted */
  StsTime longest_time;
} StsWaitSum;

/* A resource. Those without a name are told apart by the function that waits. */
typedef struct {
  StsWait wait;
  StsStringId function;
  StsWaitSum lost;
  gboolean is_of_stalls; /* some stall has it for its own wait, so that the filters find it */

  guint32 n_waiters, n_holders;
  StsThreadId waiter, holder; /* who has most of the time; the holder can be STS_NO_THREAD */
  StsTime waited, held;       /* by those two */
} StsAwaited;

/* One thread's waits on one resource while one other had it. */
typedef struct {
  StsThreadId waiter, holder; /* the holder can be STS_NO_THREAD */
  guint32 awaited;
  StsWaitSum lost;
} StsWaitEdge;

/* Immutable and reference counted. */
typedef struct {
  StsCapture *capture;
  GArray *awaited; /* StsAwaited, the most time first */
  GArray *edges;   /* StsWaitEdge, likewise */
  StsTime lost;
  guint32 n_waiters;
} StsWaitTally;

StsWaitTally *sts_wait_tally_new(StsSelection *selection, StsQueryContext *context, GError **error);
StsWaitTally *sts_wait_tally_ref(StsWaitTally *self);
void sts_wait_tally_unref(StsWaitTally *self);

static inline const StsAwaited *sts_wait_tally_get_awaited(const StsWaitTally *self, guint32 index) {
  return &g_array_index(self->awaited, StsAwaited, index);
}

static inline const StsWaitEdge *sts_wait_tally_get_edge(const StsWaitTally *self, guint32 index) {
  return &g_array_index(self->edges, StsWaitEdge, index);
}

/* Sets those facets of @filter that come nearest to selecting the waits on these resources. */
void sts_wait_tally_narrow(const StsWaitTally *self, const guint32 *awaited, guint n_awaited,
                           StsFilter *filter);

void sts_wait_sum_add(StsWaitSum *self, const StsWaitSum *other);

/* Whether so much of it rests on a guess that it is shown as one. */
static inline gboolean sts_wait_sum_is_inferred(const StsWaitSum *self) {
  return self->inferred > self->time / 10;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsWaitTally, sts_wait_tally_unref)
