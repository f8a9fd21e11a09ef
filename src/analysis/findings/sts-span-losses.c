#include "sts-span-losses.h"

#include "sts-hitches.h"
#include "sts-ledger-map.h"
#include "sts-task-stats.h"

enum { EXECUTION_PERCENT = 80 }; /* of the excess, in a span that mostly executes */

/* A frame that takes this much more than the others comes a whole refresh late, even at 120 Hz. */
#define LATE_FRAME (STS_SECOND / 120)

/* What an earlier round has is no loss in a later one: a task within a span, or one that another waits for.
 */
typedef enum { ROUND_OF_SPANS, ROUND_OF_WAITING_TASKS, ROUND_OF_WORKING_TASKS } Round;

typedef struct {
  const StsSpanStats *stats;
  const StsSpanInstance *instance;
  StsThreadId thread;
  StsRange range;
  Round round;
  gboolean is_freeze;
} SlowSpan;

struct _StsSlowSpans {
  StsLedger *ledger;
  StsResultTable *table, *loops;
  GArray *spans;
  StsThreadTime *time, *claimed; /* of the slow spans; and what of that listed findings have */
  Round round;                   /* that is being booked */
};

/* A span's execution, or its stalled time. */
typedef struct {
  StsTime excess, claimed, free;
  StsTime seen, booked;
} Part;

typedef struct {
  StsLedger *ledger;
  StsIntervalCursor claimed;
  const SlowSpan *span;
  StsLoss loss;
  Part parts[2];   /* by is_stalled */
  StsTime excused; /* what can be no loss */
} Booking;

static void add_span(StsSlowSpans *self, const StsSpanStats *stats, const StsSpanInstance *instance,
                     Round round, gboolean is_freeze) {
  const StsLedger *ledger = self->ledger;
  SlowSpan span = {
      stats,
      instance,
      sts_element_thread(ledger->capture, instance->element),
      sts_range_intersect(sts_element_range(ledger->capture, instance->element), ledger->selection->range),
      round,
      is_freeze};

  if (ledger->program->has_thread[span.thread])
    g_array_append_val(self->spans, span);
}

static void add_slow_spans(StsSlowSpans *self, const StsSpanStats *stats) {
  for (guint i = 0; (stats->is_frame || !stats->lacks_split) && i < stats->instances->len; i++)
    if (sts_span_stats_is_slow(stats, &g_array_index(stats->instances, StsSpanInstance, i)))
      add_span(self, stats, &g_array_index(stats->instances, StsSpanInstance, i), ROUND_OF_SPANS, FALSE);
}

static void add_hitches(StsSlowSpans *self, const StsSpanStats *loop) {
  StsTime least = sts_loop_find_least_hitch(self->ledger->capture, loop);

  for (guint i = 0; i < loop->instances->len; i++) {
    const StsSpanInstance *task = &g_array_index(loop->instances, StsSpanInstance, i);
    gboolean is_freeze = sts_task_is_freeze(self->ledger->capture, task->element);
    gboolean waits = task->measures[STS_MEASURE_STALLED] > task->measures[STS_MEASURE_EXECUTION];

    if (is_freeze || (task->measures[STS_MEASURE_DURATION] >= least &&
                      !sts_task_draws_frames(self->ledger->capture, task->element)))
      add_span(self, loop, task, waits ? ROUND_OF_WAITING_TASKS : ROUND_OF_WORKING_TASKS, is_freeze);
  }
}

StsSlowSpans *sts_slow_spans_find(StsLedger *ledger) {
  g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(StsClaim));
  StsSlowSpans *self = g_new(StsSlowSpans, 1);

  *self = (StsSlowSpans){ledger, sts_span_stats_new(ledger->selection, ledger->budget.context, NULL),
                         sts_loop_stats_new(ledger->selection, ledger->budget.context, NULL),
                         g_array_new(FALSE, FALSE, sizeof(SlowSpan))};
  for (guint32 row = 0; self->table && row < self->table->n_rows; row++)
    add_slow_spans(self, sts_span_stats_get(self->table, row));
  for (guint32 row = 0; self->loops && row < self->loops->n_rows; row++)
    add_hitches(self, sts_span_stats_get(self->loops, row));
  for (guint i = 0; i < self->spans->len; i++) {
    const SlowSpan *span = &g_array_index(self->spans, SlowSpan, i);
    g_array_append_vals(ranges, &(StsClaim){span->range, span->thread}, 1);
  }
  if (ranges->len > 0)
    ledger->watched = self->time = sts_claims_unite(ledger->capture, ranges);
  return self;
}

void sts_slow_spans_free(StsSlowSpans *self) {
  self->ledger->watched = NULL;
  g_clear_pointer(&self->table, sts_result_table_unref);
  g_clear_pointer(&self->loops, sts_result_table_unref);
  g_clear_pointer(&self->time, sts_thread_time_unref);
  g_clear_pointer(&self->claimed, sts_thread_time_unref);
  g_array_unref(self->spans);
  g_free(self);
}

