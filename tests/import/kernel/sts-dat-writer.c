#include "sts-dat-writer.h"

#include <gio/gio.h>
#include <zstd.h>

enum { PAGE_SIZE = 512, PAGES_PER_CHUNK = 2, DELTA_BITS = 27, N_PARTS = 6, FIRST_PART_ID = 16 };

static const char kallsyms[] =
    "c0001000 T schedule\nc0003000 t ext4_sync_file\t[ext4]\nc0002000 T futex_wait\n"
    "c0002010 t $a\n";
static const char thread_names[] = "10 Main\n11 Worker 1\n12 Saved name\n";

typedef struct {
  GString *pages, *entries;
  guint64 page_time, last_time, n_lost;
  gboolean follows_loss;
} Ring;

struct _StsDatWriter {
  StsDatFlavor flavor;
  GPtrArray *names, *formats;
  GString *options;
  const char *clocks[STS_DAT_N_INSTANCES], *latency_text;
  Ring rings[STS_DAT_N_INSTANCES][STS_DAT_N_CORES], *ring;
  gint32 tid;
  guint flags;
};

static void patch(const StsDatWriter *self, GString *out, gsize at, guint64 value, guint size) {
  for (guint i = 0; i < size; i++)
    out->str[at + i] = (char)(value >> 8 * (self->flavor.big_endian ? size - 1 - i : i));
}

/* Returns where it was put. */
static gsize put(const StsDatWriter *self, GString *out, guint64 value, guint size) {
  g_string_set_size(out, out->len + size);
  patch(self, out, out->len - size, value, size);
  return out->len - size;
}

static void put_string(GString *out, const char *text) {
  g_string_append_len(out, text, (gssize)strlen(text) + 1);
}

static void put_all(GString *out, const GString *bytes) {
  g_string_append_len(out, bytes->str, (gssize)bytes->len);
}

static void put_counted(const StsDatWriter *self, GString *out, const char *text, guint count_size) {
  put(self, out, strlen(text), count_size);
  g_string_append(out, text);
}

static void pad(GString *out, gsize multiple) {
  while (out->len % multiple != 0)
    g_string_append_c(out, '\0');
}

StsDatWriter *sts_dat_writer_new(const StsDatFlavor *flavor) {
  StsDatWriter *self = g_new0(StsDatWriter, 1);

  self->flavor = *flavor;
  self->names = g_ptr_array_new();
  self->formats = g_ptr_array_new_with_free_func(g_free);
  self->options = g_string_new(NULL);
  for (guint i = 0; i < STS_DAT_N_INSTANCES; i++) {
    self->clocks[i] = "mono";
    for (guint core = 0; core < STS_DAT_N_CORES; core++)
      self->rings[i][core] = (Ring){g_string_new(NULL), g_string_new(NULL)};
  }
  sts_dat_writer_select(self, 0, 0, 10, 0);
  return self;
}

void sts_dat_writer_free(StsDatWriter *self) {
  for (guint i = 0; i < STS_DAT_N_INSTANCES; i++) {
    for (guint core = 0; core < STS_DAT_N_CORES; core++) {
      g_string_free(self->rings[i][core].pages, TRUE);
      g_string_free(self->rings[i][core].entries, TRUE);
    }
  }
  g_ptr_array_unref(self->names);
  g_ptr_array_unref(self->formats);
  g_string_free(self->options, TRUE);
  g_free(self);
}

void sts_dat_writer_set_clock(StsDatWriter *self, guint instance, const char *clock) {
  self->clocks[instance] = clock;
}

static void begin_option(const StsDatWriter *self, GString *out, guint id, gsize size) {
  put(self, out, id, 2);
  put(self, out, size, 4);
}

void sts_dat_writer_add_option(StsDatWriter *self, guint id, const char *text) {
  begin_option(self, self->options, id, strlen(text) + 1);
  put_string(self->options, text);
}

void sts_dat_writer_set_tick_rate(StsDatWriter *self, guint32 factor, guint32 shift) {
  begin_option(self, self->options, 14, 16);
  put(self, self->options, factor, 4);
  put(self, self->options, shift, 4);
  put(self, self->options, 0, 8);
}

void sts_dat_writer_set_latency_text(StsDatWriter *self, const char *text) {
  self->latency_text = text;
}

void sts_dat_writer_select(StsDatWriter *self, guint instance, guint core, gint32 tid, guint flags) {
  self->ring = &self->rings[instance][core];
  self->tid = tid;
  self->flags = flags;
}

