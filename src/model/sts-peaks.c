#include "sts-peaks.h"

enum { FANOUT = 16 };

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

void sts_peaks_init(StsPeaks *self, StsPeakValueFunc value, gconstpointer table, guint32 n_rows) {
  *self = (StsPeaks){.value = value, .table = table};
  for (guint32 level = 0, n_blocks = n_rows / FANOUT; n_blocks > 0; level++, n_blocks /= FANOUT) {
    self->levels[level] = g_new(guint32, n_blocks);
    for (guint32 block = 0; block < n_blocks; block++) {
      guint32 first = block * FANOUT;
      Peak best = {level == 0 ? first : self->levels[level - 1][first], -G_MAXDOUBLE};
      scan(self, level, first, first + FANOUT, &best);
      self->levels[level][block] = best.row;
    }
  }
}

void sts_peaks_clear(StsPeaks *self) {
  for (guint level = 0; level < STS_PEAKS_MAX_LEVELS; level++)
    g_clear_pointer(&self->levels[level], g_free);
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
