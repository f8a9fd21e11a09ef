#include "sts-task-state.h"

enum {
  SLEEPING = 1 << 0,
  UNINTERRUPTIBLE = 1 << 1,
  STOPPED = 1 << 2,
  TRACED = 1 << 3,
  EXIT_DEAD = 1 << 4,
  EXIT_ZOMBIE = 1 << 5,
  PARKED_OR_DEAD = 1 << 6,
  IDLE_OR_KILLABLE = 1 << 7,
  PREEMPTED = 1 << 8,
  /* Before 4.14: parked, "no load", and the preempted bit, which moved up as states were added. */
  OLD_HIGH_BITS = 0xf << 9,
  OLD_NO_LOAD = 1 << 10,
  SPELT_PARKED = 1 << 16,
  OF_KERNEL_WORKER = 1 << 17,
};

static gboolean letter_bits(char letter, guint32 *bits) {
  /* trace-cmd's plugin uses the letters of old kernels, so it prints I as W and P as x. */
  enum { KNOWN = 1 << 20 };
  static const guint32 values[128] = {
      ['R'] = KNOWN,
      ['S'] = KNOWN | SLEEPING,
      ['D'] = KNOWN | UNINTERRUPTIBLE,
      ['T'] = KNOWN | STOPPED,
      ['t'] = KNOWN | TRACED,
      ['X'] = KNOWN | EXIT_DEAD,
      ['Z'] = KNOWN | EXIT_ZOMBIE,
      ['x'] = KNOWN | PARKED_OR_DEAD,
      ['I'] = KNOWN | IDLE_OR_KILLABLE,
      ['W'] = KNOWN | IDLE_OR_KILLABLE,
      ['K'] = KNOWN | IDLE_OR_KILLABLE,
      ['P'] = KNOWN | SPELT_PARKED,
      ['N'] = KNOWN | OLD_NO_LOAD,
      ['n'] = KNOWN,
      ['+'] = KNOWN | PREEMPTED,
      ['|'] = KNOWN,
  };
  guint32 value = (guint8)letter < G_N_ELEMENTS(values) ? values[(guint8)letter] : 0;

  *bits |= value & ~KNOWN;
  return value != 0;
}

/* All of a raw state, or the bits that the kernel has no letter for. */
static gboolean add_number(StsText text, guint32 *state) {
  guint64 number;

  if (!(sts_text_starts_with(text, "0x") ? sts_scan_hex : sts_scan_unsigned)(&text, &number) ||
      number >= SPELT_PARKED)
    return FALSE;
  *state |= number | (sts_scan_char(&text, '+') ? PREEMPTED : 0);
  return sts_text_is_empty(text);
}

gboolean sts_task_state_parse(const char *text, gsize length, guint32 *state) {
  *state = 0;
  for (gsize i = 0; i < length; i++)
    if (!letter_bits(text[i], state))
      return add_number((StsText){text + i, text + length}, state);
  return length > 0;
}

guint32 sts_task_state_add_name(guint32 state, StsText name) {
  gboolean is_worker = sts_text_starts_with(name, "kworker/") || sts_text_starts_with(name, "rcu");

  return is_worker ? state | OF_KERNEL_WORKER : state;
}

void sts_state_dialect_learn(StsStateDialect *self, guint32 state, gboolean from_idle) {
  /* The idle task is always runnable. */
  if (from_idle && state == SLEEPING)
    self->shifted = TRUE;
  if (state == IDLE_OR_KILLABLE || state == EXIT_DEAD || state == EXIT_ZOMBIE)
    self->since_4_14 = TRUE;
  /* No thread is in two of the first three states at once, and a kernel thread cannot be traced. */
  if ((state < TRACED && (state & (state - 1)) != 0) || state == (TRACED | OF_KERNEL_WORKER))
    self->indexed = self->since_4_14 = TRUE;
}

StsState sts_state_dialect_decode(const StsStateDialect *self, guint32 state) {
  if (state == STS_TASK_STATE_UNKNOWN || state == STS_TASK_STATE_EXITING)
    return STS_STATE_UNKNOWN;
  if (self->shifted && state == PREEMPTED)
    return STS_STATE_RUNNABLE;
  state &= ~OF_KERNEL_WORKER;
  if (self->indexed && state > 0 && state <= TRACED) {
    state = 1U << (state - 1);
  } else if (self->shifted) {
    state = (state == SPELT_PARKED ? PARKED_OR_DEAD : state) >> 1;
    state &= PREEMPTED - 1;
  }
  if (state == (UNINTERRUPTIBLE | OLD_NO_LOAD))
    return STS_STATE_IDLE;
  if (state == 0 || state & (PREEMPTED | OLD_HIGH_BITS))
    return STS_STATE_RUNNABLE;
  if (state & SLEEPING)
    return STS_STATE_SLEEPING;
  if (state & UNINTERRUPTIBLE)
    return STS_STATE_UNINTERRUPTIBLE;
  if (state & (STOPPED | TRACED))
    return STS_STATE_STOPPED;
  if (state & (EXIT_DEAD | EXIT_ZOMBIE))
    return STS_STATE_DEAD;
  if (state & PARKED_OR_DEAD)
    return self->since_4_14 || self->shifted ? STS_STATE_PARKED : STS_STATE_DEAD;
  if (state & SPELT_PARKED)
    return STS_STATE_PARKED;
  return state & IDLE_OR_KILLABLE ? STS_STATE_IDLE : STS_STATE_UNKNOWN;
}
