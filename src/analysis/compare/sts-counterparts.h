/* Finds in one capture what has the same name in another. */
#pragma once

#include "sts-call-tree.h"

/* For each of @tree's nodes, the total of the node in @other that has the same path of names, or 0. */
gint64 *sts_compare_trees(const StsCallTree *tree, const StsCallTree *other);

/* What @filter means in another capture: the same names, and no range. */
StsFilter *sts_filter_translate(const StsFilter *filter, const StsCapture *from, const StsCapture *to);
