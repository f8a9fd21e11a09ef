/* Reads the records of a program's own markers. */
#pragma once

#include "sts-event.h"
#include "sts-journal-records.h"

/* Fills in the event's marker from either type of record, or returns FALSE. @scratch is overwritten. */
gboolean sts_journal_read_marker(const StsAnyRecord *record, StsStrings *strings, GString *scratch,
                                 StsEvent *event);
