#include "sts-marker-text.h"

#include <math.h>

/* Splits "name|value" at its last bar, since a name may hold bars. */
static gboolean split_last(StsText text, StsText *name, StsText *value) {
  const char *bar = sts_text_find_last(text, '|');

  if (!bar)
    return FALSE;
  *name = (StsText){text.at, bar};
  *value = (StsText){bar + 1, text.end};
  return TRUE;
}

static gboolean parse_number(StsText text, double *value) {
  char digits[G_ASCII_DTOSTR_BUF_SIZE] = "", *end;

  if (sts_text_is_empty(text) || sts_text_length(text) >= sizeof digits)
    return FALSE;
  memcpy(digits, text.at, sts_text_length(text));
  *value = g_ascii_strtod(digits, &end);
  /* The limit keeps the distance between any two values finite. */
  return *end == '\0' && fabs(*value) < 1e300;
}

/* "name|value", which Chrome follows with "|category". */
static gboolean parse_counter(StsText text, StsStrings *strings, StsMarkerEvent *marker) {
  StsText name = text, value;

  for (guint tries = 0; tries < 2 && split_last(name, &name, &value); tries++) {
    if (parse_number(value, &marker->value)) {
      marker->name = marker->series = sts_text_intern(name, strings);
      return TRUE;
    }
  }
  return FALSE;
}

/* S and F pair by name and cookie; G and H by track and cookie. */
static gboolean parse_async(char letter, StsText text, StsStrings *strings, StsMarkerEvent *marker) {
  StsText name, cookie;

  if (!split_last(text, &name, &cookie))
    return FALSE;
  marker->cookie = sts_text_intern(cookie, strings);
  if (letter == 'S' || letter == 'F') {
    marker->scope = sts_text_intern(name, strings);
    marker->series = sts_strings_add(strings, "async");
  } else {
    marker->scope = marker->series = sts_text_intern(sts_scan_until(&name, '|'), strings);
  }
  marker->name = sts_text_intern(name, strings);
  return TRUE;
}

static gboolean parse_convention(StsText text, StsStrings *strings, StsMarkerEvent *marker) {
  if (sts_text_is(text, "E") || sts_text_is(text, "E|")) {
    marker->action = STS_MARKER_END;
    return TRUE;
  }
  if (sts_text_is_empty(text))
    return FALSE;
  char letter = *text.at++;
  if (!sts_scan_char(&text, '|') || !sts_scan_int(&text, &marker->pid) ||
      !(sts_scan_char(&text, '|') || (letter == 'E' && sts_text_is_empty(text))))
    return FALSE;

  switch (letter) {
  case 'E':
    marker->action = STS_MARKER_END;
    marker->name = sts_text_intern(text, strings);
    return TRUE;
  case 'N':
    marker->series = sts_text_intern(sts_scan_until(&text, '|'), strings);
    G_GNUC_FALLTHROUGH;
  case 'I':
  case 'B':
    marker->action = letter == 'B' ? STS_MARKER_BEGIN : STS_MARKER_FLAG;
    marker->name = sts_text_intern(text, strings);
    return TRUE;
  case 'S':
  case 'G':
    marker->action = STS_MARKER_ASYNC_BEGIN;
    return parse_async(letter, text, strings, marker);
  case 'F':
  case 'H':
    marker->action = STS_MARKER_ASYNC_END;
    return parse_async(letter, text, strings, marker);
  case 'C':
    marker->action = STS_MARKER_COUNTER;
    return parse_counter(text, strings, marker);
  default:
    return FALSE;
  }
}

gboolean sts_parse_marker(StsText text, StsStrings *strings, StsEvent *event) {
  StsMarkerEvent blank = {.provider = sts_strings_add(strings, "trace_marker"), .pid = STS_NO_PID};

  event->marker = blank;
  if (!parse_convention(text, strings, &event->marker)) {
    event->marker = blank;
    event->marker.action = STS_MARKER_MESSAGE;
    event->marker.name = sts_text_intern(text, strings);
  }
  return TRUE;
}
