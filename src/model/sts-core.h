/* A core: who held it when. Its rows are also the capture's context switches. */
#pragma once

#include "sts-blocks.h"
#include "sts-channel.h"
#include "sts-table.h"

#define STS_NO_PRIORITY G_MININT16

/* Row r holds from its time until the next row's. Where it is a switch, the row before it is what was
 * switched out; rows that are no switch keep that true across gaps in the capture.
 *
 * A capture of one program is mostly lone switches: a thread that was not seen to arrive leaves the core
 * idle, and unknown time follows at once. One row stands for those three slices. Its thread is STS_NO_THREAD,
 * and its run is one more than the thread that left. */
typedef struct {
  StsTable table;
  StsTime *time;
  StsThreadId *thread; /* STS_IDLE, or STS_NO_THREAD where it is unknown */
  guint32 *run;        /* the row in that thread's runs */
  gint16 *from_priority, *to_priority;
  guint8 *is_switch;
} StsCpuSlices;

static inline gboolean sts_cpu_slices_is_lone(const StsCpuSlices *self, guint32 row) {
  return self->thread[row] == STS_NO_THREAD && self->run[row] != 0;
}

/* The two threads of a row that is a switch. */
static inline StsThreadId sts_cpu_slices_from(const StsCpuSlices *self, guint32 row) {
  return sts_cpu_slices_is_lone(self, row) ? self->run[row] - 1 : self->thread[row - 1];
}

static inline StsThreadId sts_cpu_slices_to(const StsCpuSlices *self, guint32 row) {
  return sts_cpu_slices_is_lone(self, row) ? STS_IDLE : self->thread[row];
}

typedef struct {
  StsTime busy, idle;
  gint64 n_switches;
} StsCoreSums;

/* The longest slice that a thread had among some rows; of length −1 if none had any. */
typedef struct {
  float length;
  StsThreadId thread;
} StsLongestSlice;

#define STS_LONGEST_FANOUT 8

#define STS_TYPE_CORE (sts_core_get_type())
G_DECLARE_FINAL_TYPE(StsCore, sts_core, STS, CORE, StsChannel)

struct _StsCore {
  StsChannel channel; /* its index is the core's number */
  StsCpuSlices slices;
  StsTime end; /* of the last slice */
  StsCoreSums *blocks;
  StsTime *block_ends;
  StsLongestSlice *longest; /* of each block, then of each STS_LONGEST_FANOUT blocks, and so on */
};

/* Adds a slice that is no switch. */
guint32 sts_core_add_slice(StsCore *self, StsTime time, StsThreadId thread, guint32 run);
void sts_core_seal(StsCore *self, StsTime end);

/* Adds unknown time from @time on, which can make a lone switch of the last. @threads are the capture's. */
void sts_core_add_gap(StsCore *self, StsTime time, const GPtrArray *threads);
gboolean sts_core_has_lone_switches(const StsCore *self);

gsize sts_core_count_longest(guint32 n_rows);

/* Whether a sealed core's borrowed summaries are those that sealing builds. */
gboolean sts_core_check_blocks(const StsCore *self);

static inline StsRange sts_core_slice(const StsCore *self, guint32 row) {
  const StsCpuSlices *slices = &self->slices;

  return (StsRange){slices->time[row], row + 1 < slices->table.n_rows ? slices->time[row + 1] : self->end};
}

/* How many of a sealed core's slices start before @time, given that at least @low do. */
static inline guint32 sts_core_count_started(const StsCore *self, guint32 low, StsTime time) {
  return sts_blocks_search(self->slices.time, self->block_ends, low, self->slices.table.n_rows, time);
}

/* The thread with a longest slice among rows [first, end), or STS_NO_THREAD. */
StsThreadId sts_core_find_longest(const StsCore *self, guint32 first, guint32 end);

/* The slice that is @thread's run @run, which starts at @start; STS_NO_ROW if there is none. */
guint32 sts_core_find_slice(const StsCore *self, StsTime start, StsThreadId thread, guint32 run);

/* The lone switch at @time that ends a run of @thread, which is its first to start then; or STS_NO_ROW. */
guint32 sts_core_find_lone_switch(const StsCore *self, StsTime time, StsThreadId thread);

/* Like StsThreadCursor. After a call, row is the last slice that starts before the time, or 0. */
typedef struct {
  const StsCore *core;
  guint32 row;
  StsCoreSums before_row;
} StsCoreCursor;

StsCoreSums sts_core_cursor_sum_before(StsCoreCursor *cursor, StsTime time);
