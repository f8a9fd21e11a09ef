/* A thread's time up to a moment, by the pattern that it is painted in. */
#pragma once

#include "sts-idling.h"
#include "sts-palette.h"

typedef struct {
  StsTime amounts[STS_N_PATTERNS]; /* unknown time is not counted */
  gint64 n_switches;
} StsPatternSums;

/* Start with {thread, idle_blocks}. Without those, no wait counts as idle. */
typedef struct {
  const StsThread *thread;
  const StsIdleBlock *idle_blocks;
  guint32 row;
  StsPatternSums before_row;
} StsPatternCursor;

/* Of the first @n_blocks, which must not be 0. */
void sts_pattern_cursor_sum_blocks(const StsPatternCursor *self, guint32 n_blocks, StsPatternSums *sums);

/* The block whose rows are read for a time before which @n_blocks end. */
static inline guint32 sts_pattern_cursor_find_block(const StsPatternCursor *self, guint32 n_blocks) {
  return CLAMP(n_blocks, self->row / STS_BLOCK_ROWS, sts_block_of_last(self->thread->runs.table.n_rows));
}

/* Of all before @time, which must not be earlier than in the call before. @n_blocks end before it. */
void sts_pattern_cursor_sum_before(StsPatternCursor *self, guint32 n_blocks, StsTime time,
                                   StsPatternSums *sums);

/* Asks for the memory that one of the above will read. */
void sts_pattern_cursor_prefetch(const StsPatternCursor *self, guint32 n_blocks, gboolean with_rows);
