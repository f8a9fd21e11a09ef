#include "sts-spot-check.h"

#include "sts-native-cells.h"
#include "sts-native-check.h"
#include "sts-program.h"

/* Over a year. A block's worth of times that are no longer can be added up, in whatever order they come. */
#define MAX_LENGTH (STS_TIME_LIMIT / STS_BLOCK_ROWS / 4)

static const StsNativeGroup *find_group(StsOwner owner, gsize table_offset) {
  const StsNativeGroup *group = sts_native_tables;

  while (group->owner != owner || group->table_offset != table_offset)
    group++;
  return group;
}

static gboolean check_rows(const StsCapture *capture, const StsNativeGroup *group, const StsTable *table,
                           guint32 first, guint32 end) {
  for (const StsNativeField *field = group->fields; field->name; field++) {
    const guint8 *cells = *sts_native_get_column(table, field->offset);
    if (cells && !sts_native_check_cells(capture, field, cells + (gsize)first * field->width, end - first))
      return FALSE;
  }
  return TRUE;
}

/* A row lasts until the next one starts, so that is checked too. */
static gboolean check_runs(const StsCapture *capture, const StsThread *thread, guint32 first, guint32 end) {
  const StsRuns *runs = &thread->runs;

  return check_rows(capture, find_group(STS_OWNER_THREAD, offsetof(StsThread, runs)), &runs->table, first,
                    end) &&
         (end == runs->table.n_rows || sts_spot_check_time(capture, runs->start[end])) &&
         sts_native_check_runs(thread, first, end);
}

static gboolean check_slices(const StsCapture *capture, const StsCore *core, guint32 first, guint32 end) {
  const StsTable *table = &core->slices.table;

  return check_rows(capture, find_group(STS_OWNER_CORE, offsetof(StsCore, slices)), table, first,
                    MIN(end + 1, table->n_rows));
}

static gboolean is_amount(gint64 value) {
  return (guint64)value <= MAX_LENGTH;
}

/* The last block ends at STS_TIME_LIMIT. */
static gboolean is_block_end(StsTime time) {
  return time >= 0 && time <= STS_TIME_LIMIT;
}

gboolean sts_spot_check_thread_sums(const StsCapture *capture, const StsThread *thread, guint32 block) {
  if (!capture->is_unchecked)
    return TRUE;
  const StsTimeSums *sums = &thread->blocks[block];
  gboolean is_sound = is_amount(sums->execution) && is_amount(sums->n_switches);

  for (StsCategory category = 0; category < STS_N_CATEGORIES; category++)
    is_sound &= is_amount(sums->waiting[category]) & is_amount(sums->ready[category]);
  return is_sound && is_block_end(thread->block_ends[block]);
}

gboolean sts_spot_check_core_sums(const StsCapture *capture, const StsCore *core, guint32 block) {
  const StsCoreSums *sums = &core->blocks[block];

  return !capture->is_unchecked || (is_amount(sums->busy) && is_amount(sums->idle) &&
                                    is_amount(sums->n_switches) && is_block_end(core->block_ends[block]));
}

gboolean sts_spot_check_thread_block(const StsCapture *capture, const StsThread *thread, guint32 block) {
  guint32 first = block * STS_BLOCK_ROWS;

  return !capture->is_unchecked ||
         (check_runs(capture, thread, first, MIN(first + STS_BLOCK_ROWS, thread->runs.table.n_rows)) &&
          (block == 0 || sts_spot_check_thread_sums(capture, thread, block - 1)));
}

gboolean sts_spot_check_core_block(const StsCapture *capture, const StsCore *core, guint32 block) {
  guint32 first = block * STS_BLOCK_ROWS;

  return !capture->is_unchecked || (check_slices(capture, core, first, first + STS_BLOCK_ROWS) &&
                                    (block == 0 || sts_spot_check_core_sums(capture, core, block - 1)));
}

