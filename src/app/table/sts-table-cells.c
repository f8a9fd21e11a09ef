#include "sts-table-cells.h"

#include <glib/gi18n.h>
#include <math.h>

#include "sts-table-view-private.h"
#include "sts-widgets.h"

enum { INDENT = 12, MAX_INDENTED_DEPTH = 16 };

guint32 sts_table_view_get_top(StsTableView *self) {
  return (guint32)round(gtk_adjustment_get_value(self->scroll));
}

/* A row's widget holds a widget for each cell, which holds ours. */
static GtkWidget *get_row_widget(GtkListItem *item) {
  GtkWidget *cell = gtk_widget_get_parent(gtk_list_item_get_child(item));

  return cell ? gtk_widget_get_parent(cell) : NULL;
}

/* The focus is on whole rows, so each tells a screen reader all of its cells. */
static void name_row(StsTableView *self, GtkWidget *widget, StsTableRow row) {
  g_autoptr(GString) name = g_string_new(NULL);

  for (guint i = 0; i < self->columns->len; i++) {
    const char *title = g_array_index(self->columns, StsResultColumn, i).label;
    g_autofree char *label = title ? sts_result_table_label(self->table, row.source_row, i) : NULL;
    if (label && *label)
      g_string_append_printf(name, "%s%s: %s", name->len > 0 ? ", " : "", _(title), label);
  }
  sts_set_name(widget, name->str);
  if (row.has_children)
    gtk_accessible_update_state(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_STATE_EXPANDED, row.is_open, -1);
  else
    gtk_accessible_reset_state(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_STATE_EXPANDED);
}

/* A change has its sign, and a colour besides. */
static void mark_change(const StsResultTable *table, GtkWidget *cell, guint32 row, guint column) {
  const char *name = sts_result_table_column(table, column)->name;

  if (!name || !g_str_has_suffix(name, "delta_ns"))
    return;
  gint64 change = table->cell(table->source, row, column).number;
  gtk_widget_set_css_classes(cell, (const char *[]){change > 0   ? "error"
                                                    : change < 0 ? "accent"
                                                                 : NULL,
                                                    NULL});
}

void sts_table_view_update_cell(StsTableView *self, GtkListItem *item, guint column) {
  if (!self->rows)
    return;
  GtkWidget *cell = gtk_list_item_get_child(item), *widget = get_row_widget(item);
  StsTableRow row =
      sts_table_rows_get(self->rows, sts_table_view_get_top(self) + gtk_list_item_get_position(item));

  if (row.source_row == STS_NO_ROW)
    return;
  if (widget && gtk_widget_get_parent(cell) == gtk_widget_get_first_child(widget))
    name_row(self, widget, row);
  if (column == STS_EXTRA_COLUMN) {
    self->extra->update(self->extra_owner, cell, self->table, row.source_row);
    return;
  }
  if (GTK_IS_BOX(cell)) {
    GtkWidget *arrow = gtk_widget_get_first_child(cell);
    const char *icon = !row.has_children ? NULL : row.is_open ? "pan-down-symbolic" : "pan-end-symbolic";
    if (g_strcmp0(icon, gtk_image_get_icon_name(GTK_IMAGE(arrow))) != 0)
      gtk_image_set_from_icon_name(GTK_IMAGE(arrow), icon);
    gtk_widget_set_margin_start(arrow, (int)MIN(row.depth, MAX_INDENTED_DEPTH) * INDENT);
    cell = gtk_widget_get_last_child(cell);
  }
  mark_change(self->table, cell, row.source_row, column);
  g_autofree char *label = sts_result_table_label(self->table, row.source_row, column);
  gtk_inscription_set_text(GTK_INSCRIPTION(cell), label);
}

void sts_table_view_update(StsTableView *self) {
  GHashTableIter each;
  gpointer item, column;

  for (g_hash_table_iter_init(&each, self->cells); g_hash_table_iter_next(&each, &item, &column);)
    sts_table_view_update_cell(self, item, GPOINTER_TO_UINT(column));
}

GtkWidget *sts_table_view_get_slot_widget(StsTableView *self, guint slot) {
  GHashTableIter each;
  gpointer item;

  for (g_hash_table_iter_init(&each, self->cells); g_hash_table_iter_next(&each, &item, NULL);)
    if (gtk_list_item_get_position(item) == slot)
      return get_row_widget(item);
  return NULL;
}
