/* What the BPF program keeps for each process of the target. The helper adds those that are older than the
 * recording, and looks for those that are left. */
#pragma once

#include <stdbool.h>

typedef struct {
  char name[16];
  bool has_exited; /* it stays a target until its last switch */
} StsTarget;
