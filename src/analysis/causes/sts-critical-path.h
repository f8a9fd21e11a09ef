/* The chain behind a stall, a span or a whole thread, as Show Path draws it. */
#pragma once

#include "sts-chain.h"

/* A stretch of time, and the run, stall, disk request or GPU packet that it was spent in. */
typedef struct {
  StsRange range;
  StsElement element; /* only a thread, where its time is unknown */
} StsCriticalStep;

/* Immutable and reference counted. */
typedef struct {
  StsElement subject;
  StsRange range;
  GArray *steps;      /* StsCriticalStep; they fill the range, in time order */
  GArray *operations; /* StsCriticalStep: the waits for a disk, each with its file operation, in time order */
  GArray *threads;    /* StsThreadId: all that the chain passes through, as it first reaches them */
  GArray *tracks;     /* guint32: the same, for drives and GPU engines */
} StsCriticalPath;

/* Whether it is a stretch of a thread's time that the capture can explain. */
gboolean sts_element_has_path(const StsCapture *capture, StsElement element);

/* @subject must belong to a thread. */
StsCriticalPath *sts_critical_path_new(const StsCapture *capture, StsElement subject,
                                       StsQueryContext *context, GError **error);
StsCriticalPath *sts_critical_path_ref(StsCriticalPath *self);
void sts_critical_path_unref(StsCriticalPath *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsCriticalPath, sts_critical_path_unref)
