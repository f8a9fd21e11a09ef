#include "sts-chain.h"

#include <glib/gi18n.h>

#include "sts-chain-rows.h"

const StsTerm sts_cause_kinds[] = {
    [STS_CAUSE_EXECUTION] = {"execution", N_("Execution")},
    [STS_CAUSE_PREEMPTION] = {"preemption", N_("Preemption")},
    [STS_CAUSE_DISK] = {"disk", N_("Disk")},
    [STS_CAUSE_GPU] = {"gpu", N_("GPU")},
    [STS_CAUSE_TIMER] = {"timer", N_("Timer")},
    [STS_CAUSE_INTERRUPT] = {"interrupt", N_("Interrupt")},
    [STS_CAUSE_QUOTA] = {"quota", N_("CPU quota")},
    [STS_CAUSE_DEADLOCK] = {"deadlock", N_("Deadlock")},
    [STS_CAUSE_UNKNOWN] = {"unknown", N_("Unknown")},
    {0},
};

/* Linux's, and then those of Windows. */
static const char *const timer_functions[] = {"hrtimer_wakeup", "process_timeout", "KiTimerWaitTest",
                                              "KiProcessExpiredTimerList"};

/* One thread of the chain. All steps are at the same instant, so a thread that comes twice is a cycle. */
typedef struct {
  const StsThread *thread;
  guint32 n_started; /* its runs that have started by that instant */
  guint32 edge;      /* its first edge that has not ended by then */
  StsTime end;
  gboolean is_inferred;
  guint n_waits; /* before it */

  /* Once the chain goes on from it. */
  gboolean is_stuck,
      is_held_up; /* nothing but the next thread can end its wait; and that wait is no idling */
} Step;

typedef struct {
  StsLink link;
  guint64 hash; /* with those before it */
} Wait;

/* What a walk knows of a thread. */
typedef struct {
  StsTime searched;  /* the time of its last step */
  guint32 n_started; /* by then: where the next search starts */
  guint32 place;     /* while it is on the chain, its step's index plus one */
  guint32 name_hash; /* 0 until it is needed */
} Visited;

struct _StsChain {
  const StsCapture *capture;
  StsStepBudget *budget;
  Step *steps;
  Wait *waits; /* fewer than the steps */
  guint n_steps, n_waits, capacity;
  Visited *threads;
  StsStringId *functions; /* for each stack, its own function plus one; 0 until it is needed */
  StsStringId timer_functions[G_N_ELEMENTS(timer_functions)];
};

StsChain *sts_chain_new(const StsCapture *capture, StsStepBudget *budget) {
  StsChain *self = g_new(StsChain, 1);

  *self = (StsChain){capture, budget, .threads = g_new0(Visited, capture->threads->len),
                     .functions = g_new0(StsStringId, capture->stacks.table.n_rows)};
  for (gsize i = 0; i < G_N_ELEMENTS(timer_functions); i++)
    self->timer_functions[i] = sts_strings_find(capture->strings, timer_functions[i]);
  return self;
}

void sts_chain_free(StsChain *self) {
  g_free(self->steps);
  g_free(self->waits);
  g_free(self->threads);
  g_free(self->functions);
  g_free(self);
}

static Step *get_step(const StsChain *self, guint index) {
  return &self->steps[index];
}

static void push(StsChain *self, StsThreadId id, StsRange range, gboolean is_inferred) {
  const StsThread *thread = sts_capture_thread(self->capture, id);
  Visited *visited = &self->threads[id];

  visited->n_started =
      sts_thread_reach_row(thread, visited->searched <= range.start ? visited->n_started : 0, range.start);
  visited->searched = range.start;
  if (self->n_steps == self->capacity) {
    self->capacity = 2 * self->capacity + 16;
    self->steps = g_renew(Step, self->steps, self->capacity);
    self->waits = g_renew(Wait, self->waits, self->capacity);
  }
  self->steps[self->n_steps++] =
      (Step){thread,    visited->n_started, sts_edges_search(&thread->edges, range.start),
             range.end, is_inferred,        self->n_waits};
  visited->place = self->n_steps;
}

