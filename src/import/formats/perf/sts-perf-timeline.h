/* Turns the kernel's records, in time order, into events, and keeps the symbols abreast of the mappings. */
#pragma once

#include "sts-perf-state.h"

typedef struct {
  guint64 n_events;
  guint64 n_undescribed, n_untimed; /* samples that were skipped */
} StsPerfTotals;

StsPerfTimeline *sts_perf_timeline_new(StsPerfSession *session);
void sts_perf_timeline_free(StsPerfTimeline *self);

/* An StsPerfRecordFunc. */
void sts_perf_timeline_add(const StsPerfRecord *record, gpointer timeline);

const StsPerfTotals *sts_perf_timeline_finish(StsPerfTimeline *self);
