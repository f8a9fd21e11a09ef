/* What each stall waits on: first by the kernel's facts, and then by the rules for its stack. */
#include "sts-wait-passes.h"

/* What all the waits on one futex show. */
typedef struct {
  const StsResourceRule *rule; /* one with is_one */
  guint32 n_wakes, n_wakes_by_waiters;
} Futex;

typedef struct {
  StsWaitPasses *passes;
  StsCapture *capture;
  StsIdMap futex_numbers, waiters; /* the second by a futex's number and a thread */
  GArray *futexes;
  StsIdMap address_names, lock_stacks;
} Naming;

static const StsResourceRule *get_rule(const Naming *self, const StsRuns *runs, guint32 row) {
  return sts_verdicts_get_resource(self->passes->verdicts, STS_SPARSE_GET(runs, stack, row));
}

typedef void (*StallFunc)(Naming *self, StsThread *thread, guint32 row, const StsToldWait *told);

static void visit_stalls(Naming *self, StallFunc func, gboolean only_on_futexes) {
  for (StsThreadId id = 0; id < self->capture->threads->len; id++) {
    StsThread *thread = sts_capture_thread(self->capture, id);
    const StsRuns *runs = &thread->runs;
    StsToldCursor cursor = {sts_wait_tracker_get_waits(self->passes->told, id)};

    if (!runs->futex &&
        (only_on_futexes || (!runs->stack && !cursor.waits && thread->file_operations.table.n_rows == 0)))
      continue;
    for (guint32 row = 0; row < runs->table.n_rows; row++)
      if (sts_thread_has_stall(thread, row) && (!only_on_futexes || runs->futex[row] != 0))
        func(self, thread, row, sts_told_cursor_seek(&cursor, row));
  }
}

static void survey_waiter(Naming *self, StsThread *thread, guint32 row, const StsToldWait *told) {
  const StsResourceRule *rule = get_rule(self, &thread->runs, row);

  if (!rule || !(rule->is_one || rule->may_be_lock))
    return;
  guint32 number = sts_id_map_number(&self->futex_numbers, sts_wait_key(thread, row, told));
  Futex *futex = sts_states_get(self->futexes, sizeof(Futex), number);
  if (rule->is_one)
    futex->rule = rule;
  sts_id_map_number(&self->waiters, sts_id_pair(number, thread->channel.index));
}

static void survey_waker(Naming *self, StsThread *thread, guint32 row, const StsToldWait *told) {
  guint32 number = sts_id_map_get(&self->futex_numbers, sts_wait_key(thread, row, told));
  StsThreadId readier = thread->runs.readier[row];

  if (number == STS_NO_ID || !sts_is_thread(readier))
    return;
  Futex *futex = &g_array_index(self->futexes, Futex, number);
  futex->n_wakes++;
  futex->n_wakes_by_waiters += sts_id_map_get(&self->waiters, sts_id_pair(number, readier)) != STS_NO_ID;
}

/* A stack says more of a futex than the system call does, and the call more of anything else. */
static StsWaitKind choose_kind(const StsRuns *runs, guint32 row, const StsToldWait *told) {
  StsWaitKind plain = sts_runs_get_plain_wait(runs, row);
  StsWaitKind kind =
      told->kind == STS_WAIT_UNKNOWN || (told->kind == STS_WAIT_CONDITION &&
                                         STS_SPARSE_GET(runs, futex, row) != 0 && plain != STS_WAIT_UNKNOWN)
          ? plain
          : told->kind;

  if (kind == STS_WAIT_UNKNOWN && STS_SPARSE_GET(runs, futex, row) != 0)
    kind = STS_WAIT_CONDITION;
  gboolean has_timed_out = told->facts & STS_FACT_TIMED_OUT ||
                           (STS_SPARSE_GET(runs, futex, row) != 0 && runs->readier[row] == STS_INTERRUPT);
  return has_timed_out && sts_wait_kind_can_be_idle(kind) && !(told->facts & (STS_FACT_ASKS | STS_FACT_POLLS))
             ? STS_WAIT_TIMER
             : kind;
}

static StsStringId name_address(Naming *self, guint64 address) {
  StsStringId name = sts_id_map_get(&self->address_names, address);

  if (name == STS_NO_ID) {
    g_autofree char *text = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address);
    name = sts_strings_add(self->capture->strings, text);
    sts_id_map_set(&self->address_names, address, name);
  }
  return name;
}

static StsStringId name_other(Naming *self, StsThreadId id, StsWaitKind kind) {
  if (!sts_is_thread(id))
    return STS_NO_STRING;
  const StsThread *other = sts_capture_thread(self->capture, id);
  return sts_strings_add(self->capture->strings,
                         kind == STS_WAIT_CHILD && other->process != STS_NO_PROCESS
                             ? sts_capture_process(self->capture, other->process)->name
                             : other->channel.name);
}

