#include "sts-track-events.h"

#include <glib/gi18n.h>
#include <math.h>

#include "sts-annotations.h"

enum {
  EVENT_TIME_DELTA = 1,
  EVENT_THREAD_TIME_DELTA = 2,
  EVENT_CATEGORY_IIDS = 3,
  EVENT_LEGACY = 6,
  EVENT_TYPE = 9,
  EVENT_NAME_IID = 10,
  EVENT_TRACK = 11,
  EVENT_EXTRA_VALUES = 12,
  EVENT_TIME = 16,
  EVENT_THREAD_TIME = 17,
  EVENT_CATEGORIES = 22,
  EVENT_NAME = 23,
  EVENT_VALUE = 30,
  EVENT_EXTRA_TRACKS = 31,
  EVENT_OLD_FLOWS = 36,
  EVENT_OLD_ENDED_FLOWS = 42,
  EVENT_DOUBLE_VALUE = 44,
  EVENT_EXTRA_DOUBLE_TRACKS = 45,
  EVENT_EXTRA_DOUBLE_VALUES = 46,
  EVENT_FLOWS = 47,
  EVENT_ENDED_FLOWS = 48,
};
enum {
  LEGACY_NAME_IID = 1,
  LEGACY_PHASE = 2,
  LEGACY_DURATION = 3,
  LEGACY_THREAD_DURATION = 4,
  LEGACY_ID = 6,
  LEGACY_ID_SCOPE = 7,
  LEGACY_BIND_ID = 8,
  LEGACY_LOCAL_ID = 10,
  LEGACY_GLOBAL_ID = 11,
  LEGACY_BINDS_TO_ENCLOSING = 12,
  LEGACY_FLOW_DIRECTION = 13, /* its values are those of STS_FLOW_ARRIVES and STS_FLOW_LEAVES */
  LEGACY_PID = 18,
  LEGACY_TID = 19,
};
enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER };
enum { MAX_CATEGORIES = 8 };

/* One event, while it is read. */
typedef struct {
  StsTrackEvents *events;
  StsSequence *sequence;
  StsMessage message, legacy;
  StsStringId category;
  StsTraceEvent event;
} Reading;

/* Negative if @microseconds is out of range. */
static StsTime to_nanoseconds(guint64 microseconds) {
  return microseconds < STS_TRACE_TIME_LIMIT / STS_MICROSECOND ? (StsTime)microseconds * STS_MICROSECOND : -1;
}

/* A time in the old form: absolute, or a step from @last. Negative if there is none. */
static StsTime read_old_time(const StsMessage *message, guint delta_field, guint absolute_field,
                             guint64 *last) {
  if (sts_message_has(message, delta_field))
    return to_nanoseconds(*last += sts_message_number(message, delta_field));
  return sts_message_has(message, absolute_field)
             ? to_nanoseconds(sts_message_number(message, absolute_field))
             : -1;
}

static gboolean read_times(Reading *self) {
  StsSequence *sequence = self->sequence;
  StsTime time = read_old_time(&self->message, EVENT_TIME_DELTA, EVENT_TIME, &sequence->time_us);

  self->event.thread_time =
      read_old_time(&self->message, EVENT_THREAD_TIME_DELTA, EVENT_THREAD_TIME, &sequence->thread_time_us);
  if (time >= 0)
    return sts_clocks_convert(self->events->clocks, sequence->id, STS_CLOCK_MONOTONIC, time,
                              &self->event.time);
  return self->event.time != STS_NO_TIME;
}

static StsStringId join(StsStrings *strings, StsStringId first, const char *separator, StsStringId second) {
  if (first == STS_NO_STRING || second == STS_NO_STRING)
    return MAX(first, second);
  g_autofree char *both = g_strdup_printf("%.500s%s%.500s", sts_strings_get(strings, first), separator,
                                          sts_strings_get(strings, second));
  return sts_strings_add(strings, both);
}

