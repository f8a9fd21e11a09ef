#include "sts-grouper.h"

#include "sts-group-figures.h"

/* What an item takes at most until its groups are finished. */
enum { WORKING_SIZE = sizeof(StsStreak) + 2 * sizeof(guint32) + 2 * sizeof(StsTime), FEWEST_SLOTS = 16 };

/* A group that is being filled. Node 0 holds all, and a parent comes before its children. Until they are
 * finished, only the innermost have counts. */
typedef struct {
  StsValue key;
  guint64 first;
  guint32 parent, count, n_streaks;
  guint32 first_streak, first_child, next_sibling; /* as they are finished */
} Node;

/* The items that have a time. There is room for a streak for each, of which the unused takes no memory. */
typedef struct {
  StsTable table;
  StsTime *time;
  StsStreak *streak;
  guint32 *node;   /* of each streak */
  guint32 *sorted; /* the streaks, by their nodes, once they are being finished */
  guint32 n_streaks;
} Items;

static const StsColumn schema[] = {STS_COLUMN(Items, time),
                                   STS_COLUMN(Items, streak),
                                   STS_COLUMN(Items, node),
                                   STS_COLUMN(Items, sorted),
                                   {0}};

struct _StsGrouper {
  StsGrouping grouping;
  const StsCapture *capture;
  GArray *nodes;
  guint32 *slots, n_slots; /* the nodes, hashed by parent and key */
  guint32 recent;          /* the node that was last found, which most items share with the one before */
  Items items;
  StsWakes wakes;
  StsSelectionCursor *cursors; /* one a thread, into the backdrop; zeroed until it is used */
  StsElement last;
  guint32 last_node;
  gboolean is_refused;

  StsFigureRoom room;
  GArray *branches;
};

static void clear_branch(gpointer branch) {
  g_clear_pointer(&((StsBranch *)branch)->inner, g_array_unref);
}

static GArray *new_branches(void) {
  GArray *branches = g_array_new(FALSE, FALSE, sizeof(StsBranch));

  g_array_set_clear_func(branches, clear_branch);
  return branches;
}

static void move_branches(GArray *to, GArray *from) {
  gsize n_branches;
  g_autofree StsBranch *branches = g_array_steal(from, &n_branches);

  g_array_append_vals(to, branches, n_branches);
}

static Node *get_node(const StsGrouper *self, guint32 index) {
  return &g_array_index(self->nodes, Node, index);
}

static inline guint32 *probe(const StsGrouper *self, guint32 parent, gint64 number) {
  guint32 place = sts_hash_id(number + sts_hash_mix(parent ^ sts_hash_seed));

  for (;; place++) {
    guint32 *slot = &self->slots[place & (self->n_slots - 1)];
    if (*slot == 0 || (get_node(self, *slot)->parent == parent &&
                       sts_group_number_key(get_node(self, *slot)->key) == number))
      return slot;
  }
}

static void rehash(StsGrouper *self, guint32 n_slots) {
  g_free(self->slots);
  self->slots = g_new0(guint32, self->n_slots = n_slots);
  for (guint32 i = 1; i < self->nodes->len; i++)
    *probe(self, get_node(self, i)->parent, sts_group_number_key(get_node(self, i)->key)) = i;
}

static guint32 look_up_node(StsGrouper *self, guint32 parent, StsValue key) {
  guint32 *slot = probe(self, parent, sts_group_number_key(key));

  if (G_LIKELY(*slot != 0))
    return *slot;
  *slot = self->nodes->len;
  g_array_append_vals(self->nodes, &(Node){key, G_MAXUINT64, parent}, 1);
  if (self->nodes->len > self->n_slots / 2)
    rehash(self, 2 * self->n_slots);
  return self->nodes->len - 1;
}

static inline guint32 find_node(StsGrouper *self, guint32 parent, StsValue key) {
  const Node *recent = get_node(self, self->recent);

  if (self->recent == 0 || recent->parent != parent ||
      sts_group_number_key(recent->key) != sts_group_number_key(key))
    self->recent = look_up_node(self, parent, key);
  return self->recent;
}

static void start_again(StsGrouper *self) {
  self->recent = 0;
  *get_node(self, 0) = (Node){0};
  g_array_set_size(self->nodes, 1);
  rehash(self, FEWEST_SLOTS);
  sts_wakes_reset(&self->wakes);
  self->items.table.n_rows = self->items.n_streaks = 0;
}

StsGrouper *sts_grouper_new(const StsGrouping *grouping) {
  const StsCapture *capture = grouping->selection->capture;
  StsGrouper *self = g_new(StsGrouper, 1);

  *self = (StsGrouper){*grouping,
                       capture,
                       g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Node)), 1),
                       .items.table.schema = schema,
                       .cursors = g_new0(StsSelectionCursor, capture->threads->len),
                       .branches = new_branches()};
  sts_wakes_init(&self->wakes, capture);
  start_again(self);
  return self;
}

