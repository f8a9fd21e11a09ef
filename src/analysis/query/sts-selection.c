#include "sts-selection.h"

#include "sts-program.h"
#include "sts-spans.h"
#include "sts-thread-map.h"

static inline void add_within_range(const StsSelection *self, StsThreadTime *part, StsRange range) {
  sts_thread_time_add(part, sts_range_intersect(range, self->range));
}

void sts_run_batch_fill(StsRunBatch *self, guint32 first, guint32 end) {
  self->n_rows = MIN(end - first, STS_BATCH_ROWS);
  for (guint i = 0; i < STS_BATCH_ROWS; i++)
    self->rows[i] = first + i;
}

static void sift(const StsSelection *self, StsFacet facet, const StsRuns *runs, StsRunBatch *batch) {
  guint32 values[STS_BATCH_ROWS];
  guint n_rows = batch->n_rows, n_kept = 0;
  gboolean is_plain = sts_facets[facet].domain != STS_DOMAIN_FUNCTIONS;
  guint64 small_values = self->filter->small_values[facet];

  sts_facets[facet].of_runs(self->capture, runs, batch->rows, n_rows, values);
  for (guint i = 0; i < n_rows; i++) {
    batch->rows[n_kept] = batch->rows[i];
    n_kept += values[i] < 64 && is_plain ? (small_values >> values[i] & 1) != 0
                                         : sts_selection_admits_value(self, facet, values[i]);
  }
  batch->n_rows = n_kept;
}

void sts_selection_sift_stalls(const StsSelection *self, StsFacetMask facets, const StsRuns *runs,
                               StsRunBatch *batch) {
  STS_FOR_EACH_FACET (facet, facets & self->stall_facets)
    sift(self, facet, runs, batch);
}

static void add_runs(const StsSelection *self, StsFacet facet, const StsThread *thread, StsThreadTime *part) {
  StsRunBatch batch;
  guint32 row, end;

  for (sts_thread_find_rows(thread, self->range, &row, &end); row < end;
       row += MIN(end - row, STS_BATCH_ROWS)) {
    sts_run_batch_fill(&batch, row, end);
    sift(self, facet, &thread->runs, &batch);
    for (guint i = 0; i < batch.n_rows; i++)
      add_within_range(self, part, sts_thread_run(thread, batch.rows[i]));
  }
}

typedef struct {
  const StsSelection *selection;
  StsQueryContext *context;
} Sifter;

static void sift_threads(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Sifter *self = data;
  StsRunBatch batch;

  for (StsThreadId id = first; id < end && sts_query_context_check(self->context, NULL); id++) {
    const StsStallRows *rows = &self->selection->stalls->threads[id];

    for (guint32 row = rows->first; row < rows->end; row += MIN(rows->end - row, STS_BATCH_ROWS)) {
      sts_run_batch_fill(&batch, row, rows->end);
      sts_selection_sift_stalls(self->selection, STS_ALL_FACETS, &rows->thread->runs, &batch);
      sts_stall_rows_add(rows, batch.rows, batch.n_rows);
    }
    sts_stall_rows_finish(rows);
  }
}

static void select_stalls(StsSelection *self, StsQueryContext *context) {
  static const StsMapMerge over_threads = {0, sift_threads};

  self->stalls = sts_stall_set_new(self->capture, self->range, sts_selection_admits_execution(self));
  sts_map_threads((StsThreadWork){self->capture, sts_selection_estimate_events(self)}, context, 0.3,
                  &over_threads, &(Sifter){self, context});
}

/* Adds what the selection's stalls have of @time. */
static void add_sifted(const StsSelection *self, const StsThreadTime *time, StsThreadId id,
                       StsThreadTime *part) {
  StsStallCursor cursor = sts_stall_cursor(self->stalls, id);

  for (guint32 row = time->first[id]; row < time->first[id + 1]; row++) {
    for (StsRange rest = {time->start[row], time->end[row]}; rest.start < rest.end;) {
      StsRange found = sts_stall_cursor_find(&cursor, rest);

      sts_thread_time_add(part, found);
      rest.start = found.end;
    }
  }
}

static void add_file_operations(const StsSelection *self, StsFacet facet, const StsThread *thread,
                                StsThreadTime *part) {
  const StsItems *items = &thread->file_operations;

  for (guint32 row = sts_items_search(items, self->range.start);
       row < items->table.n_rows && items->start[row] < self->range.end; row++)
    if (sts_filter_has(self->filter, facet, sts_facets[facet].of_transfer(items, row)))
      add_within_range(self, part, sts_items_range(items, row));
}

