/* The threads that are older than the recording, as they are found at its start. A stuck one never passes a
 * tracepoint, so an iterator visits each. It may sleep, and can therefore read another process's memory. */
#pragma once

#include "sts-found.h"
#include "sts-sched.bpf.h"

typedef struct {
  char lines[STS_FOUND_MAX_LINES][STS_STACK_LINE_SIZE];
} FoundStack;

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, FoundStack);
} found_stack SEC(".maps");

static __always_inline void copy_user_stack(struct task_struct *task, StsSchedRecord *record,
                                            FoundStack *stack) {
  if (!take_user_registers(task, record))
    return;
  __u64 address = STS_STACK_LINE(record->sp), top = find_stack_top(task, record->sp),
        end = find_lines_end(record->sp, top);
  for (__u32 i = 0; i < STS_FOUND_MAX_LINES && address < end; i++, address += STS_STACK_LINE_SIZE) {
    if (bpf_copy_from_user_task(stack->lines[i], STS_STACK_LINE_SIZE, (void *)address, task, 0) != 0)
      break;
    record->n_lines = i + 1;
  }
  if (address < top)
    record->stack_flags = STS_STACK_DEEP;
}

static __always_inline void copy_kernel_stack(struct task_struct *task, Scratch *scratch) {
  long size = bpf_get_task_stack(task, &scratch->sched + 1, STS_RECORD_MAX_KERNEL_FRAMES * sizeof(__u64), 0);

  if (size > 0)
    scratch->head.size += size;
}

static __always_inline __u64 find_futex_of(struct task_struct *task) {
  struct pt_regs *registers = get_user_registers(task);
  __u64 address = find_futex(task);

  if (CALL_NUMBER(registers) == NR_FUTEX_WAITV)
    bpf_copy_from_user_task(&address, sizeof address,
                            (void *)(CALL_ARGUMENT(registers, 0) + FUTEX_WAITER_ADDRESS), task, 0);
  return address;
}

SEC("iter.s/task") int find_thread(struct bpf_iter__task *context) {
  struct task_struct *task = context->task;
  Scratch *scratch = get_scratch(SCRATCH_FOUND);
  FoundStack *stack = bpf_map_lookup_elem(&found_stack, &(__u32){0});

  if (!task || !scratch || !stack || !is_target_process(task->tgid))
    return 0;
  char state = spell_state(false, task, task->__state);
  bool is_running = is_on_core(task);
  if (state == 'X')
    return 0;
  Thread *thread = follow(task, false);
  if (thread)
    check_place(scratch, thread, task);
  StsSchedRecord *record = &scratch->sched;
  *record = (StsSchedRecord){
      {sizeof *record, STS_RECORD_FOUND_STALLED, 0, task->thread_info.cpu, task->pid, task->tgid},
      .priority = task->prio,
      .state = state};
  if (is_running) {
    record->head.type = STS_RECORD_FOUND_RUNNING;
    record->head.size = sizeof record->head;
  } else if (want_switch_stacks) {
    copy_user_stack(task, record, stack);
    take_runtime_frames(scratch, task, false);
    if (want_kernel_stacks)
      copy_kernel_stack(task, scratch);
  }
  if (state == 'S' && !is_running)
    record->futex = find_futex_of(task);
  /* If the thread has run meanwhile, its switch comes before this, and the reader drops what was copied. */
  record->head.time = bpf_ktime_get_ns();
  __u64 n_lines = record->n_lines;
  if (n_lines > STS_FOUND_MAX_LINES ||
      bpf_seq_write(context->meta->seq, scratch, record->head.size & (STS_RECORD_MAX_SIZE - 1)) != 0 ||
      bpf_seq_write(context->meta->seq, stack, n_lines * STS_STACK_LINE_SIZE) != 0)
    return 0; /* the kernel visits it again once there is room */
  if (!thread || is_running || is_on_core(task))
    return 0;
  if (record->stack_flags & STS_STACK_DEEP)
    owe_stack(&thread->stack, record); /* it does not fit in the iterator's buffer */
  if (state == 'R')
    begin_readiness(SCRATCH_FOUND, task, 0);
  else
    output_wait(scratch, thread, task, state, false);
  return 0;
}

/* A stall that has grown long must have its stack even if it never ends. */
SEC("iter.s/task") int find_owed_stack(struct bpf_iter__task *context) {
  struct task_struct *task = context->task;

  if (!task || !STS_ID_SET_HAS(&followed_ids, task->pid))
    return 0;
  Thread *thread = bpf_map_lookup_elem(&threads, &(int){task->pid});
  if (!thread || thread->stack.owed_state == 0)
    return 0;
  StackState *state = &thread->stack;
  Scratch *scratch = get_scratch(SCRATCH_FOUND);
  __u64 left_at = state->left_at, now = bpf_ktime_get_ns();
  if (now - left_at < LONG_WAIT) {
    may_owe_stacks = true;
    return 0;
  }
  if (!scratch || is_on_core(task) || !begin_late_stack(&scratch->sched, state, task, now))
    return 0;
  take_stack_of(scratch, state, task, false);
  take_runtime_frames(scratch, task, false);
  if (want_kernel_stacks)
    copy_kernel_stack(task, scratch);
  if (state->owed_state != 0 && state->left_at == left_at && output_scratch(scratch))
    state->owed_state = 0;
  return 0;
}
