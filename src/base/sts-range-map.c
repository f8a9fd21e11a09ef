/* A treap whose nodes count their users. A change copies the shared nodes on its way down. */
#include "sts-range-map.h"

#include "sts-id-map.h"

typedef struct _StsRangeNode {
  StsRangeEntry entry;
  struct _StsRangeNode *left, *right;
  guint32 n_users, priority;
} Node;

static Node *node_new(StsRangeEntry entry) {
  return g_memdup2(&(Node){entry, .n_users = 1, .priority = sts_hash_id(entry.start)}, sizeof(Node));
}

static Node *node_ref(Node *node) {
  if (node)
    node->n_users++;
  return node;
}

// NOLINTNEXTLINE(misc-no-recursion): random priorities keep the tree shallow.
static void node_unref(Node *node) {
  if (!node || --node->n_users > 0)
    return;
  node_unref(node->left);
  node_unref(node->right);
  g_free(node);
}

/* Takes @node, and gives one that may be changed. */
static Node *unshare_node(Node *node) {
  if (node->n_users == 1)
    return node;
  node->n_users--;
  return g_memdup2(&(Node){node->entry, node_ref(node->left), node_ref(node->right), 1, node->priority},
                   sizeof(Node));
}

/* Takes @node. @before gets the entries that start before @key. */
static void split(Node *node, guint64 key, Node **before, Node **after) {
  while (node) {
    node = unshare_node(node);
    if (node->entry.start < key) {
      *before = node;
      before = &node->right;
      node = node->right;
    } else {
      *after = node;
      after = &node->left;
      node = node->left;
    }
  }
  *before = *after = NULL;
}

/* Takes both. */
static Node *join(Node *before, Node *after) {
  Node *root, **place = &root;

  while (before && after) {
    if (before->priority > after->priority) {
      *place = unshare_node(before);
      place = &(*place)->right;
      before = *place;
    } else {
      *place = unshare_node(after);
      place = &(*place)->left;
      after = *place;
    }
  }
  *place = before ? before : after;
  return root;
}

StsRangeMap sts_range_map_copy(const StsRangeMap *self) {
  return (StsRangeMap){node_ref(self->root)};
}

void sts_range_map_clear(StsRangeMap *self) {
  node_unref(g_steal_pointer(&self->root));
}

const StsRangeEntry *sts_range_map_find(const StsRangeMap *self, guint64 key) {
  const Node *node = self->root;

  while (node && (key < node->entry.start || key >= node->entry.end))
    node = key < node->entry.start ? node->left : node->right;
  return node ? &node->entry : NULL;
}

const StsRangeEntry *sts_range_map_find_before(const StsRangeMap *self, guint64 key) {
  const StsRangeEntry *last = NULL;

  for (const Node *node = self->root; node; node = key < node->entry.start ? node->left : node->right)
    if (key >= node->entry.start)
      last = &node->entry;
  return last;
}

/* Takes @middle, which can be NULL. */
static void replace(StsRangeMap *self, guint64 start, guint64 end, Node *middle) {
  const StsRangeEntry *first = sts_range_map_find(self, start), *last = sts_range_map_find(self, end - 1);
  guint64 cut = first ? first->start : start;
  Node *before, *within, *after;

  if (cut < start)
    middle = join(node_new((StsRangeEntry){cut, start, first->number, first->pointer}), middle);
  if (last && last->end > end)
    middle = join(middle, node_new((StsRangeEntry){end, last->end, last->number, last->pointer}));
  split(self->root, cut, &before, &within);
  split(within, end, &within, &after);
  node_unref(within);
  self->root = join(join(before, middle), after);
}

void sts_range_map_set(StsRangeMap *self, const StsRangeEntry *entry) {
  replace(self, entry->start, entry->end, node_new(*entry));
}

void sts_range_map_remove(StsRangeMap *self, guint64 start, guint64 end) {
  replace(self, start, end, NULL);
}
