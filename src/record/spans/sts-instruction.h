/* As much of an x86-64 instruction as it takes to follow a function's flow. */
#pragma once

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
  gboolean loads_offset; /* from a table of 32-bit numbers, as a switch does */
} StsInstruction;

/* FALSE if @code starts with nothing that a program could run. */
gboolean sts_instruction_decode(const guint8 *code, gsize size, guint64 address, StsInstruction *instruction);
