#include "perf-writer.h"

enum { HEADER_SIZE = 104, ATTR_SIZE = 96, N_REGISTERS = 20, TRACEPOINT_ID = 300, FEATURE_TRACING_DATA = 1 };

static const char switch_format[] = "name: sched_switch\nID: 300\nformat:\n"
                                    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
                                    "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
                                    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
                                    "\tfield:char prev_comm[4];\toffset:8;\tsize:4;\tsigned:1;\n"
                                    "\tfield:pid_t prev_pid;\toffset:12;\tsize:4;\tsigned:1;\n"
                                    "\tfield:int prev_prio;\toffset:16;\tsize:4;\tsigned:1;\n"
                                    "\tfield:long prev_state;\toffset:20;\tsize:4;\tsigned:1;\n"
                                    "\tfield:char next_comm[4];\toffset:24;\tsize:4;\tsigned:1;\n"
                                    "\tfield:pid_t next_pid;\toffset:28;\tsize:4;\tsigned:1;\n"
                                    "\tfield:int next_prio;\toffset:32;\tsize:4;\tsigned:1;\n";

/* NOLINTBEGIN(clang-analyzer-valist.Uninitialized): it misses va_start() in all but the first file of a run.
 */
static void put_all(const Writer *self, GByteArray *bytes, const char *format, va_list *values) {
  static const guint8 zeros[8];

  for (; *format; format++) {
    if (g_ascii_isdigit(*format)) {
      guint64 value = va_arg(*values, guint64);
      for (int size = *format - '0', i = 0; i < size; i++)
        g_byte_array_append(bytes, &(guint8){value >> 8 * (self->big_endian ? size - 1 - i : i)}, 1);
    } else {
      const char *text = va_arg(*values, const char *);
      g_byte_array_append(bytes, (const guint8 *)text, strlen(text));
      g_byte_array_append(bytes, zeros, *format == 'S' ? 8 - strlen(text) % 8 : 1);
    }
  }
}

/* NOLINTEND(clang-analyzer-valist.Uninitialized) */

void writer_put(const Writer *self, GByteArray *bytes, const char *format, ...) {
  va_list values;

  va_start(values, format);
  put_all(self, bytes, format, &values);
  va_end(values);
}

GByteArray *writer_feature(Writer *self, guint feature) {
  if (!self->features[feature])
    self->features[feature] = g_byte_array_new();
  return self->features[feature];
}

/* That of a 32-bit kernel. */
static void put_tracing_data(const Writer *self, GByteArray *bytes) {
  static const char page[] = "\tfield: local_t commit;\toffset:8;\tsize:4;\tsigned:1;\n";

  writer_put(self, bytes, "s114s8s", "\027\010Dtracing0.6", N(self->big_endian), N(4), N(4096), "header_page",
             N(sizeof page), page);
  writer_put(self, bytes, "s844s48s", "header_event", N(0), N(0), N(1), "sched", N(1),
             N(sizeof switch_format), switch_format);
  writer_put(self, bytes, "448", N(0), N(0), N(0));
}

Writer *writer_new(gboolean big_endian) {
  Writer *self = g_new0(Writer, 1);

  self->big_endian = big_endian;
  self->records = g_byte_array_new();
  put_tracing_data(self, writer_feature(self, FEATURE_TRACING_DATA));
  return self;
}

void writer_free(Writer *self) {
  for (gsize i = 0; i < G_N_ELEMENTS(self->features); i++)
    g_clear_pointer(&self->features[i], g_byte_array_unref);
  g_byte_array_unref(self->records);
  g_free(self);
}

static void put_record(const Writer *self, GByteArray *bytes, guint32 type, guint16 misc,
                       const GByteArray *body) {
  writer_put(self, bytes, "422", N(type), N(misc), N(8 + body->len));
  g_byte_array_append(bytes, body->data, body->len);
}

