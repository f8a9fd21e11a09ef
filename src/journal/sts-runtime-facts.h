/* The StsRuntimeRecords that still hold, at a place in a journal. */
#pragma once

#include "sts-journal-records.h"
#include "sts-runtime-records.h"

typedef struct _StsRuntimeFacts StsRuntimeFacts;

StsRuntimeFacts *sts_runtime_facts_new(void);
void sts_runtime_facts_free(StsRuntimeFacts *self);

/* Every record passes here, in the journal's order. */
void sts_runtime_facts_learn(StsRuntimeFacts *self, const StsAnyRecord *record);

/* These two return a whole record, which lasts until the next is learnt; or NULL. */
const StsRuntimeRecord *sts_runtime_facts_find(const StsRuntimeFacts *self, gint32 pid, guint8 topic,
                                               guint64 key, guint16 part);
const StsRuntimeRecord *sts_runtime_facts_find_frames(const StsRuntimeFacts *self, gint32 tid);

void sts_runtime_facts_foreach(const StsRuntimeFacts *self, GFunc visit, gpointer data);

/* What follows @record. */
static inline const guint8 *sts_runtime_record_get_bytes(const StsRuntimeRecord *record, gsize *size) {
  *size = record->head.size - sizeof *record;
  return (const guint8 *)(record + 1);
}

/* The same as valid UTF-8, where its characters have @width bytes, as for STS_TOPIC_THREAD_NAME. */
char *sts_runtime_record_get_text(const StsRuntimeRecord *record, guint width);
char *sts_runtime_decode_text(const guint8 *bytes, gsize size, guint width);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsRuntimeFacts, sts_runtime_facts_free)
