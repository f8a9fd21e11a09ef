#include "sts-trace-dat-file.h"

#include <glib/gi18n.h>

#include "sts-load-error.h"

/* In version 7, also the ids of the sections that they point to. */
enum {
  OPTION_DONE = 0,
  OPTION_DATE = 1,
  OPTION_BUFFER = 3,
  OPTION_TRACE_CLOCK = 4,
  OPTION_UNAME = 5,
  OPTION_OFFSET = 7,
  OPTION_CPU_COUNT = 8,
  OPTION_PROCESS_MAPS = 10,
  OPTION_TSC_TO_NSEC = 14,
  OPTION_FIRST_PART = 16, /* one for each StsTracingPart */
  OPTION_BUFFER_TEXT = 22,
};

enum { SECTION_IS_PACKED = 1, MAX_SECTION_SIZE = 1 << 28, MIN_PAGE_SIZE = 64, MAX_PAGE_SIZE = 1 << 24 };

/* Of buffers, and of sections of options. Each can point at the same bytes, and have them read again. */
enum { MAX_LISTS = 256 };

typedef struct {
  StsTraceDatFile *file;
  StsTracingData *tracing_data;
  StsBinary whole;
  gboolean has_sections, has_clock_option;
  guint32 page_size;
  guint n_buffers;
  guint64 unclaimed; /* bytes that no stream has taken; streams that overlap would multiply the work */
  guint64 parts[STS_N_TRACING_PARTS];
  GArray *instance_offsets; /* version 6 */
} Parser;

void sts_trace_dat_file_clear(StsTraceDatFile *self) {
  g_clear_pointer(&self->streams, g_array_unref);
  g_clear_pointer(&self->unpacker, sts_unpacker_free);
  g_clear_pointer(&self->symbols_unpacker, sts_unpacker_free);
  g_clear_pointer(&self->latency_text, g_byte_array_unref);
  g_free(self->clock);
  g_free(self->other_clock);
  g_clear_error(&self->fault);
}

static char *copy_text(StsText text) {
  return g_utf8_make_valid(text.at, (gssize)MIN(sts_text_length(text), 64));
}

/* Keeps the first. */
static void note_fault(Parser *self, const char *part) {
  if (!self->file->fault)
    sts_tracing_data_fail_in(part, &self->file->fault);
}

static void note_clock(StsTraceDatFile *file, StsText name) {
  if (!file->clock)
    file->clock = copy_text(name);
  else if (!file->other_clock && !sts_text_is(name, file->clock))
    file->other_clock = copy_text(name);
}

/* Reads an offset and a size. Returns whether the stream holds anything. */
static gboolean add_stream(Parser *self, StsBinary *table, guint64 core, guint32 page_size,
                           gboolean is_packed) {
  StsBinary rest = sts_binary_from(self->whole, sts_binary_number(table, 8));
  guint64 size = sts_binary_number(table, 8);

  if (size == 0)
    return FALSE;
  /* The size leaves out the count of chunks. */
  if (is_packed)
    sts_binary_number(&rest, 4);
  StsTraceDatStream stream = {sts_binary_take(&rest, size), is_packed, page_size, self->file->n_instances,
                              core};
  if (core >= STS_MAX_CORES || page_size < MIN_PAGE_SIZE || page_size > MAX_PAGE_SIZE ||
      sts_binary_left(&stream.data) > self->unclaimed || self->file->streams->len > G_MAXUINT16) {
    table->failed = TRUE;
    return FALSE;
  }
  if (stream.data.failed)
    note_fault(self, _("events"));
  self->unclaimed -= sts_binary_left(&stream.data);
  g_array_append_val(self->file->streams, stream);
  return TRUE;
}

static void add_latency_text(Parser *self, const guint8 *text, gsize length) {
  StsTraceDatFile *file = self->file;

  if (!file->latency_text)
    file->latency_text = g_byte_array_new();
  if (length > MAX_SECTION_SIZE - file->latency_text->len)
    note_fault(self, _("events"));
  else
    g_byte_array_append(file->latency_text, text, length);
}

