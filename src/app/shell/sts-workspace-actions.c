#include "sts-workspace-actions.h"

#include <glib/gi18n.h>

#include "sts-divider.h"
#include "sts-element-copy.h"
#include "sts-settings.h"
#include "sts-tabs.h"
#include "sts-widgets.h"
#include "sts-workspace-comparing.h"
#include "sts-workspace-private.h"

#define ZOOM_PER_KEY 1.5
#define PAN_PER_KEY 0.15
#define WIDE_TABLES_SHARE 0.58

static StsWorkspace *get_workspace(gpointer self) {
  return self;
}

static StsSession *get_session(gpointer self) {
  return STS_PANE(self)->session;
}

/* While two captures are compared, the timeline's keys act on the one that has the focus. */
static StsTimeline *get_timeline(gpointer self) {
  return sts_workspace_get_focused_timeline(self);
}

static StsPane *get_focused_pane(gpointer self) {
  return get_timeline(self) == get_workspace(self)->timeline ? self : STS_PANE(get_timeline(self));
}

static StsSession *get_focused_session(gpointer self) {
  return get_focused_pane(self)->session;
}

static void on_zoom(GSimpleAction *action, GVariant *direction, gpointer self) {
  sts_timeline_zoom(get_timeline(self), g_variant_get_int32(direction) > 0 ? ZOOM_PER_KEY : 1 / ZOOM_PER_KEY);
}

static void on_pan(GSimpleAction *action, GVariant *direction, gpointer self) {
  StsSession *session = get_focused_session(self);

  sts_session_set_view(session, sts_view_pan(session->capture, session->place.view,
                                             g_variant_get_int32(direction) * PAN_PER_KEY));
}

static void on_zoom_to_selection(GSimpleAction *action, GVariant *parameter, gpointer self) {
  sts_timeline_zoom_to_selection(get_timeline(self));
}

static void on_show_all(GSimpleAction *action, GVariant *parameter, gpointer self) {
  sts_session_set_view(get_focused_session(self), sts_view_all(get_focused_session(self)->capture));
}

static void on_clear(GSimpleAction *action, GVariant *parameter, gpointer self) {
  if (get_focused_session(self)->lanes->path)
    sts_session_show_path(get_focused_session(self), NULL);
  else
    sts_session_clear(get_focused_session(self));
}

static void on_stop(GSimpleAction *action, GVariant *parameter, gpointer self) {
  sts_activity_list_stop_all(get_workspace(self)->activities);
}

static void on_back(GSimpleAction *action, GVariant *parameter, gpointer self) {
  sts_session_travel(get_focused_session(self), -1);
}

static void on_forward(GSimpleAction *action, GVariant *parameter, gpointer self) {
  sts_session_travel(get_focused_session(self), 1);
}

static void on_go_to_readier(GSimpleAction *action, GVariant *parameter, gpointer self) {
  StsSession *session = get_focused_session(self);
  StsElement stall = sts_element_readied_stall(session->capture, session->place.element);
  StsElement readier = sts_element_readier(session->capture, stall);

  if (readier.kind != STS_ELEMENT_NONE)
    sts_session_go_to(session, readier);
  else if (sts_capture_thread(session->capture, stall.owner)->runs.readier[stall.row] == STS_INTERRUPT)
    sts_session_notify(session, _("An interrupt readied this thread, so the chain ends here"));
  else
    sts_session_notify(session, _("No thread is known to have readied this one"));
}

typedef struct {
  StsCapture *capture;
  StsElement subject;
  StsCriticalPath *path;
} PathJob;

static void run_path(gpointer data, StsQueryContext *context, GError **error) {
  PathJob *job = data;

  job->path = sts_critical_path_new(job->capture, job->subject, context, error);
}

static void finish_path(gpointer self, gpointer data) {
  StsSession *session = get_session(self);
  StsCriticalPath *path = ((PathJob *)data)->path;

  sts_session_show_path(session, path);
  sts_session_set_view(session, sts_view_fit(session->capture, session->place.view, path->range));
}

static void clear_path(gpointer data) {
  PathJob *job = data;

  g_object_unref(job->capture);
  g_clear_pointer(&job->path, sts_critical_path_unref);
}

static void find_path(StsPane *self) {
  static const StsQueryType path_query = {
      run_path, finish_path, clear_path, sizeof(PathJob), N_("Following the path"), sts_pane_explain_stop};

  sts_query_start(&self->query, &path_query, self,
                  &(PathJob){g_object_ref(self->session->capture), self->session->place.element});
}

static void hide_path(StsPane *self) {
  sts_query_cancel(&self->query);
  if (self->session->lane_options.path)
    sts_session_show_path(self->session, NULL);
}

static void on_toggle_path(GSimpleAction *action, GVariant *parameter, gpointer self) {
  StsSession *session = get_focused_session(self);

  if (session->lanes->path && sts_element_equal(session->lanes->path->subject, session->place.element))
    hide_path(get_focused_pane(self));
  else
    find_path(get_focused_pane(self));
  gtk_widget_grab_focus(GTK_WIDGET(get_timeline(self)));
}

