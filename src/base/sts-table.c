#include "sts-table.h"

/* Up to this capacity, the columns that are not sparse share one allocation, which the first of them begins.
 * A capture can have thousands of such tables, and each call of the allocator waits for memory. */
enum { MAX_SHARING_ROWS = 1024, ALIGNMENT = 8 };

/* Between two of them, so that AddressSanitizer still sees an overrun. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { RED_ZONE = 2 * ALIGNMENT };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start))
enum { RED_ZONE = 0 };
#endif

static guint8 **column_data(StsTable *self, const StsColumn *column) {
  return &G_STRUCT_MEMBER(guint8 *, self, column->offset);
}

static gboolean is_shared(const StsColumn *column, guint32 capacity) {
  return !column->sparse && capacity > 0 && capacity <= MAX_SHARING_ROWS;
}

static gsize measure_share(const StsColumn *column, guint32 capacity) {
  return is_shared(column, capacity)
             ? ((gsize)capacity * column->width + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT + RED_ZONE
             : 0;
}

static guint8 *new_shared(const StsColumn *schema, guint32 capacity) {
  gsize size = 0;

  for (const StsColumn *column = schema; column->width; column++)
    size += measure_share(column, capacity);
  return sts_cells_new(size, 1);
}

static guint8 *take_share(guint8 **rest, const StsColumn *column, guint32 capacity) {
  guint8 *cells = *rest, *end = cells + (gsize)capacity * column->width;

  *rest += measure_share(column, capacity);
  ASAN_POISON_MEMORY_REGION(end, *rest - end);
  return cells;
}

static inline void gather(guint8 *to, const guint8 *from, const guint32 *rows, guint32 n_rows, gsize width) {
  for (gsize i = 0; i < n_rows; i++)
    memcpy(to + i * width, from + rows[i] * width, width);
}

/* Takes @rows of @from, or else its first. With a constant width, copying a cell takes no call. */
static void copy_cells(guint8 *to, const guint8 *from, const guint32 *rows, guint32 n_rows, gsize width) {
  if (n_rows == 0)
    return;
  if (!rows)
    memcpy(to, from, n_rows * width);
  else if (width == 8)
    gather(to, from, rows, n_rows, 8);
  else if (width == 4)
    gather(to, from, rows, n_rows, 4);
  else if (width == 1)
    gather(to, from, rows, n_rows, 1);
  else
    gather(to, from, rows, n_rows, width);
}

/* With @rows, the table is made of those. */
static void reshape(StsTable *self, guint32 capacity, const guint32 *rows) {
  guint32 n_copied = rows ? capacity : MIN(capacity, self->capacity);
  guint8 *shared = new_shared(self->schema, capacity), *outgrown = NULL;

  for (const StsColumn *column = self->schema; column->width; column++) {
    guint8 **data = column_data(self, column), *old = *data;
    gboolean was_shared = is_shared(column, self->capacity);

    if (column->sparse && !old)
      continue;
    if (rows || was_shared || is_shared(column, capacity)) {
      *data = is_shared(column, capacity) ? take_share(&shared, column, capacity)
                                          : sts_cells_new(capacity, column->width);
      copy_cells(*data, old, rows, n_copied, column->width);
      ASAN_UNPOISON_MEMORY_REGION(old, measure_share(column, self->capacity));
      if (!was_shared)
        sts_cells_free(old);
      else if (!outgrown)
        outgrown = old;
    } else {
      *data = sts_cells_resize(old, capacity, column->width);
    }
    if (column->sparse && capacity > n_copied)
      memset(*data + (gsize)n_copied * column->width, 0, (gsize)(capacity - n_copied) * column->width);
  }
  sts_cells_free(outgrown);
  self->capacity = capacity;
}

static void resize(StsTable *self, guint32 capacity) {
  if (!self->borrowed && capacity != self->capacity)
    reshape(self, capacity, NULL);
}

static void grow(StsTable *self, guint32 n_more) {
  guint64 capacity = (guint64)self->capacity + n_more + 4;

  g_assert(!self->borrowed && self->capacity < STS_NO_ROW - 1);
  resize(self, MIN(capacity, STS_NO_ROW - 1));
}

void sts_table_grow(StsTable *self) {
  grow(self, self->capacity / 2);
}

void sts_table_reserve(StsTable *self, guint32 n_more) {
  if (self->capacity - self->n_rows < n_more)
    grow(self, MAX(n_more - (self->capacity - self->n_rows), self->capacity / 2));
  g_assert(self->capacity - self->n_rows >= n_more);
}

void sts_table_grow_slowly(StsTable *self) {
  grow(self, self->capacity / 8);
}

void sts_table_keep(StsTable *self, const guint32 *rows, guint32 n_rows) {
  g_assert(!self->borrowed);
  reshape(self, n_rows, rows);
  self->n_rows = n_rows;
}

void sts_table_trim(StsTable *self) {
  resize(self, self->n_rows);
}

void sts_table_clear(StsTable *self) {
  self->n_rows = 0;
  if (!self->borrowed)
    reshape(self, 0, NULL);
}
