#include "sts-span-stats.h"

#include <glib/gi18n.h>

#include "sts-list.h"
#include "sts-order.h"

const StsTerm sts_measures[] = {
    [STS_MEASURE_DURATION] = {"duration", N_("Duration")},
    [STS_MEASURE_EXECUTION] = {"execution", N_("Execution")},
    [STS_MEASURE_STALLED] = {"stalled", N_("Stalled")},
    {0},
};

enum { COLUMN_OPEN = 3 + 3 * STS_N_MEASURES, COLUMN_UNKNOWN };

/* After the first three come three for each measure. */
static const StsResultColumn columns[] = {
    {"name", N_("Span"), STS_VALUE_TEXT},
    {"count", N_("Count"), STS_VALUE_COUNT},
    {"total_ns", N_("Total"), STS_VALUE_DURATION},
    {"duration.median_ns", N_("Median"), STS_VALUE_DURATION},
    {"duration.p95_ns", N_("95th"), STS_VALUE_DURATION},
    {"duration.max_ns", N_("Maximum"), STS_VALUE_DURATION},
    {"execution.median_ns", N_("Execution Median"), STS_VALUE_DURATION},
    {"execution.p95_ns", N_("Execution 95th"), STS_VALUE_DURATION},
    {"execution.max_ns", N_("Execution Maximum"), STS_VALUE_DURATION},
    {"stalled.median_ns", N_("Stalled Median"), STS_VALUE_DURATION},
    {"stalled.p95_ns", N_("Stalled 95th"), STS_VALUE_DURATION},
    {"stalled.max_ns", N_("Stalled Maximum"), STS_VALUE_DURATION},
    {"open", N_("Open"), STS_VALUE_COUNT},
    {"unknown_ns", N_("Unknown"), STS_VALUE_DURATION},
};

typedef struct {
  const StsCapture *capture; /* the table holds it */
  GArray *names;             /* StsSpanStats */
} Source;

static void clear_stats(gpointer data) {
  g_array_unref(((StsSpanStats *)data)->instances);
}

static void source_free(gpointer data) {
  g_array_unref(((Source *)data)->names);
  g_free(data);
}

static StsValue get_cell(gconstpointer data, guint32 row, guint column) {
  const Source *source = data;
  const StsSpanStats *stats = &g_array_index(source->names, StsSpanStats, row);

  if (column == 0)
    return sts_value_text(sts_capture_string(source->capture, stats->name));
  if (column < 3)
    return sts_value(columns[column].type, column == 1 ? stats->instances->len : stats->total);
  if (column == COLUMN_OPEN)
    return sts_value(STS_VALUE_COUNT, stats->n_open);
  if (column == COLUMN_UNKNOWN)
    return sts_value_if(!stats->lacks_split, STS_VALUE_DURATION, stats->unknown);

  StsMeasure measure = column / 3 - 1;
  const StsTime figures[] = {stats->median[measure], stats->p95[measure], stats->max[measure]};
  return sts_value_if(measure == STS_MEASURE_DURATION || !stats->lacks_split, STS_VALUE_DURATION,
                      figures[column % 3]);
}

static StsTime get_unknown(const StsSpanInstance *instance) {
  const StsTime *measures = instance->measures;

  return measures[STS_MEASURE_DURATION] - measures[STS_MEASURE_EXECUTION] - measures[STS_MEASURE_STALLED];
}

typedef struct {
  const StsCapture *capture;
  const GPtrArray *instances;
  guint8 *has_split; /* for each */
  StsQueryContext *context;
} Measuring;

static void map_instances(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Measuring *self = data;

  for (guint32 i = first; i < end && sts_pass_tick(&(StsPass){self->context}, i); i++) {
    StsSpanInstance *instance = g_ptr_array_index(self->instances, i);
    StsRange range = sts_element_range(self->capture, instance->element);

    *instance = (StsSpanInstance){instance->element, range.start, {sts_range_length(range)}};
    self->has_split[i] =
        sts_element_split_time(self->capture, instance->element, &instance->measures[STS_MEASURE_EXECUTION],
                               &instance->measures[STS_MEASURE_STALLED]);
  }
}

