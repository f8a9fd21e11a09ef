#include "sts-lane-menu.h"

#include <glib/gi18n.h>

#include "sts-flame-chart.h"
#include "sts-labels.h"
#include "sts-menus.h"
#include "sts-timeline-private.h"
#include "sts-waits.h"

/* Lanes under a thread are pinned and moved with it. */
static StsLaneId find_owner(const StsSession *session, StsLaneId id) {
  StsThreadId thread = sts_lane_get_thread(session->capture, id);

  return sts_is_thread(thread) ? (StsLaneId){STS_LANE_THREAD, thread} : id;
}

static StsLaneSettings get_settings(const StsSession *session, StsLaneId id) {
  g_autofree char *key = sts_lane_get_key(session->capture, id);

  return sts_layout_get(session->layout, key);
}

static void set_settings(StsSession *session, StsLaneId id, StsLaneSettings settings) {
  g_autofree char *key = sts_lane_get_key(session->capture, id);

  sts_layout_set(session->layout, key, settings);
  sts_session_apply_layout(session);
}

void sts_timeline_move_lane(StsTimeline *self, StsLaneId id, int steps) {
  StsSession *session = self->pane.session;

  id = find_owner(session, id);
  if (steps == 0 || !sts_lanes_move(session->lanes, session->layout, id, steps))
    return;
  sts_session_apply_layout(session);
  self->moved_lane = id;
}

static void on_move(GSimpleAction *action, GVariant *steps, gpointer data) {
  StsTimeline *self = data;

  sts_timeline_move_lane(self, self->menu_lane, g_variant_get_int32(steps));
}

static void on_pin(GSimpleAction *action, GVariant *parameter, gpointer data) {
  StsTimeline *self = data;
  StsLaneId id = find_owner(self->pane.session, self->menu_lane);
  StsLaneSettings settings = get_settings(self->pane.session, id);

  settings.pinned = !settings.pinned;
  set_settings(self->pane.session, id, settings);
}

/* On what the menu was opened on, unless that lies in a range which is all that is selected. */
static void on_bookmark(GSimpleAction *action, GVariant *parameter, gpointer data) {
  StsTimeline *self = data;
  StsSession *session = self->pane.session;
  StsRange range = sts_element_range(session->capture, self->menu_element);
  gboolean is_in_range = session->place.element.kind == STS_ELEMENT_NONE &&
                         sts_filter_has_range(session->place.filter) &&
                         sts_range_meets(session->place.filter->range, range);

  if (self->menu_element.kind != STS_ELEMENT_NONE && !is_in_range)
    sts_session_pick(session, self->menu_element, range.start, self->menu_lane);
  gtk_widget_activate_action(GTK_WIDGET(self), "bookmarks.add", NULL);
}

static void on_hide(GSimpleAction *action, GVariant *parameter, gpointer data) {
  StsTimeline *self = data;
  StsLaneSettings settings = get_settings(self->pane.session, self->menu_lane);

  settings.hidden = TRUE;
  set_settings(self->pane.session, self->menu_lane, settings);
}

static void on_flame_chart(GSimpleAction *action, GVariant *thread, gpointer data) {
  sts_timeline_toggle_fold(data, (StsLaneId){STS_LANE_THREAD, g_variant_get_uint32(thread)});
}

static void on_pin_resource(GSimpleAction *action, GVariant *resource, gpointer data) {
  sts_session_pin_resource(STS_PANE(data)->session, g_variant_get_uint32(resource), TRUE);
}

/* A lane keeps only where it differs from the timeline's toggles. */
static void on_toggle(GSimpleAction *action, GVariant *state, gpointer data) {
  StsTimeline *self = data;
  StsToggles toggle = 1 << MAX(sts_terms_find(sts_toggles, g_action_get_name(G_ACTION(action))), 0);
  StsToggles wanted = g_variant_get_boolean(state) ? toggle : 0,
             usual = sts_timeline_get_scene(self).toggles & toggle;
  StsLaneSettings settings = get_settings(self->pane.session, self->menu_lane);

  settings.on = (settings.on & ~toggle) | (wanted & ~usual);
  settings.off = (settings.off & ~toggle) | (usual & ~wanted);
  set_settings(self->pane.session, self->menu_lane, settings);
}

static void on_filter(GSimpleAction *action, GVariant *parameter, gpointer data) {
  guint32 facet, value;

  g_variant_get(parameter, "(uu)", &facet, &value);
  sts_session_choose_value(STS_PANE(data)->session, facet, value);
}

static void on_target(GSimpleAction *action, GVariant *process, gpointer data) {
  sts_session_set_target(STS_PANE(data)->session, g_variant_get_uint32(process));
}

