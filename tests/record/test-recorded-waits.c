/* What the recorder tells of each stall's object, and of who has it. */
#include "machine.h"
#include "sts-program.h"
#include "sts-waits.h"

#define WAIT_SUBJECT STS_BUILD_DIR "/tests/record/wait-subject"

typedef struct {
  const char *thread, *pattern;
} Scene;

#define SOCKET_SCENES(prefix, name) \
  {prefix "-accept", "socket " name " serves, woken by wait-subject"}, \
      {prefix "-ask", "socket " name " asks, woken by wait-subject"}, \
      {prefix "-serve", "socket " name " serves, woken by wait-subject"}, \
      {prefix "-poll", "socket " name " asks, woken by wait-subject"}, \
      {prefix "-select", "socket " name " serves, woken by wait-subject"}, \
      {prefix "-epoll", "socket " name " asks, woken by wait-subject"}, \
      {prefix "-idle", "socket " name " serves, woken by wait-subject"}, \
      {prefix "-in-vain", "socket " name " asks, held by wait-subject"}, { \
    prefix "-aside", "socket " name " asks, held by wait-subject" \
  }

static const Scene scenes[] = {
    {"mutex", "lock mutex, held by wait-subject"},
    {"recursive", "lock table+0x28, held by wait-subject"},
    {"robust", "lock mutex, held by wait-subject"},
    {"inheriting", "lock mutex, held by wait-subject"},
    {"shared", "lock 0x*, held by wait-subject"},
    {"relock", "lock mutex, held by wait-subject"},
    {"stdio", "lock *, held by wait-subject"},
    {"reader", "lock rwlock, held by wait-subject"},
    {"writer", "lock rwlock, held by wait-subject"},
    {"behind-reader", "lock rwlock, probably held by wait-subject"},
    {"condition", "condition condition, woken by wait-subject"},
    {"decoy", "condition table+0x5?, woken by wait-subject"},
    {"wait", "child partner, woken by partner"},
    {"pidfd", "child partner*, woken by partner"},
    {"no-hang", "child partner*, held by partner"},
    {"flock", "file-lock /*/file.lock, held by partner"},
    {"posix-lock", "file-lock /*/table.lock, held by partner"},
    {"ofd-lock", "file-lock /*/table.lock, held by partner"},
    {"refused", "file-lock /*/table.lock, held by partner"},
    {"sleep", "timer "},
    {"pipe", "pipe wait-subject → wait-subject, woken by wait-subject"},
    {"poll-pipe", "pipe wait-subject → wait-subject serves, woken by wait-subject"},
    {"full-pipe", "pipe wait-subject → wait-subject asks, woken by wait-subject"},
    {"eventfd", "condition eventfd, woken by wait-subject"},
    {"semaphore", "condition semaphore *, woken by wait-subject"},
    {"terminal", "pipe /dev/pts/* serves*"},
    SOCKET_SCENES("unix", "server.socket"),
    SOCKET_SCENES("tcp", "127.0.0.1:*"),
};

/* The last that has ended, or else the one that has not. */
static guint32 find_last_sleep(const StsThread *thread) {
  guint32 open = STS_NO_ROW;

  for (guint32 row = thread->runs.table.n_rows; row-- > 0;) {
    if (thread->runs.state[row] != STS_STATE_SLEEPING || !sts_thread_has_stall(thread, row))
      continue;
    if (thread->runs.readier[row] != STS_NO_THREAD)
      return row;
    open = row;
  }
  return open;
}

static char *describe_wait(const StsCapture *capture, const StsThread *thread, guint32 row) {
  const StsRuns *runs = &thread->runs;
  const StsEdges *edges = &thread->edges;
  StsWait wait = sts_runs_get_wait(capture, runs, row);
  StsStringId name =
      wait.resource == STS_NO_RESOURCE ? STS_NO_STRING : sts_capture_resource(capture, wait.resource)->name;
  guint32 edge = sts_edges_search(edges, runs->end[row]);
  gboolean is_held = edge < edges->table.n_rows && edges->start[edge] < sts_thread_waiting(thread, row).end;
  StsThreadId other = is_held ? edges->holder[edge] : runs->readier[row];
  GString *text = g_string_new(NULL);

  g_string_printf(text, "%s %s%s%s", sts_wait_kinds[wait.kind].name, sts_capture_string(capture, name),
                  sts_runs_have_wait_flag(runs, row, STS_WAIT_ASKS) ? " asks" : "",
                  sts_runs_have_wait_flag(runs, row, STS_WAIT_SERVES) ? " serves" : "");
  if (sts_is_thread(other))
    g_string_append_printf(text, ", %s by %s",
                           !is_held                   ? "woken"
                           : edges->is_inferred[edge] ? "probably held"
                                                      : "held",
                           sts_capture_thread(capture, other)->channel.name);
  return g_string_free(text, FALSE);
}

