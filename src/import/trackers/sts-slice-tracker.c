#include "sts-slice-tracker.h"

#include <glib/gi18n.h>

#include "sts-async-spans.h"
#include "sts-span-pairer.h"

/* Until they are paired, a begin is a row with this end, and an end is a dropped row with this end. */
#define UNPAIRED STS_NO_TIME

enum { END_ROW = STS_ITEM_DROPPED, LOSS_ROW = STS_ITEM_DROPPED | STS_ITEM_OPEN };

typedef struct {
  StsActor actor;
  StsStringId name;
  StsTime first_time;
  StsThreadId thread; /* STS_NO_THREAD until it is needed */
} Owner;

/* One series of an owner. Its tracks are in the StsFlowPlace with the same index. */
typedef struct {
  guint32 owner;
  StsStringId series;
  StsTime last_edge;
  gboolean has_edges, edges_disordered;
} Lane;

typedef struct {
  StsTime time;
  guint32 owner;
  StsStackId stack;
} Sample;

struct _StsSliceTracker {
  StsCapture *capture;
  StsThreadTracker *threads;
  StsDamage *damage;

  StsIdMap owner_numbers, owner_of_tid, lane_numbers, counter_lanes, scope_prefixes, scopes;
  GArray *owners, *lanes, *places, *samples;
  guint32 last_lane; /* that is no counter's, or STS_NO_ID */
  StsAsyncSpans async_spans;
  StsFlowPoints flow_points;

  guint64 n_events;
  StsRange range;
  StsTime shift;
};

StsSliceTracker *sts_slice_tracker_new(StsCapture *capture, StsThreadTracker *threads, StsDamage *damage) {
  StsSliceTracker *self = g_new0(StsSliceTracker, 1);

  self->capture = capture;
  self->threads = threads;
  self->damage = damage;
  self->last_lane = STS_NO_ID;
  self->owners = sts_states_new(sizeof(Owner));
  self->lanes = sts_states_new(sizeof(Lane));
  self->places = sts_states_new(sizeof(StsFlowPlace));
  self->samples = sts_states_new(sizeof(Sample));
  self->range = (StsRange){STS_TIME_LIMIT, -STS_TIME_LIMIT};
  sts_async_spans_init(&self->async_spans);
  sts_flow_points_init(&self->flow_points);
  return self;
}

void sts_slice_tracker_free(StsSliceTracker *self) {
  sts_id_map_clear(&self->owner_numbers);
  sts_id_map_clear(&self->owner_of_tid);
  sts_id_map_clear(&self->lane_numbers);
  sts_id_map_clear(&self->counter_lanes);
  sts_id_map_clear(&self->scope_prefixes);
  sts_id_map_clear(&self->scopes);
  g_array_unref(self->owners);
  g_array_unref(self->lanes);
  g_array_unref(self->places);
  g_array_unref(self->samples);
  sts_table_clear(&self->async_spans.table);
  sts_table_clear(&self->flow_points.table);
  g_free(self);
}

static inline Owner *owner_at(StsSliceTracker *self, guint32 index) {
  return &g_array_index(self->owners, Owner, index);
}

static inline Lane *lane_at(StsSliceTracker *self, guint32 index) {
  return &g_array_index(self->lanes, Lane, index);
}

static inline StsFlowPlace *place_at(StsSliceTracker *self, guint32 lane) {
  return &g_array_index(self->places, StsFlowPlace, lane);
}

static void add_owner(StsSliceTracker *self, StsActor actor) {
  if (sts_id_map_get(&self->owner_of_tid, actor.tid) == STS_NO_ID)
    sts_id_map_set(&self->owner_of_tid, actor.tid, self->owners->len);
  g_array_append_vals(self->owners, &(Owner){actor, STS_NO_STRING, STS_TIME_LIMIT, STS_NO_THREAD}, 1);
}

static inline guint32 get_owner(StsSliceTracker *self, StsActor actor) {
  guint32 index = sts_id_map_number(&self->owner_numbers, sts_id_pair(actor.pid, actor.tid));

  if (G_UNLIKELY(index == self->owners->len))
    add_owner(self, actor);
  return index;
}

/* A counter has one lane for its whole process. */
static guint32 look_up_lane(StsSliceTracker *self, const StsTraceEvent *event) {
  guint32 owner = get_owner(self, event->actor);
  gboolean is_counter = event->phase == 'C';
  StsIdMap *numbers = is_counter ? &self->counter_lanes : &self->lane_numbers;
  guint64 key = sts_id_pair(is_counter ? event->actor.pid : owner, event->series);
  guint32 lane = sts_id_map_get(numbers, key);

  if (G_UNLIKELY(lane == STS_NO_ID)) {
    lane = self->lanes->len;
    sts_id_map_set(numbers, key, lane);
    g_array_append_vals(self->lanes, &(Lane){owner, event->series, -STS_TIME_LIMIT}, 1);
    g_array_set_size(self->places, self->lanes->len);
  }
  owner_at(self, owner)->first_time = MIN(owner_at(self, owner)->first_time, event->time);
  return lane;
}

