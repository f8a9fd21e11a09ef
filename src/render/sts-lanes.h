/* The timeline's rows, from the top: which lanes there are, in what order, and how tall. Lengths are in
 * logical pixels. */
#pragma once

#include "sts-critical-path.h"
#include "sts-element.h"
#include "sts-layout.h"

typedef enum {
  STS_GROUP_PINNED,
  STS_GROUP_PATH, /* the lanes that the shown path passes through */
  STS_GROUP_DISKS,
  STS_GROUP_CORES,
  STS_GROUP_TARGET, /* all threads, where there is no target */
  STS_GROUP_OTHERS,
  STS_GROUP_GPU,
  STS_N_GROUPS,
} StsLaneGroup;

typedef enum {
  STS_LANE_GROUP,   /* a group's heading */
  STS_LANE_PROCESS, /* a heading among the other processes */
  STS_LANE_CORE,
  STS_LANE_THREAD,
  STS_LANE_FILES, /* a thread's file operations */
  STS_LANE_TRACK, /* a disk, a GPU engine, markers or a counter */
} StsLaneKind;

/* What a lane shows. */
typedef struct {
  StsLaneKind kind;
  guint32 index; /* of its group, process, core, thread or track */
} StsLaneId;

#define STS_NO_LANE_ID ((StsLaneId){STS_LANE_GROUP, STS_N_GROUPS})

/* The indexes of the headings over threads that are not listed by process. */
#define STS_LONE_THREADS (STS_NO_PROCESS - 2)
#define STS_KERNEL_THREADS (STS_NO_PROCESS - 1)

typedef struct {
  StsLaneId id;
  StsLaneGroup group;
  StsLaneSettings settings;
  int top, height;
  int n_rows, row_height; /* for levels of items */
} StsLane;

typedef struct {
  guint32 target;
  guint folded;          /* a bit for each StsLaneGroup */
  const char *find;      /* if not empty, only lanes whose name holds this, in folded groups too */
  StsRange sort_range;   /* over which the layout's sort_by measures shares */
  StsLaneId revealed;    /* shown even if it is hidden, folded away or not found */
  StsCriticalPath *path; /* can be NULL */
} StsLaneOptions;

#define STS_DEFAULT_FOLDED (1U << STS_GROUP_OTHERS)

/* Immutable and reference counted. */
typedef struct {
  StsCapture *capture;
  guint32 target;
  guint folded;
  StsCriticalPath *path; /* can be NULL */
  GArray *lanes;         /* StsLane */
  StsIdMap places;
  guint8 *hues; /* for each thread, which of a palette's it has; STS_N_HUES for a bystander */
  int height, pinned_height;
  guint n_members[STS_N_GROUPS], n_hidden[STS_N_GROUPS];
  guint n_cut; /* lanes that are left out because the height is at its limit */
} StsLanes;

StsLanes *sts_lanes_new(StsCapture *capture, const StsLayout *layout, const StsLaneOptions *options);
void sts_lanes_unref(StsLanes *self);

static inline const StsLane *sts_lanes_get(const StsLanes *self, guint index) {
  return &g_array_index(self->lanes, StsLane, index);
}

static inline gboolean sts_lane_id_equal(StsLaneId a, StsLaneId b) {
  return a.kind == b.kind && a.index == b.index;
}

static inline gboolean sts_lane_is_heading(StsLaneId id) {
  return id.kind <= STS_LANE_PROCESS;
}

/* NULL if it is not shown. */
const StsLane *sts_lanes_find(const StsLanes *self, StsLaneId id);

/* The lane, else the heading of the group that it is folded or hidden in, else NULL. */
const StsLane *sts_lanes_find_nearest(const StsLanes *self, StsLaneId id);

/* The index of the first lane that reaches below @y; the number of lanes if there is none. */
guint sts_lanes_search(const StsLanes *self, int y);

char *sts_lanes_label(const StsLanes *self, StsLaneId id);

/* Moves a lane down among its siblings, or up for negative @steps. Returns whether there was room to. */
gboolean sts_lanes_move(const StsLanes *self, StsLayout *layout, StsLaneId id, int steps);

/* The lane that shows an element. A switch's is its core's, and a run's its thread's. */
StsLaneId sts_lane_for_element(const StsCapture *capture, StsElement element);

/* The thread that a lane is of or lies under, or STS_NO_THREAD. */
StsThreadId sts_lane_get_thread(const StsCapture *capture, StsLaneId id);

/* The lane's items, and in @pattern one of them but for the row. NULL for lanes that have none. */
const StsItems *sts_lane_get_items(const StsCapture *capture, StsLaneId id, StsElement *pattern);

/* Its name in a layout, such as "thread:AppMain". */
char *sts_lane_get_key(const StsCapture *capture, StsLaneId id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsLanes, sts_lanes_unref)
