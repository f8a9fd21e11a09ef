/* CPU quotas. No tracepoint tells when a cgroup is throttled, so a thread's run queue is looked at when the
 * thread becomes ready, and again when it gets a core. */
#pragma once

#include "sts-output.bpf.h"

enum { MAX_GROUP_DEPTH = 16, MAX_GROUP_NAME = 256, LOWEST_REAL_TIME_PRIORITY = 99, NO_QUOTA = -1 };

/* A ready thread that has a quota. */
typedef struct {
  __u64 since;
  __u64 queue, throttled_before; /* where it began to wait, and for how long that had been throttled */
  __u64 group;                   /* the one that throttled it from the start, or 0 */
} Readiness;

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 16384);
  __type(key, int);
  __type(value, Readiness);
} ready_threads SEC(".maps");

static __always_inline bool kernel_has_quotas(void) {
  return bpf_core_field_exists(((struct cfs_rq *)0)->throttle_count);
}

/* The kernel's own hierarchical_quota is wrong for version 2 of cgroups in Linux 6.1. This and three more are
 * global, so that the verifier checks them once. */
__noinline int is_under_quota(__u64 address) {
  struct task_group *group = (void *)address;

  for (int depth = 0; depth < MAX_GROUP_DEPTH && group && kernel_has_quotas(); depth++) {
    if (BPF_CORE_READ(group, cfs_bandwidth.quota) != NO_QUOTA)
      return true;
    group = BPF_CORE_READ(group, parent);
  }
  return false;
}

static __always_inline bool has_quota(struct task_struct *task) {
  return kernel_has_quotas() && task->sched_task_group->parent && task->prio > LOWEST_REAL_TIME_PRIORITY &&
         is_under_quota((__u64)BPF_CORE_READ(task, sched_task_group));
}

/* Since Linux 6.18, the threads of a throttled queue still get the core, and each stops itself on its way
 * back to user space. */
static __always_inline bool throttles_each_thread(void) {
  return bpf_core_field_exists(((struct task_struct *)0)->throttled);
}

static __always_inline bool is_throttled(struct task_struct *task) {
  return throttles_each_thread() ? BPF_CORE_READ(task, throttled)
                                 : BPF_CORE_READ(task, se.cfs_rq, throttle_count) > 0;
}

/* The older clock runs slow while the core does. */
static __always_inline __u64 read_throttled_time(__u64 address) {
  struct cfs_rq *queue = (void *)address;

  if (bpf_core_field_exists(queue->throttled_clock_self_time))
    return BPF_CORE_READ(queue, throttled_clock_self_time);
  return BPF_CORE_READ(queue, throttled_clock_pelt_time);
}

__noinline int has_run_out(__u64 address, int is_now) {
  struct cfs_rq *queue = (void *)address;

  if (!kernel_has_quotas() || !BPF_CORE_READ(queue, runtime_enabled))
    return false;
  return is_now ? BPF_CORE_READ(queue, runtime_remaining) <= 0
                : BPF_CORE_READ(queue, tg, cfs_bandwidth.nr_throttled) > 0;
}

/* The innermost of the groups around a thread that has no time left now, or has ever had none. A loop with
 * branches of its own would be too much for the verifier of Linux 6.1. */
__noinline __u64 search_groups(__u64 first_queue, __u64 first_parent, int is_now) {
  struct cfs_rq *queue = (void *)first_queue;
  struct sched_entity *parent = (void *)first_parent;

  for (int depth = 0; depth < MAX_GROUP_DEPTH && queue && kernel_has_quotas(); depth++) {
    if (has_run_out((__u64)queue, is_now))
      return (__u64)BPF_CORE_READ(queue, tg);
    queue = BPF_CORE_READ(parent, cfs_rq);
    parent = BPF_CORE_READ(parent, parent);
  }
  return 0;
}

