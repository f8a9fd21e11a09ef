/* One tour of the window, over and over. Unlike the soak's random actions it needs the same glyphs, icons and
 * styles each time, so the caches are soon full, and a small leak shows within a few tours. */
#include "sts-census.h"
#include "sts-driver.h"
#include "sts-settings.h"

/* Returns how many bytes are in use afterwards, with only the welcome page open. */
static gint64 make_tour(void) {
  driver_open(sts_test_path("data/demo/frames-dwarf.script.txt.xz"));
  driver_press("n p");
  sts_session_toggle_value(driver_session(), STS_FACET_CATEGORY, STS_CATEGORY_SYNCHRONIZATION);
  driver_press("ctrl+shift+f");

  GtkSelectionModel *tabs = gtk_stack_get_pages(GTK_STACK(driver_find("tables_stack")));
  for (guint i = g_list_model_get_n_items(G_LIST_MODEL(tabs)); i > 0; i--) {
    gtk_selection_model_select_item(tabs, i - 1, TRUE);
    driver_settle();
  }
  g_object_unref(tabs);
  g_assert_nonnull(driver_session()->lanes->path);
  driver_reopen(NULL);
  return census_count_heap_bytes();
}

static void test_heap_settles(void) {
  /* A cache or a table of GLib's still grows now and then, whereas a leak shows in most tours. */
  enum { N_WARMING = 3, N_MEASURED = 5, QUIET_BYTES = 20 * 1024 };
  guint n_growing = 0;
  gint64 last = 0;

  g_settings_set_int(sts_settings_get(), "window-width", 1100);
  g_settings_set_int(sts_settings_get(), "window-height", 720);
  for (guint i = 0; i < N_WARMING + N_MEASURED; i++) {
    gint64 bytes = make_tour();

    g_test_message("Tour %u: %ld bytes more", i + 1, (long)(bytes - last));
    n_growing += i >= N_WARMING && bytes - last > QUIET_BYTES;
    last = bytes;
  }
  g_assert_cmpuint(n_growing, <=, N_MEASURED / 2);
}

static void test_readme(void) {
  driver_expect("* of * frames are slow");
  driver_click("Contended lock");
  driver_expect_row("Thread|AppMain (*)");
  driver_expect("Worker 1 (*) runs sort_items");
  g_assert_nonnull(driver_session()->lanes->path);

  driver_press("bracketleft");
  driver_expect_row("Thread|Worker 1 (*)");
  driver_press("alt+Left");
  driver_expect_row("Thread|AppMain (*)");

  driver_click("Waits");
  driver_expect("*inventory*");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/tour/readme", "data/demo/" STS_DEFAULT_DEMO, test_readme);
  driver_add("/tour/heap-settles", NULL, test_heap_settles);
  return driver_run();
}