/* Fills in the instances of @names, which have only their elements, and adds them up. */
static void measure_instances(const StsCapture *capture, GArray *names, StsQueryContext *context) {
  static const StsMapMerge over_instances = {0, map_instances};
  g_autoptr(GPtrArray) instances = g_ptr_array_new();

  for (guint name = 0; name < names->len; name++) {
    GArray *own = g_array_index(names, StsSpanStats, name).instances;
    for (guint i = 0; i < own->len; i++)
      g_ptr_array_add(instances, &g_array_index(own, StsSpanInstance, i));
  }
  g_autofree guint8 *has_split = g_new0(guint8, instances->len);
  sts_query_context_map(context, instances->len, (guint64)instances->len * STS_BLOCK_ROWS, 0.8,
                        &over_instances, &(Measuring){capture, instances, has_split, context});
  for (guint name = 0, place = 0; name < names->len; name++) {
    StsSpanStats *stats = &g_array_index(names, StsSpanStats, name);

    for (guint i = 0; i < stats->instances->len; i++) {
      const StsSpanInstance *instance = &g_array_index(stats->instances, StsSpanInstance, i);

      stats->lacks_split |= !has_split[place++];
      stats->total = sts_add_saturating(stats->total, instance->measures[STS_MEASURE_DURATION]);
      stats->unknown = sts_add_saturating(stats->unknown, get_unknown(instance));
    }
  }
}

static void compute_percentiles(StsSpanStats *stats) {
  guint n_instances = stats->instances->len;
  g_autofree StsTime *times = g_new(StsTime, n_instances);

  for (StsMeasure measure = 0; measure < STS_N_MEASURES; measure++) {
    for (guint i = 0; i < n_instances; i++)
      times[i] = g_array_index(stats->instances, StsSpanInstance, i).measures[measure];
    stats->median[measure] = sts_percentile(times, n_instances, 50);
    stats->p95[measure] = sts_percentile(times, n_instances, 95);
    stats->max[measure] = sts_percentile(times, n_instances, 100);
  }
}

/* Short instances double by chance, and would water down the few that are far longer. */
static StsTime find_least_excess(const StsSpanStats *stats) {
  enum { FRACTION_OF_WORST = 8, ALWAYS_ENOUGH = 4 * STS_MILLISECOND };

  return MIN((stats->max[STS_MEASURE_DURATION] - stats->median[STS_MEASURE_DURATION]) / FRACTION_OF_WORST,
             ALWAYS_ENOUGH);
}

static int compare_totals(gconstpointer left, gconstpointer right) {
  const StsSpanStats *a = left, *b = right;

  return (a->total < b->total) - (a->total > b->total);
}

struct _StsSpanGroups {
  const StsCapture *capture;
  StsIdMap places;
  GArray *names;
};

void sts_span_groups_add(StsSpanGroups *self, guint64 key, StsStringId name, StsElement element) {
  guint32 place = sts_id_map_number(&self->places, key);

  if (place == self->names->len)
    g_array_append_vals(self->names,
                        &(StsSpanStats){name, g_array_new(FALSE, FALSE, sizeof(StsSpanInstance))}, 1);
  StsSpanStats *stats = &g_array_index(self->names, StsSpanStats, place);
  stats->n_open += (sts_element_items(self->capture, element)->flags[element.row] & STS_ITEM_OPEN) != 0;
  g_array_append_vals(stats->instances, &(StsSpanInstance){element}, 1);
}

static void group_marker(StsSpanGroups *groups, const StsSelection *selection, StsElement marker) {
  const StsItems *items = sts_element_items(selection->capture, marker);
  StsStringId name = items->name[marker.row];

  /* What was asked for by its whole name keeps it. */
  if (!sts_filter_has(selection->filter, STS_FACET_MARKER, name))
    name = sts_capture_get_stem(selection->capture, name);
  if (!(items->flags[marker.row] & STS_ITEM_INSTANT))
    sts_span_groups_add(groups, name, name, marker);
}

