/* File Operations, the File I/O window, the legend, and typed ranges. */
#include "sts-driver.h"

/* Two threads over 50 ms: file1.txt is written for 15 ms, and file2.txt is read for 30. */
#define WRITES_AND_READS "tests/data/writes-and-reads.txt"
#define FRAMES "data/demo/frames.ftrace.txt.xz"

static StsTime selected_ms(void) {
  return sts_selection_measure(driver_session()->selection) / STS_MILLISECOND;
}

static void test_file_operations(void) {
  driver_click("Filters");
  driver_expect_row("File Operations|45.00 ms|45.0%");
  driver_expect_row("Not Selected|45.00 ms|45.0%");
  driver_click("File Operations");
  g_assert_cmpint(selected_ms(), ==, 45);
  g_assert_nonnull(driver_scene().dimming);

  driver_click("/data/file1.txt");
  driver_expect("File Name /data/file1.txt");
  driver_expect_row("/data/file2.txt|30.00 ms|30.0%");
  driver_expect_row("Read|0 ns|0.0%");
  driver_expect_row("Thread#2 (1202)|5.000 ms|33.3%");
  driver_click("File Name /data/file1.txt");

  driver_click("Read");
  g_assert_cmpint(selected_ms(), ==, 30);
  driver_expect_gone("/data/file1.txt");
  driver_expect_row("Write|15.00 ms|15.0%");
  driver_click("Not Selected");
  g_assert_cmpint(selected_ms(), ==, 45);
  driver_press("alt+Left");
  driver_expect("Direction Read");
}

static void test_file_io_window(void) {
  driver_click("View");
  driver_click("File I/O");
  driver_focus("File I/O");
  driver_expect_row("/data/file2.txt|30.00 ms|30.0%|1|4.0?KiB");

  driver_click("/data/file2.txt");
  g_assert_cmpint(selected_ms(), ==, 30);
  driver_press("Down");
  g_assert_cmpint(selected_ms(), ==, 30);
  driver_press("space");
  g_assert_cmpint(selected_ms(), ==, 45);
  driver_press("Return");
  g_assert_cmpint(selected_ms(), ==, 15);
  driver_press("space");
  g_assert_cmpint(selected_ms(), ==, 100);

  driver_point_at("/data/file2.txt", "click 3");
  driver_click("Select As Filter");
  driver_point_at("/data/file1.txt", "click 3");
  driver_click("Select As Filter");
  g_assert_cmpint(selected_ms(), ==, 45);
  driver_point_at("/data/file1.txt", "click 3");
  driver_click("Select And Clear Others");
  g_assert_cmpint(selected_ms(), ==, 15);
  driver_point_at("/data/file2.txt", "click 3");
  driver_click("Copy To Clipboard");
  g_assert_cmpstr(driver_read_clipboard(), ==, "/data/file2.txt");

  /* Sorted by name, the first row is file1.txt, which Enter takes from the search field. */
  driver_focus("File I/O");
  driver_type("FILE2");
  driver_expect_gone("/data/file1.txt");
  driver_press("Return");
  g_assert_cmpint(selected_ms(), ==, 30);
  driver_press("BackSpace");
  driver_expect("/data/file1.txt");
  driver_click("File Name");
  driver_point_in(driver_find("entry"), 300, 10, "click 1");
  driver_press("Return");
  g_assert_cmpint(selected_ms(), ==, 15);
  driver_type("z");
  driver_expect("Nothing in the list holds “FILEz”.");
}

static void test_legend_and_emptiness(void) {
  driver_expect_row("I/O|22%");
  driver_click_in_row("I/O|22%", "I/O");
  driver_expect("Category I/O");
  driver_expect("2 rows");
  driver_expect_row("Synchronization|30%");

  driver_point_at_lane("thread:Thread#1", 0, -1, "click 3");
  driver_click("Filter by This Thread");
  driver_expect("The filter “Thread Thread#1 (1201)” leaves nothing.");
  driver_press("Escape");
  driver_expect("6 rows");
}

static void type_range(const char *from, const char *to) {
  driver_point_in(driver_find("from"), 20, 10, "click 1");
  driver_press("ctrl+a");
  driver_type(from);
  driver_press("Tab");
  driver_type(to);
  driver_press("Return");
}

static void test_typed_range(void) {
  driver_click("Filters");
  type_range("soon", "3");
  driver_expect("“soon” is not a time*");
  type_range("1", "2 s");
  driver_expect("“2 s” is outside the capture, which runs from 0.000000 ms to 7.500000 ms");
  type_range("3", "2");
  driver_expect("The end must be later than the start");
  g_assert_false(sts_filter_has_range(driver_session()->place.filter));
  type_range("1", "2500 us");
  driver_expect("Range 1.00 ms – 2.50 ms");
  driver_expect("4.500 ms of thread time");
}

static void test_all_threads(void) {
  const StsCapture *capture = driver_session()->capture;
  StsTime of_program = 0, of_all = 0;

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    of_all += sts_range_length(thread->lifetime);
    of_program += thread->process == capture->target ? sts_range_length(thread->lifetime) : 0;
  }
  g_assert_cmpint(of_program, <, of_all);
  g_assert_cmpint(driver_session()->selected_time, ==, of_program);
  driver_click("Filters");
  driver_click("All Threads");
  g_assert_cmpint(driver_session()->selected_time, ==, of_all);
}

/* Its only thread starts out of sight. */
static void test_filter_reveals_lane(void) {
  gtk_window_set_default_size(GTK_WINDOW(window), 1100, 560);
  driver_settle();
  StsLaneId logger = {STS_LANE_THREAD, sts_test_thread(driver_session()->capture, "Logger")->channel.index};
  StsScene before = driver_scene();
  const StsLane *lane = sts_lanes_find(before.lanes, logger);
  g_assert_true(!lane || sts_scene_scroll_to(&before, lane) != before.scroll);

  driver_press("ctrl+i");
  driver_focus("File I/O");
  driver_click("/saves/game.log");
  StsScene after = driver_scene();
  g_assert_cmpint(sts_scene_scroll_to(&after, sts_lanes_find(after.lanes, logger)), ==, after.scroll);
}

static void test_range_chip_is_whole(void) {
  StsRange all = driver_session()->capture->range;

  gtk_window_set_default_size(GTK_WINDOW(window), 900, 600);
  sts_session_choose_range(driver_session(),
                           (StsRange){all.start + STS_MILLISECOND, all.end - STS_MILLISECOND});
  GtkLabel *chip = GTK_LABEL(driver_find_in(driver_find("StsFilterBar"), GTK_TYPE_LABEL));
  g_assert_true(g_str_has_prefix(gtk_label_get_text(chip), "Range "));
  g_assert_false(pango_layout_is_ellipsized(gtk_label_get_layout(chip)));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/filtering/file-operations", WRITES_AND_READS, test_file_operations);
  driver_add("/filtering/file-io-window", WRITES_AND_READS, test_file_io_window);
  driver_add("/filtering/legend-and-emptiness", "tests/data/cases/chain.txt", test_legend_and_emptiness);
  driver_add("/filtering/typed-range", "tests/data/cases/chain.txt", test_typed_range);
  driver_add("/filtering/all-threads", "tests/analysis/data/contended-lock.faulty.stallscope",
             test_all_threads);
  driver_add("/filtering/reveals-lane", FRAMES, test_filter_reveals_lane);
  driver_add("/filtering/range-chip", FRAMES, test_range_chip_is_whole);
  return driver_run();
}
