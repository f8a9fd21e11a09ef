#include "sts-past-states.h"

/* Each is a whole record, or NULL. */
typedef struct {
  StsRecord *call, *call_target; /* the file operation that it is in */
  StsRecord *found;
  StsRecord *wait, *throttle; /* of the stall that it is found in */
} Thread;

struct _StsPastStates {
  GHashTable *threads; /* tid → Thread */
  GHashTable *running; /* core → tid */
};

static void replace(StsRecord **kept, const StsRecord *record) {
  g_free(*kept);
  *kept = record ? g_memdup2(record, record->size) : NULL;
}

static void set_found(Thread *thread, const StsRecord *record) {
  replace(&thread->found, record);
  replace(&thread->wait, NULL);
  replace(&thread->throttle, NULL);
}

static void set_call(Thread *thread, const StsRecord *record) {
  replace(&thread->call, record);
  replace(&thread->call_target, NULL);
}

static void thread_free(gpointer thread) {
  set_found(thread, NULL);
  set_call(thread, NULL);
  g_free(thread);
}

StsPastStates *sts_past_states_new(void) {
  StsPastStates *self = g_new(StsPastStates, 1);

  *self = (StsPastStates){g_hash_table_new_full(NULL, NULL, NULL, thread_free), g_hash_table_new(NULL, NULL)};
  return self;
}

void sts_past_states_free(StsPastStates *self) {
  g_hash_table_unref(self->threads);
  g_hash_table_unref(self->running);
  g_free(self);
}

static Thread *get_thread(StsPastStates *self, gint32 tid) {
  if (!g_hash_table_contains(self->threads, GINT_TO_POINTER(tid)))
    g_hash_table_insert(self->threads, GINT_TO_POINTER(tid), g_new0(Thread, 1));
  return g_hash_table_lookup(self->threads, GINT_TO_POINTER(tid));
}

static Thread *find_thread(const StsPastStates *self, gint32 tid, StsRecordType found_as) {
  Thread *thread = g_hash_table_lookup(self->threads, GINT_TO_POINTER(tid));

  return thread && thread->found && thread->found->type == found_as ? thread : NULL;
}

/* If the core's last thread is still taken to run there, its switch is missing, and what it does is unknown.
 */
static void give_core(StsPastStates *self, guint32 core, gint32 tid) {
  gint32 last_tid = GPOINTER_TO_INT(g_hash_table_lookup(self->running, GUINT_TO_POINTER(core)));
  const Thread *last = find_thread(self, last_tid, STS_RECORD_FOUND_RUNNING);

  if (last && last->found->core == core)
    g_hash_table_remove(self->threads, GINT_TO_POINTER(last_tid));
  g_hash_table_insert(self->running, GUINT_TO_POINTER(core), GINT_TO_POINTER(tid));
  if (tid > 0)
    set_found(get_thread(self, tid),
              &(StsRecord){sizeof(StsRecord), STS_RECORD_FOUND_RUNNING, 0, core, tid, STS_RECORD_STRANGER});
}

static void add_stall(StsPastStates *self, const StsSchedRecord *record) {
  if (record->head.tid <= 0 || record->state == 'X') {
    g_hash_table_remove(self->threads, GINT_TO_POINTER(record->head.tid));
    return;
  }
  Thread *thread = get_thread(self, record->head.tid);
  set_found(thread, &record->head);
  thread->found->type = STS_RECORD_FOUND_STALLED;
  ((StsSchedRecord *)thread->found)->other_tid = 0;
}

static void add_late_stack(StsPastStates *self, const StsSchedRecord *record) {
  Thread *thread = find_thread(self, record->head.tid, STS_RECORD_FOUND_STALLED);

  if (!thread)
    return;
  StsSchedRecord stall = *(StsSchedRecord *)thread->found;
  replace(&thread->found, &record->head);
  StsSchedRecord *found = (StsSchedRecord *)thread->found;
  stall.head.size = found->head.size;
  found->head = stall.head;
  found->priority = stall.priority;
  found->futex = stall.futex;
  found->state = stall.state;
}

/* From then on it only waits for a core. */
static void add_waking(StsPastStates *self, const StsSchedRecord *record) {
  Thread *thread = find_thread(self, record->other_tid, STS_RECORD_FOUND_STALLED);

  if (!thread)
    return;
  StsSchedRecord *found = (StsSchedRecord *)thread->found;
  found->state = 'R';
  found->futex = 0;
  replace(&thread->wait, NULL);
}

/* What is told as a thread is woken is of a wait that is over. */
static void add_wait(StsPastStates *self, const StsWaitRecord *record) {
  Thread *thread = find_thread(self, record->tid, STS_RECORD_FOUND_STALLED);

  if (thread && ((const StsSchedRecord *)thread->found)->state != 'R')
    replace(&thread->wait, &record->head);
}

void sts_past_states_add(StsPastStates *self, const StsAnyRecord *record) {
  const StsRecord *head = &record->head;
  Thread *thread;

  switch (head->type) {
  case STS_RECORD_LOST:
    g_hash_table_remove_all(self->threads);
    break;
  case STS_RECORD_SWITCH:
    add_stall(self, &record->sched);
    give_core(self, head->core, record->sched.other_tid);
    break;
  case STS_RECORD_FOUND_STALLED:
    add_stall(self, &record->sched);
    break;
  case STS_RECORD_LATE_STACK:
    add_late_stack(self, &record->sched);
    break;
  case STS_RECORD_FOUND_RUNNING:
    give_core(self, head->core, head->tid);
    break;
  case STS_RECORD_WAKING:
    add_waking(self, &record->sched);
    break;
  case STS_RECORD_WAIT:
    add_wait(self, &record->wait);
    break;
  case STS_RECORD_THROTTLE:
    thread = find_thread(self, head->tid, STS_RECORD_FOUND_STALLED);
    if (thread)
      replace(&thread->throttle, head);
    break;
  case STS_RECORD_CALL_ENTER:
  case STS_RECORD_CALL_EXIT:
    set_call(get_thread(self, head->tid), head->type == STS_RECORD_CALL_ENTER ? head : NULL);
    break;
  case STS_RECORD_CALL_TARGET:
    replace(&get_thread(self, head->tid)->call_target, head);
    break;
  default:
    break;
  }
}

static void append_at(const StsRecord *record, guint64 time, GByteArray *records) {
  if (!record)
    return;
  g_byte_array_append(records, (const guint8 *)record, record->size);
  memcpy(records->data + records->len - record->size + offsetof(StsRecord, time), &time, sizeof time);
}

void sts_past_states_append(const StsPastStates *self, guint64 time, GByteArray *records) {
  GHashTableIter iterator;
  Thread *thread;

  g_hash_table_iter_init(&iterator, self->threads);
  while (g_hash_table_iter_next(&iterator, NULL, (gpointer *)&thread)) {
    append_at(thread->call, time, records);
    append_at(thread->call_target, time, records);
    append_at(thread->found, time, records);
    append_at(thread->wait, time, records);
    append_at(thread->throttle, time, records);
  }
}
