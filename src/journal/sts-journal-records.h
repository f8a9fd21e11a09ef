/* Taking a journal apart into records, for its reader and for the recorder. */
#pragma once

#include <glib.h>

#include "sts-journal.h"

/* An aligned copy of a record, with a 0 after its last byte. */
typedef union {
  StsRecord head;
  StsNumberRecord number;
  StsThreadRecord thread;
  StsPlaceRecord place;
  StsSchedRecord sched;
  StsLineRecord line;
  StsPageRecord page;
  StsThrottleRecord throttle;
  StsInterruptRecord interrupt;
  StsMappingRecord mapping;
  StsFileMappingRecord file_mapping;
  StsAsyncRecord async;
  StsWaitRecord wait;
  StsDiskRecord disk;
  StsGpuRecord gpu;
  StsCodeRecord code;
  StsHitRecord hit;
  StsSpanRecord span;
  StsRuntimeRecord runtime;
  char bytes[STS_RECORD_MAX_SIZE + 1];
} StsAnyRecord;

typedef enum {
  STS_TAKEN_WHOLE,
  STS_TAKEN_PART,    /* the bytes end inside the record */
  STS_TAKEN_NONSENSE /* its size cannot be, so nothing after it can be found */
} StsTaken;

/* Copies the record at @offset, and moves that past it if it is whole. */
StsTaken sts_record_take(const guint8 *bytes, gsize length, gsize *offset, StsAnyRecord *record);

/* What follows the struct of the record's type. */
const char *sts_record_get_rest(const StsAnyRecord *record, gsize *length);

/* The same as a path, in @path, whose text is returned. */
const char *sts_record_get_path(const StsAnyRecord *record, GString *path);

static inline gboolean sts_record_has_user_stack(const StsAnyRecord *record) {
  StsRecordType type = record->head.type;

  return (type == STS_RECORD_SWITCH || type == STS_RECORD_WAKING || type == STS_RECORD_SAMPLE ||
          type == STS_RECORD_FOUND_STALLED || type == STS_RECORD_LATE_STACK) &&
         !(record->sched.stack_flags & STS_STACK_THINNED) && record->sched.ip != 0;
}

/* Whether the memory of the head's process is gone with it. */
static inline gboolean sts_record_ends_program(const StsAnyRecord *record) {
  return record->head.type == STS_RECORD_EXEC ||
         (record->head.type == STS_RECORD_SWITCH && record->head.flags & STS_RECORD_PROCESS_ENDS);
}

/* The warning for whoever opens a journal that holds stacks. */
const char *sts_journal_get_caution(void);
