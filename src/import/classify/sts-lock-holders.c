/* Who had a lock while each of its waiters waited. A lock is seen in someone's hands whenever a waiter reads
 * its owner, and whenever a thread wakes one of its waiters. */
#include "sts-wait-passes.h"

/* So a wait gets at most this many edges, and has one for each hold that lasts a sixteenth of it. */
enum { MAX_HOLDS = 16 };

/* A thread that works for longer than this after a time-out has given up. */
#define MAX_TIME_BETWEEN_TRIES (2 * STS_MILLISECOND)

typedef struct {
  guint64 key;
  StsTime time;
  StsThreadId holder;
  StsThreadId woken; /* STS_NO_THREAD if the owner was read */
  gboolean is_fatal; /* the woken thread only exits */
} Sighting;

typedef struct {
  guint64 key;
  StsThread *thread;
  guint32 row;
  StsTime until; /* the end of its last retry */
  StsThreadId last_readier;
} LockWait;

typedef struct {
  StsWaitPasses *passes;
  GArray *sightings, *lock_waits;
  StsIdMap locks_with_owners;
  GArray *tries; /* scratch: the StsToldWait of each stall of one wait */
} Tracing;

static gboolean is_retried(const StsCapture *capture, const StsRuns *runs, guint32 row, guint32 next) {
  StsWait wait = sts_runs_get_wait(capture, runs, row), next_wait = sts_runs_get_wait(capture, runs, next);

  if (sts_runs_have_wait_flag(runs, row, STS_WAIT_ASKS))
    return sts_runs_have_wait_flag(runs, next, STS_WAIT_ASKS);
  /* A child has no name until it is known which one ends. */
  return wait.kind == next_wait.kind && (wait.resource == next_wait.resource || wait.kind == STS_WAIT_CHILD);
}

/* The stall in which the thread tries again after that of @row timed out, or STS_NO_ROW. */
static guint32 find_retry(const StsCapture *capture, const StsThread *thread, guint32 row) {
  const StsRuns *runs = &thread->runs;
  StsTime executed = 0;

  if (runs->readier[row] != STS_INTERRUPT)
    return STS_NO_ROW;
  for (guint32 next = row + 1; next < runs->table.n_rows && sts_thread_has_stall(thread, next); next++) {
    executed += sts_range_length(sts_thread_run(thread, next));
    if (executed > MAX_TIME_BETWEEN_TRIES)
      break;
    if (runs->state[next] != STS_STATE_RUNNABLE)
      return is_retried(capture, runs, row, next) ? next : STS_NO_ROW;
  }
  return STS_NO_ROW;
}

static void add_edge(StsThread *thread, guint32 row, StsRange range, StsThreadId holder,
                     gboolean is_inferred) {
  sts_edges_add(&thread->edges, range, holder, STS_NO_RESOURCE, is_inferred);
  sts_runs_add_wait_flags(&thread->runs, row, STS_WAIT_HAS_EDGES);
}

static void note_lock_wait(Tracing *self, StsThread *thread, guint32 row, const StsToldWait *told,
                           guint32 last) {
  StsRange waiting = sts_thread_waiting(thread, row);
  StsThreadId readier = thread->runs.readier[row];
  guint64 key = sts_wait_key(thread, row, told);

  /* With no address, only its own wake-ups tell of the lock. */
  if (key == 0)
    key = sts_hash_mix(sts_id_pair(1, thread->channel.index));
  if (sts_is_thread(told->other)) {
    g_array_append_vals(self->sightings, &(Sighting){key, waiting.start, told->other, STS_NO_THREAD}, 1);
    sts_id_map_number(&self->locks_with_owners, key);
  }
  if (sts_is_thread(readier))
    g_array_append_vals(
        self->sightings,
        &(Sighting){key, waiting.end, readier, thread->channel.index, sts_thread_exits_after(thread, row)},
        1);
  if (!sts_runs_have_wait_flag(&thread->runs, row, STS_WAIT_HAS_EDGES))
    g_array_append_vals(
        self->lock_waits,
        &(LockWait){key, thread, row, sts_thread_waiting(thread, last).end, thread->runs.readier[last]}, 1);
}

