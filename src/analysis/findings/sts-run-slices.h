/* Where on its core each of some threads' runs is. A thread's slices lie far apart, so to search for each is
 * mostly to wait for memory. One pass over the cores in time order finds them all. */
#pragma once

#include "sts-capture.h"
#include "sts-query-context.h"

/* Any thread may use one. */
typedef struct _StsRunSlices StsRunSlices;

/* For the runs that touch @range, of the threads that @is_wanted marks. */
StsRunSlices *sts_run_slices_new(const StsCapture *capture, StsRange range, const guint8 *is_wanted,
                                 StsQueryContext *context);
void sts_run_slices_free(StsRunSlices *self);

/* Sets @rows to hints for the slices of @n_runs of @thread's runs, 0 where there is none, and fetches those
 * into the cache. */
void sts_run_slices_fetch(const StsRunSlices *self, const StsThread *thread, guint32 first_run, guint n_runs,
                          guint32 *rows);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsRunSlices, sts_run_slices_free)
