/* The findings as a table, with each one's evidence and next step. */
#pragma once

#include "sts-findings.h"

StsResultTable *sts_findings_new(StsSelection *selection, guint32 target, StsQueryContext *context,
                                 GError **error);

/* These live as long as @table. */
const StsFinding *sts_findings_get(const StsResultTable *table, guint32 source_row);
const char *sts_findings_get_evidence(const StsResultTable *table, guint32 source_row);

/* "Without it, the program would end about 1.7 s sooner."; NULL where nothing can be said. */
char *sts_finding_describe_gain(const StsFinding *finding);

/* All that is known of one, in a few lines. */
char *sts_findings_row_to_text(const StsResultTable *table, guint32 source_row);

/* A sentence for when there are none, which says what the capture lacks for finding more. */
const char *sts_findings_explain_empty(const StsCapture *capture);
