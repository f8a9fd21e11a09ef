/* Where the readers of live processes put their records. */
#pragma once

#include "sts-code-fact.h"
#include "sts-journal-records.h"

typedef struct {
  GByteArray *records;  /* borrowed */
  guint64 time;         /* of the latest record of the kernel's */
  GHashTable *warnings; /* that have been given */
} StsLiveOutput;

void sts_live_output_init(StsLiveOutput *self);
void sts_live_output_clear(StsLiveOutput *self);

/* @record is a struct of @size bytes. Its head gets the size of both parts. */
void sts_live_output_add(StsLiveOutput *self, StsRecord *record, gsize size, const char *rest,
                         gsize rest_size);

void sts_live_output_add_code(StsLiveOutput *self, gint32 pid, const StsCodeFact *fact);

/* Each text is given once. */
void sts_live_output_warn(StsLiveOutput *self, const char *text);

/* On the clock of the records. */
static inline guint64 sts_live_now(void) {
  return (guint64)g_get_monotonic_time() * 1000 + 999;
}
