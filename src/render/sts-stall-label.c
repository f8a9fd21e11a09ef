#include "sts-stall-label.h"

#include "sts-labels.h"
#include "sts-waits.h"

char *sts_label_awaited_briefly(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  StsWait wait = sts_runs_get_wait(capture, runs, row);
  const char *name = sts_capture_string(capture, sts_capture_resource(capture, wait.resource)->name);
  const char *reason = sts_label_wait(runs, row);

  if (wait.kind == STS_WAIT_DISK || wait.kind == STS_WAIT_FILE_LOCK)
    name = sts_path_get_name(capture, name);
  if (!*name || g_str_has_prefix(name, "0x"))
    return g_strdup(reason);
  g_autofree char *label = sts_label_text(name);
  /* A thread's name or a runtime's does not tell what kind of wait it is. */
  gboolean tells = wait.kind != STS_WAIT_THREAD && wait.kind != STS_WAIT_CHILD && wait.kind != STS_WAIT_TIMER;
  if (wait.kind == STS_WAIT_COLLECTOR || wait.kind == STS_WAIT_QUOTA)
    return g_strjoin(" ", sts_term_label(&sts_wait_kinds[wait.kind]), label, NULL);
  return tells ? g_steal_pointer(&label) : g_strjoin(" ", reason, label, NULL);
}

char *sts_label_waiting_place(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  StsStringId function = sts_stacks_find_own_function(&capture->stacks, STS_SPARSE_GET(runs, stack, row));
  const char *name = sts_capture_string(capture, function);

  return *name && runs->state[row] != STS_STATE_RUNNABLE && !g_str_equal(name, STS_UNKNOWN_FUNCTION)
             ? sts_label_text(name)
             : NULL;
}
