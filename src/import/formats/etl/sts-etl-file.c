#include "sts-etl-file.h"

#include <glib/gi18n.h>

#include "sts-etl-switches.h"
#include "sts-load-error.h"
#include "sts-xpress.h"

enum {
  BUFFER_HEADER_SIZE = 72,
  MAX_BUFFER_SIZE = 16 << 20, /* ETW's own limit */
  MAX_UNPACKED_RATIO = 256,   /* real traces reach about 10 */

  BUFFER_LOST_EVENTS = 0x2,
  BUFFER_LOST_BUFFERS = 0x4,
  BUFFER_WIDE_CORE = 0x20,
  BUFFER_COMPRESSED = 0x40,

  MODE_CIRCULAR = 0x2,
  MODE_COMPRESSED = 0x4000000,

  FILETIME_UNIT = 100, /* in nanoseconds */
};

typedef struct {
  guint32 buffer_size, build, n_cores, mode, n_buffers, n_lost_events, n_lost_buffers;
  guint64 frequency, ticks;
  guint64 start; /* a FILETIME, for those ticks */
} LogHeader;

struct _StsEtlFiles {
  StsEtlLog *log;
  LogHeader first;
  GArray *kernel_ranges; /* StsRange: what each file's thread events cover */
};

/* One file, as it is being read. */
typedef struct {
  StsEtlLog *log;
  StsSource *source;
  StsBinary block;      /* the unread part of the source's */
  GByteArray *gathered; /* a buffer that lies across blocks */
  GByteArray *unpacked;
  guint64 n_packed_bytes, n_unpacked_bytes;

  LogHeader header;
  guint8 index;
  guint n_buffers;
  guint64 last_ticks;
  StsRange kernel_range;
  StsDamage damage;
  StsIdMap unused;                /* a type → how many records have it */
  guint8 has_lost[STS_MAX_CORES]; /* since the core's last record */
} File;

typedef struct {
  guint32 size, used; /* each with the header; @used after unpacking */
  guint16 core, flags;
} Buffer;

/* The first record of a file is its header, after that of the first buffer. */
gboolean sts_etl_detect(const char *head, gsize length) {
  return length > 80 && (head[74] == 1 || head[74] == 2) && (guint8)head[75] == 0xc0 && head[78] == 0 &&
         head[79] == 0;
}

StsEtlFiles *sts_etl_files_new(StsEtlLog *log) {
  StsEtlFiles *self = g_new0(StsEtlFiles, 1);

  self->log = log;
  self->kernel_ranges = g_array_new(FALSE, FALSE, sizeof(StsRange));
  return self;
}

void sts_etl_files_free(StsEtlFiles *self) {
  g_array_unref(self->kernel_ranges);
  g_free(self);
}

gboolean sts_etl_files_have_kernel_events(const StsEtlFiles *self) {
  return self->kernel_ranges->len > 0;
}

static gboolean read_log_header(StsSource *source, LogHeader *header) {
  enum { CLOCK_SYSTEM_TIME = 2, CLOCK_CYCLES = 3, TIME_ZONE_SIZE = 176 };
  gsize length;
  const guint8 *head = (const guint8 *)sts_source_head(source, &length);
  StsBinary records = sts_binary_from((StsBinary){head, head + length}, BUFFER_HEADER_SIZE);
  StsEtlEvent event;

  if (!sts_etl_event_take(&records, &event) || event.kind != STS_ETL_LOG_HEADER)
    return FALSE;
  StsBinary *fields = &event.payload;
  header->ticks = event.ticks;
  header->buffer_size = sts_binary_number(fields, 4);
  sts_binary_take(fields, 4); /* versions */
  header->build = sts_binary_number(fields, 4);
  header->n_cores = sts_binary_number(fields, 4);
  sts_binary_take(fields, 16); /* the end, the timer's resolution, the largest size */
  header->mode = sts_binary_number(fields, 4);
  header->n_buffers = sts_binary_number(fields, 4);
  sts_binary_take(fields, 8); /* the first buffers, the size of pointers */
  header->n_lost_events = sts_binary_number(fields, 4);
  guint64 megahertz = sts_binary_number(fields, 4);
  sts_binary_take(fields, 2 * event.pointer_size + TIME_ZONE_SIZE + 8); /* names, the time of booting */
  header->frequency = sts_binary_number(fields, 8);
  header->start = sts_binary_number(fields, 8);
  guint clock = sts_binary_number(fields, 4);
  header->n_lost_buffers = sts_binary_number(fields, 4);

  if (clock == CLOCK_SYSTEM_TIME)
    header->frequency = STS_SECOND / FILETIME_UNIT;
  else if (clock == CLOCK_CYCLES)
    header->frequency = megahertz * 1000000;
  return !fields->failed && header->frequency >= 1000 && header->frequency <= 10 * STS_SECOND;
}

