/* Switches, wake-ups and interrupts. */
#include "sts-interrupt-names.h"
#include "sts-interrupt-time.h"
#include "sts-task-state.h"
#include "sts-tracepoint.h"

enum { MAX_NAME_LENGTH = 256 };

typedef struct {
  StsText name;
  gint32 tid, priority;
} Task;

/* Nearly every thread has the default one. */
static inline gboolean scan_priority(StsText *text, gint32 *priority) {
  StsText rest = *text;

  if (!sts_scan_literal(&rest, "120") || (!sts_text_is_empty(rest) && sts_is_digit(*rest.at)))
    return sts_scan_int(text, priority);
  *text = rest;
  *priority = 120;
  return TRUE;
}

/* "NAME<tid_key>12<priority_key>120". A name can hold anything, even text that looks like the next field, so
 * every place where it could end is tried until all that follows fits. */
static inline gboolean scan_task(StsText *text, const char *tid_key, const char *priority_key, Task *task) {
  /* A name seldom holds the key's last byte, as it may its first. */
  gsize lead = strlen(tid_key) - 1, length = sts_text_length(*text);
  StsText marks = {text->at + MIN(length, lead), text->at + MIN(length, MAX_NAME_LENGTH + lead)};

  for (const char *mark; (mark = sts_text_find_near(marks, tid_key[lead])) < marks.end; marks.at = mark + 1) {
    const char *end = mark - lead;
    StsText rest = {end, text->end};
    if (sts_scan_literal(&rest, tid_key) && sts_scan_int(&rest, &task->tid) &&
        sts_scan_literal(&rest, priority_key) && scan_priority(&rest, &task->priority)) {
      task->name = (StsText){text->at, end};
      *text = rest;
      return TRUE;
    }
  }
  return FALSE;
}

/* "NAME:12 [120]", as libtraceevent's plugin prints it. */
static gboolean scan_short_task(StsText *text, Task *task) {
  return scan_task(text, ":", " [", task) && sts_scan_char(text, ']');
}

static gboolean scan_state(StsText *text, guint32 *state) {
  StsText word = {text->at, text->at + !sts_text_is_empty(*text)};

  /* Nearly always it is one letter. */
  text->at = word.end;
  if (G_UNLIKELY(!sts_scan_literal(text, " ==> "))) {
    word.end = sts_scan_word(text).end;
    sts_scan_blanks(text);
    sts_scan_literal(text, "==> ");
  }
  return sts_task_state_parse(word.at, sts_text_length(word), state);
}

enum { FROM, TO, STATE, FROM_NAME, TO_NAME, FROM_PRIORITY, TO_PRIORITY };

static gboolean build_switch(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                             StsEvent *event) {
  gint32 from = (gint32)sts_slots_number(slots, FROM), to = (gint32)sts_slots_number(slots, TO);
  guint32 state = (guint32)sts_slots_number(slots, STATE);
  StsText from_name = sts_slots_text(slots, FROM_NAME);

  event->context_switch = (StsSwitchEvent){
      .from_tid = from,
      .to_tid = to,
      .from_name = from ? sts_text_intern_thread_name(from_name, from, system->strings) : STS_NO_STRING,
      .to_name = to ? sts_text_intern_thread_name(sts_slots_text(slots, TO_NAME), to, system->strings)
                    : STS_NO_STRING,
      .from_priority = sts_priority_from_number((gint32)sts_slots_number(slots, FROM_PRIORITY)),
      .to_priority = sts_priority_from_number((gint32)sts_slots_number(slots, TO_PRIORITY)),
      .state = sts_task_state_needs_name(state) ? sts_task_state_add_name(state, from_name) : state,
  };
  return from >= 0 && to >= 0;
}

STS_FLATTEN static gboolean read_plain_switch(const StsTracepoint *self, const StsPlainLayout *layout,
                                              const char *record, const StsTracedSystem *system,
                                              StsEvent *event) {
  StsSlots slots;

  sts_slots_load_plain(&slots, layout, record,
                       1 << FROM | 1 << TO | 1 << STATE | 1 << FROM_PRIORITY | 1 << TO_PRIORITY,
                       1 << FROM_NAME | 1 << TO_NAME);
  return build_switch(self, &slots, system, event);
}

STS_FLATTEN static gboolean read_switch(const StsTracepoint *self, StsText text,
                                        const StsTracedSystem *system, StsEvent *event) {
  Task from, to;
  guint32 state;
  StsSlots slots;

  if (sts_scan_literal(&text, "prev_comm=")) {
    if (G_UNLIKELY(!scan_task(&text, " prev_pid=", " prev_prio=", &from) ||
                   !sts_scan_literal(&text, " prev_state=") || !scan_state(&text, &state) ||
                   !sts_scan_literal(&text, "next_comm=") ||
                   !scan_task(&text, " next_pid=", " next_prio=", &to)))
      return FALSE;
  } else if (!scan_short_task(&text, &from) || !sts_scan_blanks(&text) || !scan_state(&text, &state) ||
             !scan_short_task(&text, &to)) {
    return FALSE;
  }
  slots.has_number = slots.has_text = 0;
  sts_slots_set_number(&slots, FROM, from.tid);
  sts_slots_set_number(&slots, TO, to.tid);
  sts_slots_set_number(&slots, STATE, state);
  sts_slots_set_text(&slots, FROM_NAME, sts_text_from_printed(from.name, system->strings));
  sts_slots_set_text(&slots, TO_NAME, sts_text_from_printed(to.name, system->strings));
  sts_slots_set_number(&slots, FROM_PRIORITY, from.priority);
  sts_slots_set_number(&slots, TO_PRIORITY, to.priority);
  return build_switch(self, &slots, system, event);
}

