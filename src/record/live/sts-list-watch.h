/* Follows the perf maps and jitdumps of recorded processes, and puts what they say into the journal. */
#pragma once

#include "sts-live-output.h"
#include "sts-process-roots.h"
#include "sts-runtime.h"

typedef struct _StsListWatch StsListWatch;

/* Borrows both. */
StsListWatch *sts_list_watch_new(StsProcessRoots *roots, StsLiveOutput *output);
void sts_list_watch_free(StsListWatch *self);

/* The process has a runtime that writes a list only with @list_switch. */
void sts_list_watch_expect(StsListWatch *self, gint32 pid, const StsListSwitch *list_switch);

/* With @has_tables, the record's process is read in a better way. */
void sts_list_watch_learn(StsListWatch *self, const StsAnyRecord *record, gboolean has_tables);

/* The records that follow may be newer than the lists as they were last read. */
void sts_list_watch_end_round(StsListWatch *self);
