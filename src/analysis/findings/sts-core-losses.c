#include "sts-core-losses.h"

#include "sts-core-shares.h"
#include "sts-core-slices.h"
#include "sts-ledger-map.h"
#include "sts-order.h"
#include "sts-run-slices.h"
#include "sts-time-cuts.h"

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

  if (ledger->program->lowest_priority >= ledger->program->highest_priority)
    return 0;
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
  const char *name;  /* of its process, or NULL; equal names have one address */
  const char *label; /* that, or else its own */
  guint32 process, parent;
  guint8 is_own, is_recorder;
} Neighbour;

static Neighbour describe_neighbour(const StsLedger *ledger, StsThreadId id) {
  const StsThread *thread = sts_capture_thread(ledger->capture, id);
  guint8 is_own = ledger->program->has_thread[id];

  if (thread->process == STS_NO_PROCESS)
    return (Neighbour){NULL, thread->channel.name, STS_NO_PROCESS, .is_own = is_own};
  const StsProcess *process = sts_capture_process(ledger->capture, thread->process);
  return (Neighbour){process->name,
                     process->name,
                     thread->process,
                     process->parent,
                     is_own,
                     !is_own && (g_str_equal(process->name, "stallscope-cli") ||
                                 g_str_has_prefix(process->name, "stallscope-reco"))};
}

/* What all parts share. */
typedef struct {
  const Neighbour *neighbours; /* for each thread */
  const GArray *threads;       /* StsThreadId, of those that are examined */
  const StsTime *edges;        /* of the stretches of time */
  guint32 first;               /* of those in this round */
} Survey;

typedef struct {
  StsLedger *ledger;
  Survey survey;
  StsRunSlices *run_slices;
  gboolean is_from_windows;
  gint16 least_urgent;
  guint8 *is_crowded; /* for each core, whether that is noted */
  guint32 *holder_hints, *priority_hints;
  /* Of the last stall that needed one. */
  StsElement ranked;
  gint16 priority;
  StsThreadId crowded_thread; /* the last that was noted */
} Examiner;

/* Two of the program's processes take the core from each other alike, unless one is the other's child. */
static gboolean is_rival(const Neighbour *victim, const Neighbour *holder) {
  return holder->is_own & ((holder->process == STS_NO_PROCESS) | (holder->parent != victim->process));
}

static inline gboolean is_more_urgent(Examiner *self, gint16 priority, StsElement stall) {
  priority = orient(self->is_from_windows, priority);
  if (priority >= self->least_urgent)
    return FALSE;
  if (!sts_element_equal(self->ranked, stall)) {
    self->ranked = stall;
    self->priority = get_priority(self->ledger->capture, stall, self->priority_hints);
  }
  return priority < orient(self->is_from_windows, self->priority);
}

/* Slices in a row that go to one account, and are booked at once. */
typedef struct {
  const char *neighbour; /* NULL for the victim's own crowd */
  StsWeight weight;
  StsTime time, longest;
  StsThreadId longest_holder, last_holder;
} Slices;

static void book_slices(StsLedger *ledger, StsChainEnd *end, Slices slices) {
  StsElement stall = end->link.element;
  StsLoss loss = {
      STS_FINDING_TOO_MANY_THREADS, GPOINTER_TO_SIZE(slices.neighbour), slices.weight, stall, STS_NO_THREAD,
      .longest = slices.longest};

  if (slices.neighbour) {
    loss.kind = STS_FINDING_CORES_TAKEN;
    loss.other = slices.last_holder;
    loss.cut = (StsCut){STS_CUT_READINESS, stall};
  }
  end->link.core_holder = slices.longest_holder;
  sts_ledger_book(ledger, &loss, end, slices.time);
}

static void note_crowd(Examiner *self, StsThreadId thread, guint core) {
  if (self->crowded_thread != thread)
    sts_id_map_number(&self->ledger->crowded_threads, thread);
  self->crowded_thread = thread;
  if (!self->is_crowded[core]) {
    self->is_crowded[core] = TRUE;
    sts_id_map_number(&self->ledger->crowded_cores, core);
  }
}

