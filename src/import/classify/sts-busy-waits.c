/* Time that looks like execution, and is waiting: a thread spins, or interrupts have its core. */
#include "sts-wait-passes.h"

static void trace_interruptions(StsWaitPasses *self, const GArray *interruptions) {
  for (guint i = 0; i < interruptions->len; i++) {
    const StsInterruption *taken = &g_array_index(interruptions, StsInterruption, i);
    StsThread *thread = sts_capture_thread(self->capture, taken->thread);
    guint32 run = sts_thread_find_run(thread, taken->range.end);

    /* To a kernel thread, software interrupts can be its work. */
    if (run != STS_NO_ROW && thread->kind != STS_KIND_KERNEL)
      sts_edges_add(&thread->edges, sts_range_intersect(taken->range, sts_thread_run(thread, run)),
                    STS_INTERRUPT, sts_wait_passes_add_resource(self, STS_WAIT_CORE, taken->name), FALSE);
  }
}

/* The thread of the same process whose sample is the nearest to that of @row, and does not spin. */
static StsThreadId guess_holder(const StsWaitPasses *self, const StsThread *spinner, guint32 row) {
  enum { MAX_DISTANCE = 32 };
  const StsSamples *samples = &self->capture->samples;

  for (guint32 step = 2; step < 2 * MAX_DISTANCE; step++) {
    guint32 near = step % 2 ? row + step / 2 : row - step / 2;
    StsThreadId id = near < samples->table.n_rows ? samples->thread[near] : STS_NO_THREAD;

    if (sts_is_thread(id) && id != spinner->channel.index && spinner->process != STS_NO_PROCESS &&
        sts_capture_thread(self->capture, id)->process == spinner->process &&
        !sts_verdicts_get_spin(self->verdicts, samples->stack[near]))
      return id;
  }
  return STS_NO_THREAD;
}

/* Samples [first, end) of the thread's list spin, in one run. Each stands for the time that is nearest to it.
 */
static void trace_spin(StsWaitPasses *self, StsThread *thread, guint32 run, guint32 first, guint32 end) {
  const StsCapture *capture = self->capture;
  const guint32 *rows = thread->samples.row;
  const StsTime *times = capture->samples.time;
  const StsResourceRule *rule = sts_verdicts_get_spin(self->verdicts, capture->samples.stack[rows[first]]);
  StsRange whole = sts_thread_run(thread, run), range = whole;

  if (first > 0 && times[rows[first - 1]] >= whole.start)
    range.start = times[rows[first - 1]] + (times[rows[first]] - times[rows[first - 1]]) / 2;
  if (end < thread->samples.table.n_rows && times[rows[end]] < whole.end)
    range.end = times[rows[end - 1]] + (times[rows[end]] - times[rows[end - 1]]) / 2;

  StsWait wait = sts_runs_get_wait(capture, &thread->runs, run);
  if (range.end == whole.end && sts_thread_has_stall(thread, run) && wait.kind == rule->kind &&
      wait.resource != STS_NO_RESOURCE && sts_is_thread(thread->runs.readier[run])) {
    sts_edges_add(&thread->edges, range, thread->runs.readier[run], wait.resource,
                  sts_wait_kind_is_lock(wait.kind));
  } else if (end - first > 1) {
    StsThreadId holder = guess_holder(self, thread, rows[first + (end - first) / 2]);
    StsStringId name = sts_strings_add(capture->strings, rule->name ? rule->name : "");
    if (sts_is_thread(holder))
      sts_edges_add(&thread->edges, range, holder, sts_wait_passes_add_resource(self, rule->kind, name),
                    TRUE);
  }
}

static gboolean spins(const StsWaitPasses *self, const StsThread *thread, guint32 place) {
  return sts_verdicts_get_spin(self->verdicts, self->capture->samples.stack[thread->samples.row[place]]) !=
         NULL;
}

static void trace_spins(StsWaitPasses *self, StsThread *thread) {
  const StsTime *times = self->capture->samples.time;
  const guint32 *rows = thread->samples.row;

  for (guint32 first = 0, end; first < thread->samples.table.n_rows; first = end) {
    guint32 run = spins(self, thread, first) ? sts_thread_find_run(thread, times[rows[first]]) : STS_NO_ROW;

    end = first + 1;
    if (run == STS_NO_ROW || times[rows[first]] >= thread->runs.end[run])
      continue;
    while (end < thread->samples.table.n_rows && times[rows[end]] < thread->runs.end[run] &&
           spins(self, thread, end))
      end++;
    trace_spin(self, thread, run, first, end);
  }
}

void sts_trace_busy_waits(StsWaitPasses *self) {
  if (self->told)
    trace_interruptions(self, sts_wait_tracker_get_interruptions(self->told));
  for (StsThreadId id = 0; id < self->capture->threads->len; id++)
    trace_spins(self, sts_capture_thread(self->capture, id));
}
