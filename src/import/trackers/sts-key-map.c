#include "sts-key-map.h"

enum { MIN_SLOTS = 16 };

static inline StsKeySlot *probe(const StsKeyMap *self, StsKey key) {
  gsize mask = self->n_slots - 1, index = sts_key_hash(&key) & mask;

  while (self->slots[index].used && !sts_key_equal(&self->slots[index].key, &key))
    index = (index + 1) & mask;
  return &self->slots[index];
}

StsKeySlot *sts_key_map_find(const StsKeyMap *self, StsKey key) {
  StsKeySlot *slot = self->n_used > 0 ? probe(self, key) : NULL;

  return slot && slot->used ? slot : NULL;
}

static void grow(StsKeyMap *self) {
  g_autofree StsKeySlot *old = self->slots;
  gsize n_old = self->n_slots;

  self->n_slots = MAX(MIN_SLOTS, 2 * n_old);
  self->slots = g_new0(StsKeySlot, self->n_slots);
  for (gsize i = 0; i < n_old; i++)
    if (old[i].used)
      *probe(self, old[i].key) = old[i];
}

StsKeySlot *sts_key_map_ensure(StsKeyMap *self, StsKey key) {
  if (G_UNLIKELY(4 * self->n_used >= 3 * self->n_slots))
    grow(self);
  StsKeySlot *slot = probe(self, key);

  if (!slot->used) {
    *slot = (StsKeySlot){key, .used = TRUE};
    self->n_used++;
  }
  return slot;
}

/* Moves up the entries that a probe would no longer reach. */
void sts_key_map_remove(StsKeyMap *self, StsKeySlot *slot) {
  gsize mask = self->n_slots - 1, gap = slot - self->slots;

  for (gsize index = (gap + 1) & mask; self->slots[index].used; index = (index + 1) & mask) {
    if (((index - sts_key_hash(&self->slots[index].key)) & mask) >= ((index - gap) & mask)) {
      self->slots[gap] = self->slots[index];
      gap = index;
    }
  }
  self->slots[gap].used = FALSE;
  self->n_used--;
}

void sts_key_map_clear(StsKeyMap *self) {
  g_free(self->slots);
  *self = (StsKeyMap){0};
}
