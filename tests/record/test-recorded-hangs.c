/* Recordings of programs that are stuck from before the start, or held back by a CPU quota. */
#include <glib/gstdio.h>

#include "machine.h"
#include "sts-program.h"
#include "sts-waits.h"

#define STUCK_SUBJECT STS_BUILD_DIR "/tests/record/stuck-subject"

static GSubprocess *start_subject(const char *job) {
  GSubprocess *subject = g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE,
                                          NULL, STUCK_SUBJECT, job, NULL);

  wait_for_line(subject);
  return subject;
}

static const StsThread *program_thread(const StsCapture *capture, const char *name) {
  g_autofree guint8 *program = sts_program_mark_threads(capture, capture->target);

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (program[id] && g_str_equal(sts_capture_thread(capture, id)->channel.name, name))
      return sts_capture_thread(capture, id);
  g_error("The program has no thread “%s”", name);
}

static const char *name_resource(const StsCapture *capture, StsResourceId id) {
  return sts_capture_string(capture, sts_capture_resource(capture, id)->name);
}

static void check_stuck(const StsCapture *capture, const char *name, const char *function, StsWaitKind kind) {
  const StsThread *thread = program_thread(capture, name);
  StsTimeSums sums = sts_thread_sum(thread, capture->range);

  g_assert_cmpint(sts_time_sums_stalled(&sums), ==, sts_range_length(capture->range));
  g_assert_cmpint(sums.n_switches, ==, 0);
  g_assert_cmpuint(count_stalls_in(capture, thread, function), ==, 1);
  g_assert_cmpint(sts_runs_get_wait(capture, &thread->runs, 0).kind, ==, kind);
}

static void check_holder(const StsCapture *capture, const char *name, const char *lock, const char *holder) {
  const StsThread *thread = program_thread(capture, name);

  check_stuck(capture, name, "take_both", STS_WAIT_LOCK);
  g_assert_cmpstr(name_resource(capture, thread->runs.resource[0]), ==, lock);
  g_assert_cmpuint(thread->edges.table.n_rows, ==, 1);
  g_assert_cmpuint(thread->edges.holder[0], ==, program_thread(capture, holder)->channel.index);
  g_assert_false(thread->edges.is_inferred[0]);
}

static void check_deadlock(StsCapture *capture) {
  sts_test_check_capture(capture);
  g_assert_true(sts_capture_has_scheduling(capture));
  check_holder(capture, "debit", "second_lock", "credit");
  check_holder(capture, "credit", "first_lock", "debit");
  check_stuck(capture, "stuck-subject", "main", STS_WAIT_PIPE);
  check_stuck(capture, "child", "main", STS_WAIT_CHILD);
  check_stuck(capture, "grandchild", "await_input", STS_WAIT_PIPE);
  g_assert_cmpuint(sts_capture_process(capture, program_thread(capture, "grandchild")->process)->parent, ==,
                   program_thread(capture, "child")->process);
}

static void test_attach(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) subject = start_subject("deadlock");
  g_autoptr(StsCapture) capture = record_running(subject);

  if (capture)
    check_deadlock(capture);
}

static void test_flight(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder =
      recorder_start("-o out.stallscope --keep-last 200ms '" STUCK_SUBJECT "' deadlock", 0);

  wait_for_line(recorder);
  g_usleep(700000);
  g_subprocess_send_signal(recorder, SIGUSR1);
  g_subprocess_wait(recorder, NULL, NULL);
  recorder_finish(recorder, 0, NULL);
  g_autoptr(StsCapture) capture = open_at_home("out.stallscope");
  g_assert_cmpint(sts_range_length(capture->range), >=, 200 * STS_MILLISECOND);
  check_deadlock(capture);
}

static gboolean set(const char *group, const char *name, const char *value) {
  g_autofree char *path = g_build_filename(group, name, NULL);
  FILE *file = fopen(path, "r+e");

  return file && (fputs(value, file) >= 0) + (fclose(file) == 0) == 2;
}

static void remove_group(gpointer group) {
  g_rmdir(group);
  g_free(group);
}

/* NULL if the test is skipped. The quota is a twentieth of a core. */
static const char *make_group(void) {
  gboolean is_unified = g_file_test("/sys/fs/cgroup/cgroup.controllers", G_FILE_TEST_EXISTS);
  char *group = g_strdup_printf("/sys/fs/cgroup/%sstallscope-test-%d", is_unified ? "" : "cpu/", getpid());

  g_test_queue_destroy(remove_group, group);
  if (g_mkdir(group, 0700) == 0 && set(group, is_unified ? "cpu.max" : "cpu.cfs_quota_us", "5000"))
    return group;
  g_test_skip("No cgroup with a CPU quota can be made here");
  return NULL;
}

static StsTime sum_throttled(const StsCapture *capture, const char *name, const char *group) {
  const StsEdges *edges = &program_thread(capture, name)->edges;
  StsTime sum = 0;

  for (guint32 row = 0; row < edges->table.n_rows; row++) {
    if (sts_capture_resource(capture, edges->resource[row])->kind != STS_WAIT_QUOTA)
      continue;
    g_assert_true(g_str_has_suffix(name_resource(capture, edges->resource[row]), strrchr(group, '/')));
    sum += edges->end[row] - edges->start[row];
  }
  g_test_message("%s: %ld of %ld ms", name, (long)(sum / STS_MILLISECOND),
                 (long)(sts_range_length(capture->range) / STS_MILLISECOND));
  return sum;
}

/* One thread uses up the quota, others are queued behind it by then, and the napper is woken afterwards. */
static void test_quota(void) {
  const char *group = machine_can_record() ? make_group() : NULL;

  if (!group)
    return;
  g_autoptr(GSubprocess) subject = start_subject("busy");
  g_assert_true(set(group, "cgroup.procs", g_subprocess_get_identifier(subject)));
  g_autoptr(StsCapture) capture = record_running(subject);
  const char *const names[] = {"first", "second", "third", "napper"};

  for (gsize i = 0; capture && i < G_N_ELEMENTS(names); i++)
    g_assert_cmpint(sum_throttled(capture, names[i], group), >, 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/recorded-hangs/attach", test_attach);
  g_test_add_func("/recorded-hangs/flight", test_flight);
  g_test_add_func("/recorded-hangs/quota", test_quota);
  return g_test_run();
}
