/* A limit on one statistic of a span name, for CI. */
#pragma once

#include "sts-span-stats.h"

typedef struct {
  StsMeasure measure;
  guint percentile;     /* 50, 95 or 100 */
  gboolean is_relative; /* to the same statistic of a baseline */
  StsTime limit;
  double percent; /* how much worse than the baseline it may be */
} StsBudget;

/* Reads "stalled.p95=4ms" or "duration.median=+10%". */
gboolean sts_budget_parse(StsBudget *self, const char *text);

/* What a capture tells of a figure: it lies between these, which differ where some time is unknown. */
typedef struct {
  StsTime least, most;
} StsBounds;

/* The statistic; FALSE if the capture did not record it. */
gboolean sts_budget_measure(const StsBudget *self, const StsSpanStats *stats, StsBounds *value);

/* The greatest value that passes. */
StsBounds sts_budget_get_limit(const StsBudget *self, StsBounds baseline);

typedef enum { STS_BUDGET_MET, STS_BUDGET_EXCEEDED, STS_BUDGET_UNDECIDED } StsBudgetOutcome;

static inline StsBudgetOutcome sts_budget_judge(StsBounds value, StsBounds limit) {
  return value.most <= limit.least  ? STS_BUDGET_MET
         : value.least > limit.most ? STS_BUDGET_EXCEEDED
                                    : STS_BUDGET_UNDECIDED;
}
