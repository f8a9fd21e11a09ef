/* The findings in words. */
#include <glib/gi18n.h>

#include "sts-activity.h"
#include "sts-findings.h"
#include "sts-labels.h"

const StsTerm sts_finding_kinds[] = {
    [STS_FINDING_LOCK] = {"contended-lock", N_("Contended lock")},
    [STS_FINDING_INVERSION] = {"priority-inversion", N_("Priority inversion")},
    [STS_FINDING_BLOCKED_SPAN] = {"blocked-span", N_("The main thread waits for another")},
    [STS_FINDING_MAIN_IO] = {"main-thread-io", N_("File I/O blocks the main thread")},
    [STS_FINDING_PAGE_FAULTS] = {"page-faults", N_("Page faults block the main thread")},
    [STS_FINDING_SMALL_READS] = {"small-reads", N_("Many small reads")},
    [STS_FINDING_SYNCS] = {"frequent-syncs", N_("Frequent syncs")},
    [STS_FINDING_CORES_TAKEN] = {"cores-taken", N_("Another process takes the cores")},
    [STS_FINDING_TOO_MANY_THREADS] = {"too-many-threads", N_("More runnable threads than cores")},
    [STS_FINDING_GPU] = {"gpu-wait", N_("Waiting for the GPU")},
    [STS_FINDING_SLOW_SPANS] = {"slow-execution", N_("Slow spans that mostly execute")},
    {0},
};

const char *sts_finding_get_next_step(StsFindingKind kind) {
  static const char *const steps[STS_N_FINDING_KINDS] = {
      [STS_FINDING_LOCK] = N_("Move the holder’s work out of the lock, or split the lock."),
      [STS_FINDING_INVERSION] = N_("Use a lock with priority inheritance, or raise the holder’s priority."),
      [STS_FINDING_BLOCKED_SPAN] =
          N_("See Why for what the other thread does. Record with stacks to tell a lock from a queue."),
      [STS_FINDING_MAIN_IO] = N_("Read ahead of need, or hand the I/O to another thread."),
      [STS_FINDING_PAGE_FAULTS] = N_("Bring the pages in early: MAP_POPULATE, madvise(), or another thread."),
      [STS_FINDING_SMALL_READS] = N_("Read through a buffer, or map the file."),
      [STS_FINDING_SYNCS] = N_("Sync once for a batch of writes."),
      [STS_FINDING_CORES_TAKEN] = N_("Stop that process, lower its priority, or keep it to other cores."),
      [STS_FINDING_TOO_MANY_THREADS] = N_("Size the pools to the cores, and check the threads’ affinity."),
      [STS_FINDING_GPU] = N_("Keep more work in flight before waiting, or give the GPU less to do."),
      [STS_FINDING_SLOW_SPANS] = N_("This is no stall: see the span’s samples in the Call Tree."),
  };

  return _(steps[kind]);
}

const char *sts_findings_explain_empty(const StsCapture *capture) {
  if (!sts_capture_has_scheduling(capture))
    return _("No findings. This capture has no context switches, which most findings need.");
  if (capture->stacks.table.n_rows <= 1)
    return _(
        "No findings. This capture has no stacks, so locks, page faults and waits for the GPU go unseen.");
  return _("No findings: none of the known kinds of trouble takes a noticeable share of the target’s time.");
}

/* "AppMain (144) in update_player_armor". */
static char *label_place(const StsCapture *capture, StsThreadId id, StsStringId function) {
  g_autofree char *thread = sts_label_thread(capture, id);

  return function == STS_NO_STRING
             ? g_steal_pointer(&thread)
             : g_strdup_printf(_("%s in %s"), thread, sts_capture_string(capture, function));
}

static char *label_other(const StsCapture *capture, const StsFinding *finding) {
  if (finding->other == STS_NO_THREAD)
    return g_strdup(_("an unknown thread"));
  if (finding->kind == STS_FINDING_CORES_TAKEN) {
    guint32 process = sts_capture_thread(capture, finding->other)->process;
    return process == STS_NO_PROCESS ? sts_label_thread(capture, finding->other)
                                     : sts_label_process(capture, process);
  }
  const StsRuns *runs = &sts_capture_thread(capture, finding->worst.owner)->runs;
  g_autofree char *place = label_place(
      capture, finding->other,
      sts_stack_find_own_function(capture, STS_SPARSE_GET(runs, readier_stack, finding->worst.row)));
  return sts_runs_readier_is_inferred(runs, finding->worst.row) ? g_strdup_printf(_("probably %s"), place)
                                                                : g_steal_pointer(&place);
}

