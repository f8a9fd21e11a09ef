/* Call Tree: the selection's stacks as a tree and a flame graph, side by side. */
#include <glib/gi18n.h>

#include "sts-canvas-area.h"
#include "sts-flame-graph.h"
#include "sts-labels.h"
#include "sts-panes.h"
#include "sts-widgets.h"

struct _StsCallTreePane {
  StsTablePane table;
  GtkDropDown *source;
  GtkCheckButton *bottom_up, *system_frames;
  GtkWidget *flames;
  GtkAdjustment *scroll;

  StsCallTree *tree;
  guint32 zoomed;
};

G_DEFINE_FINAL_TYPE(StsCallTreePane, sts_call_tree_pane, STS_TYPE_TABLE_PANE)

static StsSheet *make_tree(StsSelection *selection, gconstpointer options, GCancellable *cancellable) {
  g_autoptr(StsCallTree) tree = sts_call_tree_new(selection, *(const StsTreeOptions *)options, cancellable);

  return sts_call_tree_list(tree);
}

static void refresh(StsPane *pane, StsChange changes) {
  StsCallTreePane *self = STS_CALL_TREE_PANE(pane);
  StsTreeOptions options = {gtk_drop_down_get_selected(self->source),
                            gtk_check_button_get_active(self->bottom_up),
                            !gtk_check_button_get_active(self->system_frames)};

  sts_table_pane_load(&self->table, make_tree, &options, sizeof options,
                      options.source == STS_TREE_SAMPLES ? STS_ITEMS_SAMPLES : STS_ITEMS_STALLS);
}

/* While a new tree is being sorted, the view's rows are still the old one's. */
static guint32 get_selected(StsCallTreePane *self) {
  const StsSheet *sheet = sts_sheet_view_get_sheet(self->table.view);
  guint32 node = sts_sheet_view_get_selected(self->table.view);

  return node != STS_NO_ROW && sheet->source == self->tree ? node : 0;
}

/* The function filter is about a stall's own stack, so a readier's function gives none. */
static StsStringId get_selected_function(StsCallTreePane *self) {
  if (!self->tree || self->tree->options.source == STS_TREE_READIERS)
    return STS_NO_STRING;
  return sts_call_tree_node(self->tree, get_selected(self))->function;
}

static StsFlameGraph get_graph(StsCallTreePane *self) {
  return (StsFlameGraph){self->tree,
                         self->zoomed,
                         get_selected(self),
                         gtk_widget_get_width(self->flames),
                         gtk_widget_get_height(self->flames),
                         (int)gtk_adjustment_get_value(self->scroll)};
}

static void update_graph(StsCallTreePane *self) {
  StsFlameGraph graph = get_graph(self);

  if (self->tree)
    gtk_adjustment_configure(self->scroll, graph.scroll, 0,
                             MAX(sts_flame_graph_measure(&graph), graph.height), STS_FLAME_ROW_HEIGHT,
                             graph.height, graph.height);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "tree.filter",
                                get_selected_function(self) != STS_NO_STRING);
  gtk_widget_queue_draw(self->flames);
}

static void shown(StsTablePane *table, StsSheet *sheet) {
  enum { N_OPEN_LEVELS = 6 };
  StsCallTreePane *self = STS_CALL_TREE_PANE(table);

  g_clear_pointer(&self->tree, sts_call_tree_unref);
  self->tree = sts_call_tree_ref(sheet->source);
  self->zoomed = 0;
  sts_sheet_view_expand_first(table->view, self->tree->options.bottom_up ? 0 : N_OPEN_LEVELS);
  update_graph(self);
}

static void on_paint(StsCallTreePane *self, StsCanvas *canvas) {
  StsFlameGraph graph = get_graph(self);

  if (self->tree && self->tree->nodes->len > 1)
    sts_flame_graph_paint(&graph, canvas);
}

static guint32 pick(StsCallTreePane *self, double x, double y) {
  StsFlameGraph graph = get_graph(self);

  return self->tree ? sts_flame_graph_pick(&graph, x, y) : STS_NO_ROW;
}

