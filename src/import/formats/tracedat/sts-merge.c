#include "sts-merge.h"

#include "sts-instance-copies.h"
#include "sts-ring-buffer.h"
#include "sts-workers.h"

enum { MAX_CHUNK_MEMORY = 1 << 30 };

typedef struct {
  StsRingBuffer ring;
  const StsTraceDatStream *place;
} Stream;

/* A stream that has not ended, and the time of its record. */
typedef struct {
  guint64 timestamp;
  Stream *stream;
} Head;

struct _StsMerge {
  const StsTraceDatFile *file;
  const StsTracingData *tracing_data;
  StsDamage damage;
  Stream *streams;
  guint n_streams;
  Head *heap;
  guint heap_length;
  gsize batch_size;          /* in records */
  StsInstanceCopies *copies; /* by core; NULL if there is one instance */
  StsTime end;               /* STS_NO_TIME until there is an event */
};

static inline guint64 to_nanoseconds(const StsTraceDatFile *file, guint64 ticks) {
  if (file->tick_factor != 0)
    ticks = ((ticks & G_MAXUINT32) * file->tick_factor >> file->tick_shift) +
            ((ticks >> 32) * file->tick_factor << (32 - file->tick_shift));
  return ticks + file->time_offset;
}

static inline void add(StsMergeBatch *batch, const StsEvent *event) {
  batch->stack_sizes[batch->n_events] = 0;
  batch->events[batch->n_events++] = *event;
}

/* The event is decoded where it will stay. */
static void read_record(StsMerge *self, Stream *stream, StsStrings *strings, StsMergeBatch *batch) {
  StsRingBuffer *ring = &stream->ring;
  guint64 time = to_nanoseconds(self->file, ring->timestamp);
  gsize size = sts_binary_left(&ring->record);
  StsEvent *event = &batch->events[batch->n_events + (ring->follows_loss != FALSE)];

  if (G_UNLIKELY(time >= STS_TIME_LIMIT)) {
    self->damage.counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
    ring->follows_loss = TRUE;
    return;
  }
  *event = STS_EVENT_INIT;
  event->time = (StsTime)time;
  event->core = stream->place->core;
  StsRecordKind kind =
      sts_tracing_data_decode(self->tracing_data, ring->record.at, size, strings, &self->damage, event);
  if (kind == STS_RECORD_STACK && !ring->follows_loss) {
    g_byte_array_append(batch->stack_records, ring->record.at, size);
    batch->stack_sizes[batch->n_events++] = size;
  }
  if (kind != STS_RECORD_EVENT)
    return;

  if (G_UNLIKELY(ring->follows_loss))
    add(batch, &STS_LOSS_EVENT(event->core, event->time));
  ring->follows_loss = FALSE;
  if (!self->copies ||
      !sts_instance_copies_is_copy(&self->copies[event->core], event, stream->place->instance))
    batch->stack_sizes[batch->n_events++] = 0;
  self->end = MAX(self->end, event->time);
}

static inline gboolean comes_first(Head a, Head b) {
  return G_LIKELY(a.timestamp != b.timestamp) ? a.timestamp < b.timestamp : a.stream < b.stream;
}

/* Puts @head at @index or below. */
static inline void sift_down(Head *heap, guint length, guint index, Head head) {
  for (guint child; (child = 2 * index + 1) < length; index = child) {
    if (child + 1 < length)
      child += comes_first(heap[child + 1], heap[child]);
    if (!comes_first(heap[child], head))
      break;
    heap[index].timestamp = heap[child].timestamp;
    heap[index].stream = heap[child].stream;
  }
  heap[index] = head;
}

static double fraction_read(const StsMerge *self) {
  gsize left = 0, total = 1;

  for (guint i = 0; i < self->n_streams; i++) {
    left += sts_binary_left(&self->streams[i].ring.data);
    total += sts_binary_left(&self->streams[i].place->data);
  }
  return 1 - (double)left / (double)total;
}

