#include "sts-graph-layout.h"

enum { PASSAGE_HEIGHT = 10, GAP = 8, N_SWEEPS = 8 };

typedef struct {
  StsGraphLayout *layout;
  guint n_nodes, n_arcs;
  StsArc *arcs;      /* turned so that they make no cycle */
  GPtrArray *layers; /* for each, a GArray of its slots from the top */
} Work;

static StsSlot *get_slot(const Work *self, guint index) {
  return sts_graph_layout_slot(self->layout, index);
}

/* Layers. */

static void break_cycles(Work *self) {
  gsize n = self->n_nodes;
  g_autofree guint8 *reaches = g_new0(guint8, n * n + 1);

  for (gsize i = 0; i < n; i++)
    reaches[i * n + i] = TRUE;
  for (StsArc *arc = self->arcs; arc < self->arcs + self->n_arcs; arc++) {
    if (reaches[arc->to * n + arc->from])
      *arc = (StsArc){arc->to, arc->from, arc->weight};
    for (gsize i = 0; i < n; i++)
      for (gsize j = 0; reaches[i * n + arc->from] && j < n; j++)
        reaches[i * n + j] |= reaches[arc->to * n + j];
  }
}

/* A node with more arcs to its right than to its left shortens them by moving there. */
static void pull_right(Work *self, guint node) {
  guint nearest = G_MAXUINT;
  int pull = 0;

  for (const StsArc *arc = self->arcs; arc < self->arcs + self->n_arcs; arc++) {
    pull += (arc->from == node) - (arc->to == node);
    nearest = arc->from == node ? MIN(nearest, get_slot(self, arc->to)->layer) : nearest;
  }
  if (pull > 0)
    get_slot(self, node)->layer = nearest - 1;
}

static void assign_layers(Work *self) {
  for (guint round = 0; round < self->n_nodes; round++)
    for (const StsArc *arc = self->arcs; arc < self->arcs + self->n_arcs; arc++)
      get_slot(self, arc->to)->layer =
          MAX(get_slot(self, arc->to)->layer, get_slot(self, arc->from)->layer + 1);
  for (guint round = 0; round < N_SWEEPS; round++)
    for (guint node = 0; node < self->n_nodes; node++)
      pull_right(self, node);
}

static void add_segments(Work *self) {
  StsGraphLayout *layout = self->layout;

  for (guint i = 0; i < self->n_arcs; i++) {
    for (guint left = self->arcs[i].from, right; left != self->arcs[i].to; left = right) {
      StsSlot passage = {get_slot(self, left)->layer + 1};

      right =
          passage.layer == get_slot(self, self->arcs[i].to)->layer ? self->arcs[i].to : layout->slots->len;
      g_array_append_vals(layout->slots, &passage, right == layout->slots->len);
      g_array_append_vals(layout->segments, &(StsSegment){i, left, right}, 1);
    }
  }
  for (guint i = 0; i < layout->slots->len; i++) {
    while (self->layers->len <= get_slot(self, i)->layer)
      g_ptr_array_add(self->layers, g_array_new(FALSE, FALSE, sizeof(guint)));
    GArray *layer = g_ptr_array_index(self->layers, get_slot(self, i)->layer);
    get_slot(self, i)->y = layer->len;
    g_array_append_val(layer, i);
  }
  layout->n_layers = self->layers->len;
}

/* Order. Until the heights are set, a slot's y is its place in its layer. */

typedef enum { LEFTWARD = 1 << 0, RIGHTWARD = 1 << 1 } Looking;

/* The mean y of a slot's neighbours, or @otherwise if it has none. */
static double find_centre(const Work *self, guint slot, Looking looking, gboolean is_weighed,
                          double otherwise) {
  double sum = 0, total = 0;

  for (guint i = 0; i < self->layout->segments->len; i++) {
    const StsSegment *segment = sts_graph_layout_segment(self->layout, i);
    double weight = is_weighed ? self->arcs[segment->arc].weight : 1;

    if ((segment->right == slot && looking & LEFTWARD) || (segment->left == slot && looking & RIGHTWARD)) {
      sum += weight * get_slot(self, segment->left == slot ? segment->right : segment->left)->y;
      total += weight;
    }
  }
  return total > 0 ? sum / total : otherwise;
}

static int compare_slots(gconstpointer left, gconstpointer right, gpointer work) {
  double a = get_slot(work, *(const guint *)left)->y, b = get_slot(work, *(const guint *)right)->y;

  return (a > b) - (a < b);
}

static void renumber(Work *self, GArray *layer) {
  g_array_sort_with_data(layer, compare_slots, self);
  for (guint i = 0; i < layer->len; i++)
    get_slot(self, g_array_index(layer, guint, i))->y = i;
}

/* Of the segments at @slot with any other, or with G_MAXUINT of all. */
static guint count_crossings(const Work *self, guint slot) {
  const StsGraphLayout *layout = self->layout;
  guint n_crossings = 0;

  for (guint i = 0; i < layout->segments->len; i++) {
    const StsSegment *a = sts_graph_layout_segment(layout, i);

    for (guint j = 0; (slot == G_MAXUINT || a->left == slot || a->right == slot) && j < layout->segments->len;
         j++) {
      const StsSegment *b = sts_graph_layout_segment(layout, j);
      n_crossings += get_slot(self, a->left)->layer == get_slot(self, b->left)->layer &&
                     (get_slot(self, a->left)->y - get_slot(self, b->left)->y) *
                             (get_slot(self, a->right)->y - get_slot(self, b->right)->y) <
                         0;
    }
  }
  return slot == G_MAXUINT ? n_crossings / 2 : n_crossings;
}

