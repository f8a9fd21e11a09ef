#include "sts-verdicts.h"

#include "sts-function-name.h"
#include "sts-scripts.h"

typedef struct {
  guint8 wait, resource;  /* rules' numbers */
  guint8 innermost, spin; /* the same, of the innermost frame outside the kernel */
  guint8 script;          /* the same, of the innermost script's function that names a place */
  guint8 is_interrupt : 1, is_disk_completion : 1;
} Verdict;

struct _StsVerdicts {
  const StsRules *rules;
  Verdict *of_frame, *of_stack;
  guint32 n_frames, n_stacks;
  gboolean has_scripts;
};

/* A capture has far fewer modules than frames, so @known keeps each one's rule. */
static guint8 match_module(const StsCapture *capture, const StsPatterns *patterns, StsIdMap *known,
                           StsStringId module) {
  if (sts_id_map_get(known, module) == STS_NO_ID)
    sts_id_map_set(known, module, sts_patterns_match_module(patterns, sts_capture_string(capture, module)));
  return sts_id_map_get(known, module);
}

static StsStringId name_own_frame(StsCapture *capture, const StsRules *rules, const StsFrame *frame) {
  const char *function = sts_capture_string(capture, frame->function);

  if (frame->unnamed)
    return g_str_equal(function, STS_UNKNOWN_FUNCTION) ? STS_NO_STRING : frame->function;
  if (sts_patterns_match_function(rules->startup_functions, function) != STS_NO_RULE ||
      sts_patterns_match_function(rules->wrapper_functions, function) != STS_NO_RULE ||
      sts_patterns_match(rules->wrapper_files, sts_capture_string(capture, frame->file)) != STS_NO_RULE)
    return STS_NO_STRING;
  return sts_strings_add_len(capture->strings, function, sts_function_name_trim_clones(function));
}

/* The rules for native functions do not hold for a script's, which can have the same names. */
static Verdict judge_script_frame(const StsCapture *capture, const StsRules *rules, StsFrame *frame) {
  const char *file = sts_capture_string(capture, frame->file);
  g_autofree char *place = g_strconcat(file, ":", sts_capture_string(capture, frame->function), NULL);
  gboolean is_in_library = sts_patterns_match(rules->script_libraries, file) != STS_NO_RULE;

  if (is_in_library)
    frame->origin = STS_FRAME_LIBRARY;
  if (!is_in_library || sts_patterns_match(rules->script_wrappers, place) == STS_NO_RULE)
    frame->own_name = frame->function;
  return (Verdict){STS_NO_RULE, STS_NO_RULE, STS_NO_RULE, STS_NO_RULE,
                   sts_patterns_match(rules->innermost_scripts, place)};
}

/* Once the scripts' own frames are known, their interpreter's name no place. */
static void hide_interpreters(StsVerdicts *self, StsCapture *capture) {
  GArray *frames = capture->stacks.frames;
  g_auto(StsIdMap) modules = {0};
  guint first = self->has_scripts ? self->n_frames : 0;

  for (guint i = self->n_frames; i < frames->len && !self->has_scripts; i++)
    self->has_scripts = sts_frame_is_of_script(&g_array_index(frames, StsFrame, i));
  for (guint i = first; self->has_scripts && i < frames->len; i++) {
    StsFrame *frame = &g_array_index(frames, StsFrame, i);
    if (!sts_frame_is_of_script(frame) &&
        match_module(capture, self->rules->interpreter_modules, &modules, frame->module) != STS_NO_RULE) {
      frame->origin = STS_FRAME_LIBRARY;
      frame->own_name = STS_NO_STRING;
    }
  }
}

