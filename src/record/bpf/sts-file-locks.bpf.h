/* File locks, and their holders from the list that the kernel keeps for each file. */
#pragma once

#include <linux/fs.h>

#include "sts-ends.bpf.h"

enum {
  MAX_FILE_LOCKS = 1024,
  F_SETLK = 6,
  F_SETLKW = 7,
  F_OFD_SETLK = 37,
  F_OFD_SETLKW = 38,
  F_RDLCK = 0,
  F_WRLCK = 1,
  LOCK_EX = 2,
};

static __always_inline bool is_locking(long number, __u32 command) {
  return number == __NR_flock ||
         (number == __NR_fcntl &&
          (command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK || command == F_OFD_SETLKW));
}

/* Linux 6.9 moved these fields into a struct of their own. */
#define LOCK_FIELD(lock, name) \
  (bpf_core_field_exists(((struct file_lock *)0)->c) ? READ_AS(struct file_lock, lock, c.flc_##name) \
                                                     : READ_AS(struct file_lock___6_1, lock, fl_##name))

static __always_inline __u64 find_lock_of_link(__u64 link) {
  if (bpf_core_field_exists(((struct file_lock *)0)->c))
    return link - OFFSET_OF(struct file_lock, c.flc_list);
  return link - OFFSET_OF(struct file_lock___6_1, fl_list);
}

static long try_file_lock(__u32 index, Scratch **scratch) {
  Inquiry *inquiry = get_inquiry(*scratch);

  inquiry->cursor = (__u64)READ_AS(struct list_head, inquiry->cursor, next);
  if (inquiry->cursor == inquiry->lock.list || inquiry->cursor == 0)
    return 1;
  __u64 lock = find_lock_of_link(inquiry->cursor);
  __s64 start = inquiry->lock.start, length = inquiry->lock.length;
  if ((__u64)LOCK_FIELD(lock, owner) == inquiry->lock.owner ||
      (LOCK_FIELD(lock, type) != F_WRLCK && inquiry->lock.type != F_WRLCK) ||
      READ_AS(struct file_lock, lock, fl_end) < start ||
      (length > 0 && READ_AS(struct file_lock, lock, fl_start) - start >= length))
    return 0;
  inquiry->found = LOCK_FIELD(lock, pid);
  return 1;
}

/* Turns what the program asked for into a type, a range from the file's start, an owner, and a list. */
static __always_inline void complete_lock_request(Inquiry *inquiry) {
  struct inode *inode = READ_AS(struct file, inquiry->file, f_inode);
  __u64 locks = (__u64)BPF_CORE_READ(inode, i_flctx);
  __u32 command = inquiry->arguments[1];

  inquiry->lock.owner = inquiry->file;
  if (inquiry->number == __NR_flock) {
    inquiry->lock.type = command & LOCK_EX ? F_WRLCK : F_RDLCK;
    inquiry->lock.start = inquiry->lock.length = 0;
    inquiry->lock.list = FIELD_AT(locks, struct file_lock_context, flc_flock);
    return;
  }
  inquiry->lock.list = FIELD_AT(locks, struct file_lock_context, flc_posix);
  if (command == F_SETLK || command == F_SETLKW)
    inquiry->lock.owner = (__u64)READ_AS(struct task_struct, inquiry->task, files);
  if (inquiry->lock.whence == SEEK_CUR)
    inquiry->lock.start += READ_AS(struct file, inquiry->file, f_pos);
  else if (inquiry->lock.whence == SEEK_END)
    inquiry->lock.start += BPF_CORE_READ(inode, i_size);
  if (inquiry->lock.length < 0) {
    inquiry->lock.start += inquiry->lock.length;
    inquiry->lock.length = -inquiry->lock.length;
  }
}

/* The kernel's list names only a process. Which of its threads last locked the file is kept among the ends.
 */
static __always_inline __u64 make_locker_key(__u64 file, __u64 pid) {
  return (__u64)READ_AS(struct file, file, f_inode) + pid * multiplier(4);
}

static __always_inline void note_locker(struct task_struct *task, int fd) {
  End *end = get_end(make_locker_key((__u64)find_file(fd), task->tgid));

  if (end)
    end->user = task->pid;
}

__noinline int describe_file_lock(Scratch *scratch) {
  if (!scratch)
    return 0;
  Inquiry *inquiry = get_inquiry(scratch);
  inquiry->file = find_file_of(inquiry->task, inquiry->arguments[0]);
  complete_lock_request(inquiry);
  inquiry->cursor = inquiry->lock.list;
  inquiry->found = 0;
  bpf_loop(MAX_FILE_LOCKS, try_file_lock, &scratch, 0);

  const End *locker = bpf_map_lookup_elem(&ends, &(__u64){make_locker_key(inquiry->file, inquiry->found)});
  __u64 holder = locker ? find_task(0, locker->user) : 0;
  scratch->wait.object = STS_OBJECT_FILE_LOCK;
  scratch->wait.key = make_file_key(inquiry->file);
  scratch->wait.other_tid = adopt_task(holder != 0 ? holder : find_task(0, inquiry->found));
  return 0;
}

static __always_inline void inquire_file_lock(Scratch *scratch, struct task_struct *task, bool is_current) {
  Inquiry *inquiry = get_inquiry(scratch);

  if (inquiry->number == __NR_fcntl)
    read_user(&inquiry->lock, 3 * sizeof(__u64), inquiry->arguments[2], task, is_current);
  describe_file_lock(scratch);
  append_path_of(scratch, inquiry->file);
}
