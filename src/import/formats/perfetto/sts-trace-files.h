/* Decides which of an archive's Perfetto traces can share a timeline. */
#pragma once

#include "sts-perfetto-reader.h"

/* Whether this is the head of a perfetto_manifest, which says how the traces beside it relate. */
gboolean sts_manifest_detect(const char *head, gsize length);

/* Those of @files that are to be merged, in the order for that, which still belong to @files. The others are
 * left out of @source's capture. @manifest can be NULL. NULL if the load was cancelled. */
GArray *sts_trace_files_choose(GArray *files, GBytes *manifest, StsSource *source, GError **error);