static void end_page(const StsDatWriter *self, Ring *ring) {
  guint64 loss = (ring->follows_loss ? 1U << 31 : 0) | (ring->n_lost > 0 ? 1U << 30 : 0);

  if (ring->entries->len == 0)
    return;
  put(self, ring->pages, ring->page_time, 8);
  put(self, ring->pages, ring->entries->len | loss, self->flavor.word_size);
  put_all(ring->pages, ring->entries);
  put(self, ring->pages, ring->n_lost, self->flavor.word_size);
  pad(ring->pages, PAGE_SIZE);
  *ring = (Ring){ring->pages, g_string_truncate(ring->entries, 0)};
}

static void put_header(const StsDatWriter *self, guint kind, guint64 delta) {
  delta &= (1U << DELTA_BITS) - 1;
  put(self, self->ring->entries, self->flavor.big_endian ? kind << DELTA_BITS | delta : delta << 5 | kind, 4);
}

static void begin_entry(StsDatWriter *self, guint64 time, guint kind, gsize size) {
  enum { OVERHEAD = 48 };
  Ring *ring = self->ring;

  if (ring->entries->len + size + OVERHEAD > PAGE_SIZE)
    end_page(self, ring);
  if (ring->entries->len == 0)
    ring->page_time = ring->last_time = time;
  guint64 delta = time - ring->last_time;
  if (delta >> DELTA_BITS) {
    put_header(self, 30, delta);
    put(self, ring->entries, delta >> DELTA_BITS, 4);
    delta = 0;
  }
  put_header(self, kind, delta);
  ring->last_time = time;
}

static void add_record(StsDatWriter *self, guint64 time, GString *record) {
  pad(record, 4);
  gboolean is_long = record->len / 4 > 28;
  begin_entry(self, time, is_long ? 0 : record->len / 4, record->len);
  if (is_long)
    put(self, self->ring->entries, record->len + 4, 4);
  put_all(self->ring->entries, record);
}

/* Puts the field's fixed part into @record, and its declaration into @format. */
static void add_field(const StsDatWriter *self, const char *name, char kind, const char *value,
                      GString *record, GString *format) {
  g_auto(GStrv) words = g_strsplit(value, " ", -1);
  gsize offset = record->len;

  if (kind == 'c') {
    g_string_append(record, value);
    while (record->len < offset + 16)
      g_string_append_c(record, '\0');
    g_string_append_printf(format, "\tfield:char %s[16];", name);
  } else if (kind == 't') {
    put_string(record, value);
    g_string_append_printf(format, "\tfield:char %s[];", name);
  } else if (kind == 'l' || kind == 'r') {
    put(self, record, 0, 4);
    g_string_append_printf(format, "\tfield:%s char[] %s;", kind == 'l' ? "__data_loc" : "__rel_loc", name);
  } else if (kind == 'a') {
    for (char **word = words; *word; word++)
      put(self, record, g_ascii_strtoull(*word, NULL, 0), self->flavor.word_size);
    g_string_append_printf(format, "\tfield:unsigned long %s[%u];", name, g_strv_length(words));
  } else {
    put(self, record, g_ascii_strtoull(value, NULL, 0),
        kind == 'w' ? self->flavor.word_size : (guint)kind - '0');
    g_string_append_printf(format, "\tfield:long %s;", name);
  }
  g_string_append_printf(format, "\toffset:%zu;\tsize:%zu;\tsigned:1;\n", offset,
                         kind == 't' ? 0 : record->len - offset);
}

void sts_dat_writer_add(StsDatWriter *self, guint64 time, const char *event, const char *fields) {
  g_autoptr(GString) record = g_string_new(NULL);
  g_autoptr(GString) format = g_string_new(NULL);
  guint id = self->names->len;
  gboolean is_known = g_ptr_array_find_with_equal_func(self->names, event, g_str_equal, &id);
  g_autofree char *all = g_strdup_printf("common_type=2:%u,common_flags=1:%u,common_preempt_count=1:0,"
                                         "common_pid=4:%d,%s",
                                         id + 1, self->flags, self->tid, fields);
  g_auto(GStrv) parts = g_strsplit(all, ",", -1);
  const char *located = NULL;
  gsize location = 0;

  g_string_printf(format, "name: %s\nID: %u\nformat:\n", event, id + 1);
  for (char **part = parts; *part; part++) {
    char *kind = *part + strcspn(*part, "=");
    *kind++ = '\0';
    if (*kind == 'l' || *kind == 'r') {
      located = kind;
      location = record->len;
    }
    add_field(self, *part, *kind, kind + 2, record, format);
  }
  if (located) {
    gsize offset = record->len - (*located == 'r' ? location + 4 : 0);
    patch(self, record, location, (strlen(located + 2) + 1) << 16 | offset, 4);
    put_string(record, located + 2);
  }
  if (!is_known) {
    g_ptr_array_add(self->names, (gpointer)g_intern_string(event));
    g_ptr_array_add(self->formats, g_strdup(format->str));
  }
  add_record(self, time, record);
}

