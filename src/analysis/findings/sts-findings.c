#include "sts-findings.h"

#include "sts-activity.h"
#include "sts-chain.h"
#include "sts-devices.h"
#include "sts-order.h"
#include "sts-span-stats.h"

enum {
  MIN_PERCENT = 5,       /* of the target's longest selected thread */
  MIN_CORE_PERCENT = 20, /* of the time in which its threads ran or were ready */
  SMALL_READ_BYTES = 1024,
  MIN_SMALL_READS = 500,
  MIN_SYNCS = 20,
  MIN_SYNCS_PER_SECOND = 10,
  MIN_SPANS = 5,
  SLOW_SPAN_FACTOR = 2, /* times the median */
  SLOW_SPAN_EXECUTION_PERCENT = 80,
};

#define MIN_COST (2 * STS_MILLISECOND)

typedef struct {
  StsFinding finding;
  StsElement latest; /* so that an instance that comes in parts counts once */
  StsTime latest_cost;
} Candidate;

typedef struct {
  StsSelection *selection;
  const StsCapture *capture;
  guint32 target;
  StsActivity *activity;
  GArray *candidates;
  StsStepBudget budget;
  StsIdMap numbers;

  StsElement blocked_operation; /* the last one that was counted */
  StsTime longest_thread, runnable;
  StsIdMap used_cores, crowded_threads;
} Search;

static gboolean is_target(const Search *self, StsThreadId id) {
  const StsThread *thread = sts_capture_thread(self->capture, id);

  return self->target == STS_NO_PROCESS ? thread->kind != STS_KIND_KERNEL : thread->process == self->target;
}

/* Instances of one kind with the same @group make one finding. */
static void note(Search *self, StsFindingKind kind, guint64 group, StsElement element, StsTime cost,
                 StsThreadId other, StsStringId name) {
  if (cost <= 0)
    return;
  guint32 number = sts_id_map_number(&self->numbers, group * STS_N_FINDING_KINDS + kind);
  if (number == self->candidates->len)
    g_array_append_vals(self->candidates, &(Candidate){{kind}}, 1);
  Candidate *candidate = &g_array_index(self->candidates, Candidate, number);
  StsFinding *finding = &candidate->finding;

  if (!sts_element_equal(candidate->latest, element)) {
    finding->count++;
    candidate->latest = element;
    candidate->latest_cost = 0;
  }
  finding->cost = sts_add_saturating(finding->cost, cost);
  candidate->latest_cost += cost;
  if (candidate->latest_cost > finding->worst_cost) {
    finding->worst = element;
    finding->worst_cost = candidate->latest_cost;
    finding->other = other;
    finding->name = name;
  }
}

/* Priorities are compared the way round that Linux has them: a lower number is more urgent. */
static gint16 orient(const StsCapture *capture, gint16 priority) {
  return priority != STS_NO_PRIORITY && sts_capture_is_from_windows(capture) ? -priority : priority;
}

/* As it left its core. */
static gint16 get_priority(const StsCapture *capture, StsElement stall) {
  StsElement change = sts_element_switch_out(capture, stall.owner, stall.row);

  if (change.kind == STS_ELEMENT_NONE)
    return STS_NO_PRIORITY;
  return orient(capture, sts_capture_core(capture, change.owner)->slices.from_priority[change.row]);
}

static StsRange get_ready_part(const StsThread *thread, guint32 row) {
  StsRange stall = sts_thread_stall(thread, row);

  return (StsRange){sts_thread_ready_from(thread, row, stall), stall.end};
}

/* For how much of @range a less urgent @holder was kept from its core by threads less urgent than the waiter.
 */
static StsTime measure_inversion(Search *self, StsElement stall, StsThreadId holder, StsRange range) {
  const StsCapture *capture = self->capture;
  const StsThread *thread = sts_capture_thread(capture, holder);
  gint16 urgency = get_priority(capture, stall);
  guint32 row = sts_thread_find_run(thread, range.start);
  StsTime time = 0;

  if (urgency == STS_NO_PRIORITY)
    return 0;
  for (row += row == STS_NO_ROW; row < thread->runs.table.n_rows && thread->runs.end[row] < range.end &&
                                 sts_step_budget_spend(&self->budget, 1);
       row++) {
    StsElement kept = {STS_ELEMENT_STALL, holder, row};
    StsRange ready = sts_range_intersect(get_ready_part(thread, row), range);

    if (sts_range_length(ready) == 0 || get_priority(capture, kept) <= urgency)
      continue;
    for (StsHolders slice = sts_holders_begin(capture, kept, ready);
         sts_holders_next(&slice) && sts_step_budget_spend(&self->budget, 1);)
      time += sts_is_thread(slice.holder) && orient(capture, slice.priority) > urgency ? slice.time : 0;
  }
  return time;
}

