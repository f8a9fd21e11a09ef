#include "sts-wait-verdict.h"

#include "sts-core-losses.h"
#include "sts-file-losses.h"

/* How many threads run, at most, while one does all of the work; and while a sleep holds everything up. */
#define SERIAL_LOAD 1.25
#define QUIET_LOAD 0.2

struct _StsWaitJudge {
  StsLedger *ledger;
  const StsCapture *capture;
  const StsProgram *program;
  StsAnswers *answers;

  /* Of the chain that is being judged. */
  const StsChainEnd *end;
  guint n_waits;

  /* The span that was last looked up, and for how long that holds. */
  StsThreadId span_thread;
  StsRange span_range;
  StsStringId span;
};

StsWaitJudge *sts_wait_judge_new(StsLedger *ledger, StsAnswers *answers) {
  return g_memdup2(&(StsWaitJudge){ledger, ledger->capture, ledger->program, answers}, sizeof(StsWaitJudge));
}

void sts_wait_judge_free(StsWaitJudge *self) {
  g_free(self);
}

static const StsLink *get_link(const StsWaitJudge *self, guint index) {
  return index < self->n_waits ? sts_chain_get_wait(self->ledger->chain, index) : &self->end->link;
}

static const StsThread *get_thread(const StsWaitJudge *self, const StsLink *link) {
  return sts_capture_thread(self->capture, link->element.owner);
}

static gboolean has_flag(const StsWaitJudge *self, const StsLink *link, StsWaitFlags flags) {
  return link->element.kind == STS_ELEMENT_STALL &&
         sts_runs_have_wait_flag(&get_thread(self, link)->runs, link->element.row, flags);
}

static gboolean is_never_idle(const StsLink *link) {
  return !link->is_running && link->wait.kind != STS_WAIT_CORE && !sts_wait_kind_can_be_idle(link->wait.kind);
}

/* Spinning is never idling. */
static gboolean is_held_up(const StsWaitJudge *self, const StsLink *link) {
  if (link->is_running || link->wait.kind == STS_WAIT_CORE)
    return FALSE;
  return is_never_idle(link) || link->element.kind == STS_ELEMENT_RUN ||
         has_flag(self, link, STS_WAIT_ASKS | STS_WAIT_IN_TASK);
}

static gboolean is_wrapper(const StsWaitJudge *self, const StsLink *link) {
  return sts_thread_is_of_wrapper(self->capture, link->element.owner);
}

/* The waits of a cycle make one finding, whichever of them it is entered at. */
static StsLoss judge_deadlock(const StsWaitJudge *self) {
  StsLoss loss = {STS_FINDING_DEADLOCK, .weight = STS_WEIGHT_BEHIND, .is_aside = self->end->cycle_start > 0,
                  .n_threads = self->n_waits + 1 - self->end->cycle_start};

  for (guint i = self->end->cycle_start; i <= self->n_waits; i++)
    loss.group += sts_chain_hash_link(self->ledger->chain, get_link(self, i));
  return loss;
}

static StsLoss judge_never_idle(const StsWaitJudge *self, guint index) {
  const StsLink *link = get_link(self, index);
  StsResourceId resource = link->wait.resource;
  StsLoss loss = {.group = resource, STS_WEIGHT_BEHIND, .cut = {STS_CUT_WAIT, link->element}};

  if (link->wait.kind == STS_WAIT_DISK) {
    loss = sts_judge_disk_wait(self->ledger, link);
    loss.weight = index > 0 ? STS_WEIGHT_BEHIND : loss.weight;
  } else if (link->wait.kind == STS_WAIT_GPU) {
    loss.kind = STS_FINDING_GPU;
    loss.group = link->element.owner;
  } else if (link->wait.kind == STS_WAIT_QUOTA) {
    loss.kind = STS_FINDING_QUOTA;
    loss.cut.kind = STS_CUT_READINESS;
  } else if (link->wait.kind == STS_WAIT_COLLECTOR) {
    loss.kind = STS_FINDING_COLLECTOR;
    loss.cut.kind = STS_CUT_PAUSE;
    loss.is_aside = has_flag(self, link, STS_WAIT_ASKS);
  } else {
    const char *name = sts_capture_string(self->capture, sts_capture_resource(self->capture, resource)->name);
    loss.kind = STS_FINDING_LOCK;
    /* Locks on the heap are alike if they are taken in one place. */
    if (!*name || g_str_has_prefix(name, "0x"))
      loss.group = sts_id_pair(1 + (link->function == STS_NO_STRING),
                               link->function != STS_NO_STRING ? link->function : link->element.owner);
  }
  return loss;
}

