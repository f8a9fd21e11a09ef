/* The ways in which "stallscope-cli record" starts and ends. Each must leave a file that opens. */
#include <glib/gstdio.h>

#include "machine.h"

#define TICK "'" SUBJECT "' tick ticks"

static gboolean has_ticks(const StsCapture *capture) {
  return capture->counts.markers > 5;
}

static void assert_private(const char *path) {
  GStatBuf status;

  g_assert_cmpint(g_stat(path, &status), ==, 0);
  g_assert_cmpint(status.st_mode & 0777, ==, 0600);
}

static void assert_has_ticks(StsCapture *capture) {
  assert_contains(sts_test_list(capture, STS_ITEMS_MARKERS, "name open"), "Tick false");
  assert_contains(sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "path bytes"), "/ticks 4");
  g_assert_cmpuint(count_stalls_in(capture, own_thread(capture, "subject"), "take_nap"), >, 0);
  g_assert_cmpuint(count_stalls_in(capture, own_thread(capture, "subject"), "main"), >, 0);
}

static void test_usage(void) {
  static const char *const wrong[] = {"true",
                                      "-o x",
                                      "-o x --pid 1 true",
                                      "-o x --cgroup / true",
                                      "-o x --cgroup / --stop-with-command",
                                      "-o x --duration 0 true",
                                      "-o x --buffer 3 true",
                                      "-o x --sample-rate -1 true",
                                      "-o - true",
                                      "--finish y",
                                      "-o x --finish y true"};

  for (gsize i = 0; i < G_N_ELEMENTS(wrong); i++) {
    g_autoptr(GSubprocess) recorder = recorder_start(wrong[i], 0);
    recorder_finish(recorder, 2, NULL);
  }
}

static void test_arguments_and_status(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder =
      recorder_start("-o out.stallscope -- sh -c 'printf \"[%s]\" \"$@\"; exit 7' sh -o -- '' --help", 0);
  const char *output;

  assert_contains(recorder_finish(recorder, 0, &output), "sh exited with status 7");
  g_assert_cmpstr(output, ==, "[-o][--][][--help]");
}

static void test_variables(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder =
      recorder_start("-o out.stallscope -- A=1 'B=x =y' sh -c 'printf \"[%s]\" \"$A\" \"$B\" \"$0\"' C=3", 0);
  g_autoptr(GSubprocess) without_command = recorder_start("-o out.stallscope -- A=1", 0);
  const char *output;

  assert_contains(recorder_finish(recorder, 0, &output), "sh exited with status 0");
  g_assert_cmpstr(output, ==, "[1][x =y][C=3]");
  assert_contains(recorder_finish(without_command, 1, NULL), "Name a command after the variables");
}

static void test_crash(void) {
  if (!machine_can_record())
    return;
  const char *said;
  g_autoptr(StsCapture) capture = record("'" SUBJECT "' crash", &said);

  assert_contains(said, "subject was ended by signal 9");
  g_assert_cmpuint(count_stalls_in(capture, own_thread(capture, "subject"), "take_nap"), >, 0);
}

static void test_interrupt(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder = recorder_start("-o interrupted.stallscope " TICK, 0);

  assert_private(wait_for_journal("interrupted.stallscope", has_ticks));
  g_assert_false(g_file_test(home_path("interrupted.stallscope"), G_FILE_TEST_EXISTS));
  g_subprocess_send_signal(recorder, SIGINT);
  g_subprocess_wait(recorder, NULL, NULL);
  assert_contains(recorder_finish(recorder, 0, NULL), "subject is still running");
  g_autoptr(StsCapture) capture = open_at_home("interrupted.stallscope");
  assert_has_ticks(capture);
  g_assert_false(sts_test_has_warning(capture, "cut short"));
  g_assert_false(sts_test_has_warning(capture, "raw stack memory"));
  assert_private(home_path("interrupted.stallscope"));
  g_assert_null(find_journal("interrupted.stallscope"));
}

/* The helper and the finisher share the recorder's standard error, so the end of that shows that they have
 * gone too. Returns the journal's path. */
static const char *kill_recorder(const char *output) {
  g_autofree char *arguments = g_strdup_printf("-o %s %s", output, TICK);
  g_autoptr(GSubprocess) recorder = recorder_start(arguments, 0);
  const char *journal = wait_for_journal(output, has_ticks);

  g_subprocess_force_exit(recorder);
  /* GLib sends the signal from another thread. Closing the input before then would end the recording. */
  g_subprocess_wait(recorder, NULL, NULL);
  assert_contains(recorder_finish(recorder, 128 + SIGKILL, NULL), "Saved ");
  g_assert_null(find_journal(output));
  return journal;
}

static void assert_finished(const char *name) {
  g_autoptr(StsCapture) capture = open_at_home(name);

  assert_has_ticks(capture);
  assert_private(home_path(name));
  g_assert_true(sts_test_has_warning(capture, "cut short"));
  g_assert_false(sts_test_has_warning(capture, "raw stack memory"));
}

static void test_kill_leaves_a_finished_file(void) {
  if (!machine_can_record())
    return;
  kill_recorder("killed.stallscope");
  assert_finished("killed.stallscope");
}

static void test_kill_leaves_no_folders(void) {
  g_autofree char *usual = g_strdup(g_get_tmp_dir());
  const char *folder = home_path("temporary");

  if (!machine_can_record())
    return;
  g_mkdir(folder, 0700);
  g_setenv("TMPDIR", folder, TRUE);
  g_setenv("XDG_RUNTIME_DIR", folder, TRUE);
  kill_recorder("tidy.stallscope");
  g_setenv("TMPDIR", usual, TRUE);
  g_unsetenv("XDG_RUNTIME_DIR");
  g_assert_cmpint(g_rmdir(folder), ==, 0);
}

