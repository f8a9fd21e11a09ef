#include "sts-calls.h"
#include "sts-classify.h"
#include "sts-devices.h"
#include "sts-readiers.h"

static StsWaitReason reason_without_stack(const StsThread *thread, StsState state, guint32 operation) {
  if (state == STS_STATE_DEAD)
    return STS_REASON_EXIT;
  if (state == STS_STATE_STOPPED)
    return STS_REASON_STOPPED;
  if (operation != STS_NO_ROW)
    return sts_items_direction(&thread->file_operations, operation) == STS_DIRECTION_READ
               ? STS_REASON_FILE_READ
               : STS_REASON_FILE_WRITE;
  if (state == STS_STATE_IDLE || state == STS_STATE_PARKED)
    return STS_REASON_IDLE;
  return state == STS_STATE_UNINTERRUPTIBLE ? STS_REASON_UNINTERRUPTIBLE : STS_REASON_NONE;
}

static StsCategory category_without_stack(StsState state, StsThreadId readier, guint32 operation) {
  if (operation != STS_NO_ROW || state == STS_STATE_UNINTERRUPTIBLE)
    return STS_CATEGORY_IO;
  if (sts_is_thread(readier))
    return STS_CATEGORY_SYNCHRONIZATION;
  return readier == STS_INTERRUPT || state == STS_STATE_IDLE ? STS_CATEGORY_SLEEP : STS_CATEGORY_UNKNOWN;
}

/* The kernel's reason stays. Where it tells only that the thread waits for something, the stack and the
 * thread's I/O can tell for what. */
static StsCategory category_on_windows(const StsThread *thread, guint32 row, const StsWaitRule *by_stack,
                                       const StsWindowsRule *by_reason) {
  if (by_reason->category != STS_CATEGORY_SYNCHRONIZATION)
    return by_reason->category;
  if (by_stack && by_stack->category != STS_CATEGORY_UNKNOWN)
    return by_stack->category;
  if (by_reason->may_be_io && sts_items_find(&thread->file_operations, thread->runs.end[row]) != STS_NO_ROW)
    return STS_CATEGORY_IO;
  return STS_CATEGORY_SYNCHRONIZATION;
}

static StsRunFlags flags_on_windows(const StsWaitRule *by_stack) {
  if (!by_stack)
    return 0;
  if (by_stack->reason == STS_REASON_MUTEX || by_stack->reason == STS_REASON_RW_LOCK)
    return STS_RUN_ON_LOCK;
  return by_stack->not_a_file ? STS_RUN_ON_STREAM : 0;
}

/* A thread that began to wait while its own request was under way, and waited until that was complete, waited
 * for the disk. */
static void classify_disk_waits(StsCapture *capture, const StsRules *rules, const StsItems *requests) {
  for (guint32 i = 0; i < requests->table.n_rows; i++) {
    StsThreadId issuer = STS_SPARSE_GET(requests, issuer, i);
    StsThread *thread = sts_is_thread(issuer) ? sts_capture_thread(capture, issuer) : NULL;
    guint32 row = thread ? sts_thread_find_run(thread, requests->end[i]) : STS_NO_ROW;

    if (row == STS_NO_ROW || !rules->windows_waits[thread->runs.reason[row]].may_be_io)
      continue;
    StsRange stall = sts_thread_stall(thread, row);
    if (requests->start[i] <= stall.start && stall.start <= requests->end[i] && requests->end[i] < stall.end)
      thread->runs.category[row] = STS_CATEGORY_IO;
  }
}

static const StsWaitRule *find_rule(const StsThread *thread, guint32 row, const StsVerdicts *verdicts,
                                    guint32 operation) {
  static const StsWaitRule disk = {STS_REASON_DISK, STS_CATEGORY_IO};
  static const StsWaitRule kernel_wait = {STS_REASON_KERNEL_WAIT, STS_CATEGORY_SYNCHRONIZATION};
  const StsRuns *runs = &thread->runs;
  const StsWaitRule *rule = sts_verdicts_get_wait(verdicts, STS_SPARSE_GET(runs, stack, row));

  if (runs->state[row] == STS_STATE_DEAD || (rule && rule->reason == STS_REASON_YIELD))
    return NULL;
  /* A user stack shows only the call that the signal has cut short. */
  if (runs->state[row] == STS_STATE_STOPPED && rule && rule->reason != STS_REASON_STOPPED)
    return NULL;
  if (rule && rule->may_be_io &&
      (operation != STS_NO_ROW ||
       sts_verdicts_is_disk_completion(verdicts, STS_SPARSE_GET(runs, readier_stack, row))))
    return &disk;
  if (runs->state[row] != STS_STATE_UNINTERRUPTIBLE)
    return rule;
  /* The tracker has left what the kernel said of an uninterruptible wait. */
  if (runs->reason[row] == STS_REASON_DISK && (!rule || rule->category == STS_CATEGORY_UNKNOWN))
    return operation == STS_NO_ROW ? &disk : NULL;
  return runs->reason[row] == STS_REASON_KERNEL_WAIT && (!rule || rule->reason == STS_REASON_KERNEL_WAIT) &&
                 operation == STS_NO_ROW
             ? &kernel_wait
             : rule;
}

/* A thread can wait for anything while an asynchronous operation is under way. A stack that shows no other
 * wait leaves the operation. Where nothing tells, or in a poll, it must end before the thread waits again. */
