/* A thread: its runs, the stalls between them, and their zoom summary. */
#pragma once

#include "sts-blocks.h"
#include "sts-items.h"
#include "sts-resources.h"
#include "sts-stacks.h"

#define STS_NO_PID (-1)
#define STS_NO_PROCESS G_MAXUINT32

typedef enum {
  STS_RUN_SWITCHED_IN = 1 << 0,  /* its switch-in was recorded; if not, it starts where it is first seen */
  STS_RUN_SWITCHED_OUT = 1 << 1, /* its switch-out was recorded */
  STS_RUN_STALLS = 1 << 2,       /* a stall follows; if not, the gap after it is unknown time */
  STS_RUN_WOKEN = 1 << 3,        /* a wake-up with a priority was recorded, so boost holds */
  /* With it, bits 4 and 5 can hold an StsAdjustment, and boost is then the scheduler's increment. */

  /* What the stack adds to a wait reason of Windows, which is the same for many kinds of object. */
  STS_RUN_ON_LOCK = 1 << 6,
  STS_RUN_ON_STREAM = 1 << 7,
} StsRunFlags;

/* What the capture only suggests of a stall, and cannot vouch for. */
typedef enum {
  STS_INFERRED_READIER = 1 << 0, /* whether it was that thread, or an interrupt on its core */
  /* In a storm of short waits, the recorder took that stack from another switch at the same place. */
  STS_INFERRED_STACK = 1 << 1,
  STS_INFERRED_READIER_STACK = 1 << 2,
} StsInferences;

/* Row r is a run and the gap that follows it. */
typedef struct {
  StsTable table;
  StsTime *start, *end;
  StsTime *readied; /* STS_NO_TIME if unknown; can lie just before the run's end */
  StsThreadId *readier;
  guint16 *core;
  guint8 *flags;
  guint8 *state, *category, *reason; /* StsState, StsCategory, StsWaitReason */

  /* Sparse. */
  StsStackId *stack, *readier_stack;
  gint16 *boost;    /* priority at wake-up minus priority at switch-out */
  StsTime *lost;    /* how much of the gap's end is unknown because events were lost */
  guint64 *futex;   /* the address, in its process, of the lock or condition that the stall waits on */
  guint8 *inferred; /* StsInferences */
  StsResourceId *resource;
  guint8 *wait_flags; /* StsWaitFlags */
} StsRuns;

/* Where a thread's time went. What is missing from a range's length is unknown time. */
typedef struct {
  StsTime execution;
  StsTime waiting[STS_N_CATEGORIES], ready[STS_N_CATEGORIES];
  gint64 n_switches;
} StsTimeSums;

typedef struct {
  StsTable table;
  guint32 *row;
} StsRowIndex;

/* What a saved range keeps of the time past its edges, because Why needs it. */
typedef struct {
  /* A run across an edge can be nearest to a sample on the other side, for the range's first @head_length
   * and its last @tail_length. */
  StsTime head_length, tail_length;
  StsStackId head_stack, tail_stack;
  guint16 next_core; /* where the thread runs after its last stall, or STS_NO_CORE */
} StsBeyond;

#define STS_TYPE_THREAD (sts_thread_get_type())
G_DECLARE_FINAL_TYPE(StsThread, sts_thread, STS, THREAD, StsChannel)

struct _StsThread {
  StsChannel channel;
  gint32 tid, pid;
  gint32 inner_tid, inner_pid; /* those that it knows itself by in a container; else 0 */
  StsStringId cgroup;          /* the path of the last that it was in, if that is recorded */
  guint32 process;
  StsThreadId creator; /* STS_NO_THREAD unless the capture has its birth */
  StsThreadKind kind;
  StsStringId start_function;
  StsRange lifetime;
  StsBeyond beyond;

  StsRuns runs;
  StsTimeSums *blocks; /* blocks[k] sums the first (k + 1) * STS_BLOCK_ROWS rows */
  StsTime *block_ends;
  StsEdges edges;
  StsItems file_operations;
  /* Its time between idle waits, in order and apart. A name is a function's, and a detail the loop's. */
  StsItems tasks;
  gboolean is_interactive;   /* its loop handles a user's input, so a long task is a freeze */
  gboolean is_housekeeper;   /* its loop does a runtime's or a driver's chores, which vary by nature */
  StsRowIndex samples;       /* into the capture's samples */
  StsRowIndex marker_tracks; /* into the capture's tracks */
};

