#include "sts-wait-picture.h"

#include <math.h>

enum {
  MARGIN = 8,
  LEAST_NODE_WIDTH = 132,
  MOST_NODE_WIDTH = 250,
  LEAST_GAP = 84,
  MOST_GAP = 190,
  LABEL_WIDTH = 66,
  LABEL_HEIGHT = 14,
  MOST_THICKNESS = 9,
  PICK_REACH = 3,
};

static const StsGraphPart *get_part(const StsWaitPicture *self, guint index) {
  return sts_wait_graph_get(self->graph, index);
}

static guint get_layer(const StsWaitPicture *self, guint slot) {
  return sts_graph_layout_slot(self->layout, slot)->layer;
}

double sts_wait_picture_get_thickness(const StsWaitPicture *self, guint edge) {
  return 1.25 + (MOST_THICKNESS - 1.25) * (double)get_part(self, edge)->lost.time /
                    (double)get_part(self, self->graph->n_nodes)->lost.time;
}

gboolean sts_wait_picture_runs_back(const StsWaitPicture *self, guint edge) {
  return get_layer(self, get_part(self, edge)->from) > get_layer(self, get_part(self, edge)->to);
}

StsWaitPicture *sts_wait_picture_new(StsWaitTally *tally) {
  StsWaitPicture *self = g_new0(StsWaitPicture, 1);
  StsWaitGraph *graph = self->graph = sts_wait_graph_new(tally);
  g_autoptr(GArray) arcs = g_array_new(FALSE, FALSE, sizeof(StsArc));

  self->arc_parts = g_array_new(FALSE, FALSE, sizeof(guint));
  /* So a cycle is closed by an edge to a holder, and waiters stay left of what they wait for. */
  for (StsPartKind kind = STS_PART_WAITING; kind <= STS_PART_HOLDING; kind++) {
    for (guint i = graph->n_nodes; i < graph->parts->len; i++) {
      const StsGraphPart *edge = get_part(self, i);

      if (edge->kind != kind)
        continue;
      g_array_append_vals(arcs, &(StsArc){edge->from, edge->to, sts_wait_picture_get_thickness(self, i)}, 1);
      g_array_append_val(self->arc_parts, i);
    }
  }
  self->layout = sts_graph_layout_new(graph->n_nodes, (StsArc *)arcs->data, arcs->len);
  self->least_width =
      MAX((int)self->layout->n_layers * (LEAST_NODE_WIDTH + LEAST_GAP) - LEAST_GAP, 0) + 2 * MARGIN;
  self->least_height = (int)ceil(self->layout->height) + 2 * MARGIN;
  self->boxes = g_new0(StsBox, graph->parts->len + 1);
  self->curves = g_array_new(FALSE, FALSE, sizeof(StsCurve));
  sts_wait_picture_fit(self, self->least_width, self->least_height);
  return self;
}

void sts_wait_picture_free(StsWaitPicture *self) {
  sts_wait_graph_free(self->graph);
  sts_graph_layout_free(self->layout);
  g_array_unref(self->arc_parts);
  g_array_unref(self->curves);
  g_free(self->boxes);
  g_free(self);
}

/* Fitting. */

typedef struct {
  double left, top, node_width, gap, stretch;
} Grid;

static double get_y(const StsWaitPicture *self, const Grid *grid, guint slot) {
  return round(grid->top + sts_graph_layout_slot(self->layout, slot)->y * grid->stretch);
}

/* The segments on one side of a node share its height by their thickness, in the order of their far ends.
 * Returns their number. */
static guint find_port(const StsWaitPicture *self, const Grid *grid, guint index, gboolean at_left,
                       double *y) {
  enum { CLEARANCE = 4 };
  const StsSegment *own = sts_graph_layout_segment(self->layout, index);
  guint slot = at_left ? own->left : own->right, n_ports = 0;
  double far = get_y(self, grid, at_left ? own->right : own->left), above = 0, total = 0;

  for (guint i = 0; i < self->layout->segments->len; i++) {
    const StsSegment *other = sts_graph_layout_segment(self->layout, i);

    if ((at_left ? other->left : other->right) != slot)
      continue;
    double other_far = get_y(self, grid, at_left ? other->right : other->left);
    double room =
        sts_wait_picture_get_thickness(self, g_array_index(self->arc_parts, guint, other->arc)) + CLEARANCE;

    n_ports++;
    total += room;
    above += i == index ? room / 2 : other_far < far || (!(other_far > far) && i < index) ? room : 0;
  }
  *y = get_y(self, grid, slot) + STS_NODE_HEIGHT * (above / MAX(total, 1) - 0.5);
  return n_ports;
}

/* The point at @t, from 0 to 1, of a cubic curve that is level at both ends. */
static void locate(const StsCurve *curve, double t, double *x, double *y) {
  *x = curve->left + (curve->right - curve->left) * t * (1.5 - 1.5 * t + t * t);
  *y = curve->left_y + (curve->right_y - curve->left_y) * t * t * (3 - 2 * t);
}

