/* One group of a summary's items. */
#pragma once

#include "sts-fields.h"

/* Times are of the items' selected parts. A switch's time is that of a stall: the one that it ends if
 * the first dimension with a side is about its To thread, else the one that it begins. */
typedef struct {
  StsValue key;
  guint depth; /* of its dimension, from 0 */
  guint32 parent, first_child, n_children;
  guint32 count;
  guint64 first;   /* the position of its first item, which orders groups that are otherwise equal */
  guint32 n_timed; /* the items that have a time; mean and percentile are of these */
  StsTime total, p95, max;
  StsTime borrowed, borrowed_by_readier; /* the parts of the total whose stacks are those of like stalls */

  /* Who most often readied the stalls, and from where, unless n_readied is 0. */
  StsThreadId readier;
  gboolean readier_is_inferred;
  StsStackId readier_stack;
  guint32 n_readied;
} StsGroup;

/* A GCompareFunc: the largest first. */
static inline int sts_group_compare(gconstpointer left, gconstpointer right) {
  const StsGroup *a = left, *b = right;

  if (a->total != b->total)
    return a->total > b->total ? -1 : 1;
  if (a->count != b->count)
    return a->count > b->count ? -1 : 1;
  return (a->first > b->first) - (a->first < b->first);
}

/* Equal for the keys of one dimension that make one group. */
static inline gint64 sts_group_number_key(StsValue key) {
  return key.type == STS_VALUE_NULL ? G_MININT64 : key.number;
}

/* An outermost group with all that are within it. */
typedef struct {
  StsGroup group;
  GArray *inner; /* StsGroup, which each first_child indexes; NULL if there are none */
} StsBranch;
