#include "sts-kernel-test.h"

static void assert_passes_over(const StsCapture *capture, const char *kinds) {
  g_assert_cmpuint(capture->warnings->len, ==, 1);
  g_assert_true(sts_test_has_warning(capture, "passed over") && sts_test_has_warning(capture, kinds));
}

static void test_recording(void) {
  g_autoptr(StsCapture) capture = sts_test_load(DATA "straced.strace.txt.xz");

  g_assert_cmpstr(capture->format, ==, "strace");
  assert_passes_over(capture, "futex (");
  g_assert_false(sts_capture_has_scheduling(capture));
  assert_list(capture, THREADS, "tid pid name",
              "222 222 AppMain|223 222 Worker 1|224 222 Worker 2|225 222 Streamer|226 222 Logger");
  g_assert_nonnull(strstr(sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "thread path bytes"),
                          "Streamer /assets/größe.bin 1048576"));
}

static void test_blocking_calls(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text(
      "7 1.000000 futex(0x10, FUTEX_WAIT_PRIVATE, 2, NULL <unfinished ...>\n"
      "8 1.000100 clock_nanosleep(CLOCK_REALTIME, 0, {tv_sec=0, tv_nsec=2000000}, NULL) = 0 <0.002000>\n"
      "8 1.003000 futex(0x10, FUTEX_WAKE_PRIVATE, 1) = 1 <0.000010>\n"
      "7 1.003100 <... futex resumed>) = 0 <0.003050>\n"
      "7 1.004000 wait4(-1, 0x7ffc, WNOHANG, NULL) = 0 <0.000010>\n"
      "7 1.005000 poll([{fd=3, events=POLLIN}], 1, -1 <unfinished ...>\n"
      "8 1.009000 +++ exited with 0 +++\n");

  assert_list(capture, MARKERS, "tid name duration_ns open",
              "7 futex 3050000 false|8 clock_nanosleep 2000000 false|7 poll 4000000 true");
}

/* Following descriptors must find what -y prints, but for symbolic links and files opened before. */
static void test_without_paths(void) {
  g_autoptr(GBytes) bytes = sts_test_read(DATA "straced.strace.txt.xz");
  g_autoptr(GRegex) annotation = g_regex_new("</[^>]*>", G_REGEX_RAW, 0, NULL);
  g_autofree char *bare = g_regex_replace_literal(annotation, g_bytes_get_data(bytes, NULL),
                                                  (gssize)g_bytes_get_size(bytes), 0, "", 0, NULL);
  g_autoptr(StsCapture) with = load_bytes(bytes);
  g_autoptr(StsCapture) without = sts_test_load_text(bare);
  g_autoptr(GString) expected =
      g_string_new(sts_test_list(with, STS_ITEMS_FILE_OPERATIONS, "tid start_ns duration_ns path"));

  g_string_replace(expected, "/usr/lib/", "/lib/", 0);
  g_string_replace(expected, "/tmp/out/frames-strace.truth.jsonl", "fd 1 of framelab", 0);
  assert_list(without, FILE_OPERATIONS, "tid start_ns duration_ns path", expected->str);
}

static void test_syntax(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text(
      "7<app> 1.000000 [  1] [00007f00] write(3</a\\76 \\\"b\\\", \\303\\266>, \"x) = 9 <1.0>\\\"\"..., 50) = 50 <0.000010>\n"
      " > /usr/lib/libc.so.6(write+0x10) [0x1234]\n"
      "7<app> 1.000100 pread64(4</gone>(deleted),  <unfinished ...>\n"
      "8<other> 1.000101 --- SIGCHLD {si_signo=SIGCHLD} ---\n"
      "8<other> 1.000102 write(1</dev/pts/0<char 136:0>>, \"a\", 1) = 1 <0.000010>\n"
      "8<other> 1.000200 read(5<UNIX-STREAM:[1->2]>, \"a\", 1) = 1 <0.000010>\n"
      "8<\\x6fther> 1.000300 fsync(6<\\x2f\\x62>)      = -1 EIO (Input/output error) <0.000030>\n"
      "7<app> 1.000900 <... pread64 resumed>\"abc\", 3, 0) = 3 <0.000700>\n"
      "7<app> 1.001000 +++ exited with 0 +++\n"
      "% time     seconds  usecs/call     calls    errors syscall\n"
      "100.00    0.000700         700         1           pread64\n");

  assert_passes_over(capture, ": SIGCHLD (1).");
  assert_list(capture, FILE_OPERATIONS, "thread path duration_ns bytes",
              "app /a> \"b\", ö 10000 50|app /gone 700000 3|other /b 30000 null");
}

