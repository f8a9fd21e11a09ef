/* The ways round GTK's faults. */
#include "sts-driver.h"

static GtkWindow *show_in_window(GtkWidget *child) {
  GtkWindow *frame = g_object_new(GTK_TYPE_WINDOW, "title", "Frame", "child", child, NULL);

  gtk_window_present(frame);
  return driver_focus("Frame");
}

static void test_focus_hidden_twice(void) {
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0), *other = gtk_button_new();
  GtkWidget *button = gtk_button_new(), *holder = g_object_new(ADW_TYPE_BIN, "child", button, NULL);

  gtk_box_append(GTK_BOX(box), holder);
  gtk_box_append(GTK_BOX(box), other);
  GtkWindow *frame = show_in_window(box);
  g_assert_true(gtk_widget_grab_focus(button));
  g_object_add_weak_pointer(G_OBJECT(button), (gpointer *)&button);

  gtk_widget_set_visible(button, FALSE);
  gtk_box_remove(GTK_BOX(box), holder);
  driver_settle();
  g_assert_null(button);
  g_assert_true(gtk_window_get_focus(frame) == other);
  gtk_window_destroy(frame);
}

static void hide_and_count(GtkEventController *click, int n_presses, double x, double y, guint *count) {
  gtk_widget_set_visible(gtk_event_controller_get_widget(click), FALSE);
  ++*count;
}

static void test_hidden_by_a_press(void) {
  GtkWidget *label = gtk_label_new("Press");
  GtkGesture *click = gtk_gesture_click_new();
  GtkWindow *frame = show_in_window(label);
  guint count = 0;

  g_signal_connect(click, "pressed", G_CALLBACK(hide_and_count), &count);
  gtk_widget_add_controller(label, GTK_EVENT_CONTROLLER(click));
  for (guint round = 1; round <= 2; round++) {
    gtk_widget_set_visible(label, TRUE);
    driver_click("Press");
    g_assert_cmpuint(count, ==, round);
  }
  gtk_window_destroy(frame);
}

static void test_closed_under_a_popover(void) {
  GtkWidget *popover = g_object_new(GTK_TYPE_POPOVER, "child", gtk_label_new("Inside"), NULL);
  GtkWindow *frame =
      show_in_window(g_object_new(GTK_TYPE_MENU_BUTTON, "label", "Pop", "popover", popover, NULL));

  driver_click("Pop");
  driver_expect("Inside");
  gtk_window_destroy(frame);
  driver_focus(NULL);
  driver_click_tooltip("Main Menu");
  driver_expect("About Stallscope");
}

static void test_scrolled_window_leaves_settings(void) {
  g_autoptr(GtkWidget) scrolled = g_object_ref_sink(gtk_scrolled_window_new());

  gtk_window_destroy(show_in_window(scrolled));
  g_assert_cmpuint(
      g_signal_handler_find(gtk_settings_get_default(), G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, scrolled), ==,
      0);
}

static void test_notices_in_a_hurry(void) {
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", TRUE, NULL);
  for (int i = 1; i <= 10; i++)
    sts_session_notify(driver_session(), "Notice %d", i);
  for (gint64 end = g_get_monotonic_time() + G_USEC_PER_SEC; g_get_monotonic_time() < end; g_usleep(1000))
    g_main_context_iteration(NULL, FALSE);
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
  driver_expect("Notice 10");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/gtk-fixes/focus-hidden-twice", NULL, test_focus_hidden_twice);
  driver_add("/gtk-fixes/hidden-by-a-press", NULL, test_hidden_by_a_press);
  driver_add("/gtk-fixes/closed-under-a-popover", NULL, test_closed_under_a_popover);
  driver_add("/gtk-fixes/scrolled-window-leaves-settings", NULL, test_scrolled_window_leaves_settings);
  driver_add("/gtk-fixes/notices-in-a-hurry", "tests/data/cases/chain.txt", test_notices_in_a_hurry);
  return driver_run();
}
