#include "sts-cpython-lines.h"

/* An entry's first byte alone has the top bit. Its next four are its form, and the last three its length. */
enum {
  STARTS_ENTRY = 0x80,
  SAME_LINE = 10,
  NO_COLUMNS = 13,
  LONG_FORM = 14,
  NO_PLACE = 15,
  INSTRUCTION_SIZE = 2
};

/* Six bits in each byte, lowest first. The very lowest is the sign. */
static gint64 read_signed(const guint8 *bytes, gsize size) {
  enum { BITS = 6, GOES_ON = 1 << BITS, MAX_BYTES = 6 };
  guint64 value = 0;

  for (gsize i = 0; i < MIN(size, MAX_BYTES); i++) {
    value |= (guint64)(bytes[i] % GOES_ON) << BITS * i;
    if (!(bytes[i] & GOES_ON))
      break;
  }
  return value & 1 ? -(gint64)(value >> 1) : (gint64)(value >> 1);
}

guint32 sts_cpython_find_line(const guint8 *table, gsize size, gint32 first_line, guint32 offset) {
  gint64 line = first_line;
  guint64 end = 0;

  for (gsize at = 0; at < size; at++) {
    if (!(table[at] & STARTS_ENTRY))
      continue;
    guint form = table[at] >> 3 & 15;
    if (form == NO_COLUMNS || form == LONG_FORM)
      line += read_signed(table + at + 1, size - at - 1);
    else if (form > SAME_LINE && form != NO_PLACE)
      line += form - SAME_LINE;
    end += (guint64)((table[at] & 7) + 1) * INSTRUCTION_SIZE;
    if (offset < end)
      return form == NO_PLACE || line < 0 || line > G_MAXINT32 ? 0 : line;
  }
  return 0;
}
