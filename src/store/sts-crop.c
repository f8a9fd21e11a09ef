#include "sts-crop.h"

#include <glib/gi18n.h>

#include "sts-adopt.h"
#include "sts-element.h"
#include "sts-native-layout.h"
#include "sts-program.h"

typedef struct {
  const StsCapture *whole;
  StsCapture *part;
  StsRange range;
  StsThreadId *thread_ids; /* the whole's → the part's */
  guint32 *track_ids;      /* likewise, or STS_NO_ROW */
  guint32 *first_runs;     /* for each of the whole's threads, the row that becomes row 0 */
  StsIdMap item_rows;      /* the whole's track and row → the part's row; only where there are flows */
} Crop;

static void copy_row(StsTable *to, const StsTable *from, guint32 from_row) {
  guint32 row = sts_table_append(to);

  for (const StsColumn *column = to->schema; column->width; column++) {
    const guint8 *cells = *sts_native_get_column(from, column->offset);
    guint8 **copies = sts_native_get_column(to, column->offset);
    if (!cells)
      continue;
    if (!*copies)
      *copies = sts_cells_new0(to->capacity, column->width);
    memcpy(*copies + (gsize)row * column->width, cells + (gsize)from_row * column->width, column->width);
  }
}

static StsThreadId map_thread(const Crop *self, StsThreadId id) {
  return sts_is_thread(id) ? self->thread_ids[id] : id;
}

static StsTime clamp_time(const Crop *self, StsTime time) {
  return CLAMP(time, self->part->range.start, self->part->range.end);
}

static StsRange clamp_range(const Crop *self, StsRange range) {
  return (StsRange){clamp_time(self, range.start), clamp_time(self, range.end)};
}

/* Whether any of the gap after a run, or the switch that begins it, lies in the range. */
static gboolean keeps_gap(const Crop *self, const StsThread *whole, guint32 row) {
  StsRange stall = sts_thread_stall(whole, row);

  return stall.start < self->range.end && stall.end >= self->range.start;
}

/* Every sparse column is about the gap. */
static void forget_gap(StsRuns *runs, guint32 row) {
  for (const StsColumn *column = runs->table.schema; column->width; column++) {
    guint8 *cells = *sts_native_get_column(&runs->table, column->offset);
    if (cells && column->sparse)
      memset(cells + (gsize)row * column->width, 0, column->width);
  }
  runs->flags[row] &= STS_RUN_SWITCHED_IN;
  runs->readied[row] = STS_NO_TIME;
  runs->readier[row] = STS_NO_THREAD;
}

/* A wake-up after the range keeps its time, unless it comes from a run across the end, and so moves with the
 * end of that run. */
static StsTime crop_wake_time(const Crop *self, StsThreadId readier, StsTime time) {
  if (time < self->range.end)
    return clamp_time(self, time);
  if (!sts_is_thread(readier))
    return time;
  const StsThread *thread = sts_capture_thread(self->whole, readier);
  guint32 run = sts_thread_find_run(thread, self->range.end - 1);
  return run != STS_NO_ROW && time <= thread->runs.end[run] ? self->range.end : time;
}

static void crop_run(Crop *self, const StsThread *whole, guint32 whole_row, StsRuns *runs) {
  StsRange stall = sts_thread_stall(whole, whole_row);
  guint32 row = runs->table.n_rows;

  copy_row(&runs->table, &whole->runs.table, whole_row);
  if (runs->start[row] < self->range.start)
    runs->flags[row] &= ~STS_RUN_SWITCHED_IN;
  if (runs->end[row] < self->range.start)
    runs->flags[row] &= ~STS_RUN_SWITCHED_OUT;
  self->part->counts.wakeups += runs->readier[row] != STS_NO_THREAD &&
                                runs->readied[row] >= self->range.start &&
                                runs->readied[row] < self->range.end;
  if (!keeps_gap(self, whole, whole_row))
    forget_gap(runs, row);
  if (runs->lost)
    runs->lost[row] = clamp_time(self, stall.end + runs->lost[row]) - clamp_time(self, stall.end);
  self->part->counts.context_switches +=
      runs->core[row] == STS_NO_CORE && runs->flags[row] & STS_RUN_SWITCHED_OUT;
  if (runs->readied[row] != STS_NO_TIME)
    runs->readied[row] = crop_wake_time(self, runs->readier[row], runs->readied[row]);
  runs->start[row] = clamp_time(self, runs->start[row]);
  runs->end[row] = clamp_time(self, runs->end[row]);
  runs->readier[row] = map_thread(self, runs->readier[row]);
}

