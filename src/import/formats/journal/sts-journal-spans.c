#include "sts-journal-spans.h"

#include <glib/gi18n.h>

#include "sts-spans.h"

/* Several of a thread's can overlap, which the spans of one series cannot. */
gboolean sts_journal_spans_read_caught(StsJournalSpans *self, const StsAnyRecord *record, StsEvent *event) {
  StsTime end = record->number.number;

  if (end != 0 && (end < event->time || end >= STS_TIME_LIMIT))
    return FALSE;
  event->core = STS_NO_CORE;
  event->marker =
      (StsMarkerEvent){.cookie = self->n_caught++,
                       .name = sts_strings_add(self->strings, STS_CAUGHT_NAME),
                       .provider = sts_strings_add(self->strings, STS_CAUGHT_PROVIDER),
                       .series = sts_strings_add(self->strings, sts_record_get_rest(record, NULL)),
                       .pid = event->pid,
                       .action = STS_MARKER_ASYNC_BEGIN};
  event->marker.scope = event->marker.provider;
  if (end != 0) {
    sts_importer_push(self->importer, event);
    event->time = end;
    event->marker.action = STS_MARKER_ASYNC_END;
  }
  return TRUE;
}

/* A span comes whole, at its end. Those of coroutines overlap on their thread, so each has a cookie. */
gboolean sts_journal_spans_read(StsJournalSpans *self, const StsAnyRecord *record, StsTime first_time,
                                StsEvent *event) {
  static const char *const providers[STS_N_SPAN_KINDS] = {
      [STS_SPAN_FRAME] = "Frames", [STS_SPAN_FUNCTION] = "Functions", [STS_SPAN_USDT] = "USDT"};
  const StsSpanRecord *span = &record->span;
  StsTime end = event->time;

  if (span->kind >= STS_N_SPAN_KINDS || span->start > span->head.time)
    return FALSE;
  /* Some frame always straddles the start of a flight recorder's seconds. Only a long one is worth its rest.
   */
  if (span->kind == STS_SPAN_FRAME && (StsTime)span->start < first_time &&
      end - first_time < 100 * STS_MILLISECOND) {
    event->type = STS_EVENT_OTHER;
    return TRUE;
  }
  self->n_cut += (StsTime)span->start < first_time;
  event->time = CLAMP((StsTime)span->start, MIN(first_time, end), end);
  event->core = STS_NO_CORE;
  event->marker = (StsMarkerEvent){.cookie = ++self->n_spans,
                                   .name = sts_strings_add(self->strings, sts_record_get_rest(record, NULL)),
                                   .provider = sts_strings_add(self->strings, providers[span->kind]),
                                   .pid = event->pid,
                                   .action = STS_MARKER_BEGIN};
  if (span->head.flags & STS_RECORD_SPAN_OPEN)
    return TRUE;
  event->marker.scope = event->marker.provider;
  event->marker.action = STS_MARKER_ASYNC_BEGIN;
  sts_importer_push(self->importer, event);
  event->time = end;
  event->marker.action = STS_MARKER_ASYNC_END;
  return TRUE;
}

void sts_journal_spans_finish(const StsJournalSpans *self) {
  if (self->n_cut > 0)
    sts_importer_warn(
        self->importer,
        ngettext("%lu span began before the seconds that were kept, and is shown from their start.",
                 "%lu spans began before the seconds that were kept, and are shown from their start.",
                 self->n_cut),
        (gulong)self->n_cut);
}
