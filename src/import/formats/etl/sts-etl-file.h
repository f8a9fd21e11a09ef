/* Reads the buffers of ETL files into a log. */
#pragma once

#include "sts-etl-log.h"
#include "sts-source.h"

typedef struct _StsEtlFiles StsEtlFiles;

gboolean sts_etl_detect(const char *head, gsize length);

StsEtlFiles *sts_etl_files_new(StsEtlLog *log);
void sts_etl_files_free(StsEtlFiles *self);

/* Reads the file that @source is at. One that is not part of the same recording as those before it, or that
 * repeats their kernel events, is left out with a warning. Fails only if the file's header is unreadable. */
gboolean sts_etl_files_read(StsEtlFiles *self, StsSource *source, GError **error);

gboolean sts_etl_files_have_kernel_events(const StsEtlFiles *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsEtlFiles, sts_etl_files_free)
