/* Each of the tally's edges passes through a hub: its resource's group, or its holder's where the resource
 * says no more than that. It comes in by one spoke, and may go out by another. The largest hubs are kept, and
 * the largest spokes of each. */
#include "sts-wait-graph.h"

#include "sts-order.h"
#include "sts-wait-likeness.h"

enum { MAX_HUBS = 8, MAX_SPOKES = 3, LEAST_PERCENT = 1 };

typedef enum { WAITERS, HOLDERS, N_SIDES } Side;

/* What a hub or a node stands for, with a group's number or a hub's. */
typedef enum { OF_THREADS, OF_RESOURCES, OF_OTHER_WAITS, OF_OTHER_THREADS /* and a Side */ } Subject;

typedef struct {
  StsWaitSum lost;
  gboolean is_kept;
  guint32 hub; /* its own number, or a spoke's hub's */
  Side side;
  guint32 group; /* of a spoke's threads */

  guint64 key; /* of a hub */
  guint n_kept[N_SIDES];
  StsTime rest[N_SIDES];
} Share;

typedef struct {
  StsWaitGraph *graph;
  const StsWaitTally *tally;
  guint32 *thread_groups, *awaited_groups;
  GArray *hubs, *spokes; /* Share */
  GArray *edges;         /* StsGraphPart */
  StsTime other_waits;   /* through hubs that are not kept */
  StsIdMap hub_numbers, spoke_numbers, node_numbers, edge_numbers, members;
} Builder;

static Share *get_share(GArray *shares, guint32 index) {
  return &g_array_index(shares, Share, index);
}

static Share *find_share(GArray *shares, StsIdMap *numbers, guint64 key) {
  guint32 index = sts_id_map_number(numbers, key);

  return get_share(g_array_set_size(shares, MAX(shares->len, index + 1)), index);
}

static gboolean is_direct(const Builder *self, const StsWaitEdge *edge) {
  StsWait wait = sts_wait_tally_get_awaited(self->tally, edge->awaited)->wait;

  return edge->holder != STS_NO_THREAD &&
         self->thread_groups[edge->holder] != self->thread_groups[edge->waiter] &&
         (wait.kind == STS_WAIT_THREAD || wait.kind == STS_WAIT_CHILD ||
          (wait.kind == STS_WAIT_UNKNOWN && wait.resource == STS_NO_RESOURCE));
}

static Share *find_hub(Builder *self, const StsWaitEdge *edge) {
  guint64 key = is_direct(self, edge) ? sts_id_pair(OF_THREADS, self->thread_groups[edge->holder])
                                      : sts_id_pair(OF_RESOURCES, self->awaited_groups[edge->awaited]);
  Share *hub = find_share(self->hubs, &self->hub_numbers, key);

  hub->key = key;
  hub->hub = hub - get_share(self->hubs, 0);
  return hub;
}

/* NULL where the edge has no such side. */
static Share *find_spoke(Builder *self, const StsWaitEdge *edge, const Share *hub, Side side) {
  if (side == HOLDERS && (edge->holder == STS_NO_THREAD || is_direct(self, edge)))
    return NULL;
  guint32 group = self->thread_groups[side == WAITERS ? edge->waiter : edge->holder];
  Share *spoke =
      find_share(self->spokes, &self->spoke_numbers, sts_id_pair(hub->hub * N_SIDES + side, group));

  spoke->hub = hub->hub;
  spoke->side = side;
  spoke->group = group;
  return spoke;
}

static void add_up(Builder *self) {
  for (guint32 i = 0; i < self->tally->edges->len; i++) {
    const StsWaitEdge *edge = sts_wait_tally_get_edge(self->tally, i);
    Share *hub = find_hub(self, edge);

    sts_wait_sum_add(&hub->lost, &edge->lost);
    for (Side side = 0; side < N_SIDES; side++) {
      Share *spoke = find_spoke(self, edge, hub, side);
      if (spoke)
        sts_wait_sum_add(&spoke->lost, &edge->lost);
    }
  }
}

static int compare_shares(gconstpointer left, gconstpointer right) {
  const StsWaitSum *a = &(*(Share *const *)left)->lost, *b = &(*(Share *const *)right)->lost;

  return a->is_deadlocked != b->is_deadlocked ? b->is_deadlocked - a->is_deadlocked
                                              : (a->time < b->time) - (a->time > b->time);
}

/* Deadlocks first, and then by time. */
static GPtrArray *rank(GArray *shares) {
  GPtrArray *ranked = g_ptr_array_sized_new(shares->len);

  for (guint32 i = 0; i < shares->len; i++)
    g_ptr_array_add(ranked, get_share(shares, i));
  g_ptr_array_sort(ranked, compare_shares);
  return ranked;
}