/* Whoever ends the last try was waited for all along. An interrupt can bring what a known other end has sent.
 */
static void note_other_wait(StsThread *thread, guint32 row, const StsToldWait *told, guint32 last) {
  StsRuns *runs = &thread->runs;

  if (told->facts & STS_FACT_UNANSWERED && sts_runs_have_wait_flag(runs, row, STS_WAIT_ASKS)) {
    add_edge(thread, row, sts_thread_waiting(thread, row), told->other, FALSE);
    return;
  }
  if (sts_is_thread(runs->readier[row]) || sts_runs_have_wait_flag(runs, row, STS_WAIT_HAS_EDGES))
    return;
  if (sts_is_thread(runs->readier[last])) {
    StsResourceId resource = STS_SPARSE_GET(runs, resource, last);
    add_edge(thread, row, sts_thread_waiting(thread, row), runs->readier[last],
             sts_runs_readier_is_inferred(runs, last));
    STS_SPARSE_SET(runs, resource, row, resource);
  } else if (sts_is_thread(told->other)) {
    add_edge(thread, row, sts_thread_waiting(thread, row), told->other, FALSE);
  }
}

static void survey_thread(Tracing *self, StsThread *thread) {
  const StsCapture *capture = self->passes->capture;
  StsRuns *runs = &thread->runs;
  StsToldCursor cursor = {sts_wait_tracker_get_waits(self->passes->told, thread->channel.index)};

  for (guint32 row = 0; (runs->resource || runs->stack || cursor.waits) && row < runs->table.n_rows; row++) {
    if (!sts_thread_has_stall(thread, row) || runs->state[row] == STS_STATE_RUNNABLE)
      continue;
    StsWaitKind kind = sts_runs_get_wait(capture, runs, row).kind;
    gboolean is_lock = sts_wait_kind_is_lock(kind);
    gboolean can_retry = is_lock || kind == STS_WAIT_COLLECTOR || kind == STS_WAIT_CHILD ||
                         sts_runs_have_wait_flag(runs, row, STS_WAIT_ASKS);

    /* Most stalls are one try, with no other end but their readier. */
    if (!can_retry && !cursor.waits)
      continue;
    g_array_set_size(self->tries, 0);
    for (guint32 next = row; next != STS_NO_ROW;
         next = can_retry ? find_retry(capture, thread, next) : STS_NO_ROW) {
      const StsToldWait *told = sts_told_cursor_seek(&cursor, next);
      StsToldWait copy = *told;

      copy.row = row = next;
      g_array_append_val(self->tries, copy);
      /* The network's interrupt brings an answer. */
      can_retry &= kind != STS_WAIT_SOCKET || told->facts & STS_FACT_TIMED_OUT;
    }
    for (guint i = 0; i < self->tries->len; i++) {
      const StsToldWait *told = &g_array_index(self->tries, StsToldWait, i);
      sts_runs_add_wait_flags(runs, told->row, i > 0 ? STS_WAIT_RETRY : 0);
      if (is_lock)
        note_lock_wait(self, thread, told->row, told, row);
      else if (kind != STS_WAIT_TIMER && kind != STS_WAIT_DISK && kind != STS_WAIT_QUOTA)
        note_other_wait(thread, told->row, told, row);
    }
  }
}

static int compare_sightings(gconstpointer left, gconstpointer right) {
  const Sighting *a = left, *b = right;

  return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (a->time > b->time) - (a->time < b->time);
}

