#include "sts-bundle-events.h"

#include "../kernel/sts-tracepoint.h"

enum { EVENT_TIME = 1, EVENT_TID = 2, EVENT_FLAGS = 5, EVENT_GENERIC = 327 };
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

#define WAKE "comm pid prio success"
#define WRITE_END "dev ino - - copied"
#define FENCE "context - seqno timeline"
#define SCHEDULED_FENCE "name - - dev fence_context fence_seqno"

/* The field of FtraceEvent that holds each tracepoint, and the kernel's names for its fields 1, 2, 3… */
static const struct {
  guint32 id;
  const char *tracepoint, *fields;
} known_kinds[] = {
    {3, "print", "- buf"},
    {4, "sched_switch", "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio"},
    {17, "sched_wakeup", WAKE},
    {20, "sched_waking", WAKE},
    {24, "softirq_entry", ""},
    {25, "softirq_exit", ""},
    {36, "irq_handler_entry", ""},
    {37, "irq_handler_exit", ""},
    {41, "ext4_da_write_begin", "dev ino"},
    {42, "ext4_da_write_end", WRITE_END},
    {43, "ext4_sync_file_enter", "dev ino"},
    {44, "ext4_sync_file_exit", "dev ino ret"},
    {45, "block_rq_issue", "dev sector nr_sector - rwbs"},
    {80, "tracing_mark_write", "pid trace_name trace_begin"},
    {114, "sched_wakeup_new", WAKE},
    {125, "block_rq_complete", "dev sector nr_sector - rwbs"},
    {126, "block_rq_insert", "dev sector nr_sector - rwbs"},
    {144, "ext4_direct_IO_enter", "dev ino - - rw"},
    {145, "ext4_direct_IO_exit", "dev ino - - rw ret"},
    {189, "ext4_journalled_write_end", WRITE_END},
    {219, "ext4_write_begin", "dev ino"},
    {230, "ext4_write_end", WRITE_END},
    {235, "task_newtask", "pid comm clone_flags"},
    {236, "task_rename", "pid - newcomm"},
    {237, "sched_process_exec", "filename"},
    {239, "sched_process_fork", "- - child_comm child_pid"},
    {255, "f2fs_sync_file_enter", "dev ino"},
    {256, "f2fs_sync_file_exit", "dev ino - - ret"},
    {271, "f2fs_write_begin", "dev ino"},
    {273, "f2fs_write_end", WRITE_END},
    {319, "fence_signaled", FENCE},
    {329, "sys_enter", "id args"},
    {330, "sys_exit", "id ret"},
    /* Display and GPU drivers' markers. */
    {333, "tracing_mark_write", "pid trace_name trace_type value trace_begin"},
    {348, "tracing_mark_write", "pid trace_name trace_begin name type value"},
    {349, "tracing_mark_write", "pid - - name type value"},
    {350, "tracing_mark_write", "name pid type value"},
    {467, "tracing_mark_write", "- type pid name value"},
    {484, "tracing_mark_write", "pid trace_name trace_begin trace_type value"},
    {490, "tracing_mark_write", "pid trace_name trace_begin name type value"},
    {411, "drm_sched_job", "- fence - - - name"},
    {412, "drm_run_job", "- fence - - - name"},
    {413, "drm_sched_process_job", "fence"},
    {416, "dma_fence_signaled", FENCE},
    {433, "android_fs_datawrite_end", "bytes"},
    {434, "android_fs_datawrite_start", "bytes - - - - pathbuf"},
    {592, "drm_sched_job_done", "fence_context fence_seqno"},
    {593, "drm_sched_job_queue", SCHEDULED_FENCE},
    {594, "drm_sched_job_run", SCHEDULED_FENCE},
};

typedef struct {
  const StsTracepoint *tracepoint;
  int slots[N_FIELD_IDS];
  int device_slot, arguments_slot;
} Kind;

struct _StsBundleEvents {
  StsDamage *damage;
  StsTracedSystem system;
  StsIdMap kind_numbers;
  GArray *kinds, *names;
};

