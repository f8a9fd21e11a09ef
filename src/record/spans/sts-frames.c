#include "sts-frames.h"

#include <stallscope-markers.h>

#include "sts-time.h"

/* The first is a little more than the pause between two frames at 60 Hz. */
#define MIN_REST (20 * STS_MILLISECOND)
#define MIN_DOZE STS_SECOND

enum { FIRST_X11_PORT = 6000, N_X11_PORTS = 64 };

typedef enum {
  WAIT_WORK,      /* part of the frame, however long */
  WAIT_EVENTS,    /* a rest */
  WAIT_ANSWER,    /* on a local socket: a rest if none comes */
  WAIT_CONDITION, /* a rest for as long as the thread that ends it has rested */
  WAIT_DOZE,      /* a rest if it is long */
} Wait;

typedef struct {
  gint32 pid;

  /* Its last stall. What ended it is told after the wake-up, so it is counted only before the next. */
  guint64 stall_start, stall_end, waker_rest_end;
  Wait wait;
  gboolean is_described, awaits_display;
  guint64 rest_end;

  /* One present call often leads to another, and the outer one counts. */
  guint64 leader, follower;
  guint64 frame_start, rested;
} Thread;

struct _StsFrames {
  GHashTable *threads; /* by tid */
  GHashTable *marking; /* pids */
  gboolean doubts_display;
};

StsFrames *sts_frames_new(void) {
  StsFrames *self = g_new(StsFrames, 1);

  *self = (StsFrames){g_hash_table_new_full(NULL, NULL, NULL, g_free), g_hash_table_new(NULL, NULL)};
  return self;
}

void sts_frames_free(StsFrames *self) {
  g_hash_table_unref(self->threads);
  g_hash_table_unref(self->marking);
  g_free(self);
}

static Thread *find_thread(StsFrames *self, gint32 tid) {
  return g_hash_table_lookup(self->threads, GINT_TO_POINTER(tid));
}

static Thread *get_thread(StsFrames *self, const StsRecord *head) {
  Thread *thread = find_thread(self, head->tid);

  if (!thread) {
    thread = g_new0(Thread, 1);
    g_hash_table_insert(self->threads, GINT_TO_POINTER(head->tid), thread);
  }
  thread->pid = head->pid;
  return thread;
}

/* The end of the part of its last stall that was a rest, or 0. */
static guint64 find_rest_end(const Thread *thread) {
  switch (thread->wait) {
  case WAIT_EVENTS:
    return thread->stall_end;
  case WAIT_CONDITION:
    return thread->waker_rest_end;
  case WAIT_DOZE:
    return thread->stall_end >= thread->stall_start + MIN_DOZE ? thread->stall_end : 0;
  case WAIT_WORK:
  case WAIT_ANSWER:
    break;
  }
  return 0;
}

static void count_stall(Thread *thread, guint64 now) {
  if (thread->stall_end == 0)
    thread->stall_end = now;
  guint64 end = find_rest_end(thread);

  if (end > thread->stall_start) {
    thread->rest_end = end;
    thread->rested += end - thread->stall_start;
  }
  if (thread->rested >= MIN_REST && thread->frame_start != 0) {
    thread->frame_start = MAX(thread->frame_start, end);
    thread->rested = 0;
  }
  thread->wait = WAIT_WORK;
}

/* A client sends the display server much that has no answer, so a request always seems to be out. */
static gboolean is_display(const StsAnyRecord *record) {
  gsize length;
  const char *rest = sts_record_get_rest(record, &length);
  StsInetAddresses addresses;

  if (record->wait.object == STS_OBJECT_UNIX_SOCKET)
    return memmem(rest, length, "/.X11-unix/", strlen("/.X11-unix/")) ||
           memmem(rest, length, "/wayland-", strlen("/wayland-"));
  if (record->wait.object != STS_OBJECT_INET_SOCKET || length < sizeof addresses)
    return FALSE;
  memcpy(&addresses, rest, sizeof addresses);
  return addresses.peer_port >= FIRST_X11_PORT && addresses.peer_port < FIRST_X11_PORT + N_X11_PORTS;
}

static Wait classify(const StsFrames *self, const StsAnyRecord *record) {
  StsWaitObject object = record->wait.object;
  guint flags = record->wait.flags;

  if (flags & STS_RECORD_WAIT_WRITES)
    return WAIT_WORK;
  if (is_display(record))
    return self->doubts_display ? WAIT_DOZE : WAIT_EVENTS;
  if (flags & STS_RECORD_WAIT_SERVES)
    return WAIT_EVENTS;
  if (flags & STS_RECORD_WAIT_ASKS)
    return object == STS_OBJECT_UNIX_SOCKET || object == STS_OBJECT_SOCKET_PAIR ? WAIT_ANSWER : WAIT_WORK;
  if (object == STS_OBJECT_FUTEX || object == STS_OBJECT_EVENT)
    return WAIT_CONDITION;
  return object == STS_OBJECT_TIMER || object == STS_OBJECT_SIGNAL || object == STS_OBJECT_PIPE ? WAIT_DOZE
                                                                                                : WAIT_WORK;
}

static void describe_stall(const StsFrames *self, Thread *thread, const StsAnyRecord *record) {
  guint flags = record->wait.flags;

  if (thread->awaits_display)
    return;
  if (!thread->is_described && thread->stall_end == 0)
    thread->wait = classify(self, record);
  else if (thread->wait == WAIT_ANSWER && flags & (STS_RECORD_WAIT_TIMED_OUT | STS_RECORD_WAIT_UNANSWERED))
    thread->wait = WAIT_EVENTS;
  thread->is_described = TRUE;
}

