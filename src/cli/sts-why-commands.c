/* why, outliers, diff and findings. */
#include <glib/gi18n.h>

#include "sts-advice.h"
#include "sts-commands.h"
#include "sts-compare.h"
#include "sts-console.h"
#include "sts-findings-table.h"
#include "sts-json.h"
#include "sts-labels.h"
#include "sts-outliers.h"
#include "sts-program.h"
#include "sts-sum-label.h"
#include "sts-why-tree.h"
#include "sts-why.h"

/* As JSON: an object with the table under @key, after @total unless that is a null. */
static gboolean print_wrapped(const StsInvocation *invocation, StsResultTable *table, const char *key,
                              StsValue total, GError **error) {
  g_autoptr(StsResultTable) arranged = sts_invocation_arrange(invocation, table, NULL, error);

  if (!arranged || !invocation->request->json)
    return arranged && sts_invocation_print(invocation, arranged, error);
  g_auto(StsJson) json = {0};
  sts_console_start_json(&json, table->capture);
  sts_json_open_object(&json, NULL);
  if (total.type != STS_VALUE_NULL)
    sts_json_put(&json, "total_ns", total);
  if (table->capture->has_goroutines)
    sts_json_put(&json, "caution", sts_value_text(sts_program_get_goroutine_caution()));
  sts_json_put_table(&json, key, arranged);
  sts_json_close_object(&json);
  return TRUE;
}

static void note_missing_scheduling(const StsCapture *capture) {
  if (!sts_capture_has_scheduling(capture))
    sts_console_tell("%s",
                     _("A capture without context switches tells no causes: all of its time is unknown."));
  else if (capture->counts.wakeups == 0)
    sts_console_tell("%s", sts_advise(capture, STS_LACK_WAKEUPS));
}

/* Without this, the answer would read as if it covered them. */
static void print_goroutine_caution(const StsCapture *capture) {
  if (capture->has_goroutines)
    sts_console_print("%s\n", _("This covers threads only. Waits between goroutines cannot be seen."));
}

static void print_tree(const StsResultTable *causes) {
  g_autoptr(GArray) rows = sts_why_tree_new(causes);
  g_autofree char *text = sts_why_tree_to_text(rows, sts_why_get_total(causes));

  sts_console_print("%s", text);
}

static gboolean asks_for_list(const StsRequest *request) {
  return request->json || request->csv || request->sort || request->reverse || request->top != G_MAXINT;
}

gboolean sts_command_why(const StsInvocation *invocation, GError **error) {
  g_autoptr(StsResultTable) causes = sts_why_explain(invocation->selection, invocation->context, error);

  if (!causes)
    return FALSE;
  if (causes->n_rows == 0)
    sts_console_tell("%s", _("The filters select no time."));
  else
    note_missing_scheduling(causes->capture);
  if (!asks_for_list(invocation->request)) {
    print_tree(causes);
    print_goroutine_caution(causes->capture);
    return TRUE;
  }
  return print_wrapped(invocation, causes, "causes", sts_value(STS_VALUE_DURATION, sts_why_get_total(causes)),
                       error);
}

gboolean sts_command_outliers(const StsInvocation *invocation, GError **error) {
  g_autoptr(StsResultTable) all = sts_outliers_new(invocation->selection, invocation->context, error);
  g_autoptr(StsResultTable) causes = all ? sts_invocation_arrange(invocation, all, NULL, error) : NULL;

  if (!causes)
    return FALSE;
  const StsOutliers *outliers = sts_outliers_get(all);
  g_autofree char *sentence = sts_outliers_describe(all);
  if (all->n_rows == 0)
    sts_console_tell("%s", sentence);
  else if (!invocation->request->json && !invocation->request->csv)
    sts_console_print("%s\n\n", sentence);
  if (!invocation->request->json)
    return sts_invocation_print(invocation, causes, error);

  g_auto(StsJson) json = {0};
  sts_console_start_json(&json, all->capture);
  sts_json_open_object(&json, NULL);
  sts_json_put(&json, "of",
               sts_value_text(outliers->slowest.kind == STS_ELEMENT_TASK     ? "tasks"
                              : outliers->slowest.kind == STS_ELEMENT_MARKER ? "spans"
                                                                             : ""));
  sts_json_put(&json, "name", sts_value_text(sts_capture_string(all->capture, outliers->name)));
  sts_json_put(&json, "slow_count", sts_value(STS_VALUE_COUNT, outliers->n_slow));
  sts_json_put(&json, "usual_count", sts_value(STS_VALUE_COUNT, outliers->n_usual));
  sts_json_put_table(&json, "causes", causes);
  sts_json_close_object(&json);
  return TRUE;
}

gboolean sts_command_diff(const StsInvocation *invocation, GError **error) {
  int topic = invocation->request->type
                  ? sts_request_find_term("type", sts_topics, invocation->request->type, error)
                  : STS_TOPIC_CAUSES;

  if (topic < 0)
    return FALSE;
  g_autoptr(StsResultTable) changes =
      sts_compare(invocation->selection, invocation->other, topic, invocation->context, error);
  if (!changes)
    return FALSE;
  if (changes->n_rows == 0) {
    sts_console_tell("%s", _("Neither capture has any of these under the filters."));
  } else if (topic == STS_TOPIC_CAUSES) {
    note_missing_scheduling(invocation->selection->capture);
    note_missing_scheduling(invocation->other->capture);
  }
  if (!print_wrapped(invocation, changes, sts_topics[topic].name, STS_NULL_VALUE, error))
    return FALSE;
  if (!invocation->request->json && !invocation->request->csv && sts_comparison_has_sums(changes))
    sts_console_print("\n%s.\n", sts_explain_sum());
  return TRUE;
}

gboolean sts_command_findings(const StsInvocation *invocation, GError **error) {
  g_autoptr(StsResultTable) all = sts_findings_new(
      invocation->selection, sts_selection_choose_target(invocation->selection), invocation->context, error);
  g_autoptr(StsResultTable) findings = all ? sts_invocation_arrange(invocation, all, NULL, error) : NULL;

  if (!findings)
    return FALSE;
  if (all->n_rows == 0)
    sts_console_tell("%s", sts_findings_explain_empty(all->capture));
  if (invocation->request->json || invocation->request->csv)
    return sts_invocation_print(invocation, findings, error);
  for (guint32 row = 0; row < findings->n_rows; row++) {
    g_autofree char *text = sts_findings_row_to_text(findings, sts_result_table_source_row(findings, row));
    sts_console_print("%s%s", row > 0 ? "\n" : "", text);
  }
  print_goroutine_caution(all->capture);
  return TRUE;
}
