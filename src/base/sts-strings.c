#include "sts-strings.h"

#include "sts-id-map.h"
#include "sts-table.h"

enum { FEW_KEYS = 1 << 8, MANY_KEYS = 1 << 13, MIN_KEYED_LENGTH = 4, MAX_KEYED_LENGTH = 16 };

/* Four words that may overlap hold all of the text. */
typedef struct {
  guint64 head, tail;
  guint32 length;
  StsStringId id;
} Keyed;

struct _StsStrings {
  StsTable table;
  const char **text;
  guint32 *length;
  guint32 *hash;

  GStringChunk *storage;
  StsStringId *slots; /* open addressing; a power of two of them */
  gsize n_slots;
  guint64 seed; /* random, so that a capture cannot be built to collide */
  Keyed *keyed; /* by a key's lowest bits; NULL until one is given */
  guint32 n_keys;
};

enum { SMALL_TABLE = 1 << 15 };

static const StsColumn schema[] = {
    STS_COLUMN(StsStrings, text), STS_COLUMN(StsStrings, length), STS_COLUMN(StsStrings, hash), {0}};

static inline guint32 hash_text(const StsStrings *self, const char *text, gsize length) {
  guint64 hash = self->seed + length, tail;

  if (length >= 8) {
    for (gsize i = 0; i + 8 < length; i += 8)
      hash = sts_hash_mix(hash ^ sts_load_word(text + i, 8));
    tail = sts_load_word(text + length - 8, 8);
  } else if (length >= 4) {
    tail = sts_id_pair(sts_load_word(text, 4), sts_load_word(text + length - 4, 4));
  } else {
    tail = (guint8)text[0] | (guint8)text[length / 2] << 8 | (guint8)text[length - 1] << 16;
  }
  return sts_hash_mix(sts_hash_mix(hash) ^ tail);
}

static inline StsStringId *probe(const StsStrings *self, const char *text, gsize length, guint32 hash) {
  gsize mask = self->n_slots - 1;

  for (gsize index = hash & mask;; index = (index + 1) & mask) {
    StsStringId id = self->slots[index];
    if (id == STS_NO_STRING || (self->hash[id] == hash && self->length[id] == length &&
                                sts_bytes_equal(self->text[id], text, length)))
      return &self->slots[index];
  }
}

static void grow_slots(StsStrings *self) {
  g_free(self->slots);
  self->n_slots = MAX(1024, self->n_slots * 2);
  self->slots = g_new0(StsStringId, self->n_slots);
  for (StsStringId id = 1; id < self->table.n_rows; id++)
    *probe(self, self->text[id], self->length[id], self->hash[id]) = id;
}

static StsStringId append(StsStrings *self, const char *text, gsize length, guint32 hash) {
  StsStringId id = sts_table_append(&self->table);

  self->text[id] = g_string_chunk_insert_len(self->storage, text, (gssize)length);
  self->length[id] = length;
  self->hash[id] = hash;
  return id;
}

StsStrings *sts_strings_new(void) {
  StsStrings *self = g_new0(StsStrings, 1);

  self->table.schema = schema;
  self->storage = g_string_chunk_new(1 << 13);
  self->seed = sts_id_pair(g_random_int(), g_random_int());
  append(self, "", 0, 0);
  grow_slots(self);
  return self;
}

void sts_strings_free(StsStrings *self) {
  sts_table_clear(&self->table);
  g_string_chunk_free(self->storage);
  g_free(self->slots);
  g_free(self->keyed);
  g_free(self);
}

StsStringId sts_strings_add_len(StsStrings *self, const char *text, gsize length) {
  if (length == 0)
    return STS_NO_STRING;

  guint32 hash = hash_text(self, text, length);
  StsStringId *slot = probe(self, text, length, hash);
  if (G_LIKELY(*slot != STS_NO_STRING))
    return *slot;

  if (!g_utf8_validate_len(text, length, NULL)) {
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
    return sts_strings_add(self, valid);
  }
  StsStringId id = *slot = append(self, text, length, hash);
  /* A small table can afford to be so empty that a first probe nearly always hits. */
  if (self->table.n_rows > self->n_slots / (self->n_slots < SMALL_TABLE ? 8 : 2))
    grow_slots(self);
  return id;
}

StsStringId sts_strings_add(StsStrings *self, const char *text) {
  return sts_strings_add_len(self, text, strlen(text));
}

static inline Keyed pack(const char *text, gsize length) {
  gsize step = length / 8 * 4;

  return (Keyed){sts_id_pair(sts_load_word(text, 4), sts_load_word(text + step, 4)),
                 sts_id_pair(sts_load_word(text + length - 4, 4), sts_load_word(text + length - 4 - step, 4)),
                 length};
}

G_GNUC_NO_INLINE static StsStringId change_key(StsStrings *self, guint32 key, const char *text,
                                               gsize length) {
  Keyed packed = pack(text, length);
  guint32 n_keys = self->table.n_rows < FEW_KEYS ? FEW_KEYS : MANY_KEYS;

  if (!self->keyed || self->n_keys < n_keys) {
    g_free(self->keyed);
    self->keyed = g_new0(Keyed, n_keys);
    self->n_keys = n_keys;
  }
  packed.id = sts_strings_add_len(self, text, length);
  self->keyed[key & (self->n_keys - 1)] = packed;
  return packed.id;
}

StsStringId sts_strings_add_keyed(StsStrings *self, guint32 key, const char *text, gsize length) {
  if (length < MIN_KEYED_LENGTH || length > MAX_KEYED_LENGTH)
    return sts_strings_add_len(self, text, length);
  Keyed packed = pack(text, length);
  const Keyed *last = self->keyed ? &self->keyed[key & (self->n_keys - 1)] : NULL;

  if (G_LIKELY(last && last->head == packed.head && last->tail == packed.tail && last->length == length))
    return last->id;
  return change_key(self, key, text, length);
}

StsStringId sts_strings_add_unexpected(StsStrings *self, StsLastString *last, const char *text,
                                       gsize length) {
  StsStringId id = sts_strings_add_len(self, text, length);

  *last = (StsLastString){self->text[id], self->length[id], id};
  return id;
}

StsStringId sts_strings_find(const StsStrings *self, const char *text) {
  gsize length = strlen(text);

  return length ? *probe(self, text, length, hash_text(self, text, length)) : STS_NO_STRING;
}

const char *sts_strings_get(const StsStrings *self, StsStringId id) {
  return self->text[id];
}

guint32 sts_strings_count(const StsStrings *self) {
  return self->table.n_rows;
}