static void switch_out(StsFrames *self, const StsSchedRecord *record, gboolean awaits_display) {
  Thread *next = find_thread(self, record->other_tid);

  if (next && next->stall_end == 0)
    next->stall_end = record->head.time;
  if (record->head.flags & STS_RECORD_PROCESS_ENDS)
    g_hash_table_remove(self->marking, GINT_TO_POINTER(record->head.pid));
  if (record->state == 'X')
    g_hash_table_remove(self->threads, GINT_TO_POINTER(record->head.tid));
  if (record->head.tid <= 0 || record->state == 'R' || record->state == 'X')
    return;
  Thread *thread = get_thread(self, &record->head);
  count_stall(thread, record->head.time);
  thread->stall_start = record->head.time;
  thread->stall_end = thread->waker_rest_end = 0;
  thread->is_described = FALSE;
  thread->awaits_display = awaits_display;
  if (record->state == 'T')
    thread->wait = WAIT_EVENTS;
}

/* Where time alone ends a wait for a condition, it was a sleep. */
static void wake(StsFrames *self, const StsSchedRecord *record) {
  Thread *thread = find_thread(self, record->other_tid);
  const Thread *waker = find_thread(self, record->head.tid);

  if (!thread || thread->stall_end != 0)
    return;
  thread->stall_end = record->head.time;
  if (record->head.flags & STS_RECORD_IN_INTERRUPT)
    thread->wait = thread->wait == WAIT_CONDITION ? WAIT_DOZE : thread->wait;
  else if (waker && waker->pid == thread->pid)
    thread->waker_rest_end = MAX(waker->rest_end, find_rest_end(waker));
}

static gboolean is_frame_name(const char *name) {
  gsize length = strlen(STS_FRAME_NAME);

  return g_ascii_strncasecmp(name, STS_FRAME_NAME, length) == 0 &&
         name[length + strspn(name + length, " #0123456789\n")] == '\0';
}

static gboolean begins_frame(const StsAnyRecord *record) {
  gsize length;
  const char *rest = sts_record_get_rest(record, &length), *end = rest + length;

  if (record->head.type == STS_RECORD_TRACE_MARKER) {
    const char *bar = g_str_has_prefix(rest, "B|") ? strchr(rest + 2, '|') : NULL;
    return bar && is_frame_name(bar + 1);
  }
  const char *text = rest + offsetof(StallscopeMarker, texts);
  if (text >= end || rest[offsetof(StallscopeMarker, kind)] != STALLSCOPE_BEGIN)
    return FALSE;
  for (int skipped = 0; skipped < 2 && text < end; skipped++)
    text += strlen(text) + 1;
  return text < end && is_frame_name(text);
}

static void forget_frame(gpointer tid, gpointer thread, gpointer unused) {
  ((Thread *)thread)->frame_start = 0;
}

void sts_frames_watch(StsFrames *self, const StsAnyRecord *record, gboolean awaits_display) {
  StsRecordType type = record->head.type;

  if (type == STS_RECORD_SWITCH || type == STS_RECORD_FOUND_STALLED) {
    switch_out(self, &record->sched, awaits_display);
  } else if (type == STS_RECORD_WAKING) {
    wake(self, &record->sched);
  } else if ((type == STS_RECORD_WAIT || type == STS_RECORD_WAIT_OUTCOME) &&
             find_thread(self, record->wait.tid)) {
    describe_stall(self, find_thread(self, record->wait.tid), record);
  } else if ((type == STS_RECORD_MARKER || type == STS_RECORD_TRACE_MARKER) && begins_frame(record)) {
    g_hash_table_add(self->marking, GINT_TO_POINTER(record->head.pid));
  } else if (type == STS_RECORD_EXEC) {
    g_hash_table_remove(self->threads, GINT_TO_POINTER(record->head.tid));
    g_hash_table_remove(self->marking, GINT_TO_POINTER(record->head.pid));
  } else if (type == STS_RECORD_LOST) {
    g_hash_table_foreach(self->threads, forget_frame, NULL);
  }
}

void sts_frames_doubt_display(StsFrames *self) {
  self->doubts_display = TRUE;
}

guint64 sts_frames_present(StsFrames *self, const StsHitRecord *hit, gboolean *is_first) {
  Thread *thread = get_thread(self, &hit->head);

  *is_first = thread->leader == 0;
  /* One that comes twice without the leader has taken over. */
  if (!*is_first && hit->ip != thread->leader && hit->ip != thread->follower) {
    thread->follower = thread->follower != 0 ? thread->follower : hit->ip;
    return 0;
  }
  count_stall(thread, hit->head.time);
  guint64 start = hit->ip == thread->leader ? thread->frame_start : 0;
  thread->leader = hit->ip;
  thread->follower = thread->rested = 0;
  thread->frame_start = hit->head.time;
  return start;
}

gboolean sts_frames_are_marked(StsFrames *self, gint32 pid) {
  return g_hash_table_contains(self->marking, GINT_TO_POINTER(pid));
}

guint64 sts_frames_find_open(StsFrames *self, StsRecord *head) {
  GHashTableIter iterator;
  gpointer tid, value;
  guint64 oldest = 0;

  g_hash_table_iter_init(&iterator, self->threads);
  while (g_hash_table_iter_next(&iterator, &tid, &value)) {
    Thread thread = *(Thread *)value;
    gboolean may_rest =
        thread.stall_end == 0 ? thread.wait != WAIT_WORK || !thread.is_described : thread.wait == WAIT_ANSWER;
    if (thread.frame_start == 0 || may_rest)
      continue;
    count_stall(&thread, thread.stall_start);
    if (oldest == 0 || thread.frame_start < oldest) {
      oldest = thread.frame_start;
      head->tid = GPOINTER_TO_INT(tid);
      head->pid = thread.pid;
    }
  }
  return oldest;
}
