#include "sts-etl-switches.h"

#include "sts-task-state.h"

/* The kernel's states of a thread. */
enum {
  READY = 1,
  RUNNING,
  STANDBY,
  TERMINATED,
  WAITING,
  TRANSITION,
  DEFERRED_READY,
  GATE_WAIT,
  AWAITING_SWAP
};

enum { NO_PRIORITY = G_MININT8, NO_REASON = G_MAXUINT8, N_CODES = 64 };

/* How a switch's payload begins. Until it is linked, a batched one has its code for a reason. */
typedef struct {
  gint32 to, from;
  gint8 to_priority, from_priority;
  guint8 unused[2];
  guint8 reason, mode, state, ideal_core;
} Switch;

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN && sizeof(Switch) == 16);

struct _StsEtlSwitches {
  StsEtlLog *log;
  StsEtlTasks *tasks;
  StsEtlStacks *stacks;
  gint32 running[STS_MAX_CORES]; /* each core's thread, or STS_NO_TID */
  guint stop;                    /* the position at which the kernel's session has ended, or G_MAXUINT */
  guint n_cores;                 /* up to the last that has switches */
};

static guint bits(guint64 packet, guint first, guint count) {
  return packet >> first & ((1U << count) - 1);
}

/* A packet tells only of the thread that leaves. Returns the ticks since the packet before. */
static guint read_packet(StsBinary *packets, const guint8 *tids, const guint8 *priorities, Switch *change) {
  enum { IDLE_SHORT, IDLE, LITE, FULL };
  static const guint8 sizes[] = {[IDLE_SHORT] = 2, [IDLE] = 4, [LITE] = 4, [FULL] = 8};
  guint form = *packets->at & 3;
  guint64 packet = sts_binary_number(packets, sizes[form]);
  gsize index = bits(packet, form == LITE ? 2 : 32, 4);

  *change = (Switch){STS_NO_TID, 0, NO_PRIORITY, 0};
  if (form == LITE || form == FULL) {
    guint priority = form == LITE ? priorities[index] + bits(packet, 6, 3) : bits(packet, 42, 5);
    change->from = (gint32)sts_binary_load(tids + 4 * index, 4, FALSE);
    change->from_priority = (gint8)priority;
    change->reason = bits(packet, form == LITE ? 9 : 36, 6);
  }
  return form == LITE ? bits(packet, 15, 17) : bits(packet, 2, 30);
}

gboolean sts_etl_add_switch_batch(StsEtlLog *log, const StsEtlRecord *header, StsBinary payload) {
  enum { TABLE_SIZE = 16 };
  guint64 ticks = sts_binary_number(&payload, 8);
  const guint8 *tids = sts_binary_take(&payload, TABLE_SIZE * sizeof(guint32)).at;
  const guint8 *priorities = sts_binary_take(&payload, TABLE_SIZE).at;
  StsEtlRecord record = *header;
  Switch change;

  record.kind = STS_ETL_BATCHED_SWITCH;
  record.size = sizeof change;
  while (sts_binary_left(&payload) > 0) {
    ticks += read_packet(&payload, tids, priorities, &change);
    record.time = sts_etl_file_time(sts_etl_log_file(log, header->file), ticks);
    if (payload.failed || record.time == STS_NO_TIME)
      return FALSE;
    sts_etl_log_add(log, &record, &change);
  }
  return !payload.failed;
}

StsEtlSwitches *sts_etl_switches_new(StsEtlLog *log, StsEtlTasks *tasks, StsEtlStacks *stacks) {
  StsEtlSwitches *self = g_new(StsEtlSwitches, 1);

  *self = (StsEtlSwitches){log, tasks, stacks, .stop = G_MAXUINT};
  for (guint core = 0; core < STS_MAX_CORES; core++)
    self->running[core] = STS_NO_TID;
  return self;
}

void sts_etl_switches_free(StsEtlSwitches *self) {
  g_free(self);
}

/* NULL if the record is no whole switch. */
static Switch *switch_of(const StsEtlRecord *record) {
  gboolean is_switch = record->kind == STS_ETL_SWITCH || record->kind == STS_ETL_BATCHED_SWITCH;

  return is_switch && record->size >= sizeof(Switch) ? (Switch *)record->data : NULL;
}

/* How many of the codes would be rare reasons, or states in which no thread leaves a core. */
static guint64 count_oddities(const guint64 *n_uses, guint fewest, guint n_reasons) {
  guint64 count = 0;

  for (guint code = fewest; code < N_CODES; code++) {
    guint state = code - n_reasons;
    if (code < n_reasons || !((state >= READY && state <= TERMINATED) || state == DEFERRED_READY))
      count += n_uses[code];
  }
  return count;
}

/* A batch's code is a wait reason, or else a state plus the number of reasons that this Windows has. For
 * builds between those whose number is known, the codes decide. */
