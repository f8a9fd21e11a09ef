/* Compare: this window's capture against another window's, under this one's filters but not its range. With
 * no filter it takes each one's target. */
#include <glib/gi18n.h>

#include "sts-capture-window.h"
#include "sts-compare.h"
#include "sts-counterparts.h"
#include "sts-flame-view.h"
#include "sts-why-panes.h"
#include "sts-widgets.h"

/* What is asked, and once it has run, the answer. */
typedef struct {
  StsCapture *own, *other;
  StsFilter *own_filter, *other_filter;
  StsTopic topic;
  StsComparedSide own_side;

  StsResultTable *changes;
  StsCallTree *tree; /* of the stalls after, for STS_TOPIC_STACKS */
  gint64 *before;    /* for each of its nodes */
} Job;

struct _StsComparePane {
  StsTablePane table_pane;
  GtkStack *pages;
  GtkDropDown *topic;
  GtkToggleButton *swap;
  GtkLabel *names;
  StsFlameView *graph;

  StsCaptureWindow *other; /* weak */
  Job asked, shown;
};

G_DEFINE_FINAL_TYPE(StsComparePane, sts_compare_pane, STS_TYPE_TABLE_PANE)

static void clear_job(gpointer data) {
  Job *job = data;

  g_clear_object(&job->own);
  g_clear_object(&job->other);
  g_clear_pointer(&job->own_filter, sts_filter_free);
  g_clear_pointer(&job->other_filter, sts_filter_free);
  g_clear_pointer(&job->changes, sts_result_table_unref);
  g_clear_pointer(&job->tree, sts_call_tree_unref);
  g_clear_pointer(&job->before, g_free);
}

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  g_autoptr(StsSelection) own = sts_selection_new(job->own, job->own_filter, context, error);
  g_autoptr(StsSelection) other =
      own ? sts_selection_new(job->other, job->other_filter, context, error) : NULL;
  StsSelection *before = job->own_side == STS_BEFORE ? own : other, *after = before == own ? other : own;
  StsTreeOptions options = {STS_TREE_STALLS, .hide_system = TRUE};

  job->changes = other ? sts_compare(before, after, job->topic, context, error) : NULL;
  if (job->topic != STS_TOPIC_STACKS || !job->changes)
    return;
  g_autoptr(StsCallTree) earlier = sts_call_tree_new(before, options, context, error);
  job->tree = earlier ? sts_call_tree_new(after, options, context, error) : NULL;
  if (job->tree)
    job->before = sts_compare_trees(job->tree, earlier);
}

static void show_graph(StsTablePane *table, StsResultTable *changes) {
  StsComparePane *self = STS_COMPARE_PANE(table);
  StsCallTree *tree = changes ? self->shown.tree : NULL;

  sts_flame_view_show(self->graph, tree, g_steal_pointer(&self->shown.before));
  gtk_widget_set_visible(GTK_WIDGET(self->graph), tree && tree->nodes->len > 1);
}

/* The job takes the old answer along, to be freed off the UI thread. */
static void finish_job(gpointer owner, gpointer data) {
  StsComparePane *self = owner;
  Job old = self->shown;

  self->shown = *(Job *)data;
  *(Job *)data = old;
  sts_table_view_show(self->table_pane.view, self->shown.changes,
                      _("Neither capture has any of these under the filters."));
  show_graph(&self->table_pane, self->shown.changes);
}

static StsSession *get_other_session(StsComparePane *self) {
  StsSession *session = self->other ? sts_capture_window_get_session(self->other) : NULL;

  return session && !session->is_lost ? session : NULL;
}

/* Lets go of the other window and its capture. */
static void forget_other(StsComparePane *self) {
  if (self->other)
    g_signal_handlers_disconnect_by_data(self->other, self);
  g_clear_weak_pointer(&self->other);
  sts_query_cancel(&self->table_pane.pane.query);
  clear_job(&self->asked);
  clear_job(&self->shown);
}

