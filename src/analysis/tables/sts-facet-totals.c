#include "sts-facet-totals.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-order.h"
#include "sts-spans.h"
#include "sts-thread-map.h"

/* The totals of some threads. */
typedef struct {
  StsFacetTally tallies[STS_N_FACETS];
  StsTime whole[STS_N_FACETS]; /* of the facets about stalls that are on */
} Totals;

typedef struct {
  const StsSelection *selection;
  /* The selection without the facets about stalls. It has few intervals, and rows are quick to judge. */
  const StsSelection *backdrop;
  StsFacetMask facets, by_rows; /* the latter are those of them that no block totals give */
  StsQueryContext *context;
  Totals totals;
} Count;

static void tally_value(StsFacetTally *tally, guint32 value, StsTime time) {
  if (time > 0)
    sts_facet_tally_add(tally, &value, &time, 1);
}

/* Adds @batch's runs or stalls to @facets. Returns their time. */
static inline StsTime tally_batch(const Count *count, const StsThread *thread, const StsRunBatch *batch,
                                  gboolean of_stalls, StsIntervalCursor *cursor, StsFacetMask facets,
                                  Totals *totals) {
  gboolean has_one_interval = cursor->end - cursor->first == 1;
  StsRange extent = sts_thread_time_extent(cursor->set, thread->channel.index);
  guint32 rows[STS_BATCH_ROWS], values[STS_BATCH_ROWS], n_rows = 0;
  StsTime times[STS_BATCH_ROWS], sum = 0;

  for (guint i = 0; i < batch->n_rows; i++) {
    guint32 row = rows[n_rows] = batch->rows[i];
    StsRange range = of_stalls ? sts_thread_stall(thread, row) : sts_thread_run(thread, row);
    StsTime time =
        has_one_interval ? sts_range_overlap(extent, range) : sts_interval_cursor_overlap(cursor, range);

    times[n_rows] = time;
    sum += time;
    n_rows += time > 0;
  }
  STS_FOR_EACH_FACET (facet, n_rows > 0 ? facets : 0) {
    sts_facets[facet].of_runs(count->selection->capture, &thread->runs, rows, n_rows, values);
    sts_facet_tally_add(&totals->tallies[facet], values, times, n_rows);
  }
  return sum;
}

/* A facet that is on gets the stalls that pass all the others. */
static void tally_rows(const Count *count, const StsThread *thread, Totals *totals) {
  const StsSelection *selection = count->selection;
  StsIntervalCursor cursor = sts_interval_cursor(count->backdrop->intervals, thread->channel.index);
  StsFacetMask about_runs =
      sts_selection_admits_execution(selection) ? count->by_rows & sts_facets_about(STS_ABOUT_RUNS) : 0;
  StsFacetMask off = count->by_rows & STS_STALL_FACETS & ~selection->stall_facets;
  StsRunBatch batch;
  guint32 row, end;

  for (sts_selection_find_runs(count->backdrop, thread->channel.index, &row, &end); row < end;
       row += MIN(end - row, STS_BATCH_ROWS)) {
    sts_run_batch_fill(&batch, row, end);
    if (about_runs)
      tally_batch(count, thread, &batch, FALSE, &cursor, about_runs, totals);
    if (off) {
      sts_selection_sift_stalls(selection, STS_ALL_FACETS, &thread->runs, &batch);
      tally_batch(count, thread, &batch, TRUE, &cursor, off, totals);
    }
    STS_FOR_EACH_FACET (facet, count->by_rows & selection->stall_facets) {
      sts_run_batch_fill(&batch, row, end);
      sts_selection_sift_stalls(selection, ~STS_FACET_BIT(facet), &thread->runs, &batch);
      totals->whole[facet] += tally_batch(count, thread, &batch, TRUE, &cursor, STS_FACET_BIT(facet), totals);
    }
  }
  STS_FOR_EACH_FACET (facet, count->by_rows & selection->stall_facets)
    if (sts_selection_judge_execution(selection) == STS_FACET_BIT(facet) &&
        selection->stall_facets != STS_FACET_BIT(facet))
      totals->whole[facet] += sts_selection_sum_thread(count->backdrop, thread->channel.index).execution;
}

static void tally_categories(const StsSelection *selection, StsThreadId thread, StsFacetTally *tally) {
  StsTimeSums sums = sts_selection_sum_thread(selection, thread);

  for (StsCategory category = 0; category <= STS_CATEGORY_EXECUTION; category++)
    tally_value(tally, category, sts_time_sums_of(&sums, category));
}

static void tally_spans(const StsSelection *selection, const StsThread *thread, StsFacetTally *tally) {
  StsSelectionCursor cursor = sts_selection_cursor(selection, thread->channel.index);
  g_autoptr(GArray) spans = sts_spans_collect(selection->capture, thread, selection->range);

  for (guint i = 0; i < spans->len; i++) {
    const StsNamedRange *span = &g_array_index(spans, StsNamedRange, i);
    if (sts_selection_cursor_meets(&cursor, span->range))
      sts_facet_tally_add_range(tally, span->name, thread->channel.index, &cursor,
                                sts_range_intersect(span->range, thread->lifetime));
  }
}

