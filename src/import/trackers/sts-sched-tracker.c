#include "sts-sched-tracker.h"

#include "sts-lost-time.h"
#include "sts-row-prefetch.h"
#include "sts-sched-state.h"
#include "sts-task-state.h"

/* The last rows of so many stay in the cache. */
enum { FEW_THREADS = 256 };

struct _StsSchedTracker {
  StsCapture *capture;
  StsThreadTracker *threads;
  StsDamage *damage;
  GArray *thread_states, *core_states;
  GArray *losses; /* StsRange, in order and apart */
  StsStateDialect dialect;
  gboolean has_full_switches;
  guint64 n_wakings, n_wakeups;
};

StsSchedTracker *sts_sched_tracker_new(StsCapture *capture, StsThreadTracker *threads, StsDamage *damage) {
  StsSchedTracker *self = g_new0(StsSchedTracker, 1);

  self->capture = capture;
  self->threads = threads;
  self->damage = damage;
  self->thread_states = sts_states_new(sizeof(ThreadState));
  self->core_states = sts_states_new(sizeof(CoreState));
  self->losses = g_array_new(FALSE, FALSE, sizeof(StsRange));
  return self;
}

void sts_sched_tracker_free(StsSchedTracker *self) {
  g_array_unref(self->thread_states);
  g_array_unref(self->core_states);
  g_array_unref(self->losses);
  g_free(self);
}

G_GNUC_NO_INLINE static void add_threads(StsSchedTracker *self) {
  for (StsThreadId id = self->thread_states->len; id < self->capture->threads->len; id++)
    g_array_append_vals(self->thread_states, &(ThreadState){sts_capture_thread(self->capture, id)}, 1);
}

/* Valid until a newer thread is asked for. */
static inline ThreadState *thread_state(StsSchedTracker *self, StsThreadId id) {
  if (G_UNLIKELY(id >= self->thread_states->len))
    add_threads(self);
  return &g_array_index(self->thread_states, ThreadState, id);
}

G_GNUC_NO_INLINE static void add_cores(StsSchedTracker *self, guint16 last) {
  sts_capture_ensure_cores(self->capture, last + 1);
  for (guint number = self->core_states->len; number <= last; number++)
    g_array_append_vals(self->core_states,
                        &(CoreState){sts_capture_core(self->capture, number), STS_NO_THREAD}, 1);
}

/* Valid until a higher core is asked for. */
static inline CoreState *core_state(StsSchedTracker *self, guint16 number) {
  if (G_UNLIKELY(number >= self->core_states->len))
    add_cores(self, number);
  return &g_array_index(self->core_states, CoreState, number);
}

void sts_sched_tracker_preview(StsSchedTracker *self, const StsSwitchEvent *event) {
  if (event->fallback)
    return;
  self->has_full_switches = TRUE;
  if (sts_task_state_can_teach(event->state, event->from_tid == 0))
    sts_state_dialect_learn(&self->dialect, event->state, event->from_tid == 0);
}

/* Each loop reads only what the one before has asked for. */
void sts_sched_tracker_prefetch(const StsSchedTracker *self, const StsEvent *events, gsize n_events) {
  const StsRuns *incoming[STS_PREFETCHED_EVENTS];
  gsize n_incoming = 0;

  if (self->thread_states->len <= FEW_THREADS)
    return;
  for (const StsEvent *event = events; event < events + n_events; event++) {
    gboolean is_switch = event->type == STS_EVENT_SWITCH;
    if (!is_switch && event->type != STS_EVENT_WAKING)
      continue;
    /* A wrong guess only fetches in vain. */
    StsThreadId id = sts_thread_tracker_get_recent(self->threads,
                                                   is_switch ? event->context_switch.to_tid : event->task.tid)
                         ->id;
    if (id >= self->thread_states->len)
      continue;
    const StsRuns *runs = &sts_capture_thread(self->capture, id)->runs;
    __builtin_prefetch(&g_array_index(self->thread_states, ThreadState, id).thread);
    __builtin_prefetch(&g_array_index(self->thread_states, ThreadState, id).exiting);
    __builtin_prefetch(&runs->table.n_rows);
    __builtin_prefetch(&runs->reason);
    __builtin_prefetch(&runs->inferred);
    incoming[n_incoming] = runs;
    n_incoming += is_switch;
  }
  for (gsize i = 0; i < n_incoming; i++)
    if (incoming[i]->table.n_rows > 0)
      sts_runs_prefetch(incoming[i], incoming[i]->table.n_rows - 1, 0);
}

