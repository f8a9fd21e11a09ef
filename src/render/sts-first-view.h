/* What the timeline opens on. */
#pragma once

#include "sts-lanes.h"

typedef struct {
  StsRange range;      /* all of the capture, unless the program has to do with less than half of it */
  guint folded;        /* STS_DEFAULT_FOLDED, unless the program has nothing to show */
  StsThreadId charted; /* where the program has only samples, the thread with most; else STS_NO_THREAD */
} StsFirstView;

StsFirstView sts_find_first_view(const StsCapture *capture, guint32 target);
