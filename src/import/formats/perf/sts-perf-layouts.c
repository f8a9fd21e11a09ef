#include "sts-perf-layouts.h"

#include "sts-id-map.h"

enum {
  SAMPLE_ID_ALL_BIT = 18,
  USE_CLOCK_ID_BIT = 25,
  /* Newer than some systems' headers. */
  FORMAT_LOST = 1 << 4,
  BRANCH_COUNTERS = 1 << 19,
};

struct _StsPerfLayouts {
  GArray *layouts;
  StsIdMap index_of_id;
};

StsPerfLayouts *sts_perf_layouts_new(void) {
  StsPerfLayouts *self = g_new0(StsPerfLayouts, 1);

  self->layouts = g_array_new(FALSE, FALSE, sizeof(StsPerfLayout));
  return self;
}

void sts_perf_layouts_free(StsPerfLayouts *self) {
  g_array_unref(self->layouts);
  sts_id_map_clear(&self->index_of_id);
  g_free(self);
}

static StsPerfRole find_role(guint32 type, guint64 config) {
  if (type == PERF_TYPE_TRACEPOINT)
    return STS_PERF_ROLE_TRACEPOINT;
  if (type == PERF_TYPE_BREAKPOINT)
    return STS_PERF_ROLE_OCCURRENCE;
  if (type != PERF_TYPE_SOFTWARE || config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK)
    return STS_PERF_ROLE_CLOCK;
  return config == PERF_COUNT_SW_CONTEXT_SWITCHES ? STS_PERF_ROLE_SWITCH_OUT : STS_PERF_ROLE_OCCURRENCE;
}

const char *sts_perf_layout_get_kind(const StsPerfLayout *self) {
  /* By perf_sw_ids. */
  static const char *const software[] = {
      "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
      "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
      "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};

  if (self->type == PERF_TYPE_TRACEPOINT)
    return self->role == STS_PERF_ROLE_SWITCH_OUT ? "sched_switch" : "tracepoint";
  if (self->type == PERF_TYPE_BREAKPOINT)
    return "breakpoint";
  return self->config < G_N_ELEMENTS(software) ? software[self->config] : "software";
}

/* 0 for a field that is newer than the recorder. */
static inline guint64 read_at(StsBinary attr, gsize offset, guint size) {
  attr = sts_binary_from(attr, offset);
  return sts_binary_number(&attr, size);
}

#define ATTR_FIELD(attr, name) \
  read_at(attr, offsetof(struct perf_event_attr, name), sizeof((struct perf_event_attr *)NULL)->name)

gboolean sts_perf_layouts_add(StsPerfLayouts *self, StsBinary attr, StsBinary ids) {
  if (sts_binary_left(&attr) < PERF_ATTR_SIZE_VER0)
    return FALSE;
  /* The bit fields follow read_format. A big-endian compiler fills them in from the top. */
  guint64 flags = read_at(attr, offsetof(struct perf_event_attr, read_format) + 8, 8);
  StsPerfLayout layout = {
      .role = find_role(ATTR_FIELD(attr, type), ATTR_FIELD(attr, config)),
      .type = ATTR_FIELD(attr, type),
      .config = ATTR_FIELD(attr, config),
      .sample_type = ATTR_FIELD(attr, sample_type),
      .read_format = ATTR_FIELD(attr, read_format),
      .branch_sample_type = ATTR_FIELD(attr, branch_sample_type),
      .register_mask = ATTR_FIELD(attr, sample_regs_user),
      .is_monotonic = (flags >> (attr.big_endian ? 63 - USE_CLOCK_ID_BIT : USE_CLOCK_ID_BIT) & 1) != 0 &&
                      ATTR_FIELD(attr, clockid) == CLOCK_MONOTONIC,
      .has_trailer = (flags >> (attr.big_endian ? 63 - SAMPLE_ID_ALL_BIT : SAMPLE_ID_ALL_BIT) & 1) != 0,
  };

  g_array_append_val(self->layouts, layout);
  while (sts_binary_left(&ids) >= 8)
    sts_perf_layouts_add_id(self, self->layouts->len - 1, sts_perf_u64(&ids));
  return TRUE;
}

void sts_perf_layouts_add_id(StsPerfLayouts *self, guint64 index, guint64 id) {
  if (index < self->layouts->len)
    sts_id_map_set(&self->index_of_id, id, index);
}

void sts_perf_layouts_set_switch_tracepoint(StsPerfLayouts *self, guint64 config) {
  for (guint i = 0; i < self->layouts->len; i++) {
    StsPerfLayout *layout = &g_array_index(self->layouts, StsPerfLayout, i);
    if (layout->role == STS_PERF_ROLE_TRACEPOINT && layout->config == config &&
        !(layout->sample_type & PERF_SAMPLE_RAW))
      layout->role = STS_PERF_ROLE_SWITCH_OUT;
  }
}

/* The masks are sparse, and without -mpopcnt the built-in is a call. */
static inline gsize size_of_words(guint64 mask) {
  gsize size = 0;

  for (; mask != 0; mask &= mask - 1)
    size += 8;
  return size;
}

/* A recorder sees to it that the id is at the same place for all of its events. */
static inline const StsPerfLayout *find_layout(const StsPerfLayouts *self, const StsPerfRecord *record) {
  const StsPerfLayout *layouts = (const StsPerfLayout *)self->layouts->data;
  gboolean is_sample = record->type == PERF_RECORD_SAMPLE;

  if (self->layouts->len <= 1)
    return self->layouts->len > 0 ? layouts : NULL;
  guint64 type = layouts->sample_type;
  if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) || !(is_sample || layouts->has_trailer))
    return layouts;

  guint64 outside_id = is_sample ? PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR
                                 : PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
  gsize distance = type & PERF_SAMPLE_IDENTIFIER ? 0 : size_of_words(type & outside_id);
  guint64 id = read_at(record->body, is_sample ? distance : sts_binary_left(&record->body) - distance - 8, 8);
  guint32 index = sts_id_map_get(&self->index_of_id, id);

  /* The records that a recorder makes up have the id 0. */
  if (index == STS_NO_ID)
    return is_sample && id != 0 ? NULL : layouts;
  return &layouts[index];
}

