#include "sts-unwind.h"

#include <dwarf.h>

static const struct {
  guint word_size, stack_pointer, frame_pointer;
  guint64 code_mask; /* takes off arm64's pointer signature and Arm's Thumb bit */
} machines[] = {
    [STS_MACHINE_X86_64] = {8, 7, 6, G_MAXUINT64},
    [STS_MACHINE_X86] = {4, 4, 5, G_MAXUINT32},
    [STS_MACHINE_ARM64] = {8, 31, 29, G_MAXUINT64 >> 16},
    [STS_MACHINE_ARM] = {4, 13, 11, G_MAXUINT32 - 1},
};

typedef struct {
  guint target; /* the caller's register that it finds */
  guint n_operations;
  Dwarf_Op *operations;
} Expression;

struct _StsUnwindRule {
  Expression frame_address;
  guint return_register;
  gboolean is_outermost, is_signal_frame;
  guint n_saved;
  Expression saved[]; /* every other register keeps its value */
};

static Expression copy_expression(guint target, const Dwarf_Op *operations, size_t count) {
  return (Expression){target, count, g_memdup2(operations, count * sizeof *operations)};
}

StsUnwindRule *sts_unwind_rule_new(Dwarf_CFI *cfi, guint64 address) {
  g_autofree Dwarf_Frame *frame = NULL;
  Dwarf_Op *operations, room[3];
  size_t count;
  bool is_signal_frame;

  if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame) != 0)
    return NULL;
  int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
  if (return_register < 0 || return_register >= STS_N_REGISTERS ||
      dwarf_frame_cfa(frame, &operations, &count) != 0)
    return NULL;

  StsUnwindRule *self = g_malloc0(sizeof *self + STS_N_REGISTERS * sizeof(Expression));
  self->frame_address = copy_expression(0, operations, count);
  self->return_register = return_register;
  self->is_signal_frame = is_signal_frame;
  for (int number = 0; number < STS_N_REGISTERS; number++) {
    if (dwarf_frame_register(frame, number, room, &operations, &count) != 0)
      continue;
    if (count > 0)
      self->saved[self->n_saved++] = copy_expression(number, operations, count);
    else if (number == return_register && operations)
      self->is_outermost = TRUE; /* "undefined" */
  }
  return g_realloc(self, sizeof *self + self->n_saved * sizeof(Expression));
}

static Expression express_slot(guint target, StsFrameSlot slot) {
  return copy_expression(target, &(Dwarf_Op){DW_OP_bregx, slot.base, slot.offset}, 1);
}

StsUnwindRule *sts_unwind_rule_new_from_plan(const StsFramePlan *plan) {
  StsUnwindRule *self = g_malloc0(sizeof *self + __builtin_popcount(plan->saved) * sizeof(Expression));

  self->frame_address = express_slot(0, plan->top);
  self->return_register = plan->return_register;
  self->is_outermost = plan->is_outermost;
  self->is_signal_frame = plan->was_not_called;
  for (guint number = 0; number < STS_N_REGISTERS; number++)
    if (plan->saved & 1U << number)
      self->saved[self->n_saved++] = express_slot(number, plan->slots[number]);
  return self;
}

void sts_unwind_rule_free(StsUnwindRule *self) {
  for (guint i = 0; i < self->n_saved; i++)
    g_free(self->saved[i].operations);
  g_free(self->frame_address.operations);
  g_free(self);
}

gboolean sts_unwind_rule_is_signal_frame(const StsUnwindRule *self) {
  return self->is_signal_frame;
}

static gboolean get_register(const StsRegisters *registers, guint64 number, guint64 *value) {
  if (number >= STS_N_REGISTERS || !(registers->known & 1U << number))
    return FALSE;
  *value = registers->values[number];
  return TRUE;
}

