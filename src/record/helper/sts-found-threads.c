#include "sts-found-threads.h"

#include <errno.h>
#include <unistd.h>

#include "sts-found.h"
#include "sts-stream.h"

/* The kernel stops with EAGAIN now and then, where there are very many threads. */
gboolean sts_iterator_read(int iterator, void *bytes, gsize size) {
  for (gssize length; size > 0; size -= length, bytes = (char *)bytes + length) {
    errno = 0;
    length = read(iterator, bytes, size);
    if (length < 0 && (errno == EAGAIN || errno == EINTR))
      length = 0;
    else if (length <= 0)
      return FALSE;
  }
  return TRUE;
}

static gboolean add_lines(int iterator, const StsSchedRecord *record) {
  StsLineRecord line = {record->head, STS_STACK_LINE(record->sp)};

  line.head.type = STS_RECORD_LINE;
  for (guint i = 0; i < record->n_lines; i++, line.address += STS_STACK_LINE_SIZE) {
    if (!sts_iterator_read(iterator, line.words, sizeof line.words))
      return FALSE;
    sts_stream_add(&line, sizeof line, NULL);
  }
  return TRUE;
}

gboolean sts_found_threads_add(int iterator) {
  union {
    StsSchedRecord sched;
    char bytes[STS_RECORD_MAX_SIZE];
  } record;
  StsRecord *head = &record.sched.head;

  while (sts_iterator_read(iterator, head, sizeof *head) &&
         sts_iterator_read(iterator, record.bytes + sizeof *head, head->size - sizeof *head) &&
         (head->type != STS_RECORD_FOUND_STALLED || add_lines(iterator, &record.sched)))
    sts_stream_add(&record, head->size, NULL);
  return errno == 0;
}