static StsStringId choose_name(Naming *self, const StsThread *thread, guint32 row, const StsToldWait *told,
                               StsWaitKind kind) {
  const StsRuns *runs = &thread->runs;
  guint64 address = STS_SPARSE_GET(runs, futex, row);

  if (kind == STS_WAIT_TIMER)
    return STS_NO_STRING;
  if (kind == STS_WAIT_THREAD || kind == STS_WAIT_CHILD)
    return name_other(self, sts_is_thread(runs->readier[row]) ? runs->readier[row] : told->other, kind);
  if (told->name != STS_NO_STRING)
    return told->name;
  if (kind == STS_WAIT_DISK) {
    guint32 operation = sts_items_find(&thread->file_operations, runs->end[row]);
    return operation == STS_NO_ROW ? STS_NO_STRING : thread->file_operations.name[operation];
  }
  return address == 0 ? STS_NO_STRING
                      : name_address(self, kind == STS_WAIT_LOCK ? address : address & ~(guint64)7);
}

static StsWaitFlags choose_flags(const Naming *self, const StsRuns *runs, guint32 row,
                                 const StsToldWait *told) {
  StsWaitReason reason = sts_runs_get_general_reason(runs, row);
  gboolean is_poll = reason == STS_REASON_POLL || reason == STS_REASON_DISPLAY;

  if (told->facts & STS_FACT_ASKS && is_poll &&
      sts_patterns_match(sts_rules_get()->event_streams, sts_capture_string(self->capture, told->name)) !=
          STS_NO_RULE)
    return STS_WAIT_SERVES;
  if (told->facts & STS_FACT_ASKS)
    return STS_WAIT_ASKS;
  return told->facts & STS_FACT_SERVES || is_poll ? STS_WAIT_SERVES : 0;
}

/* The wait that a thread is in when its process ends. */
static gboolean is_last_wait(const StsThread *thread, guint32 row) {
  return thread->kind != STS_KIND_MAIN && sts_thread_exits_after(thread, row);
}

/* However a runtime makes its joins, a thread that ends as soon as it has signalled was joined. The main
 * thread's end wakes all the others. */
static gboolean is_join(const StsCapture *capture, const StsThread *thread, guint32 row) {
  const StsRuns *runs = &thread->runs;

  if (!sts_is_thread(runs->readier[row]))
    return FALSE;
  const StsThread *readier = sts_capture_thread(capture, runs->readier[row]);
  guint32 n_runs = readier->runs.table.n_rows;
  return readier->process == thread->process && readier->kind != STS_KIND_MAIN && n_runs > 0 &&
         readier->runs.state[n_runs - 1] == STS_STATE_DEAD &&
         readier->lifetime.end - runs->readied[row] <
             MIN(2 * STS_MILLISECOND, (runs->readied[row] - runs->end[row]) / 20);
}

/* Whether one of the rules' lock_callers is among the first frames outside the C library. */
static gboolean is_taken_as_lock(Naming *self, StsStackId stack) {
  enum { MAX_FRAMES = 5 };
  const StsStacks *stacks = &self->capture->stacks;
  guint32 is_lock = sts_id_map_get(&self->lock_stacks, stack), n_frames = 0;

  if (is_lock != STS_NO_ID)
    return is_lock;
  is_lock = FALSE;
  for (StsStackId node = stack; node != STS_NO_STACK && n_frames < MAX_FRAMES && !is_lock;
       node = stacks->parent[node]) {
    StsStringId name = sts_stacks_top(stacks, node)->own_name;
    n_frames += name != STS_NO_STRING;
    is_lock = sts_patterns_match_function(sts_rules_get()->lock_callers,
                                          sts_capture_string(self->capture, name)) != STS_NO_RULE;
  }
  sts_id_map_set(&self->lock_stacks, stack, is_lock);
  return is_lock;
}

/* A pool's idle workers wake each other too, but each round of that begins with a job from outside. */
static gboolean is_passed_round(const Futex *futex) {
  enum { MIN_WAKES = 2, MAX_POOL_SIZE = 64 };

  return futex->n_wakes_by_waiters >= MIN_WAKES &&
         futex->n_wakes - futex->n_wakes_by_waiters <= futex->n_wakes / MAX_POOL_SIZE;
}

/* Nothing but its switches and its wake-up is known of it. */
static inline gboolean is_bare(const StsRuns *runs, guint32 row, const StsToldWait *told) {
  return (runs->reason[row] == STS_REASON_NONE) & (runs->category[row] != STS_CATEGORY_IO) &
         (STS_SPARSE_GET(runs, stack, row) == STS_NO_STACK) & (STS_SPARSE_GET(runs, futex, row) == 0) &
         (told->kind == STS_WAIT_UNKNOWN) & (told->facts == 0) & (told->name == STS_NO_STRING) &
         (told->key == 0);
}

