/* How the selected time divides among the values of each facet: what the filter lists, the legend and
 * the File I/O window show. Each facet's shares are computed under all the other filters. */
#pragma once

#include "sts-result-table.h"
#include "sts-selection.h"

typedef struct {
  guint32 value;
  StsTime time;
  gint64 count, bytes; /* of the stalls, runs, spans or file operations that have some of that time */
} StsShare;

/* Immutable and reference counted. */
typedef struct {
  StsSelection *selection;
  GArray *lists[STS_N_FACETS]; /* StsShare, largest first and none with no time; NULL if not asked for */
  StsTime whole[STS_N_FACETS]; /* what a share's percentage is of */
} StsShares;

/* The lists that come from the zoom summaries, in a time that does not grow with the events in the range. */
#define STS_SUMMED_FACETS \
  (STS_FACET_BIT(STS_FACET_PROCESS) | STS_FACET_BIT(STS_FACET_THREAD) | STS_FACET_BIT(STS_FACET_CATEGORY))

StsShares *sts_shares_new(StsSelection *selection, StsFacetMask facets, StsQueryContext *context,
                          GError **error);
StsShares *sts_shares_ref(StsShares *self);
void sts_shares_unref(StsShares *self);

/* Searches linearly. A value that is not listed has a share of nothing. */
StsShare sts_shares_find(const StsShares *self, StsFacet facet, guint32 value);

/* A facet's list, with the value in column 0. */
StsSheet *sts_shares_list(StsShares *self, StsFacet facet);
guint32 sts_shares_get_listed(const StsSheet *list, guint32 source_row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsShares, sts_shares_unref)