static Kind make_kind(const StsTracepoint *tracepoint) {
  Kind kind = {tracepoint};

  for (guint id = 0; id < N_FIELD_IDS; id++)
    kind.slots[id] = STS_NO_SLOT;
  /* A GPU's "dev" is no dev_t. */
  kind.device_slot = tracepoint->type < STS_EVENT_GPU_QUEUE
                         ? sts_tracepoint_find_slot(tracepoint, sts_text_of("dev"))
                         : STS_NO_SLOT;
  kind.arguments_slot = sts_tracepoint_find_slot(tracepoint, sts_text_of("args"));
  return kind;
}

/* Valid until the next one is added. NULL for a tracepoint of no interest, or an id that is taken. */
static Kind *add_kind(StsBundleEvents *self, guint32 id, StsText name) {
  const StsTracepoint *tracepoint = sts_tracepoint_find(name);

  if (!tracepoint || sts_id_map_number(&self->kind_numbers, id) < self->kinds->len)
    return NULL;
  Kind kind = make_kind(tracepoint);
  g_array_append_val(self->kinds, kind);
  return &g_array_index(self->kinds, Kind, self->kinds->len - 1);
}

StsBundleEvents *sts_bundle_events_new(StsImporter *importer) {
  StsBundleEvents *self = g_new0(StsBundleEvents, 1);

  self->damage = sts_importer_get_damage(importer);
  self->system.strings = sts_importer_get_capture(importer)->strings;
  self->kinds = g_array_new(FALSE, FALSE, sizeof(Kind));
  self->names = g_array_new(FALSE, FALSE, sizeof(StsStringId));
  for (gsize i = 0; i < G_N_ELEMENTS(known_kinds); i++) {
    Kind *kind = add_kind(self, known_kinds[i].id, sts_text_of(known_kinds[i].tracepoint));
    StsText fields = sts_text_of(known_kinds[i].fields);
    g_assert(kind);
    for (guint id = 1; !sts_text_is_empty(fields); id++)
      kind->slots[id] = sts_tracepoint_find_slot(kind->tracepoint, sts_scan_until(&fields, ' '));
  }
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
    Kind *kind = add_kind(self, sts_message_number(&descriptor, DESCRIPTOR_ID),
                          sts_message_bytes(&message, MESSAGE_NAME));
    while (kind && sts_wire_scan_repeated(&message.whole, MESSAGE_FIELDS, &bytes))
      if (sts_message_decode(&field, bytes) && sts_message_number(&field, FIELD_ID) < N_FIELD_IDS)
        kind->slots[sts_message_number(&field, FIELD_ID)] =
            sts_tracepoint_find_slot(kind->tracepoint, sts_message_bytes(&field, FIELD_NAME));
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

/* An event that Perfetto has no message for spells out its name and those of its fields. */
static gboolean build_generic(StsBundleEvents *self, StsText payload, StsSlots *slots, StsEvent *event) {
  StsMessage message;
  StsText bytes;

  if (!sts_message_decode(&message, payload))
    return FALSE;
  const StsTracepoint *tracepoint = sts_tracepoint_find(sts_message_bytes(&message, GENERIC_NAME));
  if (!tracepoint)
    return TRUE;
  Kind kind = make_kind(tracepoint);
  while (sts_wire_scan_repeated(&payload, GENERIC_FIELDS, &bytes)) {
    if (!sts_message_decode(&message, bytes))
      return FALSE;
    int slot = sts_tracepoint_find_slot(tracepoint, sts_message_bytes(&message, GENERIC_FIELD_NAME));
    for (guint id = GENERIC_FIRST_VALUE; id <= GENERIC_LAST_VALUE; id++)
      if (sts_message_has(&message, id))
        fill_slot(&kind, slots, slot, message.values[id]);
  }
  return sts_tracepoint_build(tracepoint, slots, &self->system, event);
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
  guint32 number = sts_id_map_get(&self->kind_numbers, payload.id);
  if (number == STS_NO_ID)
    return TRUE;
  const Kind *kind = &g_array_index(self->kinds, Kind, number);
  return fill_slots(kind, &slots, sts_wire_value_bytes(payload.value)) &&
         sts_tracepoint_build(kind->tracepoint, &slots, &self->system, event);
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
