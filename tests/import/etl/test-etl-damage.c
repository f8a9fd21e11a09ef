/* Bad ETL files: each is refused with its cause, or opens with what is whole and a counted warning. */
#include "sts-etl-events.h"

static GBytes *write_story(StsEtlOptions options) {
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new(options);

  sts_etl_tell_kernel_story(writer);
  sts_etl_tell_user_story(writer);
  return sts_etl_finish(writer);
}

static void test_mangled(void) {
  for (guint form = 0; form < 4; form++) {
    g_autoptr(GBytes) sample = write_story((StsEtlOptions){form & 1, form >> 1, form & 1 ? 7601 : 0});
    sts_test_mangle(sample, form, 150);
  }
}

static void test_mangled_cv_trace(void) {
  g_autoptr(GBytes) story = write_story((StsEtlOptions){0});
  g_autoptr(GBytes) sample = sts_test_read("tests/fuzz/cases/cv-trace/two-files");

  sts_test_write("user.etl", g_bytes_get_data(story, NULL), (gssize)g_bytes_get_size(story));
  sts_test_mangle(sample, 1, 150);
}

static void test_refusals(void) {
  g_autoptr(GBytes) story = write_story((StsEtlOptions){0});
  g_autoptr(GBytes) slow_clock = write_story((StsEtlOptions){.frequency = 1});
  const struct {
    const void *bytes;
    gssize length;
    const char *cause;
  } cases[] = {
      {g_bytes_get_data(story, NULL), 200, "header of the ETL file is cut off or damaged"},
      {g_bytes_get_data(slow_clock, NULL), STS_ETL_BUFFER_SIZE, "its times cannot be read"},
      {"<ConcurrencyTrace><Pid>1", -1, "The .CvTrace file is cut off or damaged"},
      {"<ConcurrencyTrace/>", -1, "No ETL file came with"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(sts_test_try_load(cases[i].bytes, cases[i].length, &error));
    g_assert_nonnull(strstr(error->message, cases[i].cause));
  }
}

static void write_flag(StsEtlWriter *writer, const char *name) {
  sts_etl_sdk(sts_etl_at(writer, writer->ticks + 10, 0, MAIN), STS_ETL_SDK, SDK_FLAG, 0, "", name, "");
}

/* After the header's buffer, one for each of the flags A, B and C. */
static GByteArray *write_three_buffers(StsEtlOptions options) {
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new(options);

  for (char name[] = "A"; *name <= 'C'; ++*name) {
    write_flag(writer, name);
    sts_etl_flush(writer, 0);
  }
  return g_bytes_unref_to_array(sts_etl_finish(writer));
}

/* @warning can be NULL. */
static void check_flags(const GByteArray *file, gsize size, const char *flags, const char *warning) {
  g_autoptr(StsCapture) capture = sts_etl_open(sts_test_write("capture", file->data, (gssize)size));

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_MARKERS, "name"), ==, flags);
  g_assert_cmpuint(capture->warnings->len, ==, warning != NULL);
  g_assert_true(!warning || sts_test_has_warning(capture, warning));
}

static void test_cut_off(void) {
  g_autoptr(GByteArray) file = write_three_buffers((StsEtlOptions){0});
  guint size = file->len, last = size - STS_ETL_BUFFER_SIZE;

  check_flags(file, last, "A|B", "1 file of the recording is cut off");
  check_flags(file, last + 100, "A|B", "1 file of the recording is cut off");
  check_flags(file, last + 1000, "A|B|C", "1 file of the recording is cut off");

  /* Room that was set aside and not needed is no damage. */
  memset(g_byte_array_set_size(file, size + STS_ETL_BUFFER_SIZE)->data + size, 0, STS_ETL_BUFFER_SIZE);
  check_flags(file, file->len, "A|B|C", NULL);
}

static void test_damaged_buffer(void) {
  enum { SIZE = 3, USED = 50, RECORD_SIZE = 73, RECORD_KIND = 74 };
  static const guint places[] = {SIZE, USED, RECORD_SIZE, RECORD_KIND};

  for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autoptr(GByteArray) file = write_three_buffers((StsEtlOptions){0});
    file->data[2 * STS_ETL_BUFFER_SIZE + places[i]] = 0x7f;
    check_flags(file, file->len, "A|C", "1 buffer is damaged");
  }
}

/* Each small buffer claims to unpack to 16 MB. */
static void test_unpacked_size(void) {
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new((StsEtlOptions){.is_compressed = TRUE});

  write_flag(writer, "A");
  g_autoptr(GByteArray) file = g_bytes_unref_to_array(sts_etl_finish(writer));
  for (guint i = 0; i < 1000; i++)
    sts_etl_append_fields(
        writer, file, "4:87 z:44 4:0x1000000 2:0x40 z:18 4:0x40000000 1:0xff 2:7 1:15 1:255 2:0 4:0xffffb4");
  check_flags(file, file->len, "A", "implausibly large buffer");
}

