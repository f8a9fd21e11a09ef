#include "sts-file-losses.h"

#include "sts-devices.h"
#include "sts-ledger-map.h"

enum { SMALL_READ_BYTES = 1024, MIN_SMALL_READS = 500, MIN_SYNCS = 20, MIN_SYNCS_PER_SECOND = 10 };

static gboolean is_small_read(const StsItems *items, guint32 row) {
  return sts_items_direction(items, row) == STS_DIRECTION_READ && items->flags[row] & STS_ITEM_HAS_BYTES &&
         STS_SPARSE_GET(items, bytes, row) < SMALL_READ_BYTES;
}

/* @operation can be STS_NO_ELEMENT. */
static StsLoss judge(const StsLedger *ledger, StsElement stall, StsElement operation) {
  const StsCapture *capture = ledger->capture;
  const StsThread *thread = sts_capture_thread(capture, stall.owner);
  const StsItems *items = &thread->file_operations;
  gboolean is_known = operation.kind != STS_ELEMENT_NONE, is_main = thread->kind == STS_KIND_MAIN;
  gboolean is_sync = is_known && sts_operation_is_sync(capture, items, operation.row);
  /* Reads, writes and syncs each need their own advice. */
  guint64 sort = !is_known ? 0 : is_sync ? 1 : 2 + sts_items_direction(items, operation.row);
  StsLoss loss = {is_main ? STS_FINDING_MAIN_IO : STS_FINDING_DISK,
                  sort,
                  is_main ? STS_WEIGHT_BEHIND : STS_WEIGHT_BACKGROUND,
                  is_known ? operation : stall,
                  STS_NO_THREAD,
                  is_known ? items->name[operation.row] : STS_NO_STRING};

  if (is_sync && ledger->has_frequent_syncs)
    loss.kind = STS_FINDING_SYNCS;
  else if (is_known && is_small_read(items, operation.row) && ledger->has_small_reads)
    loss.kind = STS_FINDING_SMALL_READS;
  else if (is_known ? g_str_equal(sts_capture_string(capture, STS_SPARSE_GET(items, detail, operation.row)),
                                  "page fault")
                    : sts_runs_get_general_reason(&thread->runs, stall.row) == STS_REASON_PAGE_FAULT)
    loss = (StsLoss){STS_FINDING_PAGE_FAULTS, 0, loss.weight, loss.instance, STS_NO_THREAD, loss.name};
  return loss;
}

StsLoss sts_judge_disk_wait(const StsLedger *ledger, const StsLink *link) {
  StsLoss loss = judge(ledger, link->element, sts_element_file_operation(ledger->capture, link->element));

  if (loss.name == STS_NO_STRING)
    loss.name = link->function;
  loss.cut = (StsCut){STS_CUT_WAIT, link->element};
  return loss;
}

typedef struct {
  StsLedger *ledger;
  StsLoss loss;
} Booking;

static void on_end(const StsChainEnd *end, gpointer data) {
  Booking *booking = data;

  booking->loss.cut = (StsCut){STS_CUT_WORK, end->link.element};
  if (end->kind == STS_CAUSE_EXECUTION)
    sts_ledger_book(booking->ledger, &booking->loss, end, sts_range_length(end->range));
}

/* Where the capture has no runs, the operation is all that it shows. */
static void book_unscheduled(Booking *booking, StsThreadId id, StsRange range) {
  StsChainEnd end = {STS_CAUSE_EXECUTION, range, {sts_element_for_thread(id), .is_running = TRUE}};

  sts_ledger_book(booking->ledger, &booking->loss, &end, sts_range_length(range));
}

/* An operation that blocks the main thread costs the kernel's work around the wait too. */
static gboolean execution_counts(StsLedger *ledger, StsElement operation, StsFindingKind kind) {
  const StsThread *thread = sts_capture_thread(ledger->capture, operation.owner);
  const StsRuns *runs = &thread->runs;
  StsRange range = sts_items_range(&thread->file_operations, operation.row);
  guint32 row = sts_thread_find_run(thread, range.start);

  if (kind != STS_FINDING_MAIN_IO)
    return kind != STS_FINDING_DISK;
  for (row += row == STS_NO_ROW;
       row < runs->table.n_rows && runs->end[row] < range.end && sts_step_budget_spend(&ledger->budget, 1);
       row++)
    if (sts_thread_has_stall(thread, row) &&
        sts_runs_get_wait(ledger->capture, runs, row).kind == STS_WAIT_DISK)
      return TRUE;
  return FALSE;
}

