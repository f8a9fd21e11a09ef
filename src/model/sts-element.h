/* From an element to what belongs to it: its times, arguments, flows, switches and readier. */
#pragma once

#include "sts-element-kinds.h"

/* A switch begins one thread's stall and ends another's. */
typedef enum {
  STS_SIDE_NONE,
  STS_SIDE_FROM,
  STS_SIDE_TO,
  STS_SIDE_EITHER, /* whichever a summary is about; From in a list */
} StsSide;

/* How much of a marker's time its thread ran and stalled: from the thread's switches, else from its own
 * clock. Returns FALSE, and zeros, if neither was recorded. */
gboolean sts_element_split_time(const StsCapture *capture, StsElement marker, StsTime *execution,
                                StsTime *stalled);

/* A new array of StsArgument, in the capture's order; empty for an element that has none. */
GArray *sts_element_arguments(const StsCapture *capture, StsElement element);

/* Rows of the capture's flows, in time order and owned by the capture. */
typedef struct {
  const guint32 *rows;
  guint32 n_rows;
} StsFlowRows;

/* The flows that begin at @element, and those that end at it. */
StsFlowRows sts_element_flows_from(const StsCapture *capture, StsElement element);
StsFlowRows sts_element_flows_to(const StsCapture *capture, StsElement element);

/* The marker or GPU packet at one end of a flow. */
StsElement sts_element_for_flow_end(const StsCapture *capture, StsFlowEnd end);

/* Each of these gives STS_NO_ELEMENT where the capture has no such thing. */

StsElement sts_element_for_thread(StsThreadId thread);

/* The switches that begin and end a run. A stall begins where its run ends. */
StsElement sts_element_switch_in(const StsCapture *capture, StsThreadId thread, guint32 run);
StsElement sts_element_switch_out(const StsCapture *capture, StsThreadId thread, guint32 run);

static inline gboolean sts_thread_run_ends_stall(const StsThread *thread, guint32 run) {
  return run > 0 && sts_thread_has_stall(thread, run - 1) && !sts_thread_stall_is_open(thread, run - 1);
}

/* One side of a switch: the stall there, else the run that it ends, else only the thread, which can be
 * STS_IDLE. */
StsElement sts_switch_get_side(const StsCapture *capture, StsElement context_switch, StsSide side);

/* No element if it was no thread that left the core. */
StsElement sts_switch_get_ended_run(const StsCapture *capture, StsElement context_switch);

/* The stall that a switch ends. */
StsElement sts_element_ended_stall(const StsCapture *capture, StsElement context_switch);

/* The stall whose readier explains @element: itself, or the one that a switch or a run ends. */
StsElement sts_element_readied_stall(const StsCapture *capture, StsElement element);

/* What the readier was doing when it readied that stall. */
StsElement sts_element_readier(const StsCapture *capture, StsElement element);

/* The sample within a run that is nearest to @time. */
StsElement sts_element_nearest_sample(const StsCapture *capture, StsElement run, StsTime time);
