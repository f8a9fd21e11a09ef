#include "sts-timeline.h"

#include <glib/gi18n.h>

#include "sts-bookmark-labels.h"
#include "sts-details.h"
#include "sts-labels.h"
#include "sts-lane-menu.h"
#include "sts-paint-bookmarks.h"
#include "sts-paint.h"
#include "sts-saving.h"
#include "sts-session-bookmarks.h"
#include "sts-settings.h"
#include "sts-timeline-input.h"
#include "sts-timeline-private.h"
#include "sts-widgets.h"

G_DEFINE_FINAL_TYPE(StsTimeline, sts_timeline, STS_TYPE_PANE)

GtkWidget *sts_timeline_get_area(StsTimeline *self) {
  return GTK_WIDGET(self->area);
}

static void on_paint(StsTimeline *self, StsCanvas *canvas) {
  StsScene scene = sts_timeline_get_scene(self);

  if (sts_session_check_file(self->pane.session) && scene.width == sts_canvas_area_get_width(self->area) &&
      scene.height == sts_canvas_area_get_height(self->area))
    sts_paint(&scene, canvas);
}

void sts_timeline_export(StsTimeline *self, GFile *file) {
  StsScene scene = sts_timeline_get_scene(self);

  scene.focused = STS_NO_LANE_ID;
  sts_save_picture(self->pane.session, &scene, sts_widgets_get_palette(),
                   sts_canvas_area_get_font(self->area), file);
}

static void update_scroll_bars(StsTimeline *self) {
  StsScene scene = sts_timeline_get_scene(self);
  StsRange all = sts_view_all(self->pane.session->capture);
  double length = (double)sts_range_length(scene.view), page = scene.height - STS_LANES_TOP;

  self->adjusting = TRUE;
  gtk_adjustment_configure(self->horizontal, (double)(scene.view.start - all.start), 0,
                           (double)sts_range_length(all), length / 10, length * 0.9, length);
  gtk_adjustment_configure(self->vertical, scene.scroll, 0, MAX(scene.lanes->height, page), 30, page * 0.9,
                           page);
  self->adjusting = FALSE;
  /* Hiding it would change the width in the middle of a layout. */
  gtk_widget_set_opacity(self->vertical_bar, scene.lanes->height > page);
}

static void on_horizontal_scroll(StsTimeline *self) {
  StsSession *session = self->pane.session;

  if (self->adjusting || !session)
    return;
  StsTime start = session->capture->range.start + (StsTime)gtk_adjustment_get_value(self->horizontal);
  sts_session_set_view(session, (StsRange){start, start + sts_range_length(session->place.view)});
}

/* The focused lane, and the element that is selected. */
static void report(StsTimeline *self) {
  const StsSession *session = self->pane.session;
  const StsPlace *place = &session->place;
  const StsLane *lane = sts_lanes_find(session->lanes, place->lane);
  g_autofree char *text = lane ? sts_lanes_label(session->lanes, lane->id) : NULL;
  g_autofree char *more = NULL;

  if (place->element.kind != STS_ELEMENT_NONE) {
    g_autoptr(StsDetails) details =
        sts_details_new(session->capture, session->lanes->main_process, place->element, place->time);
    more = sts_details_summarize(details, session->capture);
  } else if (lane && lane->id.kind == STS_LANE_GROUP) {
    more = g_strdup(session->lanes->folded & 1U << lane->group ? _("Folded") : _("Unfolded"));
  }
  g_autofree char *both = text && more ? g_strjoin("\n", text, more, NULL) : g_strdup(text ? text : more);
  const StsBookmark *bookmark = sts_session_find_bookmark(self->pane.session);
  g_autofree char *note = bookmark ? sts_bookmark_describe(bookmark, session->capture) : NULL;
  g_autofree char *all = note ? g_strjoin("\n", note, both, NULL) : NULL;
  sts_canvas_area_report(self->area, _("Timeline"), all ? all : both);
}

