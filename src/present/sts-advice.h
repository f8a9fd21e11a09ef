/* How to record what a capture lacks, with the tool that made it where that can. */
#pragma once

#include "sts-capture.h"

typedef enum {
  STS_LACK_SWITCHES,
  STS_LACK_WAKEUPS,
  STS_LACK_STACK,
  STS_LACK_SAMPLES,
  STS_LACK_MARKERS,
  STS_LACK_FILE_OPERATIONS,
  STS_LACK_DISK_REQUESTS,
  STS_LACK_GPU_PACKETS,
  STS_LACK_TASKS,
  STS_N_LACKS,
} StsLack;

/* What is missing, and then what to do; translated, and never freed. */
const char *sts_advise(const StsCapture *capture, StsLack lack);
