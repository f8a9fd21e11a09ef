#include "sts-switch-sieve.h"

#include "sts-element.h"

void sts_switch_sieve_clear(StsSwitchSieve *self) {
  g_free(self->cursors);
}

void sts_switch_sieve_find_rows(const StsSwitchSieve *self, guint number, StsRange range, guint32 *first,
                                guint32 *end) {
  const StsCore *core = sts_capture_core(self->selection->capture, number);

  *first = *end = sts_core_count_started(core, 0, range.start);
  if (sts_filter_admits(self->selection->filter, STS_FACET_CORE, number))
    *end = sts_core_count_started(core, *first, range.end);
}

/* A switch lies on the edge of its threads' runs and stalls, so touching selected time is enough. */
static gboolean touches_backdrop(StsSwitchSieve *self, StsThreadId thread, StsTime time) {
  if (G_UNLIKELY(!self->cursors))
    self->cursors = g_new0(StsIntervalCursor, self->backdrop->capture->threads->len);
  if (G_UNLIKELY(!self->cursors[thread].set))
    self->cursors[thread] = sts_interval_cursor(self->backdrop->intervals, thread);
  return sts_interval_cursor_meets(&self->cursors[thread], (StsRange){time - 1, time + 1});
}

/* Whether @stalls has the one that sts_switch_get_side() gives. */
static inline gboolean has_side(const StsSwitchSieve *self, const StsStallRows *stalls,
                                const StsCpuSlices *slices, StsElement at, gboolean is_to) {
  if (is_to)
    return sts_stall_rows_have(stalls, slices->run[at.row] - 1) &&
           !(stalls->thread->runs.lost && sts_thread_stall_is_open(stalls->thread, slices->run[at.row] - 1));
  return sts_stall_rows_have(stalls, sts_cpu_slices_is_lone(slices, at.row)
                                         ? sts_switch_get_ended_run(self->selection->capture, at).row
                                         : slices->run[at.row - 1]);
}

/* @stalls is NULL if any side will do, and @is_anywhere tells that the backdrop is only a range. */
static inline gboolean side_is_selected(StsSwitchSieve *self, const StsCpuSlices *slices, StsElement at,
                                        gboolean is_to, const StsStallSet *stalls, gboolean is_anywhere) {
  StsThreadId thread = is_to ? sts_cpu_slices_to(slices, at.row) : sts_cpu_slices_from(slices, at.row);

  return sts_is_thread(thread) && (!stalls || has_side(self, &stalls->threads[thread], slices, at, is_to)) &&
         (is_anywhere || touches_backdrop(self, thread, slices->time[at.row]));
}

void sts_switch_sieve_fill(StsSwitchSieve *self, guint number, guint32 first, guint32 end,
                           StsRunBatch *batch) {
  const StsSelection *selection = self->selection;
  const StsCpuSlices slices = sts_capture_core(selection->capture, number)->slices;
  const StsStallSet *stalls = sts_selection_admits_execution(selection) ? NULL : selection->stalls;
  gboolean has_all = sts_list_has_every_switch(selection),
           is_anywhere = sts_selection_is_only_range(self->backdrop);
  guint n_rows = 0;

  end = first + MIN(end - first, STS_BATCH_ROWS);
  for (guint32 row = first; row < end; row++) {
    StsElement at = {STS_ELEMENT_SWITCH, number, row};

    batch->rows[n_rows] = row;
    n_rows += slices.is_switch[row] &&
              (has_all || side_is_selected(self, &slices, at, FALSE, stalls, is_anywhere) ||
               side_is_selected(self, &slices, at, TRUE, stalls, is_anywhere));
  }
  batch->n_rows = n_rows;
}
