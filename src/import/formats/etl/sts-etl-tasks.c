#include "sts-etl-tasks.h"

enum { SYSTEM_PID = 4 };

typedef struct {
  gint32 pid;
  StsStringId name;
  guint32 oldest_thread; /* STS_NO_ID if unknown */
  gboolean is_born;
} Process;

struct _StsEtlTasks {
  StsEtlLog *log;
  GArray *processes, *threads; /* threads in the order of their first records */
  StsIdMap of_pid, of_tid;     /* as of the log's position in the survey */
  StsIdMap pushed;             /* tid → thread, as of its position in the replay */
  guint n_pushed;
  gboolean has_thread_records;
};

StsEtlTasks *sts_etl_tasks_new(StsEtlLog *log) {
  StsEtlTasks *self = g_new0(StsEtlTasks, 1);

  self->log = log;
  self->processes = g_array_new(FALSE, FALSE, sizeof(Process));
  self->threads = g_array_new(FALSE, FALSE, sizeof(StsEtlThread));
  return self;
}

void sts_etl_tasks_free(StsEtlTasks *self) {
  g_array_unref(self->processes);
  g_array_unref(self->threads);
  sts_id_map_clear(&self->of_pid);
  sts_id_map_clear(&self->of_tid);
  sts_id_map_clear(&self->pushed);
  g_free(self);
}

static Process *process_at(const StsEtlTasks *self, guint32 number) {
  return &g_array_index(self->processes, Process, number);
}

static StsEtlThread *thread_in(const StsEtlTasks *self, const StsIdMap *map, gint32 tid) {
  guint32 number = sts_id_map_get(map, tid);

  return number == STS_NO_ID ? NULL : &g_array_index(self->threads, StsEtlThread, number);
}

static guint32 add_process(StsEtlTasks *self, gint32 pid, gboolean is_born) {
  sts_id_map_set(&self->of_pid, pid, self->processes->len);
  g_array_append_vals(self->processes, &(Process){pid, STS_NO_STRING, STS_NO_ID, is_born}, 1);
  return self->processes->len - 1;
}

guint32 sts_etl_tasks_get_process(StsEtlTasks *self, gint32 pid) {
  guint32 number = sts_id_map_get(&self->of_pid, pid);

  return number != STS_NO_ID ? number : add_process(self, pid, FALSE);
}

static StsEtlThread *add_thread(StsEtlTasks *self, gint32 tid) {
  sts_id_map_set(&self->of_tid, tid, self->threads->len);
  g_array_append_vals(self->threads,
                      &(StsEtlThread){tid, STS_NO_ID, .first = self->log->position, .last = G_MAXUINT}, 1);
  return thread_in(self, &self->of_tid, tid);
}

static gboolean is_of_other_process(const StsEtlTasks *self, const StsEtlThread *thread, gint32 pid) {
  return pid > 0 && thread->process != STS_NO_ID && process_at(self, thread->process)->pid != pid;
}

static StsEtlThread *join_process(StsEtlTasks *self, StsEtlThread *thread, gint32 pid) {
  if (thread->process == STS_NO_ID && pid > 0)
    thread->process = sts_etl_tasks_get_process(self, pid);
  return thread;
}

static StsEtlThread *get_thread(StsEtlTasks *self, gint32 tid, gint32 pid) {
  StsEtlThread *thread = thread_in(self, &self->of_tid, tid);

  return join_process(self, thread ? thread : add_thread(self, tid), pid);
}

void sts_etl_tasks_mention(StsEtlTasks *self, gint32 tid, gint32 pid) {
  if (tid > 0)
    get_thread(self, tid, pid);
}

/* A thread goes on for a while after the record of its end. In the kernel, it can work for another process.
 */
void sts_etl_tasks_see(StsEtlTasks *self, gint32 tid, gint32 pid) {
  if (tid <= 0)
    return;
  StsEtlThread *thread = thread_in(self, &self->of_tid, tid);

  if (!thread || thread->is_dead || (!thread->is_described && is_of_other_process(self, thread, pid)))
    thread = add_thread(self, tid);
  else if (thread->last != G_MAXUINT)
    thread->last = self->log->position;
  join_process(self, thread, pid);
}

void sts_etl_tasks_bury(StsEtlTasks *self, gint32 tid) {
  StsEtlThread *thread = thread_in(self, &self->of_tid, tid);

  if (thread) {
    thread->is_dead = TRUE;
    thread->last = self->log->position;
  }
}

typedef struct {
  gint32 pid, parent;
  StsText name;
  StsBinary command;
} ProcessRecord;

/* Two pointers and a SID, or only four zeros where there is no user. */
static void skip_user(StsBinary *payload, const StsEtlRecord *record) {
  enum { SID_REVISION = 1, SID_HEADER_SIZE = 8 };
  StsBinary sid = sts_binary_from(*payload, (gsize)2 * record->pointer_size);
  guint revision = sts_binary_number(&sid, 1), n_parts = sts_binary_number(&sid, 1);

  if (revision == SID_REVISION)
    sts_binary_take(payload, 2 * record->pointer_size + SID_HEADER_SIZE + 4 * n_parts);
  else if (sts_binary_number(payload, 4) != 0)
    payload->failed = TRUE;
}

