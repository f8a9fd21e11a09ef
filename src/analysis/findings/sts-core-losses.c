#include "sts-core-losses.h"

#include "sts-core-slices.h"
#include "sts-ledger-map.h"
#include "sts-order.h"

/* Priorities are compared the way round that Linux has them: a lower number is more urgent. */
static gint16 orient(gboolean is_from_windows, gint16 priority) {
  return priority != STS_NO_PRIORITY && is_from_windows ? -priority : priority;
}

/* As it left its core. With @hints, as for sts_core_count_started_near(). */
static gint16 get_priority(const StsCapture *capture, StsElement stall, guint32 *hints) {
  const StsRuns *runs = &sts_capture_thread(capture, stall.owner)->runs;

  if (stall.row >= runs->table.n_rows || !(runs->flags[stall.row] & STS_RUN_SWITCHED_OUT) ||
      runs->core[stall.row] == STS_NO_CORE)
    return STS_NO_PRIORITY;
  const StsCore *core = sts_capture_core(capture, runs->core[stall.row]);
  const StsCpuSlices *slices = &core->slices;
  StsTime start = runs->start[stall.row];
  for (guint32 row = hints ? sts_core_count_started_near(core, start, hints)
                           : sts_core_count_started(core, 0, start);
       row + 1 < slices->table.n_rows && slices->time[row] == start; row++)
    if (slices->thread[row] == stall.owner && slices->run[row] == stall.row)
      return slices->from_priority[row + 1];
  guint32 lone = sts_core_find_lone_switch(core, start, stall.owner);
  return lone != STS_NO_ROW ? slices->from_priority[lone] : STS_NO_PRIORITY;
}

/* Most threads have this one, and then nobody's needs to be looked up to compare with it. */
static gint16 get_least_urgent(const StsProgram *program, gboolean is_from_windows) {
  return orient(is_from_windows, is_from_windows ? program->lowest_priority : program->highest_priority);
}

StsTime sts_measure_inversion(StsLedger *ledger, StsElement waiter, const StsChainEnd *end) {
  const StsCapture *capture = ledger->capture;
  gboolean is_from_windows = sts_capture_is_from_windows(capture);
  StsTime time = 0;

  if (!sts_element_equal(ledger->last_waiter, waiter)) {
    ledger->last_waiter = waiter;
    ledger->last_urgency = orient(is_from_windows, get_priority(capture, waiter, NULL));
  }
  gint16 urgency = ledger->last_urgency;
  if (urgency == STS_NO_PRIORITY || urgency >= get_least_urgent(ledger->program, is_from_windows) ||
      orient(is_from_windows, get_priority(capture, end->link.element, NULL)) <= urgency)
    return 0;
  for (StsHolders slice = sts_holders_begin(capture, end->link.element, end->range);
       sts_holders_next(&slice) && sts_step_budget_spend(&ledger->budget, 1);)
    time += sts_is_thread(slice.holder) && orient(is_from_windows, slice.priority) > urgency ? slice.time : 0;
  return MIN(time, sts_range_length(end->range));
}

/* What decides whose loss a thread's slice is. Threads themselves are too large to stay in the cache. */
typedef struct {
  const char *name; /* of its process, or NULL; equal names have one address */
  guint32 process, parent;
  gboolean is_recorder;
} Neighbour;

static Neighbour describe_neighbour(const StsLedger *ledger, StsThreadId id) {
  guint32 number = sts_capture_thread(ledger->capture, id)->process;

  if (number == STS_NO_PROCESS)
    return (Neighbour){NULL, number};
  const StsProcess *process = sts_capture_process(ledger->capture, number);
  return (Neighbour){process->name, number, process->parent,
                     !ledger->program->has_thread[id] &&
                         (g_str_equal(process->name, "stallscope-cli") ||
                          g_str_has_prefix(process->name, "stallscope-reco"))};
}

typedef struct {
  StsLedger *ledger;
  const Neighbour *neighbours; /* for each thread */
  gboolean is_from_windows;
  guint32 *search_hints, *holder_hints, *priority_hints;
  /* Of the last stall that needed one. */
  StsElement ranked;
  gint16 priority;
  /* The last that were noted. */
  StsThreadId crowded_thread;
  const StsCore *crowded_core;
} Examiner;

