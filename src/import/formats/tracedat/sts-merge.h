/* Merges the ring buffers of every core and instance by time, and decodes their records. It touches nothing
 * of the capture, so it can run ahead of the trackers on another thread. */
#pragma once

#include "sts-trace-dat-file.h"

/* Starts zeroed. */
typedef struct {
  StsEvent *events;
  GByteArray *stack_records;
  guint32 *stack_sizes; /* for each event: 0, or else it is a stack, the next of so many bytes */
  gsize n_events;
  double fraction; /* of the file, once this is read */
  gboolean is_last;
} StsMergeBatch;

typedef struct _StsMerge StsMerge;

/* Borrows both. */
StsMerge *sts_merge_new(const StsTraceDatFile *file, const StsTracingData *tracing_data);
void sts_merge_free(StsMerge *self);

/* Refills @batch, with texts in @strings. */
void sts_merge_read(StsMerge *self, StsStrings *strings, StsMergeBatch *batch);
void sts_merge_batch_clear(StsMergeBatch *self);

/* After the last batch: adds what was lost or skipped to @damage. Returns whether there was any event. */
gboolean sts_merge_finish(const StsMerge *self, StsDamage *damage);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsMerge, sts_merge_free)
