/* The kernel's trace file (atrace's too) and the output of trace-cmd report. */
#pragma once

#include "sts-lines.h"

gboolean sts_ftrace_detect(const char *head, gsize length);
gboolean sts_ftrace_read(StsSource *source, StsImporter *importer, GError **error);

/* How many of the first lines are ftrace events. */
guint sts_ftrace_count_lines(const char *head, gsize length);
