/* A map from ranges of numbers to values, for what a forked process inherits: a copy takes constant time, and
 * shares with its original all that neither changes. A zeroed struct is an empty map. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 start, end; /* half-open, and not empty */
  guint64 number;
  gpointer pointer; /* not owned */
} StsRangeEntry;

typedef struct {
  struct _StsRangeNode *root;
} StsRangeMap;

StsRangeMap sts_range_map_copy(const StsRangeMap *self);
void sts_range_map_clear(StsRangeMap *self);

/* NULL if no entry holds @key. Valid until the next change. */
const StsRangeEntry *sts_range_map_find(const StsRangeMap *self, guint64 key);

/* The last entry that starts at or before @key, or NULL. */
const StsRangeEntry *sts_range_map_find_before(const StsRangeMap *self, guint64 key);

/* Entries that reach past either end keep their rest. */
void sts_range_map_set(StsRangeMap *self, const StsRangeEntry *entry);
void sts_range_map_remove(StsRangeMap *self, guint64 start, guint64 end);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsRangeMap, sts_range_map_clear)