static void name_stall(Naming *self, StsThread *thread, guint32 row, const StsToldWait *told) {
  StsRuns *runs = &thread->runs;

  if (is_bare(runs, row, told) | ((runs->state[row] == STS_STATE_RUNNABLE) & (told->kind != STS_WAIT_QUOTA)))
    return;
  StsWaitKind kind = choose_kind(runs, row, told);
  StsWaitFlags flags = choose_flags(self, runs, row, told);
  guint32 number = sts_id_map_get(&self->futex_numbers, sts_wait_key(thread, row, told));
  const Futex *futex = number == STS_NO_ID ? NULL : &g_array_index(self->futexes, Futex, number);
  const StsResourceRule *rule = futex && futex->rule ? futex->rule : get_rule(self, runs, row);

  /* What the kernel holds a thread back for, it does under any function. */
  if (kind == STS_WAIT_DISK || kind == STS_WAIT_QUOTA || runs->state[row] == STS_STATE_UNINTERRUPTIBLE ||
      runs->state[row] == STS_STATE_STOPPED)
    rule = NULL;
  if (rule && rule->only_conditions && runs->reason[row] != STS_REASON_CONDITION)
    rule = NULL;
  if (rule && rule->kind != STS_WAIT_UNKNOWN)
    kind = rule->kind;
  if (rule && (rule->flags != 0 || rule->kind != STS_WAIT_UNKNOWN))
    flags = rule->flags;
  if (rule && rule->may_be_lock &&
      ((futex && is_passed_round(futex)) || is_taken_as_lock(self, STS_SPARSE_GET(runs, stack, row))))
    kind = STS_WAIT_LOCK;
  if (kind == STS_WAIT_CONDITION && !is_last_wait(thread, row) && is_join(self->capture, thread, row))
    kind = STS_WAIT_THREAD;
  /* The program does not wait for its compiler, so nothing holds that up. */
  if (kind == STS_WAIT_CONDITION && thread->kind == STS_KIND_COMPILER)
    flags = STS_WAIT_SERVES;
  if (kind == STS_WAIT_CHILD)
    flags &= ~STS_WAIT_SERVES;
  /* A barrier that opens was part of the work. */
  if (kind == STS_WAIT_BARRIER && sts_is_thread(runs->readier[row]) && !is_last_wait(thread, row))
    flags = STS_WAIT_IN_TASK;

  StsStringId name = rule && rule->name ? sts_strings_add(self->capture->strings, rule->name)
                                        : choose_name(self, thread, row, told, kind);
  if (name != STS_NO_STRING || kind != sts_runs_get_plain_wait(runs, row)) {
    StsResourceId resource = sts_wait_passes_add_resource(self->passes, kind, name);
    STS_SPARSE_SET(runs, resource, row, resource);
  }
  if (sts_wait_kind_can_be_idle(kind) || kind == STS_WAIT_COLLECTOR)
    sts_runs_add_wait_flags(runs, row, flags);
}

/* A request that ends during its issuer's wait tells the drive, and on Windows the file. */
static void name_drive(Naming *self, const StsTrack *track) {
  const StsItems *requests = &track->items;
  StsStringId drive = sts_strings_add(self->capture->strings, track->channel.name);

  for (guint32 i = 0; i < requests->table.n_rows; i++) {
    StsThreadId issuer = STS_SPARSE_GET(requests, issuer, i);
    StsThread *thread = sts_is_thread(issuer) ? sts_capture_thread(self->capture, issuer) : NULL;
    guint32 row = thread ? sts_thread_find_run(thread, requests->end[i]) : STS_NO_ROW;

    if (row == STS_NO_ROW || requests->end[i] <= thread->runs.end[row] ||
        requests->end[i] > sts_thread_waiting(thread, row).end)
      continue;
    StsWait wait = sts_runs_get_wait(self->capture, &thread->runs, row);
    gboolean is_unexplained = wait.kind == STS_WAIT_UNKNOWN && thread->runs.category[row] == STS_CATEGORY_IO;
    if (wait.kind != STS_WAIT_DISK && !is_unexplained)
      continue;
    if (is_unexplained || sts_capture_resource(self->capture, wait.resource)->name == STS_NO_STRING) {
      wait.resource = sts_wait_passes_add_resource(
          self->passes, STS_WAIT_DISK, requests->name[i] != STS_NO_STRING ? requests->name[i] : drive);
      STS_SPARSE_SET(&thread->runs, resource, row, wait.resource);
    }
    StsResource *resource = &g_array_index(self->capture->resources, StsResource, wait.resource);
    if (resource->name != drive)
      resource->device = drive;
  }
}

void sts_name_resources(StsWaitPasses *passes) {
  g_autoptr(GArray) futexes = sts_states_new(sizeof(Futex));
  Naming self = {passes, passes->capture, .futexes = futexes};

  visit_stalls(&self, survey_waiter, TRUE);
  visit_stalls(&self, survey_waker, TRUE);
  visit_stalls(&self, name_stall, FALSE);
  for (guint i = 0; i < self.capture->tracks->len; i++) {
    const StsTrack *track = sts_capture_track(self.capture, i);
    if (track->channel.kind == STS_CHANNEL_DISK_READ || track->channel.kind == STS_CHANNEL_DISK_WRITE)
      name_drive(&self, track);
  }
  sts_id_map_clear(&self.futex_numbers);
  sts_id_map_clear(&self.waiters);
  sts_id_map_clear(&self.address_names);
  sts_id_map_clear(&self.lock_stacks);
}
