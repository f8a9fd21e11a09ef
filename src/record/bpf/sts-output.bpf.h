/* The settings, the rings that carry records to the helper, and the threads that are followed. */
#pragma once

#include "sts-core-state.h"
#include "sts-id-set.h"
#include "sts-machine.bpf.h"
#include "sts-place.h"
#include "sts-stack-state.h"
#include "sts-target.h"
#include "sts-wait-state.h"

const volatile bool want_switch_stacks, want_all_stacks, want_everything, want_kernel_stacks;
/* Whether on_call() and on_return() are attached. Otherwise a call is seen only when it blocks. */
const volatile bool want_syscalls;
const volatile int marker_fd;
/* The command that is about to run takes these bytes as its name, to say that it is the target. */
const volatile __u64 token;

/* Programs are attached one by one, and start and stop together by this. */
volatile bool enabled;
volatile bool has_uprobes; /* which a new process must get soon */
int awaited_pid;
volatile __u64 n_target_births;

/* The keys of `targets` and of `threads`. */
StsIdSet target_ids, followed_ids;

struct Ring {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, 1 << 16); /* the largest page; the helper makes those of the cores */
};

/* One for each core. The helper merges them by the records' times. */
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
  __type(key, __u32);
  __array(values, struct Ring);
} rings SEC(".maps");

/* The only one that the helper waits on. What it holds means nothing. */
struct Ring bell SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, StsCoreState);
} cores SEC(".maps");

/* Programs that can interrupt each other have different ones. Those of the scheduler and the sampler all run
 * with interrupts off. */
enum {
  SCRATCH_SCHED,
  SCRATCH_FOUND,
  SCRATCH_ENTER,
  SCRATCH_EXIT,
  SCRATCH_EXEC,
  SCRATCH_FAULT,
  SCRATCH_URING_SUBMIT,
  SCRATCH_URING_COMPLETE,
  N_SCRATCHES
};

/* Linux 6.1 takes an untagged struct, in a global function's arguments, for the program's context. */
typedef struct Scratch {
  union {
    StsRecord head;
    StsNumberRecord number;
    StsSchedRecord sched;
    StsThrottleRecord throttle;
    StsMappingRecord mapping;
    StsFileMappingRecord file_mapping;
    StsAsyncRecord async;
    StsWaitRecord wait;
    char bytes[STS_RECORD_MAX_SIZE];
  };
  __u64 page[2 * PAGE_SIZE / 8]; /* the verifier cannot see that an offset and a length fit in one */
} Scratch;

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, N_SCRATCHES);
  __type(key, __u32);
  __type(value, Scratch);
} scratches SEC(".maps");

/* The process ids of the target and its descendants. */
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 32768);
  __type(key, int);
  __type(value, StsTarget);
} targets SEC(".maps");

/* Where a thread's page faults have been, by which its code is found without system calls. */
typedef struct {
  __u64 start, end;   /* of the last one's area */
  __u64 n_code_pages; /* that the process had then */
  __u64 code;         /* a hash of the last area that was code */
} LastFault;

/* A thread of the target, or one that took its core or woke it. */
typedef struct {
  __u64 fault_start;
  __u64 looked_up; /* the address of a function's name */
  WaitState wait;
  StackState stack;
  StsToldPlace place;
  LastFault last_fault;
  bool is_target, is_named, in_file_call;
} Thread;

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 65536);
  __type(key, int);
  __type(value, Thread);
} threads SEC(".maps");

/* Odd and unrelated to each other; the compiler works them out. */
static __always_inline __u64 multiplier(__u64 index) {
  __u64 value = (index + 1) * 0x9e3779b97f4a7c15;

  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return (value ^ value >> 31) | 1;
}

static __always_inline StsCoreState *get_core(void) {
  return bpf_map_lookup_elem(&cores, &(__u32){0});
}

static __always_inline Scratch *get_scratch(__u32 which) {
  return bpf_map_lookup_elem(&scratches, &which);
}

static __always_inline void begin_record(StsRecord *head, StsRecordType type, __u16 size) {
  const struct task_struct *task = bpf_get_current_task_btf();

  *head = (StsRecord){size, type, 0, bpf_get_smp_processor_id(), task->pid, task->tgid, bpf_ktime_get_ns()};
}

static __always_inline void hide_thread(StsRecord *head) {
  head->tid = head->pid = STS_RECORD_STRANGER;
}

static __always_inline void count_loss(void) {
  StsCoreState *core = get_core();

  if (core)
    __sync_fetch_and_add(&core->n_lost, 1);
}

static __always_inline void *get_ring(void) {
  return bpf_map_lookup_elem(&rings, &(__u32){bpf_get_smp_processor_id()});
}

static __always_inline bool output_loss(void *ring, StsCoreState *core, const StsRecord *next) {
  StsNumberRecord *loss = bpf_ringbuf_reserve(ring, sizeof *loss, 0);

  if (!loss)
    return false;
  loss->head = *next;
  loss->head.type = STS_RECORD_LOST;
  loss->head.size = sizeof *loss;
  loss->number = __sync_lock_test_and_set(&core->n_lost, 0);
  bpf_ringbuf_submit(loss, BPF_RB_NO_WAKEUP);
  return true;
}

