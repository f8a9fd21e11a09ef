/* Switches, wake-ups, samples, and the births and names of threads. */
#pragma once

#include "sts-interrupts.bpf.h"
#include "sts-places.bpf.h"
#include "sts-quota.bpf.h"
#include "sts-spins.bpf.h"
#include "sts-thinning.bpf.h"
#include "sts-waits.bpf.h"

static __always_inline Scratch *begin_sched_record(StsRecordType type) {
  Scratch *scratch = get_scratch(SCRATCH_SCHED);

  if (scratch) {
    scratch->sched = (StsSchedRecord){0};
    begin_record(&scratch->head, type, sizeof scratch->sched);
  }
  return scratch;
}

/* A thread that goes to sleep with a signal pending stays runnable, although @state says otherwise. */
static __always_inline char spell_state(bool preempted, struct task_struct *task, unsigned int state) {
  if (preempted || state == 0 || task->__state == 0)
    return 'R';
  if (state & TASK_DEAD)
    return 'X';
  if (state & TASK_PARKED)
    return 'P';
  if (state & (TASK_STOPPED | TASK_TRACED))
    return 'T';
  if (state & TASK_INTERRUPTIBLE)
    return 'S';
  return state & TASK_NOLOAD ? 'I' : 'D';
}

/* Of the several words that futex_waitv can wait on, the first. */
static __always_inline __u64 find_futex(struct task_struct *task) {
  struct pt_regs *registers = get_user_registers(task);
  long number = CALL_NUMBER(registers);
  __u64 address = CALL_ARGUMENT(registers, 0);

  if (task->flags & PF_KTHREAD || is_32_bit(task))
    return 0;
  if (number == NR_FUTEX_WAITV)
    bpf_probe_read_user(&address, sizeof address, (void *)(address + FUTEX_WAITER_ADDRESS));
  return number == __NR_futex || number == NR_FUTEX_WAIT || number == NR_FUTEX_WAITV ? address : 0;
}

static __always_inline void forget_thread(int tid) {
  STS_ID_SET_REMOVE(&followed_ids, tid);
  bpf_map_delete_elem(&threads, &tid);
  bpf_map_delete_elem(&sent_lines, &tid);
}

static __always_inline bool is_token(const char *name) {
  __u64 bytes;

  return bpf_probe_read_kernel(&bytes, sizeof bytes, name) == 0 && bytes == token;
}

/* The command sleeps once it has given the handshake token, so that its first run has a beginning. */
static __always_inline void welcome_if_awaited(struct task_struct *task) {
  StsRecord record;

  if (awaited_pid == 0 || task->pid != awaited_pid)
    return;
  awaited_pid = 0;
  add_target_process(task);
  begin_record(&record, STS_RECORD_TARGET, sizeof record);
  record.tid = record.pid = task->tgid;
  output(&record, sizeof record);
}

SEC("tp_btf/sched_switch") int on_switch(__u64 *arguments) {
  struct task_struct *from_task = (void *)arguments[1], *to_task = (void *)arguments[2];
  StsCoreState *core = get_core();

  if (!enabled || !core)
    return 0;
  forget_interrupts(core);
  core->owed_at = 0;
  welcome_if_awaited(to_task);
  char state = spell_state(arguments[0], from_task, arguments[3]);
  Thread *from = follow(from_task, is_target_process(to_task->tgid));
  bool from_target = from && from->is_target;
  Thread *to = follow(to_task, from_target || core->contended);

  if (from_target && state == 'R')
    core->contended = true;
  if (to_task->pid == 0 || (to && to->is_target))
    core->contended = false;
  /* A stranger goes unnamed, but a core that it holds must not look idle. */
  bool is_followed = from != NULL;
  barrier_var(is_followed); /* or the compiler would add the two pointers' bits, which the verifier forbids */
  if (is_followed || to)
    core->claimed = true;
  else if (!core->claimed || (from_task->pid != 0 && to_task->pid != 0))
    return 0;

  check_place_quickly(from, from_task);
  if (to)
    end_readiness(to_task);
  Scratch *scratch = begin_sched_record(STS_RECORD_SWITCH);
  if (!scratch)
    return 0;
  if (!from && from_task->pid != 0)
    hide_thread(&scratch->head);
  scratch->sched.other_tid = to || to_task->pid == 0 ? to_task->pid : STS_RECORD_STRANGER;
  scratch->sched.priority = from_task->prio;
  scratch->sched.other_priority = to_task->prio;
  scratch->sched.state = state;
  if (from) {
    from->stack.left_at = scratch->head.time;
    from->stack.owed_state = 0;
  }
  bool interrupts = to && call_in_stack(core, &to->stack, to_task->pid, scratch->head.time);
  if (state == 'S' && wants_stacks_of(from))
    scratch->sched.futex = find_futex(from_task);
  if (state == 'X') {
    int pid = from_task->tgid;
    forget_thread(from_task->pid);
    if (from_task->signal->live.counter == 0) {
      remove_target_process(pid);
      forget_runtime(pid);
      scratch->head.flags |= STS_RECORD_PROCESS_ENDS;
    }
  } else if (want_switch_stacks && wants_stacks_of(from)) {
    if (wants_stall_stack(&scratch->sched, &from->stack, from_task))
      take_user_stack(scratch, &from->stack);
    take_kernel_stack(arguments, scratch);
  }
  if (output_to_ring(scratch, scratch->head.size & (STS_RECORD_MAX_SIZE - 1),
                     interrupts ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP) &&
      wants_stacks_of(from))
    output_wait(scratch, from, from_task, state, true);
  if (from && state == 'R')
    begin_readiness(SCRATCH_SCHED, from_task, scratch->head.time);
  return 0;
}

