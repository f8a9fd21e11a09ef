#include "sts-id-map.h"

static void grow(StsIdMap *self) {
  g_autofree StsIdMapSlot *old = self->slots;
  gsize n_old = self->n_slots;

  self->n_slots = MAX(16, n_old * 2);
  self->slots = g_new0(StsIdMapSlot, self->n_slots);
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
