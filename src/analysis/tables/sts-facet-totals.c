#include "sts-facet-totals.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-order.h"
#include "sts-spans.h"

enum { N_SMALL_VALUES = 128 };

/* Adds up times by value. */
typedef struct {
  StsIdMap places;
  GArray *totals;
  GArray *covered; /* Cover, for each share */
  guint32 last_value, last_place;
  guint32 small_places[N_SMALL_VALUES]; /* plus 1; they spare terms and cores the hashing */
} Tally;

/* How far a value's time on a thread is already counted, since spans of one name can overlap. */
typedef struct {
  StsThreadId thread;
  StsTime until;
} Cover;

static void tally_init(Tally *self) {
  *self = (Tally){.totals = g_array_new(FALSE, FALSE, sizeof(StsFacetTotal)),
                  .covered = g_array_new(FALSE, TRUE, sizeof(Cover)),
                  .last_place = STS_NO_ID};
}

static inline guint32 tally_find(Tally *self, guint32 value) {
  if (value < N_SMALL_VALUES && self->small_places[value] > 0)
    return self->small_places[value] - 1;
  if (value == self->last_value && self->last_place != STS_NO_ID)
    return self->last_place;
  self->last_value = value;
  self->last_place = sts_id_map_number(&self->places, value);
  if (self->last_place == self->totals->len) {
    g_array_append_vals(self->totals, &(StsFacetTotal){.value = value}, 1);
    g_array_set_size(self->covered, self->totals->len);
  }
  if (value < N_SMALL_VALUES)
    self->small_places[value] = self->last_place + 1;
  return self->last_place;
}

static inline StsFacetTotal *tally_add(Tally *self, guint32 value, StsTime time) {
  guint32 place = tally_find(self, value);
  StsFacetTotal *share = &g_array_index(self->totals, StsFacetTotal, place);

  share->time += time;
  share->count++;
  return share;
}

/* Ranges must come thread by thread, in order of their starts. */
static StsFacetTotal *tally_add_range(Tally *self, guint32 value, StsThreadId thread,
                                      StsIntervalCursor *cursor, StsRange range) {
  guint32 place = tally_find(self, value);
  Cover *cover = &g_array_index(self->covered, Cover, place);

  if (cover->thread == thread)
    range.start = MAX(range.start, cover->until);
  *cover = (Cover){thread, MAX(range.start, range.end)};
  return tally_add(self, value, sts_interval_cursor_overlap(cursor, range));
}

static int compare_totals(gconstpointer left, gconstpointer right) {
  const StsFacetTotal *a = left, *b = right;

  if (a->time != b->time)
    return a->time > b->time ? -1 : 1;
  return (a->value > b->value) - (a->value < b->value);
}

static GArray *tally_end(Tally *self) {
  sts_id_map_clear(&self->places);
  g_array_unref(self->covered);
  return self->totals;
}

/* A file stays even if its operations were too short for the clock. */
static GArray *tally_finish(Tally *self, StsFacet facet) {
  GArray *totals = tally_end(self);
  guint n_kept = totals->len;

  g_array_sort(totals, compare_totals);
  while (sts_facets[facet].subject != STS_ABOUT_TRANSFERS && n_kept > 0 &&
         g_array_index(totals, StsFacetTotal, n_kept - 1).time == 0)
    n_kept--;
  return g_array_set_size(totals, n_kept);
}

static inline void tally_value(Tally *tally, guint32 value, StsTime time) {
  if (time > 0 && value != STS_LACKS_VALUE)
    tally_add(tally, value, time);
}

/* Functions are tallied by stack here, and spread over the stacks' frames afterwards. */
static void tally_runs(const StsSelection *selection, const StsThread *thread, StsFacetMask facets,
                       Tally *tallies) {
  StsIntervalCursor cursor = sts_interval_cursor(selection->time, thread->channel.index);
  StsFacetMask about_runs = facets & sts_facets_about(STS_ABOUT_RUNS),
               about_stalls = facets & STS_STALL_FACETS;
  guint32 row, end;

  if (!about_runs && !about_stalls)
    return;
  for (sts_selection_find_runs(selection, thread->channel.index, &row, &end); row < end; row++) {
    StsTime ran = sts_interval_cursor_overlap(&cursor, sts_thread_run(thread, row));
    StsTime stalled = sts_interval_cursor_overlap(&cursor, sts_thread_stall(thread, row));

    STS_FOR_EACH_FACET (facet, about_runs)
      tally_value(&tallies[facet], sts_facets[facet].of_run(selection->capture, &thread->runs, row), ran);
    STS_FOR_EACH_FACET (facet, about_stalls)
      tally_value(&tallies[facet], sts_facets[facet].of_run(selection->capture, &thread->runs, row), stalled);
  }
}

static void tally_categories(const StsSelection *selection, StsThreadId thread, Tally *tally) {
  StsTimeSums sums = sts_selection_sum_thread(selection, thread);

  for (StsCategory category = 0; category <= STS_CATEGORY_EXECUTION; category++)
    if (sts_time_sums_of(&sums, category) > 0)
      tally_add(tally, category, sts_time_sums_of(&sums, category));
}