/* The run before the range stays, with no length if it has ended, since its row holds the stall after it. */
static void find_runs(const Crop *self, const StsThread *whole, guint32 *first, guint32 *end) {
  *first = sts_times_search(whole->runs.start, 0, whole->runs.table.n_rows, self->range.start);
  *end = sts_times_search(whole->runs.start, *first, whole->runs.table.n_rows, self->range.end);
  *first -= *first > 0;
}

static void crop_runs(Crop *self, const StsThread *whole, StsThread *thread) {
  guint32 first, end;

  find_runs(self, whole, &first, &end);
  self->first_runs[whole->channel.index] = first;
  for (guint32 row = first; row < end; row++)
    crop_run(self, whole, row, &thread->runs);
  if (first < end && keeps_gap(self, whole, end - 1))
    thread->beyond.next_core = sts_thread_next_core(whole, end - 1);
}

static void crop_edges(const Crop *self, const StsEdges *whole, StsEdges *edges) {
  for (guint32 row = sts_edges_search(whole, self->range.start);
       row < whole->table.n_rows && whole->start[row] < self->range.end; row++)
    sts_edges_add(edges, clamp_range(self, (StsRange){whole->start[row], whole->end[row]}),
                  map_thread(self, whole->holder[row]), whole->resource[row], whole->is_inferred[row]);
}

/* The part of its run that is nearest to the sample at @place in the thread's list, if that run has @time. */
static StsRange find_reach(const StsCapture *capture, const StsThread *thread, guint32 place, StsTime time) {
  const StsTime *times = capture->samples.time;
  const guint32 *rows = thread->samples.row;
  guint32 run = sts_thread_find_run(thread, time);

  if (run == STS_NO_ROW || place >= thread->samples.table.n_rows)
    return (StsRange){0};
  StsRange reach = sts_thread_run(thread, run);
  StsTime at = times[rows[place]];
  if (at < reach.start || at >= reach.end)
    return (StsRange){0};
  if (place > 0 && times[rows[place - 1]] >= reach.start)
    reach.start = times[rows[place - 1]] + (at - times[rows[place - 1]]) / 2;
  if (place + 1 < thread->samples.table.n_rows && times[rows[place + 1]] < reach.end)
    reach.end = at + (times[rows[place + 1]] - at) / 2;
  return reach;
}

/* The whole may itself be a range, whose own head and tail then come first. */
static void keep_edge_samples(const Crop *self, const StsThread *whole, StsBeyond *beyond) {
  const StsCapture *capture = self->whole;
  StsRange range = self->part->range;
  StsRange head = {capture->range.start, capture->range.start + whole->beyond.head_length};
  StsRange tail = {capture->range.end - whole->beyond.tail_length, capture->range.end};
  StsRange between = sts_range_intersect(range, (StsRange){head.end, tail.start});
  guint32 before = sts_capture_search_samples(capture, whole, self->range.start) - 1;
  guint32 after = sts_capture_search_samples(capture, whole, self->range.end);

  if ((beyond->head_length = sts_range_overlap(head, range)) > 0)
    beyond->head_stack = whole->beyond.head_stack;
  else if ((beyond->head_length =
                sts_range_overlap(find_reach(capture, whole, before, range.start), between)) > 0)
    beyond->head_stack = capture->samples.stack[whole->samples.row[before]];
  if ((beyond->tail_length = sts_range_overlap(tail, range)) > 0)
    beyond->tail_stack = whole->beyond.tail_stack;
  else if ((beyond->tail_length =
                sts_range_overlap(find_reach(capture, whole, after, range.end - 1), between)) > 0)
    beyond->tail_stack = capture->samples.stack[whole->samples.row[after]];
}

