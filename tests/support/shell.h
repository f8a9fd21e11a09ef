/* Runs the command line as a user would. */
#pragma once

#include <sys/wait.h>

#include "sts-test.h"

typedef struct {
  int status;
  const char *out, *err;
} Result;

/* Runs a shell line, in which "cli" runs the program, in the source folder and the C locale. */
static inline Result run(const char *line) {
  g_autoptr(GError) error = NULL;
  char *out, *err;
  int status;

  g_autofree char *script = g_strconcat("cli() { \"$PROGRAM\" \"$@\"; }; ", line, NULL);
  g_setenv("PROGRAM", STS_CLI, TRUE);
  g_setenv("LC_ALL", "C", TRUE);
  g_spawn_sync(sts_test_path(""), (char *[]){(char *)"sh", (char *)"-c", script, NULL}, NULL,
               G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err, &status, &error);
  g_assert_no_error(error);
  g_test_queue_free(out);
  g_test_queue_free(err);
  return (Result){WEXITSTATUS(status), out, err};
}

static inline void assert_prints(const char *line, const char *want) {
  Result result = run(line);

  g_assert_cmpstr(result.out, ==, want);
  g_assert_cmpint(result.status, ==, 0);
}

static inline void assert_tells(const char *line, int status, const char *part) {
  Result result = run(line);

  if (result.status != status || !strstr(result.err, part))
    g_error("“%s” exits with %d and tells “%s”", line, result.status, result.err);
}
