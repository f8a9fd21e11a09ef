#include "sts-stream.h"

#include <stdio.h>
#include <time.h>

enum { BATCH_SIZE = 1 << 18 };

static GByteArray *pending;

StsRecord sts_stream_make_head(StsRecordType type) {
  struct timespec now;

  clock_gettime(CLOCK_MONOTONIC, &now);
  return (StsRecord){.type = type,
                     .tid = STS_RECORD_STRANGER,
                     .pid = STS_RECORD_STRANGER,
                     .time = (guint64)now.tv_sec * 1000000000 + now.tv_nsec};
}

void sts_stream_add(const void *record, gsize size, const char *text) {
  gsize length = text ? strnlen(text, STS_RECORD_MAX_TEXT) : 0;
  guint16 whole = size + length;

  if (!pending)
    pending = g_byte_array_sized_new(BATCH_SIZE + STS_RECORD_MAX_SIZE);
  g_byte_array_append(pending, record, size);
  memcpy(pending->data + pending->len - size + offsetof(StsRecord, size), &whole, sizeof whole);
  if (text)
    g_byte_array_append(pending, (const guint8 *)text, length);
}

void sts_stream_add_text(StsRecordType type, const char *format, ...) {
  StsRecord head = sts_stream_make_head(type);
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  sts_stream_add(&head, sizeof head, text);
}

GByteArray *sts_stream_take(void) {
  return pending ? g_steal_pointer(&pending) : g_byte_array_new();
}

void sts_stream_put_back(const GByteArray *records) {
  pending = g_byte_array_append(sts_stream_take(), records->data, records->len);
}

gboolean sts_stream_add_whole(const StsRecord *record) {
  pending = g_byte_array_append(sts_stream_take(), (const guint8 *)record, record->size);
  return pending->len < BATCH_SIZE;
}

gboolean sts_stream_flush(void) {
  if (!pending)
    return TRUE;
  gboolean written = fwrite(pending->data, 1, pending->len, stdout) == pending->len && fflush(stdout) == 0;
  g_byte_array_set_size(pending, 0);
  return written;
}