static void on_other_closed(StsComparePane *self) {
  forget_other(self);
  sts_table_view_show_message(self->table_pane.view, "", NULL, NULL);
  show_graph(&self->table_pane, NULL);
  sts_pane_reload(STS_PANE(self));
}

/* A window sets its title whenever it has opened a capture or changed its target. */
static void follow(StsComparePane *self, StsCaptureWindow *window) {
  forget_other(self);
  g_set_weak_pointer(&self->other, window);
  g_signal_connect_object(window, "notify::title", G_CALLBACK(sts_pane_reload), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(window, "unrealize", G_CALLBACK(on_other_closed), self, G_CONNECT_SWAPPED);
}

static GtkWindow *get_window(StsComparePane *self) {
  return GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self)));
}

static void follow_open_window(StsComparePane *self) {
  GtkApplication *application = gtk_window_get_application(get_window(self));

  for (GList *item = application ? gtk_application_get_windows(application) : NULL; item && !self->other;
       item = item->next)
    if (STS_IS_CAPTURE_WINDOW(item->data) && item->data != get_window(self) &&
        gtk_widget_get_mapped(item->data) &&
        (sts_capture_window_get_session(item->data) || sts_capture_window_is_loading(item->data)))
      follow(self, item->data);
}

static void name_sides(StsComparePane *self, StsComparedSide own_side) {
  const char *own = gtk_window_get_title(get_window(self)),
             *other = gtk_window_get_title(GTK_WINDOW(self->other));
  g_autofree char *text = g_strdup_printf(_("Before: %s · After: %s"), own_side == STS_BEFORE ? own : other,
                                          own_side == STS_BEFORE ? other : own);

  gtk_label_set_text(self->names, text);
}

/* The window that was opened first is Before, in either window's pane, until that is swapped. */
static StsComparedSide get_own_side(StsComparePane *self) {
  gboolean is_older = gtk_application_window_get_id(GTK_APPLICATION_WINDOW(get_window(self))) <
                      gtk_application_window_get_id(GTK_APPLICATION_WINDOW(self->other));

  return is_older != gtk_toggle_button_get_active(self->swap) ? STS_BEFORE : STS_AFTER;
}

static Job ask(StsComparePane *self, const StsSession *other) {
  const StsSession *own = self->table_pane.pane.session;
  Job job = {g_object_ref(own->capture),
             g_object_ref(other->capture),
             sts_filter_copy(own->place.filter),
             sts_filter_translate(own->place.filter, own->capture, other->capture),
             gtk_drop_down_get_selected(self->topic),
             get_own_side(self)};

  job.own_filter->range = STS_ALL_TIME;
  if (sts_session_get_program(own) != STS_NO_PROCESS && other->lanes->target != STS_NO_PROCESS) {
    job.own_filter->program = sts_session_get_program(own);
    job.other_filter->program = other->lanes->target;
  }
  return job;
}

static gboolean asks_the_same(const Job *a, const Job *b) {
  return a->other == b->other && a->topic == b->topic && a->own_side == b->own_side &&
         sts_filter_equal(a->own_filter, b->own_filter) && sts_filter_equal(a->other_filter, b->other_filter);
}

static void refresh(StsPane *pane, StsChange changes) {
  static const StsQueryType compare_query = {run_job,     finish_job,      clear_job,
                                             sizeof(Job), N_("Comparing"), sts_table_pane_show_stopped};
  StsComparePane *self = STS_COMPARE_PANE(pane);

  follow_open_window(self);
  const StsSession *other = get_other_session(self);
  gtk_stack_set_visible_child_name(self->pages, other ? "changes" : "empty");
  if (!other)
    return;
  Job previous = self->asked;
  self->asked = ask(self, other);
  name_sides(self, self->asked.own_side);
  if (!asks_the_same(&self->asked, &previous)) {
    Job job = ask(self, other);
    sts_query_start(&pane->query, &compare_query, self, &job);
  }
  clear_job(&previous);
}

static void retry(StsTablePane *table) {
  clear_job(&STS_COMPARE_PANE(table)->asked);
  sts_pane_reload(&table->pane);
}