StsThreadId sts_sched_tracker_enter(StsSchedTracker *self, const StsEvent *event) {
  StsThreadId thread = sts_thread_tracker_resolve_running(self->threads, event);

  if (event->core == STS_NO_CORE)
    return thread;
  CoreState *core = core_state(self, event->core);

  /* perf no longer knows the id of a thread that is exiting. */
  if (thread == STS_NO_THREAD)
    thread = core->holder;
  else if (thread == core->holder)
    core->last_event_of_holder = event->time;
  core->has_events = TRUE;
  core->last_event = event->time;
  if (event->type == STS_EVENT_DISK_COMPLETE || event->type == STS_EVENT_GPU_DONE)
    core->last_completion = event->time;
  else if (event->type != STS_EVENT_WAKING && event->type != STS_EVENT_WAKEUP)
    core->last_completion = 0;
  if (event->type == STS_EVENT_INTERRUPT_ENTER)
    core->interrupt_depth++;
  else if (event->type == STS_EVENT_INTERRUPT_EXIT && core->interrupt_depth > 0)
    core->interrupt_depth--;
  return thread;
}

/* The holder's switch-out is missing: it ran until it was last seen, and the rest is unknown. */
G_GNUC_NO_INLINE static void abandon_core(StsSchedTracker *self, CoreState *core) {
  if (core->holder == STS_NO_THREAD)
    return;
  if (sts_is_thread(core->holder)) {
    StsRuns *runs = &sts_capture_thread(self->capture, core->holder)->runs;
    runs->end[runs->table.n_rows - 1] = core->last_event_of_holder;
    thread_state(self, core->holder)->running = FALSE;
  }
  core->holder = STS_NO_THREAD;
  sts_core_add_gap(core->core, core->last_event_of_holder, self->capture->threads);
}

/* The thread turned up elsewhere. perf stops recording one core after another, so a switch counts as missing
 * only once its core is heard from again. Returns whether it counts now, as there is no core to wait for. */
G_GNUC_NO_INLINE static gboolean abandon_run(StsSchedTracker *self, ThreadState *state) {
  const StsRuns *runs = &state->thread->runs;
  guint16 core = runs->core[runs->table.n_rows - 1];

  if (core != STS_NO_CORE) {
    abandon_core(self, core_state(self, core));
    core_state(self, core)->lost_holder = TRUE;
  }
  state->running = FALSE;
  return core == STS_NO_CORE;
}

static void record_blocked_reason(StsRuns *runs, guint32 row, const ThreadState *state) {
  if (runs->state[row] != STS_STATE_UNINTERRUPTIBLE)
    return;
  runs->reason[row] = state->blocked_reason;
  if (STS_SPARSE_GET(runs, stack, row) == STS_NO_STACK)
    STS_SPARSE_SET(runs, stack, row, state->blocked_stack);
}

static void record_wake(const ThreadState *state) {
  StsThread *thread = state->thread;
  StsRuns *runs = &thread->runs;
  guint32 row = runs->table.n_rows - 1;
  const Wake *wake = &state->wake;

  if (G_UNLIKELY(state->blocked_reason != STS_REASON_NONE))
    record_blocked_reason(runs, row, state);
  if (wake->source == WAKE_NONE || !sts_thread_has_stall(thread, row) ||
      runs->state[row] == STS_STATE_RUNNABLE)
    return;
  runs->readied[row] = wake->time;
  runs->readier[row] = wake->readier;
  STS_SPARSE_SET(runs, readier_stack, row, wake->stack);
  STS_SPARSE_SET(runs, inferred, row, STS_SPARSE_GET(runs, inferred, row) | wake->inferred);
  if (wake->adjustment != STS_ADJUSTMENT_UNKNOWN) {
    runs->flags[row] |= STS_RUN_WOKEN | sts_adjustment_to_flags(wake->adjustment);
    STS_SPARSE_SET(runs, boost, row, (gint16)wake->increment);
  } else if (wake->priority != STS_NO_PRIORITY && state->priority != STS_NO_PRIORITY) {
    runs->flags[row] |= STS_RUN_WOKEN;
    STS_SPARSE_SET(runs, boost, row, wake->priority - state->priority);
  }
}

