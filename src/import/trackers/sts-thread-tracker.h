/* Turns thread ids into threads: an id and a lifetime, a name and a process. */
#pragma once

#include "sts-recent-threads.h"
#include "sts-trace-event.h"

typedef struct _StsThreadTracker StsThreadTracker;

StsThreadTracker *sts_thread_tracker_new(StsCapture *capture);
void sts_thread_tracker_free(StsThreadTracker *self);

/* Where @tid is if the tracker remembers it. */
static inline StsRecentThread *sts_thread_tracker_get_recent(StsThreadTracker *self, gint32 tid) {
  return sts_recent_threads_place((StsRecentThreads *)self, tid);
}

/* The slow halves of the next two. */
StsThreadId sts_thread_tracker_learn_named(StsThreadTracker *self, gint32 tid, StsStringId name,
                                           StsTime time);
StsThreadId sts_thread_tracker_learn_running(StsThreadTracker *self, const StsEvent *event);

/* The living thread with this id, made if there is none; STS_IDLE for 0, STS_NO_THREAD below it.
 * @name, which an event's own fields gave, becomes its name. */
static inline StsThreadId sts_thread_tracker_resolve(StsThreadTracker *self, gint32 tid, StsStringId name,
                                                     StsTime time) {
  const StsRecentThread *recent = sts_thread_tracker_get_recent(self, tid);

  if (tid <= 0)
    return tid == 0 ? STS_IDLE : STS_NO_THREAD;
  return G_LIKELY(sts_recent_thread_is(recent, tid, name))
             ? recent->id
             : sts_thread_tracker_learn_named(self, tid, name, time);
}

/* The same for the thread that @event happened on. */
static inline StsThreadId sts_thread_tracker_resolve_running(StsThreadTracker *self, const StsEvent *event) {
  const StsRecentThread *recent = sts_thread_tracker_get_recent(self, event->tid);

  if (event->tid <= 0)
    return event->tid == 0 ? STS_IDLE : STS_NO_THREAD;
  return G_LIKELY(sts_recent_thread_runs(recent, event)) ? recent->id
                                                         : sts_thread_tracker_learn_running(self, event);
}

/* The last thread that had the id, even if it has ended; made if there was none. */
StsThreadId sts_thread_tracker_find_latest(StsThreadTracker *self, gint32 tid, StsTime time);

/* Returns the child, or STS_NO_THREAD if an earlier event already told of its birth. */
StsThreadId sts_thread_tracker_fork(StsThreadTracker *self, const StsEvent *event, StsThreadId parent);

/* For an STS_EVENT_THREAD. Ends the thread that had the id before. */
void sts_thread_tracker_begin(StsThreadTracker *self, const StsEvent *event);

/* Each thread's start frame, as those events gave it; NULL if there were none. */
const StsStackId *sts_thread_tracker_get_starts(StsThreadTracker *self);

/* The thread that had the issuer's id at the transfer's start, or STS_NO_THREAD. */
StsThreadId sts_thread_tracker_find_issuer(StsThreadTracker *self, const StsTransferEvent *transfer);

void sts_thread_tracker_rename(StsThreadTracker *self, const StsEvent *event);
void sts_thread_tracker_place(StsThreadTracker *self, const StsEvent *event);
void sts_thread_tracker_exec(StsThreadTracker *self, StsThreadId id, StsStringId program);
void sts_thread_tracker_end(StsThreadTracker *self, StsThreadId id, StsTime time);

/* A process id that counts only where the capture has no better one. */
void sts_thread_tracker_suggest_pid(StsThreadTracker *self, StsThreadId id, gint32 pid);

/* What a table in the capture says of an id, at no particular time. It makes no thread, and fills in only
 * what the events leave unknown. */
void sts_thread_tracker_describe(StsThreadTracker *self, gint32 tid, gint32 pid, StsStringId name);

/* The name of the last process with that id, in place of its main thread's. */
void sts_thread_tracker_name_process(StsThreadTracker *self, StsGivenId pid, StsStringId name);

/* After the last event: the thread that @actor was at @time, made if the kernel's events show none. */
StsThreadId sts_thread_tracker_claim(StsThreadTracker *self, StsActor actor, StsStringId name, StsTime time);

/* Settles lifetimes and names, and groups the threads into processes. */
void sts_thread_tracker_finish(StsThreadTracker *self);
