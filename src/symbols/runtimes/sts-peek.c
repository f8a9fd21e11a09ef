#include "sts-peek.h"

enum { SMALLEST_PAGE = 4096 };

gboolean sts_memory_read(const StsMemory *self, guint64 address, void *bytes, gsize size) {
  return address >= SMALLEST_PAGE && address <= G_MAXINT64 - size &&
         self->read(self->source, address, bytes, size);
}

guint64 sts_peek(const StsMemory *memory, guint64 address, gsize size) {
  guint64 number = 0;

  return sts_memory_read(memory, address, &number, size) ? GUINT64_FROM_LE(number) : 0;
}

GBytes *sts_peek_bytes(const StsMemory *memory, guint64 address, gsize size) {
  g_autofree guint8 *bytes = g_malloc(size);

  return bytes && sts_memory_read(memory, address, bytes, size)
             ? g_bytes_new_take(g_steal_pointer(&bytes), size)
             : NULL;
}

/* The next page need not be there. */
char *sts_peek_text(const StsMemory *memory, guint64 address, gsize room) {
  g_autofree char *text = g_malloc(room);

  for (gsize length = 0, part; length < room; length += part) {
    part = MIN(room - length, SMALLEST_PAGE - (address + length) % SMALLEST_PAGE);
    if (!sts_memory_read(memory, address + length, text + length, part))
      break;
    if (memchr(text + length, '\0', part))
      return g_steal_pointer(&text);
  }
  return NULL;
}

guint64 sts_bytes_get_number(GBytes *bytes, gsize offset, gsize size) {
  const void *at = bytes ? g_bytes_get_region(bytes, size, offset, 1) : NULL;
  guint64 number = 0;

  if (at)
    memcpy(&number, at, size);
  return GUINT64_FROM_LE(number);
}

StsByteCursor sts_byte_cursor_of(GBytes *bytes) {
  StsByteCursor self = {0};

  if (bytes)
    self.at = g_bytes_get_data(bytes, &self.n_left);
  return self;
}

guint64 sts_exports_find(const StsExports *self, const char *name, guint64 *size) {
  const StsVariable *variable = g_hash_table_lookup(self->variables, name);

  if (size)
    *size = variable ? variable->size : 0;
  return variable ? variable->address + self->bias : 0;
}