typedef struct {
  StsRange range;
  guint32 row;
} KeptItem;

static int compare_kept(gconstpointer left, gconstpointer right) {
  StsRange a = ((const KeptItem *)left)->range, b = ((const KeptItem *)right)->range;

  return a.start != b.start ? (a.start > b.start) - (a.start < b.start) : (a.end < b.end) - (a.end > b.end);
}

/* @track is STS_NO_ROW for file operations and tasks. */
static void crop_items(Crop *self, const StsItems *whole, StsItems *items, guint32 track) {
  g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(KeptItem));
  gboolean has_issuers =
      track != STS_NO_ROW && sts_capture_track(self->whole, track)->channel.kind != STS_CHANNEL_MARKER;

  for (guint32 row = sts_items_search(whole, self->range.start);
       row < whole->table.n_rows && whole->start[row] < self->range.end; row++)
    if (sts_range_meets(self->range, sts_items_range(whole, row)))
      g_array_append_vals(kept, &(KeptItem){clamp_range(self, sts_items_range(whole, row)), row}, 1);
  g_array_sort(kept, compare_kept);

  for (guint32 row = 0; row < kept->len; row++) {
    const KeptItem *item = &g_array_index(kept, KeptItem, row);
    copy_row(&items->table, &whole->table, item->row);
    if (items->end[row] > item->range.end)
      items->flags[row] |= STS_ITEM_OPEN;
    /* How its thread's time fell on either side of the edge is not known. */
    if (!sts_range_equal(sts_items_range(items, row), item->range))
      items->flags[row] &= ~STS_ITEM_HAS_THREAD_TIME;
    if (items->start[row] < item->range.start)
      items->flags[row] &= ~STS_ITEM_HAS_QUEUED;
    if (track != STS_NO_ROW && !has_issuers)
      STS_SPARSE_SET(items, cut_off, row,
                     STS_SPARSE_GET(whole, cut_off, item->row) + item->range.start - items->start[row]);
    items->start[row] = item->range.start;
    items->end[row] = item->range.end;
    if (has_issuers)
      STS_SPARSE_SET(items, issuer, row, map_thread(self, STS_SPARSE_GET(whole, issuer, item->row)));
    if (track != STS_NO_ROW && self->whole->flows.table.n_rows > 0)
      sts_id_map_set(&self->item_rows, sts_id_pair(track, item->row), row);
  }
}

static gboolean has_rows_in_range(const Crop *self, const StsTrack *track) {
  for (guint32 row = sts_items_search(&track->items, self->range.start);
       row < track->items.table.n_rows && track->items.start[row] < self->range.end; row++)
    if (sts_range_meets(self->range, sts_items_range(&track->items, row)))
      return TRUE;
  return track->counter.table.n_rows > 0 && track->counter.time[0] < self->range.end;
}

static void choose_tracks(Crop *self) {
  for (guint i = 0, n_kept = 0; i < self->whole->tracks->len; i++)
    self->track_ids[i] = has_rows_in_range(self, sts_capture_track(self->whole, i)) ? n_kept++ : STS_NO_ROW;
}

