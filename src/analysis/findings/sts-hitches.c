#include "sts-hitches.h"

#include "sts-order.h"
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
  guint n_frames = 0;

  /* Only those that begin within it are looked at: a span round the whole loop has all the others under it.
   */
  for (guint32 i = 0; i < thread->marker_tracks.table.n_rows; i++) {
    const StsItems *spans = &sts_capture_track(capture, thread->marker_tracks.row[i])->items;

    for (guint32 row = sts_times_search(spans->start, 0, spans->table.n_rows, range.start);
         n_frames < MIN_FRAMES && row < spans->table.n_rows && spans->start[row] < range.end; row++)
      n_frames += !(spans->flags[row] & STS_ITEM_INSTANT) && spans->end[row] <= range.end &&
                  sts_span_is_frame(sts_capture_string(capture, spans->name[row]));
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
