#include "sts-native-check.h"

#include <math.h>

#include "sts-native-cells.h"
#include "sts-overview.h"

typedef struct {
  const StsCapture *capture;
  StsQueryContext *context;
  guint8 *list_starts; /* a bit for each byte of the arguments; NULL for objects, which have none */
} Checker;

static gboolean take_number(const guint8 **at, const guint8 *end, guint64 *number) {
  *number = 0;
  for (guint shift = 0; *at < end && shift < 64; shift += 7) {
    *number |= (guint64)(**at & 0x7f) << shift;
    if (*(*at)++ < 0x80)
      return TRUE;
  }
  return FALSE;
}

static gboolean take_argument(const guint8 **at, const guint8 *end, guint32 n_strings) {
  enum { TEXT = 1, INTEGER, DIGITS };
  guint64 head, value;

  if (!take_number(at, end, &head) || !take_number(at, end, &value) || head / 4 >= n_strings)
    return FALSE;
  if (head % 4 != DIGITS)
    return head % 4 == INTEGER || (head % 4 == TEXT && value < n_strings);
  if (value > (guint64)(end - *at) || !g_utf8_validate_len((const char *)*at, value, NULL))
    return FALSE;
  *at += value;
  return TRUE;
}

static gboolean check_arguments(Checker *self) {
  const StsArguments *arguments = &self->capture->arguments;

  if (arguments->size == 0)
    return FALSE;
  const guint8 *start = (const guint8 *)arguments->bytes, *end = start + arguments->size;
  for (const guint8 *at = start; at < end; at++) {
    self->list_starts[(at - start) / 8] |= 1 << (at - start) % 8;
    while (at < end && *at != 0)
      if (!take_argument(&at, end, sts_strings_count(self->capture->strings)))
        return FALSE;
    if (at == end)
      return FALSE;
  }
  return start[0] == 0;
}

static gboolean check_cells(const Checker *self, const StsNativeField *field, gconstpointer cells,
                            guint32 n_cells) {
  /* The reader has looked up the terms. */
  if (!cells || field->cell == STS_CELL_TERM)
    return TRUE;
  gboolean within = sts_native_check_cells(self->capture, field, cells, n_cells);

  for (guint32 i = 0; within && field->cell == STS_CELL_ARGUMENTS && i < n_cells; i++) {
    StsArgumentsId list = ((const StsArgumentsId *)cells)[i];
    within = self->list_starts && self->list_starts[list / 8] >> list % 8 & 1;
  }
  return within;
}

static char *find_flawed_field(const Checker *self, const StsNativeGroup *group, gboolean is_table,
                               guint32 index) {
  const StsTable *table = sts_native_get_table(self->capture, group, index);

  for (const StsNativeField *field = group->fields; field->name; field++) {
    gconstpointer place = G_STRUCT_MEMBER_P(table, field->offset);
    if (is_table ? !check_cells(self, field, *(const gconstpointer *)place, table->n_rows)
                 : !check_cells(self, field, place, 1))
      return sts_native_name_section(group, field, "");
  }
  return NULL;
}

static gboolean is_sorted(const StsTime *times, guint32 n_rows) {
  for (guint32 row = 1; row < n_rows; row++)
    if (times[row] < times[row - 1])
      return FALSE;
  return TRUE;
}

gboolean sts_native_check_runs(const StsThread *thread, guint32 first, guint32 end) {
  const StsRuns *runs = &thread->runs;
  StsTime time = thread->lifetime.start;

  for (guint32 row = first; row < end; row++) {
    StsRange stall = sts_thread_stall(thread, row);
    if (runs->start[row] < time || runs->end[row] < runs->start[row] || stall.end < stall.start ||
        runs->category[row] >= STS_N_CATEGORIES ||
        (runs->readier[row] != STS_NO_THREAD && runs->readied[row] == STS_NO_TIME))
      return FALSE;
    time = stall.end;
  }
  return time <= thread->lifetime.end;
}

gboolean sts_native_check_edges(const StsEdges *edges, guint32 end) {
  for (guint32 row = 0; row < end; row++)
    if (edges->end[row] <= edges->start[row] || (row > 0 && edges->start[row] < edges->end[row - 1]))
      return FALSE;
  return TRUE;
}

/* A file from before waits were stored has none of them, and the loader fills them in. */
static gboolean check_waits(const StsCapture *capture, const StsThread *thread) {
  return capture->has_waits ? sts_native_check_edges(&thread->edges, thread->edges.table.n_rows)
                            : !thread->edges.table.borrowed && !thread->runs.resource &&
                                  !thread->runs.wait_flags && capture->resources->len == 1;
}

