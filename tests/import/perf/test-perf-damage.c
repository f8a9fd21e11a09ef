/* Bad perf.data: each file is refused with its cause, or opens with what is whole and a warning. */
#include "perf-writer.h"

enum { DATA_SIZE_AT = 48 };

static const guint64 no_frames[] = {0};

static Writer *write_samples(guint count) {
  Writer *writer = writer_new(FALSE);

  for (guint i = 1; i <= count; i++)
    writer_sample(writer, WRITER_CLOCK, (Place){N(100) * i, 0, 7, 7}, no_frames);
  return writer;
}

static void test_cut_at_every_byte(void) {
  g_autoptr(Writer) writer = write_samples(3);
  g_autoptr(GBytes) file = writer_to_file(writer);
  guint64 n_samples = 0;

  for (gsize length = strlen("PERFILE2"); length < g_bytes_get_size(file); length++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(StsCapture) capture = sts_test_try_load(g_bytes_get_data(file, NULL), (gssize)length, &error);
    if (!capture) {
      g_assert_cmpuint(n_samples, ==, 0);
      g_assert_nonnull(strstr(error->message, "cut off"));
      continue;
    }
    g_assert_true(sts_test_has_warning(capture, "cut off"));
    g_assert_cmpuint(capture->counts.samples - n_samples, <=, 1);
    n_samples = capture->counts.samples;
  }
  g_assert_cmpuint(n_samples, ==, 3);
}

static void test_cut_pipe(void) {
  g_autoptr(Writer) writer = write_samples(3);

  g_byte_array_set_size(writer->records, writer->records->len - 1);
  g_autoptr(StsCapture) capture = load_bytes(writer_to_pipe(writer), NULL);
  g_assert_cmpuint(capture->counts.samples, ==, 2);
  g_assert_true(sts_test_has_warning(capture, "in the middle of a record"));
}

/* It leaves the size of the data 0, and writes nothing after the records. */
static GBytes *kill_recorder(Writer *writer) {
  guint features_size = 16 + writer_feature(writer, 1)->len;
  GByteArray *file = g_bytes_unref_to_array(writer_to_file(writer));

  memset(file->data + DATA_SIZE_AT, 0, 8);
  return g_byte_array_free_to_bytes(g_byte_array_set_size(file, file->len - features_size));
}

static void test_killed_recorder(void) {
  g_autoptr(Writer) writer = write_samples(0);

  writer_switch(writer, (Place){100, 0, 7, 7}, 7, 1, 0);
  expect_refusal(kill_recorder(writer), "writes the description of the tracepoints last");

  writer_sample(writer, WRITER_CLOCK, (Place){200, 0, 7, 7}, no_frames);
  g_autoptr(StsCapture) capture = load_bytes(kill_recorder(writer), NULL);
  g_assert_cmpuint(capture->counts.samples, ==, 1);
  g_assert_true(sts_test_has_warning(capture, "recorder was killed"));
  g_assert_true(sts_test_has_warning(capture, "1 tracepoint event was skipped"));
}

static void test_odd_records(void) {
  g_autoptr(Writer) writer = write_samples(1);

  writer_record(writer, 55, 0, (Place){150, 0, 7, 7}, "8", N(1));
  writer_record(writer, 999, 0, (Place){0}, "8", N(1));
  writer_record(writer, 71, 0, (Place){0}, "88888", N(3), N(0), N(0), N(0), N(0));
  writer_put(writer, writer->records, "111", N(1), N(2), N(3));
  writer_sample(writer, WRITER_CLOCK, (Place){G_MAXUINT64, 0, 7, 7}, no_frames);
  writer_sample(writer, WRITER_CLOCK, (Place){200, 1 << 20, 7, 7}, no_frames);
  writer_sample(writer, WRITER_CLOCK, (Place){300, 0, 7, 7}, no_frames);
  writer_put(writer, writer->records, "422", N(PERF_RECORD_SAMPLE), N(0), N(0));
  writer_sample(writer, WRITER_CLOCK, (Place){400, 0, 7, 7}, no_frames);

  g_autoptr(StsCapture) capture = load_bytes(writer_to_file(writer), NULL);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_SAMPLES, "time_ns"), ==, "100|300");
  g_assert_cmpuint(capture->warnings->len, ==, 3);
  g_assert_true(sts_test_has_warning(capture, "impossible size"));
  g_assert_true(sts_test_has_warning(capture, "2 damaged records"));
  g_assert_true(sts_test_has_warning(capture, "3 records of unknown kinds"));
}

