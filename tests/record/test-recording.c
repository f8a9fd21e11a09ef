/* StsRecording, with shell scripts in the place of the helper and of sudo. */
#include <glib/gstdio.h>

#include "sts-journal.h"
#include "sts-recording.h"
#include "sts-test.h"

static const char *write_anew(const char *name, const void *bytes, gssize length) {
  g_unlink(sts_test_write(name, "", 0));
  return sts_test_write(name, bytes, length);
}

static const char *write_script(const char *name, const char *body) {
  g_autofree char *text = g_strconcat("#!/bin/sh\n", body, "\n", NULL);
  const char *path = write_anew(name, text, -1);

  g_chmod(path, 0700);
  return path;
}

static void write_record(const char *name, StsRecord head, const char *text) {
  g_autoptr(GByteArray) bytes = g_byte_array_new();

  head.size = sizeof head + strlen(text);
  g_byte_array_append(bytes, (const guint8 *)&head, sizeof head);
  g_byte_array_append(bytes, (const guint8 *)text, strlen(text));
  write_anew(name, bytes->data, bytes->len);
}

static const char *const working_helper =
    "cd; echo \"$@\" >arguments; [ $1 != --command ] || head -c 8 | wc -c >token; "
    "cat ready marker; head -c 1 >/dev/null; cat end";

typedef struct {
  StsRecordOptions options;
  StsRecording *recording;
  GCancellable *cancellable;
  GString *stages;
  GAsyncResult *result;
  StsCapture *capture;
  GError *error;
} Fixture;

static void set_up(Fixture *self, gconstpointer unused) {
  *self = (Fixture){STS_RECORD_OPTIONS_INIT, NULL, g_cancellable_new(), g_string_new(NULL)};
  self->options.output = write_anew("out.stallscope", "old", -1);
  self->options.pid = getpid();
  write_script("sudo", "exec \"$@\"");
  write_record("ready", (StsRecord){.type = STS_RECORD_READY}, "");
  write_record("marker", (StsRecord){.type = STS_RECORD_TRACE_MARKER, .tid = 7, .pid = 7, .time = 100},
               "Hello");
  write_record("end", (StsRecord){.type = STS_RECORD_END, .time = 200}, "");
  write_record("failure", (StsRecord){.type = STS_RECORD_FAILURE}, "No luck");
}

static void tear_down(Fixture *self, gconstpointer unused) {
  g_clear_object(&self->recording);
  g_clear_object(&self->cancellable);
  g_clear_object(&self->result);
  g_clear_object(&self->capture);
  g_clear_error(&self->error);
  g_string_free(self->stages, TRUE);
}

static void note_stage(StsRecording *recording, Fixture *self) {
  g_string_append_printf(self->stages, "%d", sts_recording_get_stage(recording));
}

static void keep_result(GObject *recording, GAsyncResult *result, gpointer data) {
  ((Fixture *)data)->result = g_object_ref(result);
}

static void start(Fixture *self, const char *helper) {
  self->options.helper = write_script("helper", helper);
  self->recording = sts_recording_new(&self->options);
  g_signal_connect(self->recording, "stage-changed", G_CALLBACK(note_stage), self);
  sts_recording_run_async(self->recording, self->cancellable, keep_result, self);
}

static void wait_until_running(Fixture *self) {
  while (self->stages->len == 0 && !self->result)
    g_main_context_iteration(NULL, TRUE);
}

static void finish(Fixture *self) {
  while (!self->result)
    g_main_context_iteration(NULL, TRUE);
  self->capture = sts_recording_run_finish(self->recording, self->result, &self->error);
}

static void assert_file_ends(const char *name, const char *expected) {
  g_autofree char *path = g_build_filename(g_get_home_dir(), name, NULL), *text = NULL;

  g_file_get_contents(path, &text, NULL, NULL);
  g_assert_true(g_str_has_suffix(text, expected));
}

static void assert_nothing_changed(void) {
  g_autoptr(GDir) home = g_dir_open(g_get_home_dir(), 0, NULL);

  assert_file_ends("out.stallscope", "old");
  for (const char *name; (name = g_dir_read_name(home));)
    g_assert_false(g_str_has_suffix(name, ".journal"));
}

static void test_stop(Fixture *self, gconstpointer unused) {
  self->options.kernel_symbols = TRUE;
  start(self, working_helper);
  wait_until_running(self);
  assert_file_ends("out.stallscope", "old");
  sts_recording_stop(self->recording);
  finish(self);
  g_assert_no_error(self->error);
  g_assert_cmpint(g_ascii_digit_value(self->stages->str[0]), ==, STS_RECORDING_RUNNING);
  g_assert_cmpint(sts_recording_get_stage(self->recording), ==, STS_RECORDING_SAVING);
  g_assert_cmpstr(sts_test_list(self->capture, STS_ITEMS_MARKERS, "name"), ==, "Hello");
  g_assert_cmpuint(self->capture->warnings->len, ==, 0);
  assert_file_ends("arguments", " --switch-stacks --kernel-symbols\n");
  g_autoptr(StsCapture) saved = sts_load(&(StsLoadOptions){.path = self->options.output}, NULL, NULL);
  g_assert_cmpuint(saved->counts.markers, ==, 1);
}

