/* What a capture cannot tell, and how to record one that can. */
#pragma once

#include "sts-capture.h"

/* Both are translated, and never freed. */
typedef struct {
  const char *question, *advice;
} StsBlindSpot;

/* A new array of StsBlindSpot, the gravest first. It takes time in proportion to the threads. */
GArray *sts_blind_spots_list(const StsCapture *capture);
