#include "sts-json-frames.h"

typedef struct {
  guint64 caller;
  StsFrameId frame; /* or STS_NO_ID */
  StsStackId stack;
  guint32 depth;
  gboolean is_visited;
} Node;

struct _StsJsonFrames {
  StsImporter *importer;
  StsStacks *stacks;
  StsIdMap places; /* an id → its place in @nodes */
  GArray *nodes;
  GPtrArray *path;
};

StsJsonFrames *sts_json_frames_new(StsImporter *importer) {
  StsJsonFrames *self = g_new0(StsJsonFrames, 1);

  self->importer = importer;
  self->stacks = &sts_importer_get_capture(importer)->stacks;
  self->nodes = sts_states_new(sizeof(Node));
  self->path = g_ptr_array_new();
  return self;
}

void sts_json_frames_free(StsJsonFrames *self) {
  sts_id_map_clear(&self->places);
  g_array_unref(self->nodes);
  g_ptr_array_unref(self->path);
  g_free(self);
}

void sts_json_frames_add(StsJsonFrames *self, guint64 id, guint64 caller, const StsFrame *frame) {
  Node *node = sts_states_get(self->nodes, sizeof(Node), sts_id_map_number(&self->places, id));

  *node = (Node){caller, frame ? sts_stacks_add_frame(self->stacks, frame) : STS_NO_ID};
}

static Node *find_node(StsJsonFrames *self, guint64 id) {
  guint32 place = sts_id_map_get(&self->places, id);

  return place != STS_NO_ID ? &g_array_index(self->nodes, Node, place) : NULL;
}

static void call_from(StsJsonFrames *self, const Node *caller, Node *node) {
  node->stack = caller ? caller->stack : STS_NO_STACK;
  node->depth = caller ? caller->depth : 0;
  if (node->frame == STS_NO_ID)
    return;
  if (node->depth == STS_MAX_STACK_DEPTH) {
    sts_importer_get_damage(self->importer)->counts[STS_DAMAGE_CUT_STACKS]++;
    node->stack = STS_NO_STACK;
    node->depth = 0;
  }
  node->stack = sts_stacks_add(self->stacks, node->stack, &node->frame, 1);
  node->depth++;
}

/* Callers that go round in a circle end at a node that was visited, and has no stack yet. */
StsStackId sts_json_frames_get_stack(StsJsonFrames *self, guint64 id) {
  Node *node = find_node(self, id);

  for (; node && !node->is_visited; node = find_node(self, node->caller)) {
    node->is_visited = TRUE;
    g_ptr_array_add(self->path, node);
  }
  while (self->path->len > 0) {
    Node *callee = g_ptr_array_steal_index(self->path, self->path->len - 1);
    call_from(self, node, callee);
    node = callee;
  }
  return node ? node->stack : STS_NO_STACK;
}
