/* trace-cmd's binary format: merges the ring buffers of every core and instance by time. */
#include <glib/gi18n.h>

#include "../sts-format.h"
#include "../sts-load-error.h"
#include "../text/sts-ftrace-reader.h"
#include "sts-ring-buffer.h"
#include "sts-trace-dat-file.h"

enum { RECORDS_PER_REPORT = 1 << 14, MAX_CHUNK_MEMORY = 1 << 30 };

typedef struct {
  StsRingBuffer ring;
  const StsTraceDatStream *place;
} Stream;

/* A core's last event, and the instances that have told of it. */
typedef struct {
  StsEvent event;
  guint64 instances;
} Latest;

typedef struct {
  StsImporter *importer;
  StsDamage *damage;
  StsTracingData *tracing_data;
  const StsTraceDatFile *file;
  Stream *streams;
  guint n_streams;
  Latest *latest; /* by core; NULL if there is one instance */
  StsTime end;    /* STS_NO_TIME until there is an event */
} Reader;

static gboolean is_trace_dat(const char *head, gsize length) {
  return sts_head_starts_with(head, length, STS_TRACING_MAGIC);
}

static inline guint64 to_nanoseconds(const StsTraceDatFile *file, guint64 ticks) {
  if (file->tick_factor != 0)
    ticks = ((ticks & G_MAXUINT32) * file->tick_factor >> file->tick_shift) +
            ((ticks >> 32) * file->tick_factor << (32 - file->tick_shift));
  return ticks + file->time_offset;
}

static gboolean is_same_event(const StsEvent *a, const StsEvent *b) {
  if (a->type != b->type || a->tid != b->tid)
    return FALSE;
  switch (a->type) {
  case STS_EVENT_WAKING:
  case STS_EVENT_WAKEUP:
  case STS_EVENT_FORK:
    return a->task.tid == b->task.tid;
  case STS_EVENT_CALL_ENTER:
  case STS_EVENT_CALL_EXIT:
    return a->call.call == b->call.call && a->call.number == b->call.number;
  case STS_EVENT_DISK_QUEUE:
  case STS_EVENT_DISK_ISSUE:
  case STS_EVENT_DISK_COMPLETE:
    return a->disk.sector == b->disk.sector;
  case STS_EVENT_GPU_QUEUE:
  case STS_EVENT_GPU_RUN:
  case STS_EVENT_GPU_DONE:
    return a->gpu.context == b->gpu.context && a->gpu.sequence == b->gpu.sequence;
  default:
    return TRUE;
  }
}

/* The kernel writes an event to each instance that asks for it, one straight after the other. */
static gboolean is_copy(Reader *self, const StsEvent *event, guint instance) {
  Latest *latest = &self->latest[event->core];
  guint64 bit = G_GUINT64_CONSTANT(1) << instance % 64;

  /* A marker is written to one instance. The others can come between two copies, and do no harm twice. */
  if (event->type == STS_EVENT_MARKER || event->type == STS_EVENT_OTHER ||
      event->type == STS_EVENT_INTERRUPT_ENTER || event->type == STS_EVENT_INTERRUPT_EXIT)
    return FALSE;
  if (!(latest->instances & bit) && is_same_event(&latest->event, event)) {
    latest->instances |= bit;
    return TRUE;
  }
  *latest = (Latest){*event, bit};
  return FALSE;
}

static void read_record(Reader *self, Stream *stream) {
  StsRingBuffer *ring = &stream->ring;
  guint64 time = to_nanoseconds(self->file, ring->timestamp);
  StsEvent event = STS_EVENT_INIT;

  if (G_UNLIKELY(time >= STS_TIME_LIMIT)) {
    self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
    ring->follows_loss = TRUE;
    return;
  }
  event.time = (StsTime)time;
  event.core = stream->place->core;
  StsRecordKind kind =
      sts_tracing_data_decode(self->tracing_data, ring->record.at, sts_binary_left(&ring->record), &event);
  if (kind == STS_RECORD_STACK && !ring->follows_loss)
    sts_importer_attach_stack(self->importer, event.core, event.tid, event.stack);
  if (kind != STS_RECORD_EVENT)
    return;

  if (G_UNLIKELY(ring->follows_loss))
    sts_ftrace_push_loss(self->importer, event.core, event.time);
  ring->follows_loss = FALSE;
  if (!self->latest || !is_copy(self, &event, stream->place->instance))
    sts_importer_push(self->importer, &event);
  self->end = MAX(self->end, event.time);
}

static inline gboolean comes_first(const Stream *a, const Stream *b) {
  return a->ring.timestamp != b->ring.timestamp ? a->ring.timestamp < b->ring.timestamp : a < b;
}

static inline void sift_down(Stream **heap, guint length, guint index) {
  for (guint child; (child = 2 * index + 1) < length; index = child) {
    child += child + 1 < length && comes_first(heap[child + 1], heap[child]);
    if (!comes_first(heap[child], heap[index]))
      return;
    Stream *parent = heap[index];
    heap[index] = heap[child];
    heap[child] = parent;
  }
}

