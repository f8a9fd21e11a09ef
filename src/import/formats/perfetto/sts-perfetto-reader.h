/* Perfetto traces that come together in an archive. */
#pragma once

#include "sts-importer.h"
#include "sts-source.h"

typedef struct {
  char *name;
  GBytes *bytes;

  /* What sts_trace_files_choose() finds. */
  guint32 default_clock; /* of the packets that name none; 0 is the merged trace's */
  gboolean follows_gap;  /* its kernel events begin after another file's end */
} StsTraceFile;

/* As a format's reader, for files that go together. @source only takes the progress. */
gboolean sts_perfetto_read_files(const StsTraceFile *files, guint n_files, StsSource *source,
                                 StsImporter *importer, GError **error);