void sts_dat_writer_add_discarded(StsDatWriter *self, guint64 time) {
  begin_entry(self, time, 29, 12);
  put(self, self->ring->entries, 12, 4);
  put(self, self->ring->entries, G_MAXUINT64, 8);
}

void sts_dat_writer_add_absolute_time(StsDatWriter *self, guint64 time) {
  put_header(self, 31, time);
  put(self, self->ring->entries, time >> DELTA_BITS, 4);
  self->ring->last_time = time;
}

void sts_dat_writer_add_unknown(StsDatWriter *self, guint64 time) {
  g_autoptr(GString) record = g_string_new(NULL);

  put(self, record, 0x7777777777777777, 8);
  add_record(self, time, record);
}

void sts_dat_writer_lose(StsDatWriter *self, guint64 count) {
  end_page(self, self->ring);
  self->ring->follows_loss = TRUE;
  self->ring->n_lost = count;
}

static void put_part(const StsDatWriter *self, GString *out, guint part) {
  g_autofree char *page =
      g_strdup_printf("\tfield: local_t commit;\toffset:8;\tsize:%u;\n", self->flavor.word_size);

  if (part == 0) {
    put_string(out, "header_page");
    put_counted(self, out, page, 8);
    put_string(out, "header_event");
    put_counted(self, out, "", 8);
  } else if (part == 2) {
    put(self, out, 1, 4);
    put_string(out, "all");
    put(self, out, self->formats->len, 4);
    for (guint i = 0; i < self->formats->len; i++)
      put_counted(self, out, self->formats->pdata[i], 8);
  } else {
    put_counted(self, out, part == 3 ? kallsyms : part == 5 ? thread_names : "", part == 5 ? 8 : 4);
  }
}

static gboolean is_packed(const StsDatWriter *self) {
  return !g_str_equal(self->flavor.compression, "none");
}

static void put_packed(const StsDatWriter *self, GString *out, const char *bytes, gsize size) {
  g_autoptr(GConverter) zlib = G_CONVERTER(g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB, 1));
  gsize length = 2 * size + 128, n_read;
  g_autofree char *packed = g_malloc(length);

  if (g_str_equal(self->flavor.compression, "zstd"))
    length = ZSTD_compress(packed, length, bytes, size, 1);
  else
    g_converter_convert(zlib, bytes, size, packed, length, G_CONVERTER_INPUT_AT_END, &n_read, &length, NULL);
  put(self, out, length, 4);
  put(self, out, size, 4);
  g_string_append_len(out, packed, (gssize)length);
}

static void put_chunks(const StsDatWriter *self, GString *out, const char *bytes, gsize size) {
  enum { CHUNK_SIZE = PAGES_PER_CHUNK * PAGE_SIZE };

  if (!is_packed(self)) {
    g_string_append_len(out, bytes, (gssize)size);
    return;
  }
  put(self, out, (size + CHUNK_SIZE - 1) / CHUNK_SIZE, 4);
  for (gsize at = 0; at < size; at += CHUNK_SIZE)
    put_packed(self, out, bytes + at, MIN(CHUNK_SIZE, size - at));
}

static gsize begin_section(const StsDatWriter *self, GString *out, guint id) {
  gsize start = put(self, out, id, 2);

  put(self, out, is_packed(self), 2);
  put(self, out, 0, 4);
  put(self, out, 0, 8);
  return start;
}

static void end_section(const StsDatWriter *self, GString *out, gsize start) {
  patch(self, out, start + 8, out->len - start - 16, 8);
}

