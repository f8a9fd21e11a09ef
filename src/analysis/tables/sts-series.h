/* The program's frames, or else its main kind of task: what it does again and again, and how long each took.
 */
#pragma once

#include "sts-span-stats.h"

typedef enum { STS_SERIES_FRAMES, STS_SERIES_TASKS, STS_SERIES_SPANS } StsSeriesKind;

/* Immutable and reference counted. */
typedef struct {
  StsCapture *capture;
  StsSeriesKind kind;
  guint32 n_instances;       /* 0 if the program has no series; nothing below is set then */
  const StsSpanStats *stats; /* has the span's or the loop's name, and the median */
  guint32 n_slow;            /* by sts_span_stats_is_slow() */
  /* For frames, one refresh of the display whose rhythm they keep, else of one at 60 Hz. For others, the time
   * from which one is slow. */
  StsTime budget;

  /* Private. */
  StsSpanStats kept;
  StsPeaks longest;
} StsSeries;

/* Over the whole capture. With STS_NO_PROCESS for @program, of all threads. */
StsSeries *sts_series_new(StsCapture *capture, guint32 program, StsQueryContext *context, GError **error);
StsSeries *sts_series_ref(StsSeries *self);
void sts_series_unref(StsSeries *self);

/* Instances are in the order of their starts. */
static inline const StsSpanInstance *sts_series_get(const StsSeries *self, guint32 index) {
  return &g_array_index(self->stats->instances, StsSpanInstance, index);
}

static inline StsRange sts_series_range(const StsSeries *self, guint32 index) {
  const StsSpanInstance *instance = sts_series_get(self, index);

  return (StsRange){instance->start, instance->start + instance->measures[STS_MEASURE_DURATION]};
}

static inline gboolean sts_series_is_slow(const StsSeries *self, guint32 index) {
  return sts_span_stats_is_slow(self->stats, sts_series_get(self, index));
}

/* The first instance that does not start before @time, else their number. */
guint32 sts_series_search(const StsSeries *self, StsTime time);

/* The instance that is @element, or STS_NO_ROW. */
guint32 sts_series_find(const StsSeries *self, StsElement element);

/* The longest of [first, end), which must not be empty, in logarithmic time. */
static inline guint32 sts_series_find_longest(const StsSeries *self, guint32 first, guint32 end) {
  return sts_peaks_find(&self->longest, first, end);
}

/* The nearest slow instance from @from on, in @direction; else STS_NO_ROW. */
guint32 sts_series_find_slow(const StsSeries *self, gint64 from, int direction);

/* Fills @indexes with up to @n_wanted instances, the longest first, and returns their number. */
guint sts_series_list_longest(const StsSeries *self, guint32 *indexes, guint n_wanted);

/* "3 of 240 frames are slow". */
char *sts_series_describe(const StsSeries *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsSeries, sts_series_unref)