static void swap_with_next(Work *self, guint *slots) {
  guint first = slots[0];

  get_slot(self, slots[0])->y++;
  get_slot(self, slots[1])->y--;
  slots[0] = slots[1];
  slots[1] = first;
}

static void order_layer(Work *self, GArray *layer, Looking looking) {
  guint *slots = (guint *)layer->data;

  for (guint i = 0; i < layer->len; i++) {
    gboolean is_alone = find_centre(self, slots[i], LEFTWARD | RIGHTWARD, FALSE, -1) < 0;
    get_slot(self, slots[i])->y = is_alone ? G_MAXINT : find_centre(self, slots[i], looking, FALSE, i);
  }
  renumber(self, layer);
  for (guint i = 0; i + 1 < layer->len; i++) {
    guint before = count_crossings(self, slots[i]);
    swap_with_next(self, slots + i);
    if (count_crossings(self, slots[i + 1]) >= before)
      swap_with_next(self, slots + i);
  }
}

static void order(Work *self) {
  StsGraphLayout *layout = self->layout;
  g_autoptr(GArray) best = NULL;

  for (guint sweep = 0; sweep < N_SWEEPS && (!best || layout->n_crossings > 0); sweep++) {
    for (guint i = 0; i < layout->n_layers; i++)
      order_layer(self, g_ptr_array_index(self->layers, sweep % 2 ? layout->n_layers - 1 - i : i),
                  sweep % 2 ? RIGHTWARD : LEFTWARD);
    guint n_crossings = count_crossings(self, G_MAXUINT);
    if (!best || n_crossings < layout->n_crossings) {
      g_clear_pointer(&best, g_array_unref);
      best = g_array_copy(layout->slots);
      layout->n_crossings = n_crossings;
    }
  }
  g_array_unref(layout->slots);
  layout->slots = g_steal_pointer(&best);
  for (guint i = 0; i < layout->n_layers; i++)
    renumber(self, g_ptr_array_index(self->layers, i));
}

/* Heights. */

static double get_height(const Work *self, guint slot) {
  return slot < self->n_nodes ? STS_NODE_HEIGHT : PASSAGE_HEIGHT;
}

static double measure_layer(const Work *self, const GArray *layer) {
  double height = -GAP;

  for (guint i = 0; i < layer->len; i++)
    height += get_height(self, g_array_index(layer, guint, i)) + GAP;
  return height;
}

/* Each slot goes as near to its neighbours as the order and the room allow: those that would overlap move as
 * a block, to the mean of their wishes. */
static void place_layer(Work *self, const GArray *layer) {
  const guint *slots = (const guint *)layer->data;
  g_autofree double *packed = g_new(double, layer->len + 1);
  g_autofree double *shifts = g_new(double, layer->len + 1);
  double top = 0, room = self->layout->height - measure_layer(self, layer);

  for (guint i = 0; i < layer->len; i++) {
    packed[i] = top + get_height(self, slots[i]) / 2;
    top += get_height(self, slots[i]) + GAP;
    shifts[i] = find_centre(self, slots[i], LEFTWARD | RIGHTWARD, TRUE, packed[i] + room) - packed[i];

    double sum = shifts[i];
    guint first = i;
    while (first > 0 && shifts[first - 1] > sum / (i - first + 1))
      sum += shifts[--first];
    for (guint j = first; j <= i; j++)
      shifts[j] = sum / (i - first + 1);
  }
  for (guint i = 0; i < layer->len; i++)
    get_slot(self, slots[i])->y = packed[i] + CLAMP(shifts[i], 0, room);
}

static void place(Work *self) {
  StsGraphLayout *layout = self->layout;

  for (guint i = 0; i < layout->n_layers; i++)
    layout->height = MAX(layout->height, measure_layer(self, g_ptr_array_index(self->layers, i)));
  for (guint i = 0; i < N_SWEEPS * layout->n_layers; i++)
    place_layer(self, g_ptr_array_index(self->layers, i % layout->n_layers));
}

StsGraphLayout *sts_graph_layout_new(guint n_nodes, const StsArc *arcs, guint n_arcs) {
  StsGraphLayout *self = g_new(StsGraphLayout, 1);
  g_autofree StsArc *turned = g_memdup2(arcs, n_arcs * sizeof *arcs);
  g_autoptr(GPtrArray) layers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  Work work = {self, n_nodes, n_arcs, turned, layers};

  *self = (StsGraphLayout){g_array_set_size(g_array_new(FALSE, TRUE, sizeof(StsSlot)), n_nodes),
                           g_array_new(FALSE, FALSE, sizeof(StsSegment))};
  if (n_nodes == 0)
    return self;
  break_cycles(&work);
  assign_layers(&work);
  add_segments(&work);
  order(&work);
  place(&work);
  return self;
}

void sts_graph_layout_free(StsGraphLayout *self) {
  g_array_unref(self->slots);
  g_array_unref(self->segments);
  g_free(self);
}
