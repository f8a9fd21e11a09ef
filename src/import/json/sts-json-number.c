#include "sts-json-number.h"

#include <math.h>

#include "../trackers/sts-trace-event.h"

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

gboolean sts_json_parse_time(StsText text, StsTime *time) {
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

gboolean sts_json_parse_integer(StsText text, gint64 *value) {
  gboolean negative = sts_scan_char(&text, '-');
  guint64 number;

  if (sts_text_starts_with(text, "0") && (negative || sts_text_length(text) > 1))
    return FALSE;
  if (!sts_scan_unsigned(&text, &number) || !sts_text_is_empty(text) || number > G_MAXINT64)
    return FALSE;
  *value = negative ? -(gint64)number : (gint64)number;
  return TRUE;
}

gboolean sts_json_parse_value(StsText text, double *value) {
  char digits[64], *end;
  gint64 integer;

  if (sts_json_parse_integer(text, &integer)) {
    *value = (double)integer;
    return TRUE;
  }
  if (sts_text_is_empty(text) || sts_text_length(text) >= sizeof digits)
    return FALSE;
  memcpy(digits, text.at, sts_text_length(text));
  digits[sts_text_length(text)] = '\0';
  *value = g_ascii_strtod(digits, &end);
  return *end == '\0' && fabs(*value) < STS_COUNTER_LIMIT;
}
