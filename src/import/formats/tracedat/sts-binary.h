/* Reading of untrusted bytes in either byte order. A read past the end gives zeros or nothing and sets
 * @failed, so a run of reads needs one check. */
#pragma once

#include "sts-scan.h"

typedef struct {
  const guint8 *at, *end;
  gboolean big_endian, failed;
} StsBinary;

/* @size is 1, 2, 4 or 8. */
static inline guint64 sts_binary_load(const guint8 *bytes, guint size, gboolean big_endian) {
  guint16 u16;
  guint32 u32;
  guint64 u64;

  switch (size) {
  case 2:
    memcpy(&u16, bytes, sizeof u16);
    return big_endian ? GUINT16_FROM_BE(u16) : GUINT16_FROM_LE(u16);
  case 4:
    memcpy(&u32, bytes, sizeof u32);
    return big_endian ? GUINT32_FROM_BE(u32) : GUINT32_FROM_LE(u32);
  case 8:
    memcpy(&u64, bytes, sizeof u64);
    return big_endian ? GUINT64_FROM_BE(u64) : GUINT64_FROM_LE(u64);
  default:
    return *bytes;
  }
}

static inline StsBinary sts_binary_of(GBytes *bytes, gboolean big_endian) {
  StsText text = sts_text_of_bytes(bytes);

  return (StsBinary){(const guint8 *)text.at, (const guint8 *)text.end, big_endian};
}

static inline gsize sts_binary_left(const StsBinary *self) {
  return self->end - self->at;
}

/* The next @size bytes, or as many as there are. */
static inline StsBinary sts_binary_take(StsBinary *self, guint64 size) {
  self->failed |= size > sts_binary_left(self);
  StsBinary part = {self->at, self->at + MIN(size, sts_binary_left(self)), self->big_endian, self->failed};
  self->at = part.end;
  return part;
}

/* What lies @offset bytes on. */
static inline StsBinary sts_binary_from(StsBinary self, guint64 offset) {
  sts_binary_take(&self, offset);
  return self;
}

static inline guint64 sts_binary_number(StsBinary *self, guint size) {
  StsBinary part = sts_binary_take(self, size);

  return part.failed ? 0 : sts_binary_load(part.at, size, part.big_endian);
}

/* Up to the first terminator, if there is one. */
static inline StsText sts_binary_text(StsBinary self) {
  const char *start = (const char *)self.at;

  return (StsText){start, start + strnlen(start, sts_binary_left(&self))};
}

/* A terminated string. */
static inline StsText sts_binary_string(StsBinary *self) {
  StsText text = sts_binary_text(*self);

  sts_binary_take(self, sts_text_length(text) + 1);
  return text;
}

/* Bytes with their count in front, which is @count_size bytes wide. */
static inline StsBinary sts_binary_counted(StsBinary *self, guint count_size) {
  return sts_binary_take(self, sts_binary_number(self, count_size));
}
