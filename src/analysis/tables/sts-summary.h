/* Range Summary: the selected items, grouped by one dimension after another. */
#pragma once

#include "sts-fields.h"

/* Times are of the items' selected parts. A switch's time is that of a stall: the one that it ends if
 * the first dimension with a side is about its To thread, else the one that it begins. */
typedef struct {
  StsValue key;
  guint depth; /* of its dimension, from 0 */
  guint32 first_child, n_children;
  guint32 first_item, count;
  guint32 n_timed; /* the items that have a time; mean and percentile are of these */
  StsTime total, p95, max;
  StsTime borrowed, borrowed_by_readier; /* the parts of the total whose stacks are those of like stalls */

  /* Who most often readied the stalls, and from where, unless n_readied is 0. */
  StsThreadId readier;
  gboolean readier_is_inferred;
  StsStackId readier_stack;
  guint32 n_readied;
} StsGroup;

/* Immutable and reference counted. */
typedef struct {
  StsSelection *selection;
  StsItemType type;
  GPtrArray *dimensions; /* const StsField */
  GArray
      *groups; /* StsGroup; 0 holds everything but has no figures, and siblings are together, largest first */
  GArray *elements; /* StsElement */
  guint32 *order;   /* indexes the elements; those of a group are together */
} StsSummary;

StsSummary *sts_summary_new(StsSelection *selection, StsItemType type, const StsField *const *dimensions,
                            guint n_dimensions, StsQueryContext *context, GError **error);
StsSummary *sts_summary_ref(StsSummary *self);
void sts_summary_unref(StsSummary *self);

static inline const StsGroup *sts_summary_group(const StsSummary *self, guint32 index) {
  return &g_array_index(self->groups, StsGroup, index);
}

/* The part of a group's total that is in it only by a borrowed stack; 0 unless it is a group by stack. */
StsTime sts_summary_get_estimated(const StsSummary *self, guint32 index);

/* The outermost groups, as a tree whose source rows index the groups. */
StsResultTable *sts_summary_list_groups(StsSummary *self);

/* Its columns. */
typedef enum {
  STS_SUMMARY_KEY,
  STS_SUMMARY_COUNT,
  STS_SUMMARY_TOTAL,
  STS_SUMMARY_MEAN,
  STS_SUMMARY_P95,
  STS_SUMMARY_MAX,
  STS_SUMMARY_READIER,
} StsSummaryColumn;

/* A row for each innermost group: its keys, then its figures. */
StsResultTable *sts_summary_flatten(StsSummary *self);

/* A list, as in sts-list.h, of a group's items. */
StsResultTable *sts_summary_list_instances(const StsSummary *self, guint32 index, StsQueryContext *context,
                                           GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsSummary, sts_summary_unref)
