/* The chain behind a stall, a span or a whole thread, as Show Path draws it. */
#pragma once

#include "sts-chain.h"

/* A stretch of time, and the run, stall, disk request or GPU packet that it was spent in. */
typedef struct {
  StsRange range;
  StsElement element; /* only a thread, where its time is unknown */
} StsPathStep;

/* Immutable and reference counted. */
typedef struct {
  StsElement subject;
  StsRange range;
  GArray *steps;      /* StsPathStep; they fill the range, in time order */
  GArray *operations; /* StsPathStep: the waits for a disk, each with its file operation, in time order */
  GArray *threads;    /* StsThreadId: all that the chain passes through, as it first reaches them */
  GArray *tracks;     /* guint32: the same, for drives and GPU engines */
} StsPath;

/* @subject must belong to a thread. */
StsPath *sts_path_new(const StsCapture *capture, StsElement subject, StsQueryContext *context,
                      GError **error);
StsPath *sts_path_ref(StsPath *self);
void sts_path_unref(StsPath *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsPath, sts_path_unref)
