#include "sts-lost-waits.h"

#include "sts-thread-map.h"
#include "sts-wait-losses.h"

/* A wait that is any shorter is not searched for a cycle: a deadlock lasts. */
#define SHORTEST_DEADLOCK STS_MILLISECOND

typedef struct {
  const StsCapture *capture;
  StsStepBudget budget;
  StsChain *chain;
  StsThreadTime *critical; /* NULL if the program has no critical path */
  StsLostWaitFunc func;
  gpointer data;

  const StsThread *thread;
  guint32 edge;                /* its first that has not ended */
  StsLostWait through_wrapper; /* the piece that is being followed */
} Search;

static StsThreadTime *find_critical_waits(StsSelection *selection, StsQueryContext *context) {
  const StsCapture *capture = selection->capture;
  guint32 target = sts_selection_is_of_program(selection) ? selection->filter->program : capture->target;
  StsThreadId root =
      target == STS_NO_PROCESS ? STS_NO_THREAD : sts_capture_process(capture, target)->main_thread;

  if (!sts_is_thread(root) || !sts_thread_has_ended(sts_capture_thread(capture, root)))
    return NULL;
  g_auto(StsProgram) program = {0};
  g_auto(StsLedger) ledger = {0};
  sts_program_init(&program, capture, target);
  sts_ledger_init(&ledger, selection, &program, context);
  return sts_find_critical_waits(&ledger);
}

static void on_end(const StsChainEnd *end, gpointer is_on_cycle) {
  *(gboolean *)is_on_cycle |= end->kind == STS_CAUSE_DEADLOCK && end->cycle_start == 0;
}

/* A cycle closes when its last thread comes to wait, and opens when the first gives up, which may be another
 * than this one. So the wait's middle is looked at too. */
static gboolean is_deadlocked(Search *self, const StsLostWait *piece) {
  StsRange range = piece->range;
  const StsTime instants[] = {range.end - 1, range.start + sts_range_length(range) / 2, range.start};
  gboolean is_on_cycle = FALSE;

  if (!sts_is_thread(piece->holder) || piece->is_inferred || sts_range_length(range) < SHORTEST_DEADLOCK)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS(instants) && !is_on_cycle; i++)
    sts_chain_walk(self->chain, piece->element.owner, (StsRange){instants[i], instants[i] + 1}, on_end,
                   &is_on_cycle);
  return is_on_cycle;
}

/* Cuts @piece short where an edge starts or ends. Returns whether it lies on one. */
static gboolean cut_at_edge(Search *self, StsLostWait *piece) {
  const StsEdges *edges = &self->thread->edges;

  while (self->edge < edges->table.n_rows && edges->end[self->edge] <= piece->range.start)
    self->edge++;
  if (self->edge == edges->table.n_rows)
    return FALSE;
  gboolean is_on_edge = edges->start[self->edge] <= piece->range.start;
  piece->range.end = MIN(piece->range.end, (is_on_edge ? edges->end : edges->start)[self->edge]);
  return is_on_edge;
}

static void take_edge(const Search *self, StsLostWait *piece) {
  const StsEdges *edges = &self->thread->edges;
  StsResourceId resource = edges->resource[self->edge];

  if (resource != STS_NO_RESOURCE)
    piece->wait = (StsWait){sts_capture_resource(self->capture, resource)->kind, resource};
  if (sts_is_thread(edges->holder[self->edge])) {
    piece->holder = edges->holder[self->edge];
    piece->is_inferred = edges->is_inferred[self->edge];
  }
}

static StsLostWait begin_piece(const Search *self, StsElementKind kind, guint32 row, StsRange range) {
  return (StsLostWait){{kind, self->thread->channel.index, row}, range, .holder = STS_NO_THREAD};
}

static void visit_run(Search *self, guint32 row, StsRange range) {
  for (StsLostWait piece; range.start < range.end; range.start = piece.range.end) {
    piece = begin_piece(self, STS_ELEMENT_RUN, row, range);
    if (!cut_at_edge(self, &piece) || self->thread->edges.holder[self->edge] == STS_NO_THREAD)
      continue;
    piece.wait.kind =
        self->thread->edges.holder[self->edge] == STS_INTERRUPT ? STS_WAIT_CORE : STS_WAIT_UNKNOWN;
    take_edge(self, &piece);
    self->func(&piece, self->data);
  }
}

