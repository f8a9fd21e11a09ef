/* The limits of docs/limits.md: at each a capture opens whole, and past it comes a refusal or a counted cut.
 * The command line runs under caps on memory and CPU time. */
#include "shell.h"
#include "sts-name-table.h"
#include "sts-shapes.h"
#include "wire-text.h"

/* ASan reserves terabytes, so it has to keep the cap itself. */
#ifdef __SANITIZE_ADDRESS__
#define CAPS "ulimit -t 60; export ASAN_OPTIONS=hard_rss_limit_mb=1500; "
#else
#define CAPS "ulimit -t 20; ulimit -d 500000; "
#endif

#define MARK "t-1 [000] 1.000000: tracing_mark_write: "

/* With @warning NULL there must be none. */
static void assert_opens(const GString *file, const char *warning) {
  sts_test_write("capture", file->str, (gssize)file->len);
  if (warning)
    assert_tells(CAPS "cli info ~/capture", 0, warning);
  else
    g_assert_cmpstr(run(CAPS "cli info ~/capture || echo failed >&2").err, ==, "");
}

static void append_many(GString *file, const char *text, gsize count) {
  while (count-- > 0)
    g_string_append(file, text);
}

static void test_line_length(void) {
  g_autoptr(GString) file = g_string_new(MARK "first\n" MARK);

  append_many(file, "a", (1 << 20) - strlen(MARK));
  assert_opens(g_string_append_c(file, '\n'), NULL);
  assert_opens(g_string_insert_c(file, (gssize)file->len - 1, 'a'), "1 unreadable line");
  assert_tells(CAPS "{ echo '" MARK "a'; head -c 600000000 /dev/zero; } | cli info -", 0,
               "1 unreadable line");
}

static void test_unpacked_size(void) {
  assert_tells(CAPS "echo '" MARK "a' | gzip > ~/bomb; head -c 10000000 /dev/zero | gzip > ~/zeros;"
                    "for i in $(seq 20); do cat ~/zeros; done >> ~/bomb; cli info ~/bomb",
               0, "1 unreadable line");
  assert_tells(CAPS "cat $(yes ~/zeros | head -n 2000) >> ~/bomb; cli info ~/bomb", 0,
               "unpacks to more than 500 times its size");
}

static void test_stack_depth(void) {
  g_autoptr(GString) file = g_string_new("t 1 [000] 1.000000: cpu-clock:\n");

  append_many(file, "\t1000 f+0x1 (/bin/t)\n", 4096);
  assert_opens(file, NULL);
  append_many(file, "\t1000 f+0x1 (/bin/t)\n", 100000);
  assert_opens(file, "1 stack was too deep");
}

static void test_cores(void) {
  g_autoptr(GString) file = g_string_new("# entries-in-buffer/entries-written: 1/1 #P:2000000000\n"
                                         "t-1 [8191] 1.000000: tracing_mark_write: last\n");

  assert_opens(file, NULL);
  assert_opens(g_string_append(file, "t-1 [8192] 1.000001: tracing_mark_write: past\n"), "1 unreadable line");
}

static void test_json_nesting(void) {
  enum { DEPTH = 1000000 };
  g_autoptr(GString) file = g_string_new("[{\"ph\":\"i\",\"name\":\"a\",\"ts\":1,\"args\":");

  append_many(file, "{\"a\":[", DEPTH / 2);
  append_many(file, "]}", DEPTH / 2);
  assert_opens(g_string_append(file, "}]"), NULL);
}

static GString *nest_argument(guint depth) {
  g_autoptr(GString) text = g_string_new("1{8:1 11{9:3 23:'a' 4{10:'a' ");

  append_many(text, "12{", depth - 1);
  g_string_append(text, "4:7");
  append_many(text, "}", depth + 2);
  return encode(text->str);
}

static void test_perfetto_nesting(void) {
  g_autoptr(GString) deepest = nest_argument(32);
  g_autoptr(GString) too_deep = nest_argument(1000);

  assert_opens(deepest, NULL);
  assert_opens(too_deep, "1 argument is nested too deeply");
}

/* Each template has the one before for both of its arguments. */
static void test_function_name(void) {
  g_autoptr(GString) symbol = g_string_new("_Z1fI1AIiiE");
  g_autofree char *longest = g_strnfill(STS_MAX_FUNCTION_NAME, 'a'), *whole = sts_demangle(longest);

  for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
    g_string_append_printf(symbol, "S0_IS%c_S%c_E", *digit, *digit);
  g_autofree char *name = sts_demangle(g_string_append(symbol, "Evv")->str);
  g_assert_true(g_str_has_prefix(name, "f<A<int, int>, A<A<int, int>, A<int, int> >"));
  g_assert_cmpstr(name + STS_MAX_FUNCTION_NAME, ==, "…");
  g_assert_cmpstr(whole, ==, longest);
}

/* At this size, quadratic loading breaks a cap. */
static void test_loading(gconstpointer name) {
  g_autoptr(GString) file = g_string_new(NULL);

  sts_shape_find(name)->write(file, 20000);
  sts_test_write("capture", file->str, (gssize)file->len);
  assert_tells(CAPS "cli info ~/capture", 0, "");
}

/* Threads that only take turns wait for nobody, however many they are. */
static void test_crowded_core(void) {
  g_autoptr(GString) file = g_string_new(NULL);

  sts_shape_find("crowded-core")->write(file, 1500);
  sts_test_write("capture", file->str, (gssize)file->len);
  assert_prints(
      CAPS "STALLSCOPE_MAX_STEPS=100000 cli why ~/capture --top 9999 2>/dev/null | grep -c 'has its core'",
      "1500\n");
}

/* This would take the square of its threads in steps. */
static void test_steps(void) {
  g_autoptr(GString) file = g_string_new(NULL);

  sts_shape_find("many-long-stalls")->write(file, 300);
  sts_test_write("capture", file->str, (gssize)file->len);
  assert_tells(CAPS "cli why ~/capture", 0, "");
  assert_tells(CAPS "STALLSCOPE_MAX_STEPS=20000 cli why ~/capture", 1, "would take too long");
  assert_prints("STALLSCOPE_MAX_STEPS=20000 cli why ~/capture --json | wc -c", "0\n");
  assert_tells(CAPS "STALLSCOPE_MAX_STEPS=20000 cli why ~/capture --thread 150", 0, "");
}

/* cairo takes no such character in a PDF, and then draws nothing more. */
static void test_noncharacters(void) {
  sts_test_write("capture", MARK "B|1|\xef\xbf\xbf\n" MARK "E\nt\xef\xb7\x90-2 [000] 2.0: x: y\n", -1);
  assert_tells("cli render ~/capture -o ~/view.pdf", 0, "");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/limits/line-length", test_line_length);
  g_test_add_func("/limits/unpacked-size", test_unpacked_size);
  g_test_add_func("/limits/stack-depth", test_stack_depth);
  g_test_add_func("/limits/cores", test_cores);
  g_test_add_func("/limits/json-nesting", test_json_nesting);
  g_test_add_func("/limits/perfetto-nesting", test_perfetto_nesting);
  g_test_add_func("/limits/function-name", test_function_name);
  g_test_add_data_func("/limits/forks-with-descriptors", "forks-with-descriptors", test_loading);
  g_test_add_data_func("/limits/forks-with-mappings", "forks-with-mappings", test_loading);
  g_test_add_func("/limits/crowded-core", test_crowded_core);
  g_test_add_func("/limits/steps-through-readiers", test_steps);
  g_test_add_func("/limits/noncharacters", test_noncharacters);
  return g_test_run();
}