/* Events come in long runs from one thread. */
static inline guint32 get_lane(StsSliceTracker *self, const StsTraceEvent *event) {
  if (event->phase == 'C')
    return look_up_lane(self, event);
  if (self->last_lane != STS_NO_ID) {
    const Lane *lane = lane_at(self, self->last_lane);
    Owner *owner = owner_at(self, lane->owner);
    if (owner->actor.pid == event->actor.pid && owner->actor.tid == event->actor.tid &&
        lane->series == event->series) {
      owner->first_time = MIN(owner->first_time, event->time);
      return self->last_lane;
    }
  }
  return self->last_lane = look_up_lane(self, event);
}

static StsTrack *get_markers(StsSliceTracker *self, guint32 lane) {
  static const char provider[] = "trace_event";
  StsFlowPlace *place = place_at(self, lane);

  if (G_LIKELY(place->markers))
    return place->markers;
  StsStringId series = lane_at(self, lane)->series;
  g_autofree char *name = g_strconcat(provider, series != STS_NO_STRING ? " · " : "",
                                      sts_capture_string(self->capture, series), NULL);
  place->markers = sts_capture_add_track(self->capture, STS_CHANNEL_MARKER, name);
  place->markers->provider = sts_strings_add(self->capture->strings, provider);
  place->markers->series = series;
  return place->markers;
}

static char *format_id(StsSliceTracker *self, StsGivenId id, const char *number_prefix) {
  if (id & STS_GIVEN_TEXT)
    return g_strdup(sts_capture_string(self->capture, sts_given_id_text(id)));
  return g_strdup_printf("%s%u", number_prefix, id);
}

/* PyTorch gives the device as the process, and the stream as the thread. */
static StsTrack *get_gpu(StsSliceTracker *self, guint32 lane, StsActor actor) {
  StsFlowPlace *place = place_at(self, lane);

  if (G_UNLIKELY(!place->gpu)) {
    g_autofree char *device = format_id(self, actor.pid, "GPU ");
    g_autofree char *stream = format_id(self, actor.tid, "stream ");
    g_autofree char *name = g_strconcat(device, " ", stream, NULL);
    place->gpu = sts_capture_add_track(self->capture, STS_CHANNEL_GPU, name);
  }
  return place->gpu;
}

static guint32 add_item(StsTrack *track, const StsTraceEvent *event, StsTime end, StsItemFlags flags,
                        StsTime thread_time) {
  StsItems *items = &track->items;
  guint32 row = sts_items_add(items, (StsRange){event->time, end}, event->name,
                              thread_time >= 0 ? flags | STS_ITEM_HAS_THREAD_TIME : flags);

  STS_SPARSE_SET(items, arguments, row, event->arguments);
  sts_items_set_thread_time(items, row, MAX(thread_time, 0));
  return row;
}

static void add_edge(StsSliceTracker *self, const StsTraceEvent *event, StsItemFlags flags) {
  guint32 index = get_lane(self, event);
  Lane *lane = lane_at(self, index);

  add_item(get_markers(self, index), event, UNPAIRED, flags, event->thread_time);
  lane->has_edges = TRUE;
  lane->edges_disordered |= event->time < lane->last_edge;
  lane->last_edge = event->time;
}

static void add_complete(StsSliceTracker *self, const StsTraceEvent *event) {
  guint32 lane = get_lane(self, event);

  if (event->duration < 0) {
    add_item(get_markers(self, lane), event, STS_TIME_LIMIT, STS_ITEM_OPEN, -1);
    return;
  }
  StsTime end = event->time + event->duration;
  self->range.end = MAX(self->range.end, end);
  if (event->on_gpu) {
    StsTrack *track = get_gpu(self, lane, event->actor);
    guint32 row = add_item(track, event, end, 0, -1);
    STS_SPARSE_SET(&track->items, issuer, row, STS_NO_THREAD);
  } else {
    add_item(get_markers(self, lane), event, end, 0, event->thread_duration);
  }
}

static void add_flow_point(StsSliceTracker *self, const StsTraceEvent *event, StsFlowRole role) {
  sts_flow_points_add(&self->flow_points, event->time, event->id, get_lane(self, event), role, STS_NO_STRING);
}