static void on_sort(GSimpleAction *action, GVariant *category, gpointer data) {
  STS_PANE(data)->session->layout->sort_by = g_variant_get_int32(category);
  sts_session_apply_layout(STS_PANE(data)->session);
}

/* An empty key stands for all. */
static void on_unhide(GSimpleAction *action, GVariant *parameter, gpointer data) {
  StsSession *session = STS_PANE(data)->session;
  const char *wanted = g_variant_get_string(parameter, NULL);
  g_autoptr(GList) keys = g_hash_table_get_keys(session->layout->lanes);

  for (const GList *key = keys; key; key = key->next) {
    StsLaneSettings settings = sts_layout_get(session->layout, key->data);
    settings.hidden &= *wanted && !g_str_equal(wanted, key->data);
    sts_layout_set(session->layout, key->data, settings);
  }
  sts_session_apply_layout(session);
}

static void on_reset(GSimpleAction *action, GVariant *parameter, gpointer data) {
  StsSession *session = STS_PANE(data)->session;

  g_hash_table_remove_all(session->layout->lanes);
  session->layout->sort_by = -1;
  sts_session_apply_layout(session);
}

static GMenu *add_submenu(GMenu *menu, const char *label) {
  g_autoptr(GMenu) submenu = g_menu_new();

  g_menu_append_submenu(menu, label, G_MENU_MODEL(submenu));
  return submenu;
}

static void set_state(StsTimeline *self, const char *name, GVariant *state) {
  g_simple_action_set_state(
      G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->lane_actions), name)), state);
}

static void add_filter_items(const StsSession *session, StsLaneId id, GMenu *section) {
  StsThreadId thread = sts_lane_get_thread(session->capture, id);
  guint32 process =
      sts_is_thread(thread) ? sts_capture_thread(session->capture, thread)->process : STS_NO_PROCESS;

  if (id.kind == STS_LANE_PROCESS)
    process = id.index;
  else if (sts_lane_id_equal(id, (StsLaneId){STS_LANE_GROUP, STS_GROUP_TARGET}))
    process = session->lanes->main_process;
  if (id.kind == STS_LANE_RESOURCE)
    sts_menu_append_plain(section, _("Filter by This Resource"), "lane.filter",
                          g_variant_new("(uu)", STS_FACET_RESOURCE, id.index));
  if (id.kind == STS_LANE_CORE)
    sts_menu_append_plain(section, _("Filter by This Core"), "lane.filter",
                          g_variant_new("(uu)", STS_FACET_CORE, id.index));
  if (sts_is_thread(thread))
    sts_menu_append_plain(section, _("Filter by This Thread"), "lane.filter",
                          g_variant_new("(uu)", STS_FACET_THREAD, thread));
  if (process >= session->capture->processes->len)
    return;
  sts_menu_append_plain(section, _("Filter by This Process"), "lane.filter",
                        g_variant_new("(uu)", STS_FACET_PROCESS, process));
  if (process != session->lanes->target)
    sts_menu_append_plain(section, _("Make This Process the Target"), "lane.target",
                          g_variant_new_uint32(process));
}

static void add_unfolding_items(StsSession *session, StsLaneId id, StsElement element, GMenu *section) {
  const StsCapture *capture = session->capture;
  StsThreadId thread = sts_lane_get_thread(capture, id);
  StsResourceId resource =
      element.kind == STS_ELEMENT_STALL
          ? STS_SPARSE_GET(&sts_capture_thread(capture, element.owner)->runs, resource, element.row)
          : STS_NO_RESOURCE;

  if (resource != STS_NO_RESOURCE && !sts_session_is_resource_pinned(session, resource)) {
    g_autofree char *name = sts_lane_label(capture, (StsLaneId){STS_LANE_RESOURCE, resource});
    g_autofree char *label = g_strdup_printf(_("Pin “%s” as a Lane"), name);
    sts_menu_append_plain(section, label, "lane.pin-resource", g_variant_new_uint32(resource));
  }
  if (sts_is_thread(thread) && sts_thread_has_stacks(capture, sts_capture_thread(capture, thread)))
    sts_menu_append_plain(section,
                          sts_lanes_find(session->lanes, (StsLaneId){STS_LANE_FLAMES, thread})
                              ? _("Hide Flame Chart")
                              : _("Show Flame Chart"),
                          "lane.flame-chart", g_variant_new_uint32(thread));
}

