/* What a finding is, and one row for each kind. */
#pragma once

#include "sts-links.h"

typedef enum {
  STS_FINDING_DEADLOCK,
  STS_FINDING_LOCK,
  STS_FINDING_INVERSION,
  STS_FINDING_COLLECTOR,
  STS_FINDING_ANSWER,
  STS_FINDING_BLOCKED_SPAN,
  STS_FINDING_STARVED,
  STS_FINDING_IMBALANCE,
  STS_FINDING_CHILD,
  STS_FINDING_SLEEP,
  STS_FINDING_SPIN,
  STS_FINDING_MAIN_IO,
  STS_FINDING_DISK,
  STS_FINDING_PAGE_FAULTS,
  STS_FINDING_SMALL_READS,
  STS_FINDING_SYNCS,
  STS_FINDING_QUOTA,
  STS_FINDING_CORES_TAKEN,
  STS_FINDING_TOO_MANY_THREADS,
  STS_FINDING_GPU,
  STS_FINDING_SLOW_SPANS,
  STS_FINDING_DELAYED_SPANS,
  STS_FINDING_FREEZE,
  STS_FINDING_SLOW_TASKS,
  STS_N_FINDING_KINDS,
} StsFindingKind;

typedef struct {
  StsFindingKind kind;
  StsTime cost;
  gint64 count;     /* of waits, calls or spans */
  StsLinks *chain;  /* the costliest of those that it sums up */
  StsTime executed; /* the part of the cost in which file operations ran */
  StsTime whole;    /* the selected time of that chain's victim */
  gboolean is_sum;  /* the cost is that of several threads */

  StsTime gain;              /* STS_NO_TIME where nothing can be said */
  gboolean gain_is_for_task; /* the median slow task's, and not the whole program's */

  /* The instance that cost most, and what is known of it. */
  StsElement worst;
  StsTime worst_cost;
  StsThreadId other; /* the lock's holder, the readier, or who had the core; else STS_NO_THREAD */
  StsStringId name;  /* of the function, span or file */

  guint n_threads; /* that queue for cores, or are in a deadlock's cycle */
  guint n_cores;   /* that they queue for */
} StsFinding;

typedef struct {
  StsTerm term;
  const char *advice; /* untranslated */

  /* Optional. The first gives untranslated advice that fits better, or NULL; the second a sentence in place
   * of the one that the chain makes. */
  const char *(*advise)(const StsCapture *capture, const StsFinding *finding);
  char *(*describe)(const StsCapture *capture, const StsFinding *finding);
} StsFindingInfo;

extern const StsFindingInfo sts_finding_kinds[STS_N_FINDING_KINDS];

/* Who waited, on what, for how long, and what the culprit did meanwhile. */
char *sts_finding_describe(const StsCapture *capture, const StsFinding *finding);

const char *sts_finding_get_next_step(const StsCapture *capture, const StsFinding *finding);

/* Whether file operation @row is fsync() or one of its relatives. */
gboolean sts_operation_is_sync(const StsCapture *capture, const StsItems *operations, guint32 row);
