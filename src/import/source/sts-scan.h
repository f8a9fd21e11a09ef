/* Scanning of text that is not terminated. A function that matches moves past what it matched; one
 * that fails leaves the text as it was. */
#pragma once

#include "sts-strings.h"
#include "sts-time.h"
#include "sts-word.h"

#define STS_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* For a parser that runs once an event: its literals become constants, and its texts stay in registers. */
#define STS_FLATTEN __attribute__((flatten))

typedef struct {
  const char *at, *end;
} StsText;

static inline StsText sts_text_of(const char *string) {
  return (StsText){string, string + strlen(string)};
}

static inline gsize sts_text_length(StsText text) {
  return text.end - text.at;
}

static inline StsText sts_text_of_bytes(GBytes *bytes) {
  gsize size;
  const char *data = g_bytes_get_data(bytes, &size);

  return size > 0 ? (StsText){data, data + size} : sts_text_of("");
}

/* How much of @text lies before @position. */
static inline double sts_text_fraction(StsText text, const char *position) {
  return (double)(position - text.at) / (double)MAX(sts_text_length(text), 1);
}

static inline gboolean sts_text_is_empty(StsText text) {
  return text.at == text.end;
}

static inline gboolean sts_text_starts_with(StsText text, const char *prefix) {
  return sts_text_length(text) >= strlen(prefix) && memcmp(text.at, prefix, strlen(prefix)) == 0;
}

static inline gboolean sts_text_ends_with(StsText text, const char *suffix) {
  return sts_text_length(text) >= strlen(suffix) &&
         memcmp(text.end - strlen(suffix), suffix, strlen(suffix)) == 0;
}

static inline gboolean sts_text_is(StsText text, const char *word) {
  return sts_text_length(text) == strlen(word) && memcmp(text.at, word, strlen(word)) == 0;
}

static inline gboolean sts_text_equal(StsText a, StsText b) {
  return sts_text_length(a) == sts_text_length(b) && memcmp(a.at, b.at, sts_text_length(a)) == 0;
}

/* Where @needle first stands, or NULL. Made for needles that are a few bytes away. */
static inline const char *sts_text_find(StsText text, const char *needle) {
  for (; text.at < text.end; text.at++)
    if (*text.at == needle[0] && sts_text_starts_with(text, needle))
      return text.at;
  return NULL;
}

/* Where the first of three bytes stands, or else the text's end. */
static inline const char *sts_text_find_any(StsText text, char a, char b, char c) {
  for (; sts_text_length(text) >= STS_WORD_SIZE; text.at += STS_WORD_SIZE) {
    StsWord word = sts_word_load(text.at);
    StsWord found =
        sts_word_mark_first(word, a) | sts_word_mark_first(word, b) | sts_word_mark_first(word, c);
    if (found)
      return text.at + sts_word_count_zeros(found);
  }
  while (text.at < text.end && *text.at != a && *text.at != b && *text.at != c)
    text.at++;
  return text.at;
}

/* Where @byte first stands, or else the text's end. Made for one that is no further than a thread's name is
 * long. */
static inline const char *sts_text_find_near(StsText text, char byte) {
  enum { NEAR = 2 * STS_WORD_SIZE };
  guint place = sts_text_length(text) >= NEAR ? sts_words_find(text.at, byte) : NEAR;

  return G_LIKELY(place < NEAR) ? text.at + place : sts_text_find_any(text, byte, byte, byte);
}

static inline const char *sts_text_find_last(StsText text, char character) {
  return memrchr(text.at, character, sts_text_length(text));
}

static inline StsStringId sts_text_intern(StsText text, StsStrings *strings) {
  return sts_strings_add_len(strings, text.at, sts_text_length(text));
}

static inline StsStringId sts_text_intern_thread_name(StsText name, gint32 tid, StsStrings *strings) {
  return sts_strings_add_keyed(strings, tid, name.at, sts_text_length(name));
}

static inline gboolean sts_is_digit(char character) {
  return character >= '0' && character <= '9';
}

static inline gboolean sts_is_blank(char character) {
  return character == ' ' || character == '\t';
}

static inline gboolean sts_scan_char(StsText *text, char character) {
  gboolean matches = text->at < text->end && *text->at == character;

  text->at += matches;
  return matches;
}

