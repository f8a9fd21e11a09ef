/* Gathers what events tell of each stall's object, for the classification of waits. */
#pragma once

#include "sts-binder-tracker.h"
#include "sts-thread-tracker.h"

typedef struct {
  guint64 key;
  guint32 row;
  StsStringId name;
  StsThreadId other;
  guint8 kind, facts;
} StsToldWait;

typedef struct {
  StsRange range;
  StsThreadId thread;
  StsStringId name;
} StsInterruption;

typedef struct {
  StsRange range;
  StsThreadId thread;
  guint32 row;
  StsStringId cgroup;
} StsThrottling;

typedef struct {
  StsRange range; /* from its first sample to its last */
  StsThreadId thread;
  guint32 n_repeats;
} StsStandstill;

typedef struct _StsWaitTracker StsWaitTracker;

StsWaitTracker *sts_wait_tracker_new(StsCapture *capture, StsThreadTracker *threads);
void sts_wait_tracker_free(StsWaitTracker *self);

void sts_wait_tracker_add(StsWaitTracker *self, const StsEvent *event);
void sts_wait_tracker_throttle(StsWaitTracker *self, const StsEvent *event, StsThreadId id);
void sts_wait_tracker_interrupt(StsWaitTracker *self, const StsEvent *event, StsThreadId thread);
void sts_wait_tracker_stand_still(StsWaitTracker *self, const StsEvent *event, StsThreadId thread);

/* The StsToldWaits of @thread, by row; NULL if it has none. @self can be NULL. */
const GArray *sts_wait_tracker_get_waits(const StsWaitTracker *self, StsThreadId thread);

/* StsThrottling, at most one for a stall. */
const GArray *sts_wait_tracker_get_throttlings(const StsWaitTracker *self);

StsBinderTracker *sts_wait_tracker_get_binder(const StsWaitTracker *self);

/* StsInterruption. */
const GArray *sts_wait_tracker_get_interruptions(const StsWaitTracker *self);

/* StsStandstill; those of one thread lie apart. */
const GArray *sts_wait_tracker_get_standstills(const StsWaitTracker *self);

/* Steps through one thread's, for rising rows. Start with {waits}. */
typedef struct {
  const GArray *waits;
  guint next;
} StsToldCursor;

/* Never NULL: where nothing was told of @row, the result says nothing. */
const StsToldWait *sts_told_cursor_seek(StsToldCursor *cursor, guint32 row);