static void add_spans(const StsSelection *self, StsFacet facet, const StsThread *thread,
                      StsThreadTime *part) {
  if (thread->marker_tracks.table.n_rows == 0)
    return;
  g_autoptr(GArray) spans = sts_spans_collect(self->capture, thread, self->range);

  for (guint i = 0; i < spans->len; i++) {
    const StsNamedRange *span = &g_array_index(spans, StsNamedRange, i);
    if (sts_filter_has_span(self->filter, self->capture, span->name))
      add_within_range(self, part, span->range);
  }
}

static void add_tasks(const StsSelection *self, const StsItems *tasks, StsThreadTime *part) {
  for (guint32 row = sts_items_search(tasks, self->range.start);
       row < tasks->table.n_rows && tasks->start[row] < self->range.end; row++)
    if (sts_filter_admits_task(self->filter, tasks, row))
      add_within_range(self, part, sts_items_range(tasks, row));
}

static void add_thread(const StsSelection *self, StsFacet facet, StsThreadId id, StsThreadTime *part) {
  const StsThread *thread = sts_capture_thread(self->capture, id);

  switch (sts_facets[facet].subject) {
  case STS_ABOUT_THREADS:
    if (sts_filter_has(self->filter, facet, sts_facets[facet].of_thread(thread)))
      sts_thread_time_add(part, self->range);
    break;
  case STS_ABOUT_RUNS:
    add_runs(self, facet, thread, part);
    break;
  case STS_ABOUT_STALLS:
    g_assert_not_reached();
  case STS_ABOUT_SPANS:
    add_spans(self, facet, thread, part);
    break;
  case STS_ABOUT_TASKS:
    add_tasks(self, &thread->tasks, part);
    break;
  case STS_ABOUT_TRANSFERS:
    add_file_operations(self, facet, thread, part);
  }
}

/* Makes a facet's set; or what @a shares with @b, or without that with the selection's stalls. */
typedef struct {
  const StsSelection *selection;
  StsPass pass; /* has no steps, since the map tells the progress */
  StsFacet facet;
  const StsThreadTime *a, *b;
  const guint8 *is_wanted; /* can be NULL */
  StsThreadTime *all;
} Selector;

/* Each run gives at most one interval. */
static guint32 count_runs(const StsSelection *self, StsThreadId first, StsThreadId end) {
  enum { MOST = 1 << 22 };
  guint32 n_runs = 0, first_row, end_row;

  for (StsThreadId id = first; id < end && n_runs < MOST; id++) {
    sts_thread_find_rows(sts_capture_thread(self->capture, id), self->range, &first_row, &end_row);
    n_runs += MIN(end_row - MIN(first_row, end_row), MOST);
  }
  return n_runs;
}

static void map_threads(gpointer data, guint32 first, guint32 end, gconstpointer selector) {
  const Selector *self = selector;
  StsThreadTime *part = *(StsThreadTime **)data = sts_thread_time_new(end - first);

  if (self->a ? self->selection->is_sifted && !self->b : sts_facets[self->facet].subject == STS_ABOUT_RUNS)
    sts_table_reserve(&part->table, count_runs(self->selection, first, end));
  for (StsThreadId id = first; id < end && sts_pass_reach(&self->pass, 0); id++) {
    if (!self->a)
      add_thread(self->selection, self->facet, id, part);
    else if (self->b)
      sts_thread_time_add_common(part, self->a, self->b, id);
    else if (!self->is_wanted || self->is_wanted[id])
      add_sifted(self->selection, self->a, id, part);
    sts_thread_time_finish_thread(part);
  }
}

static void merge_threads(gpointer data, gpointer selector) {
  Selector *self = selector;
  g_autoptr(StsThreadTime) part = *(StsThreadTime **)data;

  /* For its next growth, or for its intersection with another. */
  if (sts_pass_reach(&self->pass, 0) &&
      sts_pass_make_room(&self->pass, (guint64)self->all->table.n_rows + part->table.n_rows,
                         3 * sizeof(StsTime)))
    sts_thread_time_append(self->all, part);
}

static StsThreadTime *select_threads(Selector self, guint64 n_events, double share) {
  static const StsMapMerge over_threads = {sizeof(StsThreadTime *), map_threads, merge_threads};
  const StsCapture *capture = self.selection->capture;

  self.all = sts_thread_time_new(capture->threads->len);
  sts_map_threads((StsThreadWork){capture, n_events, self.a, self.is_wanted}, self.pass.context, share,
                  &over_threads, &self);
  while (self.all->n_finished < self.all->n_threads)
    sts_thread_time_finish_thread(self.all);
  return self.all;
}

static StsThreadTime *select_facet(const StsSelection *self, StsFacet facet, StsQueryContext *context) {
  return select_threads(
      (Selector){self, {context}, facet},
      sts_facets[facet].subject == STS_ABOUT_THREADS ? 0 : sts_selection_estimate_events(self), 0.3);
}