__noinline int append_group_path(Scratch *scratch, __u64 address) {
  struct task_group *group = (void *)address;

  if (!scratch || !kernel_has_quotas())
    return 0;
  scratch->head.flags |= STS_RECORD_PATH_UPWARD;
  for (int depth = 0; depth < MAX_GROUP_DEPTH && BPF_CORE_READ(group, parent); depth++) {
    const char *name = BPF_CORE_READ(group, css.cgroup, kn, name);
    __u64 size = scratch->head.size;
    if (size > STS_RECORD_MAX_TEXT)
      break;
    long length = bpf_probe_read_kernel_str(scratch->bytes + size, MAX_GROUP_NAME, name);
    if (length <= 0)
      break;
    scratch->head.size += length;
    group = BPF_CORE_READ(group, parent);
  }
  if (BPF_CORE_READ(group, parent))
    scratch->head.flags |= STS_RECORD_PATH_CUT;
  return 0;
}

static __always_inline __u64 find_limiting_group(struct task_struct *task) {
  __u64 queue = (__u64)BPF_CORE_READ(task, se.cfs_rq), parent = (__u64)BPF_CORE_READ(task, se.parent);

  return search_groups(queue, parent, true) ?: search_groups(queue, parent, false);
}

static __always_inline void output_throttle(__u32 which_scratch, struct task_struct *task, __u64 group,
                                            __u64 start, __u64 end) {
  Scratch *scratch = get_scratch(which_scratch);

  if (!scratch || group == 0)
    return;
  begin_record(&scratch->head, STS_RECORD_THROTTLE, sizeof scratch->throttle);
  scratch->head.tid = task->pid;
  scratch->head.pid = task->tgid;
  scratch->throttle.start = start;
  scratch->throttle.end = end;
  append_group_path(scratch, group);
  output_scratch(scratch);
}

/* @since can be 0, for a thread that was ready before the recording. */
static __always_inline void begin_readiness(__u32 which_scratch, struct task_struct *task, __u64 since) {
  int tid = task->pid;

  if (!has_quota(task))
    return;
  __u64 queue = (__u64)BPF_CORE_READ(task, se.cfs_rq);
  Readiness readiness = {since, queue, read_throttled_time(queue),
                         is_throttled(task) ? find_limiting_group(task) : 0};
  if (readiness.group != 0 || !throttles_each_thread())
    bpf_map_update_elem(&ready_threads, &tid, &readiness, BPF_ANY);
  output_throttle(which_scratch, task, readiness.group, since, 0);
}

/* A group gets new time as each period begins; what a thread waits after that is for a core. One that was
 * queued before its group was throttled has lost as much as its queue. */
static __always_inline void end_readiness(struct task_struct *task) {
  int tid = task->pid;
  Readiness *found = has_quota(task) ? bpf_map_lookup_elem(&ready_threads, &tid) : NULL;

  if (!found)
    return;
  Readiness readiness = *found;
  bpf_map_delete_elem(&ready_threads, &tid);
  __u64 lost = read_throttled_time(readiness.queue) - readiness.throttled_before, now = bpf_ktime_get_ns();
  if (readiness.group == 0 && lost == 0)
    return;
  struct task_group *group = (void *)(readiness.group ?: find_limiting_group(task));
  __u64 refill = BPF_CORE_READ(group, cfs_bandwidth.period_timer._softexpires) -
                 BPF_CORE_READ(group, cfs_bandwidth.period);
  __u64 end = refill > readiness.since && refill < now ? refill : now;
  __u64 start = readiness.group != 0 || lost > end - readiness.since ? readiness.since : end - lost;
  output_throttle(SCRATCH_SCHED, task, (__u64)group, start, end);
}

/* Only by now is the woken thread in the queue where it will wait. The helper leaves this out where each
 * thread stops itself. */
SEC("tp_btf/sched_wakeup") int on_woken(__u64 *arguments) {
  struct task_struct *task = (void *)arguments[0];

  if (enabled && has_quota(task) && !is_on_core(task) && follow(task, false))
    begin_readiness(SCRATCH_SCHED, task, bpf_ktime_get_ns());
  return 0;
}
