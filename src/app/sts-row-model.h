/* A sheet's rows as a GListModel. An item is made only when a view asks for it. */
#pragma once

#include <gio/gio.h>

#include "sts-sheet.h"

/* GtkColumnView goes blank at some tens of millions of rows. */
#define STS_MAX_SHOWN_ROWS 10000000

#define STS_TYPE_ROW_MODEL (sts_row_model_get_type())
G_DECLARE_FINAL_TYPE(StsRowModel, sts_row_model, STS, ROW_MODEL, GObject)

GListModel *sts_row_model_new(StsSheet *sheet);

/* An item stands for a position, so this announces only the change in their number: the caller must show
 * the remaining ones again. A new model would have GTK build every row's widgets anew, and announcing a
 * change of all rows would have it fetch every one. */
void sts_row_model_set_sheet(StsRowModel *self, StsSheet *sheet);

#define STS_TYPE_ROW (sts_row_get_type())
G_DECLARE_FINAL_TYPE(StsRow, sts_row, STS, ROW, GObject)

typedef struct {
  StsSheet *sheet;    /* the model holds it */
  guint32 source_row; /* STS_NO_ROW if the sheet no longer reaches this far */
} StsRowRef;

StsRowRef sts_row_get(StsRow *self);
