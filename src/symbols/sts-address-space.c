#include "sts-address-space.h"

typedef struct {
  GArray *regions; /* in order, and apart */
  guint n_users;
} Space;

struct _StsAddressSpaces {
  GHashTable *of_pid;
};

static void release_space(gpointer data) {
  Space *space = data;

  if (--space->n_users > 0)
    return;
  g_array_unref(space->regions);
  g_free(space);
}

StsAddressSpaces *sts_address_spaces_new(void) {
  StsAddressSpaces *self = g_new(StsAddressSpaces, 1);

  self->of_pid = g_hash_table_new_full(NULL, NULL, NULL, release_space);
  return self;
}

void sts_address_spaces_free(StsAddressSpaces *self) {
  g_hash_table_unref(self->of_pid);
  g_free(self);
}

static Space *find_space(const StsAddressSpaces *self, gint32 pid) {
  return g_hash_table_lookup(self->of_pid, GINT_TO_POINTER(pid));
}

static GArray *own_regions(StsAddressSpaces *self, gint32 pid) {
  const Space *shared = find_space(self, pid);

  if (shared && shared->n_users == 1)
    return shared->regions;
  Space *space = g_new(Space, 1);
  *space = (Space){shared ? g_array_copy(shared->regions) : g_array_new(FALSE, FALSE, sizeof(StsRegion)), 1};
  g_hash_table_insert(self->of_pid, GINT_TO_POINTER(pid), space);
  return space->regions;
}

/* The position of the first region that ends after @address. */
static guint search(const GArray *regions, guint64 address) {
  guint low = 0, high = regions->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(regions, StsRegion, middle).end <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void sts_address_spaces_map(StsAddressSpaces *self, gint32 pid, const StsRegion *region) {
  GArray *regions = own_regions(self, pid);
  const StsRegion *old = (const StsRegion *)regions->data;
  guint first = search(regions, region->start), after = first, n_pieces = 0;
  StsRegion pieces[3];

  while (after < regions->len && old[after].start < region->end)
    after++;
  if (first < after && old[first].start < region->start)
    pieces[n_pieces++] = (StsRegion){old[first].start, region->start, old[first].offset, old[first].binary};
  pieces[n_pieces++] = *region;
  if (first < after && old[after - 1].end > region->end) {
    const StsRegion *last = &old[after - 1];
    pieces[n_pieces++] =
        (StsRegion){region->end, last->end, last->offset + (region->end - last->start), last->binary};
  }
  if (first < after)
    g_array_remove_range(regions, first, after - first);
  g_array_insert_vals(regions, first, pieces, n_pieces);
}

void sts_address_spaces_fork(StsAddressSpaces *self, gint32 parent_pid, gint32 child_pid) {
  Space *space = find_space(self, parent_pid);

  if (!space) {
    sts_address_spaces_clear(self, child_pid);
    return;
  }
  space->n_users++;
  g_hash_table_insert(self->of_pid, GINT_TO_POINTER(child_pid), space);
}

void sts_address_spaces_clear(StsAddressSpaces *self, gint32 pid) {
  g_hash_table_remove(self->of_pid, GINT_TO_POINTER(pid));
}

const StsRegion *sts_address_spaces_find(const StsAddressSpaces *self, gint32 pid, guint64 address) {
  const Space *space = find_space(self, pid);

  if (!space)
    return NULL;
  guint index = search(space->regions, address);
  if (index == space->regions->len || g_array_index(space->regions, StsRegion, index).start > address)
    return NULL;
  return &g_array_index(space->regions, StsRegion, index);
}
