/* Marker Statistics: a row for each name of a span or task, and charts of the selected one's instances. */
#include <glib/gi18n.h>

#include "sts-canvas-area.h"
#include "sts-labels.h"
#include "sts-list.h"
#include "sts-span-charts.h"
#include "sts-table-pane.h"
#include "sts-task-stats.h"
#include "sts-widgets.h"

G_DECLARE_FINAL_TYPE(StsSpansPane, sts_spans_pane, STS, SPANS_PANE, StsTablePane)

struct _StsSpansPane {
  StsTablePane table_pane;
  GtkDropDown *type, *measure;
  GtkLabel *title;
  GtkWidget *charts, *histogram, *plot;

  StsResultTable *table;
  const StsSpanStats *stats; /* in that table; NULL if it is empty */
};

G_DEFINE_FINAL_TYPE(StsSpansPane, sts_spans_pane, STS_TYPE_TABLE_PANE)

static const StsItemType types[] = {STS_ITEMS_MARKERS, STS_ITEMS_TASKS};

static StsResultTable *make_stats(StsSelection *selection, gconstpointer options, StsQueryContext *context,
                                  GError **error) {
  return (*(const StsItemType *)options == STS_ITEMS_TASKS ? sts_task_stats_new
                                                           : sts_span_stats_new)(selection, context, error);
}

static const StsSpanInstance *get_instance(StsSpansPane *self, guint index) {
  return &g_array_index(self->stats->instances, StsSpanInstance, index);
}

/* The selected element's place among the charted instances, or -1. */
static gint64 find_selected(StsSpansPane *self) {
  StsElement selected = self->stats ? self->table_pane.pane.session->place.element : STS_NO_ELEMENT;

  for (guint i = 0; sts_element_is_span(selected) && i < self->stats->instances->len; i++)
    if (sts_element_equal(get_instance(self, i)->element, selected))
      return i;
  return -1;
}

static char *describe_instance(StsSpansPane *self, const StsSpanInstance *instance) {
  g_autofree char *value = sts_format_duration(instance->measures[gtk_drop_down_get_selected(self->measure)]);
  g_autofree char *time = sts_label_time(self->table->capture, instance->start);

  return g_strdup_printf(_("%s, at %s"), value, time);
}

static void repaint(StsSpansPane *self) {
  gint64 selected = find_selected(self);
  g_autofree char *text = selected < 0 ? NULL : describe_instance(self, get_instance(self, selected));

  sts_canvas_area_report(STS_CANVAS_AREA(self->histogram), _("Histogram"), text);
  sts_canvas_area_report(STS_CANVAS_AREA(self->plot), _("Instances over time"), text);
  gtk_widget_queue_draw(self->histogram);
  gtk_widget_queue_draw(self->plot);
}

static void refresh(StsPane *pane, StsChange changes) {
  StsItemType type = types[gtk_drop_down_get_selected(STS_SPANS_PANE(pane)->type)];

  if (changes & STS_CHANGE_SELECTION)
    sts_table_pane_load(STS_TABLE_PANE(pane), make_stats, &type, sizeof type, type);
  repaint(STS_SPANS_PANE(pane));
}

static void chart_row(StsSpansPane *self, StsResultTable *table, guint32 row) {
  sts_clear_later(&self->table, sts_result_table_unref);
  self->table = table ? sts_result_table_ref(table) : NULL;
  self->stats = table && row < table->n_rows ? sts_span_stats_get(table, row) : NULL;
  gtk_widget_set_visible(self->charts, self->stats != NULL);
  if (self->stats) {
    g_autofree char *name = sts_label_text(sts_capture_string(table->capture, self->stats->name));
    gtk_label_set_text(self->title, name);
    gtk_widget_set_sensitive(GTK_WIDGET(self->measure), !self->stats->lacks_split);
    if (self->stats->lacks_split)
      gtk_drop_down_set_selected(self->measure, STS_MEASURE_DURATION);
  }
  repaint(self);
}

/* Stays with the same name, if the new table has it. */
static void shown(StsTablePane *table_pane, StsResultTable *table) {
  StsSpansPane *self = STS_SPANS_PANE(table_pane);
  guint32 row = table ? table->n_rows : 0;

  while (row > 0 &&
         !(self->stats && row < table->n_rows && sts_span_stats_get(table, row)->name == self->stats->name))
    row--;
  chart_row(self, table, row);
}

static void on_row_selected(StsSpansPane *self, guint32 row) {
  chart_row(self, sts_table_view_get_table(self->table_pane.view), row);
}

