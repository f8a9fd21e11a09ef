/* Numbers from their digits. Times since 1970 have more of them than a double holds. */
#pragma once

#include "../text/sts-scan.h"

/* Microseconds, with a sign, a fraction or an exponent, to the nearest nanosecond. FALSE if @text is no
 * number, or lies beyond STS_TRACE_TIME_LIMIT. */
gboolean sts_json_parse_time(StsText text, StsTime *time);

/* FALSE unless printing @value would give @text again. */
gboolean sts_json_parse_integer(StsText text, gint64 *value);

/* FALSE unless @text is a number that a counter can hold. */
gboolean sts_json_parse_value(StsText text, double *value);
