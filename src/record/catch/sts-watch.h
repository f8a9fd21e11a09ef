/* Watches a recording's records for what the triggers ask for, and tells when there is a catch to save. */
#pragma once

#include "sts-held-binaries.h"
#include "sts-span-probes.h"
#include "sts-triggers.h"

typedef struct _StsWatch StsWatch;

/* All are borrowed; the last two can be NULL. */
StsWatch *sts_watch_new(StsTriggers *triggers, StsHeldBinaries *binaries, StsSpanProbes *probes);
void sts_watch_free(StsWatch *self);

/* Takes whole records. Once a hit and the time after it are complete, this returns the
 * StsHits of that time, the first one first. Until then it returns NULL. */
GArray *sts_watch_add(StsWatch *self, const GByteArray *records);

/* The same for a recording that has stopped. */
GArray *sts_watch_finish(StsWatch *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsWatch, sts_watch_free)
