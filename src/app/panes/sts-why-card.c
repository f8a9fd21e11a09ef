/* The largest causes of the selected stall, span or file operation, each a link. */
#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-why-panes.h"
#include "sts-widgets.h"

enum { MAX_CAUSES = 5, BAR_HEIGHT = 5 };

struct _StsWhyCard {
  StsPane pane;
  GtkBox *box;
  GtkLabel *path_label;
};

G_DEFINE_FINAL_TYPE(StsWhyCard, sts_why_card, STS_TYPE_PANE)

typedef struct {
  StsCategory category;
  double percent;
} Bar;

static void draw_bar(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data) {
  const Bar *bar = data;

  sts_color_use(sts_widgets_get_palette()->categories[bar->category], cr);
  cairo_rectangle(cr, 0, (int)((height - BAR_HEIGHT) / 2.0), MAX(width * bar->percent / 100, 1), BAR_HEIGHT);
  cairo_fill(cr);
}

void sts_cause_bar_show(GtkWidget *bar, const StsResultTable *causes, guint32 source_row) {
  const StsCause *cause = sts_why_get_cause(causes, source_row);
  Bar look = {sts_cause_get_category(cause->kind), sts_percent(cause->time, sts_why_get_total(causes))};

  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(bar), draw_bar, g_memdup2(&look, sizeof look), g_free);
}

static GtkWidget *make_line(GtkWidget *title, GtkWidget *value) {
  GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);

  g_object_set(title, "hexpand", TRUE, NULL);
  g_object_set(value, "valign", GTK_ALIGN_START, NULL);
  gtk_box_append(GTK_BOX(line), title);
  gtk_box_append(GTK_BOX(line), value);
  return line;
}

static GtkWidget *make_cause(const StsResultTable *causes, guint32 row) {
  const StsCause *cause = sts_why_get_cause(causes, row);
  g_autofree char *text = sts_cause_label(causes->capture, cause);
  g_autofree char *time = sts_format_duration(cause->time);
  GtkWidget *link = sts_link_new(g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0F, "wrap", TRUE,
                                              "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL));
  GtkWidget *bar = g_object_new(GTK_TYPE_DRAWING_AREA, "content-height", BAR_HEIGHT, "margin-start", 2, NULL);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);

  gtk_actionable_set_action_target(GTK_ACTIONABLE(link), "(uuu)", cause->longest.kind, cause->longest.owner,
                                   cause->longest.row);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(link), "details.go-to");
  sts_widgets_follow_style(bar);
  sts_cause_bar_show(bar, causes, row);
  gtk_box_append(GTK_BOX(box), make_line(link, gtk_label_new(time)));
  gtk_box_append(GTK_BOX(box), bar);
  return box;
}

typedef struct {
  StsCapture *capture;
  StsElement element;
  StsResultTable *causes;
} Job;

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  job->causes = sts_why_explain_range(job->capture, sts_element_thread(job->capture, job->element),
                                      sts_element_range(job->capture, job->element), context, error);
}

static void finish_job(gpointer owner, gpointer data) {
  StsWhyCard *self = owner;
  const StsResultTable *causes = ((Job *)data)->causes;
  StsTime rest = sts_why_get_total(causes);

  for (guint32 row = 0; row < MIN(causes->n_rows, MAX_CAUSES); row++) {
    gtk_box_append(self->box, make_cause(causes, row));
    rest -= sts_why_get_cause(causes, row)->time;
  }
  if (causes->n_rows <= MAX_CAUSES)
    return;
  guint n_more = causes->n_rows - MAX_CAUSES;
  g_autofree char *text = g_strdup_printf(ngettext("%u smaller cause", "%u smaller causes", n_more), n_more);
  g_autofree char *time = sts_format_duration(rest);
  gtk_box_append(self->box, make_line(sts_label_new(text, "dim-label"), gtk_label_new(time)));
}

static void clear_job(gpointer data) {
  Job *job = data;

  g_object_unref(job->capture);
  g_clear_pointer(&job->causes, sts_result_table_unref);
}

static void refresh(StsPane *pane, StsChange changes) {
  const StsCriticalPath *path = pane->session->lanes->path;
  gboolean is_shown = path && sts_element_equal(path->subject, pane->session->place.element);

  gtk_label_set_text(STS_WHY_CARD(pane)->path_label, is_shown ? _("Hide Path") : _("Show Path"));
}

static void sts_why_card_class_init(StsWhyCardClass *klass) {
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_LANES;
  STS_PANE_CLASS(klass)->refresh = refresh;
}

static void sts_why_card_init(StsWhyCard *self) {
  self->box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 6));
  self->path_label = GTK_LABEL(gtk_label_new(NULL));

  GtkWidget *link = sts_link_new(GTK_WIDGET(self->path_label));
  gtk_actionable_set_action_name(GTK_ACTIONABLE(link), "view.toggle-path");
  gtk_box_append(self->box, make_line(sts_label_new(_("Why"), "heading"), link));
  gtk_widget_add_css_class(GTK_WIDGET(self), "card");
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->box));
}

gboolean sts_why_card_applies(const StsCapture *capture, StsElement element) {
  return (element.kind == STS_ELEMENT_STALL || sts_element_is_span(element) ||
          element.kind == STS_ELEMENT_FILE_OPERATION) &&
         sts_range_length(sts_element_range(capture, element)) > 0 &&
         sts_capture_thread(capture, sts_element_thread(capture, element))->runs.table.n_rows > 0;
}

GtkWidget *sts_why_card_new(StsSession *session) {
  static const StsQueryType why_query = {
      run_job, finish_job, clear_job, sizeof(Job), N_("Following the causes"), sts_pane_explain_stop};
  StsWhyCard *self = g_object_new(STS_TYPE_WHY_CARD, NULL);

  sts_pane_bind_all(GTK_WIDGET(self), session);
  sts_query_start(&self->pane.query, &why_query, self,
                  &(Job){g_object_ref(session->capture), session->place.element});
  return GTK_WIDGET(self);
}
