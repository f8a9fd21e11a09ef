/* What threads wait on, and who has it meanwhile. docs/why.md has the rules by which both are found. */
#pragma once

#include "sts-channel.h"
#include "sts-strings.h"
#include "sts-table.h"
#include "sts-time.h"

typedef enum {
  STS_WAIT_UNKNOWN,
  STS_WAIT_LOCK,
  STS_WAIT_FILE_LOCK,
  STS_WAIT_CONDITION,
  STS_WAIT_BARRIER,
  STS_WAIT_THREAD,
  STS_WAIT_CHILD,
  STS_WAIT_PIPE,
  STS_WAIT_SOCKET,
  STS_WAIT_DISK,
  STS_WAIT_GPU,
  STS_WAIT_COLLECTOR,
  STS_WAIT_CORE,
  STS_WAIT_QUOTA,
  STS_WAIT_TIMER,
  STS_N_WAIT_KINDS,
} StsWaitKind;

extern const StsTerm sts_wait_kinds[];

/* One thread has it, and the others must wait. */
static inline gboolean sts_wait_kind_is_lock(StsWaitKind kind) {
  return kind == STS_WAIT_LOCK || kind == STS_WAIT_FILE_LOCK;
}

/* Whether a thread can wait like this because it has nothing to do. */
gboolean sts_wait_kind_can_be_idle(StsWaitKind kind);

/* An index into the capture's resources. */
typedef guint32 StsResourceId;

#define STS_NO_RESOURCE 0

/* Those of one kind and name are one resource, in whichever process. */
typedef struct {
  StsWaitKind kind;
  StsStringId name;   /* can be STS_NO_STRING */
  StsStringId device; /* the drive of a file, if it is known */
} StsResource;

/* What a stall is to its thread. The numbers are stored. */
typedef enum {
  STS_WAIT_ASKS = 1 << 0,          /* for an answer, or for room in a full pipe or socket */
  STS_WAIT_SERVES = 1 << 1,        /* for a client, a request or an event */
  STS_WAIT_IN_TASK = 1 << 2,       /* in the middle of a task */
  STS_WAIT_BETWEEN_TASKS = 1 << 3, /* where the thread's outermost loop waits */
  STS_WAIT_RETRY = 1 << 4,         /* it continues the wait before it, which timed out */
  STS_WAIT_HAS_EDGES = 1 << 5,
} StsWaitFlags;

/* A thread's edges of the wait-for graph, in time order and apart. They stand where its readier does not tell
 * whom it waits for: in the waiting part of a stall, or in a run that spins or is interrupted. */
typedef struct {
  StsTable table;
  StsTime *start, *end;
  StsThreadId *holder;     /* can be STS_INTERRUPT or STS_NO_THREAD */
  StsResourceId *resource; /* in a stall, STS_NO_RESOURCE stands for the stall's own */
  guint8 *is_inferred;
} StsEdges;

void sts_edges_init(StsEdges *self);

/* In any order, until sts_edges_seal(). An empty @range adds nothing. */
void sts_edges_add(StsEdges *self, StsRange range, StsThreadId holder, StsResourceId resource,
                   gboolean is_inferred);

/* Where edges overlap, the one that starts first keeps the time. */
void sts_edges_seal(StsEdges *self);

/* The first row that ends after @time, else the number of rows. */
static inline guint32 sts_edges_search(const StsEdges *self, StsTime time) {
  return sts_times_search(self->end, 0, self->table.n_rows, time + 1);
}
