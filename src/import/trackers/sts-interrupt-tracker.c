#include "sts-interrupt-tracker.h"

#include "sts-interrupt-time.h"

/* How soon a software interrupt follows the one that raised it. */
#define MAX_GAP (50 * STS_MICROSECOND)

/* Receiving for so long is no send of the thread's, and may have used up its budget and go on. */
#define LONG_RECEIVE (200 * STS_MICROSECOND)

typedef struct {
  guint depth, timed_depth; /* the second is that of the outermost that is not the thread's own work, or 0 */
  StsTime since;
  StsInterruptEvent timed;
  StsTime may_receive_until;
  StsBurst burst;
} CoreState;

struct _StsInterruptTracker {
  StsWaitTracker *waits;
  GArray *cores;
};

StsInterruptTracker *sts_interrupt_tracker_new(StsWaitTracker *waits) {
  StsInterruptTracker *self = g_new(StsInterruptTracker, 1);

  *self = (StsInterruptTracker){waits, sts_states_new(sizeof(CoreState))};
  return self;
}

void sts_interrupt_tracker_free(StsInterruptTracker *self) {
  g_array_unref(self->cores);
  g_free(self);
}

/* A send over loopback is received within the sender's call. Other packets are as another interrupt ends. */
static void enter(CoreState *core, const StsEvent *event) {
  core->depth++;
  if (core->timed_depth > 0 || (event->interrupt.is_network && event->time >= core->may_receive_until))
    return;
  core->timed_depth = core->depth;
  core->timed = event->interrupt;
  core->since = event->time;
}

static void leave(StsInterruptTracker *self, CoreState *core, const StsEvent *event, StsThreadId thread) {
  if (core->depth == 0 || core->depth-- != core->timed_depth)
    return;
  StsTime length = (StsTime)sts_burst_add(&core->burst, core->since, event->time);

  core->timed_depth = 0;
  core->may_receive_until =
      core->timed.is_network && event->time - core->since < LONG_RECEIVE ? 0 : event->time + MAX_GAP;
  if (length > 0 && sts_is_thread(thread))
    sts_wait_tracker_interrupt(
        self->waits, &(StsEvent){event->time, .interrupted = {event->time - length, core->timed.name}},
        thread);
}

void sts_interrupt_tracker_add(StsInterruptTracker *self, const StsEvent *event, StsThreadId thread) {
  if (event->core == STS_NO_CORE)
    return;
  CoreState *core = sts_states_get(self->cores, sizeof(CoreState), event->core);

  if (event->type == STS_EVENT_INTERRUPT_ENTER)
    enter(core, event);
  else
    leave(self, core, event, thread);
}

void sts_interrupt_tracker_reset(StsInterruptTracker *self, guint16 core) {
  if (core < self->cores->len)
    g_array_index(self->cores, CoreState, core) = (CoreState){0};
}