static gboolean check_lone_switch(const StsCapture *capture, const StsCpuSlices *slices, guint32 row) {
  StsThreadId id = sts_cpu_slices_from(slices, row);

  if (!slices->is_switch[row] || id >= capture->threads->len)
    return FALSE;
  const StsRuns *runs = &sts_capture_thread(capture, id)->runs;
  return runs->table.n_rows > 0 && runs->start[runs->table.n_rows - 1] >= slices->time[row];
}

/* A switch has the slice that it ends before it, and a run that was switched out has one after it. */
static gboolean check_slices(const StsCapture *capture, const StsCore *core) {
  const StsCpuSlices *slices = &core->slices;

  for (guint32 row = 0; row < slices->table.n_rows; row++) {
    if (slices->is_switch[row] && row == 0)
      return FALSE;
    if (sts_cpu_slices_is_lone(slices, row) && !check_lone_switch(capture, slices, row))
      return FALSE;
    if (!sts_is_thread(slices->thread[row]))
      continue;
    const StsRuns *runs = &sts_capture_thread(capture, slices->thread[row])->runs;
    guint32 run = slices->run[row];
    if (run >= runs->table.n_rows)
      return FALSE;
    if (row > 0 && row + 1 < slices->table.n_rows)
      continue;
    /* A run that began on no known core leads to no slice. */
    guint8 flags = runs->core[run] == STS_NO_CORE ? 0 : runs->flags[run];
    if ((flags & STS_RUN_SWITCHED_IN && row == 0) ||
        (flags & STS_RUN_SWITCHED_OUT && row + 1 == slices->table.n_rows))
      return FALSE;
  }
  return is_sorted(slices->time, slices->table.n_rows);
}

static gboolean check_items(const StsItems *items) {
  for (guint32 row = 0; row < items->table.n_rows; row++) {
    StsRange range = sts_items_range(items, row);
    if (range.end < range.start || items->flags[row] & STS_ITEM_DROPPED ||
        (items->flags[row] & STS_ITEM_INSTANT && range.end != range.start) ||
        (row > 0 && range.start == items->start[row - 1] && range.end > items->end[row - 1]))
      return FALSE;
  }
  return is_sorted(items->start, items->table.n_rows);
}

static gboolean check_tasks(const StsThread *thread) {
  const StsItems *tasks = &thread->tasks;

  for (guint32 row = 0; row < tasks->table.n_rows; row++)
    if (tasks->flags[row] & ~STS_ITEM_OPEN || (row > 0 && tasks->start[row] < tasks->end[row - 1]))
      return FALSE;
  return check_items(tasks);
}

gboolean sts_native_check_counter(const StsCounter *counter) {
  for (guint32 row = 0; row < counter->table.n_rows; row++)
    if (!(fabs(counter->value[row]) <= G_MAXDOUBLE / 2))
      return FALSE;
  return is_sorted(counter->time, counter->table.n_rows);
}

/* Whether it has what its kind has. */
static gboolean check_track(const StsCapture *capture, const StsTrack *track) {
  guint32 n_items = track->items.table.n_rows, n_values = track->counter.table.n_rows;

  if (track->channel.kind == STS_CHANNEL_THREAD || track->channel.kind == STS_CHANNEL_CORE)
    return FALSE;
  if (n_items == 0 && n_values == 0)
    return TRUE;
  if (track->channel.kind == STS_CHANNEL_MARKER)
    return sts_is_thread(track->thread) && (n_items == 0 || n_values == 0);
  /* Without a column of issuers, each is thread 0. */
  return n_values == 0 && (track->items.issuer || capture->threads->len > 0);
}

gboolean sts_native_check_stacks(const StsStacks *stacks) {
  g_autofree guint32 *depths = g_new0(guint32, stacks->table.n_rows);

  for (StsStackId id = 1; id < stacks->table.n_rows; id++) {
    if (stacks->parent[id] >= id || stacks->frame[id] >= stacks->frames->len)
      return FALSE;
    depths[id] = depths[stacks->parent[id]] + 1;
    if (depths[id] > 2 * STS_MAX_STACK_DEPTH)
      return FALSE;
  }
  return stacks->table.n_rows > 0 && stacks->parent[0] == STS_NO_STACK &&
         stacks->frame[0] < stacks->frames->len;
}

