/* A JVM's threads: their names, and who has the lock that one waits for. Ids are the process's own. */
#pragma once

#include "sts-hotspot-tables.h"

typedef struct _StsHotspotThreads StsHotspotThreads;

/* Borrows @tables. */
StsHotspotThreads *sts_hotspot_threads_new(const StsHotspotTables *tables);
void sts_hotspot_threads_free(StsHotspotThreads *self);

/* Reads the list of threads anew. */
void sts_hotspot_threads_update(StsHotspotThreads *self);

/* NULL if it cannot be read. A collector may move it meanwhile, so the caller must check it. */
char *sts_hotspot_threads_read_name(StsHotspotThreads *self, gint32 tid);

/* The thread that has the monitor, or the lock of java.util.concurrent, that @tid waits for; or 0. @monitor
 * is then the monitor's address, or 0. */
gint32 sts_hotspot_threads_find_owner(StsHotspotThreads *self, gint32 tid, guint64 *monitor);
