/* What the parts of the perf.data reader share while they read one file. */
#pragma once

#include <zstd.h>

#include "sts-importer.h"
#include "sts-perf-queue.h"
#include "sts-perf-stacks.h"
#include "sts-source.h"
#include "sts-tracing-data.h"

typedef struct _StsPerfTimeline StsPerfTimeline;

typedef struct {
  StsImporter *importer;
  StsCapture *capture;
  StsDamage *damage;
  GCancellable *cancellable;

  StsPerfLayouts *layouts;
  StsTracingData *tracing; /* NULL until the file has described its tracepoints */
  GError *tracing_error;
  char *machine;
  StsSymbols *symbols;
  StsPerfStacks stacks;
  gboolean is_part_of_directory;
  gboolean has_lost_its_end; /* the descriptions that follow the records */

  /* Records pass through these in turn. */
  StsPerfSplitter splitter;
  ZSTD_DStream *unpacker;
  gboolean unpacking_failed;
  StsPerfSplitter unpacked;
  StsPerfSplitter rejoined; /* simpleperf's long records, which it writes in pieces */
  StsPerfQueue *queue;
  StsPerfTimeline *timeline;
} StsPerfSession;

StsPerfSession *sts_perf_session_new(StsSource *source, StsImporter *importer, gboolean big_endian);
void sts_perf_session_free(StsPerfSession *self);

/* The next bytes of the records. Returns FALSE if there is no use in giving it more. */
gboolean sts_perf_session_push(StsPerfSession *self, const guint8 *bytes, gsize length);

/* Adds the warnings, or fails with the reason why there is nothing to show. */
gboolean sts_perf_session_finish(StsPerfSession *self, GError **error);

/* The descriptions that follow a file's records, or precede a pipe's: sts-perf-features.c. */
void sts_perf_session_read_feature(StsPerfSession *self, guint64 feature, StsBinary bytes);
void sts_perf_session_read_tracing_data(StsPerfSession *self, StsBinary bytes);
void sts_perf_session_read_build_id(StsPerfSession *self, guint16 misc, StsBinary body);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsPerfSession, sts_perf_session_free)
