#include "sts-etl-writer.h"

#include "sts-xpress-packer.h"

enum { BUFFER_HEADER_SIZE = 72, FIRST_BUFFER = 4, IS_COMPRESSED = 0x40, MODE_COMPRESSED = 0x4000000 };

static const guint64 ticks_since_boot = 5000000000000, filetime_at_start = 132000000000000000;

/* The variadic arguments after @format, as text. */
#define FORMAT_FIELDS(name) \
  va_list arguments; \
  va_start(arguments, format); \
  g_autofree char *(name) = g_strdup_vprintf(format, arguments); \
  va_end(arguments)

StsEtlWriter *sts_etl_writer_new(StsEtlOptions options) {
  StsEtlWriter *self = g_new(StsEtlWriter, 1);

  options.build = options.build ? options.build : 19045;
  options.clock = options.clock ? options.clock : 1;
  options.frequency = options.frequency ? options.frequency : STS_SECOND;
  options.mode |= options.is_compressed ? MODE_COMPRESSED : 0;
  *self = (StsEtlWriter){options, options.first_ticks, .pid = 100, .buffers = g_byte_array_new()};
  for (guint core = 0; core < STS_ETL_N_CORES; core++)
    self->records[core] = g_byte_array_new();
  return self;
}

void sts_etl_writer_free(StsEtlWriter *self) {
  for (guint core = 0; core < STS_ETL_N_CORES; core++)
    g_byte_array_unref(self->records[core]);
  g_byte_array_unref(self->buffers);
  g_free(self);
}

StsEtlWriter *sts_etl_at(StsEtlWriter *self, guint64 ticks, guint core, gint32 tid) {
  self->ticks = ticks;
  self->core = core;
  self->tid = tid;
  return self;
}

static void append_number(GByteArray *bytes, guint64 number, guint size) {
  for (guint i = 0; i < size; i++)
    g_byte_array_append(bytes, &(guint8){number >> 8 * i}, 1);
}

static void pad(GByteArray *bytes, guint length, guint8 filler) {
  while (bytes->len < length)
    append_number(bytes, filler, 1);
}

static void align(GByteArray *bytes) {
  pad(bytes, (bytes->len + 7) / 8 * 8, 0);
}

static void append_guid(GByteArray *bytes, const char *text) {
  static const guint8 digit_pairs[] = {6, 4, 2, 0, 11, 9, 16, 14, 19, 21, 24, 26, 28, 30, 32, 34};

  g_assert_true(g_uuid_string_is_valid(text));
  for (gsize i = 0; i < G_N_ELEMENTS(digit_pairs); i++) {
    const char *pair = text + digit_pairs[i];
    append_number(bytes, g_ascii_xdigit_value(pair[0]) * 16 + g_ascii_xdigit_value(pair[1]), 1);
  }
}

static void append_wide(GByteArray *bytes, const char *text) {
  glong length;
  g_autofree gunichar2 *units = g_utf8_to_utf16(text, -1, NULL, &length, NULL);

  for (glong i = 0; i <= length; i++)
    append_number(bytes, units[i], 2);
}

static void append_field(const StsEtlWriter *self, GByteArray *bytes, char type, const char *value) {
  guint64 number = g_ascii_strtoull(value, NULL, 0);

  if (type == 'a' || type == 'r')
    g_byte_array_append(bytes, (const guint8 *)value, strlen(value) + (type == 'a'));
  else if (type == 'w')
    append_wide(bytes, value);
  else if (type == 'g')
    append_guid(bytes, value);
  else if (type == 'z')
    pad(bytes, bytes->len + number, 0);
  else if (type == 't')
    append_number(bytes, ticks_since_boot + number, 8);
  else if (type == 'p')
    append_number(bytes, number, self->options.is_32_bit ? 4 : 8);
  else
    append_number(bytes, number, type - '0');
}

