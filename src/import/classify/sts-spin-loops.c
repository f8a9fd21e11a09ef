/* A program's own loop that waits for a value in memory. No name tells it, so all of this is a guess. */
#include "sts-wait-passes.h"

enum { MIN_REPEATS = 2, MAX_SLICES = 64 };

/* The loop was left after the sample at @place, and before the next sample or sleep. */
static StsRange bound_release(const StsCapture *capture, const StsThread *thread, guint32 place) {
  const StsRuns *runs = &thread->runs;
  StsTime last = capture->samples.time[thread->samples.row[place]];
  StsTime next = place + 1 < thread->samples.table.n_rows
                     ? capture->samples.time[thread->samples.row[place + 1]]
                     : STS_TIME_LIMIT;
  guint32 run = sts_thread_find_run(thread, last);

  while (run + 1 < runs->table.n_rows && runs->end[run] < next && runs->state[run] == STS_STATE_RUNNABLE)
    run++;
  return (StsRange){last, MIN(next, runs->end[run])};
}

/* Of the process's other threads that ran in @release, the last to begin: a sleeper that wakes to set a flag
 * is likelier than one that has been at work all along. */
static StsThreadId guess_releaser(const StsCapture *capture, const StsThread *spinner, StsRange release) {
  StsThreadId releaser = STS_NO_THREAD;
  StsTime latest = G_MININT64;

  for (guint number = 0; number < capture->cores->len; number++) {
    const StsCore *core = sts_capture_core(capture, number);
    guint32 end = sts_times_search(core->slices.time, 0, core->slices.table.n_rows, release.end);

    for (guint32 row = end; row-- > end - MIN(end, MAX_SLICES);) {
      gboolean is_lone = sts_cpu_slices_is_lone(&core->slices, row);
      StsThreadId id = is_lone ? sts_cpu_slices_from(&core->slices, row) : core->slices.thread[row];

      if (core->slices.time[row] > latest && sts_is_thread(id) && id != spinner->channel.index &&
          sts_capture_thread(capture, id)->process == spinner->process &&
          (is_lone ? core->slices.time[row] : sts_core_slice(core, row).end) > release.start) {
        releaser = id;
        latest = core->slices.time[row];
      }
      if (core->slices.time[row] <= release.start)
        break;
    }
  }
  return releaser;
}

/* The place in the thread's list of its first sample from @time on. */
static guint32 find_sample(const StsCapture *capture, const StsThread *thread, StsTime time) {
  guint32 n_samples = thread->samples.table.n_rows;

  return sts_times_find_near(capture->samples.time, capture->samples.table.n_rows, thread->samples.row, 0,
                             n_samples, n_samples, (StsRange){time, time});
}

static void trace_spin_loop(StsWaitPasses *self, const StsStandstill *standstill) {
  const StsCapture *capture = self->capture;
  StsThread *thread = sts_capture_thread(capture, standstill->thread);
  StsRange range = standstill->range;
  guint32 run = sts_thread_find_run(thread, range.start), n_samples = thread->samples.table.n_rows;
  guint32 first = find_sample(capture, thread, range.start), last = find_sample(capture, thread, range.end);

  /* A loop that is often in the kernel gets its work done there. */
  if (standstill->n_repeats < MAX(MIN_REPEATS, (last - first) / 4 * 3))
    return;
  if (thread->process == STS_NO_PROCESS || run == STS_NO_ROW || last == n_samples ||
      sts_verdicts_get_spin(self->verdicts, capture->samples.stack[thread->samples.row[last]]))
    return;
  StsThreadId releaser = guess_releaser(capture, thread, bound_release(capture, thread, last));
  /* What ends by itself has computed something, if only in floating point. */
  if (releaser == STS_NO_THREAD && last + 1 < n_samples)
    return;
  StsResourceId loop =
      sts_wait_passes_add_resource(self, STS_WAIT_CONDITION, sts_strings_add(capture->strings, "spin loop"));
  for (; run < thread->runs.table.n_rows && thread->runs.start[run] < range.end; run++)
    sts_edges_add(&thread->edges, sts_range_intersect(range, sts_thread_run(thread, run)), releaser, loop,
                  TRUE);
}

void sts_trace_spin_loops(StsWaitPasses *self) {
  const GArray *standstills = self->told ? sts_wait_tracker_get_standstills(self->told) : NULL;

  for (guint i = 0; standstills && i < standstills->len; i++)
    trace_spin_loop(self, &g_array_index(standstills, StsStandstill, i));
}