void sts_grouper_free(StsGrouper *self) {
  g_array_unref(self->nodes);
  g_free(self->slots);
  sts_table_clear(&self->items.table);
  sts_wakes_clear(&self->wakes);
  g_free(self->cursors);
  sts_figure_room_clear(&self->room);
  g_clear_pointer(&self->branches, g_array_unref);
  g_free(self);
}

static gboolean make_room(StsGrouper *self, guint64 n_more) {
  enum { FEW_ITEMS = 1 << 14, ITEMS_OF_PARTS = 1 << 19 };
  StsTable *table = &self->items.table;
  guint64 n_items = table->n_rows + n_more;

  /* Other parts grow meanwhile, and wait to be merged. */
  if (!self->grouping.is_by_owner && n_items > FEW_ITEMS)
    n_items += ITEMS_OF_PARTS;
  self->is_refused =
      self->is_refused || !sts_pass_make_room(&(StsPass){self->grouping.context}, n_items, WORKING_SIZE);
  if (!self->is_refused)
    sts_table_reserve(table, n_more);
  return !self->is_refused;
}

/* There must be room for it. */
static inline void add_timed(StsGrouper *self, guint32 node, StsTime time, guint64 position, guint32 wake,
                             guint8 inferred, guint8 min_depth) {
  Items *items = &self->items;
  guint32 row = items->table.n_rows++, last = items->n_streaks - (row > 0);
  StsStreak *streak = &items->streak[last];

  items->time[row] = time;
  if (row > 0 && streak->wake == wake && items->node[last] == node && streak->inferred == inferred &&
      streak->min_depth == min_depth) {
    streak->position = MAX(streak->position, position);
    streak->n_times++;
    return;
  }
  get_node(self, node)->n_streaks++;
  items->node[items->n_streaks] = node;
  items->streak[items->n_streaks++] = (StsStreak){position, row, 1, wake, inferred, min_depth};
}

static inline gboolean has_room(StsGrouper *self) {
  return G_LIKELY(self->items.table.n_rows < self->items.table.capacity) || make_room(self, 1);
}

static inline StsTime measure(StsGrouper *self, StsThreadId thread, StsRange range) {
  if (!sts_is_thread(thread))
    return sts_range_overlap(self->grouping.backdrop->range, range);
  if (G_UNLIKELY(!self->cursors[thread].intervals.set))
    self->cursors[thread] = sts_selection_cursor(self->grouping.backdrop, thread);
  return sts_selection_cursor_overlap(&self->cursors[thread], range);
}

static void add_stall(StsGrouper *self, guint32 node, StsElement stall, guint64 position) {
  const StsThread *thread = sts_capture_thread(self->capture, stall.owner);
  /* A switch may have passed the stall filters on its other side only. */
  StsTime time = sts_selection_admits_stall(self->grouping.selection, thread, stall.row)
                     ? measure(self, stall.owner, sts_thread_stall(thread, stall.row))
                     : 0;

  if (has_room(self))
    add_timed(self, node, time, position, sts_wakes_number(&self->wakes, &thread->runs, stall.row),
              STS_SPARSE_GET(&thread->runs, inferred, stall.row), 0);
}

/* Returns its innermost group. */
static inline guint32 count_item(StsGrouper *self, StsElement element, StsElement subject, guint64 position,
                                 guint32 count) {
  guint32 index = self->grouping.is_by_owner && self->nodes->len > 1;

  for (guint depth = index; depth < self->grouping.n_dimensions; depth++)
    index = find_node(self, index, sts_grouping_get_key(&self->grouping, depth, element, subject));
  Node *node = get_node(self, index);
  node->count += count;
  node->first = MIN(node->first, position);
  return index;
}

/* The read and the write of one copy count once, in the groups that have both. */
static guint8 find_min_depth(const StsGrouper *self, StsElement element, guint32 node) {
  guint depth = self->grouping.n_dimensions;

  if (element.kind != STS_ELEMENT_FILE_OPERATION ||
      !sts_element_equal(self->last, (StsElement){element.kind, element.owner, element.row - 1}) ||
      !sts_items_is_copy_target(sts_element_items(self->capture, element), element.row))
    return 0;
  for (guint32 other = self->last_node; other != node; depth--) {
    other = get_node(self, other)->parent;
    node = get_node(self, node)->parent;
  }
  return depth;
}

static void add_item(StsGrouper *self, guint32 node, StsElement element, guint64 position) {
  StsTime time =
      measure(self, sts_element_thread(self->capture, element), sts_element_range(self->capture, element));

  if (has_room(self))
    add_timed(self, node, time, position, STS_NO_ID, 0, find_min_depth(self, element, node));
}

