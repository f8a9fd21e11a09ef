#include "sts-findings-table.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-wait-labels.h"

const char *sts_findings_explain_empty(const StsCapture *capture) {
  if (!sts_capture_has_scheduling(capture))
    return _("No findings. This capture has no context switches, which most findings need.");
  if (capture->has_goroutines)
    return _("No findings among the threads. Waits between goroutines cannot be seen.");
  if (capture->counts.wakeups == 0)
    return _("No findings. This capture has no wake-ups, so who waits for whom goes unseen.");
  if (capture->stacks.table.n_rows <= 1)
    return _(
        "No findings. This capture has no stacks, so locks, page faults and waits for the GPU go unseen.");
  return _("No findings: nothing is seen to hold the program up for a noticeable share of its time.");
}

char *sts_finding_describe_gain(const StsFinding *finding) {
  if (finding->gain == STS_NO_TIME)
    return NULL;
  g_autofree char *gain = sts_format_duration(finding->gain);
  if (finding->gain_is_for_task)
    return g_strdup_printf(_("Without it, a slow task would end about %s sooner."), gain);
  return finding->gain == 0
             ? g_strdup(_("Mending this alone would not make the program end sooner."))
             : g_strdup_printf(_("Without it, the same work would end about %s sooner."), gain);
}

static const StsResultColumn columns[] = {
    {"kind", N_("Finding"), STS_VALUE_TEXT}, /* a term, but as long as a text */
    {"cost_ns", N_("Cost"), STS_VALUE_DURATION},
    {"count", N_("Times"), STS_VALUE_COUNT},
    {"evidence", N_("Evidence"), STS_VALUE_TEXT},
    {"next_step", NULL, STS_VALUE_TEXT},
    {"worst.tid", NULL, STS_VALUE_ID},
    {"worst.start_ns", NULL, STS_VALUE_TIME},
    {"worst.duration_ns", NULL, STS_VALUE_DURATION},
    {"worst.name", NULL, STS_VALUE_TEXT},
    {"worst.other_tid", NULL, STS_VALUE_ID},
    {"gain_ns", NULL, STS_VALUE_DURATION},
    {"gain_for", NULL, STS_VALUE_TEXT},
    {"chain", NULL, STS_VALUE_CHAIN},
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
      sts_value_term(&sts_finding_kinds[finding->kind].term),
      sts_value(STS_VALUE_DURATION, finding->cost),
      sts_value(STS_VALUE_COUNT, finding->count),
      sts_value_text(g_ptr_array_index(source->evidence, row)),
      sts_value_text(sts_finding_get_next_step(source->capture, finding)),
      sts_value_tid(source->capture, sts_element_thread(source->capture, finding->worst)),
      sts_value(STS_VALUE_TIME, worst.start),
      sts_value(STS_VALUE_DURATION, sts_range_length(worst)),
      sts_value_text(sts_capture_string(source->capture, finding->name)),
      sts_value_tid(source->capture, finding->other),
      sts_value_if(finding->gain != STS_NO_TIME, STS_VALUE_DURATION, finding->gain),
      sts_value_text(finding->gain == STS_NO_TIME ? ""
                     : finding->gain_is_for_task  ? "task"
                                                  : "program"),
      sts_value_chain(finding->chain),
  };

  return cells[column];
}

StsResultTable *sts_findings_new(StsSelection *selection, guint32 target, StsQueryContext *context,
                                 GError **error) {
  GArray *findings = sts_findings_collect(selection, target, context, error);

  if (!findings)
    return NULL;
  Source source = {selection->capture, findings, g_ptr_array_new_with_free_func(g_free)};

  for (guint i = 0; i < findings->len; i++)
    g_ptr_array_add(source.evidence,
                    sts_finding_describe(source.capture, &g_array_index(findings, StsFinding, i)));
  return sts_result_table_new(selection->capture, columns, G_N_ELEMENTS(columns), findings->len, get_cell,
                              g_memdup2(&source, sizeof source), source_free);
}

const StsFinding *sts_findings_get(const StsResultTable *table, guint32 source_row) {
  g_assert(table->cell == get_cell);

  return &g_array_index(((const Source *)table->source)->findings, StsFinding, source_row);
}

const char *sts_findings_get_evidence(const StsResultTable *table, guint32 source_row) {
  g_assert(table->cell == get_cell);

  return g_ptr_array_index(((const Source *)table->source)->evidence, source_row);
}

char *sts_findings_row_to_text(const StsResultTable *table, guint32 source_row) {
  const StsFinding *finding = sts_findings_get(table, source_row);
  g_autofree char *cost = sts_format_duration(finding->cost);
  g_autofree char *worst = sts_format_duration(finding->worst_cost);
  g_autofree char *time =
      sts_label_time(table->capture, sts_element_range(table->capture, finding->worst).start);
  g_autofree char *tree = sts_label_link_tree(table->capture, finding->chain, "    ");
  g_autofree char *gain = sts_finding_describe_gain(finding);
  GString *text = g_string_new(NULL);

  g_string_printf(text,
                  ngettext("%s: %s, %lu time; at worst %s, at %s\n",
                           "%s: %s, %lu times; at worst %s, at %s\n", finding->count),
                  sts_term_label(&sts_finding_kinds[finding->kind].term), cost, (gulong)finding->count, worst,
                  time);
  g_string_append_printf(text, "  %s.\n", sts_findings_get_evidence(table, source_row));
  if (finding->chain->n_links > 2)
    g_string_append_printf(text, "%s\n", tree);
  g_string_append_printf(text, "  %s%s%s\n", sts_finding_get_next_step(table->capture, finding),
                         gain ? " " : "", gain ? gain : "");
  return g_string_free(text, FALSE);
}