/* Its waits are booked with all others. */
static void book_execution(StsLedger *ledger, StsElement operation, StsRange range) {
  const StsThread *thread = sts_capture_thread(ledger->capture, operation.owner);
  const StsRuns *runs = &thread->runs;
  guint32 row = sts_thread_find_run(thread, range.start);
  Booking booking = {ledger, judge(ledger, operation, operation)};

  if (!execution_counts(ledger, operation, booking.loss.kind))
    return;
  booking.loss.is_aside = booking.loss.kind != STS_FINDING_SMALL_READS;
  if (runs->table.n_rows == 0)
    book_unscheduled(&booking, operation.owner, range);
  for (row += row == STS_NO_ROW;
       row < runs->table.n_rows && runs->start[row] < range.end && sts_step_budget_spend(&ledger->budget, 1);
       row++)
    sts_ledger_walk(ledger, operation.owner, sts_range_intersect(sts_thread_run(thread, row), range), on_end,
                    &booking);
}

typedef void (*OperationFunc)(StsLedger *ledger, StsElement operation, StsIntervalCursor *cursor,
                              gpointer data);

static void visit_operations(StsLedger *ledger, StsThreadId first, StsThreadId end, OperationFunc func,
                             gpointer data) {
  for (StsThreadId id = first; id < end && sts_step_budget_check(&ledger->budget); id++) {
    const StsItems *items = &sts_capture_thread(ledger->capture, id)->file_operations;
    StsIntervalCursor cursor = sts_interval_cursor(ledger->time, id);

    for (guint32 row = 0; ledger->program->has_thread[id] && row < items->table.n_rows; row++)
      if (sts_interval_cursor_meets(&cursor, sts_items_range(items, row)))
        func(ledger, (StsElement){STS_ELEMENT_FILE_OPERATION, id, row}, &cursor, data);
  }
}

typedef struct {
  gint64 n_small_reads, n_syncs;
} Counts;

static void count(StsLedger *ledger, StsElement operation, StsIntervalCursor *cursor, gpointer data) {
  const StsItems *items = sts_element_items(ledger->capture, operation);
  Counts *counts = data;

  counts->n_small_reads += is_small_read(items, operation.row);
  counts->n_syncs += sts_operation_is_sync(ledger->capture, items, operation.row);
}

static void book(StsLedger *ledger, StsElement operation, StsIntervalCursor *cursor, gpointer data) {
  const StsItems *items = sts_element_items(ledger->capture, operation);
  StsRange range = sts_items_range(items, operation.row);

  if (sts_items_is_copy_target(items, operation.row) ||
      sts_operation_is_async(ledger->capture, sts_capture_thread(ledger->capture, operation.owner),
                             operation.row))
    return;
  for (guint32 row = cursor->row; row < cursor->end && cursor->set->start[row] < range.end; row++)
    book_execution(ledger, operation,
                   sts_range_intersect(range, (StsRange){cursor->set->start[row], cursor->set->end[row]}));
}

static gpointer book_threads(StsLedger *ledger, guint32 first, guint32 end, gconstpointer data) {
  visit_operations(ledger, first, end, book, NULL);
  return NULL;
}

void sts_examine_file_operations(StsLedger *ledger) {
  Counts counts = {0};

  visit_operations(ledger, 0, ledger->capture->threads->len, count, &counts);
  ledger->has_small_reads = counts.n_small_reads >= MIN_SMALL_READS;
  ledger->has_frequent_syncs =
      counts.n_syncs >= MAX(MIN_SYNCS, ledger->longest_thread / (STS_SECOND / MIN_SYNCS_PER_SECOND));
  if (ledger->capture->counts.file_operations > 0)
    sts_ledger_map_threads(ledger, (StsBookkeeping){book_threads, .share = 0.05});
}
