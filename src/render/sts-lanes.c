#include "sts-lanes.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-palette.h"
#include "sts-program.h"
#include "sts-search.h"

enum {
  HEADING_HEIGHT = 24,
  LANE_HEIGHT = 30,
  BARE_THREAD_HEIGHT = 22,
  COUNTER_HEIGHT = 36,
  LEVEL_HEIGHT = 19,
  MIN_LEVEL_HEIGHT = 3,
  MAX_MARKER_LEVELS = 48,
  MAX_QUEUE_HEIGHT = 96,
  LANE_PADDING = 2,
};

/* A lane that is ordered among its siblings; a thread brings the lanes under it along. */
typedef struct {
  StsLaneId id;
  StsLaneSettings settings;
  guint32 heading; /* among the other processes; on the path, its place there */
  double share;
  gint64 natural_place;
} Member;

typedef struct {
  StsLanes *lanes;
  const StsLayout *layout;
  const StsLaneOptions *options;
  char *find; /* case-folded; NULL if everything is found */
  GArray *members[STS_N_GROUPS];
  StsIdMap path_places;
} Builder;

static StsLaneSettings get_settings(const Builder *self, StsLaneId id) {
  if (g_hash_table_size(self->layout->lanes) == 0)
    return (StsLaneSettings){0};
  g_autofree char *key = sts_lane_get_key(self->lanes->capture, id);
  return sts_layout_get(self->layout, key);
}

static StsLaneGroup find_home_group(const StsLanes *self, StsLaneId id) {
  StsThreadId thread = sts_lane_get_thread(self->capture, id);

  if (sts_is_thread(thread))
    return self->target == STS_NO_PROCESS || self->in_program[thread] ? STS_GROUP_TARGET : STS_GROUP_OTHERS;
  if (id.kind == STS_LANE_CORE)
    return STS_GROUP_CORES;
  return sts_capture_track(self->capture, id.index)->channel.kind == STS_CHANNEL_GPU ? STS_GROUP_GPU
                                                                                     : STS_GROUP_DISKS;
}

static void add_member(Builder *self, Member member) {
  StsLaneGroup group = find_home_group(self->lanes, member.id);

  member.settings = get_settings(self, member.id);
  if (member.settings.pinned && !member.settings.hidden)
    group = STS_GROUP_PINNED;
  if (group != STS_GROUP_OTHERS)
    member.heading = 0;

  guint32 place = sts_id_map_get(&self->path_places, sts_id_pair(member.id.kind, member.id.index));
  if (place != STS_NO_ID && group != STS_GROUP_PINNED) {
    group = STS_GROUP_PATH;
    member.heading = place;
    member.settings.hidden = FALSE;
  }
  g_array_append_val(self->members[group], member);
}

static void place_on_path(Builder *self, StsLaneKind kind, const GArray *indexes) {
  for (guint i = 0; i < indexes->len; i++)
    sts_id_map_number(&self->path_places, sts_id_pair(kind, g_array_index(indexes, guint32, i)));
}

/* Windows lists every thread, also in a capture that has nothing to draw for most. */
static gboolean is_blank(const StsCapture *capture, const StsThread *thread) {
  return !sts_capture_has_scheduling(capture) && thread->samples.table.n_rows == 0 &&
         thread->marker_tracks.table.n_rows == 0 && thread->file_operations.table.n_rows == 0;
}

/* The program's main process comes first, and its wrappers last. */
static gint64 place_process(const StsLanes *self, guint32 process) {
  enum { LAST = (1 << 24) - 1 };

  if (process == self->main_process)
    return 0;
  gboolean is_wrapper = process != STS_NO_PROCESS && sts_capture_process(self->capture, process)->is_wrapper;
  return (gint64)(1 + MIN(process, LAST) + (is_wrapper ? LAST : 0)) << 36;
}