/* While a new table is made or sorted, the view's rows are still the old one's. */
static gboolean rows_are_current(StsComparePane *self) {
  const StsSession *other = get_other_session(self);

  return other && other->capture == self->shown.other &&
         sts_table_view_get_table(self->table_pane.view) == self->shown.changes;
}

static void show_longest(StsComparePane *self, StsSession *session, guint32 row, StsComparedSide side) {
  StsElement element = sts_comparison_get_longest(self->shown.changes, row, side);

  if (element.kind != STS_ELEMENT_NONE)
    sts_session_go_to(session, element);
  else
    sts_session_notify(session, _("This capture has none of that"));
}

static void on_row_selected(StsComparePane *self, guint32 row) {
  if (!rows_are_current(self))
    return;
  show_longest(self, get_other_session(self), row,
               self->shown.own_side == STS_BEFORE ? STS_AFTER : STS_BEFORE);
  show_longest(self, self->table_pane.pane.session, row, self->shown.own_side);
}

/* From a span's name to the causes of its change. */
static void on_row_activated(StsComparePane *self, guint32 row) {
  StsSession *session = self->table_pane.pane.session;

  if (!rows_are_current(self) || self->shown.topic != STS_TOPIC_SPANS)
    return;
  StsElement span = sts_comparison_get_longest(self->shown.changes, row, self->shown.own_side);
  if (span.kind == STS_ELEMENT_NONE)
    return;
  sts_session_choose_value(session, STS_FACET_MARKER,
                           sts_element_items(session->capture, span)->name[span.row]);
  gtk_drop_down_set_selected(self->topic, STS_TOPIC_CAUSES);
}

void sts_compare_pane_open(StsComparePane *self, const char *path) {
  StsCaptureWindow *window = sts_capture_window_open_another(STS_CAPTURE_WINDOW(get_window(self)), path);

  follow(self, window);
  gtk_window_present(GTK_WINDOW(window));
}

static void open_file(gpointer self, GFile *file) {
  if (g_file_peek_path(file))
    sts_compare_pane_open(self, g_file_peek_path(file));
  else
    sts_session_notify(STS_PANE(self)->session, _("It is not a local file; save it to this machine first"));
}

void sts_compare_pane_choose(StsComparePane *self) {
  sts_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_OPEN, _("Compare with a Capture"), NULL,
                  open_file);
}

static void sts_compare_pane_map(GtkWidget *widget) {
  GTK_WIDGET_CLASS(sts_compare_pane_parent_class)->map(widget);
  sts_pane_reload(STS_PANE(widget));
}

static void sts_compare_pane_dispose(GObject *object) {
  forget_other(STS_COMPARE_PANE(object));
  G_OBJECT_CLASS(sts_compare_pane_parent_class)->dispose(object);
}

static void sts_compare_pane_class_init(StsComparePaneClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = sts_compare_pane_dispose;
  GTK_WIDGET_CLASS(klass)->map = sts_compare_pane_map;
  STS_TABLE_PANE_CLASS(klass)->name = N_("Compare");
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_SELECTION | STS_CHANGE_LANES;
  STS_PANE_CLASS(klass)->refresh = refresh;
  STS_TABLE_PANE_CLASS(klass)->retry = retry;
  STS_TABLE_PANE_CLASS(klass)->shown = show_graph;
  g_type_ensure(STS_TYPE_FLAME_VIEW);
  sts_table_pane_class_set_template(klass, STS_UI("sts-compare-pane.ui"));
  STS_BIND(klass, StsComparePane, pages);
  STS_BIND(klass, StsComparePane, topic);
  STS_BIND(klass, StsComparePane, swap);
  STS_BIND(klass, StsComparePane, names);
  STS_BIND(klass, StsComparePane, graph);
  STS_CALLBACK(klass, sts_pane_reload);
  STS_CALLBACK(klass, sts_compare_pane_choose);
  STS_CALLBACK(klass, on_row_selected);
  STS_CALLBACK(klass, on_row_activated);
}

static void sts_compare_pane_init(StsComparePane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  sts_drop_down_fill(self->topic, sts_topics, STS_N_TOPICS);
}
