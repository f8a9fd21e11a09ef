/* Reads the recorder's journal into events. */
#include <glib/gi18n.h>

#include "sts-format.h"
#include "sts-journal-async.h"
#include "sts-journal-devices.h"
#include "sts-journal-machine.h"
#include "sts-journal-markers.h"
#include "sts-journal-spans.h"
#include "sts-journal-spins.h"
#include "sts-journal-stacks.h"
#include "sts-journal-waits.h"
#include "sts-load-error.h"
#include "sts-task-state.h"

/* A thread joins the capture with its first event, which can be long after the record that names it. */
typedef struct {
  gint32 pid;
  StsStringId name, runtime_name; /* the second goes first */
  StsTime named_at;
  gboolean is_news;
  const StsCall *call; /* the one that it is in */
  gboolean is_shown;   /* it is in the capture, and has not ended */
  StsPlaceEvent place; /* its tid is 0 unless this is news */
  StsRecentSamples samples;
} Thread;

typedef struct {
  StsImporter *importer;
  StsAbi abi;
  StsStrings *strings;
  StsDamage *damage;
  StsJournalStacks *stacks;
  StsJournalAsync *async;
  StsJournalWaits *waits;
  StsIdMap thread_places;
  GArray *threads;
  GString *path;
  StsJournalSpans spans;
  StsTime first_time, last_time; /* of any event */
  gboolean has_ended, has_stack_memory;
} Reader;

static const StsCall major_fault = {"page fault", STS_CALL_READ, -1, -1, -1};

static Thread *get_thread(Reader *self, gint32 tid) {
  guint32 place = sts_id_map_number(&self->thread_places, (guint32)tid);

  if (place == self->threads->len)
    g_array_set_size(self->threads, place + 1);
  return &g_array_index(self->threads, Thread, place);
}

static StsStringId add_name(Reader *self, const char *name, gsize room) {
  return sts_strings_add_len(self->strings, name, strnlen(name, room));
}

static StsTaskEvent task_of(Reader *self, const StsThreadRecord *record) {
  return (StsTaskEvent){record->tid, record->pid, add_name(self, record->name, sizeof record->name)};
}

static void note_thread(Reader *self, const StsThreadRecord *record) {
  Thread *thread = get_thread(self, record->tid);
  StsTaskEvent task = task_of(self, record);

  thread->pid = task.pid;
  thread->name = task.name;
  thread->is_news = TRUE;
}

/* The kernel keeps 15 bytes of a name, if the runtime tells it at all. */
static void note_runtime_name(Reader *self, const StsRuntimeRecord *record) {
  Thread *thread = get_thread(self, record->head.tid);
  g_autofree char *name = sts_runtime_record_get_text(record, record->part);

  thread->pid = record->head.pid;
  thread->runtime_name = sts_strings_add(self->strings, name);
  thread->is_news = TRUE;
}

static void tell_place(Reader *self, Thread *thread, StsTime time) {
  StsEvent event = STS_EVENT_INIT;

  if (thread->place.tid == 0)
    return;
  event.time = time;
  event.type = STS_EVENT_PLACE;
  event.place = thread->place;
  thread->place.tid = 0;
  sts_importer_push(self->importer, &event);
}

static void introduce(Reader *self, gint32 tid, StsTime time) {
  Thread *thread = tid > 0 ? get_thread(self, tid) : NULL;
  StsEvent event = STS_EVENT_INIT;

  if (!thread || !thread->is_news)
    return;
  thread->is_news = FALSE;
  /* A thread that is attached to is found a moment before the kernel's name for it is read. */
  event.time = thread->named_at = MAX(time, thread->named_at);
  event.type = STS_EVENT_RENAME;
  event.task = (StsTaskEvent){tid, thread->pid,
                              thread->runtime_name != STS_NO_STRING ? thread->runtime_name : thread->name};
  sts_importer_push(self->importer, &event);
  thread->is_shown = TRUE;
  tell_place(self, thread, time);
}

static void read_standstill(Reader *self, const StsSchedRecord *sample, StsEvent event) {
  event.type = STS_EVENT_STANDSTILL;
  if (event.tid > 0 && sts_recent_samples_add(&get_thread(self, event.tid)->samples, sample, &event.since))
    sts_importer_push(self->importer, &event);
}