static void keep_copy(StsRecording *recording, StsCapture *capture, const char *path, const GError *failure,
                      GPtrArray *paths) {
  g_assert_no_error(failure);
  g_ptr_array_add(paths, g_strdup(path));
}

static void test_save_now(Fixture *self, gconstpointer unused) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

  write_record("beat", (StsRecord){.type = STS_RECORD_HEARTBEAT, .time = 150}, "");
  self->options.keep_last = STS_SECOND;
  start(self, "cd; echo \"$@\" >arguments; cat ready marker; while cat beat; do sleep 0.02; done & "
              "head -c 1 >/dev/null; kill $!; cat end");
  g_signal_connect(self->recording, "copied", G_CALLBACK(keep_copy), paths);
  wait_until_running(self);
  for (guint n_wanted = 1; n_wanted <= 2; n_wanted++) {
    sts_recording_save_now(self->recording);
    while (paths->len < n_wanted)
      g_main_context_iteration(NULL, TRUE);
  }
  g_assert_cmpint(sts_recording_get_stage(self->recording), ==, STS_RECORDING_RUNNING);
  g_assert_cmpuint(sts_recording_get_size(self->recording), >, 0);
  assert_file_ends("arguments", " --heartbeat --switch-stacks\n");
  assert_file_ends("out.stallscope", "old");
  g_assert_cmpstr(paths->pdata[0], !=, paths->pdata[1]);
  g_autoptr(StsCapture) copy = sts_load(&(StsLoadOptions){.path = paths->pdata[1]}, NULL, NULL);
  g_assert_cmpstr(sts_test_list(copy, STS_ITEMS_MARKERS, "name"), ==, "Hello");
  g_assert_cmpuint(copy->warnings->len, ==, 0);
  sts_recording_stop(self->recording);
  finish(self);
  g_assert_no_error(self->error);
}

static void test_command(Fixture *self, gconstpointer unused) {
  self->options.command = (const char *const[]){"sh", "-c", "echo $USER_WISH >wish; exit 3", NULL};
  self->options.folder = g_get_home_dir();
  start(self, working_helper);
  finish(self);
  g_autofree char *ending = sts_recording_describe_command(self->recording);
  g_assert_no_error(self->error);
  g_assert_cmpstr(ending, ==, "sh exited with status 3.");
  assert_file_ends("wish", "granted\n");
  assert_file_ends("arguments", "--command --sample-rate=997 --buffer=32 --switch-stacks\n");
  assert_file_ends("token", "8\n");
}

static void test_missing_command(Fixture *self, gconstpointer unused) {
  self->options.command = (const char *const[]){"/no/such/program", NULL};
  start(self, working_helper);
  finish(self);
  g_assert_error(self->error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);
  assert_nothing_changed();
}

static void test_cancel(Fixture *self, gconstpointer unused) {
  start(self, working_helper);
  wait_until_running(self);
  g_cancellable_cancel(self->cancellable);
  finish(self);
  g_assert_error(self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_nothing_changed();
}

static void test_stop_while_starting(Fixture *self, gconstpointer unused) {
  start(self, "exec sleep 60");
  sts_recording_stop(self->recording);
  finish(self);
  g_assert_error(self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_nothing_changed();
}

static void test_helper_gives_up(Fixture *self, gconstpointer unused) {
  start(self, "cd; cat failure");
  finish(self);
  g_assert_cmpstr(self->error->message, ==, "No luck");
  assert_nothing_changed();
}

static void test_helper_dies(Fixture *self, gconstpointer unused) {
  start(self, "cd; cat ready marker");
  finish(self);
  g_assert_no_error(self->error);
  g_assert_true(sts_test_has_warning(self->capture, "cut short"));
  g_assert_cmpuint(self->capture->counts.markers, ==, 1);
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;

  sts_test_init(&argc, &argv);
  if (!sts_recording_check_support(&error)) {
    g_print("1..0 # SKIP %s\n", error->message);
    return EXIT_SUCCESS;
  }
  g_autofree char *path = g_strconcat(g_getenv("HOME"), ":", g_getenv("PATH"), NULL);
  g_setenv("PATH", path, TRUE);
  g_setenv("USER_WISH", "granted", TRUE);
  g_test_add("/recording/stop", Fixture, NULL, set_up, test_stop, tear_down);
  g_test_add("/recording/save-now", Fixture, NULL, set_up, test_save_now, tear_down);
  g_test_add("/recording/command", Fixture, NULL, set_up, test_command, tear_down);
  g_test_add("/recording/missing-command", Fixture, NULL, set_up, test_missing_command, tear_down);
  g_test_add("/recording/cancel", Fixture, NULL, set_up, test_cancel, tear_down);
  g_test_add("/recording/stop-while-starting", Fixture, NULL, set_up, test_stop_while_starting, tear_down);
  g_test_add("/recording/helper-gives-up", Fixture, NULL, set_up, test_helper_gives_up, tear_down);
  g_test_add("/recording/helper-dies", Fixture, NULL, set_up, test_helper_dies, tear_down);
  return g_test_run();
}
