/* A thread idles where its outermost loop waits. What lies between two such waits is a task. */
#include "sts-places.h"
#include "sts-wait-passes.h"

/* Fewer make no loop. */
enum { MIN_VISITS = 3 };

typedef struct {
  StsWaitPlace place;
  gboolean serves;
  gboolean is_called;            /* something other than a timer ends some of its waits */
  guint32 n_visits, first, last; /* rows */
  StsTime time;
  gboolean holds_sleeps; /* an interpreter's sleeps lie within its tasks, however short their stacks */
} Site;

static gboolean is_further_out(const StsThread *thread, const Site *a, const Site *b) {
  if (a->serves != b->serves)
    return a->serves;
  /* An interpreter's stack does not show how deep the script is, and a sleep takes it the fewest frames. */
  if (a->is_called != b->is_called && a->place.is_interpreted && b->place.is_interpreted &&
      thread->kind != STS_KIND_MAIN)
    return a->is_called;
  return a->place.depth != b->place.depth && a->place.root == b->place.root ? a->place.depth < b->place.depth
                                                                            : a->time > b->time;
}

/* Its n_visits is 0 if the thread has no loop that waits. */
static Site find_idle_site(const StsCapture *capture, const StsThread *thread, const StsWaitPlace *places) {
  const StsRuns *runs = &thread->runs;
  g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(Site));
  g_auto(StsIdMap) numbers = {0};
  Site best = {0};
  StsTime slept = 0;

  for (guint32 row = 0; row < runs->table.n_rows; row++) {
    StsWaitPlace place = places[runs->stack[row]];
    if (place.depth == 0 || !sts_stall_may_idle(capture, thread, row))
      continue;
    guint32 number = sts_id_map_number(&numbers, place.node);
    if (number == sites->len)
      g_array_append_vals(sites, &(Site){place, .first = row}, 1);
    Site *site = &g_array_index(sites, Site, number);
    site->serves |= sts_runs_have_wait_flag(runs, row, STS_WAIT_SERVES);
    site->is_called |= sts_runs_get_wait(capture, runs, row).kind != STS_WAIT_TIMER;
    site->n_visits++;
    site->last = row;
    site->time += sts_range_length(sts_thread_waiting(thread, row));
  }
  for (guint i = 0; i < sites->len; i++) {
    const Site *site = &g_array_index(sites, Site, i);
    slept += site->is_called ? 0 : site->time;
    if (site->n_visits >= MIN_VISITS && (best.n_visits == 0 || is_further_out(thread, site, &best)))
      best = *site;
  }
  /* Where they take longer, they may as well pace the loop. */
  best.holds_sleeps =
      best.place.is_interpreted && best.is_called && thread->kind != STS_KIND_MAIN && slept < best.time;
  return best;
}

/* An interpreter comes to one line of a script by several ways, as it tunes itself. The futex is the same.
 */
static void mark_same_futex(const StsCapture *capture, StsThread *thread, const Site *idle) {
  StsRuns *runs = &thread->runs;
  guint64 futex = STS_SPARSE_GET(runs, futex, idle->first);

  for (guint32 row = 0; futex != 0 && row < runs->table.n_rows; row++)
    if (runs->futex[row] == futex && sts_stall_may_idle(capture, thread, row))
      sts_runs_add_wait_flags(runs, row, STS_WAIT_BETWEEN_TASKS);
}