static void put_place(const Writer *self, GByteArray *bytes, Place place) {
  writer_put(self, bytes, self->untimed ? "44" : "448", N(place.pid), N(place.tid), place.time);
  writer_put(self, bytes, "44", N(place.cpu), N(0));
}

void writer_record(Writer *self, guint32 type, guint16 misc, Place place, const char *format, ...) {
  g_autoptr(GByteArray) body = g_byte_array_new();
  va_list values;

  va_start(values, format);
  put_all(self, body, format, &values);
  va_end(values);
  if (type < 64) {
    put_place(self, body, place);
    writer_put(self, body, "8", N(place.time > 0));
  }
  put_record(self, self->records, type, misc, body);
}

void writer_bytes_record(Writer *self, guint32 type, const void *body, gsize length) {
  put_record(self, self->records, type, 0, &(GByteArray){(guint8 *)body, length});
}

void writer_map(Writer *self, Place place, guint64 start, const char *path) {
  writer_record(self, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, place, "44888S", N(place.pid), N(place.tid),
                start, N(0x1000), N(0), path);
}

void writer_name(Writer *self, Place place, guint16 misc, const char *name) {
  writer_record(self, PERF_RECORD_COMM, misc, place, "44S", N(place.pid), N(place.tid), name);
}

void writer_end_round(Writer *self) {
  writer_record(self, 68, 0, (Place){0}, "");
}

static GByteArray *begin_sample(const Writer *self, WriterEvent event, Place place) {
  GByteArray *body = g_byte_array_new();

  writer_put(self, body, "8", N(event + 1));
  put_place(self, body, place);
  return body;
}

void writer_sample(Writer *self, WriterEvent event, Place place, const guint64 *chain) {
  g_autoptr(GByteArray) body = begin_sample(self, event, place);
  guint64 length = 0;

  while (chain[length] != 0)
    length++;
  if (event == WRITER_CLOCK)
    writer_put(self, body, "888888", N(2), N(77), N(5), N(1), N(6), N(2));
  writer_put(self, body, "8", length);
  for (; *chain != 0; chain++)
    writer_put(self, body, "8", *chain);
  put_record(self, self->records, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, body);
}

void writer_snapshot(Writer *self, Place place, const guint64 *registers, const guint8 *stack, gsize size) {
  g_autoptr(GByteArray) body = begin_sample(self, WRITER_SNAPSHOTS, place);

  writer_put(self, body, "88888", N(1), N(0x10), N(0x20), N(0), N(PERF_SAMPLE_REGS_ABI_64));
  for (int i = 0; i < N_REGISTERS; i++)
    writer_put(self, body, "8", registers[i]);
  writer_put(self, body, "8", N(size));
  g_byte_array_append(body, stack, size);
  writer_put(self, body, "8", N(size));
  put_record(self, self->records, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, body);
}

void writer_switch(Writer *self, Place place, gint32 from, guint64 state, gint32 to) {
  g_autoptr(GByteArray) body = begin_sample(self, WRITER_TRACEPOINT, place);

  writer_put(self, body, "42114s444s44", N(36), N(TRACEPOINT_ID), N(0), N(0), N(from), "old", N(from), N(120),
             state, "new", N(to), N(120));
  put_record(self, self->records, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, body);
}

static void put_attr(const Writer *self, GByteArray *bytes, WriterEvent event) {
  static const struct {
    guint64 type, config, fields;
  } events[] = {
      {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN},
      {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_SAMPLE_CALLCHAIN},
      {PERF_TYPE_HARDWARE, 0, PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER},
      {PERF_TYPE_TRACEPOINT, TRACEPOINT_ID, PERF_SAMPLE_RAW},
  };
  guint64 common =
      PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_CPU | (self->untimed ? 0 : PERF_SAMPLE_TIME);
  guint64 sample_id_all = N(1) << (self->big_endian ? 63 - 18 : 18);

  writer_put(self, bytes, "4488888", events[event].type, N(ATTR_SIZE), events[event].config, N(1),
             common | events[event].fields,
             N(PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_ID), sample_id_all);
  writer_put(self, bytes, "888888", N(0), N(0), N(0), N(0), N(0xff0fff), N(0));
}

