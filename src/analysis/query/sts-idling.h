/* A thread's idle waits, and a zoom summary of them that goes with the thread's own. */
#pragma once

#include "sts-waits.h"

/* Whether the waiting part of the stall after run @row is idling. An uninterruptible wait, which is mostly
 * for a disk, has to be known as the place where its thread waits for work. */
static inline gboolean sts_runs_are_idle(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  return !sts_runs_are_held_up(runs, row, sts_runs_get_wait(capture, runs, row).kind) &&
         (runs->state[row] != STS_STATE_UNINTERRUPTIBLE ||
          sts_runs_have_wait_flag(runs, row, STS_WAIT_SERVES | STS_WAIT_BETWEEN_TASKS));
}

typedef struct {
  StsTime waiting[STS_N_CATEGORIES];
} StsIdleSums;

typedef struct {
  StsIdleSums up_to_end;
  guint32 idle_rows; /* a bit for each */
} StsIdleBlock;

/* One for each of @thread's blocks of rows, and one for the rows after the last whole block. */
StsIdleBlock *sts_idle_blocks_new(const StsCapture *capture, const StsThread *thread);

/* Start with {thread, blocks}. */
typedef struct {
  const StsThread *thread;
  const StsIdleBlock *blocks;
  guint32 row;
  StsIdleSums before_row;
} StsIdleCursor;

/* The idling before @time, which must not be earlier than in the call before. */
void sts_idle_cursor_sum_before(StsIdleCursor *self, StsTime time, StsIdleSums *sums);
