/* Cuts a stream of bytes into records, wherever its blocks end. */
#pragma once

#include "sts-perf-record.h"

/* @size includes the header. */
static inline StsPerfRecord sts_perf_record_at(const guint8 *header, gsize size, gboolean big_endian) {
  return (StsPerfRecord){sts_binary_load(header, 4, big_endian),
                         sts_binary_load(header + 4, 2, big_endian),
                         {header + STS_PERF_HEADER_SIZE, header + size, big_endian}};
}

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
