/* Writes a journal as a row of zstd frames, each of whole records, so that it opens wherever it ends. */
#pragma once

#include "sts-time.h"

#define STS_JOURNAL_SUFFIX ".journal"

typedef struct _StsJournalFile StsJournalFile;

/* It lies beside @output, under a name of its own. With a @keep_last other than 0, it is
 * rewritten now and then, and by sts_journal_file_finish(), without the records that are older than that. */
StsJournalFile *sts_journal_file_new(const char *output, StsTime keep_last, GError **error);
void sts_journal_file_free(StsJournalFile *self);

/* Of a flight recorder's: when its kept records begin; and a new journal beside @output with those, and with
 * the records in @extras ahead of them. */
StsTime sts_journal_file_find_start(const StsJournalFile *self);
StsJournalFile *sts_journal_file_copy(StsJournalFile *self, const char *output, const GByteArray *extras,
                                      GError **error);

const char *sts_journal_file_get_path(const StsJournalFile *self);
goffset sts_journal_file_get_size(const StsJournalFile *self);

/* Whether some recorder has the journal at @path open. */
gboolean sts_journal_file_is_in_use(const char *path);

/* @time is that of the latest of the records. After a failure the file ends with its last whole frame. */
gboolean sts_journal_file_add(StsJournalFile *self, const GByteArray *records, StsTime time, GError **error);
gboolean sts_journal_file_finish(StsJournalFile *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsJournalFile, sts_journal_file_free)
