#include "sts-commands.h"
#include "sts-save.h"

gboolean sts_command_convert(const StsInvocation *invocation, GError **error) {
  const StsCapture *capture = invocation->selection->capture;
  StsRange range = invocation->selection->filter->range;
  const char *path = invocation->request->output;

  return sts_save_check_target(capture, range, path, error) && sts_save(capture, range, path, NULL, error);
}
