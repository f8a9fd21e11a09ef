#include "sts-xpress-packer.h"

enum { MIN_MATCH = 3, MAX_DISTANCE = 8192 };

typedef struct {
  GByteArray *packed;
  guint control_at, n_control_bits;
  guint shared_at; /* of the byte whose high half is free, or 0 */
} Packer;

static void put(Packer *self, guint32 number, guint size) {
  for (guint i = 0; i < size; i++)
    g_byte_array_append(self->packed, &(guint8){number >> 8 * i}, 1);
}

static void put_control_bit(Packer *self, guint bit) {
  if (self->n_control_bits == 0) {
    self->control_at = self->packed->len;
    self->n_control_bits = 32;
    put(self, 0, 4);
  }
  self->n_control_bits--;
  self->packed->data[self->control_at + self->n_control_bits / 8] |= bit << self->n_control_bits % 8;
}

static void put_half_byte(Packer *self, guint value) {
  if (self->shared_at) {
    self->packed->data[self->shared_at] |= value << 4;
    self->shared_at = 0;
  } else {
    self->shared_at = self->packed->len;
    put(self, value, 1);
  }
}

static void put_match(Packer *self, guint distance, guint length) {
  guint excess = length - MIN_MATCH;

  put(self, (distance - 1) << 3 | MIN(excess, 7), 2);
  if (excess >= 7)
    put_half_byte(self, MIN(excess - 7, 15));
  if (excess >= 22)
    put(self, MIN(excess - 22, 255), 1);
  if (excess >= 22 + 255)
    put(self, excess <= G_MAXUINT16 ? excess : 0, 2);
  if (excess > G_MAXUINT16)
    put(self, excess, 4);
}

GByteArray *sts_xpress_pack(const guint8 *bytes, guint size) {
  Packer self = {g_byte_array_new()};

  for (guint at = 0; at < size;) {
    guint best_length = 0, best_distance = 0;
    for (guint distance = 1; distance <= MIN(at, MAX_DISTANCE); distance++) {
      guint length = 0;
      while (at + length < size && bytes[at + length] == bytes[at + length - distance])
        length++;
      if (length > best_length) {
        best_length = length;
        best_distance = distance;
      }
    }
    put_control_bit(&self, best_length >= MIN_MATCH);
    if (best_length >= MIN_MATCH)
      put_match(&self, best_distance, best_length);
    else
      put(&self, bytes[at], 1);
    at += best_length >= MIN_MATCH ? best_length : 1;
  }
  return self.packed;
}
