#include "sts-process-tree.h"

#include <glib/gi18n.h>

#include "sts-rules.h"

enum { MAX_UNSEEN_ANCESTORS = 64 };

/* What a process's threads show. */
typedef struct {
  StsRange lifetime;
  StsTime execution;
  gboolean has_stacks, is_kernel;
} Life;

static gboolean has_own_stacks(const StsThread *thread) {
  for (guint32 row = 0; thread->runs.stack && row < thread->runs.table.n_rows; row++)
    if (thread->runs.stack[row] != STS_NO_STACK)
      return TRUE;
  return thread->samples.table.n_rows > 0;
}

static Life *survey(const StsCapture *capture) {
  Life *lives = g_new0(Life, capture->processes->len + 1);

  for (guint32 i = 0; i < capture->processes->len; i++)
    lives[i].lifetime = (StsRange){capture->range.end, capture->range.start};
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    Life *life = &lives[MIN(thread->process, capture->processes->len)];

    life->lifetime = (StsRange){MIN(life->lifetime.start, thread->lifetime.start),
                                MAX(life->lifetime.end, thread->lifetime.end)};
    life->execution += sts_thread_sum(thread, STS_ALL_TIME).execution;
    life->has_stacks = life->has_stacks || has_own_stacks(thread);
    life->is_kernel |= thread->kind == STS_KIND_KERNEL;
  }
  return lives;
}

/* A shell that computes is a program like any other. */
static gboolean is_wrapper(const StsProcess *process, const Life *life) {
  gboolean works =
      life->execution > 100 * STS_MILLISECOND && life->execution > sts_range_length(life->lifetime) / 4;

  return !works && sts_patterns_match(sts_rules_get()->wrapper_programs, process->name) != STS_NO_RULE;
}

/* A tracer that began within the capture has not made it. */
static gboolean is_recorder(const StsCapture *capture, guint32 process, const Life *lives) {
  return process != capture->target && lives[process].lifetime.start <= capture->range.start &&
         sts_patterns_match(sts_rules_get()->tracers, sts_capture_process(capture, process)->name) !=
             STS_NO_RULE;
}

/* A thread whose process is not recorded stands for that of its creator. */
static void link_by_births(StsCapture *capture) {
  g_autofree guint32 *owners = g_new(guint32, capture->threads->len + 1);

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    guint32 parent = !sts_is_thread(thread->creator) ? STS_NO_PROCESS
                     : thread->creator < id          ? owners[thread->creator]
                                                     : sts_capture_thread(capture, thread->creator)->process;

    owners[id] = thread->process != STS_NO_PROCESS ? thread->process : parent;
    if (owners[id] != parent && sts_capture_process(capture, owners[id])->parent == STS_NO_PROCESS)
      sts_capture_process(capture, owners[id])->parent = parent;
  }
}

/* A table means the last process with an id. An ancestor that slept throughout is in the table alone. */
static void link_by_table(StsCapture *capture, const StsIdMap *parent_pids, const Life *lives) {
  g_auto(StsIdMap) latest = {0};

  for (guint32 i = 0; i < capture->processes->len; i++)
    sts_id_map_set(&latest, sts_capture_process(capture, i)->pid, i);
  for (guint32 i = 0; i < capture->processes->len; i++) {
    StsProcess *process = sts_capture_process(capture, i);
    guint32 pid = process->pid, parent = STS_NO_ID;

    if (process->parent != STS_NO_PROCESS || sts_id_map_get(&latest, process->pid) != i)
      continue;
    for (guint step = 0; step < MAX_UNSEEN_ANCESTORS && parent == STS_NO_ID; step++) {
      pid = sts_id_map_get(parent_pids, pid);
      if (pid == STS_NO_ID || pid == 0)
        break;
      parent = sts_id_map_get(&latest, pid);
    }
    /* A younger process has only inherited the parent's id. */
    if (parent != STS_NO_ID && parent != i && lives[parent].lifetime.start <= lives[i].lifetime.start)
      process->parent = parent;
  }
}

/* Our recorder takes stacks only of the program, unless it was asked for everything: then it has the kernel's
 * or its own too. */
static void link_by_stacks(StsCapture *capture, const Life *lives) {
  guint32 n_processes = capture->processes->len;

  for (guint32 i = 0; i < n_processes; i++)
    if (lives[i].has_stacks && (lives[i].is_kernel || is_recorder(capture, i, lives)))
      return;
  for (guint32 i = 0; i < n_processes; i++) {
    if (!lives[i].has_stacks || sts_capture_process(capture, i)->parent != STS_NO_PROCESS)
      continue;
    /* A range that was saved after the target's end has lost it. */
    if (capture->target == STS_NO_PROCESS)
      capture->target = i;
    else if (i != capture->target)
      sts_capture_process(capture, i)->parent = capture->target;
  }
}

gboolean sts_processes_link(StsCapture *capture, const StsIdMap *parent_pids) {
  g_autofree Life *lives = survey(capture);
  guint32 target = capture->target;
  gboolean has_grown = FALSE;

  link_by_births(capture);
  if (parent_pids)
    link_by_table(capture, parent_pids, lives);
  else if (sts_capture_get_tracer(capture) == STS_TRACER_STALLSCOPE)
    link_by_stacks(capture, lives);
  for (guint32 i = 0; i < capture->processes->len; i++) {
    StsProcess *process = sts_capture_process(capture, i);

    process->is_wrapper = is_wrapper(process, &lives[i]);
    if (is_recorder(capture, i, lives))
      process->parent = STS_NO_PROCESS;
    has_grown |= process->parent != STS_NO_PROCESS;
  }
  return has_grown || capture->target != target;
}

static gboolean is_member(const StsProcess *process, const StsIdMap *parent_pids) {
  guint32 pid = sts_id_map_get(parent_pids, process->pid);

  for (guint step = 0; step < MAX_UNSEEN_ANCESTORS && process->parent == STS_NO_PROCESS &&
                       pid != STS_CGROUP_AS_PARENT && pid != STS_NO_ID;
       step++)
    pid = sts_id_map_get(parent_pids, pid);
  return pid == STS_CGROUP_AS_PARENT;
}

guint32 sts_processes_add_cgroup(StsCapture *capture, const StsIdMap *parent_pids, StsStringId path) {
  StsProcess cgroup = {STS_NO_PID,         sts_capture_string(capture, path),
                       STS_NO_THREAD,      STS_NO_PROCESS,
                       .is_wrapper = TRUE, .is_cgroup = TRUE};
  guint32 index = capture->processes->len;
  gboolean is_empty = TRUE;

  for (guint32 i = 0; i < index; i++) {
    if (is_member(sts_capture_process(capture, i), parent_pids)) {
      sts_capture_process(capture, i)->parent = index;
      is_empty = FALSE;
    }
  }
  if (is_empty)
    g_ptr_array_add(capture->warnings,
                    g_strdup(_("No process that you may trace was in the cgroup during this time.")));
  g_array_append_val(capture->processes, cgroup);
  return index;
}
