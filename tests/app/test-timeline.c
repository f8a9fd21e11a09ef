/* The timeline and Element Details, by mouse and keyboard. */
#include <math.h>

#include "sts-driver.h"
#include "sts-editor.h"
#include "sts-settings.h"
#include "sts-strip.h"
#include "sts-waits.h"

#define CHAIN "tests/data/cases/chain.txt"

static double view_start(void) {
  return (double)(driver_scene().view.start - driver_session()->capture->range.start) / STS_MILLISECOND;
}

static double view_length(void) {
  return (double)sts_range_length(driver_scene().view) / STS_MILLISECOND;
}

static void test_zoom_and_pan(void) {
  driver_point_at_lane("thread:Thread#1", 0, 6, "keydown ctrl click --repeat 4 --delay 5 4 keyup ctrl");
  g_assert_cmpfloat_with_epsilon(view_length(), 7.5 / pow(1.3, 4), 0.01);
  /* What was under the pointer, four fifths of the way across, still is. */
  g_assert_cmpfloat_with_epsilon(view_start() + 0.8 * view_length(), 6, 0.02);

  double start = view_start();
  driver_press("a");
  g_assert_cmpfloat(view_start(), <, start - 0.1);
  driver_press("d");
  g_assert_cmpfloat_with_epsilon(view_start(), start, 0.001);
  driver_point_at_lane("thread:Thread#1", 0, 6, "keydown shift click 4 keyup shift");
  g_assert_cmpfloat(view_start(), <, start - 0.1);

  start = view_start();
  driver_point_at_lane("thread:Thread#1", 0, 5, "mousedown 2");
  driver_point_at_lane("thread:Thread#1", 0, 5.5, "mouseup 2");
  g_assert_cmpfloat_with_epsilon(view_start(), start - 0.5, 0.02);

  driver_point_at_lane("thread:Thread#1", 0, 5, "key --repeat 40 --delay 1 w");
  g_assert_cmpint(sts_range_length(driver_scene().view), ==, STS_SHORTEST_VIEW);
  driver_press("minus");
  g_assert_cmpint(sts_range_length(driver_scene().view), >, STS_SHORTEST_VIEW);
  driver_press("ctrl+0");
  g_assert_cmpfloat(view_length(), ==, 7.5);

  driver_point_at_lane("thread:Thread#2", 0, 3, "click --repeat 2 --delay 20 1");
  g_assert_cmpfloat_with_epsilon(view_length(), 5 * 1.25, 0.001);
}

static void test_overview_and_range(void) {
  GtkWidget *area = driver_find("area");
  double width = gtk_widget_get_width(area) - STS_HEADER_WIDTH;

  driver_point_in(area, STS_HEADER_WIDTH + 0.2 * width, 20, "mousedown 1");
  driver_point_in(area, STS_HEADER_WIDTH + 0.4 * width, 20, "mouseup 1");
  g_assert_cmpfloat_with_epsilon(view_start(), 1.5, 0.02);
  driver_point_in(area, STS_HEADER_WIDTH + 0.3 * width, 20, "mousedown 1");
  driver_point_in(area, STS_HEADER_WIDTH + 0.7 * width, 20, "mouseup 1");
  g_assert_cmpfloat_with_epsilon(view_start(), 4.5, 0.02);
  g_assert_cmpfloat_with_epsilon(view_length(), 1.5, 0.02);

  driver_point_at_lane("thread:Thread#1", 0, 5.005, "mousedown 1");
  driver_point_at_lane("thread:Thread#1", 0, 5.505, "mouseup 1");
  driver_expect("Range 5.00? ms – 5.50? ms");
  driver_press("f");
  g_assert_cmpfloat_with_epsilon(view_length(), 0.5 * 1.25, 0.01);
  driver_press("Escape");
  driver_expect_gone("Range 5*");
}

static void test_stall_and_readier(void) {
  driver_point_at_lane("thread:Thread#1", 0, 3, "click 1");
  driver_expect("Thread Stall");
  driver_expect_row("Duration|6.800 ms");
  driver_expect_row("Category|Synchronization");
  driver_expect_row("Readied Time|6.000 ms");
  driver_expect_row("Adjust Info|No change of priority");
  driver_expect("No stack was recorded*");

  driver_click_in_row("Readied by|Thread#2 (1202)", "Thread#2*");
  driver_expect("Run");
  driver_click_in_row("Stall before|*", "*5.000 ms");
  driver_expect_row("File|/data/file1.txt");
  driver_press("bracketleft");
  driver_expect("An interrupt readied this thread*");

  driver_press("alt+Left alt+Left");
  driver_expect_row("Duration|6.800 ms");
  driver_press("alt+Right");
  driver_expect("Run");
  driver_press("alt+Left bracketleft");
  driver_expect_row("Thread|Thread#2 (1202)");

  driver_press("alt+Left");
  driver_click_in_row("Switched In|7.000 ms · Core 0", "7.000*");
  driver_expect("Context Switch");
  driver_expect_row("From|Thread#3 (1203)");
  driver_expect_row("Priority|120");
}

