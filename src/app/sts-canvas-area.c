#include "sts-canvas-area.h"

#include "sts-widgets.h"

struct _StsCanvasArea {
  GtkDrawingArea parent_instance;
  StsCanvas *canvas;
};

G_DEFINE_FINAL_TYPE(StsCanvasArea, sts_canvas_area, GTK_TYPE_DRAWING_AREA)

const char *sts_canvas_area_get_font(StsCanvasArea *self) {
  PangoContext *context = gtk_widget_get_pango_context(GTK_WIDGET(self));

  return pango_font_description_get_family(pango_context_get_font_description(context));
}

/* GTK's own cairo context only records, so the pixels go into an image that becomes a texture. */
static void sts_canvas_area_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  StsCanvasArea *self = STS_CANVAS_AREA(widget);
  const StsPalette *palette = sts_widgets_get_palette();
  int scale = gtk_widget_get_scale_factor(widget);
  StsBox all = {0, 0, gtk_widget_get_width(widget) * scale, gtk_widget_get_height(widget) * scale};
  gsize stride = all.right * sizeof(guint32);

  if (all.right <= 0 || all.bottom <= 0)
    return;
  if (!self->canvas)
    self->canvas = sts_canvas_new(sts_canvas_area_get_font(self));
  guint8 *pixels = g_malloc_n(all.bottom, stride);
  cairo_surface_t *surface =
      cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, all.right, all.bottom, (int)stride);

  sts_canvas_begin(self->canvas, surface, palette, scale);
  sts_canvas_set_clip(self->canvas, all);
  sts_canvas_fill(self->canvas, all, palette->background);
  g_signal_emit_by_name(self, "paint", self->canvas);
  sts_canvas_end(self->canvas);
  cairo_surface_destroy(surface);

  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, all.bottom * stride);
  g_autoptr(GdkTexture) texture =
      gdk_memory_texture_new(all.right, all.bottom, GDK_MEMORY_DEFAULT, bytes, stride);
  gtk_snapshot_append_texture(
      snapshot, texture,
      &GRAPHENE_RECT_INIT(0, 0, (float)gtk_widget_get_width(widget), (float)gtk_widget_get_height(widget)));
}

static void sts_canvas_area_system_setting_changed(GtkWidget *widget, GtkSystemSetting setting) {
  g_clear_pointer(&STS_CANVAS_AREA(widget)->canvas, sts_canvas_free);
  gtk_widget_queue_draw(widget);
  GTK_WIDGET_CLASS(sts_canvas_area_parent_class)->system_setting_changed(widget, setting);
}

static void sts_canvas_area_finalize(GObject *object) {
  g_clear_pointer(&STS_CANVAS_AREA(object)->canvas, sts_canvas_free);
  G_OBJECT_CLASS(sts_canvas_area_parent_class)->finalize(object);
}

static void sts_canvas_area_class_init(StsCanvasAreaClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_canvas_area_finalize;
  GTK_WIDGET_CLASS(klass)->snapshot = sts_canvas_area_snapshot;
  GTK_WIDGET_CLASS(klass)->system_setting_changed = sts_canvas_area_system_setting_changed;
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
  g_signal_new("paint", STS_TYPE_CANVAS_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_POINTER);
}

static void sts_canvas_area_init(StsCanvasArea *self) {
  sts_widgets_follow_style(GTK_WIDGET(self));
}
