#include "sts-trace-files.h"

#include <glib/gi18n.h>
#include <json-glib/json-glib.h>

#include "sts-bundle-events.h"
#include "sts-clocks.h"
#include "sts-format.h"
#include "sts-packets.h"

/* A time server corrects the time of day by less, and a machine takes longer to boot again. */
#define MAX_BOOT_DIFFERENCE (2 * STS_SECOND)

/* Traces that do not tell their boot are taken to share it only if they lie this near each other. */
#define MAX_DISTANCE (3600 * STS_SECOND)

enum { N_BUILTIN_CLOCKS = 64, CLOCK_TIME_OF_DAY = 1 };

/* Recorded twice for one time, these would count twice. */
typedef enum { SCHEDULING, SAMPLES, N_EXCLUSIVE } Exclusive;

typedef struct {
  guint64 first, last; /* readings; @last is 0 if there are none */
} Extent;

typedef struct {
  StsTraceFile file;
  gboolean has_events, has_task_states, is_damaged;
  Extent extents[N_EXCLUSIVE];

  guint64 read_clocks, named_clocks; /* a bit for each built-in one: in snapshots, and in packets */
  Extent readings[N_BUILTIN_CLOCKS], timestamps; /* roughly, when it was recorded */
  guint32 primary_clock;
  gboolean knows_boot;
  guint64 boot; /* its time of day */

  guint64 machine_id;
  guint system; /* a hash of its kernel's and build's names, or 0 */
  const char *machine_name;
  gboolean is_moved; /* by the manifest */
} Summary;

gboolean sts_manifest_detect(const char *head, gsize length) {
  StsText text = sts_head_skip_space(head, length);

  return sts_scan_char(&text, '{') &&
         sts_text_starts_with(sts_head_skip_space(text.at, sts_text_length(text)), "\"perfetto_manifest\"");
}

static void extend(Extent *extent, guint64 reading) {
  if (reading != G_MAXUINT64)
    *extent =
        (Extent){extent->last > 0 ? MIN(extent->first, reading) : reading, MAX(extent->last, reading + 1)};
}

/* A packet's time can be a step from the last, so the least says little where there is a snapshot. */
static void cover(Extent *readings, Extent times) {
  *readings = readings->last > 0 ? (Extent){readings->first, MAX(readings->last, times.last)} : times;
}

static guint64 clock_bit(guint64 id) {
  return id > 0 && id < N_BUILTIN_CLOCKS ? G_GUINT64_CONSTANT(1) << id : 0;
}

static void note_snapshot(Summary *self, const StsMessage *snapshot) {
  enum { CLOCKS = 1, PRIMARY = 2, ID = 1, READING = 2 };
  guint64 since_boot = 0, time_of_day = 0;
  StsText rest = snapshot->whole, bytes;
  StsMessage clock;

  if (self->primary_clock == 0)
    self->primary_clock = sts_message_number(snapshot, PRIMARY);
  while (sts_wire_scan_repeated(&rest, CLOCKS, &bytes) && sts_message_decode(&clock, bytes)) {
    guint64 id = sts_message_number(&clock, ID);
    self->read_clocks |= clock_bit(id);
    if (clock_bit(id))
      extend(&self->readings[id], sts_message_number(&clock, READING));
    if (id == STS_CLOCK_BOOTTIME)
      since_boot = sts_message_number(&clock, READING);
    else if (id == CLOCK_TIME_OF_DAY)
      time_of_day = sts_message_number(&clock, READING);
  }
  if (since_boot > 0 && time_of_day > 0) {
    self->knows_boot = TRUE;
    self->boot = time_of_day - since_boot;
  }
}

static void note_system(Summary *self, const StsMessage *info) {
  enum { UTSNAME = 1 };
  StsText names = sts_message_bytes(info, UTSNAME);
  g_autoptr(GBytes) bytes = g_bytes_new_static(names.at, sts_text_length(names));

  if (!sts_text_is_empty(names))
    self->system = g_bytes_hash(bytes);
}

