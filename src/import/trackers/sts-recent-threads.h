/* The thread tracker's memory of living threads, with what events can say of each without changing anything.
 * Nearly every event is resolved here, with one look into memory and no call. */
#pragma once

#include "sts-event.h"

typedef struct {
  gint32 tid; /* 0 for none */
  StsThreadId id;
  StsStringId name, header_name;
  gint32 pid; /* STS_NO_PID if it is only suggested */
  gboolean has_run;
} StsRecentThread;

/* Most ids are handed out in turn, so their lowest bits find them with no hashing. */
typedef struct {
  StsRecentThread by_tid[1 << 13];
} StsRecentThreads;

static inline StsRecentThread *sts_recent_threads_place(StsRecentThreads *self, gint32 tid) {
  return &self->by_tid[(guint32)tid % G_N_ELEMENTS(self->by_tid)];
}

static inline gboolean sts_recent_thread_is(const StsRecentThread *self, gint32 tid, StsStringId name) {
  return (self->tid == tid) & ((name == self->name) | (name == STS_NO_STRING));
}

static inline gboolean sts_recent_thread_runs(const StsRecentThread *self, const StsEvent *event) {
  return (self->tid == event->tid) & self->has_run & ((event->pid == self->pid) | (event->pid <= 0)) &
         ((event->name == self->header_name) | (event->name == STS_NO_STRING));
}
