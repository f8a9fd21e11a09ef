#include "sts-importer.h"

#include <glib/gi18n.h>

#include "sts-classify.h"
#include "sts-disk-tracker.h"
#include "sts-file-tracker.h"
#include "sts-gpu-tracker.h"
#include "sts-interrupt-tracker.h"
#include "sts-load-error.h"
#include "sts-marker-tracker.h"
#include "sts-passed-over.h"
#include "sts-process-tree.h"
#include "sts-processes.h"
#include "sts-sched-tracker.h"
#include "sts-sorter.h"
#include "sts-stack-cache.h"
#include "sts-stems.h"
#include "sts-wait-tracker.h"

struct _StsImporter {
  StsCapture *capture;
  StsDamage damage;
  StsPassedOver passed_over;
  StsSorter sorter;
  StsStackCache stacks_by_frames;
  StsIdMap attached_stacks; /* an event's stack and a further one → what it has then */
  const char *interrupt_advice;
  gint32 target_pid;
  StsStringId target_cgroup;
  StsIdMap parent_pids;
  gboolean finished;

  StsThreadTracker *threads;
  StsSchedTracker *sched;
  StsWaitTracker *waits;
  StsInterruptTracker *interrupts;
  StsFileTracker *files;
  StsDiskTracker *disks;
  StsMarkerTracker *markers;
  StsGpuTracker *gpu;
  StsSliceTracker *slices;
};

static void track_birth(StsImporter *self, const StsEvent *event, StsThreadId parent) {
  StsThreadId child = sts_thread_tracker_fork(self->threads, event, parent);

  if (sts_is_thread(child) && sts_is_thread(parent))
    sts_file_tracker_fork(self->files, parent, child);
}

static void track_loss(StsImporter *self, const StsEvent *event) {
  StsTime since;
  StsThreadId running = sts_sched_tracker_lose(self->sched, event, &since);

  sts_interrupt_tracker_reset(self->interrupts, event->core);
  sts_disk_tracker_lose(self->disks);
  if (sts_is_thread(running)) {
    sts_file_tracker_lose(self->files, running);
    sts_marker_tracker_lose(self->markers, running, since);
  }
}

