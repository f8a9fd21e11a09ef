/* Call Tree: the selection's stacks as a tree and a flame graph, side by side. */
#include <glib/gi18n.h>

#include "sts-flame-view.h"
#include "sts-panes.h"
#include "sts-widgets.h"

struct _StsCallTreePane {
  StsTablePane table_pane;
  GtkDropDown *source;
  GtkCheckButton *bottom_up, *system_frames;
  StsFlameView *graph;
};

G_DEFINE_FINAL_TYPE(StsCallTreePane, sts_call_tree_pane, STS_TYPE_TABLE_PANE)

static StsResultTable *make_tree(StsSelection *selection, gconstpointer options, StsQueryContext *context,
                                 GError **error) {
  g_autoptr(StsCallTree) tree =
      sts_call_tree_new(selection, *(const StsTreeOptions *)options, context, error);

  return tree ? sts_call_tree_list(tree) : NULL;
}

static void refresh(StsPane *pane, StsChange changes) {
  StsCallTreePane *self = STS_CALL_TREE_PANE(pane);
  StsTreeOptions options = {gtk_drop_down_get_selected(self->source),
                            gtk_check_button_get_active(self->bottom_up),
                            !gtk_check_button_get_active(self->system_frames)};

  sts_table_pane_load(&self->table_pane, make_tree, &options, sizeof options,
                      options.source == STS_TREE_SAMPLES ? STS_ITEMS_SAMPLES : STS_ITEMS_STALLS);
}

/* While a new tree is being sorted, the view's rows are still the old one's. */
static gboolean rows_are_current(StsCallTreePane *self) {
  const StsResultTable *table = sts_table_view_get_table(self->table_pane.view);

  return table && table->source == sts_flame_view_get_tree(self->graph);
}

/* The function filter is about a stall's own stack, so a readier's function gives none. */
static StsStringId get_selected_function(StsCallTreePane *self) {
  const StsCallTree *tree = sts_flame_view_get_tree(self->graph);
  guint32 node = sts_table_view_get_selected(self->table_pane.view);

  if (!rows_are_current(self) || node == STS_NO_ROW || tree->options.source == STS_TREE_READIERS)
    return STS_NO_STRING;
  return sts_call_tree_node(tree, node)->function;
}

static void update_actions(StsCallTreePane *self) {
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "tree.filter",
                                get_selected_function(self) != STS_NO_STRING);
}

static void shown(StsTablePane *table_pane, StsResultTable *table) {
  enum { N_OPEN_LEVELS = 6 };
  StsCallTreePane *self = STS_CALL_TREE_PANE(table_pane);
  StsCallTree *tree = table ? table->source : NULL;

  sts_flame_view_show(self->graph, tree, NULL);
  sts_table_view_expand_first(table_pane->view, !tree || tree->options.bottom_up ? 0 : N_OPEN_LEVELS);
  update_actions(self);
}

static void on_row_selected(StsCallTreePane *self, guint32 node) {
  if (rows_are_current(self))
    sts_flame_view_select(self->graph, node);
  update_actions(self);
}

static void on_node_selected(StsCallTreePane *self, guint32 node) {
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(guint32));

  if (!rows_are_current(self))
    return;
  for (; node != 0; node = sts_call_tree_node(sts_flame_view_get_tree(self->graph), node)->parent)
    g_array_prepend_val(path, node);
  sts_table_view_select_path(self->table_pane.view, (guint32 *)path->data, path->len);
  update_actions(self);
}

static void filter_by_selected(StsCallTreePane *self) {
  StsStringId function = get_selected_function(self);

  if (function != STS_NO_STRING)
    sts_session_choose_value(self->table_pane.pane.session, STS_FACET_FUNCTION, function);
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

static void sts_call_tree_pane_class_init(StsCallTreePaneClass *klass) {
  GTK_WIDGET_CLASS(klass)->realize = sts_call_tree_pane_realize;
  STS_TABLE_PANE_CLASS(klass)->name = N_("Call Tree");
  STS_TABLE_PANE_CLASS(klass)->loading.activity = N_("Merging the stacks");
  STS_PANE_CLASS(klass)->refresh = refresh;
  STS_TABLE_PANE_CLASS(klass)->shown = shown;
  g_type_ensure(STS_TYPE_FLAME_VIEW);
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "tree.filter", NULL, on_filter);
  sts_table_pane_class_set_template(klass, STS_UI("sts-call-tree-pane.ui"));
  STS_BIND(klass, StsCallTreePane, source);
  STS_BIND(klass, StsCallTreePane, bottom_up);
  STS_BIND(klass, StsCallTreePane, system_frames);
  STS_BIND(klass, StsCallTreePane, graph);
  STS_CALLBACK(klass, sts_pane_reload);
  STS_CALLBACK(klass, on_row_selected);
  STS_CALLBACK(klass, filter_by_selected);
  STS_CALLBACK(klass, on_node_selected);
}

static void sts_call_tree_pane_init(StsCallTreePane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  sts_drop_down_fill(self->source, sts_tree_sources, STS_TREE_SAMPLES + 1);
}