static void tally_spans(const StsSelection *selection, const StsThread *thread, Tally *tally) {
  StsIntervalCursor cursor = sts_interval_cursor(selection->time, thread->channel.index);
  g_autoptr(GArray) spans = sts_spans_collect(selection->capture, thread, selection->range);

  for (guint i = 0; i < spans->len; i++) {
    const StsNamedRange *span = &g_array_index(spans, StsNamedRange, i);
    if (sts_interval_cursor_meets(&cursor, span->range))
      tally_add_range(tally, span->name, thread->channel.index, &cursor,
                      sts_range_intersect(span->range, thread->lifetime));
  }
}

static void tally_tasks(const StsSelection *selection, const StsThread *thread, Tally *tally) {
  StsIntervalCursor cursor = sts_interval_cursor(selection->time, thread->channel.index);
  const StsItems *tasks = &thread->tasks;

  for (guint32 row = sts_items_search(tasks, selection->range.start);
       row < tasks->table.n_rows && tasks->start[row] < selection->range.end; row++) {
    StsTime time = sts_interval_cursor_overlap(&cursor, sts_items_range(tasks, row));

    tally_value(tally, tasks->name[row], time);
    if (STS_SPARSE_GET(tasks, detail, row) != tasks->name[row])
      tally_value(tally, STS_SPARSE_GET(tasks, detail, row), time);
  }
}

static void tally_file_operations(const StsSelection *selection, const StsThread *thread, StsFacetMask facets,
                                  Tally *tallies) {
  StsIntervalCursor cursor = sts_interval_cursor(selection->time, thread->channel.index);
  const StsItems *items = &thread->file_operations;

  for (guint32 row = sts_items_search(items, selection->range.start);
       row < items->table.n_rows && items->start[row] < selection->range.end; row++) {
    StsRange range = sts_items_range(items, row);

    if (!sts_selection_admits_transfer(selection, items, row) || !sts_interval_cursor_meets(&cursor, range))
      continue;
    STS_FOR_EACH_FACET (facet, facets) {
      StsFacetTotal *share = tally_add_range(&tallies[facet], sts_facets[facet].of_transfer(items, row),
                                             thread->channel.index, &cursor, range);
      share->bytes = sts_add_saturating(share->bytes, STS_SPARSE_GET(items, bytes, row));
    }
  }
}

static void tally_thread(const StsSelection *selection, const StsThread *thread, StsFacetMask facets,
                         Tally *tallies) {
  StsTime time = sts_selection_measure_thread(selection, thread->channel.index);

  if (time == 0)
    return;
  STS_FOR_EACH_FACET (facet, facets & sts_facets_about(STS_ABOUT_THREADS))
    tally_value(&tallies[facet], sts_facets[facet].of_thread(thread), time);
  if (facets & STS_FACET_BIT(STS_FACET_CATEGORY))
    tally_categories(selection, thread->channel.index, &tallies[STS_FACET_CATEGORY]);
  tally_runs(selection, thread, facets & ~STS_SUMMED_FACETS, tallies);
  STS_FOR_EACH_FACET (facet,
                      thread->marker_tracks.table.n_rows > 0 ? facets & sts_facets_about(STS_ABOUT_SPANS) : 0)
    tally_spans(selection, thread, &tallies[facet]);
  if (facets & STS_FACET_BIT(STS_FACET_TASK))
    tally_tasks(selection, thread, &tallies[STS_FACET_TASK]);
  if (facets & STS_FILE_FACETS)
    tally_file_operations(selection, thread, facets & STS_FILE_FACETS, tallies);
}

/* Takes @by_stack. A function counts once for a stack, however often it recurses. */
static GArray *spread_over_functions(const StsStacks *stacks, GArray *by_stack) {
  Tally tally;

  tally_init(&tally);
  for (guint i = 0; i < by_stack->len; i++) {
    const StsFacetTotal *stack = &g_array_index(by_stack, StsFacetTotal, i);

    for (StsStackId node = stack->value; node != STS_NO_STACK; node = stacks->parent[node]) {
      guint32 place = tally_find(&tally, sts_stacks_top(stacks, node)->function);
      Cover *last_stack = &g_array_index(tally.covered, Cover, place);
      if (last_stack->until == stack->value)
        continue;
      last_stack->until = stack->value;
      g_array_index(tally.totals, StsFacetTotal, place).time += stack->time;
      g_array_index(tally.totals, StsFacetTotal, place).count += stack->count;
    }
  }
  g_array_unref(by_stack);
  return tally_finish(&tally, STS_FACET_FUNCTION);
}

/* The totals of some threads. */
typedef struct {
  Tally tallies[STS_N_FACETS];
  StsTime whole[STS_N_FACETS];
} Totals;

typedef struct {
  const StsSelection *selection;
  const StsSelection *judge; /* if the facets are chained: the selection that has them on */
  StsFacetMask facets;
  StsQueryContext *context;
  Totals totals;
} Count;

