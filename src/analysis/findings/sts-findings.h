/* Findings: the known kinds of trouble that cost the target a noticeable share of its time. docs/why.md has
 * each kind's rule. */
#pragma once

#include "sts-element.h"
#include "sts-result-table.h"
#include "sts-selection.h"

typedef enum {
  STS_FINDING_LOCK,
  STS_FINDING_INVERSION,
  STS_FINDING_BLOCKED_SPAN,
  STS_FINDING_MAIN_IO,
  STS_FINDING_PAGE_FAULTS,
  STS_FINDING_SMALL_READS,
  STS_FINDING_SYNCS,
  STS_FINDING_CORES_TAKEN,
  STS_FINDING_TOO_MANY_THREADS,
  STS_FINDING_GPU,
  STS_FINDING_SLOW_SPANS,
  STS_N_FINDING_KINDS,
} StsFindingKind;

extern const StsTerm sts_finding_kinds[];

typedef struct {
  StsFindingKind kind;
  StsTime cost;
  gint64 count; /* of stalls, calls or spans */

  /* The instance that cost most, and what is known of it. */
  StsElement worst;
  StsTime worst_cost;
  StsThreadId other; /* the lock's holder, the readier, or who had the core; else STS_NO_THREAD */
  StsStringId name;  /* of the function, span or file */

  guint n_threads, n_cores; /* only for STS_FINDING_TOO_MANY_THREADS */
} StsFinding;

/* A new array of StsFinding, the costliest first. With STS_NO_PROCESS, every thread but the kernel's is the
 * target's. */
GArray *sts_findings_collect(StsSelection *selection, guint32 target, StsQueryContext *context,
                             GError **error);

/* The same as a table, with each one's evidence and next step. */
StsResultTable *sts_findings_new(StsSelection *selection, guint32 target, StsQueryContext *context,
                                 GError **error);

/* These live as long as @table. */
const StsFinding *sts_findings_get(const StsResultTable *table, guint32 source_row);
const char *sts_findings_get_evidence(const StsResultTable *table, guint32 source_row);

const char *sts_finding_get_next_step(StsFindingKind kind);

/* A sentence for when there are none, which says what the capture lacks for finding more. */
const char *sts_findings_explain_empty(const StsCapture *capture);
