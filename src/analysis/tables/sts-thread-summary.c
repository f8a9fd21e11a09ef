#include "sts-thread-summary.h"

#include <glib/gi18n.h>

#include "sts-thread-map.h"

static const StsResultColumn columns[] = {
    {"thread", N_("Thread"), STS_VALUE_THREAD},
    {"execution_ns", N_("Execution"), STS_VALUE_DURATION},
    {"stalled_ns", N_("Stalled"), STS_VALUE_DURATION},
    {"switches", N_("Switches In"), STS_VALUE_COUNT},
    {"core_moves", N_("Moves Between Cores"), STS_VALUE_COUNT},
    /* One for each StsCategory. */
    {"synchronization_ns", NULL, STS_VALUE_DURATION},
    {"io_ns", NULL, STS_VALUE_DURATION},
    {"sleep_ns", NULL, STS_VALUE_DURATION},
    {"memory_ns", NULL, STS_VALUE_DURATION},
    {"ui_ns", NULL, STS_VALUE_DURATION},
    {"gpu_ns", NULL, STS_VALUE_DURATION},
    {"preemption_ns", NULL, STS_VALUE_DURATION},
    {"unknown_wait_ns", NULL, STS_VALUE_DURATION},
};

enum { FIRST_CATEGORY = G_N_ELEMENTS(columns) - STS_N_CATEGORIES };

static StsValue get_cell(gconstpointer data, guint32 row, guint column) {
  const StsThreadSummary *summary = &g_array_index((const GArray *)data, StsThreadSummary, row);
  const gint64 numbers[FIRST_CATEGORY] = {summary->thread, summary->sums.execution,
                                          sts_time_sums_stalled(&summary->sums), summary->n_switches,
                                          summary->n_moves};

  return sts_value(columns[column].type, column < FIRST_CATEGORY
                                             ? numbers[column]
                                             : sts_time_sums_of(&summary->sums, column - FIRST_CATEGORY));
}

/* A switch-in counts if it touches selected time, as it does in the list of switches. */
static void count_switches(const StsSelection *selection, StsThreadSummary *summary) {
  const StsRuns *runs = &sts_capture_thread(selection->capture, summary->thread)->runs;
  StsSelectionCursor cursor = sts_selection_cursor(selection, summary->thread);
  guint32 row, end;

  sts_selection_find_runs(selection, summary->thread, &row, &end);
  for (end = MIN(end + 1, runs->table.n_rows); row < end; row++) {
    StsTime time = runs->start[row];
    if (!(runs->flags[row] & STS_RUN_SWITCHED_IN) ||
        !sts_range_meets(selection->range, (StsRange){time, time}) ||
        !sts_selection_cursor_meets(&cursor, (StsRange){time - 1, time + 1}))
      continue;
    summary->n_switches++;
    summary->n_moves += row > 0 && runs->core[row] != runs->core[row - 1];
  }
}

static int compare_execution(gconstpointer left, gconstpointer right) {
  const StsThreadSummary *a = left, *b = right;

  return (a->sums.execution < b->sums.execution) - (a->sums.execution > b->sums.execution);
}

typedef struct {
  const StsSelection *selection;
  StsQueryContext *context;
  GArray *rows;
} Count;

static void map_threads(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Count *count = data;
  GArray *rows = *(GArray **)part = g_array_new(FALSE, FALSE, sizeof(StsThreadSummary));

  for (StsThreadId id = first; id < end && sts_query_context_check(count->context, NULL); id++) {
    StsThreadSummary summary = {id, sts_selection_measure_thread(count->selection, id)};
    if (summary.selected == 0 || !sts_capture_has_scheduling(count->selection->capture))
      continue;
    summary.sums = sts_selection_sum_thread(count->selection, id);
    count_switches(count->selection, &summary);
    g_array_append_val(rows, summary);
  }
}

static void merge_threads(gpointer part, gpointer data) {
  g_autoptr(GArray) rows = *(GArray **)part;

  g_array_append_vals(((Count *)data)->rows, rows->data, rows->len);
}

StsResultTable *sts_thread_summary_new(StsSelection *selection, StsQueryContext *context, GError **error) {
  static const StsMapMerge over_threads = {sizeof(GArray *), map_threads, merge_threads};
  StsCapture *capture = selection->capture;
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(StsThreadSummary));

  sts_map_threads((StsThreadWork){capture, sts_selection_estimate_events(selection), selection->intervals},
                  context, 1, &over_threads, &(Count){selection, context, rows});
  g_array_sort(rows, compare_execution);
  StsResultTable *table = sts_result_table_new(capture, columns, G_N_ELEMENTS(columns), rows->len, get_cell,
                                               rows, (GDestroyNotify)g_array_unref);
  return sts_query_context_finish(context, table, sts_result_table_unref, error);
}

const StsThreadSummary *sts_thread_summary_get(const StsResultTable *table, guint32 source_row) {
  g_assert(table->cell == get_cell);

  return &g_array_index((const GArray *)table->source, StsThreadSummary, source_row);
}
