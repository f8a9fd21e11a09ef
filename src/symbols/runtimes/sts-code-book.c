#include "sts-code-book.h"

#include "sts-id-map.h"
#include "sts-range-map.h"

enum { MAX_ADDRESSES = 1 << 18, MAX_OCCUPANTS = 1 << 16 };

struct _StsCodeBook {
  const StsMemory *memory;
  StsCodeSink sink;
  GPtrArray *occupants; /* past ones too */
  StsRangeMap places;
  StsIdMap told; /* an address → the serial of the occupant that it was told for, or 0 */
};

static void occupant_free(gpointer data) {
  StsOccupant *occupant = data;

  if (occupant->details)
    occupant->free_details(occupant->details);
  g_free(occupant);
}

StsCodeBook *sts_code_book_new(const StsMemory *memory, StsCodeSink sink) {
  StsCodeBook *self = g_new(StsCodeBook, 1);

  *self = (StsCodeBook){memory, sink, g_ptr_array_new_with_free_func(occupant_free)};
  return self;
}

static void forget_all(StsCodeBook *self) {
  g_ptr_array_set_size(self->occupants, 0);
  sts_range_map_clear(&self->places);
  sts_id_map_clear(&self->told);
}

void sts_code_book_free(StsCodeBook *self) {
  forget_all(self);
  g_ptr_array_unref(self->occupants);
  g_free(self);
}

StsOccupant *sts_code_book_find(StsCodeBook *self, guint64 address) {
  const StsRangeEntry *entry = sts_range_map_find(&self->places, address);

  return entry ? entry->pointer : NULL;
}

/* Returns whether there was any. */
static gboolean evict(StsCodeBook *self, guint64 start, guint64 end) {
  gboolean has_evicted = FALSE;

  for (const StsRangeEntry *entry;
       (entry = sts_range_map_find_before(&self->places, end - 1)) && entry->end > start; has_evicted = TRUE)
    sts_range_map_remove(&self->places, entry->start, entry->end);
  return has_evicted;
}

StsOccupant *sts_code_book_enter(StsCodeBook *self, const StsOccupant *found) {
  StsOccupant *known = sts_code_book_find(self, found->start), *occupant = g_memdup2(found, sizeof *found);

  if (found->end <= found->start) {
    occupant_free(occupant);
    return NULL;
  }
  if (known && known->start == found->start && known->end == found->end &&
      known->identity == found->identity && known->kind == found->kind) {
    occupant->details = known->details;
    known->details = found->details;
    known->checked_at = found->checked_at;
    occupant_free(occupant);
    return known;
  }
  g_ptr_array_add(self->occupants, occupant);
  occupant->serial = self->occupants->len;
  if (evict(self, found->start, found->end))
    occupant->since = self->memory->get_time(self->memory->source);
  sts_range_map_set(&self->places, &(StsRangeEntry){found->start, found->end, .pointer = occupant});
  return occupant;
}

gboolean sts_code_book_must_tell(StsCodeBook *self, const StsOccupant *occupant, guint64 address,
                                 guint64 time) {
  guint32 due = occupant && time >= occupant->since ? occupant->serial : 0;
  guint32 told = sts_id_map_get(&self->told, address);

  if (due == (told == STS_NO_ID ? 0 : told))
    return FALSE;
  sts_id_map_set(&self->told, address, due);
  if (told != STS_NO_ID && told != 0)
    sts_code_sink_give(&self->sink, (StsCodeFact){address, 1, .form = STS_CODE_FORGOTTEN}, NULL);
  return due != 0;
}

gboolean sts_code_book_start_over_if_full(StsCodeBook *self) {
  if (self->told.n_used < MAX_ADDRESSES && self->occupants->len < MAX_OCCUPANTS)
    return FALSE;
  forget_all(self);
  sts_code_sink_give(&self->sink, (StsCodeFact){0, G_MAXUINT64, .form = STS_CODE_FORGOTTEN}, NULL);
  return TRUE;
}
