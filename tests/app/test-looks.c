/* High contrast, large text and scale 2, all at once. */
#include "sts-driver.h"
#include "sts-palette.h"

#define CHAIN "tests/data/cases/chain.txt"

/* Of the timeline as it is on the screen, at a point of its scene. */
static StsColor get_pixel(double x, double y, double stretch) {
  GtkWidget *area = driver_find("area");
  g_autoptr(GdkPaintable) paintable = gtk_widget_paintable_new(area);
  GtkSnapshot *snapshot = gtk_snapshot_new();
  guint32 pixel;

  gdk_paintable_snapshot(paintable, snapshot, gtk_widget_get_width(area), gtk_widget_get_height(area));
  g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);
  g_autoptr(GdkTexture) texture =
      gsk_renderer_render_texture(gtk_native_get_renderer(GTK_NATIVE(window)), node,
                                  &GRAPHENE_RECT_INIT((int)(x * stretch), (int)(y * stretch), 1, 1));
  gdk_texture_download(texture, (guchar *)&pixel, sizeof pixel);
  return pixel & 0xffffff;
}

static void test_timeline(void) {
  const double stretch = 1.25;

  g_object_set(gtk_settings_get_default(), "gtk-font-name", "Sans 11", "gtk-xft-dpi",
               (int)(96 * 1024 * stretch), NULL);
  driver_settle();
  g_assert_cmpint(gtk_widget_get_scale_factor(GTK_WIDGET(window)), ==, 2);
  StsScene scene = driver_scene();
  g_assert_cmpfloat_with_epsilon(scene.width * stretch, gtk_widget_get_width(driver_find("area")), 2);

  /* What is painted at a place is what a click there selects. */
  const StsLane *lane = sts_lanes_find(
      scene.lanes,
      (StsLaneId){STS_LANE_THREAD, sts_test_thread(scene.lanes->capture, "Thread#2")->channel.index});
  g_assert_cmphex(get_pixel(sts_scene_time_to_x(&scene, scene.view.start + 6 * STS_MILLISECOND),
                            sts_scene_lane_top(&scene, lane) + lane->height / 2.0, stretch),
                  ==, sts_palette_get_high_contrast(FALSE)->categories[STS_CATEGORY_EXECUTION]);
  driver_point_at_lane("thread:Thread#2", 0, 6, "click 1");
  driver_expect_row("Start|5.400 ms");
  driver_point_at_lane("thread:Thread#1", 0, 2.05, "mousedown 1");
  driver_point_at_lane("thread:Thread#1", 0, 4.05, "mouseup 1");
  driver_expect("Range 2.0* ms – 4.0* ms");
}

int main(int argc, char **argv) {
  g_setenv("GDK_SCALE", "2", TRUE);
  g_setenv("ADW_DEBUG_HIGH_CONTRAST", "1", TRUE);
  sts_test_init(&argc, &argv);
  driver_add("/looks/timeline", CHAIN, test_timeline);
  return driver_run();
}
