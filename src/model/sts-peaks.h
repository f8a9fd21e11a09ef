/* A zoom summary of extremes: finds the row with the greatest value in any range of rows, in
 * logarithmic time and at a quarter of a byte a row. */
#pragma once

#include <glib.h>

typedef double (*StsPeakValueFunc)(gconstpointer table, guint32 row);

enum { STS_PEAKS_MAX_LEVELS = 8 };

typedef struct {
  StsPeakValueFunc value;
  gconstpointer table;
  /* levels[k][i] is the greatest row among the 16^(k+1) rows of block i. */
  guint32 *levels[STS_PEAKS_MAX_LEVELS];
} StsPeaks;

/* @table must outlive the summary, and not change. */
void sts_peaks_init(StsPeaks *self, StsPeakValueFunc value, gconstpointer table, guint32 n_rows);
void sts_peaks_clear(StsPeaks *self);

/* A greatest row of [first, end), which must not be empty. */
guint32 sts_peaks_find(const StsPeaks *self, guint32 first, guint32 end);