void sts_row_index_add(StsRowIndex *self, guint32 row);

/* The stall's wait reason, or for one of Windows the nearest that all systems share. */
StsWaitReason sts_runs_get_general_reason(const StsRuns *self, guint32 row);

static inline gboolean sts_runs_readier_is_inferred(const StsRuns *self, guint32 row) {
  return STS_SPARSE_GET(self, inferred, row) & STS_INFERRED_READIER && self->readier[row] != STS_NO_THREAD;
}

/* Adds a run of no length, with nothing known about the gap after it. */
guint32 sts_thread_add_run(StsThread *self, StsTime start, guint16 core, StsRunFlags flags);

/* Builds the zoom summary, once runs and lifetime are final. */
void sts_thread_seal(StsThread *self);

/* Whether a borrowed summary is the one that sealing builds. */
gboolean sts_thread_check_blocks(const StsThread *self);

/* How many of a sealed thread's runs start before @time, given that at least @low do. */
static inline guint32 sts_thread_count_started(const StsThread *self, guint32 low, StsTime time) {
  return sts_blocks_search(self->runs.start, self->block_ends, low, self->runs.table.n_rows, time);
}

/* The last run that starts at or before @time, or STS_NO_ROW. */
guint32 sts_thread_find_run(const StsThread *self, StsTime time);

static inline StsRange sts_thread_run(const StsThread *self, guint32 row) {
  return (StsRange){self->runs.start[row], self->runs.end[row]};
}

static inline gboolean sts_thread_has_stall(const StsThread *self, guint32 row) {
  return (self->runs.flags[row] & STS_RUN_STALLS) != 0;
}

/* The stall after run @row; of no length if there is none. */
static inline StsRange sts_thread_stall(const StsThread *self, guint32 row) {
  const StsRuns *runs = &self->runs;

  if (!sts_thread_has_stall(self, row))
    return (StsRange){runs->end[row], runs->end[row]};
  StsTime next = row + 1 < runs->table.n_rows ? runs->start[row + 1] : self->lifetime.end;
  return (StsRange){runs->end[row], next - STS_SPARSE_GET(runs, lost, row)};
}

/* Where the waiting part of @stall, the stall after run @row, ends and its ready part begins. */
static inline StsTime sts_thread_ready_from(const StsThread *self, guint32 row, StsRange stall) {
  StsTime readied = self->runs.readied[row];

  return readied == STS_NO_TIME ? stall.end : CLAMP(readied, stall.start, stall.end);
}

/* Whether the stall was cut off, by the capture's end or by lost events. */
static inline gboolean sts_thread_stall_is_open(const StsThread *self, guint32 row) {
  return row + 1 == self->runs.table.n_rows || STS_SPARSE_GET(&self->runs, lost, row) != 0;
}

/* The core on which the thread runs after that stall, or STS_NO_CORE. */
static inline guint16 sts_thread_next_core(const StsThread *self, guint32 row) {
  if (STS_SPARSE_GET(&self->runs, lost, row) != 0)
    return STS_NO_CORE;
  return row + 1 < self->runs.table.n_rows ? self->runs.core[row + 1] : self->beyond.next_core;
}

/* Sums successive ranges at a cost that does not depend on how many rows each holds.
 * Start with {thread}. */
typedef struct {
  const StsThread *thread;
  guint32 row;
  StsTimeSums before_row;
} StsThreadCursor;

/* The sums of everything before @time, which must not be earlier than in the call before. */
void sts_thread_cursor_sum_before(StsThreadCursor *cursor, StsTime time, StsTimeSums *sums);

/* Adds @range's sums to @sums. Ranges must come in order and not overlap. */
void sts_thread_cursor_add(StsThreadCursor *cursor, StsRange range, StsTimeSums *sums);

StsTimeSums sts_thread_sum(const StsThread *self, StsRange range);

/* Whole stalls: waiting and ready parts. */
StsTime sts_time_sums_of(const StsTimeSums *sums, StsCategory category);
StsTime sts_time_sums_stalled(const StsTimeSums *sums);
