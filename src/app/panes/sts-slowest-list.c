#include <glib/gi18n.h>

#include "sts-chain-view.h"
#include "sts-labels.h"
#include "sts-overview-panes.h"
#include "sts-why-panes.h"
#include "sts-why-tree.h"
#include "sts-widgets.h"

enum { MAX_SLOWEST = 5, MIN_SLOWEST = 3 };

struct _StsSlowestList {
  StsPane pane;
  GtkWidget *box, *outliers;
  GtkLabel *title;
  GtkListBox *list;

  StsSeries *series; /* that the rows are of, or soon will be */
};

G_DEFINE_FINAL_TYPE(StsSlowestList, sts_slowest_list, STS_TYPE_PANE)

typedef struct {
  StsCapture *capture;
  StsSeries *series;
  guint n_rows;
  guint32 indexes[MAX_SLOWEST];
  GArray *trees[MAX_SLOWEST]; /* NULL where the capture has no causes */
} Job;

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  job->n_rows = sts_series_list_longest(job->series, job->indexes,
                                        CLAMP(job->series->n_slow, MIN_SLOWEST, MAX_SLOWEST));
  for (guint i = 0; i < job->n_rows; i++) {
    StsElement element = sts_series_get(job->series, job->indexes[i])->element;
    /* An instance whose causes are refused is listed without them. */
    g_autoptr(StsResultTable) causes = sts_why_card_applies(job->capture, element)
                                           ? sts_why_explain_element(job->capture, element, context, NULL)
                                           : NULL;

    job->trees[i] = causes ? sts_why_tree_new_unfolded(causes) : NULL;
  }
}

static GtkWidget *make_row(const Job *job, guint place) {
  const StsSpanInstance *instance = sts_series_get(job->series, job->indexes[place]);
  const GArray *tree = job->trees[place];
  const StsWhyRow *largest = tree && tree->len > 0 ? &g_array_index(tree, StsWhyRow, 0) : NULL;
  g_autofree char *duration = sts_format_duration(instance->measures[STS_MEASURE_DURATION]);
  g_autofree char *start = sts_format_duration(instance->start - job->capture->range.start);
  g_autofree char *when = g_strdup_printf(_("At %s"), start);
  g_autofree char *part = largest ? sts_format_duration(largest->time) : NULL;
  /* Translators: a time, and what a thread does for that part of a frame. */
  g_autofree char *cause =
      largest ? g_strdup_printf(_("For %s, %s"), part, largest->label)
              : sts_label_thread(job->capture, sts_element_thread(job->capture, instance->element));
  g_autofree char *name = g_strjoin(", ", duration, when, cause, NULL);
  GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 2));
  GtkBox *line = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12));
  GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);

  gtk_box_append(line, sts_paragraph_new(when, "dim-label"));
  gtk_box_append(line, sts_label_new(duration, "heading"));
  gtk_box_append(box, GTK_WIDGET(line));
  gtk_box_append(box, largest ? sts_chain_label_new(job->capture, &largest->link, cause)
                              : sts_label_new(cause, NULL));
  gtk_actionable_set_action_target(GTK_ACTIONABLE(row), "(uuu)", instance->element.kind,
                                   instance->element.owner, instance->element.row);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "view.explain");
  gtk_widget_set_cursor_from_name(row, "pointer");
  sts_set_name(row, name);
  return row;
}

static void finish_job(gpointer owner, gpointer data) {
  static const char *const titles[] = {[STS_SERIES_FRAMES] = N_("Slowest Frames"),
                                       [STS_SERIES_TASKS] = N_("Slowest Tasks"),
                                       [STS_SERIES_SPANS] = N_("Slowest Spans")};
  StsSlowestList *self = owner;
  const Job *job = data;

  for (guint i = 0; i < job->n_rows; i++)
    gtk_list_box_append(self->list, make_row(job, i));
  gtk_label_set_text(self->title, _(titles[job->series->kind]));
  sts_set_name(GTK_WIDGET(self->list), gtk_label_get_text(self->title));
  gtk_widget_set_visible(self->outliers, job->series->n_slow > 0);
  gtk_widget_set_visible(self->box, TRUE);
}

static void clear_job(gpointer data) {
  Job *job = data;

  g_object_unref(job->capture);
  sts_series_unref(job->series);
  for (guint i = 0; i < job->n_rows; i++)
    g_clear_pointer(&job->trees[i], g_array_unref);
}

static void refresh(StsPane *pane, StsChange changes) {
  static const StsQueryType slowest_query = {run_job, finish_job, clear_job, sizeof(Job)};
  StsSlowestList *self = STS_SLOWEST_LIST(pane);
  StsSeries *series = pane->session->series;

  if (series == self->series)
    return;
  sts_clear_later(&self->series, sts_series_unref);
  self->series = series ? sts_series_ref(series) : NULL;
  sts_query_cancel(&pane->query);
  sts_list_box_clear(self->list);
  gtk_widget_set_visible(self->box, FALSE);
  if (series && series->n_instances > 0)
    sts_query_start(&pane->query, &slowest_query, self,
                    &(Job){g_object_ref(pane->session->capture), sts_series_ref(series)});
}

static void on_outliers(StsSlowestList *self) {
  sts_session_choose_value(
      self->pane.session,
      sts_series_get(self->series, 0)->element.kind == STS_ELEMENT_TASK ? STS_FACET_TASK : STS_FACET_MARKER,
      self->series->stats->name);
  gtk_widget_activate_action(GTK_WIDGET(self), "view.show-table", "s", "outliers");
}

static void sts_slowest_list_finalize(GObject *object) {
  sts_clear_later(&STS_SLOWEST_LIST(object)->series, sts_series_unref);
  G_OBJECT_CLASS(sts_slowest_list_parent_class)->finalize(object);
}

static void sts_slowest_list_class_init(StsSlowestListClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_slowest_list_finalize;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_SERIES | STS_CHANGE_LANES;
  STS_PANE_CLASS(klass)->refresh = refresh;
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), STS_UI("sts-slowest-list.ui"));
  STS_BIND(klass, StsSlowestList, box);
  STS_BIND(klass, StsSlowestList, outliers);
  STS_BIND(klass, StsSlowestList, title);
  STS_BIND(klass, StsSlowestList, list);
  STS_CALLBACK(klass, on_outliers);
}

static void sts_slowest_list_init(StsSlowestList *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
