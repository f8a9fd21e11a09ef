/* Cuts a stream of bytes into records, wherever its blocks end. */
#pragma once

#include "sts-perf-record.h"

/* @record is valid during the call. */
typedef void (*StsPerfRecordFunc)(const StsPerfRecord *record, gpointer data);

typedef struct {
  StsPerfRecordFunc deliver;
  gpointer data;
  gboolean big_endian;
  gboolean derailed; /* a record had an impossible size, so the next cannot be found */

  GByteArray *partial; /* the start of a record whose end is still to come */
  guint64 n_to_skip;
} StsPerfSplitter;

void sts_perf_splitter_init(StsPerfSplitter *self, gboolean big_endian, StsPerfRecordFunc deliver,
                            gpointer data);
void sts_perf_splitter_clear(StsPerfSplitter *self);

/* The body of a tracing data record includes the data that follows it. Hardware traces are left out. */
void sts_perf_splitter_push(StsPerfSplitter *self, const guint8 *bytes, gsize length);

static inline gboolean sts_perf_splitter_is_inside_record(const StsPerfSplitter *self) {
  return self->partial->len > 0 || self->n_to_skip > 0;
}
