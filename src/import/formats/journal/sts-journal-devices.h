/* Reads the records of interrupts, disk requests and GPU jobs. */
#pragma once

#include "sts-event.h"
#include "sts-journal-records.h"

/* Fills in the details of @event, which has its type and time, or returns FALSE. */
gboolean sts_journal_read_device(const StsAnyRecord *record, StsStrings *strings, StsEvent *event);
