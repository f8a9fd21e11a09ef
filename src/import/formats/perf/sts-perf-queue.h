/* Puts records in time order. perf empties each core's buffer in turn and then marks the end of a round,
 * so no record is older than those of two rounds before it, and only two rounds are held. */
#pragma once

#include "sts-perf-splitter.h"

#define STS_PERF_MAX_ROUND_SIZE (1 << 27)

typedef struct _StsPerfQueue StsPerfQueue;

/* A round that outgrows @max_round_size bytes is ended early, as some recorders never end one. */
StsPerfQueue *sts_perf_queue_new(gsize max_round_size, StsPerfRecordFunc deliver, gpointer data);
void sts_perf_queue_free(StsPerfQueue *self);

/* Records that lie in @file are not copied. */
void sts_perf_queue_set_file(StsPerfQueue *self, GBytes *file);

/* @record is one of the kernel's, with its header in front of its body. Equal times keep their order. */
void sts_perf_queue_push(StsPerfQueue *self, guint64 time, const StsPerfRecord *record);
void sts_perf_queue_end_round(StsPerfQueue *self);
void sts_perf_queue_flush(StsPerfQueue *self);
