/* A capture may be too short to show a thread's loop. The recorder that caught a wait had seen more. */
#include "sts-spans.h"
#include "sts-wait-passes.h"

/* The loop's own wait is the hitch if it takes most of it, as when the sleep that paces frames overruns. */
static gboolean stays_idle(const StsThread *thread, guint32 row, StsRange caught) {
  return sts_runs_have_wait_flag(&thread->runs, row, STS_WAIT_BETWEEN_TASKS | STS_WAIT_SERVES) &&
         sts_range_overlap(sts_thread_waiting(thread, row), caught) <= sts_range_length(caught) / 2;
}

static void mark_waits(StsThread *thread, StsRange caught) {
  StsRuns *runs = &thread->runs;

  for (guint32 row = sts_times_search(runs->end, 0, runs->table.n_rows, caught.start);
       row < runs->table.n_rows && runs->end[row] < caught.end; row++) {
    if (!sts_thread_has_stall(thread, row) || runs->state[row] != STS_STATE_SLEEPING ||
        stays_idle(thread, row, caught))
      continue;
    sts_runs_add_wait_flags(runs, row, STS_WAIT_IN_TASK);
    runs->wait_flags[row] &= ~STS_WAIT_BETWEEN_TASKS;
  }
}

void sts_mark_caught_waits(StsWaitPasses *self) {
  const StsCapture *capture = self->capture;

  for (guint i = 0; i < capture->tracks->len; i++) {
    const StsTrack *track = sts_capture_track(capture, i);
    StsTime done_until = -1; /* marks can overlap, and no wait is visited twice */

    if (!sts_is_thread(track->thread) ||
        !g_str_equal(sts_capture_string(capture, track->provider), STS_CAUGHT_PROVIDER))
      continue;
    for (guint32 row = 0; row < track->items.table.n_rows; row++) {
      if (!g_str_equal(sts_capture_string(capture, track->items.name[row]), STS_CAUGHT_NAME))
        continue;
      mark_waits(sts_capture_thread(capture, track->thread),
                 (StsRange){MAX(track->items.start[row], done_until), track->items.end[row]});
      done_until = MAX(done_until, track->items.end[row]);
    }
  }
}