static inline void count_event(StsSliceTracker *self, StsTime time) {
  self->n_events++;
  self->range = (StsRange){MIN(self->range.start, time), MAX(self->range.end, time)};
}

void sts_slice_tracker_add(StsSliceTracker *self, const StsTraceEvent *event) {
  switch (event->phase) {
  case 'B':
    add_edge(self, event, STS_ITEM_OPEN);
    break;
  case 'E':
    add_edge(self, event, (StsItemFlags)END_ROW);
    break;
  case 'X':
    add_complete(self, event);
    break;
  case 'i':
  case 'I':
  case 'R':
  case 'n':
  case 'T':
  case 'p':
    add_item(get_markers(self, get_lane(self, event)), event, event->time, STS_ITEM_FLAG, -1);
    break;
  case 'C':
    sts_track_add_value(get_markers(self, get_lane(self, event)), event->time, event->value);
    break;
  case 'b':
  case 'S': {
    StsTrack *track = get_markers(self, get_lane(self, event));
    sts_async_spans_begin(&self->async_spans, event, track,
                          add_item(track, event, STS_TIME_LIMIT, STS_ITEM_OPEN, -1));
    break;
  }
  case 'e':
  case 'F':
    sts_async_spans_end(&self->async_spans, event);
    break;
  case 's':
    add_flow_point(self, event, STS_FLOW_LEAVES);
    break;
  case 't':
    add_flow_point(self, event, STS_FLOW_ARRIVES | STS_FLOW_LEAVES);
    break;
  case 'f':
    add_flow_point(self, event,
                   STS_FLOW_ARRIVES | STS_FLOW_ENDS | (event->binds_to_enclosing ? 0 : STS_FLOW_BINDS_NEXT));
    break;
  default:
    g_assert_not_reached();
  }
  count_event(self, event->time);
}

void sts_slice_tracker_add_sample(StsSliceTracker *self, StsActor actor, StsTime time, StsStackId stack) {
  guint32 owner = actor.pid == STS_GIVEN_TEXT ? sts_id_map_get(&self->owner_of_tid, actor.tid) : STS_NO_ID;

  if (owner == STS_NO_ID)
    owner = get_owner(self, actor);
  owner_at(self, owner)->first_time = MIN(owner_at(self, owner)->first_time, time);
  g_array_append_vals(self->samples, &(Sample){time, owner, stack}, 1);
  count_event(self, time);
}

void sts_slice_tracker_add_flow(StsSliceTracker *self, const StsTraceEvent *event, StsLinkId id,
                                StsFlowRole role) {
  sts_flow_points_add(&self->flow_points, event->time, id, get_lane(self, event), role,
                      sts_phase_is_end(event->phase) ? STS_NO_STRING : event->name);
}

void sts_slice_tracker_lose(StsSliceTracker *self, StsActor actor, StsTime since) {
  add_edge(self, &(StsTraceEvent){.actor = actor, .time = since, .thread_time = -1}, (StsItemFlags)LOSS_ROW);
}

guint32 sts_slice_tracker_get_scope(StsSliceTracker *self, guint32 first, guint32 second, guint32 third) {
  guint32 prefix = sts_id_map_number(&self->scope_prefixes, sts_id_pair(first, second));

  return 1 + sts_id_map_number(&self->scopes, sts_id_pair(prefix, third));
}

void sts_slice_tracker_name_thread(StsSliceTracker *self, StsActor actor, StsStringId name) {
  guint32 owner = get_owner(self, actor);

  if (name != STS_NO_STRING)
    owner_at(self, owner)->name = name;
}

void sts_slice_tracker_name_process(StsSliceTracker *self, StsGivenId pid, StsStringId name) {
  sts_thread_tracker_name_process(self->threads, pid, name);
}

void sts_slice_tracker_set_clock_offset(StsSliceTracker *self, StsTime offset) {
  self->shift = offset;
}

guint64 sts_slice_tracker_count_events(const StsSliceTracker *self) {
  return self->n_events;
}

static void pair_edges(StsSliceTracker *self, const Lane *lane, StsItems *items) {
  g_autofree guint32 *order =
      lane->edges_disordered ? sts_order_by_time(items->start, items->table.n_rows) : NULL;
  g_autoptr(StsSpanPairer) pairer = sts_span_pairer_new(self->capture);
  StsSpanStack stack = {0};

  for (guint32 i = 0; i < items->table.n_rows; i++) {
    guint32 row = order ? order[i] : i;
    if (items->end[row] != UNPAIRED)
      continue;
    if (!(items->flags[row] & END_ROW)) {
      sts_span_pairer_begin(pairer, &stack, items, row);
    } else if ((items->flags[row] & LOSS_ROW) == LOSS_ROW) {
      sts_span_pairer_abandon(pairer, &stack, items->start[row]);
    } else {
      StsSpanEnd end = {items->start[row], -1, items->name[row], STS_SPARSE_GET(items, arguments, row)};
      if (items->flags[row] & STS_ITEM_HAS_THREAD_TIME)
        end.thread_time = (StsTime)sts_items_thread_time(items, row);
      self->damage->counts[STS_DAMAGE_UNMATCHED_SPAN_ENDS] += !sts_span_pairer_end(pairer, &stack, &end);
    }
  }
  sts_span_pairer_abandon(pairer, &stack, STS_TIME_LIMIT);
}

