/* Open files and their paths. A path is read from the open file itself, so it is whole however and whenever
 * the file was opened. */
#pragma once

#include <linux/magic.h>

#include "sts-output.bpf.h"

enum { MAX_PATH_STEPS = 256, MAX_NAME = 256, CONFIGFS_MAGIC = 0x62656570 };

typedef struct {
  Scratch *scratch;
  struct dentry *dentry, *root;
  struct vfsmount *mount, *root_mount;
} PathWalk;

static long step_up(__u32 index, PathWalk *walk) {
  StsRecord *head = &walk->scratch->head;
  struct dentry *dentry = walk->dentry;
  struct vfsmount *mount = walk->mount;
  bool at_root = dentry == walk->root && mount == walk->root_mount;

  if (!at_root && dentry == BPF_CORE_READ(mount, mnt_root)) {
    __u64 offset = __builtin_preserve_field_info(((struct mount *)0)->mnt, BPF_FIELD_BYTE_OFFSET);
    struct mount *whole = (void *)((char *)mount - offset), *parent = BPF_CORE_READ(whole, mnt_parent);
    walk->dentry = BPF_CORE_READ(whole, mnt_mountpoint);
    walk->mount = (void *)((char *)parent + offset);
    if (parent != whole)
      return 0;
    at_root = true;
  }
  if (at_root) {
    head->flags &= ~STS_RECORD_PATH_CUT;
    return 1;
  }
  __u64 size = head->size;
  if (size > STS_RECORD_MAX_TEXT + MAX_NAME)
    return 1;
  long length =
      bpf_probe_read_kernel_str(walk->scratch->bytes + size, MAX_NAME, BPF_CORE_READ(dentry, d_name.name));
  if (length <= 0)
    return 1;
  head->size += length;
  walk->dentry = BPF_CORE_READ(dentry, d_parent);
  return walk->dentry == dentry;
}

/* Global, so that the verifier checks it once. Such a function takes the kernel's addresses as numbers. */
__noinline int append_path_from(Scratch *scratch, __u64 address, __u64 viewer) {
  const struct path *path = (void *)address;
  struct task_struct *task = (void *)viewer;
  PathWalk walk = {scratch, BPF_CORE_READ(path, dentry), BPF_CORE_READ(task, fs, root.dentry),
                   BPF_CORE_READ(path, mnt), BPF_CORE_READ(task, fs, root.mnt)};

  if (!scratch)
    return 0;
  scratch->head.flags |= STS_RECORD_PATH_UPWARD | STS_RECORD_PATH_CUT;
  bpf_loop(MAX_PATH_STEPS, step_up, &walk, 0);
  return 0;
}

static __always_inline void append_path(Scratch *scratch, const struct path *path) {
  append_path_from(scratch, (__u64)path, bpf_get_current_task());
}

static __always_inline struct file *find_file(unsigned int fd) {
  struct fdtable *table = bpf_get_current_task_btf()->files->fdt;

  return fd < table->max_fds ? (void *)read_pointer((__u64)(table->fd + fd)) : NULL;
}

/* Memory files and the like belong to no folder: each is its own parent. */
static __always_inline bool is_in_a_folder(struct file *file) {
  struct dentry *dentry = BPF_CORE_READ(file, f_path.dentry);

  return BPF_CORE_READ(dentry, d_parent) != dentry || BPF_CORE_READ(file, f_path.mnt, mnt_root) == dentry;
}

static __always_inline bool holds_files(unsigned long file_system) {
  return file_system != PROC_SUPER_MAGIC && file_system != SYSFS_MAGIC && file_system != TRACEFS_MAGIC &&
         file_system != DEBUGFS_MAGIC && file_system != CGROUP_SUPER_MAGIC &&
         file_system != CGROUP2_SUPER_MAGIC && file_system != CONFIGFS_MAGIC;
}

/* As opposed to none, a pipe, a socket, a device, or a window into the kernel. */
static __noinline bool is_stored_file(struct file *file) {
  struct inode *inode = BPF_CORE_READ(file, f_inode);
  unsigned int kind = BPF_CORE_READ(inode, i_mode) & S_IFMT;

  return (kind == S_IFREG || kind == S_IFDIR) && holds_files(BPF_CORE_READ(inode, i_sb, s_magic)) &&
         is_in_a_folder(file);
}

/* What is mapped from overlayfs is a file of one of its layers. Since Linux 6.7, the path that the program
 * knows follows that file in memory. The flag that says so has moved between releases, so this looks at what
 * follows instead: only a path has a mount and a name on the same file system. */
static __noinline const struct path *find_mapped_path(struct file *file) {
  struct backing_file *backing = (void *)file;

  if (!bpf_core_field_exists(backing->user_path))
    return &file->f_path;
  struct super_block *file_system = BPF_CORE_READ(backing, user_path.mnt, mnt_sb);
  if (file_system && file_system == BPF_CORE_READ(backing, user_path.dentry, d_sb))
    return &backing->user_path;
  return &file->f_path;
}
