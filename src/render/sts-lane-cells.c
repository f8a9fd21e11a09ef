#include "sts-lane-cells.h"

#include <glib/gi18n.h>

#include "sts-flame-chart.h"
#include "sts-labels.h"
#include "sts-resource-history.h"
#include "sts-wait-labels.h"
#include "sts-waits.h"

#define NO_CELL ((StsLaneCell){.element = STS_NO_ELEMENT})

/* What @thread does at @time. */
static StsElement find_doing(const StsCapture *capture, StsThreadId id, StsTime time) {
  const StsThread *thread = sts_capture_thread(capture, id);
  guint32 row = sts_thread_find_run(thread, time);

  if (row == STS_NO_ROW || time >= sts_thread_stall(thread, row).end)
    return sts_element_for_thread(id);
  return (StsElement){time < thread->runs.end[row] ? STS_ELEMENT_RUN : STS_ELEMENT_STALL, id, row};
}

static StsTime clamp_into(StsTime time, StsTime start, StsTime end) {
  return CLAMP(time, start, end - 1);
}

/* The nearest that lies after @time, or for a @direction of -1 before it; or that holds it. */
static StsLaneCell find_frame(const StsFlameChart *chart, int row, StsTime time, int direction) {
  gint64 from = direction > 0 ? sts_times_search(chart->end, 0, chart->table.n_rows, time + 1)
                              : (gint64)sts_times_search(chart->start, 0, chart->table.n_rows, time + 1) - 1;
  guint32 stretch = sts_flame_chart_find_reaching(chart, from, row, direction), first, last;

  if (stretch == STS_NO_ROW)
    return NO_CELL;
  sts_flame_chart_find_frame(chart, stretch, row, &first, &last);
  return (StsLaneCell){{chart->start[first], chart->end[last]},
                       row,
                       clamp_into(time, chart->start[stretch], chart->end[stretch]),
                       sts_flame_chart_element(chart, stretch),
                       stretch};
}

static StsLaneCell find_occupancy(const StsCapture *capture, const StsResourceHistory *history, int row,
                                  StsTime time, int direction) {
  const StsOccupancy *stretches = sts_resource_history_row(history, row);
  guint32 n_rows = stretches->table.n_rows;
  guint32 stretch = direction > 0 ? sts_times_search(stretches->end, 0, n_rows, time + 1)
                                  : sts_times_search(stretches->start, 0, n_rows, time + 1) - 1;

  if (stretch >= n_rows)
    return NO_CELL;
  time = clamp_into(time, stretches->start[stretch], stretches->end[stretch]);
  return (StsLaneCell){{stretches->start[stretch], stretches->end[stretch]},
                       row,
                       time,
                       find_doing(capture, stretches->thread[stretch], time),
                       stretch};
}

static StsLaneCell find_towards(const StsCapture *capture, const StsLane *lane, int row, StsTime time,
                                int direction) {
  if (row < 0 || row >= lane->n_rows)
    return NO_CELL;
  return lane->id.kind == STS_LANE_FLAMES ? find_frame(lane->digest, row, time, direction)
                                          : find_occupancy(capture, lane->digest, row, time, direction);
}

StsLaneCell sts_lane_find_cell(const StsCapture *capture, const StsLane *lane, int row, StsTime time) {
  StsLaneCell earlier = find_towards(capture, lane, row, time, -1),
              later = find_towards(capture, lane, row, time, 1);

  if (earlier.element.kind == STS_ELEMENT_NONE || later.element.kind == STS_ELEMENT_NONE)
    return earlier.element.kind == STS_ELEMENT_NONE ? later : earlier;
  return time - earlier.time <= later.time - time ? earlier : later;
}

StsLaneCell sts_lane_step_cell(const StsCapture *capture, const StsLane *lane, StsLaneCell cell,
                               int direction) {
  StsLaneCell next =
      find_towards(capture, lane, cell.row, direction > 0 ? cell.range.end : cell.range.start - 1, direction);

  /* Its middle tells more of it than its edge. */
  return next.element.kind == STS_ELEMENT_NONE
             ? next
             : find_towards(capture, lane, cell.row, next.range.start + sts_range_length(next.range) / 2, 1);
}

