#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-legend.h"
#include "sts-panes.h"
#include "sts-widgets.h"

/* The categories, and unknown time, which is no filter and so no button. */
enum { N_ENTRIES = STS_PATTERN_UNKNOWN_TIME + 1 };

typedef struct {
  GtkWidget *button, *percent;
} LegendEntry;

struct _StsFilterBar {
  StsPane pane;
  GtkBox *chips;
  LegendEntry legend[N_ENTRIES];
};

G_DEFINE_FINAL_TYPE(StsFilterBar, sts_filter_bar, STS_TYPE_PANE)

/* STS_N_FACETS stands for the range. */
static void on_remove(GtkWidget *widget, const char *action, GVariant *parameter) {
  guint facet = g_variant_get_uint32(parameter);

  gtk_widget_activate_action(widget, "view.focus-timeline", NULL);
  if (facet == STS_N_FACETS)
    sts_session_choose_range(STS_PANE(widget)->session, STS_ALL_TIME);
  else
    sts_session_clear_facets(STS_PANE(widget)->session, STS_FACET_BIT(facet));
}

static void add_chip(StsFilterBar *self, const char *text, guint facet) {
  g_autofree char *tooltip = g_strdup_printf(_("%s\nClick to remove"), text);
  GtkWidget *chip = sts_chip_new(text, tooltip);

  gtk_actionable_set_action_target(GTK_ACTIONABLE(chip), "u", facet);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(chip), "bar.remove");
  gtk_box_append(self->chips, chip);
}

static void show_chips(StsFilterBar *self) {
  const StsSession *session = self->pane.session;
  const StsFilter *filter = session->place.filter;

  sts_box_clear(self->chips);
  if (sts_filter_has_range(filter)) {
    g_autofree char *range = sts_label_range(session->capture, filter->range);
    g_autofree char *text = g_strdup_printf(_("Range %s"), range);
    add_chip(self, text, STS_N_FACETS);
  }
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    g_autofree char *text =
        filter->values[facet] ? sts_filter_describe(filter, session->capture, facet) : NULL;
    if (text)
      add_chip(self, text, facet);
  }
}

/* Fills in each category's time, and after them what is left of the whole. Returns whether that is known. */
static gboolean get_times(const StsSession *session, StsTime *times) {
  const StsFacetTotals *totals = sts_session_get_facet_totals(session, STS_FACET_CATEGORY);
  StsTime known = 0;

  for (StsCategory category = 0; category <= STS_N_CATEGORIES; category++)
    known += times[category] = totals ? sts_facet_totals_find(totals, STS_FACET_CATEGORY, category).time : 0;
  times[STS_PATTERN_UNKNOWN_TIME] = known > 0 ? MAX(totals->whole[STS_FACET_CATEGORY] - known, 0) : 0;
  return totals != NULL;
}

static void show_legend(StsFilterBar *self) {
  StsTime times[N_ENTRIES];
  guint percents[N_ENTRIES];
  gboolean is_known = get_times(self->pane.session, times);

  sts_legend_share_out(times, N_ENTRIES, percents);
  for (guint pattern = 0; pattern < N_ENTRIES; pattern++) {
    const LegendEntry *entry = &self->legend[pattern];
    g_autofree char *share = percents[pattern] == 0 && times[pattern] > 0
                                 ? g_strdup("<1%")
                                 : g_strdup_printf("%u%%", percents[pattern]);
    g_autofree char *duration = sts_format_duration(times[pattern]);
    gboolean is_category = pattern != STS_PATTERN_UNKNOWN_TIME;
    gboolean chosen =
        is_category && sts_filter_has(self->pane.session->place.filter, STS_FACET_CATEGORY, pattern);
    g_autofree char *tooltip =
        is_category
            ? g_strdup_printf(_("%s: %s of the selected thread time\nClick to filter"),
                              sts_term_label(&sts_categories[pattern]), duration)
            : g_strdup_printf(
                  _("For %s of the selected thread time, the capture does not tell what the thread did"),
                  duration);

    gtk_label_set_text(GTK_LABEL(entry->percent), is_known ? share : "");
    sts_set_tooltip(entry->button, tooltip);
    gtk_widget_set_visible(entry->button, (is_category ? times[pattern] : percents[pattern]) > 0 || chosen);
    if (is_category)
      gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(entry->button), chosen);
  }
}

