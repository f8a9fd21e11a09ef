#include "sts-perf-ids.h"

#include <glib/gi18n.h>

/* How many events later a proof is still found. */
enum { LOOKAHEAD = 1 << 15 };

typedef enum {
  IDS_KERNEL,
  IDS_NAMESPACE, /* each stands for one thread, and 0 for all outside */
  IDS_SHARED,    /* a process's, or none: only the core tells the thread */
} IdKind;

/* The thread that a core was last switched to. */
typedef struct {
  gint32 tid;
  StsStringId name;
} Holder;

typedef struct {
  StsEvent event;
  gint32 kernel_tid;
  gboolean is_record;
  Holder holder;
} Held;

/* How perf's ids compared with the kernel's, where an event had both. */
typedef struct {
  guint64 n_equal, n_different, n_absent;
  gboolean has_pids;      /* so the other id is a thread's */
  gboolean has_outsiders; /* threads that perf numbers 0 */
  gboolean is_shared;     /* one id stood for two threads */
  gboolean lacks_idle;    /* even the idle thread, which never exits, had none */
} Evidence;

struct _StsPerfIds {
  StsImporter *importer;
  gboolean is_holding;
  GArray *held;
  Evidence evidence;
  StsIdMap latest;                                     /* perf's id → the kernel's, by the last proof */
  GArray *holders;                                     /* by core */
  gboolean has_linked_switches, has_unlinked_switches; /* whether one took up where its core's last ended */
  gulong n_unknown;
};

StsPerfIds *sts_perf_ids_new(StsImporter *importer) {
  StsPerfIds *self = g_new0(StsPerfIds, 1);

  self->importer = importer;
  self->is_holding = TRUE;
  self->held = g_array_new(FALSE, FALSE, sizeof(Held));
  self->holders = g_array_new(FALSE, FALSE, sizeof(Holder));
  return self;
}

void sts_perf_ids_free(StsPerfIds *self) {
  g_array_unref(self->held);
  g_array_unref(self->holders);
  sts_id_map_clear(&self->latest);
  g_free(self);
}

static void compare_ids(StsPerfIds *self, gint32 id, gint32 kernel_tid) {
  Evidence *evidence = &self->evidence;

  if (id < 0) {
    evidence->n_absent++;
    evidence->lacks_idle |= kernel_tid == 0;
  } else if (id == 0) {
    evidence->n_different += kernel_tid != 0;
    evidence->has_outsiders |= kernel_tid != 0;
  } else {
    guint32 before = sts_id_map_get(&self->latest, id);
    evidence->n_equal += id == kernel_tid;
    evidence->n_different += id != kernel_tid;
    evidence->is_shared |= before != STS_NO_ID && before != (guint32)kernel_tid;
    if (before != (guint32)kernel_tid)
      sts_id_map_set(&self->latest, id, kernel_tid);
  }
}

static gboolean lacks_ids(const Evidence *evidence) {
  return evidence->lacks_idle || evidence->n_absent > evidence->n_equal + evidence->n_different;
}

/* A process's id is right for its main thread, and a namespace's for none. */
static IdKind judge(const Evidence *evidence) {
  if (evidence->has_pids)
    return evidence->n_different > evidence->n_equal ? IDS_NAMESPACE : IDS_KERNEL;
  if (lacks_ids(evidence) || evidence->is_shared || (evidence->n_different > 0 && evidence->n_equal > 0))
    return IDS_SHARED;
  return evidence->n_different > 0 ? IDS_NAMESPACE : IDS_KERNEL;
}

static gboolean is_full_switch(const Held *held) {
  return held->event.type == STS_EVENT_SWITCH && !held->is_record;
}

static void follow_core(StsPerfIds *self, Held *held) {
  static const Holder nobody = {STS_NO_TID};
  const StsEvent *event = &held->event;

  held->holder = nobody;
  if (event->core == STS_NO_CORE)
    return;
  while (self->holders->len <= event->core)
    g_array_append_val(self->holders, nobody);
  Holder *holder = &g_array_index(self->holders, Holder, event->core);

  held->holder = *holder;
  if (event->type == STS_EVENT_LOST) {
    *holder = nobody;
  } else if (is_full_switch(held)) {
    self->has_linked_switches |= holder->tid == event->context_switch.from_tid;
    self->has_unlinked_switches |= holder->tid != event->context_switch.from_tid && holder->tid != STS_NO_TID;
    *holder = (Holder){event->context_switch.to_tid, event->context_switch.to_name};
  }
}

