/* A filter applied to a capture: the thread-time that it selects. Every list, total and picture starts
 * from one. It is immutable and reference counted, so any thread may use it. */
#pragma once

#include "sts-filter.h"
#include "sts-query-context.h"
#include "sts-thread-time.h"

typedef struct {
  StsCapture *capture;
  StsFilter *filter;
  StsRange range;      /* the filter's, cut to the capture but holding its last instant */
  StsThreadTime *time; /* not cut to lifetimes, so that what happens as a thread ends is in it */

  /* Private. What each facet, or all about stalls together, selects on its own, and which stacks have a
   * chosen function. */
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
