/* Steps from a frame to its caller. libdw's own unwinder reads a function's call frame information anew
 * for every stack; a rule is read once and kept. */
#pragma once

#include <elfutils/libdw.h>

#include "sts-snapshot.h"

typedef struct _StsUnwindRule StsUnwindRule;

/* NULL if @cfi is NULL or does not cover @address. */
StsUnwindRule *sts_unwind_rule_new(Dwarf_CFI *cfi, guint64 address);
void sts_unwind_rule_free(StsUnwindRule *self);

/* An address on the stack: a register's value plus an offset. */
typedef struct {
  guint base;
  gint64 offset;
} StsFrameSlot;

/* A frame, for tables other than DWARF's. */
typedef struct {
  StsFrameSlot top; /* the caller's stack pointer */
  guint32 saved;    /* a bit for each register that has a slot */
  StsFrameSlot slots[STS_N_REGISTERS];
  guint return_register;
  gboolean is_outermost;
  gboolean was_not_called; /* as with a signal, its caller goes on at the very address */
} StsFramePlan;

StsUnwindRule *sts_unwind_rule_new_from_plan(const StsFramePlan *plan);

/* Whether it is for the code that a signal handler returns to, which made no call. */
gboolean sts_unwind_rule_is_signal_frame(const StsUnwindRule *self);

typedef struct {
  const StsSnapshot *snapshot;
  StsRegisters registers;
  gboolean at_return_address;    /* the pc follows a call, which can be its function's last instruction */
  gboolean ran_out;              /* a step failed for lack of the stack beyond the snapshot */
  gboolean doubts_stack_pointer; /* it is only a lower bound */
} StsUnwinder;

/* Without a rule, it follows the frame pointer. Returns FALSE where there is no caller to be found. */
gboolean sts_unwinder_step(StsUnwinder *self, const StsUnwindRule *rule);

guint64 sts_unwinder_get_stack_pointer(const StsUnwinder *self);

/* A word of the stack. A miss beyond the snapshot is noted as that. */
gboolean sts_unwinder_read(StsUnwinder *self, guint64 address, guint64 *value);