static void track_event(StsImporter *self, const StsEvent *event) {
  if (G_UNLIKELY(event->type == STS_EVENT_LOST)) {
    track_loss(self, event);
    return;
  }
  StsThreadId thread = sts_sched_tracker_enter(self->sched, event);

  switch ((StsEventType)event->type) {
  case STS_EVENT_UNREAD:
    sts_passed_over_add(&self->passed_over, event->unread_kind, 1);
    break;
  case STS_EVENT_SWITCH:
    sts_sched_tracker_switch(self->sched, event);
    sts_interrupt_tracker_reset(self->interrupts, event->core);
    break;
  case STS_EVENT_WAKING:
  case STS_EVENT_WAKEUP:
    sts_sched_tracker_wake(self->sched, event, thread);
    break;
  case STS_EVENT_BLOCKED_REASON:
    sts_sched_tracker_note_blocked_reason(self->sched, event);
    break;
  case STS_EVENT_WAIT:
    sts_wait_tracker_add(self->waits, event);
    break;
  case STS_EVENT_WAKEUP_NEW:
  case STS_EVENT_FORK:
    track_birth(self, event, thread);
    break;
  case STS_EVENT_RENAME:
    sts_thread_tracker_rename(self->threads, event);
    break;
  case STS_EVENT_PLACE:
    sts_thread_tracker_place(self->threads, event);
    break;
  case STS_EVENT_SAMPLE:
    sts_sched_tracker_note_running(self->sched, event, thread);
    sts_capture_add_sample(self->capture, event->time, thread, event->stack, event->core);
    break;
  case STS_EVENT_DISK_QUEUE:
  case STS_EVENT_DISK_ISSUE:
  case STS_EVENT_DISK_COMPLETE:
    sts_disk_tracker_add(
        self->disks, event, thread,
        sts_file_tracker_find_path(self->files, thread, event->disk.operation != STS_DISK_READ));
    break;
  case STS_EVENT_GPU_QUEUE:
  case STS_EVENT_GPU_RUN:
  case STS_EVENT_GPU_DONE:
    sts_gpu_tracker_add(self->gpu, event, thread);
    break;
  case STS_EVENT_THREAD:
    sts_thread_tracker_begin(self->threads, event);
    break;
  case STS_EVENT_WHOLE_CALL:
    sts_file_tracker_add_whole(self->files, event,
                               sts_thread_tracker_find_issuer(self->threads, &event->transfer));
    break;
  case STS_EVENT_WHOLE_REQUEST:
    sts_disk_tracker_add_whole(self->disks, event,
                               sts_thread_tracker_find_issuer(self->threads, &event->transfer));
    break;
  case STS_EVENT_WHOLE_PACKET:
    sts_gpu_tracker_add_whole(self->gpu, event,
                              sts_thread_tracker_find_issuer(self->threads, &event->transfer));
    break;
  /* These mean nothing without the thread that they happened on. */
  case STS_EVENT_EXEC:
    if (!sts_is_thread(thread))
      break;
    sts_thread_tracker_exec(self->threads, thread, event->task.name);
    sts_file_tracker_exec(self->files, thread);
    break;
  case STS_EVENT_EXIT:
    if (!sts_is_thread(thread))
      break;
    sts_file_tracker_lose(self->files, thread);
    sts_thread_tracker_end(self->threads, thread, event->time);
    break;
  case STS_EVENT_CALL_ENTER:
  case STS_EVENT_CALL_EXIT:
  case STS_EVENT_CALL_PATH:
    if (!sts_is_thread(thread))
      break;
    sts_sched_tracker_note_progress(self->sched, thread, sts_call_event_get_futex(&event->call));
    sts_file_tracker_add(self->files, event, thread);
    break;
  case STS_EVENT_FOUND_STALLED:
  case STS_EVENT_FOUND_RUNNING:
    if (sts_is_thread(thread))
      sts_sched_tracker_find(self->sched, event, thread);
    break;
  case STS_EVENT_THROTTLED:
    if (sts_is_thread(thread))
      sts_wait_tracker_throttle(self->waits, event, thread);
    break;
  case STS_EVENT_STANDSTILL:
    if (sts_is_thread(thread))
      sts_wait_tracker_stand_still(self->waits, event, thread);
    break;
  case STS_EVENT_INTERRUPTED:
    if (!sts_is_thread(thread))
      break;
    sts_wait_tracker_interrupt(self->waits, event, thread);
    break;
  case STS_EVENT_BINDER_SEND:
  case STS_EVENT_BINDER_RECEIVE:
    if (!sts_is_thread(thread))
      break;
    sts_binder_tracker_add(sts_wait_tracker_get_binder(self->waits), event, thread);
    break;
  case STS_EVENT_WAIT_STACK:
    if (!sts_is_thread(thread))
      break;
    sts_sched_tracker_note_wait_stack(self->sched, thread, event->stack);
    break;
  case STS_EVENT_MARKER:
    if (!sts_is_thread(thread))
      break;
    sts_sched_tracker_note_progress(self->sched, thread, 0);
    sts_thread_tracker_suggest_pid(self->threads, thread, event->marker.pid);
    sts_marker_tracker_add(self->markers, event, thread);
    break;
  case STS_EVENT_INTERRUPT_ENTER:
  case STS_EVENT_INTERRUPT_EXIT:
    sts_interrupt_tracker_add(self->interrupts, event, thread);
    break;
  case STS_EVENT_OTHER:
  case STS_EVENT_LOST:
    break;
  }
}

static void track_events(const StsEvent *events, gsize n_events, gpointer data) {
  StsImporter *self = data;

  if (self->capture->counts.events == 0)
    self->capture->range.start = events[0].time;
  self->capture->range.end = events[n_events - 1].time;
  self->capture->counts.events += n_events;
  for (gsize i = 0; i < n_events; i++) {
    if (i % STS_PREFETCHED_EVENTS == 0)
      sts_sched_tracker_prefetch(self->sched, &events[i], MIN(STS_PREFETCHED_EVENTS, n_events - i));
    __builtin_prefetch(&events[i] + 2 * STS_PREFETCHED_EVENTS);
    track_event(self, &events[i]);
  }
}

StsImporter *sts_importer_new(gsize window) {
  StsImporter *self = g_new0(StsImporter, 1);

  self->capture = sts_capture_new();
  self->interrupt_advice = "";
  self->target_pid = STS_NO_PID;
  sts_sorter_init(&self->sorter, window, track_events, self);
  self->threads = sts_thread_tracker_new(self->capture);
  self->sched = sts_sched_tracker_new(self->capture, self->threads, &self->damage);
  self->waits = sts_wait_tracker_new(self->capture, self->threads);
  self->interrupts = sts_interrupt_tracker_new(self->waits);
  self->files = sts_file_tracker_new(self->capture, &self->damage);
  self->disks = sts_disk_tracker_new(self->capture, &self->damage);
  self->markers = sts_marker_tracker_new(self->capture, &self->damage);
  self->gpu = sts_gpu_tracker_new(self->capture, &self->damage);
  self->slices = sts_slice_tracker_new(self->capture, self->threads, &self->damage);
  return self;
}