void sts_grouper_add(StsGrouper *self, StsElement element) {
  StsElement subject = sts_grouping_get_subject(&self->grouping, element);
  guint64 position = sts_id_pair(element.owner, element.row);

  if (element.owner != self->last.owner)
    sts_grouper_end_owner(self);
  guint32 node = count_item(self, element, subject, position, 1);
  if (subject.kind == STS_ELEMENT_STALL)
    add_stall(self, node, subject, position);
  else if (sts_element_kinds[element.kind].get_items)
    add_item(self, node, element, position);
  self->last = element;
  self->last_node = node;
}

void sts_grouper_add_subject(StsGrouper *self, StsElement subject, guint64 position, guint32 count) {
  count_item(self, subject, subject, position, count);
}

/* Moves each of @nodes to the child that has its subject. */
static void find_children(StsGrouper *self, guint depth, const StsElement *subjects, guint32 *nodes,
                          guint n_subjects) {
  const StsField *dimension = self->grouping.dimensions[depth];
  guint32 last_parent = STS_NO_ID, child = 0;
  gint64 last_number = 0;

  for (guint i = 0; i < n_subjects; i++) {
    StsValue key = dimension->get(self->grouping.selection, subjects[i]);

    if (nodes[i] != last_parent || sts_group_number_key(key) != last_number) {
      last_parent = nodes[i];
      last_number = sts_group_number_key(key);
      child = look_up_node(self, last_parent, key);
    }
    nodes[i] = child;
  }
}

/* Neighbours mostly share their node, and are counted together. */
static void count_subjects(StsGrouper *self, const guint64 *positions, const guint32 *nodes,
                           guint n_subjects) {
  for (guint first = 0, end = 0; first < n_subjects; first = end) {
    Node *node = get_node(self, nodes[first]);
    guint64 position = node->first;

    for (; end < n_subjects && nodes[end] == nodes[first]; end++)
      position = MIN(position, positions[end]);
    node->first = position;
    node->count += end - first;
  }
}

void sts_grouper_add_subjects(StsGrouper *self, const StsThread *thread, const StsElement *subjects,
                              const guint64 *positions, guint n_subjects, guint32 n_more) {
  const StsTable *table = &self->items.table;
  guint32 nodes[STS_BATCH_ROWS];

  if (n_subjects == 0 ||
      (table->capacity - table->n_rows < n_subjects && !make_room(self, (guint64)n_subjects + n_more)))
    return;
  guint32 outermost =
      find_node(self, 0, self->grouping.dimensions[0]->get(self->grouping.selection, subjects[0]));
  for (guint i = 0; i < n_subjects; i++)
    nodes[i] = outermost;
  for (guint depth = 1; depth < self->grouping.n_dimensions; depth++)
    find_children(self, depth, subjects, nodes, n_subjects);
  count_subjects(self, positions, nodes, n_subjects);

  const StsRuns runs = thread->runs;
  StsRange range = self->grouping.backdrop->range;
  for (guint i = 0; i < n_subjects; i++) {
    guint32 row = subjects[i].row;

    if (subjects[i].kind == STS_ELEMENT_STALL)
      add_timed(self, nodes[i], sts_range_overlap(sts_thread_stall(thread, row), range), positions[i],
                sts_wakes_number(&self->wakes, &runs, row), STS_SPARSE_GET(&runs, inferred, row), 0);
  }
}

void sts_grouper_merge(StsGrouper *self, StsGrouper *other) {
  g_autofree guint32 *numbers = g_new0(guint32, other->nodes->len);
  Items *items = &self->items, *more = &other->items;

  move_branches(self->branches, other->branches);
  if (!make_room(self, more->table.n_rows))
    return;
  for (guint32 i = 1; i < other->nodes->len; i++) {
    const Node *theirs = get_node(other, i);
    numbers[i] = find_node(self, numbers[theirs->parent], theirs->key);
    get_node(self, numbers[i])->count += theirs->count;
    get_node(self, numbers[i])->n_streaks += theirs->n_streaks;
    get_node(self, numbers[i])->first = MIN(get_node(self, numbers[i])->first, theirs->first);
  }
  sts_wakes_adopt(&self->wakes, &other->wakes, more->streak, more->n_streaks);
  for (guint32 i = 0; i < more->n_streaks; i++, items->n_streaks++) {
    items->node[items->n_streaks] = numbers[more->node[i]];
    items->streak[items->n_streaks] = more->streak[i];
    items->streak[items->n_streaks].first_time += items->table.n_rows;
  }
  for (guint32 i = 0; i < more->table.n_rows; i++)
    items->time[items->table.n_rows++] = more->time[i];
}