static void tally_tasks(const StsSelection *selection, const StsThread *thread, StsFacetTally *tally) {
  StsSelectionCursor cursor = sts_selection_cursor(selection, thread->channel.index);
  const StsItems *tasks = &thread->tasks;

  for (guint32 row = sts_items_search(tasks, selection->range.start);
       row < tasks->table.n_rows && tasks->start[row] < selection->range.end; row++) {
    StsTime time = sts_selection_cursor_overlap(&cursor, sts_items_range(tasks, row));

    tally_value(tally, tasks->name[row], time);
    if (STS_SPARSE_GET(tasks, detail, row) != tasks->name[row])
      tally_value(tally, STS_SPARSE_GET(tasks, detail, row), time);
  }
}

static void tally_file_operations(const StsSelection *selection, const StsThread *thread, StsFacetMask facets,
                                  StsFacetTally *tallies) {
  StsSelectionCursor cursor = sts_selection_cursor(selection, thread->channel.index);
  const StsItems *items = &thread->file_operations;

  for (guint32 row = sts_items_search(items, selection->range.start);
       row < items->table.n_rows && items->start[row] < selection->range.end; row++) {
    StsRange range = sts_items_range(items, row);

    if (!sts_selection_admits_transfer(selection, items, row) || !sts_selection_cursor_meets(&cursor, range))
      continue;
    STS_FOR_EACH_FACET (facet, facets) {
      StsFacetTotal *share = sts_facet_tally_add_range(
          &tallies[facet], sts_facets[facet].of_transfer(items, row), thread->channel.index, &cursor, range);
      share->bytes = sts_add_saturating(share->bytes, STS_SPARSE_GET(items, bytes, row));
    }
  }
}

static void tally_thread(const Count *count, const StsThread *thread, Totals *totals) {
  const StsSelection *selection = count->selection;
  StsFacetMask facets = count->facets & ~count->by_rows;
  StsFacetTally *tallies = totals->tallies;

  if (sts_selection_measure_thread(count->backdrop, thread->channel.index) == 0)
    return;
  if (facets & STS_FACET_BIT(STS_FACET_CATEGORY))
    tally_categories(count->backdrop, thread->channel.index, &tallies[STS_FACET_CATEGORY]);
  if (count->by_rows)
    tally_rows(count, thread, totals);

  StsTime time = sts_selection_measure_thread(selection, thread->channel.index);
  if (time == 0)
    return;
  STS_FOR_EACH_FACET (facet, facets & sts_facets_about(STS_ABOUT_THREADS))
    tally_value(&tallies[facet], sts_facets[facet].of_thread(thread), time);
  STS_FOR_EACH_FACET (facet,
                      thread->marker_tracks.table.n_rows > 0 ? facets & sts_facets_about(STS_ABOUT_SPANS) : 0)
    tally_spans(selection, thread, &tallies[facet]);
  if (facets & STS_FACET_BIT(STS_FACET_TASK))
    tally_tasks(selection, thread, &tallies[STS_FACET_TASK]);
  if (facets & STS_FILE_FACETS)
    tally_file_operations(selection, thread, facets & STS_FILE_FACETS, tallies);
}

static void map_threads(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Count *count = data;
  const StsCapture *capture = count->selection->capture;
  Totals *totals = part;

  STS_FOR_EACH_FACET (facet, count->facets)
    sts_facet_tally_init(&totals->tallies[facet], capture, facet);
  for (StsThreadId id = first; id < end && sts_query_context_check(count->context, NULL); id++)
    tally_thread(count, sts_capture_thread(capture, id), totals);
}

static void merge_totals(gpointer part, gpointer data) {
  Count *count = data;
  Totals *totals = part;

  STS_FOR_EACH_FACET (facet, count->facets) {
    count->totals.whole[facet] += totals->whole[facet];
    sts_facet_tally_merge(&count->totals.tallies[facet], &totals->tallies[facet]);
  }
}

/* Fills in @facets in one pass. Of those that @selection filters by, it can have only the ones about stalls.
 */
