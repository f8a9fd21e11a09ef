#include "sts-standing.h"

#include "sts-idling.h"
#include "sts-program.h"
#include "sts-query-context.h"
#include "sts-spot-check.h"

enum {
  ROWS_TO_READ = 1 << 20, /* of all threads */
  MIN_ROWS_TO_READ = 32,  /* of each */
  IDLE_FRACTION_OF_BUSIEST = 100,
  IDLE_FRACTION_OF_CAPTURE = 200,
  FEW_THREADS = 8, /* so many are all in view, and better known in their own order */
};

/* A weight is the time that a thread runs, is held up or holds others up; without switches, its events. */
typedef struct {
  const StsCapture *capture;
  const guint8 *in_program;
  guint32 max_rows; /* a thread that has more runs is not read to its end, and is not called idle */
  double *weights;
} Scales;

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

static void blame(double *weights, StsThreadId thread, StsRange range) {
  if (sts_is_thread(thread))
    weights[thread] += (double)sts_range_length(range);
}

/* The waits after the thread's first @n_rows runs. */
static void weigh_waits(const StsCapture *capture, const StsThread *thread, guint32 n_rows, double *weights) {
  const StsEdges *edges = &thread->edges;

  if (n_rows == 0 || !sts_spot_check_first_runs(capture, thread, n_rows))
    return;
  guint32 n_edges =
      sts_times_search(edges->start, 0, edges->table.n_rows, sts_thread_stall(thread, n_rows - 1).end);
  if (!sts_spot_check_first_edges(capture, thread, n_edges))
    return;
  for (guint32 row = 0; row < n_rows; row++) {
    if (sts_thread_is_idle(capture, thread, row))
      continue;
    StsRange waiting = sts_thread_waiting(thread, row);
    blame(weights, thread->channel.index, waiting);
    if (!sts_runs_have_wait_flag(&thread->runs, row, STS_WAIT_HAS_EDGES)) {
      blame(weights, thread->runs.readier[row], waiting);
      continue;
    }
    for (guint32 edge = sts_times_search(edges->end, 0, n_edges, waiting.start + 1);
         edge < n_edges && edges->start[edge] < waiting.end; edge++)
      blame(weights, edges->holder[edge], (StsRange){edges->start[edge], edges->end[edge]});
  }
}

/* The more runs a thread has beyond the limit, the less its first waits weigh beside its execution, which is
 * known whole. So fewer of them are read. */
static guint32 count_rows_to_read(const Scales *self, guint32 n_rows) {
  return n_rows <= self->max_rows ? n_rows
                                  : MAX((guint64)self->max_rows * self->max_rows / n_rows, MIN_ROWS_TO_READ);
}

static void weigh_thread(const Scales *self, const StsThread *thread, double *weights) {
  double *own = &weights[thread->channel.index];

  if (!sts_capture_has_scheduling(self->capture)) {
    *own = (double)(thread->samples.table.n_rows + count_items(self->capture, thread));
    return;
  }
  if (!sts_spot_check_thread_sum(self->capture, thread, STS_ALL_TIME))
    return;
  StsTimeSums sums = sts_thread_sum(thread, STS_ALL_TIME);
  *own += (double)sums.execution;
  for (StsCategory category = 0; category < STS_N_CATEGORIES; category++)
    *own += (double)sums.ready[category];
  weigh_waits(self->capture, thread, count_rows_to_read(self, thread->runs.table.n_rows), weights);
}

static void weigh_part(gpointer weights, guint32 first, guint32 end, gconstpointer data) {
  const Scales *self = data;

  for (StsThreadId id = first; id < end; id++)
    if (self->in_program[id])
      weigh_thread(self, sts_capture_thread(self->capture, id), weights);
}

static void add_weights(gpointer part, gpointer data) {
  Scales *self = data;

  for (StsThreadId id = 0; id < self->capture->threads->len; id++)
    self->weights[id] += ((const double *)part)[id];
}

static gboolean only_idles(const Scales *self, const StsThread *thread, double busiest) {
  double weight = self->weights[thread->channel.index];

  if (!sts_capture_has_scheduling(self->capture))
    return sts_thread_is_blank(self->capture, thread);
  return thread->runs.table.n_rows <= self->max_rows && weight * IDLE_FRACTION_OF_BUSIEST < busiest &&
         weight * IDLE_FRACTION_OF_CAPTURE < (double)sts_range_length(self->capture->range) &&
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
  g_autofree double *weights = g_new0(double, n_threads + 1);
  guint8 *tiers = g_new0(guint8, n_threads + 1);
  double busiest = 0;

  for (StsThreadId id = 0; id < n_threads; id++)
    n_own += in_program[id];
  Scales scales = {capture, in_program, MAX(ROWS_TO_READ / MAX(n_own, 1), MIN_ROWS_TO_READ), weights};
  sts_query_context_map(NULL, n_threads, MIN(capture->counts.events, ROWS_TO_READ), 0,
                        &(StsMapMerge){n_threads * sizeof *weights, weigh_part, add_weights}, &scales);
  for (StsThreadId id = 0; id < n_threads; id++)
    busiest = MAX(busiest, in_program[id] ? weights[id] : 0);
  for (StsThreadId id = 0; id < n_threads; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);

    if (in_program[id] && !leads(capture, thread, main_process) && only_idles(&scales, thread, busiest)) {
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
                    : find_tier(weights[id], busiest, n_own - n_idle <= FEW_THREADS ? 16 : 2);
  }
  return tiers;
}

guint8 *sts_rank_threads(const StsCapture *capture, const guint8 *in_program, guint32 main_process) {
  g_autofree guint8 *all = memset(g_malloc(capture->threads->len + 1), TRUE, capture->threads->len);

  return rank(capture, in_program ? in_program : all, main_process);
}
