/* Puts a journal's stack snapshots back together from their lines, and has them unwound and named. */
#pragma once

#include "sts-importer.h"
#include "sts-journal-records.h"
#include "sts-symbols.h"

typedef struct _StsJournalStacks StsJournalStacks;

StsJournalStacks *sts_journal_stacks_new(const StsSymbolOptions *options, StsJournalMachine machine,
                                         StsImporter *importer);
void sts_journal_stacks_free(StsJournalStacks *self);

StsSymbols *sts_journal_stacks_get_symbols(StsJournalStacks *self);

/* Every record passes here, in the journal's order. */
void sts_journal_stacks_learn(StsJournalStacks *self, const StsAnyRecord *record);

/* The stack of a switch, a wake-up or a sample. */
StsStackId sts_journal_stacks_get(StsJournalStacks *self, const StsAnyRecord *record);

void sts_journal_stacks_finish(StsJournalStacks *self);
