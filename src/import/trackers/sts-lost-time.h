/* The times in which some core's events were lost: an array of StsRanges, in order and apart. */
#pragma once

#include "sts-thread.h"

/* @loss must not end before the last. */
void sts_lost_time_add(GArray *losses, StsRange loss);

/* A stalled thread may have run on that core meanwhile, so its stall is known only up to there. */
void sts_lost_time_cut_stalls(const GArray *all, StsThread *thread);