/* @n_threads has the number of each process's. */
static void add_thread(Builder *self, StsThreadId id, const guint32 *n_threads) {
  const StsCapture *capture = self->lanes->capture;
  const StsThread *thread = sts_capture_thread(capture, id);
  gboolean is_kernel = thread->kind == STS_KIND_KERNEL;
  Member member = {{STS_LANE_THREAD, id}, .heading = thread->process};

  member.natural_place = thread->kind == STS_KIND_MAIN
                             ? -1
                             : thread->tid + ((gint64)(2 * is_kernel + is_blank(capture, thread)) << 32);
  if (is_kernel)
    member.heading = STS_KERNEL_THREADS;
  else if (thread->process != STS_NO_PROCESS && n_threads[thread->process] == 1)
    member.heading = STS_LONE_THREADS;
  if (self->layout->sort_by >= 0) {
    StsTimeSums sums = sts_thread_sum(thread, self->options->sort_range);
    member.share = (double)sts_time_sums_of(&sums, self->layout->sort_by) /
                   (double)MAX(sts_range_overlap(thread->lifetime, self->options->sort_range), 1);
  }
  StsLanes *lanes = self->lanes;
  gint32 first_id = thread->pid;
  if (lanes->target != STS_NO_PROCESS && lanes->in_program[id]) {
    member.natural_place += place_process(lanes, thread->process);
    first_id = sts_capture_process(capture, lanes->main_process)->pid;
  }
  add_member(self, member);
  /* A program's threads have neighbouring ids, so they get different hues. */
  lanes->hues[id] =
      lanes->in_program[id] ? ((guint)thread->tid - (guint)MAX(first_id, 0)) % STS_N_HUES : STS_N_HUES;
}