/* Links the nodes, adds them up, and puts the streaks of each together. */
static void sort_streaks(StsGrouper *self) {
  g_autofree guint32 *next_streak = g_new0(guint32, self->nodes->len);
  const Items *items = &self->items;

  for (guint32 i = self->nodes->len - 1; i > 0; i--) {
    Node *node = get_node(self, i), *parent = get_node(self, node->parent);
    parent->count += node->count;
    parent->n_streaks += node->n_streaks;
    parent->first = MIN(parent->first, node->first);
    node->next_sibling = parent->first_child;
    parent->first_child = i;
  }
  for (guint32 i = 1; i < self->nodes->len; i++) {
    Node *node = get_node(self, i);
    node->first_streak = next_streak[i] = next_streak[node->parent];
    next_streak[node->parent] += node->n_streaks;
  }
  for (guint32 i = 0; i < items->n_streaks; i++)
    items->sorted[next_streak[items->node[i]]++] = i;
}

/* Until its children are made, a group's first_child is that of its node. */
static StsGroup make_group(const StsGrouper *self, guint32 index, const StsGroup *parent,
                           StsFigureRoom *room) {
  const Node *node = get_node(self, index);
  StsGroup group = {.depth = parent ? parent->depth + 1 : 0, .count = node->count, .first = node->first};

  /* An only child has its parent's figures. */
  if (parent && parent->count == node->count) {
    group = *parent;
    group.depth++;
  } else if (node->n_streaks > 0) {
    const Items *items = &self->items;
    sts_group_compute_figures(
        &group,
        (StsGroupStreaks){items->streak, items->time, items->sorted + node->first_streak, node->n_streaks},
        &self->wakes, room);
  }
  group.key = node->key;
  group.first_child = node->first_child;
  return group;
}

static StsGroup make_children(const StsGrouper *self, StsGroup parent, GArray *inner, StsFigureRoom *room) {
  guint32 first = inner->len;

  for (guint32 child = parent.first_child; child != 0; child = get_node(self, child)->next_sibling)
    g_array_append_vals(inner, (StsGroup[]){make_group(self, child, &parent, room)}, 1);
  parent.first_child = first;
  parent.n_children = inner->len - first;
  qsort(&g_array_index(inner, StsGroup, first), parent.n_children, sizeof(StsGroup), sts_group_compare);
  return parent;
}

static StsBranch make_branch(const StsGrouper *self, guint32 index, StsFigureRoom *room) {
  StsBranch branch = {make_group(self, index, NULL, room)};

  if (branch.group.first_child == 0)
    return branch;
  branch.inner = g_array_new(FALSE, FALSE, sizeof(StsGroup));
  branch.group = make_children(self, branch.group, branch.inner, room);
  for (guint i = 0; i < branch.inner->len && g_array_index(branch.inner, StsGroup, i).first_child != 0; i++) {
    StsGroup group = make_children(self, g_array_index(branch.inner, StsGroup, i), branch.inner, room);
    g_array_index(branch.inner, StsGroup, i) = group;
  }
  return branch;
}

StsGroup *sts_grouper_end_owner(StsGrouper *self) {
  if (!self->grouping.is_by_owner || self->nodes->len == 1)
    return NULL;
  sort_streaks(self);
  g_array_append_vals(self->branches, (StsBranch[]){make_branch(self, 1, &self->room)}, 1);
  start_again(self);
  return &g_array_index(self->branches, StsBranch, self->branches->len - 1).group;
}

typedef struct {
  StsGrouper *grouper;
  GArray *outermost; /* the nodes */
} Finish;

static void map_branches(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Finish *finish = data;
  GArray *branches = *(GArray **)part = new_branches();
  g_auto(StsFigureRoom) room = {0};

  for (guint32 i = first; i < end && sts_query_context_check(finish->grouper->grouping.context, NULL); i++)
    g_array_append_vals(
        branches,
        (StsBranch[]){make_branch(finish->grouper, g_array_index(finish->outermost, guint32, i), &room)}, 1);
}

static void merge_branches(gpointer part, gpointer data) {
  g_autoptr(GArray) branches = *(GArray **)part;

  move_branches(((Finish *)data)->grouper->branches, branches);
}

GArray *sts_grouper_finish(StsGrouper *self) {
  static const StsMapMerge over_branches = {sizeof(GArray *), map_branches, merge_branches};
  g_autoptr(GArray) outermost = g_array_new(FALSE, FALSE, sizeof(guint32));

  if (sts_query_context_check(self->grouping.context, NULL))
    sort_streaks(self);
  for (guint32 child = get_node(self, 0)->first_child; child != 0;
       child = get_node(self, child)->next_sibling)
    g_array_append_val(outermost, child);
  sts_query_context_map(self->grouping.context, outermost->len, self->items.table.n_rows, 0.9, &over_branches,
                        &(Finish){self, outermost});
  return g_steal_pointer(&self->branches);
}
