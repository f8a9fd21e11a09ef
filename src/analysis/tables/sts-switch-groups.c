#include "sts-switch-groups.h"

#include "sts-list.h"
#include "sts-switch-sieve.h"
#include "sts-thread-map.h"

typedef struct {
  StsGrouping grouping;
  const StsCapture *capture;
  StsGrouper *all;
} Search;

static inline gboolean has_core(const Search *self, guint16 core) {
  return core != STS_NO_CORE && sts_filter_admits(self->grouping.selection->filter, STS_FACET_CORE, core);
}

/* As sts_switch_get_side() gives it. */
static inline StsElement get_subject(const StsThread *thread, guint32 run, gboolean is_to) {
  StsThreadId id = thread->channel.index;

  if (!is_to)
    return (StsElement){sts_thread_has_stall(thread, run) ? STS_ELEMENT_STALL : STS_ELEMENT_RUN, id, run};
  return sts_thread_run_ends_stall(thread, run) ? (StsElement){STS_ELEMENT_STALL, id, run - 1}
                                                : (StsElement){STS_ELEMENT_THREAD, id, 0};
}

static void add_thread(const Search *self, StsGrouper *grouper, const StsThread *thread) {
  const StsRuns *runs = &thread->runs;
  gboolean is_to = self->grouping.side == STS_SIDE_TO;
  const StsTime *times = is_to ? runs->start : runs->end;
  StsRange range = self->grouping.selection->range;
  guint32 end = sts_times_search(times, 0, runs->table.n_rows, range.end);

  for (guint32 run = sts_times_search(times, 0, end, range.start); run < end;) {
    StsElement subjects[STS_BATCH_ROWS];
    guint64 positions[STS_BATCH_ROWS];
    guint n_subjects = 0;

    for (; run < end && n_subjects < STS_BATCH_ROWS; run++) {
      if (!(runs->flags[run] & (is_to ? STS_RUN_SWITCHED_IN : STS_RUN_SWITCHED_OUT)) ||
          !has_core(self, runs->core[run]))
        continue;
      subjects[n_subjects] = get_subject(thread, run, is_to);
      /* On one core, a thread's runs are in the order of their switches. */
      positions[n_subjects++] = sts_id_pair(runs->core[run], run);
    }
    sts_grouper_add_subjects(grouper, thread, subjects, positions, n_subjects, end - run);
  }
  StsGroup *group = sts_grouper_end_owner(grouper);
  if (!group)
    return;
  StsElement first = (is_to ? sts_element_switch_in : sts_element_switch_out)(
      self->capture, thread->channel.index, (guint32)group->first);
  group->first = sts_id_pair(first.owner, first.row);
}

static void map_threads(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Search *self = data;
  StsGrouping by_thread = self->grouping;

  by_thread.is_by_owner = TRUE;
  StsGrouper *grouper = *(StsGrouper **)part = sts_grouper_new(&by_thread);
  for (StsThreadId id = first; id < end && sts_query_context_check(by_thread.context, NULL); id++)
    add_thread(self, grouper, sts_capture_thread(self->capture, id));
}

static inline StsThreadId get_side(const StsCpuSlices *slices, guint32 row, gboolean is_from) {
  return is_from ? sts_cpu_slices_from(slices, row) : sts_cpu_slices_to(slices, row);
}

/* The switches to, or from, an idle core or an unknown thread. */
static void add_threadless(const Search *self, StsGrouper *grouper, guint16 core) {
  static const StsThreadId ids[] = {STS_IDLE, STS_NO_THREAD};
  const StsCpuSlices slices = sts_capture_core(self->capture, core)->slices;
  StsRange range = self->grouping.selection->range;
  guint32 is_from = self->grouping.side != STS_SIDE_TO, counts[G_N_ELEMENTS(ids)] = {0};
  guint32 end = sts_times_search(slices.time, 0, slices.table.n_rows, range.end);
  guint32 start = sts_times_search(slices.time, MIN(is_from, end), end, range.start);

  for (guint32 row = start; row < end; row++) {
    StsThreadId id = get_side(&slices, row, is_from);

    counts[0] += slices.is_switch[row] & (id == ids[0]);
    counts[1] += slices.is_switch[row] & (id == ids[1]);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(ids); i++) {
    guint32 first = start;

    if (counts[i] == 0)
      continue;
    while (!slices.is_switch[first] || get_side(&slices, first, is_from) != ids[i])
      first++;
    sts_grouper_add_subject(grouper, (StsElement){STS_ELEMENT_THREAD, ids[i], 0}, sts_id_pair(core, first),
                            counts[i]);
  }
}

static void map_cores(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Search *self = data;
  StsGrouper *grouper = *(StsGrouper **)part = sts_grouper_new(&self->grouping);

  for (guint32 core = first; core < end && sts_query_context_check(self->grouping.context, NULL); core++)
    if (has_core(self, core))
      add_threadless(self, grouper, core);
}

static void merge_part(gpointer part, gpointer data) {
  g_autoptr(StsGrouper) grouper = *(StsGrouper **)part;

  sts_grouper_merge(((Search *)data)->all, grouper);
}

static gboolean runs_can_tell(const StsGrouping *grouping) {
  const char *by_thread = grouping->side == STS_SIDE_TO ? "to-thread" : "from-thread";

  for (guint depth = 0; depth < grouping->n_dimensions; depth++)
    if (!sts_grouping_asks_subject(grouping, depth))
      return FALSE;
  return g_str_equal(grouping->dimensions[0]->dimension.name, by_thread) &&
         sts_list_has_every_switch(grouping->selection);
}

GArray *sts_group_switches_by_thread(StsGrouping grouping) {
  static const StsMapMerge over_threads = {sizeof(StsGrouper *), map_threads, merge_part},
                           over_cores = {sizeof(StsGrouper *), map_cores, merge_part};

  if (!runs_can_tell(&grouping))
    return NULL;
  g_autoptr(StsGrouper) all = sts_grouper_new(&grouping);
  Search self = {grouping, grouping.selection->capture, all};
  guint64 n_events = sts_selection_estimate_events(grouping.selection), n_found = 0;

  sts_query_context_map(grouping.context, self.capture->cores->len, n_events, 0.05, &over_cores, &self);
  sts_map_threads((StsThreadWork){self.capture, n_events}, grouping.context, 0.9, &over_threads, &self);
  g_autoptr(GArray) branches = sts_grouper_finish(all);
  for (guint i = 0; i < branches->len; i++)
    n_found += g_array_index(branches, StsBranch, i).group.count;
  return n_found == sts_list_count(grouping.selection, STS_ITEMS_SWITCHES, NULL, NULL, grouping.context)
             ? g_steal_pointer(&branches)
             : NULL;
}
