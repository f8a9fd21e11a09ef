/* Pairs switches into runs and stalls, and gives each stall its readier. */
#pragma once

#include "sts-thread-tracker.h"

typedef struct _StsSchedTracker StsSchedTracker;

StsSchedTracker *sts_sched_tracker_new(StsCapture *capture, StsThreadTracker *threads, StsDamage *damage);
void sts_sched_tracker_free(StsSchedTracker *self);

/* Shows it a switch before sorting, so that it knows the kernel's dialect ahead of the first. */
void sts_sched_tracker_preview(StsSchedTracker *self, const StsSwitchEvent *event);

/* Fetches into the cache what the next events, at most STS_PREFETCHED_EVENTS, will touch. With thousands of
 * threads, waiting for memory would otherwise be most of the work. */
#define STS_PREFETCHED_EVENTS 16
void sts_sched_tracker_prefetch(const StsSchedTracker *self, const StsEvent *events, gsize n_events);

/* Every event passes here first. Returns the thread that it happened on. */
StsThreadId sts_sched_tracker_enter(StsSchedTracker *self, const StsEvent *event);

void sts_sched_tracker_switch(StsSchedTracker *self, const StsEvent *event);
void sts_sched_tracker_find(StsSchedTracker *self, const StsEvent *event, StsThreadId id);
void sts_sched_tracker_wake(StsSchedTracker *self, const StsEvent *event, StsThreadId running);
void sts_sched_tracker_note_blocked_reason(StsSchedTracker *self, const StsEvent *event);

/* The thread is on the event's core. If its switch-in is missing, only the time until now stays unknown. */
void sts_sched_tracker_note_running(StsSchedTracker *self, const StsEvent *event, StsThreadId id);

/* The stack of the stall that the thread is in. */
void sts_sched_tracker_note_wait_stack(StsSchedTracker *self, StsThreadId id, StsStackId stack);

/* The thread went on with its work, so a wake-up that it got while running has been used up. @futex is the
 * address that it is about to wait on, or 0. */
void sts_sched_tracker_note_progress(StsSchedTracker *self, StsThreadId id, guint64 futex);

/* Returns the thread that held the core, and in @since when the loss began. */
StsThreadId sts_sched_tracker_lose(StsSchedTracker *self, const StsEvent *event, StsTime *since);

/* Lifetimes must be settled. */
void sts_sched_tracker_finish(StsSchedTracker *self);
