#include "sts-ledger.h"

#include "sts-order.h"

enum { MAX_CUTS = 1 << 22 };

typedef struct StsWatch {
  StsIntervalCursor cursor; /* into the watched time; zeroed until it is used */
  guint32 last_claim;       /* plus one */
} Watch;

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

/* What each part has of its own. */
static void open_books(StsLedger *self) {
  self->chain = sts_chain_new(self->capture, &self->budget);
  self->accounts = g_array_new(FALSE, FALSE, sizeof(StsAccount));
  self->cuts = g_array_new(FALSE, FALSE, sizeof(StsCut));
  self->chains = sts_chain_tally_new_brief(self->capture);
  self->claims = g_array_new(FALSE, FALSE, sizeof(StsClaim));
  self->watches = NULL;
  self->numbers = self->crowded_cores = self->crowded_threads = (StsIdMap){0};
  self->examined_readiness = 0;
}

static void close_books(StsLedger *self) {
  sts_chain_free(self->chain);
  g_array_unref(self->accounts);
  g_array_unref(self->claims);
  g_free(self->watches);
  g_clear_pointer(&self->cuts, g_array_unref);
  sts_chain_tally_free(self->chains);
  sts_id_map_clear(&self->numbers);
  sts_id_map_clear(&self->crowded_cores);
  sts_id_map_clear(&self->crowded_threads);
}

void sts_ledger_init(StsLedger *self, StsSelection *selection, const StsProgram *program,
                     StsQueryContext *context) {
  const StsCapture *capture = selection->capture;

  *self = (StsLedger){selection,
                      capture,
                      program,
                      sts_step_budget_begin(context, capture->counts.events),
                      .activity = sts_activity_new(capture, selection->range),
                      sts_selection_list_time(selection, program->has_thread, context),
                      .operation_costs = g_new0(StsTime *, capture->threads->len),
                      .runnable_by_process = g_new0(StsTime, capture->processes->len + 1)};
  open_books(self);
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    if (!program->has_thread[id])
      continue;
    self->longest_thread = MAX(self->longest_thread, sts_selection_measure_thread(selection, id));
    self->operation_costs[id] =
        g_new0(StsTime, sts_capture_thread(capture, id)->file_operations.table.n_rows);
  }
}

void sts_ledger_clear(StsLedger *self) {
  close_books(self);
  sts_activity_free(self->activity);
  sts_thread_time_unref(self->time);
  for (StsThreadId id = 0; id < self->capture->threads->len; id++)
    g_free(self->operation_costs[id]);
  g_free(self->operation_costs);
  g_free(self->runnable_by_process);
}

typedef struct {
  StsActivity *activity;
  StsLinkTest is_followed;
  StsChainFunc func;
  gpointer data;
} Walk;

static gboolean follows(const StsLink *link, gpointer data) {
  const Walk *walk = data;

  return walk->is_followed(link, walk->data);
}

static void split(const StsChainEnd *end, gpointer data) {
  const Walk *walk = data;

  sts_activity_split(walk->activity, end, walk->func, walk->data);
}

void sts_ledger_walk_some(StsLedger *self, StsThreadId thread, StsRange range, StsLinkTest is_followed,
                          StsChainFunc func, gpointer data) {
  range = sts_range_intersect(range, sts_capture_thread(self->capture, thread)->lifetime);
  if (sts_range_length(range) > 0)
    sts_chain_walk_some(self->chain, thread, range, is_followed ? follows : NULL, split,
                        &(Walk){self->activity, is_followed, func, data});
}

void sts_ledger_walk(StsLedger *self, StsThreadId thread, StsRange range, StsChainFunc func, gpointer data) {
  sts_ledger_walk_some(self, thread, range, NULL, func, data);
}

static void keep_cut(StsLedger *self, StsCut cut) {
  StsCut *last = self->cuts->len > 0 ? &g_array_index(self->cuts, StsCut, self->cuts->len - 1) : NULL;

  if (last && last->finding == cut.finding && last->kind == cut.kind &&
      sts_element_equal(last->element, cut.element) && sts_element_equal(last->victim, cut.victim))
    last->time += cut.time;
  else if (self->cuts->len < MAX_CUTS)
    g_array_append_val(self->cuts, cut);
  else
    g_clear_pointer(&self->cuts, g_array_unref);
}

