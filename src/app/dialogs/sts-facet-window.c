#include "sts-facet-window.h"

#include <glib/gi18n.h>

#include "sts-list.h"
#include "sts-search.h"
#include "sts-table-view.h"
#include "sts-widgets.h"

struct _StsFacetPane {
  StsPane pane;
  GtkEditable *entry;
  StsTableView *view;

  StsFacet facet;
  StsFacetTotals *totals; /* what the list was last made from */
};

G_DEFINE_FINAL_TYPE(StsFacetPane, sts_facet_pane, STS_TYPE_PANE)

typedef struct {
  StsFacetTotals *totals;
  StsFacet facet;
  char *text;

  StsResultTable *table;
  char *when_empty;
} Job;

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  g_autoptr(StsResultTable) all = sts_facet_totals_list(job->totals, job->facet);
  g_autofree char *folded = g_utf8_casefold(job->text, -1);
  guint32 *rows = g_new(guint32, all->n_rows), n_rows = 0;

  for (guint32 row = 0; row < all->n_rows && sts_query_context_check(context, NULL); row++) {
    g_autofree char *label = *folded ? sts_result_table_label(all, row, 0) : NULL;
    if (!label || sts_search_matches(label, folded))
      rows[n_rows++] = row;
  }
  job->table = sts_result_table_pick(all, rows, n_rows);
  if (all->n_rows > 0)
    job->when_empty = g_strdup_printf(_("Nothing in the list holds “%s”."), job->text);
  else if (job->facet == STS_FACET_FILE)
    job->when_empty =
        sts_list_explain_empty(job->totals->selection, STS_ITEMS_FILE_OPERATIONS, context, error);
  else
    job->when_empty = g_strdup(_("None in the selection"));
}

static void finish_job(gpointer owner, gpointer data) {
  sts_table_view_show(STS_FACET_PANE(owner)->view, ((Job *)data)->table, ((Job *)data)->when_empty);
}

static void clear_job(gpointer data) {
  Job *job = data;

  sts_facet_totals_unref(job->totals);
  g_clear_pointer(&job->table, sts_result_table_unref);
  g_free(job->text);
  g_free(job->when_empty);
}

static void load(StsFacetPane *self) {
  static const StsQueryType list_query = {run_job, finish_job, clear_job, sizeof(Job)};

  if (self->totals)
    sts_query_start(&self->pane.query, &list_query, self,
                    &(Job){sts_facet_totals_ref(self->totals), self->facet,
                           g_strdup(gtk_editable_get_text(self->entry))});
}

/* A facet's list does not depend on its own filter, so choosing from it leaves the rows and the focus alone.
 */
static gboolean shows_same_list(StsFacetPane *self, const StsFacetTotals *totals) {
  if (!self->totals)
    return FALSE;
  g_autoptr(StsFilter) before = sts_filter_copy(self->totals->selection->filter);
  g_autoptr(StsFilter) after = sts_filter_copy(totals->selection->filter);

  sts_filter_clear(before, STS_FACET_BIT(self->facet));
  sts_filter_clear(after, STS_FACET_BIT(self->facet));
  return sts_filter_equal(before, after);
}

static void refresh(StsPane *pane, StsChange changes) {
  StsFacetPane *self = STS_FACET_PANE(pane);
  StsFacetTotals *totals = sts_session_get_facet_totals(pane->session, self->facet);

  sts_table_view_update(self->view);
  if (!(changes & STS_CHANGE_FACET_TOTALS) || (totals && shows_same_list(self, totals)))
    return;
  sts_clear_later(&self->totals, sts_facet_totals_unref);
  sts_query_cancel(&pane->query);
  self->totals = totals ? sts_facet_totals_ref(totals) : NULL;
  if (totals)
    load(self);
  else if (pane->session->totals_stopped)
    sts_table_view_show_message(self->view, _("Stopped before it was finished."), _("Try Again"),
                                "facet.retry");
  else
    sts_table_view_show_message(self->view, _("Adding up the filters’ times"), NULL, NULL);
}

static void on_retry(GtkWidget *widget, const char *action, GVariant *parameter) {
  sts_session_query_facet_totals(STS_PANE(widget)->session);
}

static void show_if_behind(StsFacetPane *self) {
  if (self->pane.session)
    sts_set_behind(GTK_WIDGET(self->view), sts_session_is_behind(self->pane.session, self->pane.facets) ||
                                               sts_table_view_is_behind(self->view));
}

static GtkWidget *make_check(void) {
  GtkWidget *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "can-target", FALSE, "can-focus", FALSE, NULL);

  sts_set_name(check, _("In the filter"));
  return check;
}

static void update_check(gpointer owner, GtkWidget *check, const StsResultTable *table, guint32 row) {
  StsFacetPane *self = owner;

  gtk_check_button_set_active(
      GTK_CHECK_BUTTON(check),
      sts_filter_has(self->pane.session->place.filter, self->facet, sts_facet_totals_get_listed(table, row)));
}

static void choose_row(StsFacetPane *self, guint32 row, GdkModifierType modifiers) {
  if (row != STS_NO_ROW)
    (modifiers & GDK_CONTROL_MASK ? sts_session_toggle_value : sts_session_choose_value)(
        self->pane.session, self->facet,
        sts_facet_totals_get_listed(sts_table_view_get_table(self->view), row));
}