enum { WOKEN, WOKEN_NAME, WOKEN_PRIORITY, SUCCESS };

static gboolean build_wake(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                           StsEvent *event) {
  gint32 tid = (gint32)sts_slots_number(slots, WOKEN);

  event->task = (StsTaskEvent){
      .tid = tid,
      .pid = STS_NO_PID,
      .name = sts_text_intern_thread_name(sts_slots_text(slots, WOKEN_NAME), tid, system->strings),
      .priority = STS_NO_PRIORITY};
  if (sts_slots_has(slots, WOKEN_PRIORITY))
    event->task.priority = sts_priority_from_number((gint32)sts_slots_number(slots, WOKEN_PRIORITY));
  /* Old kernels also report attempts on a thread that was awake. */
  if (sts_slots_has(slots, SUCCESS) && sts_slots_number(slots, SUCCESS) == 0)
    event->type = STS_EVENT_OTHER;
  return event->task.tid >= 0;
}

STS_FLATTEN static gboolean read_plain_wake(const StsTracepoint *self, const StsPlainLayout *layout,
                                            const char *record, const StsTracedSystem *system,
                                            StsEvent *event) {
  StsSlots slots;

  sts_slots_load_plain(&slots, layout, record, 1 << WOKEN | 1 << WOKEN_PRIORITY | 1 << SUCCESS,
                       1 << WOKEN_NAME);
  return build_wake(self, &slots, system, event);
}

STS_FLATTEN static gboolean read_wake(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                                      StsEvent *event) {
  Task task;
  StsSlots slots = {0};
  gboolean is_keyed = sts_scan_literal(&text, "comm=");

  if (is_keyed ? scan_task(&text, " pid=", " prio=", &task) : scan_short_task(&text, &task))
    sts_slots_set_number(&slots, WOKEN_PRIORITY, task.priority);
  else if (!is_keyed || !scan_task(&text, " pid=", " target_cpu=", &task)) /* as real-time systems print it */
    return FALSE;
  sts_slots_set_number(&slots, WOKEN, task.tid);
  sts_slots_set_text(&slots, WOKEN_NAME, sts_text_from_printed(task.name, system->strings));
  if (sts_text_starts_with(text, " success=0"))
    sts_slots_set_number(&slots, SUCCESS, 0);
  return build_wake(self, &slots, system, event);
}

/* "name+0x2a4/0x5d0 [module]". Where symbols are hidden, an address stands there, with or without "0x". */
static StsText find_function(StsText caller) {
  enum { SHORTEST_ADDRESS = 8 };
  StsText word = sts_scan_word(&caller), name = sts_scan_until(&word, '+'), rest = name;
  guint64 address;
  gboolean is_address =
      sts_scan_hex(&rest, &address) &&
      (sts_is_digit(*name.at) || (sts_text_is_empty(rest) && sts_text_length(name) >= SHORTEST_ADDRESS));

  return is_address ? sts_text_of("") : name;
}

static gboolean build_blocked(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                              StsEvent *event) {
  enum { BLOCKED, IO_WAIT, CALLER };

  event->blocked = (StsBlockedEvent){
      .tid = (gint32)sts_slots_number(slots, BLOCKED),
      .in_iowait = sts_slots_number(slots, IO_WAIT) != 0,
      .caller = sts_slots_number(slots, CALLER),
  };
  if (slots->has_text >> CALLER & 1)
    event->blocked.function = sts_text_intern(find_function(slots->texts[CALLER]), system->strings);
  return event->blocked.tid >= 0;
}

static gboolean build_irq(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                          StsEvent *event) {
  event->interrupt = (StsInterruptEvent){sts_name_irq(system->strings, sts_slots_text(slots, 0))};
  return TRUE;
}

static gboolean build_softirq(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                              StsEvent *event) {
  guint64 vector = sts_slots_number(slots, 0);

  event->interrupt =
      (StsInterruptEvent){sts_name_softirq(system->strings, sts_slots_has(slots, 0) ? vector : G_MAXUINT64),
                          vector == STS_SOFTIRQ_NET_RX};
  return TRUE;
}

static gboolean build_vector(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                             StsEvent *event) {
  event->interrupt = (StsInterruptEvent){
      sts_strings_add_len(system->strings, self->name, strlen(self->name) - strlen("_entry"))};
  return TRUE;
}

