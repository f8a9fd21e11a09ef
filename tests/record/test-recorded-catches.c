/* "record --when", on real programs. A busy machine can add hitches of its own, but takes none away. */
#include "machine.h"
#include "sts-waits.h"

#define HITCH_SUBJECT "'" STS_BUILD_DIR "/tests/record/hitch-subject'"

/* The subject's input stays open until the recorder has stopped by itself. */
static const char *record_catches(const char *arguments) {
  g_autoptr(GSubprocess) recorder = recorder_start(arguments, 0);

  g_subprocess_wait(recorder, NULL, NULL);
  const char *said = recorder_finish(recorder, 0, NULL);
  assert_contains(said, "is still running");
  g_assert_null(find_journal(""));
  return said;
}

static const StsItems *find_marks(const StsCapture *capture, const char *thread, const char *trigger) {
  for (guint i = 0; i < capture->tracks->len; i++) {
    const StsTrack *track = sts_capture_track(capture, i);
    if (g_str_equal(sts_capture_string(capture, track->series), trigger) &&
        track->thread == own_thread(capture, thread)->channel.index) {
      g_assert_cmpstr(sts_capture_string(capture, track->items.name[0]), ==, "Caught");
      return &track->items;
    }
  }
  g_error("%s has no mark for %s", thread, trigger);
}

/* Returns the start of the mark. */
static StsTime check_frame(const char *file) {
  g_autoptr(StsCapture) capture = open_at_home(file);
  const StsItems *marks = find_marks(capture, "hitch-subject", "Frame>250ms");

  sts_test_check_capture(capture);
  g_assert_cmpint(marks->end[0] - marks->start[0], >, 250 * STS_MILLISECOND);
  g_assert_cmpint(marks->start[0], >, capture->range.start);
  g_assert_cmpint(marks->end[0], <, capture->range.end);
  g_assert_cmpuint(count_stalls_in(capture, own_thread(capture, "hitch-subject"), "hitch"), >, 0);
  return marks->start[0];
}

static void test_usage(void) {
  static const char *const wrong[] = {"--when Frame", "--count 2", "--when 'stall>1s' --count 0",
                                      "--when 'task>1s' --no-switch-stacks"};

  for (gsize i = 0; i < G_N_ELEMENTS(wrong); i++) {
    g_autofree char *arguments = g_strconcat("-o x ", wrong[i], " true", NULL);
    g_autoptr(GSubprocess) recorder = recorder_start(arguments, 0);
    recorder_finish(recorder, 2, NULL);
  }
}

static void test_several(void) {
  if (!machine_can_record())
    return;
  assert_contains(
      record_catches("-o out.stallscope --keep-last 1 --when 'Frame>250ms' --count 2 " HITCH_SUBJECT
                     " frames"),
      "Caught Frame>250ms");
  g_assert_cmpint(check_frame("out-1.stallscope"), <, check_frame("out-2.stallscope"));
  g_assert_false(g_file_test(home_path("out-3.stallscope"), G_FILE_TEST_EXISTS));
  g_assert_false(g_file_test(home_path("out.stallscope"), G_FILE_TEST_EXISTS));
}

/* The worker's long idle wait comes first, and is on the same kind of object. */
static void test_hang(void) {
  if (!machine_can_record())
    return;
  const char *const triggers[] = {"stall>300ms", "task>300ms"};

  assert_contains(
      record_catches("-o out.stallscope --keep-last 1 --when 'stall>300ms' --when 'task>300ms' " HITCH_SUBJECT
                     " pool"),
      "still going on");
  g_autoptr(StsCapture) capture = open_at_home("out.stallscope");
  sts_test_check_capture(capture);
  g_assert_cmpuint(count_stalls_in(capture, own_thread(capture, "worker"), "hang"), >, 0);
  const StsRuns *runs = &own_thread(capture, "worker")->runs;
  g_assert_true(sts_runs_have_wait_flag(runs, runs->table.n_rows - 1, STS_WAIT_IN_TASK));
  for (gsize i = 0; i < G_N_ELEMENTS(triggers); i++) {
    const StsItems *marks = find_marks(capture, "worker", triggers[i]);
    g_assert_true(marks->flags[0] & STS_ITEM_OPEN);
    g_assert_cmpint(marks->end[0], ==, capture->range.end);
  }
}

/* One catch of a call that returns, and one of a call that never does. */
static void test_probed(void) {
  if (!machine_can_record())
    return;
  assert_contains(
      record_catches("-o ends.stallscope --keep-last 1 --span hitch --when 'hitch>250ms' " HITCH_SUBJECT
                     " frames"),
      "Caught hitch>250ms");
  assert_contains(
      record_catches("-o hangs.stallscope --keep-last 1 --span hang --when 'hang>100ms' " HITCH_SUBJECT
                     " pool"),
      "still going on");
  g_autoptr(StsCapture) capture = open_at_home("hangs.stallscope");
  const StsItems *marks = find_marks(capture, "worker", "hang>100ms");
  g_assert_cmpuint(marks->table.n_rows, ==, 1);
  g_assert_true(marks->flags[0] & STS_ITEM_OPEN);
}

static void test_nothing(void) {
  if (!machine_can_record())
    return;
  const char *said;
  g_autoptr(StsCapture) capture = record("--when 'Frame>1ms' true", &said);

  assert_contains(said, "No “Frame” was seen");
  assert_contains(g_ptr_array_index(capture->warnings, capture->warnings->len - 1), "Nothing was caught");
  g_assert_cmpuint(capture->counts.markers, ==, 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/recorded-catches/usage", test_usage);
  g_test_add_func("/recorded-catches/several", test_several);
  g_test_add_func("/recorded-catches/hang", test_hang);
  g_test_add_func("/recorded-catches/probed", test_probed);
  g_test_add_func("/recorded-catches/nothing", test_nothing);
  return g_test_run();
}
