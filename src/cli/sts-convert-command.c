#include "native/sts-save.h"
#include "sts-commands.h"

gboolean sts_command_convert(const StsJob *job, GError **error) {
  const StsCapture *capture = job->selection->capture;
  StsRange range = job->selection->filter->range;
  const char *path = job->request->output;

  return sts_save_check_target(capture, range, path, error) && sts_save(capture, range, path, NULL, error);
}
