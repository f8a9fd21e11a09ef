/* The fields of the kernel's structs that the recorder reads. libbpf looks each one up by name in the
 * running kernel's BTF, so neither their order nor what is left out matters. */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

enum {
  PAGE_SIZE = 4096,
  PF_KTHREAD = 0x00200000,
  VM_EXEC = 4,
  VM_SHARED = 8,
  PROT_EXEC = 4,
  MS_SYNC = 4,
  S_IFMT = 0170000,
  S_IFREG = 0100000,
  S_IFDIR = 0040000,
  REQ_OP_MASK = 0xff,
  SECTOR_SIZE = 512,

  TASK_INTERRUPTIBLE = 0x1,
  TASK_STOPPED = 0x4,
  TASK_TRACED = 0x8,
  TASK_PARKED = 0x40,
  TASK_DEAD = 0x80,
  TASK_NOLOAD = 0x400,

  /* The build's own headers may be too old to have all of these. */
  NR_FUTEX_WAITV = 449,
  NR_FUTEX_WAIT = 455,
  FUTEX_WAITER_ADDRESS = 8, /* its place in struct futex_waitv */
  IORING_OP_READV = 1,
  IORING_OP_WRITEV = 2,
  IORING_OP_FSYNC = 3,
  IORING_OP_READ_FIXED = 4,
  IORING_OP_WRITE_FIXED = 5,
  IORING_OP_SYNC_FILE_RANGE = 8,
  IORING_OP_READ = 22,
  IORING_OP_WRITE = 23,
  IORING_OP_READV_FIXED = 60,
  IORING_OP_WRITEV_FIXED = 61,
  REQ_F_FIXED_FILE = 1 << 0,
  REQ_F_CQE_SKIP = 1 << 6,
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct pt_regs {
  unsigned long ip, sp, bp, ax, bx, di, si, dx, r10, r8, r14, orig_ax; /* x86-64 */
  __u64 regs[31], pc, orig_x0;                                         /* arm64, which has sp too */
  __s32 syscallno;
};

struct list_head {
  struct list_head *next, *prev;
};

struct hlist_node {
  struct hlist_node *next;
};

struct qstr {
  const unsigned char *name;
};

struct dentry {
  struct dentry *d_parent;
  struct qstr d_name;
  struct super_block *d_sb;
  struct inode *d_inode;
};

struct vfsmount {
  struct dentry *mnt_root;
  struct super_block *mnt_sb;
};

struct mount {
  struct mount *mnt_parent;
  struct dentry *mnt_mountpoint;
  struct vfsmount mnt;
  int mnt_id;
};

struct path {
  struct vfsmount *mnt;
  struct dentry *dentry;
};

struct super_block {
  unsigned long s_magic;
  __u32 s_dev;
};

struct inode {
  unsigned short i_mode;
  struct super_block *i_sb;
  unsigned long i_ino;
  long long i_size, i_mtime_sec;
  __u32 i_mtime_nsec, i_generation, i_rdev;
  struct file_lock_context *i_flctx;
  void *i_private;
};

struct timespec64 {
  long long tv_sec;
  long tv_nsec;
};

/* As it was in those releases. libbpf ignores what follows three underscores. */
struct inode___6_1 {
  struct timespec64 i_mtime;
};

struct inode___6_7 {
  struct timespec64 __i_mtime;
};

struct file {
  struct path f_path;
  struct inode *f_inode;
  unsigned int f_mode;
  long long f_pos;
  void *private_data;
  struct hlist_head *f_ep;
};

struct backing_file {
  struct path user_path;
};

struct io_cqe {
  __s32 res;
  int fd;
};

struct io_kiocb {
  struct file *file;
  __u8 opcode;
  unsigned int flags; /* the low half, where it has 64 bits */
  struct io_cqe cqe;
};

struct fdtable {
  unsigned int max_fds;
  struct file **fd;
};

struct files_struct {
  struct fdtable *fdt;
};

struct fs_struct {
  struct path root;
};

struct vm_area_struct {
  unsigned long vm_start, vm_end, vm_pgoff, vm_flags;
  struct file *vm_file;
  struct mm_struct *vm_mm;
};

struct maple_tree {
  void *ma_root;
};

struct maple_range_64 {
  unsigned long pivot[15];
  void *slot[16];
};

struct maple_arange_64 {
  void *slot[10];
};

typedef struct {
  void *vdso;
} mm_context_t;

struct mm_struct {
  struct maple_tree mm_mt;
  unsigned long start_stack, exec_vm, saved_auxv[2];
  mm_context_t context;
};

typedef struct {
  int counter;
} atomic_t;

typedef struct {
  unsigned long sig[1];
} sigset_t;

struct sigpending {
  sigset_t signal;
};

struct signal_struct {
  struct sigpending shared_pending;
  atomic_t live;
};

struct thread_info {
  unsigned long flags;
  __u32 status, cpu;
};

struct kernfs_node {
  const char *name;
  __u64 id;
};

struct kernfs_root {
  struct list_head supers;
};

struct kernfs_super_info {
  struct super_block *sb;
  struct list_head node;
};

struct cgroup_root {
  struct kernfs_root *kf_root;
};

struct cgroup_subsys_state {
  struct cgroup *cgroup;
  struct cgroup_subsys_state *parent;
};

struct cgroup {
  struct cgroup_subsys_state self;
  struct kernfs_node *kn;
  struct cgroup_root *root;
};

struct css_set {
  struct cgroup *dfl_cgrp;
  struct list_head cgrp_links;
};

struct cgrp_cset_link {
  struct cgroup *cgrp;
  struct list_head cgrp_link;
};

struct hrtimer {
  __s64 _softexpires;
};

struct cfs_bandwidth {
  __s64 period, quota;
  struct hrtimer period_timer;
  int nr_throttled;
};

struct task_group {
  struct cgroup_subsys_state css;
  struct task_group *parent;
  struct cfs_bandwidth cfs_bandwidth;
};

struct cfs_rq {
  struct task_group *tg;
  int runtime_enabled, throttle_count;
  __s64 runtime_remaining;
  __u64 throttled_clock_pelt_time, throttled_clock_self_time;
};

struct sched_entity {
  struct sched_entity *parent;
  struct cfs_rq *cfs_rq;
};

struct thread_struct {
  unsigned long fsbase;
  struct {
    unsigned long tp_value;
  } uw;
};

struct task_struct {
  struct thread_info thread_info;
  unsigned int __state, flags;
  int prio, pid, tgid;
  char comm[16];
  struct mm_struct *mm;
  struct fs_struct *fs;
  struct files_struct *files;
  struct signal_struct *signal;
  struct sigpending pending;
  sigset_t blocked;
  struct thread_struct thread;
  struct task_struct *group_leader;
  struct css_set *cgroups;
  struct pid *thread_pid;
  struct hlist_node pid_links[4];
  struct list_head children, sibling;
  struct completion *vfork_done;
  int *clear_child_tid;
  int exit_state;
  __u64 start_time;
  unsigned int in_iowait : 1;
  __u8 on_cpu; /* the low byte, where it has four */
  bool throttled;
  struct sched_entity se;
  struct task_group *sched_task_group;
};

struct bpf_iter_meta {
  struct seq_file *seq;
};

struct bpf_iter__task {
  struct bpf_iter_meta *meta;
  struct task_struct *task;
};

struct irqaction {
  const char *name;
};

struct linux_binprm {
  const char *filename;
};

struct gendisk {
  int major, first_minor;
  char disk_name[32];
};

struct request_queue {
  struct gendisk *disk;
};

struct request {
  struct request_queue *q;
  unsigned int cmd_flags, __data_len;
  __u64 __sector;
};

struct kobject {
  const char *name;
};

struct device {
  struct kobject kobj;
};

struct dma_fence {
  __u64 context, seqno;
};

struct drm_gpu_scheduler {
  const char *name;
  struct device *dev;
};

struct drm_sched_fence {
  struct dma_fence finished;
};

struct drm_sched_job {
  struct drm_gpu_scheduler *sched;
  struct drm_sched_fence *s_fence;
};

#pragma clang attribute pop
