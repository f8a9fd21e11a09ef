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
} StsResultColumn;

typedef StsValue (*StsResultCellFunc)(gconstpointer source, guint32 row, guint column);

/* A label that says more than the cell's value, or NULL for the value's own. */
typedef char *(*StsResultLabelFunc)(gconstpointer source, guint32 row, guint column);

/* Gives the number of a row's children, which are the source's rows from @first on. */
typedef guint32 (*StsResultChildrenFunc)(gconstpointer source, guint32 row, guint32 *first);

/* Immutable and reference counted. */
typedef struct {
  StsCapture *capture;
  GArray *columns; /* StsResultColumn */
  guint32 n_rows;

  /* Optional; whoever makes the table sets them at once. */
  StsCapture *second_capture; /* of a comparison; owned */
  StsResultLabelFunc label;
  StsResultChildrenFunc children;

  /* Private. */
  StsResultCellFunc cell;
  gpointer source;
  GDestroyNotify free_source;
  guint32 *order;  /* the source's row for each row; NULL if they are the same */
  gpointer parent; /* the table that owns the source */
} StsResultTable;

/* Takes @source, and copies @columns. */
StsResultTable *sts_result_table_new(StsCapture *capture, const StsResultColumn *columns, guint n_columns,
                                     guint32 n_rows, StsResultCellFunc cell, gpointer source,
                                     GDestroyNotify free_source);
StsResultTable *sts_result_table_ref(StsResultTable *self);
void sts_result_table_unref(StsResultTable *self);

/* A table of @n_rows of @self's rows, which it takes. */
StsResultTable *sts_result_table_pick(StsResultTable *self, guint32 *rows, guint32 n_rows);

/* In a table that is a tree: the children of a row of the source. */
StsResultTable *sts_result_table_list_children(StsResultTable *self, guint32 source_row);

/* A cell of a row of the source, for people. */
char *sts_result_table_label(const StsResultTable *self, guint32 source_row, guint column);

/* A stable sort, with nulls last. */
StsResultTable *sts_result_table_sort(StsResultTable *self, guint column, gboolean descending,
                                      StsQueryContext *context, GError **error);

/* The first @n_rows rows. */
StsResultTable *sts_result_table_head(StsResultTable *self, guint32 n_rows);

/* The column called @name, with or without its "_ns"; else -1. */
int sts_result_table_find_column(const StsResultTable *self, const char *name);

static inline const StsResultColumn *sts_result_table_column(const StsResultTable *self, guint column) {
  return &g_array_index(self->columns, StsResultColumn, column);
}

static inline gboolean sts_result_table_column_is_data(const StsResultColumn *column) {
  return column->name && !g_str_has_suffix(column->name, ".");
}

static inline guint32 sts_result_table_source_row(const StsResultTable *self, guint32 row) {
  return self->order ? self->order[row] : row;
}

static inline StsValue sts_result_table_get(const StsResultTable *self, guint32 row, guint column) {
  return self->cell(self->source, sts_result_table_source_row(self, row), column);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsResultTable, sts_result_table_unref)
