#include <glib/gi18n.h>

#include "sts-budget.h"
#include "sts-commands.h"
#include "sts-compare.h"
#include "sts-console.h"
#include "sts-json.h"
#include "sts-labels.h"
#include "sts-task-stats.h"
#include "sts-why.h"

enum { N_CAUSES_SHOWN = 5 };

typedef struct {
  const char *marker, *budget; /* borrowed */
  StsBounds value, limit;
  StsBudgetOutcome outcome;
  StsResultTable *causes; /* only if it is exceeded */
  StsFacet facet;         /* whether the name is a span's or a task's */
} Verdict;

static void verdict_clear(gpointer data) {
  g_clear_pointer(&((Verdict *)data)->causes, sts_result_table_unref);
}

/* @selection with one of its markers or tasks only. */
static StsSelection *narrow(StsSelection *selection, StsFacet facet, const char *marker,
                            StsQueryContext *context, GError **error) {
  g_autoptr(StsFilter) filter = sts_filter_copy(selection->filter);
  StsStringId name = sts_strings_find(selection->capture->strings, marker);

  sts_filter_clear(filter, STS_FACET_BIT(STS_FACET_MARKER) | STS_FACET_BIT(STS_FACET_TASK));
  sts_filter_add(filter, facet, name != STS_NO_STRING ? name : STS_NO_VALUE);
  return sts_selection_new(selection->capture, filter, context, error);
}

static gboolean measure(StsSelection *spans, const char *path, const char *marker, const StsBudget *budget,
                        StsBounds *value, StsQueryContext *context, GError **error) {
  gboolean of_tasks = spans->filter->values[STS_FACET_TASK] != NULL;
  g_autoptr(StsResultTable) stats =
      (of_tasks ? sts_task_stats_new : sts_span_stats_new)(spans, context, error);

  if (!stats)
    return FALSE;
  if (stats->n_rows == 0)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                of_tasks ? _("%s: no task “%s” is selected, so the budget matches nothing")
                         : _("%s: no span “%s” is selected, so the budget matches nothing"),
                path, marker);
  else if (!sts_budget_measure(budget, sts_span_stats_get(stats, 0), value))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                _("%s: the execution and stalled time of “%s” were not recorded"), path, marker);
  else
    return TRUE;
  return FALSE;
}

static gboolean judge(const StsInvocation *invocation, StsFacet facet, const char *marker, const char *text,
                      GArray *verdicts, GError **error) {
  StsQueryContext *context = invocation->context;
  Verdict verdict = {marker, text, .facet = facet};
  StsBudget budget;
  StsBounds baseline = {0};

  sts_budget_parse(&budget, text);
  g_autoptr(StsSelection) spans = narrow(invocation->selection, facet, marker, context, error);
  if (!spans || !measure(spans, invocation->request->path, marker, &budget, &verdict.value, context, error))
    return FALSE;
  g_autoptr(StsSelection) earlier =
      budget.is_relative ? narrow(invocation->other, facet, marker, context, error) : NULL;
  if (budget.is_relative && (!earlier || !measure(earlier, invocation->request->other_path, marker, &budget,
                                                  &baseline, context, error)))
    return FALSE;
  verdict.limit = sts_budget_get_limit(&budget, baseline);
  verdict.outcome = sts_budget_judge(verdict.value, verdict.limit);
  if (verdict.outcome == STS_BUDGET_EXCEEDED) {
    g_autoptr(StsResultTable) causes = earlier ? sts_compare(earlier, spans, STS_TOPIC_CAUSES, context, error)
                                               : sts_why_explain(spans, context, error);
    if (!causes)
      return FALSE;
    verdict.causes = sts_result_table_head(causes, N_CAUSES_SHOWN);
  }
  g_array_append_val(verdicts, verdict);
  return TRUE;
}

