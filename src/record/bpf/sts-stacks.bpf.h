/* Stack snapshots. Code without frame pointers can be unwound only from a copy of its stack, but little of
 * a stack changes between two events of a thread. So only the lines that changed leave the kernel. */
#pragma once

#include "sts-output.bpf.h"
#include "sts-runtimes.bpf.h"

enum { LINE_WORDS = STS_STACK_LINE_SIZE / 8, SNAPSHOT_SIZE = STS_STACK_SLOTS * STS_STACK_LINE_SIZE };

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
} Snapshot;

static long take_line(__u32 index, Snapshot *snapshot) {
  Scratch *scratch = snapshot->scratch;
  __u64 address = STS_STACK_LINE(scratch->sched.sp) + (__u64)index * STS_STACK_LINE_SIZE;
  __u64 offset = address & (PAGE_SIZE - STS_STACK_LINE_SIZE);

  if (address >= snapshot->end)
    return 1;
  /* What is needed of a page is read at once, and lands at the same offset in the scratch page. */
  if (index == 0 || offset == 0) {
    __u64 page = address - offset, length = snapshot->end - page;
    if (length > PAGE_SIZE)
      length = PAGE_SIZE;
    length -= offset;
    barrier_var(length);
    if (length > PAGE_SIZE || bpf_probe_read_user((char *)scratch->page + offset, length, (void *)address))
      return 1;
  }

  const __u64 *words = (const __u64 *)((char *)scratch->page + offset);
  __u64 hash = address * multiplier(LINE_WORDS) + 1;
#pragma unroll
  for (int i = 0; i < LINE_WORDS; i++)
    hash += words[i] * multiplier(i);

  SentLines *sent = snapshot->sent;
  __u64 slot = STS_STACK_SLOT(address);
  if (!sent || sent->hashes[slot] != hash) {
    StsLineRecord *line = bpf_ringbuf_reserve(&ring, sizeof *line, 0);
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

/* The main thread's stack ends where it began. The C library keeps any other thread's control block, at
 * which the thread pointer points, just above its stack. Stacks of coroutines end at the limit or at a
 * missing page. */
static __always_inline __u64 find_stack_end(struct task_struct *task, __u64 first_line) {
  __u64 end = first_line + SNAPSHOT_SIZE, start_stack = task->mm->start_stack,
        control_block = get_thread_pointer((__u64)task);

  if (start_stack >= first_line && start_stack < end)
    end = start_stack + 1;
  else if (control_block > first_line && control_block < end)
    end = control_block;
  return STS_STACK_LINE(end + STS_STACK_LINE_SIZE - 1);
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

/* Fills in the running thread's user stack in the StsSchedRecord of @scratch. */
static __noinline int take_user_stack(Scratch *scratch) {
  struct task_struct *task = bpf_get_current_task_btf();
  StsSchedRecord *record = &scratch->sched;
  int tid = task->pid;

  if (!take_user_registers(task, record))
    return 0;
  Snapshot snapshot = {scratch, bpf_map_lookup_elem(&sent_lines, &tid),
                       find_stack_end(task, STS_STACK_LINE(record->sp))};
  if (!snapshot.sent) {
    bpf_map_update_elem(&sent_lines, &tid, &nothing_sent, BPF_NOEXIST);
    snapshot.sent = bpf_map_lookup_elem(&sent_lines, &tid);
  }
  bpf_loop(STS_STACK_SLOTS, take_line, &snapshot, 0);
  take_runtime_frames(scratch, task, true);
  return 0;
}

static __always_inline void take_kernel_stack(void *context, Scratch *scratch) {
  if (!want_kernel_stacks)
    return;
  long size = bpf_get_stack(context, &scratch->sched + 1, STS_RECORD_MAX_KERNEL_FRAMES * sizeof(__u64), 0);
  if (size > 0)
    scratch->head.size += size;
}