/* Books the slices that the stall of @end waits through. It changes that end's core holder. */
static inline void book_holders(Examiner *self, StsChainEnd *end) {
  StsElement stall = end->link.element;
  StsHolders slice = sts_holders_begin_near(self->ledger->capture, stall, end->range, self->holder_hints);
  const Neighbour *neighbours = self->survey.neighbours, victim = neighbours[stall.owner];
  guint32 first = slice.next;
  gboolean is_crowded = FALSE;
  Slices slices = {0};

  while (sts_holders_next(&slice)) {
    /* What recording costs is no fault of the program's, or of the machine's. */
    if (!sts_is_thread(slice.holder) || neighbours[slice.holder].is_recorder)
      continue;
    const Neighbour *holder = &neighbours[slice.holder];
    /* Processes of one name are one neighbour, or one crowd. */
    gboolean is_crowd = holder->is_own && holder->name == victim.name;
    const char *neighbour = is_crowd ? NULL : holder->label;
    StsWeight weight = is_crowd                    ? STS_WEIGHT_CRITICAL
                       : is_rival(&victim, holder) ? STS_WEIGHT_ASKED
                                                   : STS_WEIGHT_BEHIND;

    /* To give way to a more urgent thread of its own is the program's design. */
    if (is_crowd && is_more_urgent(self, slice.priority, stall))
      continue;
    is_crowded |= is_crowd;
    if (slice.time == 0)
      continue;
    if (neighbour != slices.neighbour || weight != slices.weight) {
      if (slices.time > 0)
        book_slices(self->ledger, end, slices);
      slices = (Slices){neighbour, weight};
    }
    slices.time += slice.time;
    slices.longest_holder = slice.time > slices.longest ? slice.holder : slices.longest_holder;
    slices.longest = MAX(slices.longest, slice.time);
    slices.last_holder = slice.holder;
  }
  if (slices.time > 0)
    book_slices(self->ledger, end, slices);
  if (is_crowded)
    note_crowd(self, stall.owner, slice.core->channel.index);
  sts_step_budget_spend(&self->ledger->budget, slice.next - first);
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
    StsChainEnd own = *end;

    book_holders(self, &own);
  }
}

static void examine_row(Examiner *self, const StsThread *thread, guint32 row, StsRange range) {
  const StsRuns *runs = &thread->runs;
  StsThreadId id = thread->channel.index;
  StsRange ready = sts_range_intersect(
      (StsRange){sts_thread_waiting(thread, row).end, sts_thread_stall(thread, row).end}, range);

  if (sts_range_length(ready) == 0)
    return;
  self->ledger->examined_readiness =
      sts_add_saturating(self->ledger->examined_readiness, sts_range_length(ready));
  /* Most threads are never throttled, and need no walk. */
  if (thread->edges.table.n_rows > 0 || STS_SPARSE_GET(runs, resource, row) != STS_NO_RESOURCE)
    sts_ledger_walk(self->ledger, id, ready, on_ready, self);
  else
    book_holders(self, &(StsChainEnd){STS_CAUSE_PREEMPTION,
                                      ready,
                                      {{STS_ELEMENT_STALL, id, row},
                                       .stack = STS_SPARSE_GET(runs, stack, row),
                                       .wait = {STS_WAIT_CORE}}});
}

/* In a forged file, a run's slice can lie on another core than it says. */
static inline void hint_at(const Examiner *self, guint32 *hints, const StsRuns *runs, guint32 row,
                           guint32 slice) {
  if (slice != 0 && runs->core[row] != STS_NO_CORE &&
      slice < sts_capture_core(self->ledger->capture, runs->core[row])->slices.table.n_rows)
    hints[runs->core[row]] = slice;
}

static void examine_range(Examiner *self, const StsThread *thread, StsRange range) {
  const StsRuns *runs = &thread->runs;
  StsThreadId id = thread->channel.index;
  guint32 row = sts_thread_find_run(thread, range.start);

  if (!sts_step_budget_spend(&self->ledger->budget, 0))
    return;
  for (guint32 end = sts_thread_count_started(thread, row, range.end); row < end; row++) {
    /* The run on the core that it waits for. */
    guint32 near = runs->state[row] == STS_STATE_RUNNABLE ? row : row + 1;
    guint32 own_slice = sts_run_slices_get(self->run_slices, id, row);
    guint32 near_slice = sts_run_slices_get(self->run_slices, id, near);

    hint_at(self, self->priority_hints, runs, row, own_slice);
    hint_at(self, self->holder_hints, runs, near, near_slice);
    examine_row(self, thread, row, range);
  }
}

