/* From places to elements and back: hit-testing, and stepping with the arrow keys. */
#pragma once

#include "sts-lane-cells.h"
#include "sts-scene.h"

typedef enum {
  STS_AREA_NONE,
  STS_AREA_OVERVIEW,
  STS_AREA_RULER,
  STS_AREA_HEADER,
  STS_AREA_PLOT,
  STS_AREA_FOLD_MARK,
  STS_AREA_DOCK
} StsArea;

typedef struct {
  StsArea area;
  const StsLane *lane; /* NULL above and below the lanes; in the dock, the heading that is meant */
  StsElement element;  /* in a thread's header, the thread */
  StsTime time;
  StsLaneCell cell; /* in a lane that has cells */
} StsPick;

/* Something too narrow to aim at is picked from a few pixels away. */
StsPick sts_scene_pick(const StsScene *self, double x, double y);

/* The cell that the selected element was picked through, if any; the focused lane has it. */
StsLaneCell sts_scene_find_selected_cell(const StsScene *self);

/* The row of @lane that the selected element or cell lies in; else 0. */
int sts_scene_find_selected_row(const StsScene *self, const StsLane *lane);

/* Between which heights @element lies in @lane. */
void sts_scene_locate(const StsScene *self, const StsLane *lane, StsElement element, int *top, int *bottom);

/* The element of @lane before (-1) or after (1) @element, on the same level; none at the lane's ends. */
StsElement sts_lane_step(const StsCapture *capture, const StsLane *lane, StsElement element, int direction);

/* The element in @lane's @row that is at @time, or else nearest to it. */
StsElement sts_lane_find_nearest(const StsCapture *capture, const StsLane *lane, int row, StsTime time);

/* The row that shows an item; 0 for other elements. */
int sts_lane_find_row(const StsCapture *capture, const StsLane *lane, StsElement element);