static void mark_by_stacks(const StsCapture *capture, StsThread *thread, const StsWaitPlace *places) {
  StsRuns *runs = &thread->runs;
  Site idle = find_idle_site(capture, thread, places);
  gboolean was_called = FALSE; /* something other than its own timer began the task */
  gboolean is_interactive = idle.serves && sts_places_show_interaction(places, capture, thread);

  if (idle.place.is_interpreted && idle.is_called && !idle.serves)
    mark_same_futex(capture, thread, &idle);
  for (guint32 row = idle.first; idle.n_visits > 0 && row <= idle.last; row++) {
    if (!sts_stall_may_idle(capture, thread, row))
      continue;
    StsWaitPlace place = places[runs->stack[row]];
    StsWaitKind kind = sts_runs_get_wait(capture, runs, row).kind;

    if (place.node == idle.place.node ||
        sts_runs_have_wait_flag(runs, row, STS_WAIT_SERVES | STS_WAIT_BETWEEN_TASKS)) {
      sts_runs_add_wait_flags(runs, row, STS_WAIT_BETWEEN_TASKS);
      was_called = kind != STS_WAIT_TIMER;
    } else if ((idle.serves || (idle.holds_sleeps && kind == STS_WAIT_TIMER) ||
                (place.root == idle.place.root && place.depth > idle.place.depth)) &&
               (kind != STS_WAIT_TIMER || was_called ||
                (is_interactive && sts_range_length(sts_thread_waiting(thread, row)) >= STS_FREEZE))) {
      sts_runs_add_wait_flags(runs, row, STS_WAIT_IN_TASK);
    }
  }
}

static gboolean is_in_span(const StsCapture *capture, const StsThread *thread, StsRange range) {
  enum { MAX_LEVELS = 8 };

  for (guint32 i = 0; i < thread->marker_tracks.table.n_rows; i++) {
    const StsItems *spans = &sts_capture_track(capture, thread->marker_tracks.row[i])->items;

    for (guint32 level = 0; level < MIN(spans->n_levels, MAX_LEVELS); level++) {
      guint32 at = sts_items_search_level(spans, level, 0, range.start + 1);
      if (at == spans->level_start[level + 1])
        continue;
      StsRange span = sts_items_range(spans, spans->by_level[at]);
      /* A span round most of a thread's life is its loop, and no task. */
      if (span.start <= range.start && span.end >= range.end &&
          sts_range_length(span) < sts_range_length(thread->lifetime) / 4 * 3)
        return TRUE;
    }
  }
  return FALSE;
}

/* The main and render threads' spans are tasks, whatever their stacks suggest. A sleep in one may well pace
 * the frames. */
static void mark_by_spans(const StsCapture *capture, StsThread *thread) {
  enum { MAX_TRACKS = 64 }; /* each stall is looked up in all of them */
  StsRuns *runs = &thread->runs;

  for (guint32 row = 0; thread->marker_tracks.table.n_rows <= MAX_TRACKS && row < runs->table.n_rows; row++) {
    if (!sts_is_thread(runs->readier[row]) || !sts_stall_may_idle(capture, thread, row) ||
        sts_runs_have_wait_flag(runs, row, STS_WAIT_SERVES) ||
        !is_in_span(capture, thread, sts_thread_waiting(thread, row)))
      continue;
    sts_runs_add_wait_flags(runs, row, STS_WAIT_IN_TASK);
    runs->wait_flags[row] &= ~STS_WAIT_BETWEEN_TASKS;
  }
}

typedef struct {
  const StsCapture *capture;
  const StsWaitPlace *places;
  const StsPatterns *task_threads;
} Marking;

static void mark_thread(gpointer channel, gpointer data) {
  StsThread *thread = channel;
  const Marking *self = data;

  if (thread->runs.stack)
    mark_by_stacks(self->capture, thread, self->places);
  if (thread->marker_tracks.table.n_rows > 0 &&
      (thread->kind == STS_KIND_MAIN ||
       sts_patterns_match(self->task_threads, thread->channel.name) != STS_NO_RULE))
    mark_by_spans(self->capture, thread);
}

void sts_find_idling(StsWaitPasses *self) {
  const StsCapture *capture = self->capture;
  g_autofree StsWaitPlace *places = sts_places_find(capture);

  sts_capture_spread(capture, capture->threads, mark_thread,
                     &(Marking){capture, places, sts_rules_get()->task_threads});
}
