/* Finds the rows that a chain passes through. It jumps from thread to thread, so in a large capture most of a
 * walk is waiting for memory. */
#pragma once

#include "sts-capture.h"

/* How many of @thread's runs have started by @time, given that @low have. Fetches the last into the cache. */
guint32 sts_thread_reach_row(const StsThread *thread, guint32 low, StsTime time);

enum { STS_MAX_SCOUTS = 16 };

/* Where a walk will begin. */
typedef struct {
  StsThreadId thread;
  StsTime time;
} StsScout;

/* Goes from readier to readier for several walks side by side, so that their waits for memory overlap. All
 * that comes of it is that those rows are in the cache. @hints has a number for each thread, at first 0. */
void sts_scout_chains(const StsCapture *capture, const StsScout *scouts, guint n_scouts, guint32 *hints);
