#include <glib/gi18n.h>

#include "sts-panes.h"
#include "sts-search.h"
#include "sts-widgets.h"

struct _StsSearchPane {
  StsPane pane;
  GtkSearchBar *bar;
  GtkEditable *entry;
  GtkLabel *count;

  GArray *hits; /* StsElement; NULL with no text */
  gint64 hit;

  StsQuery longest_query;
  StsFilter *longest_filter;
  GArray *longest; /* StsElement: the stalls under that filter */
  gint64 rank;
};

G_DEFINE_FINAL_TYPE(StsSearchPane, sts_search_pane, STS_TYPE_PANE)

typedef struct {
  StsCapture *capture;
  char *text;
  StsFilter *filter; /* instead of a text */
  GArray *elements;
} Job;

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  g_autoptr(StsSelection) selection =
      job->filter ? sts_selection_new(job->capture, job->filter, context, error) : NULL;

  if (selection)
    job->elements = sts_search_longest_stalls(selection, context, error);
  else if (!job->filter)
    job->elements = sts_search_find(job->capture, job->text, context, error);
}

static void clear_job(gpointer data) {
  Job *job = data;

  g_object_unref(job->capture);
  g_free(job->text);
  g_clear_pointer(&job->filter, sts_filter_free);
  g_clear_pointer(&job->elements, g_array_unref);
}

void sts_search_pane_step(StsSearchPane *self, int direction) {
  gint64 n_hits = self->hits ? self->hits->len : 0;

  gtk_label_set_text(self->count, self->hits ? _("Nothing found") : "");
  if (n_hits == 0)
    return;
  self->hit = (self->hit + direction + n_hits) % n_hits;
  g_autofree char *text = g_strdup_printf(_("%'u of %'u"), (guint)self->hit + 1, (guint)n_hits);
  gtk_label_set_text(self->count, text);
  sts_session_go_to(self->pane.session, g_array_index(self->hits, StsElement, self->hit));
}

static void finish_search(gpointer owner, gpointer data) {
  StsSearchPane *self = owner;

  self->hits = g_array_ref(((Job *)data)->elements);
  self->hit = 0;
  sts_search_pane_step(self, 0);
}

static void on_search_stopped(gpointer owner, const char *refusal) {
  gtk_label_set_text(STS_SEARCH_PANE(owner)->count, _("Stopped"));
  sts_pane_explain_stop(owner, refusal);
}

static void on_search_changed(StsSearchPane *self) {
  static const StsQueryType search_query = {run_job,     finish_search,   clear_job,
                                            sizeof(Job), N_("Searching"), on_search_stopped};
  const char *text = gtk_editable_get_text(self->entry);

  sts_query_cancel(&self->pane.query);
  sts_clear_later(&self->hits, g_array_unref);
  gtk_label_set_text(self->count, *text ? "…" : "");
  if (*text)
    sts_query_start(&self->pane.query, &search_query, self,
                    &(Job){g_object_ref(self->pane.session->capture), g_strdup(text)});
}

/* Enter also takes up a search that was stopped. */
static void on_next(StsSearchPane *self) {
  if (self->hits)
    sts_search_pane_step(self, 1);
  else if (!sts_query_is_pending(&self->pane.query))
    on_search_changed(self);
}

static void on_previous(StsSearchPane *self) {
  sts_search_pane_step(self, -1);
}

static void on_mode_changed(StsSearchPane *self) {
  if (!gtk_search_bar_get_search_mode(self->bar))
    gtk_widget_activate_action(GTK_WIDGET(self), "view.focus-timeline", NULL);
}

void sts_search_pane_open(StsSearchPane *self) {
  gtk_search_bar_set_search_mode(self->bar, TRUE);
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
  gtk_editable_select_region(self->entry, 0, -1);
}

static void show_longest(StsSearchPane *self) {
  StsSession *session = self->pane.session;

  if (self->longest->len == 0) {
    sts_session_notify(session, _("No stall is selected by the filters and the range"));
    return;
  }
  self->rank = CLAMP(self->rank, 0, self->longest->len - 1);
  sts_session_go_to(session, g_array_index(self->longest, StsElement, self->rank));
  sts_session_notify(session, _("Longest stall %'u of %'u"), (guint)self->rank + 1, self->longest->len);
}

static void finish_longest(gpointer owner, gpointer data) {
  STS_SEARCH_PANE(owner)->longest = g_array_ref(((Job *)data)->elements);
  show_longest(owner);
}

static void on_longest_stopped(gpointer owner, const char *refusal) {
  g_clear_pointer(&STS_SEARCH_PANE(owner)->longest_filter, sts_filter_free);
  sts_pane_explain_stop(owner, refusal);
}

/* Among the stalls that the filters select, in the chosen range or else the whole capture. With no thread
 * or process chosen, those of the program, since other processes mostly idle. */
void sts_search_pane_step_longest(StsSearchPane *self, int direction) {
  static const StsQueryType longest_query = {run_job,     finish_longest,           clear_job,
                                             sizeof(Job), N_("Ranking the stalls"), on_longest_stopped};
  const StsSession *session = self->pane.session;
  g_autoptr(StsFilter) filter = sts_filter_copy(session->place.filter);

  filter->program = sts_session_get_program(session);
  if (self->longest_filter && sts_filter_equal(filter, self->longest_filter)) {
    self->rank += direction;
    if (self->longest)
      show_longest(self);
    return;
  }
  self->rank = 0;
  sts_clear_later(&self->longest, g_array_unref);
  g_clear_pointer(&self->longest_filter, sts_filter_free);
  self->longest_filter = sts_filter_copy(filter);
  sts_query_start(&self->longest_query, &longest_query, self,
                  &(Job){g_object_ref(session->capture), NULL, g_steal_pointer(&filter)});
}

static void sts_search_pane_dispose(GObject *object) {
  StsSearchPane *self = STS_SEARCH_PANE(object);

  sts_query_cancel(&self->longest_query);
  sts_clear_later(&self->hits, g_array_unref);
  sts_clear_later(&self->longest, g_array_unref);
  g_clear_pointer(&self->longest_filter, sts_filter_free);
  G_OBJECT_CLASS(sts_search_pane_parent_class)->dispose(object);
}

static void sts_search_pane_class_init(StsSearchPaneClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = sts_search_pane_dispose;
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), STS_UI("sts-search-pane.ui"));
  STS_BIND(klass, StsSearchPane, bar);
  STS_BIND(klass, StsSearchPane, entry);
  STS_BIND(klass, StsSearchPane, count);
  STS_CALLBACK(klass, on_search_changed);
  STS_CALLBACK(klass, on_next);
  STS_CALLBACK(klass, on_previous);
  STS_CALLBACK(klass, on_mode_changed);
}

static void sts_search_pane_init(StsSearchPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_search_bar_connect_entry(self->bar, self->entry);
}
