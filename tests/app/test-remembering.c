/* What a new window takes over from the last one. */
#include "sts-driver.h"
#include "sts-settings.h"

#define CHAIN "tests/data/cases/chain.txt"

static void drag(GtkWidget *from, int x, int y, int dx, int dy) {
  graphene_point_t at;

  g_assert_true(gtk_widget_compute_point(from, GTK_WIDGET(window), &GRAPHENE_POINT_INIT(x, y), &at));
  driver_point_in(GTK_WIDGET(window), at.x, at.y, "mousedown 1");
  driver_point_in(GTK_WIDGET(window), (double)at.x + dx, (double)at.y + dy, "mouseup 1");
}

static void test_sizes(void) {
  GtkWidget *sidebar = driver_find("sidebar"), *tables = driver_find("tables");
  int width = gtk_widget_get_width(sidebar) + 120, height = gtk_widget_get_height(tables) + 90;

  g_assert_cmpint(g_settings_get_int(sts_settings_get(), "tables-height"), ==, 0);
  drag(sidebar, -3, 300, -120, 0);
  drag(tables, 300, -3, 0, -90);
  gtk_window_set_default_size(GTK_WINDOW(window), 1300, 1000);
  driver_settle();

  driver_reopen(sts_test_path(CHAIN));
  g_assert_cmpint(gdk_surface_get_width(gtk_native_get_surface(GTK_NATIVE(window))), ==, 1300);
  g_assert_cmpint(gdk_surface_get_height(gtk_native_get_surface(GTK_NATIVE(window))), ==, 1000);
  g_assert_cmpint(gtk_widget_get_width(driver_find("sidebar")), ==, width);
  g_assert_cmpint(gtk_widget_get_height(driver_find("tables")), ==, height);

  /* A pane that starts hidden has its size when it comes back. */
  driver_press("F9");
  driver_reopen(sts_test_path(CHAIN));
  g_assert_false(driver_sees("Element Details"));
  driver_press("F9");
  g_assert_cmpint(gtk_widget_get_width(driver_find("sidebar")), ==, width);
}

static void test_choices(void) {
  StsToggles before = driver_scene().toggles;

  driver_press("1 2");
  driver_click("Thread Summary");
  driver_reopen(sts_test_path(CHAIN));
  g_assert_cmpint(driver_scene().toggles, ==, before ^ 3);
  driver_expect("Selected Time by Category");

  driver_reopen(NULL);
  driver_click("chain.txt");
  driver_expect("Thread#1 (1201) · *");
}

/* With no window manager to grant it, only the wish can be seen. */
static void test_maximized(void) {
  g_settings_set_boolean(sts_settings_get(), "window-maximized", TRUE);

  GtkWindow *next = GTK_WINDOW(sts_window_new(gtk_window_get_application(GTK_WINDOW(window)), NULL));
  g_assert_true(gtk_window_is_maximized(next));
  g_assert_true(g_settings_get_boolean(sts_settings_get(), "window-maximized"));
  gtk_window_destroy(next);
}

/* As after an older or a newer version, with other tabs, has run. */
static void test_unknown_table(void) {
  static const char *const names[][2] = {{"findings", "Cause"}, {"outliers", "Choose a span name*"}};

  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    g_settings_set_string(sts_settings_get(), "table", names[i][0]);
    driver_reopen(sts_test_path(CHAIN));
    g_assert_cmpstr(gtk_stack_get_visible_child_name(GTK_STACK(driver_find("tables_stack"))), ==, "why");
    driver_expect(names[i][1]);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/remembering/sizes", CHAIN, test_sizes);
  driver_add("/remembering/choices", CHAIN, test_choices);
  driver_add("/remembering/maximized", NULL, test_maximized);
  driver_add("/remembering/unknown-table", NULL, test_unknown_table);
  return driver_run();
}