static inline gboolean sts_scan_literal(StsText *text, const char *literal) {
  if (!sts_text_starts_with(*text, literal))
    return FALSE;
  text->at += strlen(literal);
  return TRUE;
}

static inline StsText sts_text_skip_blanks(StsText text) {
  for (; sts_text_length(text) >= STS_WORD_SIZE; text.at += STS_WORD_SIZE) {
    StsWord others = sts_word_load(text.at) ^ sts_word_repeat(' ');
    if (others) {
      text.at += sts_word_count_zeros(others);
      break;
    }
  }
  while (text.at < text.end && sts_is_blank(*text.at))
    text.at++;
  return text;
}

static inline gboolean sts_scan_blanks(StsText *text) {
  const char *start = text->at;

  *text = sts_text_skip_blanks(*text);
  return text->at > start;
}

static inline StsText sts_text_trim(StsText text) {
  sts_scan_blanks(&text);
  while (text.end > text.at && (sts_is_blank(text.end[-1]) || text.end[-1] == '\r'))
    text.end--;
  return text;
}

/* Up to the next blank. */
static inline StsText sts_scan_word(StsText *text) {
  StsText word = {text->at, sts_text_find_any(*text, ' ', '\t', '\t')};

  text->at = word.end;
  return word;
}

/* Up to @separator, which is skipped, or else all that is left. */
static inline StsText sts_scan_until(StsText *text, char separator) {
  const char *found = memchr(text->at, separator, sts_text_length(*text));
  StsText part = {text->at, found ? found : text->end};

  text->at = found ? found + 1 : text->end;
  return part;
}

/* Moves past the first @needle. */
static inline gboolean sts_scan_past(StsText *text, const char *needle) {
  const char *found = sts_text_find(*text, needle);

  if (found)
    text->at = found + strlen(needle);
  return found != NULL;
}

static inline gboolean sts_scan_unsigned(StsText *text, guint64 *value) {
  const char *at = text->at;
  guint64 number = 0;

  if (sts_text_length(*text) >= STS_WORD_SIZE)
    at += sts_word_read_digits(sts_word_load(at), &number);
  for (; at < text->end && sts_is_digit(*at); at++)
    if (__builtin_mul_overflow(number, 10, &number) || __builtin_add_overflow(number, *at - '0', &number))
      return FALSE;
  if (at == text->at)
    return FALSE;
  text->at = at;
  *value = number;
  return TRUE;
}

static inline gboolean sts_scan_int(StsText *text, gint32 *value) {
  StsText rest = *text;
  gboolean negative = sts_scan_char(&rest, '-');
  guint64 number;

  if (!sts_scan_unsigned(&rest, &number) || number > G_MAXINT32)
    return FALSE;
  *text = rest;
  *value = negative ? -(gint32)number : (gint32)number;
  return TRUE;
}

/* With or without "0x". */
static inline gboolean sts_scan_hex(StsText *text, guint64 *value) {
  StsText rest = *text;
  guint64 number = 0;

  sts_scan_literal(&rest, "0x");
  const char *start = rest.at;
  for (; rest.at < rest.end && g_ascii_isxdigit(*rest.at); rest.at++)
    number = number << 4 | (sts_is_digit(*rest.at) ? *rest.at - '0' : (*rest.at | 0x20) - 'a' + 10);
  if (rest.at == start || rest.at - start > 16)
    return FALSE;
  *text = rest;
  *value = number;
  return TRUE;
}

static inline gboolean sts_scan_time(StsText *text, StsTime unit, StsTime *time) {
  const char *end = sts_time_scan(text->at, text->end, unit, time);

  if (end)
    text->at = end;
  return end != NULL;
}

/* The same in seconds, and quick for the usual six or nine decimals. */
static inline gboolean sts_scan_seconds(StsText *text, StsTime *time) {
  StsText rest = *text;
  guint64 whole, fraction;

  if (sts_scan_unsigned(&rest, &whole) && whole <= G_MAXINT32 && sts_scan_char(&rest, '.')) {
    const char *decimals = rest.at;
    if (sts_scan_unsigned(&rest, &fraction) && (rest.at == decimals + 6 || rest.at == decimals + 9)) {
      *time = (StsTime)(whole * STS_SECOND + fraction * (rest.at == decimals + 6 ? STS_MICROSECOND : 1));
      *text = rest;
      return TRUE;
    }
  }
  return sts_scan_time(text, STS_SECOND, time);
}