/* Every time in a capture is positive, but Bazel, for one, starts its clock after its launch. */
static void settle_range(StsSliceTracker *self) {
  StsCapture *capture = self->capture;

  /* An offset that leads out of the clock's range is damaged. */
  if (self->range.start + self->shift < 0 || self->range.end + self->shift >= STS_TIME_LIMIT)
    self->shift = 0;
  if (self->range.start + self->shift < 0) {
    self->shift = -self->range.start;
    g_autofree char *amount = sts_format_offset(self->shift);
    g_ptr_array_add(
        capture->warnings,
        g_strdup_printf(_("Trace events begin before time 0, so %s were added to their times."), amount));
  }
  StsRange range = {self->range.start + self->shift, self->range.end + self->shift};
  if (capture->counts.events > 0)
    range = (StsRange){MIN(range.start, capture->range.start), MAX(range.end, capture->range.end)};
  capture->range = range;
  capture->counts.events += self->n_events;
}

static void settle_times(StsSliceTracker *self, StsTrack *track) {
  StsItems *items = &track->items;

  for (guint32 row = 0; row < items->table.n_rows; row++) {
    if (items->flags[row] & STS_ITEM_DROPPED)
      continue;
    items->start[row] += self->shift;
    items->end[row] =
        items->end[row] == STS_TIME_LIMIT ? self->capture->range.end : items->end[row] + self->shift;
  }
  for (guint32 row = 0; row < track->counter.table.n_rows; row++)
    track->counter.time[row] += self->shift;
  sts_sort_by_time(&track->counter.table, track->counter.time);
}

static StsThreadId get_thread(StsSliceTracker *self, guint32 index) {
  Owner *owner = owner_at(self, index);

  if (owner->thread == STS_NO_THREAD)
    owner->thread =
        sts_thread_tracker_claim(self->threads, owner->actor, owner->name, owner->first_time + self->shift);
  return owner->thread;
}

/* They join those that came through the sorter. */
static void settle_samples(StsSliceTracker *self) {
  StsCapture *capture = self->capture;
  StsSamples *samples = &capture->samples;

  for (guint i = 0; i < self->samples->len; i++) {
    const Sample *sample = &g_array_index(self->samples, Sample, i);
    sts_capture_add_sample(capture, sample->time + self->shift, get_thread(self, sample->owner),
                           sample->stack, STS_NO_CORE);
  }
  sts_sort_by_time(&samples->table, samples->time);
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    sts_capture_thread(capture, id)->samples.table.n_rows = 0;
  for (guint32 row = 0; row < samples->table.n_rows; row++)
    if (sts_is_thread(samples->thread[row]))
      sts_row_index_add(&sts_capture_thread(capture, samples->thread[row])->samples, row);
}

void sts_slice_tracker_finish(StsSliceTracker *self) {
  if (self->n_events == 0)
    return;
  settle_range(self);
  self->damage->counts[STS_DAMAGE_UNMATCHED_SPAN_ENDS] +=
      sts_async_spans_pair(&self->async_spans, self->capture);
  for (guint32 i = 0; i < self->lanes->len; i++) {
    const StsFlowPlace *place = place_at(self, i);

    if (place->gpu)
      settle_times(self, place->gpu);
    if (!place->markers)
      continue;
    if (lane_at(self, i)->has_edges)
      pair_edges(self, lane_at(self, i), &place->markers->items);
    settle_times(self, place->markers);
    place->markers->thread = get_thread(self, lane_at(self, i)->owner);
  }
  if (self->samples->len > 0)
    settle_samples(self);
}

void sts_slice_tracker_link_flows(StsSliceTracker *self) {
  gulong n_loose = sts_flow_points_link(&self->flow_points, self->capture,
                                        (const StsFlowPlace *)self->places->data, self->shift);

  if (n_loose > 0)
    g_ptr_array_add(
        self->capture->warnings,
        g_strdup_printf(ngettext("%lu flow event has no other end or no span, and makes no arrow.",
                                 "%lu flow events have no other end or no span, and make no arrows.",
                                 n_loose),
                        n_loose));
}
