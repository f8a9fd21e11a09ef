/* The tables under the timeline. */
#include "sts-driver.h"
#include "sts-flame-graph.h"

#define FRAMES "data/demo/frames.ftrace.txt.xz"
#define STACKS "data/demo/frames-dwarf.script.txt.xz"

static const char *read_file(const char *path) {
  char *text = NULL;

  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_test_queue_free(text);
  return text;
}

static void choose(const char *drop_down, const char *entry) {
  driver_point_in(driver_find(drop_down), 20, 10, "click 1");
  driver_click(entry);
}

static void test_from_span_to_export(void) {
  driver_point_at_lane("marker:*", 0, 3, "click 1");
  driver_expect("Range 0.10 ms – 7.50 ms");
  driver_expect_row("Duration|7.400 ms");
  driver_expect_row("Execution|600.0 µs");
  driver_expect_row("Stalled|6.800 ms");
  driver_click("Synchronization · 6.800 ms");
  driver_expect("Thread Stall");

  choose("type", "Stalls");
  driver_expect("3 rows");
  choose("type", "Context Switches");
  driver_expect("4 rows");
  driver_click("Cores: All");
  driver_click("Core 0");
  driver_press("Escape");
  driver_expect("Cores: 1");
  driver_expect("2 rows");

  /* By To, the switch to Thread#1 at 7 ms comes before the one to Thread#3 at 0.2 ms. */
  driver_click("To");
  driver_click_tooltip("Copy Table");
  g_assert_cmpstr(strchr(driver_read_clipboard(), '\n'), ==,
                  "\n7.000 ms\t0\tThread#3 (1203)\tThread#1 (1201)\tPreempted\t6.800 ms\tThread#2 (1202)\n"
                  "0.200 ms\t0\tThread#1 (1201)\tThread#3 (1203)\t\t\t\n");
  driver_point_at_lane("thread:Thread#1", 0, 1, "key --repeat 5 w");
  driver_click_in_row("7.000 ms|0|*", "Thread#3*");
  driver_expect_row("To|Thread#1 (1201)");
  g_assert_true(sts_range_meets(driver_scene().view,
                                sts_element_range(driver_session()->capture, driver_scene().selected)));
  driver_expect("2 rows");

  driver_click("Range Summary");
  driver_click("Presets");
  driver_click("Call Stacks by Type");
  driver_expect("From Call Stack");
  driver_click("Presets");
  driver_click("Call Stacks by To Thread");
  driver_click_in_row("Thread#1 (1201)|1|6.800 ms|6.800 ms|6.800 ms|6.800 ms|Thread#2 (1202), 1 of 1",
                      "Thread#1*");
  driver_click("Show Instances");
  driver_expect("1 row");

  driver_click_tooltip("Export as CSV…");
  const char *path = driver_save_as("Export as CSV", "switches.csv");
  driver_expect("Exported 1 row");
  g_assert_true(g_pattern_match_simple(
      "\xef\xbb\xbftime_ns,core,from.tid,*\r\n100007000000,0,1203,Thread#3,120,*\r\n", read_file(path)));
}

static void test_repeated_waits(void) {
  driver_point_at_lane("thread:AppMain", 0, -1, "click 3");
  driver_click("Filter by This Thread");
  driver_click("Range Summary");
  driver_click_in_row("AppMain (195)|150|*", "AppMain (195)");
  driver_press("Right");
  driver_expect_row("wait_for_texture ← run_frame*|6|350.6 ms|*|Streamer (198) in publish_texture, 6 of 6");
  driver_expect_row(
      "update_player_armor ← run_frame*|15|116.5 ms|*|Worker 1 (196) in release_inventory, 15 of 15");

  driver_click("To Thread");
  driver_click_tooltip("Add a Dimension");
  driver_click("Type");
  driver_point_at("update_player_armor*", "click --repeat 2 --delay 20 1");
  driver_expect("15 rows");
  driver_point_at_lane("thread:AppMain", 0, 1000, "key --repeat 5 w");
  driver_expect("15 rows");
}

static void test_call_tree(void) {
  driver_point_at_lane("thread:AppMain", 0, -1, "click 3");
  driver_click("Filter by This Thread");
  driver_click("Call Tree");
  driver_expect_row("wait_for_texture|*");
  /* The rows are All, _start, main, run_frame, and its callees from the largest. */
  driver_point_in(driver_find("flames"), 10, 4.5 * STS_FLAME_ROW_HEIGHT, "click 1");
  driver_click("Filter by Function");
  driver_expect("Function wait_for_texture");

  choose("source", "*Readier’s Stack");
  driver_click("Bottom Up");
  driver_expect_row("publish_texture|350.6 ms|*|6");
  driver_click("System Frames");
  driver_expect_gone("publish_texture");

  driver_click("Thread Summary");
  driver_expect_row("AppMain (195)|0 ns|*");
}

static void test_worst_frame(void) {
  driver_click("Marker Statistics");
  driver_expect_row("Frame|40|1.520 s|29.47 ms|71.32 ms|80.77 ms|*");
  /* The last frame is the slowest, so its point is at the top right. */
  GtkWidget *plot = driver_find("plot");
  driver_point_in(plot, gtk_widget_get_width(plot) - 13, 27, "click 1");
  driver_expect_row("Duration|80.77 ms");
  g_assert_cmpint(sts_range_length(driver_scene().view), <, 110 * STS_MILLISECOND);
  driver_expect_row("Frame|40|*");

  GtkWidget *histogram = driver_find("histogram");
  driver_point_in(histogram, 10 + (gtk_widget_get_width(histogram) - 20) * 8.5 / 24, 60, "click 1");
  driver_expect("Duration from 26.92 ms to 30.29 ms");
  driver_expect("6 rows");
}

static void test_search_and_longest(void) {
  driver_press("ctrl+f");
  driver_type("waitfortex");
  driver_expect("1 of 10");
  driver_press("Return Return");
  driver_expect("3 of 10");
  driver_expect_row("Name|WaitForTexture");
  driver_press("ctrl+a");
  driver_type("hog");
  driver_expect_row("Thread|hog [x]: 1-2 (143)");
  g_assert_nonnull(sts_lanes_find(driver_scene().lanes, driver_scene().focused));

  driver_press("Escape Escape n");
  driver_expect_row("Duration|47.67 ms");
  driver_press("n");
  driver_expect("Longest stall 2 of *");
}

static void test_export_view(void) {
  driver_click_tooltip("Main Menu");
  driver_click("Export View");
  driver_click("As SVG…");
  const char *path = driver_save_as("Export the View", "view.svg");
  driver_expect("Exported the view");
  g_assert_nonnull(strstr(read_file(path), "</svg>"));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/tables/from-span-to-export", "tests/data/cases/chain.txt", test_from_span_to_export);
  driver_add("/tables/repeated-waits", STACKS, test_repeated_waits);
  driver_add("/tables/call-tree", STACKS, test_call_tree);
  driver_add("/tables/worst-frame", FRAMES, test_worst_frame);
  driver_add("/tables/search-and-longest", FRAMES, test_search_and_longest);
  driver_add("/tables/export-view", FRAMES, test_export_view);
  return driver_run();
}
