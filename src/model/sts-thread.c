#include "sts-thread.h"

G_DEFINE_FINAL_TYPE(StsThread, sts_thread, STS_TYPE_CHANNEL)

static const StsColumn runs_schema[] = {
    STS_COLUMN(StsRuns, start),
    STS_COLUMN(StsRuns, end),
    STS_COLUMN(StsRuns, readied),
    STS_COLUMN(StsRuns, readier),
    STS_COLUMN(StsRuns, core),
    STS_COLUMN(StsRuns, flags),
    STS_COLUMN(StsRuns, state),
    STS_COLUMN(StsRuns, category),
    STS_COLUMN(StsRuns, reason),
    STS_SPARSE_COLUMN(StsRuns, stack),
    STS_SPARSE_COLUMN(StsRuns, readier_stack),
    STS_SPARSE_COLUMN(StsRuns, boost),
    STS_SPARSE_COLUMN(StsRuns, lost),
    STS_SPARSE_COLUMN(StsRuns, futex),
    STS_SPARSE_COLUMN(StsRuns, inferred),
    STS_SPARSE_COLUMN(StsRuns, resource),
    STS_SPARSE_COLUMN(StsRuns, wait_flags),
    {0},
};

static const StsColumn index_schema[] = {STS_COLUMN(StsRowIndex, row), {0}};

static void sts_thread_finalize(GObject *object) {
  StsThread *self = STS_THREAD(object);

  sts_table_clear(&self->runs.table);
  sts_table_clear(&self->edges.table);
  sts_table_clear(&self->samples.table);
  sts_table_clear(&self->marker_tracks.table);
  sts_items_clear(&self->file_operations);
  sts_items_clear(&self->tasks);
  if (!self->runs.table.summaries_borrowed) {
    sts_cells_free(self->blocks);
    sts_cells_free(self->block_ends);
  }
  G_OBJECT_CLASS(sts_thread_parent_class)->finalize(object);
}

static void sts_thread_class_init(StsThreadClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_thread_finalize;
}

static void sts_thread_init(StsThread *self) {
  self->channel.kind = STS_CHANNEL_THREAD;
  self->pid = STS_NO_PID;
  self->process = STS_NO_PROCESS;
  self->lifetime = STS_ALL_TIME;
  self->runs.table.schema = runs_schema;
  self->samples.table.schema = self->marker_tracks.table.schema = index_schema;
  self->beyond.next_core = STS_NO_CORE;
  self->creator = STS_NO_THREAD;
  sts_edges_init(&self->edges);
  sts_items_init(&self->file_operations);
  sts_items_init(&self->tasks);
}

void sts_row_index_add(StsRowIndex *self, guint32 row) {
  guint32 position = sts_table_append(&self->table);

  self->row[position] = row;
}

StsWaitReason sts_runs_get_general_reason(const StsRuns *self, guint32 row) {
  if (self->reason[row] < STS_REASON_WINDOWS)
    return self->reason[row];
  if (self->flags[row] & STS_RUN_ON_LOCK)
    return STS_REASON_MUTEX;
  if (self->flags[row] & STS_RUN_ON_STREAM)
    return STS_REASON_PIPE;
  return self->category[row] == STS_CATEGORY_IO ? STS_REASON_DISK
                                                : sts_wait_reason_generalize(self->reason[row]);
}

guint32 sts_thread_add_run(StsThread *self, StsTime start, guint16 core, StsRunFlags flags) {
  StsRuns *runs = &self->runs;
  guint32 row = sts_table_append(&runs->table);

  runs->start[row] = runs->end[row] = start;
  runs->readied[row] = STS_NO_TIME;
  runs->readier[row] = STS_NO_THREAD;
  runs->core[row] = core;
  runs->flags[row] = flags;
  runs->state[row] = STS_STATE_UNKNOWN;
  runs->category[row] = STS_CATEGORY_UNKNOWN;
  runs->reason[row] = STS_REASON_NONE;
  return row;
}

/* Adds the part of a row that lies before @time. The row must start before it. */
static inline void add_row(const StsThread *self, guint32 row, StsTime time, StsTimeSums *sums) {
  const StsRuns *runs = &self->runs;
  StsRange stall = sts_thread_stall(self, row);
  StsTime end = MIN(stall.start, time), ready = MIN(sts_thread_ready_from(self, row, stall), time);

  sums->execution += end - runs->start[row];
  sums->waiting[runs->category[row]] += ready - end;
  sums->ready[runs->category[row]] += MIN(stall.end, time) - ready;
  sums->n_switches += (runs->flags[row] & STS_RUN_SWITCHED_IN) != 0;
  sums->n_switches += (runs->flags[row] & STS_RUN_SWITCHED_OUT) && stall.start < time;
}

