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
#include "sts-span-stats.h"
#include "sts-thread-summary.h"

static void refuse_field(const StsSheet *sheet, const char *name, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);

  for (guint i = 0; i < sheet->columns->len; i++)
    if (sts_sheet_column_is_data(sts_sheet_column(sheet, i)))
      g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", sts_sheet_column(sheet, i)->name);
  g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _("--%s takes one of %s, not “%s”"), "sort",
              names->str, name);
}

static StsSheet *reverse(StsSheet *sheet) {
  guint32 *rows = g_new(guint32, sheet->n_rows);

  for (guint32 row = 0; row < sheet->n_rows; row++)
    rows[row] = sheet->n_rows - 1 - row;
  return sts_sheet_pick(sheet, rows, sheet->n_rows);
}

StsSheet *sts_invocation_arrange(const StsInvocation *invocation, StsSheet *sheet, const char *by_default,
                                 GError **error) {
  const StsRequest *request = invocation->request;
  const char *field = request->sort ? request->sort : request->top < G_MAXINT ? by_default : NULL;
  int column = field ? sts_sheet_find_column(sheet, field) : -1;
  g_autoptr(StsSheet) sorted = NULL;

  if (request->sort && column < 0) {
    refuse_field(sheet, request->sort, error);
    return NULL;
  }
  if (column >= 0)
    sorted = sts_sheet_sort(
        sheet, column, sts_value_type_is_amount(sts_sheet_column(sheet, column)->type) != request->reverse,
        invocation->context, error);
  else
    sorted = request->reverse ? reverse(sheet) : sts_sheet_ref(sheet);
  return sorted && request->top < G_MAXINT ? sts_sheet_head(sorted, request->top) : g_steal_pointer(&sorted);
}

gboolean sts_invocation_print(const StsInvocation *invocation, const StsSheet *sheet, GError **error) {
  if (invocation->request->csv) {
    g_autoptr(GOutputStream) output = g_unix_output_stream_new(STDOUT_FILENO, FALSE);
    return sts_csv_write(sheet, output, invocation->context, error);
  }
  if (invocation->request->json) {
    g_auto(StsJson) json = {0};
    sts_console_start_json(&json, sheet->capture);
    sts_json_put_sheet(&json, NULL, sheet);
  } else {
    sts_console_print_sheet(sheet);
  }
  return TRUE;
}

gboolean sts_invocation_explain_empty(const StsInvocation *invocation, StsItemType type, GError **error) {
  g_autofree char *reason = sts_list_explain_empty(invocation->selection, type, invocation->context, error);

  if (reason)
    sts_console_tell("%s", reason);
  return reason != NULL;
}

/* @sheet is NULL if its query has failed. */
static gboolean print_list(const StsInvocation *invocation, StsSheet *sheet, StsItemType type,
                           const char *by_default, GError **error) {
  g_autoptr(StsSheet) arranged = sheet ? sts_invocation_arrange(invocation, sheet, by_default, error) : NULL;

  return arranged && (sheet->n_rows > 0 || sts_invocation_explain_empty(invocation, type, error)) &&
         sts_invocation_print(invocation, arranged, error);
}

gboolean sts_command_list(const StsInvocation *invocation, GError **error) {
  g_autoptr(StsSheet) list =
      sts_list_new(invocation->selection, invocation->items, invocation->context, error);

  return print_list(invocation, list, invocation->items,
                    invocation->items == STS_ITEMS_THREADS ? "execution" : "duration", error);
}

gboolean sts_command_spans(const StsInvocation *invocation, GError **error) {
  g_autoptr(StsSheet) stats = sts_span_stats_new(invocation->selection, invocation->context, error);

  return print_list(invocation, stats, STS_ITEMS_MARKERS, NULL, error);
}

gboolean sts_command_states(const StsInvocation *invocation, GError **error) {
  g_autoptr(StsSheet) summary = sts_thread_summary_new(invocation->selection, invocation->context, error);

  return print_list(invocation, summary, STS_ITEMS_STALLS, NULL, error);
}

static void put_share(StsJson *json, const StsShares *shares, StsFacet facet, guint32 value) {
  StsTime time = sts_shares_find(shares, facet, value).time;

  sts_json_put(json, "time_ns", sts_value(STS_VALUE_DURATION, time));
  sts_json_put(json, "percent", sts_value_percent(sts_percent(time, shares->whole[facet])));
}

static void print_files_json(const StsShares *shares, const StsSheet *files) {
  g_auto(StsJson) json = {0};

  sts_console_start_json(&json, files->capture);
  sts_json_open_object(&json, NULL);
  sts_json_put(&json, "selected_ns", sts_value(STS_VALUE_DURATION, shares->whole[STS_FACET_FILE_IO]));
  put_share(&json, shares, STS_FACET_FILE_IO, 0);
  sts_json_put_sheet(&json, "files", files);
  sts_json_open_object(&json, "directions");
  for (StsDirection direction = 0; direction < STS_N_DIRECTIONS; direction++) {
    sts_json_open_object(&json, sts_directions[direction].name);
    put_share(&json, shares, STS_FACET_DIRECTION, direction);
    sts_json_close_object(&json);
  }
  sts_json_close_object(&json);
  sts_json_close_object(&json);
}

static void print_share(const StsShares *shares, StsFacet facet, guint32 value) {
  StsTime time = sts_shares_find(shares, facet, value).time;
  g_autofree char *label = sts_facet_label_value(shares->selection->capture, facet, value);
  g_autofree char *duration = sts_format_duration(time);
  g_autofree char *percent = sts_label_percent(sts_percent(time, shares->whole[facet]));
  g_autofree char *whole = sts_format_duration(shares->whole[facet]);

  if (facet == STS_FACET_FILE_IO)
    sts_console_print(_("%s: %s, %s of the selected %s\n"), label, duration, percent, whole);
  else
    sts_console_print("  %s: %s, %s\n", label, duration, percent);
}

gboolean sts_command_files(const StsInvocation *invocation, GError **error) {
  g_autoptr(StsShares) shares =
      sts_shares_new(invocation->selection, STS_FILE_FACETS, invocation->context, error);

  if (!shares)
    return FALSE;
  g_autoptr(StsSheet) all = sts_shares_list(shares, STS_FACET_FILE);
  g_autoptr(StsSheet) files = sts_invocation_arrange(invocation, all, NULL, error);
  if (!files ||
      (all->n_rows == 0 && !sts_invocation_explain_empty(invocation, STS_ITEMS_FILE_OPERATIONS, error)))
    return FALSE;
  if (invocation->request->json) {
    print_files_json(shares, files);
    return TRUE;
  }
  if (!invocation->request->csv && all->n_rows > 0) {
    print_share(shares, STS_FACET_FILE_IO, 0);
    for (StsDirection direction = 0; direction < STS_N_DIRECTIONS; direction++)
      print_share(shares, STS_FACET_DIRECTION, direction);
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
