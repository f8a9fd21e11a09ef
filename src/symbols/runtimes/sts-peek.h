/* Careful reading of another process's memory, which may hold anything and change at any time. What cannot be
 * read is 0 or NULL, so a chain of pointers can be followed and checked at its end. */
#pragma once

#include <glib.h>

typedef struct {
  gboolean (*read)(gpointer source, guint64 address, void *bytes, gsize size);
  gpointer source;
  guint64 (*get_time)(gpointer source); /* now, on the clock of its events */
} StsMemory;

gboolean sts_memory_read(const StsMemory *self, guint64 address, void *bytes, gsize size);

/* A little-endian number of up to 8 bytes. */
guint64 sts_peek(const StsMemory *memory, guint64 address, gsize size);

/* The caller bounds @size. */
GBytes *sts_peek_bytes(const StsMemory *memory, guint64 address, gsize size);

/* NULL unless it ends within @room bytes. */
char *sts_peek_text(const StsMemory *memory, guint64 address, gsize room);

/* As sts_peek(), in a copy; which can be NULL. */
guint64 sts_bytes_get_number(GBytes *bytes, gsize offset, gsize size);

typedef struct {
  const guint8 *at;
  gsize n_left;
  gboolean ran_out;
} StsByteCursor;

/* Borrows @bytes, which can be NULL. */
StsByteCursor sts_byte_cursor_of(GBytes *bytes);

static inline guint8 sts_byte_cursor_take(StsByteCursor *self) {
  self->ran_out |= self->n_left == 0;
  if (self->ran_out)
    return 0;
  self->n_left--;
  return *self->at++;
}

/* Some variables of a binary, in a process that has mapped it. */
typedef struct {
  GHashTable *variables; /* a name → StsVariable */
  guint64 bias;
} StsExports;

typedef struct {
  guint64 address, size;
} StsVariable;

/* Its address, or 0. @size can be NULL. */
guint64 sts_exports_find(const StsExports *self, const char *name, guint64 *size);
