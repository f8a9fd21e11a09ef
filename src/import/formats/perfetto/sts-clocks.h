/* Perfetto's clocks. Each packet is stamped with one of them, and snapshots, which read several at once,
 * tie them to the trace's own. */
#pragma once

#include "sts-wire.h"

enum { STS_CLOCK_MONOTONIC = 3, STS_CLOCK_MONOTONIC_RAW = 5, STS_CLOCK_BOOTTIME = 6 };

typedef struct _StsClocks StsClocks;

/* @primary is to be the trace's clock; with 0, the snapshots say which is. */
StsClocks *sts_clocks_new(guint32 primary);
void sts_clocks_free(StsClocks *self);

/* First all snapshots are added, since one can follow the packets that need it; then they are resolved. */
void sts_clocks_add_snapshot(StsClocks *self, guint32 sequence, StsText snapshot);
void sts_clocks_resolve(StsClocks *self);

/* On meeting a snapshot again among the packets: its incremental clocks count from there. */
void sts_clocks_restart(StsClocks *self, guint32 sequence, StsText snapshot);

/* The trace's time for a clock's @reading, which advances an incremental clock. Clock 0 is the trace's own.
 * FALSE if no snapshot ties the clock to it, or the time is out of range. */
gboolean sts_clocks_convert(StsClocks *self, guint32 sequence, guint32 clock_id, guint64 reading,
                            StsTime *time);
