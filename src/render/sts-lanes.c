#include "sts-lanes.h"

#include <glib/gi18n.h>

#include "sts-flame-chart.h"
#include "sts-labels.h"
#include "sts-palette.h"
#include "sts-program.h"
#include "sts-resource-history.h"
#include "sts-search.h"
#include "sts-spot-check.h"
#include "sts-standing.h"

enum {
  HEADING_HEIGHT = 24,
  LANE_HEIGHT = 30,
  BARE_THREAD_HEIGHT = 22,
  COUNTER_HEIGHT = 36,
  LEVEL_HEIGHT = 19,
  FRAME_HEIGHT = 17,
  MIN_LEVEL_HEIGHT = 3,
  MAX_MARKER_LEVELS = 48,
  MAX_QUEUE_HEIGHT = 96,
  LANE_PADDING = 2,
  MAX_SUMMED = 16,
};

/* A lane that is ordered among its siblings; a thread brings the lanes under it along. */
typedef struct {
  StsLaneId id;
  StsLaneSettings settings;
  guint32 heading; /* among the other processes; on the path, its place there */
  double share;
  guint8 tier;
  gint64 natural_place;
} Member;

typedef struct {
  StsLanes *lanes;
  const StsLayout *layout;
  const StsLaneOptions *options;
  char *find; /* case-folded; NULL if everything is found */
  GArray *members[STS_N_GROUPS];
  StsIdMap path_places, charted;
} Builder;

static StsLaneSettings get_settings(const Builder *self, StsLaneId id) {
  if (g_hash_table_size(self->layout->lanes) == 0)
    return (StsLaneSettings){0};
  g_autofree char *key = sts_lane_get_key(self->lanes->capture, id);
  return sts_layout_get(self->layout, key);
}

