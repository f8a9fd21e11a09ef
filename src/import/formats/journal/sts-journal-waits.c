#include "sts-journal-waits.h"

#include "sts-wait-names.h"

/* A thread that works for longer than this after a refusal has given up. */
#define MAX_WORK_BEFORE_SLEEP (10 * STS_MILLISECOND)

typedef struct {
  gint32 pid;
  StsStringId name;
  guint8 object;   /* StsWaitObject, of its stall */
  gboolean writes; /* in that stall */
  gboolean is_blocked;
  StsTime left_at, resumed_at; /* the ends of its last stall in which it was blocked */
  StsTime running_since, work_since_refusal;
  StsWaitEvent refusal; /* of an unknown kind if there is none */
} Thread;

struct _StsJournalWaits {
  StsStrings *strings;
  StsSymbols *symbols;
  const StsJournalAsync *async;
  StsIdMap thread_places;
  GArray *threads;
  StsIdMap variable_names; /* by process, address and object, until the next mapping */
  GString *text;
};

StsJournalWaits *sts_journal_waits_new(StsStrings *strings, StsSymbols *symbols,
                                       const StsJournalAsync *async) {
  StsJournalWaits *self = g_new(StsJournalWaits, 1);

  *self = (StsJournalWaits){strings, symbols, async, .threads = g_array_new(FALSE, TRUE, sizeof(Thread)),
                            .text = g_string_new(NULL)};
  return self;
}

void sts_journal_waits_free(StsJournalWaits *self) {
  sts_id_map_clear(&self->thread_places);
  sts_id_map_clear(&self->variable_names);
  g_array_unref(self->threads);
  g_string_free(self->text, TRUE);
  g_free(self);
}

/* Valid until the next call. */
static Thread *get_thread(StsJournalWaits *self, gint32 tid) {
  guint32 place = sts_id_map_number(&self->thread_places, (guint32)tid);

  if (place == self->threads->len)
    g_array_set_size(self->threads, place + 1);
  return &g_array_index(self->threads, Thread, place);
}

static const Thread *find_thread(const StsJournalWaits *self, gint32 tid) {
  guint32 place = tid > 0 ? sts_id_map_get(&self->thread_places, (guint32)tid) : STS_NO_ID;

  return place == STS_NO_ID ? NULL : &g_array_index(self->threads, Thread, place);
}

static void learn_switch(StsJournalWaits *self, const StsSchedRecord *record) {
  StsTime time = (StsTime)record->head.time;
  Thread *thread = get_thread(self, record->head.tid);

  if (thread->refusal.kind != STS_WAIT_UNKNOWN)
    thread->work_since_refusal += CLAMP(time - thread->running_since, 0, MAX_WORK_BEFORE_SLEEP);
  if (thread->work_since_refusal >= MAX_WORK_BEFORE_SLEEP || record->state == 'X')
    thread->refusal.kind = STS_WAIT_UNKNOWN;
  thread->is_blocked = record->state != 'R';
  if (thread->is_blocked) {
    thread->object = STS_OBJECT_NONE;
    thread->left_at = time;
  }
  thread = get_thread(self, record->other_tid);
  thread->running_since = time;
  if (thread->is_blocked)
    thread->resumed_at = time;
  thread->is_blocked = FALSE;
}

void sts_journal_waits_learn(StsJournalWaits *self, const StsAnyRecord *record) {
  StsRecordType type = record->head.type;

  if (type == STS_RECORD_SWITCH || type == STS_RECORD_FOUND_STALLED) {
    learn_switch(self, &record->sched);
  } else if (type == STS_RECORD_THREAD || type == STS_RECORD_RENAME || type == STS_RECORD_FORK) {
    Thread *thread = get_thread(self, record->thread.tid);
    thread->pid = record->thread.pid;
    thread->name = sts_strings_add_len(self->strings, record->thread.name,
                                       strnlen(record->thread.name, sizeof record->thread.name));
  } else if (type == STS_RECORD_EXEC || type == STS_RECORD_FILE_MAPPING) {
    sts_id_map_clear(&self->variable_names);
  }
}

static const char *name_process_of(const StsJournalWaits *self, gint32 tid) {
  const Thread *thread = find_thread(self, tid), *main = thread ? find_thread(self, thread->pid) : NULL;
  StsStringId name = main && main->name != STS_NO_STRING ? main->name : thread ? thread->name : STS_NO_STRING;

  return name == STS_NO_STRING ? "…" : sts_strings_get(self->strings, name);
}

/* The same from either end. */
static void name_ends(StsJournalWaits *self, const Thread *thread, const StsWaitRecord *record) {
  const char *own = name_process_of(self, record->tid), *other = name_process_of(self, record->other_tid);
  gboolean is_pipe = thread->object == STS_OBJECT_PIPE;
  gboolean is_first = is_pipe ? thread->writes : strcmp(own, other) <= 0;

  g_string_printf(self->text, "%s %s %s", is_first ? own : other, is_pipe ? "→" : "↔",
                  is_first ? other : own);
}

static StsStringId name_futex(StsJournalWaits *self, gint32 pid, const StsWaitRecord *record) {
  guint64 key = sts_hash_mix(sts_id_pair(pid, record->object)) ^ record->address;
  StsStringId name = sts_id_map_get(&self->variable_names, key);

  if (name == STS_NO_ID) {
    sts_name_futex(self->text, self->symbols, pid, record);
    name = sts_strings_add(self->strings, self->text->str);
    sts_id_map_set(&self->variable_names, key, name);
  }
  return name;
}

