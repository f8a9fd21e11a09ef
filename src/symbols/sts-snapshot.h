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

enum { STS_X86_64_RBP = 6, STS_X86_64_RSP = 7 };

/* Of an x86-64 stack. Returns FALSE if the snapshot lacks it. */
static inline gboolean sts_snapshot_read_word(const StsSnapshot *self, guint64 address, guint64 *word) {
  guint64 offset = address - self->registers.values[STS_X86_64_RSP];
  const guint8 *bytes = self->stack_size >= 8 && offset <= self->stack_size - 8 ? self->stack + offset
                        : self->find_beyond && offset <= G_MAXINT64 ? self->find_beyond(self->beyond, address)
                                                                    : NULL;

  if (bytes)
    memcpy(word, bytes, sizeof *word);
  return bytes != NULL;
}

/* The same, or 0. */
static inline guint64 sts_snapshot_get_word(const StsSnapshot *self, guint64 address) {
  guint64 word = 0;

  sts_snapshot_read_word(self, address, &word);
  return word;
}