static void on_flame_pressed(StsCallTreePane *self, int n_presses, double x, double y) {
  guint32 node = pick(self, x, y);
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(guint32));

  if (node == STS_NO_ROW)
    return;
  self->zoomed = node;
  for (; node != 0; node = sts_call_tree_node(self->tree, node)->parent)
    g_array_prepend_val(path, node);
  sts_sheet_view_select_path(self->table.view, (guint32 *)path->data, path->len);
  update_graph(self);
}

static gboolean on_flame_scroll(StsCallTreePane *self, double dx, double dy) {
  gtk_adjustment_set_value(self->scroll,
                           gtk_adjustment_get_value(self->scroll) + dy * 2 * STS_FLAME_ROW_HEIGHT);
  return GDK_EVENT_STOP;
}

static gboolean on_flame_tooltip(StsCallTreePane *self, int x, int y, gboolean by_keyboard,
                                 GtkTooltip *tooltip) {
  guint32 node = by_keyboard ? STS_NO_ROW : pick(self, x, y);

  if (node == STS_NO_ROW)
    return FALSE;
  gint64 total = sts_call_tree_node(self->tree, node)->total;
  g_autofree char *name = sts_call_tree_label_node(self->tree, node);
  g_autofree char *weight = sts_value_label(self->tree->capture, sts_call_tree_weigh(self->tree, total));
  g_autofree char *share = sts_label_percent(sts_percent(total, sts_call_tree_node(self->tree, 0)->total));
  g_autofree char *text = g_strdup_printf(_("%s\n%s, %s\nClick to zoom"), name, weight, share);
  gtk_tooltip_set_text(tooltip, text);
  return TRUE;
}

static void filter_by_selected(StsCallTreePane *self) {
  StsStringId function = get_selected_function(self);

  if (function != STS_NO_STRING)
    sts_session_choose_value(self->table.pane.session, STS_FACET_FUNCTION, function);
}

static void on_filter(GtkWidget *widget, const char *action, GVariant *parameter) {
  filter_by_selected(STS_CALL_TREE_PANE(widget));
}

void sts_call_tree_pane_show_samples(StsCallTreePane *self) {
  gtk_drop_down_set_selected(self->source, STS_TREE_SAMPLES);
}

static void sts_call_tree_pane_realize(GtkWidget *widget) {
  GTK_WIDGET_CLASS(sts_call_tree_pane_parent_class)->realize(widget);
  if (!sts_capture_has_scheduling(STS_PANE(widget)->session->capture))
    gtk_drop_down_set_selected(STS_CALL_TREE_PANE(widget)->source, STS_TREE_SAMPLES);
}

static void sts_call_tree_pane_finalize(GObject *object) {
  g_clear_pointer(&STS_CALL_TREE_PANE(object)->tree, sts_call_tree_unref);
  G_OBJECT_CLASS(sts_call_tree_pane_parent_class)->finalize(object);
}

static void sts_call_tree_pane_class_init(StsCallTreePaneClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_call_tree_pane_finalize;
  GTK_WIDGET_CLASS(klass)->realize = sts_call_tree_pane_realize;
  STS_PANE_CLASS(klass)->refresh = refresh;
  STS_TABLE_PANE_CLASS(klass)->shown = shown;
  g_type_ensure(STS_TYPE_CANVAS_AREA);
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "tree.filter", NULL, on_filter);
  sts_table_pane_class_set_template(klass, STS_UI("sts-call-tree-pane.ui"));
  STS_BIND(klass, StsCallTreePane, source);
  STS_BIND(klass, StsCallTreePane, bottom_up);
  STS_BIND(klass, StsCallTreePane, system_frames);
  STS_BIND(klass, StsCallTreePane, flames);
  STS_BIND(klass, StsCallTreePane, scroll);
  STS_CALLBACK(klass, sts_pane_reload);
  STS_CALLBACK(klass, update_graph);
  STS_CALLBACK(klass, filter_by_selected);
  STS_CALLBACK(klass, on_paint);
  STS_CALLBACK(klass, on_flame_pressed);
  STS_CALLBACK(klass, on_flame_scroll);
  STS_CALLBACK(klass, on_flame_tooltip);
}

static void sts_call_tree_pane_init(StsCallTreePane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  sts_drop_down_fill(self->source, sts_tree_sources, STS_TREE_SAMPLES + 1);
  g_signal_connect_object(self->scroll, "value-changed", G_CALLBACK(gtk_widget_queue_draw), self->flames,
                          G_CONNECT_SWAPPED);
}
