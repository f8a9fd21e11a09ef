/* Keeps a new filter from leaving only dimmed lanes in sight. */
#pragma once

#include "sts-timeline.h"

/* Unless a lane in sight has some of the selected time, scrolls to the thread that has most. @slot must not
 * outlive @timeline. */
void sts_reveal_filtered_lanes(StsQuery *slot, StsTimeline *timeline);
