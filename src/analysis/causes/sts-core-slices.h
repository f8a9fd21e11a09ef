/* The CPU slices that a ready thread waited through. */
#pragma once

#include "sts-element.h"

/* Who held the core that a ready thread wanted: the one that it was preempted from, else the one that it
 * got. Steps through the slices there that share time with a range. */
typedef struct {
  const StsCore *core; /* NULL if it is not known */
  StsRange range;
  guint32 next;

  StsThreadId holder; /* can be STS_IDLE or STS_NO_THREAD */
  gint16 priority;
  StsTime time;
} StsHolders;

StsHolders sts_holders_begin(const StsCapture *capture, StsElement stall, StsRange range);

/* The same, far quicker for stalls that come in time order. @hints has a number for each core, at first 0. */
StsHolders sts_holders_begin_near(const StsCapture *capture, StsElement stall, StsRange range,
                                  guint32 *hints);

/* How many of @core's slices start before @time. The search starts at its hint, and moves that. */
guint32 sts_core_count_started_near(const StsCore *core, StsTime time, guint32 *hints);

static inline gboolean sts_holders_next(StsHolders *self) {
  const StsCore *core = self->core;

  if (!core || self->next == core->slices.table.n_rows || core->slices.time[self->next] >= self->range.end)
    return FALSE;
  self->holder = core->slices.thread[self->next];
  self->priority = core->slices.to_priority[self->next];
  /* A batch of switches has only the priority with which each thread leaves. */
  if (self->priority == STS_NO_PRIORITY && self->next + 1 < core->slices.table.n_rows)
    self->priority = core->slices.from_priority[self->next + 1];
  self->time = sts_range_overlap(sts_core_slice(core, self->next), self->range);
  self->next++;
  return TRUE;
}

/* How many slices are left. */
guint32 sts_holders_count(const StsHolders *self);

/* The holder with the longest slice, among the first few thousand; or STS_NO_THREAD. */
StsThreadId sts_holders_find_longest(StsHolders holders);