void sts_etl_append_fields(const StsEtlWriter *self, GByteArray *bytes, const char *fields) {
  g_auto(GStrv) words = NULL;

  g_assert_true(g_shell_parse_argv(fields, NULL, &words, NULL));
  for (char **word = words; *word; word++) {
    g_assert_true(strchr("1248ptzawgr", **word) && (*word)[1] == ':');
    append_field(self, bytes, **word, *word + 2);
  }
}

G_GNUC_PRINTF(3, 4)
static void append(const StsEtlWriter *self, GByteArray *bytes, const char *format, ...) {
  FORMAT_FIELDS(fields);

  sts_etl_append_fields(self, bytes, fields);
}

static void append_buffer(const StsEtlWriter *self, GByteArray *file, GByteArray *records, guint flags,
                          guint type) {
  gboolean is_compressed = self->options.is_compressed && type != FIRST_BUFFER;
  g_autoptr(GByteArray) contents =
      is_compressed ? sts_xpress_pack(records->data, records->len) : g_byte_array_ref(records);
  guint size = self->options.is_compressed ? BUFFER_HEADER_SIZE + contents->len : STS_ETL_BUFFER_SIZE;
  guint end = file->len + size;

  append(self, file, "4:%u z:36 2:%u z:6 4:%u 2:%u 2:%u z:16", size, self->core,
         BUFFER_HEADER_SIZE + records->len, flags | (is_compressed ? IS_COMPRESSED : 0), type);
  g_byte_array_append(file, contents->data, contents->len);
  pad(file, end, 0xff);
}

void sts_etl_flush(StsEtlWriter *self, guint flags) {
  append_buffer(self, self->buffers, self->records[self->core], flags, 0);
  g_byte_array_set_size(self->records[self->core], 0);
  self->n_buffers++;
}

static void add_record(StsEtlWriter *self, GByteArray *record) {
  align(record);
  g_assert_cmpuint(BUFFER_HEADER_SIZE + record->len, <=, STS_ETL_BUFFER_SIZE);
  if (BUFFER_HEADER_SIZE + self->records[self->core]->len + record->len > STS_ETL_BUFFER_SIZE)
    sts_etl_flush(self, 0);
  g_byte_array_append(self->records[self->core], record->data, record->len);
}

static void end_record(StsEtlWriter *self, GByteArray *record, const char *payload, guint size_offset) {
  sts_etl_append_fields(self, record, payload);
  record->data[size_offset] = record->len & 0xff;
  record->data[size_offset + 1] = record->len >> 8;
  add_record(self, record);
}

void sts_etl_write_raw(StsEtlWriter *self, const char *fields) {
  g_autoptr(GByteArray) record = g_byte_array_new();

  sts_etl_append_fields(self, record, fields);
  add_record(self, record);
}

static void append_origin(const StsEtlWriter *self, GByteArray *record) {
  append(self, record, "4:%d 4:%d t:%" G_GUINT64_FORMAT, self->tid, self->pid, self->ticks);
}

void sts_etl_write_system(StsEtlWriter *self, guint hook, guint version, const char *format, ...) {
  g_autoptr(GByteArray) record = g_byte_array_new();
  FORMAT_FIELDS(payload);

  append(self, record, "2:%u 1:%u 1:0xc0 2:0 2:%u", version, self->options.is_32_bit ? 1 : 2, hook);
  append_origin(self, record);
  append(self, record, "z:8");
  end_record(self, record, payload, 4);
}

void sts_etl_write_perfinfo(StsEtlWriter *self, guint hook, guint version, const char *format, ...) {
  g_autoptr(GByteArray) record = g_byte_array_new();
  FORMAT_FIELDS(payload);

  append(self, record, "2:%u 1:%u 1:0xc0 2:0 2:%u t:%" G_GUINT64_FORMAT, version,
         self->options.is_32_bit ? 0x10 : 0x11, hook, self->ticks);
  end_record(self, record, payload, 4);
}

void sts_etl_write_classic(StsEtlWriter *self, const char *guid, guint opcode, const char *format, ...) {
  g_autoptr(GByteArray) record = g_byte_array_new();
  FORMAT_FIELDS(payload);

  append(self, record, "2:0 1:%u 1:0xc0 1:%u 1:4 2:2", self->options.is_32_bit ? 0x0a : 0x14, opcode);
  append_origin(self, record);
  append(self, record, "g:%s z:8", guid);
  end_record(self, record, payload, 0);
}

