#include "sts-native-cells.h"

/* A value is sound if it lies in [low, high], or in the range of those that stand for no value. */
typedef struct {
  gint64 low, high, first_special, last_special;
} Bounds;

static gint64 count_terms(const StsTerm *terms) {
  gint64 n_terms = 0;

  while (terms[n_terms].name)
    n_terms++;
  return n_terms;
}

static Bounds find_bounds(const StsCapture *capture, const StsNativeField *field) {
  switch (field->cell) {
  case STS_CELL_TIME:
    return (Bounds){capture->range.start, capture->range.end, 1, 0};
  case STS_CELL_TIME_OR_NONE:
    return (Bounds){0, STS_TIME_LIMIT - 1, STS_NO_TIME, STS_NO_TIME};
  case STS_CELL_AMOUNT:
    return (Bounds){0, STS_TIME_LIMIT - 1, 1, 0};
  case STS_CELL_BOOLEAN:
    return (Bounds){0, 1, 1, 0};
  case STS_CELL_STRING:
    return (Bounds){0, (gint64)sts_strings_count(capture->strings) - 1, 1, 0};
  case STS_CELL_THREAD:
    return (Bounds){0, (gint64)capture->threads->len - 1, STS_INTERRUPT, STS_NO_THREAD};
  case STS_CELL_PROCESS:
    return (Bounds){0, (gint64)capture->processes->len - 1, STS_NO_PROCESS, STS_NO_PROCESS};
  case STS_CELL_CORE:
    return (Bounds){0, (gint64)capture->cores->len - 1, STS_NO_CORE, STS_NO_CORE};
  case STS_CELL_STACK:
    return (Bounds){0, (gint64)capture->stacks.table.n_rows - 1, 1, 0};
  case STS_CELL_RESOURCE:
    return (Bounds){0, (gint64)capture->resources->len - 1, 1, 0};
  case STS_CELL_ARGUMENTS:
    return (Bounds){0, (gint64)capture->arguments.size - 1, 1, 0};
  case STS_CELL_TERM:
    return (Bounds){0, count_terms(field->terms) - 1, 1, 0};
  case STS_CELL_NUMBER:
  case STS_CELL_NAME:
    break;
  }
  g_assert_not_reached();
}

/* Its top bit is set unless @value is one of the @count from @low on. Older processors cannot compare several
 * 64-bit numbers at once, but can do this. */
static inline guint64 find_excess(guint64 value, guint64 low, guint64 count) {
  return (value - low) | (count - 1 - (value - low));
}

static inline guint64 find_excesses(const guint8 *cells, gsize n_cells, gsize width, Bounds bounds) {
  guint64 n_usual = MAX(bounds.high - bounds.low + 1, 0);
  guint64 n_special = bounds.last_special - bounds.first_special + 1, excess = 0;

  for (gsize i = 0; i < n_cells; i++) {
    guint64 value = width == 8   ? ((const guint64 *)(gconstpointer)cells)[i]
                    : width == 4 ? ((const guint32 *)(gconstpointer)cells)[i]
                    : width == 2 ? ((const guint16 *)(gconstpointer)cells)[i]
                                 : cells[i];
    excess |= find_excess(value, bounds.low, n_usual) & find_excess(value, bounds.first_special, n_special);
  }
  return excess;
}

static inline gboolean are_within(const guint8 *cells, guint32 n_cells, gsize width, Bounds bounds) {
  enum { STRETCH = 32 }; /* a loop of a fixed length becomes vector code */
  guint64 excess = 0;

  for (; n_cells >= STRETCH; n_cells -= STRETCH, cells += STRETCH * width)
    excess |= find_excesses(cells, STRETCH, width, bounds);
  return (excess | find_excesses(cells, n_cells, width, bounds)) >> 63 == 0;
}

gboolean sts_native_check_cells(const StsCapture *capture, const StsNativeField *field, gconstpointer cells,
                                guint32 n_cells) {
  /* The reader has looked up the names. */
  if (!cells || field->cell == STS_CELL_NUMBER || field->cell == STS_CELL_NAME)
    return TRUE;
  Bounds bounds = find_bounds(capture, field);
  /* With a constant width, each loop is a plain one over its type. */
  return field->width == 8   ? are_within(cells, n_cells, 8, bounds)
         : field->width == 4 ? are_within(cells, n_cells, 4, bounds)
         : field->width == 2 ? are_within(cells, n_cells, 2, bounds)
                             : are_within(cells, n_cells, 1, bounds);
}
