/* The Overview, the Why card and tab, Show Path, copying as text, and Compare. */
#include "sts-driver.h"
#include "sts-settings.h"
#include "sts-why-panes.h"

#define CHAIN "tests/data/cases/chain.txt"
#define LOCK "tests/analysis/data/contended-lock.faulty.stallscope"
#define DEMO "data/demo/frames.ftrace.txt.xz"

static void test_card_and_path(void) {
  driver_point_at_lane("thread:Thread#1", 0, 3, "click 1");
  driver_expect_row("Thread#2 (1202) waits for the disk (/data/file1.txt*|4.900 ms");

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

static void expect_copy(const char *pattern) {
  driver_press("ctrl+c");

  const char *text = driver_read_clipboard();
  if (!g_pattern_match_simple(pattern, text))
    g_error("Copied “%s”, and not “%s”", text, pattern);
}

static void test_tab(void) {
  driver_click("Why");
  driver_expect("The program’s threads, summed, *");
  driver_point_at_lane("thread:Thread#1", 0, 3, "click 1");
  driver_press("F9");
  driver_expect("Thread Stall · Thread#1 (1201), *");

  /* A row leads on, and leaves the tree as it is. */
  driver_click("Thread#2 (1202) runs");
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_RUN);
  driver_expect("Thread Stall · Thread#1 (1201), *");
  expect_copy(
      "chain.txt, * ms – * ms\n*Thread#1 (1201) waits*\n 4.900 ms*└ Thread#2 (1202) waits for the disk*");
  driver_click("Root Causes");
  driver_expect("Thread#2 (1202) waits for the disk: /data/file1.txt, on 259:0");
  driver_point_at_lane("thread:Thread#3", 0, 3, "click 1");
  driver_expect("Thread#3 (1203) runs");
}

static void test_frame_from_statistics(void) {
  driver_click("Marker Statistics");
  driver_point_at("Frame", "click --repeat 2 --delay 20 1");
  driver_click("Why");
  driver_expect("Frame · AppMain (*");
}

static void open_on_small_screen(const char *capture) {
  g_settings_reset(sts_settings_get(), "table");
  g_settings_set_int(sts_settings_get(), "window-width", 1366);
  g_settings_set_int(sts_settings_get(), "window-height", 768);
  driver_reopen(sts_test_path(capture));
}

static void test_one_click(void) {
  open_on_small_screen(LOCK);
  const StsSession *session = driver_session();
  driver_expect("The program’s threads, summed, *");
  driver_expect("Without it, *");

  driver_click("Contended lock");
  StsElement worst = session->place.element;
  StsRange range = sts_element_range(session->capture, worst);
  g_assert_cmpint(worst.kind, ==, STS_ELEMENT_STALL);
  g_assert_true(sts_element_equal(session->lanes->path->subject, worst));
  g_assert_cmpint(sts_range_overlap(session->place.view, range), ==, sts_range_length(range));
  g_assert_cmpint(sts_range_length(session->place.view), <, 2 * sts_range_length(range));
  expect_copy("contended-lock.faulty.stallscope, * ms – * ms\nContended lock: *\nThread Stall\n*\nWhy\n*└ *");

  /* All of the card is in sight. */
  graphene_rect_t card;
  g_assert_true(gtk_widget_compute_bounds(driver_find("StsWhyCard"), GTK_WIDGET(window), &card));
  g_assert_cmpfloat(card.origin.y + card.size.height, <, (float)gtk_widget_get_height(GTK_WIDGET(window)));

  driver_press("alt+Home");
  g_assert_null(session->lanes->path);
  g_assert_true(sts_range_equal(session->place.view, sts_view_all(session->capture)));
  expect_copy("contended-lock.faulty.stallscope, 0 ms – *\nContended lock: *sooner.\n");
  driver_press("Return");
  g_assert_true(sts_element_equal(session->place.element, worst));
  driver_expect_gone("Copied as text"); /* it would take the first Escape */
  driver_press("Escape Escape");
  driver_expect("Contended lock");
}

static void test_findings_of_range(void) {
  StsTime start = driver_session()->capture->range.start;
  g_autofree char *csv = NULL;

  driver_click_tooltip("Export the Findings as CSV…");
  g_assert_true(g_file_get_contents(driver_save_as("Export as CSV", "findings.csv"), &csv, NULL, NULL));
  g_assert_nonnull(strstr(csv, "\ncontended-lock,"));

  sts_session_choose_range(driver_session(), (StsRange){start, start + STS_MILLISECOND});
  driver_expect("Findings in 0*");
  driver_expect("No findings*");
  driver_click("Range 0*");
  driver_expect("Contended lock");
}

static void test_slowest_and_program(void) {
  const StsSession *session = driver_session();
  const StsSeries *series = session->series;

  driver_expect("* of 40 frames * slow");
  driver_expect("In the span WaitForTexture, AppMain (144) waits");
  driver_point_at("Findings", "click --repeat 12 --delay 1 5");
  driver_expect("Where in the code threads wait");
  driver_click("For * ms, AppMain*");
  g_assert_cmpuint(sts_series_find(series, session->place.element), ==,
                   sts_series_find_longest(series, 0, series->n_instances));
  g_assert_nonnull(session->lanes->path);

  driver_click("Overview");
  driver_click("What Sets Them Apart");
  driver_expect("*Frame*slow*usual*");

  driver_point_at("Slowest Frames", "click --repeat 12 --delay 1 4");
  driver_point_in(driver_find("StsProgramPicker"), 20, 10, "click 1");
  driver_click("hog *");
  g_assert_cmpstr(sts_capture_process(session->capture, session->lanes->target)->name, ==, "hog [x]: 1-2");
  driver_expect_gone("* of 40 frames * slow");
}

static void test_samples(void) {
  driver_click("Show Samples");
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_MARKER);
  driver_expect("collect_garbage");
}

static void test_outliers(void) {
  const char *scope = "Tasks of planted (329) in run_frames: 4 slow*";

  driver_click("Why");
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
  driver_add("/why/frame-from-statistics", DEMO, test_frame_from_statistics);
  driver_add("/overview/one-click", NULL, test_one_click);
  driver_add("/overview/findings-of-range", LOCK, test_findings_of_range);
  driver_add("/overview/slowest-and-program", DEMO, test_slowest_and_program);
  driver_add("/overview/samples", "tests/analysis/data/slow-execution.faulty.stallscope", test_samples);
  driver_add("/why/outliers", "tests/analysis/data/slow-execution.faulty.stallscope", test_outliers);
  driver_add("/why/compare", DEMO, test_compare);
  return driver_run();
}
