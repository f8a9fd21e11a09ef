#include "sts-perf-timeline.h"

#include "sts-perf-ids.h"
#include "sts-perf-mappings.h"
#include "sts-task-state.h"

/* On a PERF_RECORD_LOST_SAMPLES, for those that the user's own filter dropped. */
#define LOST_TO_FILTER (1 << 15)

typedef struct {
  StsStringId name;
  StsStackId switch_stack; /* for its next switch-out */
  gboolean has_switch_sample, has_exited;
} Task;

struct _StsPerfTimeline {
  StsPerfSession *session;
  StsPerfIds *ids;
  StsPerfTotals totals;
  StsIdMap task_numbers;
  GArray *tasks;
  StsIdMap holders; /* core → the thread last switched to */
  gboolean has_thread_switches;
  const char *switch_event;
  guint64 n_unused_switch_samples;
  guint64 n_lost, n_lost_in_total;
};

StsPerfTimeline *sts_perf_timeline_new(StsPerfSession *session) {
  StsPerfTimeline *self = g_new0(StsPerfTimeline, 1);

  self->session = session;
  self->ids = sts_perf_ids_new(session->importer);
  self->tasks = g_array_new(FALSE, TRUE, sizeof(Task));
  return self;
}

void sts_perf_timeline_free(StsPerfTimeline *self) {
  sts_perf_ids_free(self->ids);
  sts_id_map_clear(&self->task_numbers);
  sts_id_map_clear(&self->holders);
  g_array_unref(self->tasks);
  g_free(self);
}

/* Valid until the next call. */
static Task *find_task(StsPerfTimeline *self, gint32 tid) {
  guint32 number = sts_id_map_number(&self->task_numbers, (guint32)tid);

  if (G_UNLIKELY(number == self->tasks->len))
    g_array_set_size(self->tasks, number + 1);
  return &g_array_index(self->tasks, Task, number);
}

static void set_thread(StsPerfTimeline *self, StsEvent *event, gint32 pid, gint32 tid) {
  event->tid = MAX(tid, STS_NO_TID);
  event->pid = MAX(pid, STS_NO_PID);
  event->name = tid > 0 ? find_task(self, tid)->name : STS_NO_STRING;
}

static void push_record(StsPerfTimeline *self, const StsEvent *event) {
  self->totals.n_events++;
  sts_perf_ids_push_record(self->ids, event);
}

/* The capture begins with its first sample or switch, as perf's own reports do. */
static void push_task_event(StsPerfTimeline *self, StsEvent *event, StsEventType type, gint32 pid,
                            gint32 tid) {
  event->type = type;
  event->task = (StsTaskEvent){.tid = MAX(tid, STS_NO_TID),
                               .pid = MAX(pid, STS_NO_PID),
                               .name = find_task(self, tid)->name,
                               .priority = STS_NO_PRIORITY};
  if (event->time > 0 && self->totals.n_events > 0 && event->task.tid > 0)
    push_record(self, event);
}

static void push_switch(StsPerfTimeline *self, StsEvent *event, gint32 from, gint32 to, guint32 state) {
  event->type = STS_EVENT_SWITCH;
  event->context_switch = (StsSwitchEvent){.from_tid = from,
                                           .to_tid = to,
                                           .from_priority = STS_NO_PRIORITY,
                                           .to_priority = STS_NO_PRIORITY,
                                           .state = state,
                                           .fallback = TRUE};
  if (event->time > 0 && (from != STS_NO_TID || to != STS_NO_TID))
    push_record(self, event);
}

static void pass_over(StsPerfTimeline *self, const StsPerfLayout *layout, StsEvent *event) {
  event->type = STS_EVENT_UNREAD;
  event->unread_kind = sts_strings_add(self->session->capture->strings, sts_perf_layout_get_kind(layout));
}

/* @kernel_tid is the thread's id in the tracepoint's own data. */
static gboolean read_tracepoint(StsPerfTimeline *self, const StsPerfFields *sample, StsEvent *event,
                                gint32 *kernel_tid) {
  StsTracingData *tracing = self->session->tracing;
  gsize length = sts_binary_left(&sample->raw);
  gint32 tid = event->tid;

  if (length == 0) {
    pass_over(self, sample->layout, event);
    return TRUE;
  }
  self->totals.n_undescribed += !tracing;
  event->tid = STS_NO_TID;
  if (!tracing || sts_tracing_data_decode(tracing, sample->raw.at, length, self->session->capture->strings,
                                          self->session->damage, event) == STS_RECORD_SKIPPED)
    return FALSE;
  sts_tracing_data_name_thread(tracing, event);
  sts_tracing_data_name_caller(tracing, self->session->symbols, event);
  *kernel_tid = event->tid;
  event->tid = tid;
  return TRUE;
}

