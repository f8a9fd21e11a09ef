#include "sts-chain-rows.h"

static inline void fetch_row(const StsRuns *runs, guint32 row) {
  __builtin_prefetch(&runs->start[row]);
  __builtin_prefetch(&runs->end[row]);
  __builtin_prefetch(&runs->flags[row]);
  __builtin_prefetch(&runs->readied[row]);
  __builtin_prefetch(&runs->readier[row]);
  __builtin_prefetch(&runs->state[row]);
  __builtin_prefetch(&runs->category[row]);
  __builtin_prefetch(&runs->reason[row]);
  if (runs->stack)
    __builtin_prefetch(&runs->stack[row]);
  if (runs->resource)
    __builtin_prefetch(&runs->resource[row]);
}

/* The block, from @low on, with the last run that has started by @time. The thread must have runs. */
static inline guint32 find_block(const StsThread *thread, guint32 low, StsTime time) {
  return sts_times_gallop(thread->block_ends, low, (thread->runs.table.n_rows - 1) / STS_BLOCK_ROWS,
                          time + 1);
}

/* That run's row, if those of @block come at even steps. */
static inline guint32 guess_row(const StsThread *thread, guint32 block, StsTime time) {
  guint32 first = block * STS_BLOCK_ROWS;

  if (block == 0 || thread->runs.table.n_rows - first <= STS_BLOCK_ROWS)
    return first;
  StsRange range = {thread->block_ends[block - 1], thread->block_ends[block]};
  return first +
         MIN((guint32)(STS_BLOCK_ROWS * (float)(time - range.start) / (float)(range.end - range.start)),
             STS_BLOCK_ROWS - 1);
}

/* How many runs have started by @time, from a @row in the right block. */
static inline guint32 count_from(const StsRuns *runs, guint32 row, StsTime time) {
  while (row < runs->table.n_rows && runs->start[row] <= time)
    row++;
  while (row > 0 && runs->start[row - 1] > time)
    row--;
  return row;
}

guint32 sts_thread_reach_row(const StsThread *thread, guint32 low, StsTime time) {
  if (thread->runs.table.n_rows == 0)
    return 0;
  guint32 row = low - (low > 0), block = find_block(thread, row / STS_BLOCK_ROWS, time);

  if (block > row / STS_BLOCK_ROWS)
    row = guess_row(thread, block, time);
  fetch_row(&thread->runs, row);
  guint32 n_started = count_from(&thread->runs, row, time);
  if (n_started > 0 && n_started - 1 != row)
    fetch_row(&thread->runs, n_started - 1);
  return n_started;
}

typedef struct {
  const StsThread *thread;
  StsTime time;
  guint32 *block, row;
} Place;

/* Returns how many places that adds. */
static inline guint enter(const StsCapture *capture, StsScout scout, guint32 *hints, Place *place) {
  if (!sts_is_thread(scout.thread))
    return 0;
  *place = (Place){sts_capture_thread(capture, scout.thread), scout.time};
  place->block = &hints[scout.thread];
  __builtin_prefetch(&place->thread->runs);
  __builtin_prefetch(&place->thread->runs.state);
  __builtin_prefetch(&place->thread->block_ends);
  return 1;
}

/* Each loop asks for what the next one reads. Returns how many go on to a readier. */
static guint take_step(const StsCapture *capture, Place *places, guint n_places, guint32 *hints) {
  guint n_kept = 0, n_going_on = 0;

  for (guint i = 0; i < n_places; i++) {
    if (*places[i].block > 0)
      __builtin_prefetch(&places[i].thread->block_ends[*places[i].block - 1]);
    places[n_kept] = places[i];
    n_kept += places[i].thread->runs.table.n_rows > 0;
  }
  for (Place *each = places; each < places + n_kept; each++) {
    gboolean is_later = *each->block > 0 && each->thread->block_ends[*each->block - 1] <= each->time;

    *each->block = find_block(each->thread, is_later ? *each->block : 0, each->time);
    each->row = guess_row(each->thread, *each->block, each->time);
    fetch_row(&each->thread->runs, each->row);
  }
  for (Place *each = places; each < places + n_kept; each++) {
    each->row = MAX(count_from(&each->thread->runs, each->row, each->time), 1) - 1;
    fetch_row(&each->thread->runs, each->row);
  }
  for (const Place *each = places; each < places + n_kept; each++) {
    const StsRuns *runs = &each->thread->runs;

    if (runs->end[each->row] <= each->time && each->time < runs->readied[each->row])
      n_going_on +=
          enter(capture, (StsScout){runs->readier[each->row], each->time}, hints, &places[n_going_on]);
  }
  return n_going_on;
}

void sts_scout_chains(const StsCapture *capture, const StsScout *scouts, guint n_scouts, guint32 *hints) {
  enum { MAX_DEPTH = 32 };
  Place places[STS_MAX_SCOUTS];
  guint n_places = 0;

  for (guint i = 0; i < n_scouts; i++)
    n_places += enter(capture, scouts[i], hints, &places[n_places]);
  for (guint depth = 0; depth < MAX_DEPTH && n_places > 0; depth++)
    n_places = take_step(capture, places, n_places, hints);
}
