/* Queries tell how far they are, and stop when they are cancelled. */
#include "sts-call-tree.h"
#include "sts-facet-totals.h"
#include "sts-findings-table.h"
#include "sts-labels.h"
#include "sts-list.h"
#include "sts-query-stages.h"
#include "sts-schedule.h"
#include "sts-search.h"
#include "sts-span-stats.h"
#include "sts-summary.h"
#include "sts-test.h"
#include "sts-thread-summary.h"
#include "sts-wait-tally.h"
#include "sts-why.h"

/* Each gives the number of rows that it found. */
typedef guint (*Query)(StsSelection *selection, StsQueryContext *context, GError **error);

static guint take_rows(StsResultTable *table) {
  g_autoptr(StsResultTable) owned = table;

  return owned ? owned->n_rows : 0;
}

static guint list_and_sort(StsSelection *selection, StsQueryContext *context, GError **error) {
  g_autoptr(StsResultTable) list = sts_list_new(selection, STS_ITEMS_SWITCHES, context, error);

  return take_rows(list ? sts_result_table_sort(list, 1, TRUE, context, error) : NULL);
}

static guint filter(StsSelection *selection, StsQueryContext *context, GError **error) {
  g_autoptr(StsFilter) chosen = sts_filter_new();

  sts_filter_add(chosen, STS_FACET_CATEGORY, STS_CATEGORY_PREEMPTION);
  g_autoptr(StsSelection) narrow = sts_selection_new(selection->capture, chosen, context, error);
  g_autoptr(StsFacetTotals) totals =
      narrow ? sts_facet_totals_new(narrow, STS_ALL_FACETS, context, error) : NULL;
  return totals ? (sts_selection_measure(narrow) > 0) + totals->lists[STS_FACET_CATEGORY]->len : 0;
}

static guint summarize(StsSelection *selection, StsQueryContext *context, GError **error) {
  const StsField *by_thread = sts_fields_find_dimension(STS_ITEMS_STALLS, "thread");
  g_autoptr(StsSummary) summary = sts_summary_new(selection, STS_ITEMS_STALLS, &by_thread, 1, context, error);

  return summary ? summary->groups->len - 1 : 0;
}

static guint search(StsSelection *selection, StsQueryContext *context, GError **error) {
  g_autoptr(GArray) hits = sts_search_find(selection->capture, schedule_spans[0], context, error);

  return hits ? hits->len : 0;
}

static guint explain(StsSelection *selection, StsQueryContext *context, GError **error) {
  return take_rows(sts_why_explain(selection, context, error));
}

static guint measure_spans(StsSelection *selection, StsQueryContext *context, GError **error) {
  return take_rows(sts_span_stats_new(selection, context, error));
}

static guint sum_threads(StsSelection *selection, StsQueryContext *context, GError **error) {
  return take_rows(sts_thread_summary_new(selection, context, error));
}

static void test_queries(void) {
  static const Query queries[] = {list_and_sort, filter,        summarize,  search,
                                  explain,       measure_spans, sum_threads};
  g_autoptr(Schedule) schedule = schedule_new(1);
  g_autoptr(StsFilter) nothing = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(schedule->capture, nothing, NULL, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS(queries); i++) {
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(StsQueryContext) context = sts_query_context_new(cancellable);
    g_autoptr(GError) error = NULL;
    guint n_rows = queries[i](selection, NULL, NULL);

    g_assert_cmpuint(n_rows, >, 0);
    g_assert_cmpuint(queries[i](selection, context, &error), ==, n_rows);
    g_assert_no_error(error);
    g_assert_cmpfloat(sts_query_context_get_fraction(context), >, 0.1);
    g_cancellable_cancel(cancellable);
    g_assert_cmpuint(queries[i](selection, context, &error), ==, 0);
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  }
}

static void test_refusal(void) {
  g_autoptr(StsQueryContext) context = sts_query_context_new(NULL);
  g_autoptr(GError) error = NULL;
  StsPass pass = sts_pass_begin(context, 10, 0.5);

  g_assert_true(sts_pass_reach(&pass, 5) && sts_pass_reach(&pass, 2) &&
                sts_pass_make_room(&pass, 1 << 20, 32));
  g_assert_cmpfloat(sts_query_context_get_fraction(context), ==, 0.25);
  g_assert_true(sts_query_context_check(context, NULL));
  g_assert_false(sts_pass_make_room(&pass, G_MAXUINT32, 1 << 20));
  g_assert_false(sts_pass_reach(&pass, 6));
  g_assert_false(sts_query_context_check(context, &error));
  g_assert_error(error, STS_QUERY_ERROR, STS_QUERY_ERROR_TOO_LARGE);
}

