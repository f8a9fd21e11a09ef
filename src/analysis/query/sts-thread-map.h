/* A query's pass over the threads, on all cores. */
#pragma once

#include "sts-capture.h"
#include "sts-query-context.h"
#include "sts-thread-time.h"

/* Which threads a pass has work for. It decides only where the parts are cut. */
typedef struct {
  const StsCapture *capture;
  guint64 n_events;          /* about how many the pass reads */
  const StsThreadTime *time; /* those with some of it; can be NULL */
  const guint8 *is_wanted;   /* for each thread; can be NULL */
} StsThreadWork;

/* sts_query_context_map() whose steps are the threads. A few threads often have most of the runs, so the
 * parts are cut to hold about as many runs each. */
void sts_map_threads(StsThreadWork work, StsQueryContext *context, double share, const StsMapMerge *how,
                     gpointer data);
