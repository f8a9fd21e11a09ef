/* Pairs the entries and exits of system calls into file operations. */
#pragma once

#include "sts-classify.h"
#include "sts-tracker.h"

typedef struct _StsFileTracker StsFileTracker;

StsFileTracker *sts_file_tracker_new(StsCapture *capture, StsDamage *damage);
void sts_file_tracker_free(StsFileTracker *self);

void sts_file_tracker_expect_exits(StsFileTracker *self);

void sts_file_tracker_add(StsFileTracker *self, const StsEvent *event, StsThreadId thread);
void sts_file_tracker_add_whole(StsFileTracker *self, const StsEvent *event, StsThreadId issuer);
void sts_file_tracker_fork(StsFileTracker *self, StsThreadId parent, StsThreadId child);
void sts_file_tracker_exec(StsFileTracker *self, StsThreadId thread);

/* Some of the thread's events were lost, so its next exit may belong to another call. */
void sts_file_tracker_lose(StsFileTracker *self, StsThreadId thread);

/* The path that @thread is reading or writing now, or STS_NO_STRING. @is_write chooses between a copy's two.
 */
StsStringId sts_file_tracker_find_path(StsFileTracker *self, StsThreadId thread, gboolean is_write);

/* Names and seals every thread's operations. Threads and runs must be finished. */
void sts_file_tracker_finish(StsFileTracker *self, const StsVerdicts *verdicts);
