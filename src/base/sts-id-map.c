#include "sts-id-map.h"

#include <sys/random.h>

guint64 sts_hash_seed;

__attribute__((constructor)) static void choose_seed(void) {
  if (getrandom(&sts_hash_seed, sizeof sts_hash_seed, GRND_NONBLOCK) < 0)
    sts_hash_seed = g_get_monotonic_time();
}

guint sts_hash_direct(gconstpointer key) {
  return sts_hash_id(GPOINTER_TO_SIZE(key));
}

guint sts_hash_string(gconstpointer text) {
  guint64 hash = sts_hash_seed;

  for (const guint8 *at = text; *at; at++)
    hash = sts_hash_mix(hash ^ *at);
  return hash;
}

static void grow(StsIdMap *self) {
  g_autofree StsIdMapSlot *old = self->slots;
  gsize n_old = self->n_slots;

  self->n_slots = MAX(16, n_old * 2);
  /* A fresh page that is read before it is written faults twice, and then interrupts the other cores. */
  self->slots = memset(g_new(StsIdMapSlot, self->n_slots), 0, self->n_slots * sizeof *self->slots);
  for (gsize i = 0; i < n_old; i++)
    if (old[i].used)
      *sts_id_map_probe(self, old[i].key) = old[i];
}

void sts_id_map_set(StsIdMap *self, guint64 key, guint32 id) {
  if (self->n_used * 2 >= self->n_slots)
    grow(self);
  StsIdMapSlot *slot = sts_id_map_probe(self, key);
  self->n_used += !slot->used;
  *slot = (StsIdMapSlot){key, id, TRUE};
}

void sts_id_map_clear(StsIdMap *self) {
  g_free(self->slots);
  *self = (StsIdMap){0};
}
