#include "sts-hitches.h"

#include "sts-order.h"
#include "sts-spans.h"
#include "sts-stems.h"
#include "sts-waits.h"

enum {
  MIN_FRAMES = 3,
  HITCH_FACTOR = 3,     /* times the median */
  MAX_PERCENT = 20,     /* of the loop's tasks: more are a part of its usual work */
  MIN_TIME_PERCENT = 5, /* of the time of them all */
};

gboolean sts_task_draws_frames(const StsCapture *capture, StsElement task) {
  const StsThread *thread = sts_capture_thread(capture, task.owner);
  StsRange range = sts_items_range(&thread->tasks, task.row);
  g_autoptr(GArray) spans = sts_spans_collect(capture, thread, range);
  guint n_frames = 0;

  for (guint i = 0; i < spans->len; i++) {
    const StsNamedRange *span = &g_array_index(spans, StsNamedRange, i);
    n_frames += span->range.start >= range.start && span->range.end <= range.end &&
                sts_span_is_frame(sts_capture_string(capture, span->name));
  }
  return n_frames >= MIN_FRAMES;
}

gboolean sts_task_is_freeze(const StsCapture *capture, StsElement task) {
  return sts_capture_thread(capture, task.owner)->is_interactive &&
         sts_range_length(sts_element_range(capture, task)) >= STS_FREEZE &&
         !sts_task_draws_frames(capture, task);
}

StsTime sts_loop_find_least_hitch(const StsCapture *capture, const StsSpanStats *loop) {
  StsTime median = loop->median[STS_MEASURE_DURATION], lost = 0;
  StsTime least = MAX(median + STS_MIN_HITCH, MIN(median, STS_TIME_LIMIT / HITCH_FACTOR) * HITCH_FACTOR);
  guint64 n_hitches = 0;

  for (guint i = 0; i < loop->instances->len; i++) {
    const StsSpanInstance *task = &g_array_index(loop->instances, StsSpanInstance, i);

    if (task->measures[STS_MEASURE_DURATION] < least || !sts_span_stats_is_slow(loop, task) ||
        sts_capture_thread(capture, task->element.owner)->is_housekeeper)
      continue;
    n_hitches++;
    lost = sts_add_saturating(lost, task->measures[STS_MEASURE_DURATION] - median);
  }
  return n_hitches > 0 && n_hitches * 100 <= (guint64)loop->instances->len * MAX_PERCENT &&
                 lost >= loop->total / 100 * MIN_TIME_PERCENT
             ? least
             : STS_TIME_LIMIT;
}
