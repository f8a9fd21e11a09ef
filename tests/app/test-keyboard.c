/* Whole tasks with no pointer. */
#include "sts-driver.h"

#define CHAIN "tests/data/cases/chain.txt"
#define FRAMES "data/demo/frames.ftrace.txt.xz"

static gboolean focus_is_in(const char *id) {
  GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(window)), *outer = driver_find(id);

  return focus == outer || (focus && gtk_widget_is_ancestor(focus, outer));
}

static void tab_to(const char *id) {
  enum { MAX_STOPS = 12 };

  for (int i = 0; i < MAX_STOPS && !focus_is_in(id); i++)
    driver_press("Tab");
  g_assert_true(focus_is_in(id));
}

static void test_panes(void) {
  driver_press("F6");
  g_assert_true(focus_is_in("StsRangeDetails"));
  driver_press("End");
  driver_expect_row("From|Thread#3 (1203)");
  driver_press("F6");
  g_assert_true(focus_is_in("sidebar"));
  driver_press("F6");
  g_assert_true(focus_is_in("area"));
  driver_press("F9 shift+F6");
  g_assert_true(focus_is_in("tables"));

  /* By Time, and then backward. */
  driver_press("Menu Up Return Down Return Menu Up Return Down Return Home F9");
  driver_expect_row("Time|7.000 ms");

  int height = gtk_widget_get_height(driver_find("tables"));
  driver_press("F8 F8 Page_Up Return");
  g_assert_cmpint(gtk_widget_get_height(driver_find("tables")), >, height);
}

static void test_filtering(void) {
  driver_press("ctrl+shift+f");
  driver_type("1");
  driver_press("Tab");
  driver_type("6");
  driver_press("Return");
  driver_expect("Range 1.00* ms – 6.00* ms");
  driver_press("Tab space");
  g_assert_nonnull(driver_session()->place.filter->values[STS_FACET_FILE_IO]);

  driver_press("ctrl+l");
  driver_type("#3");
  driver_press("Return Menu Return");
  driver_expect("Thread Thread#3*");
}

static void test_charts(void) {
  driver_press("alt+5");
  tab_to("histogram");
  driver_press("Right");
  StsElement shortest = driver_scene().selected;
  g_assert_cmpint(shortest.kind, ==, STS_ELEMENT_MARKER);
  driver_press("Tab Right");
  g_assert_false(sts_element_equal(driver_scene().selected, shortest));
  driver_press("Left");
  g_assert_true(sts_element_equal(driver_scene().selected, shortest));
  driver_press("shift+Tab Right Return");
  driver_expect("Duration from *");
}

static void test_flame_graph(void) {
  driver_press("alt+3");
  tab_to("flames");
  driver_press("Down Down shift+Tab Return");
  driver_expect("Function kthread");
}

static void test_folded_list(void) {
  driver_press("ctrl+shift+f");
  GtkWidget *files = driver_find_in(driver_find("file_card"), GTK_TYPE_EXPANDER);

  gtk_widget_grab_focus(files);
  driver_press("space");
  g_assert_false(gtk_expander_get_expanded(GTK_EXPANDER(files)));
  driver_press("Tab");
  g_assert_true(focus_is_in("file_card"));
  g_assert_false(gtk_widget_is_focus(files));
  driver_press("shift+Tab");
  g_assert_true(gtk_widget_is_focus(files));
}

static void test_shortcuts_window(void) {
  driver_press("ctrl+question");
  driver_focus("Shortcuts");
  driver_expect("Go to the readier");
  driver_press("Escape");
  driver_expect_gone("Go to the readier");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/keyboard/panes", CHAIN, test_panes);
  driver_add("/keyboard/filtering", CHAIN, test_filtering);
  driver_add("/keyboard/charts", FRAMES, test_charts);
  driver_add("/keyboard/flame-graph", "data/demo/frames-dwarf.script.txt.xz", test_flame_graph);
  driver_add("/keyboard/folded-list", CHAIN, test_folded_list);
  driver_add("/keyboard/shortcuts-window", NULL, test_shortcuts_window);
  return driver_run();
}
