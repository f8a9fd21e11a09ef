/* Stack snapshots. Code without frame pointers can be unwound only from a copy of its stack, but little of
 * a stack changes between two events of a thread. So only the lines that changed leave the kernel. */
#pragma once

#include "sts-deep-stacks.bpf.h"
#include "sts-runtimes.bpf.h"

enum {
  SNAPSHOT_SIZE = STS_STACK_SLOTS * STS_STACK_LINE_SIZE,
  MAX_STACK_SIZE = STS_STACK_MAX_PAGES * STS_STACK_PAGE_SIZE
};

/* A hash of the line that the journal holds in each of a thread's slots. */
typedef struct {
  __u64 hashes[STS_STACK_SLOTS];
} SentLines;

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 8192);
  __type(key, int);
  __type(value, SentLines);
} sent_lines SEC(".maps");

static const SentLines nothing_sent;

typedef struct {
  Scratch *scratch;
  SentLines *sent; /* NULL if there are too many threads, whose lines are then all sent */
  __u64 end;
  struct task_struct *task;
  const StackState *state;
} Snapshot;

/* Another thread can wake up meanwhile and send lines of its own, so none of those here counts as sent. */
static __always_inline long take_line(__u32 index, Snapshot *snapshot, bool is_current) {
  Scratch *scratch = snapshot->scratch;
  __u64 address = STS_STACK_LINE(scratch->sched.sp) + (__u64)index * STS_STACK_LINE_SIZE;
  __u64 offset = address & (PAGE_SIZE - STS_STACK_LINE_SIZE);

  if (address >= snapshot->end || (!is_current && snapshot->state->owed_state == 0))
    return 1;
  /* What is needed of a page is read at once, and lands at the same offset in the scratch page. */
  if (index == 0 || offset == 0) {
    __u64 page = address - offset, length = snapshot->end - page;
    if (length > PAGE_SIZE)
      length = PAGE_SIZE;
    length -= offset;
    barrier_var(length);
    if (length > PAGE_SIZE ||
        !read_user((char *)scratch->page + offset, length, address, snapshot->task, is_current))
      return 1;
  }

  const __u64 *words = (const __u64 *)((char *)scratch->page + offset);
  __u64 hash = is_current ? address * multiplier(LINE_WORDS) + 1 + hash_line(words) : 0;

  SentLines *sent = snapshot->sent;
  __u64 slot = STS_STACK_SLOT(address);
  if (!sent || !is_current || sent->hashes[slot] != hash) {
    void *ring = get_ring();
    StsLineRecord *line = ring ? bpf_ringbuf_reserve(ring, sizeof *line, 0) : NULL;
    if (!line) {
      count_loss();
      return 1;
    }
    line->head = scratch->head;
    line->head.type = STS_RECORD_LINE;
    line->head.size = sizeof *line;
    line->address = address;
    __builtin_memcpy(line->words, words, sizeof line->words);
    bpf_ringbuf_submit(line, BPF_RB_NO_WAKEUP);
    if (sent)
      sent->hashes[slot] = hash;
  }
  scratch->sched.n_lines = index + 1;
  return 0;
}

static long take_own_line(__u32 index, Snapshot *snapshot) {
  return take_line(index, snapshot, true);
}

static long take_other_line(__u32 index, Snapshot *snapshot) {
  return take_line(index, snapshot, false);
}

/* The main thread's stack ends where it began. The C library keeps any other thread's control block, at
 * which the thread pointer points, just above its stack. It is 0 where neither is near, as for coroutines.
 * Go has a thread pointer into its heap, but unlike the C library no id for the kernel to clear. */
static __always_inline __u64 find_stack_top(struct task_struct *task, __u64 sp) {
  __u64 start_stack = task->mm->start_stack, control_block = get_thread_pointer((__u64)task);

  if (start_stack - STS_STACK_LINE(sp) < MAX_STACK_SIZE)
    return start_stack + 1;
  return control_block - sp < (BPF_CORE_READ(task, clear_child_tid) ? MAX_STACK_SIZE : SNAPSHOT_SIZE)
             ? control_block
             : 0;
}

static __always_inline __u64 find_lines_end(__u64 sp, __u64 top) {
  __u64 limit = STS_STACK_LINE(sp) + SNAPSHOT_SIZE;

  return top != 0 && top < limit ? STS_STACK_LINE(top + STS_STACK_LINE_SIZE - 1) : limit;
}

/* Returns whether @task has a user stack. */
static __always_inline bool take_user_registers(struct task_struct *task, StsSchedRecord *record) {
  struct pt_regs *registers = get_user_registers(task);

  if (!task->mm || task->flags & PF_KTHREAD || USER_IP(registers) == 0)
    return false;
  record->ip = USER_IP(registers);
  record->sp = USER_SP(registers);
  record->bp = USER_FP(registers);
  take_other_registers(registers, record);
  return true;
}

/* Fills in @task's user stack in the StsSchedRecord of @scratch, which has its registers. */
static __always_inline void take_stack_of(Scratch *scratch, StackState *state, struct task_struct *task,
                                          bool is_current) {
  __u64 sp = scratch->sched.sp, top = find_stack_top(task, sp);
  int tid = task->pid;
  Snapshot snapshot = {scratch, bpf_map_lookup_elem(&sent_lines, &tid), find_lines_end(sp, top), task, state};

  if (!snapshot.sent) {
    bpf_map_update_elem(&sent_lines, &tid, &nothing_sent, BPF_NOEXIST);
    snapshot.sent = bpf_map_lookup_elem(&sent_lines, &tid);
  }
  bpf_loop(STS_STACK_SLOTS, is_current ? take_own_line : take_other_line, &snapshot, 0);
  take_pages(scratch, state, task, top, is_current);
}

static __noinline int take_native_stack(Scratch *scratch, StackState *state) {
  take_stack_of(scratch, state, bpf_get_current_task_btf(), true);
  return 0;
}

static __always_inline void take_user_stack(Scratch *scratch, StackState *state) {
  take_native_stack(scratch, state);
  take_runtime_frames(scratch, bpf_get_current_task_btf(), true);
}

static __always_inline void take_kernel_stack(void *context, Scratch *scratch) {
  if (!want_kernel_stacks)
    return;
  long size = bpf_get_stack(context, &scratch->sched + 1, STS_RECORD_MAX_KERNEL_FRAMES * sizeof(__u64), 0);
  if (size > 0)
    scratch->head.size += size;
}
