/* The selection's stacks, merged by function into a tree: the Call Tree, the flame graph, folded stacks. */
#pragma once

#include "sts-result-table.h"
#include "sts-selection.h"

typedef enum {
  STS_TREE_STALLS,   /* stalled time, by switch-out stack */
  STS_TREE_READIERS, /* stalled time, by the readier's stack */
  STS_TREE_SAMPLES,  /* number of samples */
} StsTreeSource;

extern const StsTerm sts_tree_sources[];

typedef struct {
  StsTreeSource source;
  gboolean bottom_up;
  gboolean hide_system; /* keeps the program's frames; a stack that has none stays whole */
} StsTreeOptions;

typedef struct {
  StsStringId
      function; /* STS_NO_STRING for the root, for what has no stack, and as a kernel frame for interrupts */
  StsFrameOrigin origin;
  guint32 parent, first_child, n_children;
  gint64 total, self; /* nanoseconds, or samples */
  gint64 count;       /* of stalls or samples, here and below */
  gint64 estimated;   /* the part of the total whose stacks are borrowed from like stalls */
} StsCallNode;

/* Immutable and reference counted. */
typedef struct {
  StsCapture *capture;
  StsTreeOptions options;
  GArray *nodes; /* StsCallNode; 0 is the root, and siblings are together, largest first */
} StsCallTree;

StsCallTree *sts_call_tree_new(StsSelection *selection, StsTreeOptions options, StsQueryContext *context,
                               GError **error);
StsCallTree *sts_call_tree_ref(StsCallTree *self);
void sts_call_tree_unref(StsCallTree *self);

static inline const StsCallNode *sts_call_tree_node(const StsCallTree *self, guint32 index) {
  return &g_array_index(self->nodes, StsCallNode, index);
}

/* The root's children, as a tree whose source rows index the nodes. */
StsResultTable *sts_call_tree_list(StsCallTree *self);

char *sts_call_tree_label_node(const StsCallTree *self, guint32 index);

/* @weight, a node's total or self, as a duration or a count. */
StsValue sts_call_tree_weigh(const StsCallTree *self, gint64 weight);

/* Appends "main;run_frame;wait_for_texture 12900000\n", the form that flame graph tools read, if the
 * node has any weight of its own. */
void sts_call_tree_append_folded(const StsCallTree *self, guint32 index, GString *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsCallTree, sts_call_tree_unref)