static gboolean read_process(const StsEtlRecord *record, ProcessRecord *process) {
  StsBinary payload = sts_etl_payload(record);

  sts_etl_skip_pointers(&payload, record, 1);
  process->pid = (gint32)sts_binary_number(&payload, 4);
  process->parent = (gint32)sts_binary_number(&payload, 4);
  sts_binary_take(&payload, 8); /* the session and the exit status */
  sts_etl_skip_pointers(&payload, record, record->version >= 3);
  sts_binary_take(&payload, record->version >= 4 ? 4 : 0); /* flags */
  skip_user(&payload, record);
  process->name = sts_binary_string(&payload);
  process->command = payload;
  return !payload.failed;
}

static void survey_process(StsEtlTasks *self, const StsEtlRecord *record) {
  ProcessRecord given;

  if (!read_process(record, &given)) {
    self->log->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
    return;
  }
  guint32 number = record->kind == STS_ETL_PROCESS_START ? add_process(self, given.pid, TRUE)
                                                         : sts_etl_tasks_get_process(self, given.pid);
  if (process_at(self, number)->name == STS_NO_STRING) {
    /* A rundown lists the oldest process first, so one that comes later has only inherited the parent's id.
     */
    guint32 parent = sts_id_map_get(&self->of_pid, given.parent);
    gboolean has_parent = parent != STS_NO_ID && process_at(self, parent)->name != STS_NO_STRING;

    sts_importer_describe_parent(self->log->importer, given.pid, has_parent ? given.parent : 0);
    process_at(self, number)->name = sts_text_intern(given.name, self->log->capture->strings);
  }
  if (!self->has_thread_records && record->kind != STS_ETL_PROCESS_ALIVE)
    sts_etl_tasks_see(self, record->tid, record->pid);
}

static void name_thread(StsEtlTasks *self, StsEtlThread *thread, StsBinary text) {
  StsStringId name = sts_etl_take_string(&text, self->log->capture->strings);

  if (name != STS_NO_STRING)
    thread->name = name;
}

static StsEtlThread *identify_thread(StsEtlTasks *self, const StsEtlRecord *record, gint32 tid, gint32 pid) {
  StsEtlThread *thread = thread_in(self, &self->of_tid, tid);
  /* A rundown can list a thread just before the record of its start. */
  gboolean was_listed = thread && thread->is_described && !thread->is_born && thread->last == G_MAXUINT;

  if (!thread || is_of_other_process(self, thread, pid) ||
      (record->kind == STS_ETL_THREAD_START && !was_listed)) {
    thread = add_thread(self, tid);
    thread->is_born = record->kind == STS_ETL_THREAD_START;
  }
  thread->is_described = TRUE;
  return join_process(self, thread, pid);
}

static void survey_thread(StsEtlTasks *self, const StsEtlRecord *record) {
  StsBinary payload = sts_etl_payload(record);
  gint32 pid = (gint32)sts_binary_number(&payload, 4), tid = (gint32)sts_binary_number(&payload, 4);

  self->has_thread_records = TRUE;
  if (!sts_etl_log_check(self->log, &payload) || tid <= 0)
    return;
  StsEtlThread *thread = identify_thread(self, record, tid, pid);

  sts_etl_skip_pointers(&payload, record, 5); /* its stacks and its affinity */
  guint64 start_address = sts_etl_take_pointer(&payload, record);
  if (start_address != 0)
    thread->start_address = start_address;
  if (record->version >= 3)
    name_thread(self, thread, sts_binary_from(payload, record->pointer_size + 8));

  if (record->kind == STS_ETL_THREAD_END) {
    if (!thread->is_dead)
      thread->last = self->log->position;
  } else if (thread->process != STS_NO_ID) {
    /* A rundown lists the oldest thread first. */
    Process *process = process_at(self, thread->process);
    if (process->oldest_thread == STS_NO_ID && process->is_born == thread->is_born)
      process->oldest_thread = sts_id_map_get(&self->of_tid, tid);
  }
}

static void survey_thread_name(StsEtlTasks *self, const StsEtlRecord *record) {
  StsBinary payload = sts_etl_payload(record);
  gint32 pid = (gint32)sts_binary_number(&payload, 4), tid = (gint32)sts_binary_number(&payload, 4);

  if (sts_etl_log_check(self->log, &payload) && tid > 0)
    name_thread(self, get_thread(self, tid, pid), payload);
}

static void set_kind(StsEtlTasks *self, gint32 tid, gint32 pid, StsThreadKind kind) {
  if (tid > 0)
    get_thread(self, tid, pid)->kind = kind;
}

