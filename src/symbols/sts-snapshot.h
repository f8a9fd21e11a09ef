/* A thread's user registers, and a copy of the top of its stack. */
#pragma once

#include <glib.h>

/* All little-endian. */
typedef enum { STS_MACHINE_X86_64, STS_MACHINE_X86, STS_MACHINE_ARM64, STS_MACHINE_ARM } StsMachine;

#define STS_N_REGISTERS 32

/* By DWARF number. On x86-64 these are rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp and r8 to r15; on arm64, x0
 * to x30 and sp. */
typedef struct {
  guint64 pc;
  guint64 values[STS_N_REGISTERS];
  guint32 known; /* a bit for each value */
} StsRegisters;

typedef struct {
  StsMachine machine;
  StsRegisters registers;
  const guint8 *stack; /* the bytes from the stack pointer upward */
  gsize stack_size;

  /* For a stack that goes on in scattered parts: the 8 bytes at @address, or NULL. Can itself be NULL. */
  const guint8 *(*find_beyond)(gpointer beyond, guint64 address);
  gpointer beyond;
} StsSnapshot;

static inline void sts_registers_set(StsRegisters *self, guint number, guint64 value) {
  self->values[number] = value;
  self->known |= 1U << number;
}
