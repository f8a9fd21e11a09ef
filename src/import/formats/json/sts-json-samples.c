#include "sts-json-samples.h"

#include <glib/gi18n.h>
#include <yajl/yajl_tree.h>

#include "sts-json-frames.h"
#include "sts-json-number.h"

/* yajl frees a tree by recursion. */
enum { MAX_CHUNK_DEPTH = 32 };

/* A frame's id is its profile's number, which is 0 for "stackFrames", and its id within that. */
typedef struct {
  guint64 frame;
  StsTime time;
  StsActor actor;
  StsStackId stack;
} Sample;

typedef struct {
  StsTime delay; /* since the profile's last tick; can be negative */
  guint32 node;
} Tick;

typedef struct {
  StsTime time;
  guint32 profile, first_tick, n_ticks;
} Chunk;

typedef struct {
  StsTime time; /* its start, and then that of its last tick */
  StsActor actor;
  gboolean has_begun;
} Profile;

struct _StsJsonSamples {
  StsImporter *importer;
  StsStrings *strings;
  StsJsonFrames *frames;
  StsIdMap profile_ids, profile_numbers, idle_nodes;
  GArray *samples, *ticks, *chunks, *profiles;
};

StsJsonSamples *sts_json_samples_new(StsImporter *importer) {
  StsJsonSamples *self = g_new0(StsJsonSamples, 1);

  self->importer = importer;
  self->strings = sts_importer_get_capture(importer)->strings;
  self->frames = sts_json_frames_new(importer);
  self->samples = sts_states_new(sizeof(Sample));
  self->ticks = sts_states_new(sizeof(Tick));
  self->chunks = sts_states_new(sizeof(Chunk));
  self->profiles = sts_states_new(sizeof(Profile));
  return self;
}

static guint64 find_listed_frame(StsStringId id) {
  return id != STS_NO_STRING ? id : STS_JSON_NO_FRAME;
}

void sts_json_samples_add_frame(StsJsonSamples *self, StsStringId id, const StsJsonArguments *record) {
  StsFrame frame = {.function = sts_json_arguments_find_text(record, "name"),
                    .module = sts_json_arguments_find_text(record, "category")};

  frame.unnamed = frame.function == STS_NO_STRING;
  if (frame.unnamed)
    frame.function = sts_strings_add(self->strings, STS_UNKNOWN_FUNCTION);
  sts_json_frames_add(self->frames, id, find_listed_frame(sts_json_arguments_find_text(record, "parent")),
                      &frame);
}

void sts_json_samples_add(StsJsonSamples *self, StsActor actor, StsTime time, StsStringId frame_id,
                          StsStackId stack) {
  g_array_append_vals(self->samples, &(Sample){find_listed_frame(frame_id), time, actor, stack}, 1);
}

static guint32 number_profile(StsJsonSamples *self, const StsTraceEvent *event) {
  guint32 id = sts_id_map_number(&self->profile_ids, event->id.number);

  return 1 + sts_id_map_number(&self->profile_numbers, sts_id_pair(event->actor.pid, id));
}

static Profile *get_profile(StsJsonSamples *self, guint32 number) {
  return sts_states_get(self->profiles, sizeof(Profile), number);
}

/* Its "startTime" can be on another clock than the trace's events. */
void sts_json_samples_begin_profile(StsJsonSamples *self, const StsTraceEvent *event) {
  *get_profile(self, number_profile(self, event)) = (Profile){event->time, event->actor, TRUE};
}

static const char *get_text(yajl_val object, const char *key) {
  yajl_val value = yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_string);

  return value ? value->u.string : "";
}

/* Negative if there is none. */
static gint32 get_number(yajl_val object, const char *key) {
  yajl_val value = yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
  const char *digits = YAJL_IS_NUMBER(value) ? value->u.number.r : YAJL_GET_STRING(value);
  gint64 number;

  return digits && g_ascii_string_to_signed(digits, 10, 0, G_MAXINT32 - 1, &number, NULL) ? (gint32)number
                                                                                          : -1;
}

/* Lines count from 0, and a frame has that of its function's start. */
static void add_node(StsJsonSamples *self, guint32 profile, yajl_val node) {
  yajl_val call = yajl_tree_get(node, (const char *[]){"callFrame", NULL}, yajl_t_object);
  gint32 id = get_number(node, "id");

  if (!call || id < 0)
    return;
  const char *function = get_text(call, "functionName"), *url = get_text(call, "url");
  gboolean is_built_in = g_str_has_prefix(url, "node:") || g_str_has_prefix(url, "native ");
  g_autofree char *path = g_filename_from_uri(url, NULL, NULL);
  StsFrame frame = {.function = sts_strings_add(self->strings, *function ? function : "(anonymous)"),
                    .module = sts_strings_add(self->strings, path ? path : url),
                    .line = *url ? get_number(call, "lineNumber") + 1 : 0,
                    .origin = is_built_in ? STS_FRAME_LIBRARY : STS_FRAME_PROGRAM};

  frame.file = frame.module;
  if (g_str_equal(function, "(idle)"))
    sts_id_map_number(&self->idle_nodes, sts_id_pair(profile, id));
  sts_json_frames_add(self->frames, sts_id_pair(profile, id),
                      sts_id_pair(profile, get_number(node, "parent")),
                      g_str_equal(function, "(root)") ? NULL : &frame);
}

