/* The timeline's rows, from the top: which lanes there are, in what order, and how tall. Lengths are in
 * logical pixels. */
#pragma once

#include "sts-critical-path.h"
#include "sts-digests.h"
#include "sts-layout.h"

typedef struct {
  StsLaneId id;
  StsLaneGroup group;
  StsLaneSettings settings;
  int top, height;
  int n_rows, row_height; /* for levels of items, or rows of cells */
  gconstpointer digest;   /* see sts-digests.h; a thread can lack its own */
} StsLane;

typedef struct _StsLanes StsLanes;

typedef struct {
  guint32 target;
  guint folded;             /* a bit for each StsLaneGroup */
  const char *find;         /* if not empty, only lanes whose name holds this, in folded groups too */
  StsRange sort_range;      /* over which the layout's sort_by measures shares */
  StsLaneId revealed;       /* shown even if it is hidden, folded away or not found */
  StsCriticalPath *path;    /* can be NULL */
  GArray *flame_charts;     /* the StsThreadIds that are unfolded into one; can be NULL */
  StsLanes *earlier;        /* of the same capture, whose digests and ranks are taken over; can be NULL */
  gboolean is_hasty;        /* makes no new digests, and leaves out the lanes that cannot do without */
  StsQueryContext *context; /* can be NULL */
} StsLaneOptions;

#define STS_DEFAULT_FOLDED \
  (1U << STS_GROUP_GPU | 1U << STS_GROUP_IDLE | 1U << STS_GROUP_DISKS | 1U << STS_GROUP_CORES | \
   1U << STS_GROUP_OTHERS)

/* Immutable and reference counted. */
struct _StsLanes {
  StsCapture *capture;
  guint32 target, main_process; /* see sts_program_find_main() */
  guint8 *in_program;           /* for each thread */
  guint folded;
  StsCriticalPath *path; /* can be NULL */
  GArray *lanes;         /* StsLane */
  StsIdMap places;
  guint8 *hues; /* for each thread, which of a palette's it has; STS_N_HUES for a bystander */
  int height, pinned_height;
  guint n_members[STS_N_GROUPS], n_hidden[STS_N_GROUPS];
  guint n_cut;                  /* lanes that are left out because the height is at its limit */
  guint8 *tiers;                /* for each thread; see sts-standing.h */
  GArray *summed[STS_N_GROUPS]; /* see sts_lanes_list_summed() */
  StsDigests *digests;
  gboolean lacks_digests; /* for being hasty */
};

StsLanes *sts_lanes_new(StsCapture *capture, const StsLayout *layout, const StsLaneOptions *options);
void sts_lanes_unref(StsLanes *self);

static inline const StsLane *sts_lanes_get(const StsLanes *self, guint index) {
  return &g_array_index(self->lanes, StsLane, index);
}

static inline gboolean sts_lanes_is_folded(const StsLanes *self, StsLaneGroup group) {
  return (self->folded & 1U << group) != 0;
}

/* The StsLaneIds whose activity @lane shows in small, as the heading of a few folded devices or cores does;
 * else NULL. */
static inline const GArray *sts_lanes_list_summed(const StsLanes *self, const StsLane *lane) {
  return lane->id.kind == STS_LANE_GROUP ? self->summed[lane->group] : NULL;
}

/* NULL if it is not shown. */
const StsLane *sts_lanes_find(const StsLanes *self, StsLaneId id);

/* The lane, else the heading of the group that it is folded or hidden in, else NULL. */
const StsLane *sts_lanes_find_nearest(const StsLanes *self, StsLaneId id);

/* The index of the first lane that reaches below @y; the number of lanes if there is none. */
guint sts_lanes_search(const StsLanes *self, int y);

char *sts_lanes_label(const StsLanes *self, StsLaneId id);

/* Its label without the count of what is folded or hidden. */
char *sts_lanes_name_group(const StsLanes *self, StsLaneGroup group);

/* Moves a lane down among its siblings, or up for negative @steps. Returns whether there was room to. */
gboolean sts_lanes_move(const StsLanes *self, StsLayout *layout, StsLaneId id, int steps);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsLanes, sts_lanes_unref)
