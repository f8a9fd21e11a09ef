/* The tree of Why as a table whose rows unfold. */
#pragma once

#include "sts-why-tree.h"

/* Takes @rows, which are the tree of @causes. */
StsResultTable *sts_why_tree_table_new(StsResultTable *causes, GArray *rows);

/* These live as long as @table. */
const StsWhyRow *sts_why_tree_table_get(const StsResultTable *table, guint32 source_row);
const GArray *sts_why_tree_table_get_rows(const StsResultTable *table);
StsResultTable *sts_why_tree_table_get_causes(const StsResultTable *table);
