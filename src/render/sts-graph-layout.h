/* Lays a small directed graph out in layers from left to right, with few crossings, after Sugiyama. */
#pragma once

#include <glib.h>

typedef struct {
  guint from, to; /* two different nodes */
  double weight;  /* heavier arcs are kept straighter */
} StsArc;

/* The place of a node, or of an arc that passes through a layer. */
typedef struct {
  guint layer;
  double y; /* of its middle */
} StsSlot;

/* An arc's step from a slot to one in the next layer. */
typedef struct {
  guint arc, left, right;
} StsSegment;

typedef struct {
  GArray *slots;    /* StsSlot: first the nodes' */
  GArray *segments; /* StsSegment, arc by arc and from the left */
  guint n_layers, n_crossings;
  double height;
} StsGraphLayout;

enum { STS_NODE_HEIGHT = 36 };

/* An arc that would close a cycle with those before it runs from right to left. */
StsGraphLayout *sts_graph_layout_new(guint n_nodes, const StsArc *arcs, guint n_arcs);
void sts_graph_layout_free(StsGraphLayout *self);

static inline StsSlot *sts_graph_layout_slot(const StsGraphLayout *self, guint index) {
  return &g_array_index(self->slots, StsSlot, index);
}

static inline const StsSegment *sts_graph_layout_segment(const StsGraphLayout *self, guint index) {
  return &g_array_index(self->segments, StsSegment, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsGraphLayout, sts_graph_layout_free)
