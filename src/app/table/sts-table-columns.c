#include "sts-table-columns.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-table-cursor.h"
#include "sts-table-view-private.h"
#include "sts-widgets.h"

static guint get_column(gpointer object) {
  return GPOINTER_TO_UINT(g_object_get_data(object, "column"));
}

static const StsResultColumn *get_field(const StsTableView *self, guint column) {
  return &g_array_index(self->columns, StsResultColumn, column);
}

static int measure_text(GtkWidget *widget, const char *text) {
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
  int width;

  pango_layout_get_pixel_size(layout, &width, NULL);
  return width;
}

/* Cells. */

static gboolean on_cell_tooltip(GtkInscription *cell, int x, int y, gboolean by_keyboard,
                                GtkTooltip *tooltip) {
  const char *text = gtk_inscription_get_text(cell);

  gtk_tooltip_set_text(tooltip, text);
  return measure_text(GTK_WIDGET(cell), text) > gtk_widget_get_width(GTK_WIDGET(cell));
}

static void on_arrow_pressed(GtkGesture *gesture, int n_presses, double x, double y, GtkListItem *item) {
  StsTableView *self = g_object_get_data(G_OBJECT(gesture), "view");
  guint32 position = sts_table_view_get_top(self) + gtk_list_item_get_position(item);
  StsTableRow row = sts_table_rows_get(self->rows, position);

  if (!row.has_children)
    return;
  gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  sts_table_view_set_open(self, position, !row.is_open);
}

static GtkWidget *add_arrow(StsTableView *self, GtkWidget *cell, GtkListItem *item) {
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *arrow = g_object_new(GTK_TYPE_IMAGE, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  GtkGesture *click = gtk_gesture_click_new();

  g_object_set_data(G_OBJECT(click), "view", self);
  g_signal_connect(click, "pressed", G_CALLBACK(on_arrow_pressed), item);
  gtk_widget_add_controller(arrow, GTK_EVENT_CONTROLLER(click));
  gtk_box_append(GTK_BOX(box), arrow);
  gtk_box_append(GTK_BOX(box), cell);
  return box;
}

static void on_setup(GtkSignalListItemFactory *factory, GtkListItem *item, StsTableView *self) {
  guint column = get_column(factory);

  if (column == STS_EXTRA_COLUMN) {
    gtk_list_item_set_child(item, self->extra->make());
    return;
  }
  gboolean is_text = sts_value_type_is_text(get_field(self, column)->type);
  GtkWidget *cell =
      g_object_new(GTK_TYPE_INSCRIPTION, "xalign", is_text ? 0.0F : 1.0F, "hexpand", TRUE, "has-tooltip",
                   TRUE, "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
  g_signal_connect(cell, "query-tooltip", G_CALLBACK(on_cell_tooltip), NULL);
  gtk_list_item_set_child(
      item, column == 0 && self->table && self->table->children ? add_arrow(self, cell, item) : cell);
}

static void on_bind(GtkSignalListItemFactory *factory, GtkListItem *item, StsTableView *self) {
  g_hash_table_insert(self->cells, item, GUINT_TO_POINTER(get_column(factory)));
  sts_table_view_update_cell(self, item, get_column(factory));
}

static void on_unbind(GtkSignalListItemFactory *factory, GtkListItem *item, StsTableView *self) {
  g_hash_table_remove(self->cells, item);
}

/* Sorting. */

static int probe_column(gconstpointer a, gconstpointer b, gpointer column) {
  StsTableView *self = g_object_get_data(column, "view");

  self->probed_column = (int)get_column(column);
  return -1;
}

static void sort_by_title(StsTableView *self, int index, GtkSortType direction) {
  GListModel *columns = gtk_column_view_get_columns(self->view);

  for (guint i = 0; i < g_list_model_get_n_items(columns); i++) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, i);
    if ((int)get_column(column) == index)
      gtk_column_view_sort_by_column(self->view, column, direction);
  }
}

