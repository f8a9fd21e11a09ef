/* What still holds of the generated code in the records that a flight recorder has dropped. */
#pragma once

#include "sts-journal-records.h"

typedef struct _StsPastCode StsPastCode;

StsPastCode *sts_past_code_new(void);
void sts_past_code_free(StsPastCode *self);

void sts_past_code_add(StsPastCode *self, const StsAnyRecord *record);

/* Visits each process's StsCodeRecords, oldest first. */
void sts_past_code_foreach(const StsPastCode *self, GFunc visit, gpointer data);
