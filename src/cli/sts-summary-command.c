#include <glib/gi18n.h>

#include "sts-commands.h"
#include "sts-console.h"
#include "sts-json.h"
#include "sts-labels.h"
#include "sts-summary.h"

static void refuse_dimension(StsItemType type, const char *name, GError **error) {
  g_autoptr(GArray) terms = g_array_new(TRUE, TRUE, sizeof(StsTerm));

  for (const StsField *field = sts_item_types[type].fields; field->get; field++)
    if (field->dimension.name)
      g_array_append_val(terms, field->dimension);
  sts_request_find_term("group-by", (StsTerm *)terms->data, name, error);
}

static GPtrArray *read_dimensions(StsItemType type, const char *text, GError **error) {
  g_auto(GStrv) names = g_strsplit(text && *text                ? text
                                   : type == STS_ITEMS_SWITCHES ? "to-thread"
                                                                : "thread",
                                   ",", -1);
  g_autoptr(GPtrArray) dimensions = g_ptr_array_new();

  for (char **name = names; *name; name++) {
    const StsField *field = sts_fields_find_dimension(type, g_strstrip(*name));
    if (!field) {
      refuse_dimension(type, *name, error);
      return NULL;
    }
    if (!g_ptr_array_find(dimensions, field, NULL))
      g_ptr_array_add(dimensions, (gpointer)field);
  }
  return g_steal_pointer(&dimensions);
}

typedef struct {
  guint32 group;
  guint depth; /* from 1 */
} Line;

/* Appends a Line for each of @groups that is to be shown, each before its children. Recurses once a
 * dimension. */
static gboolean list_groups(const StsInvocation *invocation, StsResultTable *groups, guint depth,
                            GArray *lines, GError **error) {
  g_autoptr(StsResultTable) arranged = sts_invocation_arrange(invocation, groups, NULL, error);

  for (guint32 row = 0; arranged && row < arranged->n_rows; row++) {
    Line line = {sts_result_table_source_row(arranged, row), depth};
    g_autoptr(StsResultTable) children = sts_result_table_list_children(groups, line.group);

    g_array_append_val(lines, line);
    if (children->n_rows > 0 && !list_groups(invocation, children, depth + 1, lines, error))
      return FALSE;
  }
  return arranged != NULL;
}

static void put_group(StsJson *json, const StsResultTable *groups, guint32 index) {
  const StsGroup *group = sts_summary_group(groups->source, index);
  const StsCapture *capture = json->capture;
  g_autoptr(GString) key = g_string_new(NULL);

  sts_value_append_plain(capture, group->key, key);
  sts_json_put(json, "key", group->key.type == STS_VALUE_ID ? group->key : sts_value_text(key->str));
  if (group->key.type == STS_VALUE_THREAD)
    sts_json_put(json, "tid", sts_value_tid(capture, group->key.number));
  if (group->key.type == STS_VALUE_STACK)
    sts_json_put(json, "stack", group->key);
  for (guint column = STS_SUMMARY_COUNT; column <= STS_SUMMARY_MAX; column++)
    sts_json_put(json, sts_result_table_column(groups, column)->name,
                 groups->cell(groups->source, index, column));
  if (sts_summary_get_estimated(groups->source, index) > 0)
    sts_json_put(json, "estimated_ns",
                 sts_value(STS_VALUE_DURATION, sts_summary_get_estimated(groups->source, index)));
  if (group->n_readied == 0) {
    sts_json_put(json, "readied_by", STS_NULL_VALUE);
    return;
  }
  sts_json_open_object(json, "readied_by");
  sts_json_put(json, "tid", sts_value_tid(capture, group->readier));
  sts_json_put(json, "interrupt", sts_value(STS_VALUE_BOOLEAN, group->readier == STS_INTERRUPT));
  sts_json_put(json, "inferred", sts_value(STS_VALUE_BOOLEAN, group->readier_is_inferred));
  sts_json_put(json, "function", sts_value_text(sts_stack_get_function(capture, group->readier_stack)));
  sts_json_put(json, "count", sts_value(STS_VALUE_COUNT, group->n_readied));
  sts_json_close_object(json);
}

static void print_json(const StsResultTable *groups, const GArray *lines) {
  g_auto(StsJson) json = {0};
  guint n_open = 0;

  sts_console_start_json(&json, groups->capture);
  sts_json_open_array(&json, NULL);
  for (guint i = 0; i <= lines->len; i++) {
    Line line = i < lines->len ? g_array_index(lines, Line, i) : (Line){0, 1};
    for (; n_open >= line.depth; n_open--) {
      sts_json_close_array(&json);
      sts_json_close_object(&json);
    }
    if (i == lines->len)
      break;
    sts_json_open_object(&json, NULL);
    put_group(&json, groups, line.group);
    sts_json_open_array(&json, "children");
    n_open++;
  }
  sts_json_close_array(&json);
}

typedef struct {
  const StsResultTable *groups;
  const GArray *lines;
} Outline;

static char *label_outline(gconstpointer data, guint32 row, guint column) {
  const Outline *outline = data;
  Line line = g_array_index(outline->lines, Line, row);
  g_autofree char *label = sts_result_table_label(outline->groups, line.group, column);

  return column == STS_SUMMARY_KEY ? g_strdup_printf("%*s%s", 2 * ((int)line.depth - 1), "", label)
                                   : g_steal_pointer(&label);
}

static void print_outline(const StsResultTable *groups, const GArray *lines) {
  g_autoptr(StsResultTable) table =
      sts_result_table_new(groups->capture, sts_result_table_column(groups, 0), groups->columns->len,
                           lines->len, NULL, &(Outline){groups, lines}, NULL);

  table->label = label_outline;
  sts_console_print_table(table);
}

static gboolean print_csv(const StsInvocation *invocation, StsSummary *summary, const GArray *lines,
                          GError **error) {
  g_autoptr(StsResultTable) leaves = sts_summary_flatten(summary);
  guint32 *rows = g_new(guint32, lines->len), n_rows = 0;

  /* The innermost groups are the last ones. */
  for (guint i = 0; i < lines->len; i++)
    if (g_array_index(lines, Line, i).depth == summary->dimensions->len)
      rows[n_rows++] = g_array_index(lines, Line, i).group - (summary->groups->len - leaves->n_rows);
  g_autoptr(StsResultTable) shown = sts_result_table_pick(leaves, rows, n_rows);
  return sts_invocation_print(invocation, shown, error);
}

gboolean sts_command_summary(const StsInvocation *invocation, GError **error) {
  const StsRequest *request = invocation->request;
  int type = sts_request_find_term("type", sts_item_types_get_terms(),
                                   request->type ? request->type : "switches", error);
  g_autoptr(GPtrArray) dimensions = type >= 0 ? read_dimensions(type, request->group_by, error) : NULL;
  if (!dimensions)
    return FALSE;

  g_autoptr(StsSummary) summary =
      sts_summary_new(invocation->selection, type, (const StsField *const *)dimensions->pdata,
                      dimensions->len, invocation->context, error);
  if (!summary)
    return FALSE;
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Line));
  g_autoptr(StsResultTable) groups = sts_summary_list_groups(summary);
  if (!list_groups(invocation, groups, 1, lines, error))
    return FALSE;
  if (sts_summary_group(summary, 0)->count == 0 && !sts_invocation_explain_empty(invocation, type, error))
    return FALSE;
  if (request->csv)
    return print_csv(invocation, summary, lines, error);
  if (request->json)
    print_json(groups, lines);
  else
    print_outline(groups, lines);
  return TRUE;
}