/* What follows the header of the section at @offset. It has failed unless the section is an @id. */
static StsBinary find_section(Parser *self, guint64 offset, guint id, gboolean *is_packed) {
  StsBinary rest = sts_binary_from(self->whole, offset);

  rest.failed |= sts_binary_number(&rest, 2) != id;
  *is_packed = (sts_binary_number(&rest, 2) & SECTION_IS_PACKED) != 0;
  rest.failed |= *is_packed && !self->file->unpacker;
  sts_binary_number(&rest, 4); /* its description */
  return sts_binary_counted(&rest, 8);
}

static StsBinary unpack_section(StsUnpacker *unpacker, StsBinary section, GByteArray *buffer) {
  if (!sts_unpacker_read(unpacker, &section, MAX_SECTION_SIZE, buffer))
    return (StsBinary){section.end, section.end, .failed = TRUE};
  return (StsBinary){buffer->data, buffer->data + buffer->len, section.big_endian};
}

/* The result can lie in @buffer. */
static StsBinary read_section(Parser *self, guint64 offset, guint id, GByteArray *buffer) {
  gboolean is_packed;
  StsBinary section = find_section(self, offset, id, &is_packed);

  return !is_packed || section.failed ? section : unpack_section(self->file->unpacker, section, buffer);
}

static void read_buffer_option(Parser *self, StsBinary option) {
  gboolean is_packed, has_events = FALSE;

  find_section(self, sts_binary_number(&option, 8), OPTION_BUFFER, &is_packed);
  option.failed |= is_packed && !self->file->unpacker;
  sts_binary_string(&option); /* the instance's name */
  StsText clock = sts_binary_string(&option);
  guint32 page_size = sts_binary_number(&option, 4);
  for (guint32 left = sts_binary_number(&option, 4); left > 0 && !option.failed; left--)
    has_events |= add_stream(self, &option, sts_binary_number(&option, 4), page_size, is_packed);
  if (option.failed)
    note_fault(self, _("list of buffers"));
  if (has_events)
    note_clock(self->file, clock);
  self->file->n_instances += has_events;
}

static void read_text_option(Parser *self, StsBinary option) {
  g_autoptr(GByteArray) chunk = g_byte_array_new();
  gboolean is_packed;
  StsBinary section = find_section(self, sts_binary_number(&option, 8), OPTION_BUFFER_TEXT, &is_packed);

  if (!is_packed && !section.failed)
    add_latency_text(self, section.at, sts_binary_left(&section));
  for (guint32 left = is_packed ? sts_binary_number(&section, 4) : 0; left > 0 && !self->file->fault;
       left--) {
    if (section.failed || !sts_unpacker_read(self->file->unpacker, &section, MAX_SECTION_SIZE, chunk))
      note_fault(self, _("events"));
    else
      add_latency_text(self, chunk->data, chunk->len);
  }
  if (section.failed)
    note_fault(self, _("events"));
}

