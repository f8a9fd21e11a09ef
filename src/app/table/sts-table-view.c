#include "sts-table-view.h"

#include <glib/gi18n.h>

#include "sts-menus.h"
#include "sts-pane.h"
#include "sts-table-columns.h"
#include "sts-table-view-private.h"
#include "sts-widgets.h"

G_DEFINE_FINAL_TYPE(StsTableView, sts_table_view, ADW_TYPE_BIN)

/* Showing and sorting. */

static void drop_rows(StsTableView *self) {
  sts_clear_later(&self->table, sts_result_table_unref);
  sts_clear_later(&self->rows, sts_table_rows_free);
  self->cursor = STS_NO_ROW;
}

static void show_page(StsTableView *self, const char *message, const char *button, const char *action) {
  gtk_label_set_text(self->message, message ? message : "");
  gtk_widget_set_visible(self->message_button, button != NULL);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(self->message_button), action);
  if (button)
    gtk_button_set_label(GTK_BUTTON(self->message_button), button);
  gtk_stack_set_visible_child_name(self->stack, message ? "message" : "rows");
  gtk_adjustment_set_value(self->scroll, 0);
  sts_table_view_fill_slots(self);
}

/* Takes @rows, which are the latest table's. */
static void present(StsTableView *self, StsTableRows *rows) {
  drop_rows(self);
  self->table = sts_result_table_ref(self->latest);
  self->rows = rows;
  if (!sts_table_view_has_columns_of(self, self->table))
    sts_table_view_build_columns(self);
  show_page(self, self->table->n_rows > 0 ? NULL : self->when_empty, NULL, NULL);
}

typedef struct {
  StsResultTable *table;
  StsResultOrder order;
  StsTableRows *rows;
} SortJob;

static void run_sort(gpointer data, StsQueryContext *context, GError **error) {
  SortJob *job = data;

  job->rows = sts_table_rows_new(job->table, job->order, context, error);
}

static void finish_sort(gpointer owner, gpointer data) {
  present(owner, g_steal_pointer(&((SortJob *)data)->rows));
}

static void clear_sort(gpointer data) {
  sts_result_table_unref(((SortJob *)data)->table);
  g_clear_pointer(&((SortJob *)data)->rows, sts_table_rows_free);
}

static void sort(StsTableView *self, StsResultOrder order);

static void unsort(gpointer self, const char *refusal) {
  sts_pane_explain_stop(gtk_widget_get_ancestor(self, STS_TYPE_PANE), refusal);
  sts_table_view_click_title(self, -1);
  sort(self, (StsResultOrder){-1});
}

static void sort(StsTableView *self, StsResultOrder order) {
  static const StsQueryType sort_query = {run_sort,        finish_sort,   clear_sort,
                                          sizeof(SortJob), N_("Sorting"), unsort};

  self->order = order;
  sts_query_cancel(&self->query);
  if (order.column < 0)
    present(self, sts_table_rows_new(self->latest, order, NULL, NULL));
  else
    sts_query_start(&self->query, &sort_query, self, &(SortJob){sts_result_table_ref(self->latest), order});
}

void sts_table_view_show(StsTableView *self, StsResultTable *table, const char *when_empty) {
  sts_result_table_ref(table);
  sts_clear_later(&self->latest, sts_result_table_unref);
  self->latest = table;
  g_free(self->when_empty);
  self->when_empty = g_strdup(when_empty ? when_empty : "");
  sort(self, sts_table_view_has_columns_of(self, table) ? self->order : (StsResultOrder){-1});
}

void sts_table_view_show_message(StsTableView *self, const char *message, const char *button,
                                 const char *action) {
  sts_query_cancel(&self->query);
  sts_clear_later(&self->latest, sts_result_table_unref);
  drop_rows(self);
  show_page(self, message, button, action);
}

gboolean sts_table_view_is_behind(StsTableView *self) {
  return sts_query_is_slow(&self->query);
}

/* Rows. */

StsResultTable *sts_table_view_get_table(StsTableView *self) {
  return self->table;
}

StsResultTable *sts_table_view_get_sorted(StsTableView *self) {
  return self->rows ? sts_table_rows_get_sorted(self->rows) : NULL;
}

GArray *sts_table_view_list_rows(StsTableView *self, guint32 most) {
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(guint32));

  for (guint32 i = 0; self->rows && i < MIN(sts_table_rows_count(self->rows), most); i++)
    g_array_append_vals(rows, &(guint32){sts_table_rows_get(self->rows, i).source_row}, 1);
  return rows;
}

