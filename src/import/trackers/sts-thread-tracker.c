#include "sts-thread-tracker.h"

#include <stdbool.h>

typedef struct {
  StsStringId name, header_name, program;
  StsStringId process_text; /* stands for a process id that is no number */
  StsThreadId predecessor;  /* the thread that had its id before */
  guint32 given_process;    /* from an StsThreadEvent, plus one; else 0 */
  bool born, ended, has_run;
  bool pid_is_suggested;
} Identity;

struct _StsThreadTracker {
  StsRecentThreads recent; /* comes first, for the header's functions; whatever changes a thread forgets it */
  StsCapture *capture;
  StsIdMap latest; /* tid → the last thread that had it */
  StsIdMap listed_pids, listed_names, process_names;
  GArray *identities;
  GArray *starts; /* StsStackId */
};

StsThreadTracker *sts_thread_tracker_new(StsCapture *capture) {
  StsThreadTracker *self = g_new0(StsThreadTracker, 1);

  self->capture = capture;
  self->identities = sts_states_new(sizeof(Identity));
  self->starts = sts_states_new(sizeof(StsStackId));
  return self;
}

void sts_thread_tracker_free(StsThreadTracker *self) {
  sts_id_map_clear(&self->latest);
  sts_id_map_clear(&self->listed_pids);
  sts_id_map_clear(&self->listed_names);
  sts_id_map_clear(&self->process_names);
  g_array_unref(self->identities);
  g_array_unref(self->starts);
  g_free(self);
}

static inline Identity *identity(StsThreadTracker *self, StsThreadId id) {
  return sts_states_get(self->identities, sizeof(Identity), id);
}

/* Tools print "<...>", "<1234>" or ":1234" where they do not know the name. */
static gboolean is_real_name(const char *name) {
  if (name[0] != '<' && name[0] != ':')
    return name[0] != '\0';
  const char *rest = name + 1 + strspn(name + 1, "-.0123456789");
  return rest == name + 1 || !g_str_equal(rest, name[0] == '<' ? ">" : "");
}

static inline void set_name(StsThreadTracker *self, Identity *state, StsStringId name) {
  if (name != state->name && is_real_name(sts_capture_string(self->capture, name)))
    state->name = name;
}

static void forget(StsThreadTracker *self, const StsThread *thread) {
  sts_thread_tracker_get_recent(self, thread->tid)->tid = 0;
}

static StsThreadId remember(StsThreadTracker *self, StsThreadId id) {
  const StsThread *thread = sts_capture_thread(self->capture, id);
  const Identity *state = identity(self, id);

  *sts_thread_tracker_get_recent(self, thread->tid) = (StsRecentThread){
      thread->tid,   id, state->name, state->header_name, state->pid_is_suggested ? STS_NO_PID : thread->pid,
      state->has_run};
  return id;
}

static void set_pid(StsThreadTracker *self, StsThread *thread, gint32 pid, gboolean is_suggested) {
  forget(self, thread);
  thread->pid = pid;
  identity(self, thread->channel.index)->pid_is_suggested = is_suggested;
}

static StsThreadId add_thread(StsThreadTracker *self, gint32 tid, StsThreadId predecessor, StsTime time) {
  StsThread *thread = sts_capture_add_thread(self->capture, tid);

  if (predecessor != STS_NO_ID)
    thread->lifetime.start = time;
  identity(self, thread->channel.index)->predecessor = predecessor;
  sts_id_map_set(&self->latest, tid, thread->channel.index);
  return thread->channel.index;
}

/* For a thread that is about to change. */
static StsThreadId find_or_add(StsThreadTracker *self, gint32 tid, StsTime time) {
  StsRecentThread *recent = sts_thread_tracker_get_recent(self, tid);
  StsThreadId id = recent->tid == tid && tid != 0 ? recent->id : sts_id_map_get(&self->latest, tid);

  recent->tid = 0;
  return id == STS_NO_ID || identity(self, id)->ended ? add_thread(self, tid, id, time) : id;
}

StsThreadId sts_thread_tracker_learn_named(StsThreadTracker *self, gint32 tid, StsStringId name,
                                           StsTime time) {
  StsThreadId id = find_or_add(self, tid, time);

  set_name(self, identity(self, id), name);
  return remember(self, id);
}

