/* Predicts what mending a finding would save. */
#pragma once

#include "sts-finding-kinds.h"
#include "sts-program-survey.h"
#include "sts-query-context.h"

typedef enum {
  STS_CUT_NOTHING,
  STS_CUT_WAIT,        /* a stall's whole waiting part */
  STS_CUT_PAUSE,       /* the same, and whatever else the program executes meanwhile */
  STS_CUT_READINESS,   /* some of a stall's ready part */
  STS_CUT_WORK,        /* some of a run */
  STS_CUT_SHARED_WORK, /* the same, which other threads would then do */
} StsCutKind;

typedef struct {
  StsCutKind kind;
  StsElement element; /* what is taken out */
  StsElement victim;  /* the instance that lost by it */
  guint32 finding;
  StsTime time;
} StsCut;

/* Sets @finding's gain, if anything can be said, from those of @cuts that have its @number: the program's if
 * that runs to its end, else its median slow task's. No cut may be of nothing. */
void sts_gain_predict(const StsProgram *program, gboolean runs_to_end, const GArray *cuts, guint32 number,
                      StsFinding *finding, StsQueryContext *context);