static gboolean check_flow_end(const StsCapture *capture, StsFlowEnd end) {
  if (end.track >= capture->tracks->len || end.time < capture->range.start || end.time > capture->range.end)
    return FALSE;
  const StsTrack *track = sts_capture_track(capture, end.track);
  return end.row < track->items.table.n_rows &&
         (track->channel.kind == STS_CHANNEL_MARKER || track->channel.kind == STS_CHANNEL_GPU);
}

/* Each sample of a thread is expected at the next place of that thread's list. */
static gboolean check_sample_lists(const StsCapture *capture) {
  const StsSamples *samples = &capture->samples;
  g_autofree guint32 *n_seen = g_new0(guint32, capture->threads->len + 1);

  for (guint32 row = 0; row < samples->table.n_rows; row++) {
    StsThreadId id = samples->thread[row];
    if (!sts_is_thread(id))
      continue;
    const StsRowIndex *list = &sts_capture_thread(capture, id)->samples;
    if (list->table.borrowed && (n_seen[id] == list->table.n_rows || list->row[n_seen[id]++] != row))
      return FALSE;
  }
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (n_seen[id] != sts_capture_thread(capture, id)->samples.table.n_rows)
      return FALSE;
  return TRUE;
}

static gboolean check_flows(const StsCapture *capture) {
  const StsFlows *flows = &capture->flows;

  for (guint32 row = 0; row < flows->table.n_rows; row++)
    if (!check_flow_end(capture, flows->from[row]) || !check_flow_end(capture, flows->to[row]) ||
        flows->to[row].time < flows->from[row].time ||
        (row > 0 && flows->from[row].time < flows->from[row - 1].time))
      return FALSE;
  return TRUE;
}

/* Each of the owner's cells is within its bounds by now. Those of other owners need not be. */
static const char *find_flawed_table(const StsCapture *capture, StsOwner owner, guint32 index) {
  if (owner == STS_OWNER_CORE)
    return check_slices(capture, sts_capture_core(capture, index)) ? NULL : "turns";
  if (owner == STS_OWNER_TRACK) {
    const StsTrack *track = sts_capture_track(capture, index);
    return check_items(&track->items) && sts_native_check_counter(&track->counter) ? NULL : "tracks";
  }
  if (owner == STS_OWNER_THREAD) {
    const StsThread *thread = sts_capture_thread(capture, index);
    return !sts_native_check_runs(thread, 0, thread->runs.table.n_rows) ? "runs"
           : !check_waits(capture, thread)                              ? "edges"
           : !check_items(&thread->file_operations)                     ? "operations"
           : !check_tasks(thread)                                       ? "tasks"
                                                                        : NULL;
  }
  return !check_flows(capture)                                              ? "flows"
         : !is_sorted(capture->samples.time, capture->samples.table.n_rows) ? "samples"
         : !check_sample_lists(capture)                                     ? "thread_samples"
         : !sts_native_check_stacks(&capture->stacks)                       ? "stacks"
                                                                            : NULL;
}

static char *find_owners_flaw(const Checker *self, StsOwner owner, guint32 index) {
  char *flaw = NULL;

  for (const StsNativeGroup *group = sts_native_tables; !flaw && group->name; group++)
    if (group->owner == owner)
      flaw = find_flawed_field(self, group, TRUE, index);
  return flaw ? flaw : g_strdup(find_flawed_table(self->capture, owner, index));
}

/* A look at each owner of tables, on all cores. One owner's columns mostly stay in the cache between checks.
 */
typedef struct {
  const Checker *checker;
  char *(*find)(const Checker *checker, StsOwner owner, guint32 index);
  StsOwner owner;
  char *flaw; /* the first */
} Search;

static void search_part(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Search *self = data;
  char **flaw = part;

  for (guint32 i = first; i < end && !*flaw && sts_query_context_check(self->checker->context, NULL); i++)
    *flaw = self->find(self->checker, self->owner, i);
}

static void keep_first_flaw(gpointer part, gpointer data) {
  g_autofree char *flaw = *(char **)part;
  Search *self = data;

  if (!self->flaw)
    self->flaw = g_steal_pointer(&flaw);
}

static char *search_owners(Search self) {
  static const StsMapMerge how = {sizeof(char *), search_part, keep_first_flaw};
  static const StsOwner owners[] = {STS_OWNER_THREAD, STS_OWNER_CORE, STS_OWNER_TRACK, STS_OWNER_CAPTURE};
  const StsCapture *capture = self.checker->capture;

  for (gsize i = 0; i < G_N_ELEMENTS(owners) && !self.flaw; i++) {
    self.owner = owners[i];
    sts_query_context_map(self.checker->context, sts_native_count(capture, self.owner),
                          capture->counts.events, 0.25, &how, &self);
  }
  return self.flaw;
}