/* Whether @instance goes on with @latest: as a retry, as a spin after a preemption, or as the sleep after
 * one. */
static gboolean continues(const StsCapture *capture, StsElement latest, StsElement instance,
                          gboolean is_ready) {
  if (sts_element_equal(latest, instance))
    return TRUE;
  /* Each try waits for a core anew. */
  if (is_ready)
    return FALSE;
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
  StsFindingKind kind = account->finding.kind;
  gboolean is_ready =
      instance.kind == STS_ELEMENT_STALL &&
      (kind == STS_FINDING_CORES_TAKEN || kind == STS_FINDING_TOO_MANY_THREADS || kind == STS_FINDING_QUOTA);

  if (!continues(self->capture, account->latest, instance, is_ready)) {
    account->latest_cost = 0;
    account->latest_start = instance;
  }
  account->latest = instance;
  if (instance.kind != STS_ELEMENT_FILE_OPERATION)
    return &account->latest_cost;
  /* Only the part that has the operation comes here. */
  return &self->operation_costs[instance.owner][instance.row];
}

static inline void note_claim(StsLedger *self, StsThreadId thread, StsRange range, guint32 account) {
  Watch *watch = &self->watches[thread];

  if (G_UNLIKELY(!watch->cursor.set))
    watch->cursor = sts_interval_cursor(self->watched, thread);
  if (!sts_interval_cursor_meets(&watch->cursor, range))
    return;
  StsClaim *last = watch->last_claim - 1 < self->claims->len
                       ? &g_array_index(self->claims, StsClaim, watch->last_claim - 1)
                       : NULL;
  if (last && last->thread == thread && last->account == account && last->range.end == range.start) {
    last->range.end = range.end;
  } else if (self->claims->len < MAX_CUTS) {
    g_array_append_vals(self->claims, &(StsClaim){range, thread, account}, 1);
    watch->last_claim = self->claims->len;
  }
}

static void note_claims(StsLedger *self, const StsChainEnd *end, guint32 account) {
  const guint32 *first = self->watched->first;
  guint n_waits = sts_chain_count_waits(self->chain);

  if (!self->watches)
    self->watches = g_new0(Watch, self->capture->threads->len);
  for (guint i = 0; i <= n_waits; i++) {
    StsThreadId thread = (i < n_waits ? sts_chain_get_wait(self->chain, i) : &end->link)->element.owner;
    if (first[thread] < first[thread + 1])
      note_claim(self, thread, end->range, account);
  }
}

static inline guint32 find_account(StsLedger *self, guint64 key, StsFindingKind kind) {
  guint32 number = sts_id_map_number(&self->numbers, key);

  if (number == self->accounts->len)
    g_array_append_vals(self->accounts, &(StsAccount){{kind}, key}, 1);
  return number;
}

static inline gboolean are_of_one_thread(const StsCapture *capture, StsElement a, StsElement b) {
  if (a.kind == STS_ELEMENT_STALL && b.kind == STS_ELEMENT_STALL)
    return a.owner == b.owner;
  return sts_element_thread(capture, a) == sts_element_thread(capture, b);
}

void sts_ledger_book(StsLedger *self, const StsLoss *loss, const StsChainEnd *end, StsTime cost) {
  G_STATIC_ASSERT(STS_N_FINDING_KINDS <= 32);
  if (cost <= 0)
    return;
  guint32 number = find_account(self, sts_hash_mix(loss->group) / 32 * 32 + loss->kind, loss->kind);
  StsAccount *account = &g_array_index(self->accounts, StsAccount, number);
  StsFinding *finding = &account->finding;
  StsTime *instance_cost = find_cost_so_far(self, account, loss->instance);

  finding->is_sum = finding->is_sum ||
                    (finding->count > 0 && !are_of_one_thread(self->capture, loss->instance, finding->worst));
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
  part.range.end = part.range.start + (loss->longest > 0 ? loss->longest : cost);
  sts_chain_tally_add_several(self->chains, 2 * number + loss->is_aside, self->chain, &part, cost);
  if (self->cuts && loss->cut.kind != STS_CUT_NOTHING)
    keep_cut(self, (StsCut){loss->cut.kind, loss->cut.element, account->latest_start, number, cost});
}