static void on_explain(GSimpleAction *action, GVariant *parameter, gpointer self) {
  StsSession *session = get_session(self);
  StsElement element;

  g_variant_get(parameter, "(uuu)", &element.kind, &element.owner, &element.row);
  gtk_widget_grab_focus(self);
  sts_session_zoom_to(session, element);
  gtk_stack_set_visible_child_name(get_workspace(self)->sidebar_stack, "details");
  if (sts_why_card_applies(session->capture, element))
    find_path(self);
  else
    hide_path(self);
}

/* As the window opened, but for the filters and a chosen range. */
static void on_show_overview(GSimpleAction *action, GVariant *parameter, gpointer data) {
  StsWorkspace *self = data;
  StsSession *session = self->pane.session;

  hide_path(&self->pane);
  sts_session_pick(session, STS_NO_ELEMENT, session->place.time, session->place.lane);
  sts_session_set_view(session,
                       sts_filter_has_range(session->place.filter)
                           ? sts_view_fit(session->capture, session->place.view, session->place.filter->range)
                           : sts_session_get_first_view(session));
  g_settings_set_boolean(sts_settings_get(), "show-sidebar", TRUE);
  gtk_stack_set_visible_child_name(self->sidebar_stack, "overview");
  gtk_widget_grab_focus(GTK_WIDGET(self->overview));
}

static void on_copy(GSimpleAction *action, GVariant *parameter, gpointer data) {
  StsWorkspace *self = data;
  StsElement element = get_focused_session(self)->place.element;

  if (element.kind == STS_ELEMENT_NONE) {
    sts_overview_pane_copy(self->overview);
    return;
  }
  StsPane *pane = get_focused_pane(self);
  g_autofree char *finding =
      pane == &self->pane ? sts_overview_pane_describe_origin(self->overview, element) : NULL;
  sts_copy_element(pane == &self->pane ? &self->copying : &pane->query, pane, finding);
}

static void on_compare(GSimpleAction *action, GVariant *parameter, gpointer self) {
  GtkStack *tables = get_workspace(self)->tables_stack;

  g_settings_set_boolean(sts_settings_get(), "show-tables", TRUE);
  gtk_stack_set_visible_child_name(tables, "compare");
  sts_timeline_pair_choose(get_workspace(self)->pair);
}

static void on_show_samples(GSimpleAction *action, GVariant *parameter, gpointer self) {
  GtkStack *tables = get_workspace(self)->tables_stack;

  g_settings_set_boolean(sts_settings_get(), "show-tables", TRUE);
  gtk_stack_set_visible_child_name(tables, "tree");
  sts_call_tree_pane_show_samples(STS_CALL_TREE_PANE(gtk_stack_get_visible_child(tables)));
}

static void on_search(GSimpleAction *action, GVariant *parameter, gpointer self) {
  sts_search_pane_open(get_workspace(self)->search);
}

static void on_step_search(GSimpleAction *action, GVariant *direction, gpointer self) {
  sts_search_pane_step(get_workspace(self)->search, g_variant_get_int32(direction));
}

static void on_step_longest(GSimpleAction *action, GVariant *direction, gpointer self) {
  sts_search_pane_step_longest(get_workspace(self)->search, g_variant_get_int32(direction));
}

static void on_file_io(GSimpleAction *action, GVariant *parameter, gpointer self) {
  g_signal_emit_by_name(get_session(self), "list-facet", STS_FACET_FILE);
}

static void on_show_warnings(GSimpleAction *action, GVariant *parameter, gpointer self) {
  gtk_revealer_set_reveal_child(get_workspace(self)->banner,
                                !gtk_revealer_get_reveal_child(get_workspace(self)->banner));
}

static void on_focus_timeline(GSimpleAction *action, GVariant *parameter, gpointer self) {
  gtk_widget_grab_focus(GTK_WIDGET(get_timeline(self)));
}

static void on_find_lanes(GSimpleAction *action, GVariant *parameter, gpointer self) {
  sts_timeline_focus_find(get_timeline(self));
}

/* A table's rows, if it has any yet, and otherwise the page's first control, or else its tab. */
static gboolean focus_page(GtkStack *stack) {
  GtkWidget *page = gtk_stack_get_visible_child(stack), *pane = gtk_widget_get_parent(GTK_WIDGET(stack));
  GtkWidget *rows =
      G_TYPE_CHECK_INSTANCE_TYPE(page, STS_TYPE_TABLE_PANE) ? GTK_WIDGET(STS_TABLE_PANE(page)->view) : NULL;

  if (!gtk_widget_get_visible(pane))
    return FALSE;
  gtk_root_set_focus(gtk_widget_get_root(pane), NULL);
  return (rows && gtk_widget_get_mapped(rows) && gtk_widget_child_focus(rows, GTK_DIR_TAB_FORWARD)) ||
         gtk_widget_child_focus(page, GTK_DIR_TAB_FORWARD) ||
         gtk_widget_child_focus(pane, GTK_DIR_TAB_FORWARD);
}

