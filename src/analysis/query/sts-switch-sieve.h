/* Tells which of a core's rows are switches that meet a selection. */
#pragma once

#include "sts-selection.h"

/* Whether only their time and their core decide which switches are selected. */
static inline gboolean sts_list_has_every_switch(const StsSelection *selection) {
  return !sts_selection_is_of_program(selection) &&
         !(sts_filter_get_active(selection->filter) & ~STS_FACET_BIT(STS_FACET_CORE));
}

/* For one thread to use. It starts as {selection, backdrop}; the latter is without the facets about runs and
 * stalls. */
typedef struct {
  const StsSelection *selection, *backdrop;
  StsIntervalCursor *cursors; /* one a thread, into the backdrop; zeroed until it is used */
} StsSwitchSieve;

void sts_switch_sieve_clear(StsSwitchSieve *self);

/* The rows [first, end) of core @number that lie in @range; none if the filter leaves the core out. */
void sts_switch_sieve_find_rows(const StsSwitchSieve *self, guint number, StsRange range, guint32 *first,
                                guint32 *end);

/* Sets @batch to the selected switches among the first STS_BATCH_ROWS of such rows. */
void sts_switch_sieve_fill(StsSwitchSieve *self, guint number, guint32 first, guint32 end,
                           StsRunBatch *batch);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsSwitchSieve, sts_switch_sieve_clear)
