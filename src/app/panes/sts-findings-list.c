#include <glib/gi18n.h>

#include "sts-copying.h"
#include "sts-finding-row.h"
#include "sts-findings-table.h"
#include "sts-labels.h"
#include "sts-overview-panes.h"
#include "sts-saving.h"
#include "sts-widgets.h"

enum { N_FIRST_ROWS = 3, ROWS_PER_PAGE = 20 };

struct _StsFindingsList {
  StsPane pane;
  GtkLabel *title, *message;
  GtkListBox *list;
  GtkWidget *tools, *retry, *more;

  gboolean has_searched;
  guint32 target;
  StsRange range;
  StsResultTable *table;
  StsResultTable *of_all_time; /* the target's, kept while a range is looked at; can be NULL */
  guint32 n_shown, followed;
};

G_DEFINE_FINAL_TYPE(StsFindingsList, sts_findings_list, STS_TYPE_PANE)

static void show_rows(StsFindingsList *self, guint32 n_more) {
  guint32 n_rows = self->table ? self->table->n_rows : 0, end = MIN(self->n_shown + n_more, n_rows);
  g_autofree char *more =
      g_strdup_printf(ngettext("%u More Finding", "%u More Findings", n_rows - end), n_rows - end);

  for (; self->n_shown < end; self->n_shown++)
    gtk_list_box_append(self->list, sts_finding_row_new(self->table, self->n_shown));
  gtk_button_set_label(GTK_BUTTON(self->more), more);
  gtk_widget_set_visible(self->more, end < n_rows);
}

static void blame(StsFindingsList *self) {
  StsBlamed blamed = {0};

  for (guint32 row = 0; self->table && row < self->table->n_rows; row++)
    sts_blamed_add(&blamed, sts_findings_get(self->table, row)->worst);
  sts_session_set_blamed(self->pane.session, &blamed);
}

/* @message stands in for a @table that is NULL. */
static void show(StsFindingsList *self, StsResultTable *table, const char *message) {
  gboolean has_rows = table && table->n_rows > 0;

  sts_clear_later(&self->table, sts_result_table_unref);
  self->table = table ? sts_result_table_ref(table) : NULL;
  self->n_shown = 0;
  self->followed = STS_NO_ROW;
  sts_list_box_clear(self->list);
  show_rows(self, N_FIRST_ROWS + (table && table->n_rows == N_FIRST_ROWS + 1));
  gtk_label_set_text(self->message, table ? sts_findings_explain_empty(table->capture) : message);
  gtk_widget_set_visible(GTK_WIDGET(self->message), !has_rows);
  gtk_widget_set_visible(GTK_WIDGET(self->list), has_rows);
  gtk_widget_set_visible(self->tools, has_rows);
  gtk_widget_set_visible(self->retry, FALSE);
  blame(self);
  g_signal_emit_by_name(self, "found");
}

typedef struct {
  StsCapture *capture;
  guint32 target;
  StsRange range;
  StsResultTable *findings;
} Job;

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  g_autoptr(StsFilter) filter = sts_filter_new();

  filter->program = job->target;
  filter->range = job->range;
  g_autoptr(StsSelection) selection = sts_selection_new(job->capture, filter, context, error);
  if (selection)
    job->findings = sts_findings_new(selection, job->target, context, error);
}

static void finish_job(gpointer owner, gpointer data) {
  StsFindingsList *self = owner;
  Job *job = data;

  show(self, job->findings, NULL);
  sts_measure_ahead(GTK_WIDGET(self));
  if (sts_range_equal(job->range, STS_ALL_TIME))
    self->of_all_time = g_steal_pointer(&job->findings);
}

static void clear_job(gpointer data) {
  Job *job = data;

  g_object_unref(job->capture);
  g_clear_pointer(&job->findings, sts_result_table_unref);
}

static void on_stopped(gpointer self, const char *refusal) {
  show(self, NULL, refusal ? refusal : _("Stopped before it was finished."));
  gtk_widget_set_visible(STS_FINDINGS_LIST(self)->retry, TRUE);
}

static void search(StsFindingsList *self) {
  static const StsQueryType findings_query = {
      run_job, finish_job, clear_job, sizeof(Job), N_("Looking for findings"), on_stopped};
  StsCapture *capture = self->pane.session->capture;
  gboolean is_whole = sts_range_equal(self->range, STS_ALL_TIME);
  g_autofree char *range = is_whole ? NULL : sts_label_range(capture, self->range);
  g_autofree char *title = is_whole ? g_strdup(_("Findings")) : g_strdup_printf(_("Findings in %s"), range);

  gtk_label_set_text(self->title, title);
  sts_query_cancel(&self->pane.query);
  show(self, is_whole ? self->of_all_time : NULL, _("Looking for what holds the program up…"));
  if (!self->table)
    sts_query_start(&self->pane.query, &findings_query, self,
                    &(Job){g_object_ref(capture), self->target, self->range});
}