static void judge_frames(StsCapture *capture, const StsRules *rules, Verdict *verdicts, guint first) {
  GArray *frames = capture->stacks.frames;
  g_auto(StsIdMap) wait_modules = {0};
  g_auto(StsIdMap) system_modules = {0};
  g_auto(StsIdMap) c_libraries = {0};
  g_auto(StsIdMap) innermost_modules = {0};
  g_auto(StsIdMap) spin_modules = {0};

  for (guint i = first; i < frames->len; i++) {
    StsFrame *frame = &g_array_index(frames, StsFrame, i);
    const char *function = sts_capture_string(capture, frame->function);
    gboolean in_kernel = frame->origin == STS_FRAME_KERNEL;
    Verdict *verdict = &verdicts[i];

    if (sts_frame_is_of_script(frame)) {
      *verdict = judge_script_frame(capture, rules, frame);
      continue;
    }
    *verdict = (Verdict){match_module(capture, rules->wait_modules, &wait_modules, frame->module)};
    if (!in_kernel &&
        match_module(capture, rules->system_modules, &system_modules, frame->module) != STS_NO_RULE)
      frame->origin = STS_FRAME_LIBRARY;
    verdict->resource = verdict->innermost = verdict->spin = STS_NO_RULE;
    if (!in_kernel) {
      if (match_module(capture, rules->c_libraries, &c_libraries, frame->module) == STS_NO_RULE)
        frame->own_name = name_own_frame(capture, rules, frame);
      verdict->innermost = match_module(capture, rules->innermost_modules, &innermost_modules, frame->module);
      verdict->spin = frame->unnamed
                          ? match_module(capture, rules->spin_modules, &spin_modules, frame->module)
                          : sts_patterns_match_function(rules->spin_functions, function);
    }
    if (frame->unnamed)
      continue;
    if (!in_kernel)
      verdict->resource = sts_patterns_match_function(rules->resource_functions, function);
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
}

void sts_verdicts_update(StsVerdicts *self, StsCapture *capture) {
  StsStacks *stacks = &capture->stacks;

  self->of_frame = g_renew(Verdict, self->of_frame, stacks->frames->len);
  judge_frames(capture, self->rules, self->of_frame, self->n_frames);
  hide_interpreters(self, capture);
  self->of_stack = g_renew(Verdict, self->of_stack, stacks->table.n_rows);
  self->of_stack[STS_NO_STACK] = (Verdict){STS_NO_RULE, STS_NO_RULE, STS_NO_RULE, STS_NO_RULE, STS_NO_RULE};
  for (StsStackId stack = self->n_stacks; stack < stacks->table.n_rows; stack++) {
    Verdict outer = self->of_stack[stacks->parent[stack]], own = self->of_frame[stacks->frame[stack]];
    const StsFrame *frame = sts_stacks_top(stacks, stack);
    Verdict in_script = sts_frame_is_of_script(frame) && frame->own_name != STS_NO_STRING ? own : outer;
    Verdict in_user = frame->origin == STS_FRAME_KERNEL ? outer : own;
    self->of_stack[stack] = (Verdict){MIN(outer.wait, own.wait),
                                      MIN(outer.resource, own.resource),
                                      in_user.innermost,
                                      in_user.spin,
                                      in_script.script,
                                      outer.is_interrupt | own.is_interrupt,
                                      outer.is_disk_completion | own.is_disk_completion};
  }
  self->n_frames = stacks->frames->len;
  self->n_stacks = stacks->table.n_rows;
}

StsVerdicts *sts_verdicts_new(StsCapture *capture) {
  StsVerdicts *self = g_new(StsVerdicts, 1);

  *self = (StsVerdicts){sts_rules_get(), .n_stacks = 1};
  sts_verdicts_update(self, capture);
  return self;
}

void sts_verdicts_free(StsVerdicts *self) {
  g_free(self->of_frame);
  g_free(self->of_stack);
  g_free(self);
}

const StsWaitRule *sts_verdicts_get_wait(const StsVerdicts *self, StsStackId stack) {
  guint8 rule = self->of_stack[stack].wait;

  return rule == STS_NO_RULE ? NULL : &g_array_index(self->rules->waits, StsWaitRule, rule);
}

static const StsResourceRule *get_resource_rule(const StsVerdicts *self, guint8 rule) {
  return rule == STS_NO_RULE ? NULL : &g_array_index(self->rules->resources, StsResourceRule, rule);
}

const StsResourceRule *sts_verdicts_get_resource(const StsVerdicts *self, StsStackId stack) {
  Verdict verdict = self->of_stack[stack];

  return get_resource_rule(self, MIN(verdict.resource, MIN(verdict.innermost, verdict.script)));
}

const StsResourceRule *sts_verdicts_get_spin(const StsVerdicts *self, StsStackId stack) {
  return get_resource_rule(self, self->of_stack[stack].spin);
}

gboolean sts_verdicts_is_interrupt(const StsVerdicts *self, StsStackId stack) {
  return self->of_stack[stack].is_interrupt;
}

gboolean sts_verdicts_is_disk_completion(const StsVerdicts *self, StsStackId stack) {
  return self->of_stack[stack].is_disk_completion;
}
