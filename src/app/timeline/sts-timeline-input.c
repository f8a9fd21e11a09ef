#include "sts-timeline-input.h"

#include <math.h>

#include "sts-lane-menu.h"
#include "sts-paint-bookmarks.h"
#include "sts-session-bookmarks.h"
#include "sts-timeline-private.h"

enum { DRAG_THRESHOLD = 4, WHEEL_STEP = 60 };

#define ZOOM_PER_WHEEL_STEP 1.3

static void on_motion(StsTimeline *self, double x, double y) {
  sts_canvas_area_locate(self->area, &x, &y);
  self->pointer_x = x;
  self->pointer_y = y;
}

static void on_leave(StsTimeline *self) {
  on_motion(self, -1, -1);
}

static void pan_by_pixels(StsTimeline *self, StsRange from, double pixels) {
  StsScene scene = sts_timeline_get_scene(self);

  sts_session_set_view(self->pane.session,
                       sts_view_pan(scene.lanes->capture, from, pixels / sts_scene_plot_width(&scene)));
}

static gboolean on_scroll(StsTimeline *self, double dx, double dy, GtkEventControllerScroll *controller) {
  GdkModifierType modifiers = gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(controller));
  double pixels = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL ? WHEEL_STEP : 2;

  if (modifiers & GDK_CONTROL_MASK) {
    sts_timeline_zoom(self, pow(ZOOM_PER_WHEEL_STEP, -dy * pixels / WHEEL_STEP));
  } else if (modifiers & GDK_SHIFT_MASK) {
    pan_by_pixels(self, self->pane.session->place.view, (dx + dy) * pixels);
  } else {
    pan_by_pixels(self, self->pane.session->place.view, dx * pixels);
    gtk_adjustment_set_value(self->vertical, gtk_adjustment_get_value(self->vertical) + dy * pixels);
  }
  return GDK_EVENT_STOP;
}

static void on_pinch_begin(StsTimeline *self, GdkEventSequence *sequence, GtkGesture *gesture) {
  self->pinch_scale = 1;
  self->drag.kind = STS_DRAG_NONE;
  gtk_gesture_get_bounding_box_center(gesture, &self->pointer_x, &self->pointer_y);
  sts_canvas_area_locate(self->area, &self->pointer_x, &self->pointer_y);
}

static void on_pinch(StsTimeline *self, double scale) {
  sts_timeline_zoom(self, scale / self->pinch_scale);
  self->pinch_scale = scale;
}

static void centre_view(StsTimeline *self, StsTime time) {
  StsTime length = sts_range_length(self->pane.session->place.view);

  sts_session_set_view(self->pane.session, (StsRange){time - length / 2, time - length / 2 + length});
}

static void on_pressed(StsTimeline *self, int n_presses, double x, double y, GtkGestureSingle *gesture) {
  enum { BUTTON_BACK = 8, BUTTON_FORWARD = 9 };
  StsPick pick = sts_timeline_pick(self, x, y);
  guint button = gtk_gesture_single_get_current_button(gesture);

  gtk_widget_grab_focus(GTK_WIDGET(self->area));
  if (button == GDK_BUTTON_SECONDARY && pick.lane)
    sts_timeline_show_lane_menu(self, pick.lane->id, pick.element, x, y);
  else if (button == BUTTON_BACK || button == BUTTON_FORWARD)
    sts_session_travel(self->pane.session, button == BUTTON_BACK ? -1 : 1);
}