StsResultTable *sts_span_stats_new(StsSelection *selection, StsQueryContext *context, GError **error) {
  return sts_span_stats_new_grouped(selection, STS_ITEMS_MARKERS, group_marker, context, error);
}

StsResultTable *sts_span_stats_new_grouped(StsSelection *selection, StsItemType type, StsSpanGrouper group,
                                           StsQueryContext *context, GError **error) {
  const StsCapture *capture = selection->capture;
  g_autoptr(GArray) elements = sts_list_collect(selection, type, context, error);

  if (!elements)
    return NULL;
  GArray *names = g_array_new(FALSE, FALSE, sizeof(StsSpanStats));
  StsSpanGroups groups = {capture, .names = names};

  g_array_set_clear_func(names, clear_stats);
  sts_list_sort_by_time(capture, elements, context);
  StsPass pass = sts_pass_begin(context, elements->len, 0.2);
  for (guint i = 0; i < elements->len && sts_pass_tick(&pass, i); i++)
    group(&groups, selection, g_array_index(elements, StsElement, i));
  sts_id_map_clear(&groups.places);
  measure_instances(capture, names, context);

  gboolean has_open = FALSE, has_unknown = FALSE;
  for (guint i = 0; i < names->len; i++) {
    StsSpanStats *stats = &g_array_index(names, StsSpanStats, i);
    compute_percentiles(stats);
    stats->least_excess = find_least_excess(stats);
    stats->is_frame =
        type == STS_ITEMS_MARKERS && sts_span_is_frame(sts_capture_string(capture, stats->name));
    has_open |= stats->n_open > 0;
    has_unknown |= stats->unknown > 0 && !stats->lacks_split;
  }
  g_array_sort(names, compare_totals);

  /* People see these two only where they have something to say. */
  StsResultColumn shown[G_N_ELEMENTS(columns)];
  memcpy(shown, columns, sizeof columns);
  shown[0].label = type == STS_ITEMS_TASKS ? N_("Task") : columns[0].label;
  shown[COLUMN_OPEN].label = has_open ? columns[COLUMN_OPEN].label : NULL;
  shown[COLUMN_UNKNOWN].label = has_unknown ? columns[COLUMN_UNKNOWN].label : NULL;
  StsResultTable *table =
      sts_result_table_new(selection->capture, shown, G_N_ELEMENTS(shown), names->len, get_cell,
                           g_memdup2(&(Source){capture, names}, sizeof(Source)), source_free);
  return sts_query_context_finish(context, table, sts_result_table_unref, error);
}

StsTime sts_span_stats_bound(const StsSpanStats *self, StsMeasure measure, guint percentile) {
  g_autofree StsTime *times = g_new(StsTime, self->instances->len);

  for (guint i = 0; i < self->instances->len; i++) {
    const StsSpanInstance *instance = &g_array_index(self->instances, StsSpanInstance, i);
    times[i] = instance->measures[measure] + (measure == STS_MEASURE_DURATION ? 0 : get_unknown(instance));
  }
  return sts_percentile(times, self->instances->len, percentile);
}

const StsSpanStats *sts_span_stats_get(const StsResultTable *table, guint32 source_row) {
  g_assert(table->cell == get_cell);

  return &g_array_index(((const Source *)table->source)->names, StsSpanStats, source_row);
}

gboolean sts_span_stats_is_slow(const StsSpanStats *self, const StsSpanInstance *instance) {
  enum { MIN_SPANS = 5, MIN_FRAMES = 3, FACTOR = 2 };

  return self->instances->len >= (self->is_frame ? MIN_FRAMES : MIN_SPANS) &&
         instance->measures[STS_MEASURE_DURATION] / FACTOR > self->median[STS_MEASURE_DURATION] &&
         instance->measures[STS_MEASURE_DURATION] - self->median[STS_MEASURE_DURATION] >= self->least_excess;
}
