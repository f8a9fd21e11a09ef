/* The names in a recording whose binaries have several segments, or change before it is saved. The two
 * nappers have no build id, and differ only in a name of the same length. */
#include <glib/gstdio.h>
#include <utime.h>

#include "machine.h"

#define FIRST STS_BUILD_DIR "/tests/record/first_nap"
#define OTHER STS_BUILD_DIR "/tests/record/other_nap"

static void install(const char *built, const char *name) {
  g_autofree char *bytes = NULL;
  gsize size;

  g_assert_true(g_file_get_contents(built, &bytes, &size, NULL));
  g_unlink(home_path(name));
  g_chmod(sts_test_write(name, bytes, (gssize)size), 0700);
}

static gboolean has_function(const StsCapture *capture, const char *function) {
  for (StsStackId id = 1; id < capture->stacks.table.n_rows; id++)
    if (stack_has(capture, id, function))
      return TRUE;
  return FALSE;
}

static void assert_named(const StsCapture *capture) {
  g_assert_true(has_function(capture, "first_nap"));
  g_assert_true(has_function(capture, "far_nap"));
  g_assert_true(has_function(capture, "main"));
  g_assert_false(has_function(capture, "other_nap"));
}

typedef struct {
  const char *name, *change;
  gboolean is_old; /* and so held by a descriptor, not a copy */
  gboolean is_lost;
} Fate;

static const Fate fates[] = {
    {"kept", "true"},
    {"overwritten", "cp next app"},
    {"replaced", "mv next app"},
    {"deleted", "rm app"},
    {"old-and-replaced", "mv next app", TRUE},
    {"old-and-overwritten", "cp next app", TRUE, TRUE},
};

static gboolean has_naps(const StsCapture *capture) {
  return has_function(capture, "far_nap");
}

/* The binary changes only once the recorder has had the chance to see it. */
static void test_fate(gconstpointer data) {
  const Fate *fate = data;
  g_autofree char *arguments =
      g_strdup_printf("-o %s.stallscope -- sh -c './app; %s'", fate->name, fate->change);
  g_autofree char *output = g_strconcat(fate->name, ".stallscope", NULL);

  if (!machine_can_record())
    return;
  install(FIRST, "app");
  install(OTHER, "next");
  if (fate->is_old)
    g_utime(home_path("app"), &(struct utimbuf){1, 1});
  g_autoptr(GSubprocess) recorder = recorder_start(arguments, 0);
  wait_for_journal(output, has_naps);
  recorder_finish(recorder, 0, NULL);

  g_autoptr(StsCapture) capture = open_at_home(output);
  g_assert_cmpint(sts_test_has_warning(capture, "/app, was changed"), ==, fate->is_lost);
  if (fate->is_lost)
    g_assert_false(has_function(capture, "other_nap"));
  else
    assert_named(capture);
}

static void test_running_and_replaced(void) {
  if (!machine_can_record())
    return;
  install(FIRST, "running");
  g_autoptr(GSubprocess) napper = g_subprocess_new(
      G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, home_path("running"), NULL);
  wait_for_line(napper);
  install(OTHER, "running");
  g_autoptr(StsCapture) capture = record_running(napper);

  if (capture)
    assert_named(capture);
}

static gboolean has_first(const StsCapture *capture) {
  return has_function(capture, "first");
}

/* Through a jitdump in the recorder's folder; or without its variables, through a perf map. */
static void test_generated(gconstpointer option) {
  g_autofree char *arguments = g_strdup_printf(
      "-o jit.stallscope %s " STS_BUILD_DIR "/tests/record/jit-subject", (const char *)option);
  const char *output;

  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder = recorder_start(arguments, 0);
  wait_for_journal("jit.stallscope", has_first);
  recorder_finish(recorder, 0, &output);
  g_autofree char *list = g_strchomp(g_strdup(output));
  assert_contains(list, g_str_equal(option, "--") ? "/jit-" : "/tmp/perf-");
  g_assert_false(g_file_test(list, G_FILE_TEST_EXISTS));

  g_autoptr(StsCapture) capture = open_at_home("jit.stallscope");
  guint n_seconds = 0;
  for (StsStackId id = 1; id < capture->stacks.table.n_rows; id++) {
    g_assert_false(stack_has(capture, id, "first") && stack_has(capture, id, "second_naps"));
    g_assert_false(stack_has(capture, id, "second") && stack_has(capture, id, "first_naps"));
    n_seconds += stack_has(capture, id, "second") && stack_has(capture, id, "main");
  }
  g_assert_true(has_first(capture));
  g_assert_cmpuint(n_seconds, >, 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(fates); i++) {
    g_autofree char *name = g_strconcat("/recorded-binaries/", fates[i].name, NULL);
    g_test_add_data_func(name, &fates[i], test_fate);
  }
  g_test_add_func("/recorded-binaries/running-and-replaced", test_running_and_replaced);
  g_test_add_data_func("/recorded-binaries/jitdump", "--", test_generated);
  g_test_add_data_func("/recorded-binaries/perf-map", "--no-runtime-switches --", test_generated);
  g_test_add_data_func("/recorded-binaries/own-switch", "-- DOTNET_PerfMapEnabled=3", test_generated);
  return g_test_run();
}
