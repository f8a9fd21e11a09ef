#include "sts-timeline.h"

#include <glib/gi18n.h>

#include "sts-bookmark-labels.h"
#include "sts-lane-menu.h"
#include "sts-paint.h"
#include "sts-saving.h"
#include "sts-session-bookmarks.h"
#include "sts-settings.h"
#include "sts-strip.h"
#include "sts-timeline-input.h"
#include "sts-timeline-private.h"
#include "sts-timeline-strip.h"
#include "sts-timeline-tips.h"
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
  scene.height += sts_paint_measure_margins(&scene);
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

static void report(StsTimeline *self) {
  StsScene scene = sts_timeline_get_scene(self);
  g_autofree char *text = sts_describe_focus(&scene);
  const StsBookmark *bookmark = sts_session_find_bookmark(self->pane.session);
  g_autofree char *note = bookmark ? sts_bookmark_describe(bookmark, scene.lanes->capture) : NULL;
  g_autofree char *all = note ? g_strjoin("\n", note, text, NULL) : NULL;

  sts_canvas_area_report(self->area, _("Timeline"), all ? all : text);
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
    sts_timeline_show_opened(self);
  }
  sts_timeline_refresh_strip(self);
  gtk_widget_queue_draw(GTK_WIDGET(self->area));
}

static gboolean on_query_tooltip(StsTimeline *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip) {
  StsScene scene = sts_timeline_get_scene(self);
  StsPick pick = sts_timeline_pick(self, x, y);
  g_autofree char *text =
      by_keyboard || self->drag.kind != STS_DRAG_NONE ? NULL : sts_describe_pick(&scene, &pick);

  if (!text)
    return FALSE;
  sts_tooltip_show_titled(tooltip, text, x, y);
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
  gtk_widget_set_margin_top(self->vertical_bar,
                            (int)(STS_LANES_TOP * stretch) - (self->is_compact ? STS_OVERVIEW_HEIGHT : 0));
  gtk_drawing_area_set_content_height(GTK_DRAWING_AREA(self->strip), (int)(STS_STRIP_HEIGHT * stretch));
  gtk_widget_set_margin_start(self->horizontal_bar, (int)(STS_HEADER_WIDTH * stretch));
}

void sts_timeline_set_compact(StsTimeline *self, gboolean is_compact) {
  self->is_compact = is_compact;
  (is_compact ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(self), "compact-timeline");
  gtk_widget_set_overflow(GTK_WIDGET(self), is_compact ? GTK_OVERFLOW_HIDDEN : GTK_OVERFLOW_VISIBLE);
  place_tools(self);
  sts_timeline_refresh_strip(self);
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
  STS_BIND(klass, StsTimeline, strip);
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
  self->moved_lane = self->opened_lane = STS_NO_LANE_ID;
  place_tools(self);
  g_signal_connect_object(self->vertical, "value-changed", G_CALLBACK(gtk_widget_queue_draw), self->area,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(sts_settings_get(), "changed", G_CALLBACK(gtk_widget_queue_draw), self->area,
                          G_CONNECT_SWAPPED);
  sts_timeline_init_input(self);
  sts_timeline_init_strip(self);
  sts_timeline_init_lane_menu(self);
}
