/* Thread Summary: where each thread's selected time went, and how often it moved between cores. */
#pragma once

#include "sts-result-table.h"
#include "sts-selection.h"

typedef struct {
  StsThreadId thread;
  StsTime selected;
  StsTimeSums sums;
  gint64 n_switches, n_moves; /* switch-ins, and those on another core than the run before */
} StsThreadSummary;

/* A row for each thread with selected time, the one that ran most first. */
StsResultTable *sts_thread_summary_new(StsSelection *selection, StsQueryContext *context, GError **error);

/* Lives as long as @table. */
const StsThreadSummary *sts_thread_summary_get(const StsResultTable *table, guint32 source_row);