static void test_unknown_records(void) {
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new((StsEtlOptions){0});

  write_flag(writer, "A");
  sts_etl_write_event(writer, (StsEtlHeader){STS_ETL_OWN_PROVIDER, 77}, "4:1");
  sts_etl_write_classic(writer, STS_ETL_OWN_PROVIDER, 10, "4:1");
  sts_etl_write_perfinfo(writer, 0x0524, 99, "4:%d z:20", LOADER);
  sts_etl_write_event(writer, (StsEtlHeader){STS_ETL_CLR, 1, 99}, "z:18");
  sts_etl_write_raw(writer, "2:16 1:0 1:0x90 z:12"); /* a WPP message */
  sts_etl_write_perfinfo(writer, 0x0524, 2, "4:%d", LOADER);
  sts_etl_write_perfinfo(writer, 0x0532, 2, "2:1");
  sts_etl_write_perfinfo(writer, DISK_READ, 3, "z:20");
  sts_etl_write_perfinfo(writer, FILE_READ, 3, "z:20");
  write_flag(writer, "B");
  g_autoptr(StsCapture) capture = sts_etl_open(sts_etl_save(writer, "capture"));

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_MARKERS, "name"), ==, "A|B");
  g_assert_cmpuint(capture->counts.context_switches + capture->counts.disk_requests, ==, 0);
  g_assert_true(
      sts_test_has_warning(capture, "2 events are from providers that the trace does not describe"));
  g_assert_true(sts_test_has_warning(capture, "3 records of unknown kinds"));
  g_assert_true(sts_test_has_warning(capture, "4 damaged records"));
}

/* Main's switches between 200 and 900 are missing, so nothing may be said of that time. */
static StsCapture *load_with_loss(StsEtlOptions options) {
  enum { BUFFER_LOST = 4 };
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new(options);

  sts_etl_begin_game(writer);
  sts_etl_switch(sts_etl_at(writer, 100, 0, 0), MAIN, READY, 0);
  sts_etl_switch(sts_etl_at(writer, 200, 0, MAIN), 0, WAITING, USER_REQUEST);
  sts_etl_flush(writer, 0);
  sts_etl_switch(sts_etl_at(writer, 900, 0, 0), MAIN, READY, 0);
  sts_etl_switch(sts_etl_at(writer, 950, 0, MAIN), 0, WAITING, USER_REQUEST);
  sts_etl_switch(sts_etl_at(writer, 990, 0, 0), MAIN, READY, 0);
  sts_etl_flush(writer, BUFFER_LOST);
  return sts_etl_open(sts_etl_save(writer, "capture"));
}

static void test_lost_buffers(void) {
  g_autoptr(StsCapture) counted = load_with_loss((StsEtlOptions){.n_lost_buffers = 2, .n_lost_events = 30});
  g_autoptr(StsCapture) uncounted = load_with_loss((StsEtlOptions){0});

  g_assert_true(sts_test_has_warning(counted, "2 buffers were lost"));
  g_assert_true(sts_test_has_warning(counted, "30 events were lost"));
  g_assert_true(sts_test_has_warning(uncounted, "Events were lost in 1 place"));
  g_assert_cmpstr(sts_test_list(counted, STS_ITEMS_STALLS, "start duration open"), ==, "950 40 false");
}

/* The newest buffer has overwritten the oldest, and so comes first. */
static void test_circular_log(void) {
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new((StsEtlOptions){.mode = 2, .n_overwritten_buffers = 3});

  sts_etl_switch(sts_etl_at(writer, 900, 0, 0), MAIN, READY, 0);
  sts_etl_flush(writer, 0);
  sts_etl_switch(sts_etl_at(writer, 500, 0, 0), MAIN, READY, 0);
  sts_etl_switch(sts_etl_at(writer, 600, 0, MAIN), 0, WAITING, USER_REQUEST);
  g_autoptr(StsCapture) capture = sts_etl_open(sts_etl_save(writer, "capture"));

  g_assert_true(sts_test_has_warning(capture, "3 buffers were overwritten"));
  g_assert_cmpuint(capture->warnings->len, ==, 1);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_STALLS, "start duration open"), ==, "600 300 false");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/etl/damage/mangled", test_mangled);
  g_test_add_func("/etl/damage/mangled-cv-trace", test_mangled_cv_trace);
  g_test_add_func("/etl/damage/refusals", test_refusals);
  g_test_add_func("/etl/damage/cut-off", test_cut_off);
  g_test_add_func("/etl/damage/damaged-buffer", test_damaged_buffer);
  g_test_add_func("/etl/damage/unpacked-size", test_unpacked_size);
  g_test_add_func("/etl/damage/unknown-records", test_unknown_records);
  g_test_add_func("/etl/damage/lost-buffers", test_lost_buffers);
  g_test_add_func("/etl/damage/circular-log", test_circular_log);
  return g_test_run();
}