static void print_json(const StsCapture *capture, const GArray *verdicts) {
  g_auto(StsJson) json = {0};

  sts_console_start_json(&json, capture);
  sts_json_open_array(&json, NULL);
  for (guint i = 0; i < verdicts->len; i++) {
    const Verdict *verdict = &g_array_index(verdicts, Verdict, i);

    sts_json_open_object(&json, NULL);
    sts_json_put(&json, sts_facets[verdict->facet].term.name, sts_value_text(verdict->marker));
    sts_json_put(&json, "budget", sts_value_text(verdict->budget));
    sts_json_put(&json, "value_ns", sts_value(STS_VALUE_DURATION, verdict->value.least));
    sts_json_put(&json, "at_most_ns", sts_value(STS_VALUE_DURATION, verdict->value.most));
    sts_json_put(&json, "limit_ns", sts_value(STS_VALUE_DURATION, verdict->limit.least));
    sts_json_put(&json, "exceeded",
                 sts_value_if(verdict->outcome != STS_BUDGET_UNDECIDED, STS_VALUE_BOOLEAN,
                              verdict->outcome == STS_BUDGET_EXCEEDED));
    if (verdict->causes)
      sts_json_put_table(&json, "causes", verdict->causes);
    else
      sts_json_put(&json, "causes", STS_NULL_VALUE);
    sts_json_close_object(&json);
  }
  sts_json_close_array(&json);
}

static char *label_bounds(StsBounds bounds) {
  g_autofree char *least = sts_format_duration(bounds.least);
  g_autofree char *most = sts_format_duration(bounds.most);

  return g_str_equal(least, most) ? g_steal_pointer(&least) : g_strdup_printf(_("%s to %s"), least, most);
}

static void print_verdict(const Verdict *verdict) {
  g_autofree char *marker = sts_label_text(verdict->marker);
  g_autofree char *value = label_bounds(verdict->value);
  g_autofree char *limit = label_bounds(verdict->limit);

  sts_console_print(verdict->outcome == STS_BUDGET_EXCEEDED ? _("Exceeded: %s %s is %s, over %s\n")
                    : verdict->outcome == STS_BUDGET_MET    ? _("Met: %s %s is %s, within %s\n")
                                                            : _("Undecided: %s %s is %s, against %s\n"),
                    marker, verdict->budget, value, limit);
  if (verdict->causes)
    sts_console_print_table(verdict->causes);
}

gboolean sts_command_budget(const StsInvocation *invocation, GError **error) {
  g_autoptr(GPtrArray) markers = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GArray) verdicts = g_array_new(FALSE, FALSE, sizeof(Verdict));
  guint n_exceeded = 0, n_undecided = 0;

  g_array_set_clear_func(verdicts, verdict_clear);
  STS_FOR_EACH_FACET (facet, sts_facets_about(STS_ABOUT_SPANS | STS_ABOUT_TASKS)) {
    for (char **bytes = invocation->request->names[facet]; bytes && *bytes; bytes++) {
      char *marker = g_utf8_make_valid(*bytes, -1);
      g_ptr_array_add(markers, marker);
      for (char **text = invocation->request->budgets; *text; text++)
        if (!judge(invocation, facet, marker, *text, verdicts, error))
          return FALSE;
    }
  }
  if (invocation->request->json)
    print_json(invocation->selection->capture, verdicts);
  for (guint i = 0; i < verdicts->len; i++) {
    n_exceeded += g_array_index(verdicts, Verdict, i).outcome == STS_BUDGET_EXCEEDED;
    n_undecided += g_array_index(verdicts, Verdict, i).outcome == STS_BUDGET_UNDECIDED;
    if (!invocation->request->json)
      print_verdict(&g_array_index(verdicts, Verdict, i));
  }
  if (n_exceeded + n_undecided == 0)
    return TRUE;
  if (!sts_console_finish(error))
    return FALSE;
  if (n_exceeded > 0)
    g_set_error(error, STS_OVER_BUDGET, 0,
                ngettext("%u budget is exceeded", "%u budgets are exceeded", n_exceeded), n_exceeded);
  else
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                ngettext("%u budget cannot be decided, as the capture lacks some of the spans’ time",
                         "%u budgets cannot be decided, as the capture lacks some of the spans’ time",
                         n_undecided),
                n_undecided);
  return FALSE;
}