static StsLaneGroup find_home_group(const StsLanes *self, StsLaneId id) {
  StsThreadId thread = sts_lane_get_thread(self->capture, id);

  if (id.kind == STS_LANE_RESOURCE)
    return STS_GROUP_PINNED;
  if (sts_is_thread(thread) && self->tiers[thread] == STS_TIER_IDLE)
    return STS_GROUP_IDLE;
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
  Member member = {{STS_LANE_THREAD, id}, .heading = thread->process, .tier = self->lanes->tiers[id]};

  member.natural_place =
      thread->kind == STS_KIND_MAIN
          ? -1
          : thread->tid + ((gint64)(2 * is_kernel + sts_thread_is_blank(capture, thread)) << 32);
  if (is_kernel)
    member.heading = STS_KERNEL_THREADS;
  else if (thread->process != STS_NO_PROCESS && n_threads[thread->process] == 1)
    member.heading = STS_LONE_THREADS;
  if (self->layout->sort_by >= 0 && sts_spot_check_thread_sum(capture, thread, self->options->sort_range)) {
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

static gboolean is_resource_key(gpointer key, gpointer settings, gpointer data) {
  return g_str_has_prefix(key, STS_RESOURCE_KEY_PREFIX);
}

static void add_pinned_resources(Builder *self) {
  if (!g_hash_table_find(self->layout->lanes, is_resource_key, NULL))
    return;
  for (StsResourceId id = STS_NO_RESOURCE + 1; id < self->lanes->capture->resources->len; id++)
    if (get_settings(self, (StsLaneId){STS_LANE_RESOURCE, id}).pinned)
      add_member(self, (Member){{STS_LANE_RESOURCE, id}, .natural_place = id});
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
  order = order ? order : COMPARE(a->tier, b->tier);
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
  } else if (sts_lane_has_cells(lane->id)) {
    gboolean is_flames = lane->id.kind == STS_LANE_FLAMES;
    lane->n_rows = is_flames ? (int)MAX(((const StsFlameChart *)lane->digest)->depth, 1)
                             : sts_resource_history_count_rows(lane->digest);
    lane->row_height = is_flames ? FRAME_HEIGHT : LEVEL_HEIGHT + 1;
    lane->height = lane->n_rows * lane->row_height + (is_flames ? 2 : 4) * LANE_PADDING;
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

static gconstpointer find_digest(const Builder *self, StsLaneId id) {
  const StsLaneOptions *options = self->options;
  StsLanes *lanes = self->lanes;

  if (!sts_lane_needs_digest(lanes->capture, id))
    return NULL;
  gconstpointer digest =
      sts_digests_inherit(lanes->digests, options->earlier ? options->earlier->digests : NULL, id);
  if (!digest && !options->is_hasty && sts_query_context_check(options->context, NULL))
    digest = sts_digests_make(lanes->digests, lanes->capture, id, options->context);
  lanes->lacks_digests |= !digest;
  return digest;
}

static void add_lane(Builder *self, StsLaneId id, StsLaneGroup group, StsLaneSettings settings) {
  StsLanes *lanes = self->lanes;
  StsLane lane = {id, group, settings, lanes->height, .digest = find_digest(self, id)};

  if (sts_lane_has_cells(id) && !lane.digest)
    return;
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

/* In the order of their lanes. */
typedef enum { MARKERS_PLAIN, MARKERS_OF_SERIES, MARKERS_COUNTED } MarkerSort;

static void add_marker_lanes(Builder *self, const StsThread *thread, StsLaneGroup group, MarkerSort wanted) {
  for (guint32 i = 0; i < thread->marker_tracks.table.n_rows; i++) {
    const StsTrack *track = sts_capture_track(self->lanes->capture, thread->marker_tracks.row[i]);
    MarkerSort sort = track->counter.table.n_rows > 0  ? MARKERS_COUNTED
                      : track->series != STS_NO_STRING ? MARKERS_OF_SERIES
                                                       : MARKERS_PLAIN;

    if (sort == wanted)
      add_lane_under_thread(self, (StsLaneId){STS_LANE_TRACK, track->channel.index}, group);
  }
}

static void add_lanes_of_member(Builder *self, const Member *member, StsLaneGroup group) {
  add_lane(self, member->id, group, member->settings);
  if (member->id.kind != STS_LANE_THREAD)
    return;
  const StsThread *thread = sts_capture_thread(self->lanes->capture, member->id.index);
  if (sts_id_map_get(&self->charted, member->id.index) != STS_NO_ID)
    add_lane(self, (StsLaneId){STS_LANE_FLAMES, member->id.index}, group, (StsLaneSettings){0});
  if (thread->tasks.table.n_rows > 0)
    add_lane_under_thread(self, (StsLaneId){STS_LANE_TASKS, member->id.index}, group);
  add_marker_lanes(self, thread, group, MARKERS_PLAIN);
  add_marker_lanes(self, thread, group, MARKERS_OF_SERIES);
  if (thread->file_operations.table.n_rows > 0)
    add_lane_under_thread(self, (StsLaneId){STS_LANE_FILES, member->id.index}, group);
  add_marker_lanes(self, thread, group, MARKERS_COUNTED);
}

char *sts_lanes_name_group(const StsLanes *self, StsLaneGroup group) {
  static const char *const names[] = {[STS_GROUP_PINNED] = N_("Pinned"),
                                      [STS_GROUP_PATH] = N_("Path"),
                                      [STS_GROUP_GPU] = N_("GPU"),
                                      [STS_GROUP_TARGET] = N_("Threads"),
                                      [STS_GROUP_DISKS] = N_("Disks"),
                                      [STS_GROUP_CORES] = N_("Cores"),
                                      [STS_GROUP_OTHERS] = N_("Other processes")};
  guint n_members = self->n_members[group];

  if (group == STS_GROUP_IDLE)
    return g_strdup_printf(sts_capture_has_scheduling(self->capture)
                               ? ngettext("%u idle thread", "%u idle threads", n_members)
                               : ngettext("%u empty lane", "%u empty lanes", n_members),
                           n_members);
  return group == STS_GROUP_TARGET && self->target != STS_NO_PROCESS
             ? sts_label_process(self->capture, self->main_process)
             : g_strdup(_(names[group]));
}

static char *label_group(const StsLanes *self, StsLaneGroup group) {
  g_autofree char *name = sts_lanes_name_group(self, group);
  guint n_threads =
      self->n_members[group] + (group == STS_GROUP_TARGET ? self->n_members[STS_GROUP_IDLE] : 0);
  guint n_hidden = self->n_hidden[group];

  if (sts_lanes_is_folded(self, group) && (group == STS_GROUP_TARGET || group == STS_GROUP_OTHERS))
    return g_strdup_printf(ngettext("%s · %u thread", "%s · %u threads", n_threads), name, n_threads);
  if (n_hidden > 0)
    return g_strdup_printf(ngettext("%s · %u lane hidden", "%s · %u lanes hidden", n_hidden), name, n_hidden);
  return g_steal_pointer(&name);
}

char *sts_lanes_label(const StsLanes *self, StsLaneId id) {
  return id.kind == STS_LANE_GROUP ? label_group(self, id.index) : sts_lane_label(self->capture, id);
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
                    : !sts_lanes_is_folded(self->lanes, group);
}

static GArray *list_summed(const Builder *self, StsLaneGroup group) {
  const GArray *members = self->members[group];

  if ((group != STS_GROUP_DISKS && group != STS_GROUP_GPU && group != STS_GROUP_CORES) ||
      !sts_lanes_is_folded(self->lanes, group) || members->len > MAX_SUMMED)
    return NULL;
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(StsLaneId));
  for (guint i = 0; i < members->len; i++)
    if (!g_array_index(members, Member, i).settings.hidden)
      g_array_append_val(ids, g_array_index(members, Member, i).id);
  return ids;
}

static void add_group(Builder *self, StsLaneGroup group) {
  GArray *members = self->members[group];
  const Member *last_shown = NULL;

  /* The idle threads lie within the program. */
  if (members->len == 0 && (group != STS_GROUP_TARGET || self->members[STS_GROUP_IDLE]->len == 0))
    return;
  g_array_sort_with_data(members, compare_members, self->lanes->capture);
  self->lanes->n_members[group] = members->len;
  self->lanes->summed[group] = list_summed(self, group);
  if (group != STS_GROUP_IDLE || !sts_lanes_is_folded(self->lanes, STS_GROUP_TARGET))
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
  self->folded |= sts_lanes_is_folded(self, STS_GROUP_TARGET) ? 1U << STS_GROUP_IDLE : 0;
  self->tiers = options->earlier && options->earlier->target == self->target
                    ? g_memdup2(options->earlier->tiers, capture->threads->len)
                    : sts_rank_threads(capture, self->target == STS_NO_PROCESS ? NULL : self->in_program,
                                       self->main_process);
  self->digests = sts_digests_new(options->earlier ? options->earlier->digests : NULL);
  self->lanes = g_array_new(FALSE, FALSE, sizeof(StsLane));
  self->hues = g_new(guint8, capture->threads->len);
  for (StsLaneGroup group = 0; group < STS_N_GROUPS; group++)
    builder.members[group] = g_array_new(FALSE, FALSE, sizeof(Member));
  if (options->path) {
    self->path = sts_critical_path_ref(options->path);
    place_on_path(&builder, STS_LANE_THREAD, self->path->threads);
    place_on_path(&builder, STS_LANE_TRACK, self->path->tracks);
  }
  for (guint i = 0; options->flame_charts && i < options->flame_charts->len; i++)
    sts_id_map_number(&builder.charted, g_array_index(options->flame_charts, StsThreadId, i));
  add_channels(&builder);
  add_pinned_resources(&builder);
  sts_id_map_clear(&builder.path_places);
  for (StsLaneGroup group = 0; group < STS_N_GROUPS; group++) {
    add_group(&builder, group);
    g_array_unref(builder.members[group]);
    if (group == STS_GROUP_PINNED)
      self->pinned_height = self->height;
  }
  sts_id_map_clear(&builder.charted);
  return self;
}

static void clear(gpointer data) {
  StsLanes *self = data;

  sts_id_map_clear(&self->places);
  g_clear_pointer(&self->path, sts_critical_path_unref);
  g_array_unref(self->lanes);
  for (StsLaneGroup group = 0; group < STS_N_GROUPS; group++)
    g_clear_pointer(&self->summed[group], g_array_unref);
  sts_digests_free(self->digests);
  g_free(self->tiers);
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
  StsLaneGroup home = find_home_group(self, id);
  if (home == STS_GROUP_IDLE && sts_lanes_is_folded(self, STS_GROUP_TARGET))
    home = STS_GROUP_TARGET;
  lane = sts_lanes_find(self, (StsLaneId){STS_LANE_GROUP, home});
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
