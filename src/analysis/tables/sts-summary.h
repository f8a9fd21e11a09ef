/* Range Summary: the selected items, grouped by one dimension after another. */
#pragma once

#include "sts-group.h"

/* Immutable and reference counted. */
typedef struct {
  StsSelection *selection;
  StsItemType type;
  GPtrArray *dimensions; /* const StsField */
  StsSide side;          /* of a switch: the one whose stall has its time */
  /* StsGroup; 0 holds everything but has no figures, and siblings are together, largest first. */
  GArray *groups;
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

/* Whether @element, one of the selected items, is in the group at @index. */
gboolean sts_summary_group_has(const StsSummary *self, guint32 index, StsElement element);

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
