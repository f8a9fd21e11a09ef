#include "sts-task-states.h"

#include "sts-task-state.h"

enum { CORE = 1, NAME = 2, TID = 3, STATE = 4, PRIORITY = 5 };
enum { RENAME_TID = 1, RENAME_NAME = 2 };

/* TaskStateEnum, and one of our own. */
typedef enum {
  UNKNOWN,
  CREATED,
  RUNNABLE,
  RUNNING,
  SLEEPING,
  UNINTERRUPTIBLE,
  STOPPED,
  DEAD,
  DESTROYED,
  RENAMED,
} State;

typedef struct {
  StsTime time;
  gint32 tid;
  StsStringId name;
  guint16 core;
  gint16 priority;
  guint8 state;
} Change;

/* Events are referred to by their place plus one, and 0 is none. */
typedef struct {
  State state; /* UNKNOWN also once another thread has taken its core */
  guint16 core;
  gint16 priority;
  guint last_event, unexplained_switch;
} Thread;

typedef struct {
  gint32 tid; /* 0 if it is idle */
  guint last_switch;
} Core;

struct _StsTaskStates {
  StsImporter *importer;
  StsStrings *strings;
  StsTaskIds *ids;
  GArray *changes, *threads, *cores, *events;
  StsIdMap thread_numbers;
};

StsTaskStates *sts_task_states_new(StsImporter *importer, StsTaskIds *ids) {
  StsTaskStates *self = g_new(StsTaskStates, 1);

  *self = (StsTaskStates){importer,
                          sts_importer_get_capture(importer)->strings,
                          ids,
                          g_array_new(FALSE, FALSE, sizeof(Change)),
                          sts_states_new(sizeof(Thread)),
                          sts_states_new(sizeof(Core))};
  return self;
}

void sts_task_states_free(StsTaskStates *self) {
  g_array_unref(self->changes);
  g_array_unref(self->threads);
  g_array_unref(self->cores);
  sts_id_map_clear(&self->thread_numbers);
  g_free(self);
}

void sts_task_states_survey(StsTaskStates *self, StsText change) {
  StsMessage message;

  sts_message_decode(&message, change);
  sts_task_ids_narrow(self->ids, sts_message_number(&message, TID));
}

void sts_task_states_add(StsTaskStates *self, const StsMessage *change, StsTime time) {
  guint64 state = sts_message_number(change, STATE), core = sts_message_number(change, CORE);
  gint32 priority = (gint32)sts_message_number(change, PRIORITY);

  if (state == UNKNOWN || state > DESTROYED || (state == RUNNING && core >= STS_MAX_CORES)) {
    sts_importer_get_damage(self->importer)->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
    return;
  }
  Change added = {time,
                  sts_task_ids_narrow(self->ids, sts_message_number(change, TID)),
                  sts_message_string(change, NAME, self->strings),
                  core,
                  sts_message_has(change, PRIORITY) && priority == (gint16)priority ? (gint16)priority
                                                                                    : STS_NO_PRIORITY,
                  state};
  g_array_append_val(self->changes, added);
}

void sts_task_states_add_rename(StsTaskStates *self, const StsMessage *rename, StsTime time) {
  Change added = {time, sts_task_ids_narrow(self->ids, sts_message_number(rename, RENAME_TID)),
                  sts_message_string(rename, RENAME_NAME, self->strings), .state = RENAMED};

  g_array_append_val(self->changes, added);
}

/* Valid until another thread is asked for. */
static Thread *get_thread(StsTaskStates *self, gint32 tid) {
  return sts_states_get(self->threads, sizeof(Thread), sts_id_map_number(&self->thread_numbers, tid));
}

static Core *get_core(StsTaskStates *self, guint16 core) {
  return sts_states_get(self->cores, sizeof(Core), core);
}

static StsEvent *get_event(StsTaskStates *self, guint number) {
  return &g_array_index(self->events, StsEvent, number - 1);
}

static StsEvent *add_event(StsTaskStates *self, StsEventType type, const Change *change) {
  g_array_append_vals(self->events, &STS_EVENT_INIT, 1);
  StsEvent *event = get_event(self, self->events->len);

  event->type = type;
  event->time = change->time;
  get_thread(self, change->tid)->last_event = self->events->len;
  return event;
}

/* Who caused it is not recorded, so there is no running thread, and no interrupt to take for one. */
static void add_task_event(StsTaskStates *self, StsEventType type, const Change *change) {
  StsEvent *event = add_event(self, type, change);

  event->context = STS_CONTEXT_THREAD;
  event->task = (StsTaskEvent){
      .tid = change->tid, .pid = STS_NO_PID, .name = change->name, .priority = STS_NO_PRIORITY};
}

static StsEvent *add_switch(StsTaskStates *self, const Change *change, guint16 core, gint32 from, gint32 to) {
  StsEvent *event = add_event(self, STS_EVENT_SWITCH, change);

  event->core = core;
  event->tid = from;
  event->context_switch = (StsSwitchEvent){
      .from_tid = from, .to_tid = to, .from_priority = STS_NO_PRIORITY, .to_priority = STS_NO_PRIORITY};
  return event;
}

