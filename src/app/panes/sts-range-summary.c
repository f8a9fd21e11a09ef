/* Range Summary: the selection's items, grouped by dimensions in the order in which they were chosen. */
#include <glib/gi18n.h>

#include "sts-list.h"
#include "sts-menus.h"
#include "sts-summary.h"
#include "sts-table-pane.h"
#include "sts-widgets.h"

enum { MAX_DIMENSIONS = 12 };

typedef struct {
  StsItemType type;
  const StsField *dimensions[MAX_DIMENSIONS];
  guint n_dimensions;
} Grouping;

G_DECLARE_FINAL_TYPE(StsRangeSummary, sts_range_summary, STS, RANGE_SUMMARY, StsTablePane)

struct _StsRangeSummary {
  StsTablePane table_pane;
  GtkDropDown *type;
  GtkBox *chips;
  GtkMenuButton *add_button;

  Grouping grouping;
  StsQuery instances_query;
};

G_DEFINE_FINAL_TYPE(StsRangeSummary, sts_range_summary, STS_TYPE_TABLE_PANE)

static StsResultTable *make_groups(StsSelection *selection, gconstpointer options, StsQueryContext *context,
                                   GError **error) {
  const Grouping *grouping = options;
  g_autoptr(StsSummary) summary = sts_summary_new(selection, grouping->type, grouping->dimensions,
                                                  grouping->n_dimensions, context, error);

  return summary ? sts_summary_list_groups(summary) : NULL;
}

static void refresh(StsPane *pane, StsChange changes) {
  StsRangeSummary *self = STS_RANGE_SUMMARY(pane);

  gtk_widget_action_set_enabled(GTK_WIDGET(self), "summary.instances", FALSE);
  sts_table_pane_load(&self->table_pane, make_groups, &self->grouping, sizeof self->grouping,
                      self->grouping.type);
}

static void shown(StsTablePane *table_pane, StsResultTable *table) {
  if (table && table->n_rows == 1)
    sts_table_view_expand_first(table_pane->view, 1);
}

static StsResultTable *prepare_export(StsResultTable *groups) {
  return sts_summary_flatten(groups->source);
}

static gboolean has_dimension(const Grouping *grouping, const StsField *field) {
  for (guint i = 0; i < grouping->n_dimensions; i++)
    if (grouping->dimensions[i] == field)
      return TRUE;
  return FALSE;
}

static void show_grouping(StsRangeSummary *self) {
  const Grouping *grouping = &self->grouping;
  g_autoptr(GMenu) others = g_menu_new();

  sts_box_clear(self->chips);
  for (guint i = 0; i < grouping->n_dimensions; i++) {
    const StsTerm *dimension = &grouping->dimensions[i]->dimension;
    GtkWidget *chip = sts_chip_new(sts_term_label(dimension), _("Stop grouping by this"));

    gtk_actionable_set_action_target(GTK_ACTIONABLE(chip), "s", dimension->name);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(chip), "summary.toggle");
    gtk_box_append(self->chips, chip);
  }
  for (const StsField *field = sts_item_types[grouping->type].fields; field->get; field++)
    if (field->dimension.name && !has_dimension(grouping, field))
      sts_menu_append_plain(others, sts_term_label(&field->dimension), "summary.toggle",
                            g_variant_new_string(field->dimension.name));
  gtk_menu_button_set_menu_model(self->add_button, G_MENU_MODEL(others));
  gtk_widget_set_sensitive(GTK_WIDGET(self->add_button), g_menu_model_get_n_items(G_MENU_MODEL(others)) > 0);
  sts_pane_reload(&self->table_pane.pane);
}

/* @names are separated by commas. */
static void set_grouping(StsRangeSummary *self, StsItemType type, const char *names) {
  g_auto(GStrv) dimensions = g_strsplit(names, ",", MAX_DIMENSIONS);

  self->grouping = (Grouping){type};
  for (char **name = dimensions; *name; name++)
    self->grouping.dimensions[self->grouping.n_dimensions++] = sts_fields_find_dimension(type, *name);
  gtk_drop_down_set_selected(self->type, type);
  show_grouping(self);
}

static void on_type_changed(StsRangeSummary *self) {
  guint type = gtk_drop_down_get_selected(self->type);

  if (type < STS_N_ITEM_TYPES && (type != self->grouping.type || self->grouping.n_dimensions == 0))
    set_grouping(self, type, sts_item_types[type].grouping);
}

static void on_preset(GtkWidget *widget, const char *action, GVariant *names) {
  set_grouping(STS_RANGE_SUMMARY(widget), STS_ITEMS_SWITCHES, g_variant_get_string(names, NULL));
}

