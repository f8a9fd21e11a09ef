#include "sts-span-losses.h"

#include "sts-file-losses.h"
#include "sts-span-stats.h"

enum {
  MIN_SPANS = 5,
  SLOW_SPAN_FACTOR = 2, /* times the median */
  SLOW_SPAN_EXECUTION_PERCENT = 80,
};

typedef struct {
  StsLedger *ledger;
  StsLoss loss;
  double share; /* of the span's execution that is excess */
  StsTime seen, booked;
} Booking;

static void on_end(const StsChainEnd *end, gpointer data) {
  Booking *booking = data;

  if (end->kind != STS_CAUSE_EXECUTION || sts_chain_count_waits(booking->ledger->chain) > 0)
    return;
  booking->seen += sts_range_length(end->range);
  StsTime cost = (StsTime)((double)booking->seen * booking->share + 0.5) - booking->booked;
  booking->booked += cost;
  booking->loss.cut = (StsCut){STS_CUT_WORK, end->link.element};
  if (!sts_is_booked_to_files(booking->ledger, end->link.element.owner, end->range.start))
    sts_ledger_book(booking->ledger, &booking->loss, end, cost);
}

static void book_span(StsLedger *ledger, const StsSpanInstance *span, StsStringId name, StsTime excess) {
  StsThreadId id = sts_element_thread(ledger->capture, span->element);
  StsRange range = sts_element_range(ledger->capture, span->element);
  Booking booking = {ledger,
                     {STS_FINDING_SLOW_SPANS, name, STS_WEIGHT_BEHIND, span->element, STS_NO_THREAD, name},
                     (double)excess / (double)span->measures[STS_MEASURE_EXECUTION]};

  if (sts_capture_thread(ledger->capture, id)->runs.table.n_rows > 0) {
    sts_ledger_walk(ledger, id, sts_range_intersect(range, ledger->selection->range), on_end, &booking);
    return;
  }
  /* Only the thread's own clock tells that it ran. */
  booking.loss.cut.kind = STS_CUT_WORK;
  sts_ledger_book(
      ledger, &booking.loss,
      &(StsChainEnd){STS_CAUSE_EXECUTION, range, {sts_element_for_thread(id), name, .is_running = TRUE}},
      excess);
}

void sts_examine_spans(StsLedger *ledger) {
  g_autoptr(StsResultTable) table = sts_span_stats_new(ledger->selection, ledger->budget.context, NULL);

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
          ledger->program->has_thread[sts_element_thread(ledger->capture, span->element)])
        book_span(ledger, span, stats->name, executed_excess);
    }
  }
}
