#include "sts-journal-records.h"

#include <glib/gi18n.h>

/* A converted file inherits the warning, so it must be true there too. */
const char *sts_journal_get_caution(void) {
  return _(
      "This was read from a recorder’s journal, which holds raw stack memory, with any passwords in it. Never "
      "pass on the journal; a file that is saved or converted from it holds none.");
}

static gsize struct_size(StsRecordType type) {
  switch (type) {
  case STS_RECORD_LOST:
  case STS_RECORD_CALL_ENTER:
  case STS_RECORD_CALL_TARGET:
  case STS_RECORD_CALL_EXIT:
  case STS_RECORD_FAULT:
  case STS_RECORD_PARENT:
  case STS_RECORD_SOURCE:
  case STS_RECORD_CAUGHT:
    return sizeof(StsNumberRecord);
  case STS_RECORD_THREAD:
  case STS_RECORD_RENAME:
  case STS_RECORD_FORK:
    return sizeof(StsThreadRecord);
  case STS_RECORD_SWITCH:
  case STS_RECORD_WAKING:
  case STS_RECORD_SAMPLE:
  case STS_RECORD_FOUND_STALLED:
  case STS_RECORD_LATE_STACK:
    return sizeof(StsSchedRecord);
  case STS_RECORD_PLACE:
    return sizeof(StsPlaceRecord);
  case STS_RECORD_THROTTLE:
    return sizeof(StsThrottleRecord);
  case STS_RECORD_INTERRUPTED:
    return sizeof(StsInterruptRecord);
  case STS_RECORD_LINE:
    return sizeof(StsLineRecord);
  case STS_RECORD_PAGE:
    return sizeof(StsPageRecord);
  case STS_RECORD_MAPPING:
    return sizeof(StsMappingRecord);
  case STS_RECORD_FILE_MAPPING:
    return sizeof(StsFileMappingRecord);
  case STS_RECORD_ASYNC_BEGIN:
  case STS_RECORD_ASYNC_END:
    return sizeof(StsAsyncRecord);
  case STS_RECORD_WAIT:
  case STS_RECORD_WAIT_OUTCOME:
  case STS_RECORD_REFUSAL:
    return sizeof(StsWaitRecord);
  case STS_RECORD_DISK_QUEUE:
  case STS_RECORD_DISK_ISSUE:
  case STS_RECORD_DISK_DONE:
    return sizeof(StsDiskRecord);
  case STS_RECORD_GPU_QUEUE:
  case STS_RECORD_GPU_RUN:
  case STS_RECORD_GPU_DONE:
    return sizeof(StsGpuRecord);
  case STS_RECORD_CODE:
    return sizeof(StsCodeRecord);
  case STS_RECORD_HIT:
    return sizeof(StsHitRecord);
  case STS_RECORD_RUNTIME:
    return sizeof(StsRuntimeRecord);
  case STS_RECORD_SPAN:
    return sizeof(StsSpanRecord);
  default:
    return sizeof(StsRecord);
  }
}

StsTaken sts_record_take(const guint8 *bytes, gsize length, gsize *offset, StsAnyRecord *record) {
  if (length - *offset < sizeof(StsRecord))
    return STS_TAKEN_PART;
  memcpy(record, bytes + *offset, sizeof(StsRecord));
  gsize size = record->head.size;
  if (size < struct_size(record->head.type) || size > STS_RECORD_MAX_SIZE)
    return STS_TAKEN_NONSENSE;
  if (length - *offset < size)
    return STS_TAKEN_PART;
  memcpy(record, bytes + *offset, size);
  record->bytes[size] = '\0';
  *offset += size;
  return STS_TAKEN_WHOLE;
}

const char *sts_record_get_rest(const StsAnyRecord *record, gsize *length) {
  gsize start = struct_size(record->head.type);

  if (length)
    *length = record->head.size - start;
  return record->bytes + start;
}

const char *sts_record_get_path(const StsAnyRecord *record, GString *path) {
  gsize length;
  const char *names = sts_record_get_rest(record, &length);

  if (!(record->head.flags & STS_RECORD_PATH_UPWARD))
    return g_string_assign(path, names)->str;
  g_string_assign(path, record->head.flags & STS_RECORD_PATH_CUT ? "…" : length == 0 ? "/" : "");
  while (length > 0) {
    const char *end = memrchr(names, '\0', length - 1), *name = end ? end + 1 : names;
    g_string_append(g_string_append_c(path, '/'), name);
    length = name - names;
  }
  return path->str;
}
