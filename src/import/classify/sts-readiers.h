/* A wake-up is recorded under whichever thread has the core, also when an interrupt makes it. Where neither
 * flags nor named kernel frames tell which it was, other clues may. */
#pragma once

#include "sts-capture.h"

typedef struct _StsReadiers StsReadiers;

StsReadiers *sts_readiers_new(const StsCapture *capture);
void sts_readiers_free(StsReadiers *self);

/* For a stall with its wait reason, and an inferred readier: makes that the likelier one of its thread and an
 * interrupt, and takes the doubt away if the other is ruled out. */
void sts_readiers_settle(StsReadiers *self, StsRuns *runs, guint32 row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsReadiers, sts_readiers_free)
