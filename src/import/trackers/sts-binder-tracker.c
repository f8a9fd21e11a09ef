#include "sts-binder-tracker.h"

StsBinderTracker *sts_binder_tracker_new(const StsCapture *capture) {
  return g_memdup2(&(StsBinderTracker){capture, g_array_new(FALSE, FALSE, sizeof(StsBinderCall))},
                   sizeof(StsBinderTracker));
}

void sts_binder_tracker_free(StsBinderTracker *self) {
  g_array_unref(self->calls);
  sts_id_map_clear(&self->ids);
  sts_id_map_clear(&self->opens);
  g_free(self);
}

static guint32 find_number(const StsIdMap *map, guint32 key) {
  guint32 number = sts_id_map_get(map, key);

  return number == STS_NO_ID ? 0 : number;
}

static StsBinderCall *find_call(const StsBinderTracker *self, const StsIdMap *map, guint32 key) {
  guint32 number = find_number(map, key);

  return number == 0 ? NULL : &g_array_index(self->calls, StsBinderCall, number - 1);
}

static void begin_call(StsBinderTracker *self, const StsEvent *event, StsThreadId client) {
  guint32 tid = sts_capture_thread(self->capture, client)->tid;
  StsBinderCall call = {
      {event->time, STS_TIME_LIMIT}, STS_NO_TIME, client, STS_NO_THREAD, find_number(&self->opens, tid)};

  g_array_append_val(self->calls, call);
  sts_id_map_set(&self->ids, event->binder.id, self->calls->len);
  sts_id_map_set(&self->opens, tid, self->calls->len);
}

static void take_call(StsBinderCall *call, const StsEvent *event, StsThreadId server) {
  if (call && !sts_is_thread(call->server) && server != call->client) {
    call->server = server;
    call->received = event->time;
  }
}

static void end_call(StsBinderTracker *self, const StsEvent *event, StsThreadId server) {
  StsBinderCall *call = find_call(self, &self->opens, event->binder.to_tid);

  if (!call)
    return;
  take_call(call, event, server);
  call->range.end = event->time;
  sts_id_map_set(&self->opens, (guint32)event->binder.to_tid, call->outer);
}

void sts_binder_tracker_add(StsBinderTracker *self, const StsEvent *event, StsThreadId thread) {
  if (event->type == STS_EVENT_BINDER_RECEIVE)
    take_call(find_call(self, &self->ids, event->binder.id), event, thread);
  else if (event->binder.is_reply)
    end_call(self, event, thread);
  else if (!event->binder.is_one_way)
    begin_call(self, event, thread);
}
