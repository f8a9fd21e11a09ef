/* The two moments at which a runtime's own tables are read. With @is_current, the thread's memory is that of
 * the running process; without it, the program must be one that may sleep. */
#pragma once

#include "sts-runtime-base.bpf.h"

/* Wherever @task's user stack is taken. @scratch holds its StsSchedRecord, with the registers, which must go
 * out after what this sends. The page of @scratch is overwritten. */
static __always_inline void take_runtime_frames(Scratch *scratch, struct task_struct *task, bool is_current) {
}

/* As a wait on a futex begins. @scratch holds its StsWaitRecord and the inquiry. */
static __always_inline void inquire_runtime_lock(Scratch *scratch, struct task_struct *task,
                                                 bool is_current) {
}