/* The sessions of one recording share a clock, unless they were set to different ones. The time of day is
 * then all that relates them. Returns FALSE for a file of another recording. */
static gboolean set_clock(const LogHeader *first, const LogHeader *header, StsEtlFile *file) {
  static const StsTime max_drift = 10 * STS_SECOND;
  StsEtlFile shared = {first->frequency, first->ticks};
  StsEtlFile time_of_day = {STS_SECOND / FILETIME_UNIT, first->start};
  StsTime by_ticks = sts_etl_file_time(&shared, header->ticks);
  StsTime by_day = sts_etl_file_time(&time_of_day, header->start);

  if (by_day == STS_NO_TIME)
    return FALSE;
  if (header->frequency != first->frequency) {
    *file = (StsEtlFile){header->frequency, header->ticks, by_day, header->build};
    return ABS(by_day) < 3600 * STS_SECOND;
  }
  *file = (StsEtlFile){first->frequency, first->ticks, 0, header->build};
  return by_ticks != STS_NO_TIME && ABS(by_ticks - by_day) < max_drift;
}

/* The next @size bytes, or as many as there are; valid until the next call. */
static StsBinary take_bytes(File *self, gsize size) {
  if (sts_binary_left(&self->block) >= size)
    return sts_binary_take(&self->block, size);
  g_byte_array_set_size(self->gathered, 0);
  while (self->gathered->len < size) {
    if (sts_binary_left(&self->block) == 0) {
      gsize length;
      const guint8 *block = (const guint8 *)sts_source_read(self->source, &length);
      if (!block)
        break;
      self->block = (StsBinary){block, block + length};
    }
    StsBinary part =
        sts_binary_take(&self->block, MIN(size - self->gathered->len, sts_binary_left(&self->block)));
    g_byte_array_append(self->gathered, part.at, sts_binary_left(&part));
  }
  return (StsBinary){self->gathered->data, self->gathered->data + self->gathered->len,
                     .failed = self->gathered->len < size};
}

static void keep_record(File *self, const StsEtlEvent *event, guint16 core) {
  StsEtlFile *file = sts_etl_log_file(self->log, self->index);
  gboolean keeps_header = event->kind == STS_ETL_EVENT || event->kind == STS_ETL_MANIFEST;
  StsBinary data = keeps_header ? event->whole : event->payload;
  StsEtlRecord header = {event->kind < STS_ETL_FIRST_TIMED ? 0 : sts_etl_file_time(file, event->ticks),
                         event->tid,
                         event->pid,
                         core,
                         sts_binary_left(&data),
                         event->kind,
                         event->version,
                         event->pointer_size,
                         self->index};

  if (header.time == STS_NO_TIME || event->payload.failed) {
    self->damage.counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
    return;
  }
  if (event->kind == STS_ETL_SWITCH_BATCH)
    self->damage.counts[STS_DAMAGE_UNREADABLE_RECORDS] += !sts_etl_add_switch_batch(self->log, &header, data);
  else
    sts_etl_log_add(self->log, &header, data.at);

  gboolean is_switch = event->kind == STS_ETL_SWITCH || event->kind == STS_ETL_SWITCH_BATCH;
  file->has_switches |= is_switch;
  if (is_switch || (event->kind >= STS_ETL_THREAD_START && event->kind <= STS_ETL_THREAD_AT_END))
    self->kernel_range =
        (StsRange){MIN(self->kernel_range.start, header.time), MAX(self->kernel_range.end, header.time + 1)};
}

