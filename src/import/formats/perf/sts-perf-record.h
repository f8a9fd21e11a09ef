/* A record of perf.data. The kernel's own are described in linux/perf_event.h. */
#pragma once

#include <linux/perf_event.h>

#include "sts-binary.h"

#define STS_PERF_HEADER_SIZE 8

/* The types that the recorders add. */
enum {
  STS_PERF_FIRST_TOOL_RECORD = 64,
  STS_PERF_RECORD_ATTR = 64,
  STS_PERF_RECORD_TRACING_DATA = 66,
  STS_PERF_RECORD_BUILD_ID = 67,
  STS_PERF_RECORD_FINISHED_ROUND = 68,
  STS_PERF_RECORD_AUXTRACE = 71,
  STS_PERF_RECORD_FEATURE = 80,
  STS_PERF_RECORD_COMPRESSED = 81,
  STS_PERF_RECORD_COMPRESSED2 = 83,
  STS_PERF_LAST_TOOL_RECORD = 84,

  STS_SIMPLEPERF_FIRST_RECORD = 32768,
  STS_SIMPLEPERF_RECORD_KALLSYMS = 32769,
  STS_SIMPLEPERF_RECORD_SPLIT = 32772,
  STS_SIMPLEPERF_RECORD_SPLIT_END = 32773,
  STS_SIMPLEPERF_RECORD_EVENT_ID = 32774,
  STS_SIMPLEPERF_RECORD_TRACING_DATA = 32777,
  STS_SIMPLEPERF_LAST_RECORD = 32778,
};

typedef struct {
  guint32 type;
  guint16 misc;
  StsBinary body; /* what follows the header */
} StsPerfRecord;

static inline guint64 sts_perf_u64(StsBinary *bytes) {
  return sts_binary_number(bytes, 8);
}

static inline guint32 sts_perf_u32(StsBinary *bytes) {
  return sts_binary_number(bytes, 4);
}

/* The text at the start of @bytes. Free it with g_free(). */
static inline char *sts_perf_dup_text(StsBinary bytes) {
  StsText text = sts_binary_text(bytes);

  return g_strndup(text.at, sts_text_length(text));
}
