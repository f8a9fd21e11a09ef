/* The output of perf script. */
#pragma once

#include "sts-lines.h"

gboolean sts_perf_script_detect(const char *head, gsize length);
gboolean sts_perf_script_read(StsSource *source, StsImporter *importer, GError **error);
