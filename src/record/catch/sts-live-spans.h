/* Pairs the program's spans while they are recorded, and holds them against the triggers. */
#pragma once

#include "sts-span-probes.h"
#include "sts-triggers.h"

typedef struct _StsLiveSpans StsLiveSpans;

/* Both are borrowed; @probes can be NULL. */
StsLiveSpans *sts_live_spans_new(StsTriggers *triggers, StsSpanProbes *probes);
void sts_live_spans_free(StsLiveSpans *self);

void sts_live_spans_add(StsLiveSpans *self, const StsAnyRecord *record);

/* Those that are open; see sts_triggers_check(). */
void sts_live_spans_check(StsLiveSpans *self, StsTime now, StsTime patience);

/* Whether the thread is in a span that is not one round all the others, which would be its loop. */
gboolean sts_live_spans_are_at_work(const StsLiveSpans *self, gint32 tid);