static gboolean read_sched(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  const StsSchedRecord *sched = &record->sched;
  gint32 other_tid = MAX(sched->other_tid, STS_NO_TID);

  event->stack = sts_journal_stacks_get(self->stacks, record);
  if (event->type == STS_EVENT_SAMPLE) {
    read_standstill(self, sched, *event);
    return TRUE;
  }
  if (event->type == STS_EVENT_WAIT_STACK) {
    event->core = STS_NO_CORE;
    return event->tid > 0;
  }
  gboolean borrows = (sched->stack_flags & STS_STACK_THINNED) != 0;
  introduce(self, other_tid, event->time);
  if (event->type == STS_EVENT_WAKING) {
    event->task =
        (StsTaskEvent){other_tid, STS_NO_PID, .priority = sched->other_priority, .borrows_stack = borrows};
    return TRUE;
  }
  if (sched->state == 'X')
    get_thread(self, event->tid)->is_shown = FALSE;
  if (record->head.flags & STS_RECORD_PROCESS_ENDS)
    sts_journal_async_end_process(self->async, event->pid);
  event->context_switch = (StsSwitchEvent){.from_tid = event->tid,
                                           .to_tid = other_tid,
                                           .from_priority = sched->priority,
                                           .to_priority = sched->other_priority,
                                           .futex = sched->futex,
                                           .borrows_stack = borrows};
  return sts_task_state_parse(&sched->state, 1, &event->context_switch.state);
}

static StsStringId add_path(Reader *self, const StsAnyRecord *record) {
  return sts_strings_add(self->strings, sts_record_get_path(record, self->path));
}

static void note_place(Reader *self, const StsAnyRecord *record) {
  const StsPlaceRecord *place = &record->place;
  Thread *thread = get_thread(self, place->head.tid);

  thread->place = (StsPlaceEvent){MAX(place->head.tid, 0), MAX(place->inner_tid, 0), MAX(place->inner_pid, 0),
                                  add_path(self, record)};
  if (thread->is_shown)
    tell_place(self, thread, (StsTime)place->head.time);
}

static void read_parent(Reader *self, const StsNumberRecord *record) {
  const StsRecord *head = &record->head;
  StsEvent birth = STS_EVENT_INIT;

  if (record->number != STS_RECORD_CGROUP_AS_PARENT) {
    sts_importer_describe_parent(self->importer, head->pid, (gint32)record->number);
    return;
  }
  sts_importer_describe_member(self->importer, head->pid);
  /* A thread that enters the cgroup has no earlier life that the capture could lack. */
  if (head->tid <= 0 || head->flags & STS_RECORD_PAST || get_thread(self, head->tid)->is_shown)
    return;
  birth.time = (StsTime)head->time;
  birth.type = STS_EVENT_FORK;
  birth.task = (StsTaskEvent){head->tid, head->pid};
  sts_importer_push(self->importer, &birth);
}

static gboolean read_running(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  return event->tid > 0;
}

static gboolean read_throttle(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  const StsThrottleRecord *throttle = &record->throttle;

  event->core = STS_NO_CORE;
  event->throttled =
      (StsThrottledEvent){{(StsTime)throttle->start, throttle->end ? (StsTime)throttle->end : STS_TIME_LIMIT},
                          add_path(self, record)};
  return throttle->start < STS_TIME_LIMIT && throttle->end < STS_TIME_LIMIT;
}

static gboolean read_call(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  Thread *thread = get_thread(self, event->tid);

  if (event->type == STS_EVENT_CALL_EXIT) {
    event->call = (StsCallEvent){g_steal_pointer(&thread->call), sts_call_result(record->number.number)};
    return TRUE;
  }
  if (event->type == STS_EVENT_CALL_ENTER)
    thread->call = sts_call_find_number(self->abi, (guint)record->number.number);
  /* An end of a copy that has no path is no file. */
  event->call = (StsCallEvent){thread->call, .arguments = {-1, -1, -1}, .path = add_path(self, record)};
  return thread->call != NULL || event->type == STS_EVENT_CALL_PATH;
}

