/* The window in German. */
#include "sts-driver.h"
#include "sts-locale.h"

static void test_welcome(void) {
  driver_expect("Warum lief mein Thread nicht?");
  driver_click("Langsame Frames in einem kleinen Spiel");
  driver_expect("game (*) · *,* s · * Threads · 2 Kerne");
}

static void test_tables(void) {
  driver_press("n");
  driver_expect("Wartegrund");
  driver_click("Marker-Statistik");
  driver_expect_row("Frame|40|1,561 s|32,94 ms|*");
}

/* Longer words must not push the window over a laptop's screen. */
static void test_width(void) {
  enum { SCREEN_WIDTH = 1280 };
  const char *tabs[] = {"Bereichsübersicht", "Aufrufbaum",     "Thread-Übersicht",
                        "Marker-Statistik",  "Warum",          "Warten",
                        "Vergleich",         "Bereichsdetails"};

  for (gsize i = 0; i < G_N_ELEMENTS(tabs); i++) {
    int minimum;

    driver_click(tabs[i]);
    gtk_widget_measure(GTK_WIDGET(window), GTK_ORIENTATION_HORIZONTAL, -1, &minimum, NULL, NULL, NULL);
    g_assert_cmpint(minimum, <=, SCREEN_WIDTH);
  }
}

int main(int argc, char **argv) {
  const char *demo = "tests/data/framelab.stallscope.xz";

  sts_test_init(&argc, &argv);
  g_setenv("LC_ALL", "de_DE.UTF-8", TRUE);
  g_setenv("LANGUAGE", "de", TRUE);
  sts_locale_init();
  driver_add("/german/welcome", NULL, test_welcome);
  driver_add("/german/tables", demo, test_tables);
  driver_add("/german/width", demo, test_width);
  return driver_run();
}
