/* Go's runtime switches between goroutines in user space, where no capture of threads can follow it. */
#include "sts-classify.h"
#include "sts-program.h"
#include "sts-rules.h"

/* For each stack; NULL if none has any. */
static guint8 *mark_go_stacks(const StsCapture *capture) {
  const StsStacks *stacks = &capture->stacks;
  g_autofree guint8 *frames = g_new0(guint8, stacks->frames->len + 1);
  gboolean has_any = FALSE;

  for (StsFrameId id = 0; id < stacks->frames->len; id++) {
    const char *function = sts_capture_string(capture, g_array_index(stacks->frames, StsFrame, id).function);
    frames[id] = sts_patterns_match(sts_rules_get()->goroutine_functions, function) != STS_NO_RULE;
    has_any |= frames[id];
  }
  guint8 *marks = has_any ? g_new0(guint8, stacks->table.n_rows + 1) : NULL;
  for (StsStackId id = STS_NO_STACK + 1; marks && id < stacks->table.n_rows; id++)
    marks[id] = frames[stacks->frame[id]] || marks[stacks->parent[id]];
  return marks;
}

static gboolean runs_go(const StsCapture *capture, const StsThread *thread, const guint8 *go_stacks) {
  for (guint32 row = 0; thread->runs.stack && row < thread->runs.table.n_rows; row++)
    if (go_stacks[thread->runs.stack[row]])
      return TRUE;
  for (guint32 i = 0; i < thread->samples.table.n_rows; i++)
    if (go_stacks[capture->samples.stack[thread->samples.row[i]]])
      return TRUE;
  return FALSE;
}

void sts_classify_goroutines(StsCapture *capture) {
  g_autofree guint8 *go_stacks = mark_go_stacks(capture);
  g_autofree guint8 *program = go_stacks ? sts_program_mark_threads(capture, capture->target) : NULL;

  for (StsThreadId id = 0; program && id < capture->threads->len && !capture->has_goroutines; id++)
    capture->has_goroutines = program[id] && runs_go(capture, sts_capture_thread(capture, id), go_stacks);
  if (capture->has_goroutines)
    g_ptr_array_add(capture->warnings, g_strdup(sts_program_get_goroutine_caution()));
}
