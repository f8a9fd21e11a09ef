#include "sts-workspace.h"

#include <glib/gi18n.h>

#include "sts-divider.h"
#include "sts-facet-window.h"
#include "sts-filtered-lanes.h"
#include "sts-labels.h"
#include "sts-settings.h"
#include "sts-widgets.h"
#include "sts-workspace-actions.h"
#include "sts-workspace-private.h"
#include "sts-workspace-staging.h"

G_DEFINE_FINAL_TYPE(StsWorkspace, sts_workspace, STS_TYPE_PANE)

/* Above the older ones. */
static void add_warning(StsWorkspace *self, const char *sentence) {
  g_autofree char *text = sts_label_text(sentence);

  gtk_box_insert_child_after(self->warnings,
                             g_object_new(GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode",
                                          PANGO_WRAP_WORD_CHAR, "xalign", 0.0F, "selectable", TRUE, NULL),
                             NULL);
}

/* These need no action, so they wait behind the indicator. Only a capture to compare with has a name. */
static void add_capture_warnings(StsWorkspace *self, const StsSession *session) {
  const GPtrArray *warnings = session->capture->warnings;

  for (guint i = warnings->len; i > 0; i--) {
    const char *warning = g_ptr_array_index(warnings, i - 1);
    g_autofree char *named = session->name ? g_strconcat(session->name, ": ", warning, NULL) : NULL;
    add_warning(self, named ? named : warning);
  }
}

static void on_paired(StsWorkspace *self) {
  const StsPairing *pairing = sts_timeline_pair_get_pairing(self->pair);

  if (!pairing)
    return;
  add_capture_warnings(self, pairing->sessions[STS_OTHER]);
  sts_workspace_update_actions(self);
}

static void forget_toast(StsWorkspace *self) {
  g_clear_weak_pointer(&self->toast);
}

static void on_notice(StsWorkspace *self, const char *sentence, gboolean is_warning) {
  if (is_warning) {
    add_warning(self, sentence);
    gtk_revealer_set_reveal_child(self->banner, TRUE);
    sts_workspace_update_actions(self);
    return;
  }
  g_autofree char *markup = g_markup_escape_text(sentence, -1);
  /* libadwaita 1.2 crashes if toasts replace each other faster than they slide in. Adding the one that is
   * shown starts its time anew. */
  if (self->toast) {
    adw_toast_set_title(self->toast, markup);
    adw_toast_overlay_add_toast(self->toasts, g_object_ref(self->toast));
    return;
  }
  g_set_weak_pointer(&self->toast, adw_toast_new(markup));
  g_signal_connect_object(self->toast, "dismissed", G_CALLBACK(forget_toast), self, G_CONNECT_SWAPPED);
  adw_toast_set_timeout(self->toast, 3);
  adw_toast_overlay_add_toast(self->toasts, self->toast);
}

static void on_instances(StsWorkspace *self, StsResultTable *list, StsItemType type, const char *title) {
  GtkWidget *details = gtk_stack_get_child_by_name(self->tables_stack, "details");

  gtk_stack_set_visible_child(self->tables_stack, details);
  sts_range_details_show_instances(STS_RANGE_DETAILS(details), list, type, title);
}

static void on_list_facet(StsWorkspace *self, StsFacet facet) {
  GtkWindow *parent = GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self)));

  if (!self->facet_windows[facet])
    g_set_weak_pointer(&self->facet_windows[facet], sts_facet_window_new(parent, self->pane.session, facet));
  gtk_window_present(self->facet_windows[facet]);
}

static void follow_element(StsWorkspace *self) {
  if (self->pane.session->place.element.kind != STS_ELEMENT_NONE)
    gtk_stack_set_visible_child_name(self->sidebar_stack, "details");
  else if (g_str_equal(gtk_stack_get_visible_child_name(self->sidebar_stack), "details"))
    gtk_stack_set_visible_child_name(self->sidebar_stack, "overview");
}

static void follow_facets(StsWorkspace *self) {
  g_autoptr(StsFilter) before = self->facets;

  self->facets = sts_filter_copy(self->pane.session->selection->filter);
  self->facets->range = STS_ALL_TIME;
  if (before && sts_filter_get_active(self->facets) && !sts_filter_equal(before, self->facets))
    sts_reveal_filtered_lanes(&self->revealing, self->timeline);
}

static void refresh(StsPane *pane, StsChange changes) {
  StsWorkspace *self = STS_WORKSPACE(pane);

  sts_workspace_update_actions(self);
  if (changes & STS_CHANGE_ELEMENT)
    follow_element(self);
  if (changes & STS_CHANGE_SELECTION)
    follow_facets(self);
}

