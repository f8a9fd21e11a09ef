#include "sts-bundle-events.h"

#include "sts-ftrace-names.h"
#include "sts-tracepoint-table.h"

enum { EVENT_TIME = 1, EVENT_TID = 2, EVENT_FLAGS = 5, EVENT_GENERIC = 327, EVENT_PLACEHOLDER = 331 };
enum {
  GENERIC_NAME = 1,
  GENERIC_FIELDS = 2,
  GENERIC_FIELD_NAME = 1,
  GENERIC_FIRST_VALUE = 3,
  GENERIC_LAST_VALUE = 5
};
enum {
  DESCRIPTOR_ID = 1,
  DESCRIPTOR_MESSAGE = 2,
  MESSAGE_NAME = 1,
  MESSAGE_FIELDS = 2,
  FIELD_NAME = 1,
  FIELD_ID = 3
};
enum {
  SWITCH_TIMES = 1,
  SWITCH_STATES = 2,
  SWITCH_TIDS = 3,
  SWITCH_PRIORITIES = 4,
  COMPACT_NAMES = 5,
  SWITCH_NAMES = 6,
  WAKING_TIMES = 7,
  WAKING_TIDS = 8,
  WAKING_PRIORITIES = 10,
  WAKING_NAMES = 11,
  WAKING_FLAGS = 12,
};
enum { IN_INTERRUPT = 0x08 | 0x10 | 0x40 /* hard, soft, non-maskable */, N_FIELD_IDS = 32, N_ARGUMENTS = 3 };

typedef struct {
  StsTracepoint tracepoint;
  StsStringId name; /* of one that nothing reads */
  gint8 slots[N_FIELD_IDS];
  int device_slot, arguments_slot;
  int position; /* see sts_tracepoint_next_slot() */
} Kind;

struct _StsBundleEvents {
  StsDamage *damage;
  StsTracedSystem system;
  StsIdMap kind_numbers;
  GArray *kinds, *names;
};

static Kind make_kind(StsBundleEvents *self, StsText name) {
  Kind kind = {sts_tracepoint_describe(name)};
  const StsEventClass *class = kind.tracepoint.class;

  if (kind.tracepoint.type == STS_EVENT_UNREAD)
    kind.name = sts_text_intern(name, self->system.strings);
  memset(kind.slots, STS_NO_SLOT, sizeof kind.slots);
  kind.device_slot = class && class->starts_with_device ? 0 : STS_NO_SLOT;
  kind.arguments_slot = sts_tracepoint_find_slot(&kind.tracepoint, sts_text_of("args"));
  return kind;
}

/* Perfetto may write a pointer as a text, so only the name tells the path that the kernel adds to a call. */
static int next_slot(Kind *kind, StsText field) {
  return sts_tracepoint_next_slot(&kind->tracepoint, field, sts_text_ends_with(field, "_val"),
                                  &kind->position);
}

/* Valid until the next one is added. */
static Kind *add_kind(StsBundleEvents *self, guint32 id, StsText name) {
  Kind kind = make_kind(self, name);

  sts_id_map_set(&self->kind_numbers, id, self->kinds->len);
  g_array_append_val(self->kinds, kind);
  return &g_array_index(self->kinds, Kind, self->kinds->len - 1);
}

/* For an event that Perfetto has a message for. */
static const Kind *add_built_in_kind(StsBundleEvents *self, guint32 id) {
  g_autofree char *number = g_strdup_printf("ftrace event %u", id);
  StsText name = sts_ftrace_name_of_field(id);
  Kind *kind = add_kind(self, id, sts_text_is_empty(name) ? sts_text_of(number) : name);
  StsText fields = sts_text_of(kind->tracepoint.perfetto ? kind->tracepoint.perfetto : "");

  for (guint field = 1; !sts_text_is_empty(fields); field++)
    kind->slots[field] = (gint8)next_slot(kind, sts_scan_until(&fields, ' '));
  return kind;
}

StsBundleEvents *sts_bundle_events_new(StsImporter *importer) {
  StsBundleEvents *self = g_new0(StsBundleEvents, 1);

  self->damage = sts_importer_get_damage(importer);
  self->system.strings = sts_importer_get_capture(importer)->strings;
  self->kinds = g_array_new(FALSE, FALSE, sizeof(Kind));
  self->names = g_array_new(FALSE, FALSE, sizeof(StsStringId));
  return self;
}

void sts_bundle_events_free(StsBundleEvents *self) {
  sts_id_map_clear(&self->kind_numbers);
  g_array_unref(self->kinds);
  g_array_unref(self->names);
  g_free(self);
}

void sts_bundle_events_set_machine(StsBundleEvents *self, const char *machine) {
  self->system.abi = sts_abi_from_machine(machine);
}

