/* Sorts items into a summary's groups as they come, and keeps of each only what the figures need. */
#pragma once

#include "sts-group.h"

typedef struct {
  StsSelection *selection, *backdrop;
  const StsField *const *dimensions;
  guint n_dimensions; /* at least one */
  StsSide side;
  /* Each owner's items are one outermost group, which is then finished while they are still in the cache. */
  gboolean is_by_owner;
  StsQueryContext *context;
} StsGrouping;

/* @element, or of a switch the side that has its time. */
static inline StsElement sts_grouping_get_subject(const StsGrouping *self, StsElement element) {
  return self->side == STS_SIDE_NONE ? element
                                     : sts_switch_get_side(self->selection->capture, element, self->side);
}

static inline gboolean sts_grouping_asks_subject(const StsGrouping *self, guint depth) {
  return self->dimensions[depth]->side == self->side || self->dimensions[depth]->side == STS_SIDE_EITHER;
}

static inline StsValue sts_grouping_get_key(const StsGrouping *self, guint depth, StsElement element,
                                            StsElement subject) {
  return sts_grouping_asks_subject(self, depth)
             ? self->dimensions[depth]->get(self->selection, subject)
             : sts_field_get(self->dimensions[depth], self->selection, element);
}

typedef struct _StsGrouper StsGrouper;

StsGrouper *sts_grouper_new(const StsGrouping *grouping);
void sts_grouper_free(StsGrouper *self);

/* In the order of owners and rows. */
void sts_grouper_add(StsGrouper *self, StsElement element);

/* For a grouping that asks only subjects: an item with no time of which nothing else is known, and
 * @count − 1 later ones like it. */
void sts_grouper_add_subject(StsGrouper *self, StsElement subject, guint64 position, guint32 count);

/* Up to STS_BATCH_ROWS items of @thread, for such a grouping that is by owner, and selects all time within
 * its range. About @n_more will follow. */
void sts_grouper_add_subjects(StsGrouper *self, const StsThread *thread, const StsElement *subjects,
                              const guint64 *positions, guint n_subjects, guint32 n_more);

/* After an owner's last item. Returns its group if that is finished thereby, else NULL. */
StsGroup *sts_grouper_end_owner(StsGrouper *self);

/* Takes what @other holds. */
void sts_grouper_merge(StsGrouper *self, StsGrouper *other);

/* A new array of StsBranch, in no order. */
GArray *sts_grouper_finish(StsGrouper *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsGrouper, sts_grouper_free)
