/* Zoom summaries cut a table's rows into blocks, and hold running totals at the end of each whole one. */
#pragma once

#include "sts-time.h"

#define STS_BLOCK_ROWS 32

/* The block that has the last of a table's first @n_rows, or the first block. */
static inline guint32 sts_block_of_last(guint32 n_rows) {
  return (MAX(n_rows, 1) - 1) / STS_BLOCK_ROWS;
}

/* When @block ends: the time of the row after it, or STS_TIME_LIMIT if there is none. */
static inline StsTime sts_block_end(const StsTime *times, guint32 n_rows, guint32 block) {
  guint32 next = (block + 1) * STS_BLOCK_ROWS;

  return next < n_rows ? times[next] : STS_TIME_LIMIT;
}

/* sts_times_gallop() that crosses long distances on the blocks' @ends, which take far less of the cache. */
static inline guint32 sts_blocks_search(const StsTime *times, const StsTime *ends, guint32 low,
                                        guint32 n_rows, StsTime time) {
  guint32 first =
      sts_times_gallop(ends, low / STS_BLOCK_ROWS, n_rows / STS_BLOCK_ROWS, time) * STS_BLOCK_ROWS;

  return sts_times_gallop(times, MAX(low, first), MIN(n_rows, first + STS_BLOCK_ROWS), time);
}
