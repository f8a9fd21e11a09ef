/* Java makes each sleep catch an exception, so programs have a helper for it. Its caller tells more. */
#include "sts-classify.h"
#include "sts-scripts.h"

typedef struct {
  StsStringId caller;
  gboolean has_two_callers, calls_program;
} Function;

enum { SLEEPS = 1 << 0, WAITS_FOR_LOCK = 1 << 1 };

typedef struct {
  const StsCapture *capture;
  StsIdMap numbers;
  GArray *functions;
  guint8 *deeds; /* of each frame */
} Survey;

static Function *get_function(Survey *self, const StsFrame *frame) {
  guint32 number = sts_id_map_number(&self->numbers, frame->function);

  g_array_set_size(self->functions, self->numbers.n_used);
  return &g_array_index(self->functions, Function, number);
}

static void note_call(Survey *self, const StsFrame *caller, const StsFrame *frame) {
  get_function(self, caller)->calls_program = TRUE;
  Function *function = get_function(self, frame);
  function->has_two_callers |= function->caller != STS_NO_STRING && function->caller != caller->function;
  function->caller = caller->function;
}

static void survey_stacks(Survey *self, const StsVerdicts *verdicts) {
  const StsStacks *stacks = &self->capture->stacks;
  g_autofree StsStackId *innermost = g_new0(StsStackId, stacks->table.n_rows); /* of the language's frames */

  for (StsStackId stack = 1; stack < stacks->table.n_rows; stack++) {
    const StsFrame *frame = sts_stacks_top(stacks, stack);
    const StsResourceRule *rule = sts_verdicts_get_resource(verdicts, stack);
    StsStackId outer = innermost[stacks->parent[stack]];

    innermost[stack] = sts_frame_is_of_managed_program(self->capture, frame) ? stack : outer;
    if (outer != STS_NO_STACK && innermost[stack] == stack)
      note_call(self, sts_stacks_top(stacks, outer), frame);
    else if (outer != STS_NO_STACK && rule && rule->kind == STS_WAIT_LOCK)
      self->deeds[stacks->frame[outer]] |= WAITS_FOR_LOCK;
    else if (outer != STS_NO_STACK && rule && rule->kind == STS_WAIT_TIMER && outer == stacks->parent[stack])
      self->deeds[stacks->frame[outer]] |= SLEEPS;
  }
}

void sts_hide_sleep_helpers(StsCapture *capture, const StsVerdicts *verdicts) {
  GArray *frames = capture->stacks.frames;
  guint first = 0;

  while (first < frames->len &&
         !sts_frame_is_of_managed_program(capture, &g_array_index(frames, StsFrame, first)))
    first++;
  if (first == frames->len)
    return;
  g_autoptr(GArray) functions = g_array_new(FALSE, TRUE, sizeof(Function));
  g_autofree guint8 *deeds = g_new0(guint8, frames->len);
  Survey self = {capture, .functions = functions, .deeds = deeds};

  survey_stacks(&self, verdicts);
  for (StsFrameId id = first; id < frames->len; id++) {
    StsFrame *frame = &g_array_index(frames, StsFrame, id);
    const Function *function = deeds[id] == SLEEPS ? get_function(&self, frame) : NULL;
    if (function && function->has_two_callers && !function->calls_program)
      frame->own_name = STS_NO_STRING;
  }
  sts_id_map_clear(&self.numbers);
}
