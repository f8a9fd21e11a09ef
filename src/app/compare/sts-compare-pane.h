/* Compare: what has changed between the two captures of a timeline pair, under the filters and in the chosen
 * range. */
#pragma once

#include "sts-table-pane.h"
#include "sts-timeline-pair.h"

#define STS_TYPE_COMPARE_PANE (sts_compare_pane_get_type())
G_DECLARE_FINAL_TYPE(StsComparePane, sts_compare_pane, STS, COMPARE_PANE, StsTablePane)

/* Before it is bound. */
void sts_compare_pane_set_pair(StsComparePane *self, StsTimelinePair *pair);
