/* Findings: the trouble that costs the program a noticeable share of its time, each told as a chain.
 * docs/findings.md has the rules. */
#pragma once

#include "sts-finding-kinds.h"
#include "sts-result-table.h"
#include "sts-selection.h"

/* The process of the first thread that the filter chooses by thread or process, else the usual program. */
guint32 sts_selection_choose_target(const StsSelection *selection);

/* A new array of StsFinding, the most pressing first. The program is @target with its descendants; with
 * STS_NO_PROCESS, every thread but the kernel's. */
GArray *sts_findings_collect(StsSelection *selection, guint32 target, StsQueryContext *context,
                             GError **error);
