#include "sts-flame-view.h"

#include <glib/gi18n.h>

#include "sts-canvas-area.h"
#include "sts-flame-graph.h"
#include "sts-labels.h"
#include "sts-query.h"
#include "sts-widgets.h"

struct _StsFlameView {
  AdwBin parent_instance;
  StsCanvasArea *flames;
  GtkWidget *scroll_bar;
  GtkAdjustment *scroll;

  StsCallTree *tree;
  gint64 *before;
  guint32 zoomed, selected;
};

G_DEFINE_FINAL_TYPE(StsFlameView, sts_flame_view, ADW_TYPE_BIN)

static const StsCallNode *get_node(StsFlameView *self, guint32 node) {
  return sts_call_tree_node(self->tree, node);
}

static gboolean is_empty(StsFlameView *self) {
  return !self->tree || self->tree->nodes->len <= 1;
}

static StsFlameGraph get_graph(StsFlameView *self) {
  return (StsFlameGraph){self->tree,
                         self->zoomed,
                         self->selected,
                         sts_canvas_area_get_width(self->flames),
                         sts_canvas_area_get_height(self->flames),
                         (int)gtk_adjustment_get_value(self->scroll),
                         self->before};
}

static char *describe(StsFlameView *self, guint32 node) {
  g_autofree char *name = sts_call_tree_label_node(self->tree, node);
  gint64 total = get_node(self, node)->total;
  g_autofree char *weight = sts_value_label(self->tree->capture, sts_call_tree_weigh(self->tree, total));
  g_autofree char *share = sts_label_percent(sts_percent(total, get_node(self, 0)->total));
  g_autofree char *before = self->before ? sts_format_duration(self->before[node]) : NULL;

  /* Translators: a function's name, and two durations. */
  return before ? g_strdup_printf(_("%s\nStalled for %s before, and %s after"), name, before, weight)
                : g_strdup_printf("%s\n%s, %s", name, weight, share);
}

static void update(StsFlameView *self) {
  StsFlameGraph graph = get_graph(self);
  int height = is_empty(self) ? 0 : sts_flame_graph_measure(&graph);
  g_autofree char *frame = is_empty(self) ? NULL : describe(self, self->selected);

  gtk_adjustment_configure(self->scroll, graph.scroll, 0, MAX(height, graph.height), STS_FLAME_ROW_HEIGHT,
                           graph.height, graph.height);
  /* Hiding it would change the width in the middle of a layout. */
  gtk_widget_set_opacity(self->scroll_bar, height > graph.height);
  sts_canvas_area_report(self->flames, _("Flame graph"), frame);
  gtk_widget_queue_draw(GTK_WIDGET(self->flames));
}

void sts_flame_view_show(StsFlameView *self, StsCallTree *tree, gint64 *before) {
  sts_clear_later(&self->tree, sts_call_tree_unref);
  g_free(self->before);
  self->tree = tree ? sts_call_tree_ref(tree) : NULL;
  self->before = before;
  self->zoomed = self->selected = 0;
  gtk_widget_set_can_focus(GTK_WIDGET(self->flames), !is_empty(self));
  update(self);
}

StsCallTree *sts_flame_view_get_tree(StsFlameView *self) {
  return self->tree;
}

static gboolean is_within(StsFlameView *self, guint32 node, guint32 outer) {
  while (node != outer && node != 0)
    node = get_node(self, node)->parent;
  return node == outer;
}

/* Zooms out as far as it takes for the frame to show. */
void sts_flame_view_select(StsFlameView *self, guint32 node) {
  int top = 0;

  if (is_empty(self))
    return;
  self->selected = node;
  while (!is_within(self, node, self->zoomed) && !is_within(self, self->zoomed, node))
    self->zoomed = get_node(self, self->zoomed)->parent;
  update(self);
  for (; node != 0; node = get_node(self, node)->parent)
    top += STS_FLAME_ROW_HEIGHT;
  gtk_adjustment_clamp_page(self->scroll, top, top + STS_FLAME_ROW_HEIGHT);
}

