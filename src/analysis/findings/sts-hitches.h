/* Which tasks are trouble in themselves. */
#pragma once

#include "sts-span-stats.h"

#define STS_MIN_HITCH (20 * STS_MILLISECOND) /* beyond the median */

/* A loop that is never out of work shows no turns, but its frames tell that @task is many. */
gboolean sts_task_draws_frames(const StsCapture *capture, StsElement task);

/* Whether @task keeps an interactive thread from its user for long enough to be noticed. */
gboolean sts_task_is_freeze(const StsCapture *capture, StsElement task);

/* How long a task of @loop takes at least that is clearly different from its like; STS_TIME_LIMIT if none is.
 */
StsTime sts_loop_find_least_hitch(const StsCapture *capture, const StsSpanStats *loop);
