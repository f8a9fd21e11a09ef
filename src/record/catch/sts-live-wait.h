/* What a wait is for, as far as its records and its stack tell while it lasts. */
#pragma once

#include "sts-live-stacks.h"

/* Starts zeroed. */
typedef struct {
  StsWaitKind kind;
  gboolean asks, serves;
  gboolean is_on_event_stream, has_timed_out;
} StsLiveWait;

/* Takes a record of type STS_RECORD_WAIT. @scratch is overwritten. */
void sts_live_wait_learn(StsLiveWait *self, const StsAnyRecord *record, GString *scratch);

/* Applies the rules for its stack, as sts-resource-names.c does. */
void sts_live_wait_refine(StsLiveWait *self, const StsLivePlace *place);

/* Whether it is no idling, wherever it stands. */
gboolean sts_live_wait_holds_up(const StsLiveWait *self);
