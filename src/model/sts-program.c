#include "sts-program.h"

#include <glib/gi18n.h>

/* The value of an element that find_tops() has not come to. */
#define UNSEEN (STS_NO_PROCESS - 1)

/* For each process, the outermost of itself and its ancestors within @root's tree that is no wrapper; @root
 * where all are, and STS_NO_PROCESS outside the tree. A damaged file can have parents that go round. */
static guint32 *find_tops(const StsCapture *capture, guint32 root) {
  guint32 n_processes = capture->processes->len;
  guint32 *tops = g_new(guint32, n_processes);
  g_autofree guint32 *path = g_new(guint32, n_processes);

  for (guint32 i = 0; i < n_processes; i++)
    tops[i] = i == root ? root : UNSEEN;
  for (guint32 i = 0; i < n_processes; i++) {
    guint32 depth = 0, at = i;

    for (; at != STS_NO_PROCESS && tops[at] == UNSEEN; at = sts_capture_process(capture, at)->parent) {
      tops[at] = STS_NO_PROCESS;
      path[depth++] = at;
    }
    for (guint32 top = at == STS_NO_PROCESS ? at : tops[at]; top != STS_NO_PROCESS && depth-- > 0;) {
      if (sts_capture_process(capture, top)->is_wrapper &&
          !sts_capture_process(capture, path[depth])->is_wrapper)
        top = path[depth];
      tops[path[depth]] = top;
    }
  }
  return tops;
}

guint8 *sts_program_mark_threads(const StsCapture *capture, guint32 process) {
  guint8 *marks = g_new0(guint8, capture->threads->len + 1);
  g_autofree guint32 *tops = process == STS_NO_PROCESS ? NULL : find_tops(capture, process);

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);

    if (!tops)
      marks[id] = thread->kind != STS_KIND_KERNEL;
    else if (thread->process != STS_NO_PROCESS)
      marks[id] = tops[thread->process] != STS_NO_PROCESS;
    else /* a thread comes after its creator */
      marks[id] = sts_is_thread(thread->creator) && marks[thread->creator];
  }
  return marks;
}

gboolean sts_thread_is_of_wrapper(const StsCapture *capture, StsThreadId id) {
  guint32 process = sts_capture_thread(capture, id)->process;

  return process != STS_NO_PROCESS && sts_capture_process(capture, process)->is_wrapper;
}

guint8 *sts_program_mark_own_threads(const StsCapture *capture, guint32 process) {
  guint8 *marks = sts_program_mark_threads(capture, process);
  gboolean has_own = FALSE;

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    has_own |= marks[id] && !sts_thread_is_of_wrapper(capture, id);
  for (StsThreadId id = 0; has_own && id < capture->threads->len; id++)
    marks[id] = marks[id] && !sts_thread_is_of_wrapper(capture, id);
  return marks;
}

/* Of one of the things that wrappers start, with its descendants. */
typedef struct {
  StsTime longest_life, execution;
  gboolean has_markers;
} Weight;

static gboolean outweighs(const Weight *a, const Weight *b) {
  return a->has_markers != b->has_markers ? a->has_markers : a->execution > b->execution;
}

/* A script's preparations are short. Among the rest, a server that only stands by does less than its client.
 */
guint32 sts_program_find_main(const StsCapture *capture, guint32 process) {
  if (process == STS_NO_PROCESS || !sts_capture_process(capture, process)->is_wrapper)
    return process;
  g_autofree guint32 *tops = find_tops(capture, process);
  g_autofree Weight *weights = g_new0(Weight, capture->processes->len);
  StsTime longest_life = 0;
  guint32 best = process;

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    guint32 top = thread->process == STS_NO_PROCESS ? STS_NO_PROCESS : tops[thread->process];

    if (top == STS_NO_PROCESS || top == process)
      continue;
    weights[top].longest_life = MAX(weights[top].longest_life, sts_range_length(thread->lifetime));
    weights[top].execution += sts_thread_sum(thread, STS_ALL_TIME).execution;
    weights[top].has_markers |=
        thread->marker_tracks.table.n_rows > 0 && sts_capture_get_tracer(capture) != STS_TRACER_STRACE;
    longest_life = MAX(longest_life, weights[top].longest_life);
  }
  for (guint32 i = 0; i < capture->processes->len; i++)
    if (weights[i].longest_life > longest_life / 2 &&
        (best == process || outweighs(&weights[i], &weights[best])))
      best = i;
  return best;
}

const char *sts_program_get_goroutine_caution(void) {
  return _(
      "The program has Go code. Waits between goroutines, as on a mutex or a channel, cannot be seen, since "
      "their threads go on with other work or look idle. Go’s own tracer, runtime/trace, shows them.");
}
