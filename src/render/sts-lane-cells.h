/* The boxes of a flame chart or a resource's lane. They are no elements, but each leads to one. */
#pragma once

#include "sts-lanes.h"

typedef struct {
  StsRange range;
  int row;
  StsTime time;       /* a moment within it */
  StsElement element; /* the sample, stall or run of that moment; none if there is no such cell */
  guint32 stretch;
} StsLaneCell;

/* The cell of @row that is at @time, or else nearest to it. */
StsLaneCell sts_lane_find_cell(const StsCapture *capture, const StsLane *lane, int row, StsTime time);

/* The one before (-1) or after (1) it in its row. */
StsLaneCell sts_lane_step_cell(const StsCapture *capture, const StsLane *lane, StsLaneCell cell,
                               int direction);

/* A title, and lines that explain it. */
char *sts_lane_describe_cell(const StsCapture *capture, const StsLane *lane, StsLaneCell cell);

/* What the lane as a whole shows, in a sentence or two. */
char *sts_lane_explain_cells(const StsCapture *capture, const StsLane *lane);
