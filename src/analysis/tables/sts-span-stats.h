/* Marker statistics: for each span name, how long its instances took, ran and stalled. Instances count
 * whole, and open ones with their length so far. */
#pragma once

#include "sts-fields.h"

typedef enum { STS_MEASURE_DURATION, STS_MEASURE_EXECUTION, STS_MEASURE_STALLED, STS_N_MEASURES } StsMeasure;

extern const StsTerm sts_measures[];

typedef struct {
  StsElement element;
  StsTime start;
  StsTime measures[STS_N_MEASURES];
} StsSpanInstance;

typedef struct {
  StsStringId name;
  GArray *instances;    /* StsSpanInstance, in time order */
  StsTime total;        /* of the durations */
  gboolean lacks_split; /* execution and stalled time were not recorded for every instance */
  StsTime median[STS_N_MEASURES], p95[STS_N_MEASURES], max[STS_N_MEASURES];

  /* Time in which the capture does not tell whether the thread ran counts as neither execution nor stalled.
   */
  StsTime unknown;
  guint n_open;
  gboolean is_frame;
  StsTime least_excess; /* over the median, of a slow instance */
} StsSpanStats;

/* A row for each name or stem, the largest total first. */
StsResultTable *sts_span_stats_new(StsSelection *selection, StsQueryContext *context, GError **error);

/* The rows that are being filled. */
typedef struct _StsSpanGroups StsSpanGroups;

/* Puts @element into any number of rows, with sts_span_groups_add(). */
typedef void (*StsSpanGrouper)(StsSpanGroups *groups, const StsSelection *selection, StsElement element);

void sts_span_groups_add(StsSpanGroups *self, guint64 key, StsStringId name, StsElement element);

/* The same table for markers or tasks, in the rows that @group chooses. */
StsResultTable *sts_span_stats_new_grouped(StsSelection *selection, StsItemType type, StsSpanGrouper group,
                                           StsQueryContext *context, GError **error);

/* Lives as long as @table. */
const StsSpanStats *sts_span_stats_get(const StsResultTable *table, guint32 source_row);

/* A percentile of @measure, if all of the unknown time were of that measure too. */
StsTime sts_span_stats_bound(const StsSpanStats *self, StsMeasure measure, guint percentile);

/* Whether @instance takes over twice the median and stands out from the noise, of enough instances to tell.
 */
gboolean sts_span_stats_is_slow(const StsSpanStats *self, const StsSpanInstance *instance);

/* Of @n_bins equal bins, from 0 to past the greatest value. */
static inline StsTime sts_span_stats_bin_width(const StsSpanStats *self, StsMeasure measure, guint n_bins) {
  return self->max[measure] / n_bins + 1;
}

static inline guint sts_span_stats_find_bin(const StsSpanStats *self, StsMeasure measure, guint instance,
                                            guint n_bins) {
  return g_array_index(self->instances, StsSpanInstance, instance).measures[measure] /
         sts_span_stats_bin_width(self, measure, n_bins);
}
