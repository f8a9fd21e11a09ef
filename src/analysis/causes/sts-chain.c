#include "sts-chain.h"

#include <glib/gi18n.h>

const StsTerm sts_cause_kinds[] = {
    [STS_CAUSE_EXECUTION] = {"execution", N_("Execution")},
    [STS_CAUSE_PREEMPTION] = {"preemption", N_("Preemption")},
    [STS_CAUSE_DISK] = {"disk", N_("Disk")},
    [STS_CAUSE_GPU] = {"gpu", N_("GPU")},
    [STS_CAUSE_TIMER] = {"timer", N_("Timer")},
    [STS_CAUSE_INTERRUPT] = {"interrupt", N_("Interrupt")},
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
  StsTime end;
  gboolean is_inferred;
} Step;

struct _StsChain {
  const StsCapture *capture;
  StsStepBudget *budget;
  Step *steps; /* room for every thread */
  guint n_steps;
  guint8 *on_chain;
  StsStringId timer_functions[G_N_ELEMENTS(timer_functions)];
};

StsChain *sts_chain_new(const StsCapture *capture, StsStepBudget *budget) {
  StsChain *self = g_new(StsChain, 1);

  *self = (StsChain){capture, budget, g_new(Step, capture->threads->len),
                     .on_chain = g_new0(guint8, capture->threads->len)};
  for (gsize i = 0; i < G_N_ELEMENTS(timer_functions); i++)
    self->timer_functions[i] = sts_strings_find(capture->strings, timer_functions[i]);
  return self;
}

void sts_chain_free(StsChain *self) {
  g_free(self->steps);
  g_free(self->on_chain);
  g_free(self);
}

static void push(StsChain *self, StsThreadId id, StsRange range, gboolean is_inferred) {
  const StsThread *thread = sts_capture_thread(self->capture, id);

  self->on_chain[id] = TRUE;
  self->steps[self->n_steps++] =
      (Step){thread, sts_thread_find_run(thread, range.start) + 1, range.end, is_inferred};
}