static void refresh(StsPane *pane, StsChange changes) {
  StsFindingsList *self = STS_FINDINGS_LIST(pane);
  const StsSession *session = pane->session;
  StsRange range = session->place.filter->range, all = session->capture->range;

  if (session->place.range_is_span || (range.start <= all.start && range.end >= all.end))
    range = STS_ALL_TIME;
  if (self->target != session->lane_options.target)
    sts_clear_later(&self->of_all_time, sts_result_table_unref);
  else if (self->has_searched && sts_range_equal(range, self->range))
    return;
  self->has_searched = TRUE;
  self->target = session->lane_options.target;
  self->range = range;
  search(self);
}

static void on_row_activated(StsFindingsList *self, GtkListBoxRow *row) {
  self->followed = gtk_list_box_row_get_index(row);

  StsElement worst = sts_findings_get(self->table, self->followed)->worst;
  gtk_widget_activate_action(GTK_WIDGET(self), "view.explain", "(uuu)", worst.kind, worst.owner, worst.row);
}

static void on_more(StsFindingsList *self) {
  int first = (int)self->n_shown;

  show_rows(self, ROWS_PER_PAGE);
  gtk_widget_grab_focus(GTK_WIDGET(gtk_list_box_get_row_at_index(self->list, first)));
}

static void on_show_samples(GtkWidget *widget, const char *action, GVariant *row) {
  StsSession *session = STS_PANE(widget)->session;
  StsElement worst = sts_findings_get(STS_FINDINGS_LIST(widget)->table, g_variant_get_uint32(row))->worst;

  sts_session_choose_range(session, STS_ALL_TIME);
  sts_session_go_to(session, worst);
  sts_session_choose_value(session, STS_FACET_THREAD, sts_element_thread(session->capture, worst));
  gtk_widget_activate_action(widget, "view.show-samples", NULL);
}

static gboolean on_copy_key(GtkWidget *widget, GVariant *arguments, gpointer unused) {
  StsFindingsList *self = STS_FINDINGS_LIST(widget);
  GtkWidget *row = gtk_widget_get_focus_child(GTK_WIDGET(self->list));

  if (!row)
    return FALSE;
  g_autofree char *text =
      sts_findings_row_to_text(self->table, gtk_list_box_row_get_index(GTK_LIST_BOX_ROW(row)));
  sts_copy_text(&self->pane, self->range, text);
  return TRUE;
}

static void export_to(gpointer owner, GFile *file) {
  StsFindingsList *self = owner;

  if (self->table)
    sts_save_table(self->pane.session, self->table, NULL, file);
}

static void on_export(GtkWidget *widget, const char *action, GVariant *parameter) {
  sts_choose_file(widget, GTK_FILE_CHOOSER_ACTION_SAVE, _("Export as CSV"), _("findings.csv"), export_to);
}

const StsResultTable *sts_findings_list_get_table(StsFindingsList *self) {
  return self->table;
}

StsRange sts_findings_list_get_range(StsFindingsList *self) {
  return self->range;
}

guint32 sts_findings_list_get_followed(StsFindingsList *self) {
  return self->followed;
}

/* The keys carry on from the finding that was last followed. */
static gboolean sts_findings_list_grab_focus(GtkWidget *widget) {
  StsFindingsList *self = STS_FINDINGS_LIST(widget);
  GtkListBoxRow *row =
      gtk_list_box_get_row_at_index(self->list, self->followed == STS_NO_ROW ? 0 : (int)self->followed);

  return row && gtk_widget_grab_focus(GTK_WIDGET(row));
}

static void sts_findings_list_finalize(GObject *object) {
  sts_clear_later(&STS_FINDINGS_LIST(object)->table, sts_result_table_unref);
  sts_clear_later(&STS_FINDINGS_LIST(object)->of_all_time, sts_result_table_unref);
  G_OBJECT_CLASS(sts_findings_list_parent_class)->finalize(object);
}

static void sts_findings_list_class_init(StsFindingsListClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = sts_findings_list_finalize;
  widget_class->grab_focus = sts_findings_list_grab_focus;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_LANES | STS_CHANGE_FILTER;
  STS_PANE_CLASS(klass)->refresh = refresh;
  g_signal_new("found", STS_TYPE_FINDINGS_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_install_action(widget_class, "findings.show-samples", "u", on_show_samples);
  gtk_widget_class_install_action(widget_class, "findings.export", NULL, on_export);
  gtk_widget_class_add_binding(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, on_copy_key, NULL);
  gtk_widget_class_set_template_from_resource(widget_class, STS_UI("sts-findings-list.ui"));
  STS_BIND(klass, StsFindingsList, title);
  STS_BIND(klass, StsFindingsList, message);
  STS_BIND(klass, StsFindingsList, list);
  STS_BIND(klass, StsFindingsList, tools);
  STS_BIND(klass, StsFindingsList, retry);
  STS_BIND(klass, StsFindingsList, more);
  STS_CALLBACK(klass, search);
  STS_CALLBACK(klass, on_more);
  STS_CALLBACK(klass, on_row_activated);
}

static void sts_findings_list_init(StsFindingsList *self) {
  self->followed = STS_NO_ROW;
  self->range = STS_ALL_TIME;
  gtk_widget_init_template(GTK_WIDGET(self));
}
