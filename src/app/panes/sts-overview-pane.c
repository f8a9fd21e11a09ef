#include <glib/gi18n.h>

#include "sts-blind-spots.h"
#include "sts-copying.h"
#include "sts-findings-table.h"
#include "sts-labels.h"
#include "sts-overview-panes.h"
#include "sts-widgets.h"

struct _StsOverviewPane {
  StsPane pane;
  GtkLabel *headline, *figures;
  GtkButton *slowest;
  StsFindingsList *findings;
  GtkWidget *blind_section, *warnings;
  GtkListBox *blind_spots;
};

G_DEFINE_FINAL_TYPE(StsOverviewPane, sts_overview_pane, STS_TYPE_PANE)

static char *describe_times(const StsCapture *capture, const StsSeries *series) {
  g_autofree char *name = sts_label_text(sts_capture_string(capture, series->stats->name));
  g_autofree char *time = sts_format_duration(series->stats->median[STS_MEASURE_DURATION]);
  g_autoptr(GString) median = g_string_new(time);

  g_string_replace(median, " ", "\u00a0", 0);
  return g_strdup_printf(_("%s: median %s"), name, median->str);
}

static void link_slowest(StsOverviewPane *self, const StsSeries *series) {
  const StsSpanInstance *slowest =
      sts_series_get(series, sts_series_find_longest(series, 0, series->n_instances));
  g_autofree char *time = sts_format_duration(slowest->measures[STS_MEASURE_DURATION]);
  g_autofree char *label = g_strdup_printf(_("Slowest: %s"), time);

  gtk_button_set_label(self->slowest, label);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(self->slowest), "(uuu)", slowest->element.kind,
                                   slowest->element.owner, slowest->element.row);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(self->slowest), "view.explain");
}

static char *count_findings(const StsResultTable *findings) {
  if (findings->n_rows == 0 && findings->capture->counts.wakeups == 0)
    return g_strdup(_("No wake-ups were recorded"));
  return findings->n_rows == 0 ? g_strdup(_("Nothing stands out"))
                               : g_strdup_printf(ngettext("%u thing holds the program up",
                                                          "%u things hold the program up", findings->n_rows),
                                                 findings->n_rows);
}

/* Even tasks say less than findings do: a lock can slow them all alike. */
static void show_headline(StsOverviewPane *self) {
  const StsSession *session = self->pane.session;
  const StsResultTable *findings = sts_findings_list_get_table(self->findings);
  const StsSeries *series = session->series && session->series->n_instances > 0 ? session->series : NULL;
  gboolean tells_series = series && (series->n_slow > 0 || !findings || findings->n_rows == 0);
  gboolean is_blind = findings && findings->n_rows == 0 && !sts_capture_has_scheduling(session->capture);
  g_autofree char *headline = tells_series ? sts_series_describe(series)
                              : is_blind   ? g_strdup(_("No waits were recorded"))
                              : findings   ? count_findings(findings)
                                           : g_strdup("");
  g_autofree char *figures = series ? describe_times(session->capture, series) : NULL;

  gtk_label_set_text(self->headline, headline);
  gtk_label_set_text(self->figures, figures ? figures : "");
  gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->figures)), series != NULL);
  if (series)
    link_slowest(self, series);
}

static void add_blind_spot(StsOverviewPane *self, const char *question, const char *advice) {
  GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 2));
  GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, NULL);
  g_autofree char *name = g_strconcat(question, ". ", advice, NULL);
  g_autoptr(GString) text = g_string_new(advice);

  /* A word joiner keeps a line from ending in an option's dash. */
  g_string_replace(text, " -", " -\u2060", 0);
  gtk_box_append(box, sts_paragraph_new(question, NULL));
  gtk_box_append(box, sts_paragraph_new(text->str, "advice"));
  sts_set_name(row, name);
  gtk_list_box_append(self->blind_spots, row);
}

