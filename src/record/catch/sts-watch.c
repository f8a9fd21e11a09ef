#include "sts-watch.h"

#include "sts-live-threads.h"

#define MAX_TIME_AFTER (500 * STS_MILLISECOND)
#define TIME_BETWEEN_CHECKS (10 * STS_MILLISECOND)

enum { MAX_HITS = 100 /* in one catch */, WINDOW_PER_TIME_AFTER = 10 };

struct _StsWatch {
  StsTriggers *triggers;
  StsLiveSpans *spans;
  StsLiveThreads *threads; /* NULL if only spans are wanted */
  StsTime after;           /* how long a catch goes on after its first hit */
  StsTime now, checked_at;
  GArray *hits; /* of the catch that is under way, or NULL */
  StsTime due;
};

StsWatch *sts_watch_new(StsTriggers *triggers, StsHeldBinaries *binaries, StsSpanProbes *probes) {
  StsWatch *self = g_new(StsWatch, 1);

  *self = (StsWatch){triggers, sts_live_spans_new(triggers, probes),
                     .after = MIN(triggers->window / WINDOW_PER_TIME_AFTER, MAX_TIME_AFTER)};
  if (sts_triggers_have(triggers, STS_TRIGGER_STALL) || sts_triggers_have(triggers, STS_TRIGGER_TASK))
    self->threads = sts_live_threads_new(triggers, self->spans, binaries);
  return self;
}

void sts_watch_free(StsWatch *self) {
  g_clear_pointer(&self->threads, sts_live_threads_free);
  sts_live_spans_free(self->spans);
  g_clear_pointer(&self->hits, g_array_unref);
  g_free(self);
}

/* If its catch is saved already, it makes no second one. */
static void end_open_hit(StsWatch *self, const StsHit *ended) {
  for (guint i = 0; self->hits && i < self->hits->len; i++) {
    StsHit *hit = &g_array_index(self->hits, StsHit, i);
    if (hit->suspect.trigger == ended->suspect.trigger && hit->suspect.tid == ended->suspect.tid &&
        hit->suspect.start == ended->suspect.start)
      *hit = *ended;
  }
}

static void add_hit(StsWatch *self, const StsHit *hit) {
  if (!self->hits) {
    self->hits = g_array_new(FALSE, FALSE, sizeof(StsHit));
    self->due = hit->end + self->after;
  }
  if (self->hits->len < MAX_HITS)
    g_array_append_vals(self->hits, hit, 1);
}

static void check(StsWatch *self, StsTime patience) {
  GArray *hits = self->triggers->hits;

  self->checked_at = self->now;
  sts_live_spans_check(self->spans, self->now, patience);
  if (self->threads)
    sts_live_threads_check(self->threads, self->now, patience);
  for (guint i = 0; i < hits->len; i++) {
    const StsHit *hit = &g_array_index(hits, StsHit, i);
    if (hit->suspect.is_hit)
      end_open_hit(self, hit);
    else
      add_hit(self, hit);
  }
  g_array_set_size(hits, 0);
}

static GArray *take_hits(StsWatch *self) {
  for (guint i = 0; self->hits && i < self->hits->len; i++)
    if (g_array_index(self->hits, StsHit, i).is_open)
      g_array_index(self->hits, StsHit, i).end = self->now;
  return g_steal_pointer(&self->hits);
}

GArray *sts_watch_add(StsWatch *self, const GByteArray *records) {
  StsAnyRecord record;

  for (gsize offset = 0; sts_record_take(records->data, records->len, &offset, &record) == STS_TAKEN_WHOLE;) {
    StsRecordType type = record.head.type;
    sts_live_spans_add(self->spans, &record);
    if (self->threads)
      sts_live_threads_add(self->threads, &record);
    /* Others of the helper's own records can be ahead of the kernel's. */
    if (type == STS_RECORD_SWITCH || type == STS_RECORD_SAMPLE || type == STS_RECORD_MARKER ||
        type == STS_RECORD_SPAN || type == STS_RECORD_HEARTBEAT)
      self->now = MAX(self->now, (StsTime)record.head.time);
  }
  /* What goes on is given time to end: the capture then shows why it did, and a wait may yet prove idle. */
  if (self->now - self->checked_at >= TIME_BETWEEN_CHECKS || self->triggers->hits->len > 0)
    check(self, 2 * self->after);
  return self->now >= self->due ? take_hits(self) : NULL;
}

GArray *sts_watch_finish(StsWatch *self) {
  check(self, 0);
  return take_hits(self);
}
