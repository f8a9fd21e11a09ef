/* Why: the causes of the selected element, or else of what the filters select or of one thread, as chains or
 * by where they end; and what is different about the slow instances. */
#include <glib/gi18n.h>

#include "sts-advice.h"
#include "sts-chain-view.h"
#include "sts-copying.h"
#include "sts-labels.h"
#include "sts-outliers.h"
#include "sts-why-panes.h"
#include "sts-why-tree-table.h"
#include "sts-widgets.h"

typedef enum { CHAINS, CAUSES, OUTLIERS } Mode;

/* With the selection's facets, all that decides the table. */
typedef struct {
  Mode mode;
  StsElement subject; /* a thread, some of its time, or nothing */
  guint32 program;
  StsRange range;
} Question;

struct _StsWhyPane {
  StsTablePane table_pane;
  GtkLabel *scope;
  GtkToggleButton *causes, *outliers;

  StsElement followed;   /* the last element that was selected elsewhere, unless filters were chosen since */
  StsElement own_choice; /* the last element that a row led to */
  StsFilter *facets;     /* the filter as last seen, without a range */
  Question asked;
  gboolean is_asked, is_wanted; /* the table answers @asked or soon will; the user has asked for a huge one */
};

G_DEFINE_FINAL_TYPE(StsWhyPane, sts_why_pane, STS_TYPE_TABLE_PANE)

static StsResultTable *answer(StsSelection *selection, const Question *question, StsQueryContext *context,
                              GError **error) {
  if (question->subject.kind != STS_ELEMENT_NONE)
    return sts_why_explain_range(selection->capture,
                                 sts_element_thread(selection->capture, question->subject), question->range,
                                 context, error);
  g_autoptr(StsFilter) filter = sts_filter_copy(selection->filter);
  filter->program = question->program;
  filter->range = question->range;
  g_autoptr(StsSelection) asked = sts_filter_equal(filter, selection->filter)
                                      ? sts_selection_ref(selection)
                                      : sts_selection_new(selection->capture, filter, context, error);
  return asked ? (question->mode == OUTLIERS ? sts_outliers_new : sts_why_explain)(asked, context, error)
               : NULL;
}

static StsResultTable *make_table(StsSelection *selection, gconstpointer options, StsQueryContext *context,
                                  GError **error) {
  const Question *question = options;
  g_autoptr(StsResultTable) table = answer(selection, question, context, error);

  if (!table || question->mode != CHAINS)
    return g_steal_pointer(&table);
  return sts_why_tree_table_new(table, sts_why_card_applies(table->capture, question->subject)
                                           ? sts_why_tree_new_unfolded(table)
                                           : sts_why_tree_new(table));
}

/* With no filter but a range, the other threads' idling would drown the one that matters. */
static StsThreadId choose_thread(const StsWhyPane *self) {
  const StsSession *session = self->table_pane.pane.session;
  const StsSeries *series = session->series;
  StsThreadId thread = sts_element_thread(session->capture, self->followed);

  if (sts_filter_get_active(session->selection->filter))
    return STS_NO_THREAD;
  if (sts_is_thread(thread))
    return thread;
  if (session->covers_all_threads)
    return STS_NO_THREAD;
  if (series && series->n_instances > 0)
    return sts_element_thread(
        session->capture,
        sts_series_get(series, sts_series_find_longest(series, 0, series->n_instances))->element);
  return session->lanes->main_process == STS_NO_PROCESS
             ? STS_NO_THREAD
             : sts_capture_process(session->capture, session->lanes->main_process)->main_thread;
}

/* Outliers follow neither the view nor a selected span, since going to an instance would then leave nothing
 * to set it against. */
static Question make_question(StsWhyPane *self) {
  const StsSession *session = self->table_pane.pane.session;
  const StsFilter *filter = session->selection->filter;
  StsThreadId thread = choose_thread(self);
  Question question = {gtk_toggle_button_get_active(self->causes) ? CAUSES : CHAINS, STS_NO_ELEMENT,
                       sts_session_get_program(session), filter->range};

  if (gtk_toggle_button_get_active(self->outliers)) {
    question.mode = OUTLIERS;
    question.range = session->place.range_is_span ? STS_ALL_TIME : session->place.filter->range;
  } else if (sts_why_card_applies(session->capture, self->followed)) {
    question.subject = self->followed;
    question.range = sts_element_range(session->capture, self->followed);
  } else if (sts_is_thread(thread)) {
    question.subject = sts_element_for_thread(thread);
    question.range = session->selection->range;
  } else if (sts_filter_chooses_threads(filter)) {
    question.program = filter->program;
  }
  return question;
}