StsThreadId sts_thread_tracker_learn_running(StsThreadTracker *self, const StsEvent *event) {
  StsThreadId id = find_or_add(self, event->tid, event->time);
  Identity *state = identity(self, id);

  state->has_run = TRUE;
  if (event->pid > 0)
    set_pid(self, sts_capture_thread(self->capture, id), event->pid, FALSE);

  /* The name in front of a line may be shortened, or be the one that the id had when the file was
   * printed. It counts where there is no other, and where it changes. */
  if (event->name != state->header_name && is_real_name(sts_capture_string(self->capture, event->name))) {
    if (state->name == STS_NO_STRING || state->header_name != STS_NO_STRING)
      state->name = event->name;
    state->header_name = event->name;
  }
  return remember(self, id);
}

StsThreadId sts_thread_tracker_find_latest(StsThreadTracker *self, gint32 tid, StsTime time) {
  if (tid <= 0)
    return STS_NO_THREAD;
  StsThreadId id = sts_id_map_get(&self->latest, tid);
  return id != STS_NO_ID ? id : find_or_add(self, tid, time);
}

StsThreadId sts_thread_tracker_fork(StsThreadTracker *self, const StsEvent *event, StsThreadId parent_id) {
  const StsTaskEvent *task = &event->task;

  if (task->tid <= 0 || task->tid == event->tid)
    return STS_NO_THREAD;
  StsThreadId id = find_or_add(self, task->tid, event->time);
  if (identity(self, id)->has_run || sts_capture_thread(self->capture, id)->runs.table.n_rows > 0) {
    /* The id's last owner ended unrecorded. */
    sts_thread_tracker_end(self, id, event->time);
    id = find_or_add(self, task->tid, event->time);
  }

  StsThread *child = sts_capture_thread(self->capture, id);
  const StsThread *parent = sts_is_thread(parent_id) ? sts_capture_thread(self->capture, parent_id) : NULL;
  if (parent && g_str_equal(sts_capture_string(self->capture, identity(self, parent_id)->name), "kthreadd"))
    child->kind = STS_KIND_KERNEL;

  Identity *state = identity(self, id);
  if (task->pid > 0)
    set_pid(self, child, task->pid, FALSE);
  else if (task->joins_process && parent)
    set_pid(self, child, parent->pid, identity(self, parent_id)->pid_is_suggested);
  set_name(self, state, task->name);
  if (state->born)
    return STS_NO_THREAD;
  state->born = TRUE;
  child->creator = parent ? parent_id : STS_NO_THREAD;
  child->lifetime.start = event->time;
  return id;
}

void sts_thread_tracker_begin(StsThreadTracker *self, const StsEvent *event) {
  const StsThreadEvent *given = &event->thread;
  StsThreadId id = sts_id_map_get(&self->latest, given->tid);

  if (id != STS_NO_ID)
    sts_thread_tracker_end(self, id, MIN(sts_capture_thread(self->capture, id)->lifetime.end, event->time));
  id = find_or_add(self, given->tid, event->time);

  StsThread *thread = sts_capture_thread(self->capture, id);
  thread->pid = given->pid;
  thread->kind = given->kind;
  thread->lifetime.end = given->end;
  if (given->is_born)
    thread->lifetime.start = event->time;

  Identity *state = identity(self, id);
  state->name = given->name;
  state->program = given->process_name;
  state->given_process = given->process + 1;
  *(StsStackId *)sts_states_get(self->starts, sizeof(StsStackId), id) = event->stack;
}

const StsStackId *sts_thread_tracker_get_starts(StsThreadTracker *self) {
  if (self->starts->len == 0)
    return NULL;
  return (const StsStackId *)g_array_set_size(self->starts, self->capture->threads->len)->data;
}

void sts_thread_tracker_rename(StsThreadTracker *self, const StsEvent *event) {
  StsThreadId id = sts_thread_tracker_resolve(self, event->task.tid, event->task.name, event->time);

  if (sts_is_thread(id) && event->task.pid > 0)
    set_pid(self, sts_capture_thread(self->capture, id), event->task.pid, FALSE);
}

