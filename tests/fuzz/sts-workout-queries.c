#include "sts-call-tree.h"
#include "sts-compare.h"
#include "sts-counterparts.h"
#include "sts-critical-path.h"
#include "sts-csv.h"
#include "sts-details.h"
#include "sts-facet-totals.h"
#include "sts-findings-table.h"
#include "sts-list.h"
#include "sts-outliers.h"
#include "sts-search.h"
#include "sts-summary.h"
#include "sts-task-stats.h"
#include "sts-thread-summary.h"
#include "sts-why.h"
#include "sts-workout.h"

/* Of a table, about as many as are on screen. */
enum { N_SHOWN_ROWS = 8 };

gboolean sts_workout_is_unfiltered;
StsQueryContext *sts_workout_context;

static guint choose(GRand *random, guint count) {
  return g_rand_int(random) % count;
}

StsRange sts_workout_choose_range(const StsCapture *capture, GRand *random) {
  StsTime whole = sts_range_length(capture->range);
  guint n_halvings = sts_workout_is_unfiltered ? 0 : choose(random, 1U << choose(random, 7));
  StsTime length = MAX(whole >> n_halvings, 1);
  StsTime start = capture->range.start + MAX(whole - length, 0) / 16 * choose(random, 17);

  return (StsRange){start, start + length};
}

static StsSelection *select_all(StsCapture *capture) {
  g_autoptr(StsFilter) filter = sts_filter_new();

  return sts_selection_new(capture, filter, NULL, NULL);
}

StsSelection *sts_workout_choose_selection(StsCapture *capture, GRand *random) {
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) all = select_all(capture);

  if (sts_workout_is_unfiltered)
    return g_steal_pointer(&all);
  if (choose(random, 3) == 0)
    filter->range = sts_workout_choose_range(capture, random);
  if (choose(random, 2) == 0)
    filter->program = capture->target;
  for (guint n = choose(random, 3); n > 0; n--) {
    StsFacet facet = choose(random, STS_N_FACETS);
    g_autoptr(StsFacetTotals) totals = sts_facet_totals_new(all, STS_FACET_BIT(facet), NULL, NULL);
    const GArray *list = totals->lists[facet];
    if (list->len == 0)
      continue;
    sts_filter_add(filter, facet, g_array_index(list, StsFacetTotal, choose(random, list->len)).value);
    g_free(sts_filter_describe(filter, capture, facet));
  }
  return sts_selection_new(capture, filter, NULL, NULL);
}

/* Takes @text. */
static void check_text(char *text) {
  g_assert_true(g_utf8_validate(text, -1, NULL));
  g_free(text);
}

/* Takes @table, which is NULL if its query was stopped. */
static void show(StsResultTable *table, GRand *random) {
  if (!table) {
    g_assert_false(sts_query_context_check(sts_workout_context, NULL));
    return;
  }
  g_autoptr(StsResultTable) sorted =
      sts_result_table_sort(table, choose(random, table->columns->len), choose(random, 2), NULL, NULL);
  g_autoptr(StsResultTable) head = sts_result_table_head(sorted, N_SHOWN_ROWS);
  g_autoptr(GOutputStream) csv = g_memory_output_stream_new_resizable();

  for (guint32 row = 0; row < head->n_rows; row++)
    for (guint column = 0; column < head->columns->len; column++)
      check_text(sts_result_table_label(head, sts_result_table_source_row(head, row), column));
  g_assert_true(sts_csv_write(head, csv, NULL, NULL));
  sts_result_table_unref(table);
}

void sts_workout_describe(StsCapture *capture, StsElement element, StsTime time) {
  g_autoptr(StsDetails) details = sts_details_new(capture, capture->target, element, time);

  check_text(sts_details_summarize(details, capture));
  for (guint i = 0; i < details->cards->len; i++)
    g_free(sts_stack_to_text(capture, g_array_index(details->cards, StsCard, i).stack));
}

static void list_items(StsCapture *capture, GRand *random) {
  g_autoptr(StsSelection) selection = sts_workout_choose_selection(capture, random);

  for (StsItemType type = 0; type <= STS_ITEMS_THREADS; type++) {
    StsResultTable *list = sts_list_new(selection, type, NULL, NULL);
    if (list->n_rows > 0) {
      StsElement element = sts_list_get_element(list, choose(random, list->n_rows));
      sts_workout_describe(capture, element, sts_element_range(capture, element).start);
    } else if (type < STS_N_ITEM_TYPES) {
      check_text(sts_list_explain_empty(selection, type, NULL, NULL));
    }
    show(list, random);
  }
}

