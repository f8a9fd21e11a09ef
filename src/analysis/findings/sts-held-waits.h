/* The program's selected waits that are no idling, or that lie on the critical path. They are mostly a small
 * share of its stalls, and the only ones that findings follow. */
#pragma once

#include "sts-ledger.h"

typedef struct {
  StsRange range;
  StsThreadId thread;
  guint32 row; /* the run that spins, or that the stall follows */
} StsHeldWait;

/* A new array of those, by thread and then by time. */
GArray *sts_held_waits_list(const StsLedger *ledger, const StsThreadTime *critical);

/* Whether the list can have any time of the run or stall at @link. */
gboolean sts_held_waits_may_have(const StsLedger *ledger, const StsThreadTime *critical, const StsLink *link);

/* For each of @waits, FALSE only if no other thread has one of them meanwhile. */
guint8 *sts_held_waits_mark_overlaps(const GArray *waits, StsRange bounds);

/* Cuts @waits into parts of about one size. One thread often has nearly all, so a cut can lie within a
 * thread, where no instance goes across it. Returns a new array of each part's first index, and then the end.
 */
GArray *sts_held_waits_cut(const StsCapture *capture, const GArray *waits);
