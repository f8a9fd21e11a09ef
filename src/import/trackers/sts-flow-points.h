/* Turns flow events, each a point in time on a thread, into arrows between the items at those points. */
#pragma once

#include "sts-trace-event.h"

typedef enum {
  STS_FLOW_ARRIVES = 1 << 0, /* an arrow comes from where its id last left */
  STS_FLOW_LEAVES = 1 << 1,
  STS_FLOW_ENDS = 1 << 2,       /* its id may be used again */
  STS_FLOW_BINDS_NEXT = 1 << 3, /* to the next item that starts, not to the one around it */
} StsFlowRole;

typedef struct {
  StsTable table;
  StsTime *rank; /* twice the time, and 1 for an arrival, which thus follows a departure at the same time */
  guint64 *number;
  guint32 *scope, *place;
  guint8 *role;
  StsStringId *name; /* sparse: of the item that carried the flow itself */
} StsFlowPoints;

/* Where a point's item may be. Either can be NULL. */
typedef struct {
  StsTrack *markers, *gpu;
} StsFlowPlace;

void sts_flow_points_init(StsFlowPoints *self);
void sts_flow_points_add(StsFlowPoints *self, StsTime time, StsLinkId id, guint32 place, StsFlowRole role,
                         StsStringId name);

/* Gives the sealed @capture its flows, and GPU packets their issuers, and empties the table. @shift was
 * added to the items' times. Returns how many points are part of no arrow. */
guint64 sts_flow_points_link(StsFlowPoints *self, StsCapture *capture, const StsFlowPlace *places,
                             StsTime shift);