void sts_timeline_show_lane_menu(StsTimeline *self, StsLaneId id, StsElement element, double x, double y) {
  StsSession *session = self->pane.session;
  StsScene scene = sts_timeline_get_scene(self);
  GMenu *section = sts_menu_get_emptied("lane-filters");

  self->menu_lane = id;
  self->menu_element = element;
  add_filter_items(session, id, section);
  if (sts_lane_is_heading(id) && g_menu_model_get_n_items(G_MENU_MODEL(section)) == 0)
    return;
  add_unfolding_items(session, id, element, sts_menu_get_emptied("lane-unfolding"));
  section = sts_menu_get_emptied("lane-placing");
  if (!sts_lane_is_heading(id)) {
    g_menu_append(section,
                  get_settings(session, find_owner(session, id)).pinned ? _("Unpin") : _("Pin to Top"),
                  "lane.pin");
    if (!sts_lane_has_cells(id))
      g_menu_append(section, _("Hide"), "lane.hide");
    g_menu_append(section, _("Move Up"), "lane.move(-1)");
    g_menu_append(section, _("Move Down"), "lane.move(1)");
  }
  section = sts_menu_get_emptied("lane-toggles");
  for (guint i = 0; i < STS_N_TOGGLES && (id.kind == STS_LANE_THREAD || id.kind == STS_LANE_CORE); i++) {
    g_autofree char *action = g_strconcat("lane.", sts_toggles[i].name, NULL);
    set_state(
        self, sts_toggles[i].name,
        g_variant_new_boolean(sts_scene_lane_toggles(&scene, sts_lanes_find(scene.lanes, id)) >> i & 1));
    if (id.kind == STS_LANE_THREAD || 1 << i != STS_TOGGLE_SHADE)
      g_menu_append(section, sts_term_label(&sts_toggles[i]), action);
  }
  sts_menu_pop_up(G_MENU_MODEL(sts_menu_get("lane")), GTK_WIDGET(self), x, y);
}

static void add_hidden_lanes(const StsLayout *layout, GMenu *menu) {
  enum { MAX_LISTED = 20 };
  g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(layout->lanes), (GCompareFunc)strcmp);
  GMenu *submenu = NULL;

  for (const GList *key = keys; key; key = key->next) {
    if (!sts_layout_get(layout, key->data).hidden)
      continue;
    if (!submenu) {
      submenu = add_submenu(menu, _("Show Hidden Lanes"));
      g_menu_append(submenu, _("All"), "lane.unhide('')");
    }
    g_autofree char *valid = g_utf8_make_valid(key->data, -1);
    g_autofree char *label = sts_label_text(valid);
    if (g_menu_model_get_n_items(G_MENU_MODEL(submenu)) <= MAX_LISTED)
      sts_menu_append_plain(submenu, label, "lane.unhide", g_variant_new_string(valid));
  }
}

static void build_corner_menu(GtkMenuButton *button, gpointer data) {
  StsTimeline *self = data;
  const StsLayout *layout = self->pane.session->layout;
  g_autoptr(GMenu) menu = g_menu_new();
  GMenu *orders = add_submenu(menu, _("Sort Threads by Share Of"));

  set_state(self, "sort", g_variant_new_int32(layout->sort_by));
  sts_menu_append_plain(orders, _("Nothing"), "lane.sort", g_variant_new_int32(-1));
  for (int i = 0; i <= STS_N_CATEGORIES; i++) {
    int category = (i + STS_CATEGORY_EXECUTION) % (STS_N_CATEGORIES + 1);
    sts_menu_append_plain(orders, sts_term_label(&sts_categories[category]), "lane.sort",
                          g_variant_new_int32(category));
  }
  add_hidden_lanes(layout, menu);
  g_menu_append(menu, _("Reset Lanes"), "lane.reset");
  gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

void sts_timeline_init_lane_menu(StsTimeline *self) {
  static const GActionEntry entries[] = {
      {"move", on_move, "i"},
      {"pin", on_pin},
      {"hide", on_hide},
      {"bookmark", on_bookmark},
      {"filter", on_filter, "(uu)"},
      {"target", on_target, "u"},
      {"sort", on_sort, "i", "-1"},
      {"unhide", on_unhide, "s"},
      {"reset", on_reset},
      {"flame-chart", on_flame_chart, "u"},
      {"pin-resource", on_pin_resource, "u"},
  };

  self->lane_actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->lane_actions), entries, G_N_ELEMENTS(entries), self);
  for (guint i = 0; i < STS_N_TOGGLES; i++)
    g_action_map_add_action_entries(G_ACTION_MAP(self->lane_actions),
                                    &(GActionEntry){sts_toggles[i].name, NULL, NULL, "false", on_toggle}, 1,
                                    self);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "lane", G_ACTION_GROUP(self->lane_actions));
  gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(self->lanes_button), build_corner_menu, self, NULL);
}
