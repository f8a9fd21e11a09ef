/* The processes of a recorded cgroup: those that are in it or below it, and those that come. */
#pragma once

#include "sts-mappings.bpf.h"

enum { MAX_USER_NAMESPACES = 33 };

/* The user for whom the helper records; 0 for root. */
const volatile __u32 caller_uid, caller_gid;

volatile bool is_cgroup_removed;

__noinline int is_within_target(__u64 cgroup) {
  if (!is_in_target_hierarchy(cgroup))
    return false;
  for (int depth = 0; depth < MAX_CGROUP_DEPTH && cgroup != 0; depth++, cgroup = get_parent_cgroup(cgroup))
    if (READ_AS(struct cgroup, cgroup, kn, id) == target_cgroup.inode)
      return true;
  return false;
}

/* As the kernel judges tracing: it runs as the caller with no further rights, or in a user namespace that the
 * caller has made. */
__noinline int is_callers(__u64 task) {
  const struct cred *rights = READ_AS(struct task_struct, task, real_cred);
  struct user_namespace *namespace = BPF_CORE_READ(rights, user_ns);

  if (caller_uid == 0)
    return true;
  for (int i = 0; i < MAX_USER_NAMESPACES && BPF_CORE_READ(namespace, level) > 1; i++)
  namespace = BPF_CORE_READ(namespace, parent);
  if (BPF_CORE_READ(namespace, level) == 1)
    return BPF_CORE_READ(namespace, owner.val) == caller_uid;
  return BPF_CORE_READ(rights, uid.val) == caller_uid && BPF_CORE_READ(rights, euid.val) == caller_uid &&
         BPF_CORE_READ(rights, suid.val) == caller_uid && BPF_CORE_READ(rights, gid.val) == caller_gid &&
         BPF_CORE_READ(rights, egid.val) == caller_gid && BPF_CORE_READ(rights, sgid.val) == caller_gid &&
         read_pointer(FIELD_AT((__u64)rights, struct cred, cap_permitted)) == 0;
}

static __always_inline bool is_member(struct task_struct *task) {
  return !(task->flags & PF_KTHREAD) && is_within_target(find_cgroup(get_address_of(task)));
}

/* The helper reads the ids, and asks the kernel itself whether the caller may trace each. */
SEC("iter/task") int list_members(struct bpf_iter__task *context) {
  struct task_struct *task = context->task;

  if (task && is_member(task))
    bpf_seq_write(context->meta->seq, &(int){task->tgid}, sizeof(int));
  return 0;
}

static __always_inline int admit(struct task_struct *task) {
  Scratch *scratch = get_scratch(SCRATCH_EXEC);

  if (!enabled || !scratch || target_cgroup.inode == 0 || is_target_process(task->tgid) ||
      task->flags & PF_EXITING || !is_member(task) || !is_callers(get_address_of(task)))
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

/* A service's process enters as root, and becomes its user's before it starts the program. */
SEC("tp_btf/sched_process_exec") int on_exec_in_cgroup(__u64 *arguments) {
  return admit((void *)arguments[0]);
}

SEC("tp_btf/cgroup_rmdir") int on_cgroup_removal(__u64 *arguments) {
  __u64 cgroup = arguments[0];

  if (is_in_target_hierarchy(cgroup) && READ_AS(struct cgroup, cgroup, kn, id) == target_cgroup.inode)
    is_cgroup_removed = true;
  return 0;
}
