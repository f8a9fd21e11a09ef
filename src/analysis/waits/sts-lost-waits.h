/* Finds the pieces of some thread-time that are lost to waiting, and whom each waits for directly. */
#pragma once

#include "sts-element.h"
#include "sts-selection.h"
#include "sts-waits.h"

typedef struct {
  StsElement element; /* a stall, or a run that spins or is interrupted */
  StsRange range;
  StsWait wait;
  StsThreadId holder; /* or STS_NO_THREAD */
  gboolean is_inferred, is_deadlocked;
} StsLostWait;

typedef void (*StsLostWaitFunc)(const StsLostWait *piece, gpointer data);

/* Thread by thread, and each in time order. */
void sts_find_lost_waits(StsSelection *selection, StsQueryContext *context, StsLostWaitFunc func,
                         gpointer data);
