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
gboolean sts_holders_next(StsHolders *self);

/* How many slices are left. */
guint32 sts_holders_count(const StsHolders *self);

/* The holder with the longest slice, among the first few thousand; or STS_NO_THREAD. */
StsThreadId sts_holders_find_longest(StsHolders holders);
