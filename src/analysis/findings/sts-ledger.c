#include "sts-ledger.h"

#include "sts-order.h"

enum { MAX_CUTS = 1 << 22 };

static int compare_claims(gconstpointer left, gconstpointer right) {
  const StsClaim *a = left, *b = right;

  return a->thread != b->thread ? (a->thread > b->thread) - (a->thread < b->thread)
                                : (a->range.start > b->range.start) - (a->range.start < b->range.start);
}

StsThreadTime *sts_claims_unite(const StsCapture *capture, GArray *claims) {
  StsThreadTime *time = sts_thread_time_new(capture->threads->len);
  guint next = 0;

  g_array_sort(claims, compare_claims);
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    for (; next < claims->len && g_array_index(claims, StsClaim, next).thread == id; next++)
      sts_thread_time_add(time, g_array_index(claims, StsClaim, next).range);
    sts_thread_time_finish_thread(time);
  }
  return time;
}

void sts_ledger_init(StsLedger *self, StsSelection *selection, const StsProgram *program,
                     StsQueryContext *context) {
  const StsCapture *capture = selection->capture;

  *self = (StsLedger){selection,
                      capture,
                      program,
                      sts_step_budget_begin(context, capture->counts.events),
                      sts_chain_new(capture, &self->budget),
                      sts_activity_new(capture, selection->range),
                      g_array_new(FALSE, FALSE, sizeof(StsAccount)),
                      g_array_new(FALSE, FALSE, sizeof(StsCut)),
                      sts_chain_tally_new(capture)};
  self->claims = g_array_new(FALSE, FALSE, sizeof(StsClaim));
  self->operation_costs = g_array_new(FALSE, TRUE, sizeof(StsTime));
  self->runnable_by_process = g_new0(StsTime, capture->processes->len + 1);
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (program->has_thread[id])
      self->longest_thread = MAX(self->longest_thread, sts_selection_measure_thread(selection, id));
}

void sts_ledger_clear(StsLedger *self) {
  g_free(self->runnable_by_process);
  sts_chain_free(self->chain);
  sts_activity_free(self->activity);
  g_array_unref(self->accounts);
  g_array_unref(self->claims);
  g_clear_pointer(&self->cuts, g_array_unref);
  sts_chain_tally_free(self->chains);
  sts_id_map_clear(&self->numbers);
  sts_id_map_clear(&self->operation_numbers);
  g_array_unref(self->operation_costs);
  sts_id_map_clear(&self->crowded_cores);
  sts_id_map_clear(&self->crowded_threads);
}

typedef struct {
  StsActivity *activity;
  StsChainFunc func;
  gpointer data;
} Walk;

static void split(const StsChainEnd *end, gpointer data) {
  const Walk *walk = data;

  sts_activity_split(walk->activity, end, walk->func, walk->data);
}

void sts_ledger_walk(StsLedger *self, StsThreadId thread, StsRange range, StsChainFunc func, gpointer data) {
  range = sts_range_intersect(range, sts_capture_thread(self->capture, thread)->lifetime);
  if (sts_range_length(range) > 0)
    sts_chain_walk(self->chain, thread, range, split, &(Walk){self->activity, func, data});
}

static void keep_cut(StsLedger *self, StsCut cut) {
  StsCut *last =
      self->cuts && self->cuts->len > 0 ? &g_array_index(self->cuts, StsCut, self->cuts->len - 1) : NULL;

  if (last && last->finding == cut.finding && last->kind == cut.kind &&
      sts_element_equal(last->element, cut.element) && sts_element_equal(last->victim, cut.victim))
    last->time += cut.time;
  else if (self->cuts && self->cuts->len < MAX_CUTS)
    g_array_append_val(self->cuts, cut);
  else
    g_clear_pointer(&self->cuts, g_array_unref);
}

/* Whether @instance goes on with @latest: as a retry, as a spin after a preemption, or as the sleep after
 * one. */
static gboolean continues(const StsCapture *capture, StsElement latest, StsElement instance) {
  if (sts_element_equal(latest, instance))
    return TRUE;
  if (instance.kind == STS_ELEMENT_RUN && latest.kind == STS_ELEMENT_RUN && latest.owner == instance.owner)
    return latest.row + 1 == instance.row &&
           sts_capture_thread(capture, latest.owner)->runs.state[latest.row] == STS_STATE_RUNNABLE;
  if (instance.kind != STS_ELEMENT_STALL || latest.owner != instance.owner)
    return FALSE;
  return latest.kind == STS_ELEMENT_RUN
             ? latest.row == instance.row
             : latest.kind == STS_ELEMENT_STALL &&
                   sts_runs_have_wait_flag(&sts_capture_thread(capture, instance.owner)->runs, instance.row,
                                           STS_WAIT_RETRY);
}