static void on_released(StsTimeline *self, int n_presses, double x, double y, GtkGestureSingle *gesture) {
  StsSession *session = self->pane.session;
  StsScene scene = sts_timeline_get_scene(self);
  StsPick pick = sts_timeline_pick(self, x, y);

  sts_canvas_area_locate(self->area, &x, &y);
  if (gtk_gesture_single_get_current_button(gesture) != GDK_BUTTON_PRIMARY || self->drag.moved)
    return;
  const StsBookmark *bookmark = sts_scene_pick_bookmark(&scene, x, y);
  if (bookmark) {
    sts_session_go_to_bookmark(session, bookmark);
  } else if (pick.area == STS_AREA_OVERVIEW) {
    centre_view(self, sts_scene_overview_x_to_time(&scene, x));
  } else if (pick.area == STS_AREA_DOCK) {
    if (pick.lane)
      sts_timeline_go_to_group(self, pick.lane->group);
  } else if (pick.lane && (pick.lane->id.kind == STS_LANE_GROUP || pick.area == STS_AREA_FOLD_MARK)) {
    sts_timeline_toggle_fold(self, pick.lane->id);
  } else {
    if (pick.area != STS_AREA_RULER) {
      self->focused_row = pick.cell.row;
      sts_session_pick(session, pick.element, pick.time, pick.lane ? pick.lane->id : STS_NO_LANE_ID);
    }
    if (n_presses == 2 && !(pick.area == STS_AREA_HEADER && pick.element.kind == STS_ELEMENT_NONE))
      sts_timeline_zoom_to_selection(self);
  }
}

static void on_drag_begin(StsTimeline *self, double x, double y, GtkGestureSingle *gesture) {
  StsScene scene = sts_timeline_get_scene(self);
  StsPick pick = sts_timeline_pick(self, x, y);
  guint button = gtk_gesture_single_get_current_button(gesture);

  self->drag.moved = FALSE;
  self->drag.view = scene.view;
  self->drag.scroll = scene.scroll;
  self->drag.lane = pick.lane ? pick.lane->id : STS_NO_LANE_ID;
  if (button != GDK_BUTTON_PRIMARY)
    self->drag.kind = button == GDK_BUTTON_MIDDLE ? STS_DRAG_PAN : STS_DRAG_NONE;
  else if (pick.area == STS_AREA_HEADER || pick.area == STS_AREA_FOLD_MARK || pick.area == STS_AREA_DOCK)
    self->drag.kind = sts_lane_is_heading(self->drag.lane) ? STS_DRAG_NONE : STS_DRAG_LANE;
  else
    self->drag.kind = pick.area == STS_AREA_OVERVIEW ? STS_DRAG_VIEWPORT
                      : pick.area == STS_AREA_NONE   ? STS_DRAG_NONE
                                                     : STS_DRAG_RANGE;
}

/* From inside the viewport a drag moves it; from outside, or with everything in view, it draws a new one. */
static void drag_viewport(StsTimeline *self, const StsScene *scene, double start_x, double x) {
  StsRange view = self->drag.view;
  StsTime from = sts_scene_overview_x_to_time(scene, start_x), to = sts_scene_overview_x_to_time(scene, x);
  gboolean is_inside = start_x >= sts_scene_overview_time_to_x(scene, view.start) - DRAG_THRESHOLD &&
                       start_x <= sts_scene_overview_time_to_x(scene, view.end) + DRAG_THRESHOLD;

  if (is_inside && !sts_range_equal(view, sts_view_all(scene->lanes->capture)))
    sts_session_set_view(self->pane.session, (StsRange){view.start + to - from, view.end + to - from});
  else
    sts_session_set_view(self->pane.session, (StsRange){MIN(from, to), MAX(from, to)});
}

