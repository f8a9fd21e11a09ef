/* Why: the causes of what the filters select. With no filter but a range, those of one thread, since the
 * idling of all the others would drown them. */
#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-why-panes.h"
#include "sts-widgets.h"

G_DECLARE_FINAL_TYPE(StsWhyPane, sts_why_pane, STS, WHY_PANE, StsTablePane)

struct _StsWhyPane {
  StsTablePane table_pane;
  GtkLabel *scope;

  StsThreadId thread;    /* of the last element that was selected elsewhere */
  StsElement own_choice; /* the last element that a row led to */
};

G_DEFINE_FINAL_TYPE(StsWhyPane, sts_why_pane, STS_TYPE_TABLE_PANE)

typedef struct {
  StsThreadId thread;
  guint32 program;
} Scope;

static StsResultTable *make_causes(StsSelection *selection, gconstpointer options, StsQueryContext *context,
                                   GError **error) {
  const Scope *scope = options;

  if (sts_is_thread(scope->thread))
    return sts_why_explain_range(selection->capture, scope->thread, selection->range, context, error);
  if (scope->program == selection->filter->program)
    return sts_why_explain(selection, context, error);
  g_autoptr(StsFilter) filter = sts_filter_copy(selection->filter);
  filter->program = scope->program;
  g_autoptr(StsSelection) narrower = sts_selection_new(selection->capture, filter, context, error);
  return narrower ? sts_why_explain(narrower, context, error) : NULL;
}

/* STS_NO_THREAD for the whole selection. */
static StsThreadId choose_thread(StsWhyPane *self) {
  const StsSession *session = self->table_pane.pane.session;

  if (sts_filter_get_active(session->selection->filter))
    return STS_NO_THREAD;
  if (sts_is_thread(self->thread) || session->lanes->target == STS_NO_PROCESS)
    return self->thread;
  return sts_capture_process(session->capture, session->lanes->main_process)->main_thread;
}

static void refresh(StsPane *pane, StsChange changes) {
  StsWhyPane *self = STS_WHY_PANE(pane);
  const StsSession *session = pane->session;
  StsThreadId selected = sts_element_thread(session->capture, session->place.element);

  if (sts_is_thread(selected) && selected != self->thread &&
      !sts_element_equal(session->place.element, self->own_choice)) {
    self->thread = selected;
    changes |= STS_CHANGE_SELECTION;
  }
  if (!(changes & STS_CHANGE_SELECTION) || !session->selection)
    return;
  const StsFilter *filter = session->selection->filter;
  StsThreadId thread = choose_thread(self);
  guint32 program = sts_filter_chooses_threads(filter) ? filter->program : sts_session_get_program(session);
  gboolean is_of_program = program != STS_NO_PROCESS && !sts_filter_chooses_threads(filter);
  g_autofree char *name = sts_label_thread(session->capture, thread);
  g_autofree char *range = sts_label_range(session->capture, session->selection->range);
  g_autofree char *scope =
      sts_is_thread(thread)
          ? g_strdup_printf(_("%s, %s. Click another thread, or choose a span name in Filters."), name, range)
          : g_strdup_printf(is_of_program ? _("The program’s threads, %s.") : _("All selected threads, %s."),
                            range);

  gtk_label_set_text(self->scope, scope);
  sts_table_pane_load(&self->table_pane, make_causes, &(Scope){thread, program}, sizeof(Scope),
                      STS_ITEMS_STALLS);
}

static StsElement choose(StsWhyPane *self, guint32 row) {
  self->own_choice = sts_why_get_cause(sts_table_view_get_table(self->table_pane.view), row)->longest;
  return self->own_choice;
}

static void on_row_selected(StsWhyPane *self, guint32 row) {
  sts_session_show_row(self->table_pane.pane.session, choose(self, row));
}

static void on_row_activated(StsWhyPane *self, guint32 row) {
  sts_session_zoom_to_row(self->table_pane.pane.session, choose(self, row));
}

static GtkWidget *make_bar(void) {
  GtkWidget *bar = gtk_drawing_area_new();

  sts_widgets_follow_style(bar);
  return bar;
}

static void update_bar(gpointer owner, GtkWidget *bar, const StsResultTable *table, guint32 row) {
  sts_cause_bar_show(bar, table, row);
}

static void sts_why_pane_class_init(StsWhyPaneClass *klass) {
  STS_TABLE_PANE_CLASS(klass)->name = N_("Why");
  STS_TABLE_PANE_CLASS(klass)->loading.activity = N_("Following the causes");
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_SELECTION | STS_CHANGE_ELEMENT;
  STS_PANE_CLASS(klass)->refresh = refresh;
  sts_table_pane_class_set_template(klass, STS_UI("sts-why-pane.ui"));
  STS_BIND(klass, StsWhyPane, scope);
  STS_CALLBACK(klass, on_row_selected);
  STS_CALLBACK(klass, on_row_activated);
}

static void sts_why_pane_init(StsWhyPane *self) {
  static const StsExtraColumn bars = {N_("Of the Whole"), 3, 120, make_bar, update_bar};

  self->thread = STS_NO_THREAD;
  gtk_widget_init_template(GTK_WIDGET(self));
  sts_table_view_set_extra_column(self->table_pane.view, &bars, self);
}