/* It makes the cursor's two searches. */
gboolean sts_spot_check_thread_sum(const StsCapture *capture, const StsThread *thread, StsRange range) {
  if (!capture->is_unchecked)
    return TRUE;
  guint32 n_before = sts_thread_count_started(thread, 0, range.start);
  guint32 n_started = sts_thread_count_started(thread, MAX(n_before, 1) - 1, range.end);

  return (n_before == 0 || sts_spot_check_thread_block(capture, thread, sts_block_of_last(n_before))) &&
         sts_spot_check_thread_block(capture, thread, sts_block_of_last(n_started));
}

gboolean sts_spot_check_first_runs(const StsCapture *capture, const StsThread *thread, guint32 n_rows) {
  return !capture->is_unchecked || check_runs(capture, thread, 0, n_rows);
}

gboolean sts_spot_check_first_edges(const StsCapture *capture, const StsThread *thread, guint32 n_rows) {
  return !capture->is_unchecked ||
         (check_rows(capture, find_group(STS_OWNER_THREAD, offsetof(StsThread, edges)), &thread->edges.table,
                     0, n_rows) &&
          sts_native_check_edges(&thread->edges, n_rows));
}

gboolean sts_spot_check_counter(const StsCapture *capture, const StsCounter *counter) {
  enum { MAX_VALUES = 1 << 18 };
  const StsTable *table = &counter->table;

  return !capture->is_unchecked ||
         (table->n_rows <= MAX_VALUES &&
          check_rows(capture, find_group(STS_OWNER_TRACK, offsetof(StsTrack, counter)), table, 0,
                     table->n_rows) &&
          sts_native_check_counter(counter) && sts_peaks_check(&counter->highest) &&
          sts_peaks_check(&counter->lowest));
}

/* The outline. */

/* Sealing would build a missing summary from the rows. */
static gboolean has_summaries(const StsCapture *capture) {
  for (const StsNativeGroup *group = sts_native_tables; group->name; group++) {
    for (guint32 i = 0; group->summaries && i < sts_native_count(capture, group->owner); i++) {
      const StsTable *table = sts_native_get_table(capture, group, i);
      if (table->n_rows > 0 && !table->summaries_borrowed)
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean check_extents(const StsCapture *capture) {
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    if (!sts_items_check_level_starts(&thread->file_operations) ||
        !sts_items_check_level_starts(&thread->tasks) ||
        thread->samples.table.n_rows > capture->samples.table.n_rows)
      return FALSE;
  }
  for (guint32 i = 0; i < capture->tracks->len; i++)
    if (!sts_items_check_level_starts(&sts_capture_track(capture, i)->items))
      return FALSE;
  return sts_range_length(capture->range) <= MAX_LENGTH;
}

/* sts_program_find_main() weighs a wrapper's descendants by their totals. */
static gboolean check_program(const StsCapture *capture) {
  if (capture->target == STS_NO_PROCESS || !sts_capture_process(capture, capture->target)->is_wrapper)
    return TRUE;
  g_autofree guint8 *in_program = sts_program_mark_threads(capture, capture->target);
  StsTime execution = 0;

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);

    if (!in_program[id])
      continue;
    if (!sts_spot_check_thread_sum(capture, thread, STS_ALL_TIME))
      return FALSE;
    execution += ABS(sts_thread_sum(thread, STS_ALL_TIME).execution);
    if (execution > STS_TIME_LIMIT)
      return FALSE;
  }
  return TRUE;
}

static gboolean is_share(float value) {
  return value >= 0 && value < 1.01F;
}

static gboolean check_overview(const StsOverview *overview) {
  for (guint bin = 0; bin < STS_OVERVIEW_BINS; bin++)
    if (!is_share(overview->all[bin]) || !is_share(overview->target[bin]))
      return FALSE;
  return TRUE;
}

gboolean sts_seal_unchecked(StsCapture *capture, const StsOverview *overview) {
  g_autofree char *flaw = sts_native_find_flawed_objects(capture);

  capture->is_unchecked = TRUE;
  if (flaw || !has_summaries(capture) || !check_extents(capture) ||
      !sts_native_check_stacks(&capture->stacks) || !check_program(capture) ||
      (overview && !check_overview(overview)))
    return FALSE;
  capture->overview = overview;
  sts_native_seal(capture);
  return TRUE;
}
