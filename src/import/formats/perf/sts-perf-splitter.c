#include "sts-perf-splitter.h"

enum { MAX_RECORD_SIZE = 1 << 30 };

void sts_perf_splitter_init(StsPerfSplitter *self, gboolean big_endian, StsPerfRecordFunc deliver,
                            gpointer data) {
  *self = (StsPerfSplitter){deliver, data, big_endian, .partial = g_byte_array_new()};
}

void sts_perf_splitter_clear(StsPerfSplitter *self) {
  g_clear_pointer(&self->partial, g_byte_array_unref);
}

/* The size of the record at @bytes, as far as @length bytes tell: never too much. */
static gsize measure(StsPerfSplitter *self, const guint8 *bytes, gsize length) {
  if (length < STS_PERF_HEADER_SIZE)
    return STS_PERF_HEADER_SIZE;
  guint32 type = sts_binary_load(bytes, 4, self->big_endian);
  guint64 size = sts_binary_load(bytes + 6, 2, self->big_endian);

  if (type > STS_SIMPLEPERF_FIRST_RECORD && type <= STS_SIMPLEPERF_LAST_RECORD)
    size |= sts_binary_load(bytes + 4, 2, self->big_endian) << 16;
  else if (type == STS_PERF_RECORD_TRACING_DATA && size >= STS_PERF_HEADER_SIZE + 4 && length >= size)
    size += sts_binary_load(bytes + STS_PERF_HEADER_SIZE, 4, self->big_endian);
  self->derailed = size < STS_PERF_HEADER_SIZE || size > MAX_RECORD_SIZE;
  return size;
}

static void deliver(StsPerfSplitter *self, const guint8 *bytes, gsize size) {
  StsPerfRecord record = sts_perf_record_at(bytes, size, self->big_endian);
  StsBinary body = record.body;

  if (record.type == STS_PERF_RECORD_AUXTRACE)
    self->n_to_skip = sts_perf_u64(&body);
  self->deliver(&record, self->data);
}

/* Returns how many of the bytes it took. */
static gsize extend_partial(StsPerfSplitter *self, const guint8 *bytes, gsize length) {
  GByteArray *partial = self->partial;
  gsize taken = MIN(length, measure(self, partial->data, partial->len) - partial->len);

  g_byte_array_append(partial, bytes, taken);
  if (measure(self, partial->data, partial->len) == partial->len && !self->derailed) {
    deliver(self, partial->data, partial->len);
    g_byte_array_set_size(partial, 0);
  }
  return taken;
}

void sts_perf_splitter_push(StsPerfSplitter *self, const guint8 *bytes, gsize length) {
  for (gsize taken; length > 0 && !self->derailed; bytes += taken, length -= taken) {
    if (G_UNLIKELY(self->n_to_skip > 0)) {
      taken = MIN(length, self->n_to_skip);
      self->n_to_skip -= taken;
      continue;
    }
    taken = self->partial->len == 0 ? measure(self, bytes, length) : G_MAXSIZE;
    if (self->derailed)
      return;
    if (G_LIKELY(taken <= length))
      deliver(self, bytes, taken);
    else
      taken = extend_partial(self, bytes, length);
  }
}