static void examine_synchronization(Search *self, StsElement stall, StsRange range, StsStringId function) {
  const StsThread *thread = sts_capture_thread(self->capture, stall.owner);
  StsWaitReason reason = sts_runs_get_general_reason(&thread->runs, stall.row);
  StsThreadId readier = thread->runs.readier[stall.row];
  gboolean is_lock = reason == STS_REASON_MUTEX || reason == STS_REASON_RW_LOCK ||
                     reason == STS_REASON_FILE_LOCK || reason == STS_REASON_KERNEL_LOCK;
  StsTime ignored = 0;

  /* Any other wait may be a thread's way to idle, unless the main thread is in the midst of a span. */
  if (!is_lock) {
    if (thread->kind != STS_KIND_MAIN || !sts_is_thread(readier) ||
        (reason != STS_REASON_NONE && reason != STS_REASON_FUTEX))
      return;
    function = sts_activity_find_span(self->activity, stall.owner, range.start, &ignored);
    if (function == STS_NO_STRING)
      return;
  }
  StsThreadId holder = sts_is_thread(readier) ? readier : STS_NO_THREAD;
  StsTime inverted = sts_is_thread(holder) ? measure_inversion(self, stall, holder, range) : 0;
  guint64 group = function != STS_NO_STRING ? function : sts_id_pair(1, stall.owner);

  note(self, STS_FINDING_INVERSION, group, stall, inverted, holder, function);
  note(self, is_lock ? STS_FINDING_LOCK : STS_FINDING_BLOCKED_SPAN, group, stall,
       sts_range_length(range) - inverted, holder, function);
}

static gboolean is_sync(const StsCapture *capture, const StsItems *operations, guint32 row) {
  const char *call = sts_capture_string(capture, STS_SPARSE_GET(operations, detail, row));

  return strstr(call, "sync") || g_str_equal(call, "flush");
}

/* A file operation that blocks costs all of its time, with the kernel's work around the wait. */
static void examine_blocked_main_thread(Search *self, StsElement stall, StsTime time, StsStringId function) {
  const StsThread *thread = sts_capture_thread(self->capture, stall.owner);
  const StsItems *items = &thread->file_operations;
  StsWaitReason reason = sts_runs_get_general_reason(&thread->runs, stall.row);
  StsFindingKind kind = reason == STS_REASON_PAGE_FAULT ? STS_FINDING_PAGE_FAULTS : STS_FINDING_MAIN_IO;
  StsElement operation = sts_element_file_operation(self->capture, stall);
  StsIntervalCursor cursor = sts_interval_cursor(self->selection->time, stall.owner);

  if (operation.kind == STS_ELEMENT_NONE) {
    /* With neither a stack nor a call, an uninterruptible wait can be for anything. */
    if (reason != STS_REASON_UNINTERRUPTIBLE && reason != STS_REASON_KERNEL_WAIT)
      note(self, kind, stall.owner, stall, time, STS_NO_THREAD, function);
  } else if (!sts_element_equal(operation, self->blocked_operation)) {
    self->blocked_operation = operation;
    /* Syncs are kept apart, so that frequent ones rank under their own name first. */
    note(self, kind, sts_id_pair(is_sync(self->capture, items, operation.row), stall.owner), operation,
         sts_interval_cursor_overlap(&cursor, sts_items_range(items, operation.row)), STS_NO_THREAD,
         items->name[operation.row]);
  }
}

