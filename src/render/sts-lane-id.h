/* What a lane shows, wherever it lies. */
#pragma once

#include "sts-element.h"

typedef enum {
  STS_GROUP_PINNED,
  STS_GROUP_PATH, /* the lanes that the shown path passes through */
  STS_GROUP_GPU,
  STS_GROUP_TARGET, /* the program; all threads, where there is no target */
  STS_GROUP_IDLE,   /* those of its threads that only idle */
  STS_GROUP_DISKS,
  STS_GROUP_CORES,
  STS_GROUP_OTHERS,
  STS_N_GROUPS,
} StsLaneGroup;

typedef enum {
  STS_LANE_GROUP,   /* a group's heading */
  STS_LANE_PROCESS, /* a heading among the other processes */
  STS_LANE_CORE,
  STS_LANE_THREAD,
  STS_LANE_FILES,  /* a thread's file operations */
  STS_LANE_TRACK,  /* a disk, a GPU engine, markers or a counter */
  STS_LANE_TASKS,  /* a thread's */
  STS_LANE_FLAMES, /* a thread's flame chart */
  STS_LANE_RESOURCE,
} StsLaneKind;

/* What a lane shows. */
typedef struct {
  StsLaneKind kind;
  guint32 index; /* of its group, process, core, thread, track or resource */
} StsLaneId;

#define STS_NO_LANE_ID ((StsLaneId){STS_LANE_GROUP, STS_N_GROUPS})

/* The indexes of the headings over threads that are not listed by process. */
#define STS_LONE_THREADS (STS_NO_PROCESS - 2)
#define STS_KERNEL_THREADS (STS_NO_PROCESS - 1)

static inline gboolean sts_lane_id_equal(StsLaneId a, StsLaneId b) {
  return a.kind == b.kind && a.index == b.index;
}

static inline gboolean sts_lane_is_heading(StsLaneId id) {
  return id.kind <= STS_LANE_PROCESS;
}

/* See sts-lane-cells.h. */
static inline gboolean sts_lane_has_cells(StsLaneId id) {
  return id.kind == STS_LANE_FLAMES || id.kind == STS_LANE_RESOURCE;
}

/* The lane that shows an element. A switch's is its core's, and a run's its thread's. */
StsLaneId sts_lane_for_element(const StsCapture *capture, StsElement element);

/* The thread that a lane is of or lies under, or STS_NO_THREAD. */
StsThreadId sts_lane_get_thread(const StsCapture *capture, StsLaneId id);

static inline gboolean sts_lane_is_under_thread(const StsCapture *capture, StsLaneId id) {
  return id.kind != STS_LANE_THREAD && sts_is_thread(sts_lane_get_thread(capture, id));
}

/* Of any lane but a group's heading. */
char *sts_lane_label(const StsCapture *capture, StsLaneId id);

/* The lane's items, and in @pattern one of them but for the row. NULL for lanes that have none. */
const StsItems *sts_lane_get_items(const StsCapture *capture, StsLaneId id, StsElement *pattern);

#define STS_RESOURCE_KEY_PREFIX "resource:"

/* Its name in a layout, such as "thread:AppMain". */
char *sts_lane_get_key(const StsCapture *capture, StsLaneId id);
char *sts_resource_get_lane_key(const StsCapture *capture, StsResourceId resource);
