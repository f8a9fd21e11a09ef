#include "sts-wait-graph-labels.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-sum-label.h"
#include "sts-waits-table.h"

static const char *get_thread_name(const StsWaitGraph *graph, const StsGraphPart *part, guint index) {
  return sts_capture_thread(graph->tally->capture, g_array_index(part->threads, StsThreadId, index))
      ->channel.name;
}

static char *title_threads(const StsWaitGraph *graph, const StsGraphPart *part) {
  const char *name = get_thread_name(graph, part, 0);
  g_autoptr(GString) shared = g_string_new(NULL);
  gboolean numbers_differ = FALSE;

  if (part->threads->len == 1)
    return sts_label_thread(graph->tally->capture, g_array_index(part->threads, StsThreadId, 0));
  if (part->kind == STS_PART_OTHER_THREADS)
    return g_strdup_printf(ngettext("%'u other thread", "%'u other threads", part->threads->len),
                           part->threads->len);
  for (guint i = 1; i < part->threads->len && !numbers_differ; i++)
    numbers_differ = !g_str_equal(name, get_thread_name(graph, part, i));
  for (const char *at = name; *at; at++)
    if (!numbers_differ || !g_ascii_isdigit(*at))
      g_string_append_c(shared, *at);
    else if (!g_ascii_isdigit(at[1]))
      g_string_append_c(shared, '#');
  g_autofree char *label = sts_label_text(shared->str);
  return g_strdup_printf("%'u × %s", part->threads->len, label);
}

/* A file is known by the end of its path. */
static char *title_resources(const StsWaitGraph *graph, const StsGraphPart *part, gboolean is_short) {
  const StsAwaited *awaited = sts_wait_graph_get_awaited(graph, part);
  g_autofree char *label = sts_awaited_label(graph->tally->capture, awaited);
  gboolean is_file = awaited->wait.kind == STS_WAIT_DISK || awaited->wait.kind == STS_WAIT_FILE_LOCK;
  const char *name = is_short && is_file ? sts_path_get_name(graph->tally->capture, label) : label;
  guint n_others = part->awaited->len - 1;

  return n_others == 0
             ? g_strdup(name)
             : g_strdup_printf(ngettext("%s and %'u other", "%s and %'u others", n_others), name, n_others);
}

char *sts_wait_graph_title(const StsWaitGraph *graph, guint index) {
  const StsGraphPart *part = sts_wait_graph_get(graph, index);

  switch (part->kind) {
  case STS_PART_THREADS:
  case STS_PART_OTHER_THREADS:
    return title_threads(graph, part);
  case STS_PART_RESOURCES:
    return title_resources(graph, part, TRUE);
  case STS_PART_OTHER_WAITS:
    return g_strdup_printf(ngettext("%'u other resource", "%'u other resources", part->awaited->len),
                           part->awaited->len);
  case STS_PART_WAITING:
  case STS_PART_HOLDING:
    return sts_label_sum(part->lost.time, part->n_waiters);
  }
  g_assert_not_reached();
}

static const char *label_kind(const StsWaitGraph *graph, const StsGraphPart *part) {
  return sts_term_label(&sts_wait_kinds[sts_wait_graph_get_awaited(graph, part)->wait.kind]);
}

char *sts_wait_graph_subtitle(const StsWaitGraph *graph, guint node) {
  const StsGraphPart *part = sts_wait_graph_get(graph, node);
  gboolean is_cause = sts_graph_part_get_main_loss(part) == &part->caused;
  g_autofree char *time = is_cause ? sts_label_sum(part->caused.time, part->n_victims)
                                   : sts_label_sum(part->lost.time, part->n_waiters);
  const char *what = part->lost.is_deadlocked           ? _("Deadlock")
                     : part->kind == STS_PART_RESOURCES ? label_kind(graph, part)
                     : is_cause                         ? _("Waited for")
                                                        : _("Lost");

  return g_strdup_printf("%s · %s", what, time);
}

static char *name_node(const StsWaitGraph *graph, guint node) {
  const StsGraphPart *part = sts_wait_graph_get(graph, node);

  if (part->kind != STS_PART_RESOURCES)
    return sts_wait_graph_title(graph, node);
  g_autofree char *name = title_resources(graph, part, FALSE);
  return g_strdup_printf("%s (%s)", name, label_kind(graph, part));
}

static void add_loss(GString *text, const char *what, const StsWaitSum *lost, guint n_threads) {
  g_autofree char *time = sts_format_duration(lost->time);
  g_autofree char *longest = sts_format_duration(lost->longest_time);

  if (lost->time == 0)
    return;
  g_string_append_printf(text, "\n%s: %s", what, time);
  if (n_threads > 1)
    g_string_append_printf(text, ngettext(", summed over %'u thread", ", summed over %'u threads", n_threads),
                           n_threads);
  g_string_append_printf(text, _("; at worst %s"), longest);
}

char *sts_wait_graph_describe(const StsWaitGraph *graph, guint index) {
  const StsGraphPart *part = sts_wait_graph_get(graph, index);
  gboolean is_edge = index >= graph->n_nodes;
  g_autofree char *from = name_node(graph, is_edge ? part->from : index);
  g_autofree char *to = is_edge ? name_node(graph, part->to) : NULL;
  g_autofree char *inferred = sts_format_duration(part->lost.inferred);
  GString *text = g_string_new(is_edge ? NULL : from);

  if (part->kind == STS_PART_HOLDING &&
      sts_wait_kind_is_lock(sts_wait_graph_get_awaited(graph, part)->wait.kind))
    g_string_printf(text, _("%s is held by %s"), from, to);
  else if (is_edge)
    g_string_printf(text, _("%s waits for %s"), from, to);
  add_loss(text, _("Lost"), &part->lost, part->n_waiters);
  add_loss(text, _("Waited for"), &part->caused, part->n_victims);
  if (is_edge && part->lost.inferred > 0 && sts_graph_part_is_of_threads(sts_wait_graph_get(graph, part->to)))
    g_string_append_printf(g_string_append_c(text, '\n'), _("For %s, who is waited for is a guess"),
                           inferred);
  if (part->lost.is_deadlocked)
    g_string_append(g_string_append_c(text, '\n'), _("Part of a deadlock"));
  return g_string_free(text, FALSE);
}