/* Makes sure that the thread's last run is on the event's core and has not ended. Returns whether
 * its switch-in was missing, other than at the start of the thread's or the core's recording. */
static inline gboolean ensure_running(StsSchedTracker *self, ThreadState *state, const StsEvent *event) {
  StsRuns *runs = &state->thread->runs;
  guint32 n_runs = runs->table.n_rows;

  if (state->running) {
    if (runs->core[n_runs - 1] == event->core || runs->core[n_runs - 1] == STS_NO_CORE)
      return FALSE;
    abandon_run(self, state);
  }
  if (n_runs > 0)
    runs->flags[n_runs - 1] &= ~STS_RUN_STALLS;
  state->wake.source = WAKE_NONE;
  sts_thread_add_run(state->thread, event->time, event->core, 0);
  return n_runs > 0 && (event->core == STS_NO_CORE || core_state(self, event->core)->has_switches);
}

/* Linux does not say why it took the core away. A thread that hands it to one of no higher priority
 * that was itself waiting for its next turn has used up its slice. */
static StsWaitReason preemption_reason(const StsSchedTracker *self, const StsSwitchEvent *change,
                                       StsThreadId to) {
  if (!sts_is_thread(to) || change->to_priority < change->from_priority)
    return STS_REASON_PREEMPTED;
  const StsRuns *runs = &sts_capture_thread(self->capture, to)->runs;
  gboolean was_queued = runs->table.n_rows > 0 && runs->state[runs->table.n_rows - 1] == STS_STATE_RUNNABLE;
  return was_queued ? STS_REASON_TIME_SLICE : STS_REASON_PREEMPTED;
}

static void switch_out(StsSchedTracker *self, ThreadState *state, const StsEvent *event, StsThreadId to) {
  StsRuns *runs = &state->thread->runs;
  guint32 row = runs->table.n_rows - 1;
  const StsSwitchEvent *change = &event->context_switch;
  static const StsStateDialect plain = {.since_4_14 = TRUE};
  StsState left_in = sts_state_dialect_decode(change->fallback ? &plain : &self->dialect, change->state);

  state->running = FALSE;
  state->exiting = change->state == STS_TASK_STATE_EXITING;
  state->priority = change->from_priority;
  runs->end[row] = event->time;
  runs->state[row] = left_in;
  runs->flags[row] |= STS_RUN_SWITCHED_OUT;
  runs->reason[row] = event->wait_reason;
  STS_SPARSE_SET(runs, stack, row, event->stack);
  if (change->borrows_stack)
    STS_SPARSE_SET(runs, inferred, row, STS_INFERRED_STACK);
  guint64 futex = change->futex;
  if (futex == 0 && left_in == STS_STATE_SLEEPING) {
    futex = state->futex;
    state->futex = 0;
  }
  STS_SPARSE_SET(runs, futex, row, futex);

  if (left_in == STS_STATE_DEAD) {
    sts_thread_tracker_end(self->threads, state->thread->channel.index, event->time);
    return;
  }
  runs->flags[row] |= STS_RUN_STALLS;
  if (left_in == STS_STATE_RUNNABLE) {
    runs->readied[row] = event->time;
    if (event->wait_reason == STS_REASON_NONE)
      runs->reason[row] = preemption_reason(self, change, to);
  }
}

