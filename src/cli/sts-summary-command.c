#include <glib/gi18n.h>

#include "sts-commands.h"
#include "sts-console.h"
#include "sts-json.h"
#include "sts-labels.h"
#include "sts-summary.h"

static void refuse_dimension(StsItemType type, const char *name, GError **error) {
  g_autoptr(GArray) terms = g_array_new(TRUE, TRUE, sizeof(StsTerm));

  for (const StsField *field = sts_fields_get(type); field->get; field++)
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

/* Siblings, as a sheet that --sort and --top can arrange. */
typedef struct {
  const StsSummary *summary;
  guint32 first;
} Siblings;

static StsValue get_sibling_cell(gconstpointer data, guint32 row, guint column) {
  const Siblings *siblings = data;

  if (column == STS_SUMMARY_N_FIGURES)
    return sts_summary_group(siblings->summary, siblings->first + row)->key;
  return sts_summary_get_figure(siblings->summary, siblings->first + row, column);
}

typedef struct {
  guint32 group;
  guint depth;
} Line;

/* Appends a Line for each group below @parent that is to be shown, each before its children. Recurses
 * once a dimension. */
static gboolean list_groups(const StsJob *job, const StsSummary *summary, Line parent, GArray *lines,
                            GError **error) {
  const StsGroup *group = sts_summary_group(summary, parent.group);
  const StsField *dimension = g_ptr_array_index(summary->dimensions, parent.depth);
  StsSheetColumn columns[STS_SUMMARY_N_FIGURES + 1] = {
      [STS_SUMMARY_N_FIGURES] = {"key", NULL, dimension->column.type}};

  memcpy(columns, sts_summary_figures, STS_SUMMARY_N_FIGURES * sizeof *columns);
  g_autoptr(StsSheet) children =
      sts_sheet_new(job->selection->capture, columns, G_N_ELEMENTS(columns), group->n_children,
                    get_sibling_cell, &(Siblings){summary, group->first_child}, NULL);
  g_autoptr(StsSheet) arranged = sts_job_arrange(job, children, NULL, error);

  for (guint32 row = 0; arranged && row < arranged->n_rows; row++) {
    Line line = {group->first_child + sts_sheet_source_row(arranged, row), parent.depth + 1};
    g_array_append_val(lines, line);
    if (line.depth < summary->dimensions->len && !list_groups(job, summary, line, lines, error))
      return FALSE;
  }
  return arranged != NULL;
}

static StsValue tid_of(const StsCapture *capture, StsThreadId thread) {
  if (sts_is_thread(thread))
    return sts_value(STS_VALUE_ID, sts_capture_thread(capture, thread)->tid);
  return sts_value_if(thread == STS_IDLE, STS_VALUE_ID, 0);
}

static void put_group(StsJson *json, const StsSummary *summary, guint32 index) {
  const StsGroup *group = sts_summary_group(summary, index);
  const StsCapture *capture = json->capture;
  g_autoptr(GString) key = g_string_new(NULL);

  sts_value_append_plain(capture, group->key, key);
  sts_json_put(json, "key", group->key.type == STS_VALUE_ID ? group->key : sts_value_text(key->str));
  if (group->key.type == STS_VALUE_THREAD)
    sts_json_put(json, "tid", tid_of(capture, group->key.number));
  if (group->key.type == STS_VALUE_STACK)
    sts_json_put(json, "stack", group->key);
  for (guint figure = 0; figure < STS_SUMMARY_N_FIGURES; figure++)
    sts_json_put(json, sts_summary_figures[figure].name, sts_summary_get_figure(summary, index, figure));
  if (group->n_readied == 0) {
    sts_json_put(json, "readied_by", STS_NULL_VALUE);
    return;
  }
  sts_json_open_object(json, "readied_by");
  sts_json_put(json, "tid", tid_of(capture, group->readier));
  sts_json_put(json, "interrupt", sts_value(STS_VALUE_BOOLEAN, group->readier == STS_INTERRUPT));
  sts_json_put(json, "function", sts_value_text(sts_stack_get_function(capture, group->readier_stack)));
  sts_json_put(json, "count", sts_value(STS_VALUE_COUNT, group->n_readied));
  sts_json_close_object(json);
}

static void print_json(const StsSummary *summary, const GArray *lines) {
  g_auto(StsJson) json = {0};
  guint n_open = 0;

  sts_json_init(&json, summary->selection->capture);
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
    put_group(&json, summary, line.group);
    sts_json_open_array(&json, "children");
    n_open++;
  }
  sts_json_close_array(&json);
}

