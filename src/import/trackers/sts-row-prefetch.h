/* A switch writes to some twenty columns, which is more than a processor follows by itself. As calls, GCC
 * would drop these for having no effect. */
#pragma once

#include "sts-core.h"
#include "sts-thread.h"

/* For rows that come quickly: how many bytes after the last are fetched. */
#define STS_BYTES_AHEAD 192

#define STS_PREFETCH_CELL(column, row, n_bytes_on) \
  __builtin_prefetch((const char *)&(column)[row] + (n_bytes_on), 1)

G_ALWAYS_INLINE static inline void sts_runs_prefetch(const StsRuns *self, guint32 row, gsize n_bytes_on) {
  STS_PREFETCH_CELL(self->start, row + 1, n_bytes_on);
  STS_PREFETCH_CELL(self->end, row + 1, n_bytes_on);
  STS_PREFETCH_CELL(self->readied, row, n_bytes_on);
  STS_PREFETCH_CELL(self->readier, row, n_bytes_on);
  STS_PREFETCH_CELL(self->core, row, n_bytes_on);
  STS_PREFETCH_CELL(self->flags, row, n_bytes_on);
  STS_PREFETCH_CELL(self->state, row, n_bytes_on);
  STS_PREFETCH_CELL(self->category, row, n_bytes_on);
  STS_PREFETCH_CELL(self->reason, row, n_bytes_on);
  if (self->stack)
    STS_PREFETCH_CELL(self->stack, row + 1, n_bytes_on);
  if (self->readier_stack)
    STS_PREFETCH_CELL(self->readier_stack, row, n_bytes_on);
}

G_ALWAYS_INLINE static inline void sts_cpu_slices_prefetch(const StsCpuSlices *self, guint32 row) {
  STS_PREFETCH_CELL(self->time, row, STS_BYTES_AHEAD);
  STS_PREFETCH_CELL(self->thread, row, STS_BYTES_AHEAD);
  STS_PREFETCH_CELL(self->run, row, STS_BYTES_AHEAD);
  STS_PREFETCH_CELL(self->from_priority, row, STS_BYTES_AHEAD);
  STS_PREFETCH_CELL(self->to_priority, row, STS_BYTES_AHEAD);
  STS_PREFETCH_CELL(self->is_switch, row, STS_BYTES_AHEAD);
}
