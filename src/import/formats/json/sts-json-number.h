/* Numbers from their digits. Times since 1970 have more of them than a double holds. */
#pragma once

#include "sts-scan.h"

/* Microseconds, with a sign, a fraction or an exponent, to the nearest nanosecond. FALSE if @text is no
 * number, or lies beyond STS_TRACE_TIME_LIMIT. */
gboolean sts_json_parse_time(StsText text, StsTime *time);

/* FALSE unless printing @value would give @text again. */
static inline gboolean sts_json_parse_integer(StsText text, gint64 *value) {
  enum { MAX_DIGITS = 19 }; /* that fit in 64 bits */
  gboolean negative = sts_scan_char(&text, '-');
  gsize length = sts_text_length(text);
  guint64 number = 0;

  if (length == 0 || length > MAX_DIGITS || (*text.at == '0' && (negative || length > 1)))
    return FALSE;
  for (; text.at < text.end && sts_is_digit(*text.at); text.at++)
    number = number * 10 + (*text.at - '0');
  if (text.at < text.end || number > G_MAXINT64)
    return FALSE;
  *value = negative ? -(gint64)number : (gint64)number;
  return TRUE;
}
