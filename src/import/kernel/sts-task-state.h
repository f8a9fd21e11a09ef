/* A switch's prev_state, which kernels and tools spell in several ways.
 *
 * Readers pass the kernel's number as it is, or turn letters into one here. What a number means
 * depends on the kernel, which a capture seldom names, so the dialect is learnt from its switches
 * before any of them is decoded. */
#pragma once

#include "sts-scan.h"
#include "sts-terms.h"

/* Outside the kernel's bits, for formats that have no number. */
#define STS_TASK_STATE_UNKNOWN (1U << 31)
/* Dead if this proves to be the thread's last switch-out, and else unknown. */
#define STS_TASK_STATE_EXITING (STS_TASK_STATE_UNKNOWN | 1)
/* The kernel's number for X. */
#define STS_TASK_STATE_DEAD (1U << 4)

typedef struct {
  gboolean since_4_14; /* 64 means parked; before, it meant dead */
  gboolean indexed;    /* early 4.14 reports a state's place in the list, not its bit */
  gboolean shifted;    /* 4.14 to 4.19 report every state one bit too high */
} StsStateDialect;

/* Reads "S", "R+", "D|K" and the like, or a number. */
gboolean sts_task_state_parse(const char *text, gsize length, guint32 *state);

/* In the two faulty dialects, an idle kernel thread has the number of a traced or a preempted one. Its name
 * tells it from those, and is noted in the state that is returned. */
static inline gboolean sts_task_state_needs_name(guint32 state) {
  return state == 1U << 3 || state == 1U << 8;
}
guint32 sts_task_state_add_name(guint32 state, StsText name);

/* Running, sleeping and waiting threads, which are most, tell nothing of the dialect. */
static inline gboolean sts_task_state_can_teach(guint32 state, gboolean from_idle) {
  return state > (from_idle ? 0 : 2);
}
void sts_state_dialect_learn(StsStateDialect *self, guint32 state, gboolean from_idle);
StsState sts_state_dialect_decode(const StsStateDialect *self, guint32 state);
