#include "sts-hotspot-changes.h"

/* The counters that jstat reads. */
enum { FIRST_ENTRY = 24, N_ENTRIES = 28, ENTRY_NAME = 4, ENTRY_VALUE = 16 };
enum { UNLOADS, FULL_COLLECTIONS, CONCURRENT_COLLECTIONS };
enum { MAX_ENTRIES = 1024, MAX_NAME = 96, MAX_SEARCHES = 8 };

static const char *const names[STS_HOTSPOT_N_COUNTERS] = {
    [UNLOADS] = "java.cls.unloadedClasses",
    [FULL_COLLECTIONS] = "sun.gc.collector.1.invocations",
    [CONCURRENT_COLLECTIONS] = "sun.gc.collector.2.invocations",
};

static void find_counters(StsHotspotChanges *self, const StsHotspotTables *tables) {
  const StsMemory *memory = tables->memory;
  guint64 start = sts_peek(memory, tables->counters_at, 8), count = sts_peek(memory, start + N_ENTRIES, 4);
  guint64 entry = start + sts_peek(memory, start + FIRST_ENTRY, 4);

  self->n_searches++;
  for (guint64 i = 0; i < MIN(count, MAX_ENTRIES); i++, entry += sts_peek(memory, entry, 4)) {
    g_autofree char *name = sts_peek_text(memory, entry + sts_peek(memory, entry + ENTRY_NAME, 4), MAX_NAME);
    for (gsize counter = 0; counter < G_N_ELEMENTS(names); counter++)
      if (g_strcmp0(name, names[counter]) == 0)
        self->counters[counter] = entry + sts_peek(memory, entry + ENTRY_VALUE, 4);
  }
}

/* With -XX:-UsePerfData there are no counters, and any collection may have freed anything. */
gboolean sts_hotspot_changes_poll(StsHotspotChanges *self, const StsHotspotTables *tables) {
  const StsMemory *memory = tables->memory;
  guint64 heap = sts_peek(memory, tables->heap_at, 8);

  if (heap == 0)
    return FALSE;
  if (self->counters[UNLOADS] == 0 && self->n_searches < MAX_SEARCHES)
    find_counters(self, tables);
  guint64 n_unloads = self->counters[UNLOADS] ? sts_peek(memory, self->counters[UNLOADS], 8)
                                              : sts_peek(memory, heap + tables->heap_collections, 4);
  guint64 n_code_collections = n_unloads + sts_peek(memory, self->counters[FULL_COLLECTIONS], 8) +
                               sts_peek(memory, self->counters[CONCURRENT_COLLECTIONS], 8);
  guint64 now = self->has_polled ? memory->get_time(memory->source) : 0;

  if (n_unloads != self->n_unloads)
    self->classes_freed_at = now;
  if (n_code_collections != self->n_code_collections)
    self->code_freed_at = now;
  self->n_unloads = n_unloads;
  self->n_code_collections = n_code_collections;
  self->has_polled = TRUE;
  return TRUE;
}
