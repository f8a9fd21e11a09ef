/* The words for people. */
#include "sts-labels.h"
#include "sts-test.h"

#define CHAIN "tests/data/cases/chain.txt"

/* Takes the label. */
#define assert_label(call, expected) \
  G_STMT_START { \
    g_autofree char *label = (call); \
    g_assert_cmpstr(label, ==, expected); \
  } \
  G_STMT_END

static void test_text(void) {
  assert_label(sts_label_text("größe <b>&"), "größe <b>&");
  assert_label(sts_label_text("a\033[2J\nb\x7f"), "a\\x1b[2J\\x0ab\\x7f");
  /* A terminal's 8-bit escape, a mark that reverses what follows, and a noncharacter. */
  assert_label(sts_label_text("\302\233\342\200\256\357\277\277"), "\\x9b\\u202e\\uffff");
}

static void test_threads(void) {
  g_autoptr(StsCapture) capture = sts_test_load(CHAIN);
  const StsThread *first = sts_test_thread(capture, "Thread#1");

  assert_label(sts_label_thread(capture, first->channel.index), "Thread#1 (1201)");
  assert_label(sts_label_thread(capture, STS_IDLE), "Idle");
  assert_label(sts_label_thread(capture, STS_NO_THREAD), "Unknown");
  assert_label(sts_label_process(capture, first->process), "Thread#1 (1201)");
  assert_label(sts_label_readier(capture, &first->runs, 0), "Thread#2 (1202)");
  assert_label(sts_label_readier(capture, &sts_test_thread(capture, "Thread#2")->runs, 0), "Interrupt");
  assert_label(sts_value_label(capture, sts_value_readier(first->channel.index, TRUE)),
               "Probably: Thread#1 (1201)");
}

static void test_times(void) {
  g_autoptr(StsCapture) capture = sts_test_load(CHAIN);
  StsTime start = capture->range.start;

  assert_label(sts_label_time(capture, start + 5300000), "5.300 ms");
  assert_label(sts_label_time(capture, start + 5300001), "5.300001 ms");
  assert_label(sts_label_range(capture, (StsRange){start + 1000000, start + 6000000}), "1.00 ms – 6.00 ms");
  assert_label(sts_label_range(capture, (StsRange){0, start + 6000000}), "0.00 ms – 6.00 ms");
  assert_label(sts_value_label(capture, sts_value(STS_VALUE_DURATION, 600000)), "600.0 µs");
}

static void test_shares(void) {
  assert_label(sts_label_percent(sts_percent(9, 20)), "45.0%");
  assert_label(sts_label_percent(sts_percent(1, 10000)), "<0.1%");
  assert_label(sts_label_percent(sts_percent(0, 20)), "0.0%");
  assert_label(sts_label_percent(sts_percent(1, 0)), "0.0%");
}

static void test_paths(void) {
  g_autoptr(StsCapture) capture = sts_test_load(CHAIN);

  g_assert_cmpstr(sts_path_get_name(capture, "/data/a\\b.txt"), ==, "a\\b.txt");
  capture->format = "etl";
  g_assert_cmpstr(sts_path_get_name(capture, "C:\\data\\b.txt"), ==, "b.txt");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/labels/text", test_text);
  g_test_add_func("/labels/threads", test_threads);
  g_test_add_func("/labels/times", test_times);
  g_test_add_func("/labels/shares", test_shares);
  g_test_add_func("/labels/paths", test_paths);
  return g_test_run();
}