/* A thread stays if it is alive in the range, owns a track that stays, or is waited for there. */
static void choose_threads(Crop *self) {
  const StsCapture *whole = self->whole;
  g_autofree gboolean *is_used = g_new0(gboolean, whole->threads->len);
  g_autofree guint8 *in_program = sts_program_mark_threads(whole, whole->target);

  for (guint i = 0; i < whole->tracks->len; i++)
    if (self->track_ids[i] != STS_NO_ROW && sts_is_thread(sts_capture_track(whole, i)->thread))
      is_used[sts_capture_track(whole, i)->thread] = TRUE;
  for (StsThreadId id = 0; id < whole->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(whole, id);
    guint32 row, end;
    for (find_runs(self, thread, &row, &end); row < end; row++)
      if (sts_is_thread(thread->runs.readier[row]) && keeps_gap(self, thread, row))
        is_used[thread->runs.readier[row]] = TRUE;
    for (row = sts_edges_search(&thread->edges, self->range.start);
         row < thread->edges.table.n_rows && thread->edges.start[row] < self->range.end; row++)
      if (sts_is_thread(thread->edges.holder[row]))
        is_used[thread->edges.holder[row]] = TRUE;
  }
  /* Until a thread is born, its creator stands in for it. Without a process, only that ties it to the
   * program. */
  for (StsThreadId id = whole->threads->len; id-- > 0;) {
    const StsThread *thread = sts_capture_thread(whole, id);
    gboolean is_alive = thread->lifetime.start < self->range.end && thread->lifetime.end >= self->range.start;
    if (sts_is_thread(thread->creator) && (is_used[id] || is_alive) &&
        (thread->lifetime.start > self->range.start ||
         (whole->target != STS_NO_PROCESS && thread->process == STS_NO_PROCESS && in_program[id])))
      is_used[thread->creator] = TRUE;
  }
  for (StsThreadId id = 0; id < whole->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(whole, id);
    gboolean is_alive = thread->lifetime.start < self->range.end && thread->lifetime.end >= self->range.start;
    self->thread_ids[id] = is_alive || is_used[id]
                               ? sts_capture_add_thread(self->part, thread->tid)->channel.index
                               : STS_NO_THREAD;
  }
}

/* Its number in the part. A process stays with its ancestors, even if they have no thread there. */
static guint32 keep_process(Crop *self, StsIdMap *numbers, guint32 index) {
  for (guint32 at = index;
       at != STS_NO_PROCESS && sts_id_map_number(numbers, at) == self->part->processes->len;) {
    StsProcess process = *sts_capture_process(self->whole, at);

    process.main_thread = map_thread(self, process.main_thread);
    g_array_append_val(self->part->processes, process);
    at = process.parent;
  }
  return index == STS_NO_PROCESS ? index : sts_id_map_get(numbers, index);
}

static void crop_threads(Crop *self) {
  g_auto(StsIdMap) processes = {0};

  for (StsThreadId id = 0; id < self->whole->threads->len; id++) {
    const StsThread *whole = sts_capture_thread(self->whole, id);
    if (!sts_is_thread(self->thread_ids[id]))
      continue;
    StsThread *thread = sts_capture_thread(self->part, self->thread_ids[id]);
    thread->channel.name = whole->channel.name;
    thread->pid = whole->pid;
    thread->inner_tid = whole->inner_tid;
    thread->inner_pid = whole->inner_pid;
    thread->cgroup = whole->cgroup;
    thread->kind = whole->kind;
    thread->start_function = whole->start_function;
    thread->lifetime = clamp_range(self, whole->lifetime);
    thread->creator = map_thread(self, whole->creator);
    crop_runs(self, whole, thread);
    crop_edges(self, &whole->edges, &thread->edges);
    keep_edge_samples(self, whole, &thread->beyond);
    crop_items(self, &whole->file_operations, &thread->file_operations, STS_NO_ROW);
    crop_items(self, &whole->tasks, &thread->tasks, STS_NO_ROW);
    thread->is_housekeeper = whole->is_housekeeper;
    thread->is_interactive = whole->is_interactive;
    thread->process = keep_process(self, &processes, whole->process);
  }
  for (guint32 i = 0; i < self->part->processes->len; i++) {
    StsProcess *process = sts_capture_process(self->part, i);
    process->parent = sts_id_map_get(&processes, process->parent);
  }
  self->part->target = sts_id_map_get(&processes, self->whole->target);
}

/* Loading does not compare the time of a slice with that of its run. Where a file has them disagree, the cut
 * can fall between the two, and neither may then lead to a row that is gone. */