static void test_stages(void) {
  g_autoptr(StsQueryContext) context = sts_query_context_new(NULL);
  int outer = sts_query_context_begin_stage(context, 0.25);
  StsPass pass = sts_pass_begin(context, 1, 1);

  sts_pass_reach(&pass, 1);
  g_assert_cmpfloat(sts_query_context_get_fraction(context), ==, 0.25);
  sts_query_context_end_stage(context, outer);
  pass = sts_pass_begin(context, 1, 1);
  sts_pass_reach(&pass, 1);
  g_assert_cmpfloat(sts_query_context_get_fraction(context), ==, 1);
}

/* Takes @table. */
static void describe_table(GString *text, StsResultTable *table) {
  for (guint32 row = 0; row < table->n_rows; row++)
    for (guint column = 0; column < table->columns->len; column++) {
      StsValue value = table->cell(table->source, row, column);
      for (guint i = 0; value.type == STS_VALUE_CHAIN && value.chain && i < value.chain->n_links; i++)
        g_string_append_printf(text, "%u.%u.%u ", value.chain->links[i].element.owner,
                               value.chain->links[i].element.row, value.chain->links[i].function);
      if (value.type != STS_VALUE_CHAIN)
        sts_value_append_plain(table->capture, value, text);
      g_string_append_c(text, ';');
    }
  sts_result_table_unref(table);
}

static StsSummary *summarize_by(StsSelection *selection, StsItemType type, const char *first,
                                const char *second) {
  const StsField *dimensions[] = {sts_fields_find_dimension(type, first),
                                  sts_fields_find_dimension(type, second)};

  return sts_summary_new(selection, type, dimensions, G_N_ELEMENTS(dimensions), NULL, NULL);
}

static void describe_summary(GString *text, StsSummary *summary) {
  describe_table(text, sts_summary_flatten(summary));
  for (guint32 i = 1; i < summary->groups->len; i++)
    g_string_append_printf(text, "%u %u\n", sts_summary_group(summary, i)->readier,
                           sts_summary_group(summary, i)->n_readied);
  sts_summary_unref(summary);
}

static void describe_waits(GString *text, StsWaitTally *tally) {
  for (guint32 i = 0; i < tally->edges->len; i++) {
    const StsWaitEdge *edge = sts_wait_tally_get_edge(tally, i);
    const StsAwaited *awaited = sts_wait_tally_get_awaited(tally, edge->awaited);

    g_string_append_printf(text, "%u %u %ld %u %ld %u %u\n", edge->waiter, edge->holder,
                           (long)edge->lost.time, edge->awaited, (long)awaited->lost.time,
                           awaited->lost.count, awaited->lost.longest.row);
  }
  sts_wait_tally_unref(tally);
}

static char *describe_everything(StsCapture *capture, const StsFilter *chosen, const char *n_threads,
                                 const char *block_size) {
  g_setenv("STALLSCOPE_THREADS", n_threads, TRUE);
  g_setenv("STALLSCOPE_BLOCK_SIZE", block_size, TRUE);

  g_autoptr(StsSelection) selection = sts_selection_new(capture, chosen, NULL, NULL);
  g_autoptr(StsFacetTotals) totals = sts_facet_totals_new(selection, STS_ALL_FACETS, NULL, NULL);
  GString *text = g_string_new(NULL);
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    for (guint i = 0; i < totals->lists[facet]->len; i++) {
      StsFacetTotal share = g_array_index(totals->lists[facet], StsFacetTotal, i);
      g_string_append_printf(text, "%u %ld %ld %ld %ld\n", share.value, (long)share.time, (long)share.count,
                             (long)share.bytes, (long)totals->whole[facet]);
    }
  for (StsItemType type = 0; type <= STS_ITEMS_THREADS; type++) {
    g_autoptr(GArray) elements = sts_list_collect(selection, type, NULL, NULL);
    g_assert_cmpuint(sts_list_count(selection, type, NULL, NULL, NULL), ==, elements->len);
    for (guint i = 0; i < elements->len; i++)
      g_string_append_printf(text, "%u.%u ", g_array_index(elements, StsElement, i).owner,
                             g_array_index(elements, StsElement, i).row);
  }
  describe_summary(text, summarize_by(selection, STS_ITEMS_SWITCHES, "to-thread", "type"));
  describe_summary(text, summarize_by(selection, STS_ITEMS_STALLS, "function", "thread"));
  describe_waits(text, sts_wait_tally_new(selection, NULL, NULL));
  describe_table(text, sts_thread_summary_new(selection, NULL, NULL));
  describe_table(text, sts_span_stats_new(selection, NULL, NULL));
  describe_table(text, sts_list_new(selection, STS_ITEMS_SWITCHES, NULL, NULL));
  g_autoptr(StsCallTree) tree = sts_call_tree_new(selection, (StsTreeOptions){STS_TREE_STALLS}, NULL, NULL);
  g_string_append_printf(text, "%ld\n", (long)sts_call_tree_node(tree, 0)->total);
  describe_table(text, sts_why_explain(selection, NULL, NULL));
  describe_table(text, sts_findings_new(selection, STS_NO_PROCESS, NULL, NULL));
  g_unsetenv("STALLSCOPE_THREADS");
  g_unsetenv("STALLSCOPE_BLOCK_SIZE");
  return g_string_free(text, FALSE);
}

