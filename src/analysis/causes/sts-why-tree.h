/* Why as a short tree: who waits, and under each wait what was waited for. */
#pragma once

#include "sts-links.h"
#include "sts-result-table.h"

typedef struct {
  guint depth;
  StsTime time;
  char *label;
  StsLink link; /* of its costliest chain's longest stretch; with no element in a row that sums others up */
} StsWhyRow;

/* A new array of StsWhyRow from a table of causes, each row before those under it. The rows of depth 0 add up
 * to the table's total: idle waits are one of them, and so is the long tail. */
GArray *sts_why_tree_new(const StsResultTable *causes);

/* The same with idle waits followed like any other, for the time of one stall or span. */
GArray *sts_why_tree_new_unfolded(const StsResultTable *causes);

/* A line for each row, with its time and its share of @total. */
char *sts_why_tree_to_text(const GArray *rows, StsTime total);

/* The category whose look @link has. */
StsCategory sts_link_get_category(const StsCapture *capture, const StsLink *link);
