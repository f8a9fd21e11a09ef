/* Pairs marker begins and ends into spans, and files flags, messages and counters. */
#pragma once

#include "sts-tracker.h"

typedef struct _StsMarkerTracker StsMarkerTracker;

StsMarkerTracker *sts_marker_tracker_new(StsCapture *capture, StsDamage *damage);
void sts_marker_tracker_free(StsMarkerTracker *self);

void sts_marker_tracker_add(StsMarkerTracker *self, const StsEvent *event, StsThreadId thread);

/* The thread's events from @since on were lost, so its next end may not be its last begin's. */
void sts_marker_tracker_lose(StsMarkerTracker *self, StsThreadId thread, StsTime since);

/* Lifetimes must be settled. */
void sts_marker_tracker_finish(StsMarkerTracker *self);