/* Counts @time for each facet that is the only one against it, or for all if none is. @runs is NULL for
 * running time. */
static inline void tally_judged(const Count *count, Totals *totals, StsFacetMask against, const StsRuns *runs,
                                guint32 row, StsTime time) {
  STS_FOR_EACH_FACET (facet, time > 0 ? count->facets : 0) {
    if (against & ~STS_FACET_BIT(facet))
      continue;
    totals->whole[facet] += time;
    tally_value(&totals->tallies[facet],
                runs                          ? sts_facets[facet].of_run(count->selection->capture, runs, row)
                : facet == STS_FACET_CATEGORY ? STS_CATEGORY_EXECUTION
                                              : STS_LACKS_VALUE,
                time);
  }
}

/* For two or more facets about stalls that are all in force, with no selection made for each. */
static void tally_chained(const Count *count, const StsThread *thread, Totals *totals) {
  StsThreadId id = thread->channel.index;
  StsIntervalCursor cursor = sts_interval_cursor(count->selection->time, id);
  guint32 row, end;

  tally_judged(count, totals, sts_selection_judge_execution(count->judge), NULL, 0,
               sts_selection_sum_thread(count->selection, id).execution);
  for (sts_selection_find_runs(count->selection, id, &row, &end); row < end; row++)
    tally_judged(count, totals, sts_selection_judge_stall(count->judge, &thread->runs, row), &thread->runs,
                 row, sts_interval_cursor_overlap(&cursor, sts_thread_stall(thread, row)));
}

static void map_threads(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Count *count = data;
  Totals *totals = part;

  STS_FOR_EACH_FACET (facet, count->facets)
    tally_init(&totals->tallies[facet]);
  for (StsThreadId id = first; id < end && sts_query_context_check(count->context, NULL); id++) {
    const StsThread *thread = sts_capture_thread(count->selection->capture, id);
    if (count->judge)
      tally_chained(count, thread, totals);
    else
      tally_thread(count->selection, thread, count->facets, totals->tallies);
  }
}

static void merge_totals(gpointer part, gpointer data) {
  Count *count = data;
  Totals *totals = part;

  STS_FOR_EACH_FACET (facet, count->facets) {
    Tally *all = &count->totals.tallies[facet];
    g_autoptr(GArray) values = tally_end(&totals->tallies[facet]);

    count->totals.whole[facet] += totals->whole[facet];
    for (guint i = 0; i < values->len; i++) {
      const StsFacetTotal *share = &g_array_index(values, StsFacetTotal, i);
      StsFacetTotal *sum = tally_add(all, share->value, share->time);
      sum->count += share->count - 1;
      sum->bytes = sts_add_saturating(sum->bytes, share->bytes);
    }
  }
}

/* Fills in @facets, which @selection does not filter by, in one pass. */
static void compute(StsFacetTotals *self, const StsSelection *selection, const StsSelection *judge,
                    StsFacetMask facets, StsQueryContext *context) {
  static const StsMapMerge over_threads = {sizeof(Totals), map_threads, merge_totals};
  const StsCapture *capture = selection->capture;
  Count count = {selection, judge, facets, context};
  StsTime whole = sts_selection_measure(selection);
  gboolean is_summed = !(facets & ~STS_SUMMED_FACETS) && !sts_filter_get_active(selection->filter);

  STS_FOR_EACH_FACET (facet, facets)
    tally_init(&count.totals.tallies[facet]);
  sts_query_context_map(context, capture->threads->len,
                        is_summed ? capture->threads->len : sts_selection_estimate_events(selection),
                        sts_filter_get_active(self->selection->filter) ? 0.5 : 1, &over_threads, &count);
  STS_FOR_EACH_FACET (facet, facets) {
    self->whole[facet] = judge ? count.totals.whole[facet] : whole;
    self->lists[facet] = tally_finish(&count.totals.tallies[facet], facet);
    if (sts_facets[facet].domain == STS_DOMAIN_FUNCTIONS)
      self->lists[facet] = spread_over_functions(&capture->stacks, self->lists[facet]);
  }
}

StsFacetTotals *sts_facet_totals_new(StsSelection *selection, StsFacetMask facets, StsQueryContext *context,
                                     GError **error) {
  StsFacetTotals *self = g_atomic_rc_box_new0(StsFacetTotals);
  StsFacetMask active = sts_filter_get_active(selection->filter);

  self->selection = sts_selection_ref(selection);
  compute(self, selection, NULL, facets & ~active, context);
  StsFacetMask chained = facets & active & STS_STALL_FACETS;
  if (__builtin_popcount(chained) > 1) {
    g_autoptr(StsSelection) others = sts_selection_without(selection, STS_STALL_FACETS, context);
    compute(self, others, selection, chained, context);
    facets &= ~chained;
  }
  STS_FOR_EACH_FACET (facet, facets & active) {
    g_autoptr(StsSelection) others = sts_selection_without(selection, STS_FACET_BIT(facet), context);
    compute(self, others, NULL, STS_FACET_BIT(facet), context);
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
