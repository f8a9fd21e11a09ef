#include "sts-shares.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-order.h"
#include "sts-progress.h"
#include "sts-spans.h"

/* Adds up shares by value. */
typedef struct {
  StsIdMap places;
  GArray *shares;
  GArray *covered; /* Cover, for each share */
  guint32 last_value, last_place;
} Tally;

/* How far a value's time on a thread is already counted, since spans of one name can overlap. */
typedef struct {
  StsThreadId thread;
  StsTime until;
} Cover;

static void tally_init(Tally *self) {
  *self = (Tally){.shares = g_array_new(FALSE, FALSE, sizeof(StsShare)),
                  .covered = g_array_new(FALSE, TRUE, sizeof(Cover)),
                  .last_place = STS_NO_ID};
}

static inline guint32 tally_find(Tally *self, guint32 value) {
  if (value == self->last_value && self->last_place != STS_NO_ID)
    return self->last_place;
  self->last_value = value;
  self->last_place = sts_id_map_number(&self->places, value);
  if (self->last_place == self->shares->len) {
    g_array_append_vals(self->shares, &(StsShare){.value = value}, 1);
    g_array_set_size(self->covered, self->shares->len);
  }
  return self->last_place;
}

static inline StsShare *tally_add(Tally *self, guint32 value, StsTime time) {
  guint32 place = tally_find(self, value);
  StsShare *share = &g_array_index(self->shares, StsShare, place);

  share->time += time;
  share->count++;
  return share;
}

/* Ranges must come thread by thread, in order of their starts. */
static StsShare *tally_add_range(Tally *self, guint32 value, StsThreadId thread, StsIntervalCursor *cursor,
                                 StsRange range) {
  guint32 place = tally_find(self, value);
  Cover *cover = &g_array_index(self->covered, Cover, place);

  if (cover->thread == thread)
    range.start = MAX(range.start, cover->until);
  *cover = (Cover){thread, MAX(range.start, range.end)};
  return tally_add(self, value, sts_interval_cursor_overlap(cursor, range));
}

static int compare_shares(gconstpointer left, gconstpointer right) {
  const StsShare *a = left, *b = right;

  if (a->time != b->time)
    return a->time > b->time ? -1 : 1;
  return (a->value > b->value) - (a->value < b->value);
}

/* A file stays even if its operations were too short for the clock. */
static GArray *tally_finish(Tally *self, StsFacet facet) {
  GArray *shares = self->shares;
  guint n_kept = shares->len;

  sts_id_map_clear(&self->places);
  g_array_unref(self->covered);
  g_array_sort(shares, compare_shares);
  while (!(STS_FACET_BIT(facet) & STS_FILE_FACETS) && n_kept > 0 &&
         g_array_index(shares, StsShare, n_kept - 1).time == 0)
    n_kept--;
  return g_array_set_size(shares, n_kept);
}

#define WANTS(facet) (facets & STS_FACET_BIT(facet))

/* Functions are tallied by stack here, and spread over the stacks' frames afterwards. */
static void tally_runs(const StsSelection *selection, const StsThread *thread, StsFacetMask facets,
                       Tally *tallies) {
  StsIntervalCursor cursor = sts_interval_cursor(selection->time, thread->channel.index);
  const StsRuns *runs = &thread->runs;
  StsTime reasons[STS_N_REASONS] = {0};
  guint32 row, end;

  for (sts_selection_find_runs(selection, thread->channel.index, &row, &end); row < end; row++) {
    StsTime ran = sts_interval_cursor_overlap(&cursor, sts_thread_run(thread, row));
    StsTime stalled = sts_interval_cursor_overlap(&cursor, sts_thread_stall(thread, row));

    if (ran > 0 && WANTS(STS_FACET_CORE) && runs->core[row] != STS_NO_CORE)
      tally_add(&tallies[STS_FACET_CORE], runs->core[row], ran);
    if (stalled == 0)
      continue;
    reasons[runs->reason[row]] += stalled;
    if (WANTS(STS_FACET_READIER) && runs->readier[row] != STS_NO_THREAD)
      tally_add(&tallies[STS_FACET_READIER], runs->readier[row], stalled);
    if (WANTS(STS_FACET_FUNCTION) && runs->stack)
      tally_add(&tallies[STS_FACET_FUNCTION], runs->stack[row], stalled);
  }
  for (guint i = 0; WANTS(STS_FACET_REASON) && i < G_N_ELEMENTS(reasons); i++)
    if (reasons[i] > 0)
      tally_add(&tallies[STS_FACET_REASON], i, reasons[i]);
}

