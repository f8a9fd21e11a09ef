#include "sts-paint-waits.h"

#include "sts-wait-graph-labels.h"

enum { PADDING = 10, ARROW_LENGTH = 8 };

typedef struct {
  const StsWaitPicture *picture;
  guint selected;
  StsCanvas *canvas;
  const StsPalette *palette;
  int scale;
} Painter;

static const StsGraphPart *get_part(const Painter *self, guint index) {
  return sts_wait_graph_get(self->picture->graph, index);
}

static StsBox to_device(const Painter *self, StsBox box) {
  return (StsBox){box.left * self->scale, box.top * self->scale, box.right * self->scale,
                  box.bottom * self->scale};
}

/* In logical pixels, until cairo_restore(). */
static cairo_t *begin_shape(const Painter *self) {
  cairo_t *cr = sts_canvas_get_cairo(self->canvas);

  cairo_save(cr);
  cairo_scale(cr, self->scale, self->scale);
  return cr;
}

static void trace_rounded(cairo_t *cr, StsBox box, double radius, double outset) {
  double left = box.left - outset + radius, right = box.right + outset - radius;
  double top = box.top - outset + radius, bottom = box.bottom + outset - radius;

  cairo_new_sub_path(cr);
  cairo_arc(cr, right, top, radius, -G_PI_2, 0);
  cairo_arc(cr, right, bottom, radius, 0, G_PI_2);
  cairo_arc(cr, left, bottom, radius, G_PI_2, G_PI);
  cairo_arc(cr, left, top, radius, G_PI, 3 * G_PI_2);
  cairo_close_path(cr);
}

/* Edges. */

/* Only whom an edge leads to can be a guess, not what is waited on. */
static gboolean is_guess(const Painter *self, const StsGraphPart *edge) {
  return sts_wait_sum_is_inferred(&edge->lost) && sts_graph_part_is_of_threads(get_part(self, edge->to));
}

static gboolean is_lit(const Painter *self, guint index) {
  const StsGraphPart *edge = get_part(self, index);

  return index == self->selected || edge->from == self->selected || edge->to == self->selected;
}

static void paint_edge(const Painter *self, const StsCurve *first, const StsCurve *last) {
  const StsPalette *palette = self->palette;
  const StsGraphPart *edge = get_part(self, first->part);
  double thickness = sts_wait_picture_get_thickness(self->picture, first->part);
  gboolean runs_back = sts_wait_picture_runs_back(self->picture, first->part);
  cairo_t *cr = begin_shape(self);

  sts_color_use(edge->lost.is_deadlocked    ? palette->context_switch
                : is_lit(self, first->part) ? palette->accent
                                            : sts_color_mix(palette->background, palette->dim_text, 190),
                cr);
  for (const StsCurve *curve = first; curve <= last; curve++) {
    double middle = (curve->left + curve->right) / 2;

    cairo_line_to(cr, curve->left + (runs_back && curve == first ? ARROW_LENGTH : 0), curve->left_y);
    cairo_curve_to(cr, middle, curve->left_y, middle, curve->right_y,
                   curve->right - (!runs_back && curve == last ? ARROW_LENGTH : 0), curve->right_y);
  }
  cairo_set_line_width(cr, thickness);
  cairo_set_dash(cr, (double[]){6, 4}, is_guess(self, edge) ? 2 : 0, 0);
  cairo_stroke(cr);

  double length = runs_back ? ARROW_LENGTH + 1 : -ARROW_LENGTH - 1, spread = thickness / 2 + 3.5;
  cairo_move_to(cr, runs_back ? first->left : last->right, runs_back ? first->left_y : last->right_y);
  cairo_rel_line_to(cr, length, -spread);
  cairo_rel_line_to(cr, 0, 2 * spread);
  cairo_fill(cr);
  cairo_restore(cr);
}

static void paint_edges(const Painter *self, gboolean lit) {
  const GArray *curves = self->picture->curves;

  for (guint first = 0, last; first < curves->len; first = last + 1) {
    guint part = g_array_index(curves, StsCurve, first).part;

    for (last = first; last + 1 < curves->len && g_array_index(curves, StsCurve, last + 1).part == part;)
      last++;
    if (is_lit(self, part) == lit)
      paint_edge(self, &g_array_index(curves, StsCurve, first), &g_array_index(curves, StsCurve, last));
  }
}

