/* Opening: the welcome page, failures, warnings, and loads that are cancelled or overtaken. */
#include <fcntl.h>
#include <sys/stat.h>

#include "sts-driver.h"
#include "sts-recording.h"

#define CHAIN "tests/data/cases/chain.txt"

static void test_welcome(void) {
  driver_click("The same game, from perf");
  driver_expect("frames-dwarf.script.txt.xz");
  driver_expect("2.290 s · 28 threads · 4 cores");

  driver_press("ctrl+o");
  sts_test_write("typed.txt", "a-1 [000] 1.000000: tracing_mark_write: hello\n", -1);
  driver_save_as("Open a Capture", "typed.txt");
  driver_expect("typed.txt");

  driver_click_tooltip("Recent Captures");
  driver_expect_row("typed.txt|frames-dwarf.script.txt.xz");
  driver_click("frames-dwarf.script.txt.xz");
  driver_expect("2.290 s · 28 threads · 4 cores");
}

/* Of what the last frame has drawn of it. */
static float measure_drawn_height(GtkWidget *widget) {
  g_autoptr(GdkPaintable) paintable = gtk_widget_paintable_new(widget);
  GtkSnapshot *snapshot = gtk_snapshot_new();
  graphene_rect_t bounds;

  gdk_paintable_snapshot(paintable, snapshot, gtk_widget_get_width(widget), gtk_widget_get_height(widget));
  g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);
  gsk_render_node_get_bounds(node, &bounds);
  return bounds.size.height;
}

/* They come a frame after the timeline each, below tabs that are there from the start. */
static void test_panes_are_drawn(void) {
  enum { TWO_ROWS_OF_TABS = 80 };

  g_assert_cmpfloat(measure_drawn_height(driver_find("tables")), >, TWO_ROWS_OF_TABS);
  g_assert_cmpfloat(measure_drawn_height(driver_find("sidebar")), >, TWO_ROWS_OF_TABS);
}

static void test_failure(void) {
  driver_open(sts_test_write("<b>&.txt", "Dear reader,\n", -1));
  driver_expect("Could Not Open “<b>&.txt”");
  driver_expect("This is not a capture*");
  driver_click("Back");
  driver_expect("chain.txt");
}

static void test_warnings(void) {
  g_assert_false(driver_sees("2 unreadable lines were skipped*"));
  driver_click_tooltip("Warnings");
  driver_expect("2 unreadable lines were skipped*");
  driver_click_tooltip("Hide Warnings");
  driver_expect_gone("2 unreadable lines were skipped*");
}

/* A pipe whose writer says nothing: the load lasts until it is cancelled. */
static void start_endless_load(void) {
  const char *path = sts_test_write("pipe", "", 0);

  g_assert_cmpint(unlink(path) | mkfifo(path, 0600), ==, 0);
  g_assert_cmpint(open(path, O_RDWR | O_CLOEXEC), >=, 0);
  sts_window_open(window, path);
  driver_expect("Opening “pipe”");
}

static void test_cancelling(void) {
  start_endless_load();
  driver_send("key Escape");
  driver_expect("chain.txt");

  start_endless_load();
  driver_open(sts_test_path("tests/data/cases/two-files.txt"));
  driver_expect("two-files.txt");

  start_endless_load();
  gtk_window_destroy(GTK_WINDOW(window));
}

static void test_odd_names(void) {
  driver_open(sts_test_write("odd",
                             "<b>&-7 (7) [000] d..2. 1.000000: tracing_mark_write: B|7|größe_\xff<i>\n"
                             "<b>&-7 (7) [000] d..2. 1.002000: tracing_mark_write: E\n",
                             -1));
  driver_point_at_lane("marker:*", 0, 1, "");
  driver_expect("Marker Span\nName: größe_\xef\xbf\xbd<i>\nThread: <b>& (7)\n*");
  driver_point_at_lane("marker:*", 0, 1, "click 1");
  driver_expect_row("Thread|<b>& (7)");
  driver_expect_row("Execution|Not recorded");
}

static void test_damaged_layout(void) {
  g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "stallscope", NULL);
  g_autofree char *aside = g_build_filename(folder, "layout.json.damaged-1", NULL);
  g_autofree char *text = NULL;

  g_mkdir_with_parents(folder, 0700);
  sts_test_write(".config/stallscope/layout.json", "{\"version\": 1, \"la", -1);
  driver_open(sts_test_path(CHAIN));
  driver_expect("The saved lane layout could not be read*layout.json.damaged-1.");
  g_assert_true(g_file_get_contents(aside, &text, NULL, NULL));
  g_assert_cmpstr(text, ==, "{\"version\": 1, \"la");
}

static void test_save_range(void) {
  driver_point_at_lane("marker:*", 0, 3, "click 1");
  driver_click_tooltip("Main Menu");
  driver_click("Save Range As…");
  const char *path = driver_save_as("Save As", "load.stallscope");
  driver_expect("Saved");
  driver_open(path);
  driver_expect("Thread#1 (1201) · 7.400 ms*");
}

/* Recording itself needs rights, and has tests of its own. */
static void test_record_dialog(void) {
  driver_click("Record…");
  driver_focus("Record");
  if (sts_recording_check_support(NULL)) {
    driver_click("Start");
    driver_expect("Give a command to run*");
  }
  driver_expect("Context switch callstacks");
  driver_press("Escape");
  driver_expect_gone("Context switch callstacks");
}

static void test_symbols(void) {
  driver_click_tooltip("Main Menu");
  driver_click("Symbols");
  driver_focus("Symbols");
  driver_expect("Not resolved");
  driver_click("Add…");
  g_autofree char *folder = g_build_filename(g_get_home_dir(), "root", NULL);
  g_mkdir_with_parents(folder, 0700);
  driver_save_as("Add a Symbol Folder", "root");
  driver_expect(folder);

  g_autoptr(StsCapture) before = g_object_ref(driver_session()->capture);
  driver_focus("Symbols");
  driver_press("Escape");
  g_assert_true(driver_session()->capture != before);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/opening/welcome", NULL, test_welcome);
  driver_add("/opening/panes-are-drawn", CHAIN, test_panes_are_drawn);
  driver_add("/opening/failure", CHAIN, test_failure);
  driver_add("/opening/warnings", "tests/data/cases/junk-line.txt", test_warnings);
  driver_add("/opening/cancelling", CHAIN, test_cancelling);
  driver_add("/opening/odd-names", NULL, test_odd_names);
  driver_add("/opening/damaged-layout", NULL, test_damaged_layout);
  driver_add("/opening/save-range", CHAIN, test_save_range);
  driver_add("/opening/record-dialog", NULL, test_record_dialog);
  driver_add("/opening/symbols", "tests/import/perf/data/frames-dwarf.perf.data.xz", test_symbols);
  return driver_run();
}
