#include "sts-wait-labels.h"

#include <glib/gi18n.h>

#include "sts-labels.h"

/* Each takes the thread, and the second also what it waits on. */
static const struct {
  const char *unnamed, *named;
} clauses[STS_N_WAIT_KINDS] = {
    [STS_WAIT_UNKNOWN] = {N_("%s waits"), N_("%s waits on %s")},
    [STS_WAIT_LOCK] = {N_("%s waits for a lock"), N_("%s waits for the lock “%s”")},
    [STS_WAIT_FILE_LOCK] = {N_("%s waits for a file lock"), N_("%s waits for the lock on %s")},
    [STS_WAIT_CONDITION] = {N_("%s waits on a condition"), N_("%s waits on the condition “%s”")},
    [STS_WAIT_BARRIER] = {N_("%s waits at a barrier"), N_("%s waits at the barrier “%s”")},
    [STS_WAIT_THREAD] = {N_("%s waits for a thread to end"), N_("%s waits for the thread %s to end")},
    [STS_WAIT_CHILD] = {N_("%s waits for a child process"), N_("%s waits for the child process %s")},
    [STS_WAIT_PIPE] = {N_("%s waits on a pipe"), N_("%s waits on the pipe “%s”")},
    [STS_WAIT_SOCKET] = {N_("%s waits on a socket"), N_("%s waits on %s")},
    [STS_WAIT_DISK] = {N_("%s waits for the disk"), N_("%s waits for the disk (%s)")},
    [STS_WAIT_GPU] = {N_("%s waits for the GPU"), N_("%s waits for the GPU (%s)")},
    [STS_WAIT_COLLECTOR] = {N_("%s is paused by the collector"), N_("%s is paused by the collector (%s)")},
    [STS_WAIT_CORE] = {N_("%s waits for a core"), N_("%s waits for a core that is taken by %s")},
    [STS_WAIT_QUOTA] = {N_("%s is throttled by a CPU quota"), N_("%s is throttled by the CPU quota of %s")},
    [STS_WAIT_TIMER] = {N_("%s sleeps"), N_("%s sleeps (%s)")},
};

char *sts_name_resource(const StsCapture *capture, StsResourceId id) {
  const StsResource *resource = sts_capture_resource(capture, id);

  return g_strconcat(sts_capture_string(capture, resource->name),
                     resource->device != STS_NO_STRING ? " on " : "",
                     sts_capture_string(capture, resource->device), NULL);
}

char *sts_name_awaited(const StsCapture *capture, const StsLink *link) {
  g_autofree char *name = sts_name_resource(capture, link->wait.resource);

  if (link->wait.kind != STS_WAIT_CORE)
    return g_steal_pointer(&name);
  if (link->core_holder == STS_INTERRUPT)
    return *name ? g_strdup_printf("interrupts (%s)", name) : g_strdup("interrupts");
  return g_strdup(
      sts_is_thread(link->core_holder) ? sts_capture_thread(capture, link->core_holder)->channel.name : "");
}

char *sts_label_place(const StsCapture *capture, StsThreadId id, StsStringId function) {
  g_autofree char *thread = sts_label_thread(capture, id);
  g_autofree char *name = sts_label_text(sts_capture_string(capture, function));

  return *name ? g_strdup_printf(_("%s in %s"), thread, name) : g_steal_pointer(&thread);
}

static char *label_running(const StsCapture *capture, const StsLink *link) {
  g_autofree char *thread = sts_label_thread(capture, link->element.owner);
  g_autofree char *name = sts_label_text(sts_capture_string(capture, link->function));
  g_autofree char *caller = sts_label_text(
      sts_capture_string(capture, sts_stacks_find_own_function(&capture->stacks, link->stack)));

  /* One address of many says less than its module. */
  char *offset = strstr(name, "+0x");
  if (offset) {
    *offset = '\0';
    return g_strdup_printf(_("%s runs unnamed code of %s"), thread, name);
  }
  if (*caller && sts_stacks_top(&capture->stacks, link->stack)->origin == STS_FRAME_LIBRARY &&
      !g_str_equal(caller, name))
    return g_strdup_printf(_("%s runs %s, under %s"), thread, name, caller);
  return *name ? g_strdup_printf(_("%s runs %s"), thread, name) : g_strdup_printf(_("%s runs"), thread);
}

char *sts_label_link(const StsCapture *capture, const StsLink *link) {
  if (link->is_running)
    return label_running(capture, link);
  /* Where a thread loses its core says little. */
  gboolean is_chance = link->wait.kind == STS_WAIT_CORE || link->wait.kind == STS_WAIT_QUOTA;
  g_autofree char *place =
      sts_label_place(capture, link->element.owner, is_chance ? STS_NO_STRING : link->function);
  g_autofree char *awaited = sts_name_awaited(capture, link);
  g_autofree char *name = sts_label_text(awaited);

  if (link->element.kind == STS_ELEMENT_THREAD)
    return g_strdup_printf(_("%s does something that the capture lacks"), place);
  if (link->element.kind == STS_ELEMENT_RUN && link->wait.kind == STS_WAIT_CONDITION)
    return g_strdup_printf(_("%s seems to spin until a value changes"), place);
  if (link->has_others && *name)
    return g_strdup_printf(_("%s waits for the disk (%s, and other files)"), place, name);
  if (link->wait.kind == STS_WAIT_TIMER &&
      sts_runs_have_wait_flag(&sts_capture_thread(capture, link->element.owner)->runs, link->element.row,
                              STS_WAIT_BETWEEN_TASKS))
    return g_strdup_printf(_("%s sleeps, as in each turn of its loop"), place);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
  return g_strdup_printf(_(*name ? clauses[link->wait.kind].named : clauses[link->wait.kind].unnamed), place,
                         name);
#pragma GCC diagnostic pop
}

static char *label_step(const StsCapture *capture, const StsLinks *chain, guint index) {
  return sts_label_guess(sts_label_link(capture, &chain->links[index]),
                         index > 0 && chain->links[index - 1].is_inferred);
}

char *sts_label_links(const StsCapture *capture, const StsLinks *chain) {
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < chain->n_links; i++) {
    g_autofree char *step = label_step(capture, chain, i);
    g_string_append_printf(text, "%s%s", i > 0 ? " → " : "", step);
  }
  return g_string_free(text, FALSE);
}

char *sts_label_link_tree(const StsCapture *capture, const StsLinks *chain, const char *margin) {
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < chain->n_links; i++) {
    g_autofree char *step = label_step(capture, chain, i);
    g_string_append_printf(text, "%s%s%*s%s%s", i > 0 ? "\n" : "", margin, i > 0 ? 2 * ((int)i - 1) : 0, "",
                           i > 0 ? "└ " : "", step);
  }
  return g_string_free(text, FALSE);
}
