/* What the table view's slots show. */
#pragma once

#include <gtk/gtk.h>

#include "sts-result-table.h"

typedef struct _StsTableView StsTableView;

/* A column of the owner's own widgets. */
typedef struct _StsExtraColumn {
  const char *title; /* untranslated */
  guint position;
  int width; /* 0 to take the spare room */
  GtkWidget *(*make)(void);
  void (*update)(gpointer owner, GtkWidget *widget, const StsResultTable *table, guint32 source_row);
} StsExtraColumn;

/* Its index, where the table's own columns have theirs. */
enum { STS_EXTRA_COLUMN = 1000 };

/* The position of the row in the first slot. */
guint32 sts_table_view_get_top(StsTableView *self);

/* NULL if it has none yet. */
GtkWidget *sts_table_view_get_slot_widget(StsTableView *self, guint slot);

void sts_table_view_update_cell(StsTableView *self, GtkListItem *item, guint column);

/* Shows the cells again, for when the extra column depends on more than the table. */
void sts_table_view_update(StsTableView *self);