static gboolean is_notable(const Builder *self, StsTime time) {
  return time >= self->tally->lost / 100 * LEAST_PERCENT;
}

static void choose_hubs(Builder *self, guint8 *has_node) {
  g_autoptr(GPtrArray) hubs = rank(self->hubs);

  for (guint i = 0; i < hubs->len; i++) {
    Share *hub = g_ptr_array_index(hubs, i);

    hub->is_kept = i < MAX_HUBS && (i == 0 || hub->lost.is_deadlocked || is_notable(self, hub->lost.time));
    self->other_waits = sts_add_saturating(self->other_waits, hub->is_kept ? 0 : hub->lost.time);
    if (hub->is_kept && hub->key >> 32 == OF_THREADS)
      has_node[(guint32)hub->key] = TRUE;
  }
}

/* Threads that have a node anyway are not also put among the others. */
static void choose_spokes(Builder *self, guint8 *has_node) {
  g_autoptr(GPtrArray) spokes = rank(self->spokes);

  for (guint i = 0; i < spokes->len; i++) {
    Share *spoke = g_ptr_array_index(spokes, i), *hub = get_share(self->hubs, spoke->hub);
    guint *n_kept = &hub->n_kept[spoke->side];

    spoke->is_kept = hub->is_kept && *n_kept < MAX_SPOKES &&
                     (spoke->lost.is_deadlocked || is_notable(self, spoke->lost.time) ||
                      (*n_kept == 0 && spoke->side == WAITERS));
    *n_kept += spoke->is_kept;
    has_node[spoke->group] |= spoke->is_kept;
  }
  for (guint i = 0; i < spokes->len; i++) {
    Share *spoke = g_ptr_array_index(spokes, i);
    StsTime *rest = &get_share(self->hubs, spoke->hub)->rest[spoke->side];

    spoke->is_kept |= has_node[spoke->group] && is_notable(self, spoke->lost.time);
    *rest = sts_add_saturating(*rest, spoke->is_kept ? 0 : spoke->lost.time);
  }
}

static guint find_part(GArray *parts, StsIdMap *numbers, guint64 key, StsGraphPart part) {
  guint index = sts_id_map_number(numbers, key);

  if (index == parts->len) {
    part.threads = g_array_new(FALSE, FALSE, sizeof(StsThreadId));
    part.awaited = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_array_append_val(parts, part);
  }
  return index;
}

static guint find_node(Builder *self, guint64 key, StsPartKind kind) {
  return find_part(self->graph->parts, &self->node_numbers, key, (StsGraphPart){kind});
}

typedef enum { AS_MEMBER, AS_WAITER, AS_VICTIM, AS_AWAITED, N_ROLES } Role;

/* Whether @value is new to the part at @index of @parts, in that role. */
static gboolean meet(Builder *self, const GArray *parts, guint index, Role role, guint32 value) {
  gsize n_met = self->members.n_used;

  return sts_id_map_number(&self->members, sts_id_pair((index * 2 + (parts == self->edges)) * N_ROLES + role,
                                                       value)) == n_met;
}

/* @side tells whether the part has the edge's waiter, or is its holder. */
static void add_to_part(Builder *self, GArray *parts, guint index, const StsWaitEdge *edge, Side side) {
  StsGraphPart *part = &g_array_index(parts, StsGraphPart, index);
  StsThreadId member = side == WAITERS ? edge->waiter : edge->holder;

  sts_wait_sum_add(side == WAITERS ? &part->lost : &part->caused, &edge->lost);
  if (side == WAITERS)
    part->n_waiters += meet(self, parts, index, AS_WAITER, edge->waiter);
  else
    part->n_victims += meet(self, parts, index, AS_VICTIM, edge->waiter);
  g_array_append_vals(part->threads, &member, meet(self, parts, index, AS_MEMBER, member));
  g_array_append_vals(part->awaited, &edge->awaited, meet(self, parts, index, AS_AWAITED, edge->awaited));
}

static void add_spoke(Builder *self, const StsWaitEdge *edge, const Share *hub, guint centre, Side side) {
  const Share *spoke = find_spoke(self, edge, hub, side);

  if (!spoke || (!spoke->is_kept && !is_notable(self, hub->rest[side])))
    return;
  guint32 group = self->thread_groups[side == WAITERS ? edge->waiter : edge->holder];
  guint node = spoke->is_kept
                   ? find_node(self, sts_id_pair(OF_THREADS, group), STS_PART_THREADS)
                   : find_node(self, sts_id_pair(OF_OTHER_THREADS + side, hub->hub), STS_PART_OTHER_THREADS);
  StsGraphPart part = side == WAITERS ? (StsGraphPart){STS_PART_WAITING, node, centre}
                                      : (StsGraphPart){STS_PART_HOLDING, centre, node};

  add_to_part(self, self->graph->parts, node, edge, side);
  add_to_part(self, self->edges,
              find_part(self->edges, &self->edge_numbers, sts_id_pair(part.from, part.to), part), edge,
              WAITERS);
}

