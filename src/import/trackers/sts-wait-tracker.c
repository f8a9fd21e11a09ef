#include "sts-wait-tracker.h"

struct _StsWaitTracker {
  StsCapture *capture;
  StsThreadTracker *threads;
  GArray *waits; /* for each thread, a GArray or NULL */
  GArray *interruptions, *throttlings, *standstills;
  StsIdMap throttled_stalls;
  StsIdMap last_standstills; /* by thread */
  StsBinderTracker *binder;
};

static void clear_waits(gpointer waits) {
  g_clear_pointer((GArray **)waits, g_array_unref);
}

StsWaitTracker *sts_wait_tracker_new(StsCapture *capture, StsThreadTracker *threads) {
  StsWaitTracker *self = g_new(StsWaitTracker, 1);

  *self = (StsWaitTracker){capture,
                           threads,
                           sts_states_new(sizeof(GArray *)),
                           g_array_new(FALSE, FALSE, sizeof(StsInterruption)),
                           sts_states_new(sizeof(StsThrottling)),
                           g_array_new(FALSE, FALSE, sizeof(StsStandstill))};
  self->binder = sts_binder_tracker_new(capture);
  g_array_set_clear_func(self->waits, clear_waits);
  return self;
}

void sts_wait_tracker_free(StsWaitTracker *self) {
  g_array_unref(self->waits);
  g_array_unref(self->interruptions);
  sts_binder_tracker_free(self->binder);
  g_array_unref(self->throttlings);
  sts_id_map_clear(&self->throttled_stalls);
  g_array_unref(self->standstills);
  sts_id_map_clear(&self->last_standstills);
  g_free(self);
}

static StsToldWait *ensure_wait(StsWaitTracker *self, StsThreadId id, guint32 row) {
  GArray **waits = sts_states_get(self->waits, sizeof(GArray *), id);

  if (!*waits)
    *waits = g_array_new(FALSE, FALSE, sizeof(StsToldWait));
  if ((*waits)->len == 0 || g_array_index(*waits, StsToldWait, (*waits)->len - 1).row != row)
    g_array_append_vals(*waits, &(StsToldWait){.row = row, .other = STS_NO_THREAD}, 1);
  return &g_array_index(*waits, StsToldWait, (*waits)->len - 1);
}

void sts_wait_tracker_add(StsWaitTracker *self, const StsEvent *event) {
  const StsWaitEvent *told = &event->wait;
  StsThreadId id = sts_thread_tracker_resolve(self->threads, told->tid, STS_NO_STRING, event->time);
  const StsThread *thread = sts_is_thread(id) ? sts_capture_thread(self->capture, id) : NULL;

  if (!thread || thread->runs.table.n_rows == 0 ||
      !sts_thread_has_stall(thread, thread->runs.table.n_rows - 1))
    return;
  StsToldWait *wait = ensure_wait(self, id, thread->runs.table.n_rows - 1);
  StsThreadId other = sts_thread_tracker_find_latest(self->threads, told->other_tid, event->time);

  if (told->key != 0)
    wait->key = told->key;
  if (told->name != STS_NO_STRING)
    wait->name = told->name;
  /* A thread can take a lock that it has already. */
  if (sts_is_thread(other) && (other != id || told->kind == STS_WAIT_LOCK))
    wait->other = other;
  if (told->kind != STS_WAIT_UNKNOWN && told->kind < STS_N_WAIT_KINDS)
    wait->kind = told->kind;
  if (told->facts & (STS_FACT_ASKS | STS_FACT_SERVES))
    wait->facts &= ~(STS_FACT_ASKS | STS_FACT_SERVES);
  wait->facts |= told->facts;
}

void sts_wait_tracker_throttle(StsWaitTracker *self, const StsEvent *event, StsThreadId id) {
  const StsThread *thread = sts_capture_thread(self->capture, id);
  guint32 row = thread->runs.table.n_rows - 1;

  if (thread->runs.table.n_rows == 0 || !sts_thread_has_stall(thread, row))
    return;
  guint32 place = sts_id_map_number(&self->throttled_stalls, sts_id_pair(id, row));
  *(StsThrottling *)sts_states_get(self->throttlings, sizeof(StsThrottling), place) =
      (StsThrottling){event->throttled.range, id, row, event->throttled.cgroup};
}

const GArray *sts_wait_tracker_get_throttlings(const StsWaitTracker *self) {
  return self->throttlings;
}

void sts_wait_tracker_interrupt(StsWaitTracker *self, const StsEvent *event, StsThreadId thread) {
  g_array_append_vals(
      self->interruptions,
      &(StsInterruption){{event->interrupted.start, event->time}, thread, event->interrupted.name}, 1);
}

void sts_wait_tracker_stand_still(StsWaitTracker *self, const StsEvent *event, StsThreadId thread) {
  guint32 place = sts_id_map_get(&self->last_standstills, thread);
  StsStandstill *last = place != STS_NO_ID ? &g_array_index(self->standstills, StsStandstill, place) : NULL;

  if (last && event->since <= last->range.end) {
    last->range.end = MAX(last->range.end, event->time);
    last->n_repeats++;
  } else if (event->since < event->time) {
    sts_id_map_set(&self->last_standstills, thread, self->standstills->len);
    g_array_append_vals(self->standstills, &(StsStandstill){{event->since, event->time}, thread, 1}, 1);
  }
}

const GArray *sts_wait_tracker_get_standstills(const StsWaitTracker *self) {
  return self->standstills;
}

const GArray *sts_wait_tracker_get_waits(const StsWaitTracker *self, StsThreadId thread) {
  return self && thread < self->waits->len ? g_array_index(self->waits, GArray *, thread) : NULL;
}

StsBinderTracker *sts_wait_tracker_get_binder(const StsWaitTracker *self) {
  return self->binder;
}

const GArray *sts_wait_tracker_get_interruptions(const StsWaitTracker *self) {
  return self->interruptions;
}

const StsToldWait *sts_told_cursor_seek(StsToldCursor *cursor, guint32 row) {
  static const StsToldWait nothing = {.other = STS_NO_THREAD};

  for (; cursor->waits && cursor->next < cursor->waits->len; cursor->next++) {
    const StsToldWait *wait = &g_array_index(cursor->waits, StsToldWait, cursor->next);
    if (wait->row >= row)
      return wait->row == row ? wait : &nothing;
  }
  return &nothing;
}