void sts_table_view_click_title(StsTableView *self, int column) {
  gboolean turns = column == self->order.column && !self->order.descending;

  if (column >= 0) {
    sort_by_title(self, column, turns ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
    return;
  }
  self->updating = TRUE;
  gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
  self->updating = FALSE;
}

/* GTK 4.8 does not say which column sorts, so this has it compare two objects and sees whom it asks.
 * Amounts start with the largest. */
gboolean sts_table_view_read_sorter(StsTableView *self, GtkSorter *sorter, StsResultOrder *order) {
  if (self->updating || !self->latest || !sts_table_view_has_columns_of(self, self->latest))
    return FALSE;
  self->probed_column = -1;

  gboolean descending = gtk_sorter_compare(sorter, self, self->view) == GTK_ORDERING_LARGER;
  int column = self->probed_column;
  if (column >= 0 && column != self->order.column && !descending &&
      sts_value_type_is_amount(get_field(self, column)->type)) {
    sort_by_title(self, column, GTK_SORT_DESCENDING);
    return FALSE;
  }
  *order = (StsResultOrder){column, descending};
  return TRUE;
}

/* Columns. */

static void add_column(StsTableView *self, guint index, const char *title, int width, gboolean expands) {
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  const char *shown = title && *title ? _(title) : NULL;
  g_autoptr(GtkColumnViewColumn) column = gtk_column_view_column_new(shown, factory);
  enum { TITLE_PADDING = 36, CELL_PADDING = 16 };

  width = (int)(width * sts_get_text_scale(GTK_WIDGET(self)));
  width = MAX(width, measure_text(GTK_WIDGET(self), shown ? shown : "") + TITLE_PADDING);
  if (index != STS_EXTRA_COLUMN && get_field(self, index)->type == STS_VALUE_TIME) {
    g_autofree char *last = sts_label_time(self->table->capture, self->table->capture->range.end);
    width = MAX(width, measure_text(GTK_WIDGET(self->view), last) + CELL_PADDING);
  }
  /* A table's own labels put signs before durations. */
  if (index != STS_EXTRA_COLUMN && get_field(self, index)->type == STS_VALUE_DURATION && self->table->label)
    width = MAX(width, measure_text(GTK_WIDGET(self->view), "Σ +000.0 ms") + CELL_PADDING);
  g_object_set_data(G_OBJECT(factory), "column", GUINT_TO_POINTER(index));
  g_object_set_data(G_OBJECT(column), "column", GUINT_TO_POINTER(index));
  g_object_set_data(G_OBJECT(column), "view", self);
  g_signal_connect(factory, "setup", G_CALLBACK(on_setup), self);
  g_signal_connect(factory, "bind", G_CALLBACK(on_bind), self);
  g_signal_connect(factory, "unbind", G_CALLBACK(on_unbind), self);
  g_object_set(column, "resizable", index != STS_EXTRA_COLUMN, "expand", expands, "fixed-width", width, NULL);
  if (index != STS_EXTRA_COLUMN) {
    g_autoptr(GtkCustomSorter) sorter = gtk_custom_sorter_new(probe_column, column, NULL);
    gtk_column_view_column_set_sorter(column, GTK_SORTER(sorter));
  }
  gtk_column_view_append_column(self->view, column);
}

/* Numbers are flush right, and so are their titles. GTK has no property for that, and names no title. */
static void finish_titles(StsTableView *self) {
  GListModel *columns = gtk_column_view_get_columns(self->view);
  GtkWidget *title = gtk_widget_get_first_child(gtk_widget_get_first_child(GTK_WIDGET(self->view)));

  for (guint i = 0; title && i < g_list_model_get_n_items(columns);
       i++, title = gtk_widget_get_next_sibling(title)) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, i);
    const char *name = gtk_column_view_column_get_title(column);
    guint index = get_column(column);

    sts_set_name(title, name ? name : _("In the filter"));
    if (index != STS_EXTRA_COLUMN && !sts_value_type_is_text(get_field(self, index)->type))
      gtk_widget_set_direction(gtk_widget_get_first_child(title), GTK_TEXT_DIR_RTL);
  }
}

void sts_table_view_build_columns(StsTableView *self) {
  static const int widths[] = {
      [STS_VALUE_BOOLEAN] = 50,  [STS_VALUE_ID] = 50,       [STS_VALUE_TIME] = 122,
      [STS_VALUE_DURATION] = 80, [STS_VALUE_BYTES] = 86,    [STS_VALUE_COUNT] = 72,
      [STS_VALUE_PERCENT] = 64,  [STS_VALUE_TEXT] = 150,    [STS_VALUE_TERM] = 136,
      [STS_VALUE_THREAD] = 130,  [STS_VALUE_PROCESS] = 130, [STS_VALUE_RESOURCE] = 150,
      [STS_VALUE_STACK] = 230};
  enum { WIDE_EXTRA = 240 };
  GListModel *columns = gtk_column_view_get_columns(self->view);

  sts_table_view_click_title(self, -1);
  self->updating = TRUE;
  g_list_store_remove_all(self->slots);
  while (g_list_model_get_n_items(columns) > 0) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, 0);
    gtk_column_view_remove_column(self->view, column);
  }
  g_clear_pointer(&self->columns, g_array_unref);
  self->columns = g_array_ref(self->table->columns);
  for (guint i = 0; i < self->columns->len; i++) {
    const StsResultColumn *field = get_field(self, i);

    if (self->extra && self->extra->position == i)
      add_column(self, STS_EXTRA_COLUMN, self->extra->title,
                 self->extra->width ? self->extra->width : WIDE_EXTRA, !self->extra->width);
    if (field->label)
      add_column(self, i, field->label, widths[field->type],
                 sts_value_type_is_text(field->type) && field->type != STS_VALUE_TERM &&
                     !(self->extra && !self->extra->width));
  }
  finish_titles(self);
  self->updating = FALSE;
}

gboolean sts_table_view_has_columns_of(const StsTableView *self, const StsResultTable *table) {
  if (!self->columns || self->columns->len != table->columns->len)
    return FALSE;
  for (guint i = 0; i < self->columns->len; i++)
    if (g_strcmp0(get_field(self, i)->label, sts_result_table_column(table, i)->label) != 0 ||
        get_field(self, i)->type != sts_result_table_column(table, i)->type)
      return FALSE;
  return TRUE;
}