static void compute(StsFacetTotals *self, StsSelection *selection, StsFacetMask facets, double share,
                    StsQueryContext *context) {
  static const StsMapMerge over_threads = {sizeof(Totals), map_threads, merge_totals};
  const StsCapture *capture = selection->capture;
  StsFacetMask category = STS_FACET_BIT(STS_FACET_CATEGORY), on = selection->stall_facets;
  StsFacetMask about_rows = facets & sts_facets_about(STS_ABOUT_RUNS | STS_ABOUT_STALLS);
  g_autoptr(StsSelection) backdrop = sts_selection_without(selection, about_rows ? on : 0, context);
  Count count = {selection, backdrop, facets, on & ~category ? about_rows : about_rows & ~category, context};
  guint64 n_events = count.by_rows || facets & ~STS_SUMMED_FACETS ? sts_selection_estimate_events(selection)
                     : about_rows                                 ? backdrop->intervals->table.n_rows
                                                                  : 0;
  StsTime selected = sts_selection_measure(selection);

  STS_FOR_EACH_FACET (facet, facets)
    sts_facet_tally_init(&count.totals.tallies[facet], capture, facet);
  sts_map_threads((StsThreadWork){capture, n_events, backdrop->intervals}, context, share, &over_threads,
                  &count);
  STS_FOR_EACH_FACET (facet, facets) {
    self->whole[facet] = on == STS_FACET_BIT(facet)  ? sts_selection_measure(backdrop)
                         : on & STS_FACET_BIT(facet) ? count.totals.whole[facet]
                                                     : selected;
    self->lists[facet] = sts_facet_tally_finish(&count.totals.tallies[facet], capture, facet);
  }
}

StsFacetTotals *sts_facet_totals_new(StsSelection *selection, StsFacetMask facets, StsQueryContext *context,
                                     GError **error) {
  StsFacetTotals *self = g_atomic_rc_box_new0(StsFacetTotals);
  StsFacetMask apart = facets & sts_filter_get_active(selection->filter) & ~STS_STALL_FACETS;

  self->selection = sts_selection_ref(selection);
  compute(self, selection, facets & ~apart, apart ? 0.5 : 1, context);
  STS_FOR_EACH_FACET (facet, apart) {
    g_autoptr(StsSelection) others = sts_selection_without(selection, STS_FACET_BIT(facet), context);
    compute(self, others, STS_FACET_BIT(facet), 0.5, context);
  }

  /* Choosing a file or a direction does not shrink the time that their percentages are of. */
  g_autoptr(StsSelection) any_file = sts_selection_without(selection, STS_FILE_FACETS, context);
  StsTime whole = sts_selection_measure(any_file);
  STS_FOR_EACH_FACET (facet, STS_FILE_FACETS)
    self->whole[facet] = whole;
  return sts_query_context_finish(context, self, sts_facet_totals_unref, error);
}

StsFacetTotals *sts_facet_totals_ref(StsFacetTotals *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  StsFacetTotals *self = data;

  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    g_clear_pointer(&self->lists[facet], g_array_unref);
  sts_selection_unref(self->selection);
}

void sts_facet_totals_unref(StsFacetTotals *self) {
  g_atomic_rc_box_release_full(self, clear);
}

StsFacetTotal sts_facet_totals_find(const StsFacetTotals *self, StsFacet facet, guint32 value) {
  for (guint i = 0; i < self->lists[facet]->len; i++)
    if (g_array_index(self->lists[facet], StsFacetTotal, i).value == value)
      return g_array_index(self->lists[facet], StsFacetTotal, i);
  return (StsFacetTotal){.value = value};
}

typedef struct {
  StsFacetTotals *totals;
  StsFacet facet;
} List;

static void list_free(gpointer data) {
  sts_facet_totals_unref(((List *)data)->totals);
  g_free(data);
}

static StsValue get_cell(gconstpointer data, guint32 row, guint column) {
  const List *list = data;
  const StsFacetTotal *share = &g_array_index(list->totals->lists[list->facet], StsFacetTotal, row);
  const StsValue cells[] = {
      sts_facet_get_value(list->totals->selection->capture, list->facet, share->value),
      sts_value(STS_VALUE_DURATION, share->time),
      sts_value_percent(sts_percent(share->time, list->totals->whole[list->facet])),
      sts_value(STS_VALUE_COUNT, share->count),
      sts_value(STS_VALUE_BYTES, share->bytes),
  };

  return cells[column];
}

StsResultTable *sts_facet_totals_list(StsFacetTotals *self, StsFacet facet) {
  const StsResultColumn columns[] = {
      {"path", sts_facets[facet].term.label, STS_VALUE_TEXT},
      {"time_ns", N_("Time"), STS_VALUE_DURATION},
      {"percent", N_("Share"), STS_VALUE_PERCENT},
      {"operations", N_("Operations"), STS_VALUE_COUNT},
      {"bytes", N_("Bytes"), STS_VALUE_BYTES},
  };

  return sts_result_table_new(self->selection->capture, columns,
                              G_N_ELEMENTS(columns) - (facet == STS_FACET_FILE ? 0 : 2),
                              self->lists[facet]->len, get_cell,
                              g_memdup2(&(List){sts_facet_totals_ref(self), facet}, sizeof(List)), list_free);
}

guint32 sts_facet_totals_get_listed(const StsResultTable *list, guint32 source_row) {
  const List *source = list->source;

  g_assert(list->cell == get_cell);
  return g_array_index(source->totals->lists[source->facet], StsFacetTotal, source_row).value;
}
