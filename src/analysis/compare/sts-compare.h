/* Before and after: two captures' selections, matched by name. */
#pragma once

#include "sts-element.h"
#include "sts-result-table.h"
#include "sts-selection.h"

typedef enum { STS_TOPIC_CAUSES, STS_TOPIC_SPANS, STS_TOPIC_FILES, STS_TOPIC_STACKS, STS_N_TOPICS } StsTopic;

extern const StsTerm sts_topics[];

typedef enum { STS_BEFORE, STS_AFTER, STS_N_COMPARED } StsComparedSide;

/* A row for each cause, span name, file or stalled stack, the largest change first. Where the selections
 * name markers, each such span is an instance, and rows also tell the mean for an instance. The table's
 * capture is @before's. */
StsResultTable *sts_compare(StsSelection *before, StsSelection *after, StsTopic topic,
                            StsQueryContext *context, GError **error);

/* Where a row had its longest stretch on that side, or STS_NO_ELEMENT. */
StsElement sts_comparison_get_longest(const StsResultTable *table, guint32 source_row, StsComparedSide side);

typedef struct {
  StsTime time; /* after, less before */
  gboolean is_within_spread;
} StsChangeOfRow;

StsChangeOfRow sts_comparison_get_change(const StsResultTable *table, guint32 source_row);

/* Whether any row adds up the time of several threads. */
gboolean sts_comparison_has_sums(const StsResultTable *table);
