#include "sts-live-threads.h"

#include "sts-live-loop.h"
#include "sts-live-wait.h"

/* A wait's own record follows its switch at once, but other cores' records can come between. */
#define TIME_TO_BE_TOLD (10 * STS_MILLISECOND)
#define MAX_TIME_BEFORE_RETRY (2 * STS_MILLISECOND)
#define MAX_TIME_AFTER_REFUSAL (10 * STS_MILLISECOND)

/* From a thread's leaving its core until it has one again. */
typedef struct {
  char state;        /* 0 while the thread runs */
  gboolean is_found; /* it began before the recording */
  gboolean is_judged, is_counted, is_in_span, is_between_tasks;
  StsTime start, readied; /* the second is 0 until then */
  StsLivePlace place;
  StsLiveWait wait;
  StsLoopPart part; /* if it is counted */
} Stall;

typedef struct {
  Stall stall;
  StsSuspect held_up, task;
  StsTime retry_from;      /* when the last try of a wait timed out, if that may be taken up again; else 0 */
  StsTime refused_at;      /* a file lock */
  StsTime idled_until;     /* 0 outside a task */
  gboolean was_called;     /* something other than its own timer began the task */
  gboolean may_have_left;  /* its loop, so the task counts only if the thread comes back */
  StsRange unsure;         /* the longest stall in it that counts only then */
  gboolean is_interactive; /* a main thread that has waited in a toolkit */
  StsLiveLoop loop;
} Thread;

struct _StsLiveThreads {
  StsTriggers *triggers;
  StsTrigger *stall_trigger, *task_trigger;
  const StsLiveSpans *spans;
  StsLiveStacks *stacks;
  GHashTable *processes; /* the program's pids */
  GHashTable *threads;   /* tid → Thread */
  GString *scratch;
};

StsLiveThreads *sts_live_threads_new(StsTriggers *triggers, const StsLiveSpans *spans,
                                     StsHeldBinaries *binaries) {
  StsLiveThreads *self = g_new(StsLiveThreads, 1);

  *self = (StsLiveThreads){triggers,
                           sts_triggers_find(triggers, STS_TRIGGER_STALL, NULL),
                           sts_triggers_find(triggers, STS_TRIGGER_TASK, NULL),
                           spans,
                           sts_live_stacks_new(binaries),
                           g_hash_table_new(NULL, NULL),
                           g_hash_table_new_full(NULL, NULL, NULL, g_free),
                           g_string_new(NULL)};
  return self;
}

void sts_live_threads_free(StsLiveThreads *self) {
  sts_live_stacks_free(self->stacks);
  g_hash_table_unref(self->processes);
  g_hash_table_unref(self->threads);
  g_string_free(self->scratch, TRUE);
  g_free(self);
}

static Thread *find_thread(const StsLiveThreads *self, gint32 tid) {
  return g_hash_table_lookup(self->threads, GINT_TO_POINTER(tid));
}

/* NULL if it is not the program's. */
static Thread *ensure_thread(StsLiveThreads *self, const StsRecord *head) {
  Thread *thread = find_thread(self, head->tid);

  if (thread || !g_hash_table_contains(self->processes, GINT_TO_POINTER(head->pid)))
    return thread;
  thread = g_new0(Thread, 1);
  thread->held_up = thread->task = (StsSuspect){NULL, head->tid, head->pid};
  g_hash_table_insert(self->threads, GINT_TO_POINTER(head->tid), thread);
  return thread;
}

static void begin(StsSuspect *suspect, StsTrigger *trigger, StsTime start) {
  *suspect = (StsSuspect){trigger, suspect->tid, suspect->pid, start};
}

static void leave_task(Thread *thread) {
  begin(&thread->task, NULL, 0);
  thread->idled_until = 0;
  thread->may_have_left = FALSE;
  thread->unsure = (StsRange){0};
}

/* After a gap in the records, nothing is known to be under way. */
static void lose_track(gpointer tid, gpointer data, gpointer unused) {
  Thread *thread = data;

  thread->stall.state = 0;
  thread->retry_from = 0;
  begin(&thread->held_up, NULL, 0);
  leave_task(thread);
}

static void end_retries(StsLiveThreads *self, Thread *thread) {
  sts_triggers_end(self->triggers, &thread->held_up, thread->retry_from);
  thread->retry_from = 0;
}

static gboolean is_timer(const StsLiveWait *wait) {
  return wait->kind == STS_WAIT_TIMER || wait->has_timed_out;
}

/* A sleep counts only in a task that something other than a timer began. */
static gboolean may_be_pacing(const Thread *thread) {
  return !thread->was_called && is_timer(&thread->stall.wait);
}

/* Of its waiting part. A time-out can still turn the answer. */
static gboolean is_held_up(const Thread *thread) {
  const Stall *stall = &thread->stall;

  if (!stall->is_counted)
    return stall->state == 'R' || stall->state == 'D' || stall->state == 'S';
  if (stall->is_in_span && !stall->wait.serves && !is_timer(&stall->wait))
    return TRUE;
  return stall->part == STS_LOOP_INSIDE && !may_be_pacing(thread);
}

