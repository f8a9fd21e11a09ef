#include "sts-processes.h"

#include "sts-android-app.h"
#include "sts-program.h"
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

static gboolean is_tracer(const StsCapture *capture, guint32 process) {
  return sts_patterns_match(sts_rules_get()->tracers, sts_capture_process(capture, process)->name) !=
         STS_NO_RULE;
}

guint32 sts_processes_pick_target(const StsCapture *capture) {
  g_autofree Claim *claims = g_new0(Claim, capture->processes->len + 1);
  const Claim *best = &claims[capture->processes->len];
  guint32 target = sts_find_android_app(capture);

  if (target != STS_NO_PROCESS)
    return target;
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    if (thread->process != STS_NO_PROCESS && thread->kind != STS_KIND_KERNEL)
      add_claim(capture, thread, &claims[thread->process]);
  }
  for (guint32 i = 0; i < capture->processes->len; i++) {
    if (!is_tracer(capture, i) && outweighs(&claims[i], best)) {
      best = &claims[i];
      target = i;
    }
  }
  return target;
}

/* Without -a, perf samples the command's tree and nothing else. */
static gboolean has_all_samples(const StsCapture *capture, guint32 root) {
  g_autofree guint8 *is_within = sts_program_mark_threads(capture, root);

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (!is_within[id] && sts_capture_thread(capture, id)->samples.table.n_rows > 0)
      return FALSE;
  return capture->counts.samples > 0;
}

guint32 sts_processes_find_command(const StsCapture *capture, guint32 picked) {
  guint32 root = picked;

  if (picked == STS_NO_PROCESS || sts_find_android_app(capture) == picked)
    return picked;
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (sts_capture_thread(capture, id)->process == picked &&
        sts_capture_thread(capture, id)->marker_tracks.table.n_rows > 0)
      return picked;
  /* A damaged file can have parents that go round. */
  for (guint32 step = 0; step < capture->processes->len; step++) {
    const StsProcess *process = sts_capture_process(capture, root);
    gboolean was_born = sts_is_thread(process->main_thread) &&
                        sts_is_thread(sts_capture_thread(capture, process->main_thread)->creator);

    if (process->parent != STS_NO_PROCESS && is_tracer(capture, process->parent))
      return root;
    if (process->parent == STS_NO_PROCESS || !was_born)
      break;
    root = process->parent;
  }
  return root != picked && has_all_samples(capture, root) ? root : picked;
}
