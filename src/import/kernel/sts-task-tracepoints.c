/* The births and names of threads. Their names and paths can hold text that looks like the next field. */
#include "sts-tracepoint.h"

enum { LINUX_CLONE_THREAD = 0x10000 };

enum { TID, NAME, CLONE_FLAGS };

static gboolean build_task(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                           StsEvent *event) {
  event->task = (StsTaskEvent){.tid = (gint32)sts_slots_number(slots, TID),
                               .pid = STS_NO_PID,
                               .name = sts_slots_intern(slots, NAME, system->strings),
                               .priority = STS_NO_PRIORITY};
  /* Some kernels leave out whose name changed, and it need not be the running thread's. Its next switch
   * tells. */
  if (!sts_slots_has(slots, TID))
    event->type = STS_EVENT_OTHER;
  return event->task.tid >= 0;
}

static gboolean build_new_task(const StsTracepoint *self, const StsSlots *slots,
                               const StsTracedSystem *system, StsEvent *event) {
  if (!build_task(self, slots, system, event))
    return FALSE;
  event->task.joins_process = (sts_slots_number(slots, CLONE_FLAGS) & LINUX_CLONE_THREAD) != 0;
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

/* Takes the text before the last @key, which is skipped. */
static gboolean scan_until_last(StsText *text, const char *key, const StsTracedSystem *system,
                                StsSlots *slots, int slot) {
  StsText rest = *text;

  if (!sts_scan_past(&rest, key))
    return FALSE;
  while (sts_scan_past(&rest, key))
    continue;
  sts_slots_set_text(slots, slot,
                     sts_text_from_printed((StsText){text->at, rest.at - strlen(key)}, system->strings));
  *text = rest;
  return TRUE;
}

static gboolean scan_tid(StsText *text, StsSlots *slots) {
  gint32 tid;

  if (!sts_scan_int(text, &tid))
    return FALSE;
  sts_slots_set_number(slots, TID, tid);
  return TRUE;
}

static gboolean read_fork(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                          StsEvent *event) {
  StsSlots slots = {0};

  return sts_scan_past(&text, " child_comm=") &&
         scan_until_last(&text, " child_pid=", system, &slots, NAME) && scan_tid(&text, &slots) &&
         build_task(self, &slots, system, event);
}

static gboolean read_new_task(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                              StsEvent *event) {
  StsSlots slots = {0};
  guint64 flags;

  if (!sts_scan_literal(&text, "pid=") || !scan_tid(&text, &slots) || !sts_scan_literal(&text, " comm=") ||
      !scan_until_last(&text, " clone_flags=", system, &slots, NAME) || !sts_scan_hex(&text, &flags))
    return FALSE;
  sts_slots_set_number(&slots, CLONE_FLAGS, flags);
  return build_new_task(self, &slots, system, event);
}

static gboolean read_rename(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                            StsEvent *event) {
  StsSlots slots = {0};

  if (sts_scan_literal(&text, "pid="))
    scan_tid(&text, &slots);
  return sts_scan_past(&text, " newcomm=") &&
         scan_until_last(&text, " oom_score_adj=", system, &slots, NAME) &&
         build_task(self, &slots, system, event);
}

static gboolean read_exec(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                          StsEvent *event) {
  StsSlots slots = {0};

  return sts_scan_literal(&text, "filename=") && scan_until_last(&text, " pid=", system, &slots, 0) &&
         build_exec(self, &slots, system, event);
}

static const StsEventClass forked = {build_task, {"child_pid", "child_comm"}, 1, read_fork};
static const StsEventClass new_task = {build_new_task, {"pid", "comm", "clone_flags"}, 3, read_new_task};
static const StsEventClass renamed = {build_task, {"pid", "newcomm"}, 0, read_rename};
static const StsEventClass executed = {build_exec, {"filename"}, 1, read_exec};

const StsTracepoint sts_task_tracepoints[] = {
    {"sched_process_fork", STS_EVENT_FORK, &forked, "- - child_comm child_pid"},
    {"task_newtask", STS_EVENT_FORK, &new_task, "pid comm clone_flags"},
    {"task_rename", STS_EVENT_RENAME, &renamed, "pid - newcomm"},
    {"sched_process_exec", STS_EVENT_EXEC, &executed, "filename"},
    {"sched_prepare_exec", STS_EVENT_OTHER},
    /* A thread ends with its last switch. */
    {"sched_process_exit", STS_EVENT_OTHER},
    {"sched_process_free", STS_EVENT_OTHER},
    {"sched_process_wait", STS_EVENT_OTHER},
    {0},
};