static void read_names(Reading *self) {
  const StsMessage *message = &self->message;
  StsStrings *strings = self->events->capture->strings;
  StsWireNumbers iids = sts_message_numbers(message, EVENT_CATEGORY_IIDS, FALSE);
  StsText rest = sts_message_has(message, EVENT_CATEGORIES) ? message->whole : sts_text_of(""), text;
  guint64 iid = sts_message_has(message, EVENT_NAME_IID) ? sts_message_number(message, EVENT_NAME_IID)
                                                         : sts_message_number(&self->legacy, LEGACY_NAME_IID);

  self->event.name = sts_message_has(message, EVENT_NAME)
                         ? sts_message_string(message, EVENT_NAME, strings)
                         : sts_sequence_get(self->sequence, STS_INTERNED_EVENT_NAME, iid);
  self->category = STS_NO_STRING;
  for (guint i = 0; i < MAX_CATEGORIES && sts_wire_numbers_next(&iids, &iid); i++)
    self->category =
        join(strings, self->category, ",", sts_sequence_get(self->sequence, STS_INTERNED_CATEGORY, iid));
  for (guint i = 0; i < MAX_CATEGORIES && sts_wire_scan_repeated(&rest, EVENT_CATEGORIES, &text); i++)
    self->category = join(strings, self->category, ",", sts_text_intern(text, strings));
}

/* Every marker lies under a thread. One on a track of a process, or of nobody, goes to the thread that
 * wrote it, and failing that to a stand-in. */
static StsActor find_actor(const Reading *self, const StsTrackDescriptor *track) {
  const StsSequence *sequence = self->sequence;
  StsStrings *strings = self->events->capture->strings;

  if (track->scope == STS_SCOPE_THREAD)
    return track->owner;
  if (track->scope == STS_SCOPE_GLOBAL && sequence->has_thread && !track->is_counter)
    return sequence->thread;
  if (track->scope == STS_SCOPE_PROCESS && sequence->has_thread && sequence->thread.pid == track->owner.pid)
    return sequence->thread;
  if (track->scope == STS_SCOPE_PROCESS)
    return (StsActor){track->owner.pid, STS_GIVEN_TEXT | sts_strings_add(strings, _("Process tracks"))};
  StsGivenId global = STS_GIVEN_TEXT | sts_strings_add(strings, _("Global tracks"));
  return (StsActor){global, global};
}

static void add_value(const Reading *self, StsActor actor, StsStringId series, double value) {
  if (fabs(value) < STS_COUNTER_LIMIT)
    sts_slice_tracker_add(
        self->events->slices,
        &(StsTraceEvent){
            .phase = 'C', .actor = actor, .time = self->event.time, .series = series, .value = value});
  else
    self->events->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
}

/* A double holds every nanosecond of a thread's first hundred days on a core. */
static void count(Reading *self, StsTrackDescriptor *track, guint64 bits, gboolean is_double) {
  double value = (is_double ? sts_wire_to_double(bits) : (double)(gint64)bits) * (double)track->unit;

  if (track->is_incremental) {
    value += track->generation == self->sequence->generation ? track->total : 0;
    track->total = value;
    track->generation = self->sequence->generation;
  }
  if (track->counts == STS_COUNTS_THREAD_TIME)
    self->event.thread_time = value >= 0 && value < (double)STS_TIME_LIMIT ? (StsTime)value : -1;
  else if (!track->is_counter)
    self->events->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
  else if (track->counts == STS_COUNTS_OTHER && self->event.time != STS_NO_TIME)
    add_value(self, find_actor(self, track), track->name, value);
}

/* Counters that are read along with the event. Its sequence's defaults name them if it does not. */
static void read_extra_counters(Reading *self, guint tracks_field, guint values_field, gboolean is_double) {
  StsWireNumbers values = sts_message_numbers(&self->message, values_field, is_double);
  StsWireNumbers tracks = sts_message_numbers(&self->message, tracks_field, FALSE);
  const GArray *defaults =
      sts_message_has(&self->message, tracks_field) ? NULL : self->sequence->counter_tracks[is_double];
  guint64 value, uuid;

  for (guint i = 0; sts_wire_numbers_next(&values, &value); i++) {
    if (defaults && i < defaults->len)
      uuid = g_array_index(defaults, guint64, i);
    else if (!sts_wire_numbers_next(&tracks, &uuid))
      return;
    count(self, sts_track_descriptors_get(self->events->tracks, uuid), value, is_double);
  }
}

/* Each file numbers its tracks and flows for itself, so they are scattered apart. */
static StsLinkId keep_in_file(const Reading *self, StsLinkId id) {
  id.number ^= self->events->file * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
  return id;
}

/* Spans that two files have of one thread need not nest, so the later file's get a lane of their own. */
static void choose_lane(Reading *self) {
  StsTrackEvents *events = self->events;
  guint64 thread = sts_id_pair(self->event.actor.pid, self->event.actor.tid);
  guint32 first = sts_id_map_get(&events->first_files, thread);

  if (first == STS_NO_ID)
    sts_id_map_set(&events->first_files, thread, events->file);
  else if (first != events->file)
    self->event.series = events->file_name;
}

