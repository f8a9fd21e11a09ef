/* The fields that the table view's files share.
 *
 * GtkColumnView goes blank at some tens of millions of rows, and builds widgets for two hundred however few
 * it shows. So its model has only as many items as fit, the slots, and scrolling changes what they show. */
#pragma once

#include <adwaita.h>

#include "sts-query.h"
#include "sts-table-rows.h"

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
  const struct _StsExtraColumn *extra;
  gpointer extra_owner;
  GHashTable *cells; /* each GtkListItem that is bound → its column */
};