/* The first sighting of that lock after @time, or the place where it would be. */
static guint search_after(const GArray *sightings, guint64 key, StsTime time) {
  guint low = 0, high = sightings->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (compare_sightings(&g_array_index(sightings, Sighting, middle), &(Sighting){key, time}) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static const Sighting *get_sighting(const Tracing *self, const LockWait *wait, guint place) {
  const Sighting *sighting =
      place < self->sightings->len ? &g_array_index(self->sightings, Sighting, place) : NULL;

  return sighting && sighting->key == wait->key ? sighting : NULL;
}

/* For the time between the sighting at @place and the one before it. */
static void add_hold(Tracing *self, const LockWait *wait, StsRange waiting, guint place) {
  const Sighting *before = get_sighting(self, wait, place - 1), *after = get_sighting(self, wait, place);
  StsRange range = sts_range_intersect(
      waiting, (StsRange){before ? before->time : waiting.start, after ? after->time : waiting.end});
  gboolean was_read = before && before->woken == STS_NO_THREAD && before->time >= waiting.start;

  /* An owner that lets go wakes a waiter. Whoever else ends one has sent it a signal. */
  gboolean is_killed = was_read && after && after->is_fatal && after->holder != before->holder;

  if (is_killed || (after && after->time > wait->until))
    after = NULL;
  if (was_read && (!after || after->woken == STS_NO_THREAD)) {
    add_edge(wait->thread, wait->row, range, before->holder, after && after->holder != before->holder);
  } else if (after && after->holder != wait->thread->channel.index) {
    /* A lock that keeps its owner has only one, who is then also the one to wake the next. */
    gboolean is_sure = before && (was_read ? before->holder : before->woken) == after->holder &&
                       sts_id_map_get(&self->locks_with_owners, wait->key) != STS_NO_ID;
    add_edge(wait->thread, wait->row, range, after->holder, !is_sure);
  } else if (!after && wait->thread->runs.readier[wait->row] == STS_INTERRUPT) {
    /* The lock came free between two tries, or the last try was on another of its words. */
    gboolean was_handed_on =
        before && before->woken != STS_NO_THREAD && before->woken != wait->thread->channel.index;
    StsThreadId holder = was_handed_on ? before->woken : wait->last_readier;
    if (sts_is_thread(holder))
      add_edge(wait->thread, wait->row, range, holder, TRUE);
  }
}

static void trace_lock_wait(Tracing *self, const LockWait *wait) {
  StsRange waiting = sts_thread_waiting(wait->thread, wait->row);
  guint first = search_after(self->sightings, wait->key, waiting.start);
  guint last = search_after(self->sightings, wait->key, waiting.end - 1);

  if (last < first + MAX_HOLDS) {
    for (guint place = first; place <= last; place++)
      add_hold(self, wait, waiting, place);
    return;
  }
  for (guint i = 0, previous = G_MAXUINT; i < MAX_HOLDS; i++) {
    guint place =
        search_after(self->sightings, wait->key, waiting.start + sts_range_length(waiting) / MAX_HOLDS * i);
    if (place != previous)
      add_hold(self, wait, waiting, place);
    previous = place;
  }
}

void sts_trace_holders(StsWaitPasses *passes) {
  g_autoptr(GArray) sightings = g_array_new(FALSE, FALSE, sizeof(Sighting));
  g_autoptr(GArray) lock_waits = g_array_new(FALSE, FALSE, sizeof(LockWait));
  g_autoptr(GArray) tries = g_array_new(FALSE, FALSE, sizeof(StsToldWait));
  Tracing self = {passes, sightings, lock_waits, .tries = tries};

  for (StsThreadId id = 0; id < passes->capture->threads->len; id++)
    survey_thread(&self, sts_capture_thread(passes->capture, id));
  g_array_sort(sightings, compare_sightings);
  for (guint i = 0; i < lock_waits->len; i++)
    trace_lock_wait(&self, &g_array_index(lock_waits, LockWait, i));
  sts_id_map_clear(&self.locks_with_owners);
}
