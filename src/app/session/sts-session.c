#include "sts-session.h"

#include "sts-saving.h"

enum { MAX_HISTORY = 200, SETTLE_MS = 120 };

G_DEFINE_FINAL_TYPE(StsSession, sts_session, G_TYPE_OBJECT)

/* Lanes. */

static void rearrange_lanes(StsSession *self, StsChange changes) {
  self->lane_options.revealed = STS_NO_LANE_ID;
  sts_session_query_lanes(self, changes);
}

void sts_session_set_target(StsSession *self, guint32 process) {
  self->lane_options.target = process;
  self->lane_options.folded &= ~(1U << STS_GROUP_TARGET);
  sts_session_query_overview(self);
  sts_session_query_series(self);
  sts_session_query_selection(self, 0);
  rearrange_lanes(self, STS_CHANGE_ELEMENT | STS_CHANGE_REVEAL);
}

void sts_session_cover_all_threads(StsSession *self, gboolean covers_all) {
  self->covers_all_threads = covers_all;
  sts_session_query_selection(self, 0);
  sts_session_announce(self, STS_CHANGE_FILTER);
}

void sts_session_toggle_fold(StsSession *self, StsLaneGroup group) {
  self->lane_options.folded ^= 1U << group;
  rearrange_lanes(self, 0);
}

void sts_session_find_lanes(StsSession *self, const char *text) {
  g_free((char *)self->lane_options.find);
  self->lane_options.find = g_strdup(text);
  rearrange_lanes(self, 0);
}

/* A query may hold the old array. The thread stays in sight, also if it was only revealed. */
void sts_session_show_flame_chart(StsSession *self, StsThreadId thread, gboolean is_shown) {
  g_autoptr(GArray) old = self->lane_options.flame_charts;

  self->lane_options.flame_charts = g_array_new(FALSE, FALSE, sizeof(StsThreadId));
  for (guint i = 0; old && i < old->len; i++)
    if (g_array_index(old, StsThreadId, i) != thread)
      g_array_append_val(self->lane_options.flame_charts, g_array_index(old, StsThreadId, i));
  if (is_shown)
    g_array_append_val(self->lane_options.flame_charts, thread);
  sts_session_query_lanes(self, 0);
}

void sts_session_show_path(StsSession *self, StsCriticalPath *path) {
  sts_clear_later(&self->lane_options.path, sts_critical_path_unref);
  self->lane_options.path = path ? sts_critical_path_ref(path) : NULL;
  self->lane_options.folded &= ~(1U << STS_GROUP_PATH);
  rearrange_lanes(self, STS_CHANGE_REVEAL);
}

void sts_session_copy_hues(StsSession *self, StsLanes *model) {
  sts_clear_later(&self->hue_model, sts_lanes_unref);
  self->hue_model = g_atomic_rc_box_acquire(model);
  sts_session_query_lanes(self, 0);
}

void sts_session_apply_layout(StsSession *self) {
  rearrange_lanes(self, 0);
  sts_save_layout(self);
}

gboolean sts_session_is_resource_pinned(StsSession *self, StsResourceId resource) {
  g_autofree char *key = sts_resource_get_lane_key(self->capture, resource);

  return sts_layout_get(self->layout, key).pinned;
}

void sts_session_pin_resource(StsSession *self, StsResourceId resource, gboolean is_pinned) {
  g_autofree char *key = sts_resource_get_lane_key(self->capture, resource);

  sts_layout_set(self->layout, key, (StsLaneSettings){.pinned = is_pinned});
  sts_session_apply_layout(self);
}

/* Places. */

static void clear_place(gpointer data) {
  g_clear_pointer(&((StsPlace *)data)->filter, sts_filter_free);
}

static StsPlace copy_place(const StsSession *self) {
  StsPlace place = self->place;

  place.filter = sts_filter_copy(place.filter);
  return place;
}