static void on_row_activated(StsFacetPane *self, guint32 row) {
  choose_row(self, row, 0);
}

static void on_choose(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsFacetPane *self = STS_FACET_PANE(widget);

  choose_row(self, sts_table_view_get_selected(self->view),
             g_str_equal(action, "facet.toggle") ? GDK_CONTROL_MASK : 0);
}

static void on_copy(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsFacetPane *self = STS_FACET_PANE(widget);
  const StsResultTable *table = sts_table_view_get_table(self->view);
  guint32 row = sts_table_view_get_selected(self->view);
  g_autoptr(GString) text = g_string_new(NULL);

  if (row == STS_NO_ROW)
    return;
  sts_value_append_plain(table->capture, table->cell(table->source, row, 0), text);
  gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), text->str);
}

/* From the search field, Enter takes the first row that is left. */
static void on_entry_activated(StsFacetPane *self) {
  const StsResultTable *sorted = sts_table_view_get_sorted(self->view);

  if (sorted && sorted->n_rows > 0)
    choose_row(self, sts_result_table_source_row(sorted, 0), 0);
}

static gboolean on_entry_key(StsFacetPane *self, guint key) {
  if (key == GDK_KEY_Down)
    sts_table_view_select_any(self->view);
  return key == GDK_KEY_Down;
}

static gboolean on_list_key(StsFacetPane *self, guint key, guint code, GdkModifierType modifiers,
                            GtkEventControllerKey *keys) {
  gunichar character = gdk_keyval_to_unicode(key);

  if (!sts_table_view_get_table(self->view))
    return GDK_EVENT_PROPAGATE;
  if (key == GDK_KEY_space)
    return gtk_widget_activate_action(GTK_WIDGET(self), "facet.toggle", NULL);
  if (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK) ||
      (!g_unichar_isgraph(character) && key != GDK_KEY_BackSpace))
    return GDK_EVENT_PROPAGATE;
  /* Typing goes to the search field, wherever the focus is. */
  GtkEditable *text = gtk_editable_get_delegate(self->entry);
  gtk_text_grab_focus_without_selecting(GTK_TEXT(text));
  gtk_editable_set_position(text, -1);
  return gtk_event_controller_key_forward(keys, GTK_WIDGET(text));
}

static void close_window(StsFacetPane *self) {
  gtk_widget_activate_action(GTK_WIDGET(self), "window.close", NULL);
}

static void sts_facet_pane_finalize(GObject *object) {
  sts_clear_later(&STS_FACET_PANE(object)->totals, sts_facet_totals_unref);
  G_OBJECT_CLASS(sts_facet_pane_parent_class)->finalize(object);
}

static void sts_facet_pane_class_init(StsFacetPaneClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = sts_facet_pane_finalize;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_FILTER | STS_CHANGE_FACET_TOTALS;
  STS_PANE_CLASS(klass)->refresh = refresh;
  gtk_widget_class_install_action(widget_class, "facet.choose", NULL, on_choose);
  gtk_widget_class_install_action(widget_class, "facet.toggle", NULL, on_choose);
  gtk_widget_class_install_action(widget_class, "facet.copy", NULL, on_copy);
  gtk_widget_class_install_action(widget_class, "facet.retry", NULL, on_retry);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "facet.copy", NULL);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_w, GDK_CONTROL_MASK, "window.close", NULL);

  g_type_ensure(STS_TYPE_TABLE_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class, STS_UI("sts-facet-window.ui"));
  STS_BIND(klass, StsFacetPane, entry);
  STS_BIND(klass, StsFacetPane, view);
  STS_CALLBACK(klass, load);
  STS_CALLBACK(klass, choose_row);
  STS_CALLBACK(klass, close_window);
  STS_CALLBACK(klass, on_row_activated);
  STS_CALLBACK(klass, on_entry_activated);
  STS_CALLBACK(klass, on_entry_key);
  STS_CALLBACK(klass, on_list_key);
}

static void sts_facet_pane_init(StsFacetPane *self) {
  static const StsExtraColumn checks = {"", 0, 38, make_check, update_check};

  gtk_widget_init_template(GTK_WIDGET(self));
  sts_table_view_set_extra_column(self->view, &checks, self);
  sts_table_view_set_menu(self->view, "facet");
  sts_query_watch(self, G_CALLBACK(show_if_behind));
}

GtkWindow *sts_facet_window_new(GtkWindow *parent, StsSession *session, StsFacet facet) {
  StsFacetPane *pane = g_object_new(STS_TYPE_FACET_PANE, NULL);
  GtkWindow *window = g_object_new(
      ADW_TYPE_WINDOW, "title",
      facet == STS_FACET_FILE ? _("File I/O") : sts_term_label(&sts_facets[facet].term), "transient-for",
      parent, "default-width", 720, "default-height", 440, "content", pane, NULL);

  pane->facet = facet;
  pane->pane.facets = STS_FACET_BIT(facet);
  sts_table_view_set_name(pane->view, gtk_window_get_title(window));
  sts_pane_bind_all(GTK_WIDGET(pane), session);
  gtk_window_set_focus(window, GTK_WIDGET(gtk_editable_get_delegate(pane->entry)));
  return window;
}