void sts_thread_tracker_place(StsThreadTracker *self, const StsEvent *event) {
  StsThreadId id = sts_thread_tracker_find_latest(self, event->place.tid, event->time);

  if (!sts_is_thread(id))
    return;
  StsThread *thread = sts_capture_thread(self->capture, id);
  thread->inner_tid = event->place.inner_tid;
  thread->inner_pid = event->place.inner_pid;
  thread->cgroup = event->place.cgroup;
}

void sts_thread_tracker_exec(StsThreadTracker *self, StsThreadId id, StsStringId program) {
  identity(self, id)->program = program;
}

void sts_thread_tracker_end(StsThreadTracker *self, StsThreadId id, StsTime time) {
  StsThread *thread = sts_capture_thread(self->capture, id);

  forget(self, thread);
  identity(self, id)->ended = TRUE;
  thread->lifetime.end = time;
}

void sts_thread_tracker_suggest_pid(StsThreadTracker *self, StsThreadId id, gint32 pid) {
  StsThread *thread = sts_capture_thread(self->capture, id);

  if (thread->pid == STS_NO_PID && pid > 0)
    set_pid(self, thread, pid, TRUE);
}

/* A table is better than a suggestion, which can be an id in a pid namespace. But where an id was used again,
 * the table may mean the other thread. */
static void apply_listed_pid(StsThreadTracker *self, StsThread *thread) {
  Identity *state = identity(self, thread->channel.index);
  guint32 pid = sts_id_map_get(&self->listed_pids, thread->tid);
  gboolean is_only_owner =
      state->predecessor == STS_NO_ID && sts_id_map_get(&self->latest, thread->tid) == thread->channel.index;

  if (pid != STS_NO_ID && (thread->pid == STS_NO_PID || (state->pid_is_suggested && is_only_owner)))
    set_pid(self, thread, (gint32)pid, FALSE);
}

void sts_thread_tracker_describe(StsThreadTracker *self, gint32 tid, gint32 pid, StsStringId name) {
  if (pid > 0)
    sts_id_map_set(&self->listed_pids, tid, pid);
  if (name != STS_NO_STRING)
    sts_id_map_set(&self->listed_names, tid, name);
}

void sts_thread_tracker_name_process(StsThreadTracker *self, StsGivenId pid, StsStringId name) {
  if (name != STS_NO_STRING)
    sts_id_map_set(&self->process_names, pid, name);
}

static StsThreadId find_at(StsThreadTracker *self, gint32 tid, StsTime time) {
  StsThreadId id = sts_id_map_get(&self->latest, tid);

  while (id != STS_NO_ID && identity(self, id)->predecessor != STS_NO_ID &&
         time < sts_capture_thread(self->capture, id)->lifetime.start)
    id = identity(self, id)->predecessor;
  return id;
}

StsThreadId sts_thread_tracker_find_issuer(StsThreadTracker *self, const StsTransferEvent *transfer) {
  StsThreadId id = find_at(self, transfer->tid, transfer->start);

  return id == STS_NO_ID ? STS_NO_THREAD : id;
}

StsThreadId sts_thread_tracker_claim(StsThreadTracker *self, StsActor actor, StsStringId name, StsTime time) {
  gint32 tid = sts_given_id_number(actor.tid), pid = sts_given_id_number(actor.pid);
  StsThreadId id = pid > 0 ? find_at(self, tid, time) : STS_NO_ID;
  StsThread *thread = id != STS_NO_ID ? sts_capture_thread(self->capture, id) : NULL;

  if (thread)
    apply_listed_pid(self, thread);
  if (!thread || (thread->pid != STS_NO_PID && thread->pid != pid))
    thread = sts_capture_add_thread(self->capture, tid);

  Identity *state = identity(self, thread->channel.index);
  set_pid(self, thread, pid, FALSE);
  state->process_text = sts_given_id_text(actor.pid);
  if (name != STS_NO_STRING || state->name == STS_NO_STRING)
    state->name = name != STS_NO_STRING ? name : sts_given_id_text(actor.tid);
  return thread->channel.index;
}

