/* Causes, paths, comparisons and findings on captures whose answers are known. */
#include "sts-compare.h"
#include "sts-counterparts.h"
#include "sts-critical-path.h"
#include "sts-devices.h"
#include "sts-findings-table.h"
#include "sts-test.h"
#include "sts-why.h"

#define CHAIN "tests/data/cases/chain.txt"
#define FRAMES "data/demo/frames.ftrace.txt.xz"
#define SLOW_LOCK "tests/analysis/data/frames-slow-lock.ftrace.txt.xz"

/* With NULL, everything. */
static StsSelection *select_marker(StsCapture *capture, const char *name) {
  g_autoptr(StsFilter) filter = sts_filter_new();

  if (name)
    sts_filter_add(filter, STS_FACET_MARKER, sts_strings_find(capture->strings, name));
  return sts_selection_new(capture, filter, NULL, NULL);
}

static void test_chain(void) {
  g_autoptr(StsCapture) capture = sts_test_load(CHAIN);
  g_autoptr(StsSelection) selection = select_marker(capture, "Load");
  g_autoptr(StsResultTable) causes = sts_why_explain(selection, NULL, NULL);
  g_autofree char *label = sts_result_table_label(causes, 0, 0);

  g_assert_cmpint(sts_why_get_total(causes), ==, 7400000);
  g_assert_cmpstr(sts_test_describe_table(causes, "kind tid function path time device held_by.tid"), ==,
                  "disk 1202 null /data/file1.txt 4900000 259:0 null|"
                  "preemption 1201 null null 1000000 null 1203|"
                  "execution 1202 null null 800000 null null|"
                  "execution 1201 Load null 600000 null null|"
                  "preemption 1202 null null 100000 null 0");
  g_assert_cmpstr(label, ==, "Thread#2 (1202) waits for the disk: /data/file1.txt, on 259:0");
}

static void test_path(void) {
  static const StsElementKind kinds[] = {STS_ELEMENT_RUN, STS_ELEMENT_DISK_REQUEST, STS_ELEMENT_STALL,
                                         STS_ELEMENT_RUN, STS_ELEMENT_STALL};
  g_autoptr(StsCapture) capture = sts_test_load(CHAIN);
  const StsThread *waiter = sts_test_thread(capture, "Thread#1");
  g_autoptr(StsCriticalPath) path =
      sts_critical_path_new(capture, (StsElement){STS_ELEMENT_STALL, waiter->channel.index, 0}, NULL, NULL);

  g_assert_cmpuint(path->steps->len, ==, G_N_ELEMENTS(kinds));
  for (guint i = 0; i < path->steps->len; i++)
    g_assert_cmpint(g_array_index(path->steps, StsCriticalStep, i).element.kind, ==, kinds[i]);
  g_assert_cmpuint(path->threads->len, ==, 2);
  g_assert_cmpuint(path->tracks->len, ==, 1);
  g_assert_cmpuint(path->operations->len, ==, 1);

  StsElement operation = g_array_index(path->operations, StsCriticalStep, 0).element;
  StsElement request = g_array_index(path->steps, StsCriticalStep, 1).element;
  g_autoptr(GArray) requests = sts_element_disk_requests(capture, operation);
  g_assert_cmpuint(requests->len, ==, 1);
  g_assert_true(sts_element_equal(g_array_index(requests, StsElement, 0), request));
  g_assert_true(sts_element_equal(sts_element_file_operation(capture, request), operation));
}

/* The main thread waits in @function from 1 ms to 9 ms, while its GPU job runs. An interrupt ends the wait
 * in @waker. */
static StsCapture *load_wait(const char *function, const char *waker) {
  g_autofree char *text = g_strdup_printf(
      "<idle>-0 (-------) [000] d..2. 1.000000: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 "
      "prev_state=R ==> next_comm=app next_pid=7 next_prio=120\n"
      "app-7 (7) [000] d..2. 1.000500: drm_sched_job_queue: dev=0000:03:00.0, fence=77:1, ring=gfx, job count:0, "
      "hw job count:1, client_id:9\n"
      "app-7 (7) [000] d..2. 1.000600: drm_sched_job_run: dev=0000:03:00.0, fence=77:1, ring=gfx, job count:0, "
      "hw job count:1, client_id:9\n"
      "app-7 (7) [000] d..2. 1.001000: sched_switch: prev_comm=app prev_pid=7 prev_prio=120 prev_state=S ==> "
      "next_comm=swapper/0 next_pid=0 next_prio=120\n"
      "app-7 (7) [000] d..2. 1.001000: <stack trace>\n => schedule\n => %s\n"
      "<idle>-0 (-------) [000] d.h1. 1.008900: drm_sched_job_done: fence=77:1 signaled\n"
      "<idle>-0 (-------) [000] d.h1. 1.009000: sched_waking: comm=app pid=7 prio=120 target_cpu=000\n"
      "<idle>-0 (-------) [000] d.h1. 1.009000: <stack trace>\n => try_to_wake_up\n => %s\n"
      "<idle>-0 (-------) [000] d..2. 1.009000: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 "
      "prev_state=R ==> next_comm=app next_pid=7 next_prio=120\n",
      function, waker);

  return sts_test_load_text(text);
}