static StsThreadTime *intersect(const StsSelection *self, const StsThreadTime *a, const StsThreadTime *b,
                                StsQueryContext *context) {
  return select_threads((Selector){self, {context}, .a = a, b}, (guint64)a->table.n_rows + b->table.n_rows,
                        0.1);
}

static StsThreadTime *sift_intervals(const StsSelection *self, const guint8 *is_wanted,
                                     StsQueryContext *context) {
  return select_threads((Selector){self, {context}, .a = self->intervals, .is_wanted = is_wanted},
                        sts_selection_estimate_events(self), 0.1);
}

/* Takes over what it can from @narrower, if there is one, whose filter has some facets more. */
static void select_parts(StsSelection *self, const StsSelection *narrower, StsQueryContext *context) {
  StsFacetMask active = sts_filter_get_active(self->filter);
  StsFacetMask changed = narrower ? active ^ sts_filter_get_active(narrower->filter) : 0;

  self->stall_facets = active & STS_STALL_FACETS;
  self->transfer_facets = active & STS_FILE_FACETS;
  if (self->stall_facets && narrower && !(changed & STS_STALL_FACETS))
    self->stalls = sts_stall_set_ref(narrower->stalls);
  else if (self->stall_facets)
    select_stalls(self, context);
  STS_FOR_EACH_FACET (facet, active & ~STS_STALL_FACETS)
    self->parts[facet] =
        narrower ? sts_thread_time_ref(narrower->parts[facet]) : select_facet(self, facet, context);
}

static gboolean may_be_chosen(const StsFilter *filter, const StsThread *thread) {
  return sts_filter_has(filter, STS_FACET_THREAD, thread->channel.index) ||
         sts_filter_has(filter, STS_FACET_PROCESS, thread->process) ||
         (filter->values[STS_FACET_MARKER] && thread->marker_tracks.table.n_rows > 0) ||
         (filter->values[STS_FACET_TASK] && thread->tasks.table.n_rows > 0);
}

/* The program gives way to filters that reach outside it. */
static void select_program(StsSelection *self) {
  const StsCapture *capture = self->capture;
  g_autofree guint8 *is_own = sts_program_mark_own_threads(capture, self->filter->program);
  g_autoptr(StsThreadTime) part = sts_thread_time_new(capture->threads->len);

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    if (is_own[id]) {
      sts_thread_time_add(part, self->range);
    } else if (may_be_chosen(self->filter, sts_capture_thread(capture, id))) {
      self->filter->program = STS_NO_PROCESS;
      return;
    }
    sts_thread_time_finish_thread(part);
  }
  self->program_part = g_steal_pointer(&part);
}

static StsThreadTime *select_range(const StsSelection *self) {
  StsThreadTime *time = sts_thread_time_new(self->capture->threads->len);

  while (time->n_finished < time->n_threads) {
    sts_thread_time_add(time, self->range);
    sts_thread_time_finish_thread(time);
  }
  return time;
}

static void intersect_parts(StsSelection *self, StsQueryContext *context) {
  StsFacetMask others = sts_filter_get_active(self->filter) & ~STS_STALL_FACETS;

  self->intervals = self->program_part ? sts_thread_time_ref(self->program_part)
                    : others           ? NULL
                                       : select_range(self);
  STS_FOR_EACH_FACET (facet, others) {
    g_autoptr(StsThreadTime) so_far = self->intervals;
    self->intervals = so_far ? intersect(self, so_far, self->parts[facet], context)
                             : sts_thread_time_ref(self->parts[facet]);
  }
  /* With many intervals, a question about a long stretch would have to ask the stalls about each. */
  self->is_sifted = self->stalls && !(others & ~sts_facets_about(STS_ABOUT_THREADS));
  if (self->stalls && !self->is_sifted) {
    g_autoptr(StsThreadTime) unsifted = self->intervals;
    self->intervals = sift_intervals(self, NULL, context);
  }
}

static void match_stacks(StsSelection *self) {
  const StsStacks *stacks = &self->capture->stacks;
  guint8 *matches = g_new0(guint8, stacks->table.n_rows);

  for (StsStackId stack = 1; stack < stacks->table.n_rows; stack++)
    matches[stack] =
        matches[stacks->parent[stack]] ||
        sts_filter_has(self->filter, STS_FACET_FUNCTION, sts_stacks_top(stacks, stack)->function);
  self->stack_matches = g_bytes_new_take(matches, stacks->table.n_rows);
  self->has_function = matches;
}

static StsSelection *allocate(StsCapture *capture, const StsFilter *filter) {
  StsSelection *self = g_atomic_rc_box_new0(StsSelection);

  self->capture = g_object_ref(capture);
  self->filter = sts_filter_copy(filter);
  self->range = sts_range_intersect(filter->range, (StsRange){capture->range.start, capture->range.end + 1});
  return self;
}

