/* The rows that a table shows of a sheet, from the top: sorted, and in a tree with those of every open row
 * after it. Its size follows the number of open rows, not of all rows. */
#pragma once

#include "sts-result-table.h"

typedef struct _StsSheetRows StsSheetRows;

typedef struct {
  int column; /* -1 for the sheet's own order */
  gboolean descending;
} StsSheetOrder;

typedef struct {
  guint32 source_row; /* STS_NO_ROW past the end */
  guint depth;
  gboolean has_children, is_open;
} StsSheetRow;

/* With a column, this takes as long as sorting does, so that opening a row never will. */
StsSheetRows *sts_sheet_rows_new(StsSheet *sheet, StsSheetOrder order, StsQueryContext *context,
                                 GError **error);
void sts_sheet_rows_free(StsSheetRows *self);

/* The outermost rows, in their order. */
StsSheet *sts_sheet_rows_get_sorted(const StsSheetRows *self);

guint32 sts_sheet_rows_count(const StsSheetRows *self);
StsSheetRow sts_sheet_rows_get(const StsSheetRows *self, guint32 position);
void sts_sheet_rows_set_open(StsSheetRows *self, guint32 position, gboolean open);

/* Each gives a position, or STS_NO_ROW. As a parent, that stands for what is above the outermost rows. */
guint32 sts_sheet_rows_find_parent(const StsSheetRows *self, guint32 position);
guint32 sts_sheet_rows_find_child(const StsSheetRows *self, guint32 parent, guint32 source_row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsSheetRows, sts_sheet_rows_free)