static void show_blind_spots(StsOverviewPane *self) {
  const StsCapture *capture = self->pane.session->capture;
  g_autoptr(GArray) spots = sts_blind_spots_list(capture);
  guint n_warnings = capture->warnings->len;
  g_autofree char *warnings = g_strdup_printf(
      ngettext("%u Warning About This Capture", "%u Warnings About This Capture", n_warnings), n_warnings);

  for (guint i = 0; i < spots->len; i++)
    add_blind_spot(self, g_array_index(spots, StsBlindSpot, i).question,
                   g_array_index(spots, StsBlindSpot, i).advice);
  gtk_button_set_label(GTK_BUTTON(self->warnings), warnings);
  gtk_widget_set_visible(self->warnings, n_warnings > 0);
  gtk_widget_set_visible(GTK_WIDGET(self->blind_spots), spots->len > 0);
  gtk_widget_set_visible(self->blind_section, spots->len + n_warnings > 0);
}

static void refresh(StsPane *pane, StsChange changes) {
  StsOverviewPane *self = STS_OVERVIEW_PANE(pane);

  show_headline(self);
  if (!gtk_list_box_get_row_at_index(self->blind_spots, 0))
    show_blind_spots(self);
}

void sts_overview_pane_copy(StsOverviewPane *self) {
  const StsResultTable *findings = sts_findings_list_get_table(self->findings);
  StsRange range = sts_findings_list_get_range(self->findings);
  g_autoptr(GString) text = g_string_new(NULL);

  if (!findings || self->pane.pending & STS_CHANGE_SERIES) {
    sts_session_notify(self->pane.session, _("Select something to copy"));
    return;
  }
  /* The headline is about the whole capture. */
  if (sts_range_equal(range, STS_ALL_TIME))
    g_string_printf(text, "%s\n", gtk_label_get_text(self->headline));
  for (guint32 row = 0; row < findings->n_rows; row++) {
    g_autofree char *finding = sts_findings_row_to_text(findings, row);
    g_string_append_printf(text, "\n%s", finding);
  }
  if (findings->n_rows == 0)
    g_string_append_printf(text, "%s\n", sts_findings_explain_empty(findings->capture));
  sts_copy_text(&self->pane, range, text->str);
}

static void on_copy(GtkWidget *widget, const char *action, GVariant *parameter) {
  sts_overview_pane_copy(STS_OVERVIEW_PANE(widget));
}

char *sts_overview_pane_describe_origin(StsOverviewPane *self, StsElement element) {
  const StsResultTable *findings = sts_findings_list_get_table(self->findings);
  guint32 row = sts_findings_list_get_followed(self->findings);

  return row != STS_NO_ROW && sts_element_equal(sts_findings_get(findings, row)->worst, element)
             ? sts_findings_row_to_text(findings, row)
             : NULL;
}

static gboolean sts_overview_pane_grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(GTK_WIDGET(STS_OVERVIEW_PANE(widget)->findings)) ||
         gtk_widget_child_focus(widget, GTK_DIR_TAB_FORWARD);
}

static void sts_overview_pane_class_init(StsOverviewPaneClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  widget_class->grab_focus = sts_overview_pane_grab_focus;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_SERIES | STS_CHANGE_LANES;
  STS_PANE_CLASS(klass)->refresh = refresh;
  g_type_ensure(STS_TYPE_PROGRAM_PICKER);
  g_type_ensure(STS_TYPE_FINDINGS_LIST);
  g_type_ensure(STS_TYPE_SLOWEST_LIST);
  gtk_widget_class_install_action(widget_class, "overview.copy", NULL, on_copy);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "overview.copy", NULL);
  gtk_widget_class_set_template_from_resource(widget_class, STS_UI("sts-overview-pane.ui"));
  STS_BIND(klass, StsOverviewPane, headline);
  STS_BIND(klass, StsOverviewPane, figures);
  STS_BIND(klass, StsOverviewPane, slowest);
  STS_BIND(klass, StsOverviewPane, findings);
  STS_BIND(klass, StsOverviewPane, blind_section);
  STS_BIND(klass, StsOverviewPane, blind_spots);
  STS_BIND(klass, StsOverviewPane, warnings);
  STS_CALLBACK(klass, show_headline);
}

static void sts_overview_pane_init(StsOverviewPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