/* Nobody waits on a core's ring, so all that a wake-up in @flags does is to interrupt that core. */
static __always_inline bool output_to_ring(void *record, __u64 size, __u64 flags) {
  StsCoreState *core = get_core();
  void *ring = get_ring();

  if (!core || !ring)
    return false;
  if ((core->n_lost == 0 || output_loss(ring, core, record)) &&
      bpf_ringbuf_output(ring, record, size, flags) == 0)
    return true;
  __sync_fetch_and_add(&core->n_lost, 1);
  return false;
}

/* The helper polls: waking it from inside the scheduler would disturb what is recorded. */
static __always_inline bool output(void *record, __u64 size) {
  return output_to_ring(record, size, BPF_RB_NO_WAKEUP);
}

/* BPF_RB_FORCE_WAKEUP is for what cannot wait for the helper's next turn. */
static __always_inline bool output_with_flags(void *record, __u64 size, __u64 flags) {
  bool has_room = output(record, size);

  if (flags == BPF_RB_FORCE_WAKEUP)
    bpf_ringbuf_output(&bell, record, sizeof(__u64), flags);
  return has_room;
}

static __always_inline bool output_scratch(Scratch *scratch) {
  return output(scratch, scratch->head.size & (STS_RECORD_MAX_SIZE - 1));
}

static __noinline bool output_thread(StsRecordType type, struct task_struct *task, const char *name) {
  StsThreadRecord record = {.tid = task->pid, .pid = task->tgid};

  begin_record(&record.head, type, sizeof record);
  if (type != STS_RECORD_FORK)
    hide_thread(&record.head);
  bpf_probe_read_kernel_str(record.name, sizeof record.name, name);
  bool is_urgent = has_uprobes && type == STS_RECORD_FORK && record.tid == record.pid;
  return output_with_flags(&record, sizeof record, is_urgent ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

static __always_inline StsTarget *find_target(int pid) {
  return STS_ID_SET_HAS(&target_ids, pid) ? bpf_map_lookup_elem(&targets, &pid) : NULL;
}

static __always_inline bool is_target_process(int pid) {
  return STS_ID_SET_HAS(&target_ids, pid);
}

static __always_inline void add_target_process(struct task_struct *task) {
  StsTarget target = {0};
  int pid = task->tgid;

  bpf_probe_read_kernel_str(target.name, sizeof target.name, task->comm);
  if (bpf_map_update_elem(&targets, &pid, &target, BPF_ANY) == 0)
    STS_ID_SET_ADD(&target_ids, pid);
  else
    count_loss();
  __sync_fetch_and_add(&n_target_births, 1);
}

static __always_inline void remove_target_process(int pid) {
  STS_ID_SET_REMOVE(&target_ids, pid);
  bpf_map_delete_elem(&targets, &pid);
}

static __always_inline void add_thread(int tid) {
  static const Thread unknown;

  if (bpf_map_update_elem(&threads, &tid, &unknown, BPF_NOEXIST) == 0)
    STS_ID_SET_ADD(&followed_ids, tid);
}

static __noinline Thread *welcome_thread(struct task_struct *task) {
  int tid = task->pid;

  add_thread(tid);
  Thread *thread = bpf_map_lookup_elem(&threads, &tid);
  if (!thread) {
    count_loss();
    return NULL;
  }
  thread->is_target |= is_target_process(task->tgid);
  if (!thread->is_named)
    thread->is_named = output_thread(STS_RECORD_THREAD, task, task->comm);
  return thread;
}

/* The state of @task if it is followed, which with @adopt it is from now on. NULL for an idle core. */
static __always_inline Thread *follow(struct task_struct *task, bool adopt) {
  int tid = task->pid;
  bool is_target = is_target_process(task->tgid);

  if (tid == 0 || !(is_target || adopt || want_everything || STS_ID_SET_HAS(&followed_ids, tid)))
    return NULL;
  Thread *thread = bpf_map_lookup_elem(&threads, &tid);
  return thread && thread->is_named && (thread->is_target || !is_target) ? thread : welcome_thread(task);
}

/* The running thread's state, if it is the target's. */
static __always_inline Thread *follow_target(void) {
  struct task_struct *task = bpf_get_current_task_btf();

  return enabled && is_target_process(task->tgid) ? follow(task, false) : NULL;
}

static __always_inline bool wants_doings_of(const struct task_struct *task) {
  return enabled && (want_everything || is_target_process(task->tgid));
}

static __always_inline bool wants_stacks_of(const Thread *thread) {
  return thread && (thread->is_target || want_everything);
}

/* The field's type differs between releases, which a plain load does not allow. */
static __always_inline bool is_on_core(struct task_struct *task) {
  return BPF_CORE_READ(task, on_cpu) != 0;
}
