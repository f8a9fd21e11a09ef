/* Pairs binder's messages into calls: who asked, who took the call, and when the reply was sent. */
#pragma once

#include "sts-tracker.h"

typedef struct {
  StsRange range;   /* until the reply; it ends at STS_TIME_LIMIT if there is none */
  StsTime received; /* if it has a server */
  StsThreadId client, server;
  guint32 outer; /* the client's call that this one is nested in, plus one; else 0 */
} StsBinderCall;

typedef struct {
  const StsCapture *capture;
  GArray *calls;       /* StsBinderCall, in order of their starts; one-way calls are left out */
  StsIdMap ids, opens; /* places in calls plus one: by id, and a client's innermost by its tid */
} StsBinderTracker;

StsBinderTracker *sts_binder_tracker_new(const StsCapture *capture);
void sts_binder_tracker_free(StsBinderTracker *self);

void sts_binder_tracker_add(StsBinderTracker *self, const StsEvent *event, StsThreadId thread);
