/* Adds up times by a facet's values. */
#pragma once

#include "sts-selection.h"

typedef struct {
  guint32 value;
  StsTime time;
  gint64 count, bytes; /* of the stalls, runs, spans or file operations that have some of that time */
} StsFacetTotal;

typedef struct {
  GArray *totals; /* StsFacetTotal */

  /* Private. */
  GArray *covered;
  guint32 *places; /* plus 1, of the n_direct values that are spared the hashing */
  guint32 n_direct;
  StsIdMap others;
} StsFacetTally;

void sts_facet_tally_init(StsFacetTally *self, const StsCapture *capture, StsFacet facet);

/* Leaves out what lacks a value, or a stack. The tally must then be merged into another, to be finished. */
void sts_facet_tally_add(StsFacetTally *self, const guint32 *values, const StsTime *times, guint n_values);

/* Adds what @cursor has of @range, unless @value has that time already. Ranges must come thread by thread, in
 * order of their starts. */
StsFacetTotal *sts_facet_tally_add_range(StsFacetTally *self, guint32 value, StsThreadId thread,
                                         StsSelectionCursor *cursor, StsRange range);

/* Ends @other. */
void sts_facet_tally_merge(StsFacetTally *self, StsFacetTally *other);

/* Ends it, and returns its totals, the largest first. Those of stacks become those of their functions. */
GArray *sts_facet_tally_finish(StsFacetTally *self, const StsCapture *capture, StsFacet facet);
