#include "sts-journal-spins.h"

enum { MAX_LOOP_BYTES = 64 };

gboolean sts_recent_samples_add(StsRecentSamples *self, const StsSchedRecord *sample, StsTime *since) {
  gboolean has_stood_still = FALSE;

  /* A sample in the kernel can be an interrupt's, and only takes up a slot. */
  if (sample->state_hash != 0 && sample->ip - self->ip + MAX_LOOP_BYTES > 2 * (guint64)MAX_LOOP_BYTES)
    *self = (StsRecentSamples){sample->ip};
  for (guint age = STS_RECENT_SAMPLES; age > 0 && !has_stood_still && sample->state_hash != 0; age--) {
    guint slot = (self->next - age) % STS_RECENT_SAMPLES;

    has_stood_still = self->states[slot] == sample->state_hash;
    *since = self->times[slot];
  }
  self->states[self->next] = sample->state_hash;
  self->times[self->next] = (StsTime)sample->head.time;
  self->next = (self->next + 1) % STS_RECENT_SAMPLES;
  return has_stood_still;
}
