#include "sts-live-spans.h"

#include "sts-id-map.h"
#include "sts-journal-markers.h"

/* These bound the memory, where a program never ends its spans or never repeats a name. */
enum { MAX_OPEN_SPANS = 1024, MAX_STRINGS = 4096 };

typedef struct {
  StsSuspect suspect;
  guint64 lane, name; /* hashes, which outlast the strings */
} Span;

typedef struct {
  GArray *spans;           /* the open ones, outermost first */
  guint least_ended_depth; /* of those that have ended */
} Thread;

struct _StsLiveSpans {
  StsTriggers *triggers;
  StsSpanProbes *probes;
  StsSuspect *probed_hits; /* for each trigger, the last open span of the probes' that was one */
  StsStrings *strings;
  GString *scratch;
  GHashTable *threads; /* tid → Thread */
  GHashTable *async;   /* lane → Span, only of those that have a trigger */
};

static void thread_free(gpointer thread) {
  g_array_unref(((Thread *)thread)->spans);
  g_free(thread);
}

StsLiveSpans *sts_live_spans_new(StsTriggers *triggers, StsSpanProbes *probes) {
  StsLiveSpans *self = g_new(StsLiveSpans, 1);

  *self = (StsLiveSpans){triggers,
                         probes,
                         g_new0(StsSuspect, triggers->triggers->len),
                         sts_strings_new(),
                         g_string_new(NULL),
                         g_hash_table_new_full(NULL, NULL, NULL, thread_free),
                         g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free)};
  return self;
}

void sts_live_spans_free(StsLiveSpans *self) {
  sts_strings_free(self->strings);
  g_free(self->probed_hits);
  g_string_free(self->scratch, TRUE);
  g_hash_table_unref(self->threads);
  g_hash_table_unref(self->async);
  g_free(self);
}

static guint64 hash_string(const StsLiveSpans *self, guint64 hash, StsStringId string) {
  for (const char *text = sts_strings_get(self->strings, string); *text; text++)
    hash = sts_hash_mix(hash ^ (guchar)*text);
  return sts_hash_mix(hash + 1);
}

static Span make_span(const StsLiveSpans *self, const StsRecord *head, const StsMarkerEvent *marker) {
  gboolean is_async = marker->action == STS_MARKER_ASYNC_BEGIN || marker->action == STS_MARKER_ASYNC_END;
  const char *name = sts_strings_get(self->strings, marker->name);

  return (Span){
      {sts_triggers_find(self->triggers, STS_TRIGGER_SPAN, name), head->tid, head->pid, (StsTime)head->time},
      is_async ? hash_string(self, hash_string(self, marker->pid, marker->scope), (StsStringId)marker->cookie)
               : hash_string(self, hash_string(self, 0, marker->provider), marker->series),
      *name ? hash_string(self, 0, marker->name) : 0};
}

static void begin_span(StsLiveSpans *self, const Span *span) {
  Thread *thread = g_hash_table_lookup(self->threads, GINT_TO_POINTER(span->suspect.tid));

  if (!thread) {
    thread = g_new(Thread, 1);
    *thread = (Thread){g_array_new(FALSE, FALSE, sizeof(Span)), G_MAXUINT};
    g_hash_table_insert(self->threads, GINT_TO_POINTER(span->suspect.tid), thread);
  }
  if (thread->spans->len == MAX_OPEN_SPANS)
    g_array_remove_index(thread->spans, 0);
  g_array_append_vals(thread->spans, span, 1);
}

/* The innermost of the lane, with that name unless it is 0; -1 if there is none. */
static int find_span(const Thread *thread, guint64 lane, guint64 name) {
  int depth = (int)thread->spans->len - 1;

  for (; depth >= 0; depth--) {
    const Span *span = &g_array_index(thread->spans, Span, depth);
    if (span->lane == lane && (name == 0 || span->name == name))
      break;
  }
  return depth;
}

/* As in a capture, an end with a name also ends what lies within that span, and an unknown name the
 * innermost.
 */
static void end_span(StsLiveSpans *self, const Span *end) {
  Thread *thread = g_hash_table_lookup(self->threads, GINT_TO_POINTER(end->suspect.tid));

  if (!thread)
    return;
  int named = find_span(thread, end->lane, end->name);
  for (int depth; (depth = find_span(thread, end->lane, 0)) >= MAX(named, 0);) {
    sts_triggers_end(self->triggers, &g_array_index(thread->spans, Span, depth).suspect, end->suspect.start);
    g_array_remove_index(thread->spans, depth);
    thread->least_ended_depth = MIN(thread->least_ended_depth, (guint)depth);
    if (named < 0)
      break;
  }
}

