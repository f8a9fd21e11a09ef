/* The panes that the workspace's template names, or that its actions call. A tab needs only its row in
 * sts-tabs.c. */
#pragma once

#include "sts-table-pane.h"

/* The chips of the filters in force, and the legend. */
#define STS_TYPE_FILTER_BAR (sts_filter_bar_get_type())
G_DECLARE_FINAL_TYPE(StsFilterBar, sts_filter_bar, STS, FILTER_BAR, StsPane)

/* The slow queries, with their progress. */
#define STS_TYPE_ACTIVITY_LIST (sts_activity_list_get_type())
G_DECLARE_FINAL_TYPE(StsActivityList, sts_activity_list, STS, ACTIVITY_LIST, StsPane)

void sts_activity_list_stop_all(StsActivityList *self);

#define STS_TYPE_DETAILS_PANE (sts_details_pane_get_type())
G_DECLARE_FINAL_TYPE(StsDetailsPane, sts_details_pane, STS, DETAILS_PANE, StsPane)

#define STS_TYPE_FILTERS_PANE (sts_filters_pane_get_type())
G_DECLARE_FINAL_TYPE(StsFiltersPane, sts_filters_pane, STS, FILTERS_PANE, StsPane)

G_DECLARE_FINAL_TYPE(StsRangeDetails, sts_range_details, STS, RANGE_DETAILS, StsTablePane)

/* Shows a list, as in sts-list.h, until the selection changes or the user dismisses it. */
void sts_range_details_show_instances(StsRangeDetails *self, StsResultTable *list, StsItemType type,
                                      const char *title);

G_DECLARE_FINAL_TYPE(StsCallTreePane, sts_call_tree_pane, STS, CALL_TREE_PANE, StsTablePane)

void sts_call_tree_pane_show_samples(StsCallTreePane *self);

/* Search, and Next Longest Stall. */
#define STS_TYPE_SEARCH_PANE (sts_search_pane_get_type())
G_DECLARE_FINAL_TYPE(StsSearchPane, sts_search_pane, STS, SEARCH_PANE, StsPane)

void sts_search_pane_open(StsSearchPane *self);
void sts_search_pane_step(StsSearchPane *self, int direction);
void sts_search_pane_step_longest(StsSearchPane *self, int direction);
