/* Three walks. The first finds the waits on the critical path. The second finds the waits that a victim waits
 * for in its turn, so that a client, a proxy and a slow server lose their time once. The third books the
 * rest.
 */
#include "sts-wait-losses.h"

#include "sts-chain-rows.h"
#include "sts-held-waits.h"
#include "sts-ledger-map.h"
#include "sts-wait-verdict.h"

typedef struct {
  StsLedger *ledger;
  StsWaitJudge *judge;
  GArray *stretches;       /* StsClaim, of no account */
  guint32 *last_stretches; /* for each thread, its latest in that array plus one */
  StsThreadTime *critical, *covered;
  StsAnswers *answers;
  guint32 *scout_hints;
  const GArray *waits, *starts; /* StsHeldWait, and the first of each part */
  const guint8 *overlaps;       /* for each of them */
  StsTime timed;                /* of the root's life, by wrappers alone */
  gboolean keeps_whole_path;
} Search;

static void add_stretch(Search *self, StsThreadId thread, StsRange range) {
  guint32 last = self->last_stretches[thread];

  if (last > 0 && g_array_index(self->stretches, StsClaim, last - 1).range.end == range.start) {
    g_array_index(self->stretches, StsClaim, last - 1).range.end = range.end;
    return;
  }
  g_array_append_vals(self->stretches, &(StsClaim){range, thread}, 1);
  self->last_stretches[thread] = self->stretches->len;
}

static StsThreadTime *take_stretches(Search *self) {
  const StsCapture *capture = self->ledger->capture;
  StsThreadTime *time = sts_claims_unite(capture, self->stretches);

  memset(self->last_stretches, 0, capture->threads->len * sizeof *self->last_stretches);
  g_array_set_size(self->stretches, 0);
  return time;
}

/* Joins and waits for children only pass the path on, so the first other wait is the one that counts. Where
 * there is none, it is the first of them. */
static void on_critical_end(const StsChainEnd *end, gpointer data) {
  Search *self = data;
  const StsChain *chain = self->ledger->chain;
  guint n_waits = sts_chain_count_waits(chain), i = 0;
  gboolean is_own_wait = end->link.element.kind == STS_ELEMENT_STALL && end->kind != STS_CAUSE_PREEMPTION;

  while (i < n_waits && sts_wait_passes_on(sts_chain_get_wait(chain, i)->wait.kind))
    i++;
  sts_step_budget_spend(&self->ledger->budget, i);
  if (self->keeps_whole_path) {
    for (guint j = 0; j < MIN(i + 1, n_waits); j++)
      add_stretch(self, sts_chain_get_wait(chain, j)->element.owner, end->range);
    if (i == n_waits && is_own_wait)
      add_stretch(self, end->link.element.owner, end->range);
    return;
  }
  const StsLink *link = n_waits > 0   ? sts_chain_get_wait(chain, i < n_waits ? i : 0)
                        : is_own_wait ? &end->link
                                      : NULL;
  if (link)
    add_stretch(self, link->element.owner, end->range);
}

static void on_root_end(const StsChainEnd *end, gpointer data) {
  Search *self = data;
  const StsProgram *program = self->ledger->program;
  guint n_waits = sts_chain_count_waits(self->ledger->chain), i = 0;

  while (i < n_waits && sts_thread_is_of_wrapper(program->capture,
                                                 sts_chain_get_wait(self->ledger->chain, i)->element.owner))
    i++;
  sts_step_budget_spend(&self->ledger->budget, i);
  if (i == n_waits && (end->kind == STS_CAUSE_TIMER || end->kind == STS_CAUSE_INTERRUPT) &&
      sts_thread_is_of_wrapper(program->capture, end->link.element.owner))
    self->timed += sts_range_length(end->range);
}