static gsize put_section(const StsDatWriter *self, GString *out, guint id, const GString *content) {
  gsize start = begin_section(self, out, id);

  if (is_packed(self))
    put_packed(self, out, content->str, content->len);
  else
    put_all(out, content);
  end_section(self, out, start);
  return start;
}

static void put_buffer(StsDatWriter *self, GString *out, guint instance) {
  g_autoptr(GString) option = g_string_new(NULL);
  guint id = self->latency_text ? 22 : 3;
  gsize start = begin_section(self, out, id);

  put(self, option, start, 8);
  put_string(option, instance == 0 ? "" : "other");
  put_string(option, self->clocks[instance]);
  put(self, option, PAGE_SIZE, 4);
  put(self, option, STS_DAT_N_CORES, 4);
  if (self->latency_text && instance == 0)
    put_chunks(self, out, self->latency_text, strlen(self->latency_text));
  else if (self->latency_text)
    put_chunks(self, out, "", 0);
  for (guint core = 0; !self->latency_text && core < STS_DAT_N_CORES; core++) {
    const GString *pages = self->rings[instance][core].pages;
    gsize offset = out->len;
    put_chunks(self, out, pages->str, pages->len);
    put(self, option, core, 4);
    put(self, option, offset, 8);
    put(self, option, out->len - offset - (is_packed(self) ? 4 : 0), 8);
  }
  end_section(self, out, start);
  begin_option(self, self->options, id, option->len);
  put_all(self->options, option);
}

static void put_version_7(StsDatWriter *self, GString *out) {
  put_string(out, self->flavor.compression);
  put_string(out, "1");
  gsize options_offset = put(self, out, 0, 8);

  for (guint part = 0; part < N_PARTS; part++) {
    g_autoptr(GString) content = g_string_new(NULL);
    put_part(self, content, part);
    begin_option(self, self->options, FIRST_PART_ID + part, 8);
    put(self, self->options, put_section(self, out, FIRST_PART_ID + part, content), 8);
  }
  for (guint instance = 0; instance < STS_DAT_N_INSTANCES; instance++)
    put_buffer(self, out, instance);
  begin_option(self, self->options, 0, 8);
  put(self, self->options, 0, 8);
  patch(self, out, options_offset, put_section(self, out, 0, self->options), 8);
}

static void put_version_6(const StsDatWriter *self, GString *out) {
  gsize tables[STS_DAT_N_INSTANCES];

  for (guint part = 0; part < N_PARTS; part++)
    put_part(self, out, part);
  put(self, out, STS_DAT_N_CORES, 4);
  if (self->latency_text) {
    put_string(out, "latency  ");
    g_string_append(out, self->latency_text);
    return;
  }
  put_string(out, "options  ");
  put_all(out, self->options);
  begin_option(self, out, 4, 0);
  begin_option(self, out, 3, 8);
  gsize instance_offset = put(self, out, 0, 8);
  put(self, out, 0, 2);

  for (guint i = 0; i < STS_DAT_N_INSTANCES; i++) {
    g_autofree char *clocks = g_strdup_printf("local [%s] boot\n", self->clocks[i]);
    patch(self, out, instance_offset, out->len, 8);
    put_string(out, "flyrecord");
    tables[i] = out->len;
    g_string_set_size(out, out->len + 16 * STS_DAT_N_CORES);
    put_counted(self, out, clocks, 8);
  }
  for (guint i = 0; i < STS_DAT_N_INSTANCES; i++) {
    for (guint core = 0; core < STS_DAT_N_CORES; core++) {
      patch(self, out, tables[i] + 16 * core, out->len, 8);
      patch(self, out, tables[i] + 16 * core + 8, self->rings[i][core].pages->len, 8);
      put_all(out, self->rings[i][core].pages);
    }
  }
}

GBytes *sts_dat_writer_finish(StsDatWriter *self) {
  GString *out = g_string_new("\027\010Dtracing");

  for (guint i = 0; i < STS_DAT_N_INSTANCES; i++)
    for (guint core = 0; core < STS_DAT_N_CORES; core++)
      end_page(self, &self->rings[i][core]);
  g_string_append_printf(out, "%u%c", self->flavor.version, '\0');
  put(self, out, self->flavor.big_endian, 1);
  put(self, out, 4, 1); /* the recorder's word, which must not be taken for the kernel's */
  put(self, out, PAGE_SIZE, 4);
  if (self->flavor.version == 6)
    put_version_6(self, out);
  else
    put_version_7(self, out);
  return g_string_free_to_bytes(out);
}