static gboolean has_holders_name(const Held *held) {
  return held->event.name != STS_NO_STRING && held->event.name == held->holder.name;
}

/* A recording of one program lacks the switches away from other threads, so the holder may have left. */
static gint32 trust_holder(const StsPerfIds *self, const Held *held) {
  gboolean has_every_switch = self->has_linked_switches && !self->has_unlinked_switches;

  return has_every_switch || has_holders_name(held) ? held->holder.tid : STS_NO_TID;
}

/* @next is the core's next switch, if it is known. */
static gint32 find_on_core(const StsPerfIds *self, const Held *held, const Held *next) {
  if (!next)
    return trust_holder(self, held);
  gboolean fits_next = next->event.tid == held->event.tid && next->event.name == held->event.name;

  if (next->kernel_tid == held->holder.tid || (fits_next && !has_holders_name(held)))
    return next->kernel_tid;
  return !fits_next && has_holders_name(held) ? held->holder.tid : STS_NO_TID;
}

/* These return FALSE if the event has no use. */
static gboolean resolve_shared(StsPerfIds *self, const Held *held, const Held *next, StsEvent *event) {
  const Evidence *evidence = &self->evidence;
  gboolean id_is_pid = evidence->n_equal > 0 && !evidence->has_outsiders && !lacks_ids(evidence);

  event->tid = held->kernel_tid >= 0 ? held->kernel_tid : find_on_core(self, held, next);
  if (id_is_pid && (is_full_switch(held) || (has_holders_name(held) && event->tid == held->holder.tid)))
    event->pid = held->event.tid;
  /* Without an id, the last word of "Worker 1" was taken for one. The switches have the names. */
  event->name = STS_NO_STRING;
  if (!held->is_record || event->type != STS_EVENT_SWITCH)
    return TRUE;
  /* A switch-out's record only repeats the tracepoint before it. */
  event->context_switch.to_tid = event->tid;
  return event->context_switch.from_tid == STS_NO_TID && event->tid != STS_NO_TID;
}

/* The next proof is better than the last, as an id can be used again. */
static gint32 translate(const StsPerfIds *self, const StsIdMap *ahead, gint32 id) {
  guint32 tid = id > 0 ? sts_id_map_get(ahead, id) : STS_NO_ID;

  if (id > 0 && tid == STS_NO_ID)
    tid = sts_id_map_get(&self->latest, id);
  return tid == STS_NO_ID ? STS_NO_TID : (gint32)tid;
}

static gboolean resolve_namespace(StsPerfIds *self, const Held *held, const StsIdMap *ahead,
                                  StsEvent *event) {
  event->tid = held->kernel_tid >= 0 ? held->kernel_tid : translate(self, ahead, event->tid);
  event->pid = translate(self, ahead, event->pid);
  if (event->tid == STS_NO_TID && !held->is_record)
    event->tid = trust_holder(self, held);
  /* perf takes every thread outside for the idle one. */
  if (held->event.tid == 0)
    event->name = STS_NO_STRING;
  if (!held->is_record)
    return TRUE;

  switch (event->type) {
  case STS_EVENT_SWITCH:
    event->context_switch.from_tid = translate(self, ahead, event->context_switch.from_tid);
    event->context_switch.to_tid = translate(self, ahead, event->context_switch.to_tid);
    return event->context_switch.from_tid != STS_NO_TID || event->context_switch.to_tid != STS_NO_TID;
  case STS_EVENT_FORK:
  case STS_EVENT_EXEC:
  case STS_EVENT_RENAME:
    event->task.tid = translate(self, ahead, event->task.tid);
    event->task.pid = translate(self, ahead, event->task.pid);
    return event->task.tid > 0;
  default:
    return TRUE;
  }
}

/* The importer gives an event without a thread to its core's holder, so such an event loses its core. */
static void keep_unknown(StsPerfIds *self, const Held *held, StsEvent *event) {
  if (event->type == STS_EVENT_LOST || event->type == STS_EVENT_SWITCH ||
      event->type == STS_EVENT_INTERRUPT_ENTER || event->type == STS_EVENT_INTERRUPT_EXIT)
    return;
  if (held->holder.tid != STS_NO_TID)
    event->core = STS_NO_CORE;
  self->n_unknown += !held->is_record && event->type != STS_EVENT_OTHER && event->type != STS_EVENT_UNREAD;
}

