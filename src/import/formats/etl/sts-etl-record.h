/* The records of an ETL file: their headers, and which of them mean something here. */
#pragma once

#include "sts-binary.h"
#include "sts-event.h"

/* The kernel's logger and the providers tell of some things alike, and those have one kind. */
typedef enum {
  STS_ETL_UNUSED,  /* known, and of no use */
  STS_ETL_UNKNOWN, /* in a form or version that is not known */
  STS_ETL_LOG_HEADER,

  /* Notes, which hold for the whole trace. */
  STS_ETL_DRIVE,
  STS_ETL_MANIFEST,
  STS_ETL_EVENT_INFO,

  STS_ETL_FIRST_TIMED,
  STS_ETL_PROCESS_START = STS_ETL_FIRST_TIMED,
  STS_ETL_PROCESS_END,
  STS_ETL_PROCESS_ALIVE,
  STS_ETL_THREAD_START,
  STS_ETL_THREAD_END,
  STS_ETL_THREAD_AT_START,
  STS_ETL_THREAD_AT_END,
  STS_ETL_THREAD_NAME,
  STS_ETL_CLR_THREAD,
  STS_ETL_CLR_WORKER,
  STS_ETL_CONCRT_WORKER,

  STS_ETL_SWITCH,
  STS_ETL_SWITCH_BATCH,   /* as it is in the file */
  STS_ETL_BATCHED_SWITCH, /* one of a batch */
  STS_ETL_READY,
  STS_ETL_SAMPLE,
  STS_ETL_LOSS, /* stands for the records that are missing before it on its core */

  STS_ETL_STACK,
  STS_ETL_STACK_REFERENCE,
  STS_ETL_STACK_DEFINITION,

  STS_ETL_IMAGE_LOAD,
  STS_ETL_IMAGE_UNLOAD,
  STS_ETL_IMAGE_ALIVE,
  STS_ETL_IMAGE_ID,
  STS_ETL_IMAGE_PDB,
  STS_ETL_METHOD_LOAD,
  STS_ETL_METHOD_UNLOAD,
  STS_ETL_METHOD_ALIVE,
  STS_ETL_CLR_MODULE,

  STS_ETL_DISK_READ,
  STS_ETL_DISK_WRITE,
  STS_ETL_DISK_FLUSH,
  STS_ETL_NAME_CREATE,
  STS_ETL_NAME_DELETE,
  STS_ETL_NAME_ALIVE,
  STS_ETL_FILE_CREATE,
  STS_ETL_FILE_READ,
  STS_ETL_FILE_WRITE,
  STS_ETL_FILE_FLUSH,
  STS_ETL_FILE_DONE,

  STS_ETL_GPU_DEVICE,
  STS_ETL_GPU_CONTEXT,
  STS_ETL_GPU_QUEUE,
  STS_ETL_GPU_NODE,
  STS_ETL_GPU_QUEUED,
  STS_ETL_DMA_SUBMIT,
  STS_ETL_DMA_INTERRUPT,
  STS_ETL_DMA_RETIRE,
  STS_ETL_QUEUE_SUBMIT,
  STS_ETL_QUEUE_DONE,

  STS_ETL_MARK,
  STS_ETL_EVENT, /* of any other provider */
} StsEtlKind;

typedef struct {
  guint64 high, low;
} StsGuid;

/* For 01234567-89ab-cdef-0123-456789abcdef, as it lies in a file. */
#define STS_GUID(a, b, c, tail) \
  { (guint64)(a) | (guint64)(b) << 32 | (guint64)(c) << 48, GUINT64_SWAP_LE_BE_CONSTANT(tail) }

StsGuid sts_guid_take(StsBinary *bytes);

/* With or without braces. */
gboolean sts_guid_parse(const char *text, StsGuid *guid);
char *sts_guid_to_text(StsGuid guid);

static inline gboolean sts_guid_equal(StsGuid a, StsGuid b) {
  return a.high == b.high && a.low == b.low;
}

/* A record as the file has it. */
typedef struct {
  StsEtlKind kind;
  StsBinary whole, payload;
  guint64 ticks;
  gint32 tid, pid; /* negative if the header has none */
  guint8 version, pointer_size;
  guint32 unused_type; /* of an STS_ETL_UNUSED; 0 if it only describes the trace or the machine */

  /* Of a provider's event. A classic one has its opcode for an id. */
  StsGuid provider, activity;
  guint16 id, task;
  guint8 opcode, level;
  gboolean is_classic, is_text;
  StsBinary traits, metadata; /* TraceLogging's descriptions of the provider and the event */
} StsEtlEvent;

/* Moves past the next record. FALSE if there is no whole one. */
gboolean sts_etl_event_take(StsBinary *records, StsEtlEvent *event);

/* Such as "Registry opcode 10". */
char *sts_etl_name_unused_type(guint32 type);

/* What is kept of a record: its payload, or for an STS_ETL_EVENT and a manifest all of it. */
typedef struct {
  StsTime time;
  gint32 tid, pid;
  guint16 core, size;
  guint8 kind, version, pointer_size;
  guint8 file;
  guint8 data[];
} StsEtlRecord;

static inline StsBinary sts_etl_payload(const StsEtlRecord *record) {
  return (StsBinary){record->data, record->data + record->size};
}

static inline guint64 sts_etl_take_pointer(StsBinary *payload, const StsEtlRecord *record) {
  return record->pointer_size == 8 ? sts_binary_number(payload, 8) : sts_binary_number(payload, 4);
}

static inline void sts_etl_skip_pointers(StsBinary *payload, const StsEtlRecord *record, guint count) {
  sts_binary_take(payload, (guint64)count * record->pointer_size);
}

/* A key for an StsIdMap from two numbers that do not fit into one. */
static inline guint64 sts_etl_key(guint64 a, guint64 b) {
  return sts_hash_mix(sts_hash_mix(a) + b);
}

/* UTF-16 text up to its terminator, or to the end of @bytes if it has none. */
StsBinary sts_etl_take_wide(StsBinary *bytes);

/* The same as UTF-8. */
char *sts_etl_take_text(StsBinary *bytes);
StsStringId sts_etl_take_string(StsBinary *bytes, StsStrings *strings);
