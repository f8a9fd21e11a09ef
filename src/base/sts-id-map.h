/* A hash map from 64-bit keys to 32-bit ids, for the paths that run once an event. GHashTable
 * would allocate each key. A zeroed struct is an empty map. */
#pragma once

#include <glib.h>

#define STS_NO_ID G_MAXUINT32

typedef struct {
  guint64 key;
  guint32 id;
  gboolean used;
} StsIdMapSlot;

typedef struct {
  StsIdMapSlot *slots;
  gsize n_slots, n_used;
} StsIdMap;

static inline guint64 sts_id_pair(guint32 high, guint32 low) {
  return (guint64)high << 32 | low;
}

static inline guint64 sts_hash_mix(guint64 value) {
  value *= G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
  return value ^ value >> 32;
}

/* Random in each process, so that a capture cannot be built to collide. */
extern guint64 sts_hash_seed;

static inline guint64 sts_hash_id(guint64 key) {
  return sts_hash_mix(sts_hash_mix(key ^ sts_hash_seed));
}

/* GHashFuncs for keys that a capture chooses, in place of g_direct_hash() and g_str_hash(). */
guint sts_hash_direct(gconstpointer key);
guint sts_hash_string(gconstpointer text);

static inline StsIdMapSlot *sts_id_map_probe(const StsIdMap *self, guint64 key) {
  gsize mask = self->n_slots - 1, index = sts_hash_id(key) & mask;

  while (self->slots[index].used && self->slots[index].key != key)
    index = (index + 1) & mask;
  return &self->slots[index];
}

/* The key's id, or STS_NO_ID. */
static inline guint32 sts_id_map_get(const StsIdMap *self, guint64 key) {
  if (!self->slots)
    return STS_NO_ID;
  const StsIdMapSlot *slot = sts_id_map_probe(self, key);
  return slot->used ? slot->id : STS_NO_ID;
}

void sts_id_map_set(StsIdMap *self, guint64 key, guint32 id);

/* Numbers keys from 0, in the order in which they are first seen. */
static inline guint32 sts_id_map_number(StsIdMap *self, guint64 key) {
  guint32 id = sts_id_map_get(self, key);

  if (G_UNLIKELY(id == STS_NO_ID)) {
    id = self->n_used;
    sts_id_map_set(self, key, id);
  }
  return id;
}

void sts_id_map_clear(StsIdMap *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsIdMap, sts_id_map_clear)
