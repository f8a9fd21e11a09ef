/* The rows that the view shows of a table, from the top: sorted, and in a tree with those of every open row
 * after it. Its size follows the number of open rows, not of all rows. */
#pragma once

#include "sts-result-table.h"

typedef struct _StsTableRows StsTableRows;

typedef struct {
  int column; /* -1 for the table's own order */
  gboolean descending;
} StsResultOrder;

typedef struct {
  guint32 source_row; /* STS_NO_ROW past the end */
  guint depth;
  gboolean has_children, is_open;
} StsTableRow;

/* With a column, this takes as long as sorting does, so that opening a row never will. */
StsTableRows *sts_table_rows_new(StsResultTable *table, StsResultOrder order, StsQueryContext *context,
                                 GError **error);
void sts_table_rows_free(StsTableRows *self);

/* The outermost rows, in their order. */
StsResultTable *sts_table_rows_get_sorted(const StsTableRows *self);

guint32 sts_table_rows_count(const StsTableRows *self);
StsTableRow sts_table_rows_get(const StsTableRows *self, guint32 position);
void sts_table_rows_set_open(StsTableRows *self, guint32 position, gboolean open);

/* Each gives a position, or STS_NO_ROW. As a parent, that stands for what is above the outermost rows. */
guint32 sts_table_rows_find_parent(const StsTableRows *self, guint32 position);
guint32 sts_table_rows_find_child(const StsTableRows *self, guint32 parent, guint32 source_row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsTableRows, sts_table_rows_free)
