/* As much of an instruction as it takes to follow a function's flow. */
#pragma once

#include <elf.h>
#include <glib.h>

typedef enum {
  STS_FLOW_ON,
  STS_FLOW_CALL,
  STS_FLOW_RETURN,
  STS_FLOW_JUMP,   /* to @target */
  STS_FLOW_BRANCH, /* to @target, or on */
  STS_FLOW_COMPUTED_JUMP,
  STS_FLOW_TABLE_JUMP, /* a computed one that is plainly a switch */
} StsFlow;

typedef struct {
  StsFlow flow;
  guint length;
  guint64 target;       /* also of a direct call; else 0 */
  gboolean takes_probe; /* the kernel can step over it, rightly */
  gboolean is_passable; /* it leaves the stack and the integer registers alone, so a probe may sit after it */
  gboolean loads_offset; /* from a table, as a switch does */
  gboolean is_nop;
} StsInstruction;

/* FALSE if @code starts with nothing that a program could run. */
gboolean sts_instruction_decode_x86(const guint8 *code, gsize size, guint64 address,
                                    StsInstruction *instruction);
gboolean sts_instruction_decode_arm64(const guint8 *code, gsize size, guint64 address,
                                      StsInstruction *instruction);

/* Only this machine's code can be probed. A direct call is told by one byte of it. */
#ifdef __aarch64__
#define sts_instruction_decode sts_instruction_decode_arm64
enum { STS_PROBED_MACHINE = EM_AARCH64, STS_CALL_LENGTH = 4 };
#define STS_MAY_BE_CALL(code) ((code)[3] >> 2 == 0x25)
#else
#define sts_instruction_decode sts_instruction_decode_x86
enum { STS_PROBED_MACHINE = EM_X86_64, STS_CALL_LENGTH = 5 };
#define STS_MAY_BE_CALL(code) ((code)[0] == 0xe8)
#endif
