/* The fields that the timeline's files share. */
#pragma once

#include "sts-canvas-area.h"
#include "sts-pane.h"

typedef enum { STS_DRAG_NONE, STS_DRAG_RANGE, STS_DRAG_PAN, STS_DRAG_VIEWPORT, STS_DRAG_LANE } StsDragKind;

struct _StsTimeline {
  StsPane pane;
  StsCanvasArea *area, *strip;
  GtkWidget *tools, *find_entry, *lanes_button, *horizontal_bar, *vertical_bar;
  GtkAdjustment *horizontal, *vertical;
  gboolean adjusting, is_compact;
  int focused_row; /* in a lane that has cells */

  double pointer_x, pointer_y; /* in the scene; negative while it is outside */
  double pinch_scale;
  struct {
    StsDragKind kind;
    gboolean moved;
    StsRange view, range; /* the view at its start, and the range so far */
    double scroll;
    StsLaneId lane;
  } drag;

  GSimpleActionGroup *lane_actions;
  StsLaneId menu_lane;
  StsElement menu_element;
  StsLaneId moved_lane;  /* to be kept in sight once the lanes are laid out again */
  StsLaneId opened_lane; /* likewise, a group with its lanes, or a flame chart */
};