static gboolean read_async(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  if (record->head.type == STS_RECORD_ASYNC_BEGIN)
    return sts_journal_async_begin(self->async, &record->async, add_path(self, record));
  event->core = STS_NO_CORE;
  return sts_journal_async_end(self->async, &record->async, add_path(self, record));
}

static gboolean read_wait(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  introduce(self, record->wait.other_tid, event->time);
  return sts_journal_waits_read(self->waits, record, event);
}

/* A major fault reads a file, and is recorded once it is over. */
static gboolean read_fault(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  StsEvent entry = *event;

  if (record->number.number < 0 || record->number.number > event->time)
    return FALSE;
  event->call = (StsCallEvent){&major_fault, STS_CALL_NO_RESULT};
  entry.time = record->number.number;
  entry.core = STS_NO_CORE;
  entry.type = STS_EVENT_CALL_ENTER;
  entry.call = (StsCallEvent){&major_fault, .path = add_path(self, record)};
  sts_importer_push(self->importer, &entry);
  return TRUE;
}

static gboolean read_device(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  return sts_journal_read_device(record, self->strings, event);
}

static gboolean read_marker(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  return sts_journal_read_marker(record, self->strings, self->path, event);
}

static gboolean read_caught(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  return sts_journal_spans_read_caught(&self->spans, record, event);
}

static gboolean read_span(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  return sts_journal_spans_read(&self->spans, record, self->first_time, event);
}

static gboolean read_fork(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  event->task = task_of(self, &record->thread);
  get_thread(self, event->task.tid)->runtime_name = STS_NO_STRING;
  return TRUE;
}

static gboolean read_exec(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  const char *path = sts_record_get_rest(record, NULL), *slash = strrchr(path, '/');

  get_thread(self, event->tid)->runtime_name = STS_NO_STRING;
  event->task =
      (StsTaskEvent){event->tid, event->pid, sts_strings_add(self->strings, slash ? slash + 1 : path)};
  return TRUE;
}

static gboolean read_loss(Reader *self, const StsAnyRecord *record, StsEvent *event) {
  self->damage->counts[STS_DAMAGE_LOST_EVENTS] += CLAMP(record->number.number, 0, G_MAXUINT32);
  sts_journal_async_lose(self->async);
  return TRUE;
}

static const struct {
  StsEventType type;
  gboolean (*read)(Reader *self, const StsAnyRecord *record, StsEvent *event);
} events[STS_N_RECORD_TYPES] = {
    [STS_RECORD_LOST] = {STS_EVENT_LOST, read_loss},
    [STS_RECORD_FORK] = {STS_EVENT_FORK, read_fork},
    [STS_RECORD_EXEC] = {STS_EVENT_EXEC, read_exec},
    [STS_RECORD_SWITCH] = {STS_EVENT_SWITCH, read_sched},
    [STS_RECORD_FOUND_STALLED] = {STS_EVENT_FOUND_STALLED, read_sched},
    [STS_RECORD_LATE_STACK] = {STS_EVENT_WAIT_STACK, read_sched},
    [STS_RECORD_FOUND_RUNNING] = {STS_EVENT_FOUND_RUNNING, read_running},
    [STS_RECORD_THROTTLE] = {STS_EVENT_THROTTLED, read_throttle},
    [STS_RECORD_INTERRUPTED] = {STS_EVENT_INTERRUPTED, read_device},
    [STS_RECORD_WAKING] = {STS_EVENT_WAKING, read_sched},
    [STS_RECORD_SAMPLE] = {STS_EVENT_SAMPLE, read_sched},
    [STS_RECORD_CALL_ENTER] = {STS_EVENT_CALL_ENTER, read_call},
    [STS_RECORD_CALL_EXIT] = {STS_EVENT_CALL_EXIT, read_call},
    [STS_RECORD_CALL_TARGET] = {STS_EVENT_CALL_PATH, read_call},
    [STS_RECORD_ASYNC_BEGIN] = {STS_EVENT_OTHER, read_async},
    [STS_RECORD_ASYNC_END] = {STS_EVENT_OTHER, read_async},
    [STS_RECORD_WAIT] = {STS_EVENT_WAIT, read_wait},
    [STS_RECORD_WAIT_OUTCOME] = {STS_EVENT_WAIT, read_wait},
    [STS_RECORD_REFUSAL] = {STS_EVENT_WAIT, read_wait},
    [STS_RECORD_FAULT] = {STS_EVENT_CALL_EXIT, read_fault},
    [STS_RECORD_DISK_QUEUE] = {STS_EVENT_DISK_QUEUE, read_device},
    [STS_RECORD_DISK_ISSUE] = {STS_EVENT_DISK_ISSUE, read_device},
    [STS_RECORD_DISK_DONE] = {STS_EVENT_DISK_COMPLETE, read_device},
    [STS_RECORD_GPU_QUEUE] = {STS_EVENT_GPU_QUEUE, read_device},
    [STS_RECORD_GPU_RUN] = {STS_EVENT_GPU_RUN, read_device},
    [STS_RECORD_GPU_DONE] = {STS_EVENT_GPU_DONE, read_device},
    [STS_RECORD_MARKER] = {STS_EVENT_MARKER, read_marker},
    [STS_RECORD_TRACE_MARKER] = {STS_EVENT_MARKER, read_marker},
    [STS_RECORD_CAUGHT] = {STS_EVENT_MARKER, read_caught},
    [STS_RECORD_SPAN] = {STS_EVENT_MARKER, read_span},
};