static gboolean awaits_async(const StsThread *thread, guint32 row, const StsWaitRule *rule,
                             guint32 operation) {
  const StsRuns *runs = &thread->runs;

  if (STS_SPARSE_GET(runs, futex, row) != 0)
    return FALSE;
  if (rule && (rule->may_be_io || rule->reason != STS_REASON_POLL))
    return rule->may_be_io || (rule->category == STS_CATEGORY_IO && !rule->not_a_file);
  if (!rule && STS_SPARSE_GET(runs, stack, row) != STS_NO_STACK)
    return TRUE;
  guint32 next = row + 1;
  while (next < runs->table.n_rows && runs->state[next] == STS_STATE_RUNNABLE)
    next++;
  return next == runs->table.n_rows || thread->file_operations.end[operation] <= runs->end[next];
}

/* The file operation that the stall waits for. A copy can wait for its socket or pipe as well. */
static guint32 find_operation(const StsCapture *capture, const StsThread *thread, guint32 row,
                              const StsWaitRule *rule) {
  guint32 operation = sts_thread_find_operation(capture, thread, thread->runs.end[row]);

  if (operation == STS_NO_ROW || thread->runs.state[row] == STS_STATE_UNINTERRUPTIBLE)
    return operation;
  if (sts_operation_is_async(capture, thread, operation))
    return awaits_async(thread, row, rule, operation) ? operation : STS_NO_ROW;
  const char *name = sts_capture_string(capture, STS_SPARSE_GET(&thread->file_operations, detail, operation));
  const StsCall *call = sts_call_find(name, strlen(name));
  return call && call->action == STS_CALL_COPY ? STS_NO_ROW : operation;
}

static void classify_stall(const StsCapture *capture, StsThread *thread, guint32 row,
                           const StsVerdicts *verdicts, StsReadiers *readiers) {
  StsRuns *runs = &thread->runs;
  StsState state = runs->state[row];
  const StsWaitRule *rule = sts_verdicts_get_wait(verdicts, STS_SPARSE_GET(runs, stack, row));

  if (state == STS_STATE_RUNNABLE) {
    runs->category[row] = STS_CATEGORY_PREEMPTION;
    if (rule && rule->reason == STS_REASON_YIELD)
      runs->reason[row] = STS_REASON_YIELD;
    return;
  }
  if (runs->reason[row] >= STS_REASON_WINDOWS) {
    runs->category[row] =
        category_on_windows(thread, row, rule, &sts_rules_get()->windows_waits[runs->reason[row]]);
    runs->flags[row] |= flags_on_windows(rule);
    return;
  }
  guint32 operation = find_operation(capture, thread, row, rule);

  rule = find_rule(thread, row, verdicts, operation);
  runs->reason[row] = rule ? rule->reason : reason_without_stack(thread, state, operation);
  if (sts_verdicts_is_interrupt(verdicts, STS_SPARSE_GET(runs, readier_stack, row))) {
    runs->readier[row] = STS_INTERRUPT;
    STS_SPARSE_SET(runs, inferred, row, STS_SPARSE_GET(runs, inferred, row) & ~STS_INFERRED_READIER);
  } else if (sts_runs_readier_is_inferred(runs, row)) {
    sts_readiers_settle(readiers, runs, row);
  }
  runs->category[row] = rule && rule->category != STS_CATEGORY_UNKNOWN
                            ? rule->category
                            : category_without_stack(state, runs->readier[row], operation);
}

typedef struct {
  const StsCapture *capture;
  const StsVerdicts *verdicts;
  StsReadiers *readiers;
} Classifier;

/* What classify_stall() comes to for a thread with no stacks, no file operations and certain readiers,
 * in a fraction of the time. FALSE for a stall that is not that plain. */
static inline gboolean classify_plain_stall(StsRuns *runs, guint32 row) {
  if (runs->state[row] == STS_STATE_RUNNABLE)
    runs->category[row] = STS_CATEGORY_PREEMPTION;
  else if (runs->state[row] == STS_STATE_SLEEPING && runs->reason[row] == STS_REASON_NONE)
    runs->category[row] = category_without_stack(STS_STATE_SLEEPING, runs->readier[row], STS_NO_ROW);
  else
    return FALSE;
  return TRUE;
}

static void classify_thread(const Classifier *self, StsThread *thread) {
  StsRuns *runs = &thread->runs;
  gboolean is_plain =
      !runs->stack && !runs->readier_stack && !runs->inferred && thread->file_operations.table.n_rows == 0;

  for (guint32 row = 0; row < runs->table.n_rows; row++)
    if (runs->flags[row] & (STS_RUN_SWITCHED_OUT | STS_RUN_STALLS) &&
        !(is_plain && classify_plain_stall(runs, row)))
      classify_stall(self->capture, thread, row, self->verdicts, self->readiers);
}

/* What settles inferred readiers is shared, so threads that have any take their turns. */
static void classify_if_certain(gpointer thread, gpointer self) {
  if (!((StsThread *)thread)->runs.inferred)
    classify_thread(self, thread);
}

guint64 sts_classify_stalls(StsCapture *capture, const StsVerdicts *verdicts) {
  g_autoptr(StsReadiers) readiers = sts_readiers_new(capture);
  Classifier self = {capture, verdicts, readiers};
  guint64 n_inferred = 0;

  sts_capture_spread(capture, capture->threads, classify_if_certain, &self);
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    StsThread *thread = sts_capture_thread(capture, id);
    if (!thread->runs.inferred)
      continue;
    classify_thread(&self, thread);
    for (guint32 row = 0; row < thread->runs.table.n_rows; row++)
      n_inferred += sts_runs_readier_is_inferred(&thread->runs, row);
  }
  for (guint i = 0; i < capture->tracks->len; i++) {
    const StsTrack *track = sts_capture_track(capture, i);
    if (track->channel.kind == STS_CHANNEL_DISK_READ || track->channel.kind == STS_CHANNEL_DISK_WRITE)
      classify_disk_waits(capture, sts_rules_get(), &track->items);
  }
  return n_inferred;
}
