/* What the BPF program knows of a process with a runtime. */
#pragma once

#include "sts-runtime-records.h"

typedef struct {
  StsRuntimePlan plan;
  __u64 life; /* differs between all programs that have had one process id */
} StsRuntimeProcess;