static const StsLink *get_own_link(const Booking *booking, const StsChainEnd *end) {
  const StsChain *chain = booking->ledger->chain;

  return sts_chain_count_waits(chain) > 0 ? sts_chain_get_wait(chain, 0) : &end->link;
}

/* Any task can be kept from a core by chance, and the children of a build tool vary by nature. */
static gboolean is_excused(const StsRuns *runs, const StsChainEnd *end, const StsLink *link) {
  return end->kind == STS_CAUSE_PREEMPTION ||
         (link->wait.kind == STS_WAIT_CHILD &&
          !sts_runs_have_wait_flag(runs, link->element.row, STS_WAIT_ASKS));
}

/* A span can be round a wait for work, which is long when there is none. A frame or a task cannot. */
static gboolean can_be_loss(const Booking *booking, const StsChainEnd *end, const StsLink *link) {
  const StsRuns *runs = &sts_capture_thread(booking->ledger->capture, link->element.owner)->runs;

  if (link->element.kind != STS_ELEMENT_STALL)
    return link->element.kind == STS_ELEMENT_RUN;
  if (booking->span->round != ROUND_OF_SPANS)
    return booking->span->is_freeze || !is_excused(runs, end, link);
  return booking->span->stats->is_frame || sts_runs_are_held_up(runs, link->element.row, link->wait.kind);
}

/* Whether can_be_loss() looks at the chain's end. Else a wait's own link decides, and needs no walk. */
static gboolean end_decides(const StsLink *link, gpointer data) {
  const Booking *booking = data;

  return link->element.kind == STS_ELEMENT_STALL && booking->span->round != ROUND_OF_SPANS &&
         !booking->span->is_freeze;
}

static gboolean may_be_booked(const StsLink *link, gpointer data) {
  const Booking *booking = data;

  return booking->parts[link->element.kind == STS_ELEMENT_STALL].excess > 0 &&
         can_be_loss(booking, &(StsChainEnd){STS_CAUSE_UNKNOWN}, link);
}

static StsTime measure_claimed(Booking *booking, const StsChainEnd *end) {
  return sts_interval_cursor_overlap(&booking->claimed, end->range);
}

static void on_surveyed_end(const StsChainEnd *end, gpointer data) {
  Booking *booking = data;
  const StsLink *link = get_own_link(booking, end);
  Part *part = &booking->parts[link->element.kind == STS_ELEMENT_STALL];
  StsTime claimed = measure_claimed(booking, end);

  part->claimed += claimed;
  booking->excused += can_be_loss(booking, end, link) ? 0 : sts_range_length(end->range) - claimed;
  part->free += can_be_loss(booking, end, link) ? sts_range_length(end->range) - claimed : 0;
}

/* Nothing tells which of a span's time is the excess, so each stretch has its share. */
static void on_booked_end(const StsChainEnd *end, gpointer data) {
  Booking *booking = data;
  StsLedger *ledger = booking->ledger;
  const StsLink *link = get_own_link(booking, end);
  Part *part = &booking->parts[link->element.kind == STS_ELEMENT_STALL];

  if (part->excess == 0 || !can_be_loss(booking, end, link) ||
      !sts_step_budget_spend(&ledger->budget, sts_chain_count_waits(ledger->chain)))
    return;
  part->seen += sts_range_length(end->range) - measure_claimed(booking, end);
  StsTime cost =
      (StsTime)((double)part->seen * (double)part->excess / (double)part->free + 0.5) - part->booked;
  part->booked += cost;
  booking->loss.cut =
      (StsCut){link->element.kind == STS_ELEMENT_RUN ? STS_CUT_WORK : STS_CUT_WAIT, link->element};
  sts_ledger_book(ledger, &booking->loss, end, cost);
}

/* All of a freeze is lost. */
static StsTime measure_excess(const SlowSpan *span, StsMeasure measure) {
  return MAX(span->instance->measures[measure] - (span->is_freeze ? 0 : span->stats->median[measure]), 0);
}

/* Only the thread's own clock tells that it ran. */
static void book_unscheduled(Booking *booking) {
  const SlowSpan *span = booking->span;
  StsLink link = {sts_element_for_thread(span->thread), span->stats->name, .is_running = TRUE};

  booking->loss.cut.kind = STS_CUT_WORK;
  if (booking->loss.kind == STS_FINDING_SLOW_SPANS)
    sts_ledger_book(booking->ledger, &booking->loss, &(StsChainEnd){STS_CAUSE_EXECUTION, span->range, link},
                    booking->parts[FALSE].excess);
}

/* Nothing tells whether the thread ran, but the spans within show where the time went. */
static void book_inner_spans(Booking *booking, StsTime excess) {
  StsLedger *ledger = booking->ledger;
  const SlowSpan *span = booking->span;
  double share = (double)excess / (double)span->instance->measures[STS_MEASURE_DURATION];
  StsChainEnd end = {
      STS_CAUSE_UNKNOWN, span->range, {sts_element_for_thread(span->thread), .core_holder = STS_NO_THREAD}};
  StsTime booked = 0;

  booking->loss.kind = STS_FINDING_DELAYED_SPANS;
  booking->loss.cut.kind = STS_CUT_WORK;
  for (; end.range.start < span->range.end && sts_step_budget_spend(&ledger->budget, 1);
       end.range.start = end.range.end) {
    end.range.end = span->range.end;
    end.link.function =
        sts_activity_find_span(ledger->activity, span->thread, end.range.start, &end.range.end);
    StsTime cost = (StsTime)((double)(end.range.end - span->range.start) * share + 0.5) - booked;
    sts_ledger_book(ledger, &booking->loss, &end, cost);
    booked += cost;
  }
}

