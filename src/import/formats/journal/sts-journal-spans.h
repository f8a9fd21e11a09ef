/* Reads the spans that the recorder makes: those of its probes, and the hitches that it has caught. */
#pragma once

#include "sts-importer.h"
#include "sts-journal-records.h"

typedef struct {
  StsImporter *importer;
  StsStrings *strings;
  guint n_caught;
  guint64 n_spans, n_cut;
} StsJournalSpans;

/* These two leave the last event of @record in @event, and push any before it; or return FALSE. @first_time
 * is that of the journal's first event. */
gboolean sts_journal_spans_read(StsJournalSpans *self, const StsAnyRecord *record, StsTime first_time,
                                StsEvent *event);
gboolean sts_journal_spans_read_caught(StsJournalSpans *self, const StsAnyRecord *record, StsEvent *event);

/* Warns of those that were cut. */
void sts_journal_spans_finish(const StsJournalSpans *self);
