#include "sts-waits-table.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-sum-label.h"

/* Of the longest wait. */
static char *label_function(const StsCapture *capture, const StsAwaited *awaited) {
  StsElement longest = awaited->lost.longest;
  const StsRuns *runs = &sts_capture_thread(capture, longest.owner)->runs;
  StsStackId stack =
      longest.kind == STS_ELEMENT_STALL ? STS_SPARSE_GET(runs, stack, longest.row) : STS_NO_STACK;

  return sts_label_text(sts_capture_string(capture, sts_stacks_find_own_function(&capture->stacks, stack)));
}

char *sts_awaited_label(const StsCapture *capture, const StsAwaited *awaited) {
  g_autofree char *function = label_function(capture, awaited);
  g_autofree char *name = sts_value_label(capture, sts_value_if(awaited->wait.resource != STS_NO_RESOURCE,
                                                                STS_VALUE_RESOURCE, awaited->wait.resource));

  if (awaited->wait.kind == STS_WAIT_CORE)
    return *name ? g_strdup_printf(_("Interrupts: %s"), name) : g_strdup(_("A free core"));
  /* An address says less than where it is waited on. */
  if (*name)
    return *function && g_str_has_prefix(name, "0x") ? g_strdup_printf(_("In %s, at %s"), function, name)
                                                     : g_steal_pointer(&name);
  if (awaited->function == STS_NO_STRING)
    return g_strdup(awaited->wait.kind == STS_WAIT_TIMER ? _("Sleep") : _("Unnamed"));
  return awaited->wait.kind == STS_WAIT_TIMER ? g_strdup_printf(_("Sleep in %s"), function)
                                              : g_strdup_printf(_("In %s"), function);
}

char *sts_wait_tally_describe(const StsWaitTally *tally) {
  g_autofree char *lost = sts_label_sum(tally->lost, tally->n_waiters);

  return g_strdup_printf(
      ngettext("%s lost by %'u thread", "%s lost, summed over %'u threads", tally->n_waiters), lost,
      tally->n_waiters);
}

const char *sts_wait_tally_explain_empty(const StsWaitTally *tally) {
  return sts_capture_has_scheduling(tally->capture)
             ? _("No time is lost to waiting here. Idle waits do not count.")
             : _("A capture without context switches tells no waits.");
}

static StsValue get_thread_name(const StsCapture *capture, StsThreadId thread) {
  return sts_value_text(sts_is_thread(thread) ? sts_capture_thread(capture, thread)->channel.name : "");
}

static StsValue get_name(const StsAwaited *awaited) {
  return sts_value_if(awaited->wait.resource != STS_NO_RESOURCE, STS_VALUE_RESOURCE, awaited->wait.resource);
}

static StsValue get_start(const StsCapture *capture, const StsWaitSum *lost) {
  return sts_value(STS_VALUE_TIME, sts_element_range(capture, lost->longest).start);
}

/* Resources. */

enum { RESOURCE, KIND, LOST, COUNT, LONGEST, WAITERS, HOLDERS };

static const StsResultColumn resource_columns[] = {
    [RESOURCE] = {NULL, N_("Resource"), STS_VALUE_TEXT},
    [KIND] = {"kind", N_("Kind"), STS_VALUE_TERM},
    [LOST] = {"lost_ns", N_("Lost"), STS_VALUE_DURATION},
    [COUNT] = {"count", N_("Count"), STS_VALUE_COUNT},
    [LONGEST] = {"longest.duration_ns", N_("Longest"), STS_VALUE_DURATION},
    [WAITERS] = {NULL, N_("Waiters"), STS_VALUE_THREAD},
    [HOLDERS] = {NULL, N_("Holders"), STS_VALUE_THREAD},
    {"longest.start_ns", NULL, STS_VALUE_TIME},
    {"name", NULL, STS_VALUE_RESOURCE},
    {"function", NULL, STS_VALUE_TEXT},
    {"deadlock", NULL, STS_VALUE_BOOLEAN},
    {"inferred_ns", NULL, STS_VALUE_DURATION},
    {"waiter_count", NULL, STS_VALUE_COUNT},
    {"waiter.tid", NULL, STS_VALUE_ID},
    {"waiter.name", NULL, STS_VALUE_TEXT},
    {"waiter.time_ns", NULL, STS_VALUE_DURATION},
    {"holder_count", NULL, STS_VALUE_COUNT},
    {"holder.", NULL, STS_VALUE_THREAD},
    {"holder.tid", NULL, STS_VALUE_ID},
    {"holder.name", NULL, STS_VALUE_TEXT},
    {"holder.time_ns", NULL, STS_VALUE_DURATION},
};

