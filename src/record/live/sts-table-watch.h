/* Reads the tables of recorded processes whose runtime has an StsLiveReader, with the user's rights, and puts
 * what they say into the journal, ahead of the stacks that need it. */
#pragma once

#include "sts-live-output.h"
#include "sts-live-reader.h"

typedef struct _StsTableWatch StsTableWatch;

/* Borrows @output. */
StsTableWatch *sts_table_watch_new(StsLiveOutput *output);
void sts_table_watch_free(StsTableWatch *self);

/* The process has mapped its runtime. */
void sts_table_watch_start(StsTableWatch *self, gint32 pid, const StsLiveReader *kind, StsExports exports);

/* Returns whether the record's process is being read. */
gboolean sts_table_watch_learn(StsTableWatch *self, const StsAnyRecord *record);

/* After the records that have come so far. */
void sts_table_watch_end_round(StsTableWatch *self);
