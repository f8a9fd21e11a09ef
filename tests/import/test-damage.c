/* Bad input: each file is refused with its cause, or opens with what is whole and a warning. */
#include "sts-test.h"

static void test_mangled(gconstpointer path) {
  enum { SAMPLE_SIZE = 60000 };
  g_autoptr(GBytes) whole = sts_test_read(path);
  g_autoptr(GBytes) sample = g_bytes_new_from_bytes(whole, 0, MIN(g_bytes_get_size(whole), SAMPLE_SIZE));

  sts_test_mangle(sample, 1, 90);
}

static void test_refusals(void) {
  static const char *const cases[][2] = {
      {"", "is empty"},
      {"Dear reader,\nthis is a letter.\n", "not a capture"},
      {"# tracer: nop\n#\n", "holds no events"},
      {"\xff\xfe#", "UTF-16"},
      {"# tracer: nop\r a-1 [000] 1.0: x: y\r a-1 [000] 2.0: x: y\r", "carriage returns"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(sts_test_try_load(cases[i][0], -1, &error));
    g_assert_nonnull(strstr(error->message, cases[i][1]));
  }
}

static void test_unreadable(void) {
  g_autoptr(GError) missing = NULL;
  g_autoptr(GError) folder = NULL;

  g_assert_null(sts_load(&(StsLoadOptions){sts_test_path("no such file")}, NULL, &missing));
  g_assert_error(missing, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  g_assert_null(sts_load(&(StsLoadOptions){sts_test_path("tests")}, NULL, &folder));
  g_assert_error(folder, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY);
}

static void test_counted_warnings(void) {
  g_autoptr(StsCapture) junk = sts_test_load("tests/data/cases/junk-line.txt");
  g_autoptr(StsCapture) wrapped = sts_test_load("tests/data/overwritten.ftrace.txt.xz");
  g_autofree char *packed = NULL;
  gsize length;

  g_assert_true(sts_test_has_warning(junk, "2 unreadable lines"));
  g_assert_true(sts_test_has_warning(wrapped, "1473 events were overwritten"));
  g_assert_true(g_file_get_contents(sts_test_path("data/demo/frames.ftrace.txt.xz"), &packed, &length, NULL));

  g_autoptr(StsCapture) cut = sts_test_try_load(packed, (gssize)length * 3 / 4, NULL);
  g_assert_true(sts_test_has_warning(cut, "cut off"));
  g_assert_cmpuint(cut->counts.context_switches, >, 100);
}

/* CRLF, a byte order mark, blank lines and a shell prompt above the text change nothing. */
static void test_as_saved(gconstpointer path) {
  const char *fields = "start duration tid thread category wait_reason stack readied_by.tid readied_by.stack";
  g_autoptr(StsCapture) clean = sts_test_load(path);
  g_autoptr(GBytes) bytes = sts_test_read(path);
  g_autoptr(GString) text = g_string_new("\xef\xbb\xbfme@box:~$ cat capture.txt\r\n\r\n");

  for (const char *at = g_bytes_get_data(bytes, NULL), *end = at + g_bytes_get_size(bytes); at < end; at++)
    g_string_append_len(text, *at == '\n' ? "\r\n" : at, *at == '\n' ? 2 : 1);
  g_autoptr(StsCapture) saved = sts_test_load_text(g_string_append(text, "\r\n\r\n")->str);

  g_assert_cmpuint(saved->warnings->len, ==, clean->warnings->len);
  g_assert_cmpmem(&saved->counts, sizeof saved->counts, &clean->counts, sizeof clean->counts);
  g_assert_cmpstr(sts_test_list(saved, STS_ITEMS_STALLS, fields), ==,
                  sts_test_list(clean, STS_ITEMS_STALLS, fields));
  g_assert_cmpstr(sts_test_list(saved, STS_ITEMS_MARKERS, "name duration"), ==,
                  sts_test_list(clean, STS_ITEMS_MARKERS, "name duration"));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_data_func("/damage/mangled/ftrace", "data/demo/frames.ftrace.txt.xz", test_mangled);
  g_test_add_data_func("/damage/mangled/stacks", "tests/data/kernel-stacks.ftrace.txt.xz", test_mangled);
  g_test_add_data_func("/damage/mangled/report", "tests/data/frames.report.txt.xz", test_mangled);
  g_test_add_data_func("/damage/mangled/perf-script", "tests/data/frames-fp.script.txt.xz", test_mangled);
  g_test_add_func("/damage/refusals", test_refusals);
  g_test_add_func("/damage/unreadable", test_unreadable);
  g_test_add_func("/damage/counted-warnings", test_counted_warnings);
  g_test_add_data_func("/damage/as-saved/ftrace", "data/demo/frames.ftrace.txt.xz", test_as_saved);
  g_test_add_data_func("/damage/as-saved/report", "tests/data/frames.report.txt.xz", test_as_saved);
  g_test_add_data_func("/damage/as-saved/perf-script", "tests/data/frames-fp.script.txt.xz", test_as_saved);
  return g_test_run();
}
