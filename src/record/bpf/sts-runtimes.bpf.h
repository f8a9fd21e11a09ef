/* The two moments at which a runtime's own tables are read. With @is_current the thread is the running one;
 * without it, the program must be one that may sleep. */
#pragma once

#include "sts-cpython-frames.bpf.h"
#include "sts-cpython-locks.bpf.h"
#include "sts-go.bpf.h"

static __always_inline ReadThread *get_runtime_room(bool is_current) {
  return bpf_map_lookup_elem(&runtime_rooms, &(__u32){!is_current});
}

static __always_inline void read_runtime_frames(Scratch *scratch, struct task_struct *task, bool is_current) {
  Reading reading = {get_runtime_room(is_current), task, !is_current};

  if (!reading.room)
    return;
  StsRuntimeKind runtime =
      begin_reading(reading.room, scratch, is_current ? bpf_get_current_task() : (__u64)task, is_current);
  if (runtime == STS_RUNTIME_CPYTHON)
    take_python_frames(&reading, scratch);
  else if (runtime == STS_RUNTIME_GO)
    take_goroutine(&reading, scratch);
  else
    return;
  end_reading(reading.room);
}

static __always_inline void read_runtime_lock(Scratch *scratch, struct task_struct *task, bool is_current) {
  Reading reading = {get_runtime_room(is_current), task, !is_current};

  if (!reading.room || begin_reading(reading.room, scratch, is_current ? bpf_get_current_task() : (__u64)task,
                                     is_current) != STS_RUNTIME_CPYTHON)
    return;
  inquire_python_lock(&reading, &scratch->wait);
  end_reading(reading.room);
}

/* These two are global, so that the verifier checks each once. */
__noinline int read_own_runtime_frames(Scratch *scratch) {
  if (scratch)
    read_runtime_frames(scratch, NULL, true);
  return 0;
}

__noinline int read_own_runtime_lock(Scratch *scratch) {
  if (scratch)
    read_runtime_lock(scratch, NULL, true);
  return 0;
}

static __noinline int read_other_runtime_frames(Scratch *scratch, struct task_struct *task) {
  read_runtime_frames(scratch, task, false);
  return 0;
}

static __noinline int read_other_runtime_lock(Scratch *scratch, struct task_struct *task) {
  read_runtime_lock(scratch, task, false);
  return 0;
}

/* Wherever @task's user stack is taken. @scratch holds its StsSchedRecord, with the registers, which must go
 * out after what this sends. */
static __always_inline void take_runtime_frames(Scratch *scratch, struct task_struct *task, bool is_current) {
  if (has_runtimes && is_current)
    read_own_runtime_frames(scratch);
  else if (has_runtimes && !is_current)
    read_other_runtime_frames(scratch, task);
}

/* As a wait on a futex begins. @scratch holds its StsWaitRecord. */
static __always_inline void inquire_runtime_lock(Scratch *scratch, struct task_struct *task,
                                                 bool is_current) {
  if (has_runtimes && is_current)
    read_own_runtime_lock(scratch);
  else if (has_runtimes && !is_current)
    read_other_runtime_lock(scratch, task);
}