static void summarize_items(StsCapture *capture, GRand *random) {
  g_autoptr(StsSelection) selection = sts_workout_choose_selection(capture, random);

  for (StsItemType type = 0; type < STS_N_ITEM_TYPES; type++) {
    g_autoptr(GPtrArray) dimensions = g_ptr_array_new();
    for (const StsField *field = sts_item_types[type].fields; field->get; field++)
      if (field->dimension.name)
        g_ptr_array_add(dimensions, (gpointer)field);
    while (dimensions->len > 2)
      g_ptr_array_remove_index_fast(dimensions, choose(random, dimensions->len));
    g_autoptr(StsSummary) summary = sts_summary_new(
        selection, type, (const StsField *const *)dimensions->pdata, dimensions->len, NULL, NULL);
    show(sts_summary_list_groups(summary), random);
    show(sts_summary_flatten(summary), random);
  }
}

static void sum_time(StsCapture *capture, GRand *random) {
  g_autoptr(StsSelection) selection = sts_workout_choose_selection(capture, random);
  g_autoptr(StsFacetTotals) totals = sts_facet_totals_new(selection, STS_ALL_FACETS, NULL, NULL);

  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    show(sts_facet_totals_list(totals, facet), random);
  show(sts_thread_summary_new(selection, NULL, NULL), random);
  show(sts_span_stats_new(selection, NULL, NULL), random);
  show(sts_task_stats_new(selection, NULL, NULL), random);
}

static void search(StsCapture *capture, GRand *random) {
  g_autoptr(StsSelection) selection = sts_workout_choose_selection(capture, random);

  g_array_unref(sts_search_find(capture, "a", NULL, NULL));
  g_array_unref(sts_search_longest_stalls(selection, NULL, NULL));
}

static void ask_why(StsCapture *capture, GRand *random) {
  g_autoptr(StsSelection) selection = sts_workout_choose_selection(capture, random);
  StsResultTable *causes = sts_why_explain(selection, sts_workout_context, NULL);

  if (causes)
    g_assert_cmpint(sts_why_get_total(causes), ==, sts_selection_measure(selection));
  show(causes, random);
  if (capture->threads->len == 0)
    return;
  g_autoptr(StsCriticalPath) path = sts_critical_path_new(
      capture, sts_element_for_thread(choose(random, capture->threads->len)), sts_workout_context, NULL);
  g_assert_true(path || !sts_query_context_check(sts_workout_context, NULL));
}

static void find_trouble(StsCapture *capture, GRand *random) {
  g_autoptr(StsSelection) selection = sts_workout_choose_selection(capture, random);

  show(sts_findings_new(selection, capture->target, sts_workout_context, NULL), random);
  show(sts_outliers_new(selection, sts_workout_context, NULL), random);
}

static void compare(StsCapture *capture, GRand *random) {
  g_autoptr(StsSelection) before = sts_workout_choose_selection(capture, random);
  g_autoptr(StsFilter) filter = sts_filter_translate(before->filter, capture, capture);
  g_autoptr(StsSelection) after = sts_selection_new(capture, filter, NULL, NULL);

  for (StsTopic topic = 0; topic < STS_N_TOPICS; topic++)
    show(sts_compare(before, after, topic, sts_workout_context, NULL), random);
}

static void merge_stacks(StsCapture *capture, GRand *random) {
  g_autoptr(StsSelection) selection = sts_workout_choose_selection(capture, random);
  g_autoptr(GString) folded = g_string_new(NULL);

  for (StsTreeSource source = 0; source <= STS_TREE_SAMPLES; source++) {
    StsTreeOptions options = {source, choose(random, 2), choose(random, 2)};
    g_autoptr(StsCallTree) tree = sts_call_tree_new(selection, options, NULL, NULL);
    show(sts_call_tree_list(tree), random);
    sts_call_tree_append_folded(tree, tree->nodes->len - 1, folded);
    g_free(sts_compare_trees(tree, tree));
  }
}

const StsWorkoutStep sts_query_steps[] = {
    {"lists", list_items},
    {"summaries", summarize_items},
    {"sums", sum_time},
    {"search", search},
    {"why", ask_why},
    {"findings", find_trouble},
    {"comparison", compare},
    {"call-trees", merge_stacks},
    {NULL},
};