static void test_other_elements(void) {
  driver_point_at_lane("Disks", 0, -1, "click 1");
  driver_point_at_lane("Cores", 0, -1, "click 1");
  driver_point_at_lane("disk-read:*", 0, 3, "click 1");
  driver_expect_row("Bytes|4.0?KiB");
  driver_expect_row("Issued by|Thread#2 (1202)");
  driver_point_at_lane("files:Thread#2", 0, 3, "click 1");
  driver_expect("File Operation");
  driver_expect_row("Duration|5.200 ms");
  driver_point_at_lane("core:1", -1, 5.4, "click 1");
  driver_expect_row("Readied by|Interrupt");
  driver_point_at_lane("thread:Thread#1", 0, -1, "");
  driver_expect("Thread\n*Kind: Main thread\nStart function: Not recorded*");
}

static void test_arrow_keys(void) {
  driver_point_at_lane("thread:Thread#1", 0, 3, "click 1");
  driver_press("Right");
  driver_expect_row("Start|7.000 ms");
  driver_press("Left Down");
  driver_expect("Marker Span");
  driver_press("Down");
  driver_expect_row("Thread|Thread#2 (1202)");
  driver_press("Escape");
  driver_expect("Findings");
}

static void test_toggles(void) {
  for (guint toggle = 0; toggle < STS_N_TOGGLES; toggle++) {
    StsToggles before = driver_scene().toggles;
    driver_click("View");
    driver_click(sts_toggles[toggle].label);
    g_assert_cmpint(driver_scene().toggles, ==, before ^ 1 << toggle);
  }
}

static void test_stacks(void) {
  driver_press("ctrl+f");
  driver_type("lll_lock_wait");
  driver_expect("1 of *");
  driver_press("Escape");
  while (!driver_sees("release_inventory"))
    driver_press("ctrl+g");
  driver_expect_row("Wait reason|Mutex");
  driver_expect("update_player_armor");
  g_assert_false(driver_sees("__schedule"));
  driver_click("* kernel frames");
  driver_expect("__schedule");
  driver_click("Copy Stack");
  g_assert_nonnull(
      strstr(driver_read_clipboard(), "\nupdate_player_armor (framelab)\nrun_frame (framelab)\n"));
}

static void test_editor(void) {
  const char *source = sts_test_write("a; b.c", "", 0);
  g_autofree char *opened = g_strconcat(source, ":7", NULL);

  driver_press("n");
  driver_click("framelab.c:*");
  driver_expect("The source file *framelab.c is not on this machine");

  g_settings_set_string(sts_settings_get(), "editor-command", "touch %f:%l");
  g_assert_true(sts_editor_open(source, 7, NULL));
  for (int i = 0; i < 500 && !g_file_test(opened, G_FILE_TEST_EXISTS); i++)
    driver_settle();
  g_assert_true(g_file_test(opened, G_FILE_TEST_EXISTS));
}

static const char *find_top_thread(void) {
  const StsLanes *lanes = driver_scene().lanes;
  const StsLane *lane = sts_lanes_get(lanes, 0);

  while (lane->id.kind != STS_LANE_THREAD)
    lane++;
  return sts_capture_thread(lanes->capture, lane->id.index)->channel.name;
}

