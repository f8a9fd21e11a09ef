#include "sts-table-pane.h"

#include <glib/gi18n.h>

#include "sts-copying.h"
#include "sts-list.h"
#include "sts-widgets.h"

G_DEFINE_ABSTRACT_TYPE(StsTablePane, sts_table_pane, STS_TYPE_PANE)

static StsTablePaneClass *get_class(StsTablePane *self) {
  return G_TYPE_INSTANCE_GET_CLASS(self, STS_TYPE_TABLE_PANE, StsTablePaneClass);
}

typedef struct {
  StsSelection *selection;
  StsResultMakerFunc make;
  gpointer options;
  StsItemType items;

  StsResultTable *table;
  char *when_empty;
} LoadJob;

static void run_load(gpointer data, StsQueryContext *context, GError **error) {
  LoadJob *job = data;

  job->table = job->make(job->selection, job->options, context, error);
  if (job->table && job->table->n_rows == 0)
    job->when_empty = sts_list_explain_empty(job->selection, job->items, context, error);
}

static void finish_load(gpointer owner, gpointer data) {
  StsTablePane *self = owner;
  LoadJob *job = data;

  sts_table_view_show(self->view, job->table, job->when_empty);
  if (get_class(self)->shown)
    get_class(self)->shown(self, job->table);
}

static void clear_load(gpointer data) {
  LoadJob *job = data;

  sts_selection_unref(job->selection);
  g_clear_pointer(&job->table, sts_result_table_unref);
  g_free(job->options);
  g_free(job->when_empty);
}

void sts_table_pane_load(StsTablePane *self, StsResultMakerFunc make, gconstpointer options,
                         gsize options_size, StsItemType items) {
  sts_query_start(&self->loading, &get_class(self)->loading, self,
                  &(LoadJob){sts_selection_ref(self->pane.session->selection), make,
                             g_memdup2(options, options_size), items});
}

void sts_table_pane_offer(StsTablePane *self, const char *message, const char *button) {
  sts_query_cancel(&self->loading);
  sts_table_view_show_message(self->view, message, button, "table.retry");
  if (get_class(self)->shown)
    get_class(self)->shown(self, NULL);
}

void sts_table_pane_show_stopped(gpointer self, const char *refusal) {
  sts_table_pane_offer(self, refusal ? refusal : _("Stopped before it was finished."), _("Try Again"));
}

static void reload(StsTablePane *self) {
  sts_pane_reload(&self->pane);
}

static void on_retry(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsTablePane *self = STS_TABLE_PANE(widget);

  sts_table_view_show_message(self->view, "", NULL, NULL);
  get_class(self)->retry(self);
}

static void show_if_behind(StsTablePane *self) {
  if (self->pane.session)
    sts_set_behind(GTK_WIDGET(self->view),
                   sts_table_view_get_table(self->view) &&
                       (sts_session_is_behind(self->pane.session, 0) || sts_query_is_slow(&self->loading) ||
                        sts_query_is_slow(&self->pane.query) || sts_table_view_is_behind(self->view)));
}

static void export_to(gpointer owner, GFile *file) {
  StsTablePane *self = owner;
  StsResultTable *table = sts_table_view_get_sorted(self->view);

  if (table)
    sts_save_table(self->pane.session, table, get_class(self)->prepare_export, file);
  else
    sts_session_notify(self->pane.session, _("The table has nothing to export"));
}

static void on_export(GtkWidget *widget, const char *action, GVariant *parameter) {
  if (sts_table_view_get_table(STS_TABLE_PANE(widget)->view))
    sts_choose_file(widget, GTK_FILE_CHOOSER_ACTION_SAVE, _("Export as CSV"), _("table.csv"), export_to);
  else
    sts_session_notify(STS_PANE(widget)->session, _("The table has nothing to export"));
}

static void on_copy(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsTablePane *self = STS_TABLE_PANE(widget);

  sts_copy_rows(&self->copying, &self->pane, self->view, g_str_equal(action, "table.copy-all"));
}

static void sts_table_pane_constructed(GObject *object) {
  StsTablePane *self = STS_TABLE_PANE(object);

  G_OBJECT_CLASS(sts_table_pane_parent_class)->constructed(object);
  sts_table_view_set_menu(self->view, "table");
  sts_table_view_set_name(self->view, _(get_class(self)->name));
  sts_query_watch(self, G_CALLBACK(show_if_behind));
}

/* Out of sight it would only slow down the pane that has taken its place. */
static void sts_table_pane_unmap(GtkWidget *widget) {
  StsTablePane *self = STS_TABLE_PANE(widget);

  GTK_WIDGET_CLASS(sts_table_pane_parent_class)->unmap(widget);
  if (sts_query_is_pending(&self->loading))
    self->pane.pending |= STS_CHANGE_SELECTION;
  sts_query_cancel(&self->loading);
}

static void sts_table_pane_dispose(GObject *object) {
  sts_query_cancel(&STS_TABLE_PANE(object)->loading);
  sts_query_cancel(&STS_TABLE_PANE(object)->copying);
  G_OBJECT_CLASS(sts_table_pane_parent_class)->dispose(object);
}

void sts_table_pane_class_set_template(gpointer klass, const char *resource) {
  gtk_widget_class_set_template_from_resource(klass, resource);
  STS_BIND(klass, StsTablePane, view);
}

static void sts_table_pane_class_init(StsTablePaneClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->constructed = sts_table_pane_constructed;
  G_OBJECT_CLASS(klass)->dispose = sts_table_pane_dispose;
  widget_class->unmap = sts_table_pane_unmap;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_SELECTION;
  klass->loading =
      (StsQueryType){run_load, finish_load, clear_load, sizeof(LoadJob), NULL, sts_table_pane_show_stopped};
  klass->retry = reload;
  g_type_ensure(STS_TYPE_TABLE_VIEW);
  gtk_widget_class_install_action(widget_class, "table.copy", NULL, on_copy);
  gtk_widget_class_install_action(widget_class, "table.copy-all", NULL, on_copy);
  gtk_widget_class_install_action(widget_class, "table.export", NULL, on_export);
  gtk_widget_class_install_action(widget_class, "table.retry", NULL, on_retry);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "table.copy", NULL);
}

static void sts_table_pane_init(StsTablePane *self) {
}
