#include "sts-core.h"

#include "sts-thread.h"

G_DEFINE_FINAL_TYPE(StsCore, sts_core, STS_TYPE_CHANNEL)

static const StsColumn schema[] = {
    STS_COLUMN(StsCpuSlices, time),
    STS_COLUMN(StsCpuSlices, thread),
    STS_COLUMN(StsCpuSlices, run),
    STS_COLUMN(StsCpuSlices, from_priority),
    STS_COLUMN(StsCpuSlices, to_priority),
    STS_COLUMN(StsCpuSlices, is_switch),
    {0},
};

static void sts_core_finalize(GObject *object) {
  StsCore *self = STS_CORE(object);

  sts_table_clear(&self->slices.table);
  if (!self->slices.table.summaries_borrowed) {
    sts_cells_free(self->blocks);
    sts_cells_free(self->block_ends);
    sts_cells_free(self->longest);
  }
  G_OBJECT_CLASS(sts_core_parent_class)->finalize(object);
}

static void sts_core_class_init(StsCoreClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_core_finalize;
}

static void sts_core_init(StsCore *self) {
  self->channel.kind = STS_CHANNEL_CORE;
  self->slices.table.schema = schema;
}

guint32 sts_core_add_slice(StsCore *self, StsTime time, StsThreadId thread, guint32 run) {
  StsCpuSlices *slices = &self->slices;
  guint32 row = sts_table_append(&slices->table);

  slices->time[row] = time;
  slices->thread[row] = thread;
  slices->run[row] = run;
  slices->from_priority[row] = slices->to_priority[row] = STS_NO_PRIORITY;
  slices->is_switch[row] = FALSE;
  return row;
}

/* The run of a lone switch is found again by its time, so no earlier one may share that. */
static gboolean becomes_lone(const StsCpuSlices *slices, StsTime time, const GPtrArray *threads) {
  guint32 last = slices->table.n_rows - 1, left = last - 1;

  if (slices->table.n_rows < 3 || slices->thread[last] != STS_IDLE || !slices->is_switch[last] ||
      slices->time[left] != time || slices->is_switch[left] || !sts_is_thread(slices->thread[left]) ||
      slices->thread[left - 1] != STS_NO_THREAD)
    return FALSE;
  const StsThread *thread = threads->pdata[slices->thread[left]];
  guint32 run = slices->run[left];
  return thread->runs.start[run] == time && (run == 0 || thread->runs.start[run - 1] < time);
}

void sts_core_add_gap(StsCore *self, StsTime time, const GPtrArray *threads) {
  StsCpuSlices *slices = &self->slices;

  if (!becomes_lone(slices, time, threads)) {
    sts_core_add_slice(self, time, STS_NO_THREAD, 0);
    return;
  }
  guint32 last = --slices->table.n_rows, lone = last - 1;
  slices->run[lone] = slices->thread[lone] + 1;
  slices->thread[lone] = STS_NO_THREAD;
  slices->from_priority[lone] = slices->from_priority[last];
  slices->to_priority[lone] = slices->to_priority[last];
  slices->is_switch[lone] = TRUE;
}

gboolean sts_core_has_lone_switches(const StsCore *self) {
  for (guint32 row = 0; row < self->slices.table.n_rows; row++)
    if (sts_cpu_slices_is_lone(&self->slices, row))
      return TRUE;
  return FALSE;
}

static inline void add_slice(const StsCore *self, guint32 row, StsTime time, StsCoreSums *sums) {
  StsRange slice = sts_core_slice(self, row);
  StsTime length = MIN(slice.end, time) - slice.start;
  StsThreadId thread = self->slices.thread[row];

  sums->busy += length & -(StsTime)sts_is_thread(thread);
  sums->idle += length & -(StsTime)(thread == STS_IDLE);
  sums->n_switches += self->slices.is_switch[row];
}

