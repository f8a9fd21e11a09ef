/* The passes of sts_classify_waits(), in their order. */
#pragma once

#include "sts-verdicts.h"
#include "sts-wait-tracker.h"
#include "sts-waits.h"

typedef struct {
  StsCapture *capture;
  const StsVerdicts *verdicts;
  const StsWaitTracker *told; /* can be NULL */
  StsIdMap resource_ids;
} StsWaitPasses;

/* The one resource of that kind and name. */
static inline StsResourceId sts_wait_passes_add_resource(StsWaitPasses *self, StsWaitKind kind,
                                                         StsStringId name) {
  StsResourceId id = sts_id_map_number(&self->resource_ids, sts_id_pair(kind, name)) + 1;

  if (id == self->capture->resources->len)
    g_array_append_vals(self->capture->resources, &(StsResource){kind, name}, 1);
  return id;
}

/* The same for all waits on one futex or file lock, or 0. The two words of a condition variable count as one.
 */
static inline guint64 sts_wait_key(const StsThread *thread, guint32 row, const StsToldWait *told) {
  guint64 address = STS_SPARSE_GET(&thread->runs, futex, row) & ~(guint64)7;

  return told->key != 0 || address == 0 ? told->key : sts_hash_mix(thread->process + 1) ^ address;
}

/* Whether all that the thread does after that stall is to exit, as when it is killed. */
static inline gboolean sts_thread_exits_after(const StsThread *thread, guint32 row) {
  enum { MAX_RUNS_TO_EXIT = 8 };
  const StsRuns *runs = &thread->runs;
  guint32 last = runs->table.n_rows - 1;

  if (runs->state[last] != STS_STATE_DEAD || last - row > MAX_RUNS_TO_EXIT)
    return FALSE;
  while (++row < last)
    if (runs->state[row] == STS_STATE_SLEEPING ||
        sts_range_length(sts_thread_run(thread, row)) > STS_MILLISECOND)
      return FALSE;
  return TRUE;
}

/* Each stall's resource, and whether it asks or serves. */
void sts_name_resources(StsWaitPasses *self);

/* The waits for binder's replies, with edges to the threads that took the calls. */
void sts_trace_binder_calls(StsWaitPasses *self);

/* "binder to SERVICE", by the span that @server begins at @received, or else by its process. */
StsResourceId sts_name_binder_call(StsWaitPasses *self, StsThreadId server, StsTime received);

/* What a runtime's markers say of the waits within them. */
void sts_read_marked_waits(StsWaitPasses *self);

/* Edges to the holders of locks, through retries, and to an other end that never answers. */
void sts_trace_holders(StsWaitPasses *self);

/* Edges to a cgroup, in the ready parts of stalls. It is also the resource of a preemption that is mostly
 * its, whose rest then has edges to the core. */
void sts_trace_quotas(StsWaitPasses *self);

/* Edges in runs that spin, or that interrupts took time from. */
void sts_trace_busy_waits(StsWaitPasses *self);

/* The same for a thread whose samples stand still. */
void sts_trace_spin_loops(StsWaitPasses *self);

/* Which waits lie between tasks, and which within one. */
void sts_find_idling(StsWaitPasses *self);

/* Those in what the recorder has caught lie within one. */
void sts_mark_caught_waits(StsWaitPasses *self);
