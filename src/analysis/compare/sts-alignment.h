/* What two captures can be aligned on: the spans and tasks that both have, by name. */
#pragma once

#include "sts-compare.h"
#include "sts-span-stats.h"

/* The instances of one name. Each array is indexed by the capture, and holds indexes of its instances. */
typedef struct {
  gboolean is_of_tasks;
  const StsSpanStats *stats[STS_N_COMPARED];
  guint32 typical[STS_N_COMPARED], slowest[STS_N_COMPARED];
  /* Of the pairs that have the same rank by duration, the one that differs most. */
  guint32 most_changed[STS_N_COMPARED];
} StsSharedSeries;

typedef struct {
  GArray *series;    /* StsSharedSeries: frames first, then what repeats, and each by its time */
  GPtrArray *tables; /* which own the statistics */
} StsAlignment;

StsAlignment *sts_alignment_new(StsSelection *const selections[STS_N_COMPARED], StsQueryContext *context,
                                GError **error);
void sts_alignment_free(StsAlignment *self);

static inline const StsSharedSeries *sts_alignment_get(const StsAlignment *self, guint index) {
  return &g_array_index(self->series, StsSharedSeries, index);
}

static inline const StsSpanInstance *sts_shared_series_get(const StsSharedSeries *self, guint side,
                                                           guint32 index) {
  return &g_array_index(self->stats[side]->instances, StsSpanInstance, index);
}

/* The instance whose start is nearest to @time. */
guint32 sts_shared_series_find_nearest(const StsSharedSeries *self, guint side, StsTime time);

/* The instance that is @element, which starts at @start; else STS_NO_ROW. */
guint32 sts_shared_series_find(const StsSharedSeries *self, guint side, StsElement element, StsTime start);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsAlignment, sts_alignment_free)
