#include "native/sts-save.h"
#include "sts-commands.h"

gboolean sts_command_convert(const StsJob *job, GError **error) {
  return sts_save(job->selection->capture, job->selection->filter->range, job->request->output, NULL, error);
}