static void pop(StsChain *self) {
  self->threads[get_step(self, --self->n_steps)->thread->channel.index].place = 0;
  self->n_waits = self->n_steps > 0 ? get_step(self, self->n_steps - 1)->n_waits : 0;
}

static StsStringId find_function(StsChain *self, StsStackId stack) {
  if (self->functions[stack] == 0)
    self->functions[stack] = sts_stacks_find_own_function(&self->capture->stacks, stack) + 1;
  return self->functions[stack] - 1;
}

guint32 sts_hash_thread_name(const StsThread *thread) {
  guint64 hash = 1;

  for (const char *at = thread->channel.name; *at; at++)
    hash = g_ascii_isdigit(*at) ? hash : sts_hash_mix(hash ^ (guint8)*at);
  return (guint32)hash | 1;
}

guint64 sts_chain_hash_link(StsChain *self, const StsLink *link) {
  guint32 *name = &self->threads[link->element.owner].name_hash;

  if (*name == 0)
    *name = sts_hash_thread_name(sts_capture_thread(self->capture, link->element.owner));
  /* Where a thread is preempted is chance. */
  if (link->is_running || link->wait.kind == STS_WAIT_CORE || link->wait.kind == STS_WAIT_QUOTA)
    return sts_hash_mix(sts_id_pair(*name, link->is_running ? STS_N_WAIT_KINDS : link->wait.kind)) ^
           link->wait.resource;

  const char *awaited =
      sts_capture_string(self->capture, sts_capture_resource(self->capture, link->wait.resource)->name);
  /* Files and objects on the heap come and go, and where they are waited for says more. */
  gboolean is_one_of_many = link->wait.kind == STS_WAIT_THREAD || link->wait.kind == STS_WAIT_CHILD ||
                            link->wait.kind == STS_WAIT_DISK || (awaited[0] == '0' && awaited[1] == 'x');
  return sts_hash_mix(sts_hash_mix(sts_id_pair(*name, link->wait.kind)) ^
                      sts_id_pair(link->function, is_one_of_many ? STS_NO_RESOURCE : link->wait.resource));
}

static void add_wait(StsChain *self, const StsLink *link) {
  gboolean is_first = self->n_waits == 0;
  Wait *wait = &self->waits[self->n_waits];
  const Wait *last = wait - !is_first;

  if (!is_first && link->wait.kind == STS_WAIT_LOCK && link->is_inferred && last->link.is_inferred &&
      link->wait.resource == last->link.wait.resource &&
      (link->stack == last->link.stack || link->wait.resource != STS_NO_RESOURCE) &&
      last->link.wait.kind == STS_WAIT_LOCK)
    return;
  wait->link = *link;
  wait->hash = sts_hash_mix((is_first ? 0 : last->hash) + sts_chain_hash_link(self, link));
  self->n_waits++;
}

static gboolean is_timer_stack(const StsChain *self, StsStackId stack) {
  const StsStacks *stacks = &self->capture->stacks;

  for (; stack != STS_NO_STACK; stack = stacks->parent[stack]) {
    StsStringId function = sts_stacks_top(stacks, stack)->function;
    for (gsize i = 0; function != STS_NO_STRING && i < G_N_ELEMENTS(timer_functions); i++)
      if (function == self->timer_functions[i])
        return TRUE;
  }
  return FALSE;
}

