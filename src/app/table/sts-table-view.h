/* Shows a result table, flat or as a tree. It sorts in the model, off the UI thread.
 *
 * Signals, each with a row of the table's source:
 *   "row-selected", by the pointer or the keys
 *   "row-clicked", with the GdkModifierType
 *   "row-activated", by a double click or Enter */
#pragma once

#include <adwaita.h>

#include "sts-table-cursor.h"

#define STS_TYPE_TABLE_VIEW (sts_table_view_get_type())
G_DECLARE_FINAL_TYPE(StsTableView, sts_table_view, STS, TABLE_VIEW, AdwBin)

/* Both are set while there is no table. A new @column takes effect once the table's columns differ. @id names
 * a menu of menus.ui. */
void sts_table_view_set_extra_column(StsTableView *self, const StsExtraColumn *column, gpointer owner);
void sts_table_view_set_menu(StsTableView *self, const char *id);

/* Keeps the sort order, if the columns stay the same. With no rows, it shows @when_empty. */
void sts_table_view_show(StsTableView *self, StsResultTable *table, const char *when_empty);

/* Instead of any rows. With a label for @button, a button runs @action. */
void sts_table_view_show_message(StsTableView *self, const char *message, const char *button,
                                 const char *action);

/* Whether it has been sorting for long enough to show it. */
gboolean sts_table_view_is_behind(StsTableView *self);

/* For screen readers. */
void sts_table_view_set_name(StsTableView *self, const char *name);

/* The table that the rows in sight are from, as it was given and as it is sorted; NULL with none. */
StsResultTable *sts_table_view_get_table(StsTableView *self);
StsResultTable *sts_table_view_get_sorted(StsTableView *self);

/* In a tree: opens each row of @path, which starts among the outermost rows, and selects the last one. */
void sts_table_view_select_path(StsTableView *self, const guint32 *path, guint length);

/* In a tree: opens the first rows, as far as @n_levels deep. */
void sts_table_view_expand_first(StsTableView *self, guint n_levels);

/* In a small tree: opens every row. */
void sts_table_view_expand_all(StsTableView *self);

/* The first source rows from the top, as guint32, with those of open rows. */
GArray *sts_table_view_list_rows(StsTableView *self, guint32 most);
