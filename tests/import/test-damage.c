/* Bad input: each file is refused with its cause, or opens with what is whole and a warning. */
#include "sts-test.h"

static void test_mangled(gconstpointer path) {
  enum { SAMPLE_SIZE = 60000 };
  g_autoptr(GBytes) whole = sts_test_read(path);
  g_autoptr(GBytes) sample = g_bytes_new_from_bytes(whole, 0, MIN(g_bytes_get_size(whole), SAMPLE_SIZE));

  sts_test_mangle(sample, 1, 90);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_data_func("/damage/mangled/ftrace", "data/demo/frames.ftrace.txt.xz", test_mangled);
  g_test_add_data_func("/damage/mangled/stacks", "tests/data/kernel-stacks.ftrace.txt.xz", test_mangled);
  g_test_add_data_func("/damage/mangled/report", "tests/data/frames.report.txt.xz", test_mangled);
  g_test_add_data_func("/damage/mangled/perf-script", "tests/data/frames-fp.script.txt.xz", test_mangled);
  return g_test_run();
}
