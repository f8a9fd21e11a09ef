#include "sts-xpress.h"

enum { MIN_MATCH = 3, STRIDE = 32, WORD = 8 };

/* As sts_binary_number(), with less to do for each match. */
static inline guint32 take(StsBinary *packed, guint size) {
  if (G_UNLIKELY(sts_binary_left(packed) < size)) {
    *packed = (StsBinary){packed->end, packed->end, .failed = TRUE};
    return 0;
  }
  packed->at += size;
  return sts_binary_load(packed->at - size, size, FALSE);
}

/* Two long matches share a byte, of which @spare keeps the second half; it is -1 if there is none. */
static inline guint64 read_long_length(StsBinary *packed, int *spare) {
  guint64 length = *spare;

  if (*spare < 0) {
    length = take(packed, 1);
    *spare = (int)(length >> 4);
    length &= 15;
  } else {
    *spare = -1;
  }
  if (length < 15)
    return length + 7;
  length = take(packed, 1);
  if (length < 255)
    return length + 15 + 7;
  length = take(packed, 2);
  return length > 0 ? length : take(packed, 4);
}

/* A match can overlap itself. Where there is @room, it is copied in whole strides or words. */
static inline void copy_match(guint8 *to, gsize distance, gsize length, gsize room) {
  const guint8 *from = to - distance;
  gboolean has_room = room >= length + STRIDE;

  if (has_room && distance >= STRIDE) {
    for (gsize i = 0; i < length; i += STRIDE)
      memcpy(to + i, from + i, STRIDE);
  } else if (has_room && distance >= WORD) {
    for (gsize i = 0; i < length; i += WORD)
      memcpy(to + i, from + i, WORD);
  } else {
    for (gsize i = 0; i < length; i++)
      to[i] = from[i];
  }
}

/* At most a stride. Returns how many there were. */
static inline gsize copy_literals(guint8 *to, StsBinary *packed, gsize count, gsize room) {
  if (G_LIKELY(room >= STRIDE && sts_binary_left(packed) >= STRIDE)) {
    memcpy(to, packed->at, STRIDE);
  } else {
    count = MIN(count, MIN(room, sts_binary_left(packed)));
    memcpy(to, packed->at, count);
  }
  packed->at += count;
  return count;
}

/* Each of a control word's bits, from the highest, stands for a literal byte if it is clear and else for a
 * match. They are kept at the top of @control, with a set bit after the last. */
gsize sts_xpress_unpack(StsBinary packed, guint8 *output, gsize size) {
  static const guint64 exhausted = G_GUINT64_CONSTANT(1) << 63;
  guint64 control = exhausted;
  int spare = -1;
  gsize done = 0;

  while (done < size && packed.at < packed.end) {
    if (control == exhausted)
      control = (guint64)take(&packed, 4) << 32 | exhausted >> 32;
    guint n_literals = __builtin_clzll(control);
    done += copy_literals(output + done, &packed, n_literals, size - done);
    control <<= n_literals;
    if (control == exhausted)
      continue;
    control <<= 1;

    guint match = take(&packed, 2);
    gsize distance = (match >> 3) + 1;
    guint64 length = MIN_MATCH + ((match & 7) < 7 ? match & 7 : read_long_length(&packed, &spare));
    if (packed.failed || distance > done || length > size - done)
      break;
    copy_match(output + done, distance, length, size - done);
    done += length;
  }
  return done;
}