/* Two of the program's processes take the core from each other alike, unless one is the other's child. */
static gboolean is_rival(const Examiner *self, StsThreadId victim, StsThreadId holder) {
  return self->ledger->program->has_thread[holder] &&
         (self->neighbours[holder].process == STS_NO_PROCESS ||
          self->neighbours[holder].parent != self->neighbours[victim].process);
}

static gboolean is_more_urgent(Examiner *self, const StsHolders *slice, StsElement stall) {
  if (orient(self->is_from_windows, slice->priority) >=
      get_least_urgent(self->ledger->program, self->is_from_windows))
    return FALSE;
  if (!sts_element_equal(self->ranked, stall)) {
    self->ranked = stall;
    self->priority = get_priority(self->ledger->capture, stall, self->priority_hints);
  }
  return orient(self->is_from_windows, slice->priority) < orient(self->is_from_windows, self->priority);
}

/* Slices in a row that go to one account, and are booked at once. */
typedef struct {
  StsFindingKind kind;
  guint64 group;
  StsWeight weight;
  StsTime time, longest;
  StsThreadId longest_holder, last_holder;
} Slices;

static void book_slices(StsLedger *ledger, const StsChainEnd *end, Slices *slices) {
  if (slices->time == 0)
    return;
  StsElement stall = end->link.element;
  StsChainEnd part = *end;
  StsLoss loss = {slices->kind, slices->group, slices->weight,
                  stall,        STS_NO_THREAD, .longest = slices->longest};

  if (slices->kind == STS_FINDING_CORES_TAKEN) {
    loss.other = slices->last_holder;
    loss.cut = (StsCut){STS_CUT_READINESS, stall};
  }
  part.link.core_holder = slices->longest_holder;
  sts_ledger_book(ledger, &loss, &part, slices->time);
  slices->time = slices->longest = 0;
}

static void add_slice(Examiner *self, const StsChainEnd *end, const StsHolders *slice, Slices *slices) {
  StsLedger *ledger = self->ledger;
  StsElement stall = end->link.element;
  const char *neighbour = self->neighbours[slice->holder].name;
  StsFindingKind kind = STS_FINDING_TOO_MANY_THREADS;
  StsWeight weight = STS_WEIGHT_CRITICAL;
  guint64 group = 0;

  /* What recording costs is no fault of the program's, or of the machine's. */
  if (self->neighbours[slice->holder].is_recorder)
    return;
  /* Processes of one name are one neighbour, or one crowd. */
  if (!ledger->program->has_thread[slice->holder] || neighbour != self->neighbours[stall.owner].name) {
    kind = STS_FINDING_CORES_TAKEN;
    group = GPOINTER_TO_SIZE(neighbour ? neighbour
                                       : sts_capture_thread(ledger->capture, slice->holder)->channel.name);
    weight = is_rival(self, stall.owner, slice->holder) ? STS_WEIGHT_ASKED : STS_WEIGHT_BEHIND;
  } else if (is_more_urgent(self, slice, stall)) {
    return; /* to give way to a more urgent thread of its own is the program's design */
  } else if (self->crowded_thread != stall.owner || self->crowded_core != slice->core) {
    self->crowded_thread = stall.owner;
    self->crowded_core = slice->core;
    sts_id_map_number(&ledger->crowded_threads, stall.owner);
    sts_id_map_number(&ledger->crowded_cores, slice->core->channel.index);
  }
  if (slice->time == 0)
    return;
  if (kind != slices->kind || group != slices->group || weight != slices->weight)
    book_slices(ledger, end, slices);
  slices->kind = kind;
  slices->group = group;
  slices->weight = weight;
  slices->time += slice->time;
  slices->longest_holder = slice->time > slices->longest ? slice->holder : slices->longest_holder;
  slices->longest = MAX(slices->longest, slice->time);
  slices->last_holder = slice->holder;
}