static void tally_categories(const StsSelection *selection, StsThreadId thread, Tally *tally) {
  StsTimeSums sums = sts_selection_sum_thread(selection, thread);

  for (StsCategory category = 0; category <= STS_CATEGORY_EXECUTION; category++)
    if (sts_time_sums_of(&sums, category) > 0)
      tally_add(tally, category, sts_time_sums_of(&sums, category));
}

static void tally_spans(const StsSelection *selection, const StsThread *thread, Tally *tally) {
  StsIntervalCursor cursor = sts_interval_cursor(selection->time, thread->channel.index);
  g_autoptr(GArray) spans = sts_spans_collect(selection->capture, thread, selection->range);

  for (guint i = 0; i < spans->len; i++) {
    const StsNamedRange *span = &g_array_index(spans, StsNamedRange, i);
    if (sts_interval_cursor_meets(&cursor, span->range))
      tally_add_range(tally, span->name, thread->channel.index, &cursor,
                      sts_range_intersect(span->range, thread->lifetime));
  }
}

static void tally_file_operations(const StsSelection *selection, const StsThread *thread, StsFacetMask facets,
                                  Tally *tallies) {
  StsIntervalCursor cursor = sts_interval_cursor(selection->time, thread->channel.index);
  const StsItems *items = &thread->file_operations;

  for (guint32 row = sts_items_search(items, selection->range.start);
       row < items->table.n_rows && items->start[row] < selection->range.end; row++) {
    const guint32 values[] = {[STS_FACET_FILE_IO] = 0,
                              [STS_FACET_FILE] = items->name[row],
                              [STS_FACET_DIRECTION] = sts_items_direction(items, row)};
    StsRange range = sts_items_range(items, row);

    if (!sts_selection_admits_transfer(selection, items, row) || !sts_interval_cursor_meets(&cursor, range))
      continue;
    for (StsFacet facet = STS_FACET_FILE_IO; facet <= STS_FACET_DIRECTION; facet++) {
      if (!WANTS(facet))
        continue;
      StsShare *share =
          tally_add_range(&tallies[facet], values[facet], thread->channel.index, &cursor, range);
      share->bytes = sts_add_saturating(share->bytes, STS_SPARSE_GET(items, bytes, row));
    }
  }
}

static void tally_thread(const StsSelection *selection, const StsThread *thread, StsFacetMask facets,
                         Tally *tallies) {
  StsTime time = sts_selection_measure_thread(selection, thread->channel.index);

  if (time == 0)
    return;
  if (WANTS(STS_FACET_THREAD))
    tally_add(&tallies[STS_FACET_THREAD], thread->channel.index, time);
  if (WANTS(STS_FACET_PROCESS) && thread->process != STS_NO_PROCESS)
    tally_add(&tallies[STS_FACET_PROCESS], thread->process, time);
  if (WANTS(STS_FACET_CATEGORY))
    tally_categories(selection, thread->channel.index, &tallies[STS_FACET_CATEGORY]);
  if (facets & ~STS_SUMMED_FACETS & (STS_STALL_FACETS | STS_FACET_BIT(STS_FACET_CORE)))
    tally_runs(selection, thread, facets, tallies);
  if (WANTS(STS_FACET_MARKER) && thread->marker_tracks.table.n_rows > 0)
    tally_spans(selection, thread, &tallies[STS_FACET_MARKER]);
  if (facets & STS_FILE_FACETS)
    tally_file_operations(selection, thread, facets, tallies);
}