/* Totals over all threads and cores must fit in 63 bits. */
static gboolean check_extent(const StsCapture *capture) {
  StsRange range = capture->range;

  return range.start >= 0 && range.start <= range.end && range.end < STS_TIME_LIMIT &&
         range.end - range.start <=
             STS_TIME_LIMIT / (1 + (gint64)capture->threads->len + capture->cores->len);
}

static gboolean check_main_threads(const StsCapture *capture) {
  for (guint i = 0; i < capture->processes->len; i++) {
    StsThreadId main_thread = sts_capture_process(capture, i)->main_thread;
    if (!sts_is_thread(main_thread) && main_thread != STS_NO_THREAD)
      return FALSE;
  }
  return TRUE;
}

char *sts_native_find_flawed_objects(const StsCapture *capture) {
  char *flaw = check_extent(capture) ? NULL : g_strdup("capture");

  for (const StsNativeGroup *group = sts_native_objects; group->name; group++)
    for (guint32 i = 0; !flaw && i < sts_native_count(capture, group->owner); i++)
      flaw = find_flawed_field(&(Checker){capture}, group, FALSE, i);
  for (guint32 i = 0; !flaw && i < capture->tracks->len; i++)
    flaw = check_track(capture, sts_capture_track(capture, i)) ? NULL : g_strdup("tracks");
  return flaw || check_main_threads(capture) ? flaw : g_strdup("processes");
}

char *sts_native_find_flawed_tables(const StsCapture *capture, StsQueryContext *context) {
  g_autofree guint8 *list_starts = g_malloc0(capture->arguments.size / 8 + 1);
  Checker self = {capture, context, list_starts};

  return check_arguments(&self) ? search_owners((Search){&self, find_owners_flaw}) : g_strdup("arguments");
}

static const char *find_wrong_thread_summary(const StsThread *thread) {
  if (thread->runs.table.summaries_borrowed && !sts_thread_check_blocks(thread))
    return "runs.block_sums";
  if (thread->file_operations.table.summaries_borrowed && !sts_items_check_levels(&thread->file_operations))
    return "operations.by_level";
  if (thread->tasks.table.summaries_borrowed && !sts_items_check_levels(&thread->tasks))
    return "tasks.by_level";
  return NULL;
}

static const char *find_wrong_core_summary(const StsCore *core) {
  return core->slices.table.summaries_borrowed && !sts_core_check_blocks(core) ? "turns.block_sums" : NULL;
}

static const char *find_wrong_track_summary(const StsTrack *track) {
  const StsCounter *counter = &track->counter;

  if (track->items.table.summaries_borrowed && !sts_items_check_levels(&track->items))
    return "items.by_level";
  if (!counter->table.summaries_borrowed)
    return NULL;
  return !sts_peaks_check(&counter->highest)  ? "counters.highest"
         : !sts_peaks_check(&counter->lowest) ? "counters.lowest"
                                              : NULL;
}

static const char *find_wrong_flow_index(const StsFlows *flows) {
  if (!flows->table.summaries_borrowed)
    return NULL;
  return !sts_flows_check_order(flows, flows->from, flows->by_source) ? "flows.source_order"
         : !sts_flows_check_order(flows, flows->to, flows->by_target) ? "flows.target_order"
                                                                      : NULL;
}

static char *find_owners_wrong_summary(const Checker *self, StsOwner owner, guint32 index) {
  gconstpointer object = sts_native_get(self->capture, owner, index);

  return g_strdup(owner == STS_OWNER_THREAD  ? find_wrong_thread_summary(object)
                  : owner == STS_OWNER_CORE  ? find_wrong_core_summary(object)
                  : owner == STS_OWNER_TRACK ? find_wrong_track_summary(object)
                                             : find_wrong_flow_index(&self->capture->flows));
}

char *sts_native_find_wrong_summary(const StsCapture *capture, StsQueryContext *context) {
  return search_owners((Search){&(Checker){capture, context}, find_owners_wrong_summary});
}

/* Another processor may round otherwise. */
gboolean sts_native_check_overview(const StsCapture *capture, const StsOverview *stored) {
  g_autofree StsOverview *right = sts_overview_new(capture, capture->target);
  gboolean is_right = stored->is_cpu_use == right->is_cpu_use;

  for (guint bin = 0; bin < STS_OVERVIEW_BINS; bin++)
    is_right &= fabsf(stored->all[bin] - right->all[bin]) < 1e-4F &&
                fabsf(stored->target[bin] - right->target[bin]) < 1e-4F;
  return is_right;
}