void sts_bundle_events_learn(StsBundleEvents *self, const StsMessage *bundle) {
  StsText rest = bundle->whole, bytes;
  StsMessage descriptor, message, field;

  while (sts_message_has(bundle, STS_BUNDLE_DESCRIPTORS) &&
         sts_wire_scan_repeated(&rest, STS_BUNDLE_DESCRIPTORS, &bytes)) {
    sts_message_decode(&descriptor, bytes);
    sts_message_enter(&descriptor, DESCRIPTOR_MESSAGE, &message);
    guint32 id = sts_message_number(&descriptor, DESCRIPTOR_ID);
    if (sts_id_map_get(&self->kind_numbers, id) != STS_NO_ID)
      continue;
    Kind *kind = add_kind(self, id, sts_message_bytes(&message, MESSAGE_NAME));
    while (sts_wire_scan_repeated(&message.whole, MESSAGE_FIELDS, &bytes))
      if (sts_message_decode(&field, bytes) && sts_message_number(&field, FIELD_ID) < N_FIELD_IDS)
        kind->slots[sts_message_number(&field, FIELD_ID)] =
            (gint8)next_slot(kind, sts_message_bytes(&field, FIELD_NAME));
  }
}

guint64 sts_bundle_first_reading(const StsMessage *bundle) {
  static const guint columns[] = {SWITCH_TIMES, WAKING_TIMES};
  StsText rest = bundle->whole, bytes;
  guint64 first = G_MAXUINT64, reading;
  StsMessage message;

  if (sts_wire_scan_repeated(&rest, STS_BUNDLE_EVENTS, &bytes)) {
    sts_message_decode(&message, bytes);
    first = MIN(sts_message_number(&message, EVENT_TIME), G_MAXINT64);
  }
  sts_message_enter(bundle, STS_BUNDLE_COMPACT, &message);
  for (gsize i = 0; i < G_N_ELEMENTS(columns); i++) {
    StsWireNumbers times = sts_message_numbers(&message, columns[i], FALSE);
    if (sts_wire_numbers_next(&times, &reading))
      first = MIN(first, MIN(reading, G_MAXINT64));
  }
  return first;
}

/* Perfetto rewrites devices as makedev() would. */
static guint64 to_kernel_device(guint64 device) {
  guint64 major = device >> 8 & 0xfff, minor = (device & 0xff) | (device >> 12 & 0xfff00);

  return major << STS_LINUX_MINOR_BITS | minor;
}

static void fill_slot(const Kind *kind, StsSlots *slots, int slot, StsWireValue value) {
  if (slot == STS_NO_SLOT)
    return;
  if (value.bytes)
    sts_slots_set_text(slots, slot, sts_wire_value_bytes(value));
  else
    sts_slots_set_number(slots, slot,
                         slot == kind->device_slot ? to_kernel_device(value.number) : value.number);
}

static gboolean fill_slots(const Kind *kind, StsSlots *slots, StsText payload) {
  StsText rest = payload;
  StsWireField field;
  guint64 argument;

  while (sts_wire_scan_field(&rest, &field)) {
    int slot = field.id < N_FIELD_IDS ? kind->slots[field.id] : STS_NO_SLOT;
    if (slot == STS_NO_SLOT || slot != kind->arguments_slot) {
      fill_slot(kind, slots, slot, field.value);
    } else if (!sts_slots_has(slots, slot)) {
      StsWireNumbers arguments = {payload, field.id};
      sts_slots_set_number(slots, slot, 0);
      for (int i = 0; i < N_ARGUMENTS && sts_wire_numbers_next(&arguments, &argument); i++)
        sts_slots_set_number(slots, slot + i, argument);
    }
  }
  return sts_text_is_empty(rest);
}

static gboolean build(StsBundleEvents *self, const Kind *kind, const StsSlots *slots, StsEvent *event) {
  if (kind->tracepoint.type != STS_EVENT_UNREAD)
    return sts_tracepoint_build(&kind->tracepoint, slots, &self->system, event);
  sts_tracepoint_pass_over(kind->name, event);
  return TRUE;
}

/* An event that Perfetto has no message for spells out its name and those of its fields. */
static gboolean build_generic(StsBundleEvents *self, StsText payload, StsSlots *slots, StsEvent *event) {
  StsMessage message;
  StsText bytes;

  if (!sts_message_decode(&message, payload))
    return FALSE;
  Kind kind = make_kind(self, sts_message_bytes(&message, GENERIC_NAME));
  while (sts_wire_scan_repeated(&payload, GENERIC_FIELDS, &bytes)) {
    if (!sts_message_decode(&message, bytes))
      return FALSE;
    int slot = next_slot(&kind, sts_message_bytes(&message, GENERIC_FIELD_NAME));
    for (guint id = GENERIC_FIRST_VALUE; id <= GENERIC_LAST_VALUE; id++)
      if (sts_message_has(&message, id))
        fill_slot(&kind, slots, slot, message.values[id]);
  }
  return build(self, &kind, slots, event);
}

static StsContext get_context(guint64 flags) {
  return flags & IN_INTERRUPT ? STS_CONTEXT_INTERRUPT : STS_CONTEXT_THREAD;
}

