#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "sts-call-tree.h"
#include "sts-commands.h"
#include "sts-console.h"
#include "sts-csv.h"
#include "sts-facet-totals.h"
#include "sts-json.h"
#include "sts-labels.h"
#include "sts-list.h"
#include "sts-task-stats.h"
#include "sts-thread-summary.h"

static void refuse_field(const StsResultTable *table, const char *name, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);

  for (guint i = 0; i < table->columns->len; i++)
    if (sts_result_table_column_is_data(sts_result_table_column(table, i)))
      g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                             sts_result_table_column(table, i)->name);
  g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _("--%s takes one of %s, not “%s”"), "sort",
              names->str, name);
}

static StsResultTable *reverse(StsResultTable *table) {
  guint32 *rows = g_new(guint32, table->n_rows);

  for (guint32 row = 0; row < table->n_rows; row++)
    rows[row] = table->n_rows - 1 - row;
  return sts_result_table_pick(table, rows, table->n_rows);
}

StsResultTable *sts_invocation_arrange(const StsInvocation *invocation, StsResultTable *table,
                                       const char *by_default, GError **error) {
  const StsRequest *request = invocation->request;
  const char *field = request->sort ? request->sort : request->top < G_MAXINT ? by_default : NULL;
  int column = field ? sts_result_table_find_column(table, field) : -1;
  g_autoptr(StsResultTable) sorted = NULL;

  if (request->sort && column < 0) {
    refuse_field(table, request->sort, error);
    return NULL;
  }
  if (column >= 0)
    sorted = sts_result_table_sort(table, column,
                                   sts_value_type_is_amount(sts_result_table_column(table, column)->type) !=
                                       request->reverse,
                                   invocation->context, error);
  else
    sorted = request->reverse ? reverse(table) : sts_result_table_ref(table);
  return sorted && request->top < G_MAXINT ? sts_result_table_head(sorted, request->top)
                                           : g_steal_pointer(&sorted);
}

gboolean sts_invocation_print(const StsInvocation *invocation, const StsResultTable *table, GError **error) {
  if (invocation->request->csv) {
    g_autoptr(GOutputStream) output = g_unix_output_stream_new(STDOUT_FILENO, FALSE);
    return sts_csv_write(table, output, invocation->context, error);
  }
  if (invocation->request->json) {
    g_auto(StsJson) json = {0};
    sts_console_start_json(&json, table->capture);
    sts_json_put_table(&json, NULL, table);
  } else {
    sts_console_print_table(table);
  }
  return TRUE;
}

gboolean sts_invocation_explain_empty(const StsInvocation *invocation, StsItemType type, GError **error) {
  g_autofree char *reason = sts_list_explain_empty(invocation->selection, type, invocation->context, error);

  if (reason)
    sts_console_tell("%s", reason);
  return reason != NULL;
}

/* @table is NULL if its query has failed. */
static gboolean print_list(const StsInvocation *invocation, StsResultTable *table, StsItemType type,
                           const char *by_default, GError **error) {
  g_autoptr(StsResultTable) arranged =
      table ? sts_invocation_arrange(invocation, table, by_default, error) : NULL;

  return arranged && (table->n_rows > 0 || sts_invocation_explain_empty(invocation, type, error)) &&
         sts_invocation_print(invocation, arranged, error);
}

gboolean sts_command_list(const StsInvocation *invocation, GError **error) {
  g_autoptr(StsResultTable) list =
      sts_list_new(invocation->selection, invocation->items, invocation->context, error);

  return print_list(invocation, list, invocation->items,
                    invocation->items == STS_ITEMS_THREADS ? "execution" : "duration", error);
}

gboolean sts_command_spans(const StsInvocation *invocation, GError **error) {
  const StsTerm types[] = {sts_item_types[STS_ITEMS_MARKERS].term, sts_item_types[STS_ITEMS_TASKS].term, {0}};
  const StsRequest *request = invocation->request;
  int of_tasks = request->type ? sts_request_find_term("type", types, request->type, error) : FALSE;

  if (of_tasks < 0)
    return FALSE;
  g_autoptr(StsResultTable) stats =
      (of_tasks ? sts_task_stats_new : sts_span_stats_new)(invocation->selection, invocation->context, error);
  return print_list(invocation, stats, of_tasks ? STS_ITEMS_TASKS : STS_ITEMS_MARKERS, NULL, error);
}