static void on_wrapped_end(const StsChainEnd *end, gpointer data) {
  Search *self = data;
  StsLostWait piece = self->through_wrapper;
  guint n_waits = sts_chain_count_waits(self->chain), i = 1;

  while (i < n_waits && sts_chain_get_wait(self->chain, i)->wait.kind == STS_WAIT_CHILD &&
         sts_thread_is_of_wrapper(self->capture, sts_chain_get_wait(self->chain, i)->element.owner))
    piece.is_inferred |= sts_chain_get_wait(self->chain, i++)->is_inferred;
  sts_step_budget_spend(&self->budget, i);
  piece.range = end->range;
  if (i > 1)
    piece.holder = (i < n_waits ? sts_chain_get_wait(self->chain, i) : &end->link)->element.owner;
  self->func(&piece, self->data);
}

/* Wrappers are no part of the program, so a wait for a shell leads on to the command that it runs. */
static void report(Search *self, const StsLostWait *piece) {
  if (piece->wait.kind == STS_WAIT_CHILD && !piece->is_deadlocked && sts_is_thread(piece->holder) &&
      sts_thread_is_of_wrapper(self->capture, piece->holder) &&
      !sts_thread_is_of_wrapper(self->capture, piece->element.owner)) {
    self->through_wrapper = *piece;
    sts_chain_walk(self->chain, piece->element.owner, piece->range, on_wrapped_end, self);
  } else {
    self->func(piece, self->data);
  }
}

/* Even on the critical path, a loop that keeps its pace loses nothing; nor does a server without clients, or
 * a program that waits for its wrapper to end it. */
static gboolean is_by_design(const Search *self, const StsLostWait *piece) {
  const StsRuns *runs = &self->thread->runs;

  if (piece->wait.kind == STS_WAIT_TIMER)
    return sts_runs_have_wait_flag(runs, piece->element.row, STS_WAIT_BETWEEN_TASKS);
  return piece->wait.kind != STS_WAIT_PIPE && piece->wait.kind != STS_WAIT_CHILD &&
         (sts_runs_have_wait_flag(runs, piece->element.row, STS_WAIT_SERVES) ||
          (sts_is_thread(piece->holder) && sts_thread_is_of_wrapper(self->capture, piece->holder)));
}

static void report_critical_parts(Search *self, StsLostWait piece) {
  const StsThreadTime *critical = self->critical;
  StsIntervalCursor cursor = sts_interval_cursor(critical, piece.element.owner);
  StsRange whole = piece.range;

  sts_interval_cursor_seek(&cursor, whole.start);
  for (guint32 i = cursor.row; i < cursor.end && critical->start[i] < whole.end; i++) {
    piece.range = sts_range_intersect(whole, (StsRange){critical->start[i], critical->end[i]});
    report(self, &piece);
  }
}

static void visit_waiting(Search *self, guint32 row, StsRange range) {
  const StsRuns *runs = &self->thread->runs;
  StsWait wait = sts_runs_get_wait(self->capture, runs, row);
  gboolean is_held_up = sts_runs_are_held_up(runs, row, wait.kind);

  for (StsLostWait piece; range.start < range.end; range.start = piece.range.end) {
    piece = begin_piece(self, STS_ELEMENT_STALL, row, range);
    piece.wait = wait;
    if (cut_at_edge(self, &piece)) {
      take_edge(self, &piece);
      piece.is_deadlocked = is_deadlocked(self, &piece);
    } else if (sts_wait_leads_to_readier(self->capture, runs->readier[row], wait.kind)) {
      piece.holder = runs->readier[row];
      piece.is_inferred = sts_wait_kind_is_lock(wait.kind) || sts_runs_readier_is_inferred(runs, row);
    }
    if (is_held_up || piece.is_deadlocked)
      report(self, &piece);
    else if (self->critical && !is_by_design(self, &piece))
      report_critical_parts(self, piece);
  }
}