/* Whole rows. Loading and painting spend much of their time here, so the usual row takes no branch. */
static void add_rows(const StsThread *self, guint32 row, guint32 end_row, StsTimeSums *restrict sums) {
  const StsRuns runs = self->runs;
  guint32 end_usual = runs.lost ? row : MIN(end_row, runs.table.n_rows - 1);
  StsTime execution = 0;
  gint64 n_switches = 0;

  for (; row < end_usual; row++) {
    guint flags = runs.flags[row], category = runs.category[row];
    StsTime end = runs.end[row];
    guint64 length = (runs.start[row + 1] - end) & -(StsTime)((flags & STS_RUN_STALLS) != 0);
    /* As an unsigned number, STS_NO_TIME lies after every time. */
    guint64 ready = MAX((guint64)runs.readied[row], (guint64)end) - end, waited = MIN(ready, length);

    execution += end - runs.start[row];
    sums->waiting[category] += (StsTime)waited;
    sums->ready[category] += (StsTime)(length - waited);
    n_switches += ((flags & STS_RUN_SWITCHED_IN) != 0) + ((flags & STS_RUN_SWITCHED_OUT) != 0);
  }
  sums->execution += execution;
  sums->n_switches += n_switches;
  for (; row < end_row; row++)
    add_row(self, row, STS_TIME_LIMIT, sums);
}

static void add_block(const StsThread *self, guint32 block, StsTimeSums *sums) {
  add_rows(self, block * STS_BLOCK_ROWS, (block + 1) * STS_BLOCK_ROWS, sums);
}

void sts_thread_seal(StsThread *self) {
  guint32 n_blocks = self->runs.table.n_rows / STS_BLOCK_ROWS;
  StsTimeSums sums = {0};

  sts_table_trim(&self->runs.table);
  sts_table_trim(&self->samples.table);
  if (self->runs.table.summaries_borrowed)
    return;
  self->blocks = sts_cells_new(n_blocks, sizeof *self->blocks);
  self->block_ends = sts_cells_new(n_blocks, sizeof *self->block_ends);
  for (guint32 block = 0; block < n_blocks; block++) {
    add_block(self, block, &sums);
    self->blocks[block] = sums;
    self->block_ends[block] = sts_block_end(self->runs.start, self->runs.table.n_rows, block);
  }
}

gboolean sts_thread_check_blocks(const StsThread *self) {
  StsTimeSums sums = {0};

  for (guint32 block = 0; block < self->runs.table.n_rows / STS_BLOCK_ROWS; block++) {
    add_block(self, block, &sums);
    if (memcmp(&self->blocks[block], &sums, sizeof sums) != 0 ||
        self->block_ends[block] != sts_block_end(self->runs.start, self->runs.table.n_rows, block))
      return FALSE;
  }
  return TRUE;
}

guint32 sts_thread_find_run(const StsThread *self, StsTime time) {
  return sts_times_search(self->runs.start, 0, self->runs.table.n_rows, time + 1) - 1;
}

void sts_thread_cursor_sum_before(StsThreadCursor *cursor, StsTime time, StsTimeSums *sums) {
  const StsThread *thread = cursor->thread;
  guint32 n_started = sts_thread_count_started(thread, cursor->row, time);

  if (n_started == 0) {
    *sums = (StsTimeSums){0};
    return;
  }
  guint32 last = n_started - 1, block = last / STS_BLOCK_ROWS;
  if (block > cursor->row / STS_BLOCK_ROWS) {
    cursor->before_row = thread->blocks[block - 1];
    cursor->row = block * STS_BLOCK_ROWS;
  }
  if (cursor->row < last) {
    add_rows(thread, cursor->row, last, &cursor->before_row);
    cursor->row = last;
  }
  *sums = cursor->before_row;
  add_row(thread, last, time, sums);
}

void sts_thread_cursor_add(StsThreadCursor *cursor, StsRange range, StsTimeSums *sums) {
  StsTimeSums before, after;

  if (range.end <= range.start)
    return;
  sts_thread_cursor_sum_before(cursor, range.start, &before);
  sts_thread_cursor_sum_before(cursor, range.end, &after);
  sums->execution += after.execution - before.execution;
  sums->n_switches += after.n_switches - before.n_switches;
  for (guint category = 0; category < STS_N_CATEGORIES; category++) {
    sums->waiting[category] += after.waiting[category] - before.waiting[category];
    sums->ready[category] += after.ready[category] - before.ready[category];
  }
}

StsTimeSums sts_thread_sum(const StsThread *self, StsRange range) {
  StsThreadCursor cursor = {.thread = self};
  StsTimeSums sums = {0};

  sts_thread_cursor_add(&cursor, range, &sums);
  return sums;
}

StsTime sts_time_sums_of(const StsTimeSums *sums, StsCategory category) {
  if (category == STS_CATEGORY_EXECUTION)
    return sums->execution;
  return sums->waiting[category] + sums->ready[category];
}

StsTime sts_time_sums_stalled(const StsTimeSums *sums) {
  StsTime stalled = 0;

  for (StsCategory category = 0; category < STS_N_CATEGORIES; category++)
    stalled += sts_time_sums_of(sums, category);
  return stalled;
}
