/* A thread's idle waits, and a zoom summary of them that goes with the thread's own. */
#pragma once

#include "sts-waits.h"

/* Whether the waiting part of the stall after run @row is idling. Where nothing marks a wait either way, it
 * is taken for that unless it looks like one that holds its thread up. */
gboolean sts_thread_is_idle(const StsCapture *capture, const StsThread *thread, guint32 row);

typedef struct {
  StsTime waiting[STS_N_CATEGORIES];
} StsIdleSums;

typedef struct {
  StsIdleSums up_to_end;
  guint32 idle_rows; /* a bit for each */
} StsIdleBlock;

/* One for each of @thread's blocks of rows, and one for the rows after the last whole block. */
StsIdleBlock *sts_idle_blocks_new(const StsCapture *capture, const StsThread *thread);