/* A program does not run to its end if a wrapper's timer sets how long it lives. */
static gboolean runs_to_end(Search *self) {
  enum { MAX_TIMED_PERCENT = 75 };
  StsThreadId root = self->ledger->program->root;

  if (!sts_is_thread(root))
    return FALSE;
  StsRange life = sts_capture_thread(self->ledger->capture, root)->lifetime;
  if (sts_thread_is_of_wrapper(self->ledger->capture, root))
    sts_chain_walk(self->ledger->chain, root, life, on_root_end, self);
  return self->timed <= sts_range_length(life) / 100 * MAX_TIMED_PERCENT;
}

/* A wrapper changes no answer, so what it starts has a critical path of its own. */
static StsThreadTime *find_critical_waits(Search *self) {
  const StsProgram *program = self->ledger->program;
  const StsCapture *capture = program->capture;
  g_autofree guint8 *is_outermost = g_new0(guint8, capture->threads->len + 1);

  self->ledger->runs_to_end = runs_to_end(self);
  for (StsThreadId id = 0; self->ledger->runs_to_end && id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    StsThreadId creator = thread->creator;

    is_outermost[id] = id == program->root ||
                       (sts_is_thread(creator) && is_outermost[creator] &&
                        sts_thread_is_of_wrapper(program->capture, creator) && thread->kind == STS_KIND_MAIN);
    if (is_outermost[id] && sts_thread_has_ended(thread) && !sts_thread_is_of_wrapper(program->capture, id))
      sts_chain_walk(self->ledger->chain, id,
                     sts_range_intersect(thread->lifetime, self->ledger->selection->range), on_critical_end,
                     self);
  }
  return take_stretches(self);
}

StsThreadTime *sts_find_critical_waits(StsLedger *ledger) {
  g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(StsClaim));
  g_autofree guint32 *last_stretches = g_new0(guint32, ledger->capture->threads->len + 1);

  return find_critical_waits(&(Search){ledger, NULL, stretches, last_stretches, .keeps_whole_path = TRUE});
}

/* To cover any other time than that of a held wait changes nothing, and to judge a chain costs more. */
static gboolean may_cover(const Search *self, const StsChainEnd *end) {
  const StsChain *chain = self->ledger->chain;
  guint n_waits = sts_chain_count_waits(chain);

  sts_step_budget_spend(&self->ledger->budget, n_waits);
  for (guint i = 1; i < n_waits; i++)
    if (sts_held_waits_may_have(self->ledger, self->critical, sts_chain_get_wait(chain, i)))
      return TRUE;
  return n_waits > 0 && end->kind != STS_CAUSE_PREEMPTION &&
         sts_held_waits_may_have(self->ledger, self->critical, &end->link);
}

static void on_covering_end(const StsChainEnd *end, gpointer data) {
  Search *self = data;
  const StsChain *chain = self->ledger->chain;
  guint n_waits = sts_chain_count_waits(chain);
  StsWaitVerdict verdict;

  if (end->kind == STS_CAUSE_DEADLOCK || !may_cover(self, end) ||
      !sts_wait_judge_decide(self->judge, end, &verdict))
    return;
  for (guint i = 1; i <= n_waits; i++) {
    const StsLink *link = i < n_waits ? sts_chain_get_wait(chain, i) : &end->link;
    /* Each who queues for a lock, or is paused, loses time of their own. */
    gboolean is_own_loss = i > verdict.principal &&
                           (sts_wait_kind_is_lock(link->wait.kind) || link->wait.kind == STS_WAIT_COLLECTOR);
    if (!is_own_loss && sts_held_waits_may_have(self->ledger, self->critical, link))
      add_stretch(self, link->element.owner, end->range);
  }
}

static void on_losing_end(const StsChainEnd *end, gpointer data) {
  Search *self = data;
  StsWaitVerdict verdict;

  if (!sts_wait_judge_decide(self->judge, end, &verdict))
    return;
  StsLoss inversion = verdict.loss;
  inversion.kind = STS_FINDING_INVERSION;
  inversion.cut = (StsCut){STS_CUT_READINESS, end->link.element};
  sts_ledger_book(self->ledger, &inversion, end, verdict.inverted);
  sts_ledger_book(self->ledger, &verdict.loss, end, sts_range_length(end->range) - verdict.inverted);
}

