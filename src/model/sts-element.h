/* A reference to one thing in a capture: what a click selects and a table row shows. */
#pragma once

#include "sts-capture.h"

/* A switch begins one thread's stall and ends another's. */
typedef enum {
  STS_SIDE_NONE,
  STS_SIDE_FROM,
  STS_SIDE_TO,
  STS_SIDE_EITHER, /* whichever a summary is about; From in a list */
} StsSide;

typedef enum {
  STS_ELEMENT_NONE,
  STS_ELEMENT_THREAD,
  STS_ELEMENT_RUN,
  STS_ELEMENT_STALL, /* the row is that of the run before it */
  STS_ELEMENT_FILE_OPERATION,
  STS_ELEMENT_SWITCH,
  STS_ELEMENT_MARKER,
  STS_ELEMENT_COUNTER_VALUE,
  STS_ELEMENT_DISK_REQUEST,
  STS_ELEMENT_GPU_PACKET,
  STS_ELEMENT_SAMPLE,
  STS_N_ELEMENT_KINDS,
} StsElementKind;

/* Whose row an element is, and so what its owner indexes. */
typedef enum {
  STS_OWNED_BY_THREAD,
  STS_OWNED_BY_CORE,
  STS_OWNED_BY_TRACK,
  STS_OWNED_BY_CAPTURE
} StsElementOwner;

typedef struct {
  StsElementKind kind;
  guint32 owner, row;
} StsElement;

#define STS_NO_ELEMENT ((StsElement){STS_ELEMENT_NONE, 0, 0})

/* What a kind of element is. */
typedef struct {
  const char *title; /* untranslated */
  StsElementOwner owner;
  StsRange (*get_range)(const StsCapture *capture, StsElement element);
  StsThreadId (*get_thread)(const StsCapture *capture, StsElement element);

  /* Only for those that are rows of an StsItems. */
  const StsItems *(*get_items)(const StsCapture *capture, guint32 owner);
  guint channels;      /* a bit for each StsChannelKind whose tracks hold them */
  gboolean is_request; /* a thread has asked a device for it */
  gboolean has_flows;  /* and arguments */
} StsElementInfo;

extern const StsElementInfo sts_element_kinds[STS_N_ELEMENT_KINDS];

static inline gboolean sts_element_equal(StsElement a, StsElement b) {
  return a.kind == b.kind && a.owner == b.owner && a.row == b.row;
}

/* The kind of @track's items. */
StsElementKind sts_element_kind_of_track(const StsTrack *track);

/* How many threads, samples or items the capture has; for a run, stall or switch, how many switches. */
guint64 sts_element_count(const StsCapture *capture, StsElementKind kind);

/* The table of a marker, file operation, disk request or GPU packet; else NULL. */
static inline const StsItems *sts_element_items(const StsCapture *capture, StsElement element) {
  const StsElementInfo *kind = &sts_element_kinds[element.kind];

  return kind->get_items ? kind->get_items(capture, element.owner) : NULL;
}

static inline StsRange sts_element_range(const StsCapture *capture, StsElement element) {
  return sts_element_kinds[element.kind].get_range(capture, element);
}

/* The thread that it belongs to or that issued it. For a switch, the one switched in. */
static inline StsThreadId sts_element_thread(const StsCapture *capture, StsElement element) {
  return sts_element_kinds[element.kind].get_thread(capture, element);
}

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

/* The stall that a switch ends. */
StsElement sts_element_ended_stall(const StsCapture *capture, StsElement context_switch);

/* The stall whose readier explains @element: itself, or the one that a switch or a run ends. */
StsElement sts_element_readied_stall(const StsCapture *capture, StsElement element);

/* What the readier was doing when it readied that stall. */
StsElement sts_element_readier(const StsCapture *capture, StsElement element);

/* The sample within a run that is nearest to @time. */
StsElement sts_element_nearest_sample(const StsCapture *capture, StsElement run, StsTime time);
