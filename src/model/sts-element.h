/* A reference to one thing in a capture: what a click selects and a table row shows. */
#pragma once

#include "sts-capture.h"

typedef enum {
  STS_ELEMENT_NONE,
  /* Owned by a thread. */
  STS_ELEMENT_THREAD,
  STS_ELEMENT_RUN,
  STS_ELEMENT_STALL, /* the row is that of the run before it */
  STS_ELEMENT_FILE_OPERATION,
  /* Owned by a core. */
  STS_ELEMENT_SWITCH,
  /* Owned by a track. */
  STS_ELEMENT_MARKER,
  STS_ELEMENT_COUNTER_VALUE,
  STS_ELEMENT_DISK_REQUEST,
  STS_ELEMENT_GPU_PACKET,
  /* Owned by the capture, as owner 0. */
  STS_ELEMENT_SAMPLE,
} StsElementKind;

typedef struct {
  StsElementKind kind;
  guint32 owner, row;
} StsElement;

#define STS_NO_ELEMENT ((StsElement){STS_ELEMENT_NONE, 0, 0})

static inline gboolean sts_element_equal(StsElement a, StsElement b) {
  return a.kind == b.kind && a.owner == b.owner && a.row == b.row;
}

/* The kind of @track's items. */
StsElementKind sts_element_kind_of_track(const StsTrack *track);

/* The table of a marker, file operation, disk request or GPU packet; else NULL. */
const StsItems *sts_element_items(const StsCapture *capture, StsElement element);

StsRange sts_element_range(const StsCapture *capture, StsElement element);

/* The thread that it belongs to or that issued it. For a switch, the one switched in. */
StsThreadId sts_element_thread(const StsCapture *capture, StsElement element);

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

/* The stall that a switch ends. */
StsElement sts_element_ended_stall(const StsCapture *capture, StsElement context_switch);

/* The stall whose readier explains @element: itself, or the one that a switch or a run ends. */
StsElement sts_element_readied_stall(const StsCapture *capture, StsElement element);

/* What the readier was doing when it readied that stall. */
StsElement sts_element_readier(const StsCapture *capture, StsElement element);

/* The sample within a run that is nearest to @time. */
StsElement sts_element_nearest_sample(const StsCapture *capture, StsElement run, StsTime time);