/* Which way priorities run is the kernel's own matter, so they tell nothing of a preemption's reason. */
static void explain_switch(StsEvent *event, const Change *change) {
  static const char letters[] = {[RUNNABLE] = 'R', [SLEEPING] = 'S', [UNINTERRUPTIBLE] = 'D',
                                 [STOPPED] = 'T',  [DEAD] = 'X',     [DESTROYED] = 'X'};

  sts_task_state_parse(&letters[change->state], 1, &event->context_switch.state);
  event->context_switch.from_name = change->name;
  event->context_switch.from_priority = change->priority;
  event->wait_reason = change->state == RUNNABLE ? STS_REASON_PREEMPTED : STS_REASON_NONE;
}

/* One thread's leaving and the next one's coming at the same time are one switch. It moves to the end, behind
 * what has happened to the next thread since. NULL if there is none that can move. */
static StsEvent *continue_switch(StsTaskStates *self, const Core *core, const Change *change) {
  if (core->tid != 0 || core->last_switch == 0)
    return NULL;
  StsEvent left = *get_event(self, core->last_switch);
  if (left.time != change->time || left.tid <= 0 || left.tid == change->tid ||
      get_thread(self, left.tid)->last_event != core->last_switch)
    return NULL;
  get_event(self, core->last_switch)->time = STS_NO_TIME;
  StsEvent *event = add_event(self, STS_EVENT_SWITCH, change);
  *event = left;
  Thread *thread = get_thread(self, left.tid);
  thread->last_event = self->events->len;
  if (thread->unexplained_switch != 0)
    thread->unexplained_switch = self->events->len;
  return event;
}

/* The holder's own change can follow. */
static StsEvent *take_core(StsTaskStates *self, guint16 core_index, const Change *change) {
  Core *core = get_core(self, core_index);
  StsEvent *event = add_switch(self, change, core_index, core->last_switch != 0 ? core->tid : STS_NO_TID, 0);

  if (core->tid != 0) {
    Thread *holder = get_thread(self, core->tid);
    event->context_switch.state = STS_TASK_STATE_UNKNOWN;
    event->context_switch.from_priority = holder->priority;
    *holder = (Thread){.last_event = self->events->len, .unexplained_switch = self->events->len};
  }
  *core = (Core){0, self->events->len};
  return event;
}

static void run(StsTaskStates *self, const Change *change) {
  const Core *core = get_core(self, change->core);
  Thread thread = *get_thread(self, change->tid);

  if (core->last_switch != 0 && core->tid == change->tid)
    return;
  if (thread.state == RUNNING && change->tid != 0)
    take_core(self, thread.core, change);
  StsEvent *event = continue_switch(self, core, change);
  if (!event)
    event = take_core(self, change->core, change);
  event->context_switch.to_tid = change->tid;
  event->context_switch.to_name = change->name;
  event->context_switch.to_priority = change->priority;
  *get_core(self, change->core) = (Core){change->tid, self->events->len};
  *get_thread(self, change->tid) = (Thread){RUNNING, change->core, change->priority, self->events->len};
}

static void stop_running(StsTaskStates *self, const Change *change) {
  Thread thread = *get_thread(self, change->tid);
  StsEvent *unexplained = thread.unexplained_switch != 0 ? get_event(self, thread.unexplained_switch) : NULL;
  gboolean waits = change->state >= SLEEPING && change->state <= STOPPED;

  if (thread.state == RUNNING)
    explain_switch(take_core(self, thread.core, change), change);
  else if (unexplained && (unexplained->time == change->time || waits))
    explain_switch(unexplained, change);
  else if (change->state >= DEAD && thread.state < DEAD)
    add_event(self, STS_EVENT_EXIT, change)->tid = change->tid;
  else if (change->state == RUNNABLE && thread.state != RUNNABLE)
    add_task_event(self, STS_EVENT_WAKING, change);
  else if (waits && thread.state < RUNNING) /* it ran unrecorded */
    explain_switch(add_switch(self, change, STS_NO_CORE, change->tid, STS_NO_TID), change);
}

static void create(StsTaskStates *self, const Change *change) {
  const Thread *earlier = get_thread(self, change->tid);

  if (earlier->state == RUNNING)
    take_core(self, earlier->core, change);
  add_task_event(self, STS_EVENT_FORK, change);
}

static void apply(StsTaskStates *self, const Change *change) {
  if (change->state == RUNNING)
    run(self, change);
  else if (change->tid == 0)
    return;
  else if (change->state == RENAMED)
    add_task_event(self, STS_EVENT_RENAME, change);
  else if (change->state == CREATED)
    create(self, change);
  else
    stop_running(self, change);

  Thread *thread = get_thread(self, change->tid);
  if (change->state != RUNNING && change->state != RENAMED)
    *thread = (Thread){change->state, .last_event = thread->last_event};
}

static int compare_changes(gconstpointer left, gconstpointer right) {
  StsTime a = ((const Change *)left)->time, b = ((const Change *)right)->time;

  return (a > b) - (a < b);
}

GArray *sts_task_states_finish(StsTaskStates *self) {
  guint n_kept = 0;

  self->events = g_array_new(FALSE, FALSE, sizeof(StsEvent));
  g_array_sort(self->changes, compare_changes);
  for (guint i = 0; i < self->changes->len; i++)
    apply(self, &g_array_index(self->changes, Change, i));
  for (guint number = 1; number <= self->events->len; number++)
    if (get_event(self, number)->time != STS_NO_TIME)
      *get_event(self, ++n_kept) = *get_event(self, number);
  return g_array_set_size(g_steal_pointer(&self->events), n_kept);
}