/* TraceLogging's items begin with their own size. */
static void append_item(const StsEtlWriter *self, GByteArray *record, guint type, gboolean has_next,
                        const char *fields) {
  g_autoptr(GByteArray) data = g_byte_array_new();

  sts_etl_append_fields(self, data, fields);
  guint size = 2 + data->len;
  append(self, record, "2:%u 2:%u 2:%d 2:%u 2:%u", 8 + (size + 7) / 8 * 8, type, has_next, size, size);
  align(g_byte_array_append(record, data->data, data->len));
}

void sts_etl_write_event(StsEtlWriter *self, StsEtlHeader header, const char *format, ...) {
  g_autoptr(GByteArray) record = g_byte_array_new();
  FORMAT_FIELDS(payload);

  append(self, record, "2:0 1:%u 1:0xc0 2:%u 2:0", self->options.is_32_bit ? 0x12 : 0x13,
         header.flags | (header.schema != NULL));
  append_origin(self, record);
  append(self, record, "g:%s 2:%u 1:%u 1:0 1:%u 1:%u 2:%u z:16 8:%" G_GUINT64_FORMAT " z:8", header.provider,
         header.id, header.version, header.level ? header.level : 4, header.opcode, header.task,
         header.activity);
  if (header.schema) {
    g_autofree char *traits = g_strconcat("a:", header.name, NULL);
    append_item(self, record, 12, TRUE, traits);
    append_item(self, record, 11, FALSE, header.schema);
  }
  end_record(self, record, payload, 0);
}

GBytes *sts_etl_finish(StsEtlWriter *self) {
  const StsEtlOptions *options = &self->options;
  GByteArray *file = g_byte_array_new();
  guint64 start =
      filetime_at_start + options->first_ticks * 10000000 / options->frequency + options->delay * 10000000;

  for (self->core = 0; self->core < STS_ETL_N_CORES; self->core++)
    if (self->records[self->core]->len > 0)
      sts_etl_flush(self, 0);
  sts_etl_write_system(
      sts_etl_at(self, options->first_ticks, 0, 1), 0, 2,
      "4:%u 4:0 4:%u 4:%u z:16 4:%u 4:%u 4:1 4:%u 4:%u 4:2000 p:0 p:0 z:184 8:%" G_GUINT64_FORMAT
      " 8:%" G_GUINT64_FORMAT " 4:%u 4:%u w:Test w:test.etl",
      STS_ETL_BUFFER_SIZE, options->build, STS_ETL_N_CORES, options->mode,
      1 + self->n_buffers + options->n_overwritten_buffers, options->is_32_bit ? 4 : 8,
      options->n_lost_events, options->frequency, start, options->clock, options->n_lost_buffers);
  append_buffer(self, file, self->records[0], 0, FIRST_BUFFER);
  return g_byte_array_free_to_bytes(g_byte_array_append(file, self->buffers->data, self->buffers->len));
}

const char *sts_etl_save(StsEtlWriter *self, const char *name) {
  g_autoptr(GBytes) bytes = sts_etl_finish(self);

  return sts_test_write(name, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

StsCapture *sts_etl_open(const char *path) {
  const char *const symbol_dirs[] = {g_get_home_dir(), NULL};
  g_autoptr(GError) error = NULL;
  StsCapture *capture = sts_load(&(StsLoadOptions){path, symbol_dirs}, NULL, &error);

  g_assert_no_error(error);
  sts_test_check_capture(capture);
  return capture;
}

StsCapture *sts_etl_load(StsEtlWriter *self) {
  StsCapture *capture = sts_etl_open(sts_etl_save(self, "capture"));

  g_assert_cmpstr(capture->warnings->len > 0 ? capture->warnings->pdata[0] : NULL, ==, NULL);
  return capture;
}
