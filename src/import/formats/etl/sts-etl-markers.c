#include "sts-etl-markers.h"

/* A stop looks for its start in two lists, in this order:
 * - with an id in its fields: among those with that id on its thread, and then in its process;
 * - else: among those of its activity, and then among those on its thread. */
enum { N_LISTS = 2 };

typedef struct {
  guint32 outer[N_LISTS]; /* the start before it in each list */
  guint64 activity;       /* 0 if it has none */
  guint8 version;
  gboolean is_stopped;
} Start;

struct _StsEtlMarkers {
  StsEtlLog *log;
  StsEtlTasks *tasks;
  StsEtlSchemas *schemas;
  GArray *starts;
  StsIdMap lists;   /* each one's last start */
  StsIdMap stopped; /* the set of providers and span names that the trace has a stop for */
};

typedef struct {
  StsEtlEvent event;
  const StsEtlSchema *schema;
  StsStringId provider;
} Marker;

StsEtlMarkers *sts_etl_markers_new(StsEtlLog *log, StsEtlTasks *tasks, StsEtlSchemas *schemas) {
  StsEtlMarkers *self = g_new(StsEtlMarkers, 1);

  *self = (StsEtlMarkers){log, tasks, schemas, g_array_new(FALSE, FALSE, sizeof(Start))};
  return self;
}

void sts_etl_markers_free(StsEtlMarkers *self) {
  g_array_unref(self->starts);
  sts_id_map_clear(&self->lists);
  sts_id_map_clear(&self->stopped);
  g_free(self);
}

static gboolean read_marker(StsEtlMarkers *self, const StsEtlRecord *record, Marker *marker) {
  StsBinary bytes = sts_etl_payload(record);

  if (!sts_etl_event_take(&bytes, &marker->event))
    return FALSE;
  marker->schema = sts_etl_schemas_find(self->schemas, &marker->event, &marker->provider);
  return marker->schema != NULL;
}

static StsMarkerAction find_action(const Marker *marker) {
  enum { OPCODE_START = 1, OPCODE_STOP = 2, LEVEL_VERBOSE = 5 };

  switch (marker->schema->showing) {
  case STS_ETL_AS_START:
    return STS_MARKER_ASYNC_BEGIN;
  case STS_ETL_AS_STOP:
    return STS_MARKER_ASYNC_END;
  case STS_ETL_AS_MESSAGE:
    return STS_MARKER_MESSAGE;
  case STS_ETL_BY_HEADER:
    return marker->event.opcode == OPCODE_START   ? STS_MARKER_ASYNC_BEGIN
           : marker->event.opcode == OPCODE_STOP  ? STS_MARKER_ASYNC_END
           : marker->event.level >= LEVEL_VERBOSE ? STS_MARKER_MESSAGE
                                                  : STS_MARKER_FLAG;
  }
  g_assert_not_reached();
}

void sts_etl_markers_survey(StsEtlMarkers *self, const StsEtlRecord *record) {
  guint64 *counts = self->log->damage->counts;
  Marker marker;

  if (record->kind == STS_ETL_EVENT && !read_marker(self, record, &marker)) {
    counts[STS_DAMAGE_UNDESCRIBED_EVENTS]++;
    return;
  }
  counts[STS_DAMAGE_THREADLESS_MARKERS] += record->tid <= 0;
  sts_etl_tasks_see(self->tasks, record->tid, record->pid);
  if (record->kind == STS_ETL_EVENT && find_action(&marker) == STS_MARKER_ASYNC_END)
    sts_id_map_number(&self->stopped, sts_id_pair(marker.provider, marker.schema->span_name));
}

/* Returns the marker's activity, where that is what pairs it. */
static guint64 find_lists(const Marker *marker, const StsEtlValues *values, guint64 *lists) {
  const StsEtlEvent *event = &marker->event;
  guint64 family = sts_etl_key(
      sts_id_pair(marker->provider, values->has_span ? 0 : marker->schema->span_name), event->pid);

  if (values->has_span || values->has_subject) {
    lists[1] = sts_etl_key(family, values->span);
    lists[0] = sts_etl_key(lists[1], event->tid);
    return 0;
  }
  guint64 activity = sts_etl_key(event->activity.high, event->activity.low);
  lists[1] = sts_etl_key(~family, event->tid);
  lists[0] = activity != 0 ? sts_etl_key(family, activity) : ~lists[1];
  return activity;
}

static guint32 add_start(StsEtlMarkers *self, const Marker *marker, const StsEtlValues *values) {
  guint64 lists[N_LISTS];
  Start start = {.activity = find_lists(marker, values, lists), .version = marker->event.version};

  for (guint i = 0; i < N_LISTS; i++) {
    start.outer[i] = sts_id_map_get(&self->lists, lists[i]);
    sts_id_map_set(&self->lists, lists[i], self->starts->len);
  }
  g_array_append_val(self->starts, start);
  return self->starts->len - 1;
}