static void test_ends_of_chains(void) {
  static const struct {
    const char *function, *waker, *cause, *findings;
  } cases[] = {
      {"dma_fence_wait_timeout", "dma_fence_signal", "gpu 8000000 gfx", "gpu-wait 8000000"},
      {"handle_mm_fault", "folio_wake_bit", "disk 8000000 null", "page-faults 8000000"},
      {"filemap_read", "folio_wake_bit", "disk 8000000 null", "main-thread-io 8000000"},
      {"sock_read_iter", "sock_def_readable", "interrupt 8000000 null", ""},
      {"do_nanosleep", "wake_up_process", "timer 8000000 null", ""},
      {"ep_poll", "hrtimer_wakeup", "timer 8000000 null", ""},
      {"ep_poll", "ep_poll_callback", "interrupt 8000000 null", ""},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsCapture) capture = load_wait(cases[i].function, cases[i].waker);
    g_autoptr(StsResultTable) causes =
        sts_why_explain_range(capture, 0, sts_thread_stall(sts_test_thread(capture, "app"), 0), NULL, NULL);
    g_autoptr(StsSelection) selection = select_marker(capture, NULL);
    g_autoptr(StsResultTable) findings = sts_findings_new(selection, capture->target, NULL, NULL);

    g_assert_cmpstr(sts_test_describe_table(causes, "kind time device"), ==, cases[i].cause);
    g_assert_cmpstr(sts_test_describe_table(findings, "kind cost"), ==, cases[i].findings);
  }
}

static void test_compare(void) {
  g_autoptr(StsCapture) fast = sts_test_load(FRAMES);
  g_autoptr(StsCapture) slow = sts_test_load(SLOW_LOCK);
  g_autoptr(StsSelection) before = select_marker(fast, "UpdatePlayerArmor");

  /* The thread has another id in the second capture. */
  g_autoptr(StsFilter) filter = sts_filter_copy(before->filter);
  sts_filter_add(filter, STS_FACET_THREAD, sts_test_thread(fast, "AppMain")->channel.index);
  g_autoptr(StsFilter) translated = sts_filter_translate(filter, fast, slow);
  g_autoptr(StsSelection) after = sts_selection_new(slow, translated, NULL, NULL);
  g_autoptr(StsResultTable) causes = sts_compare(before, after, STS_TOPIC_CAUSES, NULL, NULL);
  g_autoptr(StsResultTable) largest = sts_result_table_head(causes, 2);

  g_assert_cmpstr(sts_test_describe_table(largest, "kind thread function within_spread"), ==,
                  "execution Worker 1 RebuildInventory false|preemption AppMain null true");
  g_assert_cmpuint(sts_comparison_get_longest(causes, 0, STS_AFTER).owner, ==,
                   sts_test_thread(slow, "Worker 1")->channel.index);

  g_autoptr(StsSelection) first = select_marker(fast, "Frame");
  g_autoptr(StsSelection) second = select_marker(slow, "Frame");
  g_autoptr(StsResultTable) spans = sts_compare(first, second, STS_TOPIC_SPANS, NULL, NULL);
  g_assert_cmpstr(sts_test_describe_table(spans, "name before after count.after each.delta"), ==,
                  "Frame 1519794000 1733478000 40 5342100");
}

static void test_compare_stacks_and_files(void) {
  g_autoptr(StsCapture) sleeper = load_wait("do_nanosleep", "wake_up_process");
  g_autoptr(StsCapture) reader = sts_test_load(CHAIN);
  g_autoptr(StsSelection) before = select_marker(sleeper, NULL);
  g_autoptr(StsSelection) after = select_marker(reader, NULL);
  g_autoptr(StsResultTable) stacks = sts_compare(before, after, STS_TOPIC_STACKS, NULL, NULL);
  g_autoptr(StsResultTable) files = sts_compare(before, after, STS_TOPIC_FILES, NULL, NULL);

  g_assert_cmpstr(sts_test_describe_table(stacks, "functions before after"), ==,
                  "null 0 12300000|schedule;do_nanosleep 8000000 0");
  g_assert_cmpstr(sts_test_describe_table(files, "path before after each.after"), ==,
                  "/data/file1.txt 0 5200000 null");
}

static void test_compare_trees(void) {
  g_autoptr(StsCapture) sleeper = load_wait("do_nanosleep", "wake_up_process");
  g_autoptr(StsCapture) poller = load_wait("ep_poll", "wake_up_process");
  g_autoptr(StsSelection) before = select_marker(sleeper, NULL);
  g_autoptr(StsSelection) after = select_marker(poller, NULL);
  StsTreeOptions options = {STS_TREE_STALLS, .bottom_up = TRUE};
  g_autoptr(StsCallTree) first = sts_call_tree_new(before, options, NULL, NULL);
  g_autoptr(StsCallTree) second = sts_call_tree_new(after, options, NULL, NULL);
  g_autofree gint64 *totals = sts_compare_trees(second, first);
  const gint64 expected[] = {8000000, 8000000, 0}; /* the root, schedule, and ep_poll */

  g_assert_cmpmem(totals, second->nodes->len * sizeof *totals, expected, sizeof expected);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/why/chain", test_chain);
  g_test_add_func("/why/path", test_path);
  g_test_add_func("/why/ends-of-chains", test_ends_of_chains);
  g_test_add_func("/why/compare", test_compare);
  g_test_add_func("/why/compare-stacks-and-files", test_compare_stacks_and_files);
  g_test_add_func("/why/compare-trees", test_compare_trees);
  return g_test_run();
}
