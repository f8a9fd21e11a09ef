/* Puts stack snapshots together again from their lines. */
#pragma once

#include "sts-journal-records.h"
#include "sts-snapshot.h"

typedef struct _StsJournalSnapshots StsJournalSnapshots;

StsJournalSnapshots *sts_journal_snapshots_new(StsJournalMachine machine);
void sts_journal_snapshots_free(StsJournalSnapshots *self);

/* Every record passes here, in the journal's order. */
void sts_journal_snapshots_learn(StsJournalSnapshots *self, const StsAnyRecord *record);

/* Of a record that has a user stack. It lasts until the next call. */
void sts_journal_snapshots_get(StsJournalSnapshots *self, const StsSchedRecord *record,
                               StsSnapshot *snapshot);

/* Whether the last snapshot has been read beyond its lines. */
gboolean sts_journal_snapshots_has_read_pages(const StsJournalSnapshots *self);
