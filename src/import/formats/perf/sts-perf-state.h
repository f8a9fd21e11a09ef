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
