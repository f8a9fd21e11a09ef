/* Futexes. The kernel knows only a word, but glibc keeps a lock's owner beside it. Any memory can stand
 * there, so a lock must look right in every field, and its owner must be a living thread. */
#pragma once

#include <linux/futex.h>

#include "sts-inquiry.bpf.h"

/* The structs of glibc's ABI, which are no kernel's. */
typedef struct {
  __u32 word, count, owner, n_users, kind, spins, robust_list[4];
} Mutex;

typedef struct {
  __u32 readers, writers, phase_word, writers_word, padding[2], writer, is_shared, elision[2], reserved[2],
      preference;
} RwLock;

typedef struct {
  __u32 word, count, owner[2]; /* the address of the thread's control block */
} StdioLock;

enum {
  MUTEX_CONTENDED = 2,
  MUTEX_TYPES = 3,
  MUTEX_RECURSIVE = 1,
  MUTEX_ROBUST = 16,
  MUTEX_SHARED = 128,
  MUTEX_ELISION = 256 | 512,
  MUTEX_MAX_USERS = 1 << 22,
  RWLOCK_WRITE_PHASE = 1,
  RWLOCK_WRITE_LOCKED = 2,
  RWLOCK_READER_SHIFT = 3,
  RWLOCK_HAS_WAITERS = 2,
  RWLOCK_MAX_PREFERENCE = 2,
};

static __always_inline bool is_private_futex(const Inquiry *inquiry) {
  return inquiry->arguments[1] & FUTEX_PRIVATE_FLAG;
}

static __always_inline __u64 find_owner(const Inquiry *inquiry, __u32 tid) {
  __u64 owner = find_task(inquiry->task, tid);

  return !is_private_futex(inquiry) ||
                 READ_AS(struct task_struct, owner, mm) == READ_AS(struct task_struct, inquiry->task, mm)
             ? owner
             : 0;
}

static __always_inline bool is_mutex(const Inquiry *inquiry, const Mutex *mutex) {
  __u32 expected = inquiry->arguments[2];

  if (mutex->kind & ~(MUTEX_TYPES | MUTEX_ROBUST | MUTEX_SHARED | MUTEX_ELISION) ||
      mutex->n_users > MUTEX_MAX_USERS)
    return false;
  if (mutex->kind & MUTEX_ROBUST)
    return expected & FUTEX_WAITERS && (expected & FUTEX_TID_MASK) == mutex->owner;
  return expected == MUTEX_CONTENDED && mutex->n_users > 0 &&
         (mutex->count > 0) == ((mutex->kind & MUTEX_TYPES) == MUTEX_RECURSIVE) &&
         !(mutex->kind & MUTEX_SHARED) == is_private_futex(inquiry) &&
         (mutex->robust_list[0] | mutex->robust_list[1] | mutex->robust_list[2] | mutex->robust_list[3]) == 0;
}

static __always_inline bool describe_mutex(Scratch *scratch) {
  Inquiry *inquiry = get_inquiry(scratch);
  const Mutex *mutex = (Mutex *)&inquiry->futex_words[FUTEX_WORDS_BEFORE];

  if (is_mutex(inquiry, mutex))
    scratch->wait.other_tid = adopt_task(find_owner(inquiry, mutex->owner));
  return scratch->wait.other_tid != 0;
}

static __always_inline __u64 get_stdio_owner(const Inquiry *inquiry) {
  const StdioLock *lock = (StdioLock *)&inquiry->futex_words[FUTEX_WORDS_BEFORE];

  return (__u32)inquiry->arguments[2] == MUTEX_CONTENDED ? (__u64)lock->owner[1] << 32 | lock->owner[0] : 0;
}

/* The inquiry's count is the id in what may be the owner's control block. */
static __always_inline bool describe_stdio_lock(Scratch *scratch) {
  Inquiry *inquiry = get_inquiry(scratch);
  __u64 owner = find_owner(inquiry, inquiry->count);

  if (owner == 0 || get_thread_self(owner) != get_stdio_owner(inquiry))
    return false;
  scratch->wait.other_tid = adopt_task(owner);
  return true;
}

