/* Applies the rule tables to a capture whose events have all been tracked. */
#pragma once

#include "sts-verdicts.h"
#include "sts-wait-tracker.h"

/* Sets each stall's category and wait reason, and settles what it can of inferred readiers. File operations
 * must be sealed. Returns how many readiers stay inferred. */
guint64 sts_classify_stalls(StsCapture *capture, const StsVerdicts *verdicts);

/* Sets each thread's start function and kind. */
void sts_classify_threads(StsCapture *capture);

/* The same, where the capture gives the frame at which each thread starts, as Windows does. */
void sts_classify_started_threads(StsCapture *capture, const StsStackId *given);

/* For a sealed capture: what each stall waits on, who has that, and which waits are idling. @told can be
 * NULL.
 */
void sts_classify_waits(StsCapture *capture, const StsVerdicts *verdicts, const StsWaitTracker *told);

/* Fills in each thread's tasks, once its waits are classified. */
void sts_classify_tasks(StsCapture *capture);

/* Notes it, with a warning, if the stacks of the target's program show Go's runtime. */
void sts_classify_goroutines(StsCapture *capture);

/* Warns if stalls have the stacks of others. */
void sts_classify_borrowed_stacks(StsCapture *capture);

/* A function that only sleeps for several others then names no place. */
void sts_hide_sleep_helpers(StsCapture *capture, const StsVerdicts *verdicts);