StsMerge *sts_merge_new(const StsTraceDatFile *file, const StsTracingData *tracing_data) {
  /* Chunks are unpacked in bursts, and with smaller batches the two threads wait for each other in turn. */
  enum { BLOCKS_PER_BATCH = 4 };
  StsMerge *self = g_new0(StsMerge, 1);

  self->file = file;
  self->tracing_data = tracing_data;
  self->n_streams = file->streams->len;
  self->streams = g_new0(Stream, self->n_streams);
  self->heap = g_new(Head, self->n_streams);
  self->batch_size = 1 + BLOCKS_PER_BATCH * sts_workers_get_block_size() / sizeof(StsEvent);
  self->copies = file->n_instances > 1 ? g_new0(StsInstanceCopies, STS_MAX_CORES) : NULL;
  self->end = STS_NO_TIME;
  for (guint i = 0; i < self->n_streams; i++) {
    const StsTraceDatStream *place = &g_array_index(file->streams, StsTraceDatStream, i);
    self->streams[i] = (Stream){{.data = place->data,
                                 .unpacker = place->is_packed ? file->unpacker : NULL,
                                 .page_size = place->page_size,
                                 .word_size = sts_tracing_data_get_word_size(tracing_data),
                                 .max_chunk_size = MAX_CHUNK_MEMORY / self->n_streams,
                                 .damage = &self->damage},
                                place};
    if (sts_ring_buffer_next(&self->streams[i].ring))
      self->heap[self->heap_length++] = (Head){self->streams[i].ring.timestamp, &self->streams[i]};
  }
  for (guint i = self->heap_length / 2; i-- > 0;)
    sift_down(self->heap, self->heap_length, i, self->heap[i]);
  return self;
}

void sts_merge_free(StsMerge *self) {
  for (guint i = 0; i < self->n_streams; i++)
    sts_ring_buffer_clear(&self->streams[i].ring);
  g_free(self->copies);
  g_free(self->heap);
  g_free(self->streams);
  g_free(self);
}

static void empty_batch(const StsMerge *self, StsMergeBatch *batch) {
  /* Each record can follow a loss, and each stream can end in one. */
  gsize capacity = 2 * self->batch_size + self->n_streams;

  if (!batch->events)
    *batch = (StsMergeBatch){g_new(StsEvent, capacity), g_byte_array_new(), g_new(guint32, capacity)};
  batch->n_events = 0;
  g_byte_array_set_size(batch->stack_records, 0);
}

static inline void fill_batch(StsMerge *self, StsStrings *strings, StsMergeBatch *batch) {
  enum { MAX_STACK_BYTES = 1 << 20, EVENTS_AHEAD = 16 };
  Head *heap = self->heap;

  for (gsize n_read = 0;
       n_read < self->batch_size && self->heap_length > 0 && batch->stack_records->len < MAX_STACK_BYTES;
       n_read++) {
    Stream *stream = heap[0].stream;
    __builtin_prefetch(&batch->events[batch->n_events] + EVENTS_AHEAD, 1);
    read_record(self, stream, strings, batch);
    Head head = sts_ring_buffer_next(&stream->ring) ? (Head){stream->ring.timestamp, stream}
                                                    : heap[--self->heap_length];
    sift_down(heap, self->heap_length, 0, head);
  }
  batch->fraction = fraction_read(self);
  batch->is_last = self->heap_length == 0;
  /* Where a core's events stop short, any thread may have run on it since. */
  for (guint i = 0; batch->is_last && i < self->n_streams && self->end != STS_NO_TIME; i++)
    if (self->streams[i].ring.follows_loss || self->streams[i].ring.data.failed)
      add(batch, &STS_LOSS_EVENT(self->streams[i].place->core, self->end));
}

STS_FLATTEN void sts_merge_read(StsMerge *self, StsStrings *strings, StsMergeBatch *batch) {
  empty_batch(self, batch);
  /* The original can share a cache line with what another thread reads. */
  StsMergeBatch own = *batch;

  fill_batch(self, strings, &own);
  *batch = own;
}

void sts_merge_batch_clear(StsMergeBatch *self) {
  g_clear_pointer(&self->events, g_free);
  g_clear_pointer(&self->stack_records, g_byte_array_unref);
  g_clear_pointer(&self->stack_sizes, g_free);
}

gboolean sts_merge_finish(const StsMerge *self, StsDamage *damage) {
  for (StsDamageKind kind = 0; kind < STS_N_DAMAGES; kind++)
    damage->counts[kind] += self->damage.counts[kind];
  return self->end != STS_NO_TIME;
}
