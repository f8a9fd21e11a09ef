/* What each thread was doing at the end of the records that a flight recorder has dropped. */
#pragma once

#include "sts-journal-records.h"

typedef struct _StsPastStates StsPastStates;

StsPastStates *sts_past_states_new(void);
void sts_past_states_free(StsPastStates *self);

void sts_past_states_add(StsPastStates *self, const StsAnyRecord *record);

/* Appends records that find each thread so at @time. Its stack lines and mappings must come before them. */
void sts_past_states_append(const StsPastStates *self, guint64 time, GByteArray *records);