static void visit_readiness(Search *self, guint32 row, StsRange range) {
  for (StsLostWait piece; range.start < range.end; range.start = piece.range.end) {
    piece = begin_piece(self, STS_ELEMENT_STALL, row, range);
    piece.wait = sts_runs_get_wait(self->capture, &self->thread->runs, row);
    if (cut_at_edge(self, &piece))
      take_edge(self, &piece);
    self->func(&(StsLostWait){piece.element, piece.range,
                              piece.wait.kind == STS_WAIT_QUOTA ? piece.wait : (StsWait){STS_WAIT_CORE},
                              STS_NO_THREAD},
               self->data);
  }
}

static void visit_range(Search *self, StsRange range) {
  const StsThread *thread = self->thread;
  guint32 row = sts_thread_find_run(thread, range.start);

  self->edge = sts_edges_search(&thread->edges, range.start);
  for (row += row == STS_NO_ROW; row < thread->runs.table.n_rows && thread->runs.start[row] < range.end &&
                                 sts_step_budget_spend(&self->budget, 1);
       row++) {
    StsRange stall = sts_thread_stall(thread, row);
    StsTime ready = sts_thread_ready_from(thread, row, stall);

    visit_run(self, row, sts_range_intersect(sts_thread_run(thread, row), range));
    visit_waiting(self, row, sts_range_intersect((StsRange){stall.start, ready}, range));
    visit_readiness(self, row, sts_range_intersect((StsRange){ready, stall.end}, range));
  }
}

static void visit_thread(Search *self, const StsThreadTime *time, StsThreadId id) {
  self->thread = sts_capture_thread(self->capture, id);
  for (guint32 row = time->first[id]; row < time->first[id + 1]; row++)
    visit_range(self, (StsRange){time->start[row], time->end[row]});
}

void sts_find_lost_waits(StsSelection *selection, StsQueryContext *context, StsLostWaitFunc func,
                         gpointer data) {
  const StsCapture *capture = selection->capture;
  g_autoptr(StsThreadTime) critical = find_critical_waits(selection, context);
  g_autoptr(StsThreadTime) time = sts_selection_list_time(selection, NULL, context);
  Search self = {capture, sts_step_budget_begin(context, capture->counts.events), NULL, critical, func, data};
  g_autoptr(StsChain) chain = self.chain = sts_chain_new(capture, &self.budget);
  StsPass pass = sts_pass_begin(context, capture->threads->len, 0.9);

  for (StsThreadId id = 0; id < capture->threads->len && sts_pass_reach(&pass, id); id++)
    visit_thread(&self, time, id);
}

typedef struct {
  Search start; /* which each part copies */
  const StsThreadTime *time;
  const StsLostWaitVisitor *visitor;
  gpointer data;
  StsStepBudget budget; /* of them all */
} Map;

typedef struct {
  gpointer data;
  guint64 n_steps;
} Part;

static void map_threads(gpointer data, guint32 first, guint32 end, gconstpointer map) {
  const Map *self = map;
  Part *part = data;
  Search search = self->start;
  g_autoptr(StsChain) chain = search.chain = sts_chain_new(search.capture, &search.budget);

  search.data = part->data = g_malloc0(self->visitor->part_size);
  self->visitor->begin(part->data, self->data);
  for (StsThreadId id = first; id < end && sts_step_budget_check(&search.budget); id++)
    visit_thread(&search, self->time, id);
  part->n_steps = search.budget.n_spent;
}

static void merge_threads(gpointer data, gpointer map) {
  Map *self = map;
  const Part *part = data;

  self->budget.n_spent += part->n_steps;
  sts_step_budget_check(&self->budget);
  self->visitor->merge(part->data, self->data);
  g_free(part->data);
}

void sts_map_lost_waits(StsSelection *selection, StsQueryContext *context, const StsLostWaitVisitor *visitor,
                        gpointer data) {
  static const StsMapMerge over_threads = {sizeof(Part), map_threads, merge_threads};
  const StsCapture *capture = selection->capture;
  g_autoptr(StsThreadTime) critical = find_critical_waits(selection, context);
  g_autoptr(StsThreadTime) time = sts_selection_list_time(selection, NULL, context);
  StsStepBudget budget = sts_step_budget_begin(context, capture->counts.events);

  sts_map_threads((StsThreadWork){capture, sts_selection_estimate_events(selection), time}, context, 0.9,
                  &over_threads,
                  &(Map){{capture, budget, NULL, critical, visitor->func}, time, visitor, data, budget});
}
