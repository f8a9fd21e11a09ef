/* Takes the manual's screenshots, into docs/pictures. */
#include "sts-driver.h"
#include "sts-settings.h"

#define STACKS "data/demo/frames-dwarf.script.txt.xz"

static void take(const char *name) {
  GtkWidget *content = adw_application_window_get_content(ADW_APPLICATION_WINDOW(window));
  g_autoptr(GdkPaintable) paintable = gtk_widget_paintable_new(GTK_WIDGET(window));
  g_autofree char *relative = g_strdup_printf("docs/pictures/%s.png", name);
  GtkSnapshot *snapshot = gtk_snapshot_new();

  driver_point_in(content, 400, 4, "");
  gdk_paintable_snapshot(paintable, snapshot, gdk_paintable_get_intrinsic_width(paintable),
                         gdk_paintable_get_intrinsic_height(paintable));
  g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);
  g_autoptr(GdkTexture) texture =
      gsk_renderer_render_texture(gtk_native_get_renderer(GTK_NATIVE(window)), node, NULL);
  g_assert_true(gdk_texture_save_to_png(texture, sts_test_path(relative)));
}

static void set_up(int height) {
  g_object_set(gtk_settings_get_default(), "gtk-font-name", "Cantarell 11", "gtk-hint-font-metrics", TRUE,
               NULL);
  gtk_window_set_default_size(GTK_WINDOW(window), 1440, height);
  driver_settle();
}

/* The first two steps of the README's tour. */
static void take_stall(void) {
  set_up(900);
  driver_open(sts_test_path("data/demo/" STS_DEFAULT_DEMO));
  driver_click("Why");
  take("overview-light");
  g_settings_set_string(sts_settings_get(), "color-scheme", "dark");
  driver_click("Contended lock");
  take("stall-dark");
}

static void take_repeated_wait(void) {
  set_up(920);
  driver_open(sts_test_path(STACKS));
  driver_point_at_lane("thread:AppMain", 0, -1, "click 3");
  driver_click("Filter by This Thread");
  driver_click("Filters");
  driver_click("Thread Summary");
  take("wait-filter");

  driver_press("F9");
  driver_click("Range Summary");
  driver_click_in_row("AppMain (195)|150|*", "AppMain (195)");
  driver_press("Right");
  take("wait-summary");

  driver_press("F9");
  driver_point_at("update_player_armor*lock*", "click --repeat 2 --delay 20 1");
  driver_click_in_row("*|Idle|AppMain (195)|*", "AppMain (195)");
  driver_point_in(driver_find("area"), 20, 20, "key --repeat 8 w");
  take("wait-instance");

  driver_click("Call Tree");
  driver_point_in(driver_find("source"), 20, 10, "click 1");
  driver_click("*Readier’s Stack");
  driver_press("Escape ctrl+0 F9");
  take("wait-readiers");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/pictures/stall", NULL, take_stall);
  driver_add("/pictures/repeated-wait", NULL, take_repeated_wait);
  return driver_run();
}
