/* Waits: the time that the program loses, as a table of resources or as a wait-for graph. */
#include <glib/gi18n.h>

#include "sts-table-pane.h"
#include "sts-wait-graph-view.h"
#include "sts-waits-table.h"
#include "sts-widgets.h"

G_DECLARE_FINAL_TYPE(StsWaitsPane, sts_waits_pane, STS, WAITS_PANE, StsTablePane)

struct _StsWaitsPane {
  StsTablePane table_pane;
  GtkToggleButton *as_graph;
  GtkLabel *total;
  GtkButton *pin;
  GtkStack *pages;
  StsWaitGraphView *graph;

  StsFilter *asked; /* of the latest query, or NULL */
};

G_DEFINE_FINAL_TYPE(StsWaitsPane, sts_waits_pane, STS_TYPE_TABLE_PANE)

/* What is selected, in the table or the graph. */
typedef struct {
  const StsWaitSum *lost; /* NULL if nothing is */
  StsResourceId resource;
} Choice;

static gboolean shows_graph(StsWaitsPane *self) {
  return gtk_stack_get_visible_child(self->pages) == GTK_WIDGET(self->graph);
}

static const StsWaitGraph *get_graph(StsWaitsPane *self) {
  const StsWaitPicture *picture = sts_wait_graph_view_get_picture(self->graph);

  return picture ? picture->graph : NULL;
}

/* While a new table is sorted, the rows are still the old one's. */
static const StsWaitTally *get_listed(StsWaitsPane *self) {
  return sts_waits_table_get_tally(sts_table_view_get_table(self->table_pane.view));
}

static Choice get_choice(StsWaitsPane *self) {
  guint32 row = sts_table_view_get_selected(self->table_pane.view);
  guint index = sts_wait_graph_view_get_selected(self->graph);

  if (shows_graph(self) ? index == STS_NO_PART : row == STS_NO_ROW)
    return (Choice){0};
  if (!shows_graph(self)) {
    const StsAwaited *awaited = sts_wait_tally_get_awaited(get_listed(self), row);
    return (Choice){&awaited->lost, awaited->wait.resource};
  }
  const StsGraphPart *part = sts_wait_graph_get(get_graph(self), index);
  return (Choice){sts_graph_part_get_main_loss(part),
                  sts_graph_part_is_of_threads(part)
                      ? STS_NO_RESOURCE
                      : sts_wait_graph_get_awaited(get_graph(self), part)->wait.resource};
}

static void update_actions(StsWaitsPane *self) {
  Choice choice = get_choice(self);
  gboolean has_resource = choice.resource != STS_NO_RESOURCE;

  gtk_widget_action_set_enabled(GTK_WIDGET(self), "waits.filter", choice.lost != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "waits.zoom", choice.lost != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "waits.pin", has_resource);
  gtk_button_set_label(
      self->pin, has_resource && sts_session_is_resource_pinned(STS_PANE(self)->session, choice.resource)
                     ? _("Unpin Lane")
                     : _("Pin as Lane"));
}

/* A graph keeps its room while one range or another has nothing to draw, so that the timeline stays put. */
static void ask_for_room(StsWaitsPane *self) {
  gboolean wants_room =
      gtk_widget_get_mapped(GTK_WIDGET(self)) && gtk_toggle_button_get_active(self->as_graph);

  if (!wants_room || shows_graph(self))
    gtk_widget_activate_action(GTK_WIDGET(self), "view.widen-tables", "b", wants_room);
}

/* With nothing to draw, the table's page says why. */
static void update_page(StsWaitsPane *self) {
  const StsWaitGraph *graph = get_graph(self);
  gboolean has_graph = gtk_toggle_button_get_active(self->as_graph) && graph && graph->n_nodes > 0;
  g_autofree char *total = graph && graph->n_nodes > 0 ? sts_wait_tally_describe(graph->tally) : NULL;
  g_autofree char *text = g_strjoin(" · ", total, has_graph ? _("Dashes are guesses") : NULL, NULL);

  gtk_stack_set_visible_child(self->pages,
                              has_graph ? GTK_WIDGET(self->graph) : GTK_WIDGET(self->table_pane.view));
  gtk_label_set_text(self->total, text);
  sts_set_tooltip(GTK_WIDGET(self->total), text);
  update_actions(self);
  ask_for_room(self);
}