static void pop(StsChain *self) {
  self->on_chain[self->steps[--self->n_steps].thread->channel.index] = FALSE;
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

/* For a wait that no thread ended. */
static StsCauseKind judge_wait(const StsChain *self, const StsRuns *runs, guint32 row) {
  StsWaitReason reason = sts_runs_get_general_reason(runs, row);
  /* Windows itself says so, whether or not the wake-up was recorded. */
  gboolean is_told = runs->reason[row] >= STS_REASON_WINDOWS &&
                     (reason == STS_REASON_SLEEP || reason == STS_REASON_PAGE_FAULT);

  if (runs->category[row] == STS_CATEGORY_IO && !sts_wait_is_on_stream(reason))
    return STS_CAUSE_DISK;
  if (runs->category[row] == STS_CATEGORY_GPU)
    return STS_CAUSE_GPU;
  if (runs->readier[row] != STS_INTERRUPT && !is_told)
    return STS_CAUSE_UNKNOWN;
  if (reason == STS_REASON_PAGE_FAULT)
    return STS_CAUSE_DISK;
  return reason == STS_REASON_SLEEP || is_timer_stack(self, STS_SPARSE_GET(runs, readier_stack, row))
             ? STS_CAUSE_TIMER
             : STS_CAUSE_INTERRUPT;
}

static StsStackId find_waking_stack(const StsChain *self, StsTime run_end) {
  if (self->n_steps < 2)
    return STS_NO_STACK;
  const Step *waiter = &self->steps[self->n_steps - 2];
  const StsRuns *runs = &waiter->thread->runs;
  guint32 row = waiter->n_started - 1;
  return runs->readied[row] <= run_end ? STS_SPARSE_GET(runs, readier_stack, row) : STS_NO_STACK;
}

/* What the chain's last thread does from @now on. Returns its readier if the chain goes on there. */
static StsThreadId look(StsChain *self, StsTime now, StsChainEnd *end) {
  Step *step = &self->steps[self->n_steps - 1];
  const StsThread *thread = step->thread;
  const StsRuns *runs = &thread->runs;
  StsThreadId id = thread->channel.index;

  while (step->n_started < runs->table.n_rows && runs->start[step->n_started] <= now)
    step->n_started++;
  StsTime next_run = step->n_started < runs->table.n_rows ? runs->start[step->n_started] : STS_TIME_LIMIT;
  guint32 row = step->n_started - 1;
  StsRange stall = step->n_started > 0 ? sts_thread_stall(thread, row) : (StsRange){now, now};
  StsThreadId readier = STS_NO_THREAD;

  if (now >= stall.end) {
    *end = (StsChainEnd){STS_CAUSE_UNKNOWN, {now, next_run}, sts_element_for_thread(id)};
  } else if (now < stall.start) {
    *end = (StsChainEnd){STS_CAUSE_EXECUTION,
                         {now, stall.start},
                         {STS_ELEMENT_RUN, id, row},
                         find_waking_stack(self, stall.start)};
  } else if (now >= sts_thread_ready_from(thread, row, stall)) {
    *end = (StsChainEnd){STS_CAUSE_PREEMPTION, {now, stall.end}, {STS_ELEMENT_STALL, id, row}};
  } else {
    readier = runs->readier[row];
    *end = (StsChainEnd){sts_is_thread(readier) ? STS_CAUSE_UNKNOWN : judge_wait(self, runs, row),
                         {now, sts_thread_ready_from(thread, row, stall)},
                         {STS_ELEMENT_STALL, id, row}};
    end->is_inferred =
        sts_runs_readier_is_inferred(runs, row) && end->kind != STS_CAUSE_DISK && end->kind != STS_CAUSE_GPU;
  }
  end->is_inferred |= step->is_inferred;
  end->range.end = MIN(end->range.end, step->end);
  return sts_is_thread(readier) && !self->on_chain[readier] ? readier : STS_NO_THREAD;
}

void sts_chain_walk(StsChain *self, StsThreadId thread, StsRange range, StsChainFunc func, gpointer data) {
  StsTime now = range.start;

  if (!sts_step_budget_check(self->budget))
    return;
  push(self, thread, range, FALSE);
  while (self->n_steps > 0) {
    if (!sts_step_budget_spend(self->budget, 1))
      now = range.end;
    if (now >= self->steps[self->n_steps - 1].end) {
      pop(self);
      continue;
    }
    StsChainEnd end;
    StsThreadId readier = look(self, now, &end);
    if (readier != STS_NO_THREAD) {
      push(self, readier, end.range, end.is_inferred);
    } else {
      func(&end, data);
      now = end.range.end;
    }
  }
}

guint sts_chain_count_waits(const StsChain *self) {
  return self->n_steps - 1;
}

StsElement sts_chain_get_wait(const StsChain *self, guint index) {
  const Step *step = &self->steps[index];

  return (StsElement){STS_ELEMENT_STALL, step->thread->channel.index, step->n_started - 1};
}

StsHolders sts_holders_begin(const StsCapture *capture, StsElement stall, StsRange range) {
  const StsThread *thread = sts_capture_thread(capture, stall.owner);
  gboolean was_preempted = thread->runs.state[stall.row] == STS_STATE_RUNNABLE;
  guint16 number = was_preempted ? thread->runs.core[stall.row] : sts_thread_next_core(thread, stall.row);

  if (number == STS_NO_CORE || sts_range_length(range) == 0)
    return (StsHolders){0};
  const StsCore *core = sts_capture_core(capture, number);
  guint32 n_started = sts_times_search(core->slices.time, 0, core->slices.table.n_rows, range.start + 1);
  return (StsHolders){core, range, n_started - (n_started > 0)};
}

gboolean sts_holders_next(StsHolders *self) {
  const StsCore *core = self->core;

  if (!core || self->next == core->slices.table.n_rows || core->slices.time[self->next] >= self->range.end)
    return FALSE;
  self->holder = core->slices.thread[self->next];
  self->priority = core->slices.to_priority[self->next];
  /* A batch of switches has only the priority with which each thread leaves. */
  if (self->priority == STS_NO_PRIORITY && self->next + 1 < core->slices.table.n_rows)
    self->priority = core->slices.from_priority[self->next + 1];
  self->time = sts_range_overlap(sts_core_slice(core, self->next), self->range);
  self->next++;
  return TRUE;
}

guint32 sts_holders_count(const StsHolders *self) {
  const StsCore *core = self->core;

  return core ? sts_times_gallop(core->slices.time, self->next, core->slices.table.n_rows, self->range.end) -
                    self->next
              : 0;
}
