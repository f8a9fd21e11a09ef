/* The wait-for graph, cut down to what a person can read: threads wait for resources, which lead to their
 * holders. Like things are one node, and the long tail is summed. docs/waits.md has the rules. */
#pragma once

#include "sts-wait-tally.h"

typedef enum {
  STS_PART_THREADS,
  STS_PART_RESOURCES,
  STS_PART_OTHER_THREADS, /* a resource's lesser waiters, or holders */
  STS_PART_OTHER_WAITS,   /* all that has no node; it has no edges */
  STS_PART_WAITING,       /* an edge from threads to what they wait for */
  STS_PART_HOLDING,       /* an edge from a resource to its holders */
} StsPartKind;

/* A node or an edge. */
typedef struct {
  StsPartKind kind;
  guint from, to; /* of an edge */

  StsWaitSum lost;            /* for threads, by their own waits */
  StsWaitSum caused;          /* for threads, by the waits for them */
  guint n_waiters, n_victims; /* the threads that those two add up */
  GArray *threads;            /* StsThreadId: a node's own, or else the waiters */
  GArray *awaited;            /* guint32, of the tally; the most time first */
} StsGraphPart;

typedef struct {
  StsWaitTally *tally;
  GArray *parts; /* StsGraphPart: the nodes, and then the edges */
  guint n_nodes;
} StsWaitGraph;

/* Takes time in proportion to the tally's edges. */
StsWaitGraph *sts_wait_graph_new(StsWaitTally *tally);
void sts_wait_graph_free(StsWaitGraph *self);

static inline const StsGraphPart *sts_wait_graph_get(const StsWaitGraph *self, guint part) {
  return &g_array_index(self->parts, StsGraphPart, part);
}

static inline gboolean sts_graph_part_is_of_threads(const StsGraphPart *self) {
  return self->kind == STS_PART_THREADS || self->kind == STS_PART_OTHER_THREADS;
}

/* What a part is in the graph for: threads that hardly wait are there for the waits that they cause. */
static inline const StsWaitSum *sts_graph_part_get_main_loss(const StsGraphPart *self) {
  return self->lost.time >= self->caused.time / 2 && self->lost.time > 0 ? &self->lost : &self->caused;
}

/* Of the resources that a part is about, the one with most time. */
static inline const StsAwaited *sts_wait_graph_get_awaited(const StsWaitGraph *self,
                                                           const StsGraphPart *part) {
  return sts_wait_tally_get_awaited(self->tally, g_array_index(part->awaited, guint32, 0));
}

/* Sets the facets of @filter that select a part's threads, its resources, or for an edge both. */
void sts_wait_graph_narrow(const StsWaitGraph *self, guint part, StsFilter *filter);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsWaitGraph, sts_wait_graph_free)
