/* Sorting and percentiles, in linear time. */
#pragma once

#include "sts-query-context.h"
#include "sts-time.h"

/* A key that goes last, in either direction. */
#define STS_ORDER_LAST G_MININT64

/* The bytes that sorting takes for each key. */
#define STS_ORDER_WORKING_SIZE 24

/* The indexes of @keys in a stable sorted order. */
guint32 *sts_order_by_keys(const gint64 *keys, guint32 n_keys, gboolean descending, StsQueryContext *context);

/* The smallest of @times that at least @percent of them do not exceed (the nearest rank), or 0 if there
 * are none. Reorders them. */
StsTime sts_percentile(StsTime *times, guint32 n_times, guint percent);

/* For totals of items that overlap, which the capture's length does not bound. */
static inline gint64 sts_add_saturating(gint64 total, gint64 amount) {
  gint64 sum;

  return __builtin_add_overflow(total, amount, &sum) ? G_MAXINT64 : sum;
}

/* A GCompareFunc for StsTimes, and for structs that start with one. */
static inline int sts_compare_times(gconstpointer a, gconstpointer b) {
  return (*(const StsTime *)a > *(const StsTime *)b) - (*(const StsTime *)a < *(const StsTime *)b);
}
