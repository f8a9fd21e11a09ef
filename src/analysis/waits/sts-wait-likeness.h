/* Which threads, and which resources, are so alike that the wait-for graph makes them one node. */
#pragma once

#include "sts-wait-tally.h"

/* For each of the capture's threads, the number of its group, which is below the number of threads. For
 * g_free(). */
guint32 *sts_group_like_threads(const StsWaitTally *tally);

/* The same for each of the tally's resources. */
guint32 *sts_group_like_awaited(const StsWaitTally *tally);
