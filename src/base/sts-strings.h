/* The string pool. Each distinct text is stored once, as valid UTF-8, and has a 32-bit id.
 * A text's address never changes, so equal addresses mean equal texts. */
#pragma once

#include <glib.h>

typedef guint32 StsStringId;
typedef struct _StsStrings StsStrings;

/* The id of "". */
#define STS_NO_STRING 0

StsStrings *sts_strings_new(void);
void sts_strings_free(StsStrings *self);

/* Bytes that are not UTF-8 become U+FFFD. */
StsStringId sts_strings_add_len(StsStrings *self, const char *text, gsize length);
StsStringId sts_strings_add(StsStrings *self, const char *text);

/* The same for a short text that is likely to be the last one that came with @key, as a thread's name does
 * with its id. That takes one look into memory, where hashing takes five. */
StsStringId sts_strings_add_keyed(StsStrings *self, guint32 key, const char *text, gsize length);

/* STS_NO_STRING if the pool lacks @text. */
StsStringId sts_strings_find(const StsStrings *self, const char *text);

const char *sts_strings_get(const StsStrings *self, StsStringId id);
guint32 sts_strings_count(const StsStrings *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsStrings, sts_strings_free)

static inline guint64 sts_load_word(const char *bytes, gsize width) {
  guint64 word = 0;

  memcpy(&word, bytes, width);
  return word;
}

/* Most texts are too short to be worth a call. */
static inline gboolean sts_bytes_equal(const char *a, const char *b, gsize length) {
  if (length < 4 || length > 16)
    return memcmp(a, b, length) == 0;
  if (length >= 8)
    return sts_load_word(a, 8) == sts_load_word(b, 8) &&
           sts_load_word(a + length - 8, 8) == sts_load_word(b + length - 8, 8);
  return sts_load_word(a, 4) == sts_load_word(b, 4) &&
         sts_load_word(a + length - 4, 4) == sts_load_word(b + length - 4, 4);
}

/* What one place in a reader added last. Starts zeroed. */
typedef struct {
  const char *text;
  guint32 length;
  StsStringId id;
} StsLastString;

StsStringId sts_strings_add_unexpected(StsStrings *self, StsLastString *last, const char *text, gsize length);

/* sts_strings_add_len() for a text that is likely to be the same as the last, and then needs no hashing. */
static inline StsStringId sts_strings_add_again(StsStrings *self, StsLastString *last, const char *text,
                                                gsize length) {
  if (length > 0 && length == last->length && sts_bytes_equal(last->text, text, length))
    return last->id;
  return sts_strings_add_unexpected(self, last, text, length);
}
