#include "sts-alignment.h"

#include "sts-task-stats.h"

/* More would be no list to choose from. */
enum { MAX_SERIES = 500 };

static void add_shared(StsAlignment *self, StsResultTable *const *tables, gboolean is_of_tasks) {
  g_auto(StsIdMap) rows = {0};

  for (guint32 row = 0; row < tables[1]->n_rows; row++)
    sts_id_map_set(&rows, sts_span_stats_get(tables[1], row)->name, row);
  for (guint32 row = 0; row < tables[0]->n_rows; row++) {
    const StsSpanStats *stats = sts_span_stats_get(tables[0], row);
    StsStringId name =
        sts_strings_find(tables[1]->capture->strings, sts_capture_string(tables[0]->capture, stats->name));
    guint32 other =
        name != STS_NO_STRING || stats->name == STS_NO_STRING ? sts_id_map_get(&rows, name) : STS_NO_ID;

    if (other != STS_NO_ID)
      g_array_append_vals(self->series,
                          &(StsSharedSeries){is_of_tasks, {stats, sts_span_stats_get(tables[1], other)}}, 1);
  }
}

static int rate(const StsSharedSeries *series) {
  gboolean repeats = series->stats[0]->instances->len > 1 && series->stats[1]->instances->len > 1;

  return series->stats[0]->is_frame * 4 + repeats * 2 + !series->is_of_tasks;
}

static int compare_series(gconstpointer left, gconstpointer right) {
  const StsSharedSeries *a = left, *b = right;

  return rate(a) != rate(b)
             ? rate(b) - rate(a)
             : (a->stats[0]->total < b->stats[0]->total) - (a->stats[0]->total > b->stats[0]->total);
}

static StsTime get_duration(const StsSharedSeries *series, guint side, guint32 index) {
  return sts_shared_series_get(series, side, index)->measures[STS_MEASURE_DURATION];
}

/* The instances' indexes, from the shortest. */
static guint32 *rank(const StsSharedSeries *series, guint side) {
  guint32 n_instances = series->stats[side]->instances->len, *ranked = g_new(guint32, n_instances);
  g_autofree StsTime *durations = g_new(StsTime, n_instances);

  for (guint32 i = 0; i < n_instances; i++) {
    ranked[i] = i;
    durations[i] = get_duration(series, side, i);
  }
  sts_sort_rows(ranked, n_instances, durations, NULL);
  return ranked;
}

static void choose_instances(StsSharedSeries *series) {
  g_autofree guint32 *first = rank(series, 0);
  g_autofree guint32 *second = rank(series, 1);
  const guint32 *const ranked[] = {first, second};
  const guint64 last[] = {series->stats[0]->instances->len - 1, series->stats[1]->instances->len - 1};
  guint64 n_steps = MAX(MAX(last[0], last[1]), 1);
  StsTime most = -1;

  for (guint side = 0; side < STS_N_COMPARED; side++) {
    series->typical[side] = ranked[side][last[side] / 2];
    series->slowest[side] = ranked[side][last[side]];
  }
  for (guint64 step = 0; step <= n_steps; step++) {
    const guint32 pair[] = {first[step * last[0] / n_steps], second[step * last[1] / n_steps]};
    StsTime change = ABS(get_duration(series, 1, pair[1]) - get_duration(series, 0, pair[0]));

    if (change > most) {
      most = change;
      memcpy(series->most_changed, pair, sizeof pair);
    }
  }
}

StsAlignment *sts_alignment_new(StsSelection *const selections[STS_N_COMPARED], StsQueryContext *context,
                                GError **error) {
  g_autoptr(StsAlignment) self = g_new(StsAlignment, 1);

  *self = (StsAlignment){g_array_new(FALSE, FALSE, sizeof(StsSharedSeries)),
                         g_ptr_array_new_with_free_func((GDestroyNotify)sts_result_table_unref)};
  for (int is_of_tasks = FALSE; is_of_tasks <= TRUE; is_of_tasks++) {
    StsResultTable *tables[STS_N_COMPARED];

    for (guint side = 0; side < STS_N_COMPARED; side++) {
      tables[side] =
          (is_of_tasks ? sts_task_stats_new : sts_span_stats_new)(selections[side], context, error);
      if (!tables[side])
        return NULL;
      g_ptr_array_add(self->tables, tables[side]);
    }
    add_shared(self, tables, is_of_tasks);
  }
  g_array_sort(self->series, compare_series);
  g_array_set_size(self->series, MIN(self->series->len, MAX_SERIES));
  for (guint i = 0; i < self->series->len && sts_query_context_check(context, NULL); i++)
    choose_instances(&g_array_index(self->series, StsSharedSeries, i));
  return sts_query_context_finish(context, g_steal_pointer(&self), sts_alignment_free, error);
}

void sts_alignment_free(StsAlignment *self) {
  g_array_unref(self->series);
  g_ptr_array_unref(self->tables);
  g_free(self);
}

/* The first instance that does not start before @time, else their number. */
static guint32 search(const StsSharedSeries *self, guint side, StsTime time) {
  guint32 low = 0, high = self->stats[side]->instances->len;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    if (sts_shared_series_get(self, side, middle)->start < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

guint32 sts_shared_series_find_nearest(const StsSharedSeries *self, guint side, StsTime time) {
  guint32 next = MIN(search(self, side, time), self->stats[side]->instances->len - 1);

  return next - (next > 0 && time - sts_shared_series_get(self, side, next - 1)->start <
                                 sts_shared_series_get(self, side, next)->start - time);
}

guint32 sts_shared_series_find(const StsSharedSeries *self, guint side, StsElement element, StsTime start) {
  for (guint32 i = search(self, side, start), end = search(self, side, start + 1); i < end; i++)
    if (sts_element_equal(sts_shared_series_get(self, side, i)->element, element))
      return i;
  return STS_NO_ROW;
}