static void read_option(Parser *self, guint id, StsBinary option) {
  StsTraceDatFile *file = self->file;

  if ((id == OPTION_BUFFER || id == OPTION_BUFFER_TEXT) && ++self->n_buffers > MAX_LISTS) {
    note_fault(self, _("list of buffers"));
  } else if (id == OPTION_DATE || id == OPTION_OFFSET) {
    g_autofree char *number = copy_text(sts_binary_text(option));
    file->time_offset += g_ascii_strtoull(number, NULL, 0) * (id == OPTION_DATE ? STS_MICROSECOND : 1);
  } else if (id == OPTION_UNAME) {
    StsText uname = sts_binary_text(option);
    const char *blank = sts_text_find_last(uname, ' ');
    g_autofree char *machine = copy_text((StsText){blank ? blank + 1 : uname.end, uname.end});
    sts_tracing_data_set_machine(self->tracing_data, machine);
  } else if (id == OPTION_PROCESS_MAPS) {
    sts_tracing_data_add_maps(self->tracing_data, sts_binary_text(option));
  } else if (id == OPTION_TSC_TO_NSEC) {
    file->tick_factor = sts_binary_number(&option, 4);
    guint32 shift = sts_binary_number(&option, 4);
    file->tick_shift = MIN(shift, 32);
  } else if (!self->has_sections) {
    self->has_clock_option |= id == OPTION_TRACE_CLOCK;
    if (id == OPTION_BUFFER)
      g_array_append_vals(self->instance_offsets, &(guint64){sts_binary_number(&option, 8)}, 1);
  } else if (id == OPTION_CPU_COUNT) {
    file->n_cores = sts_binary_number(&option, 4);
  } else if (id == OPTION_BUFFER) {
    read_buffer_option(self, option);
  } else if (id == OPTION_BUFFER_TEXT) {
    read_text_option(self, option);
  } else if (id >= OPTION_FIRST_PART && id < OPTION_FIRST_PART + STS_N_TRACING_PARTS) {
    self->parts[id - OPTION_FIRST_PART] = sts_binary_number(&option, 8);
  }
}

/* Up to and with the id of the last. */
static void read_options(Parser *self, StsBinary *options) {
  for (guint id; (id = sts_binary_number(options, 2)) != OPTION_DONE;) {
    StsBinary option = sts_binary_counted(options, 4);
    if (!option.failed)
      read_option(self, id, option);
  }
}

static void read_option_sections(Parser *self, guint64 offset) {
  g_autoptr(GByteArray) buffer = g_byte_array_new();
  g_auto(StsIdMap) visited = {0};

  /* A recorder that was killed has not filled in the first offset. */
  do {
    StsBinary options = read_section(self, offset, OPTION_DONE, buffer);
    options.failed |=
        offset == 0 || visited.n_used > MAX_LISTS || sts_id_map_get(&visited, offset) != STS_NO_ID;
    sts_id_map_set(&visited, offset, 0);
    read_options(self, &options);
    StsBinary last = sts_binary_counted(&options, 4);
    offset = sts_binary_number(&last, 8);
    if (last.failed)
      note_fault(self, _("index, which trace-cmd writes last"));
  } while (offset != 0);
}

/* They are megabytes, which only a capture with stacks needs. */
static gboolean put_off_symbols(Parser *self, StsText algorithm) {
  gboolean is_packed;
  StsBinary section = find_section(self, self->parts[STS_TRACING_KALLSYMS],
                                   OPTION_FIRST_PART + STS_TRACING_KALLSYMS, &is_packed);

  if (!is_packed || section.failed)
    return FALSE;
  self->file->packed_symbols = section;
  self->file->symbols_unpacker = sts_unpacker_new(algorithm);
  return TRUE;
}

void sts_trace_dat_file_read_symbols(StsTraceDatFile *self, StsTracingData *tracing_data) {
  if (!self->symbols_unpacker)
    return;
  g_autoptr(GByteArray) buffer = g_byte_array_new();
  StsBinary section = unpack_section(self->symbols_unpacker, self->packed_symbols, buffer);

  sts_tracing_data_read_part(tracing_data, STS_TRACING_KALLSYMS, &section, self->fault ? NULL : &self->fault);
  g_clear_pointer(&self->symbols_unpacker, sts_unpacker_free);
}

