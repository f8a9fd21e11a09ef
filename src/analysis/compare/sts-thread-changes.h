/* Which thread of one capture is which of another, and how its time has changed. */
#pragma once

#include "sts-selection.h"

/* For each of @from's threads, its counterpart in @to or STS_NO_THREAD; for g_free(). Those of one name are
 * paired in their order, the programs' apart from the others. */
StsThreadId *sts_match_threads(const StsCapture *from, guint32 from_program, const StsCapture *to,
                               guint32 to_program);

/* After, less before; 0 where that is too small to mention. */
typedef struct {
  StsTime execution, lost;
} StsThreadChange;

/* One for each of @after's threads; for g_free(). */
StsThreadChange *sts_compare_threads(StsSelection *before, StsSelection *after, StsQueryContext *context,
                                     GError **error);
