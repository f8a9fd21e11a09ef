#include "sts-standing.h"

#include "sts-idling.h"
#include "sts-program.h"

enum {
  ROWS_TO_READ = 1 << 20, /* of all threads */
  MIN_ROWS_TO_READ = 32,  /* of each */
  IDLE_FRACTION_OF_BUSIEST = 100,
  IDLE_FRACTION_OF_CAPTURE = 200,
  FEW_THREADS = 8, /* so many are all in view, and better known in their own order */
};

typedef struct {
  double weight;      /* time that it runs, is held up or holds others up; without switches, its events */
  gboolean is_unread; /* it has too many runs to look at each, or to be called idle */
} Standing;

/* Its markers and file operations. */
static guint64 count_items(const StsCapture *capture, const StsThread *thread) {
  guint64 n_items = thread->file_operations.table.n_rows;

  for (guint32 i = 0; i < thread->marker_tracks.table.n_rows; i++) {
    const StsTrack *track = sts_capture_track(capture, thread->marker_tracks.row[i]);
    n_items += (guint64)track->items.table.n_rows + MIN(track->counter.table.n_rows, 1);
  }
  return n_items;
}

gboolean sts_thread_is_blank(const StsCapture *capture, const StsThread *thread) {
  return !sts_capture_has_scheduling(capture) && thread->samples.table.n_rows == 0 &&
         count_items(capture, thread) == 0;
}

static void blame(Standing *standings, StsThreadId thread, StsRange range) {
  if (sts_is_thread(thread))
    standings[thread].weight += (double)sts_range_length(range);
}

static void weigh_time(const StsCapture *capture, const StsThread *thread, guint32 max_rows,
                       Standing *standings) {
  StsThreadId id = thread->channel.index;
  StsTimeSums sums = sts_thread_sum(thread, STS_ALL_TIME);

  standings[id].weight += (double)sums.execution;
  for (StsCategory category = 0; category < STS_N_CATEGORIES; category++)
    standings[id].weight += (double)sums.ready[category];
  standings[id].is_unread = thread->runs.table.n_rows > max_rows;
  for (guint32 row = 0; row < MIN(thread->runs.table.n_rows, max_rows); row++) {
    if (sts_thread_is_idle(capture, thread, row))
      continue;
    blame(standings, id, sts_thread_waiting(thread, row));
    if (!sts_runs_have_wait_flag(&thread->runs, row, STS_WAIT_HAS_EDGES)) {
      blame(standings, thread->runs.readier[row], sts_thread_waiting(thread, row));
      continue;
    }
    StsRange waiting = sts_thread_waiting(thread, row);
    for (guint32 edge = sts_edges_search(&thread->edges, waiting.start);
         edge < thread->edges.table.n_rows && thread->edges.start[edge] < waiting.end; edge++)
      blame(standings, thread->edges.holder[edge],
            (StsRange){thread->edges.start[edge], thread->edges.end[edge]});
  }
}

static gboolean only_idles(const StsCapture *capture, const StsThread *thread, Standing standing,
                           double busiest) {
  if (!sts_capture_has_scheduling(capture))
    return sts_thread_is_blank(capture, thread);
  return !standing.is_unread && standing.weight * IDLE_FRACTION_OF_BUSIEST < busiest &&
         standing.weight * IDLE_FRACTION_OF_CAPTURE < (double)sts_range_length(capture->range) &&
         thread->marker_tracks.table.n_rows == 0;
}

static gboolean leads(const StsCapture *capture, const StsThread *thread, guint32 main_process) {
  return main_process != STS_NO_PROCESS && thread->process == main_process && thread->kind == STS_KIND_MAIN &&
         !sts_thread_is_blank(capture, thread);
}

static guint8 find_tier(double weight, double busiest, double step) {
  guint8 tier = STS_TIER_FIRST;

  for (; tier < STS_TIER_LAST_BUSY - 1 && weight * step <= busiest; tier++)
    weight *= step;
  return tier;
}

static guint8 *rank(const StsCapture *capture, const guint8 *in_program, guint32 main_process) {
  guint n_threads = capture->threads->len, n_own = 0, n_idle = 0;
  g_autofree Standing *standings = g_new0(Standing, n_threads + 1);
  guint8 *tiers = g_new0(guint8, n_threads + 1);
  double busiest = 0;

  for (StsThreadId id = 0; id < n_threads; id++)
    n_own += in_program[id];
  for (StsThreadId id = 0; id < n_threads; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);

    if (in_program[id] && sts_capture_has_scheduling(capture))
      weigh_time(capture, thread, MAX(ROWS_TO_READ / MAX(n_own, 1), MIN_ROWS_TO_READ), standings);
    else if (in_program[id])
      standings[id].weight = (double)(thread->samples.table.n_rows + count_items(capture, thread));
  }
  for (StsThreadId id = 0; id < n_threads; id++)
    busiest = MAX(busiest, in_program[id] ? standings[id].weight : 0);
  for (StsThreadId id = 0; id < n_threads; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);

    if (in_program[id] && !leads(capture, thread, main_process) &&
        only_idles(capture, thread, standings[id], busiest)) {
      tiers[id] = STS_TIER_IDLE;
      n_idle++;
    }
  }
  for (StsThreadId id = 0; id < n_threads; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);

    /* A row for one thread would save nothing. */
    if (!in_program[id] || leads(capture, thread, main_process) || (tiers[id] == STS_TIER_IDLE && n_idle > 1))
      continue;
    tiers[id] = tiers[id] == STS_TIER_IDLE || sts_thread_is_of_wrapper(capture, id)
                    ? STS_TIER_LAST_BUSY
                    : find_tier(standings[id].weight, busiest, n_own - n_idle <= FEW_THREADS ? 16 : 2);
  }
  return tiers;
}

guint8 *sts_rank_threads(const StsCapture *capture, const guint8 *in_program, guint32 main_process) {
  g_autofree guint8 *all = memset(g_malloc(capture->threads->len + 1), TRUE, capture->threads->len);

  return rank(capture, in_program ? in_program : all, main_process);
}