static void paint_edge_label(const Painter *self, guint index) {
  g_autofree char *time = sts_wait_graph_title(self->picture->graph, index);
  g_autofree char *text = g_strconcat(time, is_guess(self, get_part(self, index)) ? " ?" : "", NULL);
  StsBox box = self->picture->boxes[index];
  int half = sts_canvas_measure(self->canvas, text, STS_LABEL_SMALL) / self->scale / 2 + 1;
  int middle = (box.left + box.right) / 2;
  cairo_t *cr = begin_shape(self);

  trace_rounded(cr, (StsBox){middle - half - 3, box.top, middle + half + 3, box.bottom}, 5, 0);
  sts_color_use(self->palette->background, cr);
  cairo_fill_preserve(cr);
  sts_color_use(index == self->selected ? self->palette->accent : self->palette->border, cr);
  cairo_set_line_width(cr, index == self->selected ? 2 : 1);
  cairo_stroke(cr);
  cairo_restore(cr);
  sts_canvas_label(self->canvas,
                   to_device(self, (StsBox){middle - half, box.top, middle + half + 3, box.bottom}), text,
                   self->palette->text, STS_LABEL_SMALL);
}

static gboolean overlap(StsBox a, StsBox b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/* A label gives way to the selected edge's, and to those of longer times. */
static void paint_edge_labels(const Painter *self) {
  const StsWaitGraph *graph = self->picture->graph;
  g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(StsBox));

  if (self->selected != STS_NO_PART && self->selected >= graph->n_nodes) {
    paint_edge_label(self, self->selected);
    g_array_append_val(taken, self->picture->boxes[self->selected]);
  }
  for (guint index = graph->n_nodes; index < graph->parts->len; index++) {
    gboolean is_free = TRUE;

    for (guint i = 0; i < taken->len; i++)
      is_free &= !overlap(g_array_index(taken, StsBox, i), self->picture->boxes[index]);
    if (is_free) {
      paint_edge_label(self, index);
      g_array_append_val(taken, self->picture->boxes[index]);
    }
  }
}

/* Nodes. */

/* That of the category which the timeline gives the longest wait. */
static StsColor get_resource_color(const Painter *self, const StsGraphPart *node) {
  const StsWaitGraph *graph = self->picture->graph;
  StsWaitKind kind = sts_wait_graph_get_awaited(graph, node)->wait.kind;
  StsElement longest = node->lost.longest;

  if (kind == STS_WAIT_CORE || kind == STS_WAIT_QUOTA)
    return self->palette->categories[STS_CATEGORY_PREEMPTION];
  return self->palette
      ->categories[longest.kind == STS_ELEMENT_STALL
                       ? sts_capture_thread(graph->tally->capture, longest.owner)->runs.category[longest.row]
                       : STS_CATEGORY_SYNCHRONIZATION];
}

static void paint_node(const Painter *self, guint index) {
  const StsPalette *palette = self->palette;
  const StsGraphPart *node = get_part(self, index);
  StsBox box = self->picture->boxes[index];
  double radius = sts_graph_part_is_of_threads(node) ? 14 : 2;
  StsColor color = node->kind == STS_PART_RESOURCES ? get_resource_color(self, node)
                   : node->kind == STS_PART_THREADS ? palette->dim_text
                                                    : palette->border;
  g_autofree char *title = sts_wait_graph_title(self->picture->graph, index);
  g_autofree char *subtitle = sts_wait_graph_subtitle(self->picture->graph, index);
  cairo_t *cr = begin_shape(self);

  trace_rounded(cr, box, radius, -0.5);
  sts_color_use(node->kind == STS_PART_RESOURCES
                    ? sts_color_mix(palette->background, color, palette->tint / 2)
                : node->kind == STS_PART_THREADS ? palette->group_background
                                                 : palette->background,
                cr);
  cairo_fill_preserve(cr);
  sts_color_use(node->lost.is_deadlocked ? palette->context_switch : color, cr);
  cairo_set_line_width(cr, node->lost.is_deadlocked ? 2.5 : 1);
  cairo_stroke(cr);
  if (index == self->selected) {
    trace_rounded(cr, box, radius + 2, 2);
    sts_color_use(palette->accent, cr);
    cairo_set_line_width(cr, 2);
    cairo_stroke(cr);
  }
  cairo_restore(cr);

  int middle = (box.top + box.bottom) / 2 + 1;
  sts_canvas_label(
      self->canvas,
      to_device(self, (StsBox){box.left + PADDING, box.top + 2, box.right - PADDING / 2, middle}), title,
      palette->text, STS_LABEL_BOLD);
  sts_canvas_label(
      self->canvas,
      to_device(self, (StsBox){box.left + PADDING, middle, box.right - PADDING / 2, box.bottom - 3}),
      subtitle, palette->text, STS_LABEL_SMALL);
}

void sts_paint_waits(const StsWaitPicture *picture, guint selected, StsCanvas *canvas) {
  Painter self = {picture, selected, canvas, sts_canvas_get_palette(canvas), sts_canvas_get_scale(canvas)};

  paint_edges(&self, FALSE);
  paint_edges(&self, TRUE);
  paint_edge_labels(&self);
  for (guint node = 0; node < picture->graph->n_nodes; node++)
    paint_node(&self, node);
}
