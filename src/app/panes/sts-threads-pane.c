/* Thread Summary: a stacked bar of categories for each thread, and its moves between cores. */
#include <glib/gi18n.h>
#include <math.h>

#include "sts-labels.h"
#include "sts-table-pane.h"
#include "sts-thread-summary.h"
#include "sts-widgets.h"

G_DECLARE_FINAL_TYPE(StsThreadsPane, sts_threads_pane, STS, THREADS_PANE, StsTablePane)

struct _StsThreadsPane {
  StsTablePane table_pane;
};

G_DEFINE_FINAL_TYPE(StsThreadsPane, sts_threads_pane, STS_TYPE_TABLE_PANE)

/* Execution first, and last the time that is unknown. */
static guint get_pattern(guint place) {
  return place == 0                  ? STS_CATEGORY_EXECUTION
         : place <= STS_N_CATEGORIES ? place - 1
                                     : STS_PATTERN_UNKNOWN_TIME;
}

static StsTime get_time(const StsThreadSummary *summary, guint pattern) {
  if (pattern == STS_PATTERN_UNKNOWN_TIME)
    return summary->selected - summary->sums.execution - sts_time_sums_stalled(&summary->sums);
  return sts_time_sums_of(&summary->sums, pattern);
}

static void draw_bar(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data) {
  const StsThreadSummary *summary = data;
  StsTime before = 0;
  int left = 0;

  for (guint place = 0; place < STS_N_PATTERNS; place++) {
    before += get_time(summary, get_pattern(place));
    int right = (int)round(sts_percent(before, summary->selected) / 100 * width);
    if (right <= left)
      continue;
    sts_palette_paint_pattern(sts_widgets_get_palette(), get_pattern(place), cr, left, 1, right - left,
                              height - 2);
    left = right;
  }
}

static GtkWidget *make_bar(void) {
  GtkWidget *bar = gtk_drawing_area_new();

  sts_widgets_follow_style(bar);
  return bar;
}

static void update_bar(gpointer owner, GtkWidget *bar, const StsResultTable *table, guint32 row) {
  const StsThreadSummary *summary = sts_thread_summary_get(table, row);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint place = 0; place < STS_N_PATTERNS; place++) {
    guint pattern = get_pattern(place);
    g_autofree char *time = sts_format_duration(get_time(summary, pattern));
    g_autofree char *share = sts_label_percent(sts_percent(get_time(summary, pattern), summary->selected));
    if (get_time(summary, pattern) > 0)
      g_string_append_printf(text, "%s%s: %s, %s", text->len > 0 ? "\n" : "",
                             pattern == STS_PATTERN_UNKNOWN_TIME ? _("Unknown time")
                                                                 : sts_term_label(&sts_categories[pattern]),
                             time, share);
  }
  sts_set_tooltip(bar, text->str);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(bar), draw_bar, g_memdup2(summary, sizeof *summary),
                                 g_free);
}

static StsResultTable *make_summary(StsSelection *selection, gconstpointer options, StsQueryContext *context,
                                    GError **error) {
  return sts_thread_summary_new(selection, context, error);
}

static void refresh(StsPane *pane, StsChange changes) {
  sts_table_pane_load(STS_TABLE_PANE(pane), make_summary, NULL, 0, STS_ITEMS_STALLS);
}

static StsThreadId get_thread(StsThreadsPane *self, guint32 row) {
  return sts_thread_summary_get(sts_table_view_get_table(self->table_pane.view), row)->thread;
}

static void on_row_selected(StsThreadsPane *self, guint32 row) {
  sts_session_show_row(self->table_pane.pane.session, sts_element_for_thread(get_thread(self, row)));
}

static void on_row_activated(StsThreadsPane *self, guint32 row) {
  sts_session_choose_value(self->table_pane.pane.session, STS_FACET_THREAD, get_thread(self, row));
}

static void sts_threads_pane_class_init(StsThreadsPaneClass *klass) {
  STS_TABLE_PANE_CLASS(klass)->name = N_("Thread Summary");
  STS_TABLE_PANE_CLASS(klass)->loading.activity = N_("Summing up the threads");
  STS_PANE_CLASS(klass)->refresh = refresh;
}

static void sts_threads_pane_init(StsThreadsPane *self) {
  static const StsExtraColumn bars = {N_("Selected Time by Category"), 1, 0, make_bar, update_bar};

  self->table_pane.view = g_object_new(STS_TYPE_TABLE_VIEW, NULL);
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->table_pane.view));
  sts_table_view_set_extra_column(self->table_pane.view, &bars, self);
  g_signal_connect_swapped(self->table_pane.view, "row-selected", G_CALLBACK(on_row_selected), self);
  g_signal_connect_swapped(self->table_pane.view, "row-activated", G_CALLBACK(on_row_activated), self);
}
