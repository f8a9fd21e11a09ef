/* What is made from a capture has no more readers than it, never takes its place, and cannot drive a
 * terminal. */
#include <fcntl.h>
#include <unistd.h>

#include "shell.h"

#define IN_NEW_FOLDER \
  "cd \"$(mktemp -d -p ~)\"; umask 022; printf '%s' '[{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":9," \
  "\"name\":\"a\\u001b[31m\\u009b\\u202e\\nb\"}]' > in; "

static void test_modes(gconstpointer command) {
  static const struct {
    const char *before, *input, *mode;
  } cases[] = {
      {"chmod 600 in;", "in", "600\n"},
      {"chmod 640 in;", "in", "640\n"},
      {"chmod 604 in;", "in", "600\n"},
      {"chmod 444 in;", "in", "644\n"},
      {"umask 077;", "in", "600\n"},
      {"chmod 600 in; touch out.png; chmod 666 out.png;", "in", "600\n"},
      {"touch out.png; chmod 640 out.png;", "in", "640\n"},
      {"", "- < in", "644\n"},
      {"cat in |", "-", "600\n"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *line = g_strconcat(IN_NEW_FOLDER, cases[i].before, " cli ", command, " ", cases[i].input,
                                        " -o out.png && stat -c %a out.png", NULL);
    assert_prints(line, cases[i].mode);
  }
}

static void test_other_group(void) {
  if (geteuid() != 0) {
    g_test_skip("Only root can give a file to any group");
    return;
  }
  assert_prints(IN_NEW_FOLDER "chmod 640 in; chgrp 77 in; cli convert in -o out; stat -c %a out", "600\n");
  assert_prints(IN_NEW_FOLDER
                "chmod 640 in; touch out; chgrp 77 in out; cli convert in -o out; stat -c %a:%g out",
                "640:77\n");
}

static void test_source_stays(void) {
  static const char *const lines[] = {
      "cli convert in -o in",
      "cli convert in -o ./././in",
      "cli convert - -o in < in",
      "ln -s in out; cli convert in -o out",
      "ln -s in out; cli convert out -o in",
      "ln in out; cli convert in -o out",
      "ln -s in out.png; cli render in -o out.png",
      "cli convert in -o all; mv all in; cp in copy; cli convert in --to +0.000005 -o in",
      "cli convert in -o all; xz < all > in; cp in copy; cli convert in -o in",
  };

  for (gsize i = 0; i < G_N_ELEMENTS(lines); i++) {
    g_autofree char *line = g_strconcat(IN_NEW_FOLDER "cp in copy; ", lines[i],
                                        "; status=$?; cmp in copy || exit 9; exit $status", NULL);
    assert_tells(line, 1, "is the capture itself");
  }
  assert_prints(IN_NEW_FOLDER "cli convert in -o all; cp all copy; cli convert all -o all && cmp all copy",
                "");
}

/* The output must be less than a terminal holds. */
static const char *show_on_terminal(const char *options) {
  enum { SIZE = 4096 };
  int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  char *shown = g_malloc0(SIZE);

  g_test_queue_free(shown);
  g_assert_true(terminal >= 0 && unlockpt(terminal) == 0);
  g_autofree char *line =
      g_strconcat(IN_NEW_FOLDER "cli markers in ", options, " > ", ptsname(terminal), NULL);
  assert_prints(line, "");
  while (read(terminal, shown + strlen(shown), SIZE - 1 - strlen(shown)) > 0)
    continue;
  close(terminal);
  return shown;
}

static void test_terminal(void) {
  g_assert_nonnull(strstr(show_on_terminal("--csv"), "a\\x1b[31m\\x9b\\u202e\\x0ab"));
  g_assert_nonnull(strstr(show_on_terminal(""), "a\\x1b[31m\\x9b\\u202e\\x0ab"));
  g_assert_nonnull(strstr(show_on_terminal("--json"), "a\\u001B[31m\\u009b\\u202e\\nb"));
  g_assert_nonnull(
      strstr(run(IN_NEW_FOLDER "cli markers in --csv").out, "\"a\033[31m\302\233\342\200\256\nb\""));
  assert_tells(IN_NEW_FOLDER "cli info \"$(printf 'a\\033\\302\\233')\"", 1, "a\\x1b\\x9b: ");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_data_func("/privacy/modes/convert", "convert", test_modes);
  g_test_add_data_func("/privacy/modes/render", "render --width 200", test_modes);
  g_test_add_func("/privacy/modes/other-group", test_other_group);
  g_test_add_func("/privacy/source-stays", test_source_stays);
  g_test_add_func("/privacy/terminal", test_terminal);
  return g_test_run();
}