StsWaitKind sts_journal_waits_get_kind(const StsAnyRecord *record) {
  static const guint8 kinds[STS_N_WAIT_OBJECTS] = {
      [STS_OBJECT_FUTEX] = STS_WAIT_CONDITION,     [STS_OBJECT_MUTEX] = STS_WAIT_LOCK,
      [STS_OBJECT_RWLOCK] = STS_WAIT_LOCK,         [STS_OBJECT_THREAD] = STS_WAIT_THREAD,
      [STS_OBJECT_CHILD] = STS_WAIT_CHILD,         [STS_OBJECT_TIMER] = STS_WAIT_TIMER,
      [STS_OBJECT_SIGNAL] = STS_WAIT_CONDITION,    [STS_OBJECT_SEMAPHORE] = STS_WAIT_CONDITION,
      [STS_OBJECT_EVENT] = STS_WAIT_CONDITION,     [STS_OBJECT_PIPE] = STS_WAIT_PIPE,
      [STS_OBJECT_TERMINAL] = STS_WAIT_PIPE,       [STS_OBJECT_SOCKET_PAIR] = STS_WAIT_SOCKET,
      [STS_OBJECT_UNIX_SOCKET] = STS_WAIT_SOCKET,  [STS_OBJECT_INET_SOCKET] = STS_WAIT_SOCKET,
      [STS_OBJECT_OTHER_SOCKET] = STS_WAIT_SOCKET, [STS_OBJECT_FILE_LOCK] = STS_WAIT_FILE_LOCK,
      [STS_OBJECT_DISK] = STS_WAIT_DISK,           [STS_OBJECT_RUNTIME_LOCK] = STS_WAIT_LOCK,
  };

  if (record->wait.object == STS_OBJECT_EVENT && g_str_equal(sts_record_get_rest(record, NULL), "[timerfd]"))
    return STS_WAIT_TIMER;
  return kinds[record->wait.object];
}

static StsWaitFacts choose_facts(guint8 flags) {
  return (flags & STS_RECORD_WAIT_ASKS ? STS_FACT_ASKS : 0) |
         (flags & STS_RECORD_WAIT_SERVES ? STS_FACT_SERVES : 0) |
         (flags & STS_RECORD_WAIT_TIMED_OUT ? STS_FACT_TIMED_OUT : 0) |
         (flags & STS_RECORD_WAIT_UNANSWERED ? STS_FACT_UNANSWERED : 0);
}

static StsWaitEvent describe(StsJournalWaits *self, const Thread *thread, const StsAnyRecord *record) {
  const StsWaitRecord *wait = &record->wait;
  StsWaitObject object = wait->object;
  StsWaitEvent told = {.key = wait->key,
                       .tid = wait->tid,
                       .other_tid = wait->other_tid > 0 ? wait->other_tid : STS_NO_TID,
                       .kind = sts_journal_waits_get_kind(record),
                       .facts = choose_facts(wait->flags)};

  if (object == STS_OBJECT_FUTEX || object == STS_OBJECT_MUTEX || object == STS_OBJECT_RWLOCK) {
    told.name = name_futex(self, thread->pid, wait);
    if (object == STS_OBJECT_RWLOCK && told.key == 0)
      told.key = sts_hash_mix(sts_id_pair(object, thread->pid)) ^ wait->address;
  } else if (object == STS_OBJECT_RUNTIME_LOCK) {
    const char *word = sts_record_get_rest(record, NULL);
    told.name = *word ? sts_strings_add(self->strings, word) : name_futex(self, thread->pid, wait);
    if (told.key == 0)
      told.key = sts_hash_mix(sts_id_pair(object, thread->pid)) ^ wait->address;
  } else if (object == STS_OBJECT_COMPLETION) {
    told.name = sts_journal_async_find_path(self->async, wait->tid);
    told.kind = told.name != STS_NO_STRING ? STS_WAIT_DISK : STS_WAIT_UNKNOWN;
  } else if (object != STS_OBJECT_NONE || wait->other_tid > 0) {
    if (thread->object == STS_OBJECT_PIPE || thread->object == STS_OBJECT_SOCKET_PAIR)
      name_ends(self, thread, wait);
    else
      sts_name_wait_object(self->text, record);
    told.name = sts_strings_add(self->strings, self->text->str);
  }
  if (object == STS_OBJECT_SEMAPHORE)
    told.key = sts_hash_mix(sts_id_pair(object, wait->address));
  return told;
}

gboolean sts_journal_waits_read(StsJournalWaits *self, const StsAnyRecord *record, StsEvent *event) {
  const StsWaitRecord *wait = &record->wait;

  if (wait->object >= STS_N_WAIT_OBJECTS || wait->tid <= 0)
    return FALSE;
  Thread *thread = get_thread(self, wait->tid);
  if (wait->object != STS_OBJECT_NONE) {
    thread->object = wait->object;
    thread->writes = wait->flags & STS_RECORD_WAIT_WRITES;
  }
  event->core = STS_NO_CORE;
  event->wait = describe(self, thread, record);

  if (record->head.type == STS_RECORD_REFUSAL) {
    thread->refusal = event->wait;
    thread->refusal.facts |= STS_FACT_POLLS;
    thread->running_since = event->time;
    thread->work_since_refusal = 0;
    event->type = STS_EVENT_OTHER;
    return TRUE;
  }
  if (record->head.type == STS_RECORD_WAIT_OUTCOME && thread->resumed_at > thread->left_at)
    event->time = thread->resumed_at - 1;
  if (wait->object == STS_OBJECT_TIMER && thread->refusal.kind != STS_WAIT_UNKNOWN)
    event->wait = thread->refusal;
  if (wait->object != STS_OBJECT_DISK)
    thread->refusal.kind = STS_WAIT_UNKNOWN;
  return TRUE;
}
