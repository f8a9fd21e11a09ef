/* Where on its core each of some threads' runs is, within a stretch of time. A thread's slices lie far apart,
 * so to search for each is mostly to wait for memory. One pass over the cores finds them all. */
#pragma once

#include "sts-capture.h"

typedef struct _StsRunSlices StsRunSlices;

/* Borrows @threads, an array of StsThreadId. */
StsRunSlices *sts_run_slices_new(const StsCapture *capture, const GArray *threads);
void sts_run_slices_free(StsRunSlices *self);

/* From now on it has the runs that start within @range; with @has_earlier, also each thread's last before. */
void sts_run_slices_fill(StsRunSlices *self, StsRange range, gboolean has_earlier);

/* The time from the first of those runs of @thread to the end of the last one's gap. */
StsRange sts_run_slices_get_extent(const StsRunSlices *self, const StsThread *thread);

/* A hint for the row of that run's slice; 0 if there is none. */
guint32 sts_run_slices_get(const StsRunSlices *self, StsThreadId thread, guint32 run);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsRunSlices, sts_run_slices_free)