/* For a wait at which the chain ends. */
static StsCauseKind judge_wait(const StsChain *self, const StsRuns *runs, guint32 row, StsWaitKind kind) {
  if (kind == STS_WAIT_DISK || (kind == STS_WAIT_UNKNOWN && runs->category[row] == STS_CATEGORY_IO))
    return STS_CAUSE_DISK;
  if (kind == STS_WAIT_GPU)
    return STS_CAUSE_GPU;
  if (kind == STS_WAIT_QUOTA)
    return STS_CAUSE_QUOTA;
  if (kind == STS_WAIT_TIMER)
    return STS_CAUSE_TIMER;
  if (runs->readier[row] != STS_INTERRUPT)
    return STS_CAUSE_UNKNOWN;
  return is_timer_stack(self, STS_SPARSE_GET(runs, readier_stack, row)) ? STS_CAUSE_TIMER
                                                                        : STS_CAUSE_INTERRUPT;
}

/* The kernel's workers only pass on what the disk has done, and a signal only cuts a sleep short. */
gboolean sts_wait_leads_to_readier(const StsCapture *capture, StsThreadId readier, StsWaitKind kind) {
  if (!sts_is_thread(readier) || kind == STS_WAIT_TIMER || kind == STS_WAIT_QUOTA)
    return FALSE;
  return (kind != STS_WAIT_DISK && kind != STS_WAIT_GPU) ||
         sts_capture_thread(capture, readier)->kind != STS_KIND_KERNEL;
}

static StsStringId find_waking_function(StsChain *self, StsTime run_end) {
  if (self->n_steps < 2)
    return STS_NO_STRING;
  const Step *waiter = get_step(self, self->n_steps - 2), *step = waiter + 1;
  const StsRuns *runs = &waiter->thread->runs;
  guint32 row = waiter->n_started - 1;
  return waiter->n_started > 0 && runs->readier[row] == step->thread->channel.index &&
                 runs->readied[row] <= run_end
             ? find_function(self, STS_SPARSE_GET(runs, readier_stack, row))
             : STS_NO_STRING;
}

static StsWait get_edge_wait(const StsChain *self, const Step *step, StsWait otherwise) {
  StsResourceId resource = step->thread->edges.resource[step->edge];

  return resource == STS_NO_RESOURCE
             ? otherwise
             : (StsWait){sts_capture_resource(self->capture, resource)->kind, resource};
}

/* One that ends in a sleep is one wait with it. */
static StsStackId find_spin_stack(const StsChain *self, const Step *step, const StsLink *spin) {
  const StsThread *thread = step->thread;
  const StsSamples *samples = &self->capture->samples;
  StsRange range = {thread->edges.start[step->edge], thread->edges.end[step->edge]};
  guint32 row = spin->element.row, n_samples = thread->samples.table.n_rows;

  if (range.end == thread->runs.end[row] &&
      STS_SPARSE_GET(&thread->runs, resource, row) == spin->wait.resource)
    return STS_SPARSE_GET(&thread->runs, stack, row);
  guint32 place = sts_times_find_near(samples->time, samples->table.n_rows, thread->samples.row, 0, n_samples,
                                      n_samples, range);
  return place < n_samples ? samples->stack[thread->samples.row[place]] : STS_NO_STACK;
}

/* Each of these fills in @end for one state of the thread, and returns whom the chain goes on to. */

static StsThreadId look_at_run(StsChain *self, const Step *step, gboolean is_on_edge, StsChainEnd *end) {
  const StsEdges *edges = &step->thread->edges;
  StsThreadId holder = is_on_edge ? edges->holder[step->edge] : STS_NO_THREAD;

  end->kind = STS_CAUSE_EXECUTION;
  if (is_on_edge && (!sts_is_thread(holder) || self->threads[holder].place == 0)) {
    end->kind = holder == STS_INTERRUPT ? STS_CAUSE_INTERRUPT : STS_CAUSE_UNKNOWN;
    end->link.wait = get_edge_wait(self, step, (StsWait){STS_WAIT_UNKNOWN});
    end->link.is_inferred = edges->is_inferred[step->edge];
    if (holder == STS_INTERRUPT)
      end->link.core_holder = holder;
    else
      end->link.stack = find_spin_stack(self, step, &end->link);
    return holder;
  }
  end->link.is_running = TRUE;
  end->link.function = find_waking_function(self, end->range.end);
  return STS_NO_THREAD;
}

