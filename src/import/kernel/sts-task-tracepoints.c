/* The scheduler's events, interrupts and markers. */
#include "../text/sts-tracepoint-text.h"
#include "sts-tracepoint.h"

static inline StsStringId intern(const StsSlots *slots, int slot, const StsTracedSystem *system) {
  return sts_text_intern(sts_slots_text(slots, slot), system->strings);
}

static gboolean build_switch(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                             StsEvent *event) {
  enum { FROM, TO, STATE, FROM_NAME, TO_NAME, FROM_PRIORITY, TO_PRIORITY };
  gint32 from = (gint32)sts_slots_number(slots, FROM), to = (gint32)sts_slots_number(slots, TO);

  event->context_switch = (StsSwitchEvent){
      .from_tid = from,
      .to_tid = to,
      .from_name = from ? intern(slots, FROM_NAME, system) : STS_NO_STRING,
      .to_name = to ? intern(slots, TO_NAME, system) : STS_NO_STRING,
      .from_priority = sts_priority_from_number((gint32)sts_slots_number(slots, FROM_PRIORITY)),
      .to_priority = sts_priority_from_number((gint32)sts_slots_number(slots, TO_PRIORITY)),
      .state = (guint32)sts_slots_number(slots, STATE),
  };
  return from >= 0 && to >= 0;
}

/* The first slots of every event that is about another thread. */
enum { TASK_ID, TASK_NAME, N_TASK_SLOTS };

static gboolean build_task(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                           StsEvent *event) {
  event->task = (StsTaskEvent){.tid = (gint32)sts_slots_number(slots, TASK_ID),
                               .pid = STS_NO_PID,
                               .name = intern(slots, TASK_NAME, system),
                               .priority = STS_NO_PRIORITY};
  /* Some kernels leave out whose name changed. Its next switch tells. */
  if (!sts_slots_has(slots, TASK_ID))
    event->type = STS_EVENT_OTHER;
  return event->task.tid >= 0;
}

static gboolean build_wake(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                           StsEvent *event) {
  enum { PRIORITY = N_TASK_SLOTS, SUCCESS };

  if (!build_task(self, slots, system, event))
    return FALSE;
  if (sts_slots_has(slots, PRIORITY))
    event->task.priority = sts_priority_from_number((gint32)sts_slots_number(slots, PRIORITY));
  /* Old kernels also report attempts on a thread that was awake. */
  if (sts_slots_has(slots, SUCCESS) && sts_slots_number(slots, SUCCESS) == 0)
    event->type = STS_EVENT_OTHER;
  return TRUE;
}

static gboolean build_new_task(const StsTracepoint *self, const StsSlots *slots,
                               const StsTracedSystem *system, StsEvent *event) {
  enum { CLONE_FLAGS = N_TASK_SLOTS };

  if (!build_task(self, slots, system, event))
    return FALSE;
  event->task.joins_process = (sts_slots_number(slots, CLONE_FLAGS) & STS_LINUX_CLONE_THREAD) != 0;
  if (!event->task.joins_process)
    event->task.pid = event->task.tid;
  return TRUE;
}

static gboolean build_exec(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                           StsEvent *event) {
  StsText path = sts_slots_text(slots, 0);
  const char *slash = sts_text_find_last(path, '/');
  StsStringId program = sts_text_intern((StsText){slash ? slash + 1 : path.at, path.end}, system->strings);

  event->task =
      (StsTaskEvent){.tid = event->tid, .pid = STS_NO_PID, .name = program, .priority = STS_NO_PRIORITY};
  return TRUE;
}

static gboolean build_print(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                            StsEvent *event) {
  StsText text = sts_slots_text(slots, 0);

  while (text.end > text.at && g_ascii_isspace(text.end[-1]))
    text.end--;
  return sts_parse_marker(text, system->strings, event);
}

/* Android's display and GPU drivers have events that print as if they were written to trace_marker. */
static gboolean build_driver_marker(const StsTracepoint *self, const StsSlots *slots,
                                    const StsTracedSystem *system, StsEvent *event) {
  enum { PID, NAME, LETTER, BEGINS, VALUE };
  StsText name = sts_slots_text(slots, NAME);
  char letter = (char)sts_slots_number(slots, LETTER);

  if (!g_ascii_isupper(letter) && !sts_slots_has(slots, BEGINS)) {
    event->type = STS_EVENT_OTHER;
    return TRUE;
  }
  if (!g_ascii_isupper(letter))
    letter = sts_slots_number(slots, BEGINS) ? 'B' : 'E';
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%c|%d|", letter, (gint32)sts_slots_number(slots, PID));
  g_string_append_len(text, name.at, (gssize)sts_text_length(name));
  if (letter == 'C')
    g_string_append_printf(text, "|%" G_GINT64_FORMAT, (gint64)sts_slots_number(slots, VALUE));
  return sts_parse_marker((StsText){text->str, text->str + text->len}, system->strings, event);
}

#define WAKE build_wake, {"pid", "comm", "prio", "success"}, 1

const StsTracepoint sts_task_tracepoints[] = {
    {"sched_switch",
     STS_EVENT_SWITCH,
     build_switch,
     {"prev_pid", "next_pid", "prev_state", "prev_comm", "next_comm", "prev_prio", "next_prio"},
     3},
    {"sched_waking", STS_EVENT_WAKING, WAKE},
    {"sched_wakeup", STS_EVENT_WAKEUP, WAKE},
    {"sched_wakeup_new", STS_EVENT_WAKEUP_NEW, WAKE},
    {"sched_process_fork", STS_EVENT_FORK, build_task, {"child_pid", "child_comm"}, 1},
    {"task_newtask", STS_EVENT_FORK, build_new_task, {"pid", "comm", "clone_flags"}, 3},
    {"task_rename", STS_EVENT_RENAME, build_task, {"pid", "newcomm"}},
    {"sched_process_exec", STS_EVENT_EXEC, build_exec, {"filename"}, 1},
    {"irq_handler_entry", STS_EVENT_INTERRUPT_ENTER},
    {"irq_handler_exit", STS_EVENT_INTERRUPT_EXIT},
    {"softirq_entry", STS_EVENT_INTERRUPT_ENTER},
    {"softirq_exit", STS_EVENT_INTERRUPT_EXIT},
    {"print", STS_EVENT_MARKER, build_print, {"buf"}, 1},
    {"tracing_mark_write",
     STS_EVENT_MARKER,
     build_driver_marker,
     {"pid", "name|trace_name", "type|trace_type", "trace_begin|start", "value"}},
    {0},
};
