/* What a flight recorder must remember of the records that it drops, for the later ones to make sense:
 * the names, stack lines, mappings, parents and waits of what is still alive. */
#pragma once

#include "sts-journal-records.h"

typedef struct _StsPast StsPast;

StsPast *sts_past_new(void);
void sts_past_free(StsPast *self);

void sts_past_add(StsPast *self, const StsAnyRecord *record);

/* Records that tell a reader the same. Their only events are at @start, where the kept records begin. */
GByteArray *sts_past_get_records(const StsPast *self, guint64 start);