static gboolean read_version_7(Parser *self, StsBinary rest, GError **error) {
  g_autoptr(GByteArray) buffer = g_byte_array_new();
  StsText algorithm = sts_binary_string(&rest);

  sts_binary_string(&rest); /* its version */
  guint64 first_options = sts_binary_number(&rest, 8);
  if (rest.failed)
    return sts_tracing_data_fail_in(_("header"), error);
  self->file->unpacker = sts_unpacker_new(algorithm);
  if (!self->file->unpacker && !sts_text_is(algorithm, "none")) {
    g_autofree char *name = copy_text(algorithm);
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
                _("The file is compressed with “%s”; rewrite it with “trace-cmd convert --compression zstd”"),
                name);
    return FALSE;
  }
  read_option_sections(self, first_options);

  for (StsTracingPart part = 0; part < STS_N_TRACING_PARTS; part++) {
    if (self->parts[part] == 0 || (part == STS_TRACING_KALLSYMS && put_off_symbols(self, algorithm)))
      continue;
    StsBinary section = read_section(self, self->parts[part], OPTION_FIRST_PART + part, buffer);
    gboolean is_needed = part <= STS_TRACING_EVENT_FORMATS;
    GError **fault = is_needed ? error : self->file->fault ? NULL : &self->file->fault;
    if (!sts_tracing_data_read_part(self->tracing_data, part, &section, fault) && is_needed)
      return FALSE;
  }
  return TRUE;
}

static gboolean scan_label(StsBinary *rest, const char *label) {
  StsBinary after = *rest;

  if (!sts_text_is(sts_binary_string(&after), label))
    return FALSE;
  *rest = after;
  return TRUE;
}

/* Each core's offset and size, then "local [global] counter" if an option announced it. */
static void read_flyrecord(Parser *self, StsBinary table) {
  gboolean has_events = FALSE;

  table.failed |= !scan_label(&table, "flyrecord");
  for (guint core = 0; core < self->file->n_cores && !table.failed; core++)
    has_events |= add_stream(self, &table, core, self->page_size, FALSE);
  if (table.failed)
    note_fault(self, _("list of buffers"));
  StsText clocks = sts_binary_text(sts_binary_counted(&table, 8));
  if (has_events && self->has_clock_option && sts_scan_past(&clocks, "["))
    note_clock(self->file, sts_scan_until(&clocks, ']'));
  self->file->n_instances += has_events;
}

static gboolean read_version_6(Parser *self, StsBinary rest, GError **error) {
  for (StsTracingPart part = 0; part < STS_N_TRACING_PARTS; part++)
    if (!sts_tracing_data_read_part(self->tracing_data, part, &rest, error))
      return FALSE;
  self->file->n_cores = sts_binary_number(&rest, 4);
  if (scan_label(&rest, "options  "))
    read_options(self, &rest);
  if (scan_label(&rest, "latency  "))
    add_latency_text(self, rest.at, sts_binary_left(&rest));
  else
    read_flyrecord(self, rest);
  for (guint i = 0; i < self->instance_offsets->len; i++)
    read_flyrecord(self, sts_binary_from(self->whole, g_array_index(self->instance_offsets, guint64, i)));
  return TRUE;
}

gboolean sts_trace_dat_file_parse(StsTraceDatFile *self, GBytes *bytes, StsTracingData *tracing_data,
                                  GError **error) {
  g_autoptr(GArray) instance_offsets = g_array_new(FALSE, FALSE, sizeof(guint64));
  StsBinary rest = sts_binary_of(bytes, FALSE);
  StsTracingStart start;

  self->streams = g_array_new(FALSE, FALSE, sizeof(StsTraceDatStream));
  if (!sts_tracing_data_read_start(tracing_data, &rest, &start, error))
    return FALSE;
  Parser parser = {.file = self,
                   .tracing_data = tracing_data,
                   .whole = sts_binary_of(bytes, rest.big_endian),
                   .has_sections = sts_text_is(start.version, "7"),
                   .page_size = start.page_size,
                   .unclaimed = g_bytes_get_size(bytes),
                   .instance_offsets = instance_offsets};
  if (!parser.has_sections && !sts_text_is(start.version, "6")) {
    g_autofree char *version = copy_text(start.version);
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
                _("This trace.dat is of version %s; rewrite it with “trace-cmd convert --file-version 7”"),
                version);
    return FALSE;
  }
  if (!(parser.has_sections ? read_version_7 : read_version_6)(&parser, rest, error))
    return FALSE;
  if (self->n_cores > STS_MAX_CORES) {
    self->n_cores = 0;
    note_fault(&parser, _("count of cores"));
  }
  return TRUE;
}
