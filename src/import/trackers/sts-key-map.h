/* A hash map for ids that come and go with each span. With GHashTable, which needs an allocation for each
 * entry, a trace of async spans takes a tenth more instructions to load. A zeroed struct is an empty map. */
#pragma once

#include "sts-tracker.h"

typedef struct {
  StsKey key;
  guint32 values[3]; /* the user's */
  gboolean used;
} StsKeySlot;

typedef struct {
  StsKeySlot *slots;
  gsize n_slots, n_used;
} StsKeyMap;

/* A slot is valid until the map next changes. This returns NULL if there is none for @key. */
StsKeySlot *sts_key_map_find(const StsKeyMap *self, StsKey key);

/* A new slot's values are 0. */
StsKeySlot *sts_key_map_ensure(StsKeyMap *self, StsKey key);

void sts_key_map_remove(StsKeyMap *self, StsKeySlot *slot);
void sts_key_map_clear(StsKeyMap *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsKeyMap, sts_key_map_clear)
