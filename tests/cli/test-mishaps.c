/* A full disk gives a message and costs no file. A closed pipe ends the program quietly. */
#include <signal.h>

#include "shell.h"

#define DEMO "data/demo/frames.ftrace.txt.xz"

/* The limit on file sizes fails a write as a full disk does, and needs no rights. */
static void test_full_disk(gconstpointer line) {
  g_autofree char *script = g_strdup_printf(
      "mkdir ~/full; echo old > ~/full/old.png; ln ~/full/old.png ~/full/twin; (ulimit -f 8; %s); status=$?;"
      "cd ~/full; echo $(ls -A) $(cat old.png twin); cd; rm -r full; exit $status",
      (const char *)line);

  assert_tells(script, 1, "cannot be written: File too large");
  g_assert_cmpstr(run(script).out, ==, "old.png twin old old\n");
}

static void test_full_output(void) {
  assert_tells("cli switches " DEMO " --json > /dev/full", 1, "No space left on device");
  assert_tells("cli switches " DEMO " --csv > /dev/full", 1, "No space left on device");
  assert_tells("ulimit -f 8; cli switches " DEMO " > ~/table", 1, "File too large");
}

/* The output is far more than a pipe holds. */
static void test_closed_pipe(gconstpointer options) {
  g_autofree char *line =
      g_strdup_printf("{ cli switches " DEMO " %s; echo $? > ~/status; } | true; exit $(cat ~/status)",
                      (const char *)options);
  g_autofree char *ignoring = g_strconcat("trap '' PIPE; ", line, NULL);
  Result signalled = run(line), failed = run(ignoring);

  g_assert_cmpint(signalled.status, ==, 128 + SIGPIPE);
  g_assert_cmpstr(signalled.err, ==, "");
  g_assert_cmpint(failed.status, ==, 1);
  g_assert_cmpstr(failed.err, ==, "");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  (void)signal(SIGPIPE, SIG_DFL);
  g_test_add_data_func("/mishaps/full-disk/convert", "cli convert " DEMO " -o ~/full/old.png",
                       test_full_disk);
  g_test_add_data_func("/mishaps/full-disk/render", "cli render " DEMO " -o ~/full/old.png", test_full_disk);
  g_test_add_data_func("/mishaps/full-disk/render-new", "cli render " DEMO " -o ~/full/new.svg",
                       test_full_disk);
  g_test_add_func("/mishaps/full-output", test_full_output);
  g_test_add_data_func("/mishaps/closed-pipe/table", "", test_closed_pipe);
  g_test_add_data_func("/mishaps/closed-pipe/csv", "--csv", test_closed_pipe);
  g_test_add_data_func("/mishaps/closed-pipe/json", "--json", test_closed_pipe);
  return g_test_run();
}
