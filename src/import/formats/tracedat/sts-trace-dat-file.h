/* Where a trace.dat file of version 6 or 7 keeps its events, and what its options say about them. */
#pragma once

#include "sts-tracing-data.h"
#include "sts-unpacker.h"

/* One core's pages in one tracing instance. */
typedef struct {
  StsBinary data; /* failed if the file ends before it does */
  gboolean is_packed;
  guint32 page_size;
  guint instance;
  guint16 core;
} StsTraceDatStream;

typedef struct {
  GArray *streams; /* StsTraceDatStream */
  StsUnpacker *unpacker;
  GByteArray *latency_text; /* the latency tracers save text instead */
  guint n_cores, n_instances;

  /* The first clock, and another that an instance with events uses. */
  char *clock, *other_clock;
  guint32 tick_factor, tick_shift; /* nanoseconds = ticks * factor >> shift, if the factor is not 0 */
  guint64 time_offset;

  GError *fault; /* why a part that the rest can do without was not read */

  StsBinary packed_symbols;
  StsUnpacker
      *symbols_unpacker; /* NULL unless those are still to be read; another thread can be using @unpacker */
} StsTraceDatFile;

/* @self starts zeroed, and borrows from @bytes. Formats and names go into @tracing_data. */
gboolean sts_trace_dat_file_parse(StsTraceDatFile *self, GBytes *bytes, StsTracingData *tracing_data,
                                  GError **error);

/* Before each address of the kernel is named. Damage becomes the file's fault. */
void sts_trace_dat_file_read_symbols(StsTraceDatFile *self, StsTracingData *tracing_data);
void sts_trace_dat_file_clear(StsTraceDatFile *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsTraceDatFile, sts_trace_dat_file_clear)
