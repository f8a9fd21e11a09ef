/* Says what the return addresses and interpreter frames on a JVM's stacks stand for. */
#pragma once

#include "sts-code-fact.h"
#include "sts-hotspot-tables.h"
#include "sts-snapshot.h"

typedef struct _StsHotspotCode StsHotspotCode;

/* Borrows @tables. */
StsHotspotCode *sts_hotspot_code_new(const StsHotspotTables *tables, StsCodeSink sink);
void sts_hotspot_code_free(StsHotspotCode *self);

/* From here on the JVM may have changed since it was last read. */
void sts_hotspot_code_begin_round(StsHotspotCode *self);

/* Gives the sink what it lacks to unwind @snapshot, which was taken at @time. */
void sts_hotspot_code_explain(StsHotspotCode *self, const StsSnapshot *snapshot, guint64 time);
