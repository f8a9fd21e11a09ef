#include "machine.h"

#include <sys/resource.h>

#include "sts-recording.h"

static const char *keep(char *text) {
  g_test_queue_free(text);
  return text;
}

const char *home_path(const char *name) {
  return keep(g_build_filename(g_getenv("HOME"), name, NULL));
}

static void limit_size(gpointer limit) {
  if (limit)
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){GPOINTER_TO_SIZE(limit), GPOINTER_TO_SIZE(limit)});
}

GSubprocess *recorder_start(const char *arguments, gsize size_limit) {
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
      G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autofree char *line = g_strconcat("'" STS_BUILD_DIR "/src/cli/stallscope-cli' record ", arguments, NULL);
  g_auto(GStrv) words = NULL;

  g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
  g_subprocess_launcher_set_cwd(launcher, g_getenv("HOME"));
  g_subprocess_launcher_unsetenv(launcher, "SUDO_UID");
  g_subprocess_launcher_set_child_setup(launcher, limit_size, GSIZE_TO_POINTER(size_limit), NULL);
  return g_subprocess_launcher_spawnv(launcher, (const char *const *)words, NULL);
}

static const char *collect(GSubprocess *recorder, const char **output) {
  char *out, *said;

  g_assert_true(g_subprocess_communicate_utf8(recorder, NULL, NULL, &out, &said, NULL));
  keep(out);
  if (output)
    *output = out;
  return keep(said);
}

const char *recorder_finish(GSubprocess *recorder, int expected_status, const char **output) {
  const char *said = collect(recorder, output);
  int status = g_subprocess_get_if_exited(recorder) ? g_subprocess_get_exit_status(recorder)
                                                    : 128 + g_subprocess_get_term_sig(recorder);

  if (status != expected_status)
    g_error("The recorder ended with %d, not %d, and said: %s", status, expected_status, said);
  return said;
}

/* Only a lack of rights or of kernel support is an excuse: a program that the kernel rejects is a failure. */
static char *find_obstacle(void) {
  g_autoptr(GError) error = NULL;

  if (!sts_recording_check_support(&error))
    return g_strdup(error->message);
  if (geteuid() != 0)
    return g_strdup("Recording needs root");
  g_autoptr(GSubprocess) recorder = recorder_start("-o probe.stallscope true", 0);
  const char *said = collect(recorder, NULL);
  return strstr(said, "refuses BPF") ? g_strchomp(g_strdup(said)) : NULL;
}

gboolean machine_can_record(void) {
  static gboolean has_looked;
  static char *obstacle;

  if (!has_looked)
    obstacle = find_obstacle();
  has_looked = TRUE;
  if (obstacle)
    g_test_skip(obstacle);
  return !obstacle;
}

StsCapture *open_at_home(const char *name) {
  g_autoptr(GError) error = NULL;
  StsCapture *capture = sts_load(&(StsLoadOptions){.path = home_path(name)}, NULL, &error);

  g_assert_no_error(error);
  return capture;
}

StsCapture *record(const char *arguments, const char **said) {
  g_autoptr(GSubprocess) recorder =
      recorder_start(keep(g_strconcat("-o out.stallscope ", arguments, NULL)), 0);
  const char *text = recorder_finish(recorder, 0, NULL);

  if (said)
    *said = text;
  return open_at_home("out.stallscope");
}

StsCapture *record_running(GSubprocess *process) {
  g_autofree char *arguments =
      g_strconcat("-o pid.stallscope --duration 500ms --pid ", g_subprocess_get_identifier(process), NULL);
  g_autoptr(GSubprocess) recorder = recorder_start(arguments, 0);

  g_subprocess_wait(recorder, NULL, NULL);
  collect(process, NULL);
  if (g_subprocess_get_successful(recorder))
    return open_at_home("pid.stallscope");
  assert_contains(recorder_finish(recorder, 1, NULL), "process ids of its own");
  g_test_skip("This container has process ids of its own");
  return NULL;
}

void wait_for_line(GSubprocess *process) {
  for (char byte = 0; byte != '\n';)
    g_assert_cmpint(g_input_stream_read(g_subprocess_get_stdout_pipe(process), &byte, 1, NULL, NULL), ==, 1);
}

const char *find_journal(const char *output) {
  g_autoptr(GDir) home = g_dir_open(g_getenv("HOME"), 0, NULL);

  for (const char *name; (name = g_dir_read_name(home));)
    if (g_str_has_prefix(name, output) && g_str_has_suffix(name, ".journal"))
      return home_path(name);
  return NULL;
}

const char *wait_for_journal(const char *output, gboolean (*is_ready)(const StsCapture *capture)) {
  for (guint tries = 0; tries < 600; tries++, g_usleep(50000)) {
    const char *path = find_journal(output);
    g_autoptr(StsCapture) capture = path ? sts_load(&(StsLoadOptions){.path = path}, NULL, NULL) : NULL;
    if (capture && is_ready(capture))
      return path;
  }
  g_error("The journal of %s stays empty", output);
}

const StsThread *own_thread(const StsCapture *capture, const char *name) {
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    if (thread->process == capture->target && g_str_equal(thread->channel.name, name))
      return thread;
  }
  g_error("The target has no thread “%s”", name);
}

gboolean stack_has(const StsCapture *capture, StsStackId stack, const char *function) {
  for (; stack != STS_NO_STACK; stack = capture->stacks.parent[stack])
    if (g_str_equal(sts_capture_string(capture, sts_stacks_top(&capture->stacks, stack)->function), function))
      return TRUE;
  return FALSE;
}

guint count_stalls_in(const StsCapture *capture, const StsThread *thread, const char *function) {
  guint count = 0;

  for (guint32 row = 0; row < thread->runs.table.n_rows; row++)
    count += stack_has(capture, STS_SPARSE_GET(&thread->runs, stack, row), function);
  return count;
}

void assert_contains(const char *text, const char *part) {
  if (!strstr(text, part))
    g_error("“%s” is not in “%.2000s”", part, text);
}