static void examine_thread(Examiner *self, const StsThread *thread) {
  const StsThreadTime *time = self->ledger->time;
  StsRange extent = sts_run_slices_get_extent(self->run_slices, thread);
  StsIntervalCursor cursor = sts_interval_cursor(time, thread->channel.index);

  if (sts_range_length(extent) == 0)
    return;
  for (sts_interval_cursor_seek(&cursor, extent.start);
       cursor.row < cursor.end && time->start[cursor.row] < extent.end; cursor.row++)
    examine_range(self, thread,
                  sts_range_intersect(extent, (StsRange){time->start[cursor.row], time->end[cursor.row]}));
}

static gpointer examine_stretches(StsLedger *ledger, guint32 first, guint32 end, gconstpointer data) {
  const StsCapture *capture = ledger->capture;
  const Survey *survey = data;
  gsize n_cores = capture->cores->len;
  g_autoptr(StsRunSlices) run_slices = sts_run_slices_new(capture, survey->threads);
  g_autofree guint32 *hints = g_new0(guint32, 2 * n_cores + 1);
  g_autofree guint8 *is_crowded = g_new0(guint8, n_cores + 1);
  Examiner self = {ledger,
                   *survey,
                   run_slices,
                   sts_capture_is_from_windows(capture),
                   get_least_urgent(ledger->program, sts_capture_is_from_windows(capture)),
                   is_crowded,
                   hints,
                   hints + n_cores,
                   .crowded_thread = STS_NO_THREAD};

  for (guint32 i = survey->first + first; i < survey->first + end && sts_step_budget_check(&ledger->budget);
       i++) {
    StsRange stretch = {survey->edges[i], survey->edges[i + 1]};

    sts_run_slices_fill(run_slices, stretch, i == 0);
    for (guint j = 0; j < survey->threads->len; j++)
      examine_thread(&self, sts_capture_thread(capture, g_array_index(survey->threads, StsThreadId, j)));
  }
  return NULL;
}

static gboolean has_quota(const StsCapture *capture) {
  for (StsResourceId id = 0; id < capture->resources->len; id++)
    if (sts_capture_resource(capture, id)->kind == STS_WAIT_QUOTA)
      return TRUE;
  return FALSE;
}

/* The stretches do not depend on the number of parts, so neither does the choice among equal instances. */
static void examine_in_rounds(StsLedger *ledger, Survey survey, guint32 n_stretches) {
  enum { N_ROUNDS = 8, MIN_STRETCHES = 16 };
  guint32 n_at_once = MAX(n_stretches / N_ROUNDS + 1, MIN_STRETCHES);
  guint64 n_events = sts_selection_estimate_events(ledger->selection);
  gboolean is_needed = has_quota(ledger->capture);

  for (; survey.first < n_stretches && (is_needed || sts_core_share_is_in_reach(ledger));
       survey.first += n_at_once) {
    guint32 n_steps = MIN(n_at_once, n_stretches - survey.first);

    sts_ledger_map(ledger, n_steps, n_events / n_stretches * n_steps,
                   (StsBookkeeping){examine_stretches, NULL, &survey, 0.5 * n_steps / n_stretches});
  }
}

void sts_examine_readiness(StsLedger *ledger) {
  enum { MIN_SLICES = 1 << 14, SLICES_PER_THREAD = 256 }; /* those of a stretch stay in the cache */
  const StsCapture *capture = ledger->capture;
  g_autofree Neighbour *neighbours = g_new(Neighbour, capture->threads->len);
  g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(StsThreadId));
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    neighbours[id] = describe_neighbour(ledger, id);
    if (sts_ledger_counts_readiness_of(ledger, id) && ledger->time->first[id] < ledger->time->first[id + 1])
      g_array_append_val(threads, id);
  }
  g_autoptr(GArray) edges = sts_cut_time(capture, ledger->selection->range,
                                         MAX(MIN_SLICES, (gsize)threads->len * SLICES_PER_THREAD));
  sts_core_shares_measure(ledger);
  examine_in_rounds(ledger, (Survey){neighbours, threads, (const StsTime *)edges->data}, edges->len - 1);
  sts_core_shares_add_up_strangers(ledger);
}