gboolean sts_unwinder_read(StsUnwinder *self, guint64 address, guint64 *value) {
  const StsSnapshot *snapshot = self->snapshot;
  guint size = machines[snapshot->machine].word_size;
  guint64 top = snapshot->registers.values[machines[snapshot->machine].stack_pointer], word = 0;

  if (address < top)
    return FALSE;
  const guint8 *bytes = NULL;
  if (snapshot->stack_size >= size && address - top <= snapshot->stack_size - size)
    bytes = snapshot->stack + (address - top);
  else if (snapshot->find_beyond)
    bytes = snapshot->find_beyond(snapshot->beyond, address);
  if (!bytes) {
    self->ran_out = TRUE;
    return FALSE;
  }
  memcpy(&word, bytes, size);
  *value = GUINT64_FROM_LE(word);
  return TRUE;
}

/* Operations that push a value. */
static gboolean get_operand(const StsUnwinder *self, const Dwarf_Op *operation, guint64 frame_address,
                            guint64 *value) {
  guint atom = operation->atom;

  if (atom == DW_OP_call_frame_cfa) {
    *value = frame_address;
  } else if (atom == DW_OP_bregx || (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)) {
    if (!get_register(&self->registers, atom == DW_OP_bregx ? operation->number : atom - DW_OP_breg0, value))
      return FALSE;
    *value += atom == DW_OP_bregx ? operation->number2 : operation->number;
  } else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
    *value = atom - DW_OP_lit0;
  } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
    *value = operation->number;
  } else {
    return FALSE;
  }
  return TRUE;
}

/* Those that compilers use for PLT entries and realigned stacks. */
static gboolean combine(guint atom, guint64 *left, guint64 right) {
  switch (atom) {
  case DW_OP_plus:
    *left += right;
    return TRUE;
  case DW_OP_minus:
    *left -= right;
    return TRUE;
  case DW_OP_mul:
    *left *= right;
    return TRUE;
  case DW_OP_and:
    *left &= right;
    return TRUE;
  case DW_OP_shl:
    *left <<= right & 63;
    return TRUE;
  case DW_OP_ge:
    *left = (gint64)*left >= (gint64)right;
    return TRUE;
  default:
    return FALSE;
  }
}

static gboolean evaluate(StsUnwinder *self, const Dwarf_Op *operations, guint count, guint64 frame_address,
                         guint64 *result) {
  guint64 stack[8];
  guint depth = 0;

  for (const Dwarf_Op *operation = operations; count-- > 0; operation++) {
    if (depth > 0 && operation->atom == DW_OP_plus_uconst) {
      stack[depth - 1] += operation->number;
    } else if (depth > 0 && operation->atom == DW_OP_deref) {
      if (!sts_unwinder_read(self, stack[depth - 1], &stack[depth - 1]))
        return FALSE;
    } else if (depth < G_N_ELEMENTS(stack) && get_operand(self, operation, frame_address, &stack[depth])) {
      depth++;
    } else if (depth > 1 && combine(operation->atom, &stack[depth - 2], stack[depth - 1])) {
      depth--;
    } else {
      return FALSE;
    }
  }
  *result = depth > 0 ? stack[depth - 1] : 0;
  return depth > 0;
}

static gboolean restore(StsUnwinder *self, const Expression *saved, guint64 frame_address, guint64 *value) {
  const Dwarf_Op *last = &saved->operations[saved->n_operations - 1];
  guint64 address;

  if (last->atom == DW_OP_regx)
    return get_register(&self->registers, last->number, value);
  if (last->atom == DW_OP_stack_value)
    return evaluate(self, saved->operations, saved->n_operations - 1, frame_address, value);
  if (!evaluate(self, saved->operations, saved->n_operations, frame_address, &address))
    return FALSE;
  /* In an epilogue, GCC still places a register in the slot that it has been popped from. */
  if (address < self->registers.values[machines[self->snapshot->machine].stack_pointer])
    return get_register(&self->registers, saved->target, value);
  return sts_unwinder_read(self, address, value);
}

/* On arm64 the frame pointer can point anywhere in its frame, so following it loses the stack pointer. But it
 * points to where its own function has saved the last one. */
