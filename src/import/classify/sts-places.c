#include "sts-places.h"

#include "sts-rules.h"

static guint8 *mark_toolkit_frames(const StsCapture *capture) {
  const GArray *frames = capture->stacks.frames;
  const StsRules *rules = sts_rules_get();
  guint8 *marks = g_new0(guint8, frames->len + 1);
  g_auto(StsIdMap) modules = {0};

  for (StsFrameId id = 0; id < frames->len; id++) {
    const StsFrame *frame = &g_array_index(frames, StsFrame, id);
    if (sts_id_map_get(&modules, frame->module) == STS_NO_ID)
      sts_id_map_set(
          &modules, frame->module,
          sts_patterns_match_module(rules->interactive_modules, sts_capture_string(capture, frame->module)));
    marks[id] = sts_id_map_get(&modules, frame->module) != STS_NO_RULE ||
                sts_patterns_match_function(rules->interactive_functions,
                                            sts_capture_string(capture, frame->own_name)) != STS_NO_RULE;
  }
  return marks;
}

StsWaitPlace *sts_places_find(const StsCapture *capture) {
  const StsStacks *stacks = &capture->stacks;
  StsWaitPlace *places = g_new0(StsWaitPlace, stacks->table.n_rows);
  g_autofree guint8 *is_toolkits = stacks->table.n_rows > 1 ? mark_toolkit_frames(capture) : NULL;

  for (StsStackId stack = 1; stack < stacks->table.n_rows; stack++) {
    StsWaitPlace outer = places[stacks->parent[stack]];
    StsStringId name = sts_stacks_top(stacks, stack)->own_name;

    places[stack] = name == STS_NO_STRING
                        ? outer
                        : (StsWaitPlace){stack, outer.depth + 1, outer.depth > 0 ? outer.root : name};
    places[stack].is_interactive = outer.is_interactive || is_toolkits[stacks->frame[stack]];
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
