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

enum { TIF_SIGPENDING = 1 << 0, TIF_32BIT = 1 << 22, N_CONTEXT_REGISTERS = 34, CONTEXT_IP = 32 };

/* The tracepoint of an interrupt that a core sends to itself. */
#define OWN_INTERRUPT "ipi_entry"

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

#else

enum { TIF_SIGPENDING = 1 << 2, TS_COMPAT = 2, N_CONTEXT_REGISTERS = 21, CONTEXT_IP = 16 };

#define OWN_INTERRUPT "irq_work_entry"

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

#endif