static void on_drag_update(StsTimeline *self, double dx, double dy, GtkGestureDrag *gesture) {
  StsScene scene = sts_timeline_get_scene(self);
  double x, y;

  if (self->drag.kind == STS_DRAG_NONE || (!self->drag.moved && hypot(dx, dy) < DRAG_THRESHOLD))
    return;
  self->drag.moved = TRUE;
  gtk_gesture_drag_get_start_point(gesture, &x, &y);
  sts_canvas_area_locate(self->area, &x, &y);
  sts_canvas_area_locate(self->area, &dx, &dy);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self->area),
                                  self->drag.kind == STS_DRAG_RANGE ? "col-resize" : "grabbing");
  if (self->drag.kind == STS_DRAG_RANGE) {
    self->drag.range =
        (StsRange){sts_scene_x_to_time(&scene, x + MIN(dx, 0)), sts_scene_x_to_time(&scene, x + MAX(dx, 0))};
    gtk_widget_queue_draw(GTK_WIDGET(self->area));
  } else if (self->drag.kind == STS_DRAG_PAN) {
    pan_by_pixels(self, self->drag.view, -dx);
    gtk_adjustment_set_value(self->vertical, self->drag.scroll - dy);
  } else if (self->drag.kind == STS_DRAG_VIEWPORT) {
    drag_viewport(self, &scene, x, x + dx);
  }
}

/* Moves the dragged lane past each lane of its own standing up to the one that it was dropped on. */
static void drop_lane(StsTimeline *self, double y) {
  StsScene scene = sts_timeline_get_scene(self);
  const StsLane *from = sts_lanes_find(scene.lanes, self->drag.lane);
  const StsLane *to =
      sts_scene_pick(&scene, 0, CLAMP(y, STS_LANES_TOP, sts_scene_lanes_bottom(&scene) - 1)).lane;
  int steps = 0;

  if (!from)
    return;
  to = to ? to : sts_lanes_get(scene.lanes, scene.lanes->lanes->len - 1);
  for (const StsLane *lane = MIN(from, to) + 1; lane <= MAX(from, to); lane++)
    steps += !sts_lane_is_under_thread(scene.lanes->capture, lane->id);
  sts_timeline_move_lane(self, self->drag.lane, to < from ? -steps : steps);
}

static void on_drag_end(StsTimeline *self, double dx, double dy, GtkGestureDrag *gesture) {
  StsDragKind kind = self->drag.moved ? self->drag.kind : STS_DRAG_NONE;
  double x, y;

  self->drag.kind = STS_DRAG_NONE;
  gtk_widget_set_cursor(GTK_WIDGET(self->area), NULL);
  gtk_widget_queue_draw(GTK_WIDGET(self->area));
  if (kind == STS_DRAG_RANGE && sts_range_length(self->drag.range) > 0)
    sts_session_choose_range(self->pane.session, self->drag.range);
  else if (kind == STS_DRAG_LANE && gtk_gesture_drag_get_start_point(gesture, &x, &y))
    drop_lane(self, (y + dy) / sts_canvas_area_get_stretch(self->area));
}

/* Selects, and pans just enough for some of the element to be in view. */
static void step_to(StsTimeline *self, StsElement element, StsTime time, StsLaneId lane) {
  StsSession *session = self->pane.session;
  StsRange range = sts_element_range(session->capture, element);

  if (element.kind != STS_ELEMENT_NONE && !sts_range_meets(session->place.view, range))
    centre_view(self, CLAMP(time, range.start, range.end));
  sts_session_pick(session, element, time, lane);
  sts_timeline_scroll_to_lane(self, lane);
}

static StsTime get_cursor_time(const StsPlace *place) {
  gboolean is_in_view = place->time >= place->view.start && place->time <= place->view.end;

  return is_in_view ? place->time : place->view.start + sts_range_length(place->view) / 2;
}

static void step_to_cell(StsTimeline *self, const StsLane *lane, StsLaneCell cell) {
  if (!sts_range_meets(self->pane.session->place.view, cell.range))
    centre_view(self, cell.time);
  self->focused_row = cell.row;
  sts_session_pick(self->pane.session, cell.element, cell.time, lane->id);
  sts_timeline_scroll_to_lane(self, lane->id);
}