typedef struct {
  StsSelection *selection;
  StsFilter *filter;
  StsWaitPicture *picture;
} Job;

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  g_autoptr(StsSelection) selection =
      sts_filter_equal(job->filter, job->selection->filter)
          ? sts_selection_ref(job->selection)
          : sts_selection_new(job->selection->capture, job->filter, context, error);
  g_autoptr(StsWaitTally) tally = selection ? sts_wait_tally_new(selection, context, error) : NULL;

  job->picture = tally ? sts_wait_picture_new(tally) : NULL;
}

static void finish_job(gpointer owner, gpointer data) {
  StsWaitsPane *self = owner;
  StsWaitPicture *picture = g_steal_pointer(&((Job *)data)->picture);
  g_autoptr(StsResultTable) table = sts_waits_table_new(picture->graph->tally);

  sts_table_view_show(self->table_pane.view, table, sts_wait_tally_explain_empty(picture->graph->tally));
  sts_wait_graph_view_show(self->graph, picture);
  update_page(self);
}

static void clear_job(gpointer data) {
  Job *job = data;

  sts_selection_unref(job->selection);
  sts_filter_free(job->filter);
  g_clear_pointer(&job->picture, sts_wait_picture_free);
}

static void refresh(StsPane *pane, StsChange changes) {
  static const StsQueryType waits_query = {
      run_job, finish_job, clear_job, sizeof(Job), N_("Adding up the waits"), sts_table_pane_show_stopped};
  StsWaitsPane *self = STS_WAITS_PANE(pane);
  const StsSession *session = pane->session;

  update_actions(self);
  if (!session->selection)
    return;
  g_autoptr(StsFilter) filter = sts_filter_copy(session->selection->filter);
  filter->program = sts_session_get_program(session);
  if (self->asked && sts_filter_equal(self->asked, filter))
    return;
  g_clear_pointer(&self->asked, sts_filter_free);
  self->asked = sts_filter_copy(filter);
  sts_query_start(&pane->query, &waits_query, self,
                  &(Job){sts_selection_ref(session->selection), g_steal_pointer(&filter)});
}

static void retry(StsTablePane *table) {
  g_clear_pointer(&STS_WAITS_PANE(table)->asked, sts_filter_free);
  refresh(&table->pane, 0);
}

static void show_message(StsTablePane *table, StsResultTable *none) {
  sts_wait_graph_view_show(STS_WAITS_PANE(table)->graph, NULL);
  update_page(STS_WAITS_PANE(table));
}

static void show_if_behind(StsWaitsPane *self) {
  const StsPane *pane = STS_PANE(self);

  if (pane->session)
    sts_set_behind(GTK_WIDGET(self->graph),
                   sts_session_is_behind(pane->session, 0) || sts_query_is_slow(&pane->query));
}

static void on_selected(StsWaitsPane *self) {
  Choice choice = get_choice(self);

  update_actions(self);
  if (choice.lost)
    sts_session_show_row(STS_PANE(self)->session, choice.lost->longest);
}

static void filter(StsWaitsPane *self) {
  StsSession *session = STS_PANE(self)->session;
  guint32 row = sts_table_view_get_selected(self->table_pane.view);

  if (!get_choice(self).lost)
    return;
  g_autoptr(StsFilter) narrowed = sts_filter_copy(session->place.filter);
  if (shows_graph(self))
    sts_wait_graph_narrow(get_graph(self), sts_wait_graph_view_get_selected(self->graph), narrowed);
  else
    sts_wait_tally_narrow(get_listed(self), &row, 1, narrowed);
  sts_session_choose_facets(session, narrowed);
}

static void on_filter(GtkWidget *widget, const char *action, GVariant *parameter) {
  filter(STS_WAITS_PANE(widget));
}

