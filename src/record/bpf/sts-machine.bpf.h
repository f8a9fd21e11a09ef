/* All that differs between x86-64 and arm64. No other BPF header names a register. */
#pragma once

#ifdef __TARGET_ARCH_arm64
#include <asm/unistd.h>
#else
#include <asm/unistd_64.h>
#endif

#include "sts-journal.h"
#include "sts-kernel-reads.bpf.h"

/* PAGE_SIZE is only the smallest that a machine can have. */
const volatile __u64 page_size;

static __always_inline struct pt_regs *get_user_registers(struct task_struct *task) {
  return (struct pt_regs *)bpf_task_pt_regs(task);
}

static __always_inline __u64 read_user_word(__u64 address) {
  __u64 word = 0;

  bpf_probe_read_user(&word, sizeof word, (void *)address);
  return word;
}

#ifdef __TARGET_ARCH_arm64

/* Calls that this machine lacks. -1 stands for being in none. */
enum {
  __NR_select = -2,
  __NR_poll = -3,
  __NR_epoll_wait = -4,
  __NR_pause = -5,
  __NR_pipe = -6,
  __NR_vfork = -7
};

enum { TIF_32BIT = 1 << 22, N_CONTEXT_REGISTERS = 34, CONTEXT_IP = 32 };

/* The tracepoint of an interrupt that a core sends to itself. */
#define OWN_INTERRUPT "ipi_entry"

/* No tracepoint tells of a page fault's beginning, so the helper attaches this to their counter. */
#define FAULT_SECTION "perf_event"
#define FAULT_ADDRESS(context) (((FaultContext *)(context))->address)

/* Interrupts from other cores have handlers as those of devices do. */
#define HAS_INTERRUPT_VECTORS 0

#define USER_IP(registers) ((registers)->pc)
#define USER_SP(registers) ((registers)->sp)
#define USER_FP(registers) ((registers)->regs[29])

/* Of the system call that a thread is in or returns from. The result takes the first argument's register. */
#define CALL_NUMBER(registers) ((long)(registers)->syscallno)
#define CALL_ARGUMENT(registers, n) ((n) == 0 ? (registers)->orig_x0 : (registers)->regs[n])

/* At a function's first instruction, or at its return. */
#define FUNCTION_ARGUMENT(registers, n) ((registers)->regs[n])
#define FUNCTION_RESULT(registers) ((registers)->regs[0])
#define GOROUTINE(registers) ((registers)->regs[28])

/* From the frame pointers of a Go function and of its caller. */
#define GO_CALLER_SP(frame, outer_frame) ((outer_frame) + 8)

/* A thread can set it without the kernel, which then learns of it only after the next switch. */
static __always_inline __u64 get_thread_pointer(__u64 task) {
  return BPF_CORE_READ((struct task_struct *)task, thread.uw.tp_value);
}

static __always_inline bool is_32_bit(struct task_struct *task) {
  return task->thread_info.flags & TIF_32BIT;
}

static __always_inline void take_other_registers(const struct pt_regs *registers, StsSchedRecord *record) {
  record->lr = registers->regs[30];
}

/* What glibc's pthread_self() gives. Its struct lies below the thread pointer, by a size that varies. */
static __always_inline __u64 get_thread_self(__u64 task) {
  enum { TID_OFFSET = 208 };

  return (__u64)BPF_CORE_READ((struct task_struct *)task, clear_child_tid) - TID_OFFSET;
}

/* At a function's first instruction or its exit, @hit is made to look as if its call had pushed the address.
 */
static __always_inline void take_caller(const struct pt_regs *registers, StsHitRecord *hit,
                                        bool is_after_call) {
  hit->caller = registers->regs[30] << 16 >> 16; /* without its signature */
  if (!is_after_call)
    hit->sp -= sizeof(__u64);
}

/* glibc mixes it with a guard, which it takes from the random bytes that the kernel gives each program. */
static __always_inline __u64 find_long_jump_sp(const struct pt_regs *registers) {
  enum { JMP_BUF_SP = 104, AT_RANDOM = 25, MAX_AUXILIARIES = 24, MAX_JUMP = 1 << 30 };
  const struct mm_struct *memory = bpf_get_current_task_btf()->mm;
  __u64 pairs = (__u64)__builtin_preserve_access_index(&memory->saved_auxv), pair[2] = {0};

  for (int i = 0; i < MAX_AUXILIARIES && pair[0] != AT_RANDOM; i++)
    bpf_probe_read_kernel(pair, sizeof pair, (void *)(pairs + i * sizeof pair));
  __u64 sp = read_user_word(registers->regs[0] + JMP_BUF_SP) ^ read_user_word(pair[1] + sizeof(__u64));
  return sp - registers->sp < MAX_JUMP ? sp : registers->sp;
}

#else

enum { TS_COMPAT = 2, N_CONTEXT_REGISTERS = 21, CONTEXT_IP = 16 };

#define OWN_INTERRUPT "irq_work_entry"
#define FAULT_SECTION "raw_tp/page_fault_user"
#define FAULT_ADDRESS(context) (((__u64 *)(context))[0])
#define HAS_INTERRUPT_VECTORS 1

#define USER_IP(registers) ((registers)->ip)
#define USER_SP(registers) ((registers)->sp)
#define USER_FP(registers) ((registers)->bp)

#define CALL_NUMBER(registers) ((long)(registers)->orig_ax)
#define CALL_ARGUMENT(registers, n) CALL_REGISTER_##n(registers)
#define CALL_REGISTER_0(registers) ((registers)->di)
#define CALL_REGISTER_1(registers) ((registers)->si)
#define CALL_REGISTER_2(registers) ((registers)->dx)
#define CALL_REGISTER_3(registers) ((registers)->r10)
#define CALL_REGISTER_4(registers) ((registers)->r8)

/* The first three are those of a system call. */
#define FUNCTION_ARGUMENT(registers, n) CALL_ARGUMENT(registers, n)
#define FUNCTION_RESULT(registers) ((registers)->ax)
#define GOROUTINE(registers) ((registers)->r14)
#define GO_CALLER_SP(frame, outer_frame) ((frame) + 16)

static __always_inline __u64 get_thread_pointer(__u64 task) {
  return BPF_CORE_READ((struct task_struct *)task, thread.fsbase);
}

/* This tells only while the thread is in a system call. */
static __always_inline bool is_32_bit(struct task_struct *task) {
  return task->thread_info.status & TS_COMPAT;
}

static __always_inline void take_other_registers(const struct pt_regs *registers, StsSchedRecord *record) {
  record->bx = registers->bx;
  record->di = registers->di;
}

static __always_inline __u64 get_thread_self(__u64 task) {
  return get_thread_pointer(task);
}

static __always_inline void take_caller(const struct pt_regs *registers, StsHitRecord *hit,
                                        bool is_after_call) {
  hit->caller = read_user_word(hit->sp);
}

/* glibc mixes it with a guard from the thread's control block, and rotates it. */
static __always_inline __u64 find_long_jump_sp(const struct pt_regs *registers) {
  enum { JMP_BUF_SP = 48, POINTER_GUARD = 48, ROTATION = 17 };
  __u64 mixed = read_user_word(registers->di + JMP_BUF_SP);

  return (mixed >> ROTATION | mixed << (64 - ROTATION)) ^
         read_user_word(get_thread_pointer(bpf_get_current_task()) + POINTER_GUARD);
}

#endif

/* The kernel's bpf_perf_event_data. */
typedef struct {
  __u64 registers[N_CONTEXT_REGISTERS], sample_period, address;
} FaultContext;
