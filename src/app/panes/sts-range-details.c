/* Range Details: the selection's items of one type, as a table. */
#include <glib/gi18n.h>

#include "sts-facet-list.h"
#include "sts-list.h"
#include "sts-panes.h"
#include "sts-widgets.h"

struct _StsRangeDetails {
  StsTablePane table_pane;
  GtkDropDown *type;
  GtkMenuButton *cores_button, *threads_button;
  GtkWidget *instances_chip;
  GtkLabel *instances_label, *count;
  gboolean insists; /* on the next list, however long */
};

G_DEFINE_FINAL_TYPE(StsRangeDetails, sts_range_details, STS_TYPE_TABLE_PANE)

static StsResultTable *make_list(StsSelection *selection, gconstpointer type, StsQueryContext *context,
                                 GError **error) {
  return sts_list_new(selection, *(const StsItemType *)type, context, error);
}

static void label_selector(GtkMenuButton *button, const char *title, const GArray *values) {
  g_autofree char *label =
      values ? g_strdup_printf(_("%s: %u"), title, values->len) : g_strdup_printf(_("%s: All"), title);

  gtk_menu_button_set_label(button, label);
}

/* A guess, from the range's share of the capture. This table is open from the
 * start, and must not spend gigabytes at each step of zooming in. */
static gboolean is_too_long(const StsSelection *selection, StsItemType type) {
  const StsCapture *capture = selection->capture;
  double share = (double)sts_range_length(selection->range) / (double)(sts_range_length(capture->range) + 1);

  return !sts_filter_get_active(selection->filter) &&
         share * (double)sts_element_count(capture, sts_item_types[type].element) > STS_MAX_UNASKED_EVENTS;
}

static void refresh(StsPane *pane, StsChange changes) {
  StsRangeDetails *self = STS_RANGE_DETAILS(pane);
  const StsFilter *filter = pane->session->selection->filter;
  StsItemType type = gtk_drop_down_get_selected(self->type);

  label_selector(self->cores_button, _("Cores"), filter->values[STS_FACET_CORE]);
  label_selector(self->threads_button, _("Threads"), filter->values[STS_FACET_THREAD]);
  gtk_widget_set_visible(self->instances_chip, FALSE);
  if (self->insists || !is_too_long(pane->session->selection, type))
    sts_table_pane_load(&self->table_pane, make_list, &type, sizeof type, type);
  else
    sts_table_pane_offer(
        &self->table_pane,
        _("This range has many millions of rows, which take a while to list. Zoom in, or choose a thread."),
        _("List Them All"));
  self->insists = FALSE;
}

static void retry(StsTablePane *table) {
  STS_RANGE_DETAILS(table)->insists = TRUE;
  sts_pane_reload(&table->pane);
}

static void shown(StsTablePane *table_pane, StsResultTable *table) {
  g_autofree char *text =
      table ? g_strdup_printf(ngettext("%'u row", "%'u rows", table->n_rows), table->n_rows) : g_strdup("");

  gtk_label_set_text(STS_RANGE_DETAILS(table_pane)->count, text);
}

void sts_range_details_show_instances(StsRangeDetails *self, StsResultTable *list, StsItemType type,
                                      const char *title) {
  StsSession *session = self->table_pane.pane.session;

  /* Otherwise zooming to an instance would change the range, and the list with it. */
  if (!sts_filter_has_range(session->place.filter))
    sts_session_choose_range(session, session->selection->filter->range);
  gtk_drop_down_set_selected(self->type, type);
  sts_query_cancel(&self->table_pane.loading);
  gtk_label_set_text(self->instances_label, title);
  gtk_widget_set_visible(self->instances_chip, TRUE);
  sts_table_view_show(self->table_pane.view, list, NULL);
  shown(&self->table_pane, list);
}

static void on_row_selected(StsRangeDetails *self, guint32 row) {
  sts_session_show_row(self->table_pane.pane.session,
                       sts_list_get_element(sts_table_view_get_table(self->table_pane.view), row));
}

static void on_row_activated(StsRangeDetails *self, guint32 row) {
  sts_session_zoom_to_row(self->table_pane.pane.session,
                          sts_list_get_element(sts_table_view_get_table(self->table_pane.view), row));
}

/* Starts with the first type that the capture has any of. */
static void sts_range_details_realize(GtkWidget *widget) {
  StsRangeDetails *self = STS_RANGE_DETAILS(widget);

  GTK_WIDGET_CLASS(sts_range_details_parent_class)->realize(widget);
  gtk_drop_down_set_selected(self->type, sts_list_find_recorded(self->table_pane.pane.session->capture));
}

static void sts_range_details_class_init(StsRangeDetailsClass *klass) {
  GTK_WIDGET_CLASS(klass)->realize = sts_range_details_realize;
  STS_TABLE_PANE_CLASS(klass)->name = N_("Range Details");
  STS_TABLE_PANE_CLASS(klass)->loading.activity = N_("Listing the range");
  STS_PANE_CLASS(klass)->refresh = refresh;
  STS_TABLE_PANE_CLASS(klass)->retry = retry;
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
  sts_drop_down_fill(self->type, sts_item_types_get_terms(), STS_N_ITEM_TYPES);
  add_selector(self->cores_button, STS_FACET_CORE);
  add_selector(self->threads_button, STS_FACET_THREAD);
}
