#include "sts-instance-copies.h"

static gboolean is_same_event(const StsEvent *a, const StsEvent *b) {
  if (a->type != b->type || a->tid != b->tid)
    return FALSE;
  switch (a->type) {
  case STS_EVENT_WAKING:
  case STS_EVENT_WAKEUP:
  case STS_EVENT_FORK:
    return a->task.tid == b->task.tid;
  case STS_EVENT_CALL_ENTER:
  case STS_EVENT_CALL_EXIT:
    return a->call.call == b->call.call && a->call.number == b->call.number;
  case STS_EVENT_DISK_QUEUE:
  case STS_EVENT_DISK_ISSUE:
  case STS_EVENT_DISK_COMPLETE:
    return a->disk.sector == b->disk.sector;
  case STS_EVENT_GPU_QUEUE:
  case STS_EVENT_GPU_RUN:
  case STS_EVENT_GPU_DONE:
    return a->gpu.context == b->gpu.context && a->gpu.sequence == b->gpu.sequence;
  case STS_EVENT_BINDER_SEND:
  case STS_EVENT_BINDER_RECEIVE:
    return a->binder.id == b->binder.id;
  default:
    return TRUE;
  }
}

gboolean sts_instance_copies_is_copy(StsInstanceCopies *self, const StsEvent *event, guint instance) {
  guint64 bit = G_GUINT64_CONSTANT(1) << instance % 64;

  /* A marker is written to one instance. The others can come between two copies, and do no harm twice. */
  if (event->type == STS_EVENT_MARKER || event->type == STS_EVENT_OTHER || event->type == STS_EVENT_UNREAD ||
      event->type == STS_EVENT_INTERRUPT_ENTER || event->type == STS_EVENT_INTERRUPT_EXIT)
    return FALSE;
  if (self->instances != 0 && !(self->instances & bit) && is_same_event(&self->latest, event)) {
    self->instances |= bit;
    return TRUE;
  }
  *self = (StsInstanceCopies){*event, bit};
  return FALSE;
}
