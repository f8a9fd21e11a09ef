#include "sts-canvas-area.h"

#include <math.h>

#include "sts-widgets.h"

/* cairo's limit, in pixels each way. */
enum { LARGEST_IMAGE = 32767 };

struct _StsCanvasArea {
  GtkDrawingArea parent_instance;
  StsCanvas *canvas;
  double stretch;
};

G_DEFINE_FINAL_TYPE(StsCanvasArea, sts_canvas_area, GTK_TYPE_DRAWING_AREA)

const char *sts_canvas_area_get_font(StsCanvasArea *self) {
  PangoContext *context = gtk_widget_get_pango_context(GTK_WIDGET(self));

  return pango_font_description_get_family(pango_context_get_font_description(context));
}

int sts_canvas_area_get_width(StsCanvasArea *self) {
  return (int)ceil(gtk_widget_get_width(GTK_WIDGET(self)) / self->stretch);
}

int sts_canvas_area_get_height(StsCanvasArea *self) {
  return (int)ceil(gtk_widget_get_height(GTK_WIDGET(self)) / self->stretch);
}

double sts_canvas_area_get_stretch(StsCanvasArea *self) {
  return self->stretch;
}

void sts_canvas_area_locate(StsCanvasArea *self, double *x, double *y) {
  *x /= self->stretch;
  *y /= self->stretch;
}

/* GTK 4.8 cannot make announcements, but a change to the focused widget's name is spoken. */
void sts_canvas_area_report(StsCanvasArea *self, const char *name, const char *selected) {
  g_autoptr(GString) text = g_string_new(name);

  if (selected)
    g_string_append_printf(text, ": %s", selected);
  g_string_replace(text, "\n", ", ", 0);
  sts_set_name(GTK_WIDGET(self), text->str);
}

static void append_image(GtkWidget *widget, GtkSnapshot *snapshot, cairo_surface_t *image) {
  int width = cairo_image_surface_get_width(image), height = cairo_image_surface_get_height(image);
  float scale = (float)gtk_widget_get_scale_factor(widget);
  graphene_rect_t bounds = GRAPHENE_RECT_INIT(0, 0, (float)width / scale, (float)height / scale);

  /* GTK 4.8's software renderer converts each pixel of a texture whenever it draws any part of it. */
  if (GSK_IS_CAIRO_RENDERER(gtk_native_get_renderer(gtk_widget_get_native(widget)))) {
    cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &bounds);

    cairo_scale(cr, 1 / scale, 1 / scale);
    cairo_set_source_surface(cr, image, 0, 0);
    cairo_paint(cr);
    cairo_destroy(cr);
    return;
  }
  gsize stride = cairo_image_surface_get_stride(image);
  g_autoptr(GBytes) bytes =
      g_bytes_new_with_free_func(cairo_image_surface_get_data(image), height * stride,
                                 (GDestroyNotify)cairo_surface_destroy, cairo_surface_reference(image));
  g_autoptr(GdkTexture) texture = gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, bytes, stride);
  gtk_snapshot_append_texture(snapshot, texture, &bounds);
}

/* GTK's own cairo context only records, so the pixels go into an image first. */
static void sts_canvas_area_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  StsCanvasArea *self = STS_CANVAS_AREA(widget);
  const StsPalette *palette = sts_widgets_get_palette();
  int scale = gtk_widget_get_scale_factor(widget);
  StsBox all = {0, 0, sts_canvas_area_get_width(self) * scale, sts_canvas_area_get_height(self) * scale};
  int width = (int)(all.right * self->stretch), height = (int)(all.bottom * self->stretch);

  if (width <= 0 || height <= 0 || MAX(width, height) > LARGEST_IMAGE)
    return;
  if (!self->canvas)
    self->canvas = sts_canvas_new(sts_canvas_area_get_font(self));
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);

  sts_canvas_set_stretch(self->canvas, self->stretch);
  sts_canvas_begin(self->canvas, surface, palette, scale);
  sts_canvas_set_clip(self->canvas, all);
  sts_canvas_fill(self->canvas, all, palette->background);
  g_signal_emit_by_name(self, "paint", self->canvas);
  sts_canvas_end(self->canvas);
  append_image(widget, snapshot, surface);
  cairo_surface_destroy(surface);
}

static void sts_canvas_area_system_setting_changed(GtkWidget *widget, GtkSystemSetting setting) {
  g_clear_pointer(&STS_CANVAS_AREA(widget)->canvas, sts_canvas_free);
  STS_CANVAS_AREA(widget)->stretch = sts_get_text_scale(widget);
  gtk_widget_queue_resize(widget);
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
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "canvasarea");
  g_signal_new("paint", STS_TYPE_CANVAS_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_POINTER);
}

static void sts_canvas_area_init(StsCanvasArea *self) {
  self->stretch = sts_get_text_scale(GTK_WIDGET(self));
  g_object_set(self, "focusable", TRUE, "has-tooltip", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
  sts_widgets_follow_style(GTK_WIDGET(self));
}
