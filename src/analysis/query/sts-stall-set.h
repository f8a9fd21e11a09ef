/* Some of a capture's stalls, with or without all of its runs, as a bit for each row. A filter can keep most
 * stalls, and their intervals would take as much memory as the rows themselves. */
#pragma once

#include "sts-capture.h"

G_STATIC_ASSERT(STS_BLOCK_ROWS == 32);

/* One thread's, among its rows [first, end). They begin with one of its blocks. */
typedef struct {
  const StsThread *thread;
  guint32 *bits;   /* a word for each block */
  StsTime *before; /* for each block, the set's time in the earlier ones */
  guint32 first, end;
  gboolean has_runs;
} StsStallRows;

/* Reference counted, and immutable once every thread is finished. */
typedef struct {
  StsStallRows *threads;

  /* Private. */
  guint32 *bits;
  StsTime *before;
} StsStallSet;

/* The rows [first, end) of @thread's runs that hold, with their stalls, all of @range. */
void sts_thread_find_rows(const StsThread *thread, StsRange range, guint32 *first, guint32 *end);

/* It has no stalls yet, and room for those that touch @range. */
StsStallSet *sts_stall_set_new(const StsCapture *capture, StsRange range, gboolean has_runs);
StsStallSet *sts_stall_set_ref(StsStallSet *self);
void sts_stall_set_unref(StsStallSet *self);

/* Adds the stalls after those of @rows that have one. Each thread can be filled on another core. */
void sts_stall_rows_add(const StsStallRows *self, const guint32 *rows, guint n_rows);
void sts_stall_rows_finish(const StsStallRows *self);

/* Whether it has a stall after run @row, even if that is of no length. */
static inline gboolean sts_stall_rows_have(const StsStallRows *self, guint32 row) {
  guint32 place = row - self->first;

  return place < self->end - self->first && self->bits[place / STS_BLOCK_ROWS] >> place % STS_BLOCK_ROWS & 1;
}

/* Asks about a finished thread's time, within the set's range. Any order of questions is right; time order is
 * fastest. */
typedef struct {
  const StsStallRows *rows;
  guint32 row;    /* where the next search starts */
  guint32 summed; /* the row up to which @sum goes */
  StsTime sum;
} StsStallCursor;

static inline StsStallCursor sts_stall_cursor(const StsStallSet *set, StsThreadId thread) {
  const StsStallRows *rows = &set->threads[thread];

  return (StsStallCursor){rows, rows->first, rows->first};
}

/* How much of @range the set has. */
StsTime sts_stall_cursor_overlap(StsStallCursor *self, StsRange range);

/* What lies within @range of the first run or stall that has time there. Of no length if there is none. */
StsRange sts_stall_cursor_find(StsStallCursor *self, StsRange range);
