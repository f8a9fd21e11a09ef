/* Pairs the two ends of a journal's file operations that outlast their calls. */
#pragma once

#include "sts-importer.h"
#include "sts-journal-records.h"

typedef struct _StsJournalAsync StsJournalAsync;

StsJournalAsync *sts_journal_async_new(StsImporter *importer);
void sts_journal_async_free(StsJournalAsync *self);

/* @path is the record's. They return FALSE for a record that makes no sense. */
gboolean sts_journal_async_begin(StsJournalAsync *self, const StsAsyncRecord *record, StsStringId path);
gboolean sts_journal_async_end(StsJournalAsync *self, const StsAsyncRecord *record, StsStringId path);

/* While the thread has operations on files under way, the path of the latest; else STS_NO_STRING. */
StsStringId sts_journal_async_find_path(const StsJournalAsync *self, gint32 tid);

/* Gives up those under way, whose ends may be among events that were lost. */
void sts_journal_async_lose(StsJournalAsync *self);

/* Gives up those of a process that has ended. */
void sts_journal_async_end_process(StsJournalAsync *self, gint32 pid);

/* Those that are still under way are open until @end. */
void sts_journal_async_finish(StsJournalAsync *self, StsTime end);