/* Returns whether its last switch-out counts as missing. */
static gboolean switch_in(StsSchedTracker *self, ThreadState *state, const StsEvent *event) {
  StsThread *thread = state->thread;
  gboolean missing = FALSE;

  if (state->running)
    missing = abandon_run(self, state);
  else if (thread->runs.table.n_rows > 0)
    record_wake(state);
  state->running = TRUE;
  state->wake.source = WAKE_NONE;
  state->blocked_reason = STS_REASON_NONE;
  guint32 row = sts_thread_add_run(thread, event->time, event->core, STS_RUN_SWITCHED_IN);
  if (self->thread_states->len <= FEW_THREADS)
    sts_runs_prefetch(&thread->runs, row, STS_BYTES_AHEAD);
  return missing;
}

static guint32 last_run(StsSchedTracker *self, StsThreadId id) {
  return sts_is_thread(id) ? thread_state(self, id)->thread->runs.table.n_rows - 1 : 0;
}

/* A recording of one program has sched_switch only where its threads leave a core, and not for their exit. */
G_GNUC_NO_INLINE static gboolean fills_gap(StsSchedTracker *self, const StsEvent *event) {
  const StsSwitchEvent *change = &event->context_switch;

  if (change->to_tid == STS_NO_TID)
    return change->state == STS_TASK_STATE_DEAD;
  if (change->from_tid != STS_NO_TID)
    return FALSE;
  StsThreadId to = sts_thread_tracker_resolve(self->threads, change->to_tid, change->to_name, event->time);
  return sts_is_thread(to) && !thread_state(self, to)->running;
}

STS_FLATTEN void sts_sched_tracker_switch(StsSchedTracker *self, const StsEvent *event) {
  const StsSwitchEvent *change = &event->context_switch;

  if (change->fallback && self->has_full_switches && !fills_gap(self, event))
    return;
  StsThreadId from =
      sts_thread_tracker_resolve(self->threads, change->from_tid, change->from_name, event->time);
  StsThreadId to = sts_thread_tracker_resolve(self->threads, change->to_tid, change->to_name, event->time);
  CoreState *core = event->core != STS_NO_CORE ? core_state(self, event->core) : NULL;
  gboolean core_differs = core && (core->holder != from || core->core->slices.table.n_rows == 0);
  gboolean missing = FALSE;

  if (G_UNLIKELY(core_differs)) {
    missing = core->holder != STS_NO_THREAD && !(change->fallback && self->has_full_switches);
    abandon_core(self, core);
  }
  if (sts_is_thread(from)) {
    ThreadState *state = thread_state(self, from);
    missing |= ensure_running(self, state, event);
    switch_out(self, state, event, to);
  }
  if (G_UNLIKELY(core_differs))
    hand_over(core, event->time, from, last_run(self, from));
  if (sts_is_thread(to))
    missing |= switch_in(self, thread_state(self, to), event);

  if (core) {
    guint32 row = hand_over(core, event->time, to, last_run(self, to));
    StsCpuSlices *slices = &core->core->slices;
    slices->from_priority[row] = change->from_priority;
    slices->to_priority[row] = change->to_priority;
    slices->is_switch[row] = TRUE;
    sts_cpu_slices_prefetch(slices, row);
    core->last_event_of_holder = event->time;
    core->interrupt_depth = 0;
    missing |= core->lost_holder && change->from_tid != STS_NO_TID;
    core->lost_holder = FALSE;
    core->has_switches = TRUE;
  }
  self->capture->counts.context_switches++;
  /* Once events were lost, missing switches are no news. */
  self->damage->counts[STS_DAMAGE_MISSING_SWITCHES] += missing && self->losses->len == 0;
}

