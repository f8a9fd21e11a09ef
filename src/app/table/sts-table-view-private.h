/* What the sheet view's files share.
 *
 * GtkColumnView goes blank at some tens of millions of rows, and builds widgets for two hundred however few
 * it shows. So its model has only as many items as fit, the slots, and scrolling changes what they show. */
#pragma once

#include "sts-query.h"
#include "sts-table-rows.h"
#include "sts-table-view.h"

struct _StsSheetView {
  AdwBin parent_instance;
  GtkStack *stack;
  GtkColumnView *view;
  GtkSingleSelection *selection;
  GListStore *slots;
  GtkWidget *scroll_bar, *message_button;
  GtkAdjustment *scroll; /* in rows */
  GtkLabel *message;
  GMenu *menu;

  StsSheet *sheet;
  StsSheetRows *rows; /* of that sheet; both are NULL while a message stands instead */
  StsSheet *latest;   /* the one last given, which may still be being sorted */
  char *when_empty;
  StsSheetOrder order;
  StsQuery query;

  guint32 cursor; /* the selected row's position, or STS_NO_ROW */
  guint n_fitting, fit_source;
  gboolean updating; /* so that what GTK announces is not the user's doing */

  GArray *columns; /* StsSheetColumn: those that the view has */
  int probed_column;
  const StsExtraColumn *extra;
  gpointer extra_owner;
  GHashTable *cells; /* each GtkListItem that is bound → its column */
};

/* sts-sheet-columns.c */

void sts_sheet_view_init_columns(StsSheetView *self);
gboolean sts_sheet_view_has_columns_of(const StsSheetView *self, const StsSheet *sheet);
void sts_sheet_view_build_columns(StsSheetView *self);

/* As a click on the column's title does. -1 only takes the arrow from the titles. */
void sts_sheet_view_click_title(StsSheetView *self, int column);

/* NULL if it has none yet. */
GtkWidget *sts_sheet_view_get_slot_widget(StsSheetView *self, guint slot);

/* sts-sheet-cursor.c */

void sts_sheet_view_init_cursor(StsSheetView *self);
gboolean sts_sheet_view_focus(GtkWidget *widget, GtkDirectionType direction);
gboolean sts_sheet_view_grab_focus(GtkWidget *widget);

/* The position of the row in the first slot. */
guint32 sts_sheet_view_get_top(StsSheetView *self);

/* For when the rows have changed. */
void sts_sheet_view_fill_slots(StsSheetView *self);

/* Selects a row, and scrolls to it. */
void sts_sheet_view_move_cursor(StsSheetView *self, guint32 position);
void sts_sheet_view_set_open(StsSheetView *self, guint32 position, gboolean open);

/* sts-sheet-view.c */

void sts_sheet_view_sort(StsSheetView *self, StsSheetOrder order);
void sts_sheet_view_pop_up_menu(StsSheetView *self, double x, double y);
