#include "sts-stall-set.h"

void sts_thread_find_rows(const StsThread *thread, StsRange range, guint32 *first, guint32 *end) {
  const StsRuns *runs = &thread->runs;

  *first = sts_times_search(runs->start, 0, runs->table.n_rows, range.start);
  *end = range.end > range.start ? sts_times_search(runs->start, *first, runs->table.n_rows, range.end) : 0;
  *first -= *first > 0;
}

static guint32 count_blocks(const StsStallRows *self) {
  return (self->end - self->first + (gsize)STS_BLOCK_ROWS - 1) / STS_BLOCK_ROWS;
}

StsStallSet *sts_stall_set_new(const StsCapture *capture, StsRange range, gboolean has_runs) {
  StsStallSet *self = g_atomic_rc_box_new(StsStallSet);
  gsize n_blocks = 0;

  self->threads = g_new(StsStallRows, capture->threads->len);
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    StsStallRows *rows = &self->threads[id];

    *rows = (StsStallRows){sts_capture_thread(capture, id), .has_runs = has_runs};
    sts_thread_find_rows(rows->thread, range, &rows->first, &rows->end);
    rows->first = MIN(rows->first, rows->end) / STS_BLOCK_ROWS * STS_BLOCK_ROWS;
    n_blocks += count_blocks(rows);
  }
  guint32 *bits = self->bits = sts_cells_new0(n_blocks + 1, sizeof *bits);
  StsTime *before = self->before = sts_cells_new0(n_blocks + 1, sizeof *before);
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    self->threads[id].bits = bits;
    self->threads[id].before = before;
    bits += count_blocks(&self->threads[id]);
    before += count_blocks(&self->threads[id]);
  }
  return self;
}

StsStallSet *sts_stall_set_ref(StsStallSet *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  StsStallSet *self = data;

  g_free(self->threads);
  sts_cells_free(self->bits);
  sts_cells_free(self->before);
}

void sts_stall_set_unref(StsStallSet *self) {
  g_atomic_rc_box_release_full(self, clear);
}

void sts_stall_rows_add(const StsStallRows *self, const guint32 *rows, guint n_rows) {
  const guint8 *flags = self->thread->runs.flags;

  for (guint i = 0; i < n_rows;) {
    guint32 block = rows[i] / STS_BLOCK_ROWS, bits = 0;

    for (; i < n_rows && rows[i] / STS_BLOCK_ROWS == block; i++)
      bits |= (guint32)((flags[rows[i]] & STS_RUN_STALLS) != 0) << rows[i] % STS_BLOCK_ROWS;
    self->bits[block - self->first / STS_BLOCK_ROWS] |= bits;
  }
}

/* The set's time in the rows [row, end), which lie in one block. The usual row takes no branch. */
static StsTime add_up(const StsStallRows *self, guint32 row, guint32 end) {
  const StsRuns *runs = &self->thread->runs;
  guint32 bits = self->bits[(row - self->first) / STS_BLOCK_ROWS] >> row % STS_BLOCK_ROWS;
  guint32 end_usual = runs->lost ? row : MIN(end, runs->table.n_rows - 1);
  StsTime sum = 0;

  for (guint32 run = row; self->has_runs && run < end; run++)
    sum += runs->end[run] - runs->start[run];
  for (; row < end_usual; row++, bits >>= 1)
    sum += (runs->start[row + 1] - runs->end[row]) & -(StsTime)(bits & 1);
  for (; row < end; row++, bits >>= 1)
    sum += bits & 1 ? sts_range_length(sts_thread_stall(self->thread, row)) : 0;
  return sum;
}

void sts_stall_rows_finish(const StsStallRows *self) {
  for (guint32 block = 1, row = self->first; block < count_blocks(self); block++, row += STS_BLOCK_ROWS)
    self->before[block] = self->before[block - 1] + add_up(self, row, row + STS_BLOCK_ROWS);
}

/* Moves to the last row that starts at or before @time, or else to the first. */
static inline guint32 seek(StsStallCursor *self, StsTime time) {
  const StsStallRows *rows = self->rows;
  const StsTime *starts = rows->thread->runs.start;

  if (self->row > rows->first && starts[self->row] > time)
    self->row = starts[self->row - 1] <= time ? self->row - 1 : rows->first;
  if (self->row + 1 < rows->end && starts[self->row + 1] <= time)
    self->row = MIN(sts_thread_count_started(rows->thread, self->row + 2, time + 1), rows->end) - 1;
  return self->row;
}

static inline StsTime overlap_row(const StsStallRows *self, guint32 row, StsRange range) {
  return (self->has_runs ? sts_range_overlap(sts_thread_run(self->thread, row), range) : 0) +
         (sts_stall_rows_have(self, row) ? sts_range_overlap(sts_thread_stall(self->thread, row), range) : 0);
}

static StsTime sum_before(StsStallCursor *self, guint32 row) {
  const StsStallRows *rows = self->rows;

  if (row < self->summed || row / STS_BLOCK_ROWS != self->summed / STS_BLOCK_ROWS) {
    self->summed = row / STS_BLOCK_ROWS * STS_BLOCK_ROWS;
    self->sum = rows->before[(row - rows->first) / STS_BLOCK_ROWS];
  }
  self->sum += add_up(rows, self->summed, row);
  self->summed = row;
  return self->sum;
}

StsTime sts_stall_cursor_overlap(StsStallCursor *self, StsRange range) {
  const StsStallRows *rows = self->rows;

  if (range.end <= range.start || rows->first == rows->end)
    return 0;
  guint32 first = seek(self, range.start), last = seek(self, range.end - 1);
  StsTime time = overlap_row(rows, first, range) + (last > first ? overlap_row(rows, last, range) : 0);

  self->row = first;
  if (last > first + 1) {
    time -= sum_before(self, first + 1);
    time += sum_before(self, last);
  }
  return time;
}

/* The first row from @row on that has a stall in the set; else, or once the blocks reach @until, the end. */
static guint32 skip_to_stall(const StsStallRows *self, guint32 row, StsTime until) {
  for (; row < self->end; row += STS_BLOCK_ROWS - row % STS_BLOCK_ROWS) {
    guint32 bits = self->bits[(row - self->first) / STS_BLOCK_ROWS] >> row % STS_BLOCK_ROWS;

    if (bits != 0)
      return row + __builtin_ctz(bits);
    if (row / STS_BLOCK_ROWS == (self->end - 1) / STS_BLOCK_ROWS ||
        self->thread->block_ends[row / STS_BLOCK_ROWS] >= until)
      break;
  }
  return self->end;
}

StsRange sts_stall_cursor_find(StsStallCursor *self, StsRange range) {
  const StsStallRows *rows = self->rows;
  const StsThread *thread = rows->thread;

  for (guint32 row = seek(self, range.start); range.start < range.end; row++) {
    row = rows->has_runs ? row : skip_to_stall(rows, row, range.end);
    if (row >= rows->end || thread->runs.start[row] >= range.end)
      break;
    StsRange found = sts_range_intersect(sts_thread_run(thread, row), range);

    self->row = row;
    if (rows->has_runs && found.start < found.end)
      return found;
    found = sts_range_intersect(sts_thread_stall(thread, row), range);
    if (sts_stall_rows_have(rows, row) && found.start < found.end)
      return found;
  }
  return (StsRange){range.end, range.end};
}
