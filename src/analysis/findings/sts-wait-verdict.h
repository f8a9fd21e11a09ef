/* Decides which finding, if any, a chain that starts at a wait belongs to. */
#pragma once

#include "sts-answers.h"

typedef struct {
  StsLoss loss;
  guint principal;  /* the link that the finding is about; the end comes after the waits */
  StsTime inverted; /* the part that is a priority inversion's */
} StsWaitVerdict;

typedef struct _StsWaitJudge StsWaitJudge;

/* Borrows both. */
StsWaitJudge *sts_wait_judge_new(StsLedger *ledger, StsAnswers *answers);
void sts_wait_judge_free(StsWaitJudge *self);

/* Within an StsChainFunc of the ledger's chain, whose first link is held up or on the critical path. Returns
 * whether it is a loss. */
gboolean sts_wait_judge_decide(StsWaitJudge *self, const StsChainEnd *end, StsWaitVerdict *verdict);

/* Such a wait is for all that another thread or process still has to do. */
static inline gboolean sts_wait_passes_on(StsWaitKind kind) {
  return kind == STS_WAIT_THREAD || kind == STS_WAIT_CHILD;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsWaitJudge, sts_wait_judge_free)
