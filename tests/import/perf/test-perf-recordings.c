/* Real recordings, held against the text that perf script printed of them. */
#include "sts-test.h"

static void expect_same(StsCapture *binary, StsCapture *text, StsItemType type, const char *fields) {
  g_assert_cmpstr(sts_test_list(binary, type, fields), ==, sts_test_list(text, type, fields));
}

/* The recorded binaries are not at hand, so names and what follows from them are left out. */
static void compare(const char *binary_path, const char *text_path, guint64 n_switches) {
  g_autoptr(StsCapture) binary = sts_test_load(binary_path), text = sts_test_load(text_path);

  sts_test_check_capture(binary);
  g_assert_cmpuint(binary->counts.context_switches, ==, n_switches);
  g_assert_cmpuint(binary->counts.wakeups, ==, text->counts.wakeups);
  g_assert_cmpmem(&binary->range, sizeof binary->range, &text->range, sizeof text->range);
  g_assert_cmpuint(binary->warnings->len, ==, 0);
  g_assert_cmpuint(text->warnings->len, ==, 0);
  expect_same(binary, text, STS_ITEMS_SWITCHES, "time_ns core");
  expect_same(binary, text, STS_ITEMS_STALLS,
              "tid thread start_ns duration_ns open readied_by.tid readied_by.time_ns");
  expect_same(binary, text, STS_ITEMS_SAMPLES, "tid time_ns core");
  expect_same(binary, text, STS_ITEMS_FILE_OPERATIONS, "tid start_ns duration_ns direction bytes");
  expect_same(binary, text, STS_ITEMS_DISK_REQUESTS, "device direction bytes start_ns duration_ns");
  /* The script that perf started. */
  g_assert_cmpstr(sts_capture_process(binary, binary->target)->name, ==, "run");
}

static void test_frame_pointers(void) {
  compare("tests/import/perf/data/frames-fp.perf.data.xz", "tests/data/frames-fp.script.txt.xz", 890);
}

static void test_snapshots(void) {
  compare("tests/import/perf/data/frames-dwarf.perf.data.xz", "data/demo/frames-dwarf.script.txt.xz", 1102);
}

static void test_pipe(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/import/perf/data/pipe-mode.perf.data.xz");

  g_assert_cmpuint(capture->counts.context_switches, ==, 477);
  g_assert_cmpuint(capture->warnings->len, ==, 0);
}

static void test_unprivileged(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/import/perf/data/unprivileged.perf.data.xz");
  const StsThread *thread = sts_test_thread(capture, "AppMain");
  StsTimeSums sums = sts_thread_sum(thread, STS_ALL_TIME);

  g_assert_cmpuint(capture->counts.samples, ==, 77);
  g_assert_cmpuint(capture->warnings->len, ==, 0);
  g_assert_cmpuint(thread->runs.table.n_rows, >, 16);
  g_assert_cmpint(sums.execution + sts_time_sums_stalled(&sums), >,
                  sts_range_length(thread->lifetime) * 9 / 10);
}

static const char *find_start_function(const char *frames) {
  g_autofree char *text = g_strconcat("game 7/8 [000] 1.000000: 1 cpu-clock:\n", frames, NULL);
  g_autoptr(StsCapture) capture = sts_test_load_text(text);

  return sts_test_list(capture, STS_ITEMS_THREADS, "start_function");
}

static void test_start_functions(void) {
  g_assert_cmpstr(find_start_function("\t10 compute (/opt/game)\n"), ==, "null");
  g_assert_cmpstr(find_start_function("\t10 main (/opt/game)\n"
                                      "\t20 [unknown] (/usr/lib/libc.so.6)\n"
                                      "\t30 __libc_start_main (/usr/lib/libc.so.6)\n"
                                      "\t40 _start (/opt/game)\n"),
                  ==, "main");
  g_assert_cmpstr(find_start_function("\t10 game::World::run (/opt/game)\n"
                                      "\t20 std::thread::_State_impl<F>::_M_run (/opt/game)\n"
                                      "\t30 [unknown] (/usr/lib/libstdc++.so.6)\n"
                                      "\t40 start_thread (/usr/lib/libc.so.6)\n"),
                  ==, "game::World::run");
  g_assert_cmpstr(find_start_function("\t10 sqlite3_step (/opt/game)\n"
                                      "\t20 [unknown] (/opt/game)\n"
                                      "\t30 [unknown] (/usr/lib/libc.so.6)\n"),
                  ==, "game+0x20");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/perf-recordings/frame-pointers", test_frame_pointers);
  g_test_add_func("/perf-recordings/snapshots", test_snapshots);
  g_test_add_func("/perf-recordings/pipe", test_pipe);
  g_test_add_func("/perf-recordings/unprivileged", test_unprivileged);
  g_test_add_func("/perf-recordings/start-functions", test_start_functions);
  return g_test_run();
}
