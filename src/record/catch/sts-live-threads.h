/* Follows the stalls and tasks of the program's threads while they are recorded, and holds them against the
 * triggers. */
#pragma once

#include "sts-held-binaries.h"
#include "sts-live-spans.h"

typedef struct _StsLiveThreads StsLiveThreads;

/* All are borrowed; @binaries can be NULL. */
StsLiveThreads *sts_live_threads_new(StsTriggers *triggers, const StsLiveSpans *spans,
                                     StsHeldBinaries *binaries);
void sts_live_threads_free(StsLiveThreads *self);

void sts_live_threads_add(StsLiveThreads *self, const StsAnyRecord *record);

/* Those that are under way; see sts_triggers_check(). */
void sts_live_threads_check(StsLiveThreads *self, StsTime now, StsTime patience);