static void test_lanes(void) {
  guint n_lanes = driver_scene().lanes->lanes->len;

  driver_point_at_lane("Cores", 0, -1, "click 1");
  g_assert_cmpuint(driver_scene().lanes->lanes->len, ==, n_lanes + 2);
  driver_point_at_lane("Cores", 0, -1, "click 1");
  driver_point_at_lane("thread:Thread#2", 0, -1, "mousedown 1");
  driver_point_at_lane("thread:Thread#1", 0, -1, "mouseup 1");
  g_assert_cmpstr(find_top_thread(), ==, "Thread#2");
  driver_point_at_lane("thread:Thread#2", 0, -1, "click 3");
  driver_click("Hide");
  g_assert_cmpstr(find_top_thread(), ==, "Thread#1");

  driver_click_tooltip("Arrange Lanes");
  driver_click("Sort Threads by Share Of");
  driver_click("Execution");
  g_assert_cmpstr(find_top_thread(), ==, "Thread#3");
  driver_point_at_lane("thread:Thread#1", 0, -1, "click 3");
  driver_click("Pin to Top");
  driver_point_at_lane("thread:Thread#1", 0, -1, "click 3");
  driver_click("Bold Context Switches");

  /* The layout carries to another capture with the same names. */
  driver_open(sts_test_path("tests/data/cases/two-files.txt"));
  StsScene scene = driver_scene();
  g_assert_cmpint(sts_lanes_get(scene.lanes, 1)->group, ==, STS_GROUP_PINNED);
  g_assert_true(sts_scene_lane_toggles(&scene, sts_lanes_get(scene.lanes, 1)) & STS_TOGGLE_BOLD_SWITCHES);
  g_assert_cmpuint(scene.lanes->n_hidden[STS_GROUP_TARGET], ==, 1);
  driver_click_tooltip("Arrange Lanes");
  driver_click("Show Hidden Lanes");
  driver_click("thread:Thread#2");
  g_assert_cmpuint(driver_scene().lanes->n_hidden[STS_GROUP_TARGET], ==, 0);
}

static void test_other_processes(void) {
  driver_point_in(driver_find("find_entry"), 60, 10, "click 1");
  driver_type("hog");
  g_assert_cmpstr(find_top_thread(), ==, "hog [x]: 1-2");
  driver_point_at_lane("thread:hog*", 0, -1, "click 3");
  driver_click("Make This Process the Target");
  driver_expect("hog [x]: 1-2 (143) · 2.071 s*");
}

#define SAMPLED "data/demo/frames-dwarf.script.txt.xz"

static double to_milliseconds(StsTime time) {
  return (double)(time - driver_session()->capture->range.start) / STS_MILLISECOND;
}

static guint32 get_selected_bar(void) {
  return sts_series_find(driver_session()->series, driver_session()->place.element);
}

static void test_strip(void) {
  const StsSeries *series = driver_session()->series;
  GtkWidget *area = driver_find("strip");
  StsStrip strip = {series, gtk_widget_get_width(area)};
  guint32 worst = sts_series_find_longest(series, 0, series->n_instances);

  driver_point_in(area, sts_strip_locate(&strip, worst), 30, "");
  driver_expect("Frame · * ms\nSlow: the median is *");
  driver_point_in(area, sts_strip_locate(&strip, worst), 30, "click 1");
  g_assert_cmpuint(get_selected_bar(), ==, worst);
  g_assert_true(sts_range_equal(driver_scene().view, sts_view_all(driver_session()->capture)));
  driver_press("Return");
  g_assert_cmpint(sts_range_length(driver_scene().view), <,
                  2 * sts_range_length(sts_series_range(series, worst)));

  /* One that is out of view is zoomed to. */
  driver_press("Home");
  StsRange first = sts_series_range(series, 0);
  g_assert_cmpint(sts_range_overlap(driver_scene().view, first), ==, sts_range_length(first));
  g_assert_cmpint(sts_range_length(driver_scene().view), <, 2 * sts_range_length(first));
  driver_press("Right");
  g_assert_cmpuint(get_selected_bar(), ==, 1);
  driver_press("Next");
  g_assert_true(get_selected_bar() > 1 && sts_series_is_slow(series, get_selected_bar()));
}

static const StsLane *get_focused_lane(void) {
  return sts_lanes_find(driver_scene().lanes, driver_scene().focused);
}

static StsLaneCell get_selected_cell(void) {
  StsScene scene = driver_scene();

  return sts_scene_find_selected_cell(&scene);
}

static void test_flame_chart(void) {
  guint n_lanes = driver_scene().lanes->lanes->len;

  driver_press("n f Return Down");
  StsElement stall = driver_session()->place.element;
  g_assert_cmpint(get_focused_lane()->id.kind, ==, STS_LANE_FLAMES);
  g_assert_cmpint(stall.kind, ==, STS_ELEMENT_STALL);
  StsLaneCell outer = get_selected_cell();
  driver_press("Down");
  StsLaneCell inner = get_selected_cell();
  g_assert_cmpint(inner.row, ==, 1);
  g_assert_cmpint(sts_range_overlap(inner.range, outer.range), ==, sts_range_length(inner.range));

  driver_point_at_lane("flames:*", 1, to_milliseconds(inner.time), "");
  driver_expect("*\nAbout *, by its samples and stalls\nCalled by *\nStalled here: *");
  driver_point_at_lane("flames:*", 0, to_milliseconds(inner.time), "click 1");
  g_assert_cmpint(get_selected_cell().row, ==, 0);
  driver_press("Menu");
  driver_click("Hide Flame Chart");
  g_assert_cmpuint(driver_scene().lanes->lanes->len, ==, n_lanes);
  g_assert_cmpint(get_focused_lane()->id.kind, ==, STS_LANE_THREAD);
}

