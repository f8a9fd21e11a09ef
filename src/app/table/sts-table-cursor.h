/* Which of the table view's rows are in sight and which is selected, by the pointer and the keys. */
#pragma once

#include "sts-table-cells.h"

/* A row of the source, or STS_NO_ROW. */
guint32 sts_table_view_get_selected(StsTableView *self);

/* Takes the focus, and selects the first row in sight unless one is selected. */
void sts_table_view_select_any(StsTableView *self);

/* The rest are for the table view itself. */

void sts_table_view_init_cursor(StsTableView *self);
gboolean sts_table_view_focus(GtkWidget *widget, GtkDirectionType direction);
gboolean sts_table_view_grab_focus(GtkWidget *widget);

/* For when the rows have changed. */
void sts_table_view_fill_slots(StsTableView *self);

/* Selects a row, and scrolls to it. */
void sts_table_view_move_cursor(StsTableView *self, guint32 position);
void sts_table_view_set_open(StsTableView *self, guint32 position, gboolean open);
