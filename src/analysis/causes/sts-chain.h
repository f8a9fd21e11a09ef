/* The walk behind Why: from a thread's time, through whoever it waits for, to what it really waited for. */
#pragma once

#include "sts-links.h"
#include "sts-query-context.h"

typedef enum {
  STS_CAUSE_EXECUTION,
  STS_CAUSE_PREEMPTION,
  STS_CAUSE_DISK,
  STS_CAUSE_GPU,
  STS_CAUSE_TIMER,
  STS_CAUSE_INTERRUPT,
  STS_CAUSE_QUOTA,
  STS_CAUSE_DEADLOCK,
  STS_CAUSE_UNKNOWN,
  STS_N_CAUSE_KINDS,
} StsCauseKind;

extern const StsTerm sts_cause_kinds[];

/* The end of the chain, for one stretch of time. */
typedef struct {
  StsCauseKind kind;
  StsRange range;
  StsLink link; /* of a run: with the function in which it readied the thread before it, and no stack */
  gboolean is_inferred; /* a step on the way here is a guess */
  guint cycle_start;    /* of a deadlock: the wait that the last one leads back to */
} StsChainEnd;

typedef void (*StsChainFunc)(const StsChainEnd *end, gpointer data);

/* Room for walking, to be used again for each range. */
typedef struct _StsChain StsChain;

/* Borrows @budget. */
StsChain *sts_chain_new(const StsCapture *capture, StsStepBudget *budget);
void sts_chain_free(StsChain *self);

/* Gives @func ends that fill @range exactly and in time order, unless it is cancelled. */
void sts_chain_walk(StsChain *self, StsThreadId thread, StsRange range, StsChainFunc func, gpointer data);

/* The same, but one of @thread's own waits that @is_followed refuses is an end, of no known kind. */
typedef gboolean (*StsLinkTest)(const StsLink *link, gpointer data);
void sts_chain_walk_some(StsChain *self, StsThreadId thread, StsRange range, StsLinkTest is_followed,
                         StsChainFunc func, gpointer data);

/* Within an StsChainFunc: the waits that lead to that end, from the walked thread's on. Of threads that queue
 * behind each other in one place, only the first counts. */
guint sts_chain_count_waits(const StsChain *self);
const StsLink *sts_chain_get_wait(const StsChain *self, guint index);

/* Likewise: the thread that is being walked. */
StsThreadId sts_chain_get_walked(const StsChain *self);

/* Whether a wait that no edge explains is for the thread that ends it. */
gboolean sts_wait_leads_to_readier(const StsCapture *capture, StsThreadId readier, StsWaitKind kind);

/* Never 0, and the same for names that differ only in numbers. */
guint32 sts_hash_thread_name(const StsThread *thread);

/* A hash that like links share: those of threads whose names differ only in numbers, and that run, or wait in
 * one function on one thing, on any file, or on any nameless object. */
guint64 sts_chain_hash_link(StsChain *self, const StsLink *link);

/* The same for all of those waits together. */
guint64 sts_chain_hash_waits(const StsChain *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsChain, sts_chain_free)