static void refresh(StsPane *pane, StsChange changes) {
  StsTimeline *self = STS_TIMELINE(pane);

  if (changes & (STS_CHANGE_VIEW | STS_CHANGE_LANES))
    update_scroll_bars(self);
  if (changes != STS_CHANGE_VIEW)
    report(self);
  if (changes & STS_CHANGE_REVEAL) {
    const StsLane *lane = sts_lanes_find(pane->session->lanes, pane->session->place.lane);
    /* As much of the path as fits, from its heading on. */
    if (lane && lane->group == STS_GROUP_PATH)
      sts_timeline_scroll_to_lane(self, (StsLaneId){STS_LANE_GROUP, STS_GROUP_PATH});
    sts_timeline_scroll_to_lane(self, pane->session->place.lane);
  }
  if (changes & STS_CHANGE_LANES) {
    sts_timeline_scroll_to_lane(self, self->moved_lane);
    self->moved_lane = STS_NO_LANE_ID;
  }
  gtk_widget_queue_draw(GTK_WIDGET(self->area));
}

static char *describe_header(const StsScene *scene, const StsLane *lane) {
  const StsCapture *capture = scene->lanes->capture;
  g_autofree char *label = sts_lanes_label(scene->lanes, lane->id);

  if (lane->id.kind == STS_LANE_GROUP)
    return g_strdup_printf(_("%s\nClick to fold or unfold"), label);
  StsElement pattern;
  const StsItems *items = sts_lane_get_items(capture, lane->id, &pattern);
  if (items && items->n_levels > (guint32)lane->n_rows)
    return g_strdup_printf(_("%s\nShowing %d of its %u levels; Range Details lists them all"), label,
                           lane->n_rows, items->n_levels);
  return g_steal_pointer(&label);
}

/* For a place in the plot where there is no element. */
static char *describe_gap(const StsScene *scene, const StsPick *pick) {
  const StsCapture *capture = scene->lanes->capture;
  StsLaneId id = pick->lane->id;
  gboolean is_unknown =
      id.kind == STS_LANE_THREAD && sts_capture_has_scheduling(capture) &&
      sts_range_meets(sts_capture_thread(capture, id.index)->lifetime, (StsRange){pick->time, pick->time});

  if (id.kind == STS_LANE_CORE) {
    const StsCpuSlices *slices = &sts_capture_core(capture, id.index)->slices;
    guint32 n_started = sts_times_search(slices->time, 0, slices->table.n_rows, pick->time + 1);
    if (n_started > 0 && slices->thread[n_started - 1] == STS_IDLE)
      return sts_label_thread(capture, STS_IDLE);
    is_unknown = TRUE;
  }
  return is_unknown
             ? g_strdup(_("Unknown time\nNo context switch was recorded before it, or events were lost"))
             : NULL;
}

static char *describe(const StsScene *scene, const StsPick *pick) {
  const StsCapture *capture = scene->lanes->capture;

  if (pick->area == STS_AREA_OVERVIEW)
    return g_strdup(
        _("The whole capture, with the target’s share in green\nDrag to move the view, or to choose one"));
  if (pick->area == STS_AREA_RULER) {
    const StsBookmark *bookmark = sts_scene_pick_bookmark(scene, sts_scene_time_to_x(scene, pick->time),
                                                          STS_OVERVIEW_HEIGHT + STS_RULER_HEIGHT / 2.0);
    return bookmark ? sts_bookmark_describe(bookmark, capture) : sts_label_time(capture, pick->time);
  }
  if (!pick->lane)
    return NULL;
  if (sts_lane_is_heading(pick->lane->id) ||
      (pick->area == STS_AREA_HEADER && pick->lane->id.kind != STS_LANE_THREAD))
    return describe_header(scene, pick->lane);
  if (pick->element.kind == STS_ELEMENT_NONE)
    return describe_gap(scene, pick);
  g_autoptr(StsDetails) details =
      sts_details_new(capture, scene->lanes->main_process, pick->element, pick->time);
  return sts_details_summarize(details, capture);
}

static gboolean on_query_tooltip(StsTimeline *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip) {
  StsScene scene = sts_timeline_get_scene(self);
  StsPick pick = sts_timeline_pick(self, x, y);
  g_autofree char *text = by_keyboard || self->drag.kind != STS_DRAG_NONE ? NULL : describe(&scene, &pick);

  if (!text)
    return FALSE;
  char *rest = text + strcspn(text, "\n");
  g_autofree char *title = g_strndup(text, rest - text);
  g_autofree char *markup = g_markup_printf_escaped(*rest ? "<b>%s</b>%s" : "%s%s", title, rest);
  gtk_tooltip_set_markup(tooltip, markup);
  /* So that it follows the pointer from element to element. */
  gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){x - 6, y - 6, 12, 12});
  return TRUE;
}