/* A sleep that comes again and again in one place paces a loop. */
static gboolean paces_loop(const StsWaitJudge *self, const StsLink *link) {
  enum { REACH = 16, MIN_REPEATS = 2 };
  const StsRuns *runs = &get_thread(self, link)->runs;
  guint32 row = link->element.row, n_repeats = 0;

  for (guint32 near = row - MIN(row, REACH); near < runs->table.n_rows && near <= row + REACH; near++)
    n_repeats += near != row && STS_SPARSE_GET(runs, stack, near) == link->stack &&
                 sts_runs_get_wait(self->capture, runs, near).kind == STS_WAIT_TIMER;
  return n_repeats >= MIN_REPEATS || has_flag(self, link, STS_WAIT_BETWEEN_TASKS | STS_WAIT_SERVES);
}

/* A thread that starts others, and sleeps once for most of its life, sets how long they work. */
static gboolean times_own_threads(const StsWaitJudge *self, const StsLink *sleep) {
  const StsThread *thread = get_thread(self, sleep);

  return self->program->has_started_threads[sleep->element.owner] &&
         sts_range_length(sts_thread_stall(thread, sleep->element.row)) >
             sts_range_length(thread->lifetime) / 2;
}

/* For a sleep on the critical path whose output nobody waits for: whether it does more than pace a loop, or
 * set how long the others work. */
static gboolean sleep_holds_up(const StsWaitJudge *self) {
  const StsChainEnd *end = self->end;
  StsTime middle = end->range.start + sts_range_length(end->range) / 2;

  if (paces_loop(self, &end->link) || times_own_threads(self, &end->link))
    return FALSE;
  if (self->n_waits == 0)
    return sts_program_count_alive(self->program, middle) <= 1;
  return sts_program_measure_load(self->program, end->range) < QUIET_LOAD;
}

/* For a join or a wait for a child that is only on the critical path. A program whose parts all work is not
 * held up, and neither is one whose only worker does. */
static gboolean end_holds_up(const StsWaitJudge *self, const StsLink *victim) {
  const StsChainEnd *end = self->end;

  if (end->kind == STS_CAUSE_TIMER)
    return sleep_holds_up(self);
  if (end->kind != STS_CAUSE_EXECUTION || sts_program_measure_load(self->program, end->range) > SERIAL_LOAD)
    return FALSE;
  return victim->wait.kind == STS_WAIT_CHILD ||
         sts_program_shares_work(self->program, end->link.element.owner);
}

/* For a wait that would be idling, but for the critical path. */
static gboolean critical_wait_holds_up(const StsWaitJudge *self, const StsLink *victim) {
  const StsLink *last = &self->end->link;
  StsWaitKind kind = victim->wait.kind;

  /* In a damaged file a sleep can lead on, and the chain then end in anything. */
  if (kind == STS_WAIT_TIMER)
    return self->end->kind == STS_CAUSE_TIMER && sleep_holds_up(self);
  if (sts_wait_passes_on(kind))
    return end_holds_up(self, victim);
  if (self->n_waits == 0 || !self->program->has_thread[last->element.owner] ||
      (kind == STS_WAIT_SOCKET && has_flag(self, victim, STS_WAIT_SERVES)))
    return FALSE;
  /* Go's threads wait for any goroutine to become runnable. */
  if (self->capture->has_goroutines && kind == STS_WAIT_CONDITION && has_flag(self, victim, STS_WAIT_SERVES))
    return FALSE;
  if (kind == STS_WAIT_PIPE && self->end->kind == STS_CAUSE_TIMER)
    return !times_own_threads(self, last) &&
           sts_program_measure_load(self->program, self->end->range) < QUIET_LOAD;
  /* What a wrapper ends is the run, unless it writes to the program. */
  return kind == STS_WAIT_PIPE ||
         (kind != STS_WAIT_UNKNOWN && !is_wrapper(self, last) && !is_wrapper(self, get_link(self, 1)) &&
          self->end->kind != STS_CAUSE_UNKNOWN);
}

