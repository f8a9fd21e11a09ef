#include "sts-go-names.h"

#include <string.h>

enum { POINTER_SIZE_AT = 7, WORDS_AT = 8, MAX_NAME = 1024 };

typedef struct {
  const guint8 *bytes;
  gsize size;
  guint width; /* of a function's address, which since Go 1.18 is an offset from @text */
  guint64 text;
  guint64 index;          /* pairs of an address and a record's offset, and then the last function's end */
  guint64 records, names; /* what their offsets count from */
} Table;

/* Little-endian; 0 outside the table. */
static guint64 read_number(const Table *self, guint64 at, guint width) {
  guint64 number = 0;

  for (guint i = width; at < self->size && width <= self->size - at && i-- > 0;)
    number = number << 8 | self->bytes[at + i];
  return number;
}

/* The magic number, two zeros, the size of the shortest instruction, and that of a pointer. */
static gboolean is_header(const guint8 *bytes) {
  guint32 magic = read_number(&(Table){bytes, WORDS_AT}, 0, 4);

  return (magic == STS_GO_1_2 || magic == STS_GO_1_16 || magic == STS_GO_1_18 || magic == STS_GO_1_20) &&
         bytes[4] == 0 && bytes[5] == 0 && bytes[6] >= 1 && bytes[6] <= 4 &&
         (bytes[POINTER_SIZE_AT] == 4 || bytes[POINTER_SIZE_AT] == 8);
}

static gboolean read_header(Table *self, guint64 *n_functions) {
  guint32 magic = read_number(self, 0, 4);
  guint pointer = read_number(self, POINTER_SIZE_AT, 1);
  guint64 words[8];

  for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
    words[i] = read_number(self, WORDS_AT + i * pointer, pointer);
  *n_functions = words[0];
  if (magic == STS_GO_1_18 || magic == STS_GO_1_20)
    *self =
        (Table){self->bytes, self->size, 4, words[2] ? words[2] : self->text, words[7], words[7], words[3]};
  else if (magic == STS_GO_1_16)
    *self = (Table){self->bytes, self->size, pointer, 0, words[6], words[6], words[2]};
  else
    *self = (Table){self->bytes, self->size, pointer, 0, WORDS_AT + pointer};
  return self->index < self->size && *n_functions <= (self->size - self->index) / self->width / 2;
}

gsize sts_go_names_find_table(const guint8 *bytes, gsize size) {
  gsize at = 0;

  while (size - at >= WORDS_AT && !is_header(bytes + at))
    at += 4;
  return at;
}

gboolean sts_go_names_read(const guint8 *table, gsize size, guint64 text, StsNameTable *names) {
  gsize skipped = sts_go_names_find_table(table, size);

  table += skipped;
  size -= skipped;
  Table self = {table, size, .text = text};
  guint64 n_functions;
  gsize room = size; /* each name is in the table once, unless that is damaged */

  if (size < WORDS_AT || !read_header(&self, &n_functions))
    return FALSE;
  for (guint64 i = 0, step = 2 * (guint64)self.width, at = self.index; i < n_functions; i++, at += step) {
    guint64 start = read_number(&self, at, self.width), end = read_number(&self, at + step, self.width);
    guint64 record = self.records + read_number(&self, at + self.width, self.width);
    guint64 name = self.names + read_number(&self, record + self.width, 4);
    gsize length = name < size ? strnlen((const char *)table + name, MIN(size - name, MAX_NAME)) : 0;

    if (end <= start || length == 0 || length > room)
      continue;
    sts_name_table_add(names, self.text + start, end - start, (const char *)table + name, (gssize)length, 0);
    room -= length;
  }
  return room < size;
}
