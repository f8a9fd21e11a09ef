#include "sts-program-survey.h"

#include "sts-order.h"

gboolean sts_thread_has_ended(const StsThread *thread) {
  return thread->runs.table.n_rows > 0 && thread->runs.state[thread->runs.table.n_rows - 1] == STS_STATE_DEAD;
}

static guint32 find_bin(const StsProgram *self, StsTime time) {
  return CLAMP((time - self->capture->range.start) / self->bin_width, 0, STS_LOAD_BINS - 1);
}

/* Whole bins are counted in @n_running, as steps up and down, so a long run costs no more than a short one.
 */
static void add_run(StsProgram *self, gint32 *n_running, StsRange run) {
  guint32 first = find_bin(self, run.start), last = find_bin(self, run.end);
  StsTime start = self->capture->range.start;

  if (first == last) {
    self->load[first + 1] += sts_range_length(run);
    return;
  }
  self->load[first + 1] += start + (first + 1) * self->bin_width - run.start;
  self->load[last + 1] += run.end - (start + last * self->bin_width);
  n_running[first + 1]++;
  n_running[last]--;
}

/* Most runs lie in the bin of the one before, and need no division. */
static void add_runs(StsProgram *self, gint32 *n_running, const StsThread *thread) {
  const StsRuns *runs = &thread->runs;

  for (guint32 row = 0; row < runs->table.n_rows;) {
    guint32 bin = find_bin(self, runs->end[row]);
    StsTime bin_end = self->capture->range.start + (bin + 1) * self->bin_width, within = 0;

    add_run(self, n_running, sts_thread_run(thread, row));
    self->executed[thread->channel.index] += sts_range_length(sts_thread_run(thread, row));
    for (row++; row < runs->table.n_rows && runs->end[row] < bin_end; row++)
      within += sts_range_length(sts_thread_run(thread, row));
    self->load[bin + 1] += within;
    self->executed[thread->channel.index] += within;
  }
}

/* Threads that live until the process ends are its servants, and no workers. */
static void find_early_workers(StsProgram *self) {
  const StsCapture *capture = self->capture;

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    self->early_workers[id] = STS_NO_THREAD;
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    if (!sts_is_thread(thread->creator) || !sts_thread_has_ended(thread))
      continue;
    StsRange life = sts_capture_thread(capture, thread->creator)->lifetime;
    StsThreadId *first = &self->early_workers[thread->creator];
    if (thread->lifetime.end < life.end - sts_range_length(life) / 10 &&
        (*first == STS_NO_THREAD || self->executed[id] > self->executed[*first]))
      *first = id;
  }
}

gboolean sts_program_shares_work(const StsProgram *self, StsThreadId id) {
  enum { MAX_SIBLING_RATIO = 100, MAX_CREATOR_RATIO = 4 };
  StsThreadId creator = sts_capture_thread(self->capture, id)->creator;

  if (!sts_is_thread(creator))
    return FALSE;
  StsThreadId sibling = self->early_workers[creator];
  return self->executed[creator] > self->executed[id] / MAX_CREATOR_RATIO ||
         (sibling != STS_NO_THREAD && sibling != id &&
          self->executed[sibling] > self->executed[id] / MAX_SIBLING_RATIO);
}

static inline void widen(gint16 *low, gint16 *high, const gint16 *priorities, guint n_priorities) {
  for (guint i = 0; i < n_priorities; i++) {
    /* So STS_NO_PRIORITY wraps round, to lie above all. */
    gint16 less = (gint16)(guint16)(priorities[i] - 1);
    *low = MIN(*low, less);
    *high = MAX(*high, priorities[i]);
  }
}

/* A fixed count lets the compiler use vectors. */
static void add_priorities(StsProgram *self, const StsCpuSlices *slices) {
  enum { N_AT_ONCE = 256 };
  gint16 low = G_MAXINT16, high = self->highest_priority;
  guint32 row = 0;

  for (; slices->table.n_rows - row >= N_AT_ONCE; row += N_AT_ONCE)
    widen(&low, &high, slices->from_priority + row, N_AT_ONCE);
  if (row < slices->table.n_rows)
    widen(&low, &high, slices->from_priority + row, slices->table.n_rows - row);
  self->lowest_priority = (gint16)MIN(self->lowest_priority, low + 1);
  self->highest_priority = high;
}

void sts_program_init(StsProgram *self, const StsCapture *capture, guint32 target) {
  g_autofree gint32 *n_running = g_new0(gint32, STS_LOAD_BINS + 1);
  StsThreadId root =
      target == STS_NO_PROCESS ? STS_NO_THREAD : sts_capture_process(capture, target)->main_thread;

  *self = (StsProgram){
      capture,
      sts_program_mark_threads(capture, target),
      sts_is_thread(root) && sts_thread_has_ended(sts_capture_thread(capture, root)) ? root : STS_NO_THREAD,
      g_new0(StsTime, capture->threads->len + 1),
      g_new0(guint8, capture->threads->len + 1),
      G_MAXINT16,
      G_MININT16,
      g_new(StsThreadId, capture->threads->len + 1),
      g_array_new(FALSE, FALSE, sizeof(StsTime)),
      g_array_new(FALSE, FALSE, sizeof(StsTime)),
      g_new0(StsTime, STS_LOAD_BINS + 1),
      sts_range_length(capture->range) / STS_LOAD_BINS + 1};
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    if (self->has_thread[id])
      add_runs(self, n_running, thread);
    if (sts_is_thread(thread->creator) && thread->kind != STS_KIND_MAIN)
      self->has_started_threads[thread->creator] = TRUE;
    if (self->has_thread[id] && !sts_thread_is_of_wrapper(self->capture, id)) {
      g_array_append_val(self->births, thread->lifetime.start);
      g_array_append_val(self->deaths, thread->lifetime.end);
    }
  }
  for (guint32 bin = 0; bin < STS_LOAD_BINS; bin++) {
    self->load[bin + 1] += self->load[bin] + n_running[bin] * self->bin_width;
    n_running[bin + 1] += n_running[bin];
  }
  g_array_sort(self->births, sts_compare_times);
  g_array_sort(self->deaths, sts_compare_times);
  find_early_workers(self);
  for (guint core = 0; core < capture->cores->len; core++)
    add_priorities(self, &sts_capture_core(capture, core)->slices);
}

void sts_program_clear(StsProgram *self) {
  g_free(self->has_thread);
  g_free(self->executed);
  g_free(self->has_started_threads);
  g_free(self->early_workers);
  g_array_unref(self->births);
  g_array_unref(self->deaths);
  g_free(self->load);
}

static guint32 count_until(const GArray *times, StsTime time) {
  return sts_times_search((const StsTime *)times->data, 0, times->len, time + 1);
}

guint32 sts_program_count_alive(const StsProgram *self, StsTime time) {
  return count_until(self->births, time) - count_until(self->deaths, time);
}

double sts_program_measure_load(const StsProgram *self, StsRange range) {
  guint32 first = find_bin(self, range.start), end = find_bin(self, range.end) + 1;

  return (double)(self->load[end] - self->load[first]) / (double)((end - first) * self->bin_width);
}