static guint count_reasons(guint build, const guint64 *n_uses) {
  static const struct {
    guint32 last_build;
    guint8 fewest, most;
  } releases[] = {{7601, 37, 37},  {14393, 39, 39}, {19040, 39, 40},      {19045, 40, 40},
                  {21999, 40, 42}, {22631, 42, 42}, {G_MAXUINT32, 42, 46}};
  gsize i = 0;

  while (build > releases[i].last_build)
    i++;
  guint fewest = releases[i].fewest, best = fewest;
  for (guint count = fewest + 1; count <= releases[i].most; count++)
    if (count_oddities(n_uses, fewest, count) < count_oddities(n_uses, fewest, best))
      best = count;
  return best;
}

static void decode_batched_switches(StsEtlLog *log, guint build, const guint64 *n_uses) {
  guint n_reasons = count_reasons(build, n_uses);

  for (guint i = 0; i < log->records->len; i++) {
    const StsEtlRecord *record = sts_etl_log_get(log, i);
    if (record->kind != STS_ETL_BATCHED_SWITCH)
      continue;
    Switch *change = switch_of(record);
    change->state = change->reason < n_reasons ? WAITING : change->reason - n_reasons;
    if (change->reason >= n_reasons)
      change->reason = NO_REASON;
  }
}

static gboolean is_from_kernel(const StsEtlRecord *record) {
  return record->kind <= STS_ETL_THREAD_NAME ||
         (record->kind >= STS_ETL_SWITCH && record->kind <= STS_ETL_IMAGE_ALIVE);
}

/* Going backward, it leaves in @running who had each core at first. */
void sts_etl_switches_link(StsEtlSwitches *self) {
  StsEtlLog *log = self->log;
  guint64 n_uses[N_CODES] = {0};
  const StsEtlRecord *batched = NULL;
  guint last_of_kernel = 0;

  for (guint i = log->records->len; i-- > 0;) {
    const StsEtlRecord *record = sts_etl_log_get(log, i);
    Switch *change = switch_of(record);

    sts_etl_log_prefetch(log, i - STS_ETL_LOOK_AHEAD);
    if (is_from_kernel(record))
      last_of_kernel = MAX(last_of_kernel, i);
    if (record->kind == STS_ETL_THREAD_AT_END)
      self->stop = last_of_kernel;
    else if (record->kind == STS_ETL_LOSS && sts_etl_log_file(log, record->file)->has_switches)
      self->running[record->core] = STS_NO_TID;
    if (!change)
      continue;
    if (record->kind == STS_ETL_BATCHED_SWITCH) {
      change->to = self->running[record->core];
      n_uses[change->reason]++;
      batched = record;
    }
    self->running[record->core] = change->from;
    self->n_cores = MAX(self->n_cores, record->core + 1U);
  }
  if (batched)
    decode_batched_switches(log, sts_etl_log_file(log, batched->file)->build, n_uses);
}

/* Returns its thread, and in @address its instruction. */
static gint32 read_sample(const StsEtlRecord *record, StsBinary *payload, guint64 *address) {
  *address = sts_etl_take_pointer(payload, record);
  return (gint32)sts_binary_number(payload, 4);
}

void sts_etl_switches_survey(StsEtlSwitches *self, const StsEtlRecord *record) {
  const Switch *change = switch_of(record);
  StsBinary payload = sts_etl_payload(record);
  guint64 address;

  if (change) {
    sts_etl_tasks_see(self->tasks, change->from, STS_NO_PID);
    sts_etl_tasks_see(self->tasks, change->to, STS_NO_PID);
    if (change->state == TERMINATED && change->from != change->to)
      sts_etl_tasks_bury(self->tasks, change->from);
  } else if (record->kind == STS_ETL_SAMPLE) {
    sts_etl_tasks_see(self->tasks, read_sample(record, &payload, &address), STS_NO_PID);
  } else if (record->kind == STS_ETL_SWITCH) {
    self->log->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
  }
}

/* A thread that stays runnable can have the reason of its last wait. */
static StsWaitReason find_reason(const Switch *change, gboolean is_runnable) {
  enum { QUANTUM_END = 30, YIELD_EXECUTION = 33, DEFERRED_PREEMPT = 38 };
  guint reason = change->reason;

  if (is_runnable && (reason < QUANTUM_END || reason > YIELD_EXECUTION) && reason != DEFERRED_PREEMPT)
    return STS_REASON_PREEMPTED;
  return reason < STS_N_REASONS - STS_REASON_WINDOWS ? STS_REASON_WINDOWS + reason : STS_REASON_KERNEL_WAIT;
}

