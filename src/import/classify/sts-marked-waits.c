/* Android's captures have no stacks, but its runtime puts a span round each wait of its own. */
#include "sts-contention-markers.h"
#include "sts-spans.h"
#include "sts-stems.h"
#include "sts-wait-passes.h"

enum { MAX_DEPTH = 64 }; /* of the spans round a wait, the innermost that are looked at */

/* What spans of one name say. */
typedef struct {
  guint8 is_read : 1, is_contention : 1, is_task : 1, is_frame : 1;
  guint8 rule; /* into the rules' resources */
} Meaning;

typedef struct {
  StsNamedRange span;
  gboolean holds_frame; /* so it is an animation or a loop, and no task */
  guint32 first_sleep;
} OpenSpan;

typedef struct {
  StsWaitPasses *passes;
  StsCapture *capture;
  Meaning *meanings; /* for each string that the capture had at first */
  StsIdMap threads;  /* by process and tid */
  GArray *open;      /* OpenSpan, the innermost last; some may have ended */
} Reading;

static Meaning get_meaning(Reading *self, StsStringId id) {
  const StsRules *rules = sts_rules_get();

  if (!self->meanings[id].is_read) {
    const char *name = sts_capture_string(self->capture, id);
    gboolean is_task = sts_patterns_match(rules->task_markers, name) != STS_NO_RULE;

    self->meanings[id] = (Meaning){.is_read = TRUE,
                                   .is_contention = sts_marker_is_contention(name),
                                   .is_task = is_task,
                                   .is_frame = is_task && sts_span_is_frame(name),
                                   .rule = sts_patterns_match(rules->resource_markers, name)};
  }
  return self->meanings[id];
}

/* The kernel keeps 15 bytes of a name, from either end, and Java calls the main thread "main". */
static gboolean has_java_name(const StsThread *thread, const char *name) {
  if (g_str_equal(name, "main"))
    return thread->kind == STS_KIND_MAIN;
  return g_str_has_prefix(name, thread->channel.name) || g_str_has_suffix(name, thread->channel.name);
}

static StsThreadId find_owner(Reading *self, const StsThread *waiter, const StsContention *contention) {
  StsThreadId id = sts_id_map_get(&self->threads, sts_id_pair(waiter->process, contention->owner));

  if (id == STS_NO_ID)
    id = sts_id_map_get(&self->threads, sts_id_pair(STS_NO_PROCESS, contention->owner));
  if (contention->owner == 0 || id == STS_NO_ID || id == waiter->channel.index)
    return STS_NO_THREAD;
  return !contention->owner_name ||
                 has_java_name(sts_capture_thread(self->capture, id), contention->owner_name)
             ? id
             : STS_NO_THREAD;
}

/* When a thread that wakes another at the end of @waiting was last woken itself; else that end. */
static StsTime find_hand_over(const StsThread *waker, StsRange waiting) {
  const StsRuns *runs = &waker->runs;
  guint32 last = sts_thread_find_run(waker, waiting.end);

  for (guint32 row = last; last != STS_NO_ROW && last - row < MAX_DEPTH && row-- > 0;)
    if (runs->state[row] == STS_STATE_SLEEPING)
      return runs->readied[row] > waiting.start ? MIN(runs->readied[row], waiting.end) : waiting.end;
  return waiting.end;
}

/* The marker names who had the lock as the wait began. If another ends it, the lock has changed hands. */
static void add_owner(Reading *self, StsThread *thread, guint32 row, StsThreadId owner) {
  StsRange waiting = sts_thread_waiting(thread, row);
  StsThreadId readier = thread->runs.readier[row];
  const StsThread *waker = sts_is_thread(readier) ? sts_capture_thread(self->capture, readier) : NULL;
  gboolean has_changed = waker && readier != owner && waker->process == thread->process;
  StsTime until = has_changed ? find_hand_over(waker, waiting) : waiting.end;

  sts_edges_add(&thread->edges, (StsRange){waiting.start, until}, owner, STS_NO_RESOURCE,
                has_changed && until == waiting.end);
  sts_edges_add(&thread->edges, (StsRange){until, waiting.end}, readier, STS_NO_RESOURCE, TRUE);
  sts_runs_add_wait_flags(&thread->runs, row, STS_WAIT_HAS_EDGES);
}

static void set_resource(Reading *self, StsThread *thread, guint32 row, StsWaitKind kind, const char *name) {
  StsResourceId resource = sts_wait_passes_add_resource(
      self->passes, kind, name ? sts_strings_add(self->capture->strings, name) : STS_NO_STRING);

  STS_SPARSE_SET(&thread->runs, resource, row, resource);
}

/* A sleep has no object, so it is named after the @task that it holds up. */
static void apply_rule(Reading *self, StsThread *thread, guint32 row, const StsResourceRule *rule,
                       const char *task) {
  StsRuns *runs = &thread->runs;

  if (rule->kind != STS_WAIT_SOCKET) {
    set_resource(self, thread, row, rule->kind, rule->kind == STS_WAIT_TIMER ? task : rule->name);
    return;
  }
  StsResourceId resource = sts_name_binder_call(self->passes, runs->readier[row], runs->end[row]);
  STS_SPARSE_SET(runs, resource, row, resource);
  sts_runs_add_wait_flags(runs, row, rule->flags);
}