static const StsEventClass irq = {build_irq, {"name"}};
static const StsEventClass softirq = {build_softirq, {"vec"}};
static const StsEventClass vector = {build_vector};
static const StsEventClass context_switch = {
    build_switch,
    {"prev_pid", "next_pid", "prev_state", "prev_comm", "next_comm", "prev_prio", "next_prio"},
    3,
    read_switch,
    .read_plain = read_plain_switch};
static const StsEventClass wake = {
    build_wake, {"pid", "comm", "prio", "success"}, 1, read_wake, .read_plain = read_plain_wake};
static const StsEventClass blocked = {build_blocked, {"pid", "io_wait|iowait", "caller"}, 2};

const StsTracepoint sts_sched_tracepoints[] = {
    {"sched_switch", STS_EVENT_SWITCH, &context_switch,
     "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio"},
    {"sched_waking", STS_EVENT_WAKING, &wake, "comm pid prio success"},
    {"sched_wakeup", STS_EVENT_WAKEUP, &wake, "comm pid prio success"},
    {"sched_wakeup_new", STS_EVENT_WAKEUP_NEW, &wake, "comm pid prio success"},
    {"sched_blocked_reason", STS_EVENT_BLOCKED_REASON, &blocked, "pid caller io_wait"},
    {"irq_handler_entry", STS_EVENT_INTERRUPT_ENTER, &irq, "- name"},
    {"irq_handler_exit", STS_EVENT_INTERRUPT_EXIT},
    {"softirq_entry", STS_EVENT_INTERRUPT_ENTER, &softirq, "vec"},
    {"softirq_exit", STS_EVENT_INTERRUPT_EXIT},
    {"ipi_entry", STS_EVENT_INTERRUPT_ENTER, &vector, "-"},
    {"ipi_exit", STS_EVENT_INTERRUPT_EXIT},
    {"local_timer_entry", STS_EVENT_INTERRUPT_ENTER, &vector, "-"},
    {"local_timer_exit", STS_EVENT_INTERRUPT_EXIT},
    {"reschedule_entry", STS_EVENT_INTERRUPT_ENTER, &vector},
    {"reschedule_exit", STS_EVENT_INTERRUPT_EXIT},
    {"call_function_entry", STS_EVENT_INTERRUPT_ENTER, &vector},
    {"call_function_exit", STS_EVENT_INTERRUPT_EXIT},
    {"call_function_single_entry", STS_EVENT_INTERRUPT_ENTER, &vector},
    {"call_function_single_exit", STS_EVENT_INTERRUPT_EXIT},
    {"irq_work_entry", STS_EVENT_INTERRUPT_ENTER, &vector},
    {"irq_work_exit", STS_EVENT_INTERRUPT_EXIT},
    {"x86_platform_ipi_entry", STS_EVENT_INTERRUPT_ENTER, &vector},
    {"x86_platform_ipi_exit", STS_EVENT_INTERRUPT_EXIT},
    {"thermal_apic_entry", STS_EVENT_INTERRUPT_ENTER, &vector},
    {"thermal_apic_exit", STS_EVENT_INTERRUPT_EXIT},
    {"threshold_apic_entry", STS_EVENT_INTERRUPT_ENTER, &vector},
    {"threshold_apic_exit", STS_EVENT_INTERRUPT_EXIT},
    {"deferred_error_apic_entry", STS_EVENT_INTERRUPT_ENTER, &vector},
    {"deferred_error_apic_exit", STS_EVENT_INTERRUPT_EXIT},
    {"error_apic_entry", STS_EVENT_INTERRUPT_ENTER, &vector},
    {"error_apic_exit", STS_EVENT_INTERRUPT_EXIT},
    {"spurious_apic_entry", STS_EVENT_INTERRUPT_ENTER, &vector},
    {"spurious_apic_exit", STS_EVENT_INTERRUPT_EXIT},
    {"hrtimer_expire_entry", STS_EVENT_INTERRUPT_ENTER, &vector, "-"},
    {"hrtimer_expire_exit", STS_EVENT_INTERRUPT_EXIT},
    {"timer_expire_entry", STS_EVENT_INTERRUPT_ENTER, &vector, "-"},
    {"timer_expire_exit", STS_EVENT_INTERRUPT_EXIT},
    /* Switches and wake-ups tell the same. */
    {"sched_migrate_task", STS_EVENT_OTHER},
    {"sched_stat_runtime", STS_EVENT_OTHER},
    {"sched_stat_wait", STS_EVENT_OTHER},
    {"sched_stat_sleep", STS_EVENT_OTHER},
    {"sched_stat_blocked", STS_EVENT_OTHER},
    {"sched_stat_iowait", STS_EVENT_OTHER},
    {"sched_wait_task", STS_EVENT_OTHER},
    {"sched_wake_idle_without_ipi", STS_EVENT_OTHER},
    {"softirq_raise", STS_EVENT_OTHER},
    {"ipi_raise", STS_EVENT_OTHER},
    {0},
};
