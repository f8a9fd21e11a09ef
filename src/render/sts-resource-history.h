/* Who had a lock, a file, a pipe or a socket over time, and who waited. A capture tells of a holder only
 * while some thread waits. */
#pragma once

#include "sts-element.h"
#include "sts-query-context.h"

/* Stretches in time order and apart. */
typedef struct {
  StsTable table;
  StsTime *start, *end;
  StsThreadId *thread; /* the holder; or of the waiters, the one that came first */
  guint32 *row;        /* a waiter's run, in which it spins or after which it stalls */
  guint32 *n_waiters;
  guint8 *is_unsure; /* a holder is inferred; the waiters only idle */
} StsOccupancy;

typedef struct {
  StsOccupancy holders, waiters;
  guint32 most_waiters;
} StsResourceHistory;

/* Reads every stall of the capture that has a resource. */
StsResourceHistory *sts_resource_history_new(const StsCapture *capture, StsResourceId resource,
                                             StsQueryContext *context);
void sts_resource_history_free(StsResourceHistory *self);

/* Its lane has a row of holders, if any is known, and then one of waiters. */
static inline int sts_resource_history_count_rows(const StsResourceHistory *self) {
  return 1 + (self->holders.table.n_rows > 0);
}

static inline const StsOccupancy *sts_resource_history_row(const StsResourceHistory *self, int row) {
  return row + 1 < sts_resource_history_count_rows(self) ? &self->holders : &self->waiters;
}

/* "held by Worker 1", or "AppMain and 2 others wait". */
char *sts_resource_history_label(const StsResourceHistory *self, const StsCapture *capture, StsWaitKind kind,
                                 int row, guint32 stretch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsResourceHistory, sts_resource_history_free)
