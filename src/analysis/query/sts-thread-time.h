/* Thread-time: for each thread, a set of intervals. This is what a filter selects. */
#pragma once

#include "sts-channel.h"
#include "sts-table.h"
#include "sts-time.h"

/* Thread t's intervals are rows [first[t], first[t + 1]): in order, not empty, and not touching.
 * Reference counted, and immutable once every thread is finished. */
typedef struct {
  StsTable table;
  StsTime *start, *end;
  StsTime *before; /* the summed lengths of the thread's earlier rows */

  guint32 *first;
  guint32 n_threads, n_finished;
} StsThreadTime;

StsThreadTime *sts_thread_time_new(guint32 n_threads);
StsThreadTime *sts_thread_time_ref(StsThreadTime *self);
void sts_thread_time_unref(StsThreadTime *self);

/* Adds to the first unfinished thread. Ranges must come in order of their starts, and may overlap. */
static inline void sts_thread_time_add(StsThreadTime *self, StsRange range) {
  guint32 row = self->table.n_rows;
  gboolean follows = row > self->first[self->n_finished];

  if (range.end <= range.start)
    return;
  if (follows && range.start <= self->end[row - 1]) {
    self->end[row - 1] = MAX(self->end[row - 1], range.end);
    return;
  }
  sts_table_append(&self->table);
  self->start[row] = range.start;
  self->end[row] = range.end;
  self->before[row] = follows ? self->before[row - 1] + self->end[row - 1] - self->start[row - 1] : 0;
}

void sts_thread_time_finish_thread(StsThreadTime *self);

/* Adds the time that @thread has in both @a and @b. */
void sts_thread_time_add_common(StsThreadTime *self, const StsThreadTime *a, const StsThreadTime *b,
                                StsThreadId thread);

/* Finishes the next threads with those of @more, which are numbered from 0 there. */
void sts_thread_time_append(StsThreadTime *self, const StsThreadTime *more);

/* From the start of @thread's first interval to the end of its last; of no length if it has none. */
StsRange sts_thread_time_extent(const StsThreadTime *self, StsThreadId thread);

/* Asks about one thread's intervals. Any order of questions is right; time order is fastest. */
typedef struct {
  const StsThreadTime *set;
  guint32 first, end, row;
} StsIntervalCursor;

static inline StsIntervalCursor sts_interval_cursor(const StsThreadTime *set, StsThreadId thread) {
  return (StsIntervalCursor){set, set->first[thread], set->first[thread + 1], set->first[thread]};
}

/* Moves to the first interval that ends after @time. Returns whether there is one. */
static inline gboolean sts_interval_cursor_seek(StsIntervalCursor *self, StsTime time) {
  const StsTime *ends = self->set->end;

  if (self->row > self->first && ends[self->row - 1] > time)
    self->row = sts_times_search(ends, self->first, self->row, time + 1);
  else if (self->row < self->end && ends[self->row] <= time)
    self->row = sts_times_gallop(ends, self->row + 1, self->end, time + 1);
  return self->row < self->end;
}

/* Whether @item shares time with the intervals. An item of no length is a point. */
static inline gboolean sts_interval_cursor_meets(StsIntervalCursor *self, StsRange item) {
  return sts_interval_cursor_seek(self, item.start) &&
         self->set->start[self->row] < MAX(item.end, item.start + 1);
}

/* How much of @item lies within the intervals. */
static inline StsTime sts_interval_cursor_overlap(StsIntervalCursor *self, StsRange item) {
  const StsThreadTime *set = self->set;

  if (item.end <= item.start || !sts_interval_cursor_meets(self, item))
    return 0;
  guint32 row = self->row, last = row;
  if (item.end > set->end[row])
    last = sts_times_gallop(set->start, row + 1, self->end, item.end) - 1;
  return (set->before[last] + MIN(item.end, set->end[last]) - set->start[last]) -
         (set->before[row] + MAX(item.start, set->start[row]) - set->start[row]);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsThreadTime, sts_thread_time_unref)