static void read_event(Reader *self, const StsAnyRecord *record) {
  const StsRecord *head = &record->head;
  StsEvent event = {.time = (StsTime)head->time,
                    .tid = MAX(head->tid, STS_NO_TID),
                    .pid = MAX(head->pid, STS_NO_PID),
                    .core = head->core,
                    .type = events[head->type].type,
                    .context =
                        head->flags & STS_RECORD_IN_INTERRUPT ? STS_CONTEXT_INTERRUPT : STS_CONTEXT_THREAD};

  self->first_time = MIN(self->first_time, event.time);
  self->last_time = MAX(self->last_time, event.time);
  introduce(self, event.tid, event.time);
  if (events[head->type].read(self, record, &event))
    sts_importer_push(self->importer, &event);
  else
    self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
}

/* Threads that are still running or stalled do so until then. */
static void read_end(Reader *self, StsTime time) {
  StsEvent event = STS_EVENT_INIT;

  event.time = time;
  self->last_time = MAX(self->last_time, time);
  self->has_ended = TRUE;
  sts_importer_push(self->importer, &event);
}

static void read_warning(Reader *self, const StsAnyRecord *record) {
  g_autofree char *text = g_utf8_make_valid(sts_record_get_rest(record, NULL), -1);

  sts_importer_warn(self->importer, "%s", text);
}

static void read_record(Reader *self, const StsAnyRecord *record) {
  const StsRecord *head = &record->head;

  if (head->type == 0 || head->type >= STS_N_RECORD_TYPES) {
    self->damage->counts[STS_DAMAGE_UNKNOWN_RECORDS]++;
    return;
  }
  if (head->time >= STS_TIME_LIMIT || head->core >= STS_MAX_CORES) {
    self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
    return;
  }
  gboolean is_past = head->flags & STS_RECORD_PAST;
  self->has_stack_memory |= head->type == STS_RECORD_LINE;
  sts_journal_stacks_learn(self->stacks, record);
  sts_journal_waits_learn(self->waits, record);
  if (events[head->type].read && !is_past)
    read_event(self, record);
  else if (head->type == STS_RECORD_THREAD || head->type == STS_RECORD_RENAME)
    note_thread(self, &record->thread);
  else if (head->type == STS_RECORD_RUNTIME && record->runtime.topic == STS_TOPIC_THREAD_NAME)
    note_runtime_name(self, &record->runtime);
  else if (head->type == STS_RECORD_TARGET)
    sts_importer_set_target(self->importer, head->pid);
  else if (head->type == STS_RECORD_PARENT)
    read_parent(self, &record->number);
  else if (head->type == STS_RECORD_PLACE)
    note_place(self, record);
  else if (head->type == STS_RECORD_CGROUP)
    sts_importer_set_target_cgroup(self->importer, add_path(self, record));
  else if (head->type == STS_RECORD_WARNING)
    read_warning(self, record);
  else if (head->type == STS_RECORD_END)
    read_end(self, (StsTime)head->time);
  /* A launched target names itself as it starts, so all its descendants are born in the journal. */
  if (head->type == STS_RECORD_TARGET && head->tid == head->pid && !is_past)
    sts_importer_describe_parent(self->importer, head->pid, 0);
  if (head->type == STS_RECORD_RENAME && !is_past)
    introduce(self, record->thread.tid, (StsTime)head->time);
}