/* Resolves the first @count events, from the last to the first, so that what lies ahead of each is known. */
static void release_resolved(StsPerfIds *self, IdKind kind, guint count) {
  const Held *all = (const Held *)self->held->data;
  g_autofree StsEvent *events = g_new(StsEvent, count);
  g_autofree const Held **next_switches = g_new0(const Held *, self->holders->len);
  g_auto(StsIdMap) ahead = {0};
  guint first = count;

  for (guint i = self->held->len; i-- > 0;) {
    const Held *held = &all[i];
    StsEvent event = held->event;
    gboolean has_core = event.core < self->holders->len;

    if (held->kernel_tid > 0 && event.tid > 0)
      sts_id_map_set(&ahead, event.tid, held->kernel_tid);
    if (has_core && (is_full_switch(held) || event.type == STS_EVENT_LOST))
      next_switches[event.core] = event.type == STS_EVENT_LOST ? NULL : held;
    if (i >= count ||
        !(kind == IDS_SHARED ? resolve_shared(self, held, has_core ? next_switches[event.core] : NULL, &event)
                             : resolve_namespace(self, held, &ahead, &event)))
      continue;
    if (event.tid == STS_NO_TID && (kind == IDS_SHARED || held->event.tid > 0))
      keep_unknown(self, held, &event);
    events[--first] = event;
  }
  for (; first < count; first++)
    sts_importer_push(self->importer, &events[first]);
  g_array_remove_range(self->held, 0, count);
}

static inline void push_as_it_is(StsPerfIds *self, StsEvent *event, gint32 kernel_tid) {
  if (kernel_tid >= 0)
    event->tid = kernel_tid;
  sts_importer_push(self->importer, event);
}

static void release(StsPerfIds *self, guint count) {
  IdKind kind = judge(&self->evidence);

  if (kind != IDS_KERNEL) {
    release_resolved(self, kind, count);
    return;
  }
  for (guint i = 0; i < self->held->len; i++) {
    Held *held = &g_array_index(self->held, Held, i);
    push_as_it_is(self, &held->event, held->kernel_tid);
  }
  g_array_set_size(self->held, 0);
  g_array_set_size(self->holders, 0);
  self->is_holding = FALSE;
}

G_GNUC_NO_INLINE static void hold(StsPerfIds *self, const StsEvent *event, gint32 kernel_tid,
                                  gboolean is_record) {
  Evidence *evidence = &self->evidence;
  Held held = {*event, kernel_tid, is_record};

  self->is_holding = TRUE;
  evidence->has_pids |= event->pid >= 0;
  if (kernel_tid >= 0)
    compare_ids(self, event->tid, kernel_tid);
  follow_core(self, &held);
  g_array_append_val(self->held, held);
  if (self->held->len == 2 * LOOKAHEAD ||
      (evidence->has_pids && evidence->n_equal > evidence->n_different + 1))
    release(self, LOOKAHEAD);
}

void sts_perf_ids_push(StsPerfIds *self, StsEvent *event, gint32 kernel_tid) {
  /* perf no longer knows the id of a thread that is exiting. */
  if (G_LIKELY(!self->is_holding && (kernel_tid == event->tid || kernel_tid < 0 || event->tid < 0)))
    push_as_it_is(self, event, kernel_tid);
  else
    hold(self, event, kernel_tid, FALSE);
}

void sts_perf_ids_push_record(StsPerfIds *self, const StsEvent *event) {
  if (G_LIKELY(!self->is_holding))
    sts_importer_push(self->importer, event);
  else
    hold(self, event, STS_NO_TID, TRUE);
}

void sts_perf_ids_finish(StsPerfIds *self) {
  gulong n;

  if (self->held->len > 0)
    release(self, self->held->len);
  if ((n = self->n_unknown) == 0)
    return;
  if (judge(&self->evidence) == IDS_SHARED)
    sts_importer_warn(
        self->importer,
        ngettext(
            "%lu event has no thread id, and no switch tells its thread. Print with “perf script -F +pid,+tid”.",
            "%lu events have no thread id, and no switch tells their threads. Print with “perf script -F +pid,+tid”.",
            n),
        n);
  else
    sts_importer_warn(
        self->importer,
        ngettext(
            "%lu event has the id of a pid namespace, and no switch tells its thread. Run perf outside the container.",
            "%lu events have the ids of a pid namespace, and no switch tells their threads. Run perf outside the container.",
            n),
        n);
}
