/* Where the parts of a wait-for graph lie, for painting, picking and the arrow keys. Lengths are in logical
 * pixels. */
#pragma once

#include "sts-canvas.h"
#include "sts-graph-layout.h"
#include "sts-wait-graph.h"

#define STS_NO_PART G_MAXUINT

/* A segment of an edge, as an S from one layer to the next. */
typedef struct {
  guint part;
  double left, left_y, right, right_y;
} StsCurve;

typedef struct {
  StsWaitGraph *graph;
  StsGraphLayout *layout;
  GArray *arc_parts; /* guint, for each of the layout's arcs */
  int least_width, least_height;

  /* As last fitted. */
  StsBox *boxes;  /* for each part: the node, or the room for an edge's label */
  GArray *curves; /* StsCurve, for each of the layout's segments */
} StsWaitPicture;

/* Lays the tally's graph out, and fits it to its least size. */
StsWaitPicture *sts_wait_picture_new(StsWaitTally *tally);
void sts_wait_picture_free(StsWaitPicture *self);

void sts_wait_picture_fit(StsWaitPicture *self, int width, int height);

/* In proportion to an edge's time, but always to be seen. */
double sts_wait_picture_get_thickness(const StsWaitPicture *self, guint edge);

/* Whether an edge runs from right to left, as one of each cycle must. */
gboolean sts_wait_picture_runs_back(const StsWaitPicture *self, guint edge);

/* STS_NO_PART if there is none. */
guint sts_wait_picture_pick(const StsWaitPicture *self, double x, double y);

/* The part above or below (@dy), or in the column beside (@dx), where one that it touches is preferred; else
 * @part itself. */
guint sts_wait_picture_step(const StsWaitPicture *self, guint part, int dx, int dy);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsWaitPicture, sts_wait_picture_free)