static StsLoss make_task_loss(const StsCapture *capture, const SlowSpan *span) {
  StsElement task = span->instance->element;
  StsStringId function = sts_element_items(capture, task)->name[task.row];

  return (StsLoss){span->is_freeze ? STS_FINDING_FREEZE : STS_FINDING_SLOW_TASKS,
                   function,
                   span->is_freeze ? STS_WEIGHT_BEHIND : STS_WEIGHT_ASKED,
                   task,
                   STS_NO_THREAD,
                   function,
                   .is_late_frame = TRUE};
}

static void book_span(StsLedger *ledger, const StsThreadTime *claimed, const SlowSpan *span) {
  StsTime excess = measure_excess(span, STS_MEASURE_DURATION);
  StsTime executed = MIN(measure_excess(span, STS_MEASURE_EXECUTION), excess);
  gboolean executes = (double)executed * 100 >= (double)excess * EXECUTION_PERCENT;
  StsStringId name = span->stats->name;
  Booking booking = {
      ledger,
      sts_interval_cursor(claimed, span->thread),
      span,
      {executes ? STS_FINDING_SLOW_SPANS : STS_FINDING_DELAYED_SPANS, name,
       executes ? STS_WEIGHT_BEHIND : STS_WEIGHT_ASKED, span->instance->element, STS_NO_THREAD, name,
       .is_late_frame = span->stats->is_frame && excess > LATE_FRAME},
      {{executed}, {executes ? 0 : MIN(measure_excess(span, STS_MEASURE_STALLED), excess - executed)}}};
  StsTime unexplained = 0;

  if (span->stats->lacks_split) {
    book_inner_spans(&booking, excess);
    return;
  }
  if (span->round != ROUND_OF_SPANS)
    booking.loss = make_task_loss(ledger->capture, span);
  if (sts_capture_thread(ledger->capture, span->thread)->runs.table.n_rows == 0) {
    book_unscheduled(&booking);
    return;
  }
  sts_chain_walk_some(
      ledger->chain, span->thread,
      sts_range_intersect(span->range, sts_capture_thread(ledger->capture, span->thread)->lifetime),
      end_decides, on_surveyed_end, &booking);
  for (Part *part = booking.parts; part < booking.parts + G_N_ELEMENTS(booking.parts); part++) {
    part->excess = CLAMP(part->excess - part->claimed, 0, part->free);
    unexplained += part->excess;
  }
  if (span->round != ROUND_OF_SPANS)
    excess = MAX(excess - booking.excused, STS_MIN_HITCH);
  /* Other findings tell most of why it was slow. */
  if (unexplained >= MIN(excess, sts_range_length(span->range)) / 2)
    sts_ledger_walk_some(ledger, span->thread, span->range, may_be_booked, on_booked_end, &booking);
}

static gpointer book_spans(StsLedger *ledger, guint32 first, guint32 end, gconstpointer data) {
  const StsSlowSpans *self = data;

  for (guint i = first; i < end && sts_step_budget_check(&ledger->budget); i++)
    if (g_array_index(self->spans, SlowSpan, i).round == self->round)
      book_span(ledger, self->claimed, &g_array_index(self->spans, SlowSpan, i));
  return NULL;
}

static void book_round(StsSlowSpans *self, StsAccountTest is_listed) {
  StsLedger *ledger = self->ledger;
  GArray *claims = ledger->claims;
  guint n_kept = 0;

  for (guint i = 0; i < claims->len; i++) {
    StsClaim claim = g_array_index(claims, StsClaim, i);
    if (is_listed(ledger, &g_array_index(ledger->accounts, StsAccount, claim.account)))
      g_array_index(claims, StsClaim, n_kept++) = claim;
  }
  g_clear_pointer(&self->claimed, sts_thread_time_unref);
  self->claimed = sts_claims_unite(ledger->capture, g_array_set_size(claims, n_kept));
  sts_ledger_map(ledger, self->spans->len, sts_selection_estimate_events(ledger->selection),
                 (StsBookkeeping){book_spans, NULL, self, 0.5});
}

void sts_slow_spans_book(StsSlowSpans *self, StsAccountTest is_listed) {
  guint rounds = 0;

  for (guint i = 0; i < self->spans->len; i++)
    rounds |= 1U << g_array_index(self->spans, SlowSpan, i).round;
  for (self->round = 0; rounds != 0; self->round++, rounds >>= 1) {
    /* Claims are for later rounds. */
    if (rounds == 1)
      self->ledger->watched = NULL;
    if (rounds & 1)
      book_round(self, is_listed);
  }
}
