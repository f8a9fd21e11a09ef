/* What a query asks about the two captures of a pairing, in a form that a worker can take along. */
#pragma once

#include "sts-pairing.h"

typedef enum {
  STS_ASK_CHOSEN,   /* what the filters and the ranges leave */
  STS_ASK_PROGRAMS, /* all of each program, whichever is Before */
} StsPairedScope;

/* Zeroed, it is empty. Each array is indexed by StsPaired. */
typedef struct {
  StsCapture *captures[STS_N_COMPARED];
  StsFilter *filters[STS_N_COMPARED];
  StsPaired before;
  StsSelection *selections[STS_N_COMPARED]; /* once they are selected */
} StsPairedQuestion;

void sts_paired_question_clear(StsPairedQuestion *self);

/* Returns whether the pairing now asks another question than @last. If so, that becomes @last, and is written
 * to @copy too. */
gboolean sts_paired_question_renew(StsPairedQuestion *last, const StsPairing *pairing, StsPairedScope scope,
                                   StsPairedQuestion *copy);

/* On a worker thread. */
gboolean sts_paired_question_select(StsPairedQuestion *self, StsQueryContext *context, GError **error);
