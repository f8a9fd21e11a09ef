/* How the selected time divides among the values of each facet: what the filter lists, the legend and
 * the File I/O window show. Each facet's totals are computed under all the other filters. */
#pragma once

#include "sts-facet-tally.h"
#include "sts-result-table.h"
#include "sts-selection.h"

/* Immutable and reference counted. */
typedef struct {
  StsSelection *selection;
  GArray *lists[STS_N_FACETS]; /* StsFacetTotal, largest first and none with no time; NULL if not asked for */
  StsTime whole[STS_N_FACETS]; /* what a share's percentage is of */
} StsFacetTotals;

/* The lists that come from the zoom summaries, in a time that does not grow with the events in the range. */
#define STS_SUMMED_FACETS \
  (STS_FACET_BIT(STS_FACET_PROCESS) | STS_FACET_BIT(STS_FACET_THREAD) | STS_FACET_BIT(STS_FACET_CATEGORY))

StsFacetTotals *sts_facet_totals_new(StsSelection *selection, StsFacetMask facets, StsQueryContext *context,
                                     GError **error);
StsFacetTotals *sts_facet_totals_ref(StsFacetTotals *self);
void sts_facet_totals_unref(StsFacetTotals *self);

/* Searches linearly. A value that is not listed has a share of nothing. */
StsFacetTotal sts_facet_totals_find(const StsFacetTotals *self, StsFacet facet, guint32 value);

/* A facet's list, with the value in column 0. */
StsResultTable *sts_facet_totals_list(StsFacetTotals *self, StsFacet facet);
guint32 sts_facet_totals_get_listed(const StsResultTable *list, guint32 source_row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsFacetTotals, sts_facet_totals_unref)