/* Takes @by_stack. A function counts once for a stack, however often it recurses. */
static GArray *spread_over_functions(const StsStacks *stacks, GArray *by_stack) {
  Tally tally;

  tally_init(&tally);
  for (guint i = 0; i < by_stack->len; i++) {
    const StsShare *stack = &g_array_index(by_stack, StsShare, i);

    for (StsStackId node = stack->value; node != STS_NO_STACK; node = stacks->parent[node]) {
      guint32 place = tally_find(&tally, sts_stacks_top(stacks, node)->function);
      Cover *last_stack = &g_array_index(tally.covered, Cover, place);
      if (last_stack->until == stack->value)
        continue;
      last_stack->until = stack->value;
      g_array_index(tally.shares, StsShare, place).time += stack->time;
      g_array_index(tally.shares, StsShare, place).count += stack->count;
    }
  }
  g_array_unref(by_stack);
  return tally_finish(&tally, STS_FACET_FUNCTION);
}

static void start_tallies(Tally *tallies, StsFacetMask facets) {
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    if (WANTS(facet))
      tally_init(&tallies[facet]);
}

static void finish_tallies(StsShares *self, Tally *tallies, StsFacetMask facets) {
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    if (WANTS(facet))
      self->lists[facet] = tally_finish(&tallies[facet], facet);
  if (WANTS(STS_FACET_FUNCTION))
    self->lists[STS_FACET_FUNCTION] =
        spread_over_functions(&self->selection->capture->stacks, self->lists[STS_FACET_FUNCTION]);
}

/* Fills in @facets, which @selection does not filter by, in one pass. */
static void compute(StsShares *self, const StsSelection *selection, StsFacetMask facets,
                    GCancellable *cancellable) {
  const StsCapture *capture = selection->capture;
  StsTime whole = sts_selection_measure(selection);
  Tally tallies[STS_N_FACETS] = {0};
  StsPass pass = sts_pass_begin(cancellable, capture->threads->len,
                                sts_filter_get_active(self->selection->filter) ? 0.5 : 1);

  start_tallies(tallies, facets);
  for (StsThreadId id = 0; id < capture->threads->len && sts_pass_reach(&pass, id); id++)
    tally_thread(selection, sts_capture_thread(capture, id), facets, tallies);
  finish_tallies(self, tallies, facets);
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    if (WANTS(facet))
      self->whole[facet] = whole;
}

/* Counts @time for each of @facets that is the only one against it, or for all if none is. A value of
 * STS_NO_THREAD, in any facet, is none. */
static inline void tally_judged(StsShares *self, Tally *tallies, StsFacetMask facets, StsFacetMask against,
                                const guint32 *values, StsTime time) {
  for (StsFacet facet = STS_FACET_CATEGORY; time > 0 && facet <= STS_FACET_FUNCTION; facet++) {
    if (!WANTS(facet) || against & ~STS_FACET_BIT(facet))
      continue;
    self->whole[facet] += time;
    if (values[facet] != STS_NO_THREAD)
      tally_add(&tallies[facet], values[facet], time);
  }
}

/* Fills in two or more facets about stalls that are all in force, with no selection made for each. */
static void compute_chained(StsShares *self, StsFacetMask facets, GCancellable *cancellable) {
  static const guint32 running[STS_N_FACETS] = {[STS_FACET_CATEGORY] = STS_CATEGORY_EXECUTION,
                                                [STS_FACET_REASON] = STS_NO_THREAD,
                                                [STS_FACET_READIER] = STS_NO_THREAD,
                                                [STS_FACET_FUNCTION] = STS_NO_THREAD};
  g_autoptr(StsSelection) context = sts_selection_without(self->selection, STS_STALL_FACETS);
  StsFacetMask against_running = sts_selection_judge_execution(self->selection);
  Tally tallies[STS_N_FACETS] = {0};
  StsPass pass = sts_pass_begin(cancellable, context->time->n_threads, 0.8);

  start_tallies(tallies, facets);
  for (StsThreadId id = 0; id < context->time->n_threads && sts_pass_reach(&pass, id); id++) {
    const StsThread *thread = sts_capture_thread(context->capture, id);
    const StsRuns *runs = &thread->runs;
    StsIntervalCursor cursor = sts_interval_cursor(context->time, id);
    guint32 row, end;

    tally_judged(self, tallies, facets, against_running, running,
                 sts_selection_sum_thread(context, id).execution);
    for (sts_selection_find_runs(context, id, &row, &end); row < end; row++) {
      const guint32 values[] = {[STS_FACET_CATEGORY] = runs->category[row],
                                [STS_FACET_REASON] = runs->reason[row],
                                [STS_FACET_READIER] = runs->readier[row],
                                [STS_FACET_FUNCTION] = STS_SPARSE_GET(runs, stack, row)};
      tally_judged(self, tallies, facets, sts_selection_judge_stall(self->selection, runs, row), values,
                   sts_interval_cursor_overlap(&cursor, sts_thread_stall(thread, row)));
    }
  }
  finish_tallies(self, tallies, facets);
}

