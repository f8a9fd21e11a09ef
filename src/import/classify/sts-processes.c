#include "sts-processes.h"

#include "sts-rules.h"

/* Compared field by field. */
typedef struct {
  gint64 markers, execution, samples, file_operations, system_markers, threads;
} Claim;

static gboolean outweighs(const Claim *a, const Claim *b) {
  if (a->markers != b->markers)
    return a->markers > b->markers;
  if (a->execution != b->execution)
    return a->execution > b->execution;
  if (a->samples != b->samples)
    return a->samples > b->samples;
  if (a->file_operations != b->file_operations)
    return a->file_operations > b->file_operations;
  if (a->system_markers != b->system_markers)
    return a->system_markers > b->system_markers;
  return a->threads > b->threads;
}

static void add_claim(const StsCapture *capture, const StsThread *thread, Claim *claim) {
  claim->threads++;
  claim->execution += sts_thread_sum(thread, STS_ALL_TIME).execution;
  claim->samples += thread->samples.table.n_rows;
  claim->file_operations += thread->file_operations.table.n_rows;
  for (guint32 i = 0; i < thread->marker_tracks.table.n_rows; i++) {
    const StsTrack *track = sts_capture_track(capture, thread->marker_tracks.row[i]);
    gboolean is_system = sts_patterns_match(sts_rules_get()->system_providers,
                                            sts_capture_string(capture, track->provider)) != STS_NO_RULE;
    *(is_system ? &claim->system_markers : &claim->markers) +=
        (gint64)track->items.table.n_rows + track->counter.table.n_rows;
  }
}

guint32 sts_processes_pick_target(const StsCapture *capture) {
  g_autofree Claim *claims = g_new0(Claim, capture->processes->len + 1);
  const Claim *best = &claims[capture->processes->len];
  guint32 target = STS_NO_PROCESS;

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    if (thread->process != STS_NO_PROCESS && thread->kind != STS_KIND_KERNEL)
      add_claim(capture, thread, &claims[thread->process]);
  }
  for (guint32 i = 0; i < capture->processes->len; i++) {
    gboolean is_tracer =
        sts_patterns_match(sts_rules_get()->tracers, sts_capture_process(capture, i)->name) != STS_NO_RULE;
    if (!is_tracer && outweighs(&claims[i], best)) {
      best = &claims[i];
      target = i;
    }
  }
  return target;
}
