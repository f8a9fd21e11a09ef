/* Outliers: what is different about the slow instances. It follows the filters, but neither the view nor a
 * selected span, since going to an instance would then leave nothing to set it against. */
#include <glib/gi18n.h>

#include "sts-outliers.h"
#include "sts-table-pane.h"
#include "sts-widgets.h"

G_DECLARE_FINAL_TYPE(StsOutliersPane, sts_outliers_pane, STS, OUTLIERS_PANE, StsTablePane)

struct _StsOutliersPane {
  StsTablePane table_pane;
  GtkLabel *scope;

  StsFilter *filter; /* of the latest query, or NULL */
};

G_DEFINE_FINAL_TYPE(StsOutliersPane, sts_outliers_pane, STS_TYPE_TABLE_PANE)

typedef struct {
  StsCapture *capture;
  StsFilter *filter;
  StsResultTable *causes;
} Job;

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  g_autoptr(StsSelection) selection = sts_selection_new(job->capture, job->filter, context, error);

  if (selection)
    job->causes = sts_outliers_new(selection, context, error);
}

static void finish_job(gpointer owner, gpointer data) {
  StsOutliersPane *self = owner;
  StsResultTable *causes = ((Job *)data)->causes;
  g_autofree char *sentence = sts_outliers_describe(causes);

  gtk_label_set_text(self->scope,
                     causes->n_rows > 0 ? sentence : _("Choose a span name or a task in Filters."));
  sts_table_view_show(self->table_pane.view, causes, sentence);
}

static void clear_job(gpointer data) {
  Job *job = data;

  g_object_unref(job->capture);
  sts_filter_free(job->filter);
  g_clear_pointer(&job->causes, sts_result_table_unref);
}

static void refresh(StsPane *pane, StsChange changes) {
  static const StsQueryType outliers_query = {
      run_job, finish_job, clear_job, sizeof(Job), N_("Looking for outliers"), sts_table_pane_show_stopped};
  StsOutliersPane *self = STS_OUTLIERS_PANE(pane);
  const StsSession *session = pane->session;
  g_autoptr(StsFilter) filter = sts_filter_copy(session->place.filter);

  if (session->place.range_is_span)
    filter->range = STS_ALL_TIME;
  filter->program = sts_session_get_program(session);
  if (self->filter && sts_filter_equal(self->filter, filter))
    return;
  g_clear_pointer(&self->filter, sts_filter_free);
  self->filter = sts_filter_copy(filter);
  sts_query_start(&pane->query, &outliers_query, self,
                  &(Job){g_object_ref(session->capture), g_steal_pointer(&filter)});
}

static void retry(StsTablePane *table) {
  g_clear_pointer(&STS_OUTLIERS_PANE(table)->filter, sts_filter_free);
  refresh(&table->pane, 0);
}

static StsElement get_example(StsOutliersPane *self, guint32 row) {
  return sts_outliers_get_example(sts_table_view_get_table(self->table_pane.view), row);
}

static void on_row_selected(StsOutliersPane *self, guint32 row) {
  sts_session_show_row(self->table_pane.pane.session, get_example(self, row));
}

static void on_row_activated(StsOutliersPane *self, guint32 row) {
  sts_session_zoom_to_row(self->table_pane.pane.session, get_example(self, row));
}

static void sts_outliers_pane_finalize(GObject *object) {
  g_clear_pointer(&STS_OUTLIERS_PANE(object)->filter, sts_filter_free);
  G_OBJECT_CLASS(sts_outliers_pane_parent_class)->finalize(object);
}

static void sts_outliers_pane_class_init(StsOutliersPaneClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_outliers_pane_finalize;
  STS_TABLE_PANE_CLASS(klass)->name = N_("Outliers");
  STS_TABLE_PANE_CLASS(klass)->retry = retry;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_FILTER | STS_CHANGE_SELECTION | STS_CHANGE_LANES;
  STS_PANE_CLASS(klass)->refresh = refresh;
  sts_table_pane_class_set_template(klass, STS_UI("sts-outliers-pane.ui"));
  STS_BIND(klass, StsOutliersPane, scope);
  STS_CALLBACK(klass, on_row_selected);
  STS_CALLBACK(klass, on_row_activated);
}

static void sts_outliers_pane_init(StsOutliersPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