void sts_table_view_select_path(StsTableView *self, const guint32 *path, guint length) {
  guint32 position = STS_NO_ROW;

  self->cursor = STS_NO_ROW;
  for (guint depth = 0; self->rows && depth < length; depth++) {
    sts_table_rows_set_open(self->rows, position, TRUE);
    position = sts_table_rows_find_child(self->rows, position, path[depth]);
    if (position == STS_NO_ROW)
      break;
  }
  sts_table_view_fill_slots(self);
  sts_table_view_move_cursor(self, position);
}

void sts_table_view_expand_first(StsTableView *self, guint n_levels) {
  for (guint32 i = 0; self->rows && i < n_levels && sts_table_rows_get(self->rows, i).depth == i; i++)
    sts_table_rows_set_open(self->rows, i, TRUE);
  sts_table_view_fill_slots(self);
}

void sts_table_view_expand_all(StsTableView *self) {
  for (guint32 i = 0; self->rows && i < sts_table_rows_count(self->rows); i++)
    sts_table_rows_set_open(self->rows, i, TRUE);
  sts_table_view_fill_slots(self);
}

/* The widget. */

static void on_sorter_changed(StsTableView *self, GtkSorterChange change, GtkSorter *sorter) {
  StsResultOrder order;

  if (sts_table_view_read_sorter(self, sorter, &order))
    sort(self, order);
}

static void on_sort(GtkWidget *widget, const char *action, GVariant *column) {
  sts_table_view_click_title(STS_TABLE_VIEW(widget), g_variant_get_int32(column));
}

void sts_table_view_set_extra_column(StsTableView *self, const StsExtraColumn *column, gpointer owner) {
  self->extra = column;
  self->extra_owner = owner;
}

void sts_table_view_set_menu(StsTableView *self, const char *id) {
  self->menu = sts_menu_get(id);
}

void sts_table_view_set_name(StsTableView *self, const char *name) {
  sts_set_name(GTK_WIDGET(self->view), name);
  sts_set_name(gtk_widget_get_last_child(GTK_WIDGET(self->view)), name);
}

static void sts_table_view_dispose(GObject *object) {
  StsTableView *self = STS_TABLE_VIEW(object);

  sts_query_cancel(&self->query);
  sts_clear_later(&self->latest, sts_result_table_unref);
  drop_rows(self);
  self->updating = TRUE;
  G_OBJECT_CLASS(sts_table_view_parent_class)->dispose(object);
  g_clear_handle_id(&self->fit_source, g_source_remove);
}

static void sts_table_view_finalize(GObject *object) {
  StsTableView *self = STS_TABLE_VIEW(object);

  g_clear_pointer(&self->columns, g_array_unref);
  g_hash_table_unref(self->cells);
  g_free(self->when_empty);
  G_OBJECT_CLASS(sts_table_view_parent_class)->finalize(object);
}

static void sts_table_view_class_init(StsTableViewClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = sts_table_view_dispose;
  G_OBJECT_CLASS(klass)->finalize = sts_table_view_finalize;
  GTK_WIDGET_CLASS(klass)->focus = sts_table_view_focus;
  GTK_WIDGET_CLASS(klass)->grab_focus = sts_table_view_grab_focus;
  g_signal_new("row-selected", STS_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT);
  g_signal_new("row-activated", STS_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT);
  g_signal_new("row-clicked", STS_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
               G_TYPE_UINT, G_TYPE_UINT);
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "view.sort", "i", on_sort);

  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), STS_UI("sts-table-view.ui"));
  STS_BIND(klass, StsTableView, stack);
  STS_BIND(klass, StsTableView, view);
  STS_BIND(klass, StsTableView, selection);
  STS_BIND(klass, StsTableView, slots);
  STS_BIND(klass, StsTableView, scroll_bar);
  STS_BIND(klass, StsTableView, scroll);
  STS_BIND(klass, StsTableView, message);
  STS_BIND(klass, StsTableView, message_button);
}

static void sts_table_view_init(StsTableView *self) {
  self->order.column = -1;
  gtk_widget_init_template(GTK_WIDGET(self));
  self->cells = g_hash_table_new(NULL, NULL);
  g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed", G_CALLBACK(on_sorter_changed),
                          self, G_CONNECT_SWAPPED);
  sts_table_view_init_cursor(self);
}
