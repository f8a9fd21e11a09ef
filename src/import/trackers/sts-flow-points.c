#include "sts-flow-points.h"

/* How many items that start at one time are searched for a name. */
enum { MAX_NAME_SEARCH = 64 };

static const StsColumn schema[] = {
    STS_COLUMN(StsFlowPoints, rank),
    STS_COLUMN(StsFlowPoints, number),
    STS_COLUMN(StsFlowPoints, scope),
    STS_COLUMN(StsFlowPoints, place),
    STS_COLUMN(StsFlowPoints, role),
    STS_SPARSE_COLUMN(StsFlowPoints, name),
    {0},
};

/* Walks forward through a track, holding the items that have started and may not have ended. */
typedef struct {
  guint32 next_row;
  GArray *started;
} Sweep;

/* Where an id last left from. */
typedef struct {
  StsKey key;
  StsFlowEnd end;
  gboolean is_linked;
} Departure;

typedef struct {
  StsCapture *capture;
  Sweep *sweeps; /* one a track */
  GHashTable *departures;
  guint64 n_linked;
} Linker;

void sts_flow_points_init(StsFlowPoints *self) {
  *self = (StsFlowPoints){.table.schema = schema};
}

void sts_flow_points_add(StsFlowPoints *self, StsTime time, StsLinkId id, guint32 place, StsFlowRole role,
                         StsStringId name) {
  guint32 point = sts_table_append(&self->table);

  self->rank[point] = time * 2 + (role & STS_FLOW_ARRIVES);
  self->number[point] = id.number;
  self->scope[point] = id.scope;
  self->place[point] = place;
  self->role[point] = role;
  STS_SPARSE_SET(self, name, point, name);
}

/* The innermost span that holds @time, its end included, or else an instant at that time. */
static guint32 find_enclosing(Sweep *sweep, const StsItems *items, StsTime time) {
  GArray *started = sweep->started ? sweep->started : (sweep->started = sts_states_new(sizeof(guint32)));

  for (; sweep->next_row < items->table.n_rows && items->start[sweep->next_row] <= time; sweep->next_row++)
    if (items->end[sweep->next_row] >= time && !(items->flags[sweep->next_row] & STS_ITEM_INSTANT))
      g_array_append_val(started, sweep->next_row);
  for (; started->len > 0; g_array_set_size(started, started->len - 1))
    if (items->end[g_array_index(started, guint32, started->len - 1)] >= time)
      return g_array_index(started, guint32, started->len - 1);
  return sweep->next_row > 0 && items->start[sweep->next_row - 1] == time ? sweep->next_row - 1 : STS_NO_ROW;
}

static guint32 find_item(Linker *linker, const StsTrack *track, StsTime time, StsFlowRole role,
                         StsStringId name) {
  const StsItems *items = &track->items;
  guint32 n_rows = items->table.n_rows;

  if (name != STS_NO_STRING || role & STS_FLOW_BINDS_NEXT) {
    guint32 next = sts_times_search(items->start, 0, n_rows, time);
    if (role & STS_FLOW_BINDS_NEXT)
      return next < n_rows ? next : STS_NO_ROW;
    for (guint32 row = next; row < n_rows && items->start[row] == time && row - next < MAX_NAME_SEARCH; row++)
      if (items->name[row] == name)
        return row;
  }
  return find_enclosing(&linker->sweeps[track->channel.index], items, time);
}

/* Of the items on the place's two tracks, the one that starts nearer to @time. */
static gboolean bind(Linker *linker, StsFlowPlace place, StsTime time, StsFlowRole role, StsStringId name,
                     StsFlowEnd *end) {
  const StsTrack *tracks[] = {place.gpu, place.markers};
  StsTime distance = STS_TIME_LIMIT;

  for (gsize i = 0; i < G_N_ELEMENTS(tracks); i++) {
    guint32 row = tracks[i] ? find_item(linker, tracks[i], time, role, name) : STS_NO_ROW;
    if (row == STS_NO_ROW || ABS(tracks[i]->items.start[row] - time) >= distance)
      continue;
    distance = ABS(tracks[i]->items.start[row] - time);
    *end = (StsFlowEnd){MAX(time, tracks[i]->items.start[row]), tracks[i]->channel.index, row};
  }
  return distance < STS_TIME_LIMIT;
}

/* An arrow from a thread to a GPU packet is the call that launched it. */
static void note_launch(StsCapture *capture, StsFlowEnd from, StsFlowEnd to) {
  const StsTrack *source = sts_capture_track(capture, from.track);
  StsTrack *target = sts_capture_track(capture, to.track);
  StsItems *packets = &target->items;

  if (source->channel.kind != STS_CHANNEL_MARKER || target->channel.kind != STS_CHANNEL_GPU)
    return;
  packets->issuer[to.row] = source->thread;
  packets->flags[to.row] |= STS_ITEM_HAS_QUEUED;
  STS_SPARSE_SET(packets, queued, to.row, MAX(0, packets->start[to.row] - from.time));
}

static void visit(Linker *linker, StsKey key, StsFlowRole role, StsFlowEnd end) {
  Departure *last = g_hash_table_lookup(linker->departures, &key);
  gboolean arrives = last && role & STS_FLOW_ARRIVES && last->end.time <= end.time;

  if (arrives) {
    sts_capture_add_flow(linker->capture, last->end, end);
    note_launch(linker->capture, last->end, end);
    linker->n_linked += last->is_linked ? 1 : 2;
    last->is_linked = TRUE;
  }
  Departure departure = {key, end, arrives};
  if (role & STS_FLOW_ENDS)
    g_hash_table_remove(linker->departures, &key);
  else if (role & STS_FLOW_LEAVES)
    g_hash_table_add(linker->departures, g_memdup2(&departure, sizeof departure));
}

guint64 sts_flow_points_link(StsFlowPoints *self, StsCapture *capture, const StsFlowPlace *places,
                             StsTime shift) {
  guint32 n_points = self->table.n_rows;
  g_autofree guint32 *order = sts_order_by_time(self->rank, n_points);
  g_autofree Sweep *sweeps = g_new0(Sweep, capture->tracks->len);
  g_autoptr(GHashTable) departures = g_hash_table_new_full(sts_key_hash, sts_key_equal, g_free, NULL);
  Linker linker = {capture, sweeps, departures, 0};

  for (guint32 i = 0; i < n_points; i++) {
    guint32 point = order ? order[i] : i;
    StsFlowRole role = self->role[point];
    StsTime time = (self->rank[point] - (role & STS_FLOW_ARRIVES)) / 2 + shift;
    StsKey key = {self->scope[point], self->number[point]};
    StsFlowEnd end;

    if (bind(&linker, places[self->place[point]], time, role, STS_SPARSE_GET(self, name, point), &end))
      visit(&linker, key, role, end);
    else if (role & STS_FLOW_ENDS || !(role & STS_FLOW_ARRIVES))
      g_hash_table_remove(departures, &key); /* an earlier use of the id must not take its place */
  }
  for (guint i = 0; i < capture->tracks->len; i++)
    g_clear_pointer(&sweeps[i].started, g_array_unref);
  sts_table_clear(&self->table);
  sts_capture_seal_flows(capture);
  return n_points - linker.n_linked;
}