static gboolean decode_event(StsBundleEvents *self, StsText bytes, StsEvent *event) {
  StsWireField field, payload = {0};
  StsSlots slots;

  event->time = STS_NO_TIME;
  while (sts_wire_scan_field(&bytes, &field)) {
    if (field.value.bytes)
      payload = field;
    else if (field.id == EVENT_TIME)
      event->time = (StsTime)field.value.number;
    else if (field.id == EVENT_TID)
      event->tid = MAX((gint32)field.value.number, STS_NO_TID);
    else if (field.id == EVENT_FLAGS)
      event->context = get_context(field.value.number);
  }
  if (!sts_text_is_empty(bytes) || event->time < 0)
    return FALSE;

  slots.has_number = slots.has_text = 0;
  if (payload.id == EVENT_GENERIC)
    return build_generic(self, sts_wire_value_bytes(payload.value), &slots, event);
  if (payload.id == 0 || payload.id == EVENT_PLACEHOLDER)
    return TRUE;
  guint32 number = sts_id_map_get(&self->kind_numbers, payload.id);
  const Kind *kind =
      number == STS_NO_ID ? add_built_in_kind(self, payload.id) : &g_array_index(self->kinds, Kind, number);
  return (!kind->tracepoint.class || fill_slots(kind, &slots, sts_wire_value_bytes(payload.value))) &&
         build(self, kind, &slots, event);
}

/* Switches and wakings come as columns, the times as steps. Older traces have no flags. */
static void decode_compact(StsBundleEvents *self, const StsMessage *compact, StsEvent event, GArray *events) {
  enum { TIME, TID, PRIORITY, NAME, STATE_OR_FLAGS, N_COLUMNS };
  static const guint fields[][N_COLUMNS] = {
      {SWITCH_TIMES, SWITCH_TIDS, SWITCH_PRIORITIES, SWITCH_NAMES, SWITCH_STATES},
      {WAKING_TIMES, WAKING_TIDS, WAKING_PRIORITIES, WAKING_NAMES, WAKING_FLAGS}};
  gboolean is_waking = event.type == STS_EVENT_WAKING;
  guint n_columns = is_waking && !sts_message_has(compact, WAKING_FLAGS) ? N_COLUMNS - 1 : N_COLUMNS, n_read;
  StsWireNumbers columns[N_COLUMNS];
  guint64 row[N_COLUMNS], reading = 0;

  for (guint i = 0; i < N_COLUMNS; i++)
    columns[i] = sts_message_numbers(compact, fields[is_waking][i], FALSE);
  for (;;) {
    n_read = 0;
    for (guint i = 0; i < n_columns; i++)
      n_read += sts_wire_numbers_next(&columns[i], &row[i]);
    if (n_read < n_columns || row[NAME] >= self->names->len || row[TID] > G_MAXINT32)
      break;
    gint32 tid = (gint32)row[TID];
    StsStringId name = tid ? g_array_index(self->names, StsStringId, row[NAME]) : STS_NO_STRING;
    gint16 priority = sts_priority_from_number((gint32)row[PRIORITY]);

    event.time = (StsTime)(reading += row[TIME]);
    if (is_waking) {
      event.task = (StsTaskEvent){.tid = tid, .pid = STS_NO_PID, .name = name, .priority = priority};
      event.context = n_columns == N_COLUMNS ? get_context(row[STATE_OR_FLAGS]) : STS_CONTEXT_UNKNOWN;
    } else {
      event.context_switch = (StsSwitchEvent){.from_tid = STS_NO_TID,
                                              .to_tid = tid,
                                              .to_name = name,
                                              .from_priority = STS_NO_PRIORITY,
                                              .to_priority = priority,
                                              .state = (guint32)row[STATE_OR_FLAGS]};
    }
    g_array_append_val(events, event);
  }
  self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS] += n_read > 0;
}

void sts_bundle_events_decode(StsBundleEvents *self, const StsMessage *bundle, GArray *events) {
  StsEvent blank = STS_EVENT_INIT;
  StsMessage compact;
  StsText bytes;

  blank.core = sts_message_number(bundle, STS_BUNDLE_CORE);
  for (StsText rest = bundle->whole; sts_wire_scan_repeated(&rest, STS_BUNDLE_EVENTS, &bytes);) {
    StsEvent event = blank;
    if (decode_event(self, bytes, &event))
      g_array_append_val(events, event);
    else
      self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
  }

  if (!sts_message_decode(&compact, sts_message_bytes(bundle, STS_BUNDLE_COMPACT))) {
    self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
    return;
  }
  g_array_set_size(self->names, 0);
  for (StsText rest = compact.whole; sts_wire_scan_repeated(&rest, COMPACT_NAMES, &bytes);)
    g_array_append_vals(self->names, &(StsStringId){sts_text_intern(bytes, self->system.strings)}, 1);
  /* At equal times a thread's own events come before its switch-out. */
  blank.type = STS_EVENT_WAKING;
  decode_compact(self, &compact, blank, events);
  blank.type = STS_EVENT_SWITCH;
  decode_compact(self, &compact, blank, events);
}