/* What @instance has cost before. A file operation's execution and its waits are booked far apart. */
static StsTime *find_cost_so_far(StsLedger *self, StsAccount *account, StsElement instance) {
  if (!continues(self->capture, account->latest, instance)) {
    account->latest_cost = 0;
    account->latest_start = instance;
  }
  account->latest = instance;
  if (instance.kind != STS_ELEMENT_FILE_OPERATION)
    return &account->latest_cost;
  guint32 place = sts_id_map_number(&self->operation_numbers, sts_id_pair(instance.owner, instance.row));
  g_array_set_size(self->operation_costs, self->operation_numbers.n_used);
  return &g_array_index(self->operation_costs, StsTime, place);
}

static void note_claims(StsLedger *self, const StsChainEnd *end, guint32 account) {
  guint n_waits = sts_chain_count_waits(self->chain);

  for (guint i = 0; i <= n_waits && self->claims->len < MAX_CUTS; i++) {
    StsThreadId thread = (i < n_waits ? sts_chain_get_wait(self->chain, i) : &end->link)->element.owner;
    StsIntervalCursor cursor = sts_interval_cursor(self->watched, thread);
    if (sts_interval_cursor_meets(&cursor, end->range))
      g_array_append_vals(self->claims, &(StsClaim){end->range, thread, account}, 1);
  }
}

void sts_ledger_book(StsLedger *self, const StsLoss *loss, const StsChainEnd *end, StsTime cost) {
  if (cost <= 0)
    return;
  guint32 number = sts_id_map_number(&self->numbers, sts_hash_mix(loss->group) / 32 * 32 + loss->kind);
  G_STATIC_ASSERT(STS_N_FINDING_KINDS <= 32);

  if (number == self->accounts->len)
    g_array_append_vals(self->accounts, &(StsAccount){{loss->kind}}, 1);
  StsAccount *account = &g_array_index(self->accounts, StsAccount, number);
  StsFinding *finding = &account->finding;
  StsTime *instance_cost = find_cost_so_far(self, account, loss->instance);

  finding->is_sum |= finding->count > 0 && sts_element_thread(self->capture, loss->instance) !=
                                               sts_element_thread(self->capture, finding->worst);
  finding->count += *instance_cost == 0;
  *instance_cost = sts_add_saturating(*instance_cost, cost);
  if (self->watched)
    note_claims(self, end, number);
  account->has_late_frame |= loss->is_late_frame;
  account->rank += (double)cost * loss->weight;
  finding->cost = sts_add_saturating(finding->cost, cost);
  if (loss->is_aside && loss->instance.kind == STS_ELEMENT_FILE_OPERATION && end->link.is_running)
    finding->executed = sts_add_saturating(finding->executed, cost);
  if (*instance_cost > finding->worst_cost) {
    finding->worst = loss->instance;
    finding->worst_cost = *instance_cost;
    finding->other = loss->other;
    finding->name = loss->name;
    finding->n_threads = loss->n_threads;
  }

  StsChainEnd part = *end;
  part.range.end = part.range.start + cost;
  sts_chain_tally_add(self->chains, 2 * number + loss->is_aside, self->chain, &part);
  keep_cut(self, (StsCut){loss->cut.kind, loss->cut.element, account->latest_start, cost, number});
}

StsLinks *sts_ledger_get_chain(const StsLedger *self, guint32 number) {
  enum { MAX_RATIO = 4 };
  g_autofree StsLinks *chain = sts_chain_tally_get_costliest(self->chains, 2 * number);
  g_autofree StsLinks *aside = sts_chain_tally_get_costliest(self->chains, 2 * number + 1);
  gboolean is_pause = g_array_index(self->accounts, StsAccount, number).finding.kind == STS_FINDING_COLLECTOR;

  /* Where a collection stops hardly anyone else, it is the story of who needed it. */
  if (!chain || (aside && is_pause && aside->time / MAX_RATIO > chain->time))
    return g_steal_pointer(&aside);
  return g_steal_pointer(&chain);
}