static void on_toggle(GtkWidget *widget, const char *action, GVariant *name) {
  StsRangeSummary *self = STS_RANGE_SUMMARY(widget);
  Grouping old = self->grouping, *grouping = &self->grouping;
  const StsField *field = sts_fields_find_dimension(old.type, g_variant_get_string(name, NULL));

  grouping->n_dimensions = 0;
  for (guint i = 0; i < old.n_dimensions; i++)
    if (old.dimensions[i] != field)
      grouping->dimensions[grouping->n_dimensions++] = old.dimensions[i];
  if (field && grouping->n_dimensions == old.n_dimensions && old.n_dimensions < MAX_DIMENSIONS)
    grouping->dimensions[grouping->n_dimensions++] = field;
  show_grouping(self);
}

typedef struct {
  StsResultTable *groups, *list;
  guint32 group;
} InstancesJob;

static void run_instances(gpointer data, StsQueryContext *context, GError **error) {
  InstancesJob *job = data;

  job->list = sts_summary_list_instances(job->groups->source, job->group, context, error);
}

static void finish_instances(gpointer owner, gpointer data) {
  InstancesJob *job = data;
  g_autofree char *title = sts_result_table_label(job->groups, job->group, STS_SUMMARY_KEY);

  g_signal_emit_by_name(STS_PANE(owner)->session, "instances", job->list,
                        ((StsSummary *)job->groups->source)->type, title);
}

static void clear_instances(gpointer data) {
  sts_result_table_unref(((InstancesJob *)data)->groups);
  g_clear_pointer(&((InstancesJob *)data)->list, sts_result_table_unref);
}

static void on_row_activated(StsRangeSummary *self, guint32 group) {
  static const StsQueryType instances_query = {run_instances,
                                               finish_instances,
                                               clear_instances,
                                               sizeof(InstancesJob),
                                               N_("Listing the instances"),
                                               sts_pane_explain_stop};

  sts_query_start(
      &self->instances_query, &instances_query, self,
      &(InstancesJob){sts_result_table_ref(sts_table_view_get_table(self->table_pane.view)), NULL, group});
}

static void on_row_selected(StsRangeSummary *self) {
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "summary.instances", TRUE);
}

static void on_instances(GtkWidget *widget, const char *action, GVariant *parameter) {
  guint32 group = sts_table_view_get_selected(STS_TABLE_PANE(widget)->view);

  if (group != STS_NO_ROW)
    on_row_activated(STS_RANGE_SUMMARY(widget), group);
}

/* Starts with the first type that the capture has any of. */
static void sts_range_summary_realize(GtkWidget *widget) {
  GTK_WIDGET_CLASS(sts_range_summary_parent_class)->realize(widget);
  gtk_drop_down_set_selected(STS_RANGE_SUMMARY(widget)->type,
                             sts_list_find_recorded(STS_PANE(widget)->session->capture));
}

static void sts_range_summary_dispose(GObject *object) {
  sts_query_cancel(&STS_RANGE_SUMMARY(object)->instances_query);
  G_OBJECT_CLASS(sts_range_summary_parent_class)->dispose(object);
}

static void sts_range_summary_class_init(StsRangeSummaryClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = sts_range_summary_dispose;
  GTK_WIDGET_CLASS(klass)->realize = sts_range_summary_realize;
  STS_TABLE_PANE_CLASS(klass)->name = N_("Range Summary");
  STS_TABLE_PANE_CLASS(klass)->loading.activity = N_("Summing up the range");
  STS_PANE_CLASS(klass)->refresh = refresh;
  STS_TABLE_PANE_CLASS(klass)->shown = shown;
  STS_TABLE_PANE_CLASS(klass)->prepare_export = prepare_export;
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "summary.preset", "s", on_preset);
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "summary.toggle", "s", on_toggle);
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "summary.instances", NULL, on_instances);
  sts_table_pane_class_set_template(klass, STS_UI("sts-range-summary.ui"));
  STS_BIND(klass, StsRangeSummary, type);
  STS_BIND(klass, StsRangeSummary, chips);
  STS_BIND(klass, StsRangeSummary, add_button);
  STS_CALLBACK(klass, on_type_changed);
  STS_CALLBACK(klass, on_row_selected);
  STS_CALLBACK(klass, on_row_activated);
}

static void sts_range_summary_init(StsRangeSummary *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  sts_drop_down_fill(self->type, sts_item_types_get_terms(), STS_N_ITEM_TYPES);
  on_type_changed(self);
}