static void test_descriptors(void) {
  g_autoptr(StsCapture) capture =
      sts_test_load_text("7 1.000000 execve(\"/bin/sh\", [\"sh\"], 0x1 /* 1 var */) = 0 <0.000001>\n"
                         "7 1.000100 openat(AT_FDCWD, \"/d\", O_RDONLY|O_CLOEXEC) = 3 <0.000001>\n"
                         "7 1.000200 openat(3, \"f\", O_RDWR) = 4 <0.000001>\n"
                         "7 1.000250 fcntl(4, F_GETFL) = 3 <0.000001>\n"
                         "7 1.000260 fsync(3) = 0 <0.000001>\n"
                         "7 1.000300 pipe2([5, 6], 0) = 0 <0.000001>\n"
                         "7 1.000400 fcntl(4, F_DUPFD_CLOEXEC, 10) = 10 <0.000001>\n"
                         "7 1.000500 vfork( <unfinished ...>\n"
                         "8 1.000600 write(10, \"a\", 1) = 1 <0.000001>\n"
                         "8 1.000700 execve(\"/bin/cat\", [\"cat\"], 0x1 /* 1 var */) = 0 <0.000001>\n"
                         "7 1.000800 <... vfork resumed>) = 8 <0.000290>\n"
                         "8 1.000900 read(4, \"a\", 1) = 1 <0.000001>\n"
                         "8 1.001000 read(10, \"a\", 1) = 1 <0.000001>\n"
                         "8 1.001100 write(6, \"a\", 1) = 1 <0.000001>\n"
                         "8 1.001200 read(11, 0x1, 1) = -1 EBADF (Bad file descriptor) <0.000001>\n");

  assert_list(capture, THREADS, "tid pid name", "7 7 sh|8 8 cat");
  assert_list(capture, FILE_OPERATIONS, "tid path", "7 /d|8 /d/f|8 /d/f|8 fd 10 of cat");
}

/* Lines have no id while there is one thread, and notices and the program's output break them. */
static void test_terminal(void) {
  g_autoptr(StsCapture) capture =
      sts_test_load_text("$ strace -f -tt -T ./app\n"
                         "23:59:59.999000 open(\"/a\", O_RDWR) = 3 <0.000001>\n"
                         "23:59:59.999100 clone3({flags=CLONE_VM|CLONE_THREAD}strace: Process 21 attached\n"
                         " => {parent_tid=[21]}, 88) = 21 <0.000020>\n"
                         "[pid    21] 23:59:59.999200 read(3, \"a\", 1) = 1 <0.000005>\n"
                         "[pid    20] 23:59:59.999300 write(3, \"hello\\n\", 6hello\n"
                         ") = 6 <0.000006>\n"
                         "[pid    20] 23:59:59.999400 +++ exited with 0 +++\n"
                         "00:00:00.000500 fsync(3) = 0 <0.000007>\n");

  assert_no_warnings(capture);
  assert_list(capture, FILE_OPERATIONS, "tid path start_ns duration_ns",
              "21 /a 86399999200000 5000|20 /a 86399999300000 6000|21 /a 86400000500000 7000");
}

static void test_clocks(void) {
  g_autoptr(StsCapture) coarse = sts_test_load_text("7 00:00:01 read(3</a>, \"\", 1) = 0 <0.200000>\n"
                                                    "8 00:00:01 read(3</a>, \"\", 1) = 0 <0.300000>\n"
                                                    "7 00:00:02 read(3</a>, \"\", 1) = 0 <0.100000>\n");
  g_autoptr(StsCapture) relative = sts_test_load_text("     0.000000 read(3</a>, \"\", 1) = 0 <0.000001>\n"
                                                      "     0.000020 read(3</a>, \"\", 1) = 0 <0.000001>\n"
                                                      "     0.000010 read(3</a>, \"\", 1) = 0 <0.000001>\n");

  assert_list(coarse, FILE_OPERATIONS, "start_ns", "1000000000|1200000000|2000000000");
  g_assert_true(sts_test_has_warning(coarse, "whole seconds"));
  assert_list(relative, FILE_OPERATIONS, "start_ns", "0|20000|30000");
  g_assert_true(sts_test_has_warning(relative, "shown as 1"));
}

static void test_bad_input(void) {
  g_autoptr(StsCapture) cut = sts_test_load_text("7 1.000000 read(3</a>, \"\", 1) = 0 <0.000001>\n"
                                                 "junk\n"
                                                 "7 1.000100 read(3</a>, \"\", 1) = 0 <0.0");

  g_assert_true(sts_test_has_warning(cut, "line 2"));
  g_assert_true(sts_test_has_warning(cut, "cut off"));
  assert_list(cut, FILE_OPERATIONS, "duration_ns open", "1000 false|0 true");
  assert_refused("read(3, \"\", 1) = 0 <0.000001>\n", -1, "no times; record again, adding -ttt");
  assert_refused("7 1.000000 read(3, \"\", 1) = 0\n", -1, "no durations; record again, adding -T");
  assert_refused("7 pause() = 0\n7 +++ exited with 0 +++\n", -1, "no times and no durations");
  assert_refused("poll([], 0, 1) = 0\npoll([], 0, 1) = 0\npoll([], 0, 1) = 0\n", -1,
                 "no times and no durations");
  assert_refused("% time     seconds  usecs/call     calls    errors syscall\n", -1, "strace -c");
  assert_refused("f(1) = 1\nf(2) = 1\nf(3) = 2\n", -1, "not a capture");
}

static void test_mangled(void) {
  g_autoptr(GBytes) whole = sts_test_read(DATA "straced.strace.txt.xz");
  g_autoptr(GBytes) sample = g_bytes_new_from_bytes(whole, 0, 30000);

  sts_test_mangle(sample, 6, 150);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/strace/recording", test_recording);
  g_test_add_func("/strace/without-paths", test_without_paths);
  g_test_add_func("/strace/syntax", test_syntax);
  g_test_add_func("/strace/descriptors", test_descriptors);
  g_test_add_func("/strace/terminal", test_terminal);
  g_test_add_func("/strace/clocks", test_clocks);
  g_test_add_func("/strace/bad-input", test_bad_input);
  g_test_add_func("/strace/mangled", test_mangled);
  g_test_add_func("/strace/blocking-calls", test_blocking_calls);
  return g_test_run();
}
