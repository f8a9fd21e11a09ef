/* Times the queries behind each pane, over the whole of a capture, as shares of the time that loading it
 * takes.
 *
 *   bench-queries CAPTURE [RUNS] */
#include <stdio.h>

#include "sts-call-tree.h"
#include "sts-facet-totals.h"
#include "sts-findings-table.h"
#include "sts-list.h"
#include "sts-search.h"
#include "sts-stopwatch.h"
#include "sts-summary.h"
#include "sts-thread-summary.h"
#include "sts-why.h"

static guint n_runs = 5;

#define MEDIAN(result, statement) STS_MEDIAN(result, n_runs, statement)

static void report(const char *work, StsTime time, StsTime load_time) {
  printf("%-58s %8.1f ms  %.2f of the load\n", work, sts_in_ms(time), (double)time / (double)load_time);
}

/* What the window computes for every change of a filter: the selection, and each facet's list. */
static void change_filter(StsCapture *capture, const StsFilter *filter) {
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);

  sts_facet_totals_unref(sts_facet_totals_new(selection, STS_ALL_FACETS, NULL, NULL));
}

/* Each facet's two largest values, and then the costliest chain: filters that keep nearly every stall. */
static void bench_filters(StsSelection *everything, StsTime load_time) {
  StsCapture *capture = everything->capture;
  g_autoptr(StsFacetTotals) totals = sts_facet_totals_new(everything, STS_ALL_FACETS, NULL, NULL);
  g_autoptr(StsFilter) chain = sts_filter_new();
  StsTime time;

  MEDIAN(time, change_filter(capture, chain));
  report("no filter", time, load_time);
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    g_autoptr(StsFilter) filter = sts_filter_new();
    g_autofree char *work = g_strconcat("filter by ", sts_facets[facet].term.name, NULL);

    for (guint i = 0; i < MIN(totals->lists[facet]->len, 2); i++)
      sts_filter_add(filter, facet, g_array_index(totals->lists[facet], StsFacetTotal, i).value);
    if (!filter->values[facet])
      continue;
    MEDIAN(time, change_filter(capture, filter));
    report(work, time, load_time);
    if (facet == STS_FACET_CATEGORY || facet == STS_FACET_REASON || facet == STS_FACET_READIER ||
        facet == STS_FACET_FUNCTION)
      for (guint i = 0; i < totals->lists[facet]->len; i++)
        sts_filter_add(chain, facet, g_array_index(totals->lists[facet], StsFacetTotal, i).value);
  }
  MEDIAN(time, change_filter(capture, chain));
  report("filter by every category, reason and readier at once", time, load_time);
}

static void bench_tables(StsSelection *everything, StsItemType type, const char *grouping,
                         StsTime load_time) {
  g_autoptr(StsResultTable) list = sts_list_new(everything, type, NULL, NULL);
  g_auto(GStrv) names = g_strsplit(grouping, ",", 2);
  const StsField *dimensions[] = {sts_fields_find_dimension(type, names[0]),
                                  sts_fields_find_dimension(type, names[1])};
  g_autoptr(GString) work = g_string_new(NULL);
  StsTime time, slowest = 0;

  MEDIAN(time, sts_result_table_unref(sts_list_new(everything, type, NULL, NULL)));
  g_string_printf(work, "list %u %s", list->n_rows, sts_item_types[type].term.name);
  report(work->str, time, load_time);
  for (guint column = 0; column < list->columns->len; column++) {
    if (!sts_result_table_column(list, column)->label)
      continue;
    MEDIAN(time, sts_result_table_unref(sts_result_table_sort(list, column, TRUE, NULL, NULL)));
    if (time > slowest)
      g_string_printf(work, "  its slowest sort, by %s", sts_result_table_column(list, column)->label);
    slowest = MAX(slowest, time);
  }
  report(work->str, slowest, load_time);
  MEDIAN(time, sts_summary_unref(
                   sts_summary_new(everything, type, dimensions, G_N_ELEMENTS(dimensions), NULL, NULL)));
  g_string_printf(work, "  its summary by %s", grouping);
  report(work->str, time, load_time);
}

static void bench_why(StsSelection *everything, StsTime load_time) {
  StsCapture *capture = everything->capture;
  StsTime time, slowest = 0;

  for (StsThreadId id = 0; id < capture->threads->len; id += 1 + capture->threads->len / 200) {
    MEDIAN(time, sts_result_table_unref(sts_why_explain_range(capture, id, capture->range, NULL, NULL)));
    slowest = MAX(slowest, time);
  }
  report("why, over the whole life of the slowest thread tried", slowest, load_time);
  /* Each thread's waits lead through the others, so this grows with threads times events. */
  if (capture->threads->len <= 500) {
    MEDIAN(time, sts_result_table_unref(sts_why_explain(everything, NULL, NULL)));
    report("why, over all threads", time, load_time);
  }
  MEDIAN(time, sts_result_table_unref(sts_findings_new(everything, capture->target, NULL, NULL)));
  report("findings", time, load_time);
}

static void bench_queries(StsCapture *capture, StsTime load_time) {
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) everything = sts_selection_new(capture, filter, NULL, NULL);
  StsTime time;

  bench_filters(everything, load_time);
  bench_tables(everything, STS_ITEMS_SWITCHES, "to-thread,to-stack", load_time);
  bench_tables(everything, STS_ITEMS_STALLS, "thread,type", load_time);
  MEDIAN(time,
         sts_call_tree_unref(sts_call_tree_new(everything, (StsTreeOptions){STS_TREE_STALLS}, NULL, NULL)));
  report("call tree", time, load_time);
  MEDIAN(time, sts_result_table_unref(sts_thread_summary_new(everything, NULL, NULL)));
  report("thread summary", time, load_time);
  MEDIAN(time, g_array_unref(sts_search_find(capture, "e", NULL, NULL)));
  report("search for “e”", time, load_time);
  bench_why(everything, load_time);
}

int main(int argc, char **argv) {
  StsTime load_time;

  n_runs = argc == 3 ? g_ascii_strtoull(argv[2], NULL, 10) : n_runs;
  if (argc < 2 || argc > 3 || n_runs == 0) {
    g_printerr("Usage: bench-queries CAPTURE [RUNS]\n");
    return 2;
  }
  MEDIAN(load_time, g_object_unref(sts_load_or_exit(argv[1])));
  g_autoptr(StsCapture) capture = sts_load_or_exit(argv[1]);
  report("load", load_time, load_time);
  if (sts_capture_has_scheduling(capture))
    bench_queries(capture, load_time);
  return 0;
}