static void apply_description(StsThreadTracker *self, StsThread *thread) {
  Identity *state = identity(self, thread->channel.index);
  StsStringId name = sts_id_map_get(&self->listed_names, thread->tid);

  apply_listed_pid(self, thread);
  if (name != STS_NO_ID && state->name == STS_NO_STRING)
    state->name = name;
}

static void join_process(StsThreadTracker *self, StsIdMap *latest_process, StsThread *thread) {
  GArray *processes = self->capture->processes;
  StsStringId text = identity(self, thread->channel.index)->process_text;
  StsGivenId pid = text != STS_NO_STRING ? STS_GIVEN_TEXT | text : (StsGivenId)thread->pid;
  gboolean is_main = thread->tid == thread->pid && text == STS_NO_STRING;
  guint32 index = sts_id_map_get(latest_process, pid);

  /* A second main thread means that the process id was used again. */
  if (index == STS_NO_ID ||
      (is_main && sts_capture_process(self->capture, index)->main_thread != STS_NO_THREAD)) {
    index = processes->len;
    const char *name = text != STS_NO_STRING ? sts_capture_string(self->capture, text) : thread->channel.name;
    g_array_append_vals(processes, &(StsProcess){thread->pid, name, STS_NO_THREAD, STS_NO_PROCESS}, 1);
    sts_id_map_set(latest_process, pid, index);
  }
  thread->process = index;
  if (is_main) {
    StsProcess *process = sts_capture_process(self->capture, index);
    StsStringId program = identity(self, thread->channel.index)->program;
    process->main_thread = thread->channel.index;
    process->name =
        program != STS_NO_STRING ? sts_capture_string(self->capture, program) : thread->channel.name;
  }
}

static void join_given_process(StsThreadTracker *self, StsIdMap *numbers, StsThread *thread) {
  GArray *processes = self->capture->processes;
  const Identity *state = identity(self, thread->channel.index);

  if (thread->pid == STS_NO_PID)
    return;
  if (sts_id_map_get(numbers, state->given_process) == STS_NO_ID) {
    StsProcess process = {thread->pid, sts_capture_string(self->capture, state->program), STS_NO_THREAD,
                          STS_NO_PROCESS};
    sts_id_map_set(numbers, state->given_process, processes->len);
    g_array_append_val(processes, process);
  }
  thread->process = sts_id_map_get(numbers, state->given_process);
  if (thread->kind == STS_KIND_MAIN)
    sts_capture_process(self->capture, thread->process)->main_thread = thread->channel.index;
}

static void apply_process_names(StsThreadTracker *self, const StsIdMap *latest_process) {
  for (gsize i = 0; i < self->process_names.n_slots; i++) {
    const StsIdMapSlot *slot = &self->process_names.slots[i];
    guint32 index = slot->used ? sts_id_map_get(latest_process, slot->key) : STS_NO_ID;
    if (index != STS_NO_ID)
      sts_capture_process(self->capture, index)->name = sts_capture_string(self->capture, slot->id);
  }
}

void sts_thread_tracker_finish(StsThreadTracker *self) {
  StsCapture *capture = self->capture;
  g_auto(StsIdMap) pids = {0};
  g_auto(StsIdMap) latest_process = {0};
  g_auto(StsIdMap) given_processes = {0};

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    apply_description(self, sts_capture_thread(capture, id));
    sts_id_map_number(&pids, sts_capture_thread(capture, id)->pid);
  }
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    StsThread *thread = sts_capture_thread(capture, id);
    thread->channel.name = sts_capture_string(capture, identity(self, id)->name);
    thread->lifetime = sts_range_intersect(thread->lifetime, capture->range);
    if (identity(self, id)->given_process != 0) {
      join_given_process(self, &given_processes, thread);
      continue;
    }
    gboolean has_process_text = identity(self, id)->process_text != STS_NO_STRING;
    if (!has_process_text && sts_id_map_get(&pids, thread->tid) != STS_NO_ID)
      sts_thread_tracker_suggest_pid(self, id, thread->tid);
    if (has_process_text || thread->pid != STS_NO_PID)
      join_process(self, &latest_process, thread);
  }
  apply_process_names(self, &latest_process);
}