/* To what is nearest to @time in that row, if it meets @reach. Returns whether it does. */
static gboolean step_into_row(StsTimeline *self, const StsLane *lane, int row, StsTime time, StsRange reach) {
  const StsCapture *capture = self->pane.session->capture;

  if (sts_lane_has_cells(lane->id)) {
    StsLaneCell cell = sts_lane_find_cell(capture, lane, row, time);
    if (cell.element.kind == STS_ELEMENT_NONE || !sts_range_meets(reach, cell.range))
      return FALSE;
    step_to_cell(self, lane, cell);
    return TRUE;
  }
  StsElement element = sts_lane_find_nearest(capture, lane, row, time);
  if (element.kind == STS_ELEMENT_NONE || !sts_range_meets(reach, sts_element_range(capture, element)))
    return FALSE;
  step_to(self, element, time, lane->id);
  return TRUE;
}

/* Goes to the next row or lane. Rows with nothing in view are passed over, so the view never moves. */
static void step_vertically(StsTimeline *self, int direction) {
  const StsSession *session = self->pane.session;
  StsScene scene = sts_timeline_get_scene(self);
  const StsLane *lane = sts_lanes_find(scene.lanes, scene.focused);
  StsTime time = get_cursor_time(&session->place);
  gint64 index = lane ? lane - sts_lanes_get(scene.lanes, 0) + direction : 0;
  StsRange reach = scene.view;

  /* From a frame, the way down leads only to what it calls. */
  if (lane && lane->id.kind == STS_LANE_FLAMES)
    reach = sts_range_intersect(reach, sts_scene_find_selected_cell(&scene).range);
  for (int row = lane ? sts_scene_find_selected_row(&scene, lane) + direction : -1;
       row >= 0 && row < lane->n_rows; row += direction)
    if (step_into_row(self, lane, row, time, reach))
      return;
  if (index < 0 || index >= scene.lanes->lanes->len)
    return;
  lane = sts_lanes_get(scene.lanes, index);
  if (!step_into_row(self, lane, 0, time, scene.view))
    step_to(self, STS_NO_ELEMENT, time, lane->id);
}

static void step_to_heading(StsTimeline *self, int direction) {
  const StsSession *session = self->pane.session;
  const StsLane *lane = sts_lanes_find(session->lanes, session->place.lane);

  for (gint64 index = lane ? lane - sts_lanes_get(session->lanes, 0) + direction : 0;
       index >= 0 && index < session->lanes->lanes->len; index += direction) {
    if (sts_lanes_get(session->lanes, index)->id.kind == STS_LANE_GROUP) {
      step_to(self, STS_NO_ELEMENT, get_cursor_time(&session->place),
              sts_lanes_get(session->lanes, index)->id);
      return;
    }
  }
}

static void step_among_cells(StsTimeline *self, const StsLane *lane, int direction) {
  const StsSession *session = self->pane.session;
  StsScene scene = sts_timeline_get_scene(self);
  StsLaneCell cell = sts_scene_find_selected_cell(&scene);

  cell = cell.element.kind == STS_ELEMENT_NONE
             ? sts_lane_find_cell(session->capture, lane, 0, get_cursor_time(&session->place))
             : sts_lane_step_cell(session->capture, lane, cell, direction);
  if (cell.element.kind != STS_ELEMENT_NONE)
    step_to_cell(self, lane, cell);
}

static void step_horizontally(StsTimeline *self, int direction) {
  StsSession *session = self->pane.session;
  const StsLane *lane = sts_lanes_find(session->lanes, session->place.lane);
  StsElement element = session->place.element;

  if (!lane) {
    step_vertically(self, 1);
  } else if (lane->id.kind == STS_LANE_GROUP) {
    if ((direction > 0) == sts_lanes_is_folded(session->lanes, lane->group))
      sts_timeline_toggle_fold(self, lane->id);
  } else if (sts_lane_has_cells(lane->id)) {
    step_among_cells(self, lane, direction);
  } else {
    element = element.kind == STS_ELEMENT_NONE || element.kind == STS_ELEMENT_THREAD
                  ? sts_lane_find_nearest(session->capture, lane, 0, get_cursor_time(&session->place))
                  : sts_lane_step(session->capture, lane, element, direction);
    StsRange range = sts_element_range(session->capture, element);
    if (element.kind != STS_ELEMENT_NONE)
      step_to(self, element, direction > 0 ? range.start : MAX(range.end - 1, range.start), lane->id);
  }
}

