#include "sts-sequence.h"

enum { DEFAULTS_TRACK_EVENT = 11, DEFAULTS_PERF_SAMPLE = 12, DEFAULTS_CLOCK_ID = 58 };
enum { TRACK_UUID = 11, COUNTER_TRACKS = 31, DOUBLE_COUNTER_TRACKS = 45 };
enum { ENTRY_IID = 1, ENTRY_TEXT = 2 };
enum { LOCATION_FILE = 2, LOCATION_FUNCTION = 3, LOCATION_LINE = 4 };

StsSequence *sts_sequence_new(guint32 id) {
  StsSequence *self = g_new(StsSequence, 1);

  *self = (StsSequence){.id = id, .last_thread_event = STS_NO_TIME};
  return self;
}

void sts_sequence_free(StsSequence *self) {
  sts_sequence_clear(self, 0);
  g_free(self);
}

void sts_sequence_clear(StsSequence *self, guint32 generation) {
  sts_id_map_clear(&self->interned);
  self->clock_id = 0;
  self->track = 0;
  self->timebase = (StsTimebase){STS_EVENT_SAMPLE};
  for (gsize i = 0; i < G_N_ELEMENTS(self->counter_tracks); i++)
    g_clear_pointer(&self->counter_tracks[i], g_array_unref);
  self->generation = generation;
  self->has_gap = FALSE;
}

static void set_counter_tracks(GArray **tracks, const StsMessage *defaults, guint field) {
  StsWireNumbers numbers = sts_message_numbers(defaults, field, FALSE);
  guint64 uuid;

  g_clear_pointer(tracks, g_array_unref);
  while (sts_wire_numbers_next(&numbers, &uuid))
    *tracks = g_array_append_val(*tracks ? *tracks : g_array_new(FALSE, FALSE, sizeof uuid), uuid);
}

void sts_sequence_set_defaults(StsSequence *self, StsText defaults, StsStrings *strings) {
  StsMessage message, events;

  sts_message_decode(&message, defaults);
  sts_message_enter(&message, DEFAULTS_TRACK_EVENT, &events);
  self->clock_id = sts_message_number(&message, DEFAULTS_CLOCK_ID);
  self->track = sts_message_number(&events, TRACK_UUID);
  self->timebase = sts_timebase_read(sts_message_bytes(&message, DEFAULTS_PERF_SAMPLE), strings);
  set_counter_tracks(&self->counter_tracks[0], &events, COUNTER_TRACKS);
  set_counter_tracks(&self->counter_tracks[1], &events, DOUBLE_COUNTER_TRACKS);
}

/* Some writers use addresses or hashes as ids, so the kind is mixed in rather than given bits of its own. */
static guint64 interned_key(StsInterned kind, guint64 iid) {
  return iid ^ sts_hash_mix(kind);
}

void sts_sequence_set(StsSequence *self, StsInterned kind, guint64 iid, guint32 id) {
  sts_id_map_set(&self->interned, interned_key(kind, iid), id);
}

guint32 sts_sequence_get(const StsSequence *self, StsInterned kind, guint64 iid) {
  guint32 id = sts_id_map_get(&self->interned, interned_key(kind, iid));

  return id == STS_NO_ID ? 0 : id;
}

StsStringId sts_describe_source_location(const StsMessage *location, StsStrings *strings) {
  StsText function = sts_message_bytes(location, LOCATION_FUNCTION),
          file = sts_message_bytes(location, LOCATION_FILE);
  g_autoptr(GString) text = g_string_new_len(function.at, (gssize)sts_text_length(function));

  if (text->len > 0 && !sts_text_is_empty(file))
    g_string_append_c(text, ' ');
  g_string_append_len(text, file.at, (gssize)sts_text_length(file));
  if (sts_message_number(location, LOCATION_LINE) > 0)
    g_string_append_printf(text, ":%u", (guint)sts_message_number(location, LOCATION_LINE));
  return sts_strings_add_len(strings, text->str, text->len);
}

static gboolean is_text(guint32 kind) {
  switch (kind) {
  case STS_INTERNED_CATEGORY:
  case STS_INTERNED_EVENT_NAME:
  case STS_INTERNED_ANNOTATION_NAME:
  case STS_INTERNED_SOURCE_LOCATION:
  case STS_INTERNED_FUNCTION:
  case STS_INTERNED_MAPPING_PATH:
  case STS_INTERNED_SOURCE_PATH:
  case STS_INTERNED_LOG_BODY:
  case STS_INTERNED_ANNOTATION_VALUE:
    return TRUE;
  default:
    return FALSE;
  }
}

void sts_sequence_intern_texts(StsSequence *self, StsText data, StsStrings *strings) {
  StsWireField field;
  StsMessage entry;

  while (sts_wire_scan_field(&data, &field)) {
    if (!is_text(field.id) || !sts_message_decode(&entry, sts_wire_value_bytes(field.value)))
      continue;
    sts_sequence_set(self, field.id, sts_message_number(&entry, ENTRY_IID),
                     field.id == STS_INTERNED_SOURCE_LOCATION
                         ? sts_describe_source_location(&entry, strings)
                         : sts_message_string(&entry, ENTRY_TEXT, strings));
  }
}
