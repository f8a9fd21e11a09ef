/* Which spans or tasks to look for outliers among. */
#pragma once

#include "sts-span-stats.h"

/* Rows of statistics: all that @selection chooses by name, or else the one whose slow instances lose most. */
StsResultTable *sts_outliers_choose(StsSelection *selection, StsQueryContext *context, GError **error);

/* The row of a table of @loops or one of @spans whose slow instances lose most; none if both are empty. */
StsResultTable *sts_outliers_choose_among(StsResultTable *loops, StsResultTable *spans);