static void end_reading(StsImporter *self) {
  sts_sorter_clear(&self->sorter);
  sts_stack_cache_clear(&self->stacks_by_frames);
  sts_id_map_clear(&self->attached_stacks);
}

void sts_importer_free(StsImporter *self) {
  sts_id_map_clear(&self->parent_pids);
  sts_slice_tracker_free(self->slices);
  sts_gpu_tracker_free(self->gpu);
  sts_marker_tracker_free(self->markers);
  sts_disk_tracker_free(self->disks);
  sts_file_tracker_free(self->files);
  sts_interrupt_tracker_free(self->interrupts);
  sts_wait_tracker_free(self->waits);
  sts_sched_tracker_free(self->sched);
  sts_thread_tracker_free(self->threads);
  end_reading(self);
  sts_passed_over_clear(&self->passed_over);
  g_object_unref(self->capture);
  g_free(self);
}

StsCapture *sts_importer_get_capture(StsImporter *self) {
  return self->capture;
}

StsDamage *sts_importer_get_damage(StsImporter *self) {
  return &self->damage;
}

StsSliceTracker *sts_importer_get_slices(StsImporter *self) {
  return self->slices;
}

void sts_importer_describe_parent(StsImporter *self, gint32 pid, gint32 parent_pid) {
  if (pid > 0 && parent_pid >= 0 && parent_pid != pid)
    sts_id_map_set(&self->parent_pids, pid, parent_pid);
}

void sts_importer_describe_thread(StsImporter *self, gint32 tid, gint32 pid, StsStringId name) {
  sts_thread_tracker_describe(self->threads, tid, pid, name);
}

StsEvent *sts_importer_push(StsImporter *self, const StsEvent *event) {
  if (event->type == STS_EVENT_SWITCH || event->type == STS_EVENT_FOUND_STALLED)
    sts_sched_tracker_preview(self->sched, &event->context_switch);
  return sts_sorter_push(&self->sorter, event);
}

StsStackId sts_importer_add_stack(StsImporter *self, const StsFrameId *frames, guint n_frames) {
  guint n_kept = MIN(n_frames, STS_MAX_STACK_DEPTH);

  if (n_kept == 0)
    return STS_NO_STACK;
  StsStackKey key = sts_stack_key(frames, n_kept * sizeof *frames, 0);
  StsStackId stack = sts_stack_cache_find(&self->stacks_by_frames, &key);
  if (stack == STS_NO_ID) {
    stack = sts_stacks_add(&self->capture->stacks, STS_NO_STACK, frames, n_kept);
    sts_stack_cache_add(&self->stacks_by_frames, &key, stack);
  }
  self->damage.counts[STS_DAMAGE_CUT_STACKS] += n_frames > n_kept;
  return stack;
}

StsStackId sts_importer_take_stack(StsImporter *self, GArray *frames) {
  StsStackId stack = sts_importer_add_stack(self, (StsFrameId *)frames->data, frames->len);

  g_array_set_size(frames, 0);
  return stack;
}

static gboolean is_kernel_stack(const StsStacks *stacks, StsStackId stack) {
  return sts_stacks_top(stacks, sts_stacks_skip_system(stacks, stack))->origin == STS_FRAME_KERNEL;
}

static StsStackId attach_further_stack(StsImporter *self, StsStackId first, StsStackId further) {
  StsStacks *stacks = &self->capture->stacks;
  StsStackId both = sts_id_map_get(&self->attached_stacks, sts_id_pair(first, further));

  if (both == STS_NO_ID) {
    both = is_kernel_stack(stacks, first) && !is_kernel_stack(stacks, further)
               ? sts_stacks_join(stacks, further, first)
               : first;
    sts_id_map_set(&self->attached_stacks, sts_id_pair(first, further), both);
  }
  return both;
}

void sts_importer_attach_stack(StsImporter *self, guint16 core, gint32 tid, StsStackId stack) {
  StsEvent *event = sts_sorter_find_recent(&self->sorter, core);

  if (event && event->tid == tid && stack != STS_NO_STACK)
    event->stack = event->stack == STS_NO_STACK ? stack : attach_further_stack(self, event->stack, stack);
}

void sts_importer_pass_over(StsImporter *self, const char *kind, guint64 count) {
  sts_passed_over_add(&self->passed_over, sts_strings_add(self->capture->strings, kind), count);
}