/* Puts a loss in front of the records from @first on, which came from one buffer. */
static void mark_loss(File *self, guint first, guint16 core) {
  GPtrArray *records = self->log->records;
  StsEtlRecord loss = {STS_TIME_LIMIT, .core = core, .kind = STS_ETL_LOSS, .file = self->index};

  for (guint i = first; i < records->len; i++)
    loss.time = MIN(loss.time, sts_etl_log_get(self->log, i)->time);
  sts_etl_log_add(self->log, &loss, "");
  g_ptr_array_insert(records, (int)first, g_ptr_array_steal_index(records, records->len - 1));
}

static void count_unused(File *self, guint32 type) {
  StsIdMapSlot *slot = self->unused.n_slots > 0 ? sts_id_map_probe(&self->unused, type) : NULL;

  if (slot && slot->used)
    slot->id++;
  else
    sts_id_map_set(&self->unused, type, 1);
}

static void report_unused(const File *self) {
  for (gsize i = 0; i < self->unused.n_slots; i++) {
    const StsIdMapSlot *slot = &self->unused.slots[i];
    g_autofree char *name = slot->used ? sts_etl_name_unused_type(slot->key) : NULL;
    if (name)
      sts_importer_pass_over(self->log->importer, name, slot->id);
  }
}

/* Returns whether all were whole. */
static gboolean read_records(File *self, StsBinary records, guint16 core) {
  const StsEtlFile *file = sts_etl_log_file(self->log, self->index);
  guint first = self->log->records->len;
  guint64 last_ticks = 0;
  StsEtlEvent event;

  while (sts_etl_event_take(&records, &event)) {
    if (event.kind == STS_ETL_UNKNOWN) {
      self->damage.counts[STS_DAMAGE_UNKNOWN_RECORDS]++;
      continue;
    }
    last_ticks = MAX(last_ticks, event.ticks);
    if (event.kind > STS_ETL_LOG_HEADER)
      keep_record(self, &event, core);
    else if (event.kind == STS_ETL_UNUSED && event.unused_type != 0)
      count_unused(self, event.unused_type);
  }
  if (sts_etl_file_time(file, last_ticks) != STS_NO_TIME)
    self->last_ticks = MAX(self->last_ticks, last_ticks);
  if (self->has_lost[core] && self->log->records->len > first) {
    mark_loss(self, first, core);
    self->has_lost[core] = FALSE;
  }
  /* What a buffer does not need is filled with ones. */
  return sts_binary_left(&records) == 0 || sts_binary_number(&records, 4) == G_MAXUINT32;
}

static void read_buffer(File *self, const Buffer *buffer, StsBinary contents) {
  gsize size = buffer->used - BUFFER_HEADER_SIZE;
  gboolean is_cut_off = contents.failed;

  if (buffer->flags & BUFFER_COMPRESSED) {
    guint8 *unpacked = g_byte_array_set_size(self->unpacked, size + 1)->data;
    contents = (StsBinary){unpacked, unpacked + sts_xpress_unpack(contents, unpacked, size)};
  }
  if (buffer->flags & (BUFFER_LOST_EVENTS | BUFFER_LOST_BUFFERS)) {
    self->has_lost[buffer->core] = TRUE;
    self->damage.counts[STS_DAMAGE_UNCOUNTED_LOSSES] +=
        self->header.n_lost_events == 0 && self->header.n_lost_buffers == 0;
  }
  StsBinary records = sts_binary_take(&contents, size);
  if (!read_records(self, records, buffer->core) || records.failed) {
    self->has_lost[buffer->core] = TRUE;
    self->damage.counts[STS_DAMAGE_UNREADABLE_BUFFERS] += !is_cut_off;
  }
}

