#include "sts-places.h"

#include "sts-rules.h"
#include "sts-scripts.h"

enum { OF_TOOLKIT = 1 << 0, OF_INTERPRETER = 1 << 1, OF_MANAGED_PROGRAM = 1 << 2 };

static guint8 *mark_frames(const StsCapture *capture) {
  const GArray *frames = capture->stacks.frames;
  const StsRules *rules = sts_rules_get();
  guint8 *marks = g_new0(guint8, frames->len + 1);
  g_auto(StsIdMap) modules = {0};

  for (StsFrameId id = 0; id < frames->len; id++) {
    const StsFrame *frame = &g_array_index(frames, StsFrame, id);
    const char *name = sts_capture_string(capture, frame->own_name);

    if (sts_id_map_get(&modules, frame->module) == STS_NO_ID)
      sts_id_map_set(
          &modules, frame->module,
          sts_patterns_match_module(rules->interactive_modules, sts_capture_string(capture, frame->module)));
    if (sts_id_map_get(&modules, frame->module) != STS_NO_RULE ||
        sts_patterns_match_function(rules->interactive_functions, name) != STS_NO_RULE)
      marks[id] |= OF_TOOLKIT;
    if (sts_frame_is_of_script(frame) ||
        sts_patterns_match_function(rules->interpreter_functions, name) != STS_NO_RULE)
      marks[id] |= OF_INTERPRETER;
    if (sts_frame_is_of_managed_program(capture, frame))
      marks[id] |= OF_MANAGED_PROGRAM;
  }
  return marks;
}

StsWaitPlace *sts_places_find(const StsCapture *capture) {
  const StsStacks *stacks = &capture->stacks;
  StsWaitPlace *places = g_new0(StsWaitPlace, stacks->table.n_rows);
  g_autofree guint8 *marks = stacks->table.n_rows > 1 ? mark_frames(capture) : NULL;

  for (StsStackId stack = 1; stack < stacks->table.n_rows; stack++) {
    StsWaitPlace outer = places[stacks->parent[stack]];
    StsStringId name = sts_stacks_top(stacks, stack)->own_name;
    /* How many frames a runtime takes to wait says nothing of where the program's loop is. */
    gboolean is_runtimes = outer.is_managed && sts_stacks_top(stacks, stack)->origin == STS_FRAME_LIBRARY;

    places[stack] = name == STS_NO_STRING ? outer
                                          : (StsWaitPlace){stack, outer.depth + (is_runtimes ? 0 : 1),
                                                           outer.depth > 0 ? outer.root : name};
    places[stack].is_managed = outer.is_managed || marks[stacks->frame[stack]] & OF_MANAGED_PROGRAM;
    places[stack].is_interactive = outer.is_interactive || marks[stacks->frame[stack]] & OF_TOOLKIT;
    places[stack].is_interpreted = outer.is_interpreted || marks[stacks->frame[stack]] & OF_INTERPRETER;
  }
  return places;
}

/* GTK's loop waits in GLib, so only what the thread does in between tells. */
gboolean sts_places_show_interaction(const StsWaitPlace *places, const StsCapture *capture,
                                     const StsThread *thread) {
  if (thread->kind != STS_KIND_MAIN)
    return FALSE;
  for (guint32 row = 0; thread->runs.stack && row < thread->runs.table.n_rows; row++)
    if (places[thread->runs.stack[row]].is_interactive)
      return TRUE;
  for (guint32 i = 0; i < thread->samples.table.n_rows; i++)
    if (places[capture->samples.stack[thread->samples.row[i]]].is_interactive)
      return TRUE;
  return FALSE;
}