static void choose(StsFlameView *self, guint32 node) {
  sts_flame_view_select(self, node);
  g_signal_emit_by_name(self, "node-selected", node);
}

static void on_paint(StsFlameView *self, StsCanvas *canvas) {
  StsFlameGraph graph = get_graph(self);

  if (!is_empty(self))
    sts_flame_graph_paint(&graph, canvas);
}

static guint32 pick(StsFlameView *self, double x, double y) {
  StsFlameGraph graph = get_graph(self);

  sts_canvas_area_locate(self->flames, &x, &y);
  return is_empty(self) ? STS_NO_ROW : sts_flame_graph_pick(&graph, x, y);
}

static void on_pressed(StsFlameView *self, int n_presses, double x, double y) {
  guint32 node = pick(self, x, y);

  if (node == STS_NO_ROW)
    return;
  gtk_widget_grab_focus(GTK_WIDGET(self->flames));
  self->zoomed = node;
  choose(self, node);
}

static gboolean on_scroll(StsFlameView *self, double dx, double dy) {
  gtk_adjustment_set_value(self->scroll,
                           gtk_adjustment_get_value(self->scroll) + dy * 2 * STS_FLAME_ROW_HEIGHT);
  return GDK_EVENT_STOP;
}

static gboolean on_key(StsFlameView *self, guint key, guint code, GdkModifierType modifiers) {
  if (is_empty(self) || modifiers & gtk_accelerator_get_default_mod_mask())
    return GDK_EVENT_PROPAGATE;
  guint32 node = self->selected;
  const StsCallNode *own = get_node(self, node), *parent = get_node(self, node != 0 ? own->parent : 0);

  if (key == GDK_KEY_Up)
    node = node != 0 ? own->parent : 0;
  else if (key == GDK_KEY_Down)
    node = own->n_children > 0 ? own->first_child : node;
  else if (key == GDK_KEY_Left)
    node -= node > parent->first_child;
  else if (key == GDK_KEY_Right)
    node += node != 0 && node + 1 < parent->first_child + parent->n_children;
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
    self->zoomed = node;
  else if (key == GDK_KEY_Home)
    node = self->zoomed = 0;
  else
    return GDK_EVENT_PROPAGATE;
  choose(self, node);
  return GDK_EVENT_STOP;
}

static gboolean on_tooltip(StsFlameView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip) {
  guint32 node = by_keyboard ? STS_NO_ROW : pick(self, x, y);

  if (node == STS_NO_ROW)
    return FALSE;
  g_autofree char *frame = describe(self, node);
  g_autofree char *text = g_strjoin("\n", frame, _("Click to zoom"), NULL);
  gtk_tooltip_set_text(tooltip, text);
  return TRUE;
}

static void sts_flame_view_finalize(GObject *object) {
  sts_clear_later(&STS_FLAME_VIEW(object)->tree, sts_call_tree_unref);
  g_free(STS_FLAME_VIEW(object)->before);
  G_OBJECT_CLASS(sts_flame_view_parent_class)->finalize(object);
}

static void sts_flame_view_class_init(StsFlameViewClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_flame_view_finalize;
  g_signal_new("node-selected", STS_TYPE_FLAME_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT);
  g_type_ensure(STS_TYPE_CANVAS_AREA);
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), STS_UI("sts-flame-view.ui"));
  STS_BIND(klass, StsFlameView, flames);
  STS_BIND(klass, StsFlameView, scroll_bar);
  STS_BIND(klass, StsFlameView, scroll);
  STS_CALLBACK(klass, update);
  STS_CALLBACK(klass, on_paint);
  STS_CALLBACK(klass, on_pressed);
  STS_CALLBACK(klass, on_scroll);
  STS_CALLBACK(klass, on_key);
  STS_CALLBACK(klass, on_tooltip);
}

static void sts_flame_view_init(StsFlameView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect_object(self->scroll, "value-changed", G_CALLBACK(gtk_widget_queue_draw), self->flames,
                          G_CONNECT_SWAPPED);
}