gboolean sts_perf_layouts_read_head(const StsPerfLayouts *self, const StsPerfRecord *record,
                                    StsPerfFields *fields) {
  const StsPerfLayout *layout = find_layout(self, record);
  StsBinary bytes = record->body;

  if (!layout)
    return FALSE;
  guint64 type = layout->sample_type;
  if (record->type != PERF_RECORD_SAMPLE) {
    type &= layout->has_trailer ? PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                      PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER
                                : 0;
    sts_binary_take(&bytes, sts_binary_left(&bytes) - size_of_words(type));
  } else if (type & PERF_SAMPLE_IDENTIFIER) {
    sts_perf_u64(&bytes);
  }
  fields->layout = layout;
  fields->address = type & PERF_SAMPLE_IP ? sts_perf_u64(&bytes) : 0;
  fields->pid = type & PERF_SAMPLE_TID ? (gint32)sts_perf_u32(&bytes) : -1;
  fields->tid = type & PERF_SAMPLE_TID ? (gint32)sts_perf_u32(&bytes) : -1;
  fields->time = type & PERF_SAMPLE_TIME ? sts_perf_u64(&bytes) : 0;
  sts_binary_take(&bytes, size_of_words(type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
  fields->cpu = type & PERF_SAMPLE_CPU ? sts_perf_u32(&bytes) : STS_PERF_NO_CPU;
  sts_binary_take(&bytes, (type & PERF_SAMPLE_CPU ? 4 : 0) + (type & PERF_SAMPLE_PERIOD ? 8 : 0));
  fields->rest = bytes;
  return !bytes.failed;
}

/* No record is as long as 64 KiB, so a count that is cut down to that still fails, and cannot overflow. */
static guint64 read_count(StsBinary *bytes) {
  guint64 count = sts_perf_u64(bytes);

  return MIN(count, G_MAXUINT16);
}

static void skip_counters(StsBinary *bytes, guint64 format) {
  guint64 count = format & PERF_FORMAT_GROUP ? read_count(bytes) : 1;

  sts_binary_take(bytes,
                  size_of_words(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)) +
                      count * (8 + size_of_words(format & (PERF_FORMAT_ID | FORMAT_LOST))));
}

static void skip_branches(StsBinary *bytes, guint64 type) {
  guint64 count = read_count(bytes);

  sts_binary_take(bytes,
                  size_of_words(type & PERF_SAMPLE_BRANCH_HW_INDEX) +
                      count * (sizeof(struct perf_branch_entry) + size_of_words(type & BRANCH_COUNTERS)));
}

gboolean sts_perf_fields_read_rest(StsPerfFields *self) {
  const StsPerfLayout *layout = self->layout;
  guint64 type = layout->sample_type;
  StsBinary *bytes = &self->rest;

  if (type & PERF_SAMPLE_READ)
    skip_counters(bytes, layout->read_format);
  self->call_chain = sts_binary_take(bytes, type & PERF_SAMPLE_CALLCHAIN ? 8 * read_count(bytes) : 0);
  self->raw = sts_binary_take(bytes, type & PERF_SAMPLE_RAW ? sts_perf_u32(bytes) : 0);
  if (type & PERF_SAMPLE_BRANCH_STACK)
    skip_branches(bytes, layout->branch_sample_type);
  self->register_abi = type & PERF_SAMPLE_REGS_USER ? sts_perf_u64(bytes) : PERF_SAMPLE_REGS_ABI_NONE;
  self->registers = sts_binary_take(bytes, self->register_abi ? size_of_words(layout->register_mask) : 0);

  StsBinary room = sts_binary_take(bytes, type & PERF_SAMPLE_STACK_USER ? sts_perf_u64(bytes) : 0);
  self->stack = sts_binary_take(&room, sts_binary_left(&room) > 0 ? sts_perf_u64(bytes) : 0);
  self->stack_is_full = sts_binary_left(&room) == 0;
  return !bytes->failed && !room.failed;
}
