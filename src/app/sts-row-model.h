/* A sheet's rows as a GListModel. An item is made only when a view asks for it. */
#pragma once

#include <gio/gio.h>

#include "sts-sheet.h"

/* GtkColumnView goes blank at some tens of millions of rows. */
#define STS_MAX_SHOWN_ROWS 10000000

#define STS_TYPE_ROW (sts_row_get_type())
G_DECLARE_FINAL_TYPE(StsRow, sts_row, STS, ROW, GObject)

struct _StsRow {
  GObject parent_instance;
  StsSheet *sheet;
  guint32 source_row;
};

#define STS_TYPE_ROW_MODEL (sts_row_model_get_type())
G_DECLARE_FINAL_TYPE(StsRowModel, sts_row_model, STS, ROW_MODEL, GObject)

GListModel *sts_row_model_new(StsSheet *sheet);