StsShares *sts_shares_new(StsSelection *selection, StsFacetMask facets, GCancellable *cancellable) {
  StsShares *self = g_atomic_rc_box_new0(StsShares);
  StsFacetMask active = sts_filter_get_active(selection->filter);

  self->selection = sts_selection_ref(selection);
  compute(self, selection, facets & ~active, cancellable);
  StsFacetMask chained = facets & active & STS_STALL_FACETS;
  if (__builtin_popcount(chained) > 1) {
    compute_chained(self, chained, cancellable);
    facets &= ~chained;
  }
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    if (!(WANTS(facet) & active))
      continue;
    g_autoptr(StsSelection) others = sts_selection_without(selection, STS_FACET_BIT(facet));
    compute(self, others, STS_FACET_BIT(facet), cancellable);
  }

  /* Choosing a file or a direction does not shrink the time that their percentages are of. */
  g_autoptr(StsSelection) any_file = sts_selection_without(selection, STS_FILE_FACETS);
  self->whole[STS_FACET_FILE_IO] = self->whole[STS_FACET_FILE] = self->whole[STS_FACET_DIRECTION] =
      sts_selection_measure(any_file);
  return self;
}

StsShares *sts_shares_ref(StsShares *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  StsShares *self = data;

  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    g_clear_pointer(&self->lists[facet], g_array_unref);
  sts_selection_unref(self->selection);
}

void sts_shares_unref(StsShares *self) {
  g_atomic_rc_box_release_full(self, clear);
}

StsShare sts_shares_find(const StsShares *self, StsFacet facet, guint32 value) {
  for (guint i = 0; i < self->lists[facet]->len; i++)
    if (g_array_index(self->lists[facet], StsShare, i).value == value)
      return g_array_index(self->lists[facet], StsShare, i);
  return (StsShare){.value = value};
}

typedef struct {
  StsShares *shares;
  StsFacet facet;
} List;

static void list_free(gpointer data) {
  sts_shares_unref(((List *)data)->shares);
  g_free(data);
}

static StsValue get_cell(gconstpointer data, guint32 row, guint column) {
  const List *list = data;
  const StsShare *share = &g_array_index(list->shares->lists[list->facet], StsShare, row);
  const StsValue cells[] = {
      sts_facet_get_value(list->shares->selection->capture, list->facet, share->value),
      sts_value(STS_VALUE_DURATION, share->time),
      sts_value_percent(sts_percent(share->time, list->shares->whole[list->facet])),
      sts_value(STS_VALUE_COUNT, share->count),
      sts_value(STS_VALUE_BYTES, share->bytes),
  };

  return cells[column];
}

StsSheet *sts_shares_list(StsShares *self, StsFacet facet) {
  const StsSheetColumn columns[] = {
      {"path", sts_facets[facet].label, STS_VALUE_TEXT}, {"time_ns", N_("Time"), STS_VALUE_DURATION},
      {"percent", N_("Share"), STS_VALUE_PERCENT},       {"operations", N_("Operations"), STS_VALUE_COUNT},
      {"bytes", N_("Bytes"), STS_VALUE_BYTES},
  };

  return sts_sheet_new(self->selection->capture, columns,
                       G_N_ELEMENTS(columns) - (facet == STS_FACET_FILE ? 0 : 2), self->lists[facet]->len,
                       get_cell, g_memdup2(&(List){sts_shares_ref(self), facet}, sizeof(List)), list_free);
}

guint32 sts_shares_get_listed(const StsSheet *list, guint32 source_row) {
  const List *source = list->source;

  g_assert(list->cell == get_cell);
  return g_array_index(source->shares->lists[source->facet], StsShare, source_row).value;
}