static gboolean read_buffer_header(const File *self, StsBinary bytes, Buffer *buffer) {
  buffer->size = sts_binary_load(bytes.at, 4, FALSE);
  buffer->used = sts_binary_load(bytes.at + 48, 4, FALSE);
  buffer->flags = sts_binary_load(bytes.at + 52, 2, FALSE);
  buffer->core = sts_binary_load(bytes.at + 40, buffer->flags & BUFFER_WIDE_CORE ? 2 : 1, FALSE);

  return buffer->size >= BUFFER_HEADER_SIZE && buffer->size <= MAX_BUFFER_SIZE &&
         buffer->used >= BUFFER_HEADER_SIZE && buffer->core < STS_MAX_CORES &&
         buffer->used <= (buffer->flags & BUFFER_COMPRESSED ? MAX_BUFFER_SIZE : buffer->size);
}

/* Only where all buffers have one size can the next be found. A file can have room to spare at its end, which
 * is no damage. */
static gboolean skip_buffer(File *self, const Buffer *buffer) {
  guint32 size = self->header.buffer_size;
  gboolean is_spare = buffer->size == 0 && buffer->used == 0 && self->n_buffers >= self->header.n_buffers;
  gboolean can_skip =
      !(self->header.mode & MODE_COMPRESSED) && size > BUFFER_HEADER_SIZE && size <= MAX_BUFFER_SIZE;

  if (!is_spare) {
    self->damage.counts[can_skip ? STS_DAMAGE_UNREADABLE_BUFFERS : STS_DAMAGE_UNREADABLE_ENDS]++;
    self->n_buffers++;
  }
  return can_skip && !take_bytes(self, size - BUFFER_HEADER_SIZE).failed;
}

/* Returns whether more may follow. */
static gboolean read_next_buffer(File *self) {
  StsBinary bytes = take_bytes(self, BUFFER_HEADER_SIZE);
  Buffer buffer;

  if (bytes.failed) {
    gboolean lacks_buffers = self->n_buffers < self->header.n_buffers && !(self->header.mode & MODE_CIRCULAR);
    self->damage.counts[STS_DAMAGE_CUT_OFF_FILES] += sts_binary_left(&bytes) > 0 || lacks_buffers;
    return FALSE;
  }
  if (!read_buffer_header(self, bytes, &buffer))
    return skip_buffer(self, &buffer);

  StsBinary contents = take_bytes(self, buffer.size - BUFFER_HEADER_SIZE);
  self->n_packed_bytes += BUFFER_HEADER_SIZE + sts_binary_left(&contents);
  self->n_unpacked_bytes += buffer.used;
  if (self->n_unpacked_bytes > MAX_BUFFER_SIZE + MAX_UNPACKED_RATIO * self->n_packed_bytes) {
    self->damage.counts[STS_DAMAGE_UNREADABLE_ENDS]++;
    return FALSE;
  }
  self->n_buffers++;
  read_buffer(self, &buffer, contents);
  self->damage.counts[STS_DAMAGE_CUT_OFF_FILES] += contents.failed;
  return !contents.failed;
}

