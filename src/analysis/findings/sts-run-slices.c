#include "sts-run-slices.h"

#include "sts-stall-set.h"

enum { N_WINDOWS = 256 };

/* A thread's runs that have a place. */
typedef struct {
  guint32 *slices;
  guint32 first, n_runs;
} Runs;

struct _StsRunSlices {
  const StsCapture *capture;
  StsRange range;
  Runs *threads; /* and after them one with no runs, for whatever is no thread */
  guint32 *slices;
};

static void note_slices(const StsRunSlices *self, const StsCpuSlices *slices, guint32 row, guint32 end) {
  enum { N_AT_ONCE = 256 };
  const Runs *threads = self->threads;
  const guint32 *holders = slices->thread, *runs = slices->run, n_threads = self->capture->threads->len;

  while (row < end) {
    guint32 wanted[N_AT_ONCE], n_wanted = 0;

    for (guint32 stop = row + MIN(end - row, N_AT_ONCE); row < stop; row++) {
      const Runs *each = &threads[MIN(holders[row], n_threads)];

      wanted[n_wanted] = row;
      n_wanted += runs[row] - each->first < each->n_runs;
    }
    /* Round a gap in the capture a run can have several slices, and any of them will do. */
    for (guint i = 0; i < n_wanted; i++) {
      const Runs *each = &threads[holders[wanted[i]]];
      __atomic_store_n(&each->slices[runs[wanted[i]] - each->first], wanted[i], __ATOMIC_RELAXED);
    }
  }
}

static void map_windows(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const StsRunSlices *self = data;
  StsTime length = sts_range_length(self->range) / N_WINDOWS + 1;

  for (guint number = 0; number < self->capture->cores->len; number++) {
    const StsCore *core = sts_capture_core(self->capture, number);
    guint32 row = sts_core_count_started(core, 0, self->range.start + first * length);

    note_slices(self, &core->slices, row,
                sts_core_count_started(core, row, self->range.start + end * length));
  }
}

StsRunSlices *sts_run_slices_new(const StsCapture *capture, StsRange range, const guint8 *is_wanted,
                                 StsQueryContext *context) {
  StsRunSlices *self = g_new(StsRunSlices, 1);
  gsize n_runs = 0;

  *self = (StsRunSlices){capture, range, g_new0(Runs, (gsize)capture->threads->len + 1)};
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    guint32 first = 0, end = 0;

    if (is_wanted[id])
      sts_thread_find_rows(sts_capture_thread(capture, id), range, &first, &end);
    self->threads[id] = (Runs){NULL, first, end - MIN(first, end)};
    n_runs += self->threads[id].n_runs;
  }
  guint32 *slices = self->slices = sts_cells_new0(n_runs + 1, sizeof *slices);
  for (StsThreadId id = 0; id < capture->threads->len; slices += self->threads[id++].n_runs)
    self->threads[id].slices = slices;
  sts_query_context_map(context, N_WINDOWS, n_runs, 0.05, &(StsMapMerge){0, map_windows}, self);
  return self;
}

void sts_run_slices_free(StsRunSlices *self) {
  sts_cells_free(self->slices);
  g_free(self->threads);
  g_free(self);
}

void sts_run_slices_fetch(const StsRunSlices *self, const StsThread *thread, guint32 first_run, guint n_runs,
                          guint32 *rows) {
  const Runs runs = self->threads[thread->channel.index];

  for (guint i = 0; i < n_runs; i++) {
    guint32 place = first_run + i - runs.first;
    guint16 core = thread->runs.core[first_run + i];

    rows[i] = 0;
    if (place >= runs.n_runs || core == STS_NO_CORE)
      continue;
    const StsCpuSlices *slices = &sts_capture_core(self->capture, core)->slices;
    if (runs.slices[place] < 2 || runs.slices[place] >= slices->table.n_rows)
      continue;
    /* A ready thread mostly waits through the one or two slices before its own. */
    rows[i] = runs.slices[place];
    __builtin_prefetch(&slices->time[rows[i]]);
    __builtin_prefetch(&slices->time[rows[i] - 2]);
    __builtin_prefetch(&slices->thread[rows[i] - 1]);
    __builtin_prefetch(&slices->to_priority[rows[i] - 1]);
  }
}
