/* What all the parts of finding a wait's object work with. The thread in question need not be running. */
#pragma once

#include "sts-areas.bpf.h"
#include "sts-paths.bpf.h"
#include "sts-wait-types.h"

enum { MAX_POLLED = 256, MAX_SELECTED = 1024, MAX_TREE_DEPTH = 32, FUTEX_WORDS_BEFORE = 3 };

/* One end of a pipe or socket. */
typedef struct {
  __u64 file, inode_number, sock;
  __u64 key, other_key; /* of this end and the other; the second can be 0 */
  __u8 object;          /* StsWaitObject */
  bool connected;       /* this side made the connection */
  bool is_tcp;
} Stream;

/* The state of loops stands here too, where the verifier of Linux 6.1 assumes nothing about it. */
typedef struct {
  __u64 task, file;
  long number;
  __u64 arguments[5];
  Stream stream;
  __u32 events, count, n_pipes;
  __u64 cursor, found;
  union {
    __u32 futex_words[FUTEX_WORDS_BEFORE + 14];
    struct {
      int fd;
      __u16 events, ready;
    } polled[MAX_POLLED];
    __u8 selected[2][MAX_SELECTED / 8];
    __u64 unvisited[MAX_TREE_DEPTH];
    struct {
      __s16 type, whence;
      __s64 start, length;
      __u64 owner, list;
    } lock;
  };
} Inquiry;

_Static_assert(sizeof(Inquiry) <= sizeof(((Scratch *)0)->page), "An inquiry takes the place of the page");

static __always_inline Inquiry *get_inquiry(Scratch *scratch) {
  return (Inquiry *)scratch->page;
}

#define OFFSET_OF(Type, field) FIELD_AT((__u64)0, Type, field)

/* Within BPF_CORE_READ(), fields of the recorder's own structs would be looked for in the kernel too. */
#define READ_AS(Type, address, ...) \
  ({ \
    Type *object_ = (Type *)(address); \
    BPF_CORE_READ(object_, __VA_ARGS__); \
  })

/* Keeps the thread and the time of the record that @scratch holds. */
static __always_inline void begin_wait_record(Scratch *scratch, StsRecordType type, int tid) {
  StsRecord head = scratch->head;

  scratch->wait = (StsWaitRecord){.tid = tid};
  scratch->head = (StsRecord){sizeof scratch->wait, type, 0, head.core, head.tid, head.pid, head.time};
}

static __always_inline void begin_inquiry(Scratch *scratch, struct task_struct *task) {
  const struct pt_regs *registers = get_user_registers(task);
  Inquiry *inquiry = get_inquiry(scratch);

  inquiry->task = (__u64)task;
  inquiry->number = CALL_NUMBER(registers);
  inquiry->arguments[0] = CALL_ARGUMENT(registers, 0);
  inquiry->arguments[1] = CALL_ARGUMENT(registers, 1);
  inquiry->arguments[2] = CALL_ARGUMENT(registers, 2);
  inquiry->arguments[3] = CALL_ARGUMENT(registers, 3);
  inquiry->arguments[4] = CALL_ARGUMENT(registers, 4);
}

static __noinline __u64 find_file_of(__u64 task, unsigned int fd) {
  struct fdtable *table = READ_AS(struct task_struct, task, files, fdt);

  return fd < BPF_CORE_READ(table, max_fds) ? read_pointer((__u64)(BPF_CORE_READ(table, fd) + fd)) : 0;
}

static __always_inline __u64 find_task_of_pid(__u64 pid) {
  __u64 link = (__u64)READ_AS(struct pid, pid, tasks[0].first);
  __u64 task = link - OFFSET_OF(struct task_struct, pid_links);

  return link != 0 && READ_AS(struct task_struct, task, exit_state) == 0 ? task : 0;
}

/* The living thread that @viewer knows by @tid, or 0. Without @viewer, the id is the machine's own. */
__noinline int find_task_into(__u64 viewer, __u32 tid, __u64 *task) {
  enum { NODE_TAG = 2, NODE_SLOTS = 64, MAX_LEVELS = 4, PID_LIMIT = 1 << 22 };
  __u64 pid = (__u64)READ_AS(struct task_struct, viewer ? viewer : bpf_get_current_task(), thread_pid);
  __u64 level = viewer ? READ_AS(struct pid, pid, level) : 0;
  __u64 ids = FIELD_AT(pid, struct pid, numbers) + level * bpf_core_type_size(struct upid);
  __u64 entry = (__u64)READ_AS(struct upid, ids, ns, idr.idr_rt.xa_head);

  if (!task || tid == 0 || tid >= PID_LIMIT)
    return 0;
  for (int i = 0; i < MAX_LEVELS && (entry & 3) == NODE_TAG; i++) {
    __u64 node = entry - NODE_TAG, slot = tid >> (READ_AS(struct xa_node, node, shift) & 31);
    if (i == 0 && slot >= NODE_SLOTS)
      return 0;
    entry = read_pointer(FIELD_AT(node, struct xa_node, slots) + slot % NODE_SLOTS * sizeof entry);
  }
  *task = find_task_of_pid(entry);
  return 0;
}

static __always_inline __u64 find_task(__u64 viewer, __u32 tid) {
  __u64 task = 0;

  find_task_into(viewer, tid, &task);
  return task;
}

/* Follows @task from now on, so that it has a name. Returns its id, which is 0 without a @task. */
__noinline int adopt_task(__u64 task) {
  StsThreadRecord record = {.tid = READ_AS(struct task_struct, task, pid)};

  if (record.tid == 0 || STS_ID_SET_HAS(&followed_ids, record.tid))
    return record.tid;
  add_thread(record.tid);
  begin_record(&record.head, STS_RECORD_THREAD, sizeof record);
  hide_thread(&record.head);
  record.pid = READ_AS(struct task_struct, task, tgid);
  BPF_CORE_READ_STR_INTO(&record.name, (struct task_struct *)task, comm);
  output(&record, sizeof record);
  return record.tid;
}

/* The same for all who open the file. */
static __noinline __u64 make_file_key(__u64 file) {
  struct inode *inode = READ_AS(struct file, file, f_inode);

  return BPF_CORE_READ(inode, i_ino) * multiplier(0) + BPF_CORE_READ(inode, i_sb, s_dev) * multiplier(1) +
         BPF_CORE_READ(inode, i_generation) * multiplier(2);
}

static __always_inline void append_path_of(Scratch *scratch, __u64 file) {
  append_path_from(scratch, FIELD_AT(file, struct file, f_path), get_inquiry(scratch)->task);
}
