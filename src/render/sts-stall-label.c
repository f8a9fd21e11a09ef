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

/* In the dynamic loader, and in a C library that is linked in, its module does not give such a function away.
 */
static gboolean is_internal(const char *name) {
  return (g_str_has_prefix(name, "__") && !g_str_has_suffix(name, "__")) ||
         g_str_has_prefix(name, "futex_") || g_str_has_prefix(name, "lll_");
}

char *sts_label_waiting_place(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  enum { MAX_INTERNAL = 16 };
  const StsStacks *stacks = &capture->stacks;
  StsStackId stack = STS_SPARSE_GET(runs, stack, row);

  for (guint i = 0; i < MAX_INTERNAL && runs->state[row] != STS_STATE_RUNNABLE; i++) {
    StsStringId function = sts_stacks_find_own_function(stacks, stack);

    if (function == STS_NO_STRING)
      break;
    if (!is_internal(sts_capture_string(capture, function)))
      return sts_label_text(sts_capture_string(capture, function));
    while (sts_stacks_top(stacks, stack)->own_name != function)
      stack = stacks->parent[stack];
    stack = stacks->parent[stack];
  }
  return NULL;
}
