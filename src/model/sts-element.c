#include "sts-element.h"

gboolean sts_element_split_time(const StsCapture *capture, StsElement marker, StsTime *execution,
                                StsTime *stalled) {
  const StsThread *thread = sts_capture_thread(capture, sts_element_thread(capture, marker));
  const StsItems *items = sts_element_items(capture, marker);
  StsRange range = sts_element_range(capture, marker);

  if (thread->runs.table.n_rows == 0 && items && (items->flags[marker.row] & STS_ITEM_HAS_THREAD_TIME)) {
    /* The two clocks are read one after the other, so the thread's can run a little over. */
    *execution = (StsTime)MIN(sts_items_thread_time(items, marker.row), (guint64)sts_range_length(range));
    *stalled = sts_range_length(range) - *execution;
    return TRUE;
  }
  StsTimeSums sums = sts_thread_sum(thread, range);
  *execution = sums.execution;
  *stalled = sts_time_sums_stalled(&sums);
  return sts_capture_has_scheduling(capture) && thread->tid > 0;
}

GArray *sts_element_arguments(const StsCapture *capture, StsElement element) {
  const StsItems *items = sts_element_items(capture, element);

  return sts_arguments_unpack(&capture->arguments, capture->strings,
                              items ? STS_SPARSE_GET(items, arguments, element.row) : STS_NO_ARGUMENTS);
}