static void examine_wait(Search *self, StsElement stall, StsRange range) {
  const StsThread *thread = sts_capture_thread(self->capture, stall.owner);
  StsCategory category = thread->runs.category[stall.row];
  StsWaitReason reason = sts_runs_get_general_reason(&thread->runs, stall.row);
  StsStringId function =
      sts_stack_find_own_function(self->capture, STS_SPARSE_GET(&thread->runs, stack, stall.row));
  StsTime time = sts_range_length(range);

  if (category == STS_CATEGORY_SYNCHRONIZATION) {
    examine_synchronization(self, stall, range, function);
  } else if (category == STS_CATEGORY_GPU && thread->kind != STS_KIND_GRAPHICS) {
    note(self, STS_FINDING_GPU, stall.owner, stall, time, STS_NO_THREAD, function);
  } else if (thread->kind == STS_KIND_MAIN &&
             (reason == STS_REASON_PAGE_FAULT ||
              (category == STS_CATEGORY_IO && !sts_wait_is_on_stream(reason)))) {
    examine_blocked_main_thread(self, stall, time, function);
  }
}

static void examine_readiness(Search *self, StsElement stall, StsRange range) {
  gint16 priority = get_priority(self->capture, stall);
  StsTime crowded = 0;

  for (StsHolders slice = sts_holders_begin(self->capture, stall, range);
       sts_holders_next(&slice) && sts_step_budget_spend(&self->budget, 1);) {
    if (!sts_is_thread(slice.holder))
      continue;
    guint32 process = sts_capture_thread(self->capture, slice.holder)->process;
    /* To give way to a more urgent thread of its own is the program's design. */
    if (is_target(self, slice.holder))
      crowded += orient(self->capture, slice.priority) >= priority ? slice.time : 0;
    else
      note(self, STS_FINDING_CORES_TAKEN, process != STS_NO_PROCESS ? process : sts_id_pair(1, slice.holder),
           stall, slice.time, slice.holder, STS_NO_STRING);
  }
  if (crowded > 0)
    sts_id_map_number(&self->crowded_threads, stall.owner);
  note(self, STS_FINDING_TOO_MANY_THREADS, 0, stall, crowded, STS_NO_THREAD, STS_NO_STRING);
}

static void examine_stalls(Search *self, StsThreadId id, StsRange range) {
  const StsThread *thread = sts_capture_thread(self->capture, id);
  const StsRuns *runs = &thread->runs;
  guint32 row = sts_thread_find_run(thread, range.start);

  for (row += row == STS_NO_ROW; row < runs->table.n_rows && runs->start[row] < range.end; row++) {
    StsElement stall = {STS_ELEMENT_STALL, id, row};
    StsRange ready = get_ready_part(thread, row);
    StsRange wait = sts_range_intersect((StsRange){runs->end[row], ready.start}, range);

    ready = sts_range_intersect(ready, range);
    self->runnable = sts_add_saturating(
        self->runnable, sts_range_overlap(sts_thread_run(thread, row), range) + sts_range_length(ready));
    sts_id_map_number(&self->used_cores, runs->core[row]);
    if (sts_range_length(wait) > 0)
      examine_wait(self, stall, wait);
    if (sts_range_length(ready) > 0)
      examine_readiness(self, stall, ready);
  }
}

static void examine_file_operations(Search *self, StsThreadId id) {
  const StsItems *items = &sts_capture_thread(self->capture, id)->file_operations;
  StsIntervalCursor cursor = sts_interval_cursor(self->selection->time, id);

  for (guint32 row = 0; row < items->table.n_rows; row++) {
    gboolean is_read = sts_items_direction(items, row) == STS_DIRECTION_READ;

    if (is_read
            ? items->flags[row] & STS_ITEM_HAS_BYTES && STS_SPARSE_GET(items, bytes, row) < SMALL_READ_BYTES
            : is_sync(self->capture, items, row))
      note(self, is_read ? STS_FINDING_SMALL_READS : STS_FINDING_SYNCS, 0,
           (StsElement){STS_ELEMENT_FILE_OPERATION, id, row},
           sts_interval_cursor_overlap(&cursor, sts_items_range(items, row)), STS_NO_THREAD,
           items->name[row]);
  }
}

