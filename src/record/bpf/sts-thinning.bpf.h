/* Stacks in a storm of short waits. A blocked thread's stack does not change, so it is taken only once the
 * wait's length is known: always after a long one, and by lot after a short one.
 *
 * A wait of length L is drawn with the chance L / (L + DRAW_PERIOD). The waits at its place that borrow its
 * stack, until the next is drawn, then add up to DRAW_PERIOD on average, whatever their lengths and order. So
 * the time that a stack is given is on average its true time. */
#pragma once

#include "sts-stacks.bpf.h"

enum {
  LONG_WAIT = 1000000, /* all these are in nanoseconds */
  DRAW_PERIOD = 10000000,
  STACK_PRICE = 1000000,
  STACKS_CREDIT = 500 * STACK_PRICE,
  MAX_DEBT = 100 * STACK_PRICE,
  EPOCH_SHIFT = 26, /* 67 ms. Places are forgotten, since a flight recorder forgets their stacks */
};

/* The helper is to look for stalls that have grown long without a stack. */
volatile bool may_owe_stacks;

/* What cannot be afforded is charged too, so that a storm is thinned until it is over. */
static __always_inline bool can_afford(__u64 *paid_at, __u64 now) {
  __u64 debt = (*paid_at > now ? *paid_at - now : 0) + STACK_PRICE;

  *paid_at = now + (debt < STACKS_CREDIT + MAX_DEBT ? debt : STACKS_CREDIT + MAX_DEBT);
  return debt <= STACKS_CREDIT;
}

/* It is from then on. Each has two slots to choose from, so that few push each other out for long. */
static __always_inline bool is_known_place(StackState *state, const StsSchedRecord *record) {
  __u64 place = sts_sched_record_get_place(record), now = record->head.time;
  __u32 first = (place >> 56) % N_KNOWN_PLACES, second = (place >> 48) % N_KNOWN_PLACES;
  __u32 tag = (place >> 16) + (now >> EPOCH_SHIFT);

  if (state->known_places[first] == tag || state->known_places[second] == tag)
    return true;
  state->known_places[(now * multiplier(0) >> 63 ? first : second) % N_KNOWN_PLACES] = tag;
  return false;
}

/* Whether @record can borrow a stack. Waits for different objects do not share one, unless there are too
 * many. */
static __always_inline bool can_borrow(StackState *state, StsSchedRecord *record, __u64 object) {
  __u64 now = record->head.time;

  if (want_all_stacks || can_afford(&state->stacks_paid_at, now))
    return false;
  if (record->variant != STS_VARIANT_ANYWHERE && state->places_paid_at < now + STACKS_CREDIT)
    record->variant = object * multiplier(0) >> 48 | 2;
  if (is_known_place(state, record))
    return true;
  can_afford(&state->places_paid_at, now);
  record->stack_flags = STS_STACK_FIRST;
  return false;
}

/* The flags of a stack that can be borrowed, after a wait of @length. The clock's last digits are the lot. */
static __always_inline __u8 draw(__u64 length, __u64 now) {
  if (length >= LONG_WAIT)
    return 0;
  __u64 lot = (now * multiplier(0) >> 32 ^ now) * multiplier(1) >> 32;
  return lot * (length + DRAW_PERIOD) < length << 32 ? STS_STACK_DRAWN : STS_STACK_THINNED;
}

static __always_inline void owe_stack(StackState *state, const StsSchedRecord *record) {
  state->owed_ip = record->ip;
  state->owed_sp = record->sp;
  state->owed_variant = record->variant;
  state->owed_state = record->state;
  if (!may_owe_stacks)
    may_owe_stacks = true;
}

/* Of the running thread, as it leaves its core. Returns whether it is to be taken now. */
static __always_inline bool wants_stall_stack(StsSchedRecord *record, StackState *state,
                                              struct task_struct *task) {
  const struct pt_regs *registers = get_user_registers(task);
  bool is_in_call = CALL_NUMBER(registers) >= 0, is_preempted = record->state == 'R';

  if (!take_user_registers(task, record))
    return false;
  record->variant = is_preempted && !is_in_call ? STS_VARIANT_ANYWHERE : 0;
  if (!can_borrow(state, record, is_in_call && !is_preempted ? CALL_ARGUMENT(registers, 0) : 0))
    return true;
  record->stack_flags = STS_STACK_THINNED;
  owe_stack(state, record);
  return false;
}

/* The same, as it wakes a thread that has waited for @length. */
static __always_inline bool wants_waker_stack(StsSchedRecord *record, StackState *state,
                                              struct task_struct *task, __u64 length) {
  const struct pt_regs *registers = get_user_registers(task);

  if (!take_user_registers(task, record))
    return false;
  if (can_borrow(state, record, CALL_NUMBER(registers) == __NR_futex ? CALL_ARGUMENT(registers, 0) : 0))
    record->stack_flags = draw(length, record->head.time);
  return record->stack_flags != STS_STACK_THINNED;
}

/* As thread @tid gets a core. Its memory cannot be read until the switch is complete, and no tracepoint
 * follows that in every kernel. So this returns whether the core is to interrupt itself: that comes through
 * as the switch ends, before the thread is back in its own code. */
static __always_inline bool call_in_stack(StsCoreState *core, StackState *state, int tid, __u64 now) {
  if (state->owed_state == 0)
    return false;
  __u8 flags = draw(now - state->left_at, now);
  if (flags != STS_STACK_THINNED) {
    core->owed_at = now - 1;
    core->owed_tid = tid;
    core->owed_flags = flags;
    core->owed_state = state->owed_state;
  }
  state->owed_state = 0;
  return flags != STS_STACK_THINNED;
}

/* Returns whether @task is still where it stalled. */
static __always_inline bool begin_late_stack(StsSchedRecord *record, const StackState *state,
                                             struct task_struct *task, __u64 time) {
  *record = (StsSchedRecord){
      {sizeof *record, STS_RECORD_LATE_STACK, 0, bpf_get_smp_processor_id(), task->pid, task->tgid, time},
      .state = state->owed_state,
      .variant = state->owed_variant};
  return take_user_registers(task, record) && record->ip == state->owed_ip && record->sp == state->owed_sp;
}

SEC("raw_tp/" OWN_INTERRUPT) int on_own_interrupt(void *context) {
  struct task_struct *task = bpf_get_current_task_btf();
  StsCoreState *core = get_core();

  if (!core || core->owed_at == 0)
    return 0;
  __u64 time = core->owed_at;
  core->owed_at = 0;
  Thread *thread = core->owed_tid == task->pid ? follow(task, false) : NULL;
  if (!thread)
    return 0;
  Scratch *scratch = get_scratch(SCRATCH_SCHED);
  if (!scratch || !begin_late_stack(&scratch->sched, &thread->stack, task, time))
    return 0;
  scratch->sched.state = core->owed_state;
  scratch->sched.stack_flags = core->owed_flags;
  take_user_stack(scratch, &thread->stack);
  output_scratch(scratch);
  core->timed.since = 0; /* this is no trouble of the program's */
  return 0;
}
