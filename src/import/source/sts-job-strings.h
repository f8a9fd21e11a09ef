/* A job cannot add to the capture's strings, so it has a pool of its own. Its owner adopts the new texts in
 * the order of the input, which gives them the same ids whichever thread met them first. */
#pragma once

#include "sts-event.h"

/* Starts zeroed. */
typedef struct {
  StsStrings *pool;
  StsStringId *ids; /* the capture's id for each of the pool's; a job does not touch it */
  guint32 n_adopted, max_count;
} StsJobStrings;

/* Before each job. A pool that has grown large begins anew, and TRUE is returned; @ids stays as it is. */
gboolean sts_job_strings_prepare(StsJobStrings *self);

/* After each job. */
void sts_job_strings_adopt(StsJobStrings *self, StsStrings *strings);
void sts_job_strings_clear(StsJobStrings *self);

/* Gives the capture's ids to the texts of an event that a parser of tracepoints has made. */
static inline void sts_job_strings_translate(const StsJobStrings *self, StsEvent *event) {
  const StsStringId *ids = self->ids;

  event->name = ids[event->name];
  switch ((StsEventType)event->type) {
  case STS_EVENT_UNREAD:
    event->unread_kind = ids[event->unread_kind];
    break;
  case STS_EVENT_BLOCKED_REASON:
    event->blocked.function = ids[event->blocked.function];
    break;
  case STS_EVENT_SWITCH:
    event->context_switch.from_name = ids[event->context_switch.from_name];
    event->context_switch.to_name = ids[event->context_switch.to_name];
    break;
  case STS_EVENT_WAKING:
  case STS_EVENT_WAKEUP:
  case STS_EVENT_WAKEUP_NEW:
  case STS_EVENT_FORK:
  case STS_EVENT_EXEC:
  case STS_EVENT_RENAME:
    event->task.name = ids[event->task.name];
    break;
  case STS_EVENT_CALL_ENTER:
  case STS_EVENT_CALL_EXIT:
  case STS_EVENT_CALL_PATH:
    event->call.path = ids[event->call.path];
    break;
  case STS_EVENT_DISK_QUEUE:
  case STS_EVENT_DISK_ISSUE:
  case STS_EVENT_DISK_COMPLETE:
    event->disk.device = ids[event->disk.device];
    break;
  case STS_EVENT_MARKER:
    event->marker.name = ids[event->marker.name];
    event->marker.provider = ids[event->marker.provider];
    event->marker.series = ids[event->marker.series];
    event->marker.scope = ids[event->marker.scope];
    /* The cookie of a marker that was written as text is a text. */
    if (event->marker.action == STS_MARKER_ASYNC_BEGIN || event->marker.action == STS_MARKER_ASYNC_END)
      event->marker.cookie = ids[event->marker.cookie];
    break;
  case STS_EVENT_GPU_QUEUE:
  case STS_EVENT_GPU_RUN:
  case STS_EVENT_GPU_DONE:
    event->gpu.engine = ids[event->gpu.engine];
    event->gpu.device = ids[event->gpu.device];
    break;
  case STS_EVENT_INTERRUPT_ENTER:
    event->interrupt.name = ids[event->interrupt.name];
    break;
  case STS_EVENT_OTHER:
  case STS_EVENT_FOUND_STALLED:
  case STS_EVENT_FOUND_RUNNING:
  case STS_EVENT_INTERRUPT_EXIT:
  case STS_EVENT_PLACE:
  case STS_EVENT_LOST:
  case STS_EVENT_BINDER_SEND:
  case STS_EVENT_BINDER_RECEIVE:
  case STS_EVENT_SAMPLE:
  case STS_EVENT_STANDSTILL:
  case STS_EVENT_EXIT:
  case STS_EVENT_WAIT_STACK:
  /* These have texts, but no tracepoint makes them. */
  case STS_EVENT_WAIT:
  case STS_EVENT_THROTTLED:
  case STS_EVENT_INTERRUPTED:
  case STS_EVENT_THREAD:
  case STS_EVENT_WHOLE_CALL:
  case STS_EVENT_WHOLE_REQUEST:
  case STS_EVENT_WHOLE_PACKET:
    break;
  }
}
