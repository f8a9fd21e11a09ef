/* Where a thread runs: its ids in its container, its cgroup and its root. */
#pragma once

#include "sts-inquiry.bpf.h"

enum { MAX_HIERARCHIES = 16, MAX_CGROUP_DEPTH = 32, ROOT_REST_NANOSECONDS = 20000000 };

const volatile __u64 own_root;
const volatile StsCgroupId target_cgroup;

/* Counts the moves of followed threads between cgroups, from 1. After each, every place is told again. */
__u32 n_moves = 1;
__u64 last_urgent_root, last_urgent_time;

/* The id that the thread with this struct pid knows itself by; 0 if that is the machine's own. */
static __always_inline int find_inner_id(struct pid *pid) {
  __u64 level = BPF_CORE_READ(pid, level);
  __u64 ids = FIELD_AT((__u64)pid, struct pid, numbers) + level * bpf_core_type_size(struct upid);

  return level > 0 ? READ_AS(struct upid, ids, nr) : 0;
}

/* 0 for a thread that is ending. */
static __always_inline __u64 find_root(__u64 task) {
  struct vfsmount *mount = READ_AS(struct task_struct, task, fs, root.mnt);
  struct dentry *folder = READ_AS(struct task_struct, task, fs, root.dentry);

  if (!mount)
    return 0;
  return STS_ROOT_ID(READ_AS(struct mount, (__u64)mount - OFFSET_OF(struct mount, mnt), mnt_id),
                     folder == BPF_CORE_READ(mount, mnt_root) ? 0 : BPF_CORE_READ(folder, d_inode, i_ino));
}

static __always_inline __u64 get_parent_cgroup(__u64 cgroup) {
  return (__u64)READ_AS(struct cgroup, cgroup, self.parent, cgroup);
}

static __always_inline bool is_in_target_hierarchy(__u64 cgroup) {
  __u64 link = (__u64)READ_AS(struct cgroup, cgroup, root, kf_root, supers.next);

  return target_cgroup.inode != 0 &&
         READ_AS(struct kernfs_super_info, link - OFFSET_OF(struct kernfs_super_info, node), sb, s_dev) ==
             target_cgroup.device;
}

/* With cgroups of version 1 a thread is in several. This is the one beside the recorded cgroup; else that of
 * version 2, unless only another says more than "/". */
__noinline __u64 find_cgroup(__u64 task) {
  __u64 set = (__u64)READ_AS(struct task_struct, task, cgroups);
  __u64 list = FIELD_AT(set, struct css_set, cgrp_links), link = read_pointer(list);
  __u64 best = (__u64)READ_AS(struct css_set, set, dfl_cgrp);

  for (int i = 0; i < MAX_HIERARCHIES && link != list && link != 0; i++, link = read_pointer(link)) {
    __u64 cgroup =
        (__u64)READ_AS(struct cgrp_cset_link, link - OFFSET_OF(struct cgrp_cset_link, cgrp_link), cgrp);
    if (is_in_target_hierarchy(cgroup))
      return cgroup;
    if (get_parent_cgroup(best) == 0)
      best = cgroup;
  }
  return best;
}

__noinline int append_cgroup_path(Scratch *scratch, __u64 cgroup) {
  if (!scratch)
    return 0;
  scratch->head.flags |= STS_RECORD_PATH_UPWARD;
  for (int depth = 0; depth < MAX_CGROUP_DEPTH && get_parent_cgroup(cgroup) != 0; depth++) {
    const char *name = READ_AS(struct cgroup, cgroup, kn, name);
    __u64 size = scratch->head.size;
    if (size > STS_RECORD_MAX_TEXT)
      break;
    long length = bpf_probe_read_kernel_str(scratch->bytes + size, MAX_NAME, name);
    if (length <= 0)
      break;
    scratch->head.size += length;
    cgroup = get_parent_cgroup(cgroup);
  }
  if (get_parent_cgroup(cgroup) != 0)
    scratch->head.flags |= STS_RECORD_PATH_CUT;
  return 0;
}

/* A record about @task, which need not be running. */
static __always_inline void begin_record_of(__u64 task, StsRecord *head, StsRecordType type, __u16 size) {
  begin_record(head, type, size);
  head->tid = READ_AS(struct task_struct, task, pid);
  head->pid = READ_AS(struct task_struct, task, tgid);
}

/* The recorder must get hold of a container's root while a process has it. */
static __always_inline bool is_urgent_root(__u64 root, __u64 now) {
  if (root == 0 || root == own_root ||
      (root == last_urgent_root && now - last_urgent_time < ROOT_REST_NANOSECONDS))
    return false;
  last_urgent_root = root;
  last_urgent_time = now;
  return true;
}

/* Returns whether the record went out. */
__noinline int output_place(Scratch *scratch, __u64 task, __u64 root) {
  if (!scratch)
    return false;
  StsPlaceRecord *record = (StsPlaceRecord *)scratch->bytes;

  record->root = root;
  record->inner_tid = find_inner_id(READ_AS(struct task_struct, task, thread_pid));
  record->inner_pid = find_inner_id(READ_AS(struct task_struct, task, group_leader, thread_pid));
  begin_record_of(task, &scratch->head, STS_RECORD_PLACE, sizeof *record);
  append_cgroup_path(scratch, find_cgroup(task));
  return output_with_flags(scratch, scratch->head.size & (STS_RECORD_MAX_SIZE - 1),
                           is_urgent_root(root, scratch->head.time) ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

/* Tells the place if it has changed, and overwrites @scratch then. Only for threads whose files are wanted
 * does it tell the root. */
static __always_inline void check_place(Scratch *scratch, Thread *thread, struct task_struct *task) {
  __u64 root = wants_stacks_of(thread) ? find_root((__u64)task) : 0;
  __u32 moves = n_moves;

  if ((root != thread->place.root || moves != thread->place.n_moves) &&
      output_place(scratch, get_address_of(task), root))
    thread->place = (StsToldPlace){root, moves};
}

/* The same for the scheduler's events, which cannot afford to look for a new root. */
static __always_inline void check_place_quickly(Thread *thread, struct task_struct *task) {
  Scratch *scratch = thread && thread->place.n_moves != n_moves ? get_scratch(SCRATCH_SCHED) : NULL;

  if (scratch)
    check_place(scratch, thread, task);
}

static long step_up_file_system(__u32 index, PathWalk *walk) {
  struct dentry *dentry = walk->dentry;
  __u64 size = walk->scratch->head.size;

  walk->dentry = BPF_CORE_READ(dentry, d_parent);
  if (walk->dentry == dentry || size > STS_RECORD_MAX_TEXT)
    return 1;
  long length =
      bpf_probe_read_kernel_str(walk->scratch->bytes + size, MAX_NAME, BPF_CORE_READ(dentry, d_name.name));
  if (length > 0)
    walk->scratch->head.size += length;
  return 0;
}

/* A container can be gone before the recorder gets to its root. Its files then still lie where they were
 * mounted from, or in a layer. */
__noinline int output_source(Scratch *scratch, __u64 task, __u64 file) {
  PathWalk walk = {scratch, READ_AS(struct file, file, f_path.dentry)};

  if (!scratch || find_root(task) == own_root)
    return 0;
  begin_record_of(task, &scratch->head, STS_RECORD_SOURCE, sizeof scratch->number);
  scratch->head.flags = STS_RECORD_PATH_UPWARD;
  scratch->number.number = READ_AS(struct file, file, f_path.dentry, d_sb, s_dev);
  bpf_loop(MAX_PATH_STEPS, step_up_file_system, &walk, 0);
  output_scratch(scratch);
  return 0;
}
