#include "sts-idling.h"

#include "sts-program.h"

G_STATIC_ASSERT(STS_BLOCK_ROWS <= 32);

static gboolean is_in_span(const StsCapture *capture, const StsThread *thread, StsTime time) {
  enum { MAX_TRACKS = 4 };

  for (guint32 i = 0; i < MIN(thread->marker_tracks.table.n_rows, MAX_TRACKS); i++) {
    const StsTrack *track = sts_capture_track(capture, thread->marker_tracks.row[i]);
    const StsItems *spans = &track->items;

    if (track->series != STS_NO_STRING || spans->n_levels == 0)
      continue;
    guint32 at = sts_items_search_level(spans, 0, 0, time + 1);
    if (at < spans->level_start[1] && spans->start[sts_items_row_at(spans, at)] <= time)
      return TRUE;
  }
  return FALSE;
}

/* A main thread waits for a sibling within a span, or for anyone on its way to the program's end. A join, or
 * a wait through most of its life, only leaves the work to others. */
static gboolean holds_up_main(const StsCapture *capture, const StsThread *thread, guint32 row,
                              StsWaitKind kind) {
  const StsRuns *runs = &thread->runs;
  StsRange waiting = sts_thread_waiting(thread, row);

  if (thread->kind != STS_KIND_MAIN || !sts_is_thread(runs->readier[row]) || kind == STS_WAIT_THREAD ||
      kind == STS_WAIT_TIMER || sts_thread_is_of_wrapper(capture, thread->channel.index))
    return FALSE;
  if (runs->state[runs->table.n_rows - 1] == STS_STATE_DEAD &&
      sts_range_length(waiting) < sts_range_length(thread->lifetime) / 2)
    return TRUE;
  return sts_capture_thread(capture, runs->readier[row])->process == thread->process &&
         is_in_span(capture, thread, waiting.start);
}

gboolean sts_thread_is_idle(const StsCapture *capture, const StsThread *thread, guint32 row) {
  const StsRuns *runs = &thread->runs;
  StsWaitKind kind = sts_runs_get_wait(capture, runs, row).kind;

  if (sts_runs_are_held_up(runs, row, kind))
    return FALSE;
  /* On older kernels, their own threads wait for work uninterruptibly. */
  return thread->kind == STS_KIND_KERNEL ||
         sts_runs_have_wait_flag(runs, row, STS_WAIT_SERVES | STS_WAIT_BETWEEN_TASKS) ||
         (runs->state[row] != STS_STATE_UNINTERRUPTIBLE && !holds_up_main(capture, thread, row, kind));
}

StsIdleBlock *sts_idle_blocks_new(const StsCapture *capture, const StsThread *thread) {
  guint32 n_rows = thread->runs.table.n_rows, n_blocks = n_rows / STS_BLOCK_ROWS + 1;
  StsIdleBlock *blocks = g_new0(StsIdleBlock, n_blocks);
  StsIdleSums sums = {0};

  for (guint32 block = 0, row = 0; block < n_blocks; block++) {
    for (guint bit = 0; bit < STS_BLOCK_ROWS && row < n_rows; bit++, row++) {
      if (sts_thread_is_idle(capture, thread, row)) {
        blocks[block].idle_rows |= 1U << bit;
        sums.waiting[thread->runs.category[row]] += sts_range_length(sts_thread_waiting(thread, row));
      }
    }
    blocks[block].up_to_end = sums;
  }
  return blocks;
}