static const char *find_array(StsJsonSamples *self, const StsJsonArguments *arguments, const char *name) {
  guint32 row = sts_json_arguments_find(arguments, name);

  return row != STS_NO_ROW && arguments->kind[row] == STS_JSON_NESTED
             ? sts_strings_get(self->strings, sts_json_arguments_get_text(arguments, row))
             : "[]";
}

/* The next member of an array of numbers, with or without quotes; empty after the last. */
static StsText scan_member(StsText *array) {
  sts_scan_char(array, '[');
  StsText member = sts_text_trim(sts_scan_until(array, ','));

  member.end -= sts_text_ends_with(member, "]");
  if (sts_scan_char(&member, '"'))
    member.end -= sts_text_ends_with(member, "\"");
  return member;
}

static void add_ticks(StsJsonSamples *self, StsText nodes, StsText delays) {
  for (StsText node = scan_member(&nodes); !sts_text_is_empty(node); node = scan_member(&nodes)) {
    Tick tick = {0};
    gint32 id;

    /* Without its delay, no later tick has a time. */
    if (!sts_json_parse_time(scan_member(&delays), &tick.delay))
      tick.delay = STS_TIME_LIMIT;
    tick.node = sts_scan_int(&node, &id) ? (guint32)id : STS_NO_ID;
    g_array_append_val(self->ticks, tick);
  }
}

void sts_json_samples_add_chunk(StsJsonSamples *self, const StsTraceEvent *event,
                                const StsJsonArguments *arguments) {
  Chunk chunk = {event->time, number_profile(self, event), self->ticks->len};
  const char *text = find_array(self, arguments, "data.cpuProfile.nodes");
  yajl_val nodes = arguments->greatest_depth <= MAX_CHUNK_DEPTH ? yajl_tree_parse(text, NULL, 0) : NULL;

  for (gsize i = 0; YAJL_IS_ARRAY(nodes) && i < nodes->u.array.len; i++)
    add_node(self, chunk.profile, nodes->u.array.values[i]);
  yajl_tree_free(nodes);
  add_ticks(self, sts_text_of(find_array(self, arguments, "data.cpuProfile.samples")),
            sts_text_of(find_array(self, arguments, "data.timeDeltas")));
  chunk.n_ticks = self->ticks->len - chunk.first_tick;
  g_array_append_val(self->chunks, chunk);
}

static void hand_over(StsJsonSamples *self, const Sample *sample) {
  StsStackId stack = sample->frame != STS_JSON_NO_FRAME
                         ? sts_json_frames_get_stack(self->frames, sample->frame)
                         : sample->stack;

  sts_slice_tracker_add_sample(sts_importer_get_slices(self->importer), sample->actor, sample->time, stack);
}

/* Returns how many ticks have no known time or thread. */
static guint32 hand_over_chunk(StsJsonSamples *self, const Chunk *chunk) {
  Profile *profile = get_profile(self, chunk->profile);

  for (guint32 i = 0; i < chunk->n_ticks; i++) {
    const Tick *tick = &g_array_index(self->ticks, Tick, chunk->first_tick + i);
    guint64 frame = sts_id_pair(chunk->profile, tick->node);

    profile->has_begun = profile->has_begun && ABS(profile->time + tick->delay) < STS_TRACE_TIME_LIMIT;
    if (!profile->has_begun)
      return chunk->n_ticks - i;
    profile->time += tick->delay;
    if (sts_id_map_get(&self->idle_nodes, frame) == STS_NO_ID)
      hand_over(self, &(Sample){frame, profile->time, profile->actor});
  }
  return 0;
}

static int compare_chunks(gconstpointer a, gconstpointer b) {
  const Chunk *first = a, *second = b;

  return (first->time > second->time) - (first->time < second->time);
}

void sts_json_samples_finish(StsJsonSamples *self) {
  guint64 n_adrift = 0;

  for (guint i = 0; i < self->samples->len; i++)
    hand_over(self, &g_array_index(self->samples, Sample, i));
  g_array_sort(self->chunks, compare_chunks);
  for (guint i = 0; i < self->chunks->len; i++)
    n_adrift += hand_over_chunk(self, &g_array_index(self->chunks, Chunk, i));
  if (n_adrift > 0)
    sts_importer_warn(
        self->importer,
        ngettext("%lu sample was skipped, since its profile's start or a time in it is missing.",
                 "%lu samples were skipped, since their profile's start or a time in it is missing.",
                 n_adrift),
        (gulong)n_adrift);

  sts_json_frames_free(self->frames);
  sts_id_map_clear(&self->profile_ids);
  sts_id_map_clear(&self->profile_numbers);
  sts_id_map_clear(&self->idle_nodes);
  g_array_unref(self->samples);
  g_array_unref(self->ticks);
  g_array_unref(self->chunks);
  g_array_unref(self->profiles);
  g_free(self);
}
