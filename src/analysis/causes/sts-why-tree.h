/* Why as a short tree: who waits, and under each wait what was waited for. */
#pragma once

#include "sts-result-table.h"

typedef struct {
  guint depth;
  StsTime time;
  char *label;
} StsWhyRow;

/* A new array of StsWhyRow from a table of causes, each row before those under it. The rows of depth 0 add up
 * to the table's total: idle waits are one of them, and so is the long tail. */
GArray *sts_why_tree_new(const StsResultTable *causes);