/* Returns whether every record's size made sense. */
static gboolean read_records(Reader *self, StsSource *source) {
  g_autoptr(GByteArray) pending = g_byte_array_new();
  gsize offset = sizeof(StsJournalHeader), length;
  StsTaken taken = STS_TAKEN_PART;
  StsAnyRecord record;
  const char *block;

  while (taken == STS_TAKEN_PART && (block = sts_source_read(source, &length))) {
    g_byte_array_append(pending, (const guint8 *)block, length);
    while ((taken = sts_record_take(pending->data, pending->len, &offset, &record)) == STS_TAKEN_WHOLE)
      read_record(self, &record);
    g_byte_array_remove_range(pending, 0, offset);
    offset = 0;
  }
  return taken != STS_TAKEN_NONSENSE;
}

static gboolean detect(const char *head, gsize length) {
  return length >= sizeof(StsJournalHeader) && sts_head_starts_with(head, length, STS_JOURNAL_MAGIC);
}

static gboolean read_journal(StsSource *source, StsImporter *importer, GError **error) {
  StsCapture *capture = sts_importer_get_capture(importer);
  StsJournalHeader header;
  gsize length;

  memcpy(&header, sts_source_head(source, &length), sizeof header);
  if (header.version == 0 || header.version > STS_JOURNAL_VERSION) {
    g_set_error(
        error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
        _("This is a recorder’s journal of version %u, and Stallscope %s reads only up to version %u; "
          "open it with a newer Stallscope"),
        header.version, STS_VERSION, STS_JOURNAL_VERSION);
    return FALSE;
  }
  if (header.machine >= STS_N_JOURNAL_MACHINES) {
    g_set_error(
        error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
        _("This journal was recorded on a kind of machine that Stallscope %s does not know; open it with "
          "a newer Stallscope"),
        STS_VERSION);
    return FALSE;
  }
  StsSymbolOptions symbol_options = {.dirs = sts_source_get_symbol_dirs(source),
                                     .is_own_recording = TRUE,
                                     .cancellable = sts_source_get_cancellable(source)};
  Reader self = {.importer = importer,
                 .abi = sts_journal_machine_get_abi(header.machine),
                 .strings = capture->strings,
                 .damage = sts_importer_get_damage(importer),
                 .stacks = sts_journal_stacks_new(&symbol_options, header.machine, importer),
                 .async = sts_journal_async_new(importer),
                 .spans = {importer, capture->strings},
                 .threads = g_array_new(FALSE, TRUE, sizeof(Thread)),
                 .path = g_string_new(NULL),
                 .first_time = STS_TIME_LIMIT};

  self.waits = sts_journal_waits_new(self.strings, sts_journal_stacks_get_symbols(self.stacks), self.async);
  capture->format = "stallscope";
  sts_importer_expect_exits(importer);
  if (!read_records(&self, source))
    sts_importer_warn(importer, "%s", _("A record is damaged. Only what comes before it is shown."));
  else if (!self.has_ended && !sts_source_get_failure(source))
    sts_importer_warn(importer, "%s", _("The recording was cut short. What it had until then is shown."));
  sts_journal_spans_finish(&self.spans);
  if (self.has_stack_memory)
    sts_importer_warn(importer, "%s", sts_journal_get_caution());
  sts_journal_waits_free(self.waits);
  sts_journal_async_finish(self.async, self.last_time);
  sts_journal_async_free(self.async);
  sts_journal_stacks_finish(self.stacks);
  sts_journal_stacks_free(self.stacks);
  sts_id_map_clear(&self.thread_places);
  g_array_unref(self.threads);
  g_string_free(self.path, TRUE);
  return TRUE;
}

const StsFormat sts_journal_format = {detect, read_journal};