/* .NET 4.5 writes the start of a collection twice, in an old and a new version. */
static gboolean repeats_start(const StsEtlMarkers *self, const Marker *marker, const StsEtlValues *values) {
  guint64 lists[N_LISTS];

  if (!values->has_subject)
    return FALSE;
  find_lists(marker, values, lists);
  guint32 number = sts_id_map_get(&self->lists, lists[0]);
  const Start *last = number != STS_NO_ID ? &g_array_index(self->starts, Start, number) : NULL;
  return last && !last->is_stopped && last->version != marker->event.version;
}

/* STS_NO_ID if it has none. */
static guint32 take_start(StsEtlMarkers *self, const Marker *marker, const StsEtlValues *values) {
  Start *starts = (Start *)self->starts->data;
  guint64 lists[N_LISTS], activity = find_lists(marker, values, lists);

  for (guint i = 0; i < N_LISTS; i++) {
    guint32 number = sts_id_map_get(&self->lists, lists[i]);
    while (number != STS_NO_ID && starts[number].is_stopped)
      number = starts[number].outer[i];
    sts_id_map_set(&self->lists, lists[i], number);
    if (number != STS_NO_ID &&
        (activity == 0 || starts[number].activity == 0 || starts[number].activity == activity)) {
      starts[number].is_stopped = TRUE;
      return number;
    }
  }
  return STS_NO_ID;
}

static StsMarkerAction action_of_type(guint64 type) {
  static const StsMarkerAction actions[] = {STS_MARKER_MESSAGE, STS_MARKER_ASYNC_BEGIN, STS_MARKER_ASYNC_END,
                                            STS_MARKER_FLAG};

  return type < G_N_ELEMENTS(actions) ? actions[type] : STS_MARKER_MESSAGE;
}

/* A start whose kind of stop was not recorded at all is a flag, and so is a stop without its start. */
static void pair(StsEtlMarkers *self, const Marker *marker, const StsEtlValues *values,
                 StsMarkerEvent *shown) {
  const StsEtlSchema *schema = marker->schema;

  if (shown->action == STS_MARKER_ASYNC_END) {
    shown->cookie = take_start(self, marker, values);
    /* Of the SDK's span ends, nothing but the id is known. The tracker counts those. */
    if (shown->cookie == STS_NO_ID && !values->has_span)
      shown->action = STS_MARKER_FLAG;
  } else if (schema->may_lack_stops && !values->has_span &&
             sts_id_map_get(&self->stopped, sts_id_pair(marker->provider, schema->span_name)) == STS_NO_ID) {
    shown->action = STS_MARKER_FLAG;
  } else {
    shown->cookie = add_start(self, marker, values);
    shown->name = schema->span_name;
  }
}

/* Returns whether it is to be shown. */
static gboolean describe_event(StsEtlMarkers *self, const Marker *marker, StsEvent *event) {
  StsEtlValues values = sts_etl_fields_read(marker->schema->fields, &marker->event, self->log->capture);

  event->arguments = values.arguments;
  event->marker =
      (StsMarkerEvent){.name = marker->schema->name,
                       .provider = marker->provider,
                       .series = values.series,
                       .action = values.has_type ? action_of_type(values.type) : find_action(marker)};
  if (event->marker.action == STS_MARKER_ASYNC_BEGIN && repeats_start(self, marker, &values))
    return FALSE;
  if (event->marker.action == STS_MARKER_ASYNC_BEGIN || event->marker.action == STS_MARKER_ASYNC_END)
    pair(self, marker, &values, &event->marker);
  if (values.text != STS_NO_STRING)
    event->marker.name = values.text;
  return TRUE;
}

void sts_etl_markers_replay(StsEtlMarkers *self, const StsEtlRecord *record) {
  StsStrings *strings = self->log->capture->strings;
  StsEvent event = sts_etl_event_at(STS_EVENT_MARKER, record->time);
  Marker marker;

  marker.provider = STS_NO_STRING;
  event.tid = record->tid;
  if (record->kind == STS_ETL_MARK)
    marker.provider = sts_strings_add(strings, "Windows Kernel");
  /* A marker needs a description, and a thread to lie under. */
  if ((record->kind != STS_ETL_MARK && !read_marker(self, record, &marker)) || record->tid <= 0) {
    sts_importer_pass_over(self->log->importer, sts_strings_get(strings, marker.provider), 1);
    return;
  }
  if (record->kind == STS_ETL_MARK)
    event.marker =
        (StsMarkerEvent){.name = sts_text_intern(sts_binary_text(sts_etl_payload(record)), strings),
                         .provider = marker.provider,
                         .action = STS_MARKER_FLAG};
  else if (!describe_event(self, &marker, &event))
    return;
  sts_importer_push(self->log->importer, &event);
}