/* Takes the futex for the lock's word number @place. Readers leave no ids. */
static __noinline bool describe_rwlock(Scratch *scratch, __u32 place) {
  Inquiry *inquiry = get_inquiry(scratch);
  const RwLock *lock = (RwLock *)&inquiry->futex_words[FUTEX_WORDS_BEFORE - place];
  __u64 address = scratch->wait.address - place * sizeof(__u32);

  if (address % 8 != 0 || !(lock->readers & RWLOCK_WRITE_LOCKED) || lock->phase_word > 3 ||
      (lock->writers_word | RWLOCK_HAS_WAITERS) != 3 || lock->is_shared == is_private_futex(inquiry) ||
      lock->is_shared > 1 || lock->preference > RWLOCK_MAX_PREFERENCE ||
      (lock->padding[0] | lock->padding[1] | lock->reserved[0] | lock->reserved[1]) != 0)
    return false;
  if (!(lock->readers & RWLOCK_WRITE_PHASE) &&
      (lock->writer != 0 || lock->readers >> RWLOCK_READER_SHIFT == 0))
    return false;
  scratch->wait.other_tid = adopt_task(find_owner(inquiry, lock->writer));
  if (lock->writer != 0 && scratch->wait.other_tid == 0)
    return false;
  scratch->wait.address = address;
  return true;
}

/* The kernel clears a word as a thread ends. It holds the thread's id until then. */
static __always_inline bool describe_join(Scratch *scratch) {
  Inquiry *inquiry = get_inquiry(scratch);
  __u64 thread = is_private_futex(inquiry) ? 0 : find_task(inquiry->task, inquiry->arguments[2]);

  if (thread == 0 || (__u64)READ_AS(struct task_struct, thread, clear_child_tid) != scratch->wait.address)
    return false;
  scratch->wait.other_tid = adopt_task(thread);
  return true;
}

static __always_inline StsWaitObject classify_futex(Scratch *scratch) {
  Inquiry *inquiry = get_inquiry(scratch);
  __u32 command = inquiry->arguments[1] & FUTEX_CMD_MASK;

  if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2) {
    scratch->wait.other_tid =
        adopt_task(find_task(inquiry->task, inquiry->futex_words[FUTEX_WORDS_BEFORE] & FUTEX_TID_MASK));
    return STS_OBJECT_MUTEX;
  }
  if ((command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) || (__u32)inquiry->arguments[2] == 0)
    return STS_OBJECT_FUTEX;
  if (describe_mutex(scratch) || describe_stdio_lock(scratch))
    return STS_OBJECT_MUTEX;
  if (describe_join(scratch))
    return STS_OBJECT_THREAD;
  if (command == FUTEX_WAIT_BITSET &&
      (describe_rwlock(scratch, offsetof(RwLock, phase_word) / sizeof(__u32)) ||
       describe_rwlock(scratch, offsetof(RwLock, writers_word) / sizeof(__u32)) ||
       describe_rwlock(scratch, 0)))
    return STS_OBJECT_RWLOCK;
  return STS_OBJECT_FUTEX;
}

__noinline int describe_futex(Scratch *scratch) {
  if (!scratch)
    return 0;
  scratch->wait.object = classify_futex(scratch);
  return 0;
}

/* Each process can have shared memory at an address of its own. */
__noinline int key_shared_futex(Scratch *scratch) {
  Area area = {0};

  if (!scratch)
    return 0;
  __u64 address = scratch->wait.address & ~(__u64)7;
  if (find_area_of(get_inquiry(scratch)->task, address, &area) && area.flags & VM_SHARED && area.file)
    scratch->wait.key =
        make_file_key((__u64)area.file) + (address - area.start + area.offset) * multiplier(3);
  return 0;
}

static __always_inline void inquire_futex(Scratch *scratch, struct task_struct *task, bool is_current) {
  Inquiry *inquiry = get_inquiry(scratch);
  __u32 *word = &inquiry->futex_words[FUTEX_WORDS_BEFORE];
  __u64 address = inquiry->arguments[0], rest = sizeof(RwLock) - sizeof(Mutex);

  /* In three parts, since the lock may lie at either end of its memory. */
  read_user(inquiry->futex_words, FUTEX_WORDS_BEFORE * sizeof *word,
            address - FUTEX_WORDS_BEFORE * sizeof *word, task, is_current);
  read_user(word, sizeof(Mutex), address, task, is_current);
  read_user((Mutex *)word + 1, rest, address + sizeof(Mutex), task, is_current);
  /* Every control block has its thread's id at the same place, which the kernel is to clear. */
  inquiry->count = 0;
  if (get_stdio_owner(inquiry) != 0 && (__u32)inquiry->arguments[1] == FUTEX_WAIT_PRIVATE)
    read_user(&inquiry->count, sizeof inquiry->count,
              get_stdio_owner(inquiry) + (__u64)READ_AS(struct task_struct, inquiry->task, clear_child_tid) -
                  get_thread_self(inquiry->task),
              task, is_current);
  scratch->wait.address = address;
  describe_futex(scratch);
  if (!is_private_futex(inquiry))
    key_shared_futex(scratch);
}
