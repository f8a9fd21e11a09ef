#include "sts-crop.h"

#include <glib/gi18n.h>

#include "sts-native-layout.h"

typedef struct {
  const StsCapture *whole;
  StsCapture *part;
  StsRange range;
  StsThreadId *thread_ids; /* the whole's → the part's */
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

static void crop_run(Crop *self, const StsThread *whole, guint32 whole_row, StsRuns *runs) {
  StsRange stall = sts_thread_stall(whole, whole_row);
  guint32 row = runs->table.n_rows;

  copy_row(&runs->table, &whole->runs.table, whole_row);
  if (runs->start[row] < self->range.start)
    runs->flags[row] &= ~STS_RUN_SWITCHED_IN;
  if (runs->end[row] < self->range.start || runs->end[row] >= self->range.end)
    runs->flags[row] &= ~STS_RUN_SWITCHED_OUT;
  if (runs->end[row] >= self->range.end || stall.end < self->range.start)
    runs->flags[row] &= ~STS_RUN_STALLS;
  if (runs->readied[row] >= self->range.end) {
    runs->readied[row] = STS_NO_TIME;
    runs->readier[row] = STS_NO_THREAD;
    runs->flags[row] &= ~STS_RUN_WOKEN;
    STS_SPARSE_SET(runs, readier_stack, row, STS_NO_STACK);
  }
  if (runs->lost)
    runs->lost[row] = clamp_time(self, stall.end + runs->lost[row]) - clamp_time(self, stall.end);
  self->part->counts.wakeups +=
      runs->readier[row] != STS_NO_THREAD && runs->readied[row] >= self->range.start;
  self->part->counts.context_switches +=
      runs->core[row] == STS_NO_CORE && runs->flags[row] & STS_RUN_SWITCHED_OUT;
  if (runs->readied[row] != STS_NO_TIME)
    runs->readied[row] = clamp_time(self, runs->readied[row]);
  runs->start[row] = clamp_time(self, runs->start[row]);
  runs->end[row] = clamp_time(self, runs->end[row]);
  runs->readier[row] = map_thread(self, runs->readier[row]);
}

/* The run before the range stays, with no length if it has ended, since its row holds the stall after it. */
static void crop_runs(Crop *self, const StsThread *whole, StsThread *thread) {
  guint32 n_runs = whole->runs.table.n_rows;
  guint32 first = sts_times_search(whole->runs.start, 0, n_runs, self->range.start);

  first -= first > 0;
  self->first_runs[whole->channel.index] = first;
  for (guint32 row = first; row < n_runs && whole->runs.start[row] < self->range.end; row++)
    crop_run(self, whole, row, &thread->runs);
}

typedef struct {
  StsRange range;
  guint32 row;
} KeptItem;

static int compare_kept(gconstpointer left, gconstpointer right) {
  StsRange a = ((const KeptItem *)left)->range, b = ((const KeptItem *)right)->range;

  return a.start != b.start ? (a.start > b.start) - (a.start < b.start) : (a.end < b.end) - (a.end > b.end);
}

/* @track is STS_NO_ROW for file operations. */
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
    items->start[row] = item->range.start;
    items->end[row] = item->range.end;
    if (has_issuers)
      STS_SPARSE_SET(items, issuer, row, map_thread(self, STS_SPARSE_GET(whole, issuer, item->row)));
    if (track != STS_NO_ROW && self->whole->flows.table.n_rows > 0)
      sts_id_map_set(&self->item_rows, sts_id_pair(track, item->row), row);
  }
}

/* A thread stays if it is alive in the range, or if a track that has something there is its own. */
static void choose_threads(Crop *self) {
  const StsCapture *whole = self->whole;
  g_autofree gboolean *has_markers = g_new0(gboolean, whole->threads->len);

  for (guint i = 0; i < whole->tracks->len; i++) {
    const StsTrack *track = sts_capture_track(whole, i);
    gboolean meets = track->counter.table.n_rows > 0 && track->counter.time[0] < self->range.end;
    for (guint32 row = sts_items_search(&track->items, self->range.start);
         !meets && row < track->items.table.n_rows && track->items.start[row] < self->range.end; row++)
      meets = sts_range_meets(self->range, sts_items_range(&track->items, row));
    if (meets && sts_is_thread(track->thread))
      has_markers[track->thread] = TRUE;
  }
  for (StsThreadId id = 0; id < whole->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(whole, id);
    gboolean is_alive = thread->lifetime.start < self->range.end && thread->lifetime.end >= self->range.start;
    self->thread_ids[id] = is_alive || has_markers[id]
                               ? sts_capture_add_thread(self->part, thread->tid)->channel.index
                               : STS_NO_THREAD;
  }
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
    thread->kind = whole->kind;
    thread->start_function = whole->start_function;
    thread->lifetime = clamp_range(self, whole->lifetime);
    crop_runs(self, whole, thread);
    crop_items(self, &whole->file_operations, &thread->file_operations, STS_NO_ROW);
    if (whole->process == STS_NO_PROCESS)
      continue;
    thread->process = sts_id_map_number(&processes, whole->process);
    if (thread->process == self->part->processes->len) {
      StsProcess process = *sts_capture_process(self->whole, whole->process);
      process.main_thread = map_thread(self, process.main_thread);
      g_array_append_val(self->part->processes, process);
    }
  }
  self->part->target = sts_id_map_get(&processes, self->whole->target);
}

