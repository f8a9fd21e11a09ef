#include "sts-journal-markers.h"

#include <math.h>
#include <stallscope-markers.h>

#include "sts-tracepoint-text.h"

static gboolean read_marker(const StsAnyRecord *record, StsStrings *strings, GString *scratch,
                            StsEvent *event) {
  static const char kinds[] = {[STS_MARKER_BEGIN] = STALLSCOPE_BEGIN,
                               [STS_MARKER_END] = STALLSCOPE_END,
                               [STS_MARKER_FLAG] = STALLSCOPE_FLAG,
                               [STS_MARKER_MESSAGE] = STALLSCOPE_MESSAGE,
                               [STS_MARKER_COUNTER] = STALLSCOPE_COUNTER};
  struct {
    StallscopeMarker marker;
    char three_ends[3];
  } copy;
  gsize length;
  const char *bytes = sts_record_get_rest(record, &length);

  memset(&copy, 0, sizeof copy);
  memcpy(&copy, bytes, MIN(length, sizeof copy.marker));
  const char *kind = copy.marker.kind ? memchr(kinds, copy.marker.kind, sizeof kinds) : NULL;
  const char *provider = (const char *)&copy + offsetof(StallscopeMarker, texts);
  const char *series = provider + strlen(provider) + 1, *name = series + strlen(series) + 1;
  /* The limit keeps the distance between any two values finite. */
  if (!kind || !(fabs(copy.marker.value) < 1e300))
    return FALSE;
  /* Each counter is a series of its own. */
  if (*kind == STALLSCOPE_COUNTER) {
    g_string_printf(scratch, "%s%s%s", series, *series ? " · " : "", name);
    series = scratch->str;
  }
  event->marker = (StsMarkerEvent){.value = copy.marker.value,
                                   .name = sts_strings_add(strings, name),
                                   .provider = sts_strings_add(strings, provider),
                                   .series = sts_strings_add(strings, series),
                                   .pid = MAX(record->head.pid, STS_NO_PID),
                                   .action = kind - kinds};
  return TRUE;
}

static gboolean read_trace_marker(const StsAnyRecord *record, StsStrings *strings, StsEvent *event) {
  const char *text = sts_record_get_rest(record, NULL);
  gsize length = strlen(text);

  return sts_parse_marker((StsText){text, text + length - g_str_has_suffix(text, "\n")}, strings, event);
}

gboolean sts_journal_read_marker(const StsAnyRecord *record, StsStrings *strings, GString *scratch,
                                 StsEvent *event) {
  return record->head.type == STS_RECORD_MARKER ? read_marker(record, strings, scratch, event)
                                                : read_trace_marker(record, strings, event);
}
