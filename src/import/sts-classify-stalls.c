#include "sts-classify.h"

typedef struct {
  guint8 wait, interrupt; /* rule numbers */
} Verdict;

struct _StsVerdicts {
  const StsRules *rules;
  Verdict *of_stack;
};

static Verdict judge_frame(const StsCapture *capture, const StsRules *rules, StsFrame *frame) {
  const char *function = sts_capture_string(capture, frame->function);
  Verdict verdict = {sts_patterns_match_function(rules->wait_functions, function), STS_NO_RULE};

  if (frame->origin == STS_FRAME_KERNEL)
    verdict.interrupt = sts_patterns_match_function(rules->interrupt_functions, function);
  else if (sts_patterns_match(rules->system_modules, sts_capture_string(capture, frame->module)) !=
           STS_NO_RULE)
    frame->origin = STS_FRAME_LIBRARY;
  return verdict;
}

StsVerdicts *sts_verdicts_new(StsCapture *capture) {
  StsStacks *stacks = &capture->stacks;
  StsVerdicts *self = g_new(StsVerdicts, 1);
  g_autofree Verdict *of_frame = g_new0(Verdict, stacks->frames->len);

  self->rules = sts_rules_get();
  for (guint i = 0; i < stacks->frames->len; i++)
    of_frame[i] = judge_frame(capture, self->rules, &g_array_index(stacks->frames, StsFrame, i));

  self->of_stack = g_new0(Verdict, stacks->table.n_rows);
  self->of_stack[STS_NO_STACK] = (Verdict){STS_NO_RULE, STS_NO_RULE};
  for (StsStackId stack = 1; stack < stacks->table.n_rows; stack++) {
    Verdict outer = self->of_stack[stacks->parent[stack]], own = of_frame[stacks->frame[stack]];
    self->of_stack[stack] = (Verdict){MIN(outer.wait, own.wait), MIN(outer.interrupt, own.interrupt)};
  }
  return self;
}

void sts_verdicts_free(StsVerdicts *self) {
  g_free(self->of_stack);
  g_free(self);
}

const StsWaitRule *sts_verdicts_get_wait(const StsVerdicts *self, StsStackId stack) {
  guint8 rule = self->of_stack[stack].wait;

  return rule == STS_NO_RULE ? NULL : &g_array_index(self->rules->waits, StsWaitRule, rule);
}

static StsWaitReason reason_without_stack(const StsThread *thread, StsState state, guint32 operation) {
  if (state == STS_STATE_DEAD)
    return STS_REASON_EXIT;
  if (state == STS_STATE_STOPPED)
    return STS_REASON_STOPPED;
  if (operation != STS_NO_ROW)
    return sts_items_direction(&thread->file_operations, operation) == STS_DIRECTION_READ
               ? STS_REASON_FILE_READ
               : STS_REASON_FILE_WRITE;
  if (state == STS_STATE_IDLE || state == STS_STATE_PARKED)
    return STS_REASON_IDLE;
  return state == STS_STATE_UNINTERRUPTIBLE ? STS_REASON_UNINTERRUPTIBLE : STS_REASON_NONE;
}

static StsCategory category_without_stack(StsState state, StsThreadId readier, guint32 operation) {
  if (operation != STS_NO_ROW || state == STS_STATE_UNINTERRUPTIBLE)
    return STS_CATEGORY_IO;
  if (sts_is_thread(readier))
    return STS_CATEGORY_SYNCHRONIZATION;
  return readier == STS_INTERRUPT || state == STS_STATE_IDLE ? STS_CATEGORY_SLEEP : STS_CATEGORY_UNKNOWN;
}

static void classify_stall(StsThread *thread, guint32 row, const StsVerdicts *verdicts) {
  StsRuns *runs = &thread->runs;
  StsState state = runs->state[row];
  const StsWaitRule *rule = sts_verdicts_get_wait(verdicts, STS_SPARSE_GET(runs, stack, row));

  if (state == STS_STATE_RUNNABLE) {
    runs->category[row] = STS_CATEGORY_PREEMPTION;
    if (rule && rule->reason == STS_REASON_YIELD)
      runs->reason[row] = STS_REASON_YIELD;
    return;
  }
  if (state == STS_STATE_DEAD || (rule && rule->reason == STS_REASON_YIELD))
    rule = NULL;
  if (verdicts->of_stack[STS_SPARSE_GET(runs, readier_stack, row)].interrupt != STS_NO_RULE)
    runs->readier[row] = STS_INTERRUPT;

  guint32 operation = sts_items_find(&thread->file_operations, runs->end[row]);
  runs->reason[row] = rule ? rule->reason : reason_without_stack(thread, state, operation);
  runs->category[row] = rule && rule->category != STS_CATEGORY_UNKNOWN
                            ? rule->category
                            : category_without_stack(state, runs->readier[row], operation);
}

void sts_classify_stalls(StsCapture *capture, const StsVerdicts *verdicts) {
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    StsThread *thread = sts_capture_thread(capture, id);
    for (guint32 row = 0; row < thread->runs.table.n_rows; row++)
      if (thread->runs.flags[row] & STS_RUN_SWITCHED_OUT)
        classify_stall(thread, row, verdicts);
  }
}