static StsSpanChart get_chart(StsSpansPane *self, GtkWidget *area) {
  const StsSession *session = self->table_pane.pane.session;

  return (StsSpanChart){session->capture,
                        self->stats,
                        gtk_drop_down_get_selected(self->measure),
                        session->place.element,
                        sts_canvas_area_get_width(STS_CANVAS_AREA(area)),
                        sts_canvas_area_get_height(STS_CANVAS_AREA(area))};
}

static void on_paint(StsSpansPane *self, StsCanvas *canvas, GtkWidget *area) {
  StsSpanChart chart = get_chart(self, area);

  if (self->stats)
    (area == self->plot ? sts_span_chart_paint_plot : sts_span_chart_paint_histogram)(&chart, canvas);
}

/* A double click or Enter goes to the worst instance, as the topmost point does. */
static void on_row_activated(StsSpansPane *self, guint32 row) {
  const StsSpanStats *stats = sts_span_stats_get(sts_table_view_get_table(self->table_pane.view), row);
  const StsSpanInstance *instance = (const StsSpanInstance *)stats->instances->data;
  StsMeasure measure = gtk_drop_down_get_selected(self->measure);

  while (instance->measures[measure] < stats->max[measure])
    instance++;
  sts_session_zoom_to_row(self->table_pane.pane.session, instance->element);
}

static char *label_band(const StsSpanChart *chart, StsRange values) {
  g_autofree char *low = sts_format_duration(values.start);
  g_autofree char *high = sts_format_duration(values.end);

  return g_strdup_printf(_("%s from %s to %s"), sts_term_label(&sts_measures[chart->measure]), low, high);
}

/* Takes @elements. */
static void list_band(StsSpansPane *self, GArray *elements, StsRange values) {
  StsSession *session = self->table_pane.pane.session;
  StsSpanChart chart = get_chart(self, self->histogram);
  StsItemType type =
      get_instance(self, 0)->element.kind == STS_ELEMENT_TASK ? STS_ITEMS_TASKS : STS_ITEMS_MARKERS;
  g_autoptr(StsResultTable) list = sts_list_new_for_elements(session->selection, type, elements, NULL, NULL);
  g_autofree char *title = label_band(&chart, values);

  g_signal_emit_by_name(session, "instances", list, type, title);
}

/* Goes to the greatest instance in a band of the histogram, and @lists the band if it has more. Returns
 * whether it has any. */
static gboolean go_to_band(StsSpansPane *self, guint bin, gboolean lists) {
  StsMeasure measure = gtk_drop_down_get_selected(self->measure);
  StsTime width = sts_span_stats_bin_width(self->stats, measure, STS_HISTOGRAM_BINS);
  StsRange values = {bin * width, (bin + 1) * width};
  g_autoptr(GArray) elements = g_array_new(FALSE, FALSE, sizeof(StsElement));
  const StsSpanInstance *greatest = NULL;

  for (guint i = 0; i < self->stats->instances->len; i++) {
    const StsSpanInstance *instance = get_instance(self, i);
    StsTime value = instance->measures[measure];

    if (value < values.start || value >= values.end)
      continue;
    g_array_append_val(elements, instance->element);
    greatest = greatest && greatest->measures[measure] >= value ? greatest : instance;
  }
  if (greatest)
    sts_session_zoom_to_row(self->table_pane.pane.session, greatest->element);
  if (lists && elements->len > 1)
    list_band(self, g_steal_pointer(&elements), values);
  return greatest != NULL;
}

static void on_histogram_pressed(StsSpansPane *self, int n_presses, double x, double y) {
  StsSpanChart chart = get_chart(self, self->histogram);

  sts_canvas_area_locate(STS_CANVAS_AREA(self->histogram), &x, &y);
  go_to_band(self, sts_span_chart_find_bin(&chart, x), TRUE);
}

static gboolean on_chart_key(StsSpansPane *self, guint key, guint code, GdkModifierType modifiers,
                             GtkEventController *keys) {
  int direction = key == GDK_KEY_Left ? -1 : key == GDK_KEY_Right;
  gboolean is_enter = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter;

  if (!self->stats || modifiers & gtk_accelerator_get_default_mod_mask() || (direction == 0 && !is_enter))
    return GDK_EVENT_PROPAGATE;
  gint64 selected = find_selected(self);
  if (gtk_event_controller_get_widget(keys) == self->plot) {
    guint next = selected < 0 ? 0 : CLAMP(selected + direction, 0, self->stats->instances->len - 1);
    sts_session_zoom_to_row(self->table_pane.pane.session, get_instance(self, next)->element);
    return GDK_EVENT_STOP;
  }
  int bin = selected < 0
                ? -1
                : (int)sts_span_stats_find_bin(self->stats, gtk_drop_down_get_selected(self->measure),
                                               selected, STS_HISTOGRAM_BINS);
  direction = selected < 0 ? 1 : direction;
  do
    bin += direction;
  while (bin >= 0 && bin < STS_HISTOGRAM_BINS && !go_to_band(self, bin, is_enter));
  return GDK_EVENT_STOP;
}

