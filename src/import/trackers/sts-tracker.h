/* What all trackers share. A tracker pairs events, which it gets in time order, into the rows of a
 * capture. It borrows the capture and the damage counts from the importer. */
#pragma once

#include "sts-damage.h"
#include "sts-event.h"

static inline GArray *sts_states_new(gsize size) {
  return g_array_new(FALSE, TRUE, size);
}

/* A tracker's own state for a thread or core, zeroed at first. Valid until the array next grows. */
static inline gpointer sts_states_get(GArray *states, gsize size, guint32 index) {
  if (G_UNLIKELY(index >= states->len))
    g_array_set_size(states, index + 1);
  return states->data + index * size;
}

/* A key of two numbers, for a GHashTable whose values start with one. */
typedef struct {
  guint64 high, low;
} StsKey;

static inline guint sts_key_hash(gconstpointer data) {
  const StsKey *key = data;

  return sts_hash_id(sts_hash_id(key->high) ^ key->low);
}

static inline gboolean sts_key_equal(gconstpointer a, gconstpointer b) {
  return memcmp(a, b, sizeof(StsKey)) == 0;
}

/* Adds a file operation or disk request that came whole, and returns its row. */
static inline guint32 sts_items_add_transfer(StsItems *items, StsRange range, StsStringId name,
                                             const StsTransferEvent *transfer) {
  guint32 row = sts_items_add(items, range, name, transfer->flags);

  if (transfer->bytes >= 0) {
    items->flags[row] |= STS_ITEM_HAS_BYTES;
    STS_SPARSE_SET(items, bytes, row, transfer->bytes);
  }
  return row;
}