/* The result is what a saved range has at its start: a run with no switch at either end. */
void sts_sched_tracker_find(StsSchedTracker *self, const StsEvent *event, StsThreadId id) {
  StsThread *thread = sts_capture_thread(self->capture, id);
  ThreadState *state = thread_state(self, id);
  StsEvent found = *event;

  found.time = MAX(self->capture->range.start, thread->lifetime.start);
  if (thread->runs.table.n_rows > 0 || event->core == STS_NO_CORE)
    return;
  if (event->type == STS_EVENT_FOUND_STALLED) {
    if (state->wake.source != WAKE_NONE)
      found.time = MAX(found.time, state->wake.time);
    sts_thread_add_run(thread, found.time, event->core, 0);
    switch_out(self, state, &found, STS_NO_THREAD);
    thread->runs.flags[0] &= ~STS_RUN_SWITCHED_OUT;
  } else if (sts_capture_core(self->capture, event->core)->slices.table.n_rows == 0) {
    sts_thread_add_run(thread, found.time, event->core, 0);
    hand_over(core_state(self, event->core), found.time, id, 0);
    core_state(self, event->core)->last_event_of_holder = event->time;
    state->running = TRUE;
  }
  self->capture->is_cut_from_schedule = TRUE;
}

void sts_sched_tracker_note_running(StsSchedTracker *self, const StsEvent *event, StsThreadId id) {
  /* A sample can catch a thread on its way out, just after its switch. */
  const StsTime switch_time = 50 * STS_MICROSECOND;

  if (!sts_is_thread(id) || event->core == STS_NO_CORE || thread_state(self, id)->running)
    return;
  StsThread *thread = sts_capture_thread(self->capture, id);
  guint32 n_runs = thread->runs.table.n_rows;
  /* Other tools sample threads whose switches they do not record. */
  if (n_runs == 0 || event->time - thread->runs.end[n_runs - 1] < switch_time ||
      sts_capture_get_tracer(self->capture) != STS_TRACER_STALLSCOPE)
    return;
  CoreState *core = core_state(self, event->core);
  abandon_core(self, core);
  ensure_running(self, thread_state(self, id), event);
  thread_state(self, id)->running = TRUE;
  hand_over(core, event->time, id, last_run(self, id));
  core->last_event_of_holder = event->time;
  self->damage->counts[STS_DAMAGE_MISSING_SWITCHES] += self->losses->len == 0;
}

static void find_readier(StsSchedTracker *self, const StsEvent *event, StsThreadId running, Wake *wake) {
  /* How soon after a device's completion its waiter is woken, even under emulation. */
  const StsTime completion_time = 200 * STS_MICROSECOND;
  const CoreState *core = event->core != STS_NO_CORE ? core_state(self, event->core) : NULL;

  wake->readier = running;
  if (running == STS_IDLE || event->context == STS_CONTEXT_INTERRUPT ||
      (event->context == STS_CONTEXT_UNKNOWN && core && core->interrupt_depth > 0)) {
    wake->readier = STS_INTERRUPT;
  } else if (event->context == STS_CONTEXT_UNKNOWN) {
    wake->inferred |= STS_INFERRED_READIER;
    if (event->stack == STS_NO_STACK && core && core->last_completion > 0 &&
        event->time - core->last_completion <= completion_time)
      wake->readier = STS_INTERRUPT;
  }
}

void sts_sched_tracker_wake(StsSchedTracker *self, const StsEvent *event, StsThreadId running) {
  StsThreadId id = sts_thread_tracker_resolve(self->threads, event->task.tid, event->task.name, event->time);
  WakeSource source = event->type == STS_EVENT_WAKING ? WAKE_WAKING : WAKE_WAKEUP;

  self->n_wakings += source == WAKE_WAKING;
  self->n_wakeups += source == WAKE_WAKEUP;
  if (!sts_is_thread(id))
    return;
  ThreadState *state = thread_state(self, id);
  Wake *wake = &state->wake;
  /* Before its first switch, a thread may be running without our knowing. */
  gboolean on_core = state->running || state->thread->runs.table.n_rows == 0;

  if (source == WAKE_WAKEUP && on_core) {
    wake->source = WAKE_NONE; /* the wake-up was completed before the thread could leave */
  } else if (source == WAKE_WAKEUP && wake->source == WAKE_EARLY) {
    wake->source = WAKE_WAKING;
  } else if (source == WAKE_WAKING ? wake->source != WAKE_WAKING : wake->source == WAKE_NONE) {
    *wake = (Wake){event->time,
                   .source = on_core ? WAKE_EARLY : source,
                   .stack = event->stack,
                   .priority = event->task.priority,
                   .adjustment = event->task.adjustment,
                   .increment = event->task.increment,
                   .inferred = event->task.borrows_stack ? STS_INFERRED_READIER_STACK : 0};
    find_readier(self, event, running, wake);
  }
}

