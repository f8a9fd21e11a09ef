/* The menus that arrange lanes: a lane's context menu, and the one in the timeline's corner. */
#pragma once

#include "sts-timeline-view.h"

void sts_timeline_init_lane_menu(StsTimeline *self);
void sts_timeline_show_lane_menu(StsTimeline *self, StsLaneId lane, StsElement element, double x, double y);

/* Moves a lane, or the thread that it lies under, by @steps among its siblings. */
void sts_timeline_move_lane(StsTimeline *self, StsLaneId id, int steps);
