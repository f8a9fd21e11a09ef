/* A filter applied to a capture: the thread-time that it selects. Every list, total and picture starts
 * from one. It is immutable and reference counted, so any thread may use it. */
#pragma once

#include "sts-filter.h"
#include "sts-query-context.h"
#include "sts-stall-set.h"
#include "sts-thread-time.h"

typedef struct {
  StsCapture *capture;
  StsFilter *filter;
  StsRange range; /* the filter's, cut to the capture but holding its last instant */

  /* The selected time, which is not cut to lifetimes, so that what happens as a thread ends is in it. Without
   * facets about stalls, the intervals are all of it. Else ask a cursor, or have it listed. */
  StsThreadTime *intervals;
  StsStallSet *stalls; /* what those facets let pass; NULL if they are off */
  gboolean is_sifted;  /* a thread has at most one interval, of which only what @stalls has is selected */

  /* Private. What each other facet selects on its own, and which stacks have a chosen function. */
  StsThreadTime *parts[STS_N_FACETS], *program_part;
  StsFacetMask stall_facets, transfer_facets; /* those that are on */
  GBytes *stack_matches;
  const guint8 *has_function;
} StsSelection;

/* Takes time in proportion to the events within the range, unless only threads and processes are chosen. */
StsSelection *sts_selection_new(StsCapture *capture, const StsFilter *filter, StsQueryContext *context,
                                GError **error);
StsSelection *sts_selection_ref(StsSelection *self);
void sts_selection_unref(StsSelection *self);

/* Among facets to turn off, it stands for the filter's program. */
#define STS_PROGRAM_BIT STS_FACET_BIT(STS_N_FACETS)

/* The selection with @facets turned off. It stays within the program if they have chosen nothing outside. */
StsSelection *sts_selection_without(StsSelection *self, StsFacetMask facets, StsQueryContext *context);

static inline gboolean sts_selection_is_of_program(const StsSelection *self) {
  return self->filter->program != STS_NO_PROCESS;
}

/* Whether it has all time within its range, also that of no thread. */
static inline gboolean sts_selection_is_only_range(const StsSelection *self) {
  return !sts_selection_is_of_program(self) && sts_filter_get_active(self->filter) == 0;
}

/* The selected time as intervals, which can be as many as the stalls. With @is_wanted, those of the threads
 * that it does not mark can be missing. */
StsThreadTime *sts_selection_list_time(const StsSelection *self, const guint8 *is_wanted,
                                       StsQueryContext *context);

/* Asks about one thread's selected time. Any order of questions is right; time order is fastest. */
typedef struct {
  StsIntervalCursor intervals;
  StsStallCursor stalls; /* zeroed unless the selection is sifted */
  StsRange extent;
} StsSelectionCursor;

static inline StsSelectionCursor sts_selection_cursor(const StsSelection *self, StsThreadId thread) {
  return (StsSelectionCursor){sts_interval_cursor(self->intervals, thread),
                              self->is_sifted ? sts_stall_cursor(self->stalls, thread) : (StsStallCursor){0},
                              sts_thread_time_extent(self->intervals, thread)};
}

/* How much of @item is selected. */
static inline StsTime sts_selection_cursor_overlap(StsSelectionCursor *self, StsRange item) {
  return self->stalls.rows ? sts_stall_cursor_overlap(&self->stalls, sts_range_intersect(item, self->extent))
                           : sts_interval_cursor_overlap(&self->intervals, item);
}

/* The same for the stall after @thread's run @row. */
static inline StsTime sts_selection_cursor_overlap_stall(StsSelectionCursor *self, const StsThread *thread,
                                                         guint32 row) {
  return self->stalls.rows && !sts_stall_rows_have(self->stalls.rows, row)
             ? 0
             : sts_interval_cursor_overlap(&self->intervals, sts_thread_stall(thread, row));
}

/* Whether @item has selected time. An item of no length is a point. */
static inline gboolean sts_selection_cursor_meets(StsSelectionCursor *self, StsRange item) {
  return self->stalls.rows
             ? sts_selection_cursor_overlap(self, (StsRange){item.start, MAX(item.end, item.start + 1)}) > 0
             : sts_interval_cursor_meets(&self->intervals, item);
}

/* The first stretch of selected time within @range; of no length if there is none. The next can touch it. */
StsRange sts_selection_cursor_find(StsSelectionCursor *self, StsRange range);

/* The selected time of one thread, and of all, each within its lifetime. */
StsTime sts_selection_measure_thread(const StsSelection *self, StsThreadId thread);
StsTime sts_selection_measure(const StsSelection *self);

/* About how many events lie in the range, if they are spread evenly. */
guint64 sts_selection_estimate_events(const StsSelection *self);

/* Where @thread's selected time went. */
StsTimeSums sts_selection_sum_thread(const StsSelection *self, StsThreadId thread);

/* The rows [first, end) of @thread's runs that hold, with their stalls, all of its selected time. */
void sts_selection_find_runs(const StsSelection *self, StsThreadId thread, guint32 *first, guint32 *end);

static inline gboolean sts_selection_admits_stack(const StsSelection *self, StsStackId stack) {
  return !self->has_function || self->has_function[stack];
}

/* Whether @facet, one about stalls that is on, lets those with @value pass. */
static inline gboolean sts_selection_admits_value(const StsSelection *self, StsFacet facet, guint32 value) {
  return sts_facets[facet].domain == STS_DOMAIN_FUNCTIONS ? self->has_function[value]
                                                          : sts_filter_has(self->filter, facet, value);
}

/* Rows of a thread's runs. Loops over many take them a batch at a time, and a column at a time within that.
 */
enum { STS_BATCH_ROWS = 256 };

typedef struct {
  guint n_rows;
  guint32 rows[STS_BATCH_ROWS];
} StsRunBatch;

/* As many as fit of the rows [first, end). */
void sts_run_batch_fill(StsRunBatch *self, guint32 first, guint32 end);

/* Keeps the rows whose stalls pass those of @facets that are on. It does not look whether there is a stall.
 */
void sts_selection_sift_stalls(const StsSelection *self, StsFacetMask facets, const StsRuns *runs,
                               StsRunBatch *batch);

/* Those of the STS_STALL_FACETS that leave out running time. */
StsFacetMask sts_selection_judge_execution(const StsSelection *self);

static inline gboolean sts_selection_admits_stall(const StsSelection *self, const StsThread *thread,
                                                  guint32 row) {
  STS_FOR_EACH_FACET (facet, self->stall_facets)
    if (!sts_selection_admits_value(self, facet, sts_facets[facet].of_run(self->capture, &thread->runs, row)))
      return FALSE;
  return sts_thread_has_stall(thread, row);
}

static inline gboolean sts_selection_admits_execution(const StsSelection *self) {
  return sts_selection_judge_execution(self) == 0;
}

/* Whether a file operation or a disk request passes the STS_FILE_FACETS. */
static inline gboolean sts_selection_admits_transfer(const StsSelection *self, const StsItems *items,
                                                     guint32 row) {
  STS_FOR_EACH_FACET (facet, self->transfer_facets)
    if (!sts_filter_has(self->filter, facet, sts_facets[facet].of_transfer(items, row)))
      return FALSE;
  return TRUE;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsSelection, sts_selection_unref)
