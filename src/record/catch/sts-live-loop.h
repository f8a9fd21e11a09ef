/* Learns where a thread's outermost loop waits. It decides as sts-idling.c does, but from the past alone. */
#pragma once

#include "sts-live-stacks.h"
#include "sts-time.h"

enum { STS_LOOP_MAX_SITES = 16 };

typedef struct {
  guint64 id, root;
  guint32 depth, n_visits;
  gboolean serves, is_timer;
  StsTime time;
} StsLoopSite;

/* Starts zeroed. */
typedef struct {
  StsLoopSite sites[STS_LOOP_MAX_SITES];
  guint n_sites, last;
} StsLiveLoop;

typedef enum {
  STS_LOOP_OUTSIDE, /* no loop is known, or this wait may belong to one that is further out */
  STS_LOOP_IDLE,
  STS_LOOP_BESIDE, /* as likely to be the idle wait, so that it ends a task too */
  STS_LOOP_INSIDE,
  STS_LOOP_UNSURE, /* inside a serving loop if the thread comes back to that; its stack does not show it */
} StsLoopPart;

/* Counts a wait that could be idle. One that @is_found is older than the recording. */
StsLoopPart sts_live_loop_visit(StsLiveLoop *self, const StsLivePlace *place, gboolean serves,
                                gboolean is_found);

/* Tells how long the last one that was counted has taken, and whether a timer ended it. */
void sts_live_loop_leave(StsLiveLoop *self, StsTime length, gboolean is_timer);

/* Whether @place is where an event loop polls, which takes a turn there also while it has a request out. */
gboolean sts_live_loop_polls_at(const StsLiveLoop *self, const StsLivePlace *place);
