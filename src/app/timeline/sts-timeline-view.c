#include "sts-timeline-view.h"

#include "sts-flame-chart.h"
#include "sts-settings.h"
#include "sts-timeline-private.h"

StsScene sts_timeline_get_scene(StsTimeline *self) {
  const StsSession *session = self->pane.session;

  return (StsScene){
      .lanes = session->lanes,
      .overview = session->overview,
      .width = MAX(sts_canvas_area_get_width(self->area), STS_HEADER_WIDTH + 1),
      .height = MAX(sts_canvas_area_get_height(self->area), STS_LANES_TOP + 1),
      .view = session->place.view,
      .scroll = (int)gtk_adjustment_get_value(self->vertical),
      .toggles = sts_settings_get_toggles(),
      .range = self->drag.kind == STS_DRAG_RANGE && self->drag.moved ? self->drag.range
                                                                     : session->place.filter->range,
      .dimming = session->dimming,
      .selected = session->place.element,
      .focused = session->place.lane,
      .bookmarks = session->bookmarks,
      .blamed = session->blamed,
      .focused_time = session->place.time,
      .focused_row = self->focused_row,
      .hides_dock = self->is_compact,
      .series = session->series,
  };
}

StsPick sts_timeline_pick(StsTimeline *self, double x, double y) {
  StsScene scene = sts_timeline_get_scene(self);

  sts_canvas_area_locate(self->area, &x, &y);
  return sts_scene_pick(&scene, x, y);
}

void sts_timeline_scroll_to_lane(StsTimeline *self, StsLaneId id) {
  StsScene scene = sts_timeline_get_scene(self);
  const StsLane *lane = sts_lanes_find(scene.lanes, id);

  if (!lane)
    return;
  /* Of a lane taller than the view, the selected element is what matters. */
  StsLane part = *lane;
  if (lane->n_rows > 1 && lane->height > scene.height - STS_LANES_TOP - STS_DOCK_HEIGHT) {
    part.top += sts_lane_row_top(lane, sts_scene_find_selected_row(&scene, lane));
    part.height = lane->row_height;
  }
  gtk_adjustment_set_value(self->vertical, sts_scene_scroll_to(&scene, &part));
}

gboolean sts_timeline_toggle_fold(StsTimeline *self, StsLaneId id) {
  StsSession *session = self->pane.session;

  if (id.kind == STS_LANE_GROUP && id.index < STS_N_GROUPS) {
    self->opened_lane = sts_lanes_is_folded(session->lanes, id.index) ? id : STS_NO_LANE_ID;
    sts_session_toggle_fold(session, id.index);
    return TRUE;
  }
  if ((id.kind != STS_LANE_THREAD && id.kind != STS_LANE_FLAMES) ||
      !sts_thread_has_stacks(session->capture, sts_capture_thread(session->capture, id.index)))
    return FALSE;
  self->opened_lane = (StsLaneId){STS_LANE_FLAMES, id.index};
  if (sts_lane_id_equal(session->place.lane, self->opened_lane))
    sts_session_pick(session, session->place.element, session->place.time,
                     (StsLaneId){STS_LANE_THREAD, id.index});
  sts_session_show_flame_chart(session, id.index, !sts_lanes_find(session->lanes, self->opened_lane));
  return TRUE;
}

void sts_timeline_go_to_group(StsTimeline *self, StsLaneGroup group) {
  StsSession *session = self->pane.session;
  StsLaneId heading = {STS_LANE_GROUP, group};

  sts_session_pick(session, session->place.element, session->place.time, heading);
  self->opened_lane = heading;
  if (sts_lanes_is_folded(session->lanes, group))
    sts_session_toggle_fold(session, group);
  else
    sts_timeline_show_opened(self);
}

void sts_timeline_show_opened(StsTimeline *self) {
  StsScene scene = sts_timeline_get_scene(self);
  const StsLane *last = sts_lanes_find(scene.lanes, self->opened_lane), *first = last;

  if (last || !scene.lanes->lacks_digests)
    self->opened_lane = STS_NO_LANE_ID;
  if (!last)
    return;
  if (first->id.kind == STS_LANE_FLAMES)
    first--;
  else
    while (last < sts_lanes_get(scene.lanes, scene.lanes->lanes->len - 1) && last[1].group == first->group)
      last++;
  StsLane all = {.top = first->top, .height = last->top + last->height - first->top};
  gtk_adjustment_set_value(self->vertical, sts_scene_scroll_to(&scene, &all));
}

void sts_timeline_zoom(StsTimeline *self, double factor) {
  StsSession *session = self->pane.session;
  StsScene scene = sts_timeline_get_scene(self);
  double x = self->pointer_x;

  if (x < STS_HEADER_WIDTH && scene.selected.kind != STS_ELEMENT_NONE)
    x = sts_scene_time_to_x(&scene, session->place.time);
  double anchor = (x - STS_HEADER_WIDTH) / sts_scene_plot_width(&scene);
  sts_session_set_view(session, sts_view_zoom(session->capture, scene.view, factor,
                                              anchor >= 0 && anchor <= 1 ? anchor : 0.5));
}

void sts_timeline_zoom_to_selection(StsTimeline *self) {
  StsSession *session = self->pane.session;
  const StsPlace *place = &session->place;
  StsRange range = place->filter->range;
  StsScene scene = sts_timeline_get_scene(self);
  StsLaneCell cell = sts_scene_find_selected_cell(&scene);

  if (cell.element.kind != STS_ELEMENT_NONE)
    range = cell.range;
  else if (place->element.kind != STS_ELEMENT_NONE)
    range = sts_element_range(session->capture, place->element);
  else if (!sts_filter_has_range(place->filter))
    return;
  sts_session_set_view(session, sts_view_fit(session->capture, place->view, range));
  sts_timeline_scroll_to_lane(self, place->lane);
}