static StsValue get_resource_cell(gconstpointer data, guint32 row, guint column) {
  const StsWaitTally *tally = data;
  const StsCapture *capture = tally->capture;
  const StsAwaited *awaited = sts_wait_tally_get_awaited(tally, row);
  const char *name = sts_capture_string(capture, sts_capture_resource(capture, awaited->wait.resource)->name);
  StsValue function = sts_value_text(sts_capture_string(capture, awaited->function));
  StsValue holder = sts_value_readier(awaited->holder, sts_wait_sum_is_inferred(&awaited->lost));
  const StsValue cells[G_N_ELEMENTS(resource_columns)] = {
      *name ? sts_value_text(name) : function,
      sts_value_term(&sts_wait_kinds[awaited->wait.kind]),
      sts_value(STS_VALUE_DURATION, awaited->lost.time),
      sts_value(STS_VALUE_COUNT, awaited->lost.count),
      sts_value(STS_VALUE_DURATION, awaited->lost.longest_time),
      sts_value(STS_VALUE_THREAD, awaited->waiter),
      holder,
      get_start(capture, &awaited->lost),
      get_name(awaited),
      function,
      sts_value(STS_VALUE_BOOLEAN, awaited->lost.is_deadlocked),
      sts_value(STS_VALUE_DURATION, awaited->lost.inferred),
      sts_value(STS_VALUE_COUNT, awaited->n_waiters),
      sts_value_tid(capture, awaited->waiter),
      get_thread_name(capture, awaited->waiter),
      sts_value(STS_VALUE_DURATION, awaited->waited),
      sts_value(STS_VALUE_COUNT, awaited->n_holders),
      holder,
      sts_value_tid(capture, awaited->holder),
      get_thread_name(capture, awaited->holder),
      sts_value_if(awaited->n_holders > 0, STS_VALUE_DURATION, awaited->held),
  };

  return cells[column];
}

static char *label_threads(const StsCapture *capture, StsThreadId main, guint32 n_threads) {
  g_autofree char *label = sts_label_thread(capture, main);

  return n_threads == 1 ? g_steal_pointer(&label) : g_strdup_printf("%s +%'u", label, n_threads - 1);
}

static char *label_kind(StsWaitKind kind, const StsWaitSum *lost) {
  return lost->is_deadlocked ? g_strdup_printf(_("Deadlock: %s"), sts_term_label(&sts_wait_kinds[kind]))
                             : NULL;
}

static char *label_resource_cell(gconstpointer data, guint32 row, guint column) {
  const StsWaitTally *tally = data;
  const StsAwaited *awaited = sts_wait_tally_get_awaited(tally, row);

  if (column == RESOURCE)
    return sts_awaited_label(tally->capture, awaited);
  if (column == KIND)
    return label_kind(awaited->wait.kind, &awaited->lost);
  if (column == LOST)
    return sts_label_sum(awaited->lost.time, awaited->n_waiters);
  if (column == WAITERS)
    return label_threads(tally->capture, awaited->waiter, awaited->n_waiters);
  if (column == HOLDERS && awaited->n_holders > 0)
    return sts_label_guess(label_threads(tally->capture, awaited->holder, awaited->n_holders),
                           sts_wait_sum_is_inferred(&awaited->lost));
  return NULL;
}

StsResultTable *sts_waits_table_new(StsWaitTally *tally) {
  StsResultTable *table = sts_result_table_new(
      tally->capture, resource_columns, G_N_ELEMENTS(resource_columns), tally->awaited->len,
      get_resource_cell, sts_wait_tally_ref(tally), (GDestroyNotify)sts_wait_tally_unref);

  table->label = label_resource_cell;
  return table;
}

