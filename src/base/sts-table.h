/* A table is a struct that starts with an StsTable, followed by one typed pointer a column.
 * Readers index the columns directly; a schema lets this file grow, reorder and free them all. */
#pragma once

#include "sts-cells.h"

#define STS_NO_ROW G_MAXUINT32

typedef struct {
  guint16 offset;
  guint8 width; /* 0 ends a schema */
  guint8 sparse;
} StsColumn;

#define STS_COLUMN(Table, name) \
  { offsetof(Table, name), sizeof *((Table *)NULL)->name, FALSE }
/* A sparse column is NULL, and costs nothing, until a cell is set to something other than 0. */
#define STS_SPARSE_COLUMN(Table, name) \
  { offsetof(Table, name), sizeof *((Table *)NULL)->name, TRUE }

#define STS_SPARSE_GET(owner, name, row) ((owner)->name ? (owner)->name[row] : 0)
#define STS_SPARSE_SET(owner, name, row, value) \
  G_STMT_START { \
    if (!(owner)->name && (value) != 0) \
      (owner)->name = sts_cells_new0((owner)->table.capacity, sizeof *(owner)->name); \
    if ((owner)->name) \
      (owner)->name[row] = (value); \
  } \
  G_STMT_END

typedef struct {
  const StsColumn *schema;
  guint32 n_rows, capacity;
  gboolean borrowed; /* the columns lie in a mapped file, so rows cannot be added, changed or reordered */
  gboolean summaries_borrowed; /* so do the zoom summaries of its rows, which sealing then leaves alone */
} StsTable;

void sts_table_grow(StsTable *self);

/* Makes room for @n_more rows at once. */
void sts_table_reserve(StsTable *self, guint32 n_more);

/* For tables that can be nearly all of a capture: more copying, but at most an eighth is left unused. */
void sts_table_grow_slowly(StsTable *self);

/* Adds a row and returns its index. The caller sets every cell that is not sparse. */
static inline guint32 sts_table_append(StsTable *self) {
  if (G_UNLIKELY(self->n_rows == self->capacity))
    sts_table_grow(self);
  return self->n_rows++;
}

/* Keeps only the given rows, in the given order. */
void sts_table_keep(StsTable *self, const guint32 *rows, guint32 n_rows);

/* Gives back the room that was reserved for further rows. */
void sts_table_trim(StsTable *self);

void sts_table_clear(StsTable *self);
