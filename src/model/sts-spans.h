/* A thread's marker spans, across all of its tracks. */
#pragma once

#include "sts-capture.h"

typedef struct {
  StsRange range;
  StsStringId name;
} StsNamedRange;

/* The StsNamedRanges of the spans that meet @range, whole and in order of their starts. */
GArray *sts_spans_collect(const StsCapture *capture, const StsThread *thread, StsRange range);
