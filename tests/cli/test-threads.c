/* No answer may depend on how many threads there are, or on where the input is cut into blocks. */
#include "shell.h"

/* A native file holds all that was loaded, so equal files give equal answers. */
static const char *load(const char *path, guint n_threads, guint block_size) {
  g_autofree char *line = g_strdup_printf("export STALLSCOPE_THREADS=%u STALLSCOPE_BLOCK_SIZE=%u;"
                                          "cli convert %s -o ~/saved && cksum < ~/saved",
                                          n_threads, block_size, path);
  Result result = run(line);

  g_assert_cmpint(result.status, ==, 0);
  return result.out;
}

/* With other cuts, texts are met in another order and get other ids, so here the answers are compared. */
static const char *ask(const char *path, guint block_size) {
  g_autofree char *line = g_strdup_printf(
      "export STALLSCOPE_THREADS=3 STALLSCOPE_BLOCK_SIZE=%u; cli convert %s -o ~/saved || exit;"
      "for command in info stalls switches markers; do cli $command ~/saved --json; done",
      block_size, path);
  Result result = run(line);

  g_assert_nonnull(strstr(result.out, "start_ns"));
  return result.out;
}

static void compare(const char *path) {
  enum { SMALL = 997, USUAL = 1 << 18 };

  g_assert_cmpstr(load(path, 1, SMALL), ==, load(path, 4, SMALL));
  g_assert_true(g_str_equal(ask(path, SMALL), ask(path, USUAL)));
}

static void test_file(gconstpointer path) {
  compare(path);
}

static void test_made(gconstpointer command) {
  g_autofree char *line = g_strdup_printf("%s > ~/made", (const char *)command);

  assert_prints(line, "");
  compare("~/made");
}

#define MAKE_JSON "'" STS_MAKE_TRACE_JSON "' "

/* Wherever a block begins, what looks like two events may be arguments, a text or a comment. */
#define DECOYS \
  "{ echo '['; for i in $(seq 3000); do printf '%s\\n' '{\"ph\":\"X\",\"ts\":'$i',\"dur\":1,\"name\":\"a\\\\" \
  "\\\"},{\\u00e9'$i'\",\"args\":{\"list\":[{\"ph\":\"i\",\"ts\":1},{\"ph\":\"i\",\"ts\":2},{}]}}," \
  "/* },{\"ph\":\"i\",\"ts\":3}, */'; done; echo '{}]'; }"

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_data_func("/threads/ftrace", "'" STS_MAKE_CAPTURE "' 20000 200", test_made);
  g_test_add_data_func("/threads/ftrace-stacks", "tests/data/kernel-stacks.ftrace.txt.xz", test_file);
  g_test_add_data_func("/threads/perf-script", "tests/data/frames-fp.script.txt.xz", test_file);
  g_test_add_data_func("/threads/trace-dat", "tests/import/kernel/data/frames-without-kallsyms.trace.dat.xz",
                       test_file);
  g_test_add_data_func("/threads/json", MAKE_JSON "flows 1", test_made);
  g_test_add_data_func("/threads/json-lines", MAKE_JSON "edges 1 | grep '\"ph\"' | sed 's/,$//'", test_made);
  g_test_add_data_func("/threads/json-decoys", DECOYS, test_made);
  return g_test_run();
}