StsLedger *sts_ledger_new_part(const StsLedger *whole, gboolean keeps_cuts) {
  StsLedger *self = g_memdup2(whole, sizeof *whole);

  open_books(self);
  self->budget.n_allowed -= MIN(self->budget.n_spent, self->budget.n_allowed);
  self->budget.n_spent = self->budget.next_check = 0;
  if (!keeps_cuts)
    g_clear_pointer(&self->cuts, g_array_unref);
  return self;
}

static guint32 take_account(StsLedger *self, const StsAccount *theirs) {
  guint32 number = find_account(self, theirs->key, theirs->finding.kind);
  StsAccount *account = &g_array_index(self->accounts, StsAccount, number);
  const StsFinding earlier = account->finding, *later = &theirs->finding;
  StsFinding *finding = &account->finding;

  *finding = later->worst_cost > earlier.worst_cost ? *later : earlier;
  finding->is_sum = earlier.is_sum || later->is_sum ||
                    (earlier.count > 0 && !are_of_one_thread(self->capture, earlier.worst, later->worst));
  finding->count = earlier.count + later->count;
  finding->cost = sts_add_saturating(earlier.cost, later->cost);
  finding->executed = sts_add_saturating(earlier.executed, later->executed);
  account->rank += theirs->rank;
  account->has_late_frame |= theirs->has_late_frame;
  account->latest = theirs->latest;
  account->latest_cost = theirs->latest_cost;
  account->latest_start = theirs->latest_start;
  return number;
}

static void take_cuts_and_claims(StsLedger *self, const StsLedger *part, const guint32 *numbers) {
  if (!part->cuts || (self->cuts && self->cuts->len + part->cuts->len > MAX_CUTS))
    g_clear_pointer(&self->cuts, g_array_unref);
  for (guint i = 0; self->cuts && i < part->cuts->len; i++)
    g_array_index(part->cuts, StsCut, i).finding = numbers[g_array_index(part->cuts, StsCut, i).finding];
  if (self->cuts)
    g_array_append_vals(self->cuts, part->cuts->data, part->cuts->len);

  guint n_claims = MIN(part->claims->len, MAX_CUTS - self->claims->len);
  for (guint i = 0; i < n_claims; i++)
    g_array_index(part->claims, StsClaim, i).account =
        numbers[g_array_index(part->claims, StsClaim, i).account];
  g_array_append_vals(self->claims, part->claims->data, n_claims);
}

static void unite(StsIdMap *set, const StsIdMap *more) {
  for (gsize i = 0; i < more->n_slots; i++)
    if (more->slots[i].used)
      sts_id_map_number(set, more->slots[i].key);
}

void sts_ledger_take_part(StsLedger *self, StsLedger *part) {
  g_autofree guint32 *numbers = g_new0(guint32, part->accounts->len + 1);
  g_autofree guint32 *groups = g_new(guint32, 2 * (gsize)part->accounts->len);

  for (gsize i = 0; i < part->accounts->len; i++) {
    numbers[i] = take_account(self, &g_array_index(part->accounts, StsAccount, i));
    groups[2 * i] = 2 * numbers[i];
    groups[2 * i + 1] = 2 * numbers[i] + 1;
  }
  sts_chain_tally_merge(self->chains, part->chains, groups);
  take_cuts_and_claims(self, part, numbers);
  unite(&self->crowded_cores, &part->crowded_cores);
  unite(&self->crowded_threads, &part->crowded_threads);
  self->examined_readiness = sts_add_saturating(self->examined_readiness, part->examined_readiness);
  self->budget.n_spent += part->budget.n_spent;
  sts_step_budget_check(&self->budget);
  close_books(part);
  g_free(part);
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
