#include "sts-clocks.h"

#include "sts-trace-event.h"

enum { SNAPSHOT_CLOCK = 1, SNAPSHOT_PRIMARY = 2 };
enum { CLOCK_ID = 1, CLOCK_READING = 2, CLOCK_IS_INCREMENTAL = 3, CLOCK_UNIT = 4 };
enum { FIRST_SEQUENCE_CLOCK = 64, LAST_SEQUENCE_CLOCK = 127, MAX_HOPS = 4 };

/* Readings, in nanoseconds, and the trace's time at each. */
typedef struct {
  StsTable table;
  StsTime *reading, *time;

  guint hops; /* how many snapshots lie between it and the trace's clock */
  gboolean is_incremental;
  guint64 unit, last_reading;
} Clock;

typedef struct {
  guint32 snapshot, clock;
  StsTime reading;
} Reading;

struct _StsClocks {
  StsIdMap numbers;
  GArray *clocks, *readings;
  guint32 n_snapshots;
  guint32 primary, first_builtin;
};

static const StsColumn schema[] = {STS_COLUMN(Clock, reading), STS_COLUMN(Clock, time), {0}};

StsClocks *sts_clocks_new(guint32 primary) {
  StsClocks *self = g_new0(StsClocks, 1);

  self->primary = primary;
  self->clocks = g_array_new(FALSE, FALSE, sizeof(Clock));
  self->readings = g_array_new(FALSE, FALSE, sizeof(Reading));
  return self;
}

static Clock *clock_at(StsClocks *self, guint32 index) {
  return &g_array_index(self->clocks, Clock, index);
}

void sts_clocks_free(StsClocks *self) {
  for (guint i = 0; i < self->clocks->len; i++)
    sts_table_clear(&clock_at(self, i)->table);
  sts_id_map_clear(&self->numbers);
  g_array_unref(self->clocks);
  g_array_unref(self->readings);
  g_free(self);
}

static guint64 clock_key(guint32 sequence, guint32 id) {
  return sts_id_pair(id >= FIRST_SEQUENCE_CLOCK && id <= LAST_SEQUENCE_CLOCK ? sequence : 0, id);
}

/* The clock that a snapshot's entry describes, set to that entry. */
static guint32 set_clock(StsClocks *self, guint32 sequence, StsText entry) {
  StsMessage message;

  sts_message_decode(&message, entry);
  guint32 id = sts_message_number(&message, CLOCK_ID);
  guint32 index = sts_id_map_number(&self->numbers, clock_key(sequence, id));
  if (index == self->clocks->len)
    g_array_append_vals(self->clocks, &(Clock){.table.schema = schema, .hops = G_MAXUINT}, 1);
  if (self->first_builtin == 0 && id < FIRST_SEQUENCE_CLOCK)
    self->first_builtin = id;

  Clock *clock = clock_at(self, index);
  clock->is_incremental = sts_message_number(&message, CLOCK_IS_INCREMENTAL) != 0;
  clock->unit = MAX(sts_message_number(&message, CLOCK_UNIT), 1);
  clock->last_reading = sts_message_number(&message, CLOCK_READING);
  return index;
}

static gboolean to_nanoseconds(const Clock *clock, guint64 reading, StsTime *nanoseconds) {
  return !__builtin_mul_overflow(reading, clock->unit, nanoseconds) && *nanoseconds < STS_TRACE_TIME_LIMIT;
}

void sts_clocks_add_snapshot(StsClocks *self, guint32 sequence, StsText snapshot) {
  StsMessage message;
  StsText entry;

  sts_message_decode(&message, snapshot);
  if (self->primary == 0)
    self->primary = sts_message_number(&message, SNAPSHOT_PRIMARY);
  while (sts_wire_scan_repeated(&snapshot, SNAPSHOT_CLOCK, &entry)) {
    Reading reading = {self->n_snapshots, set_clock(self, sequence, entry)};
    const Clock *clock = clock_at(self, reading.clock);
    if (to_nanoseconds(clock, clock->last_reading, &reading.reading))
      g_array_append_val(self->readings, reading);
  }
  self->n_snapshots++;
}

void sts_clocks_restart(StsClocks *self, guint32 sequence, StsText snapshot) {
  StsText entry;

  while (sts_wire_scan_repeated(&snapshot, SNAPSHOT_CLOCK, &entry))
    set_clock(self, sequence, entry);
}

/* By the last snapshot before @reading, or else the first. */
static gboolean to_trace_time(const Clock *clock, StsTime reading, StsTime *time) {
  *time = reading;
  if (clock->table.n_rows > 0) {
    guint32 row = sts_times_search(clock->reading, 1, clock->table.n_rows, reading + 1) - 1;
    *time += clock->time[row] - clock->reading[row];
  }
  return *time >= 0 && *time < STS_TRACE_TIME_LIMIT;
}

/* Ties a snapshot's loose clocks to one that is fewer than @hops away from the trace's. */
static void tie_snapshot(StsClocks *self, const Reading *first, const Reading *end, guint hops) {
  const Reading *tied = first;
  StsTime time;

  while (tied < end && clock_at(self, tied->clock)->hops >= hops)
    tied++;
  if (tied == end || !to_trace_time(clock_at(self, tied->clock), tied->reading, &time))
    return;
  for (const Reading *reading = first; reading < end; reading++) {
    Clock *clock = clock_at(self, reading->clock);
    if (clock->hops < hops)
      continue;
    guint32 row = sts_table_append(&clock->table);
    clock->reading[row] = reading->reading;
    clock->time[row] = time;
    clock->hops = hops;
  }
}

void sts_clocks_resolve(StsClocks *self) {
  const guint32 choices[] = {self->primary ? self->primary : STS_CLOCK_BOOTTIME, STS_CLOCK_MONOTONIC,
                             self->first_builtin};
  const Reading *readings = (const Reading *)self->readings->data;
  guint32 primary = STS_NO_ID;

  for (gsize i = 0; i < G_N_ELEMENTS(choices) && primary == STS_NO_ID; i++)
    primary = sts_id_map_get(&self->numbers, choices[i]);
  if (primary == STS_NO_ID)
    return;
  clock_at(self, primary)->hops = 0;
  for (guint hops = 1; hops <= MAX_HOPS; hops++) {
    for (guint first = 0, end = 0; first < self->readings->len; first = end) {
      while (end < self->readings->len && readings[end].snapshot == readings[first].snapshot)
        end++;
      tie_snapshot(self, readings + first, readings + end, hops);
    }
    for (guint i = 0; i < self->clocks->len; i++)
      sts_sort_by_time(&clock_at(self, i)->table, clock_at(self, i)->reading);
  }
}

gboolean sts_clocks_convert(StsClocks *self, guint32 sequence, guint32 clock_id, guint64 reading,
                            StsTime *time) {
  guint32 index = sts_id_map_get(&self->numbers, clock_key(sequence, clock_id));
  StsTime nanoseconds;

  /* A trace that a script wrote has one clock, and no snapshot of it. */
  if (index == STS_NO_ID) {
    *time = (StsTime)reading;
    return reading < STS_TRACE_TIME_LIMIT && (clock_id == 0 || clock_id == self->primary ||
                                              (clock_id < FIRST_SEQUENCE_CLOCK && self->first_builtin == 0));
  }
  Clock *clock = clock_at(self, index);
  if (clock->is_incremental)
    reading = clock->last_reading += reading;
  return clock->hops <= MAX_HOPS && to_nanoseconds(clock, reading, &nanoseconds) &&
         to_trace_time(clock, nanoseconds, time);
}
