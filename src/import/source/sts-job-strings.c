#include "sts-job-strings.h"

#include "sts-workers.h"

gboolean sts_job_strings_prepare(StsJobStrings *self) {
  if (self->pool && sts_strings_count(self->pool) < self->max_count)
    return FALSE;
  g_clear_pointer(&self->pool, sts_strings_free);
  self->pool = sts_strings_new();
  self->n_adopted = 0;
  self->max_count = sts_workers_get_block_size() / 8;
  return TRUE;
}

void sts_job_strings_adopt(StsJobStrings *self, StsStrings *strings) {
  guint32 count = sts_strings_count(self->pool);

  if (count == self->n_adopted)
    return;
  self->ids = g_renew(StsStringId, self->ids, count);
  for (; self->n_adopted < count; self->n_adopted++)
    self->ids[self->n_adopted] = sts_strings_add(strings, sts_strings_get(self->pool, self->n_adopted));
}

void sts_job_strings_clear(StsJobStrings *self) {
  g_clear_pointer(&self->pool, sts_strings_free);
  g_clear_pointer(&self->ids, g_free);
}