static void keep_switch_stack(StsPerfTimeline *self, const StsPerfFields *sample, StsStackId stack) {
  Task *task = find_task(self, sample->tid);

  task->switch_stack = stack;
  task->has_switch_sample = TRUE;
  self->switch_event = sts_perf_layout_get_kind(sample->layout);
  self->n_unused_switch_samples++;
}

static gboolean read_sample(StsPerfTimeline *self, StsPerfFields *sample, guint16 misc, StsEvent *event) {
  StsPerfSession *session = self->session;
  StsPerfRole role = sample->layout->role;
  gint32 kernel_tid = STS_NO_TID;

  if (!(sample->layout->sample_type & PERF_SAMPLE_TIME)) {
    self->totals.n_untimed++;
    return TRUE;
  }
  if (sample->time == 0 || !sts_perf_fields_read_rest(sample))
    return FALSE;
  if (role == STS_PERF_ROLE_TRACEPOINT && !read_tracepoint(self, sample, event, &kernel_tid))
    return TRUE;
  if (role == STS_PERF_ROLE_CLOCK)
    event->type = STS_EVENT_SAMPLE;
  if (role == STS_PERF_ROLE_OCCURRENCE)
    pass_over(self, sample->layout, event);

  if ((event->type != STS_EVENT_OTHER && event->type != STS_EVENT_UNREAD) ||
      role == STS_PERF_ROLE_SWITCH_OUT) {
    sts_perf_stacks_read(&session->stacks, sample, misc);
    if (session->stacks.frames->len > 0)
      event->stack = sts_importer_take_stack(session->importer, session->stacks.frames);
  }
  if (role == STS_PERF_ROLE_SWITCH_OUT)
    keep_switch_stack(self, sample, event->stack);
  self->totals.n_events++;
  sts_perf_ids_push(self->ids, event, kernel_tid);
  return TRUE;
}

