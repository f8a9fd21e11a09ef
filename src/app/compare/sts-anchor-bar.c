#include "sts-anchor-bar.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-widgets.h"

struct _StsAnchorBar {
  AdwBin parent_instance;
  GtkLabel *role, *name, *place;
  GtkWidget *choices, *close;
  GtkDropDown *series;
  GtkSpinButton *instance;

  StsPairing *pairing;
  StsPaired side;
  const StsAlignment *listed; /* only to tell when it is another */
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(StsAnchorBar, sts_anchor_bar, ADW_TYPE_BIN)

const char *sts_pairing_name_side(const StsPairing *pairing, StsPaired side) {
  return side == pairing->before ? _("Before") : _("After");
}

static const StsCapture *get_capture(StsAnchorBar *self) {
  return self->pairing->sessions[self->side]->capture;
}

static void list_series(StsAnchorBar *self) {
  enum { MAX_LENGTH = 24 };
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);

  self->listed = self->pairing->alignment;
  for (guint i = 0; i < self->listed->series->len; i++) {
    const StsSharedSeries *series = sts_alignment_get(self->listed, i);
    g_autofree char *name =
        sts_label_text(sts_capture_string(get_capture(self), series->stats[self->side]->name));
    g_autofree char *start = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), MAX_LENGTH));
    g_autofree char *shown = g_strconcat(start, g_str_equal(start, name) ? "" : "…", NULL);

    gtk_string_list_take(names, !series->is_of_tasks ? g_steal_pointer(&shown)
                                : *shown             ? g_strdup_printf(_("Task: %s"), shown)
                                                     : g_strdup(_("Task")));
  }
  gtk_drop_down_set_model(self->series, G_LIST_MODEL(names));
}

static char *describe_anchor(StsAnchorBar *self) {
  const StsSharedSeries *series = sts_pairing_get_series(self->pairing);
  StsElement anchor = self->pairing->anchors[self->side];

  if (anchor.kind == STS_ELEMENT_NONE)
    return g_strdup(_("Aligned at its start"));
  StsRange range = sts_element_range(get_capture(self), anchor);
  g_autofree char *time = sts_label_time(get_capture(self), range.start);
  g_autofree char *duration = sts_format_duration(sts_range_length(range));

  if (sts_pairing_get_instance(self->pairing, self->side) == STS_NO_ROW)
    return g_strdup_printf(_("Aligned at %s"), time);
  /* Translators: it follows the number of a frame, as in "37 of 240 · 16.2 ms". */
  return g_strdup_printf(_("of %'u · %s"), series->stats[self->side]->instances->len, duration);
}

/* The two sides' controls are told apart for screen readers. */
static void name_control(StsAnchorBar *self, gpointer control, const char *what) {
  g_autofree char *name = g_strdup_printf("%s: %s", sts_pairing_name_side(self->pairing, self->side), what);

  sts_set_name(control, name);
}

static void update(StsAnchorBar *self) {
  const StsSharedSeries *series = sts_pairing_get_series(self->pairing);
  guint32 instance = sts_pairing_get_instance(self->pairing, self->side);
  g_autofree char *place = describe_anchor(self);

  gtk_label_set_text(self->role, sts_pairing_name_side(self->pairing, self->side));
  gtk_label_set_text(self->place, place);
  name_control(self, self->series, _("What to align on"));
  name_control(self, self->instance, _("Instance"));
  gtk_widget_set_visible(self->choices, series != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->series), series != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->instance), series != NULL);
  if (!series)
    return;
  if (instance == STS_NO_ROW)
    instance = sts_shared_series_find_nearest(series, self->side,
                                              sts_pairing_get_anchor_time(self->pairing, self->side));
  self->is_updating = TRUE;
  if (self->listed != self->pairing->alignment)
    list_series(self);
  gtk_drop_down_set_selected(self->series, self->pairing->series);
  gtk_spin_button_set_range(self->instance, 1, series->stats[self->side]->instances->len);
  gtk_spin_button_set_value(self->instance, instance + 1);
  self->is_updating = FALSE;
}

static void on_series_chosen(StsAnchorBar *self) {
  if (!self->is_updating && self->pairing && sts_pairing_get_series(self->pairing))
    sts_pairing_choose_series(self->pairing, gtk_drop_down_get_selected(self->series));
}

static void on_instance_chosen(StsAnchorBar *self) {
  if (!self->is_updating && self->pairing && sts_pairing_get_series(self->pairing))
    sts_pairing_choose_instance(self->pairing, self->side,
                                gtk_spin_button_get_value_as_int(self->instance) - 1);
}

static void on_typical(StsAnchorBar *self) {
  sts_pairing_choose_instance(self->pairing, self->side,
                              sts_pairing_get_series(self->pairing)->typical[self->side]);
}

static void on_slowest(StsAnchorBar *self) {
  sts_pairing_choose_instance(self->pairing, self->side,
                              sts_pairing_get_series(self->pairing)->slowest[self->side]);
}

static void sts_anchor_bar_dispose(GObject *object) {
  StsAnchorBar *self = STS_ANCHOR_BAR(object);

  if (self->pairing)
    g_signal_handlers_disconnect_by_data(self->pairing, self);
  g_clear_object(&self->pairing);
  G_OBJECT_CLASS(sts_anchor_bar_parent_class)->dispose(object);
}

static void sts_anchor_bar_class_init(StsAnchorBarClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = sts_anchor_bar_dispose;
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), STS_UI("sts-anchor-bar.ui"));
  STS_BIND(klass, StsAnchorBar, role);
  STS_BIND(klass, StsAnchorBar, name);
  STS_BIND(klass, StsAnchorBar, place);
  STS_BIND(klass, StsAnchorBar, choices);
  STS_BIND(klass, StsAnchorBar, close);
  STS_BIND(klass, StsAnchorBar, series);
  STS_BIND(klass, StsAnchorBar, instance);
  STS_CALLBACK(klass, on_series_chosen);
  STS_CALLBACK(klass, on_instance_chosen);
  STS_CALLBACK(klass, on_typical);
  STS_CALLBACK(klass, on_slowest);
}

static void sts_anchor_bar_init(StsAnchorBar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *sts_anchor_bar_new(StsPairing *pairing, StsPaired side, const char *capture_name) {
  StsAnchorBar *self = g_object_new(STS_TYPE_ANCHOR_BAR, NULL);

  self->pairing = g_object_ref(pairing);
  self->side = side;
  gtk_label_set_text(self->name, capture_name);
  gtk_widget_set_visible(self->close, side == STS_OTHER);
  g_signal_connect_object(pairing, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  update(self);
  return GTK_WIDGET(self);
}
