/* The stack of a goroutine whose thread has gone over to another: for C, the runtime, the vDSO or a signal.
 */
#pragma once

#include "sts-go-records.h"
#include "sts-runtime-reading.bpf.h"

/* The same in all known versions. */
enum {
  GO_STACK_LOW = 0,
  GO_STACK_HIGH = 8,
  GO_THREAD = 48,
  GO_SAVED_SP = 56,
  GO_SAVED_PC = 64,
  GO_THREAD_OWN = 0
};

enum { MAX_GOROUTINE_STACK = 7 << 10, MAX_FOREIGN_FRAMES = 16 };

typedef struct {
  ReadThread read;
  __u64 low, high, frame;
  StsRuntimeRecord record;
  StsGoroutine goroutine;
  char stack[MAX_GOROUTINE_STACK];
} GoRoom;

_Static_assert(sizeof(GoRoom) <= RUNTIME_ROOM, "It stands in one of the runtime_rooms");

static __always_inline bool is_on_goroutine_stack(const GoRoom *room, __u64 address) {
  return address - room->low < room->high - room->low;
}

/* For the vDSO and for signals nothing is saved, but their frame pointers lead back. */
DEFINE_STEP(follow_go_frame) {
  GoRoom *room = self->room;

  if (!is_on_goroutine_stack(room, room->frame)) {
    room->frame = peek(self, room->frame, 0);
    return room->frame == 0;
  }
  room->goroutine.pc = peek(self, room->frame, sizeof(__u64)) - 1;
  room->goroutine.sp = GO_CALLER_SP(room->frame, peek(self, room->frame, 0));
  return 1;
}

/* Returns false if the thread has no goroutine, or is on its stack. */
static __always_inline bool find_left_goroutine(const Reading *self, const Scratch *scratch,
                                                __u64 in_register) {
  GoRoom *room = self->room;
  __u64 task = READ_THREAD(self)->task;
  __u64 running =
      LAYOUT(self, STS_GO_TLS) ? peek(self, get_thread_pointer(task), LAYOUT(self, STS_GO_TLS)) : in_register;
  __u64 thread = peek(self, running, GO_THREAD),
        goroutine = peek(self, thread, LAYOUT(self, STS_GO_THREAD_GOROUTINE));

  if (goroutine == 0 || peek(self, goroutine, GO_THREAD) != thread ||
      peek(self, thread, LAYOUT(self, STS_GO_THREAD_ID)) != get_own_thread_id(task))
    return false;
  room->low = peek(self, goroutine, GO_STACK_LOW);
  room->high = peek(self, goroutine, GO_STACK_HIGH);
  if (is_on_goroutine_stack(room, scratch->sched.sp))
    return false;
  room->goroutine = (StsGoroutine){0};
  room->frame = scratch->sched.bp;
  if (running == peek(self, thread, GO_THREAD_OWN))
    room->goroutine = (StsGoroutine){peek(self, goroutine, GO_SAVED_PC), peek(self, goroutine, GO_SAVED_SP),
                                     peek(self, goroutine, LAYOUT(self, STS_GO_SAVED_LINK))};
  else
    REPEAT(self, follow_go_frame, MAX_FOREIGN_FRAMES);
  return is_on_goroutine_stack(room, room->goroutine.sp);
}

static __always_inline void take_goroutine(const Reading *self, Scratch *scratch) {
  GoRoom *room = self->room;
  __u64 in_register =
      GOROUTINE(get_user_registers(self->is_other ? self->other : bpf_get_current_task_btf()));

  room->record.part = 0;
  if (find_left_goroutine(self, scratch, in_register)) {
    __u64 size = room->high - room->goroutine.sp;
    if (size > MAX_GOROUTINE_STACK)
      size = MAX_GOROUTINE_STACK;
    barrier_var(size);
    if (size <= MAX_GOROUTINE_STACK && copy_memory(self, room->stack, size, room->goroutine.sp)) {
      send_frames(self, scratch, &room->record, sizeof room->goroutine + size);
      return;
    }
  }
  send_frames(self, scratch, &room->record, 0);
}
