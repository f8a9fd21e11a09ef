/* Outliers: the causes of the slow instances of a span, or of a loop's tasks, against those of the usual
 * ones. docs/tasks.md has the rules. */
#pragma once

#include "sts-result-table.h"
#include "sts-selection.h"

typedef struct {
  guint32 n_slow, n_usual;
  StsTime slow_time, usual_time; /* of them all */
  StsStringId name;              /* of the span or the loop; of the first, where several were chosen */
  StsElement slowest;            /* STS_NO_ELEMENT if there is no instance */
} StsOutliers;

/* Of the spans or tasks that @selection chooses by name; else of those whose slow instances lose most. A row
 * for each cause, the largest change first, and none if no instance is slow. */
StsResultTable *sts_outliers_new(StsSelection *selection, StsQueryContext *context, GError **error);

/* Lives as long as @table. */
const StsOutliers *sts_outliers_get(const StsResultTable *table);

/* The instance in which that cause takes longest; a slow one, if any has it. */
StsElement sts_outliers_get_example(const StsResultTable *table, guint32 source_row);

/* A sentence: what was set against what, or why nothing was. */
char *sts_outliers_describe(const StsResultTable *table);