/* As the stall begins, which is that @part of the loop. */
static void end_task(StsLiveThreads *self, Thread *thread, StsLoopPart part) {
  if (part == STS_LOOP_IDLE && thread->unsure.end > 0) {
    StsSuspect suspect = {self->stall_trigger, thread->task.tid, thread->task.pid, thread->unsure.start};
    sts_triggers_end(self->triggers, &suspect, thread->unsure.end);
  }
  if (part == STS_LOOP_IDLE || !thread->may_have_left)
    sts_triggers_end(self->triggers, &thread->task, thread->stall.start);
  leave_task(thread);
  thread->stall.is_between_tasks = part != STS_LOOP_OUTSIDE;
}

static void count_wait(StsLiveThreads *self, Thread *thread) {
  Stall *stall = &thread->stall;

  /* A task that outlasts all that is kept is the thread's new way of life. */
  if (thread->idled_until > 0 && stall->start - thread->idled_until > self->triggers->window)
    thread->loop = (StsLiveLoop){0};
  stall->is_counted = TRUE;
  stall->part = sts_live_loop_visit(&thread->loop, &stall->place, stall->wait.serves, stall->is_found);
  if (stall->part == STS_LOOP_UNSURE && may_be_pacing(thread))
    stall->part = STS_LOOP_BESIDE;
  thread->may_have_left |= stall->part == STS_LOOP_UNSURE;
  if (stall->part != STS_LOOP_INSIDE && stall->part != STS_LOOP_UNSURE)
    end_task(self, thread, stall->part);
}

/* Once the records that tell what it waits for have come. */
static void judge(StsLiveThreads *self, Thread *thread) {
  Stall *stall = &thread->stall;

  if (stall->is_judged)
    return;
  stall->is_judged = TRUE;
  if (stall->state == 'S') {
    sts_live_wait_refine(&stall->wait, &stall->place);
    if (stall->wait.kind == STS_WAIT_TIMER && stall->start - thread->refused_at < MAX_TIME_AFTER_REFUSAL)
      stall->wait.kind = STS_WAIT_FILE_LOCK;
    thread->refused_at = 0;
    if (!sts_live_wait_holds_up(&stall->wait))
      count_wait(self, thread);
    else if (sts_live_loop_polls_at(&thread->loop, &stall->place))
      end_task(self, thread, STS_LOOP_IDLE);
  } else if (stall->state != 'R' && stall->state != 'D') {
    leave_task(thread); /* whoever has stopped the program knows of it */
  }
  if (thread->retry_from > 0 && sts_live_wait_holds_up(&stall->wait) &&
      stall->start - thread->retry_from <= MAX_TIME_BEFORE_RETRY) {
    thread->retry_from = 0;
    return;
  }
  end_retries(self, thread);
  begin(&thread->held_up, self->stall_trigger, stall->start);
}

/* Of an idle wait, only the wait for a core at its end counts. Returns whether there is anything that does.
 */
static gboolean trim_idling(Thread *thread) {
  if (is_held_up(thread) || thread->held_up.is_hit)
    return TRUE;
  if (thread->stall.readied > 0)
    thread->held_up.start = thread->stall.readied;
  return thread->stall.readied > 0;
}

static void begin_stall(StsLiveThreads *self, const StsSchedRecord *record) {
  const StsRecord *head = &record->head;
  Thread *thread = ensure_thread(self, head);

  if (!thread)
    return;
  if (thread->stall.state != 0)
    lose_track(NULL, thread, NULL);
  thread->stall =
      (Stall){record->state, head->type == STS_RECORD_FOUND_STALLED, .start = (StsTime)head->time};
  if (record->state != 'S')
    return;
  thread->stall.is_in_span = head->tid == head->pid && sts_live_spans_are_at_work(self->spans, head->tid);
  if (record->ip != 0)
    thread->stall.place = sts_live_stacks_find_place(self->stacks, record);
  thread->is_interactive |= head->tid == head->pid && thread->stall.place.is_interactive;
}

static void leave_site(Thread *thread, StsTime time) {
  const Stall *stall = &thread->stall;

  sts_live_loop_leave(&thread->loop, stall->readied - stall->start, is_timer(&stall->wait));
  if (stall->part == STS_LOOP_UNSURE && !is_held_up(thread) && !may_be_pacing(thread) &&
      time - stall->start > sts_range_length(thread->unsure))
    thread->unsure = (StsRange){stall->start, time};
  /* Whatever has woken it, a window is frozen while its thread sleeps. */
  if (stall->part == STS_LOOP_IDLE)
    thread->was_called = !is_timer(&stall->wait) || (thread->is_interactive && stall->wait.serves);
}

static void end_stall(StsLiveThreads *self, Thread *thread, StsTime time) {
  Stall *stall = &thread->stall;

  judge(self, thread);
  if (stall->readied == 0)
    stall->readied = time;
  trim_idling(thread);
  if (stall->wait.has_timed_out && sts_live_wait_holds_up(&stall->wait))
    thread->retry_from = time;
  else
    sts_triggers_end(self->triggers, &thread->held_up, time);
  if (stall->is_counted)
    leave_site(thread, time);
  /* A runtime's compilers and collectors are uneven by nature. */
  if (stall->is_between_tasks) {
    thread->idled_until = time;
    begin(&thread->task, stall->place.keeps_house ? NULL : self->task_trigger, time);
  }
  stall->state = 0;
}