/* Kernels tell this as they wake the thread, or since Android 16 as it blocks. */
void sts_sched_tracker_note_blocked_reason(StsSchedTracker *self, const StsEvent *event) {
  StsThreadId id = sts_thread_tracker_resolve(self->threads, event->blocked.tid, STS_NO_STRING, event->time);
  StsStacks *stacks = &self->capture->stacks;

  if (!sts_is_thread(id))
    return;
  ThreadState *state = thread_state(self, id);
  state->blocked_reason = event->blocked.in_iowait ? STS_REASON_DISK : STS_REASON_KERNEL_WAIT;
  state->blocked_stack = STS_NO_STACK;
  if (event->blocked.function != STS_NO_STRING) {
    StsFrame frame = {event->blocked.function, sts_strings_add(self->capture->strings, "[kernel.kallsyms]"),
                      .origin = STS_FRAME_KERNEL};
    state->blocked_stack =
        sts_stacks_add(stacks, STS_NO_STACK, &(StsFrameId){sts_stacks_add_frame(stacks, &frame)}, 1);
  }
}

void sts_sched_tracker_note_wait_stack(StsSchedTracker *self, StsThreadId id, StsStackId stack) {
  StsThread *thread = sts_capture_thread(self->capture, id);
  guint32 n_runs = thread->runs.table.n_rows;

  if (n_runs == 0 || !sts_thread_has_stall(thread, n_runs - 1))
    return;
  STS_SPARSE_SET(&thread->runs, stack, n_runs - 1, stack);
  if (thread->runs.inferred)
    thread->runs.inferred[n_runs - 1] &= ~STS_INFERRED_STACK;
}

void sts_sched_tracker_note_progress(StsSchedTracker *self, StsThreadId id, guint64 futex) {
  ThreadState *state = thread_state(self, id);

  if (state->wake.source == WAKE_EARLY)
    state->wake.source = WAKE_NONE;
  state->futex = futex;
}

StsThreadId sts_sched_tracker_lose(StsSchedTracker *self, const StsEvent *event, StsTime *since) {
  if (event->core == STS_NO_CORE)
    return STS_NO_THREAD;
  CoreState *core = core_state(self, event->core);
  StsThreadId held_by = core->holder;
  StsRange loss = {core->has_events ? core->last_event : self->capture->range.start, event->time};

  *since = loss.start;
  core->interrupt_depth = 0;
  abandon_core(self, core);
  sts_lost_time_add(self->losses, loss);
  return held_by;
}

static void end_at_last_run(StsThread *thread) {
  guint32 row = thread->runs.table.n_rows - 1;

  thread->runs.state[row] = STS_STATE_DEAD;
  thread->runs.flags[row] &= ~STS_RUN_STALLS;
  thread->lifetime.end = thread->runs.end[row];
}

void sts_sched_tracker_finish(StsSchedTracker *self) {
  for (StsThreadId id = 0; id < self->capture->threads->len; id++) {
    StsThread *thread = sts_capture_thread(self->capture, id);
    ThreadState *state = thread_state(self, id);
    guint32 n_runs = thread->runs.table.n_rows;

    if (state->running)
      thread->runs.end[n_runs - 1] = thread->lifetime.end;
    else if (state->exiting)
      end_at_last_run(thread);
    else if (n_runs > 0 && state->wake.source != WAKE_EARLY)
      record_wake(state);
    sts_lost_time_cut_stalls(self->losses, thread);
  }
  /* Most captures record both events for each wake-up. */
  self->capture->counts.wakeups = self->n_wakings > 0 ? self->n_wakings : self->n_wakeups;
}
