/* Turns a journal's facts about system calls and their objects into what each stall waits on. */
#pragma once

#include "sts-journal-async.h"
#include "sts-symbols.h"

typedef struct _StsJournalWaits StsJournalWaits;

/* Borrows all three. */
StsJournalWaits *sts_journal_waits_new(StsStrings *strings, StsSymbols *symbols,
                                       const StsJournalAsync *async);
void sts_journal_waits_free(StsJournalWaits *self);

/* Every record passes here, in the journal's order. */
void sts_journal_waits_learn(StsJournalWaits *self, const StsAnyRecord *record);

/* Completes the event of a record with a StsWaitRecord, and changes its type where there is nothing to tell
 * yet. Returns FALSE for a record that makes no sense. */
gboolean sts_journal_waits_read(StsJournalWaits *self, const StsAnyRecord *record, StsEvent *event);

/* Of a record whose object is a known one. */
StsWaitKind sts_journal_waits_get_kind(const StsAnyRecord *record);
