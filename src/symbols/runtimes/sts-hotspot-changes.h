/* Tells when a JVM may last have freed methods or code. What is read after an event holds for that event only
 * if nothing was freed in between. */
#pragma once

#include "sts-hotspot-tables.h"

enum { STS_HOTSPOT_N_COUNTERS = 3 };

/* Starts zeroed. The times are those at which a change was noticed. */
typedef struct {
  guint64 n_unloads;
  guint64 classes_freed_at, code_freed_at;

  guint64 n_code_collections;
  guint64 counters[STS_HOTSPOT_N_COUNTERS]; /* addresses, or 0 */
  guint n_searches;
  gboolean has_polled;
} StsHotspotChanges;

/* Returns FALSE if the JVM cannot be read. */
gboolean sts_hotspot_changes_poll(StsHotspotChanges *self, const StsHotspotTables *tables);