static char *describe(const StsSession *session, const Question *question) {
  const StsCapture *capture = session->capture;
  StsElement subject = question->subject;
  g_autofree char *range = sts_label_range(capture, sts_range_intersect(question->range, capture->range));

  if (subject.kind == STS_ELEMENT_NONE)
    return g_strdup_printf(question->program != STS_NO_PROCESS &&
                                   !sts_filter_chooses_threads(session->selection->filter)
                               ? _("The program’s threads, summed, %s")
                               : _("All selected threads, summed, %s"),
                           range);
  g_autofree char *thread = sts_label_thread(capture, sts_element_thread(capture, subject));
  if (subject.kind == STS_ELEMENT_THREAD)
    return g_strdup_printf(_("%s, %s. Click anything, or choose filters."), thread, range);
  const StsItems *items = sts_element_items(capture, subject);
  g_autofree char *name = sts_label_text(items ? sts_capture_string(capture, items->name[subject.row]) : "");
  return g_strdup_printf("%s · %s, %s", *name ? name : _(sts_element_kinds[subject.kind].title), thread,
                         range);
}

static gboolean questions_equal(const Question *a, const Question *b) {
  return a->mode == b->mode && sts_element_equal(a->subject, b->subject) && a->program == b->program &&
         sts_range_equal(a->range, b->range);
}

/* Whichever the user chose last counts: an element, or filters. */
static void follow(StsWhyPane *self, StsChange changes) {
  const StsSession *session = self->table_pane.pane.session;
  g_autoptr(StsFilter) facets = sts_filter_copy(session->selection->filter);

  facets->range = STS_ALL_TIME;
  if (self->facets && !sts_filter_equal(facets, self->facets)) {
    self->is_asked = FALSE;
    if (sts_filter_get_active(facets))
      self->followed = STS_NO_ELEMENT;
  }
  g_clear_pointer(&self->facets, sts_filter_free);
  self->facets = g_steal_pointer(&facets);
  if (changes & STS_CHANGE_ELEMENT && (session->place.element.kind == STS_ELEMENT_NONE ||
                                       !sts_element_equal(session->place.element, self->own_choice))) {
    self->followed = session->place.element;
    self->own_choice = STS_NO_ELEMENT;
  }
}

static void refresh(StsPane *pane, StsChange changes) {
  StsWhyPane *self = STS_WHY_PANE(pane);
  const StsSession *session = pane->session;

  if (!session->selection) {
    self->followed = session->place.element;
    return;
  }
  follow(self, changes);

  Question question = make_question(self);
  if (self->is_asked && questions_equal(&question, &self->asked))
    return;
  g_autofree char *scope = question.mode == OUTLIERS ? NULL : describe(session, &question);
  gboolean is_huge = !sts_why_card_applies(session->capture, question.subject) && question.mode != OUTLIERS &&
                     sts_selection_estimate_events(session->selection) > STS_MAX_UNASKED_EVENTS;

  self->asked = question;
  self->is_asked = TRUE;
  gtk_label_set_text(self->scope, scope ? scope : "");
  if (question.mode != OUTLIERS && !sts_capture_has_scheduling(session->capture)) {
    sts_query_cancel(&self->table_pane.loading);
    sts_table_view_show_message(self->table_pane.view, sts_advise(session->capture, STS_LACK_SWITCHES), NULL,
                                NULL);
  } else if (is_huge && !self->is_wanted) {
    sts_table_pane_offer(&self->table_pane,
                         _("Select something or zoom in, since all of this takes a while."),
                         _("Follow All Causes"));
  } else {
    sts_table_pane_load(&self->table_pane, make_table, &question, sizeof question, STS_ITEMS_STALLS);
  }
  self->is_wanted = FALSE;
}

static void retry(StsTablePane *table) {
  STS_WHY_PANE(table)->is_asked = FALSE;
  STS_WHY_PANE(table)->is_wanted = TRUE;
  sts_pane_reload(&table->pane);
}

static void shown(StsTablePane *table_pane, StsResultTable *table) {
  StsWhyPane *self = STS_WHY_PANE(table_pane);

  if (!table)
    return;
  if (self->asked.mode == CHAINS)
    sts_table_view_expand_all(table_pane->view);
  if (self->asked.mode != OUTLIERS)
    return;
  g_autofree char *sentence = sts_outliers_describe(table);
  gtk_label_set_text(self->scope,
                     table->n_rows > 0 ? sentence : _("Choose a span name or a task in Filters."));
  if (table->n_rows == 0)
    sts_table_view_show(table_pane->view, table, sentence);
}

/* A tree's rows overlap, and would not add up in a spreadsheet. */
static StsResultTable *prepare_export(StsResultTable *table) {
  return sts_result_table_ref(table->children ? sts_why_tree_table_get_causes(table) : table);
}

static void on_copy(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsWhyPane *self = STS_WHY_PANE(widget);
  const StsResultTable *table = sts_table_view_get_table(self->table_pane.view);

  if (!table || !table->children) {
    gtk_widget_activate_action(widget, g_variant_get_boolean(parameter) ? "table.copy-all" : "table.copy",
                               NULL);
    return;
  }
  g_autofree char *tree = sts_why_tree_to_text(sts_why_tree_table_get_rows(table),
                                               sts_why_get_total(sts_why_tree_table_get_causes(table)));
  sts_copy_text(&self->table_pane.pane, self->asked.range, tree);
}

