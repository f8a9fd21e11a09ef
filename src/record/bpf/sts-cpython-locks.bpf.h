/* The GIL and its holder, and the locks of Python's threads, which are semaphores to the kernel. */
#pragma once

#include "sts-cpython-objects.bpf.h"

enum {
  PY_GIL_HOLDER = 8,
  PY_GIL_IS_LOCKED = 16,
  PY_GIL_SIZE = 208,
  PY_LOCK = 16,
  PY_LOCK_OWNER = 24,
  PY_METHOD_SELF = 24,
  PY_PARKED_ON = -8, /* from a thread's own semaphore, on which it waits for a PyMutex */
  MAX_STACK_SLOTS = 48,
};

static __always_inline void name_python_holder(const Reading *self, StsWaitRecord *wait, __u64 state) {
  __u64 task = READ_THREAD(self)->task, holder = find_task(task, peek(self, state, PYTHON(self, THREAD_ID)));

  wait->other_tid =
      holder != task && READ_AS(struct task_struct, holder, mm) == READ_AS(struct task_struct, task, mm)
          ? adopt_task(holder)
          : 0;
}

/* A thread waits on one of the GIL's conditions to get it, and on the other for the next to take it. */
static __always_inline bool describe_gil(const Reading *self, StsWaitRecord *wait, __u64 state) {
  __u64 runtime = READ_THREAD(self)->process.plan.addresses[0], gil = runtime + PYTHON(self, RUNTIME_GIL);

  if (PYTHON(self, RUNTIME_GIL) < 0)
    gil = peek(self,
               state ? peek(self, state, PY_THREAD_INTERPRETER)
                     : peek(self, runtime, PYTHON(self, INTERPRETERS) + PY_MAIN_INTERPRETER),
               PYTHON(self, INTERPRETER_GIL));
  if (wait->address - gil >= PY_GIL_SIZE)
    return false;
  name_python_holder(self, wait,
                     (int)peek(self, gil, PY_GIL_IS_LOCKED) == 1 ? peek(self, gil, PY_GIL_HOLDER) : 0);
  wait->object = STS_OBJECT_RUNTIME_LOCK;
  wait->address = gil;
  __builtin_memcpy(wait + 1, "GIL", sizeof "GIL" - 1);
  wait->head.size = sizeof *wait + sizeof "GIL" - 1;
  return true;
}

/* The scan's step is the mutex that the thread may be parked on. */
static __always_inline bool is_awaited_object(const Reading *self, __u64 object) {
  const PythonRoom *room = self->room;

  return object != 0 &&
         (object + PY_LOCK == room->scan.step || peek(self, object, PY_LOCK) == room->scan.futex);
}

/* Slots that are not in use hold anything, but an object counts only if it has this very futex. */
DEFINE_STEP(try_stack_slot) {
  enum { LOWEST_ADDRESS = 1 << 16, ADDRESS_BITS = 48 };
  PythonRoom *room = self->room;

  if (index >= room->scan.end)
    return 1;
  __u64 object = peek(self, room->scan.cursor, index * sizeof(__u64));
  if (!is_awaited_object(self, object)) {
    object = peek(self, object, PY_METHOD_SELF);
    if (object < LOWEST_ADDRESS || object >> ADDRESS_BITS || object % 8 != 0 ||
        !is_awaited_object(self, object))
      return 0;
  }
  room->scan.found = object;
  return 1;
}

static __always_inline bool is_signaller(const Reading *self, __u64 name) {
  __s32 hash = hash_python_name(self, name);
  bool is_listed = false;

#pragma unroll
  for (int i = 0; i < STS_PYTHON_MAX_SIGNALLERS; i++)
    is_listed |= LAYOUT(self, STS_PYTHON_FIRST_SIGNALLER + i) == hash;
  return is_listed;
}

/* The object whose method a frame calls, or the method that is bound to it, lies on the frame's stack. */
static __always_inline void describe_python_lock(const Reading *self, StsWaitRecord *wait) {
  PythonRoom *room = self->room;

  if (!copy_memory(self, room->code, PY_CODE_SIZE, peek(self, room->walk.frame, PYTHON(self, FRAME_CODE))))
    return;
  room->scan.cursor = room->walk.frame + PY_FRAME_LOCALS +
                      COPIED(__u32, room->code, PYTHON(self, CODE_N_LOCALS)) * sizeof(__u64);
  room->scan.end = COPIED(__u32, room->code, PYTHON(self, CODE_STACK_SIZE));
  room->scan.step = peek(self, wait->address, PY_PARKED_ON);
  room->scan.futex = wait->address;
  room->scan.found = 0;
  REPEAT(self, try_stack_slot, MAX_STACK_SLOTS);
  if (!read_type_name(self, peek(self, room->scan.found, PY_TYPE)) ||
      !starts_with_word(room->hashed, "_thread."))
    return;
  if ((char)room->hashed[1] == 'R') {
    room->search.ident = peek(self, room->scan.found, PY_LOCK_OWNER);
    room->search.id = ~0ULL;
    name_python_holder(self, wait, search_thread_states(self));
  } else if ((char)room->hashed[1] != 'l' || is_signaller(self, room->code[PY_CODE_NAME / 8])) {
    return;
  }
  wait->object = STS_OBJECT_RUNTIME_LOCK;
  wait->address = room->scan.found;
}

static __always_inline void inquire_python_lock(const Reading *self, StsWaitRecord *wait) {
  __u64 state = find_thread_state(self);

  if (!describe_gil(self, wait, state) && state != 0 && wait->object == STS_OBJECT_FUTEX && wait->key == 0)
    describe_python_lock(self, wait);
}