StsSelection *sts_selection_new(StsCapture *capture, const StsFilter *filter, StsQueryContext *context,
                                GError **error) {
  g_return_val_if_fail(STS_IS_CAPTURE(capture) && filter, NULL);

  StsSelection *self = allocate(capture, filter);
  if (filter->values[STS_FACET_FUNCTION])
    match_stacks(self);
  if (sts_selection_is_of_program(self))
    select_program(self);
  select_parts(self, NULL, context);
  intersect_parts(self, context);
  return sts_query_context_finish(context, self, sts_selection_unref, error);
}

StsSelection *sts_selection_without(StsSelection *self, StsFacetMask facets, StsQueryContext *context) {
  if (!((sts_filter_get_active(self->filter) | (self->program_part ? STS_PROGRAM_BIT : 0)) & facets))
    return sts_selection_ref(self);

  StsSelection *wider = allocate(self->capture, self->filter);
  sts_filter_clear(wider->filter, facets);
  if (facets & STS_PROGRAM_BIT)
    wider->filter->program = STS_NO_PROCESS;
  else if (self->program_part)
    wider->program_part = sts_thread_time_ref(self->program_part);
  if (wider->filter->values[STS_FACET_FUNCTION]) {
    wider->stack_matches = g_bytes_ref(self->stack_matches);
    wider->has_function = self->has_function;
  }
  select_parts(wider, self, context);
  intersect_parts(wider, context);
  return wider;
}

StsSelection *sts_selection_ref(StsSelection *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  StsSelection *self = data;

  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    g_clear_pointer(&self->parts[facet], sts_thread_time_unref);
  g_clear_pointer(&self->program_part, sts_thread_time_unref);
  g_clear_pointer(&self->stack_matches, g_bytes_unref);
  g_clear_pointer(&self->stalls, sts_stall_set_unref);
  sts_thread_time_unref(self->intervals);
  sts_filter_free(self->filter);
  g_object_unref(self->capture);
}

void sts_selection_unref(StsSelection *self) {
  g_atomic_rc_box_release_full(self, clear);
}

StsThreadTime *sts_selection_list_time(const StsSelection *self, const guint8 *is_wanted,
                                       StsQueryContext *context) {
  return self->is_sifted ? sift_intervals(self, is_wanted, context) : sts_thread_time_ref(self->intervals);
}

StsRange sts_selection_cursor_find(StsSelectionCursor *self, StsRange range) {
  const StsThreadTime *set = self->intervals.set;

  if (self->stalls.rows)
    return sts_stall_cursor_find(&self->stalls, sts_range_intersect(range, self->extent));
  if (!sts_interval_cursor_seek(&self->intervals, range.start))
    return (StsRange){0, 0};
  return sts_range_intersect(range,
                             (StsRange){set->start[self->intervals.row], set->end[self->intervals.row]});
}

StsTime sts_selection_measure_thread(const StsSelection *self, StsThreadId thread) {
  StsSelectionCursor cursor = sts_selection_cursor(self, thread);

  return sts_selection_cursor_overlap(&cursor, sts_capture_thread(self->capture, thread)->lifetime);
}

StsTime sts_selection_measure(const StsSelection *self) {
  StsTime total = 0;

  for (StsThreadId thread = 0; thread < self->capture->threads->len; thread++)
    total += sts_selection_measure_thread(self, thread);
  return total;
}

guint64 sts_selection_estimate_events(const StsSelection *self) {
  return (guint64)((double)self->capture->counts.events * (double)sts_range_length(self->range) /
                   (double)(sts_range_length(self->capture->range) + 1));
}

StsTimeSums sts_selection_sum_thread(const StsSelection *self, StsThreadId thread) {
  StsSelectionCursor selected = sts_selection_cursor(self, thread);
  StsThreadCursor cursor = {.thread = sts_capture_thread(self->capture, thread)};
  StsRange stretch = {0, 0}, next;
  StsTimeSums sums = {0};

  for (StsRange rest = selected.extent;
       sts_range_length(next = sts_selection_cursor_find(&selected, rest)) > 0;
       rest.start = stretch.end = next.end) {
    if (next.start > stretch.end) {
      sts_thread_cursor_add(&cursor, stretch, &sums);
      stretch.start = next.start;
    }
  }
  sts_thread_cursor_add(&cursor, stretch, &sums);
  return sums;
}

void sts_selection_find_runs(const StsSelection *self, StsThreadId thread, guint32 *first, guint32 *end) {
  sts_thread_find_rows(sts_capture_thread(self->capture, thread),
                       sts_thread_time_extent(self->intervals, thread), first, end);
}

StsFacetMask sts_selection_judge_execution(const StsSelection *self) {
  return sts_filter_has(self->filter, STS_FACET_CATEGORY, STS_CATEGORY_EXECUTION)
             ? self->stall_facets & ~STS_FACET_BIT(STS_FACET_CATEGORY)
             : self->stall_facets;
}
