/* The Why card and tab, Show Path, Findings, Outliers and Compare. */
#include "sts-driver.h"
#include "sts-why-panes.h"

#define CHAIN "tests/data/cases/chain.txt"
#define DEMO "data/demo/frames.ftrace.txt.xz"

static void test_card_and_path(void) {
  driver_point_at_lane("thread:Thread#1", 0, 3, "click 1");
  driver_expect_row("Thread#2 (1202) waits for the disk: /data/file1.txt, on 259:0|4.900 ms");

  driver_click("Show Path");
  const StsLanes *lanes = driver_session()->lanes;
  g_assert_nonnull(lanes->path);
  g_assert_cmpuint(lanes->n_members[STS_GROUP_PATH], ==, 3);
  driver_click("Hide Path");
  g_assert_null(driver_session()->lanes->path);

  /* The path stays while the user follows it, and Escape takes it before the selection. */
  driver_click("Show Path");
  driver_click("Thread#2 (1202) waits for the disk*");
  g_assert_cmpuint(driver_session()->place.element.owner, ==,
                   sts_test_thread(driver_session()->capture, "Thread#2")->channel.index);
  g_assert_nonnull(driver_session()->lanes->path);
  driver_press("Escape");
  g_assert_null(driver_session()->lanes->path);
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_STALL);
}

static void test_requests(void) {
  driver_point_at_lane("files:Thread#2", 0, 3, "click 1");
  driver_click("4.950 ms");
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_DISK_REQUEST);
  driver_click_in_row("File operation|5.200 ms", "5.200 ms");
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_FILE_OPERATION);
}

static void test_tab(void) {
  driver_click("Why");
  driver_expect("Thread#1 (1201), *");
  driver_click("Thread#2 (1202) runs");
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_RUN);
  driver_expect("Thread#1 (1201), *");
  driver_point_at_lane("thread:Thread#3", 0, 3, "click 1");
  driver_expect("Thread#3 (1203) runs");
}

static void test_findings(void) {
  driver_click("Findings (1)");
  driver_click("Slow spans that mostly execute");
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_MARKER);
  driver_click("Show Samples");
  driver_expect("collect_garbage");
}

static void test_outliers(void) {
  const char *scope = "Tasks of planted (329) in run_frames: 4 slow*";

  driver_click("Outliers");
  driver_expect(scope);
  /* Going to an instance leaves the table as it is. */
  driver_point_at("planted (329) runs compute", "click --repeat 2 1");
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_TASK);
  driver_expect_row("Loop|run_frames");
  driver_expect(scope);
}

static void test_compare(void) {
  driver_click("Compare");
  driver_expect("Open a second capture*");

  GtkWidget *pane = driver_find("StsComparePane");
  sts_compare_pane_open(STS_COMPARE_PANE(pane),
                        sts_test_path("tests/analysis/data/frames-slow-lock.ftrace.txt.xz"));
  StsWindow *other = STS_WINDOW(driver_focus("frames-slow-lock.ftrace.txt.xz"));
  const StsSession *after = STS_PANE(sts_window_get_workspace(other))->session;
  driver_click("Compare");
  driver_expect("Before: frames.ftrace.txt.xz · After: frames-slow-lock.ftrace.txt.xz");
  gtk_widget_set_visible(GTK_WIDGET(other), FALSE); /* with no window manager, it covers the first */
  driver_focus(NULL);

  driver_expect("Before: frames.ftrace.txt.xz · After: frames-slow-lock.ftrace.txt.xz");
  driver_click("Causes");
  driver_press("Down Return");
  driver_click("UpdatePlayerArmor");
  driver_press("Return");
  driver_expect_row("Worker 1 runs RebuildInventory|56.78 ms|331.2 ms|+274.5 ms*");
  driver_click("Swap");
  driver_expect_row("Worker 1 runs RebuildInventory|331.2 ms|56.78 ms|−274.5 ms*");
  driver_click("Worker 1 runs RebuildInventory");
  g_assert_cmpuint(after->place.element.owner, ==,
                   sts_test_thread(after->capture, "Worker 1")->channel.index);
  g_assert_cmpuint(driver_session()->place.element.owner, ==,
                   sts_test_thread(driver_session()->capture, "Worker 1")->channel.index);

  gtk_window_destroy(GTK_WINDOW(other));
  driver_settle();
  driver_expect("Open a second capture*");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/why/card-and-path", CHAIN, test_card_and_path);
  driver_add("/why/requests", CHAIN, test_requests);
  driver_add("/why/tab", CHAIN, test_tab);
  driver_add("/why/findings", "tests/analysis/data/slow-execution.faulty.stallscope", test_findings);
  driver_add("/why/outliers", "tests/analysis/data/slow-execution.faulty.stallscope", test_outliers);
  driver_add("/why/compare", DEMO, test_compare);
  return driver_run();
}