static void find_frame_by_pointer(StsUnwinder *self, const StsUnwindRule *rule, guint64 *frame_address) {
  guint number = machines[self->snapshot->machine].frame_pointer;
  guint64 frame, offset;

  for (const Expression *saved = rule->saved; saved < rule->saved + rule->n_saved; saved++)
    if (saved->target == number && saved->operations[0].atom == DW_OP_call_frame_cfa &&
        get_register(&self->registers, number, &frame) &&
        evaluate(self, saved->operations, saved->n_operations, 0, &offset))
      *frame_address = frame - offset;
}

static gboolean apply_rule(StsUnwinder *self, const StsUnwindRule *rule, StsRegisters *caller) {
  const Expression *base = &rule->frame_address;
  guint64 frame_address, value;

  if (rule->is_outermost || !evaluate(self, base->operations, base->n_operations, 0, &frame_address))
    return FALSE;
  if (self->doubts_stack_pointer)
    find_frame_by_pointer(self, rule, &frame_address);
  sts_registers_set(caller, machines[self->snapshot->machine].stack_pointer, frame_address);
  for (const Expression *saved = rule->saved; saved < rule->saved + rule->n_saved; saved++) {
    if (restore(self, saved, frame_address, &value))
      sts_registers_set(caller, saved->target, value);
    else
      caller->known &= ~(1U << saved->target);
  }
  return get_register(caller, rule->return_register, &caller->pc);
}

static gboolean follow_frame_pointer(StsUnwinder *self, StsRegisters *caller) {
  StsMachine machine = self->snapshot->machine;
  guint size = machines[machine].word_size;
  guint64 frame, outer_frame;

  /* Compilers for 32-bit Arm do not agree on a frame's layout. */
  gboolean found =
      machine != STS_MACHINE_ARM && get_register(&self->registers, machines[machine].frame_pointer, &frame) &&
      frame >= self->registers.values[machines[machine].stack_pointer] && frame % size == 0 &&
      sts_unwinder_read(self, frame, &outer_frame) && sts_unwinder_read(self, frame + size, &caller->pc);
  /* The register may hold anything, so a miss says nothing of the snapshot's size. */
  self->ran_out = FALSE;
  if (!found)
    return FALSE;
  caller->known = 0;
  sts_registers_set(caller, machines[machine].frame_pointer, outer_frame);
  sts_registers_set(caller, machines[machine].stack_pointer, frame + 2 * size);
  return TRUE;
}

gboolean sts_unwinder_step(StsUnwinder *self, const StsUnwindRule *rule) {
  StsMachine machine = self->snapshot->machine;
  guint stack_pointer = machines[machine].stack_pointer;
  StsRegisters caller = self->registers;

  /* The rule of an x86 PLT entry reads the pc, under the number of the return address. */
  if (machine == STS_MACHINE_X86_64 || machine == STS_MACHINE_X86)
    sts_registers_set(&self->registers, machine == STS_MACHINE_X86 ? 8 : 16, self->registers.pc);
  if (!(rule ? apply_rule(self, rule, &caller) : follow_frame_pointer(self, &caller)))
    return FALSE;
  self->ran_out = FALSE;
  caller.pc &= machines[machine].code_mask;

  /* Only a function that has called nothing can have taken no stack. This ends every loop. */
  guint64 inner = self->registers.values[stack_pointer], outer = caller.values[stack_pointer];
  if (caller.pc == 0 || outer < inner || (outer == inner && self->at_return_address))
    return FALSE;
  self->registers = caller;
  self->doubts_stack_pointer = !rule && machine == STS_MACHINE_ARM64;
  self->at_return_address = outer == inner || !rule || !rule->is_signal_frame;
  return TRUE;
}

guint64 sts_unwinder_get_stack_pointer(const StsUnwinder *self) {
  return self->registers.values[machines[self->snapshot->machine].stack_pointer];
}
