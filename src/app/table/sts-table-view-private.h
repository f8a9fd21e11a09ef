/* What the table view's files share.
 *
 * GtkColumnView goes blank at some tens of millions of rows, and builds widgets for two hundred however few
 * it shows. So its model has only as many items as fit, the slots, and scrolling changes what they show. */
#pragma once

#include "sts-query.h"
#include "sts-table-rows.h"
#include "sts-table-view.h"

struct _StsTableView {
  AdwBin parent_instance;
  GtkStack *stack;
  GtkColumnView *view;
  GtkSingleSelection *selection;
  GListStore *slots;
  GtkWidget *scroll_bar, *message_button;
  GtkAdjustment *scroll; /* in rows */
  GtkLabel *message;
  GMenu *menu;

  StsResultTable *table;
  StsTableRows *rows;     /* of that table; both are NULL while a message stands instead */
  StsResultTable *latest; /* the one last given, which may still be being sorted */
  char *when_empty;
  StsResultOrder order;
  StsQuery query;

  guint32 cursor; /* the selected row's position, or STS_NO_ROW */
  guint n_fitting, fit_source;
  gboolean updating; /* so that what GTK announces is not the user's doing */

  GArray *columns; /* StsResultColumn: those that the view has */
  int probed_column;
  const StsExtraColumn *extra;
  gpointer extra_owner;
  GHashTable *cells; /* each GtkListItem that is bound → its column */
};

/* sts-table-columns.c */

void sts_table_view_init_columns(StsTableView *self);
gboolean sts_table_view_has_columns_of(const StsTableView *self, const StsResultTable *table);
void sts_table_view_build_columns(StsTableView *self);

/* As a click on the column's title does. -1 only takes the arrow from the titles. */
void sts_table_view_click_title(StsTableView *self, int column);

/* NULL if it has none yet. */
GtkWidget *sts_table_view_get_slot_widget(StsTableView *self, guint slot);

/* sts-table-cursor.c */

void sts_table_view_init_cursor(StsTableView *self);
gboolean sts_table_view_focus(GtkWidget *widget, GtkDirectionType direction);
gboolean sts_table_view_grab_focus(GtkWidget *widget);

/* The position of the row in the first slot. */
guint32 sts_table_view_get_top(StsTableView *self);

/* For when the rows have changed. */
void sts_table_view_fill_slots(StsTableView *self);

/* Selects a row, and scrolls to it. */
void sts_table_view_move_cursor(StsTableView *self, guint32 position);
void sts_table_view_set_open(StsTableView *self, guint32 position, gboolean open);

/* sts-table-view.c */

void sts_table_view_sort(StsTableView *self, StsResultOrder order);
void sts_table_view_pop_up_menu(StsTableView *self, double x, double y);