static char *describe_frame(const StsCapture *capture, const StsFlameChart *chart, StsLaneCell cell,
                            const char *duration) {
  const StsFlameNode *frame = sts_flame_chart_frame(chart, cell.stretch, cell.row);
  const StsFlameNode *caller = sts_flame_chart_node(chart, frame->parent);
  g_autofree char *function = sts_label_text(sts_capture_string(capture, frame->function));
  GString *text = g_string_new(function);

  g_string_append_c(text, '\n');
  g_string_append_printf(text, _("About %s, by its samples and stalls"), duration);
  if (caller->depth > 0) {
    g_autofree char *name = sts_label_text(sts_capture_string(capture, caller->function));
    g_string_append_c(text, '\n');
    g_string_append_printf(text, _("Called by %s"), name);
  }
  if (cell.element.kind == STS_ELEMENT_STALL) {
    g_autofree char *stall = sts_label_stall(capture, cell.element);
    g_string_append_c(text, '\n');
    g_string_append_printf(text, _("Stalled here: %s"), stall);
  }
  return g_string_free(text, FALSE);
}

/* "Worker 1 (148) runs rebuild", by the sample or the stack that is nearest. */
static char *describe_doing(const StsCapture *capture, StsLaneCell cell) {
  StsLink link = {cell.element, .core_holder = STS_NO_THREAD};

  if (cell.element.kind == STS_ELEMENT_RUN) {
    StsElement sample = sts_element_nearest_sample(capture, cell.element, cell.time);
    link.is_running = TRUE;
    link.stack = sample.kind == STS_ELEMENT_SAMPLE ? capture->samples.stack[sample.row] : STS_NO_STACK;
  } else if (cell.element.kind == STS_ELEMENT_STALL) {
    const StsThread *thread = sts_capture_thread(capture, cell.element.owner);
    link.stack = STS_SPARSE_GET(&thread->runs, stack, cell.element.row);
    link.wait = cell.time < sts_thread_waiting(thread, cell.element.row).end
                    ? sts_runs_get_wait(capture, &thread->runs, cell.element.row)
                    : (StsWait){STS_WAIT_CORE};
  }
  link.function = sts_stacks_find_own_function(&capture->stacks, link.stack);
  return sts_label_link(capture, &link);
}

char *sts_lane_describe_cell(const StsCapture *capture, const StsLane *lane, StsLaneCell cell) {
  g_autofree char *duration = sts_format_duration(sts_range_length(cell.range));

  if (lane->id.kind == STS_LANE_FLAMES)
    return describe_frame(capture, lane->digest, cell, duration);
  g_autofree char *label = sts_resource_history_label(
      lane->digest, capture, sts_capture_resource(capture, lane->id.index)->kind, cell.row, cell.stretch);
  g_autofree char *doing = describe_doing(capture, cell);
  return g_strdup_printf("%s · %s\n%s", label, duration, doing);
}

char *sts_lane_explain_cells(const StsCapture *capture, const StsLane *lane) {
  if (lane->id.kind == STS_LANE_FLAMES)
    return g_strconcat(_("The thread’s stacks over time, from its samples and stalls, the outermost on top"),
                       ((const StsFlameChart *)lane->digest)->is_cut ? "\n" : NULL,
                       _("The deepest frames are left out"), NULL);
  if (lane->n_rows == 1)
    return g_strdup(_("Who waits on it. No thread is known to have it meanwhile"));
  return g_strdup(
      sts_wait_kind_is_lock(sts_capture_resource(capture, lane->id.index)->kind)
          ? _("Who holds it, and beneath that who waits. A holder is known only while a thread waits")
          : _("The thread that is waited for, and beneath that who waits"));
}