static void on_ready(const StsChainEnd *end, gpointer data) {
  Examiner *self = data;
  StsLedger *ledger = self->ledger;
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
    Slices slices = {0};

    for (StsHolders slice =
             sts_holders_begin_near(ledger->capture, link->element, end->range, self->holder_hints);
         sts_holders_next(&slice) && sts_step_budget_spend(&ledger->budget, 1);)
      if (sts_is_thread(slice.holder))
        add_slice(self, end, &slice, &slices);
    book_slices(ledger, end, &slices);
  }
}

static void examine_row(Examiner *self, const StsThread *thread, guint32 row, StsRange range) {
  StsLedger *ledger = self->ledger;
  const StsRuns *runs = &thread->runs;
  StsThreadId id = thread->channel.index;
  StsRange ready = sts_range_intersect(
      (StsRange){sts_thread_waiting(thread, row).end, sts_thread_stall(thread, row).end}, range);
  StsTime runnable = sts_range_overlap(sts_thread_run(thread, row), range) + sts_range_length(ready);

  ledger->runnable += runnable;
  *sts_ledger_get_runnable(ledger, id) += runnable;
  if (sts_range_length(ready) == 0)
    return;
  /* Most threads are never throttled, and need no walk. */
  if (thread->edges.table.n_rows > 0 || STS_SPARSE_GET(runs, resource, row) != STS_NO_RESOURCE)
    sts_ledger_walk(ledger, id, ready, on_ready, self);
  else
    on_ready(&(StsChainEnd){STS_CAUSE_PREEMPTION,
                            ready,
                            {{STS_ELEMENT_STALL, id, row},
                             .stack = STS_SPARSE_GET(runs, stack, row),
                             .wait = {STS_WAIT_CORE}}},
             self);
}

static void examine_range(Examiner *self, const StsThread *thread, StsRange range) {
  enum { N_AT_ONCE = 32 };
  const StsRuns *runs = &thread->runs;
  guint32 row = sts_thread_find_run(thread, range.start), slices[N_AT_ONCE + 1];

  row += row == STS_NO_ROW;
  for (guint32 end = sts_thread_count_started(thread, row, range.end); row < end;) {
    guint n_rows = MIN(end - row, N_AT_ONCE), n_found = MIN(n_rows + 1, runs->table.n_rows - row);

    sts_guess_slices_of_runs(self->ledger->capture, thread, row, n_found, self->search_hints, slices);
    for (guint i = 0; i < n_rows; i++, row++) {
      /* The run on the core that it waits for. */
      guint near = runs->state[row] == STS_STATE_RUNNABLE || i + 1 == n_found ? 0 : 1;

      if (runs->core[row] != STS_NO_CORE)
        self->priority_hints[runs->core[row]] = slices[i];
      if (runs->core[row + near] != STS_NO_CORE)
        self->holder_hints[runs->core[row + near]] = slices[i + near];
      examine_row(self, thread, row, range);
    }
  }
}

static gpointer examine_threads(StsLedger *ledger, guint32 first, guint32 end, gconstpointer data) {
  const StsCapture *capture = ledger->capture;
  const StsThreadTime *time = ledger->time;
  gsize n_cores = capture->cores->len;
  g_autofree guint32 *hints = g_new0(guint32, 3 * n_cores + 1);
  Examiner self = {ledger,
                   data,
                   sts_capture_is_from_windows(capture),
                   hints,
                   hints + n_cores,
                   hints + 2 * n_cores,
                   .crowded_thread = STS_NO_THREAD};

  for (StsThreadId id = first; id < end && sts_step_budget_check(&ledger->budget); id++)
    if (ledger->program->has_thread[id] && !sts_thread_is_of_wrapper(capture, id))
      for (guint32 row = time->first[id]; row < time->first[id + 1]; row++)
        examine_range(&self, sts_capture_thread(capture, id), (StsRange){time->start[row], time->end[row]});
  return NULL;
}

void sts_examine_readiness(StsLedger *ledger) {
  g_autofree Neighbour *neighbours = g_new(Neighbour, ledger->capture->threads->len);

  for (StsThreadId id = 0; id < ledger->capture->threads->len; id++)
    neighbours[id] = describe_neighbour(ledger, id);
  sts_ledger_map_threads(ledger, (StsBookkeeping){examine_threads, NULL, neighbours, 0.5});
}