/* Whole rows. */
static inline void add_slices(const StsCore *self, guint32 first, guint32 end, StsCoreSums *sums) {
  StsCoreSums local = *sums;

  for (guint32 row = first; row < end; row++)
    add_slice(self, row, STS_TIME_LIMIT, &local);
  *sums = local;
}

#define NO_SLICE ((StsLongestSlice){-1, STS_NO_THREAD})

/* Compares slices as one number, which takes no branch: the bits of a length order as it does. */
typedef gint64 Rank;

static inline Rank rank_slice(StsLongestSlice slice) {
  guint32 bits;

  memcpy(&bits, &slice.length, sizeof bits);
  return (Rank)((guint64)bits << 32 | slice.thread);
}

static inline StsLongestSlice unrank_slice(Rank rank) {
  StsLongestSlice slice = {.thread = (guint32)rank};

  memcpy(&slice.length, &(guint32){(guint64)rank >> 32}, sizeof slice.length);
  return rank < 0 ? NO_SLICE : slice;
}

static inline Rank rank_rows(const StsCore *self, guint32 first, guint32 end, Rank best) {
  for (guint32 row = first; row < end; row++) {
    StsRange range = sts_core_slice(self, row);
    StsThreadId thread = self->slices.thread[row];
    Rank rank = rank_slice((StsLongestSlice){(float)(range.end - range.start), thread}) |
                -(Rank)!sts_is_thread(thread);
    best = MAX(best, rank);
  }
  return best;
}

static inline Rank rank_cells(const StsLongestSlice *cells, gsize first, gsize end, Rank best) {
  for (gsize i = first; i < end; i++) {
    Rank rank = rank_slice(cells[i]);
    best = MAX(best, rank);
  }
  return best;
}

gsize sts_core_count_longest(guint32 n_rows) {
  gsize n_cells = 0;

  for (guint32 n_on_level = n_rows / STS_BLOCK_ROWS; n_on_level > 0; n_on_level /= STS_LONGEST_FANOUT)
    n_cells += n_on_level;
  return n_cells;
}

StsThreadId sts_core_find_longest(const StsCore *self, guint32 first, guint32 end) {
  guint32 low = (first + STS_BLOCK_ROWS - 1) / STS_BLOCK_ROWS, high = end / STS_BLOCK_ROWS;
  guint32 n_on_level = self->slices.table.n_rows / STS_BLOCK_ROWS;

  if (low >= high)
    return unrank_slice(rank_rows(self, first, end, -1)).thread;
  Rank best = rank_rows(self, high * STS_BLOCK_ROWS, end, rank_rows(self, first, low * STS_BLOCK_ROWS, -1));
  const StsLongestSlice *level = self->longest;
  while (high - low >= 2 * STS_LONGEST_FANOUT) {
    guint32 above_low = (low + STS_LONGEST_FANOUT - 1) / STS_LONGEST_FANOUT,
            above_high = high / STS_LONGEST_FANOUT;
    best = rank_cells(level, low, (gsize)above_low * STS_LONGEST_FANOUT, best);
    best = rank_cells(level, (gsize)above_high * STS_LONGEST_FANOUT, high, best);
    level += n_on_level;
    n_on_level /= STS_LONGEST_FANOUT;
    low = above_low;
    high = above_high;
  }
  return unrank_slice(rank_cells(level, low, high, best)).thread;
}

/* Writes a cell of a summary, or compares it if the summary is borrowed. */
static inline gboolean settle(const StsCore *self, gpointer cell, gconstpointer value, gsize size) {
  if (self->slices.table.summaries_borrowed)
    return memcmp(cell, value, size) == 0;
  memcpy(cell, value, size);
  return TRUE;
}

