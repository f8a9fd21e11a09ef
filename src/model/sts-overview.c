#include "sts-overview.h"

#include "sts-program.h"
#include "sts-query-context.h"

typedef struct {
  StsTime start;
  double bins_per_ns;
  /* What each bin has in part, and how many more ranges cover it whole than the bin before. */
  double part[STS_OVERVIEW_BINS + 2], whole[STS_OVERVIEW_BINS + 2];
} Bins;

static void add_range(Bins *bins, StsRange range, double least_width) {
  double from = MIN((double)(range.start - bins->start) * bins->bins_per_ns, STS_OVERVIEW_BINS - least_width);
  double to = MAX((double)(range.end - bins->start) * bins->bins_per_ns, from + least_width);
  int first = CLAMP((int)from, 0, STS_OVERVIEW_BINS), last = CLAMP((int)to, 0, STS_OVERVIEW_BINS);

  if (first == last) {
    bins->part[first] += to - from;
    return;
  }
  bins->part[first] -= from - first;
  bins->part[last] += to - last;
  bins->whole[first]++;
  bins->whole[last]--;
}

static void add_outer_items(Bins *bins, const StsItems *items) {
  for (guint32 at = 0; items->n_levels > 0 && at < items->level_start[1]; at++)
    add_range(bins, sts_items_range(items, items->by_level[at]), 0.01);
}

static void add_thread(Bins *bins, const StsCapture *capture, const StsThread *thread) {
  if (sts_capture_has_scheduling(capture)) {
    for (guint32 row = 0; row < thread->runs.table.n_rows; row++)
      add_range(bins, sts_thread_run(thread, row), 0);
  } else if (capture->counts.samples > 0) {
    /* A sample stands for the usual gap between two. */
    double width =
        MAX(1, (double)STS_OVERVIEW_BINS * MAX(capture->cores->len, 1) / (double)capture->counts.samples);
    for (guint32 i = 0; i < thread->samples.table.n_rows; i++) {
      StsTime time = capture->samples.time[thread->samples.row[i]];
      add_range(bins, (StsRange){time, time}, MIN(width, 32));
    }
  } else {
    add_outer_items(bins, &thread->file_operations);
    for (guint32 i = 0; i < thread->marker_tracks.table.n_rows; i++)
      add_outer_items(bins, &sts_capture_track(capture, thread->marker_tracks.row[i])->items);
  }
}

typedef struct {
  const StsCapture *capture;
  const guint8 *in_program;
  gboolean of_target;
  Bins *bins;
} Pass;

static void add_threads(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Pass *pass = data;
  Bins *bins = part;

  bins->start = pass->capture->range.start;
  bins->bins_per_ns = STS_OVERVIEW_BINS / (double)MAX(sts_range_length(pass->capture->range), 1);
  for (StsThreadId id = first; id < end; id++)
    if (pass->in_program[id] == pass->of_target)
      add_thread(bins, pass->capture, sts_capture_thread(pass->capture, id));
}

static void merge_bins(gpointer part, gpointer data) {
  const Bins *more = part;
  Bins *bins = ((Pass *)data)->bins;

  for (guint i = 0; i < G_N_ELEMENTS(bins->part); i++) {
    bins->part[i] += more->part[i];
    bins->whole[i] += more->whole[i];
  }
}

/* Returns the highest. */
static double read_out(const Bins *bins, float *heights) {
  double covering = 0, highest = 0;

  for (guint i = 0; i < STS_OVERVIEW_BINS; i++) {
    covering += bins->whole[i];
    heights[i] = (float)MAX(covering + bins->part[i], 0);
    highest = MAX(highest, heights[i]);
  }
  return highest;
}

StsOverview *sts_overview_new(const StsCapture *capture, guint32 target) {
  if (capture->overview && target == capture->target)
    return g_memdup2(capture->overview, sizeof(StsOverview));

  StsOverview *self = g_new0(StsOverview, 1);
  g_autofree Bins *bins = g_new0(Bins, 1);
  g_autofree guint8 *in_program = sts_program_mark_threads(capture, target);

  self->is_cpu_use = sts_capture_has_scheduling(capture) || capture->counts.samples > 0;
  for (int of_target = TRUE; of_target >= FALSE; of_target--) {
    sts_query_context_map(NULL, capture->threads->len, capture->counts.events, 0,
                          &(StsMapMerge){sizeof(Bins), add_threads, merge_bins},
                          &(Pass){capture, in_program, of_target, bins});
    read_out(bins, of_target ? self->target : self->all);
  }

  double full = read_out(bins, self->all);
  if (sts_capture_has_scheduling(capture))
    full = MAX(full, capture->cores->len);
  for (guint i = 0; full > 0 && i < STS_OVERVIEW_BINS; i++) {
    self->all[i] /= (float)full;
    self->target[i] /= (float)full;
  }
  return self;
}
