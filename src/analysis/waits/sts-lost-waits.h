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

/* The same on all cores, as in an StsMapMerge. A part has whole threads, and is the data of @func. */
typedef struct {
  gsize part_size;
  void (*begin)(gpointer part, gconstpointer data);
  StsLostWaitFunc func;
  void (*merge)(gpointer part, gpointer data);
} StsLostWaitVisitor;

void sts_map_lost_waits(StsSelection *selection, StsQueryContext *context, const StsLostWaitVisitor *visitor,
                        gpointer data);
