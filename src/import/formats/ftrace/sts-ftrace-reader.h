/* The kernel's trace file (atrace's too) and the output of trace-cmd report. */
#pragma once

#include "sts-lines.h"

gboolean sts_ftrace_detect(const char *head, gsize length);
gboolean sts_ftrace_read(StsSource *source, StsImporter *importer, GError **error);

/* For ftrace text inside another format, whose reader sets the capture's format afterwards. */
gboolean sts_ftrace_read_text(StsText text, StsImporter *importer, GError **error);

/* The same, for a caller that splits the lines. */
typedef struct _StsFtraceReader StsFtraceReader;

StsFtraceReader *sts_ftrace_reader_new(StsImporter *importer);
void sts_ftrace_reader_free(StsFtraceReader *self);

/* An StsLineFunc, whose data is the reader. */
StsLineResult sts_ftrace_reader_read_line(StsText line, gpointer data);
gboolean sts_ftrace_reader_finish(StsFtraceReader *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsFtraceReader, sts_ftrace_reader_free)

/* Shared with the reader of the same events in binary. Sets @error and returns FALSE. */
gboolean sts_ftrace_refuse_ticks(GError **error);

/* Of a record's common_flags. */
StsContext sts_ftrace_flags_to_context(guint64 flags);

/* How many of the first lines are ftrace events. */
guint sts_ftrace_count_lines(const char *head, gsize length);
