/* Writing a journal's records, about a game with a worker thread. */
#pragma once

#include "sts-journal-records.h"
#include "sts-time.h"

enum { GAME = 100, WORKER = 101 };

static inline StsRecord head(StsRecordType type, StsTime time, gint32 tid) {
  return (StsRecord){.type = type, .tid = tid, .pid = tid == WORKER ? GAME : tid, .time = time};
}

static inline void add_with(GByteArray *journal, gpointer record, gsize size, const void *rest,
                            gsize length) {
  ((StsRecord *)record)->size = size + length;
  g_byte_array_append(journal, record, size);
  g_byte_array_append(journal, rest, length);
}

#define ADD(journal, Type, ...) add_with(journal, &(Type){__VA_ARGS__}, sizeof(Type), "", 0)

static inline void add_switch(GByteArray *journal, StsTime time, gint32 from, char state, gint32 to) {
  ADD(journal, StsSchedRecord, head(STS_RECORD_SWITCH, time, from), to, 120, 120, .state = state);
}