gboolean sts_command_states(const StsInvocation *invocation, GError **error) {
  g_autoptr(StsResultTable) summary =
      sts_thread_summary_new(invocation->selection, invocation->context, error);

  return print_list(invocation, summary, STS_ITEMS_STALLS, NULL, error);
}

static void put_share(StsJson *json, const StsFacetTotals *totals, StsFacet facet, guint32 value) {
  StsTime time = sts_facet_totals_find(totals, facet, value).time;

  sts_json_put(json, "time_ns", sts_value(STS_VALUE_DURATION, time));
  sts_json_put(json, "percent", sts_value_percent(sts_percent(time, totals->whole[facet])));
}

static void print_files_json(const StsFacetTotals *totals, const StsResultTable *files) {
  g_auto(StsJson) json = {0};

  sts_console_start_json(&json, files->capture);
  sts_json_open_object(&json, NULL);
  sts_json_put(&json, "selected_ns", sts_value(STS_VALUE_DURATION, totals->whole[STS_FACET_FILE_IO]));
  put_share(&json, totals, STS_FACET_FILE_IO, 0);
  sts_json_put_table(&json, "files", files);
  sts_json_open_object(&json, "directions");
  for (StsDirection direction = 0; direction < STS_N_DIRECTIONS; direction++) {
    sts_json_open_object(&json, sts_directions[direction].name);
    put_share(&json, totals, STS_FACET_DIRECTION, direction);
    sts_json_close_object(&json);
  }
  sts_json_close_object(&json);
  sts_json_close_object(&json);
}

static void print_share(const StsFacetTotals *totals, StsFacet facet, guint32 value) {
  StsTime time = sts_facet_totals_find(totals, facet, value).time;
  g_autofree char *label = sts_facet_label_value(totals->selection->capture, facet, value);
  g_autofree char *duration = sts_format_duration(time);
  g_autofree char *percent = sts_label_percent(sts_percent(time, totals->whole[facet]));
  g_autofree char *whole = sts_format_duration(totals->whole[facet]);

  if (facet == STS_FACET_FILE_IO)
    sts_console_print(_("%s: %s, %s of the selected %s\n"), label, duration, percent, whole);
  else
    sts_console_print("  %s: %s, %s\n", label, duration, percent);
}

gboolean sts_command_files(const StsInvocation *invocation, GError **error) {
  g_autoptr(StsFacetTotals) totals =
      sts_facet_totals_new(invocation->selection, STS_FILE_FACETS, invocation->context, error);

  if (!totals)
    return FALSE;
  g_autoptr(StsResultTable) all = sts_facet_totals_list(totals, STS_FACET_FILE);
  g_autoptr(StsResultTable) files = sts_invocation_arrange(invocation, all, NULL, error);
  if (!files ||
      (all->n_rows == 0 && !sts_invocation_explain_empty(invocation, STS_ITEMS_FILE_OPERATIONS, error)))
    return FALSE;
  if (invocation->request->json) {
    print_files_json(totals, files);
    return TRUE;
  }
  if (!invocation->request->csv && all->n_rows > 0) {
    print_share(totals, STS_FACET_FILE_IO, 0);
    for (StsDirection direction = 0; direction < STS_N_DIRECTIONS; direction++)
      print_share(totals, STS_FACET_DIRECTION, direction);
    sts_console_print("\n");
  }
  return sts_invocation_print(invocation, files, error);
}

gboolean sts_command_folded(const StsInvocation *invocation, GError **error) {
  const StsRequest *request = invocation->request;
  int source =
      sts_request_find_term("type", sts_tree_sources, request->type ? request->type : "stalls", error);

  if (source < 0)
    return FALSE;
  g_autoptr(StsCallTree) tree = sts_call_tree_new(
      invocation->selection, (StsTreeOptions){source, request->bottom_up, request->hide_system},
      invocation->context, error);
  g_autoptr(GString) line = g_string_new(NULL);

  if (!tree)
    return FALSE;
  if (tree->nodes->len == 1)
    return sts_invocation_explain_empty(
        invocation, source == STS_TREE_SAMPLES ? STS_ITEMS_SAMPLES : STS_ITEMS_STALLS, error);
  for (guint32 node = 1; node < tree->nodes->len; node++) {
    sts_call_tree_append_folded(tree, node, g_string_truncate(line, 0));
    sts_console_write(line->str, line->len);
  }
  return TRUE;
}
