#include "sts-wait-graph-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "sts-canvas-area.h"
#include "sts-paint-waits.h"
#include "sts-query.h"
#include "sts-wait-graph-labels.h"
#include "sts-widgets.h"

struct _StsWaitGraphView {
  AdwBin parent_instance;
  GtkScrolledWindow *scroller;
  StsCanvasArea *diagram;

  StsWaitPicture *picture;
  guint selected;
};

G_DEFINE_FINAL_TYPE(StsWaitGraphView, sts_wait_graph_view, ADW_TYPE_BIN)

static void fit(StsWaitGraphView *self) {
  if (self->picture)
    sts_wait_picture_fit(self->picture, sts_canvas_area_get_width(self->diagram),
                         sts_canvas_area_get_height(self->diagram));
}

static void request_size(StsWaitGraphView *self) {
  double stretch = sts_get_text_scale(GTK_WIDGET(self));

  gtk_widget_set_size_request(GTK_WIDGET(self->diagram),
                              self->picture ? (int)ceil(self->picture->least_width * stretch) : -1,
                              self->picture ? (int)ceil(self->picture->least_height * stretch) : -1);
}

static void report(StsWaitGraphView *self) {
  g_autofree char *part =
      self->selected != STS_NO_PART ? sts_wait_graph_describe(self->picture->graph, self->selected) : NULL;

  sts_canvas_area_report(self->diagram, _("Wait-for graph"), part);
  gtk_widget_queue_draw(GTK_WIDGET(self->diagram));
}

void sts_wait_graph_view_show(StsWaitGraphView *self, StsWaitPicture *picture) {
  sts_clear_later(&self->picture, sts_wait_picture_free);
  self->picture = picture;
  self->selected = STS_NO_PART;
  request_size(self);
  fit(self);
  report(self);
}

const StsWaitPicture *sts_wait_graph_view_get_picture(StsWaitGraphView *self) {
  return self->picture;
}

guint sts_wait_graph_view_get_selected(StsWaitGraphView *self) {
  return self->selected;
}

static void choose(StsWaitGraphView *self, guint part) {
  enum { MARGIN = 8 };
  StsBox box = self->picture->boxes[part];
  double stretch = sts_canvas_area_get_stretch(self->diagram);

  self->selected = part;
  gtk_adjustment_clamp_page(gtk_scrolled_window_get_hadjustment(self->scroller),
                            (box.left - MARGIN) * stretch, (box.right + MARGIN) * stretch);
  gtk_adjustment_clamp_page(gtk_scrolled_window_get_vadjustment(self->scroller), (box.top - MARGIN) * stretch,
                            (box.bottom + MARGIN) * stretch);
  report(self);
  g_signal_emit_by_name(self, "part-selected");
}

static void on_paint(StsWaitGraphView *self, StsCanvas *canvas) {
  if (self->picture)
    sts_paint_waits(self->picture, self->selected, canvas);
}

static guint pick(StsWaitGraphView *self, double x, double y) {
  sts_canvas_area_locate(self->diagram, &x, &y);
  return self->picture ? sts_wait_picture_pick(self->picture, x, y) : STS_NO_PART;
}

static void on_pressed(StsWaitGraphView *self, int n_presses, double x, double y) {
  guint part = pick(self, x, y);

  gtk_widget_grab_focus(GTK_WIDGET(self->diagram));
  if (n_presses == 2 && self->selected != STS_NO_PART)
    g_signal_emit_by_name(self, "part-activated");
  else if (part != STS_NO_PART)
    choose(self, part);
}

static gboolean on_key(StsWaitGraphView *self, guint key, guint code, GdkModifierType modifiers) {
  int dx = (key == GDK_KEY_Right) - (key == GDK_KEY_Left), dy = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
  gboolean activates = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space;

  if (!self->picture || self->picture->graph->n_nodes == 0 ||
      modifiers & gtk_accelerator_get_default_mod_mask() || (!dx && !dy && !activates && key != GDK_KEY_Home))
    return GDK_EVENT_PROPAGATE;
  /* The first node is what the longest waits are for. */
  if (self->selected == STS_NO_PART || key == GDK_KEY_Home)
    choose(self, 0);
  else if (activates)
    g_signal_emit_by_name(self, "part-activated");
  else
    choose(self, sts_wait_picture_step(self->picture, self->selected, dx, dy));
  return GDK_EVENT_STOP;
}

static gboolean on_tooltip(StsWaitGraphView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip) {
  guint part = by_keyboard ? STS_NO_PART : pick(self, x, y);

  if (part == STS_NO_PART)
    return FALSE;
  g_autofree char *description = sts_wait_graph_describe(self->picture->graph, part);
  g_autofree char *text = g_strjoin("\n", description, _("Double-click to filter"), NULL);
  gtk_tooltip_set_text(tooltip, text);
  gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){x - 6, y - 6, 12, 12});
  return TRUE;
}

static void on_copy(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsWaitGraphView *self = STS_WAIT_GRAPH_VIEW(widget);
  g_autofree char *text =
      self->selected != STS_NO_PART ? sts_wait_graph_describe(self->picture->graph, self->selected) : NULL;

  if (text)
    gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), text);
}

static gboolean sts_wait_graph_view_grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(GTK_WIDGET(STS_WAIT_GRAPH_VIEW(widget)->diagram));
}

static void sts_wait_graph_view_system_setting_changed(GtkWidget *widget, GtkSystemSetting setting) {
  GTK_WIDGET_CLASS(sts_wait_graph_view_parent_class)->system_setting_changed(widget, setting);
  request_size(STS_WAIT_GRAPH_VIEW(widget));
}

static void sts_wait_graph_view_finalize(GObject *object) {
  sts_clear_later(&STS_WAIT_GRAPH_VIEW(object)->picture, sts_wait_picture_free);
  G_OBJECT_CLASS(sts_wait_graph_view_parent_class)->finalize(object);
}

static void sts_wait_graph_view_class_init(StsWaitGraphViewClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = sts_wait_graph_view_finalize;
  widget_class->grab_focus = sts_wait_graph_view_grab_focus;
  widget_class->system_setting_changed = sts_wait_graph_view_system_setting_changed;
  g_signal_new("part-selected", STS_TYPE_WAIT_GRAPH_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);
  g_signal_new("part-activated", STS_TYPE_WAIT_GRAPH_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
  gtk_widget_class_install_action(widget_class, "graph.copy", NULL, on_copy);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "graph.copy", NULL);
  g_type_ensure(STS_TYPE_CANVAS_AREA);
  gtk_widget_class_set_template_from_resource(widget_class, STS_UI("sts-wait-graph-view.ui"));
  STS_BIND(klass, StsWaitGraphView, scroller);
  STS_BIND(klass, StsWaitGraphView, diagram);
  STS_CALLBACK(klass, fit);
  STS_CALLBACK(klass, on_paint);
  STS_CALLBACK(klass, on_pressed);
  STS_CALLBACK(klass, on_key);
  STS_CALLBACK(klass, on_tooltip);
}

static void sts_wait_graph_view_init(StsWaitGraphView *self) {
  self->selected = STS_NO_PART;
  gtk_widget_init_template(GTK_WIDGET(self));
  report(self);
}
