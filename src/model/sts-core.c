#include "sts-core.h"

G_DEFINE_FINAL_TYPE(StsCore, sts_core, STS_TYPE_CHANNEL)

static const StsColumn schema[] = {
    STS_COLUMN(StsTurns, time),
    STS_COLUMN(StsTurns, thread),
    STS_COLUMN(StsTurns, run),
    STS_COLUMN(StsTurns, from_priority),
    STS_COLUMN(StsTurns, to_priority),
    STS_COLUMN(StsTurns, is_switch),
    {0},
};

static void sts_core_finalize(GObject *object) {
  StsCore *self = STS_CORE(object);

  sts_table_clear(&self->turns.table);
  sts_peaks_clear(&self->longest);
  if (!self->turns.table.summaries_borrowed)
    g_free(self->blocks);
  G_OBJECT_CLASS(sts_core_parent_class)->finalize(object);
}

static void sts_core_class_init(StsCoreClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_core_finalize;
}

static void sts_core_init(StsCore *self) {
  self->channel.kind = STS_CHANNEL_CORE;
  self->turns.table.schema = schema;
}

guint32 sts_core_add_turn(StsCore *self, StsTime time, StsThreadId thread, guint32 run) {
  StsTurns *turns = &self->turns;
  guint32 row = sts_table_append(&turns->table);

  turns->time[row] = time;
  turns->thread[row] = thread;
  turns->run[row] = run;
  turns->from_priority[row] = turns->to_priority[row] = STS_NO_PRIORITY;
  turns->is_switch[row] = FALSE;
  return row;
}

static inline void add_turn(const StsCore *self, guint32 row, StsTime time, StsCoreSums *sums) {
  StsRange turn = sts_core_turn(self, row);
  StsTime length = MIN(turn.end, time) - turn.start;
  StsThreadId thread = self->turns.thread[row];

  sums->busy += sts_is_thread(thread) ? length : 0;
  sums->idle += thread == STS_IDLE ? length : 0;
  sums->n_switches += self->turns.is_switch[row];
}

static double run_length(gconstpointer data, guint32 row) {
  const StsCore *self = data;

  return sts_is_thread(self->turns.thread[row]) ? (double)sts_range_length(sts_core_turn(self, row)) : -1;
}

static void add_block(const StsCore *self, guint32 block, StsCoreSums *sums) {
  for (guint32 i = 0; i < STS_BLOCK_ROWS; i++)
    add_turn(self, block * STS_BLOCK_ROWS + i, STS_TIME_LIMIT, sums);
}

void sts_core_seal(StsCore *self, StsTime end) {
  guint32 n_blocks = self->turns.table.n_rows / STS_BLOCK_ROWS;
  StsCoreSums sums = {0};

  self->end = end;
  if (self->turns.table.summaries_borrowed) {
    sts_peaks_borrow(&self->longest, run_length, self, self->turns.table.n_rows);
    return;
  }
  sts_table_trim(&self->turns.table);
  self->blocks = g_new(StsCoreSums, n_blocks);
  for (guint32 block = 0; block < n_blocks; block++) {
    add_block(self, block, &sums);
    self->blocks[block] = sums;
  }
  sts_peaks_init(&self->longest, run_length, self, self->turns.table.n_rows);
}

gboolean sts_core_check_blocks(const StsCore *self) {
  StsCoreSums sums = {0};

  for (guint32 block = 0; block < self->turns.table.n_rows / STS_BLOCK_ROWS; block++) {
    add_block(self, block, &sums);
    if (memcmp(&self->blocks[block], &sums, sizeof sums) != 0)
      return FALSE;
  }
  return TRUE;
}

guint32 sts_core_find_turn(const StsCore *self, StsTime start, StsThreadId thread, guint32 run) {
  const StsTurns *turns = &self->turns;

  for (guint32 row = sts_times_search(turns->time, 0, turns->table.n_rows, start);
       row < turns->table.n_rows && turns->time[row] == start; row++)
    if (turns->thread[row] == thread && turns->run[row] == run)
      return row;
  return STS_NO_ROW;
}

StsCoreSums sts_core_cursor_sum_before(StsCoreCursor *cursor, StsTime time) {
  const StsCore *core = cursor->core;
  guint32 n_started = sts_times_gallop(core->turns.time, cursor->row, core->turns.table.n_rows, time);

  if (n_started == 0)
    return (StsCoreSums){0};
  guint32 last = n_started - 1, block = last / STS_BLOCK_ROWS;
  if (block > cursor->row / STS_BLOCK_ROWS) {
    cursor->before_row = core->blocks[block - 1];
    cursor->row = block * STS_BLOCK_ROWS;
  }
  for (; cursor->row < last; cursor->row++)
    add_turn(core, cursor->row, STS_TIME_LIMIT, &cursor->before_row);
  StsCoreSums sums = cursor->before_row;
  add_turn(core, last, time, &sums);
  return sums;
}