/* Small blocks make many parts of a small capture. */
static void test_parts(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/data/framelab.stallscope.xz");
  g_autoptr(StsFilter) chosen = sts_filter_new();

  for (int is_chained = FALSE; is_chained <= TRUE; is_chained++) {
    g_autofree char *whole = describe_everything(capture, chosen, "1", "262144");
    g_autofree char *in_parts = describe_everything(capture, chosen, "4", "16");

    g_assert_cmpuint(strlen(whole), >, 1000);
    g_assert_cmpstr(in_parts, ==, whole);
    sts_filter_add(chosen, STS_FACET_CATEGORY, STS_CATEGORY_SLEEP);
    sts_filter_add(chosen, STS_FACET_READIER, STS_INTERRUPT);
  }
}

/* By thread first, switches are read from the runs; by core first, from the cores. */
static void test_switches_from_runs(void) {
  static const char *const sides[] = {"to-thread", "from-thread"};
  g_autoptr(StsCapture) capture = sts_test_load("tests/data/framelab.stallscope.xz");
  g_autoptr(StsFilter) chosen = sts_filter_new();
  StsTime third = sts_range_length(capture->range) / 3;

  chosen->range = (StsRange){capture->range.start + third, capture->range.end - third};
  sts_filter_add(chosen, STS_FACET_CORE, 1);
  g_autoptr(StsSelection) selection = sts_selection_new(capture, chosen, NULL, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(sides); i++) {
    g_autoptr(StsSummary) from_runs = summarize_by(selection, STS_ITEMS_SWITCHES, sides[i], "type");
    g_autoptr(StsSummary) from_cores = summarize_by(selection, STS_ITEMS_SWITCHES, "core", sides[i]);
    const StsGroup *core = sts_summary_group(from_cores, 1);

    g_assert_cmpuint(core->n_children, >, 2);
    g_assert_cmpuint(sts_summary_group(from_runs, 0)->n_children, ==, core->n_children);
    for (guint32 child = 0; child < core->n_children; child++) {
      const StsGroup *a = sts_summary_group(from_runs, 1 + child);
      const StsGroup *b = sts_summary_group(from_cores, core->first_child + child);

      g_assert_true(a->key.number == b->key.number && a->count == b->count && a->total == b->total &&
                    a->p95 == b->p95 && a->readier == b->readier && a->n_readied == b->n_readied);
      g_assert_cmpuint(take_rows(sts_summary_list_instances(from_runs, a->first_child, NULL, NULL)), ==,
                       sts_summary_group(from_runs, a->first_child)->count);
    }
  }
}

/* All of these stacks end in one function of the kernel's, which says nothing. */
static void test_readying_function(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/data/kernel-stacks.ftrace.txt.xz");
  g_autoptr(StsFilter) nothing = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(capture, nothing, NULL, NULL);
  g_autoptr(StsSummary) summary = summarize_by(selection, STS_ITEMS_STALLS, "thread", "type");
  guint n_checked = 0;

  for (guint32 index = 1; index < summary->groups->len; index++) {
    const StsGroup *group = sts_summary_group(summary, index);
    g_autoptr(StsResultTable) stalls = sts_summary_list_instances(summary, index, NULL, NULL);
    guint32 n_like = 0;

    if (group->readier_stack == STS_NO_STACK)
      continue;
    for (guint32 i = 0; i < stalls->n_rows; i++) {
      StsElement stall = sts_list_get_element(stalls, i);
      const StsRuns *runs = &sts_capture_thread(capture, stall.owner)->runs;
      n_like += runs->readier[stall.row] == group->readier &&
                g_str_equal(sts_stack_get_function(capture, STS_SPARSE_GET(runs, readier_stack, stall.row)),
                            sts_stack_get_function(capture, group->readier_stack));
    }
    g_assert_cmpuint(group->n_readied, ==, n_like);
    n_checked++;
  }
  g_assert_cmpuint(n_checked, >, 5);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/query-context/queries", test_queries);
  g_test_add_func("/query-context/refusal", test_refusal);
  g_test_add_func("/query-context/stages", test_stages);
  g_test_add_func("/query-context/parts", test_parts);
  g_test_add_func("/query-context/switches-from-runs", test_switches_from_runs);
  g_test_add_func("/query-context/readying-function", test_readying_function);
  return g_test_run();
}
