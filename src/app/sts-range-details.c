/* Range Details: the selection's items of one type, as a table. */
#include <glib/gi18n.h>

#include "sts-facet-list.h"
#include "sts-list.h"
#include "sts-panes.h"
#include "sts-row-model.h"
#include "sts-widgets.h"

struct _StsRangeDetails {
  StsTablePane table;
  GtkDropDown *type;
  GtkMenuButton *cores_button, *threads_button;
  GtkWidget *instances_chip;
  GtkLabel *instances_label, *count;
};

G_DEFINE_FINAL_TYPE(StsRangeDetails, sts_range_details, STS_TYPE_TABLE_PANE)

static StsSheet *make_list(StsSelection *selection, gconstpointer type, GCancellable *cancellable) {
  return sts_list_new(selection, *(const StsItemType *)type, cancellable);
}

static void label_selector(GtkMenuButton *button, const char *title, const GArray *values) {
  g_autofree char *label =
      values ? g_strdup_printf(_("%s: %u"), title, values->len) : g_strdup_printf(_("%s: All"), title);

  gtk_menu_button_set_label(button, label);
}

static void refresh(StsPane *pane, StsChange changes) {
  StsRangeDetails *self = STS_RANGE_DETAILS(pane);
  const StsFilter *filter = pane->session->shares->selection->filter;
  StsItemType type = gtk_drop_down_get_selected(self->type);

  label_selector(self->cores_button, _("Cores"), filter->values[STS_FACET_CORE]);
  label_selector(self->threads_button, _("Threads"), filter->values[STS_FACET_THREAD]);
  gtk_widget_hide(self->instances_chip);
  sts_table_pane_load(&self->table, make_list, &type, sizeof type, type);
}

static void shown(StsTablePane *table, StsSheet *sheet) {
  g_autofree char *text =
      sheet->n_rows > STS_MAX_SHOWN_ROWS
          ? g_strdup_printf(_("The first %'u of %'u rows"), STS_MAX_SHOWN_ROWS, sheet->n_rows)
          : g_strdup_printf(ngettext("%'u row", "%'u rows", sheet->n_rows), sheet->n_rows);

  gtk_label_set_text(STS_RANGE_DETAILS(table)->count, text);
}

void sts_range_details_show_instances(StsRangeDetails *self, StsSheet *list, StsItemType type,
                                      const char *title) {
  StsSession *session = self->table.pane.session;

  /* Otherwise zooming to an instance would change the range, and the list with it. */
  if (!sts_filter_has_range(session->place.filter))
    sts_session_choose_range(session, session->shares->selection->filter->range);
  gtk_drop_down_set_selected(self->type, type);
  sts_query_cancel(&self->table.pane.query);
  gtk_label_set_text(self->instances_label, title);
  gtk_widget_show(self->instances_chip);
  sts_sheet_view_show(self->table.view, list, NULL);
  shown(&self->table, list);
}

static void on_row_selected(StsRangeDetails *self, guint32 row) {
  sts_session_show_row(self->table.pane.session,
                       sts_list_get_element(sts_sheet_view_get_sheet(self->table.view), row));
}

static void on_row_activated(StsRangeDetails *self, guint32 row) {
  sts_session_zoom_to_row(self->table.pane.session,
                          sts_list_get_element(sts_sheet_view_get_sheet(self->table.view), row));
}

/* Starts with the first type that the capture has any of. */
static void sts_range_details_realize(GtkWidget *widget) {
  StsRangeDetails *self = STS_RANGE_DETAILS(widget);

  GTK_WIDGET_CLASS(sts_range_details_parent_class)->realize(widget);
  gtk_drop_down_set_selected(self->type, sts_list_find_recorded(self->table.pane.session->capture));
}

static void sts_range_details_class_init(StsRangeDetailsClass *klass) {
  GTK_WIDGET_CLASS(klass)->realize = sts_range_details_realize;
  STS_PANE_CLASS(klass)->refresh = refresh;
  STS_TABLE_PANE_CLASS(klass)->shown = shown;
  sts_table_pane_class_set_template(klass, STS_UI("sts-range-details.ui"));
  STS_BIND(klass, StsRangeDetails, type);
  STS_BIND(klass, StsRangeDetails, cores_button);
  STS_BIND(klass, StsRangeDetails, threads_button);
  STS_BIND(klass, StsRangeDetails, instances_chip);
  STS_BIND(klass, StsRangeDetails, instances_label);
  STS_BIND(klass, StsRangeDetails, count);
  STS_CALLBACK(klass, sts_pane_reload);
  STS_CALLBACK(klass, on_row_selected);
  STS_CALLBACK(klass, on_row_activated);
}

static void add_selector(GtkMenuButton *button, StsFacet facet) {
  enum { N_ROWS = 12 };

  gtk_menu_button_set_popover(
      button,
      g_object_new(GTK_TYPE_POPOVER, "child", sts_facet_list_new(facet, N_ROWS), "width-request", 320, NULL));
}

static void sts_range_details_init(StsRangeDetails *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  sts_drop_down_fill(self->type, sts_item_types, STS_N_ITEM_TYPES);
  add_selector(self->cores_button, STS_FACET_CORE);
  add_selector(self->threads_button, STS_FACET_THREAD);
}
