#include "sts-arguments.h"

#include "sts-cells.h"
#include "sts-id-map.h"

/* A list is a run of pairs and then a 0. A pair is two base-128 numbers: the name's id with the kind of
 * value in its low bits, and the value. That of VALUE_DIGITS is a length, and the text follows. */
enum {
  VALUE_TEXT = 1,
  VALUE_INTEGER,
  VALUE_DIGITS,
  VALUE_BITS = 2,
  N_RECENT_LISTS = 1 << 12,
  SAMPLING_STEP = 17
};

void sts_arguments_init(StsArguments *self) {
  *self = (StsArguments){sts_cells_new0(2, 1), 1, 2, 1};
}

void sts_arguments_clear(StsArguments *self) {
  if (self->capacity > 0)
    sts_cells_free(self->bytes);
  g_free(self->recents);
}

void sts_arguments_borrow(StsArguments *self, const char *bytes, gsize size) {
  sts_arguments_clear(self);
  *self = (StsArguments){(char *)bytes, size, 0, size};
}

static inline char *put_number(char *at, guint64 number) {
  for (; number >= 0x80; number >>= 7)
    *at++ = (char)(number | 0x80);
  *at = (char)number;
  return at + 1;
}

static guint64 take_number(const char **at) {
  guint64 number = 0;

  for (guint shift = 0;; shift += 7) {
    guint8 byte = *(*at)++;
    number |= (guint64)(byte & 0x7f) << shift;
    if (byte < 0x80)
      return number;
  }
}

/* Makes room for @size more bytes and a 0, and returns where they go. */
static inline char *reserve(StsArguments *self, gsize size) {
  if (G_UNLIKELY(self->size + size >= self->capacity)) {
    self->capacity = self->size + self->size / 8 + size + 1;
    self->bytes = sts_cells_resize(self->bytes, self->capacity, 1);
  }
  return self->bytes + self->size;
}

static inline void end_at(StsArguments *self, char *end) {
  self->size = end - self->bytes;
  *end = '\0';
}

static inline void put_pair(StsArguments *self, StsStringId name, guint kind, guint64 value) {
  enum { MAX_PAIR_SIZE = 15 };
  char *at = reserve(self, MAX_PAIR_SIZE);

  end_at(self, put_number(put_number(at, (guint64)name << VALUE_BITS | kind), value));
}

void sts_arguments_add_text(StsArguments *self, StsStringId name, StsStringId value) {
  put_pair(self, name, VALUE_TEXT, value);
}

void sts_arguments_add_integer(StsArguments *self, StsStringId name, gint64 value) {
  put_pair(self, name, VALUE_INTEGER, value < 0 ? ~((guint64)value << 1) : (guint64)value << 1);
}

void sts_arguments_add_digits(StsArguments *self, StsStringId name, const char *ascii, gsize length) {
  put_pair(self, name, VALUE_DIGITS, length);
  end_at(self, mempcpy(reserve(self, length), ascii, length));
}

typedef struct {
  StsStringId name;
  guint kind;
  guint64 value;
} Pair;

static gboolean take_pair(const char **at, Pair *pair) {
  if (**at == 0)
    return FALSE;
  guint64 head = take_number(at);
  *pair = (Pair){head >> VALUE_BITS, head & ((1 << VALUE_BITS) - 1), take_number(at)};
  if (pair->kind == VALUE_DIGITS)
    *at += pair->value;
  return TRUE;
}

void sts_arguments_add_list(StsArguments *self, StsArgumentsId list) {
  const char *start = self->bytes + list, *at = start;
  Pair pair;

  while (take_pair(&at, &pair)) {
  }
  gsize length = at - start;
  char *copy = reserve(self, length);
  end_at(self, mempcpy(copy, self->bytes + list, length));
}

gsize sts_arguments_add_foreign_list(StsArguments *self, const StsArguments *other, StsArgumentsId list,
                                     StsStringId (*translate)(StsStringId id, gpointer data), gpointer data) {
  const char *start = other->bytes + list, *at = start;
  Pair pair;

  while (take_pair(&at, &pair)) {
    StsStringId name = translate(pair.name, data);
    if (pair.kind == VALUE_DIGITS)
      sts_arguments_add_digits(self, name, at - pair.value, pair.value);
    else
      put_pair(self, name, pair.kind, pair.kind == VALUE_TEXT ? translate(pair.value, data) : pair.value);
  }
  return at - start;
}

void sts_arguments_drop_list(StsArguments *self) {
  end_at(self, self->bytes + self->list_start);
}

static StsArgumentsId keep_list(StsArguments *self) {
  gsize start = self->list_start;

  end_at(self, reserve(self, 1) + 1);
  self->list_start = self->size;
  return start;
}

StsArgumentsId sts_arguments_end_list(StsArguments *self) {
  gsize start = self->list_start, length = self->size - start;
  const char *bytes = self->bytes;
  guint64 hash = 0;

  if (length == 0 || start > G_MAXUINT32) {
    sts_arguments_drop_list(self);
    return STS_NO_ARGUMENTS;
  }
  /* Where lists hold serial numbers, a few are enough to notice when they start to repeat. */
  if (++self->n_unique > N_RECENT_LISTS && self->n_unique % SAMPLING_STEP != 0)
    return keep_list(self);
  if (!self->recents)
    self->recents = g_new0(guint64, N_RECENT_LISTS);
  for (gsize i = 0; i < length; i++)
    hash = (hash << 7 | hash >> 57) ^ (guint8)bytes[start + i];

  guint32 check = sts_hash_mix(hash);
  guint64 *recent = &self->recents[check % N_RECENT_LISTS];
  /* The bytes end in a 0, as the list will. */
  if (*recent >> 32 == check && memcmp(bytes + (guint32)*recent, bytes + start, length + 1) == 0) {
    sts_arguments_drop_list(self);
    self->n_unique = 0;
  } else {
    *recent = sts_id_pair(check, keep_list(self));
  }
  return (guint32)*recent;
}

void sts_arguments_trim(StsArguments *self) {
  if (self->capacity == 0)
    return;
  self->capacity = self->size + 1;
  self->bytes = sts_cells_resize(self->bytes, self->capacity, 1);
  g_clear_pointer(&self->recents, g_free);
}

static char *format_value(const Pair *pair, const char *pair_end, const StsStrings *strings) {
  if (pair->kind == VALUE_TEXT)
    return g_strdup(sts_strings_get(strings, pair->value));
  if (pair->kind == VALUE_DIGITS)
    return g_strndup(pair_end - pair->value, pair->value);
  return g_strdup_printf("%" G_GINT64_FORMAT,
                         (gint64)(pair->value & 1 ? ~(pair->value >> 1) : pair->value >> 1));
}

static void argument_clear(gpointer argument) {
  g_free(((StsArgument *)argument)->value);
}

GArray *sts_arguments_unpack(const StsArguments *self, const StsStrings *strings, StsArgumentsId list) {
  GArray *arguments = g_array_new(FALSE, TRUE, sizeof(StsArgument));
  g_auto(StsIdMap) places = {0};
  const char *at = self->bytes + list;
  Pair pair;

  g_array_set_clear_func(arguments, argument_clear);
  while (take_pair(&at, &pair)) {
    guint32 place = sts_id_map_number(&places, pair.name);
    g_array_set_size(arguments, places.n_used);
    StsArgument *argument = &g_array_index(arguments, StsArgument, place);
    g_free(argument->value);
    *argument = (StsArgument){sts_strings_get(strings, pair.name), format_value(&pair, at, strings)};
  }
  return arguments;
}