static guint32 leave_core(StsPerfTimeline *self, gint32 tid, guint16 misc, StsEvent *event) {
  Task *task = find_task(self, tid);

  event->stack = task->switch_stack;
  task->switch_stack = STS_NO_STACK;
  self->n_unused_switch_samples -= task->has_switch_sample;
  task->has_switch_sample = FALSE;
  if (misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
    return 0;
  return task->has_exited ? STS_TASK_STATE_EXITING : STS_TASK_STATE_UNKNOWN;
}

static void read_thread_switch(StsPerfTimeline *self, gint32 tid, guint16 misc, StsEvent *event) {
  self->has_thread_switches = TRUE;
  if (find_task(self, tid)->has_exited)
    return;
  if (misc & PERF_RECORD_MISC_SWITCH_OUT)
    push_switch(self, event, event->tid, STS_NO_TID, leave_core(self, tid, misc, event));
  else
    push_switch(self, event, STS_NO_TID, event->tid, STS_TASK_STATE_UNKNOWN);
}

/* Each switch-in repeats the switch-out before it. */
static gboolean read_core_switch(StsPerfTimeline *self, const StsPerfRecord *record, gint32 tid,
                                 StsEvent *event) {
  StsBinary body = sts_binary_from(record->body, 4);
  gint32 next = (gint32)sts_perf_u32(&body);

  if (body.failed || !(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
    return !body.failed;
  /* A thread that is exiting no longer has an id. */
  gint32 from = tid >= 0 ? tid : (gint32)sts_id_map_get(&self->holders, event->core);
  sts_id_map_set(&self->holders, event->core, next);
  push_switch(self, event, MAX(from, STS_NO_TID), MAX(next, STS_NO_TID),
              leave_core(self, from, record->misc, event));
  return TRUE;
}

static gboolean read_name(StsPerfTimeline *self, const StsPerfRecord *record, StsEvent *event) {
  StsBinary body = record->body;
  gint32 pid = (gint32)sts_perf_u32(&body), tid = (gint32)sts_perf_u32(&body);

  if (body.failed)
    return FALSE;
  Task *task = find_task(self, tid);
  task->name = sts_text_intern(sts_binary_text(body), self->session->capture->strings);
  /* A thread that execs takes over the id of its process's main thread, which has exited. */
  task->has_exited = FALSE;
  event->name = STS_NO_STRING;
  push_task_event(self, event, STS_EVENT_RENAME, pid, tid);
  if (record->misc & PERF_RECORD_MISC_COMM_EXEC && event->time > 0) {
    sts_symbols_exec(self->session->symbols, pid);
    push_task_event(self, event, STS_EVENT_EXEC, pid, tid);
  }
  return TRUE;
}

static gboolean read_fork_or_exit(StsPerfTimeline *self, const StsPerfRecord *record, StsEvent *event) {
  StsBinary body = record->body;
  gint32 pid = (gint32)sts_perf_u32(&body), parent_pid = (gint32)sts_perf_u32(&body);
  gint32 tid = (gint32)sts_perf_u32(&body), parent_tid = (gint32)sts_perf_u32(&body);

  if (body.failed || tid <= 0)
    return !body.failed;
  if (record->type == PERF_RECORD_EXIT) {
    /* Where only the program's own threads are recorded, this is the last that is heard of one. */
    if (self->has_thread_switches && !find_task(self, tid)->has_exited)
      push_switch(self, event, tid, STS_NO_TID, STS_TASK_STATE_DEAD);
    find_task(self, tid)->has_exited = TRUE;
    return TRUE;
  }
  /* perf makes up a fork for each thread that it finds running, and lists its mappings anew. */
  if (event->time == 0 || record->misc & PERF_RECORD_MISC_FORK_EXEC) {
    sts_importer_describe_parent(self->session->importer, pid, parent_pid);
    return TRUE;
  }
  set_thread(self, event, parent_pid, parent_tid);
  *find_task(self, tid) = (Task){.name = event->name};
  if (pid != parent_pid)
    sts_symbols_fork(self->session->symbols, parent_pid, pid);
  push_task_event(self, event, STS_EVENT_FORK, pid, tid);
  return TRUE;
}

static guint64 add_counts(guint64 total, guint64 count) {
  return total + MIN(count, G_MAXUINT64 - total);
}

static gboolean read_loss(StsPerfTimeline *self, const StsPerfRecord *record, StsEvent *event) {
  gboolean is_overflow = record->type == PERF_RECORD_LOST;
  StsBinary body = sts_binary_from(record->body, is_overflow ? 8 : 0);
  guint64 count = sts_perf_u64(&body);

  if (body.failed || (!is_overflow && record->misc & LOST_TO_FILTER))
    return !body.failed;
  /* Since 6.1, perf ends with each event's total, which includes the losses that the kernel reported. */
  guint64 *sum = !is_overflow && event->time == 0 ? &self->n_lost_in_total : &self->n_lost;
  *sum = add_counts(*sum, count);
  event->type = STS_EVENT_LOST;
  if (is_overflow && event->time > 0 && self->totals.n_events > 0)
    push_record(self, event);
  return TRUE;
}

static gboolean read_record(StsPerfTimeline *self, const StsPerfRecord *record) {
  StsPerfSession *session = self->session;
  StsPerfFields fields;

  if (!sts_perf_layouts_read_head(session->layouts, record, &fields) || fields.time >= STS_TIME_LIMIT ||
      (fields.cpu >= STS_MAX_CORES && fields.cpu != STS_PERF_NO_CPU))
    return FALSE;
  StsEvent event = {.time = (StsTime)fields.time,
                    .core = fields.cpu == STS_PERF_NO_CPU ? STS_NO_CORE : fields.cpu};
  set_thread(self, &event, fields.pid, fields.tid);

  switch (record->type) {
  case PERF_RECORD_SAMPLE:
    return read_sample(self, &fields, record->misc, &event);
  case PERF_RECORD_SWITCH:
    read_thread_switch(self, fields.tid, record->misc, &event);
    return TRUE;
  case PERF_RECORD_SWITCH_CPU_WIDE:
    return read_core_switch(self, record, fields.tid, &event);
  case PERF_RECORD_MMAP:
  case PERF_RECORD_MMAP2:
    return sts_perf_read_mapping(session->symbols, record);
  case PERF_RECORD_KSYMBOL:
    return sts_perf_read_kernel_symbol(session->symbols, record);
  case PERF_RECORD_COMM:
    return read_name(self, record, &event);
  case PERF_RECORD_FORK:
  case PERF_RECORD_EXIT:
    return read_fork_or_exit(self, record, &event);
  case PERF_RECORD_LOST:
  case PERF_RECORD_LOST_SAMPLES:
    return read_loss(self, record, &event);
  default:
    /* The other known ones, such as throttling and cgroups, have no bearing on a timeline. */
    session->damage->counts[STS_DAMAGE_UNKNOWN_RECORDS] +=
        record->type == 0 || record->type > PERF_RECORD_AUX_OUTPUT_HW_ID;
    return TRUE;
  }
}

void sts_perf_timeline_add(const StsPerfRecord *record, gpointer timeline) {
  StsPerfTimeline *self = timeline;

  if (!g_cancellable_is_cancelled(self->session->cancellable) && !read_record(self, record))
    self->session->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
}

const StsPerfTotals *sts_perf_timeline_finish(StsPerfTimeline *self) {
  sts_perf_ids_finish(self->ids);
  if (self->n_unused_switch_samples > 0)
    sts_importer_pass_over(self->session->importer, self->switch_event, self->n_unused_switch_samples);
  self->session->damage->counts[STS_DAMAGE_LOST_EVENTS] = MAX(self->n_lost, self->n_lost_in_total);
  return &self->totals;
}