/* Each core's oldest buffers were overwritten at another time. */
static void mark_overwritten(File *self, guint first) {
  guint end = self->log->records->len;
  g_autofree StsEtlRecord **losses = g_new0(StsEtlRecord *, STS_MAX_CORES);

  for (guint i = first; i < end; i++) {
    const StsEtlRecord *record = sts_etl_log_get(self->log, i);
    StsEtlRecord loss = {record->time - 1, .core = record->core, .kind = STS_ETL_LOSS, .file = self->index};

    if (record->kind != STS_ETL_SWITCH && record->kind != STS_ETL_BATCHED_SWITCH)
      continue;
    if (!losses[loss.core])
      losses[loss.core] = sts_etl_log_add(self->log, &loss, "");
    losses[loss.core]->time = MIN(losses[loss.core]->time, loss.time);
  }
  self->damage.counts[STS_DAMAGE_OVERWRITTEN_BUFFERS] += self->header.n_buffers - self->n_buffers;
}

static gboolean repeats_kernel_events(const StsEtlFiles *self, StsRange range) {
  for (guint i = 0; i < self->kernel_ranges->len; i++)
    if (sts_range_overlap(g_array_index(self->kernel_ranges, StsRange, i), range) > 0)
      return TRUE;
  return FALSE;
}

static void accept_file(StsEtlFiles *self, File *file) {
  StsEtlLog *log = self->log;
  StsTime end = sts_etl_file_time(sts_etl_log_file(log, file->index), file->last_ticks);

  if (sts_range_length(file->kernel_range) > 0)
    g_array_append_val(self->kernel_ranges, file->kernel_range);
  log->range.end = MAX(log->range.end, end);
  report_unused(file);
  file->damage.counts[STS_DAMAGE_LOST_EVENTS] = file->header.n_lost_events;
  file->damage.counts[STS_DAMAGE_LOST_BUFFERS] = file->header.n_lost_buffers;
  /* The loader tells of a source that failed. */
  if (sts_source_get_failure(file->source))
    file->damage.counts[STS_DAMAGE_CUT_OFF_FILES] = 0;
  for (StsDamageKind kind = 0; kind < STS_N_DAMAGES; kind++)
    log->damage->counts[kind] += file->damage.counts[kind];
  if (file->header.n_cores <= STS_MAX_CORES)
    sts_capture_ensure_cores(log->capture, file->header.n_cores);
}

static void read_file(StsEtlFiles *self, File *file) {
  StsEtlLog *log = self->log;
  guint n_records = log->records->len, n_notes = log->notes->len;

  while (read_next_buffer(file)) {
  }
  if (file->header.mode & MODE_CIRCULAR && file->n_buffers < file->header.n_buffers)
    mark_overwritten(file, n_records);
  if (repeats_kernel_events(self, file->kernel_range)) {
    g_ptr_array_set_size(log->records, (int)n_records);
    g_ptr_array_set_size(log->notes, (int)n_notes);
    g_array_set_size(log->files, file->index);
    log->damage->counts[STS_DAMAGE_FOREIGN_FILES]++;
  } else {
    accept_file(self, file);
  }
}

gboolean sts_etl_files_read(StsEtlFiles *self, StsSource *source, GError **error) {
  StsEtlLog *log = self->log;
  LogHeader header;
  StsEtlFile clock;

  if (!read_log_header(source, &header)) {
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                _("The header of the ETL file is cut off or damaged, so its times cannot be read"));
    return FALSE;
  }
  if (log->files->len == 0)
    self->first = header;
  if (log->files->len == STS_ETL_MAX_FILES || !set_clock(&self->first, &header, &clock)) {
    log->damage->counts[STS_DAMAGE_FOREIGN_FILES]++;
    return TRUE;
  }

  g_autoptr(GByteArray) gathered = g_byte_array_sized_new(BUFFER_HEADER_SIZE);
  g_autoptr(GByteArray) unpacked = g_byte_array_new();
  File file = {log,
               source,
               .gathered = gathered,
               .unpacked = unpacked,
               .header = header,
               .index = log->files->len,
               .last_ticks = header.ticks,
               .kernel_range = {STS_TIME_LIMIT, -STS_TIME_LIMIT + 1}};
  g_array_append_val(log->files, clock);
  read_file(self, &file);
  sts_id_map_clear(&file.unused);
  return TRUE;
}
