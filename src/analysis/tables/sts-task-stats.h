/* The statistics of sts-span-stats.h, for tasks. */
#pragma once

#include "sts-span-stats.h"

/* A row for each function that names tasks, and one for each loop with all of its tasks. */
StsResultTable *sts_task_stats_new(StsSelection *selection, StsQueryContext *context, GError **error);

/* A row for each set of tasks that can be held against each other: those of one loop, on like threads. */
StsResultTable *sts_loop_stats_new(StsSelection *selection, StsQueryContext *context, GError **error);