static void untie_cut_slice(StsCapture *part, StsCpuSlices *slices, guint32 row) {
  StsRuns *runs = &sts_capture_thread(part, slices->thread[row])->runs;
  guint32 run = slices->run[row];

  if (run >= runs->table.n_rows) {
    slices->thread[row] = STS_NO_THREAD;
    slices->run[row] = 0;
  } else if (runs->core[run] != STS_NO_CORE) {
    if (row == 0)
      runs->flags[run] &= ~STS_RUN_SWITCHED_IN;
    if (row + 1 == slices->table.n_rows)
      runs->flags[run] &= ~STS_RUN_SWITCHED_OUT;
  }
}

static void crop_slice(Crop *self, const StsCpuSlices *whole, guint32 whole_row, StsElement run,
                       StsCpuSlices *slices) {
  guint32 row = slices->table.n_rows;

  copy_row(&slices->table, &whole->table, whole_row);
  slices->is_switch[row] &= slices->time[row] >= self->range.start;
  slices->time[row] = clamp_time(self, slices->time[row]);
  slices->thread[row] = map_thread(self, run.owner);
  slices->run[row] = sts_is_thread(slices->thread[row]) ? run.row - self->first_runs[run.owner] : 0;
  self->part->counts.context_switches += slices->is_switch[row];
}

/* It is spelt out, since the cut can give an earlier run the same start. */
static void crop_lone_switch(Crop *self, const StsCore *whole, guint32 row, StsCore *core) {
  StsTime time = whole->slices.time[row];

  if (time >= self->range.start) {
    StsElement run =
        sts_switch_get_ended_run(self->whole, (StsElement){STS_ELEMENT_SWITCH, whole->channel.index, row});
    StsThreadId thread = map_thread(self, run.owner);
    sts_core_add_slice(core, time, thread, sts_is_thread(thread) ? run.row - self->first_runs[run.owner] : 0);
    crop_slice(self, &whole->slices, row, (StsElement){.owner = STS_IDLE}, &core->slices);
  }
  sts_core_add_slice(core, clamp_time(self, time), STS_NO_THREAD, 0);
}

static void crop_core(Crop *self, const StsCore *whole_core, StsCore *core) {
  const StsCpuSlices *whole = &whole_core->slices;
  StsCpuSlices *slices = &core->slices;
  guint32 first = sts_times_search(whole->time, 0, whole->table.n_rows, self->range.start);

  for (guint32 row = first - (first > 0); row < whole->table.n_rows && whole->time[row] < self->range.end;
       row++) {
    if (sts_cpu_slices_is_lone(whole, row))
      crop_lone_switch(self, whole_core, row, core);
    else
      crop_slice(self, whole, row, (StsElement){STS_ELEMENT_RUN, whole->thread[row], whole->run[row]},
                 slices);
  }
  for (guint32 row = 0; row < slices->table.n_rows; row++)
    if (sts_is_thread(slices->thread[row]))
      untie_cut_slice(self->part, slices, row);
}

/* The value that holds when the range starts comes from before it. */
static void crop_counter(Crop *self, const StsCounter *whole, StsTrack *track) {
  guint32 row = sts_times_search(whole->time, 0, whole->table.n_rows, self->range.start);

  row -= row > 0 && (row == whole->table.n_rows || whole->time[row] > self->range.start);
  for (; row < whole->table.n_rows && whole->time[row] < self->range.end; row++)
    sts_track_add_value(track, clamp_time(self, whole->time[row]), whole->value[row]);
}

static void crop_track(Crop *self, const StsTrack *whole) {
  StsTrack *track = sts_capture_add_track(self->part, whole->channel.kind, "");

  track->channel.name = whole->channel.name;
  track->thread = map_thread(self, whole->thread);
  track->provider = whole->provider;
  track->series = whole->series;
  crop_items(self, &whole->items, &track->items, whole->channel.index);
  crop_counter(self, &whole->counter, track);
}