const StsWaitTally *sts_waits_table_get_tally(const StsResultTable *table) {
  g_assert(table->cell == get_resource_cell);

  return table->source;
}

/* Edges. */

enum { EDGE_RESOURCE = 1, EDGE_KIND };

static const StsResultColumn edge_columns[] = {
    {NULL, N_("Waiter"), STS_VALUE_THREAD},
    [EDGE_RESOURCE] = {NULL, N_("Resource"), STS_VALUE_TEXT},
    [EDGE_KIND] = {"kind", N_("Kind"), STS_VALUE_TERM},
    {NULL, N_("Holder"), STS_VALUE_THREAD},
    {"lost_ns", N_("Lost"), STS_VALUE_DURATION},
    {"count", N_("Count"), STS_VALUE_COUNT},
    {"longest.duration_ns", N_("Longest"), STS_VALUE_DURATION},
    {"longest.start_ns", NULL, STS_VALUE_TIME},
    {"name", NULL, STS_VALUE_RESOURCE},
    {"function", NULL, STS_VALUE_TEXT},
    {"deadlock", NULL, STS_VALUE_BOOLEAN},
    {"inferred_ns", NULL, STS_VALUE_DURATION},
    {"waiter.tid", NULL, STS_VALUE_ID},
    {"waiter.name", NULL, STS_VALUE_TEXT},
    {"holder.", NULL, STS_VALUE_THREAD},
    {"holder.tid", NULL, STS_VALUE_ID},
    {"holder.name", NULL, STS_VALUE_TEXT},
};

static StsValue get_edge_cell(gconstpointer data, guint32 row, guint column) {
  const StsWaitTally *tally = data;
  const StsCapture *capture = tally->capture;
  const StsWaitEdge *edge = sts_wait_tally_get_edge(tally, row);
  const StsAwaited *awaited = sts_wait_tally_get_awaited(tally, edge->awaited);
  StsValue holder = sts_value_readier(edge->holder, sts_wait_sum_is_inferred(&edge->lost));
  const StsValue cells[G_N_ELEMENTS(edge_columns)] = {
      sts_value(STS_VALUE_THREAD, edge->waiter),
      get_resource_cell(tally, edge->awaited, RESOURCE),
      sts_value_term(&sts_wait_kinds[awaited->wait.kind]),
      holder,
      sts_value(STS_VALUE_DURATION, edge->lost.time),
      sts_value(STS_VALUE_COUNT, edge->lost.count),
      sts_value(STS_VALUE_DURATION, edge->lost.longest_time),
      get_start(capture, &edge->lost),
      get_name(awaited),
      sts_value_text(sts_capture_string(capture, awaited->function)),
      sts_value(STS_VALUE_BOOLEAN, edge->lost.is_deadlocked),
      sts_value(STS_VALUE_DURATION, edge->lost.inferred),
      sts_value_tid(capture, edge->waiter),
      get_thread_name(capture, edge->waiter),
      holder,
      sts_value_tid(capture, edge->holder),
      get_thread_name(capture, edge->holder),
  };

  return cells[column];
}

static char *label_edge_cell(gconstpointer data, guint32 row, guint column) {
  const StsWaitTally *tally = data;
  const StsWaitEdge *edge = sts_wait_tally_get_edge(tally, row);
  const StsAwaited *awaited = sts_wait_tally_get_awaited(tally, edge->awaited);

  return column == EDGE_RESOURCE ? sts_awaited_label(tally->capture, awaited)
         : column == EDGE_KIND   ? label_kind(awaited->wait.kind, &edge->lost)
                                 : NULL;
}

StsResultTable *sts_wait_edges_table_new(StsWaitTally *tally) {
  StsResultTable *table =
      sts_result_table_new(tally->capture, edge_columns, G_N_ELEMENTS(edge_columns), tally->edges->len,
                           get_edge_cell, sts_wait_tally_ref(tally), (GDestroyNotify)sts_wait_tally_unref);

  table->label = label_edge_cell;
  return table;
}
