/* A thread's marker spans, across all of its tracks. */
#pragma once

#include "sts-capture.h"

/* The span that marks what the recorder has caught. Its series is the trigger. */
#define STS_CAUGHT_PROVIDER "Stallscope"
#define STS_CAUGHT_NAME "Caught"

typedef struct {
  StsRange range;
  StsStringId name;
} StsNamedRange;

/* The StsNamedRanges of the spans that meet @range, whole and in order of their starts. */
GArray *sts_spans_collect(const StsCapture *capture, const StsThread *thread, StsRange range);