static void crop_samples(Crop *self) {
  const StsSamples *whole = &self->whole->samples;

  for (guint32 row = sts_times_search(whole->time, 0, whole->table.n_rows, self->range.start);
       row < whole->table.n_rows && whole->time[row] < self->range.end; row++)
    sts_capture_add_sample(self->part, whole->time[row], map_thread(self, whole->thread[row]),
                           whole->stack[row], whole->core[row]);
}

static gboolean map_flow_end(const Crop *self, StsFlowEnd *end) {
  end->row = sts_id_map_get(&self->item_rows, sts_id_pair(end->track, end->row));
  end->track = self->track_ids[end->track];
  return end->row != STS_NO_ID && end->time >= self->range.start && end->time < self->range.end;
}

static void crop_flows(Crop *self) {
  const StsFlows *whole = &self->whole->flows;

  for (guint32 row = 0; row < whole->table.n_rows; row++) {
    StsFlowEnd from = whole->from[row], to = whole->to[row];
    if (map_flow_end(self, &from) && map_flow_end(self, &to))
      sts_capture_add_flow(self->part, from, to);
  }
}

static void crop_warnings(Crop *self) {
  const GPtrArray *all = self->whole->warnings;
  GPtrArray *kept = self->part->warnings;
  const char *notices[] = {_("This is a range of a longer capture. What crosses its edges is shortened."),
                           _("This is a range of a longer capture. What crosses its edges is shortened, "
                             "and the other warnings are about the whole."),
                           NULL};
  guint n_withheld = 0;

  for (guint i = 0; i < all->len; i++) {
    if (g_strv_contains(notices, all->pdata[i]))
      continue;
    if (sts_adopt_is_telling(self->part, self->whole, all->pdata[i]))
      n_withheld++;
    else
      g_ptr_array_add(kept, g_strdup(all->pdata[i]));
  }
  if (n_withheld > 0)
    g_ptr_array_add(
        kept, g_strdup_printf(
                  ngettext("%u warning was left out, since it may name something outside the range.",
                           "%u warnings were left out, since they may name something outside the range.",
                           n_withheld),
                  n_withheld));
  g_ptr_array_insert(kept, 0, g_strdup(notices[kept->len > 0]));
}

void sts_crop_count_events(StsCapture *part) {
  StsCounts *counts = &part->counts;

  counts->events = counts->context_switches + counts->wakeups + counts->samples + counts->markers +
                   counts->counter_values + counts->file_operations + counts->disk_requests +
                   counts->gpu_packets;
}

StsCapture *sts_crop(const StsCapture *whole, StsRange range) {
  g_autofree StsThreadId *thread_ids = g_new(StsThreadId, whole->threads->len);
  g_autofree guint32 *first_runs = g_new0(guint32, whole->threads->len);
  g_autofree guint32 *track_ids = g_new(guint32, whole->tracks->len);
  StsCapture *part = sts_capture_new();
  Crop self = {whole, part, range, thread_ids, track_ids, first_runs};

  part->range = sts_range_intersect(range, whole->range);
  part->format = whole->format;
  part->has_waits = TRUE;
  part->has_goroutines = whole->has_goroutines;
  part->is_cut_from_schedule = sts_capture_has_scheduling(whole);
  choose_tracks(&self);
  choose_threads(&self);
  crop_threads(&self);
  sts_capture_ensure_cores(part, whole->cores->len);
  for (guint i = 0; i < whole->cores->len; i++)
    crop_core(&self, sts_capture_core(whole, i), sts_capture_core(part, i));
  for (guint i = 0; i < whole->tracks->len; i++)
    if (track_ids[i] != STS_NO_ROW)
      crop_track(&self, sts_capture_track(whole, i));
  crop_samples(&self);
  crop_flows(&self);
  sts_id_map_clear(&self.item_rows);
  sts_adopt(part, whole);
  sts_native_seal(part);
  sts_crop_count_events(part);
  crop_warnings(&self);
  return part;
}
