#include "sts-run-slices.h"

/* A thread's runs that have a place. */
typedef struct {
  guint32 first, n_runs;
  guint32 place; /* of the first */
} Runs;

struct _StsRunSlices {
  const StsCapture *capture;
  const GArray *wanted;
  Runs *threads;  /* and after them one with no runs, for whatever is no thread */
  GArray *slices; /* guint32; the first takes those that nobody wants */
};

StsRunSlices *sts_run_slices_new(const StsCapture *capture, const GArray *threads) {
  StsRunSlices *self = g_new(StsRunSlices, 1);

  *self = (StsRunSlices){capture, threads, g_new0(Runs, (gsize)capture->threads->len + 1),
                         g_array_new(FALSE, TRUE, sizeof(guint32))};
  return self;
}

void sts_run_slices_free(StsRunSlices *self) {
  g_array_unref(self->slices);
  g_free(self->threads);
  g_free(self);
}

/* Round a gap in the capture a run can have several slices, and any of them will do. */
static void note_slices(const StsRunSlices *self, const StsCore *core, StsRange range) {
  const Runs *threads = self->threads;
  const guint32 *holders = core->slices.thread, *runs = core->slices.run;
  guint32 *slices = (guint32 *)self->slices->data, n_threads = self->capture->threads->len;
  guint32 row = sts_core_count_started(core, 0, range.start);

  for (guint32 end = sts_core_count_started(core, row, range.end); row < end; row++) {
    const Runs *each = &threads[MIN(holders[row], n_threads)];
    guint32 index = runs[row] - each->first;

    slices[(each->place + index) & -(guint32)(index < each->n_runs)] = row;
    /* For what the caller reads next. */
    __builtin_prefetch(&core->slices.time[row]);
    __builtin_prefetch(&core->slices.to_priority[row]);
  }
}

void sts_run_slices_fill(StsRunSlices *self, StsRange range, gboolean has_earlier) {
  guint32 n_places = 1;

  for (guint i = 0; i < self->wanted->len; i++) {
    StsThreadId id = g_array_index(self->wanted, StsThreadId, i);
    const StsThread *thread = sts_capture_thread(self->capture, id);
    guint32 first = sts_thread_count_started(thread, 0, range.start);

    first -= has_earlier && first > 0;
    self->threads[id] = (Runs){first, sts_thread_count_started(thread, first, range.end) - first, n_places};
    n_places += self->threads[id].n_runs;
  }
  g_array_set_size(g_array_set_size(self->slices, 0), n_places);
  for (guint number = 0; number < self->capture->cores->len; number++)
    note_slices(self, sts_capture_core(self->capture, number), range);
}

StsRange sts_run_slices_get_extent(const StsRunSlices *self, const StsThread *thread) {
  Runs runs = self->threads[thread->channel.index];
  guint32 end = runs.first + runs.n_runs;

  if (runs.n_runs == 0)
    return (StsRange){0, 0};
  return (StsRange){thread->runs.start[runs.first],
                    end < thread->runs.table.n_rows ? thread->runs.start[end] : STS_TIME_LIMIT};
}

guint32 sts_run_slices_get(const StsRunSlices *self, StsThreadId thread, guint32 run) {
  const Runs *runs = &self->threads[thread];

  return run - runs->first < runs->n_runs
             ? g_array_index(self->slices, guint32, runs->place + run - runs->first)
             : 0;
}