SEC("tp_btf/sched_waking") int on_waking(__u64 *arguments) {
  struct task_struct *task = (void *)arguments[0], *running = bpf_get_current_task_btf();
  Thread *woken = enabled ? follow(task, false) : NULL;

  if (!woken)
    return 0;
  __u64 sender = find_packet_sender();
  bool in_interrupt = is_in_interrupt() && (sender == 0 || sender != bpf_get_current_pid_tgid());
  Thread *waker = follow(running, woken->is_target && !in_interrupt);
  Scratch *scratch = begin_sched_record(STS_RECORD_WAKING);
  if (!scratch)
    return 0;
  if (!waker && running->pid != 0)
    hide_thread(&scratch->head);
  scratch->head.flags = in_interrupt ? STS_RECORD_IN_INTERRUPT : 0;
  if (in_interrupt && sender != 0 && wants_stacks_of(woken))
    credit_sender(&scratch->head, sender);
  scratch->sched.other_tid = task->pid;
  scratch->sched.other_priority = task->prio;
  __u64 waited = is_on_core(task) ? 0 : scratch->head.time - woken->stack.left_at;
  if (want_switch_stacks && !in_interrupt && wants_stacks_of(waker) &&
      wants_waker_stack(&scratch->sched, &waker->stack, running, waited))
    take_user_stack(scratch, &waker->stack);
  if (want_switch_stacks && (wants_stacks_of(woken) || wants_stacks_of(waker)))
    take_kernel_stack(arguments, scratch);
  output_scratch(scratch);
  output_wait_end(scratch, &woken->wait, task);
  return 0;
}

SEC("perf_event") int on_sample(void *context) {
  struct task_struct *task = bpf_get_current_task_btf();
  Thread *thread = wants_doings_of(task) ? follow(task, false) : NULL;

  disown_interrupt();
  if (!thread)
    return 0;
  check_place_quickly(thread, task);
  Scratch *scratch = begin_sched_record(STS_RECORD_SAMPLE);
  if (!scratch)
    return 0;
  if (take_user_registers(task, &scratch->sched))
    take_user_stack(scratch, &thread->stack);
  take_state_hash(context, &scratch->sched);
  take_kernel_stack(context, scratch);
  output_scratch(scratch);
  return 0;
}

SEC("tp_btf/sched_process_fork") int on_fork(__u64 *arguments) {
  struct task_struct *parent_task = (void *)arguments[0], *child = (void *)arguments[1];
  Thread *parent = enabled ? follow(parent_task, false) : NULL;

  if (!parent || !wants_stacks_of(parent))
    return 0;
  if (child->tgid != parent_task->tgid)
    inherit_runtime(parent_task->tgid, child->tgid);
  if (parent->is_target && child->tgid != parent_task->tgid)
    add_target_process(child);
  output_thread(STS_RECORD_FORK, child, child->comm);
  return 0;
}

SEC("tp_btf/task_rename") int on_rename(__u64 *arguments) {
  struct task_struct *task = (void *)arguments[0];

  if (token != 0 && awaited_pid == 0 && n_target_births == 0 && is_token((const char *)arguments[1])) {
    awaited_pid = task->pid;
    return 0;
  }
  Thread *thread = enabled ? follow(task, false) : NULL;
  if (thread)
    thread->is_named = output_thread(STS_RECORD_RENAME, task, (const char *)arguments[1]);
  StsTarget *target = find_target(task->pid);
  if (target)
    bpf_probe_read_kernel_str(target->name, sizeof target->name, (const char *)arguments[1]);
  return 0;
}

/* The last switch says the same, but a recording must end even if the kernel withholds one of the two. */
SEC("tp_btf/sched_process_exit") int on_exit(__u64 *arguments) {
  struct task_struct *task = (void *)arguments[0];
  StsTarget *target = find_target(task->tgid);

  if (target && task->signal->live.counter == 0)
    target->has_exited = true;
  return 0;
}
