/* Builds markers, counters, GPU packets, samples and flows from trace events.
 *
 * These come thread by thread, and a complete span is often written when it ends, so a file can be in no
 * time order at all. They therefore bypass the sorter: each goes straight into its track's columns, and is
 * put in order and paired there when the file has been read. */
#pragma once

#include "sts-flow-points.h"
#include "sts-thread-tracker.h"

typedef struct _StsSliceTracker StsSliceTracker;

StsSliceTracker *sts_slice_tracker_new(StsCapture *capture, StsThreadTracker *threads, StsDamage *damage);
void sts_slice_tracker_free(StsSliceTracker *self);

/* The event's phase must be one that is shown, and its time, with its duration, lie
 * within STS_TRACE_TIME_LIMIT. A counter's name is its series. */
void sts_slice_tracker_add(StsSliceTracker *self, const StsTraceEvent *event);

/* A flow that the span or instant @event carries itself. */
void sts_slice_tracker_add_flow(StsSliceTracker *self, const StsTraceEvent *event, StsLinkId id,
                                StsFlowRole role);

/* A blank process id stands for that of the first actor so far with the same thread id. */
void sts_slice_tracker_add_sample(StsSliceTracker *self, StsActor actor, StsTime time, StsStackId stack);

/* The actor's events after @since were lost, so its next end may not be its last begin's. */
void sts_slice_tracker_lose(StsSliceTracker *self, StsActor actor, StsTime since);

/* A scope for StsLinkId, the same for the same three numbers. It is never 0. */
guint32 sts_slice_tracker_get_scope(StsSliceTracker *self, guint32 first, guint32 second, guint32 third);

void sts_slice_tracker_name_thread(StsSliceTracker *self, StsActor actor, StsStringId name);
void sts_slice_tracker_name_process(StsSliceTracker *self, StsGivenId pid, StsStringId name);

/* What to add to the events' times to put them on the clock of the capture's other events. */
void sts_slice_tracker_set_clock_offset(StsSliceTracker *self, StsTime offset);

guint64 sts_slice_tracker_count_events(const StsSliceTracker *self);

/* After the sorter's last event: pairs spans, finds their threads, and widens the capture's range. */
void sts_slice_tracker_finish(StsSliceTracker *self);

/* After the capture is sealed. */
void sts_slice_tracker_link_flows(StsSliceTracker *self);