static StsThreadId look_at_readiness(const StsChain *self, const Step *step, gboolean is_on_edge,
                                     StsChainEnd *end) {
  StsWait wait = sts_runs_get_wait(self->capture, &step->thread->runs, end->link.element.row);

  if (is_on_edge)
    wait = get_edge_wait(self, step, wait);
  end->kind = wait.kind == STS_WAIT_QUOTA ? STS_CAUSE_QUOTA : STS_CAUSE_PREEMPTION;
  end->link.wait = wait.kind == STS_WAIT_QUOTA ? wait : (StsWait){STS_WAIT_CORE};
  return STS_NO_THREAD;
}

static StsThreadId look_at_wait(const StsChain *self, Step *step, gboolean is_on_edge, StsChainEnd *end) {
  const StsRuns *runs = &step->thread->runs;
  const StsEdges *edges = &step->thread->edges;
  StsLink *link = &end->link;
  guint32 row = link->element.row;
  StsThreadId next = STS_NO_THREAD;

  link->wait = sts_runs_get_wait(self->capture, runs, row);
  if (is_on_edge) {
    link->wait = get_edge_wait(self, step, link->wait);
    link->is_inferred = edges->is_inferred[step->edge];
    next = edges->holder[step->edge];
  } else if (sts_wait_leads_to_readier(self->capture, runs->readier[row], link->wait.kind)) {
    next = runs->readier[row];
    link->is_inferred = sts_wait_kind_is_lock(link->wait.kind) || sts_runs_readier_is_inferred(runs, row);
  }
  if (sts_is_thread(next)) {
    StsWaitKind kind = link->wait.kind;
    step->is_stuck = is_on_edge && !link->is_inferred &&
                     !sts_runs_have_wait_flag(runs, row, STS_WAIT_SERVES) &&
                     (sts_wait_kind_is_lock(kind) || runs->readier[row] == STS_NO_THREAD);
    step->is_held_up = step->is_stuck && (sts_runs_are_held_up(runs, row, kind) || kind == STS_WAIT_THREAD ||
                                          kind == STS_WAIT_CHILD);
    return next;
  }
  end->kind = judge_wait(self, runs, row, link->wait.kind);
  link->is_inferred = sts_runs_readier_is_inferred(runs, row) && link->wait.kind != STS_WAIT_TIMER &&
                      end->kind != STS_CAUSE_DISK && end->kind != STS_CAUSE_GPU;
  if (link->wait.kind == STS_WAIT_UNKNOWN && end->kind == STS_CAUSE_TIMER)
    link->wait.kind = STS_WAIT_TIMER;
  return STS_NO_THREAD;
}

/* Until a thread is born, whoever waits for it waits for its creator. */
static StsThreadId look_at_gap(const Step *step, StsChainEnd *end) {
  const StsThread *thread = step->thread;

  end->link.element = sts_element_for_thread(thread->channel.index);
  if (end->range.start >= thread->lifetime.start || !sts_is_thread(thread->creator))
    return STS_NO_THREAD;
  end->range.end = thread->lifetime.start;
  return thread->creator;
}