static StsFindingKind choose_kind(const StsWaitJudge *self, const StsLink *victim, StsStringId span) {
  StsWaitKind kind = victim->wait.kind;

  if (kind == STS_WAIT_TIMER || (kind == STS_WAIT_THREAD && self->end->kind == STS_CAUSE_TIMER))
    return STS_FINDING_SLEEP;
  if (kind == STS_WAIT_CONDITION && victim->element.kind == STS_ELEMENT_RUN)
    return STS_FINDING_SPIN;
  if (kind == STS_WAIT_CHILD)
    return STS_FINDING_CHILD;
  if (kind == STS_WAIT_THREAD || kind == STS_WAIT_BARRIER)
    return STS_FINDING_IMBALANCE;
  if (kind == STS_WAIT_SOCKET || kind == STS_WAIT_PIPE)
    return STS_FINDING_ANSWER;
  return span != STS_NO_STRING ? STS_FINDING_BLOCKED_SPAN : STS_FINDING_STARVED;
}

static StsStringId find_span(StsWaitJudge *self, StsThreadId thread, StsTime time) {
  if (thread != self->span_thread || time < self->span_range.start || time >= self->span_range.end) {
    self->span_thread = thread;
    self->span_range = (StsRange){time, STS_TIME_LIMIT};
    self->span = sts_activity_find_span(self->ledger->activity, thread, time, &self->span_range.end);
  }
  return self->span;
}

/* For a chain with nothing in it that is never idle. */
static gboolean judge_plain_wait(StsWaitJudge *self, StsLoss *loss) {
  const StsChainEnd *end = self->end;
  const StsLink *victim = get_link(self, 0);
  gboolean is_main = get_thread(self, victim)->kind == STS_KIND_MAIN, is_own = is_held_up(self, victim);

  if (is_wrapper(self, victim) || (!is_own && !critical_wait_holds_up(self, victim)))
    return FALSE;
  /* A wrapper answers nothing: it has ended the asker. */
  if (victim->wait.kind == STS_WAIT_SOCKET && self->n_waits > 0 && is_wrapper(self, get_link(self, 1)))
    return FALSE;
  /* A pool's threads wait at its barrier while the program has no work for them. */
  if (victim->wait.kind == STS_WAIT_BARRIER && !is_main && !end->link.is_running &&
      !is_held_up(self, &end->link))
    return FALSE;
  StsStringId span = is_main ? find_span(self, victim->element.owner, end->range.start) : STS_NO_STRING;
  StsFindingKind kind = choose_kind(self, victim, span);
  StsLink culprit = end->link;

  /* Whatever one culprit does in one way is one finding. */
  culprit.function = STS_NO_STRING;
  *loss = (StsLoss){kind,
                    sts_chain_hash_link(self->ledger->chain, victim) +
                        sts_hash_mix(sts_chain_hash_link(self->ledger->chain, &culprit)),
                    !is_own ? STS_WEIGHT_CRITICAL
                    : has_flag(self, victim, STS_WAIT_ASKS)
                        ? sts_answers_weigh(self->answers, victim->element,
                                            get_link(self, MIN(1, self->n_waits))->element.owner)
                        : STS_WEIGHT_ASKED,
                    .cut = {!end->link.is_running           ? STS_CUT_WAIT
                            : kind == STS_FINDING_IMBALANCE ? STS_CUT_SHARED_WORK
                                                            : STS_CUT_WORK,
                            end->link.element}};
  /* What another program does cannot be replayed, so the wait for it goes. */
  if (!self->program->has_thread[end->link.element.owner] || end->link.element.kind == STS_ELEMENT_THREAD)
    loss->cut = (StsCut){STS_CUT_WAIT, victim->element};
  if (kind == STS_FINDING_BLOCKED_SPAN) {
    loss->group = loss->name = span;
    loss->weight = STS_WEIGHT_IN_SPAN;
  }
  return TRUE;
}

