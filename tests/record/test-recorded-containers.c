/* Programs with a root of their own, cgroups, and whose processes the helper records. */
#include <glib/gstdio.h>

#include "machine.h"
#include "sts-cgroup.h"
#include "sts-program.h"
#include "sts-record-limits.h"
#include "sts-root-id.h"
#include "sts-root.h"

#define FIRST STS_BUILD_DIR "/tests/record/first_nap"
#define OTHER STS_BUILD_DIR "/tests/record/other_nap"

static gboolean try_script(const char *script) {
  int status;

  return g_spawn_sync(g_getenv("HOME"), (char *[]){(char *)"/bin/sh", (char *)"-ec", (char *)script, NULL},
                      NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, NULL) &&
         status == 0;
}

static gboolean opens(int root, const char *path) {
  int fd = sts_root_open(root, path);

  return fd >= 0 && close(fd) == 0;
}

static void test_paths_stay_inside(void) {
  g_assert_true(
      try_script("mkdir jail; touch outside jail/inside; cd jail; mkfifo pipe; ln -s /inside absolute; "
                 "ln -s ../outside relative; ln -s \"$HOME/outside\" far"));
  int root = open(home_path("jail"), O_PATH), own = open("/", O_PATH);

  g_assert_true(opens(root, "/absolute"));
  g_assert_true(opens(root, "/../../inside"));
  g_assert_false(opens(root, "/../outside"));
  g_assert_false(opens(root, "/relative"));
  g_assert_false(opens(root, "/far"));
  g_assert_false(opens(root, "/pipe"));
  g_assert_false(opens(own, "/proc/self/exe"));
  g_assert_false(opens(own, "/proc/self/status"));
  close(root);
  close(own);
}

static gboolean machine_can_contain(void) {
  if (!machine_can_record())
    return FALSE;
  if (sts_has_outer_process_ids() && try_script("unshare --mount --pid --fork true"))
    return TRUE;
  g_test_skip("This is a container itself");
  return FALSE;
}

static const StsThread *find_napper(const StsCapture *capture, const char *function) {
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (count_stalls_in(capture, sts_capture_thread(capture, id), function) > 0)
      return sts_capture_thread(capture, id);
  return NULL;
}

/* Each of the folders holds a program at /app, which runs for a tenth of a second. */
static StsCapture *record_containers(const char *folders) {
  g_autofree char *arguments = g_strdup_printf(
      "-- sh -c 'for each in %s; do { read -r _ < started; sleep 0.1; } | \"%s\" $each /app > "
      "started; done'",
      folders, sts_test_path("tests/record/in-container"));

  g_assert_true(try_script("rm -f started; mkfifo started"));
  return record(arguments, NULL);
}

/* They have the same path, inode, size and time, and no build id. */
static void test_twins(void) {
  if (!machine_can_contain())
    return;
  g_assert_true(try_script("mkdir one two; cp '" FIRST "' one/app; cp '" OTHER "' two/app; "
                           "truncate -s 1M one/app two/app; touch -d @1 one/app two/app"));
  g_autoptr(StsCapture) capture = record_containers("one two");
  const StsThread *first = find_napper(capture, "first_nap"), *other = find_napper(capture, "other_nap");

  g_assert_nonnull(first);
  g_assert_nonnull(other);
  g_assert_cmpint(first->lifetime.end, <, other->lifetime.start);
  g_assert_cmpint(first->inner_tid, ==, 1);
  g_assert_cmpint(first->inner_pid, ==, 1);
  g_assert_cmpint(first->tid, >, 1);
  g_assert_cmpint(sts_capture_thread(capture, first->creator)->inner_tid, ==, 0);
}

/* Both are stripped, and both debug files are links: one to a file inside, and one to a file outside. */
static void test_debug_files(void) {
  if (!machine_can_contain())
    return;
  g_assert_true(
      try_script("strip_into() { mkdir -p $2/usr/lib/debug; objcopy --only-keep-debug \"$1\" app.debug; "
                 "objcopy --strip-all --add-gnu-debuglink=app.debug \"$1\" $2/app; mv app.debug $3; "
                 "ln -s \"$4\" $2/usr/lib/debug/app.debug; }; "
                 "strip_into '" FIRST "' within within/names /names; strip_into '" OTHER
                 "' astray names \"$HOME/names\""));
  g_autoptr(StsCapture) capture = record_containers("within astray");

  g_assert_nonnull(find_napper(capture, "first_nap"));
  g_assert_null(find_napper(capture, "other_nap"));
  g_assert_false(sts_test_has_warning(capture, "was changed"));
}

static GSubprocess *start_in(const char *cgroup, const char *program) {
  GSubprocess *process =
      g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "/bin/sh", "-ec",
                       "echo $$ > \"$0/cgroup.procs\"; exec \"$1\"", cgroup, program, NULL);

  wait_for_line(process);
  return process;
}

static void end(GSubprocess *process) {
  g_assert_true(g_subprocess_communicate_utf8(process, "", NULL, NULL, NULL, NULL));
}

static gboolean has_first(const StsCapture *capture) {
  return find_napper(capture, "first_nap") != NULL;
}

static void test_cgroup(void) {
  if (!machine_can_contain())
    return;
  g_autoptr(StsCgroup) top = sts_cgroup_find("/", NULL);
  g_autofree char *path = g_strdup_printf("/stallscope-test-%d", getpid());
  g_autofree char *folder = g_strconcat(top ? top->folder : "", path, NULL);
  g_autofree char *below = g_strconcat(folder, "/below", NULL);
  if (!top || g_mkdir_with_parents(below, 0755) != 0) {
    g_test_skip("No cgroup can be made");
    return;
  }
  g_autoptr(GSubprocess) old = start_in(below, FIRST);
  g_autofree char *arguments = g_strconcat("-o cgroup.stallscope --duration 120 --cgroup ", path, NULL);
  g_autoptr(GSubprocess) recorder = recorder_start(arguments, 0);
  wait_for_journal("cgroup.stallscope", has_first);
  g_autoptr(GSubprocess) young = start_in(folder, OTHER);
  end(young);
  end(old);
  g_assert_cmpint(g_rmdir(below) | g_rmdir(folder), ==, 0);
  recorder_finish(recorder, 0, NULL);

  g_autoptr(StsCapture) capture = open_at_home("cgroup.stallscope");
  g_autofree guint8 *is_recorded = sts_program_mark_threads(capture, capture->target);
  const StsThread *first = find_napper(capture, "first_nap"), *other = find_napper(capture, "other_nap");
  g_assert_nonnull(other);
  g_assert_cmpstr(sts_capture_process(capture, capture->target)->name, ==, path);
  g_assert_cmpstr(sts_capture_string(capture, first->cgroup), ==, below + strlen(top->folder));
  g_assert_cmpstr(sts_capture_string(capture, other->cgroup), ==, path);
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    g_assert_cmpint(is_recorded[id], ==, id == first->channel.index || id == other->channel.index);
}

static void test_no_cgroup(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder = recorder_start("-o x --cgroup /no-such-unit.service", 0);

  assert_contains(recorder_finish(recorder, 1, NULL), "There is no cgroup");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/recorded-containers/paths-stay-inside", test_paths_stay_inside);
  g_test_add_func("/recorded-containers/twins", test_twins);
  g_test_add_func("/recorded-containers/debug-files", test_debug_files);
  g_test_add_func("/recorded-containers/cgroup", test_cgroup);
  g_test_add_func("/recorded-containers/no-cgroup", test_no_cgroup);
  return g_test_run();
}
