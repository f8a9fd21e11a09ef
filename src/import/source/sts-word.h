/* Eight bytes of text at a time, in one register. A loop over bytes ends in a branch that the processor
 * cannot foresee, and that costs more than all of a short field's bytes. */
#pragma once

#include <glib.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* The first byte is the lowest. */
typedef guint64 StsWord;

#define STS_WORD_SIZE 8

static inline StsWord sts_word_load(const char *bytes) {
  StsWord word;

  memcpy(&word, bytes, sizeof word);
  return GUINT64_FROM_LE(word);
}

static inline StsWord sts_word_repeat(guint8 byte) {
  return byte * G_GUINT64_CONSTANT(0x0101010101010101);
}

/* How many zero bytes @word begins with. It must have another. */
static inline guint sts_word_count_zeros(StsWord word) {
  return (guint)__builtin_ctzll(word) / 8;
}

/* Zero up to the first byte that equals @byte, and not there. */
static inline StsWord sts_word_mark_first(StsWord word, char byte) {
  word ^= sts_word_repeat(byte);
  return (word - sts_word_repeat(1)) & ~word & sts_word_repeat(0x80);
}

/* Where @byte first stands among two words, or else their size. */
static inline guint sts_words_find(const char *bytes, char byte) {
#ifdef __SSE2__
  __m128i equal = _mm_cmpeq_epi8(_mm_loadu_si128((gconstpointer)bytes), _mm_set1_epi8(byte));

  return __builtin_ctz(_mm_movemask_epi8(equal) | 1 << 2 * STS_WORD_SIZE);
#else
  StsWord first = sts_word_mark_first(sts_word_load(bytes), byte);
  StsWord second = sts_word_mark_first(sts_word_load(bytes + STS_WORD_SIZE), byte);

  return first ? sts_word_count_zeros(first)
               : STS_WORD_SIZE + (second ? sts_word_count_zeros(second) : STS_WORD_SIZE);
#endif
}

/* Returns how many digits @word begins with. Adds up neighbours, then pairs, then fours. */
static inline guint sts_word_read_digits(StsWord word, guint64 *number) {
  word ^= sts_word_repeat('0');
  StsWord others = (word | (word + sts_word_repeat(6))) & sts_word_repeat(0xf0);
  guint n_digits = others ? sts_word_count_zeros(others) : STS_WORD_SIZE;

  word = n_digits > 0 ? word << 8 * (STS_WORD_SIZE - n_digits) : 0;
  word = (word * 10 + (word >> 8)) & G_GUINT64_CONSTANT(0x00ff00ff00ff00ff);
  word = (word * 100 + (word >> 16)) & G_GUINT64_CONSTANT(0x0000ffff0000ffff);
  *number = (guint32)(word * 10000 + (word >> 32));
  return n_digits;
}