static void fit_curves(StsWaitPicture *self, const Grid *grid) {
  g_array_set_size(self->curves, 0);
  for (guint i = 0; i < self->layout->segments->len; i++) {
    const StsSegment *segment = sts_graph_layout_segment(self->layout, i);
    double right = grid->left + get_layer(self, segment->right) * (grid->node_width + grid->gap), x, y;
    StsCurve curve = {g_array_index(self->arc_parts, guint, segment->arc), right - grid->gap, .right = right};
    guint n_at_left = find_port(self, grid, i, TRUE, &curve.left_y);
    guint n_at_right = find_port(self, grid, i, FALSE, &curve.right_y);
    /* Labels keep to where the edges have fanned out, as far as the gap has room. */
    double reach = MAX(0.5 - (LABEL_WIDTH / 2.0 + 12) / grid->gap, 0);

    g_array_append_val(self->curves, curve);
    if (segment->left >= self->graph->n_nodes)
      continue;
    locate(&curve, 0.5 + reach * ((n_at_left > n_at_right) - (n_at_left < n_at_right)) * 0.8, &x, &y);
    self->boxes[curve.part] = (StsBox){(int)x - LABEL_WIDTH / 2, (int)y - LABEL_HEIGHT / 2,
                                       (int)x + LABEL_WIDTH / 2, (int)y + LABEL_HEIGHT / 2};
  }
}

void sts_wait_picture_fit(StsWaitPicture *self, int width, int height) {
  double n_layers = MAX(self->layout->n_layers, 1), spare = MAX(width - self->least_width, 0) / n_layers;
  double room = MAX(height, self->least_height) - 2 * MARGIN;
  Grid grid = {.node_width = floor(MIN(LEAST_NODE_WIDTH + spare * 0.75, MOST_NODE_WIDTH)),
               .gap = floor(MIN(LEAST_GAP + spare * 0.25, MOST_GAP)),
               .stretch = MIN(room / MAX(self->layout->height, 1), 1.5)};

  grid.left = floor(MAX((width - n_layers * (grid.node_width + grid.gap) + grid.gap) / 2, MARGIN));
  grid.top = MARGIN + (room - self->layout->height * grid.stretch) / 2;
  for (guint node = 0; node < self->graph->n_nodes; node++) {
    int left = (int)(grid.left + get_layer(self, node) * (grid.node_width + grid.gap));
    int top = (int)get_y(self, &grid, node) - STS_NODE_HEIGHT / 2;

    self->boxes[node] = (StsBox){left, top, left + (int)grid.node_width, top + STS_NODE_HEIGHT};
  }
  fit_curves(self, &grid);
}

/* Picking. */

static double measure_distance(const StsWaitPicture *self, guint index, double x, double y) {
  enum { N_STEPS = 64 };
  const StsCurve *curve = &g_array_index(self->curves, StsCurve, index), *next = curve + 1;
  double least = G_MAXDOUBLE, curve_x, curve_y;

  if (index + 1 < self->curves->len && next->part == curve->part && x >= curve->right && x <= next->left)
    return fabs(y - curve->right_y);
  for (int i = 0; i <= N_STEPS; i++) {
    locate(curve, (double)i / N_STEPS, &curve_x, &curve_y);
    least = MIN(least, hypot(x - curve_x, y - curve_y));
  }
  return least;
}

guint sts_wait_picture_pick(const StsWaitPicture *self, double x, double y) {
  guint nearest = STS_NO_PART;
  double least = PICK_REACH;

  for (guint part = 0; part < self->graph->parts->len; part++) {
    StsBox box = self->boxes[part];
    if (x >= box.left && x < box.right && y >= box.top && y < box.bottom)
      return part;
  }
  for (guint i = 0; i < self->curves->len; i++) {
    guint part = g_array_index(self->curves, StsCurve, i).part;
    double distance = measure_distance(self, i, x, y) - sts_wait_picture_get_thickness(self, part) / 2;

    if (distance < least) {
      least = distance;
      nearest = part;
    }
  }
  return nearest;
}

/* Stepping. Columns of nodes and of edges take turns; an edge is in the column of its label. */

static int get_column(const StsWaitPicture *self, guint index) {
  const StsGraphPart *part = get_part(self, index);

  return (int)(index < self->graph->n_nodes
                   ? 2 * get_layer(self, index)
                   : 2 * MIN(get_layer(self, part->from), get_layer(self, part->to)) + 1);
}

static gboolean touch(const StsWaitPicture *self, guint a, guint b) {
  const StsGraphPart *edge = get_part(self, MAX(a, b));

  return MAX(a, b) >= self->graph->n_nodes && (edge->from == MIN(a, b) || edge->to == MIN(a, b));
}

/* No two parts have the same. */
static double get_place(const StsWaitPicture *self, guint part) {
  return self->boxes[part].top + self->boxes[part].bottom + (double)part / self->graph->parts->len;
}

guint sts_wait_picture_step(const StsWaitPicture *self, guint from, int dx, int dy) {
  enum { UNTOUCHED = 1 << 24, PER_COLUMN = 1 << 16 };
  guint best = from;
  double least = G_MAXDOUBLE;

  for (guint part = 0; part < self->graph->parts->len; part++) {
    int across = get_column(self, part) - get_column(self, from);
    double down = get_place(self, part) - get_place(self, from);

    if (dx != 0 ? across * dx <= 0 : across != 0 || down * dy <= 0)
      continue;
    /* Edges are in the order of their times. */
    double cost = dx == 0                   ? fabs(down)
                  : touch(self, part, from) ? part
                                            : UNTOUCHED + ABS(across) * PER_COLUMN + fabs(down);
    if (cost < least) {
      least = cost;
      best = part;
    }
  }
  return best;
}