static void add_channels(Builder *self) {
  StsCapture *capture = self->lanes->capture;
  GListModel *channels = G_LIST_MODEL(capture);
  g_autofree guint32 *n_threads = g_new0(guint32, capture->processes->len + 1);

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    n_threads[MIN(sts_capture_thread(capture, id)->process, capture->processes->len)]++;
  for (guint i = 0, n_channels = g_list_model_get_n_items(channels); i < n_channels; i++) {
    g_autoptr(StsChannel) channel = g_list_model_get_item(channels, i);

    switch (channel->kind) {
    case STS_CHANNEL_THREAD:
      add_thread(self, channel->index, n_threads);
      break;
    case STS_CHANNEL_CORE:
      add_member(self, (Member){{STS_LANE_CORE, channel->index}, .natural_place = channel->index});
      break;
    case STS_CHANNEL_DISK_READ:
    case STS_CHANNEL_DISK_WRITE:
    case STS_CHANNEL_GPU:
      add_member(self, (Member){{STS_LANE_TRACK, channel->index}});
      break;
    case STS_CHANNEL_MARKER: /* its thread brings it along */
      break;
    }
  }
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_members(gconstpointer left, gconstpointer right, gpointer data) {
  const Member *a = left, *b = right;
  const StsCapture *capture = data;
  int order = COMPARE(a->heading, b->heading);

  order = order ? order : COMPARE(b->share, a->share);
  /* Rank 0 wraps around, to come last. */
  order = order ? order : COMPARE(a->settings.rank - 1, b->settings.rank - 1);
  order = order ? order : COMPARE(a->id.kind, b->id.kind);
  if (order != 0 || a->id.kind != STS_LANE_TRACK)
    return order ? order : COMPARE(a->natural_place, b->natural_place);

  const StsChannel *first = &sts_capture_track(capture, a->id.index)->channel;
  const StsChannel *second = &sts_capture_track(capture, b->id.index)->channel;
  order = strverscmp(first->name, second->name);
  return order ? order : COMPARE(first->kind, second->kind);
}

static void measure_lane(const StsCapture *capture, StsLane *lane) {
  StsElement pattern;
  const StsItems *items = sts_lane_get_items(capture, lane->id, &pattern);

  if (sts_lane_is_heading(lane->id)) {
    lane->height = HEADING_HEIGHT;
  } else if (lane->id.kind == STS_LANE_THREAD && !sts_capture_has_scheduling(capture)) {
    lane->height = BARE_THREAD_HEIGHT;
  } else if (!items) {
    lane->height = pattern.kind == STS_ELEMENT_COUNTER_VALUE ? COUNTER_HEIGHT : LANE_HEIGHT;
  } else if (sts_element_is_span(pattern)) {
    lane->n_rows = MIN(items->n_levels, MAX_MARKER_LEVELS);
    lane->row_height = LEVEL_HEIGHT;
    lane->height = lane->n_rows * lane->row_height + 2 * LANE_PADDING;
  } else {
    lane->n_rows = CLAMP(items->n_levels, 1, MAX_QUEUE_HEIGHT / MIN_LEVEL_HEIGHT);
    lane->row_height =
        MIN(MAX_QUEUE_HEIGHT / lane->n_rows, LEVEL_HEIGHT + (lane->id.kind == STS_LANE_TRACK ? 2 : 0));
    lane->height = lane->n_rows * lane->row_height + (lane->id.kind == STS_LANE_TRACK ? 4 : 2) * LANE_PADDING;
  }
}

static void add_lane(Builder *self, StsLaneId id, StsLaneGroup group, StsLaneSettings settings) {
  StsLanes *lanes = self->lanes;
  StsLane lane = {id, group, settings, lanes->height};

  measure_lane(lanes->capture, &lane);
  /* Heights are ints, which scaling multiplies. */
  if (lanes->height > G_MAXINT / 8) {
    lanes->n_cut++;
    return;
  }
  sts_id_map_set(&lanes->places, sts_id_pair(id.kind, id.index), lanes->lanes->len);
  g_array_append_val(lanes->lanes, lane);
  lanes->height += lane.height;
}

static void add_lane_under_thread(Builder *self, StsLaneId id, StsLaneGroup group) {
  StsLaneSettings settings = get_settings(self, id);

  if (!settings.hidden || sts_lane_id_equal(id, self->options->revealed))
    add_lane(self, id, group, settings);
  else
    self->lanes->n_hidden[group]++;
}

static void add_lanes_of_member(Builder *self, const Member *member, StsLaneGroup group) {
  add_lane(self, member->id, group, member->settings);
  if (member->id.kind != STS_LANE_THREAD)
    return;
  const StsThread *thread = sts_capture_thread(self->lanes->capture, member->id.index);
  if (thread->tasks.table.n_rows > 0)
    add_lane_under_thread(self, (StsLaneId){STS_LANE_TASKS, member->id.index}, group);
  for (guint32 i = 0; i < thread->marker_tracks.table.n_rows; i++)
    add_lane_under_thread(self, (StsLaneId){STS_LANE_TRACK, thread->marker_tracks.row[i]}, group);
  if (thread->file_operations.table.n_rows > 0)
    add_lane_under_thread(self, (StsLaneId){STS_LANE_FILES, member->id.index}, group);
}

static char *label_group(const StsLanes *self, StsLaneGroup group) {
  static const char *const names[] = {N_("Pinned"),  N_("Path · Esc hides it"), N_("Disks"), N_("Cores"),
                                      N_("Threads"), N_("Other processes"),     N_("GPU")};
  g_autofree char *name = group == STS_GROUP_TARGET && self->target != STS_NO_PROCESS
                              ? sts_label_process(self->capture, self->main_process)
                              : g_strdup(_(names[group]));
  guint n_members = self->n_members[group], n_hidden = self->n_hidden[group];

  if (self->folded & 1U << group && (group == STS_GROUP_TARGET || group == STS_GROUP_OTHERS))
    return g_strdup_printf(ngettext("%s · %u thread", "%s · %u threads", n_members), name, n_members);
  if (n_hidden > 0)
    return g_strdup_printf(ngettext("%s · %u lane hidden", "%s · %u lanes hidden", n_hidden), name, n_hidden);
  return g_steal_pointer(&name);
}

static char *label_track(const StsTrack *track) {
  g_autofree char *name = sts_label_text(track->channel.name);

  if (track->channel.kind == STS_CHANNEL_DISK_READ)
    return g_strdup_printf(_("%s Read"), name);
  if (track->channel.kind == STS_CHANNEL_DISK_WRITE)
    return g_strdup_printf(_("%s Write"), name);
  return g_steal_pointer(&name);
}

char *sts_lanes_label(const StsLanes *self, StsLaneId id) {
  switch (id.kind) {
  case STS_LANE_GROUP:
    return label_group(self, id.index);
  case STS_LANE_PROCESS:
    if (id.index < STS_LONE_THREADS)
      return sts_label_process(self->capture, id.index);
    return g_strdup(id.index == STS_LONE_THREADS     ? _("Processes of one thread")
                    : id.index == STS_KERNEL_THREADS ? _("Kernel")
                                                     : _("Process not recorded"));
  case STS_LANE_CORE:
    return g_strdup(sts_capture_core(self->capture, id.index)->channel.name);
  case STS_LANE_THREAD: {
    const char *name = sts_capture_thread(self->capture, id.index)->channel.name;
    return sts_label_text(*name ? name : _("Unnamed"));
  }
  case STS_LANE_FILES:
    return g_strdup(_("Files"));
  case STS_LANE_TASKS:
    return g_strdup(_("Tasks"));
  case STS_LANE_TRACK:
    return label_track(sts_capture_track(self->capture, id.index));
  }
  g_assert_not_reached();
}

static gboolean is_found(const Builder *self, StsLaneId id) {
  const StsCapture *capture = self->lanes->capture;
  g_autofree char *label = sts_lanes_label(self->lanes, id);
  const StsThread *thread = id.kind == STS_LANE_THREAD ? sts_capture_thread(capture, id.index) : NULL;
  g_autofree char *tid = thread ? g_strdup_printf("%d", thread->tid) : NULL;

  return sts_search_matches(label, self->find) || g_strcmp0(tid, self->find) == 0;
}

static gboolean is_shown(const Builder *self, const Member *member, StsLaneGroup group) {
  StsLaneId revealed = self->options->revealed;

  if (sts_lane_id_equal(member->id, revealed) ||
      (member->id.kind == STS_LANE_THREAD &&
       sts_lane_get_thread(self->lanes->capture, revealed) == member->id.index))
    return TRUE;
  if (member->settings.hidden)
    return FALSE;
  return self->find ? group == STS_GROUP_PINNED || is_found(self, member->id)
                    : !(self->lanes->folded & 1U << group);
}

static void add_group(Builder *self, StsLaneGroup group) {
  GArray *members = self->members[group];
  const Member *last_shown = NULL;

  if (members->len == 0)
    return;
  g_array_sort_with_data(members, compare_members, self->lanes->capture);
  self->lanes->n_members[group] = members->len;
  add_lane(self, (StsLaneId){STS_LANE_GROUP, group}, group, (StsLaneSettings){0});
  for (guint i = 0; i < members->len; i++) {
    const Member *member = &g_array_index(members, Member, i);

    if (!is_shown(self, member, group)) {
      self->lanes->n_hidden[group] += member->settings.hidden;
      continue;
    }
    if (group == STS_GROUP_OTHERS && (!last_shown || last_shown->heading != member->heading))
      add_lane(self, (StsLaneId){STS_LANE_PROCESS, member->heading}, group, (StsLaneSettings){0});
    add_lanes_of_member(self, member, group);
    last_shown = member;
  }
}

StsLanes *sts_lanes_new(StsCapture *capture, const StsLayout *layout, const StsLaneOptions *options) {
  StsLanes *self = g_atomic_rc_box_new0(StsLanes);
  g_autofree char *find = options->find && *options->find ? g_utf8_casefold(options->find, -1) : NULL;
  Builder builder = {self, layout, options, find};

  self->capture = g_object_ref(capture);
  self->target = options->target;
  self->main_process = sts_program_find_main(capture, self->target);
  self->in_program = sts_program_mark_threads(capture, self->target);
  self->folded = find ? 0 : options->folded;
  self->lanes = g_array_new(FALSE, FALSE, sizeof(StsLane));
  self->hues = g_new(guint8, capture->threads->len);
  for (StsLaneGroup group = 0; group < STS_N_GROUPS; group++)
    builder.members[group] = g_array_new(FALSE, FALSE, sizeof(Member));
  if (options->path) {
    self->path = sts_critical_path_ref(options->path);
    place_on_path(&builder, STS_LANE_THREAD, self->path->threads);
    place_on_path(&builder, STS_LANE_TRACK, self->path->tracks);
  }
  add_channels(&builder);
  sts_id_map_clear(&builder.path_places);
  for (StsLaneGroup group = 0; group < STS_N_GROUPS; group++) {
    add_group(&builder, group);
    g_array_unref(builder.members[group]);
    if (group == STS_GROUP_PINNED)
      self->pinned_height = self->height;
  }
  return self;
}

static void clear(gpointer data) {
  StsLanes *self = data;

  sts_id_map_clear(&self->places);
  g_clear_pointer(&self->path, sts_critical_path_unref);
  g_array_unref(self->lanes);
  g_free(self->hues);
  g_free(self->in_program);
  g_object_unref(self->capture);
}

void sts_lanes_unref(StsLanes *self) {
  g_atomic_rc_box_release_full(self, clear);
}

const StsLane *sts_lanes_find(const StsLanes *self, StsLaneId id) {
  guint32 place = sts_id_map_get(&self->places, sts_id_pair(id.kind, id.index));

  return place == STS_NO_ID ? NULL : sts_lanes_get(self, place);
}

const StsLane *sts_lanes_find_nearest(const StsLanes *self, StsLaneId id) {
  const StsLane *lane = sts_lanes_find(self, id);

  if (lane || sts_lane_is_heading(id))
    return lane;
  lane = sts_lanes_find(self, (StsLaneId){STS_LANE_GROUP, find_home_group(self, id)});
  return lane ? lane : sts_lanes_find(self, (StsLaneId){STS_LANE_GROUP, STS_GROUP_PINNED});
}

guint sts_lanes_search(const StsLanes *self, int y) {
  guint low = 0, high = self->lanes->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (sts_lanes_get(self, middle)->top + sts_lanes_get(self, middle)->height <= y)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* The distinct keys of the lanes that are ordered together with @lane, from the top. */
static GPtrArray *list_sibling_keys(const StsLanes *self, const StsLane *lane) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
  const StsLane *end = sts_lanes_get(self, 0) + self->lanes->len;

  while (!sts_lane_is_heading(lane[-1].id))
    lane--;
  for (; lane < end && !sts_lane_is_heading(lane->id); lane++) {
    if (lane->id.kind != STS_LANE_THREAD && sts_is_thread(sts_lane_get_thread(self->capture, lane->id)))
      continue;
    g_autofree char *key = sts_lane_get_key(self->capture, lane->id);
    if (!g_hash_table_contains(seen, key)) {
      g_hash_table_add(seen, key);
      g_ptr_array_add(keys, g_steal_pointer(&key));
    }
  }
  return keys;
}

gboolean sts_lanes_move(const StsLanes *self, StsLayout *layout, StsLaneId id, int steps) {
  const StsLane *lane = sts_lanes_find(self, id);

  if (!lane || sts_lane_is_heading(id))
    return FALSE;
  g_autoptr(GPtrArray) keys = list_sibling_keys(self, lane);
  g_autofree char *key = sts_lane_get_key(self->capture, id);
  guint from;
  if (!g_ptr_array_find_with_equal_func(keys, key, g_str_equal, &from))
    return FALSE;
  guint to = CLAMP((gint64)from + steps, 0, keys->len - 1);
  if (to == from)
    return FALSE;
  g_ptr_array_insert(keys, (int)to, g_ptr_array_steal_index(keys, from));

  /* Lanes further down keep their order without a rank, unless they have one or were sorted. */
  for (guint place = 0; place < keys->len; place++) {
    StsLaneSettings settings = sts_layout_get(layout, g_ptr_array_index(keys, place));

    if (place <= MAX(from, to) || settings.rank > 0 || layout->sort_by >= 0)
      settings.rank = place + 1;
    sts_layout_set(layout, g_ptr_array_index(keys, place), settings);
  }
  layout->sort_by = -1;
  return TRUE;
}
