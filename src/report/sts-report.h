/* A report: one HTML file that needs no network and no script, with the findings, the slowest frames or
 * tasks, the bookmarks, and what the capture cannot tell. */
#pragma once

#include "sts-report-subject.h"

/* An existing file is replaced only by a finished one, which has no more readers than the capture. */
gboolean sts_report_save(const StsReport *self, const char *path, StsQueryContext *context, GError **error);
