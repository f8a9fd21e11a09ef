/* A zoom summary of extremes: finds the row with the greatest value in any range of rows, in
 * logarithmic time and at a quarter of a byte a row. */
#pragma once

#include <glib.h>

typedef double (*StsPeakValueFunc)(gconstpointer table, guint32 row);

enum { STS_PEAKS_FANOUT = 16, STS_PEAKS_MAX_LEVELS = 8 };

typedef struct {
  StsPeakValueFunc value;
  gconstpointer table;
  guint32 n_rows;
  gboolean owns_cells;
  guint32 *cells; /* the levels, one after the other */
  /* levels[k][i] is the greatest row among the 16^(k+1) rows of block i. */
  guint32 *levels[STS_PEAKS_MAX_LEVELS];
} StsPeaks;

/* @table must outlive the summary, and not change. */
void sts_peaks_init(StsPeaks *self, StsPeakValueFunc value, gconstpointer table, guint32 n_rows);
void sts_peaks_clear(StsPeaks *self);

gsize sts_peaks_count_cells(guint32 n_rows);

/* Like sts_peaks_init(), for a summary whose cells are already set, to memory that outlives it. */
void sts_peaks_borrow(StsPeaks *self, StsPeakValueFunc value, gconstpointer table, guint32 n_rows);

/* Whether the cells are those that sts_peaks_init() makes. */
gboolean sts_peaks_check(const StsPeaks *self);

/* A greatest row of [first, end), which must not be empty. */
guint32 sts_peaks_find(const StsPeaks *self, guint32 first, guint32 end);