static void on_plot_pressed(StsSpansPane *self, int n_presses, double x, double y) {
  StsSpanChart chart = get_chart(self, self->plot);

  sts_canvas_area_locate(STS_CANVAS_AREA(self->plot), &x, &y);
  const StsSpanInstance *instance = sts_span_chart_pick_point(&chart, x, y);

  if (instance)
    sts_session_zoom_to_row(self->table_pane.pane.session, instance->element);
}

static char *describe_bar(const StsSpanChart *chart, double x) {
  StsRange values;
  g_autoptr(GArray) instances = sts_span_chart_pick_bar(chart, x, &values);
  g_autofree char *band = label_band(chart, values);

  return g_strdup_printf(ngettext("%s\n%u instance", "%s\n%u instances", instances->len), band,
                         instances->len);
}

static char *describe_point(StsSpansPane *self, const StsSpanChart *chart, double x, double y) {
  const StsSpanInstance *instance = sts_span_chart_pick_point(chart, x, y);

  return instance ? describe_instance(self, instance) : NULL;
}

static gboolean on_tooltip(StsSpansPane *self, int widget_x, int widget_y, gboolean by_keyboard,
                           GtkTooltip *tooltip, GtkWidget *area) {
  StsSpanChart chart = get_chart(self, area);
  double x = widget_x, y = widget_y;

  sts_canvas_area_locate(STS_CANVAS_AREA(area), &x, &y);
  g_autofree char *text = !self->stats         ? NULL
                          : area == self->plot ? describe_point(self, &chart, x, y)
                                               : describe_bar(&chart, x);

  gtk_tooltip_set_text(tooltip, text);
  return text != NULL;
}

/* Starts with tasks where there are no markers. */
static void sts_spans_pane_realize(GtkWidget *widget) {
  StsSpansPane *self = STS_SPANS_PANE(widget);
  const StsCapture *capture = self->table_pane.pane.session->capture;

  GTK_WIDGET_CLASS(sts_spans_pane_parent_class)->realize(widget);
  gtk_drop_down_set_selected(self->type, capture->counts.markers == 0 &&
                                             sts_element_count(capture, STS_ELEMENT_TASK) > 0);
}

static void sts_spans_pane_finalize(GObject *object) {
  sts_clear_later(&STS_SPANS_PANE(object)->table, sts_result_table_unref);
  G_OBJECT_CLASS(sts_spans_pane_parent_class)->finalize(object);
}

static void sts_spans_pane_class_init(StsSpansPaneClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_spans_pane_finalize;
  GTK_WIDGET_CLASS(klass)->realize = sts_spans_pane_realize;
  STS_TABLE_PANE_CLASS(klass)->name = N_("Marker Statistics");
  STS_TABLE_PANE_CLASS(klass)->loading.activity = N_("Measuring the spans");
  STS_PANE_CLASS(klass)->watches |= STS_CHANGE_ELEMENT;
  STS_PANE_CLASS(klass)->refresh = refresh;
  STS_TABLE_PANE_CLASS(klass)->shown = shown;
  g_type_ensure(STS_TYPE_CANVAS_AREA);
  sts_table_pane_class_set_template(klass, STS_UI("sts-spans-pane.ui"));
  STS_BIND(klass, StsSpansPane, type);
  STS_BIND(klass, StsSpansPane, measure);
  STS_BIND(klass, StsSpansPane, title);
  STS_BIND(klass, StsSpansPane, charts);
  STS_BIND(klass, StsSpansPane, histogram);
  STS_BIND(klass, StsSpansPane, plot);
  STS_CALLBACK(klass, sts_pane_reload);
  STS_CALLBACK(klass, repaint);
  STS_CALLBACK(klass, on_row_selected);
  STS_CALLBACK(klass, on_row_activated);
  STS_CALLBACK(klass, on_paint);
  STS_CALLBACK(klass, on_histogram_pressed);
  STS_CALLBACK(klass, on_plot_pressed);
  STS_CALLBACK(klass, on_chart_key);
  STS_CALLBACK(klass, on_tooltip);
}

static void sts_spans_pane_init(StsSpansPane *self) {
  const StsTerm terms[] = {sts_item_types[types[0]].term, sts_item_types[types[1]].term};

  gtk_widget_init_template(GTK_WIDGET(self));
  sts_drop_down_fill(self->type, terms, G_N_ELEMENTS(terms));
  sts_drop_down_fill(self->measure, sts_measures, STS_N_MEASURES);
}