static void refresh(StsPane *pane, StsChange changes) {
  if (changes & STS_CHANGE_FILTER)
    show_chips(STS_FILTER_BAR(pane));
  show_legend(STS_FILTER_BAR(pane));
}

static void show_if_behind(StsFilterBar *self) {
  for (guint pattern = 0; self->pane.session && pattern < N_ENTRIES; pattern++)
    sts_set_behind(self->legend[pattern].percent,
                   sts_session_is_behind(self->pane.session, self->pane.facets));
}

static void on_legend_clicked(StsFilterBar *self, GtkWidget *button) {
  for (StsCategory category = 0; category <= STS_N_CATEGORIES; category++)
    if (self->legend[category].button == button)
      sts_session_toggle_value(self->pane.session, STS_FACET_CATEGORY, category);
}

static GtkWidget *make_legend_entry(StsFilterBar *self, StsCategory category) {
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 5);
  LegendEntry *entry = &self->legend[category];

  *entry = (LegendEntry){g_object_new(GTK_TYPE_TOGGLE_BUTTON, "child", box, "has-frame", FALSE, "visible",
                                      FALSE, "valign", GTK_ALIGN_CENTER, "focus-on-click", FALSE, NULL),
                         gtk_label_new(NULL)};
  gtk_box_append(GTK_BOX(box), sts_swatch_new(category));
  gtk_box_append(GTK_BOX(box), sts_label_new(sts_term_label(&sts_categories[category]), NULL));
  gtk_box_append(GTK_BOX(box), entry->percent);
  g_signal_connect_swapped(entry->button, "clicked", G_CALLBACK(on_legend_clicked), self);
  return entry->button;
}

static GtkWidget *make_unknown_entry(StsFilterBar *self) {
  LegendEntry *entry = &self->legend[STS_PATTERN_UNKNOWN_TIME];

  *entry =
      (LegendEntry){g_object_new(GTK_TYPE_BOX, "spacing", 5, "visible", FALSE, NULL), gtk_label_new(NULL)};
  gtk_widget_add_css_class(entry->button, "legend-rest");
  gtk_box_append(GTK_BOX(entry->button), sts_swatch_new(STS_PATTERN_UNKNOWN_TIME));
  gtk_box_append(GTK_BOX(entry->button), sts_label_new(_("No data"), NULL));
  gtk_box_append(GTK_BOX(entry->button), entry->percent);
  return entry->button;
}

static void sts_filter_bar_class_init(StsFilterBarClass *klass) {
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_FILTER | STS_CHANGE_FACET_TOTALS;
  STS_PANE_CLASS(klass)->refresh = refresh;
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "bar.remove", "u", on_remove);
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "filterbar");
}

static void sts_filter_bar_init(StsFilterBar *self) {
  GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);

  self->pane.facets = STS_FACET_BIT(STS_FACET_CATEGORY);
  sts_query_watch(self, G_CALLBACK(show_if_behind));
  self->chips = g_object_new(GTK_TYPE_BOX, "spacing", 6, "hexpand", TRUE, "margin-end", 6, NULL);
  gtk_box_append(GTK_BOX(row), GTK_WIDGET(self->chips));
  gtk_box_append(GTK_BOX(row), make_legend_entry(self, STS_CATEGORY_EXECUTION));
  for (StsCategory category = 0; category < STS_N_CATEGORIES; category++)
    gtk_box_append(GTK_BOX(row), make_legend_entry(self, category));
  gtk_box_append(GTK_BOX(row), make_unknown_entry(self));
  /* However many chips there are, they never make the window wider. */
  adw_bin_set_child(ADW_BIN(self),
                    g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", row, "hscrollbar-policy",
                                 GTK_POLICY_EXTERNAL, "vscrollbar-policy", GTK_POLICY_NEVER, NULL));
}