static void book_wait(Search *self, StsThreadId id, StsRange range) {
  StsIntervalCursor cursor = sts_interval_cursor(self->covered, id);

  for (sts_interval_cursor_seek(&cursor, range.start);
       cursor.row < cursor.end && self->covered->start[cursor.row] < range.end; cursor.row++) {
    sts_ledger_walk(self->ledger, id, (StsRange){range.start, self->covered->start[cursor.row]},
                    on_losing_end, self);
    range.start = self->covered->end[cursor.row];
  }
  sts_ledger_walk(self->ledger, id, range, on_losing_end, self);
}

static void visit_waits(Search *self, const StsHeldWait *const *waits, guint n_waits) {
  StsScout scouts[STS_MAX_SCOUTS] = {0};

  for (guint i = 0; i < n_waits; i++)
    scouts[i] = (StsScout){waits[i]->thread, waits[i]->range.start};
  sts_scout_chains(self->ledger->capture, scouts, n_waits, self->scout_hints);
  for (guint i = 0; i < n_waits; i++) {
    if (self->covered)
      book_wait(self, waits[i]->thread, waits[i]->range);
    else
      sts_chain_walk(self->ledger->chain, waits[i]->thread, waits[i]->range, on_covering_end, self);
  }
}

/* Returns the stretches that it has found. */
static gpointer visit_parts(StsLedger *ledger, guint32 first, guint32 end, gconstpointer data) {
  const Search *whole = data;
  g_autoptr(StsWaitJudge) judge = sts_wait_judge_new(ledger, whole->answers);
  g_autofree guint32 *last_stretches = g_new0(guint32, ledger->capture->threads->len + 1);
  Search self = {ledger,         judge,           g_array_new(FALSE, FALSE, sizeof(StsClaim)),
                 last_stretches, whole->critical, whole->covered};
  g_autofree guint32 *hints = self.scout_hints = g_new0(guint32, ledger->capture->threads->len);
  const StsHeldWait *waits[STS_MAX_SCOUTS];
  guint n_waits = 0;

  for (guint32 i = g_array_index(whole->starts, guint32, first);
       i < g_array_index(whole->starts, guint32, end) && sts_step_budget_spend(&ledger->budget, 0); i++) {
    /* A wait can cover only what goes on meanwhile. */
    if (self.covered || whole->overlaps[i])
      waits[n_waits++] = &g_array_index(whole->waits, StsHeldWait, i);
    if (n_waits == STS_MAX_SCOUTS) {
      visit_waits(&self, waits, n_waits);
      n_waits = 0;
    }
  }
  visit_waits(&self, waits, n_waits);
  return self.stretches;
}

static void add_stretches(gpointer result, gpointer data) {
  g_autoptr(GArray) stretches = result;

  g_array_append_vals(((Search *)data)->stretches, stretches->data, stretches->len);
}

void sts_examine_waits(StsLedger *ledger) {
  g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(StsClaim));
  g_autofree guint32 *last_stretches = g_new0(guint32, ledger->capture->threads->len + 1);
  guint64 n_events = sts_selection_estimate_events(ledger->selection);
  Search self = {ledger, NULL, stretches, last_stretches, .answers = sts_answers_new(ledger->capture)};

  self.critical = find_critical_waits(&self);
  g_autoptr(GArray) waits = sts_held_waits_list(ledger, self.critical);
  g_autoptr(GArray) starts = sts_held_waits_cut(ledger->capture, waits);
  g_autofree guint8 *overlaps = sts_held_waits_mark_overlaps(waits, ledger->selection->range);
  self.waits = waits;
  self.starts = starts;
  self.overlaps = overlaps;
  sts_ledger_map(ledger, starts->len - 1, n_events,
                 (StsBookkeeping){visit_parts, add_stretches, &self, 0.08});
  self.covered = take_stretches(&self);
  sts_ledger_map(ledger, starts->len - 1, n_events, (StsBookkeeping){visit_parts, add_stretches, &self, 0.4});
  sts_thread_time_unref(self.critical);
  sts_thread_time_unref(self.covered);
  sts_answers_free(self.answers);
}
