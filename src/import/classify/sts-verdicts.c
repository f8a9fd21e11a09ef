#include "sts-verdicts.h"

typedef struct {
  guint8 wait; /* a rule's number */
  guint8 is_interrupt : 1, is_disk_completion : 1;
} Verdict;

struct _StsVerdicts {
  const StsRules *rules;
  Verdict *of_stack;
};

/* A capture has far fewer modules than frames, so @known keeps each one's rule. */
static guint8 match_module(const StsCapture *capture, const StsPatterns *patterns, StsIdMap *known,
                           StsStringId module) {
  if (sts_id_map_get(known, module) == STS_NO_ID)
    sts_id_map_set(known, module, sts_patterns_match_module(patterns, sts_capture_string(capture, module)));
  return sts_id_map_get(known, module);
}

static Verdict *judge_frames(StsCapture *capture, const StsRules *rules) {
  GArray *frames = capture->stacks.frames;
  Verdict *verdicts = g_new0(Verdict, frames->len);
  g_auto(StsIdMap) wait_modules = {0};
  g_auto(StsIdMap) system_modules = {0};

  for (guint i = 0; i < frames->len; i++) {
    StsFrame *frame = &g_array_index(frames, StsFrame, i);
    const char *function = sts_capture_string(capture, frame->function);
    gboolean in_kernel = frame->origin == STS_FRAME_KERNEL;
    Verdict *verdict = &verdicts[i];

    verdict->wait = match_module(capture, rules->wait_modules, &wait_modules, frame->module);
    if (!in_kernel &&
        match_module(capture, rules->system_modules, &system_modules, frame->module) != STS_NO_RULE)
      frame->origin = STS_FRAME_LIBRARY;
    if (frame->unnamed)
      continue;
    guint8 wait = sts_patterns_match_function(
        in_kernel ? rules->wait_kernel_functions : rules->wait_functions, function);
    verdict->wait = MIN(verdict->wait, wait);
    if (in_kernel) {
      verdict->is_interrupt =
          sts_patterns_match_function(rules->interrupt_functions, function) != STS_NO_RULE;
      verdict->is_disk_completion =
          sts_patterns_match_function(rules->disk_completions, function) != STS_NO_RULE;
    }
  }
  return verdicts;
}

StsVerdicts *sts_verdicts_new(StsCapture *capture) {
  StsStacks *stacks = &capture->stacks;
  StsVerdicts *self = g_new(StsVerdicts, 1);
  g_autofree Verdict *of_frame = judge_frames(capture, sts_rules_get());

  self->rules = sts_rules_get();
  self->of_stack = g_new0(Verdict, stacks->table.n_rows);
  self->of_stack[STS_NO_STACK].wait = STS_NO_RULE;
  for (StsStackId stack = 1; stack < stacks->table.n_rows; stack++) {
    Verdict outer = self->of_stack[stacks->parent[stack]], own = of_frame[stacks->frame[stack]];
    self->of_stack[stack] = (Verdict){MIN(outer.wait, own.wait), outer.is_interrupt | own.is_interrupt,
                                      outer.is_disk_completion | own.is_disk_completion};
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

gboolean sts_verdicts_is_interrupt(const StsVerdicts *self, StsStackId stack) {
  return self->of_stack[stack].is_interrupt;
}

gboolean sts_verdicts_is_disk_completion(const StsVerdicts *self, StsStackId stack) {
  return self->of_stack[stack].is_disk_completion;
}
