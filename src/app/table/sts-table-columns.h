/* The table view's columns: their titles, which sort, and their cells' widgets. */
#pragma once

#include "sts-table-cells.h"
#include "sts-table-rows.h"

gboolean sts_table_view_has_columns_of(const StsTableView *self, const StsResultTable *table);
void sts_table_view_build_columns(StsTableView *self);

/* As a click on the column's title does. -1 only takes the arrow from the titles. */
void sts_table_view_click_title(StsTableView *self, int column);

/* For when the titles' @sorter has changed. Returns whether the rows are to be sorted, in @order. */
gboolean sts_table_view_read_sorter(StsTableView *self, GtkSorter *sorter, StsResultOrder *order);