static void examine_spans(Search *self, StsQueryContext *context) {
  g_autoptr(StsResultTable) table = sts_span_stats_new(self->selection, context, NULL);

  for (guint32 row = 0; table && row < table->n_rows; row++) {
    const StsSpanStats *stats = sts_span_stats_get(table, row);

    for (guint i = 0; stats->instances->len >= MIN_SPANS && !stats->lacks_split && i < stats->instances->len;
         i++) {
      const StsSpanInstance *span = &g_array_index(stats->instances, StsSpanInstance, i);
      StsTime duration = span->measures[STS_MEASURE_DURATION],
              execution = span->measures[STS_MEASURE_EXECUTION];
      StsTime excess = duration - stats->median[STS_MEASURE_DURATION];
      StsTime executed_excess = MIN(execution - stats->median[STS_MEASURE_EXECUTION], excess);

      if (duration / SLOW_SPAN_FACTOR > stats->median[STS_MEASURE_DURATION] &&
          (double)executed_excess * 100 >= (double)excess * SLOW_SPAN_EXECUTION_PERCENT &&
          is_target(self, sts_element_thread(self->capture, span->element)))
        note(self, STS_FINDING_SLOW_SPANS, stats->name, span->element, executed_excess, STS_NO_THREAD,
             stats->name);
    }
  }
}

static gboolean matters(const Search *self, const StsFinding *finding) {
  gboolean starves = finding->cost >= self->runnable / 100 * MIN_CORE_PERCENT;

  if (finding->cost < MAX(self->longest_thread / 100 * MIN_PERCENT, MIN_COST))
    return FALSE;
  switch (finding->kind) {
  case STS_FINDING_SMALL_READS:
    return finding->count >= MIN_SMALL_READS;
  case STS_FINDING_SYNCS:
    return finding->count >= MAX(MIN_SYNCS, self->longest_thread / (STS_SECOND / MIN_SYNCS_PER_SECOND));
  case STS_FINDING_CORES_TAKEN:
    return starves;
  case STS_FINDING_TOO_MANY_THREADS:
    return starves && finding->n_threads > finding->n_cores;
  default:
    return TRUE;
  }
}

/* A slow span makes those around it slow too. The costliest speaks for them all. */
static gboolean repeats_span(const StsCapture *capture, const GArray *findings, const StsFinding *finding) {
  for (guint i = 0; finding->kind == STS_FINDING_SLOW_SPANS && i < findings->len; i++) {
    StsElement listed = g_array_index(findings, StsFinding, i).worst;
    if (listed.kind == STS_ELEMENT_MARKER &&
        sts_element_thread(capture, listed) == sts_element_thread(capture, finding->worst) &&
        sts_range_overlap(sts_element_range(capture, listed), sts_element_range(capture, finding->worst)) > 0)
      return TRUE;
  }
  return FALSE;
}

static int compare_costs(gconstpointer left, gconstpointer right) {
  const StsFinding *a = &((const Candidate *)left)->finding, *b = &((const Candidate *)right)->finding;

  return (a->cost < b->cost) - (a->cost > b->cost);
}

GArray *sts_findings_collect(StsSelection *selection, guint32 target, StsQueryContext *context,
                             GError **error) {
  const StsThreadTime *time = selection->time;
  g_autoptr(StsActivity) activity = sts_activity_new(selection->capture, selection->range);
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
  Search search = {selection,  selection->capture,
                   target,     activity,
                   candidates, sts_step_budget_begin(context, selection->capture->counts.events)};
  GArray *findings = g_array_new(FALSE, FALSE, sizeof(StsFinding));
  StsPass pass = sts_pass_begin(context, time->n_threads, 0.6);

  for (StsThreadId id = 0; id < time->n_threads && sts_pass_reach(&pass, id); id++) {
    if (!is_target(&search, id))
      continue;
    search.longest_thread = MAX(search.longest_thread, sts_selection_measure_thread(selection, id));
    examine_file_operations(&search, id);
    for (guint32 row = time->first[id]; row < time->first[id + 1]; row++)
      examine_stalls(&search, id, (StsRange){time->start[row], time->end[row]});
  }
  examine_spans(&search, context);

  g_array_sort(candidates, compare_costs);
  for (guint i = 0; i < candidates->len; i++) {
    StsFinding *finding = &g_array_index(candidates, Candidate, i).finding;
    finding->n_threads = search.crowded_threads.n_used;
    finding->n_cores = search.used_cores.n_used;
    if (matters(&search, finding) && !repeats_span(search.capture, findings, finding))
      g_array_append_val(findings, *finding);
  }
  sts_id_map_clear(&search.numbers);
  sts_id_map_clear(&search.used_cores);
  sts_id_map_clear(&search.crowded_threads);
  return sts_query_context_finish(context, findings, g_array_unref, error);
}
