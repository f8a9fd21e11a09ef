#include "sts-ring-buffer.h"

/* A record's header holds a kind, and the time since the one before. Kinds 1 to 28 are a length in words. */
enum { KIND_LONG_DATA = 0, KIND_PADDING = 29, KIND_TIME_EXTEND = 30, KIND_TIME_STAMP = 31 };
enum { KIND_BITS = 5, DELTA_BITS = 27, STAMP_BITS = 59 };

/* A page's "commit" word. */
#define COMMIT_LENGTH ((1U << 27) - 1)
#define COMMIT_HAS_LOST_COUNT (1U << 30)
#define COMMIT_FOLLOWS_LOSS (1U << 31)

void sts_ring_buffer_clear(StsRingBuffer *self) {
  g_clear_pointer(&self->chunk, g_byte_array_unref);
}

/* A cut is not counted here, but reported for the whole file. */
static void note_damage(StsRingBuffer *self, gboolean is_cut) {
  self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS] += !is_cut;
  self->follows_loss = TRUE;
}

static gboolean next_chunk(StsRingBuffer *self) {
  StsBinary data = self->data;

  if (sts_binary_left(&data) == 0)
    return FALSE;
  data.failed = FALSE;
  if (!self->unpacker) {
    self->pages = sts_binary_take(&data, MIN(sts_binary_left(&data), self->page_size));
  } else {
    if (!self->chunk)
      self->chunk = g_byte_array_new();
    if (sts_unpacker_read(self->unpacker, &data, self->max_chunk_size, self->chunk))
      self->pages = (StsBinary){self->chunk->data, self->chunk->data + self->chunk->len, data.big_endian};
    else
      note_damage(self, data.failed && self->data.failed);
  }
  self->data.at = data.at;
  return TRUE;
}

static void note_loss(StsRingBuffer *self, guint64 count) {
  StsDamageKind counted = self->past_first_page ? STS_DAMAGE_LOST_EVENTS : STS_DAMAGE_OVERWRITTEN_EVENTS;

  self->damage->counts[count > 0 ? counted : STS_DAMAGE_UNCOUNTED_LOSSES] += MAX(count, 1);
  self->follows_loss = TRUE;
}

static gboolean next_page(StsRingBuffer *self) {
  while (sts_binary_left(&self->pages) == 0)
    if (!next_chunk(self))
      return FALSE;
  gboolean is_cut = sts_binary_left(&self->pages) < self->page_size;
  StsBinary page = sts_binary_take(&self->pages, MIN(sts_binary_left(&self->pages), self->page_size));
  self->timestamp = sts_binary_number(&page, 8);
  guint32 commit = sts_binary_number(&page, self->word_size);

  self->page = sts_binary_take(&page, commit & COMMIT_LENGTH);
  if (page.failed && !is_cut) {
    self->page.at = self->page.end;
    note_damage(self, FALSE);
  } else if (commit & COMMIT_FOLLOWS_LOSS) {
    note_loss(self, commit & COMMIT_HAS_LOST_COUNT ? sts_binary_number(&page, self->word_size) : 0);
  }
  self->page.failed = FALSE;
  self->past_first_page = TRUE;
  return TRUE;
}

/* Returns whether the entry is a record, not padding or a time. */
static inline gboolean read_entry(StsRingBuffer *self) {
  StsBinary *page = &self->page;
  guint32 header = sts_binary_number(page, 4);
  guint kind = page->big_endian ? header >> DELTA_BITS : header & ((1U << KIND_BITS) - 1);
  guint64 delta = page->big_endian ? header & ((1U << DELTA_BITS) - 1) : header >> KIND_BITS;

  if (kind == KIND_PADDING && delta == 0) {
    page->at = page->end;
    return FALSE;
  }
  if (kind == KIND_TIME_EXTEND || kind == KIND_TIME_STAMP) {
    delta |= sts_binary_number(page, 4) << DELTA_BITS;
    if (kind == KIND_TIME_STAMP)
      self->timestamp = self->timestamp >> STAMP_BITS << STAMP_BITS;
    self->timestamp += delta;
    return FALSE;
  }
  /* A length word counts itself. */
  guint64 length = kind == KIND_LONG_DATA || kind == KIND_PADDING ? sts_binary_number(page, 4) - 4 : 4 * kind;
  self->timestamp += delta;
  self->record = sts_binary_take(page, length > G_MAXUINT32 ? length : (length + 3) / 4 * 4);
  return kind != KIND_PADDING;
}

G_GNUC_NO_INLINE static gboolean find_record(StsRingBuffer *self) {
  for (;;) {
    while (sts_binary_left(&self->page) == 0)
      if (!next_page(self))
        return FALSE;
    gboolean is_record = read_entry(self);
    if (G_UNLIKELY(self->page.failed))
      note_damage(self, self->data.failed && sts_binary_left(&self->data) == 0);
    else if (is_record)
      return TRUE;
  }
}

gboolean sts_ring_buffer_next(StsRingBuffer *self) {
  const guint8 *at = self->page.at;
  gsize left = sts_binary_left(&self->page);
  guint32 header = left >= 4 && !self->page.big_endian ? sts_binary_load(at, 4, FALSE) : KIND_PADDING;
  gsize kind = header & ((1U << KIND_BITS) - 1), length = 4 + 4 * kind;

  if (G_UNLIKELY(kind == KIND_LONG_DATA || kind >= KIND_PADDING || length > left))
    return find_record(self);
  /* Nearly every entry is a short record. */
  self->timestamp += header >> KIND_BITS;
  self->record.at = at + 4;
  self->record.end = self->page.at = at + length;
  return TRUE;
}
