#include "sts-timeline-strip.h"

#include "sts-strip.h"
#include "sts-timeline-private.h"
#include "sts-timeline-tips.h"

/* Returns whether there is one to show. */
static gboolean get_strip(StsTimeline *self, StsStrip *strip) {
  StsSession *session = self->pane.session;

  if (!session || !sts_strip_can_show(session->series) || !sts_session_check_file(session))
    return FALSE;
  *strip = (StsStrip){session->series, sts_canvas_area_get_width(self->strip), session->place.view,
                      sts_series_find(session->series, session->place.element)};
  return TRUE;
}

static guint32 pick(StsTimeline *self, const StsStrip *strip, double x) {
  return sts_strip_pick(strip, x / sts_canvas_area_get_stretch(self->strip));
}

static void select_instance(StsTimeline *self, guint32 index, gboolean zooms) {
  StsSession *session = self->pane.session;
  StsRange range = sts_series_range(session->series, index), view = session->place.view;

  sts_session_go_to(session, sts_series_get(session->series, index)->element);
  if (zooms || range.start < view.start || range.end > view.end)
    sts_session_set_view(session, sts_view_fit(session->capture, view, range));
}

static void on_paint(StsTimeline *self, StsCanvas *canvas) {
  StsStrip strip;

  if (get_strip(self, &strip))
    sts_strip_paint(&strip, canvas);
}

static void on_pressed(StsTimeline *self, int n_presses, double x, double y) {
  StsStrip strip;

  gtk_widget_grab_focus(GTK_WIDGET(self->strip));
  if (get_strip(self, &strip) && pick(self, &strip, x) != STS_NO_ROW)
    select_instance(self, pick(self, &strip, x), n_presses > 1);
}

static gboolean on_query_tooltip(StsTimeline *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip) {
  StsStrip strip;

  if (by_keyboard || !get_strip(self, &strip))
    return FALSE;
  guint32 index = pick(self, &strip, x);
  g_autofree char *text = index == STS_NO_ROW ? sts_strip_explain(strip.series)
                                              : sts_strip_describe_instance(strip.series, index);
  sts_tooltip_show_titled(tooltip, text, x, y);
  return TRUE;
}

/* With no bar selected, the keys go on from the selected element, or else from the view's start. */
static gint64 find_neighbour(const StsSession *session, const StsStrip *strip, int direction) {
  const StsPlace *place = &session->place;

  if (strip->selected != STS_NO_ROW)
    return (gint64)strip->selected + direction;
  gint64 next = sts_series_search(strip->series,
                                  place->element.kind != STS_ELEMENT_NONE ? place->time : place->view.start);
  return CLAMP(next - (direction < 0), 0, (gint64)strip->series->n_instances - 1);
}

static gboolean on_key(StsTimeline *self, guint key, guint code, GdkModifierType modifiers) {
  int direction = key == GDK_KEY_Left || key == GDK_KEY_Page_Up ? -1 : 1;
  gboolean zooms = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter;
  StsStrip strip;
  gint64 index;

  if (modifiers & gtk_accelerator_get_default_mod_mask() || !get_strip(self, &strip))
    return GDK_EVENT_PROPAGATE;
  if (key == GDK_KEY_Down)
    return gtk_widget_grab_focus(GTK_WIDGET(self->area));
  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    index = find_neighbour(self->pane.session, &strip, direction);
  else if (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down)
    index =
        sts_series_find_slow(strip.series, find_neighbour(self->pane.session, &strip, direction), direction);
  else if (key == GDK_KEY_Home || key == GDK_KEY_End)
    index = key == GDK_KEY_Home ? 0 : strip.series->n_instances - 1;
  else if (zooms)
    index = strip.selected;
  else
    return GDK_EVENT_PROPAGATE;
  if (index >= 0 && index < strip.series->n_instances)
    select_instance(self, index, zooms);
  return GDK_EVENT_STOP;
}

void sts_timeline_refresh_strip(StsTimeline *self) {
  StsStrip strip;
  gboolean is_shown = !self->is_compact && get_strip(self, &strip);

  if (!is_shown && gtk_widget_is_focus(GTK_WIDGET(self->strip)))
    gtk_widget_grab_focus(GTK_WIDGET(self->area));
  gtk_widget_set_visible(GTK_WIDGET(self->strip), is_shown);
  if (!is_shown)
    return;
  g_autofree char *text = strip.selected == STS_NO_ROW
                              ? sts_strip_explain(strip.series)
                              : sts_strip_describe_instance(strip.series, strip.selected);
  sts_canvas_area_report(self->strip, sts_strip_get_title(strip.series), text);
  gtk_widget_queue_draw(GTK_WIDGET(self->strip));
}

void sts_timeline_init_strip(StsTimeline *self) {
  gpointer click = gtk_gesture_click_new(), keys = gtk_event_controller_key_new();

  g_signal_connect_swapped(self->strip, "paint", G_CALLBACK(on_paint), self);
  g_signal_connect_swapped(self->strip, "query-tooltip", G_CALLBACK(on_query_tooltip), self);
  g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  gtk_widget_add_controller(GTK_WIDGET(self->strip), click);
  gtk_widget_add_controller(GTK_WIDGET(self->strip), keys);
}
