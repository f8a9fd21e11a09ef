/* Tells from a thread's samples that it spins: it keeps to a few instructions, and comes back to a state that
 * it has been in. A loop that gets anywhere changes a register or a local variable. */
#pragma once

#include "sts-journal.h"
#include "sts-time.h"

/* A loop that tries to take a lock goes through more than one state. */
#define STS_RECENT_SAMPLES 4

/* Zero is a thread with none. */
typedef struct {
  guint64 ip;
  guint64 states[STS_RECENT_SAMPLES];
  StsTime times[STS_RECENT_SAMPLES];
  guint next;
} StsRecentSamples;

/* Takes in @sample. If the thread has stood still, @since is set to the time of the earlier sample. */
gboolean sts_recent_samples_add(StsRecentSamples *self, const StsSchedRecord *sample, StsTime *since);