static void go_to_row(StsWhyPane *self, guint32 row, gboolean zooms) {
  StsSession *session = self->table_pane.pane.session;
  const StsResultTable *table = sts_table_view_get_table(self->table_pane.view);
  StsElement element = table->children                ? sts_why_tree_table_get(table, row)->link.element
                       : self->asked.mode == OUTLIERS ? sts_outliers_get_example(table, row)
                                                      : sts_why_get_cause(table, row)->longest;

  if (element.kind == STS_ELEMENT_NONE)
    return;
  self->own_choice = element;
  /* Only a table of what is visible needs its range held. */
  if (self->asked.mode == OUTLIERS || sts_why_card_applies(session->capture, self->asked.subject))
    (zooms ? sts_session_zoom_to : sts_session_go_to)(session, element);
  else
    (zooms ? sts_session_zoom_to_row : sts_session_show_row)(session, element);
}

static void on_row_selected(StsWhyPane *self, guint32 row) {
  go_to_row(self, row, FALSE);
}

static void on_row_activated(StsWhyPane *self, guint32 row) {
  go_to_row(self, row, TRUE);
}

static GtkWidget *make_bar(void) {
  GtkWidget *bar = gtk_drawing_area_new();

  sts_widgets_follow_style(bar);
  return bar;
}

static void update_bar(gpointer owner, GtkWidget *bar, const StsResultTable *table, guint32 row) {
  if (table->children) {
    const StsWhyRow *step = sts_why_tree_table_get(table, row);
    sts_share_bar_show(bar, sts_link_get_category(table->capture, &step->link),
                       sts_percent(step->time, sts_why_get_total(sts_why_tree_table_get_causes(table))));
  } else {
    const StsCause *cause = sts_why_get_cause(table, row);
    sts_share_bar_show(bar, sts_cause_get_category(cause->kind),
                       sts_percent(cause->time, sts_why_get_total(table)));
  }
}

static const StsExtraColumn bars = {N_("Of the Whole"), 1, 120, make_bar, update_bar};

/* Each mode has columns and rows of its own. */
static void on_mode_toggled(StsWhyPane *self, GtkToggleButton *button) {
  if (!gtk_toggle_button_get_active(button))
    return;
  sts_query_cancel(&self->table_pane.loading);
  sts_table_view_show_message(self->table_pane.view, "", NULL, NULL);
  sts_table_view_set_extra_column(self->table_pane.view, button == self->outliers ? NULL : &bars, self);
  self->is_asked = FALSE;
  sts_pane_reload(&self->table_pane.pane);
}

void sts_why_pane_show_outliers(StsWhyPane *self) {
  gtk_toggle_button_set_active(self->outliers, TRUE);
}

static void sts_why_pane_unmap(GtkWidget *widget) {
  StsWhyPane *self = STS_WHY_PANE(widget);

  self->is_asked &= !sts_query_is_pending(&self->table_pane.loading);
  GTK_WIDGET_CLASS(sts_why_pane_parent_class)->unmap(widget);
}

static void sts_why_pane_finalize(GObject *object) {
  g_clear_pointer(&STS_WHY_PANE(object)->facets, sts_filter_free);
  G_OBJECT_CLASS(sts_why_pane_parent_class)->finalize(object);
}

static void sts_why_pane_class_init(StsWhyPaneClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_why_pane_finalize;
  GTK_WIDGET_CLASS(klass)->unmap = sts_why_pane_unmap;
  STS_TABLE_PANE_CLASS(klass)->name = N_("Why");
  STS_TABLE_PANE_CLASS(klass)->loading.activity = N_("Following the causes");
  STS_TABLE_PANE_CLASS(klass)->shown = shown;
  STS_TABLE_PANE_CLASS(klass)->retry = retry;
  STS_TABLE_PANE_CLASS(klass)->prepare_export = prepare_export;
  STS_PANE_CLASS(klass)->watches =
      STS_CHANGE_SELECTION | STS_CHANGE_ELEMENT | STS_CHANGE_FILTER | STS_CHANGE_LANES | STS_CHANGE_SERIES;
  STS_PANE_CLASS(klass)->refresh = refresh;
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "why.copy", "b", on_copy);
  sts_table_pane_class_set_template(klass, STS_UI("sts-why-pane.ui"));
  STS_BIND(klass, StsWhyPane, scope);
  STS_BIND(klass, StsWhyPane, causes);
  STS_BIND(klass, StsWhyPane, outliers);
  STS_CALLBACK(klass, on_row_selected);
  STS_CALLBACK(klass, on_row_activated);
  STS_CALLBACK(klass, on_mode_toggled);
}

static void sts_why_pane_init(StsWhyPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  sts_table_view_set_extra_column(self->table_pane.view, &bars, self);
}
