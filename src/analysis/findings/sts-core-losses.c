#include "sts-core-losses.h"

#include "sts-core-slices.h"
#include "sts-order.h"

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

StsTime sts_measure_inversion(StsLedger *ledger, StsElement waiter, const StsChainEnd *end) {
  const StsCapture *capture = ledger->capture;
  gint16 urgency = get_priority(capture, waiter);
  StsTime time = 0;

  if (urgency == STS_NO_PRIORITY || get_priority(capture, end->link.element) <= urgency)
    return 0;
  for (StsHolders slice = sts_holders_begin(capture, end->link.element, end->range);
       sts_holders_next(&slice) && sts_step_budget_spend(&ledger->budget, 1);)
    time += sts_is_thread(slice.holder) && orient(capture, slice.priority) > urgency ? slice.time : 0;
  return MIN(time, sts_range_length(end->range));
}

/* Equal names have one address. */
static const char *name_process(const StsCapture *capture, StsThreadId id) {
  const StsThread *thread = sts_capture_thread(capture, id);

  return thread->process != STS_NO_PROCESS ? sts_capture_process(capture, thread->process)->name : NULL;
}

/* Two of the program's processes take the core from each other alike, unless one is the other's child. */
static gboolean is_rival(const StsLedger *ledger, StsThreadId victim, StsThreadId holder) {
  guint32 process = sts_capture_thread(ledger->capture, holder)->process;

  return ledger->program->has_thread[holder] &&
         (process == STS_NO_PROCESS || sts_capture_process(ledger->capture, process)->parent !=
                                           sts_capture_thread(ledger->capture, victim)->process);
}

static void book_slice(StsLedger *ledger, const StsChainEnd *end, const StsHolders *slice, gint16 priority) {
  const StsCapture *capture = ledger->capture;
  StsElement stall = end->link.element;
  StsChainEnd part = *end;
  StsLoss loss = {STS_FINDING_CORES_TAKEN, .weight = STS_WEIGHT_BEHIND, stall, slice->holder,
                  .cut = {STS_CUT_READINESS, stall}};

  const char *neighbour = name_process(capture, slice->holder);

  /* What recording costs is no fault of the program's, or of the machine's. */
  if (neighbour && !ledger->program->has_thread[slice->holder] &&
      (g_str_equal(neighbour, "stallscope-cli") || g_str_has_prefix(neighbour, "stallscope-reco")))
    return;
  /* Processes of one name are one neighbour, or one crowd. */
  if (!ledger->program->has_thread[slice->holder] || neighbour != name_process(capture, stall.owner)) {
    loss.group =
        GPOINTER_TO_SIZE(neighbour ? neighbour : sts_capture_thread(capture, slice->holder)->channel.name);
    loss.weight = is_rival(ledger, stall.owner, slice->holder) ? STS_WEIGHT_ASKED : STS_WEIGHT_BEHIND;
  } else if (orient(capture, slice->priority) >= priority) {
    loss = (StsLoss){STS_FINDING_TOO_MANY_THREADS, .weight = STS_WEIGHT_CRITICAL, stall, STS_NO_THREAD};
    sts_id_map_number(&ledger->crowded_threads, stall.owner);
    sts_id_map_number(&ledger->crowded_cores, slice->core->channel.index);
  } else {
    return; /* to give way to a more urgent thread of its own is the program's design */
  }
  part.link.core_holder = slice->holder;
  sts_ledger_book(ledger, &loss, &part, slice->time);
}

static void on_ready(const StsChainEnd *end, gpointer data) {
  StsLedger *ledger = data;
  const StsLink *link = &end->link;

  if (end->kind == STS_CAUSE_QUOTA) {
    sts_ledger_book(ledger,
                    &(StsLoss){STS_FINDING_QUOTA,
                               link->wait.resource,
                               STS_WEIGHT_BEHIND,
                               link->element,
                               STS_NO_THREAD,
                               sts_capture_resource(ledger->capture, link->wait.resource)->name,
                               {STS_CUT_READINESS, link->element}},
                    end, sts_range_length(end->range));
  } else if (end->kind == STS_CAUSE_PREEMPTION) {
    gint16 priority = get_priority(ledger->capture, link->element);
    for (StsHolders slice = sts_holders_begin(ledger->capture, link->element, end->range);
         sts_holders_next(&slice) && sts_step_budget_spend(&ledger->budget, 1);)
      if (sts_is_thread(slice.holder))
        book_slice(ledger, end, &slice, priority);
  }
}

static void examine_range(StsLedger *ledger, StsThreadId id, StsRange range) {
  const StsThread *thread = sts_capture_thread(ledger->capture, id);
  const StsRuns *runs = &thread->runs;
  guint32 row = sts_thread_find_run(thread, range.start);

  for (row += row == STS_NO_ROW; row < runs->table.n_rows && runs->start[row] < range.end; row++) {
    StsRange ready = sts_range_intersect(
        (StsRange){sts_thread_waiting(thread, row).end, sts_thread_stall(thread, row).end}, range);

    StsTime runnable = sts_range_overlap(sts_thread_run(thread, row), range) + sts_range_length(ready);
    ledger->runnable += runnable;
    *sts_ledger_get_runnable(ledger, id) += runnable;
    /* Most threads are never throttled, and need no walk. */
    if (thread->edges.table.n_rows > 0 || STS_SPARSE_GET(runs, resource, row) != STS_NO_RESOURCE)
      sts_ledger_walk(ledger, id, ready, on_ready, ledger);
    else if (sts_range_length(ready) > 0)
      on_ready(&(StsChainEnd){STS_CAUSE_PREEMPTION,
                              ready,
                              {{STS_ELEMENT_STALL, id, row},
                               .stack = STS_SPARSE_GET(runs, stack, row),
                               .wait = {STS_WAIT_CORE}}},
               ledger);
  }
}

void sts_examine_readiness(StsLedger *ledger) {
  const StsThreadTime *time = ledger->selection->time;
  StsPass pass = sts_pass_begin(ledger->budget.context, time->n_threads, 0.5);

  for (StsThreadId id = 0; id < time->n_threads && sts_pass_reach(&pass, id); id++)
    for (guint32 row = time->first[id];
         ledger->program->has_thread[id] && !sts_thread_is_of_wrapper(ledger->capture, id) &&
         row < time->first[id + 1];
         row++)
      examine_range(ledger, id, (StsRange){time->start[row], time->end[row]});
}
