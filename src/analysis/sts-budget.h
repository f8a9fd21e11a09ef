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

/* The statistic; FALSE if the capture did not record it. */
gboolean sts_budget_measure(const StsBudget *self, const StsSpanStats *stats, StsTime *value);

/* The greatest value that passes. */
StsTime sts_budget_get_limit(const StsBudget *self, StsTime baseline);
