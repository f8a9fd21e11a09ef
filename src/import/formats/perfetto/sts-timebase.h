/* What makes linux.perf take its samples, and so what they mean. */
#pragma once

#include "sts-event.h"
#include "sts-wire.h"

typedef struct {
  /* STS_EVENT_SAMPLE where they measure CPU time, the scheduler's event whose stack they are, or else
   * STS_EVENT_UNREAD. */
  StsEventType type;
  StsStringId unread_kind;
} StsTimebase;

/* From a PerfSampleDefaults, which can be empty. */
StsTimebase sts_timebase_read(StsText defaults, StsStrings *strings);