static void add_parts(Builder *self, gboolean of_kept_hubs) {
  GArray *nodes = self->graph->parts;

  for (guint32 i = 0; i < self->tally->edges->len; i++) {
    const StsWaitEdge *edge = sts_wait_tally_get_edge(self->tally, i);
    const Share *hub = find_hub(self, edge);
    gboolean is_of_threads = is_direct(self, edge);

    if (hub->is_kept != of_kept_hubs)
      continue;
    if (!hub->is_kept) {
      add_to_part(self, nodes, find_node(self, sts_id_pair(OF_OTHER_WAITS, 0), STS_PART_OTHER_WAITS), edge,
                  WAITERS);
      continue;
    }
    guint centre = find_node(self, hub->key, is_of_threads ? STS_PART_THREADS : STS_PART_RESOURCES);
    add_to_part(self, nodes, centre, edge, is_of_threads ? HOLDERS : WAITERS);
    for (Side side = 0; side < N_SIDES; side++)
      add_spoke(self, edge, hub, centre, side);
  }
}

static int compare_numbers(gconstpointer left, gconstpointer right) {
  guint32 a = *(const guint32 *)left, b = *(const guint32 *)right;

  return (a > b) - (a < b);
}

static int compare_edges(gconstpointer left, gconstpointer right) {
  const StsGraphPart *a = left, *b = right;

  return (a->lost.time < b->lost.time) - (a->lost.time > b->lost.time);
}

StsWaitGraph *sts_wait_graph_new(StsWaitTally *tally) {
  StsWaitGraph *self = g_new(StsWaitGraph, 1);
  g_autofree guint32 *thread_groups = sts_group_like_threads(tally);
  g_autofree guint32 *awaited_groups = sts_group_like_awaited(tally);
  g_autofree guint8 *has_node = g_new0(guint8, tally->capture->threads->len + 1); /* for each group */
  g_autoptr(GArray) hubs = g_array_new(FALSE, TRUE, sizeof(Share));
  g_autoptr(GArray) spokes = g_array_new(FALSE, TRUE, sizeof(Share));
  g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(StsGraphPart));
  Builder builder = {self, tally, thread_groups, awaited_groups, hubs, spokes, edges};
  StsIdMap *maps[] = {&builder.hub_numbers, &builder.spoke_numbers, &builder.node_numbers,
                      &builder.edge_numbers, &builder.members};

  *self = (StsWaitGraph){sts_wait_tally_ref(tally), g_array_new(FALSE, FALSE, sizeof(StsGraphPart))};
  add_up(&builder);
  choose_hubs(&builder, has_node);
  choose_spokes(&builder, has_node);
  add_parts(&builder, TRUE);
  if (is_notable(&builder, builder.other_waits))
    add_parts(&builder, FALSE);
  self->n_nodes = self->parts->len;
  g_array_sort(edges, compare_edges);
  g_array_append_vals(self->parts, edges->data, edges->len);
  for (guint i = 0; i < self->parts->len; i++) {
    g_array_sort(sts_wait_graph_get(self, i)->awaited, compare_numbers);
    g_array_sort(sts_wait_graph_get(self, i)->threads, compare_numbers);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(maps); i++)
    sts_id_map_clear(maps[i]);
  return self;
}

void sts_wait_graph_free(StsWaitGraph *self) {
  for (guint i = 0; i < self->parts->len; i++) {
    g_array_unref(sts_wait_graph_get(self, i)->threads);
    g_array_unref(sts_wait_graph_get(self, i)->awaited);
  }
  g_array_unref(self->parts);
  sts_wait_tally_unref(self->tally);
  g_free(self);
}

void sts_wait_graph_narrow(const StsWaitGraph *self, guint index, StsFilter *filter) {
  const StsGraphPart *part = sts_wait_graph_get(self, index);

  if (!sts_graph_part_is_of_threads(part))
    sts_wait_tally_narrow(self->tally, &g_array_index(part->awaited, guint32, 0), part->awaited->len, filter);
  if (sts_graph_part_is_of_threads(part) || index >= self->n_nodes) {
    sts_filter_clear(filter, STS_FACET_BIT(STS_FACET_THREAD));
    sts_filter_add_all(filter, STS_FACET_THREAD, part->threads);
  }
}