static void summarize_packet(const StsMessage *packet, gboolean is_lasting, gpointer data) {
  Summary *self = data;
  guint64 time = sts_message_number(packet, STS_PACKET_TIMESTAMP);
  StsMessage inner;

  if (!self->has_events && sts_packet_has_events(packet)) {
    self->has_events = TRUE;
    self->machine_id = sts_message_number(packet, STS_PACKET_MACHINE_ID);
  }
  if (sts_message_has(packet, STS_PACKET_TIMESTAMP))
    extend(&self->timestamps, time);
  self->named_clocks |= clock_bit(sts_message_number(packet, STS_PACKET_CLOCK_ID));
  if (sts_message_enter(packet, STS_PACKET_DEFAULTS, &inner))
    self->named_clocks |= clock_bit(sts_message_number(&inner, STS_PACKET_CLOCK_ID));
  if (sts_message_enter(packet, STS_PACKET_FTRACE_EVENTS, &inner))
    extend(&self->extents[SCHEDULING], sts_bundle_first_reading(&inner));
  else if (sts_message_has(packet, STS_PACKET_TASK_STATE))
    self->has_task_states = TRUE;
  else if (sts_message_has(packet, STS_PACKET_PERF_SAMPLE))
    extend(&self->extents[SAMPLES], time);
  else if (sts_message_enter(packet, STS_PACKET_CLOCK_SNAPSHOT, &inner))
    note_snapshot(self, &inner);
  else if (sts_message_enter(packet, STS_PACKET_SYSTEM_INFO, &inner))
    note_system(self, &inner);
}

static guint64 get_clocks(const Summary *self) {
  guint64 clocks = self->read_clocks != 0 ? self->read_clocks : self->named_clocks;

  return clocks != 0 ? clocks : clock_bit(STS_CLOCK_BOOTTIME);
}

/* The clock that it would have on its own. */
static guint32 find_default_clock(const Summary *self) {
  const guint32 choices[] = {self->primary_clock, STS_CLOCK_BOOTTIME, STS_CLOCK_MONOTONIC};

  for (gsize i = 0; i < G_N_ELEMENTS(choices); i++)
    if (get_clocks(self) & clock_bit(choices[i]))
      return choices[i];
  return __builtin_ctzll(get_clocks(self));
}

static gboolean summarize(Summary *self, StsSource *source, GError **error) {
  gsize size;
  const char *bytes = g_bytes_get_data(self->file.bytes, &size);
  StsPacketWalk walk = {source, {bytes, bytes + size}, 0, 0, summarize_packet, self};

  if (!sts_packets_walk(&walk, error))
    return FALSE;
  self->is_damaged = walk.n_damaged > 0 || walk.n_skipped_bytes > 0;
  self->file.default_clock = find_default_clock(self);
  cover(&self->readings[self->file.default_clock], self->timestamps);
  cover(&self->readings[STS_CLOCK_BOOTTIME], self->extents[SCHEDULING]);
  /* Where a thread was at the end of one file says nothing of its state in the next. */
  if (self->has_task_states)
    self->extents[SCHEDULING] = (Extent){0, G_MAXUINT64};
  return TRUE;
}

static JsonNode *get_member(JsonNode *object, const char *name) {
  return object && JSON_NODE_HOLDS_OBJECT(object) ? json_object_get_member(json_node_get_object(object), name)
                                                  : NULL;
}

static const char *get_text(JsonNode *object, const char *name) {
  JsonNode *member = get_member(object, name);

  return member && JSON_NODE_HOLDS_VALUE(member) ? json_node_get_string(member) : NULL;
}

static void apply_manifest(Summary *self, JsonNode *manifest) {
  JsonNode *files = get_member(get_member(manifest, "perfetto_manifest"), "files");
  JsonArray *entries = files && JSON_NODE_HOLDS_ARRAY(files) ? json_node_get_array(files) : NULL;

  for (guint i = 0; entries && i < json_array_get_length(entries); i++) {
    JsonNode *entry = json_array_get_element(entries, i);
    if (g_strcmp0(get_text(entry, "path"), self->file.name) != 0)
      continue;
    self->machine_name = get_text(get_member(entry, "machine"), "name");
    self->is_moved = get_member(entry, "clocks") != NULL;
  }
}

/* Ids of threads and cores repeat between machines, and between boots. */
static gboolean is_from_elsewhere(const Summary *a, const Summary *b) {
  return (a->has_events && a->machine_id != b->machine_id) ||
         (a->system && b->system && a->system != b->system) ||
         (a->has_events && g_strcmp0(a->machine_name, b->machine_name) != 0) ||
         (a->knows_boot && b->knows_boot && MIN(a->boot - b->boot, b->boot - a->boot) > MAX_BOOT_DIFFERENCE);
}