static void add_flows(const Reading *self) {
  static const struct {
    guint field;
    gboolean is_fixed64;
    StsFlowRole role;
  } kinds[] = {{EVENT_FLOWS, TRUE, STS_FLOW_LEAVES},
               {EVENT_OLD_FLOWS, FALSE, STS_FLOW_LEAVES},
               {EVENT_ENDED_FLOWS, TRUE, STS_FLOW_ENDS},
               {EVENT_OLD_ENDED_FLOWS, FALSE, STS_FLOW_ENDS}};
  StsFlowRole direction =
      sts_message_number(&self->legacy, LEGACY_FLOW_DIRECTION) & (STS_FLOW_ARRIVES | STS_FLOW_LEAVES);
  StsLinkId id = {sts_message_number(&self->legacy, LEGACY_BIND_ID), 0};

  if (direction != 0)
    sts_slice_tracker_add_flow(self->events->slices, &self->event, keep_in_file(self, id), direction);
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    StsWireNumbers ids = sts_message_numbers(&self->message, kinds[i].field, kinds[i].is_fixed64);
    while (sts_wire_numbers_next(&ids, &id.number))
      sts_slice_tracker_add_flow(self->events->slices, &self->event, keep_in_file(self, id),
                                 STS_FLOW_ARRIVES | kinds[i].role);
  }
}

static void add_event(Reading *self) {
  StsTraceEvent *event = &self->event;
  StsSequence *sequence = self->sequence;

  event->id = keep_in_file(self, event->id);
  if (self->events->file_name != STS_NO_STRING && event->series == STS_NO_STRING)
    choose_lane(self);
  if (!sts_phase_is_flow(event->phase))
    event->arguments = sts_annotations_pack(self->events->capture, sequence, &self->message,
                                            sts_phase_is_end(event->phase) ? STS_NO_STRING : self->category,
                                            &self->events->n_deep_arguments);
  sts_slice_tracker_add(self->events->slices, event);
  add_flows(self);
  if (sequence->has_thread && (event->phase == 'B' || event->phase == 'E') &&
      event->actor.tid == sequence->thread.tid)
    sequence->last_thread_event = event->time;
}

/* Spans nest within their track, so one that is not a thread's pairs them by its id. */
static void add_typed(Reading *self, const StsTrackDescriptor *track, guint64 type) {
  StsTraceEvent *event = &self->event;
  gboolean is_own = track->is_thread || (track->uuid == 0 && self->sequence->has_thread);
  const char *phases = type == TYPE_BEGIN ? "Bb" : type == TYPE_END ? "Ee" : "in";

  event->phase = phases[!is_own];
  if (!is_own) {
    event->id = (StsLinkId){track->uuid, 0};
    event->series =
        track->name != STS_NO_STRING ? track->name : sts_strings_add(self->events->capture->strings, "async");
  }
  add_event(self);
}

/* As in Chrome's JSON. */
static void identify_legacy(Reading *self) {
  const StsMessage *legacy = &self->legacy;
  StsTraceEvent *event = &self->event;
  guint field = sts_message_has(legacy, LEGACY_LOCAL_ID)    ? LEGACY_LOCAL_ID
                : sts_message_has(legacy, LEGACY_GLOBAL_ID) ? LEGACY_GLOBAL_ID
                                                            : LEGACY_ID;
  gboolean is_local = field == LEGACY_LOCAL_ID;

  event->has_plain_id = field == LEGACY_ID;
  event->id.number = sts_message_number(legacy, field);
  event->id.scope =
      sts_slice_tracker_get_scope(self->events->slices, self->category,
                                  sts_message_string(legacy, LEGACY_ID_SCOPE, self->events->capture->strings),
                                  is_local ? event->actor.pid : G_MAXUINT32);
}

static void add_legacy_counters(const Reading *self) {
  StsCapture *capture = self->events->capture;
  StsText rest = self->message.whole;
  StsStringId part;
  double value;

  while (sts_annotations_scan_number(capture, self->sequence, &rest, &part, &value)) {
    if (g_str_equal(sts_capture_string(capture, part), "value"))
      part = STS_NO_STRING;
    add_value(self, self->event.actor, join(capture->strings, self->event.name, " ", part), value);
  }
}

