#include "sts-flame-graph.h"

typedef struct {
  guint32 node;
  int depth;
  double left, width;
} Frame;

/* The Frames that are at least half a pixel wide, row by row. */
static GArray *lay_out(const StsFlameGraph *self) {
  GArray *frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  int depth = 0;

  for (guint32 node = self->zoomed; node != 0; node = sts_call_tree_node(self->tree, node)->parent)
    depth++;
  g_array_set_size(frames, depth + 1);
  for (guint32 node = self->zoomed; depth >= 0; node = sts_call_tree_node(self->tree, node)->parent, depth--)
    g_array_index(frames, Frame, depth) = (Frame){node, depth, 0, self->width};

  double pixels_per_unit = self->width / (double)MAX(sts_call_tree_node(self->tree, self->zoomed)->total, 1);
  for (guint i = frames->len - 1; i < frames->len; i++) {
    Frame parent = g_array_index(frames, Frame, i), child = {0, parent.depth + 1, parent.left};
    const StsCallNode *node = sts_call_tree_node(self->tree, parent.node);

    for (child.node = node->first_child; child.node < node->first_child + node->n_children; child.node++) {
      child.width = (double)sts_call_tree_node(self->tree, child.node)->total * pixels_per_unit;
      if (child.width < 0.5)
        break;
      g_array_append_val(frames, child);
      child.left += child.width;
    }
  }
  return frames;
}

/* Red for a rise and blue for a fall, the stronger the more of the larger total it is. */
static StsColor pick_change_color(const StsPalette *palette, gint64 before, gint64 after) {
  enum { STRONGEST = 170 };
  StsColor unchanged = sts_color_mix(palette->background, palette->foreign, palette->tint / 2);
  double change = (double)ABS(after - before) / (double)MAX(MAX(before, after), 1);

  return sts_color_mix(unchanged, after > before ? palette->context_switch : palette->accent,
                       (guint)(change * STRONGEST));
}

static StsColor pick_color(const StsFlameGraph *self, const StsPalette *palette, guint32 index) {
  const StsCallNode *node = sts_call_tree_node(self->tree, index);

  if (self->before)
    return pick_change_color(palette, self->before[index], node->total);
  if (node->function == STS_NO_STRING || node->origin != STS_FRAME_PROGRAM)
    return sts_color_mix(palette->background, palette->foreign,
                         node->origin == STS_FRAME_KERNEL ? palette->tint / 2 : palette->tint);
  return sts_color_mix(palette->background,
                       sts_palette_pick(palette, sts_capture_string(self->tree->capture, node->function)),
                       palette->tint + 40);
}

void sts_flame_graph_paint(const StsFlameGraph *self, StsCanvas *canvas) {
  const StsPalette *palette = sts_canvas_get_palette(canvas);
  g_autoptr(GArray) frames = lay_out(self);
  int scale = sts_canvas_get_scale(canvas);

  for (guint i = 0; i < frames->len; i++) {
    const Frame *frame = &g_array_index(frames, Frame, i);
    int top = (frame->depth * STS_FLAME_ROW_HEIGHT - self->scroll) * scale, left = (int)(frame->left * scale);
    StsBox box = {left, top, MAX((int)((frame->left + frame->width - 1) * scale), left + 1),
                  top + (STS_FLAME_ROW_HEIGHT - 1) * scale};

    if (box.bottom < 0 || top > self->height * scale)
      continue;
    sts_canvas_fill(canvas, box, pick_color(self, palette, frame->node));
    if (frame->node == self->selected && self->selected != 0)
      sts_canvas_outline(canvas, box, palette->accent, 2 * scale);
    if (frame->width > 30) {
      g_autofree char *label = sts_call_tree_label_node(self->tree, frame->node);
      sts_canvas_label(canvas, (StsBox){box.left + 4 * scale, box.top, box.right - 3 * scale, box.bottom},
                       label, palette->text, STS_LABEL_SMALL);
    }
  }
}

guint32 sts_flame_graph_pick(const StsFlameGraph *self, double x, double y) {
  g_autoptr(GArray) frames = lay_out(self);

  for (guint i = 0; i < frames->len; i++) {
    const Frame *frame = &g_array_index(frames, Frame, i);
    if (frame->depth == (int)(y + self->scroll) / STS_FLAME_ROW_HEIGHT && x >= frame->left &&
        x < frame->left + frame->width)
      return frame->node;
  }
  return STS_NO_ROW;
}

int sts_flame_graph_measure(const StsFlameGraph *self) {
  g_autoptr(GArray) frames = lay_out(self);

  return (g_array_index(frames, Frame, frames->len - 1).depth + 1) * STS_FLAME_ROW_HEIGHT;
}