typedef enum { TIMELINE, OTHER_TIMELINE, TABLES, SIDEBAR } Area;

static gboolean focus_area(StsWorkspace *self, Area area) {
  StsTimeline *other = sts_timeline_pair_get_other(self->pair);

  switch (area) {
  case TIMELINE:
    gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
    return TRUE;
  case OTHER_TIMELINE:
    return other && gtk_widget_grab_focus(GTK_WIDGET(other));
  case TABLES:
    return focus_page(self->tables_stack);
  case SIDEBAR:
    return focus_page(self->sidebar_stack);
  }
  g_assert_not_reached();
}

static void on_next_pane(GSimpleAction *action, GVariant *direction, gpointer data) {
  enum { N_AREAS = SIDEBAR + 1 };
  StsWorkspace *self = data;
  int area = gtk_widget_get_focus_child(self->tables)    ? TABLES
             : gtk_widget_get_focus_child(self->sidebar) ? SIDEBAR
             : get_timeline(self) != self->timeline      ? OTHER_TIMELINE
                                                         : TIMELINE;

  do
    area = (area + N_AREAS + g_variant_get_int32(direction)) % N_AREAS;
  while (!focus_area(self, area));
}

static void on_widen_tables(GSimpleAction *action, GVariant *is_wide, gpointer self) {
  sts_divider_lend(get_workspace(self)->rows, g_variant_get_boolean(is_wide) ? WIDE_TABLES_SHARE : 0);
}

static void on_show_table(GSimpleAction *action, GVariant *name, gpointer self) {
  g_settings_set_boolean(sts_settings_get(), "show-tables", TRUE);
  sts_tabs_show(get_workspace(self)->tables_stack, g_variant_get_string(name, NULL));
  focus_page(get_workspace(self)->tables_stack);
}

static void on_show_filters(GSimpleAction *action, GVariant *parameter, gpointer self) {
  g_settings_set_boolean(sts_settings_get(), "show-sidebar", TRUE);
  gtk_stack_set_visible_child_name(get_workspace(self)->sidebar_stack, "filters");
  focus_page(get_workspace(self)->sidebar_stack);
}

static void export_to(gpointer owner, GFile *file) {
  sts_timeline_export(get_workspace(owner)->timeline, file);
}

static void on_export(GSimpleAction *action, GVariant *ending, gpointer self) {
  g_autofree char *name = g_strconcat(_("timeline"), ".", g_variant_get_string(ending, NULL), NULL);

  sts_choose_file(self, GTK_FILE_CHOOSER_ACTION_SAVE, _("Export the View"), name, export_to);
}

static void enable(StsWorkspace *self, const char *action, gboolean enabled) {
  g_simple_action_set_enabled(
      G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), action)), enabled);
}

void sts_workspace_update_actions(StsWorkspace *self) {
  StsSession *session = get_focused_session(self);
  const StsPlace *place = &session->place;

  enable(self, "back", sts_session_can_travel(session, -1));
  enable(self, "forward", sts_session_can_travel(session, 1));
  enable(self, "zoom-to-selection",
         place->element.kind != STS_ELEMENT_NONE || sts_filter_has_range(place->filter));
  enable(self, "go-to-readier",
         sts_element_readied_stall(session->capture, place->element).kind != STS_ELEMENT_NONE);
  enable(self, "toggle-path", sts_why_card_applies(session->capture, place->element));
  enable(self, "warnings", gtk_widget_get_first_child(GTK_WIDGET(self->warnings)) != NULL);
}

void sts_workspace_init_actions(StsWorkspace *self) {
  static const GActionEntry entries[] = {
      {"zoom", on_zoom, "i"},
      {"pan", on_pan, "i"},
      {"zoom-to-selection", on_zoom_to_selection},
      {"show-all", on_show_all},
      {"clear", on_clear},
      {"stop", on_stop},
      {"back", on_back},
      {"forward", on_forward},
      {"go-to-readier", on_go_to_readier},
      {"toggle-path", on_toggle_path},
      {"explain", on_explain, "(uuu)"},
      {"show-overview", on_show_overview},
      {"copy", on_copy},
      {"compare", on_compare},
      {"show-samples", on_show_samples},
      {"search", on_search},
      {"step-search", on_step_search, "i"},
      {"step-longest", on_step_longest, "i"},
      {"file-io", on_file_io},
      {"warnings", on_show_warnings},
      {"focus-timeline", on_focus_timeline},
      {"find-lanes", on_find_lanes},
      {"next-pane", on_next_pane, "i"},
      {"show-table", on_show_table, "s"},
      {"widen-tables", on_widen_tables, "b"},
      {"show-filters", on_show_filters},
      {"export", on_export, "s"},
  };
  static const char *const settings[] = {"show-switches", "bold-switches", "shade-unscheduled",
                                         "show-sidebar", "show-tables"};

  self->actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries), self);
  for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
    g_autoptr(GAction) action = g_settings_create_action(sts_settings_get(), settings[i]);
    g_action_map_add_action(G_ACTION_MAP(self->actions), action);
  }
}
