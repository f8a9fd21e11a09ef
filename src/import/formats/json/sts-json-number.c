#include "sts-json-number.h"

#include "sts-trace-event.h"

enum { MAX_EXPONENT = 400, NANOSECOND_DIGITS = 3 };

static StsText scan_digits(StsText *text) {
  StsText digits = {text->at, text->at};

  while (digits.end < text->end && sts_is_digit(*digits.end))
    digits.end++;
  text->at = digits.end;
  return digits;
}

static gboolean scan_exponent(StsText *text, gint32 *exponent) {
  *exponent = 0;
  if (!sts_scan_char(text, 'e') && !sts_scan_char(text, 'E'))
    return TRUE;
  sts_scan_char(text, '+');
  return sts_scan_int(text, exponent) && ABS(*exponent) <= MAX_EXPONENT;
}

/* Takes eight digits at once, by adding up neighbours, then pairs, then fours. */
static inline gboolean scan_eight_digits(const char *at, guint64 *number) {
  const guint64 ones = G_GUINT64_CONSTANT(0x0101010101010101);
  guint64 word;

  memcpy(&word, at, sizeof word);
  word = GUINT64_FROM_LE(word) ^ '0' * ones;
  if ((word | (word + 6 * ones)) & 0xf0 * ones)
    return FALSE;
  word = (word * 10 + (word >> 8)) & G_GUINT64_CONSTANT(0x00ff00ff00ff00ff);
  word = (word * 100 + (word >> 16)) & G_GUINT64_CONSTANT(0x0000ffff0000ffff);
  *number = *number * 100000000 + (guint32)(word * 10000 + (word >> 32));
  return TRUE;
}

/* Nearly every time has this form: too few digits to overflow, and none to round. */
static inline gboolean parse_plain_time(StsText text, StsTime *time) {
  enum { MAX_LENGTH = 20 };
  static const guint64 scales[NANOSECOND_DIGITS + 1] = {1000, 100, 10, 1};
  const char *at = text.at;
  guint64 digits = 0, value;
  gsize n_decimals = 0;

  if (sts_text_length(text) > MAX_LENGTH)
    return FALSE;
  while (text.end - at >= 8 && scan_eight_digits(at, &digits))
    at += 8;
  for (; at < text.end && sts_is_digit(*at); at++)
    digits = digits * 10 + (*at - '0');
  if (at == text.at || at - text.at == MAX_LENGTH)
    return FALSE;
  if (at < text.end && *at == '.')
    for (at++; at < text.end && sts_is_digit(*at); at++, n_decimals++)
      digits = digits * 10 + (*at - '0');
  if (at < text.end || n_decimals > NANOSECOND_DIGITS ||
      __builtin_mul_overflow(digits, scales[n_decimals], &value) || value >= STS_TRACE_TIME_LIMIT)
    return FALSE;
  *time = (StsTime)value;
  return TRUE;
}

gboolean sts_json_parse_time(StsText text, StsTime *time) {
  if (G_LIKELY(parse_plain_time(text, time)))
    return TRUE;

  gboolean negative = sts_scan_char(&text, '-');
  StsText whole = scan_digits(&text);
  StsText fraction = sts_scan_char(&text, '.') ? scan_digits(&text) : (StsText){text.at, text.at};
  gint32 exponent;
  StsTime value = 0;

  if (sts_text_is_empty(whole) || !scan_exponent(&text, &exponent) || !sts_text_is_empty(text))
    return FALSE;
  gssize n_kept = (gssize)sts_text_length(whole) + exponent + NANOSECOND_DIGITS;
  for (gssize i = 0; i <= n_kept; i++) {
    int digit = whole.at < whole.end         ? *whole.at++ - '0'
                : fraction.at < fraction.end ? *fraction.at++ - '0'
                                             : 0;
    if (i == n_kept)
      value += digit >= 5;
    else if (value < STS_TRACE_TIME_LIMIT / 10)
      value = value * 10 + digit;
    else
      return FALSE;
  }
  *time = negative ? -value : value;
  return TRUE;
}
