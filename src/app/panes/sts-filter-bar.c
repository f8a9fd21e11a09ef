#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-panes.h"
#include "sts-widgets.h"

typedef struct {
  GtkWidget *button, *percent;
} LegendEntry;

struct _StsFilterBar {
  StsPane pane;
  GtkBox *chips;
  LegendEntry legend[STS_N_CATEGORIES + 1];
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

static void show_legend(StsFilterBar *self) {
  const StsFacetTotals *totals = sts_session_get_facet_totals(self->pane.session, STS_FACET_CATEGORY);

  for (StsCategory category = 0; category <= STS_N_CATEGORIES; category++) {
    const LegendEntry *entry = &self->legend[category];
    StsTime time = totals ? sts_facet_totals_find(totals, STS_FACET_CATEGORY, category).time : 0;
    gboolean chosen = sts_filter_has(self->pane.session->place.filter, STS_FACET_CATEGORY, category);
    double percent = totals ? sts_percent(time, totals->whole[STS_FACET_CATEGORY]) : 0;
    g_autofree char *share = percent < 1 && time > 0 ? g_strdup("<1%") : g_strdup_printf("%.0f%%", percent);
    g_autofree char *duration = sts_format_duration(time);
    g_autofree char *tooltip = g_strdup_printf(_("%s: %s of the selected thread time\nClick to filter"),
                                               sts_term_label(&sts_categories[category]), duration);

    gtk_label_set_text(GTK_LABEL(entry->percent), totals ? share : "");
    sts_set_tooltip(entry->button, tooltip);
    gtk_widget_set_visible(entry->button, time > 0 || chosen);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(entry->button), chosen);
  }
}

static void refresh(StsPane *pane, StsChange changes) {
  if (changes & STS_CHANGE_FILTER)
    show_chips(STS_FILTER_BAR(pane));
  show_legend(STS_FILTER_BAR(pane));
}

static void show_if_behind(StsFilterBar *self) {
  for (StsCategory category = 0; self->pane.session && category <= STS_N_CATEGORIES; category++)
    sts_set_behind(self->legend[category].percent,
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
  /* However many chips there are, they never make the window wider. */
  adw_bin_set_child(ADW_BIN(self),
                    g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", row, "hscrollbar-policy",
                                 GTK_POLICY_EXTERNAL, "vscrollbar-policy", GTK_POLICY_NEVER, NULL));
}