static double fraction_read(const Reader *self) {
  gsize left = 0, total = 1;

  for (guint i = 0; i < self->n_streams; i++) {
    left += sts_binary_left(&self->streams[i].ring.data);
    total += sts_binary_left(&self->streams[i].place->data);
  }
  return 1 - (double)left / (double)total;
}

static gboolean merge_streams(Reader *self, StsSource *source, GError **error) {
  g_autofree Stream **heap = g_new(Stream *, self->n_streams);
  guint length = 0;

  for (guint i = 0; i < self->n_streams; i++)
    if (sts_ring_buffer_next(&self->streams[i].ring))
      heap[length++] = &self->streams[i];
  for (guint i = length / 2; i-- > 0;)
    sift_down(heap, length, i);
  for (guint64 n_read = 0; length > 0; n_read++) {
    if (n_read % RECORDS_PER_REPORT == 0 && !sts_source_report_progress(source, fraction_read(self), error))
      return FALSE;
    read_record(self, heap[0]);
    if (!sts_ring_buffer_next(&heap[0]->ring))
      heap[0] = heap[--length];
    sift_down(heap, length, 0);
  }
  /* Where a core's events stop short, any thread may have run on it since. */
  for (guint i = 0; i < self->n_streams && self->end != STS_NO_TIME; i++)
    if (self->streams[i].ring.follows_loss || self->streams[i].ring.data.failed)
      sts_ftrace_push_loss(self->importer, self->streams[i].place->core, self->end);
  return TRUE;
}

static gboolean read_streams(Reader *self, StsSource *source, GError **error) {
  const StsTraceDatFile *file = self->file;
  g_autofree Stream *streams = self->streams = g_new0(Stream, file->streams->len);
  g_autofree Latest *latest = self->latest = file->n_instances > 1 ? g_new0(Latest, STS_MAX_CORES) : NULL;

  self->n_streams = file->streams->len;
  for (guint i = 0; i < self->n_streams; i++) {
    const StsTraceDatStream *place = &g_array_index(file->streams, StsTraceDatStream, i);
    streams[i] = (Stream){{.data = place->data,
                           .unpacker = place->is_packed ? file->unpacker : NULL,
                           .page_size = place->page_size,
                           .word_size = sts_tracing_data_get_word_size(self->tracing_data),
                           .max_chunk_size = MAX_CHUNK_MEMORY / self->n_streams,
                           .damage = self->damage},
                          place};
  }
  gboolean finished = merge_streams(self, source, error);
  for (guint i = 0; i < self->n_streams; i++)
    sts_ring_buffer_clear(&streams[i].ring);
  return finished;
}

static gboolean counts_ticks(const char *clock) {
  static const char *const clocks[] = {"counter", "uptime", "x86-tsc", "ppc-tb", NULL};

  return clock && g_strv_contains(clocks, clock);
}

static gboolean read_trace_dat(StsSource *source, StsImporter *importer, GError **error) {
  StsCapture *capture = sts_importer_get_capture(importer);
  StsDamage *damage = sts_importer_get_damage(importer);
  g_autoptr(GBytes) bytes = sts_source_read_whole(source);
  g_autoptr(StsTracingData) tracing_data = sts_tracing_data_new(capture, damage);
  g_autoptr(StsSymbols) symbols = sts_symbols_new(
      capture, &(StsSymbolOptions){sts_source_get_symbol_dirs(source), sts_source_get_modified_time(source),
                                   sts_source_get_cancellable(source)});
  g_auto(StsTraceDatFile) file = {0};
  Reader self = {importer, damage, tracing_data, &file, .end = STS_NO_TIME};

  sts_tracing_data_set_symbols(tracing_data, symbols);
  if (!sts_trace_dat_file_parse(&file, bytes, tracing_data, error))
    return FALSE;
  if (file.tick_factor == 0 && (counts_ticks(file.clock) || counts_ticks(file.other_clock)))
    return sts_ftrace_refuse_ticks(error);
  if (!read_streams(&self, source, error))
    return FALSE;
  if (self.end == STS_NO_TIME && file.latency_text && file.latency_text->len > 0) {
    const char *text = (const char *)file.latency_text->data;
    if (!sts_ftrace_read_text((StsText){text, text + file.latency_text->len}, importer, error))
      return FALSE;
  } else if (self.end == STS_NO_TIME && file.fault) {
    g_propagate_error(error, g_steal_pointer(&file.fault));
    return FALSE;
  } else if (self.end == STS_NO_TIME &&
             damage->counts[STS_DAMAGE_UNREADABLE_RECORDS] + damage->counts[STS_DAMAGE_UNKNOWN_RECORDS] > 0) {
    return sts_tracing_data_fail_in(_("events"), error);
  }

  if (file.fault)
    sts_importer_warn(importer, _("%s. Only what is whole is shown."), file.fault->message);
  if (file.other_clock)
    sts_importer_warn(importer,
                      _("The instances use different clocks, %s and %s, so their events may be out of step. "
                        "Give each the same -C."),
                      file.clock, file.other_clock);
  sts_symbols_finish(symbols);
  sts_capture_ensure_cores(capture, file.n_cores);
  capture->format = "trace-dat";
  return TRUE;
}

const StsFormat sts_trace_dat_format = {is_trace_dat, read_trace_dat};
