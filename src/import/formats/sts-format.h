/* A format of captures: how to tell it, and how to read it. */
#pragma once

#include "sts-importer.h"
#include "sts-scan.h"
#include "sts-source.h"

typedef struct {
  gboolean (*detect)(const char *head, gsize length);

  /* Pushes every event and sets the capture's format. It fails only if nothing can be shown; a
   * source that ends early is the loader's to report. */
  gboolean (*read)(StsSource *source, StsImporter *importer, GError **error);

  /* Instead of a reader: what the file is and what to do about it. */
  const char *refusal;
} StsFormat;

/* Each is defined beside its reader. */
extern const StsFormat sts_native_format, sts_journal_format, sts_perf_data_format, sts_trace_dat_format,
    sts_packed_atrace_format, sts_perfetto_format, sts_systrace_format, sts_trace_json_format,
    sts_strace_format, sts_etl_format, sts_cv_trace_format;

/* For detection. */
gboolean sts_head_starts_with(const char *head, gsize length, const char *magic);

/* What follows a byte order mark and white space. */
StsText sts_head_skip_space(const char *head, gsize length);