static void on_find_changed(StsTimeline *self) {
  sts_session_find_lanes(self->pane.session, gtk_editable_get_text(GTK_EDITABLE(self->find_entry)));
}

/* The keys carry on from the first lane that was found. */
static void on_find_entered(StsTimeline *self) {
  StsSession *session = self->pane.session;
  guint index = 0;

  while (index < session->lanes->lanes->len && sts_lane_is_heading(sts_lanes_get(session->lanes, index)->id))
    index++;
  if (index < session->lanes->lanes->len)
    sts_session_pick(session, STS_NO_ELEMENT, session->place.time, sts_lanes_get(session->lanes, index)->id);
  gtk_widget_grab_focus(GTK_WIDGET(self->area));
}

static void on_find_stopped(StsTimeline *self) {
  gtk_editable_set_text(GTK_EDITABLE(self->find_entry), "");
  gtk_widget_grab_focus(GTK_WIDGET(self->area));
}

void sts_timeline_focus_find(StsTimeline *self) {
  gtk_widget_grab_focus(self->find_entry);
}

static gboolean sts_timeline_grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(GTK_WIDGET(STS_TIMELINE(widget)->area));
}

/* They line up with the picture, which grows with the text. */
static void place_tools(StsTimeline *self) {
  double stretch = sts_get_text_scale(GTK_WIDGET(self));

  gtk_widget_set_margin_top(self->tools, (int)(STS_OVERVIEW_HEIGHT * stretch));
  gtk_widget_set_size_request(self->tools, (int)((STS_HEADER_WIDTH - 1) * stretch),
                              (int)((STS_RULER_HEIGHT - 1) * stretch));
  gtk_widget_set_margin_top(self->vertical_bar, (int)(STS_LANES_TOP * stretch));
  gtk_widget_set_margin_start(self->horizontal_bar, (int)(STS_HEADER_WIDTH * stretch));
}

static void sts_timeline_system_setting_changed(GtkWidget *widget, GtkSystemSetting setting) {
  GTK_WIDGET_CLASS(sts_timeline_parent_class)->system_setting_changed(widget, setting);
  place_tools(STS_TIMELINE(widget));
}

static void sts_timeline_finalize(GObject *object) {
  g_object_unref(STS_TIMELINE(object)->lane_actions);
  G_OBJECT_CLASS(sts_timeline_parent_class)->finalize(object);
}

static void sts_timeline_class_init(StsTimelineClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_timeline_finalize;
  GTK_WIDGET_CLASS(klass)->grab_focus = sts_timeline_grab_focus;
  GTK_WIDGET_CLASS(klass)->system_setting_changed = sts_timeline_system_setting_changed;
  STS_PANE_CLASS(klass)->watches = ~(STS_CHANGE_SELECTION | STS_CHANGE_FACET_TOTALS);
  STS_PANE_CLASS(klass)->refresh = refresh;

  g_type_ensure(STS_TYPE_CANVAS_AREA);
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), STS_UI("sts-timeline.ui"));
  STS_BIND(klass, StsTimeline, area);
  STS_BIND(klass, StsTimeline, find_entry);
  STS_BIND(klass, StsTimeline, lanes_button);
  STS_BIND(klass, StsTimeline, tools);
  STS_BIND(klass, StsTimeline, horizontal_bar);
  STS_BIND(klass, StsTimeline, vertical_bar);
  STS_BIND(klass, StsTimeline, horizontal);
  STS_BIND(klass, StsTimeline, vertical);
  STS_CALLBACK(klass, on_paint);
  STS_CALLBACK(klass, on_query_tooltip);
  STS_CALLBACK(klass, on_horizontal_scroll);
  STS_CALLBACK(klass, on_find_changed);
  STS_CALLBACK(klass, on_find_entered);
  STS_CALLBACK(klass, on_find_stopped);
  STS_CALLBACK(klass, update_scroll_bars);
}

static void sts_timeline_init(StsTimeline *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->pointer_x = self->pointer_y = -1;
  self->moved_lane = STS_NO_LANE_ID;
  place_tools(self);
  g_signal_connect_object(self->vertical, "value-changed", G_CALLBACK(gtk_widget_queue_draw), self->area,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(sts_settings_get(), "changed", G_CALLBACK(gtk_widget_queue_draw), self->area,
                          G_CONNECT_SWAPPED);
  sts_timeline_init_input(self);
  sts_timeline_init_lane_menu(self);
}