static void on_zoom(GtkWidget *widget, const char *action, GVariant *parameter) {
  Choice choice = get_choice(STS_WAITS_PANE(widget));

  if (choice.lost)
    sts_session_zoom_to_row(STS_PANE(widget)->session, choice.lost->longest);
}

static void on_pin(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsSession *session = STS_PANE(widget)->session;
  StsResourceId resource = get_choice(STS_WAITS_PANE(widget)).resource;

  if (resource != STS_NO_RESOURCE)
    sts_session_pin_resource(session, resource, !sts_session_is_resource_pinned(session, resource));
}

/* For Alt and its digit, and F6. */
static gboolean sts_waits_pane_focus(GtkWidget *widget, GtkDirectionType direction) {
  StsWaitsPane *self = STS_WAITS_PANE(widget);

  if (shows_graph(self) && !gtk_root_get_focus(gtk_widget_get_root(widget)))
    return gtk_widget_grab_focus(GTK_WIDGET(self->graph));
  return GTK_WIDGET_CLASS(sts_waits_pane_parent_class)->focus(widget, direction);
}

static void sts_waits_pane_map(GtkWidget *widget) {
  GTK_WIDGET_CLASS(sts_waits_pane_parent_class)->map(widget);
  ask_for_room(STS_WAITS_PANE(widget));
}

/* Out of sight it would only slow down the pane that has taken its place. */
static void sts_waits_pane_unmap(GtkWidget *widget) {
  StsPane *pane = STS_PANE(widget);

  GTK_WIDGET_CLASS(sts_waits_pane_parent_class)->unmap(widget);
  ask_for_room(STS_WAITS_PANE(widget));
  if (!sts_query_is_pending(&pane->query))
    return;
  sts_query_cancel(&pane->query);
  g_clear_pointer(&STS_WAITS_PANE(widget)->asked, sts_filter_free);
  pane->pending |= STS_CHANGE_SELECTION;
}

static void sts_waits_pane_constructed(GObject *object) {
  G_OBJECT_CLASS(sts_waits_pane_parent_class)->constructed(object);
  sts_table_view_set_menu(STS_TABLE_PANE(object)->view, "waits");
  sts_query_watch(object, G_CALLBACK(show_if_behind));
}

static void sts_waits_pane_finalize(GObject *object) {
  g_clear_pointer(&STS_WAITS_PANE(object)->asked, sts_filter_free);
  G_OBJECT_CLASS(sts_waits_pane_parent_class)->finalize(object);
}

static void sts_waits_pane_class_init(StsWaitsPaneClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->constructed = sts_waits_pane_constructed;
  G_OBJECT_CLASS(klass)->finalize = sts_waits_pane_finalize;
  widget_class->focus = sts_waits_pane_focus;
  widget_class->map = sts_waits_pane_map;
  widget_class->unmap = sts_waits_pane_unmap;
  STS_TABLE_PANE_CLASS(klass)->name = N_("Waits");
  STS_TABLE_PANE_CLASS(klass)->retry = retry;
  STS_TABLE_PANE_CLASS(klass)->shown = show_message;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_SELECTION | STS_CHANGE_FILTER | STS_CHANGE_LANES;
  STS_PANE_CLASS(klass)->refresh = refresh;
  gtk_widget_class_install_action(widget_class, "waits.filter", NULL, on_filter);
  gtk_widget_class_install_action(widget_class, "waits.zoom", NULL, on_zoom);
  gtk_widget_class_install_action(widget_class, "waits.pin", NULL, on_pin);
  g_type_ensure(STS_TYPE_WAIT_GRAPH_VIEW);
  sts_table_pane_class_set_template(klass, STS_UI("sts-waits-pane.ui"));
  STS_BIND(klass, StsWaitsPane, as_graph);
  STS_BIND(klass, StsWaitsPane, total);
  STS_BIND(klass, StsWaitsPane, pin);
  STS_BIND(klass, StsWaitsPane, pages);
  STS_BIND(klass, StsWaitsPane, graph);
  STS_CALLBACK(klass, update_page);
  STS_CALLBACK(klass, on_selected);
  STS_CALLBACK(klass, filter);
}

static void sts_waits_pane_init(StsWaitsPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  update_actions(self);
}