static Thread *find_stalled(const StsLiveThreads *self, gint32 tid) {
  Thread *thread = find_thread(self, tid);

  return thread && thread->stall.state != 0 ? thread : NULL;
}

static void add_switch(StsLiveThreads *self, const StsSchedRecord *record) {
  Thread *thread = record->state == 'X' ? find_thread(self, record->head.tid) : NULL;

  if (thread && thread->retry_from > 0)
    end_retries(self, thread);
  if (record->state == 'X')
    g_hash_table_remove(self->threads, GINT_TO_POINTER(record->head.tid));
  else
    begin_stall(self, record);
  if (record->head.flags & STS_RECORD_PROCESS_ENDS)
    g_hash_table_remove(self->processes, GINT_TO_POINTER(record->head.pid));
  thread = find_stalled(self, record->other_tid);
  if (thread)
    end_stall(self, thread, (StsTime)record->head.time);
}

static void add_wait(StsLiveThreads *self, const StsAnyRecord *record) {
  Thread *thread = find_stalled(self, record->wait.tid);

  if (thread && record->wait.flags & STS_RECORD_WAIT_TIMED_OUT)
    thread->stall.wait.has_timed_out = TRUE;
  else if (thread && thread->stall.readied == 0 && !thread->stall.is_judged)
    sts_live_wait_learn(&thread->stall.wait, record, self->scratch);
}

/* It comes just after the stall's end, or while a long one lasts. */
static void add_late_stack(StsLiveThreads *self, const StsSchedRecord *record) {
  Thread *thread = find_thread(self, record->head.tid);

  if (!thread || record->state != 'S')
    return;
  StsLivePlace place = sts_live_stacks_find_place(self->stacks, record);
  if (thread->stall.state == 'S' && !thread->stall.is_judged)
    thread->stall.place = place;
}

static void add_process(StsLiveThreads *self, gint32 pid) {
  g_hash_table_add(self->processes, GINT_TO_POINTER(pid));
}

void sts_live_threads_add(StsLiveThreads *self, const StsAnyRecord *record) {
  const StsRecord *head = &record->head;
  Thread *thread;

  sts_live_stacks_learn(self->stacks, record);
  switch (head->type) {
  case STS_RECORD_TARGET:
  case STS_RECORD_PARENT:
    add_process(self, head->pid);
    break;
  case STS_RECORD_FORK:
    if (g_hash_table_contains(self->processes, GINT_TO_POINTER(head->pid)))
      add_process(self, record->thread.pid);
    break;
  case STS_RECORD_EXEC:
    g_hash_table_remove(self->threads, GINT_TO_POINTER(head->tid));
    break;
  case STS_RECORD_LOST:
    g_hash_table_foreach(self->threads, lose_track, NULL);
    break;
  case STS_RECORD_SWITCH:
    add_switch(self, &record->sched);
    break;
  case STS_RECORD_FOUND_STALLED:
    begin_stall(self, &record->sched);
    break;
  case STS_RECORD_LATE_STACK:
    add_late_stack(self, &record->sched);
    break;
  case STS_RECORD_WAKING:
    thread = find_stalled(self, record->sched.other_tid);
    if (thread && thread->stall.readied == 0)
      thread->stall.readied = (StsTime)head->time;
    break;
  case STS_RECORD_WAIT:
    add_wait(self, record);
    break;
  case STS_RECORD_REFUSAL:
    thread = ensure_thread(self, head);
    if (thread && record->wait.object == STS_OBJECT_FILE_LOCK)
      thread->refused_at = (StsTime)head->time;
    break;
  case STS_RECORD_SAMPLE:
    /* The kernel has not reported its switch. */
    thread = find_stalled(self, head->tid);
    if (thread)
      lose_track(NULL, thread, NULL);
    break;
  default:
    break;
  }
}

static void check_thread(StsLiveThreads *self, Thread *thread, StsTime now, StsTime patience) {
  const Stall *stall = &thread->stall;

  if (stall->state != 0 && !stall->is_judged && now - stall->start < TIME_TO_BE_TOLD) {
    now = stall->start;
  } else if (stall->state != 0) {
    judge(self, thread);
    if (trim_idling(thread))
      sts_triggers_check(self->triggers, &thread->held_up, now, patience);
  } else if (thread->retry_from > 0 && now - thread->retry_from > TIME_TO_BE_TOLD) {
    end_retries(self, thread);
  }
  if (!thread->may_have_left)
    sts_triggers_check(self->triggers, &thread->task, now, patience);
}

void sts_live_threads_check(StsLiveThreads *self, StsTime now, StsTime patience) {
  GHashTableIter iterator;
  Thread *thread;

  g_hash_table_iter_init(&iterator, self->threads);
  while (g_hash_table_iter_next(&iterator, NULL, (gpointer *)&thread))
    check_thread(self, thread, now, patience);
}