/* Such a victim only stands in line behind one of the program's own, whose loss it is. */
static gboolean yields(const StsWaitJudge *self) {
  const StsLink *victim = get_link(self, 0);

  if (is_held_up(self, victim) && !sts_wait_passes_on(victim->wait.kind))
    return FALSE;
  for (guint i = 1; i <= self->n_waits; i++) {
    const StsLink *link = get_link(self, i);
    if (self->program->has_thread[link->element.owner] && is_held_up(self, link) &&
        (is_never_idle(link) || !is_wrapper(self, link)))
      return TRUE;
  }
  return FALSE;
}

static gboolean judge(StsWaitJudge *self, StsWaitVerdict *verdict) {
  const StsChainEnd *end = self->end;
  const StsLink *victim = get_link(self, 0);

  if (end->kind == STS_CAUSE_DEADLOCK) {
    verdict->loss = judge_deadlock(self);
    return TRUE;
  }
  if (yields(self) ||
      (victim->wait.kind == STS_WAIT_GPU && get_thread(self, victim)->kind == STS_KIND_GRAPHICS))
    return FALSE;
  for (guint i = 0; i <= self->n_waits; i++) {
    if (is_never_idle(get_link(self, i))) {
      verdict->principal = i;
      verdict->loss = judge_never_idle(self, i);
      return TRUE;
    }
  }
  if (self->n_waits == 0 && victim->core_holder == STS_INTERRUPT) {
    verdict->loss = (StsLoss){STS_FINDING_CORES_TAKEN, G_MAXUINT64, STS_WEIGHT_BEHIND,
                              .cut = {STS_CUT_WORK, victim->element}};
    return TRUE;
  }
  if (victim->is_running)
    return FALSE;
  /* The program's own wait for a core is its own loss. */
  gboolean is_booked = end->link.wait.kind == STS_WAIT_CORE && !end->link.is_running &&
                       self->program->has_thread[end->link.element.owner];
  return judge_plain_wait(self, &verdict->loss) &&
         (!is_booked || verdict->loss.kind == STS_FINDING_BLOCKED_SPAN);
}

gboolean sts_wait_judge_decide(StsWaitJudge *self, const StsChainEnd *end, StsWaitVerdict *verdict) {
  StsLoss *loss = &verdict->loss;

  self->end = end;
  self->n_waits = sts_chain_count_waits(self->ledger->chain);
  *verdict = (StsWaitVerdict){0};
  if (!sts_step_budget_spend(&self->ledger->budget, self->n_waits) || !judge(self, verdict))
    return FALSE;

  const StsLink *principal = get_link(self, verdict->principal);
  if (verdict->principal > 0 || loss->instance.kind == STS_ELEMENT_NONE)
    loss->instance = get_link(self, 0)->element;
  if (loss->name == STS_NO_STRING)
    loss->name = principal->function;
  loss->other = verdict->principal < self->n_waits ? get_link(self, verdict->principal + 1)->element.owner
                                                   : principal->core_holder;
  if (end->kind == STS_CAUSE_PREEMPTION && verdict->principal < self->n_waits &&
      (loss->kind == STS_FINDING_LOCK || loss->kind == STS_FINDING_BLOCKED_SPAN))
    verdict->inverted = sts_measure_inversion(self->ledger, principal->element, end);
  return TRUE;
}
