/* A call tree as a flame graph, growing downward. Coordinates are logical pixels. */
#pragma once

#include "sts-call-tree.h"
#include "sts-canvas.h"

enum { STS_FLAME_ROW_HEIGHT = 19 };

typedef struct {
  const StsCallTree *tree;
  guint32 zoomed;   /* the node that spans the width, below its ancestors */
  guint32 selected; /* outlined, unless it is 0 */
  int width, height, scroll;
  const gint64 *before; /* optional: each node's total in another capture, to colour by the change */
} StsFlameGraph;

void sts_flame_graph_paint(const StsFlameGraph *self, StsCanvas *canvas);

/* The node there, or STS_NO_ROW. */
guint32 sts_flame_graph_pick(const StsFlameGraph *self, double x, double y);

/* The height of all the rows that are wide enough to show. */
int sts_flame_graph_measure(const StsFlameGraph *self);