static void push_switch(StsEtlSwitches *self, const StsEtlRecord *record, const Switch *change) {
  enum { TASK_RUNNABLE, TASK_SLEEPING }; /* as sts-task-state.h reads them */
  gboolean is_dead = change->state == TERMINATED && change->from > 0 && change->from != change->to;
  gboolean waits = change->from > 0 &&
                   (change->state == WAITING || change->state == GATE_WAIT || change->state == AWAITING_SWAP);
  StsEvent event = sts_etl_event_at(STS_EVENT_WAIT_STACK, record->time);

  event.tid = change->to;
  event.stack = change->to > 0 ? sts_etl_stacks_find(self->stacks, record, change->to) : STS_NO_STACK;
  if (event.stack != STS_NO_STACK)
    sts_importer_push(self->log->importer, &event);

  event = sts_etl_event_at(STS_EVENT_SWITCH, record->time);
  event.tid = change->from;
  event.core = record->core;
  event.wait_reason = is_dead ? STS_REASON_EXIT : find_reason(change, !waits);
  event.context_switch = (StsSwitchEvent){
      .from_tid = change->from,
      .to_tid = change->to,
      .from_priority = change->from_priority,
      .to_priority = (gint16)(change->to_priority == NO_PRIORITY ? STS_NO_PRIORITY : change->to_priority),
      .state = is_dead ? STS_TASK_STATE_DEAD
               : waits ? TASK_SLEEPING
                       : TASK_RUNNABLE,
  };
  sts_importer_push(self->log->importer, &event);
  self->running[record->core] = change->to;
}

static gint32 if_alive(const StsEtlSwitches *self, gint32 tid) {
  return tid == 0 || sts_etl_tasks_find(self->tasks, tid) ? tid : STS_NO_TID;
}

static void push_ready(StsEtlSwitches *self, const StsEtlRecord *record) {
  enum { FROM_DPC = 1, N_ADJUST_REASONS = 3 };
  StsBinary payload = sts_etl_payload(record);
  gint32 tid = (gint32)sts_binary_number(&payload, 4);
  guint reason = sts_binary_number(&payload, 1);
  gint8 increment = (gint8)sts_binary_number(&payload, 1);
  guint flags = sts_binary_number(&payload, 1);
  gint32 readier = record->tid >= 0 ? record->tid : self->running[record->core];
  StsEvent event = sts_etl_event_at(STS_EVENT_WAKING, record->time);

  if (!sts_etl_log_check(self->log, &payload))
    return;
  event.tid = if_alive(self, readier);
  event.core = record->core;
  event.context = flags & FROM_DPC ? STS_CONTEXT_INTERRUPT : STS_CONTEXT_THREAD;
  event.stack = sts_etl_stacks_find(self->stacks, record, readier);
  event.task = (StsTaskEvent){
      .tid = if_alive(self, tid),
      .pid = STS_NO_PID,
      .priority = STS_NO_PRIORITY,
      .adjustment = reason < N_ADJUST_REASONS ? STS_ADJUSTMENT_NONE + reason : STS_ADJUSTMENT_UNKNOWN,
      .increment = increment,
  };
  sts_importer_push(self->log->importer, &event);
}

static void push_sample(StsEtlSwitches *self, const StsEtlRecord *record) {
  StsBinary payload = sts_etl_payload(record);
  StsEvent event = sts_etl_event_at(STS_EVENT_SAMPLE, record->time);
  guint64 address;

  event.tid = read_sample(record, &payload, &address);
  if (!sts_etl_log_check(self->log, &payload))
    return;
  event.core = record->core;
  event.stack = sts_etl_stacks_find(self->stacks, record, event.tid);
  if (event.stack == STS_NO_STACK)
    event.stack = sts_etl_stacks_of_address(self->stacks, record, event.tid, address);
  sts_importer_push(self->log->importer, &event);
}

static void push_on_core(StsEtlSwitches *self, StsEventType type, StsTime time, guint16 core) {
  StsEvent event = sts_etl_event_at(type, time);

  event.tid = if_alive(self, self->running[core]);
  event.core = core;
  sts_importer_push(self->log->importer, &event);
}

void sts_etl_switches_replay(StsEtlSwitches *self, const StsEtlRecord *record) {
  const Switch *change = switch_of(record);

  if (change) {
    push_switch(self, record, change);
  } else if (record->kind == STS_ETL_READY) {
    push_ready(self, record);
  } else if (record->kind == STS_ETL_SAMPLE) {
    push_sample(self, record);
  } else if (record->kind == STS_ETL_LOSS && sts_etl_log_file(self->log, record->file)->has_switches) {
    self->running[record->core] = STS_NO_TID;
    push_on_core(self, STS_EVENT_LOST, record->time, record->core);
  }
}

void sts_etl_switches_follow(StsEtlSwitches *self) {
  if (self->log->position != self->stop)
    return;
  for (guint core = 0; core < self->n_cores; core++)
    push_on_core(self, STS_EVENT_OTHER, sts_etl_log_get(self->log, self->stop)->time, core);
}

void sts_etl_switches_finish(StsEtlSwitches *self) {
  if (self->stop == G_MAXUINT || sts_etl_log_get(self->log, self->stop)->time == self->log->range.end)
    return;
  for (guint core = 0; core < self->n_cores; core++)
    push_on_core(self, STS_EVENT_LOST, self->log->range.end, core);
}