typedef struct {
  const StsSummary *summary;
  const GArray *lines;
  GPtrArray *texts; /* two a line: its indented key, and its readier */
} Outline;

static StsValue get_outline_cell(gconstpointer data, guint32 row, guint column) {
  const Outline *outline = data;

  if (column >= 1 && column <= STS_SUMMARY_N_FIGURES)
    return sts_summary_get_figure(outline->summary, g_array_index(outline->lines, Line, row).group,
                                  column - 1);
  return sts_value_text(g_ptr_array_index(outline->texts, 2 * row + (column > 0)));
}

static void print_outline(const StsSummary *summary, const GArray *lines) {
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  StsSheetColumn columns[STS_SUMMARY_N_FIGURES + 2] = {
      {NULL, N_("Group"), STS_VALUE_TEXT},
      [STS_SUMMARY_N_FIGURES + 1] = {NULL, N_("Most Often Readied By"), STS_VALUE_TEXT}};

  memcpy(columns + 1, sts_summary_figures, STS_SUMMARY_N_FIGURES * sizeof *columns);
  for (guint i = 0; i < lines->len; i++) {
    Line line = g_array_index(lines, Line, i);
    g_autofree char *label = sts_summary_label_group(summary, line.group);
    g_ptr_array_add(texts, g_strdup_printf("%*s%s", 2 * ((int)line.depth - 1), "", label));
    g_ptr_array_add(texts, sts_summary_label_readier(summary, line.group));
  }
  g_autoptr(StsSheet) sheet =
      sts_sheet_new(summary->selection->capture, columns, G_N_ELEMENTS(columns), lines->len, get_outline_cell,
                    &(Outline){summary, lines, texts}, NULL);
  sts_console_print_sheet(sheet);
}

static gboolean print_csv(const StsJob *job, StsSummary *summary, const GArray *lines, GError **error) {
  g_autoptr(StsSheet) leaves = sts_summary_flatten(summary);
  guint32 *rows = g_new(guint32, lines->len), n_rows = 0;

  /* The innermost groups are the last ones. */
  for (guint i = 0; i < lines->len; i++)
    if (g_array_index(lines, Line, i).depth == summary->dimensions->len)
      rows[n_rows++] = g_array_index(lines, Line, i).group - (summary->groups->len - leaves->n_rows);
  g_autoptr(StsSheet) shown = sts_sheet_pick(leaves, rows, n_rows);
  return sts_job_print(job, shown, error);
}

gboolean sts_command_summary(const StsJob *job, GError **error) {
  const StsRequest *request = job->request;
  StsTerm types[STS_N_ITEM_TYPES + 1] = {0};

  memcpy(types, sts_item_types, STS_N_ITEM_TYPES * sizeof *types);
  int type = sts_request_find_term("type", types, request->type ? request->type : "switches", error);
  g_autoptr(GPtrArray) dimensions = type >= 0 ? read_dimensions(type, request->group_by, error) : NULL;
  if (!dimensions)
    return FALSE;

  g_autoptr(StsSummary) summary = sts_summary_new(
      job->selection, type, (const StsField *const *)dimensions->pdata, dimensions->len, NULL);
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Line));
  if (!list_groups(job, summary, (Line){0, 0}, lines, error))
    return FALSE;
  if (summary->elements->len == 0)
    sts_job_explain_empty(job, type);
  if (request->csv)
    return print_csv(job, summary, lines, error);
  if (request->json)
    print_json(summary, lines);
  else
    print_outline(summary, lines);
  return TRUE;
}