static void show_menu_by_key(StsTimeline *self) {
  StsScene scene = sts_timeline_get_scene(self);
  const StsLane *lane = sts_lanes_find(scene.lanes, scene.focused);
  double stretch = sts_canvas_area_get_stretch(self->area);

  if (lane)
    sts_timeline_show_lane_menu(self, lane->id, scene.selected, stretch * STS_HEADER_WIDTH / 2,
                                stretch * (sts_scene_lane_top(&scene, lane) + STS_BAR_INSET * 3));
}

static gboolean on_key(StsTimeline *self, guint key, guint code, GdkModifierType modifiers) {
  StsSession *session = self->pane.session;
  int direction = key == GDK_KEY_Left || key == GDK_KEY_Up || key == GDK_KEY_Page_Up ? -1 : 1;

  modifiers &= gtk_accelerator_get_default_mod_mask();
  if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && modifiers == GDK_SHIFT_MASK))
    show_menu_by_key(self);
  else if ((key == GDK_KEY_Up || key == GDK_KEY_Down) && modifiers == GDK_ALT_MASK)
    sts_timeline_move_lane(self, session->place.lane, direction);
  else if ((key == GDK_KEY_Up || key == GDK_KEY_Down) && modifiers == GDK_CONTROL_MASK)
    step_to_heading(self, direction);
  else if ((key == GDK_KEY_Up || key == GDK_KEY_Down) && !modifiers)
    step_vertically(self, direction);
  else if ((key == GDK_KEY_Left || key == GDK_KEY_Right) && !modifiers)
    step_horizontally(self, direction);
  else if ((key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down) && !modifiers)
    gtk_adjustment_set_value(self->vertical,
                             gtk_adjustment_get_value(self->vertical) +
                                 direction * gtk_adjustment_get_page_increment(self->vertical));
  else if (key == GDK_KEY_Return || key == GDK_KEY_space)
    return sts_timeline_toggle_fold(self, session->place.lane);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

void sts_timeline_init_input(StsTimeline *self) {
  gpointer motion = gtk_event_controller_motion_new(), keys = gtk_event_controller_key_new();
  gpointer scroll = gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  gpointer click = gtk_gesture_click_new(), drag = gtk_gesture_drag_new(), pinch = gtk_gesture_zoom_new();
  const struct {
    gpointer controller;
    const char *signal;
    GCallback callback;
  } handlers[] = {
      {motion, "enter", G_CALLBACK(on_motion)},          {motion, "motion", G_CALLBACK(on_motion)},
      {motion, "leave", G_CALLBACK(on_leave)},           {keys, "key-pressed", G_CALLBACK(on_key)},
      {scroll, "scroll", G_CALLBACK(on_scroll)},         {click, "pressed", G_CALLBACK(on_pressed)},
      {click, "released", G_CALLBACK(on_released)},      {drag, "drag-begin", G_CALLBACK(on_drag_begin)},
      {drag, "drag-update", G_CALLBACK(on_drag_update)}, {drag, "drag-end", G_CALLBACK(on_drag_end)},
      {pinch, "begin", G_CALLBACK(on_pinch_begin)},      {pinch, "scale-changed", G_CALLBACK(on_pinch)},
  };

  gtk_gesture_single_set_button(click, 0);
  gtk_gesture_single_set_button(drag, 0);
  for (gsize i = 0; i < G_N_ELEMENTS(handlers); i++) {
    g_signal_connect_swapped(handlers[i].controller, handlers[i].signal, handlers[i].callback, self);
    if (!gtk_event_controller_get_widget(handlers[i].controller))
      gtk_widget_add_controller(GTK_WIDGET(self->area), handlers[i].controller);
  }
}
