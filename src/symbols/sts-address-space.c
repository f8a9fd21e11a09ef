#include "sts-address-space.h"

#include "sts-id-map.h"
#include "sts-range-map.h"

struct _StsAddressSpaces {
  StsIdMap numbers; /* by process id */
  GArray *spaces;   /* StsRangeMap; an entry's number takes an address to an offset */
};

StsAddressSpaces *sts_address_spaces_new(void) {
  StsAddressSpaces *self = g_new0(StsAddressSpaces, 1);

  self->spaces = g_array_new(FALSE, TRUE, sizeof(StsRangeMap));
  g_array_set_clear_func(self->spaces, (GDestroyNotify)sts_range_map_clear);
  return self;
}

void sts_address_spaces_free(StsAddressSpaces *self) {
  sts_id_map_clear(&self->numbers);
  g_array_unref(self->spaces);
  g_free(self);
}

/* Valid until the next call. */
static StsRangeMap *get_space(StsAddressSpaces *self, gint32 pid) {
  guint32 number = sts_id_map_number(&self->numbers, (guint32)pid);

  if (number == self->spaces->len)
    g_array_set_size(self->spaces, number + 1);
  return &g_array_index(self->spaces, StsRangeMap, number);
}

void sts_address_spaces_map(StsAddressSpaces *self, gint32 pid, const StsRegion *region) {
  sts_range_map_set(get_space(self, pid), &(StsRangeEntry){region->start, region->end,
                                                           region->offset - region->start, region->binary});
}

void sts_address_spaces_fork(StsAddressSpaces *self, gint32 parent_pid, gint32 child_pid) {
  StsRangeMap inherited = sts_range_map_copy(get_space(self, parent_pid));

  sts_address_spaces_clear(self, child_pid);
  *get_space(self, child_pid) = inherited;
}

void sts_address_spaces_clear(StsAddressSpaces *self, gint32 pid) {
  sts_range_map_clear(get_space(self, pid));
}

gpointer sts_address_spaces_find(StsAddressSpaces *self, gint32 pid, guint64 address, guint64 *offset) {
  const StsRangeEntry *entry = sts_range_map_find(get_space(self, pid), address);

  if (!entry)
    return NULL;
  *offset = address + entry->number;
  return entry->pointer;
}

gboolean sts_address_spaces_find_before(StsAddressSpaces *self, gint32 pid, guint64 address,
                                        StsRegion *region) {
  const StsRangeEntry *entry = sts_range_map_find_before(get_space(self, pid), address);

  if (entry)
    *region = (StsRegion){entry->start, entry->end, entry->start + entry->number, entry->pointer};
  return entry != NULL;
}