GBytes *writer_to_file(const Writer *self) {
  enum { ATTRS_AT = HEADER_SIZE + 8 * WRITER_N_EVENTS, ATTRS_SIZE = (ATTR_SIZE + 16) * WRITER_N_EVENTS };
  GByteArray *file = g_byte_array_new();
  guint64 bitmap[4] = {0}, features_at = ATTRS_AT + ATTRS_SIZE + self->records->len;

  for (gsize i = 0; i < G_N_ELEMENTS(self->features); i++) {
    bitmap[i / 64] |= N(self->features[i] != NULL) << i % 64;
    features_at += self->features[i] ? 16 : 0;
  }
  writer_put(self, file, "8888888888888", N(0x32454c4946524550), N(HEADER_SIZE), N(ATTR_SIZE + 16),
             N(ATTRS_AT), N(ATTRS_SIZE), N(ATTRS_AT + ATTRS_SIZE), N(self->records->len), N(0), N(0),
             bitmap[0], bitmap[1], bitmap[2], bitmap[3]);
  for (WriterEvent event = 0; event < WRITER_N_EVENTS; event++)
    writer_put(self, file, "8", N(event + 1));
  for (WriterEvent event = 0; event < WRITER_N_EVENTS; event++) {
    put_attr(self, file, event);
    writer_put(self, file, "88", N(HEADER_SIZE + 8 * event), N(8));
  }
  g_byte_array_append(file, self->records->data, self->records->len);
  for (gsize i = 0; i < G_N_ELEMENTS(self->features); i++) {
    if (self->features[i]) {
      writer_put(self, file, "88", features_at, N(self->features[i]->len));
      features_at += self->features[i]->len;
    }
  }
  for (gsize i = 0; i < G_N_ELEMENTS(self->features); i++)
    if (self->features[i])
      g_byte_array_append(file, self->features[i]->data, self->features[i]->len);
  return g_byte_array_free_to_bytes(file);
}

GBytes *writer_to_pipe(const Writer *self) {
  const GByteArray *tracing = self->features[FEATURE_TRACING_DATA];
  GByteArray *pipe = g_byte_array_new();

  writer_put(self, pipe, "88", N(0x32454c4946524550), N(16));
  for (WriterEvent event = 0; event < WRITER_N_EVENTS; event++) {
    writer_put(self, pipe, "422", N(64), N(0), N(8 + ATTR_SIZE + 8));
    put_attr(self, pipe, event);
    writer_put(self, pipe, "8", N(event + 1));
  }
  writer_put(self, pipe, "4224", N(66), N(0), N(12), N(tracing->len));
  g_byte_array_append(pipe, tracing->data, tracing->len);
  g_byte_array_append(pipe, self->records->data, self->records->len);
  return g_byte_array_free_to_bytes(pipe);
}

static StsCapture *try_load(GBytes *bytes, const char *symbol_dir, GError **error) {
  const char *dirs[] = {symbol_dir, NULL};
  const char *path =
      sts_test_write("perf.data", g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
  StsCapture *capture = sts_load(&(StsLoadOptions){.path = path, .symbol_dirs = dirs}, NULL, error);

  g_assert_cmpint(unlink(path), ==, 0);
  g_bytes_unref(bytes);
  return capture;
}

StsCapture *load_bytes(GBytes *bytes, const char *symbol_dir) {
  g_autoptr(GError) error = NULL;
  StsCapture *capture = try_load(bytes, symbol_dir, &error);

  g_assert_no_error(error);
  sts_test_check_capture(capture);
  return capture;
}

void expect_refusal(GBytes *bytes, const char *cause) {
  g_autoptr(GError) error = NULL;

  g_assert_null(try_load(bytes, NULL, &error));
  if (!strstr(error->message, cause))
    g_error("“%s” does not say “%s”", error->message, cause);
}