static char *describe_worst(const StsCapture *capture, const StsFinding *finding) {
  gboolean names_file = finding->worst.kind == STS_ELEMENT_FILE_OPERATION;
  g_autofree char *place = label_place(capture, sts_element_thread(capture, finding->worst),
                                       names_file ? STS_NO_STRING : finding->name);
  const char *name = sts_capture_string(capture, finding->name);
  g_autofree char *other = label_other(capture, finding);
  g_autofree char *time = sts_format_duration(finding->worst_cost);

  switch (finding->kind) {
  case STS_FINDING_LOCK:
    return g_strdup_printf(_("%s waits %s for a lock released by %s"), place, time, other);
  case STS_FINDING_INVERSION:
    return g_strdup_printf(_("%s waits %s while less urgent threads keep %s from a core"), place, time,
                           other);
  case STS_FINDING_BLOCKED_SPAN:
    return g_strdup_printf(_("%s waits %s for %s"), place, time, other);
  case STS_FINDING_CORES_TAKEN:
    return g_strdup_printf(_("%s is ready for %s while %s has its core"), place, time, other);
  case STS_FINDING_TOO_MANY_THREADS:
    return g_strdup_printf(ngettext("%s is ready for %s, as %u threads queue for %u core",
                                    "%s is ready for %s, as %u threads queue for %u cores", finding->n_cores),
                           place, time, finding->n_threads, finding->n_cores);
  case STS_FINDING_SLOW_SPANS:
    return g_strdup_printf(_("%s executes for %s more than the median"), place, time);
  default:
    return names_file ? g_strdup_printf(_("%s spends %s in one operation on %s"), place, time, name)
                      : g_strdup_printf(_("%s waits %s"), place, time);
  }
}

static const StsResultColumn columns[] = {
    {"kind", N_("Finding"), STS_VALUE_TEXT},
    /* a term, but as long as a text */ {"cost_ns", N_("Cost"), STS_VALUE_DURATION},
    {"count", N_("Times"), STS_VALUE_COUNT},
    {"evidence", N_("At Worst"), STS_VALUE_TEXT},
    {"next_step", NULL, STS_VALUE_TEXT},
    {"worst.tid", NULL, STS_VALUE_ID},
    {"worst.start_ns", NULL, STS_VALUE_TIME},
    {"worst.duration_ns", NULL, STS_VALUE_DURATION},
    {"worst.name", NULL, STS_VALUE_TEXT},
    {"worst.other_tid", NULL, STS_VALUE_ID},
};

typedef struct {
  const StsCapture *capture; /* the table holds it */
  GArray *findings;
  GPtrArray *evidence;
} Source;

static void source_free(gpointer data) {
  Source *source = data;

  g_array_unref(source->findings);
  g_ptr_array_unref(source->evidence);
  g_free(source);
}

static StsValue get_cell(gconstpointer data, guint32 row, guint column) {
  const Source *source = data;
  const StsFinding *finding = &g_array_index(source->findings, StsFinding, row);
  StsRange worst = sts_element_range(source->capture, finding->worst);
  const StsValue cells[G_N_ELEMENTS(columns)] = {
      sts_value_term(&sts_finding_kinds[finding->kind]),
      sts_value(STS_VALUE_DURATION, finding->cost),
      sts_value(STS_VALUE_COUNT, finding->count),
      sts_value_text(g_ptr_array_index(source->evidence, row)),
      sts_value_text(sts_finding_get_next_step(finding->kind)),
      sts_value_tid(source->capture, sts_element_thread(source->capture, finding->worst)),
      sts_value(STS_VALUE_TIME, worst.start),
      sts_value(STS_VALUE_DURATION, sts_range_length(worst)),
      sts_value_text(sts_capture_string(source->capture, finding->name)),
      sts_value_tid(source->capture, finding->other),
  };

  return cells[column];
}

StsResultTable *sts_findings_new(StsSelection *selection, guint32 target, StsQueryContext *context,
                                 GError **error) {
  GArray *findings = sts_findings_collect(selection, target, context, error);

  if (!findings)
    return NULL;
  Source source = {selection->capture, findings, g_ptr_array_new_with_free_func(g_free)};

  for (guint i = 0; i < source.findings->len; i++) {
    g_autofree char *text = describe_worst(source.capture, &g_array_index(source.findings, StsFinding, i));
    g_ptr_array_add(source.evidence, sts_label_text(text));
  }
  return sts_result_table_new(selection->capture, columns, G_N_ELEMENTS(columns), source.findings->len,
                              get_cell, g_memdup2(&source, sizeof source), source_free);
}

const StsFinding *sts_findings_get(const StsResultTable *table, guint32 source_row) {
  g_assert(table->cell == get_cell);

  return &g_array_index(((const Source *)table->source)->findings, StsFinding, source_row);
}

const char *sts_findings_get_evidence(const StsResultTable *table, guint32 source_row) {
  g_assert(table->cell == get_cell);

  return g_ptr_array_index(((const Source *)table->source)->evidence, source_row);
}