static void test_kill_keeps_both_files(void) {
  if (!machine_can_record())
    return;
  const char *old = sts_test_write("both.stallscope", "old", -1);
  g_autoptr(GString) name = g_string_new(strrchr(kill_recorder("both.stallscope"), '/') + 1);
  g_autofree char *text = NULL;

  g_file_get_contents(old, &text, NULL, NULL);
  g_assert_cmpstr(text, ==, "old");
  g_string_replace(name, ".journal", ".stallscope", 1);
  assert_finished(name->str);
}

static const char *finish(const char *journal, const char *output, int expected_status) {
  g_autofree char *arguments = g_strdup_printf("--finish '%s' -o %s", journal, output);
  g_autoptr(GSubprocess) finisher = recorder_start(arguments, 0);

  return recorder_finish(finisher, expected_status, NULL);
}

static void test_full_disk(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder = recorder_start("-o full.stallscope " TICK, 12000);

  g_subprocess_wait(recorder, NULL, NULL);
  assert_contains(recorder_finish(recorder, 1, NULL), ".journal, which holds raw stack memory");
  g_assert_false(g_file_test(home_path("full.stallscope"), G_FILE_TEST_EXISTS));
  const char *journal = find_journal("full.stallscope");
  g_autoptr(StsCapture) capture = sts_load(&(StsLoadOptions){.path = journal}, NULL, NULL);
  g_assert_true(sts_test_has_warning(capture, "raw stack memory"));
  finish(journal, "full.stallscope", 0);
  assert_finished("full.stallscope");
  g_assert_null(find_journal("full.stallscope"));
}

static void test_finish_deletes_only_leftovers(void) {
  const char *other =
      sts_test_write("other.journal", "[{\"ph\": \"i\", \"ts\": 0, \"pid\": 1, \"tid\": 1}]", -1);

  assert_contains(finish(other, "never.stallscope", 1), "is no recorder");
  g_assert_cmpint(g_unlink(other), ==, 0);
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder = recorder_start("-o busy.stallscope " TICK, 0);
  assert_contains(finish(wait_for_journal("busy.stallscope", has_ticks), "never.stallscope", 1),
                  "still being recorded");
  recorder_finish(recorder, 0, NULL);
}

/* The child ticks until the recorder's input closes. */
#define LAUNCHER "-- sh -c \"exec 3<&0; " TICK " <&3 &\""

static void test_launcher(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder = recorder_start("-o tree.stallscope " LAUNCHER, 0);
  g_autoptr(GDataInputStream) said = g_data_input_stream_new(g_subprocess_get_stderr_pipe(recorder));

  for (gboolean has_told = FALSE; !has_told;) {
    g_autofree char *line = g_data_input_stream_read_line(said, NULL, NULL, NULL);
    g_assert_nonnull(line);
    has_told = strstr(line, "sh has ended") && strstr(line, "(subject ");
  }
  wait_for_journal("tree.stallscope", has_ticks);
  recorder_finish(recorder, 0, NULL);
  g_autoptr(StsCapture) capture = open_at_home("tree.stallscope");
  g_assert_false(sts_test_has_warning(capture, "cut short"));
  g_assert_true(has_ticks(capture));
}

static void test_stop_with_command(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder = recorder_start("-o short.stallscope --stop-with-command " LAUNCHER, 0);

  g_subprocess_wait(recorder, NULL, NULL);
  assert_contains(recorder_finish(recorder, 0, NULL), "sh exited with status 0");
}

/* Its file was opened, and its code mapped, before the recording. */
static void test_running_process(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) subject =
      g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, SUBJECT, "tick",
                       home_path("ticks"), NULL);

  wait_for_line(subject);
  g_autoptr(StsCapture) capture = record_running(subject);
  if (capture)
    assert_has_ticks(capture);
}

static void test_flight_recorder(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder = recorder_start("-o flight.stallscope --keep-last 200ms " TICK, 0);

  wait_for_line(recorder);
  g_usleep(G_USEC_PER_SEC);
  g_subprocess_send_signal(recorder, SIGUSR1);
  g_usleep(G_USEC_PER_SEC / 10);
  recorder_finish(recorder, 0, NULL);
  g_autoptr(StsCapture) capture = open_at_home("flight.stallscope");
  assert_has_ticks(capture);
  g_assert_null(strstr(sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "call path"), "pread64"));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  umask(022);
  g_test_add_func("/record-command/usage", test_usage);
  g_test_add_func("/record-command/arguments-and-status", test_arguments_and_status);
  g_test_add_func("/record-command/variables", test_variables);
  g_test_add_func("/record-command/crash", test_crash);
  g_test_add_func("/record-command/interrupt", test_interrupt);
  g_test_add_func("/record-command/kill-keeps-both-files", test_kill_keeps_both_files);
  g_test_add_func("/record-command/kill-leaves-a-finished-file", test_kill_leaves_a_finished_file);
  g_test_add_func("/record-command/kill-leaves-no-folders", test_kill_leaves_no_folders);
  g_test_add_func("/record-command/finish-deletes-only-leftovers", test_finish_deletes_only_leftovers);
  g_test_add_func("/record-command/launcher", test_launcher);
  g_test_add_func("/record-command/stop-with-command", test_stop_with_command);
  g_test_add_func("/record-command/full-disk", test_full_disk);
  g_test_add_func("/record-command/running-process", test_running_process);
  g_test_add_func("/record-command/flight-recorder", test_flight_recorder);
  return g_test_run();
}