/* Takes @place. The one that it replaces goes into @history, if its element or filter differs. */
static void move_to(StsSession *self, StsPlace place, GArray *history, StsChange changes) {
  StsPlace old = self->place;
  gboolean moved =
      !sts_element_equal(old.element, place.element) || !sts_filter_equal(old.filter, place.filter);

  self->place = place;
  changes |= STS_CHANGE_ELEMENT | (sts_filter_equal(old.filter, place.filter) ? 0 : STS_CHANGE_FILTER) |
             (sts_range_equal(old.view, place.view) ? 0 : STS_CHANGE_VIEW);
  if (sts_element_equal(old.element, place.element) && old.time == place.time)
    changes = (changes & ~STS_CHANGE_ELEMENT) | STS_CHANGE_PICTURE;
  if (changes & STS_CHANGE_REVEAL && !sts_lane_is_heading(place.lane) &&
      (!sts_lanes_find(self->lanes, place.lane) || sts_query_is_pending(&self->lanes_query))) {
    self->lane_options.revealed = place.lane;
    changes |= STS_CHANGE_LANES;
  }
  if (self->layout->sort_by >= 0 && !place.range_is_span &&
      !sts_range_equal(old.filter->range, place.filter->range))
    changes |= STS_CHANGE_LANES;
  if (moved && history->len == MAX_HISTORY)
    g_array_remove_index(history, 0);
  if (moved)
    g_array_append_val(history, old);
  else
    clear_place(&old);

  if (changes & STS_CHANGE_LANES)
    sts_session_query_lanes(self, changes & STS_CHANGE_REVEAL);
  if (changes & STS_CHANGE_FILTER)
    sts_session_query_dimming(self);
  sts_session_query_selection(self, 0);
  sts_session_announce(self, changes & ~STS_CHANGE_LANES);
}

static void visit(StsSession *self, StsPlace place, StsChange changes) {
  if (!sts_element_equal(self->place.element, place.element) ||
      !sts_filter_equal(self->place.filter, place.filter))
    g_array_set_size(self->forward, 0);
  move_to(self, place, self->back, changes);
}

gboolean sts_session_can_travel(StsSession *self, int direction) {
  return (direction < 0 ? self->back : self->forward)->len > 0;
}

void sts_session_travel(StsSession *self, int direction) {
  GArray *from = direction < 0 ? self->back : self->forward;

  if (from->len == 0)
    return;
  StsPlace *last = &g_array_index(from, StsPlace, from->len - 1), place = *last;
  last->filter = NULL;
  g_array_set_size(from, from->len - 1);
  move_to(self, place, direction < 0 ? self->forward : self->back, STS_CHANGE_REVEAL);
}

void sts_session_set_view(StsSession *self, StsRange view) {
  sts_session_follow_view(self, sts_view_clamp(self->capture, view));
}

void sts_session_follow_view(StsSession *self, StsRange view) {
  if (sts_range_equal(view, self->place.view))
    return;
  self->place.view = view;
  sts_session_query_selection(self, SETTLE_MS);
  sts_session_announce(self, STS_CHANGE_VIEW);
}

/* Puts the element into @place, with what that means for the range. */
static void select_element(StsSession *self, StsPlace *place, StsElement element) {
  StsRange range = sts_element_range(self->capture, element);
  StsRange touching = {range.start - 1, range.end + 1};

  place->element = element;
  if (sts_element_is_span(element) && sts_range_length(range) > 0 &&
      (place->range_is_span || !sts_filter_has_range(place->filter))) {
    place->filter->range = range;
    place->range_is_span = TRUE;
  } else if (place->range_is_span &&
             (element.kind == STS_ELEMENT_NONE || !sts_range_meets(place->filter->range, touching))) {
    place->filter->range = STS_ALL_TIME;
    place->range_is_span = FALSE;
  }
}

void sts_session_pick(StsSession *self, StsElement element, StsTime time, StsLaneId lane) {
  StsPlace place = copy_place(self);

  select_element(self, &place, element);
  place.time = time;
  place.lane = lane;
  visit(self, place, 0);
}