static gboolean is_far(const Summary *a, const Summary *b) {
  for (guint id = 0; id < N_BUILTIN_CLOCKS && !(a->knows_boot && b->knows_boot); id++) {
    guint64 later_start = MAX(a->readings[id].first, b->readings[id].first);
    guint64 earlier_end = MIN(a->readings[id].last, b->readings[id].last);
    if (earlier_end > 0 && later_start > earlier_end && later_start - earlier_end > MAX_DISTANCE)
      return TRUE;
  }
  return FALSE;
}

static gboolean repeats(const Summary *a, const Summary *b) {
  for (Exclusive kind = 0; kind < N_EXCLUSIVE; kind++)
    if (a->extents[kind].first < b->extents[kind].last && b->extents[kind].first < a->extents[kind].last)
      return TRUE;
  return g_bytes_equal(a->file.bytes, b->file.bytes);
}

/* Why it cannot join those that are @chosen, or NULL. */
static const char *find_obstacle(const Summary *self, const GArray *chosen) {
  guint64 clocks = 0;

  if (chosen->len == 0)
    return NULL;
  if (self->is_damaged && !self->has_events)
    return _("It is damaged, or no trace");
  for (guint i = 0; i < chosen->len; i++) {
    const Summary *other = &g_array_index(chosen, Summary, i);
    if (other->has_events && is_from_elsewhere(self, other))
      return _("It comes from another machine or boot");
    if (self->has_events && (self->is_moved || other->is_moved))
      return _("The manifest sets a clock by hand, which is not supported");
    if (self->has_events && is_far(self, other))
      return _("It lies over an hour from the other traces, and nothing shows that it is of the same boot");
    if (repeats(self, other))
      return _("Another trace in the archive has the same kind of events for that time");
    clocks |= get_clocks(other);
  }
  return !self->has_events || clocks & get_clocks(self) ? NULL
                                                        : _("It shares no clock with the other traces");
}

static int rank(const Summary *self) {
  return !self->has_events ? 3 : self->is_moved ? 2 : self->extents[SCHEDULING].last == 0;
}

/* Scheduling comes first, in its order, so that it is what opens where traces do not go together. */
static int compare_summaries(gconstpointer left, gconstpointer right) {
  const Summary *a = left, *b = right;
  guint64 a_first = a->extents[SCHEDULING].first, b_first = b->extents[SCHEDULING].first;

  return rank(a) != rank(b) ? rank(a) - rank(b) : (a_first > b_first) - (a_first < b_first);
}

static JsonNode *parse_manifest(GBytes *manifest) {
  enum { MAX_BRACKETS = 1 << 12 }; /* the parser recurses */
  gsize size = 0, n_brackets = 0;
  const char *text = manifest ? g_bytes_get_data(manifest, &size) : "";
  g_autoptr(JsonParser) parser = json_parser_new();

  for (gsize i = 0; i < size; i++)
    n_brackets += text[i] == '[' || text[i] == '{';
  return size > 0 && n_brackets < MAX_BRACKETS && json_parser_load_from_data(parser, text, (gssize)size, NULL)
             ? json_parser_steal_root(parser)
             : NULL;
}

GArray *sts_trace_files_choose(GArray *files, GBytes *manifest, StsSource *source, GError **error) {
  g_autoptr(JsonNode) relations = parse_manifest(manifest);
  g_autoptr(GArray) summaries = g_array_new(FALSE, FALSE, sizeof(Summary));
  g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(Summary));

  if (files->len == 1)
    return g_array_ref(files);
  for (guint i = 0; i < files->len; i++) {
    Summary summary = {g_array_index(files, StsTraceFile, i)};
    if (!summarize(&summary, source, error))
      return NULL;
    apply_manifest(&summary, relations);
    g_array_append_val(summaries, summary);
  }
  g_array_sort(summaries, compare_summaries);

  GArray *merged = g_array_new(FALSE, FALSE, sizeof(StsTraceFile));
  for (guint i = 0; i < summaries->len; i++) {
    Summary *summary = &g_array_index(summaries, Summary, i);
    const char *obstacle = find_obstacle(summary, chosen);
    if (obstacle) {
      sts_source_leave_out(source, summary->file.name, obstacle);
      continue;
    }
    summary->file.follows_gap = i > 0 && summary->extents[SCHEDULING].last > 0;
    g_array_append_val(chosen, *summary);
    g_array_append_val(merged, summary->file);
  }
  return merged;
}