/* The first position in @order of a flow whose end is at or after @item, a track and a row. */
static guint32 search_flow_ends(const StsFlowEnd *ends, const guint32 *order, guint32 high, guint64 item) {
  guint32 low = 0;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    if (sts_id_pair(ends[order[middle]].track, ends[order[middle]].row) < item)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static StsFlowRows find_flows(const StsFlowEnd *ends, const guint32 *order, guint32 n_flows,
                              StsElement element) {
  guint64 item = sts_id_pair(element.owner, element.row);

  if (n_flows == 0 || !sts_element_kinds[element.kind].has_flows)
    return (StsFlowRows){0};
  guint32 first = search_flow_ends(ends, order, n_flows, item);
  return (StsFlowRows){order + first, search_flow_ends(ends, order, n_flows, item + 1) - first};
}

StsFlowRows sts_element_flows_from(const StsCapture *capture, StsElement element) {
  return find_flows(capture->flows.from, capture->flows.by_source, capture->flows.table.n_rows, element);
}

StsFlowRows sts_element_flows_to(const StsCapture *capture, StsElement element) {
  return find_flows(capture->flows.to, capture->flows.by_target, capture->flows.table.n_rows, element);
}

StsElement sts_element_for_flow_end(const StsCapture *capture, StsFlowEnd end) {
  return (StsElement){sts_element_kind_of_track(sts_capture_track(capture, end.track)), end.track, end.row};
}

StsElement sts_element_for_thread(StsThreadId thread) {
  return sts_is_thread(thread) ? (StsElement){STS_ELEMENT_THREAD, thread, 0} : STS_NO_ELEMENT;
}

static StsElement find_switch(const StsCapture *capture, StsThreadId id, guint32 run, StsRunFlags side) {
  const StsRuns *runs = &sts_capture_thread(capture, id)->runs;

  if (run >= runs->table.n_rows || !(runs->flags[run] & side) || runs->core[run] == STS_NO_CORE)
    return STS_NO_ELEMENT;
  const StsCore *core = sts_capture_core(capture, runs->core[run]);
  guint32 row = sts_core_find_slice(core, runs->start[run], id, run);
  if (side == STS_RUN_SWITCHED_OUT)
    row = row != STS_NO_ROW ? row + 1 : sts_core_find_lone_switch(core, runs->start[run], id);
  return row != STS_NO_ROW ? (StsElement){STS_ELEMENT_SWITCH, runs->core[run], row} : STS_NO_ELEMENT;
}

StsElement sts_element_switch_in(const StsCapture *capture, StsThreadId thread, guint32 run) {
  return find_switch(capture, thread, run, STS_RUN_SWITCHED_IN);
}

StsElement sts_element_switch_out(const StsCapture *capture, StsThreadId thread, guint32 run) {
  return find_switch(capture, thread, run, STS_RUN_SWITCHED_OUT);
}

static StsElement stall_before_run(const StsCapture *capture, StsThreadId id, guint32 run) {
  if (!sts_is_thread(id) || !sts_thread_run_ends_stall(sts_capture_thread(capture, id), run))
    return STS_NO_ELEMENT;
  return (StsElement){STS_ELEMENT_STALL, id, run - 1};
}

StsElement sts_element_ended_stall(const StsCapture *capture, StsElement context_switch) {
  const StsCpuSlices *slices = &sts_capture_core(capture, context_switch.owner)->slices;

  return stall_before_run(capture, slices->thread[context_switch.row], slices->run[context_switch.row]);
}

StsElement sts_element_readied_stall(const StsCapture *capture, StsElement element) {
  if (element.kind == STS_ELEMENT_SWITCH)
    return sts_element_ended_stall(capture, element);
  if (element.kind == STS_ELEMENT_RUN)
    return stall_before_run(capture, element.owner, element.row);
  return element.kind == STS_ELEMENT_STALL ? element : STS_NO_ELEMENT;
}

StsElement sts_element_readier(const StsCapture *capture, StsElement element) {
  StsElement stall = sts_element_readied_stall(capture, element);

  if (stall.kind == STS_ELEMENT_NONE)
    return STS_NO_ELEMENT;
  const StsRuns *runs = &sts_capture_thread(capture, stall.owner)->runs;
  StsThreadId readier = runs->readier[stall.row];
  if (!sts_is_thread(readier))
    return STS_NO_ELEMENT;

  /* With a coarse clock the wake-up can share its time with the readier's own switch-out. */
  const StsThread *thread = sts_capture_thread(capture, readier);
  guint32 run = sts_thread_find_run(thread, runs->readied[stall.row]);
  if (run != STS_NO_ROW && runs->readied[stall.row] <= thread->runs.end[run])
    return (StsElement){STS_ELEMENT_RUN, readier, run};
  return sts_element_for_thread(readier);
}

StsElement sts_element_nearest_sample(const StsCapture *capture, StsElement run, StsTime time) {
  const StsThread *thread = sts_capture_thread(capture, run.owner);
  guint32 after = sts_capture_search_samples(capture, thread, time);
  StsElement nearest = STS_NO_ELEMENT;
  StsTime distance = STS_TIME_LIMIT;

  for (guint32 i = after > 0 ? after - 1 : 0; i <= after && i < thread->samples.table.n_rows; i++) {
    guint32 row = thread->samples.row[i];
    StsTime at = capture->samples.time[row];
    if (sts_range_meets(sts_thread_run(thread, run.row), (StsRange){at, at}) && ABS(at - time) < distance) {
      nearest = (StsElement){STS_ELEMENT_SAMPLE, 0, row};
      distance = ABS(at - time);
    }
  }
  return nearest;
}

StsElement sts_switch_get_ended_run(const StsCapture *capture, StsElement context_switch) {
  const StsCpuSlices *slices = &sts_capture_core(capture, context_switch.owner)->slices;
  guint32 row = context_switch.row;
  StsThreadId id = sts_cpu_slices_from(slices, row);

  if (!sts_is_thread(id))
    return STS_NO_ELEMENT;
  if (!sts_cpu_slices_is_lone(slices, row))
    return (StsElement){STS_ELEMENT_RUN, id, slices->run[row - 1]};
  const StsThread *thread = sts_capture_thread(capture, id);
  return (StsElement){STS_ELEMENT_RUN, id,
                      sts_times_search(thread->runs.start, 0, thread->runs.table.n_rows, slices->time[row])};
}

StsElement sts_switch_get_side(const StsCapture *capture, StsElement context_switch, StsSide side) {
  const StsCpuSlices *slices = &sts_capture_core(capture, context_switch.owner)->slices;
  guint32 row = context_switch.row;
  StsThreadId id = side == STS_SIDE_TO ? sts_cpu_slices_to(slices, row) : sts_cpu_slices_from(slices, row);
  StsElement element = {STS_ELEMENT_THREAD, id, 0};

  if (!sts_is_thread(id))
    return element;
  const StsThread *thread = sts_capture_thread(capture, id);
  guint32 run =
      side == STS_SIDE_TO ? slices->run[row] : sts_switch_get_ended_run(capture, context_switch).row;
  if (side != STS_SIDE_TO)
    return (StsElement){sts_thread_has_stall(thread, run) ? STS_ELEMENT_STALL : STS_ELEMENT_RUN, id, run};
  return sts_thread_run_ends_stall(thread, run) ? (StsElement){STS_ELEMENT_STALL, id, run - 1} : element;
}
