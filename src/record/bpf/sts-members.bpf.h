/* The processes of a recorded cgroup: those that are in it or below it, and those that come. */
#pragma once

#include "sts-mappings.bpf.h"

volatile bool is_cgroup_removed;

__noinline int is_within_target(__u64 cgroup) {
  if (!is_in_target_hierarchy(cgroup))
    return false;
  for (int depth = 0; depth < MAX_CGROUP_DEPTH && cgroup != 0; depth++, cgroup = get_parent_cgroup(cgroup))
    if (READ_AS(struct cgroup, cgroup, kn, id) == target_cgroup.inode)
      return true;
  return false;
}

static __always_inline bool is_member(struct task_struct *task) {
  return !(task->flags & PF_KTHREAD) && is_within_target(find_cgroup(get_address_of(task)));
}

SEC("iter/task") int list_members(struct bpf_iter__task *context) {
  struct task_struct *task = context->task;

  if (task && is_member(task))
    bpf_seq_write(context->meta->seq, &(int){task->tgid}, sizeof(int));
  return 0;
}

static __always_inline int admit(struct task_struct *task) {
  Scratch *scratch = get_scratch(SCRATCH_EXEC);

  if (!enabled || !scratch || target_cgroup.inode == 0 || is_target_process(task->tgid) ||
      task->flags & PF_EXITING || !is_member(task))
    return 0;
  add_target_process(task);
  begin_record_of((__u64)task, &scratch->head, STS_RECORD_PARENT, sizeof scratch->number);
  scratch->number.number = STS_RECORD_CGROUP_AS_PARENT;
  output_with_flags(scratch, sizeof scratch->number, BPF_RB_FORCE_WAKEUP);
  output_mappings_in(scratch, task, 0, ~(__u64)0);
  return 0;
}

SEC("tp_btf/cgroup_attach_task") int on_cgroup_move(__u64 *arguments) {
  struct task_struct *task = (void *)arguments[2];

  if (enabled && (is_target_process(task->tgid) || follow(task, false)))
    __sync_fetch_and_add(&n_moves, 1);
  return admit(task);
}

/* clone3() can start a child in another cgroup. */
SEC("tp_btf/sched_process_fork") int on_fork_in_cgroup(__u64 *arguments) {
  struct task_struct *parent = (void *)arguments[0], *child = (void *)arguments[1];

  return is_target_process(parent->tgid) || !is_member(child) || is_member(parent) ? 0 : admit(child);
}

SEC("tp_btf/cgroup_rmdir") int on_cgroup_removal(__u64 *arguments) {
  __u64 cgroup = arguments[0];

  if (is_in_target_hierarchy(cgroup) && READ_AS(struct cgroup, cgroup, kn, id) == target_cgroup.inode)
    is_cgroup_removed = true;
  return 0;
}
