#include "sts-blamed.h"

#include "sts-waits.h"

void sts_blamed_add(StsBlamed *self, StsElement element) {
  if (element.kind == STS_ELEMENT_STALL && self->n_stalls < G_N_ELEMENTS(self->stalls))
    self->stalls[self->n_stalls++] = element;
}

static gboolean are_alike(const StsCapture *capture, const StsRuns *runs, guint32 a, guint32 b) {
  StsWaitKind kind = sts_runs_get_wait(capture, runs, a).kind;

  return kind != STS_WAIT_UNKNOWN && kind == sts_runs_get_wait(capture, runs, b).kind &&
         STS_SPARSE_GET(runs, stack, a) == STS_SPARSE_GET(runs, stack, b);
}

gboolean sts_blamed_has(const StsBlamed *self, const StsCapture *capture, const StsThread *thread,
                        guint32 row) {
  for (const StsElement *stall = self->stalls; stall < self->stalls + self->n_stalls; stall++)
    if (stall->owner == thread->channel.index &&
        (stall->row == row || are_alike(capture, &thread->runs, stall->row, row)))
      return TRUE;
  return FALSE;
}