/* A switch also shows on its two threads, where its arrow is. So folded cores stay folded. */
static StsLaneId choose_lane(const StsSession *self, StsElement element) {
  StsLaneId own = sts_lane_for_element(self->capture, element);

  if (element.kind != STS_ELEMENT_SWITCH || sts_lanes_find(self->lanes, own))
    return own;
  const StsCpuSlices *slices = &sts_capture_core(self->capture, element.owner)->slices;
  StsLaneId to = {STS_LANE_THREAD, sts_cpu_slices_to(slices, element.row)};
  StsLaneId from = {STS_LANE_THREAD, sts_cpu_slices_from(slices, element.row)};
  return sts_lanes_find(self->lanes, to) ? to : sts_lanes_find(self->lanes, from) ? from : own;
}

static void reveal_element(StsSession *self, StsPlace place) {
  StsRange range = sts_element_range(self->capture, place.element);

  place.time = range.start + sts_range_length(range) / 2;
  place.lane = choose_lane(self, place.element);
  if (place.element.kind != STS_ELEMENT_THREAD)
    place.view = sts_view_reveal(self->capture, place.view, range);
  else if (!sts_range_meets(place.view, range))
    place.view = sts_view_fit(self->capture, place.view, range);
  visit(self, place, STS_CHANGE_REVEAL);
}

void sts_session_go_to(StsSession *self, StsElement element) {
  StsPlace place = copy_place(self);

  select_element(self, &place, element);
  reveal_element(self, place);
}

void sts_session_zoom_to(StsSession *self, StsElement element) {
  StsPlace place = copy_place(self);

  select_element(self, &place, element);
  place.view = sts_view_fit(self->capture, place.view, sts_element_range(self->capture, element));
  reveal_element(self, place);
}

void sts_session_reveal_lane(StsSession *self, StsLaneId lane) {
  StsPlace place = copy_place(self);

  place.lane = lane;
  visit(self, place, STS_CHANGE_REVEAL);
}

/* If the range is only what is visible, moving the view first makes it the chosen one. */
static void show_row_in(StsSession *self, StsElement element, StsRange view) {
  StsPlace place = copy_place(self);

  if (!sts_filter_has_range(place.filter) && !sts_range_equal(view, place.view))
    place.filter->range = sts_session_get_visible_range(self);
  place.element = element;
  place.view = view;
  reveal_element(self, place);
}

void sts_session_show_row(StsSession *self, StsElement element) {
  StsRange view = self->place.view;

  if (element.kind != STS_ELEMENT_THREAD)
    view = sts_view_reveal(self->capture, view, sts_element_range(self->capture, element));
  show_row_in(self, element, view);
}

void sts_session_zoom_to_row(StsSession *self, StsElement element) {
  show_row_in(self, element,
              sts_view_fit(self->capture, self->place.view, sts_element_range(self->capture, element)));
}

void sts_session_point_out(StsSession *self, StsElement element) {
  StsPlace place = copy_place(self);
  StsRange range = sts_element_range(self->capture, element);

  place.element = element;
  place.time = range.start + sts_range_length(range) / 2;
  place.lane = sts_lane_for_element(self->capture, element);
  visit(self, place, STS_CHANGE_REVEAL);
}

void sts_session_choose_range(StsSession *self, StsRange range) {
  StsPlace place = copy_place(self);

  place.filter->range = range;
  place.range_is_span = FALSE;
  if (sts_filter_has_range(place.filter))
    place.element = STS_NO_ELEMENT;
  visit(self, place, 0);
}

void sts_session_toggle_value(StsSession *self, StsFacet facet, guint32 value) {
  StsPlace place = copy_place(self);

  sts_filter_toggle(place.filter, facet, value);
  visit(self, place, 0);
}

void sts_session_choose_value(StsSession *self, StsFacet facet, guint32 value) {
  StsPlace place = copy_place(self);

  sts_filter_clear(place.filter, STS_FACET_BIT(facet));
  sts_filter_add(place.filter, facet, value);
  visit(self, place, 0);
}