/* Phase M only names things, and an event with neither a type nor a phase only carries counters. */
static void pass_over(const Reading *self) {
  guint type = sts_message_number(&self->message, EVENT_TYPE);
  char phase = self->event.phase, kind[40];

  if (phase == 'M' || (phase == 0 && type == 0 &&
                       (sts_message_has(&self->message, EVENT_EXTRA_VALUES) ||
                        sts_message_has(&self->message, EVENT_EXTRA_DOUBLE_VALUES))))
    return;
  if (g_ascii_isgraph(phase))
    g_snprintf(kind, sizeof kind, "track_event phase '%c'", phase);
  else
    g_snprintf(kind, sizeof kind, "track_event type %u", type);
  sts_importer_pass_over(self->events->importer, kind, 1);
}

static void add_legacy(Reading *self) {
  const StsMessage *legacy = &self->legacy;
  StsStrings *strings = self->events->capture->strings;
  StsTraceEvent *event = &self->event;

  event->phase = (char)sts_message_number(legacy, LEGACY_PHASE);
  event->binds_to_enclosing = sts_message_number(legacy, LEGACY_BINDS_TO_ENCLOSING) != 0;
  if (sts_message_has(legacy, LEGACY_DURATION))
    event->duration = to_nanoseconds(sts_message_number(legacy, LEGACY_DURATION));
  if (sts_message_has(legacy, LEGACY_THREAD_DURATION))
    event->thread_duration = to_nanoseconds(sts_message_number(legacy, LEGACY_THREAD_DURATION));
  if (sts_phase_is_async(event->phase) || sts_phase_is_flow(event->phase))
    identify_legacy(self);
  if (sts_phase_is_async(event->phase))
    event->series = self->category != STS_NO_STRING ? self->category : sts_strings_add(strings, "async");

  if (!sts_phase_is_shown(event->phase))
    pass_over(self);
  else if (event->time + event->duration >= STS_TRACE_TIME_LIMIT)
    self->events->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
  else if (event->phase == 'C')
    add_legacy_counters(self);
  else
    add_event(self);
}

static void override_actor(Reading *self) {
  const StsTaskIds *ids = self->events->ids;
  gint32 writer = self->sequence->writer, tid = (gint32)sts_message_number(&self->legacy, LEGACY_TID);
  StsActor *actor = &self->event.actor;

  if (sts_message_has(&self->legacy, LEGACY_PID))
    actor->tid = actor->pid =
        sts_task_ids_resolve_process(ids, writer, (gint32)sts_message_number(&self->legacy, LEGACY_PID));
  if (tid > 0)
    actor->tid = sts_task_ids_resolve_thread(ids, writer, actor->pid, tid);
}

gboolean sts_track_events_add(StsTrackEvents *self, StsSequence *sequence, StsText bytes, StsTime time) {
  Reading reading; /* not zeroed, for its size */
  const StsMessage *message = &reading.message;

  reading.events = self;
  reading.sequence = sequence;
  reading.event = STS_TRACE_EVENT_INIT;
  reading.event.time = time;
  if (!sts_message_decode(&reading.message, bytes) ||
      !sts_message_decode(&reading.legacy, sts_message_bytes(message, EVENT_LEGACY))) {
    self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
    return TRUE;
  }
  if (!read_times(&reading))
    reading.event.time = STS_NO_TIME;

  /* Incremental counters advance even where the event has no time. */
  guint64 type = sts_message_number(message, EVENT_TYPE);
  StsTrackDescriptor *track = sts_track_descriptors_get(
      self->tracks,
      sts_message_has(message, EVENT_TRACK) ? sts_message_number(message, EVENT_TRACK) : sequence->track);
  gboolean is_double = sts_message_has(message, EVENT_DOUBLE_VALUE);
  read_extra_counters(&reading, EVENT_EXTRA_TRACKS, EVENT_EXTRA_VALUES, FALSE);
  read_extra_counters(&reading, EVENT_EXTRA_DOUBLE_TRACKS, EVENT_EXTRA_DOUBLE_VALUES, TRUE);
  if (type == TYPE_COUNTER)
    count(&reading, track, sts_message_number(message, is_double ? EVENT_DOUBLE_VALUE : EVENT_VALUE),
          is_double);
  if (reading.event.time == STS_NO_TIME || type == TYPE_COUNTER)
    return reading.event.time != STS_NO_TIME;

  read_names(&reading);
  reading.event.actor = find_actor(&reading, track);
  override_actor(&reading);
  if (type >= TYPE_BEGIN && type <= TYPE_INSTANT)
    add_typed(&reading, track, type);
  else
    add_legacy(&reading);
  return TRUE;
}