void sts_importer_warn(StsImporter *self, const char *format, ...) {
  va_list arguments;

  va_start(arguments, format);
  g_ptr_array_add(self->capture->warnings, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

void sts_importer_set_interrupt_advice(StsImporter *self, const char *advice) {
  self->interrupt_advice = advice;
}

void sts_importer_expect_exits(StsImporter *self) {
  sts_file_tracker_expect_exits(self->files);
}

void sts_importer_set_target(StsImporter *self, gint32 pid) {
  self->target_pid = pid;
}

void sts_importer_set_target_cgroup(StsImporter *self, StsStringId path) {
  self->target_cgroup = path;
}

void sts_importer_describe_member(StsImporter *self, gint32 pid) {
  if (pid > 0)
    sts_id_map_set(&self->parent_pids, pid, STS_CGROUP_AS_PARENT);
}

void sts_importer_set_finished(StsImporter *self) {
  self->finished = TRUE;
}

gboolean sts_importer_has_events(const StsImporter *self) {
  return self->sorter.n_events > 0 || sts_slice_tracker_count_events(self->slices) > 0;
}

gboolean sts_importer_has_late_events(const StsImporter *self) {
  return self->sorter.n_late > 0;
}

static gboolean check_extent(const StsCapture *capture, GError **error) {
  StsTime length = sts_range_length(capture->range);

  if (capture->counts.events == 0) {
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_EMPTY,
                _("The capture holds no events; enable sched:sched_switch and record again"));
    return FALSE;
  }
  /* Totals over all threads and cores must fit in 63 bits. */
  if (length > STS_TIME_LIMIT / (1 + (gint64)capture->threads->len + capture->cores->len)) {
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                _("The capture's timestamps lie %ld days apart, so one of them is damaged"),
                (long)(length / STS_SECOND / 86400));
    return FALSE;
  }
  return TRUE;
}

static guint32 find_target(const StsImporter *self) {
  for (guint32 i = 0; self->target_pid != STS_NO_PID && i < self->capture->processes->len; i++)
    if (sts_capture_process(self->capture, i)->pid == self->target_pid)
      return i;
  return sts_processes_pick_target(self->capture);
}

StsCapture *sts_importer_finish(StsImporter *self, GError **error) {
  StsCapture *capture = self->capture;

  if (self->finished) {
    sts_capture_find_stems(capture);
    return g_object_ref(capture);
  }
  sts_sorter_flush(&self->sorter);
  end_reading(self);
  sts_slice_tracker_finish(self->slices);
  if (!check_extent(capture, error))
    return NULL;

  g_autoptr(StsVerdicts) verdicts = sts_verdicts_new(capture);
  sts_hide_sleep_helpers(capture, verdicts);
  sts_thread_tracker_finish(self->threads);
  sts_sched_tracker_finish(self->sched);
  sts_file_tracker_finish(self->files, verdicts);
  sts_disk_tracker_finish(self->disks);
  sts_marker_tracker_finish(self->markers);
  sts_gpu_tracker_finish(self->gpu);
  gulong n_inferred = sts_classify_stalls(capture, verdicts);
  const StsStackId *starts = sts_thread_tracker_get_starts(self->threads);
  if (starts)
    sts_classify_started_threads(capture, starts);
  else
    sts_classify_threads(capture);
  sts_capture_seal(capture);
  sts_slice_tracker_link_flows(self->slices);
  sts_capture_find_stems(capture);
  sts_classify_waits(capture, verdicts, self->waits);
  sts_classify_tasks(capture);
  capture->target = find_target(self);
  sts_processes_link(capture, self->parent_pids.n_slots > 0 ? &self->parent_pids : NULL);
  if (self->target_cgroup != STS_NO_STRING)
    capture->target = sts_processes_add_cgroup(capture, &self->parent_pids, self->target_cgroup);
  else if (self->target_pid == STS_NO_PID)
    capture->target = sts_processes_find_command(capture, capture->target);
  sts_classify_goroutines(capture);
  sts_classify_borrowed_stacks(capture);

  self->damage.counts[STS_DAMAGE_LATE_EVENTS] = self->sorter.n_late;
  sts_damage_describe(&self->damage, sts_capture_get_tracer(capture), capture->warnings);
  sts_passed_over_describe(&self->passed_over, capture->strings, capture->warnings);
  if (n_inferred > 0)
    sts_importer_warn(
        self,
        ngettext("%lu readier is a guess, as an interrupt cannot be told from the thread that it "
                 "interrupted. %s",
                 "%lu readiers are guesses, as an interrupt cannot be told from the thread that it "
                 "interrupted. %s",
                 n_inferred),
        n_inferred, self->interrupt_advice);
  return g_object_ref(capture);
}