static void add_marker(StsLiveSpans *self, const StsRecord *head, const StsMarkerEvent *marker) {
  Span span = make_span(self, head, marker), *kept;

  switch (marker->action) {
  case STS_MARKER_BEGIN:
    begin_span(self, &span);
    break;
  case STS_MARKER_END:
    end_span(self, &span);
    break;
  case STS_MARKER_ASYNC_BEGIN:
    kept = span.suspect.trigger ? g_memdup2(&span, sizeof span) : NULL;
    if (kept)
      g_hash_table_replace(self->async, &kept->lane, kept);
    break;
  case STS_MARKER_ASYNC_END:
    kept = g_hash_table_lookup(self->async, &span.lane);
    if (kept)
      sts_triggers_end(self->triggers, &kept->suspect, (StsTime)head->time);
    g_hash_table_remove(self->async, &span.lane);
    break;
  case STS_MARKER_FLAG:
  case STS_MARKER_MESSAGE:
  case STS_MARKER_COUNTER:
    break;
  }
}

/* The probes pair their own spans. This keeps one that is told again and again from being a new hit. */
static void judge_probed_span(StsLiveSpans *self, StsSuspect suspect, StsTime now, gboolean is_open,
                              StsTime patience) {
  if (!suspect.trigger)
    return;
  StsSuspect *last = &self->probed_hits[suspect.trigger - (StsTrigger *)self->triggers->triggers->data];

  suspect.is_hit = last->tid == suspect.tid && last->start == suspect.start;
  if (is_open)
    sts_triggers_check(self->triggers, &suspect, now, patience);
  else
    sts_triggers_end(self->triggers, &suspect, now);
  if (suspect.is_hit)
    *last = suspect;
}

static void add_probed_span(StsLiveSpans *self, const StsAnyRecord *record) {
  const StsRecord *head = &record->head;
  StsSuspect suspect = {
      sts_triggers_find(self->triggers, STS_TRIGGER_SPAN, sts_record_get_rest(record, NULL)), head->tid,
      head->pid, (StsTime)record->span.start};

  judge_probed_span(self, suspect, (StsTime)head->time, head->flags & STS_RECORD_SPAN_OPEN, 0);
}

static void check_probed_spans(StsLiveSpans *self, StsTime now, StsTime patience) {
  for (guint i = 0; self->probes && i < self->triggers->triggers->len; i++) {
    const StsTrigger *trigger = &g_array_index(self->triggers->triggers, StsTrigger, i);
    StsSuspect suspect = {sts_triggers_find(self->triggers, STS_TRIGGER_SPAN, trigger->name),
                          .pid = STS_RECORD_STRANGER};

    if (suspect.trigger &&
        sts_span_probes_find_open(self->probes, trigger->name, &suspect.tid, &suspect.start))
      judge_probed_span(self, suspect, now, TRUE, patience);
  }
}

static gboolean is_of_process(gpointer lane, gpointer span, gpointer pid) {
  return ((const Span *)span)->suspect.pid == GPOINTER_TO_INT(pid);
}

void sts_live_spans_add(StsLiveSpans *self, const StsAnyRecord *record) {
  const StsRecord *head = &record->head;
  gboolean is_exit = head->type == STS_RECORD_SWITCH && record->sched.state == 'X';
  StsEvent event = STS_EVENT_INIT;

  if (head->type == STS_RECORD_MARKER || head->type == STS_RECORD_TRACE_MARKER) {
    if (sts_strings_count(self->strings) > MAX_STRINGS) {
      sts_strings_free(self->strings);
      self->strings = sts_strings_new();
    }
    if (sts_journal_read_marker(record, self->strings, self->scratch, &event))
      add_marker(self, head, &event.marker);
  } else if (head->type == STS_RECORD_SPAN) {
    add_probed_span(self, record);
  } else if (head->type == STS_RECORD_LOST) {
    /* Any end may be among what was lost. */
    g_hash_table_remove_all(self->threads);
    g_hash_table_remove_all(self->async);
  } else if (is_exit || head->type == STS_RECORD_EXEC) {
    g_hash_table_remove(self->threads, GINT_TO_POINTER(head->tid));
    if (!is_exit || head->flags & STS_RECORD_PROCESS_ENDS)
      g_hash_table_foreach_remove(self->async, is_of_process, GINT_TO_POINTER(head->pid));
  }
}

void sts_live_spans_check(StsLiveSpans *self, StsTime now, StsTime patience) {
  GHashTableIter iterator;
  Thread *thread;
  Span *span;

  check_probed_spans(self, now, patience);
  g_hash_table_iter_init(&iterator, self->threads);
  while (g_hash_table_iter_next(&iterator, NULL, (gpointer *)&thread))
    for (guint i = 0; i < thread->spans->len; i++)
      sts_triggers_check(self->triggers, &g_array_index(thread->spans, Span, i).suspect, now, patience);
  g_hash_table_iter_init(&iterator, self->async);
  while (g_hash_table_iter_next(&iterator, NULL, (gpointer *)&span))
    sts_triggers_check(self->triggers, &span->suspect, now, patience);
}

gboolean sts_live_spans_are_at_work(const StsLiveSpans *self, gint32 tid) {
  const Thread *thread = g_hash_table_lookup(self->threads, GINT_TO_POINTER(tid));

  return thread && thread->spans->len > thread->least_ended_depth;
}
