/* Findings: for the target over the whole capture, whatever the filters. */
#include <glib/gi18n.h>

#include "sts-findings-table.h"
#include "sts-wait-labels.h"
#include "sts-why-panes.h"
#include "sts-widgets.h"

struct _StsFindingsPane {
  StsTablePane table_pane;
  GtkWidget *footer, *samples;
  GtkLabel *advice;

  gboolean has_searched;
  guint32 target;
  StsElement advised; /* the worst instance of the finding in the footer */
};

G_DEFINE_FINAL_TYPE(StsFindingsPane, sts_findings_pane, STS_TYPE_TABLE_PANE)

static void advise(StsFindingsPane *self, const StsResultTable *findings, guint32 row) {
  const StsFinding *finding = sts_findings_get(findings, row);
  g_autofree char *tree = sts_label_link_tree(findings->capture, finding->chain, "");
  g_autofree char *gain = sts_finding_describe_gain(finding);
  g_autofree char *text =
      g_strconcat(finding->chain->n_links > 1 ? tree : sts_findings_get_evidence(findings, row), "\n",
                  sts_finding_get_next_step(findings->capture, finding), " ", gain, NULL);

  self->advised = finding->worst;
  gtk_label_set_text(self->advice, text);
  gtk_widget_set_visible(self->samples, finding->kind == STS_FINDING_SLOW_SPANS);
}

typedef struct {
  StsCapture *capture;
  guint32 target;
  StsResultTable *findings;
} Job;

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  g_autoptr(StsFilter) filter = sts_filter_new();

  filter->program = job->target;
  g_autoptr(StsSelection) selection = sts_selection_new(job->capture, filter, context, error);
  if (selection)
    job->findings = sts_findings_new(selection, job->target, context, error);
}

static void shown(StsTablePane *table_pane, StsResultTable *table) {
  gtk_widget_set_visible(STS_FINDINGS_PANE(table_pane)->footer, table && table->n_rows > 0);
}

static void set_title(StsFindingsPane *self, const char *title) {
  GtkStack *tabs = GTK_STACK(gtk_widget_get_parent(GTK_WIDGET(self)));

  gtk_stack_page_set_title(gtk_stack_get_page(tabs, GTK_WIDGET(self)), title);
}

static void finish_job(gpointer owner, gpointer data) {
  StsFindingsPane *self = owner;
  StsResultTable *findings = ((Job *)data)->findings;
  g_autofree char *title = g_strdup_printf(_("Findings (%u)"), findings->n_rows);

  set_title(self, title);
  sts_table_view_show(self->table_pane.view, findings, sts_findings_explain_empty(findings->capture));
  shown(&self->table_pane, findings);
  if (findings->n_rows > 0)
    advise(self, findings, 0);
}

static void clear_job(gpointer data) {
  Job *job = data;

  g_object_unref(job->capture);
  g_clear_pointer(&job->findings, sts_result_table_unref);
}

void sts_findings_pane_update(StsFindingsPane *self) {
  static const StsQueryType findings_query = {
      run_job, finish_job, clear_job, sizeof(Job), N_("Looking for findings"), sts_table_pane_show_stopped};
  const StsSession *session = self->table_pane.pane.session;

  if (self->has_searched && self->target == session->lanes->target)
    return;
  if (session->capture->counts.events > STS_MAX_UNASKED_EVENTS && !gtk_widget_get_mapped(GTK_WIDGET(self))) {
    set_title(self, _("Findings"));
    self->has_searched = FALSE;
    sts_query_cancel(&self->table_pane.pane.query);
    return;
  }
  self->has_searched = TRUE;
  self->target = session->lanes->target;
  sts_query_start(&self->table_pane.pane.query, &findings_query, self,
                  &(Job){g_object_ref(session->capture), self->target});
}

static void refresh(StsPane *pane, StsChange changes) {
  sts_findings_pane_update(STS_FINDINGS_PANE(pane));
}

static void retry(StsTablePane *table) {
  STS_FINDINGS_PANE(table)->has_searched = FALSE;
  sts_findings_pane_update(STS_FINDINGS_PANE(table));
}

static void on_row_selected(StsFindingsPane *self, guint32 row) {
  advise(self, sts_table_view_get_table(self->table_pane.view), row);
  sts_session_go_to(self->table_pane.pane.session, self->advised);
}

static void on_row_activated(StsFindingsPane *self, guint32 row) {
  on_row_selected(self, row);
  gtk_widget_activate_action(GTK_WIDGET(self), "view.zoom-to-selection", NULL);
}

static void on_samples(StsFindingsPane *self) {
  StsSession *session = self->table_pane.pane.session;

  sts_session_choose_range(session, STS_ALL_TIME);
  sts_session_go_to(session, self->advised);
  sts_session_choose_value(session, STS_FACET_THREAD, sts_element_thread(session->capture, self->advised));
  gtk_widget_activate_action(GTK_WIDGET(self), "view.show-samples", NULL);
}

static void sts_findings_pane_class_init(StsFindingsPaneClass *klass) {
  STS_TABLE_PANE_CLASS(klass)->name = N_("Findings");
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_LANES;
  STS_PANE_CLASS(klass)->refresh = refresh;
  STS_TABLE_PANE_CLASS(klass)->retry = retry;
  STS_TABLE_PANE_CLASS(klass)->shown = shown;
  sts_table_pane_class_set_template(klass, STS_UI("sts-findings-pane.ui"));
  STS_BIND(klass, StsFindingsPane, footer);
  STS_BIND(klass, StsFindingsPane, samples);
  STS_BIND(klass, StsFindingsPane, advice);
  STS_CALLBACK(klass, on_row_selected);
  STS_CALLBACK(klass, on_row_activated);
  STS_CALLBACK(klass, on_samples);
}

static void sts_findings_pane_init(StsFindingsPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