static void test_lost_events(void) {
  g_autoptr(Writer) writer = writer_new(FALSE);

  writer_switch(writer, (Place){100, 0, 7, 7}, 7, 1, 0);
  writer_switch(writer, (Place){200, 0, 0, 0}, 0, 0, 8);
  writer_record(writer, PERF_RECORD_LOST, 0, (Place){800, 0, 0, 0}, "88", N(4), N(12));
  writer_switch(writer, (Place){900, 0, 0, 0}, 0, 0, 7);
  writer_record(writer, PERF_RECORD_LOST_SAMPLES, 0, (Place){0}, "8", N(12));

  g_autoptr(StsCapture) capture = load_bytes(writer_to_file(writer), NULL);
  g_assert_true(sts_test_has_warning(capture, "12 events were lost"));
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_STALLS, "start_ns duration_ns"), ==, "100 100");
}

static void test_refusals(void) {
  g_autoptr(Writer) writer = write_samples(0);

  writer_name(writer, (Place){0, 0, 7, 7}, 0, "idle");
  expect_refusal(writer_to_file(writer), "holds no events");
  writer_record(writer, 81, 0, (Place){0}, "S", "this is not zstd");
  expect_refusal(writer_to_file(writer), "compressed records are damaged");
  writer_put(writer, writer_feature(writer, 24), "8", N(1));
  expect_refusal(writer_to_file(writer), "--threads");

  g_autoptr(Writer) untimed = write_samples(0);
  untimed->untimed = TRUE;
  writer_sample(untimed, WRITER_CLOCK, (Place){0, 0, 7, 7}, no_frames);
  expect_refusal(writer_to_file(untimed), "perf record -T");
}

static void cancel(double fraction, gpointer cancellable) {
  if (fraction > 0 && fraction < 1)
    g_cancellable_cancel(cancellable);
}

static void test_cancel(void) {
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_autoptr(Writer) writer = write_samples(3);
  g_autoptr(GBytes) file = writer_to_file(writer);
  const char *path =
      sts_test_write("perf.data", g_bytes_get_data(file, NULL), (gssize)g_bytes_get_size(file));

  g_assert_null(sts_load(&(StsLoadOptions){.path = path, .progress = cancel, .progress_data = cancellable},
                         cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void test_mangled(gconstpointer name) {
  g_autofree char *path = g_strdup_printf("tests/import/perf/data/%s.perf.data.xz", (const char *)name);
  g_autoptr(GBytes) sample = sts_test_read(path);

  sts_test_mangle(sample, g_test_thorough() ? g_test_rand_int() : 1, g_test_thorough() ? 1500 : 30);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/perf-damage/cut-at-every-byte", test_cut_at_every_byte);
  g_test_add_func("/perf-damage/cut-pipe", test_cut_pipe);
  g_test_add_func("/perf-damage/killed-recorder", test_killed_recorder);
  g_test_add_func("/perf-damage/odd-records", test_odd_records);
  g_test_add_func("/perf-damage/lost-events", test_lost_events);
  g_test_add_func("/perf-damage/refusals", test_refusals);
  g_test_add_func("/perf-damage/cancel", test_cancel);
  g_test_add_data_func("/perf-damage/mangled/frame-pointers", "frames-fp", test_mangled);
  g_test_add_data_func("/perf-damage/mangled/compressed", "frames-dwarf", test_mangled);
  g_test_add_data_func("/perf-damage/mangled/pipe", "pipe-mode", test_mangled);
  g_test_add_data_func("/perf-damage/mangled/switch-events", "unprivileged", test_mangled);
  return g_test_run();
}