static void survey_clr_thread(StsEtlTasks *self, const StsEtlRecord *record) {
  enum { IS_COLLECTOR = 1, IS_FINALIZER = 2, IS_POOL_WORKER = 4 };
  StsBinary payload = sts_binary_from(sts_etl_payload(record), 16);
  guint flags = sts_binary_number(&payload, 4);

  sts_binary_take(&payload, 4); /* its managed id */
  gint32 tid = (gint32)sts_binary_number(&payload, 4);
  if (sts_etl_log_check(self->log, &payload) && flags & (IS_COLLECTOR | IS_FINALIZER | IS_POOL_WORKER))
    set_kind(self, tid, record->pid, STS_KIND_CLR_WORKER);
}

void sts_etl_tasks_survey(StsEtlTasks *self, const StsEtlRecord *record) {
  if (record->kind <= STS_ETL_PROCESS_ALIVE)
    survey_process(self, record);
  else if (record->kind <= STS_ETL_THREAD_AT_END)
    survey_thread(self, record);
  else if (record->kind == STS_ETL_THREAD_NAME)
    survey_thread_name(self, record);
  else if (record->kind == STS_ETL_CLR_THREAD)
    survey_clr_thread(self, record);
  else
    set_kind(self, record->tid, record->pid,
             record->kind == STS_ETL_CLR_WORKER ? STS_KIND_CLR_WORKER : STS_KIND_CONCURRENCY_RUNTIME);
}

const StsEtlThread *sts_etl_tasks_next_new(StsEtlTasks *self) {
  if (self->n_pushed == self->threads->len)
    return NULL;
  const StsEtlThread *thread = &g_array_index(self->threads, StsEtlThread, self->n_pushed);
  return thread->first <= self->log->position ? thread : NULL;
}

/* The first thread may have ended before the trace began. The oldest then starts somewhere else. */
static gboolean may_be_main(const Process *process, const char *start_module) {
  g_autofree char *module = g_ascii_strdown(start_module, -1);

  return process->is_born || !*module || g_str_has_suffix(module, ".exe") ||
         g_str_has_suffix(module, "\\mscoree.dll");
}

void sts_etl_tasks_push(StsEtlTasks *self, const StsEtlThread *thread, StsTime time, StsStackId start) {
  static const Process unknown = {STS_NO_PID, STS_NO_STRING, STS_NO_ID};
  const StsCapture *capture = self->log->capture;
  const Process *process = thread->process != STS_NO_ID ? process_at(self, thread->process) : &unknown;
  const StsFrame *frame = sts_stacks_top(&capture->stacks, start);
  StsEvent event = sts_etl_event_at(STS_EVENT_THREAD, time);

  event.stack = start;
  /* As on Linux, a thread without a name of its own has its program's. */
  event.thread = (StsThreadEvent){
      .end = thread->last != G_MAXUINT ? sts_etl_log_get(self->log, thread->last)->time : STS_TIME_LIMIT,
      .tid = thread->tid,
      .pid = process->pid,
      .name = thread->name != STS_NO_STRING ? thread->name : process->name,
      .process_name = process->name,
      .process = thread->process != STS_NO_ID ? thread->process : self->processes->len,
      .kind = thread->kind,
      .is_born = thread->is_born,
  };
  if (process->pid == SYSTEM_PID || frame->origin == STS_FRAME_KERNEL || thread->start_address >> 63)
    event.thread.kind = STS_KIND_KERNEL;
  else if (process->oldest_thread == self->n_pushed &&
           may_be_main(process, sts_capture_string(capture, frame->module)))
    event.thread.kind = STS_KIND_MAIN;
  sts_importer_push(self->log->importer, &event);
  sts_id_map_set(&self->pushed, thread->tid, self->n_pushed++);
}

const StsEtlThread *sts_etl_tasks_find(const StsEtlTasks *self, gint32 tid) {
  const StsEtlThread *thread = thread_in(self, &self->pushed, tid);

  return thread && self->log->position <= thread->last ? thread : NULL;
}

/* Without their threads, processes have no lanes, so their starts and ends are shown as flags. */
void sts_etl_tasks_replay(StsEtlTasks *self, const StsEtlRecord *record) {
  StsCapture *capture = self->log->capture;
  StsStrings *strings = capture->strings;
  ProcessRecord process;

  if (self->has_thread_records || record->kind > STS_ETL_PROCESS_END || !read_process(record, &process))
    return;
  g_autofree char *name = g_strdup_printf("%s %.*s", record->kind == STS_ETL_PROCESS_START ? "Start" : "End",
                                          (int)sts_text_length(process.name), process.name.at);
  StsEvent event = sts_etl_event_at(STS_EVENT_MARKER, record->time);

  sts_arguments_add_integer(&capture->arguments, sts_strings_add(strings, "ProcessId"), process.pid);
  sts_arguments_add_integer(&capture->arguments, sts_strings_add(strings, "ParentId"), process.parent);
  sts_arguments_add_text(&capture->arguments, sts_strings_add(strings, "CommandLine"),
                         sts_etl_take_string(&process.command, strings));
  event.tid = record->tid;
  event.arguments = sts_arguments_end_list(&capture->arguments);
  event.marker = (StsMarkerEvent){.name = sts_strings_add(strings, name),
                                  .provider = sts_strings_add(strings, "Windows Kernel"),
                                  .action = STS_MARKER_FLAG};
  sts_importer_push(self->log->importer, &event);
}
