/* Everything that decides a picture of the timeline, and where things lie in it. Coordinates are logical
 * pixels from the top left. A scene owns nothing. */
#pragma once

#include "sts-blamed.h"
#include "sts-lanes.h"
#include "sts-overview.h"
#include "sts-selection.h"
#include "sts-series.h"

enum {
  STS_HEADER_WIDTH = 190,
  STS_OVERVIEW_HEIGHT = 40,
  STS_RULER_HEIGHT = 24,
  STS_LANES_TOP = STS_OVERVIEW_HEIGHT + STS_RULER_HEIGHT,
  STS_DOCK_HEIGHT = 24,
  STS_FOLD_MARK_WIDTH = 19, /* at the left of a thread's name */
  STS_BAR_INSET = 5,        /* between a thread or core lane's edges and its bar */
  STS_SWITCH_HEIGHT = 9,    /* of a short red line, from the lane's top */
  STS_SHORTEST_VIEW = 20    /* nanoseconds */
};

typedef struct {
  const StsLanes *lanes;
  const StsOverview *overview; /* NULL while it is being computed */
  int width, height;

  StsRange view;
  int scroll;
  StsToggles toggles;

  StsRange range;              /* the chosen one, or STS_ALL_TIME */
  const StsSelection *dimming; /* what the filters select over the whole capture; NULL if there are none */
  StsElement selected;
  StsLaneId focused;    /* the lane that keys act in */
  StsTime focused_time; /* with the row, which cell is selected if that lane has cells */
  int focused_row;

  const GArray *bookmarks; /* StsBookmark; can be NULL */
  StsBlamed blamed;

  gboolean is_picture; /* nothing can be clicked or typed, so it shows no hints and no dock */
  gboolean hides_dock;
  const StsSeries *series; /* for the strip of a whole picture; can be NULL */
} StsScene;

static inline int sts_scene_plot_width(const StsScene *self) {
  return MAX(self->width - STS_HEADER_WIDTH, 1);
}

double sts_scene_time_to_x(const StsScene *self, StsTime time);
StsTime sts_scene_x_to_time(const StsScene *self, double x);

/* In the overview, which spans the whole capture. */
double sts_scene_overview_time_to_x(const StsScene *self, StsTime time);
StsTime sts_scene_overview_x_to_time(const StsScene *self, double x);

/* Pinned lanes stay put while the others scroll, unless they would take most of the room. */
int sts_scene_fixed_height(const StsScene *self);
int sts_scene_lane_top(const StsScene *self, const StsLane *lane);

/* A row at the bottom, with a link to each group whose heading lies further down. */
typedef struct {
  int n_groups, slot_width;
  StsLaneGroup groups[STS_N_GROUPS];
} StsDock;

StsDock sts_scene_get_dock(const StsScene *self);

/* Where the lanes end, at the dock or the scene's edge. */
static inline int sts_scene_lanes_bottom(const StsScene *self) {
  return self->height - (sts_scene_get_dock(self).n_groups > 0 ? STS_DOCK_HEIGHT : 0);
}

/* The scroll position nearest to the present one at which @lane is in sight. */
int sts_scene_scroll_to(const StsScene *self, const StsLane *lane);

static inline StsToggles sts_scene_lane_toggles(const StsScene *self, const StsLane *lane) {
  return (self->toggles | lane->settings.on) & ~lane->settings.off;
}

/* The top of a row of items, from the lane's top. */
static inline int sts_lane_row_top(const StsLane *lane, int row) {
  return (lane->height - lane->n_rows * lane->row_height + 1) / 2 + row * lane->row_height;
}

/* A lane with more levels than rows shows the first ones, and the last, which has the instants. */
static inline guint32 sts_lane_row_level(const StsLane *lane, const StsItems *items, int row) {
  return row == lane->n_rows - 1 &&
                 items->flags[sts_items_row_at(items, items->table.n_rows - 1)] & STS_ITEM_INSTANT
             ? items->n_levels - 1
             : (guint32)row;
}

/* Views. Each result lies within the capture. */

StsRange sts_view_all(const StsCapture *capture);
StsRange sts_view_clamp(const StsCapture *capture, StsRange view);

/* @factor above 1 zooms in. @anchor, from 0 to 1 across the view, stays where it is. */
StsRange sts_view_zoom(const StsCapture *capture, StsRange view, double factor, double anchor);

/* By a share of the view's length. */
StsRange sts_view_pan(const StsCapture *capture, StsRange view, double share);

/* Fills the view with @range and a margin. */
StsRange sts_view_fit(const StsCapture *capture, StsRange view, StsRange range);

/* Changes the view only as far as is needed for @range to be seen and told apart. */
StsRange sts_view_reveal(const StsCapture *capture, StsRange view, StsRange range);