void sts_session_clear_facets(StsSession *self, StsFacetMask facets) {
  StsPlace place = copy_place(self);

  sts_filter_clear(place.filter, facets);
  visit(self, place, 0);
}

void sts_session_choose_facets(StsSession *self, const StsFilter *filter) {
  StsPlace place = self->place;

  place.filter = sts_filter_copy(filter);
  place.filter->range = self->place.filter->range;
  visit(self, place, 0);
}

void sts_session_clear(StsSession *self) {
  StsPlace place = copy_place(self);

  if (place.element.kind == STS_ELEMENT_NONE && !sts_filter_has_range(place.filter))
    sts_filter_clear(place.filter, STS_ALL_FACETS);
  place.filter->range = STS_ALL_TIME;
  place.range_is_span = FALSE;
  place.element = STS_NO_ELEMENT;
  place.lane = STS_NO_LANE_ID;
  visit(self, place, 0);
}

/* The object. */

static void on_filtering_stopped(StsSession *self) {
  sts_session_clear_facets(self, STS_ALL_FACETS);
}

static void sts_session_finalize(GObject *object) {
  StsSession *self = STS_SESSION(object);

  sts_session_cancel_queries(self);
  clear_place(&self->place);
  g_array_unref(self->back);
  g_array_unref(self->forward);
  g_clear_pointer(&self->queried, sts_filter_free);
  g_free(self->overview);
  g_free(self->name);
  sts_clear_later(&self->hue_model, sts_lanes_unref);
  g_clear_pointer(&self->bookmarks, g_array_unref);
  g_free((char *)self->lane_options.find);
  g_clear_pointer(&self->lane_options.flame_charts, g_array_unref);
  sts_layout_free(self->layout);
  sts_clear_later(&self->selection, sts_selection_unref);
  for (StsTotalsSpeed speed = 0; speed < STS_N_TOTALS_SPEEDS; speed++)
    sts_clear_later(&self->totals[speed], sts_facet_totals_unref);
  sts_clear_later(&self->dimming, sts_selection_unref);
  sts_clear_later(&self->lane_options.path, sts_critical_path_unref);
  sts_clear_later(&self->lanes, sts_lanes_unref);
  sts_clear_later(&self->series, sts_series_unref);
  sts_clear_later(&self->capture, g_object_unref);
  G_OBJECT_CLASS(sts_session_parent_class)->finalize(object);
}

static void sts_session_class_init(StsSessionClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_session_finalize;
  g_signal_new("changed", STS_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT);
  g_signal_new("notice", STS_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
               G_TYPE_STRING, G_TYPE_BOOLEAN);
  g_signal_new("instances", STS_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 3,
               G_TYPE_POINTER, G_TYPE_UINT, G_TYPE_STRING);
  g_signal_new("lost", STS_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new_class_handler("filtering-stopped", STS_TYPE_SESSION, G_SIGNAL_RUN_LAST,
                             G_CALLBACK(on_filtering_stopped), NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("list-facet", STS_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT);
}

static void sts_session_init(StsSession *self) {
  self->back = g_array_new(FALSE, FALSE, sizeof(StsPlace));
  self->forward = g_array_new(FALSE, FALSE, sizeof(StsPlace));
  g_array_set_clear_func(self->back, clear_place);
  g_array_set_clear_func(self->forward, clear_place);
}

StsSession *sts_session_new(StsCapture *capture, StsLayout *layout) {
  g_return_val_if_fail(!capture->is_unchecked, NULL);

  StsSession *self = g_object_new(STS_TYPE_SESSION, NULL);

  self->capture = g_object_ref(capture);
  self->place = (StsPlace){sts_filter_new(), .lane = STS_NO_LANE_ID, .view = sts_view_all(capture)};
  self->layout = layout;
  self->lane_options = (StsLaneOptions){capture->target, STS_DEFAULT_FOLDED, .revealed = STS_NO_LANE_ID};
  sts_session_query_lanes(self, 0);
  sts_session_query_overview(self);
  sts_session_query_selection(self, 0);
  sts_session_query_series(self);
  sts_session_query_detaching(self);
  return self;
}