/* add_slices() and rank_rows() over a block, in one pass. */
static inline Rank add_block(const StsCore *self, guint32 first, StsCoreSums *sums) {
  const StsCpuSlices *slices = &self->slices;
  StsTime end = sts_core_slice(self, first + STS_BLOCK_ROWS - 1).end;
  StsCoreSums local = *sums;
  Rank best = -1;

  for (guint32 row = first + STS_BLOCK_ROWS; row-- > first; end = slices->time[row]) {
    StsTime length = end - slices->time[row], is_busy = -(StsTime)sts_is_thread(slices->thread[row]);
    Rank rank = rank_slice((StsLongestSlice){(float)length, slices->thread[row]}) | ~is_busy;

    local.busy += length & is_busy;
    local.idle += length & -(StsTime)(slices->thread[row] == STS_IDLE);
    local.n_switches += slices->is_switch[row];
    best = MAX(best, rank);
  }
  *sums = local;
  return best;
}

static gboolean settle_summaries(const StsCore *self) {
  guint32 n_rows = self->slices.table.n_rows, n_on_level = n_rows / STS_BLOCK_ROWS;
  StsCoreSums sums = {0};
  gboolean is_right = TRUE;

  for (guint32 block = 0, row = 0; block < n_on_level; block++, row += STS_BLOCK_ROWS) {
    StsLongestSlice longest = unrank_slice(add_block(self, row, &sums));
    is_right &= settle(self, &self->blocks[block], &sums, sizeof sums) &
                settle(self, &self->block_ends[block],
                       &(StsTime){sts_block_end(self->slices.time, n_rows, block)}, sizeof(StsTime)) &
                settle(self, &self->longest[block], &longest, sizeof longest);
  }
  for (StsLongestSlice *level = self->longest; n_on_level > 0;
       level += n_on_level, n_on_level /= STS_LONGEST_FANOUT) {
    for (gsize i = 0; i < n_on_level / STS_LONGEST_FANOUT; i++) {
      StsLongestSlice longest =
          unrank_slice(rank_cells(level, i * STS_LONGEST_FANOUT, (i + 1) * STS_LONGEST_FANOUT, -1));
      is_right &= settle(self, &level[n_on_level + i], &longest, sizeof longest);
    }
  }
  return is_right;
}

void sts_core_seal(StsCore *self, StsTime end) {
  guint32 n_rows = self->slices.table.n_rows;

  self->end = end;
  if (self->slices.table.summaries_borrowed)
    return;
  sts_table_trim(&self->slices.table);
  self->blocks = sts_cells_new(n_rows / STS_BLOCK_ROWS, sizeof *self->blocks);
  self->block_ends = sts_cells_new(n_rows / STS_BLOCK_ROWS, sizeof *self->block_ends);
  self->longest = sts_cells_new(sts_core_count_longest(n_rows), sizeof *self->longest);
  settle_summaries(self);
}

gboolean sts_core_check_blocks(const StsCore *self) {
  return settle_summaries(self);
}

guint32 sts_core_find_slice(const StsCore *self, StsTime start, StsThreadId thread, guint32 run) {
  const StsCpuSlices *slices = &self->slices;

  for (guint32 row = sts_times_search(slices->time, 0, slices->table.n_rows, start);
       row < slices->table.n_rows && slices->time[row] == start; row++)
    if (slices->thread[row] == thread && slices->run[row] == run)
      return row;
  return STS_NO_ROW;
}

guint32 sts_core_find_lone_switch(const StsCore *self, StsTime time, StsThreadId thread) {
  return sts_core_find_slice(self, time, STS_NO_THREAD, thread + 1);
}

StsCoreSums sts_core_cursor_sum_before(StsCoreCursor *cursor, StsTime time) {
  const StsCore *core = cursor->core;
  guint32 n_started = sts_core_count_started(core, cursor->row, time);

  if (n_started == 0)
    return (StsCoreSums){0};
  guint32 last = n_started - 1, block = last / STS_BLOCK_ROWS;
  if (block > cursor->row / STS_BLOCK_ROWS) {
    cursor->before_row = core->blocks[block - 1];
    cursor->row = block * STS_BLOCK_ROWS;
  }
  add_slices(core, cursor->row, last, &cursor->before_row);
  cursor->row = MAX(cursor->row, last);
  StsCoreSums sums = cursor->before_row;
  add_slice(core, last, time, &sums);
  return sums;
}