/* Loading does not compare the time of a turn with that of its run. Where a file has them disagree, the cut
 * can fall between the two, and neither may then lead to a row that is gone. */
static void untie_cut_turn(StsCapture *part, StsTurns *turns, guint32 row) {
  StsRuns *runs = &sts_capture_thread(part, turns->thread[row])->runs;
  guint32 run = turns->run[row];

  if (run >= runs->table.n_rows) {
    turns->thread[row] = STS_NO_THREAD;
    turns->run[row] = 0;
  } else if (runs->core[run] != STS_NO_CORE) {
    if (row == 0)
      runs->flags[run] &= ~STS_RUN_SWITCHED_IN;
    if (row + 1 == turns->table.n_rows)
      runs->flags[run] &= ~STS_RUN_SWITCHED_OUT;
  }
}

static void crop_core(Crop *self, const StsTurns *whole, StsTurns *turns) {
  guint32 first = sts_times_search(whole->time, 0, whole->table.n_rows, self->range.start);

  first -= first > 0;
  for (guint32 row = 0; first + row < whole->table.n_rows && whole->time[first + row] < self->range.end;
       row++) {
    StsThreadId thread = whole->thread[first + row];
    copy_row(&turns->table, &whole->table, first + row);
    turns->is_switch[row] &= turns->time[row] >= self->range.start;
    turns->time[row] = clamp_time(self, turns->time[row]);
    turns->thread[row] = map_thread(self, thread);
    turns->run[row] = sts_is_thread(turns->thread[row]) ? turns->run[row] - self->first_runs[thread] : 0;
    self->part->counts.context_switches += turns->is_switch[row];
  }
  for (guint32 row = 0; row < turns->table.n_rows; row++)
    if (sts_is_thread(turns->thread[row]))
      untie_cut_turn(self->part, turns, row);
}

/* The value that holds when the range starts comes from before it. */
static void crop_counter(Crop *self, const StsCounter *whole, StsTrack *track) {
  guint32 row = sts_times_search(whole->time, 0, whole->table.n_rows, self->range.start);

  row -= row > 0 && (row == whole->table.n_rows || whole->time[row] > self->range.start);
  for (; row < whole->table.n_rows && whole->time[row] < self->range.end; row++)
    sts_track_add_value(track, clamp_time(self, whole->time[row]), whole->value[row]);
}

/* Every track keeps its number. One with nothing in it is no channel. */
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

StsCapture *sts_crop(const StsCapture *whole, StsRange range) {
  g_autofree StsThreadId *thread_ids = g_new(StsThreadId, whole->threads->len);
  g_autofree guint32 *first_runs = g_new0(guint32, whole->threads->len);
  StsCapture *part = sts_capture_new();
  Crop self = {whole, part, range, thread_ids, first_runs};

  part->range = sts_range_intersect(range, whole->range);
  choose_threads(&self);
  crop_threads(&self);
  sts_capture_ensure_cores(part, whole->cores->len);
  for (guint i = 0; i < whole->cores->len; i++)
    crop_core(&self, &sts_capture_core(whole, i)->turns, &sts_capture_core(part, i)->turns);
  for (guint i = 0; i < whole->tracks->len; i++)
    crop_track(&self, sts_capture_track(whole, i));
  crop_samples(&self);
  crop_flows(&self);
  sts_id_map_clear(&self.item_rows);
  sts_native_seal(part);

  g_ptr_array_add(
      part->warnings,
      g_strdup(whole->warnings->len == 0
                   ? _("This is a range of a longer capture. What crosses its edges is shortened.")
                   : _("This is a range of a longer capture. What crosses its edges is shortened, "
                       "and the other warnings are about the whole.")));
  g_ptr_array_extend(part->warnings, whole->warnings, (GCopyFunc)(GCallback)g_strdup, NULL);
  return part;
}