/* What the chain's last thread does from @now on. */
static StsThreadId look(StsChain *self, StsTime now, StsChainEnd *end) {
  Step *step = get_step(self, self->n_steps - 1);
  const StsThread *thread = step->thread;
  const StsRuns *runs = &thread->runs;
  const StsEdges *edges = &thread->edges;
  StsThreadId next;

  while (step->n_started < runs->table.n_rows && runs->start[step->n_started] <= now)
    step->n_started++;
  while (step->edge < edges->table.n_rows && edges->end[step->edge] <= now)
    step->edge++;
  gboolean is_on_edge = step->edge < edges->table.n_rows && edges->start[step->edge] <= now;
  guint32 row = step->n_started - 1;
  StsRange stall = step->n_started > 0 ? sts_thread_stall(thread, row) : (StsRange){now, now};

  *end = (StsChainEnd){STS_CAUSE_UNKNOWN,
                       {now, stall.end},
                       {{STS_ELEMENT_STALL, thread->channel.index, row}, .core_holder = STS_NO_THREAD}};
  step->is_stuck = FALSE;
  if (now >= stall.end) {
    end->range.end = step->n_started < runs->table.n_rows ? runs->start[step->n_started] : STS_TIME_LIMIT;
    next = look_at_gap(step, end);
  } else if (now < stall.start) {
    end->range.end = stall.start;
    end->link.element.kind = STS_ELEMENT_RUN;
    next = look_at_run(self, step, is_on_edge, end);
  } else {
    StsTime ready = sts_thread_ready_from(thread, row, stall);
    end->link.stack = STS_SPARSE_GET(runs, stack, row);
    end->range.end = now < ready ? ready : stall.end;
    next = now < ready ? look_at_wait(self, step, is_on_edge, end)
                       : look_at_readiness(self, step, is_on_edge, end);
  }
  if (end->link.stack != STS_NO_STACK)
    end->link.function = find_function(self, end->link.stack);
  if (step->edge < edges->table.n_rows)
    end->range.end = MIN(end->range.end, (is_on_edge ? edges->end : edges->start)[step->edge]);
  end->range.end = MIN(end->range.end, step->end);
  end->is_inferred = step->is_inferred || end->link.is_inferred;
  return next;
}

/* The last step leads back to that at @first. */
static void judge_cycle(StsChain *self, guint first, StsChainEnd *end) {
  gboolean is_held_up = FALSE;

  for (guint i = self->n_steps; i-- > first;) {
    if (!get_step(self, i)->is_stuck || !sts_step_budget_spend(self->budget, 1))
      return;
    is_held_up |= get_step(self, i)->is_held_up;
  }
  if (is_held_up) {
    end->kind = STS_CAUSE_DEADLOCK;
    end->cycle_start = get_step(self, first)->n_waits;
  }
}

void sts_chain_walk_some(StsChain *self, StsThreadId thread, StsRange range, StsLinkTest is_followed,
                         StsChainFunc func, gpointer data) {
  StsTime now = range.start;

  if (!sts_step_budget_check(self->budget))
    return;
  push(self, thread, range, FALSE);
  while (self->n_steps > 0) {
    if (!sts_step_budget_spend(self->budget, 1))
      now = range.end;
    if (now >= get_step(self, self->n_steps - 1)->end) {
      pop(self);
      continue;
    }
    StsChainEnd end;
    StsThreadId next = look(self, now, &end);
    if (sts_is_thread(next) && self->threads[next].place == 0) {
      if (is_followed && self->n_steps == 1 && !is_followed(&end.link, data)) {
        func(&end, data);
        now = end.range.end;
        continue;
      }
      if (end.link.element.kind != STS_ELEMENT_THREAD)
        add_wait(self, &end.link);
      push(self, next, end.range, end.is_inferred);
      continue;
    }
    if (sts_is_thread(next))
      judge_cycle(self, self->threads[next].place - 1, &end);
    func(&end, data);
    now = end.range.end;
  }
}

void sts_chain_walk(StsChain *self, StsThreadId thread, StsRange range, StsChainFunc func, gpointer data) {
  sts_chain_walk_some(self, thread, range, NULL, func, data);
}

guint sts_chain_count_waits(const StsChain *self) {
  return self->n_waits;
}

const StsLink *sts_chain_get_wait(const StsChain *self, guint index) {
  return &self->waits[index].link;
}

StsThreadId sts_chain_get_walked(const StsChain *self) {
  return get_step(self, 0)->thread->channel.index;
}

guint64 sts_chain_hash_waits(const StsChain *self) {
  return self->n_waits > 0 ? self->waits[self->n_waits - 1].hash : 0;
}
