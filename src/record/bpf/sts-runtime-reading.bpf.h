/* Reading a runtime's tables from memory that can hold anything, and sending what they tell. */
#pragma once

#include "sts-runtime-base.bpf.h"

enum { RUNTIME_ROOM = 12 << 10, FOUND_RING_SIZE = 4 << 20 };

/* Each runtime's part has its own struct for this. The state of its loops stands there too, where the
 * verifier assumes nothing about it. */
struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 2); /* the second is for programs that may sleep */
  __type(key, __u32);
  __type(value, __u64[RUNTIME_ROOM / 8]);
} runtime_rooms SEC(".maps");

/* While this is set, an iterator finds threads that the helper takes ahead of all else. What their runtimes
 * tell must come before that, and has a ring of its own. */
volatile bool is_attaching;

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, FOUND_RING_SIZE);
} found_runtimes SEC(".maps");

/* What the journal has been told of a thread. */
typedef struct {
  __u64 life;
  __u64 state;        /* the runtime's own struct for the thread, as last found */
  __u64 search_after; /* a time, since searching in vain must not cost much */
  __u64 name_hash;
  bool has_no_frames;
} RuntimeThread;

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 8192);
  __type(key, int);
  __type(value, RuntimeThread);
} runtime_threads SEC(".maps");

/* What each runtime's struct in a room starts with. Copies spare the stack, of which a program has 512 bytes.
 */
typedef struct {
  StsRuntimeProcess process;
  RuntimeThread thread;
  StsRecord head;
  __u64 task;
  bool goes_ahead; /* in found_runtimes */
} ReadThread;

typedef struct {
  void *room;
  struct task_struct *other;
  bool is_other; /* than the running thread */
} Reading;

#define READ_THREAD(reading) ((ReadThread *)(reading)->room)
#define LAYOUT(reading, field) (READ_THREAD(reading)->process.plan.layout[field])

/* A program that may not sleep must not even hold a call that does. So all that leads to one is inlined, with
 * is_other known to the compiler, and the body of each loop is made twice. */
#define DEFINE_STEP(name) \
  static __always_inline long name(__u32 index, const Reading *self); \
  static long name##_of_own(__u32 index, void *const *given) { \
    return name(index, &(Reading){given[0]}); \
  } \
  static long name##_of_other(__u32 index, void *const *given) { \
    return name(index, &(Reading){given[0], given[1], true}); \
  } \
  static __always_inline long name(__u32 index, const Reading *self)

#define REPEAT(reading, step, limit) \
  ((reading)->is_other ? bpf_loop(limit, step##_of_other, (void *[]){(reading)->room, (reading)->other}, 0) \
                       : bpf_loop(limit, step##_of_own, (void *[]){(reading)->room}, 0))

/* For @task, whose record @scratch holds. Returns its runtime. */
static __noinline StsRuntimeKind begin_reading(ReadThread *room, const Scratch *scratch, __u64 task,
                                               bool is_current) {
  const StsRuntimeProcess *process = find_runtime(scratch->head.pid);

  if (!process)
    return STS_RUNTIME_NONE;
  const RuntimeThread *thread = bpf_map_lookup_elem(&runtime_threads, &(int){scratch->head.tid});
  if (room->process.life != process->life || room->head.pid != scratch->head.pid)
    room->process = *process;
  room->thread = thread && thread->life == process->life ? *thread : (RuntimeThread){process->life};
  room->head = scratch->head;
  room->task = task;
  room->goes_ahead = !is_current && is_attaching;
  return process->plan.runtime;
}

static __noinline int end_reading(const ReadThread *room) {
  RuntimeThread *thread = bpf_map_lookup_elem(&runtime_threads, &room->head.tid);

  if (thread)
    *thread = room->thread;
  else
    bpf_map_update_elem(&runtime_threads, &room->head.tid, &room->thread, BPF_NOEXIST);
  return 0;
}

/* The id that the thread itself knows, which in a container is not the kernel's. */
static __noinline __u32 get_own_thread_id(__u64 task) {
  __u64 pid = (__u64)READ_AS(struct task_struct, task, thread_pid);

  return READ_AS(struct upid,
                 FIELD_AT(pid, struct pid, numbers) +
                     READ_AS(struct pid, pid, level) * bpf_core_type_size(struct upid),
                 nr);
}

/* What cannot be read is zeroed. */
static __always_inline bool copy_memory(const Reading *self, void *to, __u64 size, __u64 from) {
  return (self->is_other ? bpf_copy_from_user_task(to, size, (void *)from, self->other, 0)
                         : bpf_probe_read_user(to, size, (void *)from)) == 0;
}

/* A fault costs far more than a read, so nothing is read of no @object. */
static __noinline __u64 peek_own(__u64 object, __s64 offset) {
  __u64 word = 0;

  if (object != 0)
    bpf_probe_read_user(&word, sizeof word, (void *)(object + offset));
  return word;
}

static __noinline __u64 peek_other(__u64 object, __s64 offset, struct task_struct *task) {
  __u64 word;

  bpf_copy_from_user_task(&word, sizeof word, (void *)(object ? object + offset : 0), task, 0);
  return word;
}

/* The word at @offset in @object, or 0. */
static __always_inline __u64 peek(const Reading *self, __u64 object, __s64 offset) {
  return self->is_other ? peek_other(object, offset, self->other) : peek_own(object, offset);
}

static __noinline bool output_runtime_record(const ReadThread *room, StsRuntimeRecord *record, __u64 size) {
  record->runtime = room->process.plan.runtime;
  record->head = room->head;
  record->head.type = STS_RECORD_RUNTIME;
  record->head.flags = 0;
  record->head.size = size;
  if (!room->goes_ahead)
    return output(record, size);
  record->head.time = bpf_ktime_get_ns();
  return bpf_ringbuf_output(&found_runtimes, record, size, BPF_RB_NO_WAKEUP) == 0;
}

static __always_inline bool send_runtime_record(const Reading *self, StsRuntimeRecord *record, __u8 topic,
                                                __u64 size) {
  record->topic = topic;
  return output_runtime_record(self->room, record, size);
}

/* Without these the reader would take the thread's last ones, so the stack is then given up. */
static __always_inline void send_frames(const Reading *self, Scratch *scratch, StsRuntimeRecord *record,
                                        __u64 size) {
  if (size == 0 && READ_THREAD(self)->thread.has_no_frames)
    return;
  record->key = scratch->sched.sp;
  record->check = 0;
  bool is_sent = send_runtime_record(self, record, STS_TOPIC_FRAMES, sizeof *record + size);
  READ_THREAD(self)->thread.has_no_frames = is_sent && size == 0 && !READ_THREAD(self)->goes_ahead;
  if (!is_sent)
    scratch->sched.ip = 0;
}