static const StsThread *find_thread(const StsCapture *capture, const char *name) {
  g_autofree guint8 *is_own = sts_program_mark_threads(capture, capture->target);

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (is_own[id] && g_str_equal(sts_capture_thread(capture, id)->channel.name, name))
      return sts_capture_thread(capture, id);
  g_error("There is no thread “%s”", name);
}

/* A kernel may withhold a switch now and then, and the stall is then unknown. */
static void check_scenes(const StsCapture *capture, const Scene *list, gsize n_scenes) {
  guint n_unseen = 0;

  for (const Scene *scene = list; scene < list + n_scenes; scene++) {
    const StsThread *thread = find_thread(capture, scene->thread);
    guint32 row = find_last_sleep(thread);
    n_unseen += row == STS_NO_ROW;
    g_autofree char *wait = row == STS_NO_ROW ? NULL : describe_wait(capture, thread, row);
    if (wait && !g_pattern_match_simple(scene->pattern, wait)) {
      g_test_message("%s: “%s” is not “%s”", scene->thread, wait, scene->pattern);
      g_test_fail();
    }
  }
  g_assert_cmpuint(n_unseen, <=, n_scenes / 10);
}

static void test_scenes(gconstpointer wrapper) {
  g_autofree char *arguments = g_strdup_printf("-- %s '%s'", (const char *)wrapper, WAIT_SUBJECT);
  const char *said;

  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record(arguments, &said);
  if (strstr(said, "unshare: ")) {
    g_test_skip("Namespaces cannot be made here");
    return;
  }
  assert_contains(said, "exited with status 0");
  sts_test_check_capture(capture);
  check_scenes(capture, scenes, G_N_ELEMENTS(scenes));
}

/* Only a call's result tells of a refusal, of who has accepted a connection, and of what ended a select. */
static void test_scenes_without_syscalls(void) {
  static const char *const untold[] = {"no-hang",     "refused",   "unix-select", "tcp-select",
                                       "tcp-in-vain", "tcp-aside", NULL};
  Scene told[G_N_ELEMENTS(scenes)];
  gsize n_told = 0;

  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record("--no-syscalls '" WAIT_SUBJECT "'", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(scenes); i++)
    if (!g_strv_contains(untold, scenes[i].thread))
      told[n_told++] = scenes[i];
  check_scenes(capture, told, n_told);
}

static void test_attaching(void) {
  static const Scene older_waits[] = {
      {"unix-asks", "socket server.socket asks, held by wait-subject"},
      {"tcp-asks", "socket 127.0.0.1:* asks, held by wait-subject"},
      {"stuck-pipe", "pipe wait-subject → partner asks, held by partner"},
      {"stuck-lock", "file-lock /*/table.lock, held by partner"},
      {"unix-serves", "timer  serves"},
      {"tcp-serves", "timer  serves"},
  };
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);

  if (!machine_can_record())
    return;
  g_subprocess_launcher_set_cwd(launcher, g_getenv("HOME"));
  g_autoptr(GSubprocess) subject = g_subprocess_launcher_spawn(launcher, NULL, WAIT_SUBJECT, "attach", NULL);
  wait_for_line(subject);
  g_autoptr(StsCapture) capture = record_running(subject);
  if (capture)
    check_scenes(capture, older_waits, G_N_ELEMENTS(older_waits));
}

static void test_pipeline(void) {
  static const Scene ends[] = {
      {"cat", "pipe sleep → cat, woken by sleep"},
      {"partner", "pipe partner → sleep asks, held by sleep"},
  };

  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record("--stop-with-command -- sh -c 'ln -s \"$(command -v yes)\" partner; "
                                         "(./partner | (head -c1 >ready; exec sleep 5)) >/dev/null 2>&1 & "
                                         "until [ -s ready ]; do sleep 0.02; done; sleep 0.5 | cat'",
                                         NULL);
  check_scenes(capture, ends, G_N_ELEMENTS(ends));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_data_func("/recorded-waits/scenes", "", test_scenes);
  g_test_add_data_func("/recorded-waits/scenes-in-namespace", "unshare --pid --fork --mount-proc",
                       test_scenes);
  g_test_add_func("/recorded-waits/scenes-without-syscalls", test_scenes_without_syscalls);
  g_test_add_func("/recorded-waits/attaching", test_attaching);
  g_test_add_func("/recorded-waits/pipeline", test_pipeline);
  return g_test_run();
}
