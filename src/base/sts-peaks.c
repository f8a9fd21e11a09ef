#include "sts-peaks.h"

#include "sts-cells.h"

enum { FANOUT = STS_PEAKS_FANOUT };

typedef struct {
  guint32 row;
  double value;
} Peak;

/* Level 0 is the rows themselves. */
static void scan(const StsPeaks *self, guint level, guint32 first, guint32 end, Peak *best) {
  for (guint32 i = first; i < end; i++) {
    guint32 row = level == 0 ? i : self->levels[level - 1][i];
    double value = self->value(self->table, row);
    if (value > best->value)
      *best = (Peak){row, value};
  }
}

static guint32 find_block_peak(const StsPeaks *self, guint level, guint32 block) {
  guint32 first = block * FANOUT;
  Peak best = {level == 0 ? first : self->levels[level - 1][first], -G_MAXDOUBLE};

  scan(self, level, first, first + FANOUT, &best);
  return best.row;
}

gsize sts_peaks_count_cells(guint32 n_rows) {
  gsize n_cells = 0;

  for (guint32 n_blocks = n_rows / FANOUT; n_blocks > 0; n_blocks /= FANOUT)
    n_cells += n_blocks;
  return n_cells;
}

void sts_peaks_borrow(StsPeaks *self, StsPeakValueFunc value, gconstpointer table, guint32 n_rows) {
  guint32 *cells = self->cells;

  *self = (StsPeaks){.value = value, .table = table, .n_rows = n_rows, .cells = cells};
  for (guint32 level = 0, n_blocks = n_rows / FANOUT; n_blocks > 0; level++, n_blocks /= FANOUT) {
    self->levels[level] = cells;
    cells += n_blocks;
  }
}

void sts_peaks_init(StsPeaks *self, StsPeakValueFunc value, gconstpointer table, guint32 n_rows) {
  self->cells = sts_cells_new(sts_peaks_count_cells(n_rows), sizeof *self->cells);
  sts_peaks_borrow(self, value, table, n_rows);
  self->owns_cells = TRUE;
  for (guint32 level = 0, n_blocks = n_rows / FANOUT; n_blocks > 0; level++, n_blocks /= FANOUT)
    for (guint32 block = 0; block < n_blocks; block++)
      self->levels[level][block] = find_block_peak(self, level, block);
}

/* From the bottom up, so that only rows that were found right are looked up. */
gboolean sts_peaks_check(const StsPeaks *self) {
  for (guint32 level = 0, n_blocks = self->n_rows / FANOUT; n_blocks > 0; level++, n_blocks /= FANOUT)
    for (guint32 block = 0; block < n_blocks; block++)
      if (self->levels[level][block] != find_block_peak(self, level, block))
        return FALSE;
  return TRUE;
}

void sts_peaks_clear(StsPeaks *self) {
  if (self->owns_cells)
    sts_cells_free(self->cells);
  *self = (StsPeaks){0};
}

guint32 sts_peaks_find(const StsPeaks *self, guint32 first, guint32 end) {
  Peak best = {first, -G_MAXDOUBLE};

  for (guint level = 0; first < end; level++) {
    guint32 first_block = first / FANOUT + (first % FANOUT != 0), end_block = end / FANOUT;
    if (first_block >= end_block) {
      scan(self, level, first, end, &best);
      break;
    }
    scan(self, level, first, first_block * FANOUT, &best);
    scan(self, level, end_block * FANOUT, end, &best);
    first = first_block;
    end = end_block;
  }
  return best.row;
}