static StsElement find_longest_lock_wait(const StsCapture *capture) {
  StsThread *thread = sts_test_thread(capture, "AppMain");
  StsElement longest = STS_NO_ELEMENT;

  for (guint32 row = 0; row < thread->runs.table.n_rows; row++)
    if (sts_runs_get_wait(capture, &thread->runs, row).kind == STS_WAIT_LOCK &&
        STS_SPARSE_GET(&thread->runs, resource, row) &&
        sts_range_length(sts_thread_waiting(thread, row)) >
            (longest.kind == STS_ELEMENT_NONE ? 0
                                              : sts_range_length(sts_thread_waiting(thread, longest.row))))
      longest = (StsElement){STS_ELEMENT_STALL, thread->channel.index, row};
  return longest;
}

static void test_resource_lane(void) {
  StsCapture *capture = driver_session()->capture;
  StsElement stall = find_longest_lock_wait(capture);
  StsRange waiting = sts_thread_waiting(sts_capture_thread(capture, stall.owner), stall.row);
  double middle = to_milliseconds(waiting.start + sts_range_length(waiting) / 2);

  driver_point_at_lane("thread:AppMain", 0, middle, "");
  driver_expect("Thread Stall\n*");
  /* The pointer stays where the tooltip was. */
  driver_point_at_lane("thread:AppMain", 0, middle, "click 3");
  driver_expect("Pin “*” as a Lane");
  driver_expect_gone("Thread Stall\n*");
  g_assert_false(gtk_widget_get_has_tooltip(driver_find("area")));
  driver_click("Pin “*” as a Lane");

  driver_point_at_lane("resource:lock:*", 0, middle, "");
  driver_expect("*held by Worker * ms\nWorker *");
  driver_point_at_lane("resource:lock:*", 0, middle, "click 1");
  g_assert_true(g_str_has_prefix(
      sts_capture_thread(capture, driver_session()->place.element.owner)->channel.name, "Worker"));
  driver_press("Down");
  g_assert_true(sts_element_equal(driver_session()->place.element, stall));
  driver_press("Menu");
  driver_click("Unpin");
  g_assert_cmpint(driver_scene().lanes->pinned_height, ==, 0);
}

static void test_dock(void) {
  gtk_window_set_default_size(GTK_WINDOW(window), 1366, 768);
  driver_point_at_lane("thread:AppMain", 0, -1, "click 1");
  StsScene scene = driver_scene();
  StsDock dock = sts_scene_get_dock(&scene);

  g_assert_cmpint(dock.groups[dock.n_groups - 1], ==, STS_GROUP_OTHERS);
  driver_point_in(driver_find("area"), (dock.n_groups - 0.5) * dock.slot_width, scene.height - 10, "click 1");
  scene = driver_scene();
  g_assert_false(sts_lanes_is_folded(scene.lanes, STS_GROUP_OTHERS));
  g_assert_cmpint(sts_scene_lane_top(&scene, get_focused_lane()), ==, STS_LANES_TOP);
  driver_press("ctrl+Up Return");
  g_assert_false(sts_lanes_is_folded(driver_scene().lanes, STS_GROUP_CORES));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/timeline/zoom-and-pan", CHAIN, test_zoom_and_pan);
  driver_add("/timeline/overview-and-range", CHAIN, test_overview_and_range);
  driver_add("/timeline/stall-and-readier", CHAIN, test_stall_and_readier);
  driver_add("/timeline/other-elements", CHAIN, test_other_elements);
  driver_add("/timeline/arrow-keys", CHAIN, test_arrow_keys);
  driver_add("/timeline/toggles", CHAIN, test_toggles);
  driver_add("/timeline/stacks", SAMPLED, test_stacks);
  driver_add("/timeline/editor", "tests/data/framelab.stallscope.xz", test_editor);
  driver_add("/timeline/lanes", CHAIN, test_lanes);
  driver_add("/timeline/other-processes", "data/demo/frames.ftrace.txt.xz", test_other_processes);
  driver_add("/timeline/strip", "data/demo/frames.ftrace.txt.xz", test_strip);
  driver_add("/timeline/flame-chart", SAMPLED, test_flame_chart);
  driver_add("/timeline/resource-lane", "tests/data/framelab.stallscope.xz", test_resource_lane);
  driver_add("/timeline/dock", "data/demo/frames.ftrace.txt.xz", test_dock);
  return driver_run();
}
