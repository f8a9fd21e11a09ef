#include "sts-held-waits.h"

#include "sts-thread-map.h"

typedef struct {
  const StsLedger *ledger;
  const StsThreadTime *critical;
  GArray *waits;
} Search;

static inline gboolean is_held_up(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  return sts_runs_are_held_up(runs, row, sts_runs_get_wait(capture, runs, row).kind);
}

gboolean sts_held_waits_may_have(const StsLedger *ledger, const StsThreadTime *critical,
                                 const StsLink *link) {
  StsThreadId id = link->element.owner;

  if (link->is_running || link->element.kind == STS_ELEMENT_THREAD || !ledger->program->has_thread[id])
    return FALSE;
  return link->element.kind == STS_ELEMENT_RUN || critical->first[id] < critical->first[id + 1] ||
         is_held_up(ledger->capture, &sts_capture_thread(ledger->capture, id)->runs, link->element.row);
}

static void add_wait(const Search *self, const StsThread *thread, guint32 row, StsRange range) {
  if (sts_range_length(range) > 0)
    g_array_append_vals(self->waits, &(StsHeldWait){range, thread->channel.index, row}, 1);
}

static void search_stall(const Search *self, const StsThread *thread, guint32 row, StsRange range,
                         StsIntervalCursor *critical) {
  if (is_held_up(self->ledger->capture, &thread->runs, row)) {
    add_wait(self, thread, row, range);
    return;
  }
  sts_interval_cursor_seek(critical, range.start);
  for (guint32 i = critical->row; i < critical->end && self->critical->start[i] < range.end; i++)
    add_wait(self, thread, row,
             sts_range_intersect(range, (StsRange){self->critical->start[i], self->critical->end[i]}));
}

static void search_range(const Search *self, const StsThread *thread, StsRange range) {
  const StsEdges *edges = &thread->edges;
  StsIntervalCursor critical = sts_interval_cursor(self->critical, thread->channel.index);
  guint32 row = sts_thread_find_run(thread, range.start), edge = sts_edges_search(edges, range.start);

  row += row == STS_NO_ROW;
  for (guint32 end = sts_thread_count_started(thread, row, range.end); row < end; row++) {
    StsRange run = sts_range_intersect(sts_thread_run(thread, row), range);
    StsRange waiting = sts_range_intersect(sts_thread_waiting(thread, row), range);

    while (edge < edges->table.n_rows && edges->end[edge] <= run.start)
      edge++;
    for (guint32 i = edge; i < edges->table.n_rows && edges->start[i] < run.end; i++)
      add_wait(self, thread, row, sts_range_intersect(run, (StsRange){edges->start[i], edges->end[i]}));
    if (sts_range_length(waiting) > 0)
      search_stall(self, thread, row, waiting, &critical);
  }
}

static void map_threads(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  Search self = *(const Search *)data;
  const StsLedger *ledger = self.ledger;
  const StsThreadTime *time = ledger->time;

  self.waits = *(GArray **)part = g_array_new(FALSE, FALSE, sizeof(StsHeldWait));
  for (StsThreadId id = first; id < end && sts_query_context_check(ledger->budget.context, NULL); id++)
    for (guint32 row = time->first[id]; ledger->program->has_thread[id] && row < time->first[id + 1]; row++)
      search_range(&self, sts_capture_thread(ledger->capture, id),
                   (StsRange){time->start[row], time->end[row]});
}

static void merge_threads(gpointer part, gpointer data) {
  const Search *self = data;
  g_autoptr(GArray) waits = *(GArray **)part;

  if (sts_pass_make_room(&(StsPass){self->ledger->budget.context}, (guint64)self->waits->len + waits->len,
                         sizeof(StsHeldWait)))
    g_array_append_vals(self->waits, waits->data, waits->len);
}

GArray *sts_held_waits_list(const StsLedger *ledger, const StsThreadTime *critical) {
  static const StsMapMerge over_threads = {sizeof(GArray *), map_threads, merge_threads};
  Search self = {ledger, critical, g_array_new(FALSE, FALSE, sizeof(StsHeldWait))};

  sts_map_threads((StsThreadWork){ledger->capture, sts_selection_estimate_events(ledger->selection),
                                  ledger->time, ledger->program->has_thread},
                  ledger->budget.context, 0.03, &over_threads, &self);
  return self.waits;
}

/* Counts the threads that wait in each bin of time, so that nothing has to be sorted. */
guint8 *sts_held_waits_mark_overlaps(const GArray *waits, StsRange bounds) {
  enum { BINS_PER_WAIT = 8, MAX_BINS = 1 << 22 };
  const StsHeldWait *all = (const StsHeldWait *)waits->data;
  guint shift =
      g_bit_storage(sts_range_length(bounds) / CLAMP((gint64)waits->len * BINS_PER_WAIT, 1, MAX_BINS));
  gsize n_bins = (sts_range_length(bounds) >> shift) + 1;
  g_autofree guint32 *bins = g_new0(guint32, n_bins + 1);
  guint8 *marks = g_new(guint8, waits->len);

  for (gsize i = 0, end = 0; i < waits->len; i++) {
    gsize counted = i > 0 && all[i].thread == all[i - 1].thread ? end : 0;

    end = ((all[i].range.end - 1 - bounds.start) >> shift) + 1;
    bins[MAX((gsize)(all[i].range.start - bounds.start) >> shift, counted)]++;
    bins[end]--;
  }
  /* From those steps up and down to the number of earlier bins that have several threads. */
  for (guint32 bin = 0, n_threads = 0, n_shared = 0; bin <= n_bins; bin++) {
    n_threads += bins[bin];
    bins[bin] = n_shared;
    n_shared += n_threads > 1;
  }
  for (guint i = 0; i < waits->len; i++)
    marks[i] = bins[((all[i].range.end - 1 - bounds.start) >> shift) + 1] >
               bins[(all[i].range.start - bounds.start) >> shift];
  return marks;
}

/* A spin goes on after a preemption, and a file operation can have many waits. */
static gboolean can_cut_before(const StsThread *thread, guint32 row) {
  const StsItems *operations = &thread->file_operations;
  StsTime time = thread->runs.start[row];
  guint32 next = sts_items_search(operations, time - 1);

  return thread->runs.state[row - 1] != STS_STATE_RUNNABLE &&
         (next >= operations->table.n_rows || operations->start[next] > time);
}

GArray *sts_held_waits_cut(const StsCapture *capture, const GArray *waits) {
  enum { N_PARTS = 64 };
  const StsHeldWait *all = (const StsHeldWait *)waits->data;
  GArray *starts = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(guint32)), &(guint32){0}, 1);

  for (guint32 first = 0, end = 0, start = 0; first < waits->len; first = end) {
    const StsThread *thread = sts_capture_thread(capture, all[first].thread);
    guint32 after_retries = first; /* which go on with an instance from any time before */

    for (; end < waits->len && all[end].thread == all[first].thread; end++)
      if (sts_runs_have_wait_flag(&thread->runs, all[end].row, STS_WAIT_RETRY))
        after_retries = end + 1;
    for (guint32 i = first; i < end; i++) {
      if (i - start > waits->len / N_PARTS &&
          (i == first ||
           (i >= after_retries && all[i].row > all[i - 1].row && can_cut_before(thread, all[i].row)))) {
        start = i;
        g_array_append_val(starts, start);
      }
    }
  }
  return g_array_append_vals(starts, &waits->len, 1);
}