static void read_sleep(Reading *self, StsThread *thread, guint32 row) {
  StsRuns *runs = &thread->runs;
  g_auto(StsContention) contention = {0};
  const OpenSpan *innermost = NULL;
  const char *task = NULL;
  gboolean is_first = TRUE;
  guint8 rule = STS_NO_RULE;

  for (guint i = self->open->len; i-- > 0 && self->open->len - i <= MAX_DEPTH;) {
    OpenSpan *open = &g_array_index(self->open, OpenSpan, i);
    Meaning meaning = get_meaning(self, open->span.name);
    if (open->span.range.end <= runs->end[row])
      continue;
    innermost = innermost ? innermost : open;
    open->first_sleep = MIN(open->first_sleep, row);
    if (meaning.is_task)
      task = sts_capture_string(self->capture, sts_capture_get_stem(self->capture, open->span.name));
    rule = rule == STS_NO_RULE ? meaning.rule : rule;
    if (meaning.is_contention) {
      sts_contention_read(&contention, sts_capture_string(self->capture, open->span.name));
      is_first &= open->first_sleep == row;
    }
  }
  /* The kernel's events have told more. */
  if (sts_runs_have_wait_flag(runs, row, STS_WAIT_ASKS | STS_WAIT_HAS_EDGES))
    return;
  if (contention.lock) {
    StsThreadId owner = is_first ? find_owner(self, thread, &contention) : STS_NO_THREAD;
    set_resource(self, thread, row, STS_WAIT_LOCK, contention.lock);
    sts_runs_add_wait_flags(runs, row, is_first ? 0 : STS_WAIT_RETRY);
    if (sts_is_thread(owner))
      add_owner(self, thread, row, owner);
    return;
  }
  if (rule != STS_NO_RULE)
    apply_rule(self, thread, row, &g_array_index(sts_rules_get()->resources, StsResourceRule, rule), task);
  if (task)
    sts_runs_add_wait_flags(runs, row, STS_WAIT_IN_TASK);
  else if (rule == STS_NO_RULE && innermost && innermost->holds_frame)
    sts_runs_add_wait_flags(runs, row, STS_WAIT_SERVES);
}

static gboolean has_meaningful_spans(Reading *self, const StsThread *thread) {
  for (guint32 i = 0; i < thread->marker_tracks.table.n_rows; i++) {
    const StsItems *items = &sts_capture_track(self->capture, thread->marker_tracks.row[i])->items;
    for (guint32 row = 0; row < items->table.n_rows; row++) {
      Meaning meaning = items->flags[row] & STS_ITEM_INSTANT ? (Meaning){.rule = STS_NO_RULE}
                                                             : get_meaning(self, items->name[row]);
      if (meaning.is_contention || meaning.is_task || meaning.rule != STS_NO_RULE)
        return TRUE;
    }
  }
  return FALSE;
}

static void read_thread(Reading *self, StsThread *thread) {
  g_autoptr(GArray) all = sts_spans_collect(self->capture, thread, self->capture->range);
  const StsNamedRange *spans = (const StsNamedRange *)all->data;
  const StsRuns *runs = &thread->runs;
  GArray *open = g_array_set_size(self->open, 0);
  guint next = 0, frame = 0;

  for (guint32 row = 0; row < runs->table.n_rows; row++) {
    if (runs->state[row] != STS_STATE_SLEEPING || !sts_thread_has_stall(thread, row))
      continue;
    while (open->len > 0 && g_array_index(open, OpenSpan, open->len - 1).span.range.end <= runs->end[row])
      open->len--;
    for (; next < all->len && spans[next].range.start <= runs->end[row]; next++) {
      while (frame < all->len && (frame <= next || !get_meaning(self, spans[frame].name).is_frame))
        frame++;
      OpenSpan span = {spans[next], frame < all->len && spans[frame].range.start < spans[next].range.end,
                       STS_NO_ROW};
      if (span.span.range.end > runs->end[row])
        g_array_append_val(open, span);
    }
    read_sleep(self, thread, row);
  }
}

void sts_read_marked_waits(StsWaitPasses *passes) {
  StsCapture *capture = passes->capture;

  if (capture->counts.markers == 0 || !sts_capture_has_scheduling(capture))
    return;
  g_autofree Meaning *meanings = g_new0(Meaning, sts_strings_count(capture->strings));
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenSpan));
  Reading self = {passes, capture, meanings, .open = open};

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    sts_id_map_set(&self.threads, sts_id_pair(thread->process, thread->tid), id);
  }
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (has_meaningful_spans(&self, sts_capture_thread(capture, id)))
      read_thread(&self, sts_capture_thread(capture, id));
  sts_id_map_clear(&self.threads);
}
