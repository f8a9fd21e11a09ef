#include "sts-table.h"

static guint8 **column_data(StsTable *self, const StsColumn *column) {
  return &G_STRUCT_MEMBER(guint8 *, self, column->offset);
}

static void resize(StsTable *self, guint32 capacity) {
  if (self->borrowed)
    return;
  for (const StsColumn *column = self->schema; column->width; column++) {
    guint8 **data = column_data(self, column);
    if (column->sparse && !*data)
      continue;
    *data = sts_cells_resize(*data, capacity, column->width);
    if (column->sparse && capacity > self->capacity)
      memset(*data + (gsize)self->capacity * column->width, 0,
             (gsize)(capacity - self->capacity) * column->width);
  }
  self->capacity = capacity;
}

static void grow(StsTable *self, guint32 n_more) {
  guint64 capacity = (guint64)self->capacity + n_more + 4;

  g_assert(!self->borrowed && self->capacity < STS_NO_ROW - 1);
  resize(self, MIN(capacity, STS_NO_ROW - 1));
}

void sts_table_grow(StsTable *self) {
  grow(self, self->capacity / 2);
}

void sts_table_grow_slowly(StsTable *self) {
  grow(self, self->capacity / 8);
}

static inline void gather(guint8 *to, const guint8 *from, const guint32 *rows, guint32 n_rows, gsize width) {
  for (gsize i = 0; i < n_rows; i++)
    memcpy(to + i * width, from + rows[i] * width, width);
}

void sts_table_keep(StsTable *self, const guint32 *rows, guint32 n_rows) {
  g_assert(!self->borrowed);
  for (const StsColumn *column = self->schema; column->width; column++) {
    guint8 **data = column_data(self, column);
    if (!*data)
      continue;
    guint8 *kept = sts_cells_new(n_rows, column->width);
    /* With a constant width, copying a cell takes no call. */
    if (column->width == 8)
      gather(kept, *data, rows, n_rows, 8);
    else if (column->width == 4)
      gather(kept, *data, rows, n_rows, 4);
    else if (column->width == 1)
      gather(kept, *data, rows, n_rows, 1);
    else
      gather(kept, *data, rows, n_rows, column->width);
    sts_cells_free(*data);
    *data = kept;
  }
  self->n_rows = self->capacity = n_rows;
}

void sts_table_trim(StsTable *self) {
  resize(self, self->n_rows);
}

void sts_table_clear(StsTable *self) {
  self->n_rows = 0;
  resize(self, 0);
}
