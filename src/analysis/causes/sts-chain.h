/* The walk behind Why: from a thread's time, through whoever readied it, to what it really waited for. */
#pragma once

#include "sts-element.h"
#include "sts-query-context.h"

typedef enum {
  STS_CAUSE_EXECUTION,
  STS_CAUSE_PREEMPTION,
  STS_CAUSE_DISK,
  STS_CAUSE_GPU,
  STS_CAUSE_TIMER,
  STS_CAUSE_INTERRUPT,
  STS_CAUSE_UNKNOWN,
  STS_N_CAUSE_KINDS,
} StsCauseKind;

extern const StsTerm sts_cause_kinds[];

/* Such waits are in the category of I/O, but no disk is behind them. */
static inline gboolean sts_wait_is_on_stream(StsWaitReason reason) {
  return reason == STS_REASON_PIPE || reason == STS_REASON_SOCKET || reason == STS_REASON_TERMINAL;
}

/* The end of the chain, for one stretch of time. */
typedef struct {
  StsCauseKind kind;
  StsRange range;
  StsElement element;      /* a run or stall; only its thread, where that thread's time is unknown */
  StsStackId waking_stack; /* of a run that readied the thread before it in the chain */
  gboolean is_inferred;    /* a readier on the way here is a guess */
} StsChainEnd;

typedef void (*StsChainFunc)(const StsChainEnd *end, gpointer data);

/* Room for walking, to be used again for each range. */
typedef struct _StsChain StsChain;

/* Borrows @budget. */
StsChain *sts_chain_new(const StsCapture *capture, StsStepBudget *budget);
void sts_chain_free(StsChain *self);

/* Gives @func ends that fill @range exactly and in time order, unless it is cancelled. */
void sts_chain_walk(StsChain *self, StsThreadId thread, StsRange range, StsChainFunc func, gpointer data);

/* Within an StsChainFunc: the stalls that lead to that end, from the walked thread's on. */
guint sts_chain_count_waits(const StsChain *self);
StsElement sts_chain_get_wait(const StsChain *self, guint index);

/* Who held the core that a ready thread wanted: the one that it was preempted from, else the one that it
 * got. Steps through the slices there that share time with a range. */
typedef struct {
  const StsCore *core; /* NULL if it is not known */
  StsRange range;
  guint32 next;

  StsThreadId holder; /* can be STS_IDLE or STS_NO_THREAD */
  gint16 priority;
  StsTime time;
} StsHolders;

StsHolders sts_holders_begin(const StsCapture *capture, StsElement stall, StsRange range);
gboolean sts_holders_next(StsHolders *self);

/* How many slices are left. */
guint32 sts_holders_count(const StsHolders *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsChain, sts_chain_free)