GActionGroup *sts_workspace_get_actions(StsWorkspace *self) {
  return G_ACTION_GROUP(self->actions);
}

static gboolean sts_workspace_grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(GTK_WIDGET(STS_WORKSPACE(widget)->timeline));
}

static void sts_workspace_dispose(GObject *object) {
  StsWorkspace *self = STS_WORKSPACE(object);

  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    GtkWindow *window = self->facet_windows[facet];
    g_clear_weak_pointer(&self->facet_windows[facet]);
    if (window)
      gtk_window_destroy(window);
  }
  g_clear_handle_id(&self->staging_source, g_source_remove);
  g_clear_weak_pointer(&self->toast);
  sts_query_cancel(&self->copying);
  sts_query_cancel(&self->revealing);
  g_clear_pointer(&self->facets, sts_filter_free);
  G_OBJECT_CLASS(sts_workspace_parent_class)->dispose(object);
  g_clear_object(&self->actions);
}

static void sts_workspace_class_init(StsWorkspaceClass *klass) {
  const GType children[] = {STS_TYPE_TIMELINE,     STS_TYPE_FILTER_BAR,   STS_TYPE_SEARCH_PANE,
                            STS_TYPE_DETAILS_PANE, STS_TYPE_FILTERS_PANE, STS_TYPE_ACTIVITY_LIST,
                            STS_TYPE_OVERVIEW_PANE};

  G_OBJECT_CLASS(klass)->dispose = sts_workspace_dispose;
  GTK_WIDGET_CLASS(klass)->grab_focus = sts_workspace_grab_focus;
  STS_PANE_CLASS(klass)->watches =
      STS_CHANGE_ELEMENT | STS_CHANGE_FILTER | STS_CHANGE_LANES | STS_CHANGE_SELECTION;
  STS_PANE_CLASS(klass)->refresh = refresh;
  for (gsize i = 0; i < G_N_ELEMENTS(children); i++)
    g_type_ensure(children[i]);
  g_type_ensure(STS_TYPE_TIMELINE_PAIR);
  g_signal_new("ready", STS_TYPE_WORKSPACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), STS_UI("sts-workspace.ui"));
  STS_BIND(klass, StsWorkspace, toasts);
  STS_BIND(klass, StsWorkspace, banner);
  STS_BIND(klass, StsWorkspace, warnings);
  STS_BIND(klass, StsWorkspace, sidebar);
  STS_BIND(klass, StsWorkspace, sidebar_stack);
  STS_BIND(klass, StsWorkspace, columns);
  STS_BIND(klass, StsWorkspace, rows);
  STS_BIND(klass, StsWorkspace, tables);
  STS_BIND(klass, StsWorkspace, tables_stack);
  STS_BIND(klass, StsWorkspace, pair);
  STS_BIND(klass, StsWorkspace, timeline);
  STS_BIND(klass, StsWorkspace, overview);
  STS_BIND(klass, StsWorkspace, search);
  STS_BIND(klass, StsWorkspace, activities);
}

static void sts_workspace_init(StsWorkspace *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_widget_set_size_request(self->sidebar, STS_MIN_SIDEBAR_WIDTH, -1);
  sts_workspace_init_actions(self);
  g_signal_connect_object(self->pair, "paired", G_CALLBACK(on_paired), self, G_CONNECT_SWAPPED);
  g_settings_bind(sts_settings_get(), "show-sidebar", self->sidebar, "visible", G_SETTINGS_BIND_GET);
  g_settings_bind(sts_settings_get(), "show-tables", self->tables, "visible", G_SETTINGS_BIND_GET);
  sts_divider_remember(self->columns, "sidebar-width", 0);
  sts_divider_remember(self->rows, "tables-height", 1 / 3.0);
}

StsWorkspace *sts_workspace_new(StsCapture *capture) {
  StsWorkspace *self = g_object_new(STS_TYPE_WORKSPACE, NULL);
  g_autofree char *warning = NULL;
  g_autoptr(StsSession) session = sts_session_new(capture, sts_settings_load_layout(&warning));

  add_capture_warnings(self, session);
  sts_pane_bind_all(GTK_WIDGET(self), session);
  if (warning)
    on_notice(self, warning, TRUE);
  g_signal_connect_object(session, "notice", G_CALLBACK(on_notice), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "instances", G_CALLBACK(on_instances), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "list-facet", G_CALLBACK(on_list_facet), self, G_CONNECT_SWAPPED);
  sts_workspace_begin_staging(self);
  return self;
}

void sts_workspace_set_symbol_dirs(StsWorkspace *self, const char *const *symbol_dirs) {
  sts_timeline_pair_set_symbol_dirs(self->pair, symbol_dirs);
}
