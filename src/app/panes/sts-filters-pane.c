/* Filters: the typed range, and a list for each facet. */
#include <glib/gi18n.h>

#include "sts-facet-list.h"
#include "sts-labels.h"
#include "sts-panes.h"
#include "sts-widgets.h"

struct _StsFiltersPane {
  StsPane pane;
  GtkWidget *from, *to;
  GtkCheckButton *all_threads;
  GtkLabel *problem, *selected;
  GtkBox *file_card, *other_card;
};

G_DEFINE_FINAL_TYPE(StsFiltersPane, sts_filters_pane, STS_TYPE_PANE)

static void show_problem(StsFiltersPane *self, GtkWidget *entry, const char *sentence) {
  gtk_widget_remove_css_class(self->from, "error");
  gtk_widget_remove_css_class(self->to, "error");
  gtk_label_set_text(self->problem, sentence);
  gtk_widget_set_visible(GTK_WIDGET(self->problem), entry != NULL);
  if (entry) {
    gtk_widget_add_css_class(entry, "error");
    gtk_widget_grab_focus(entry);
  }
}

/* The range in force is the text; what is merely visible is the placeholder. */
static void show_time(const StsSession *session, GtkWidget *entry, StsTime chosen, StsTime visible) {
  const StsCapture *capture = session->capture;
  g_autofree char *text = sts_label_time(capture, CLAMP(chosen, capture->range.start, capture->range.end));
  g_autofree char *placeholder = sts_label_time(capture, visible);

  /* The entry must read what it shows, whatever the language. */
  text[strcspn(text, " ")] = '\0';
  gtk_editable_set_text(GTK_EDITABLE(entry), sts_filter_has_range(session->place.filter) ? text : "");
  gtk_entry_set_placeholder_text(GTK_ENTRY(entry), placeholder);
}

static void refresh(StsPane *pane, StsChange changes) {
  StsFiltersPane *self = STS_FILTERS_PANE(pane);
  const StsPlace *place = &pane->session->place;

  show_time(pane->session, self->from, place->filter->range.start, place->view.start);
  show_time(pane->session, self->to, place->filter->range.end, place->view.end);
  show_problem(self, NULL, "");
  gtk_widget_set_visible(GTK_WIDGET(self->all_threads),
                         sts_capture_is_of_one_program(pane->session->capture));
  gtk_check_button_set_active(self->all_threads, pane->session->covers_all_threads);
  if (changes & STS_CHANGE_SELECTION) {
    g_autofree char *time = sts_format_duration(pane->session->selected_time);
    g_autofree char *text = g_strdup_printf(_("%s of thread time"), time);
    gtk_label_set_text(self->selected, text);
  }
}

/* An empty field stands for the edge of the view. */
static gboolean read_time(StsFiltersPane *self, GtkWidget *entry, StsTime *time) {
  const StsCapture *capture = self->pane.session->capture;
  const char *text = gtk_editable_get_text(GTK_EDITABLE(entry));
  g_autoptr(GError) error = NULL;

  if (!*text || sts_filter_parse_time(capture, text, STS_MILLISECOND, capture->range.start, time, &error))
    return TRUE;
  show_problem(self, entry, error->message);
  return FALSE;
}

static void on_range_entered(StsFiltersPane *self) {
  StsSession *session = self->pane.session;
  StsRange range = session->place.view;

  if (!read_time(self, self->from, &range.start) || !read_time(self, self->to, &range.end))
    return;
  if (gtk_entry_get_text_length(GTK_ENTRY(self->from)) == 0 &&
      gtk_entry_get_text_length(GTK_ENTRY(self->to)) == 0) {
    sts_session_choose_range(session, STS_ALL_TIME);
  } else if (range.end <= range.start) {
    show_problem(self, self->to, _("The end must be later than the start"));
    return;
  } else {
    sts_session_choose_range(session, range);
    sts_session_set_view(session, sts_view_reveal(session->capture, session->place.view, range));
  }
  show_problem(self, NULL, "");
}

static void on_all_threads_toggled(StsFiltersPane *self) {
  gboolean covers_all = gtk_check_button_get_active(self->all_threads);

  if (covers_all != self->pane.session->covers_all_threads)
    sts_session_cover_all_threads(self->pane.session, covers_all);
}

static void add_facet(GtkBox *card, StsFacet facet, guint n_rows) {
  gtk_box_append(card, sts_expander_new(sts_label_new(sts_term_label(&sts_facets[facet].term), "heading"),
                                        sts_facet_list_new(facet, n_rows), TRUE));
}

static void sts_filters_pane_class_init(StsFiltersPaneClass *klass) {
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_FILTER | STS_CHANGE_SELECTION;
  STS_PANE_CLASS(klass)->refresh = refresh;
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), STS_UI("sts-filters-pane.ui"));
  STS_BIND(klass, StsFiltersPane, from);
  STS_BIND(klass, StsFiltersPane, to);
  STS_BIND(klass, StsFiltersPane, problem);
  STS_BIND(klass, StsFiltersPane, selected);
  STS_BIND(klass, StsFiltersPane, file_card);
  STS_BIND(klass, StsFiltersPane, other_card);
  STS_BIND(klass, StsFiltersPane, all_threads);
  STS_CALLBACK(klass, on_range_entered);
  STS_CALLBACK(klass, on_all_threads_toggled);
}

static void sts_filters_pane_init(StsFiltersPane *self) {
  enum { N_ROWS = 6 };

  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_box_append(self->file_card, sts_facet_list_new(STS_FACET_FILE_IO, 1));
  STS_FOR_EACH_FACET (facet, STS_FILE_FACETS & ~STS_FACET_BIT(STS_FACET_FILE_IO))
    add_facet(self->file_card, facet, facet == STS_FACET_DIRECTION ? STS_N_DIRECTIONS + 1 : N_ROWS);
  STS_FOR_EACH_FACET (facet, STS_ALL_FACETS & ~STS_FILE_FACETS)
    add_facet(self->other_card, facet, facet == STS_FACET_CATEGORY ? STS_N_CATEGORIES + 1 : N_ROWS);
}
