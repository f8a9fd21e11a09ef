/* A lazy table: columns, a number of rows, and a function that gives any cell. The window's tables and
 * the command line's output are all views of one, so they sort and export alike. */
#pragma once

#include "sts-query-context.h"
#include "sts-value.h"

typedef struct {
  /* In JSON and CSV, where "from.tid" is a member of the object "from". NULL leaves it out of both. A
   * name that ends in a dot is no cell: where its value is null, that whole object is. */
  const char *name;
  const char *label; /* untranslated; NULL leaves it out of tables for people */
  StsValueType type;
} StsSheetColumn;

typedef StsValue (*StsSheetCellFunc)(gconstpointer source, guint32 row, guint column);

/* A label that says more than the cell's value, or NULL for the value's own. */
typedef char *(*StsSheetLabelFunc)(gconstpointer source, guint32 row, guint column);

/* Gives the number of a row's children, which are the source's rows from @first on. */
typedef guint32 (*StsSheetChildrenFunc)(gconstpointer source, guint32 row, guint32 *first);

/* Immutable and reference counted. */
typedef struct {
  StsCapture *capture;
  GArray *columns; /* StsSheetColumn */
  guint32 n_rows;

  /* Optional; whoever makes the sheet sets them at once. */
  StsCapture *second_capture; /* of a comparison; owned */
  StsSheetLabelFunc label;
  StsSheetChildrenFunc children;

  /* Private. */
  StsSheetCellFunc cell;
  gpointer source;
  GDestroyNotify free_source;
  guint32 *order;  /* the source's row for each row; NULL if they are the same */
  gpointer parent; /* the sheet that owns the source */
} StsSheet;

/* Takes @source, and copies @columns. */
StsSheet *sts_sheet_new(StsCapture *capture, const StsSheetColumn *columns, guint n_columns, guint32 n_rows,
                        StsSheetCellFunc cell, gpointer source, GDestroyNotify free_source);
StsSheet *sts_sheet_ref(StsSheet *self);
void sts_sheet_unref(StsSheet *self);

/* A sheet of @n_rows of @self's rows, which it takes. */
StsSheet *sts_sheet_pick(StsSheet *self, guint32 *rows, guint32 n_rows);

/* In a sheet that is a tree: the children of a row of the source. */
StsSheet *sts_sheet_list_children(StsSheet *self, guint32 source_row);

/* A cell of a row of the source, for people. */
char *sts_sheet_label(const StsSheet *self, guint32 source_row, guint column);

/* A stable sort, with nulls last. */
StsSheet *sts_sheet_sort(StsSheet *self, guint column, gboolean descending, StsQueryContext *context,
                         GError **error);

/* The first @n_rows rows. */
StsSheet *sts_sheet_head(StsSheet *self, guint32 n_rows);

/* The column called @name, with or without its "_ns"; else -1. */
int sts_sheet_find_column(const StsSheet *self, const char *name);

static inline const StsSheetColumn *sts_sheet_column(const StsSheet *self, guint column) {
  return &g_array_index(self->columns, StsSheetColumn, column);
}

static inline gboolean sts_sheet_column_is_data(const StsSheetColumn *column) {
  return column->name && !g_str_has_suffix(column->name, ".");
}

static inline guint32 sts_sheet_source_row(const StsSheet *self, guint32 row) {
  return self->order ? self->order[row] : row;
}

static inline StsValue sts_sheet_get(const StsSheet *self, guint32 row, guint column) {
  return self->cell(self->source, sts_sheet_source_row(self, row), column);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsSheet, sts_sheet_unref)
