/* What the painters of the lanes share. Everything here is in device pixels. Those of threads, cores, items
 * and counters also paint previews, so they make spot checks of what they read, and leave out what fails. */
#pragma once

#include <math.h>

#include "sts-canvas.h"
#include "sts-scene.h"
#include "sts-spot-check.h"

typedef struct {
  const StsScene *scene;
  const StsCapture *capture;
  const StsPalette *palette;
  StsCanvas *canvas;
  int scale;

  int left, right; /* of the plot */
  double pixels_per_ns;
  StsTime column_length; /* just under the shortest column's */
  StsTime *times;        /* indexed by x: where each column starts, up to and including right */
  guint32 *switches;     /* indexed by x: scratch for the lane being painted, left all 0 */
  guint32 *snaps;        /* likewise: how many blocks lie before the edge if it is moved, else 0 */
  guint32 *n_ended;      /* likewise: how many blocks end before the edge where it was */
} StsBrush;

/* Stops well outside the plot, so that it fits an int. */
static inline double sts_brush_x(const StsBrush *self, StsTime time) {
  double x = self->left + (double)(time - self->scene->view.start) * self->pixels_per_ns;

  return CLAMP(x, self->left - 4096, self->right + 4096);
}

static inline int sts_brush_column(const StsBrush *self, StsTime time) {
  return (int)floor(sts_brush_x(self, time));
}

/* Where the column ends. Deep in, several columns show one nanosecond. */
static inline StsTime sts_brush_column_end(const StsBrush *self, int x) {
  return MAX(self->times[x + 1], self->times[x] + 1);
}

/* Where a whole block of rows is narrower than a column, the column's edge moves to the block's nearer end,
 * by less than half a column. The sums up to there are stored, so no row is read, and each row still counts
 * in exactly one column. This fills in snaps and n_ended, from the @ends of a lane's blocks. */
void sts_brush_snap(const StsBrush *self, const StsTime *ends, guint32 n_blocks);

/* How many columns ahead a painter asks for memory, which is why snaps and n_ended reach so far past the
 * right. */
#define STS_LOOK_AHEAD 8

/* Times that round to column @x's left edge, from that edge on. */
static inline StsRange sts_brush_near(const StsBrush *self, int x) {
  StsTime time = self->times[CLAMP(x, self->left, self->right)];

  return (StsRange){time, time + self->column_length / 2};
}

/* The columns of @range, at least one. */
static inline StsBox sts_brush_box(const StsBrush *self, StsRange range, int top, int bottom) {
  int left = (int)floor(sts_brush_x(self, range.start) + 0.5),
      right = (int)floor(sts_brush_x(self, range.end) + 0.5);

  /* What starts in the last half of the last column would be rounded out of sight. */
  left -= left == self->right && range.start < self->scene->view.end;
  return (StsBox){left, top, MAX(right, left + 1), bottom};
}

static inline gboolean sts_brush_is_wide(const StsBrush *self, StsRange range) {
  return (double)sts_range_length(range) * self->pixels_per_ns >= 1;
}

/* A thread or core lane's bar. */
static inline StsBox sts_brush_bar(const StsBrush *self, StsBox lane) {
  return (StsBox){lane.left, lane.top + STS_BAR_INSET * self->scale, lane.right,
                  lane.bottom - STS_BAR_INSET * self->scale};
}

/* Where a label goes in the visible part of @box. Returns whether that is worth making one for. */
gboolean sts_brush_find_label_box(const StsBrush *self, StsBox box, StsBox *label);

/* A label on a patch of @pattern's plain ground, since text on the hatch is hard to read. */
void sts_brush_label_hatch(const StsBrush *self, StsBox label, const char *text, guint pattern);

/* Dims the parts of @box that the filters leave out of @thread's time. */
void sts_brush_dim(const StsBrush *self, StsThreadId thread, StsBox box);

/* Paints and clears the switches that were counted. */
void sts_brush_paint_switches(const StsBrush *self, StsBox lane, StsToggles toggles);

static inline StsColor sts_brush_thread_color(const StsBrush *self, StsThreadId thread) {
  guint hue = sts_is_thread(thread) ? self->scene->lanes->hues[thread] : STS_N_HUES;

  return *(hue < STS_N_HUES ? &self->palette->hues[hue] : &self->palette->foreign);
}

/* "AppMain", or for a thread of another process, that process's name and id. */
char *sts_brush_label_owner(const StsBrush *self, StsThreadId thread);

void sts_paint_thread(const StsBrush *brush, const StsLane *lane, StsBox box);
void sts_paint_core(const StsBrush *brush, const StsLane *lane, StsBox box);
void sts_paint_items(const StsBrush *brush, const StsLane *lane, StsBox box);
void sts_paint_counter(const StsBrush *brush, const StsLane *lane, StsBox box);
void sts_paint_flame_chart(const StsBrush *brush, const StsLane *lane, StsBox box);
void sts_paint_resource(const StsBrush *brush, const StsLane *lane, StsBox lane_box);

/* When a core or a device is busy, in a band too thin for labels. */
void sts_paint_core_band(const StsBrush *brush, guint number, StsBox band);
void sts_paint_items_band(const StsBrush *brush, StsLaneId id, StsBox band);

void sts_paint_heading(const StsBrush *brush, const StsLane *lane, StsBox box);
void sts_paint_lane_header(const StsBrush *brush, const StsLane *lane, StsBox box);
void sts_paint_dock(const StsBrush *brush);

void sts_paint_overview(const StsBrush *brush);
void sts_paint_ruler(const StsBrush *brush);
void sts_paint_grid(const StsBrush *brush, StsBox box);

/* The chosen range, the selected element's outline, and its arrows. */
void sts_paint_overlay(const StsBrush *brush);
