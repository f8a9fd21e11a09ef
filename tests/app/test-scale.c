/* What a huge capture needs: tables of any length, and slow queries that show themselves and can be stopped.
 */
#include "sts-driver.h"
#include "sts-gate.h"
#include "sts-table-view.h"

#define FRAMES "data/demo/frames.ftrace.txt.xz"
#define STACKS "data/demo/frames-dwarf.script.txt.xz"

static StsValue get_row_number(gconstpointer source, guint32 row, guint column) {
  return (StsValue){STS_VALUE_ID, .number = row};
}

static void test_long_table(void) {
  static const StsResultColumn column = {"row", "Row", STS_VALUE_TEXT};
  g_autoptr(StsResultTable) table =
      sts_result_table_new(driver_session()->capture, &column, 1, 400000000, get_row_number, NULL, NULL);
  StsTableView *view = g_object_new(STS_TYPE_TABLE_VIEW, NULL);
  GtkWindow *frame = g_object_new(GTK_TYPE_WINDOW, "title", "Long", "default-width", 400, "default-height",
                                  400, "child", view, NULL);

  sts_table_view_show(view, table, NULL);
  gtk_window_present(frame);
  driver_focus("Long");
  driver_click("7");
  driver_press("End Up");
  driver_expect("399999999");
  g_assert_cmpuint(sts_table_view_get_selected(view), ==, 399999998);

  /* The wheel moves by single rows, however far down. */
  driver_point_at("399999998", "click 4");
  driver_expect_gone("399999997");
  driver_click("399999996");
  g_assert_cmpuint(sts_table_view_get_selected(view), ==, 399999996);

  GtkWidget *bar = driver_find("scroll_bar");
  driver_point_in(bar, gtk_widget_get_width(bar) / 2.0, gtk_widget_get_height(bar) / 2.0, "click 1");
  g_assert_true(driver_sees("19???????") || driver_sees("20???????"));
  gtk_window_destroy(frame);
}

static void stop(const char *activity) {
  driver_expect(activity);
  driver_press("shift+Escape");
  driver_expect_gone(activity);
}

static void test_stopping_tables(void) {
  static const char *const tabs[][3] = {{"Range Summary", "Summing up the range", "AppMain (195)"},
                                        {"Call Tree", "Merging the stacks", "ret_from_fork"},
                                        {"Why", "Following the causes", "Worker 2 (197) runs*"}};

  for (gsize i = 0; i < G_N_ELEMENTS(tabs); i++) {
    gate_set_closed(TRUE);
    driver_click(tabs[i][0]);
    driver_expect(tabs[i][1]);
    GtkWidget *bar = driver_find_in(driver_find("activities"), GTK_TYPE_PROGRESS_BAR);
    g_assert_cmpfloat(gtk_progress_bar_get_fraction(GTK_PROGRESS_BAR(bar)), >, 0);
    driver_click_tooltip("Stop");
    driver_expect("Stopped before it was finished.");
    gate_set_closed(FALSE);
    driver_click("Try Again");
    driver_expect(tabs[i][2]);
  }
}

static void test_stopping_a_sort(void) {
  StsTableView *view = STS_TABLE_VIEW(driver_find_in(driver_find("StsRangeDetails"), STS_TYPE_TABLE_VIEW));
  const StsResultTable *unsorted = sts_table_view_get_table(view);

  gate_set_closed(TRUE);
  driver_click("To");
  stop("Sorting");
  g_assert_true(sts_table_view_get_sorted(view) == unsorted);
}

static void test_stopping_filters(void) {
  gate_set_closed(TRUE);
  driver_click("Synchronization");
  stop("Applying the filters");
  driver_expect("The filters are off*");
  g_assert_false(sts_filter_get_active(driver_session()->place.filter));
  gate_set_closed(FALSE);
  driver_press("alt+Left");
  driver_expect("Category Synchronization");

  gate_set_closed(TRUE);
  driver_click("Filters");
  stop("Adding up the filters’ times");
  gate_set_closed(FALSE);
  driver_click("Add Up Again");
  driver_expect_row("Not Selected|0 ns|0.0%");
}

static void test_stopping_a_search(void) {
  gate_set_closed(TRUE);
  driver_press("ctrl+f");
  driver_type("waitfortex");
  stop("Searching");
  driver_expect("Stopped");
  gate_set_closed(FALSE);
  driver_press("Return");
  driver_expect("1 of 10");
}

static void test_stopping_findings(void) {
  StsRange all = driver_session()->capture->range;

  gate_set_closed(TRUE);
  sts_session_set_target(driver_session(), STS_NO_PROCESS);
  driver_expect("Looking for what holds the program up…");
  /* The timeline does not wait for them. */
  driver_press("w");
  g_assert_cmpint(sts_range_length(driver_scene().view), <, sts_range_length(all));
  stop("Looking for findings");
  gate_set_closed(FALSE);
  driver_point_in(driver_find("retry"), 10, 5, "click 1");
  driver_expect("* times, at worst *");
}

/* The driver checks that the capture is freed, so the queries must have ended with the window. */
static void test_closing(void) {
  gate_set_closed(TRUE);
  driver_click("Synchronization");
  driver_click("Range Summary");
  driver_expect("Summing up the range");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/scale/long-table", FRAMES, test_long_table);
  driver_add("/scale/stopping-tables", STACKS, test_stopping_tables);
  driver_add("/scale/stopping-a-sort", FRAMES, test_stopping_a_sort);
  driver_add("/scale/stopping-filters", FRAMES, test_stopping_filters);
  driver_add("/scale/stopping-a-search", FRAMES, test_stopping_a_search);
  driver_add("/scale/stopping-findings", FRAMES, test_stopping_findings);
  driver_add("/scale/closing", FRAMES, test_closing);
  return driver_run();
}
