#include "sts-sheet-view.h"

#include <glib/gi18n.h>

#include "sts-query.h"
#include "sts-row-model.h"
#include "sts-widgets.h"

enum { EXTRA_COLUMN = 1000, MAX_COPIED_ROWS = 20000 };

struct _StsSheetView {
  AdwBin parent_instance;
  GtkStack *stack;
  GtkColumnView *view;
  GtkLabel *empty_label;
  GtkSingleSelection *selection;
  GMenuModel *menu;

  StsSheet *sheet, *sorted;
  StsSheet *latest; /* the one last given, which may still be being sorted */
  char *when_empty;
  StsQuery query;
  int sort_column; /* -1 for the sheet's own order */
  gboolean descending, rebuilding;
  int probed_column;

  const StsExtraColumn *extra;
  gpointer extra_owner;
  GHashTable *cells; /* each GtkListItem that is bound → its column */
};

G_DEFINE_FINAL_TYPE(StsSheetView, sts_sheet_view, ADW_TYPE_BIN)

/* The row behind an item of a table or a tree. */
static StsRowRef unwrap(gpointer item) {
  if (!item)
    return (StsRowRef){NULL, STS_NO_ROW};
  g_autoptr(StsRow) row = GTK_IS_TREE_LIST_ROW(item) ? gtk_tree_list_row_get_item(item) : g_object_ref(item);
  return sts_row_get(row);
}

static guint get_column(gpointer object) {
  return GPOINTER_TO_UINT(g_object_get_data(object, "column"));
}

/* Cells. */

static gboolean on_cell_tooltip(GtkInscription *cell, int x, int y, gboolean by_keyboard,
                                GtkTooltip *tooltip) {
  const char *text = gtk_inscription_get_text(cell);
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(cell), text);
  int width;

  pango_layout_get_pixel_size(layout, &width, NULL);
  gtk_tooltip_set_text(tooltip, text);
  return width > gtk_widget_get_width(GTK_WIDGET(cell));
}

static void on_setup(GtkSignalListItemFactory *factory, GtkListItem *item, StsSheetView *self) {
  guint column = get_column(factory);

  if (column == EXTRA_COLUMN) {
    gtk_list_item_set_child(item, self->extra->make());
    return;
  }
  gboolean is_text = sts_value_type_is_text(sts_sheet_column(self->sheet, column)->type);
  GtkWidget *cell =
      g_object_new(GTK_TYPE_INSCRIPTION, "xalign", is_text ? 0.0F : 1.0F, "hexpand", TRUE, "has-tooltip",
                   TRUE, "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
  g_signal_connect(cell, "query-tooltip", G_CALLBACK(on_cell_tooltip), NULL);
  if (column == 0 && self->sheet->children)
    cell = g_object_new(GTK_TYPE_TREE_EXPANDER, "child", cell, NULL);
  gtk_list_item_set_child(item, cell);
}

static void update_cell(StsSheetView *self, GtkListItem *item, guint column) {
  GtkWidget *cell = gtk_list_item_get_child(item);
  StsRowRef row = unwrap(gtk_list_item_get_item(item));

  if (row.source_row == STS_NO_ROW)
    return;
  if (column == EXTRA_COLUMN) {
    self->extra->update(self->extra_owner, cell, row.sheet, row.source_row);
    return;
  }
  if (GTK_IS_TREE_EXPANDER(cell)) {
    gtk_tree_expander_set_list_row(GTK_TREE_EXPANDER(cell), gtk_list_item_get_item(item));
    cell = gtk_tree_expander_get_child(GTK_TREE_EXPANDER(cell));
  }
  g_autofree char *label = sts_sheet_label(row.sheet, row.source_row, column);
  gtk_inscription_set_text(GTK_INSCRIPTION(cell), label);
}

static void on_bind(GtkSignalListItemFactory *factory, GtkListItem *item, StsSheetView *self) {
  g_object_set_data(G_OBJECT(gtk_list_item_get_child(item)), "item", item);
  g_hash_table_insert(self->cells, item, GUINT_TO_POINTER(get_column(factory)));
  update_cell(self, item, get_column(factory));
}

static void on_unbind(GtkSignalListItemFactory *factory, GtkListItem *item, StsSheetView *self) {
  g_hash_table_remove(self->cells, item);
}

void sts_sheet_view_update(StsSheetView *self) {
  GHashTableIter each;
  gpointer item, column;

  for (g_hash_table_iter_init(&each, self->cells); g_hash_table_iter_next(&each, &item, &column);)
    update_cell(self, item, GPOINTER_TO_UINT(column));
}

/* Columns. */

static int probe_column(gconstpointer a, gconstpointer b, gpointer column) {
  StsSheetView *self = g_object_get_data(column, "view");

  self->probed_column = (int)get_column(column);
  return -1;
}

static void add_column(StsSheetView *self, guint index, const char *title, int width, gboolean expands) {
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  g_autoptr(GtkColumnViewColumn) column =
      gtk_column_view_column_new(title && *title ? _(title) : NULL, factory);

  g_object_set_data(G_OBJECT(factory), "column", GUINT_TO_POINTER(index));
  g_object_set_data(G_OBJECT(column), "column", GUINT_TO_POINTER(index));
  g_object_set_data(G_OBJECT(column), "view", self);
  g_signal_connect(factory, "setup", G_CALLBACK(on_setup), self);
  g_signal_connect(factory, "bind", G_CALLBACK(on_bind), self);
  g_signal_connect(factory, "unbind", G_CALLBACK(on_unbind), self);
  g_object_set(column, "resizable", index != EXTRA_COLUMN, "expand", expands, "fixed-width", width, NULL);
  if (index != EXTRA_COLUMN) {
    g_autoptr(GtkCustomSorter) sorter = gtk_custom_sorter_new(probe_column, column, NULL);
    gtk_column_view_column_set_sorter(column, GTK_SORTER(sorter));
  }
  gtk_column_view_append_column(self->view, column);
}

static int choose_width(StsSheetView *self, const StsSheetColumn *column) {
  static const int by_type[] = {
      [STS_VALUE_BOOLEAN] = 50,  [STS_VALUE_ID] = 50,       [STS_VALUE_TIME] = 122,
      [STS_VALUE_DURATION] = 80, [STS_VALUE_BYTES] = 86,    [STS_VALUE_COUNT] = 72,
      [STS_VALUE_PERCENT] = 64,  [STS_VALUE_TEXT] = 150,    [STS_VALUE_TERM] = 136,
      [STS_VALUE_THREAD] = 130,  [STS_VALUE_PROCESS] = 130, [STS_VALUE_STACK] = 230};
  g_autoptr(PangoLayout) title = gtk_widget_create_pango_layout(GTK_WIDGET(self), _(column->label));
  int width;

  pango_layout_get_pixel_size(title, &width, NULL);
  return MAX(by_type[column->type], width + 36);
}

/* Numbers are flush right, and so are their titles. GTK has no property for that. */
static void align_titles(StsSheetView *self) {
  GListModel *columns = gtk_column_view_get_columns(self->view);
  GtkWidget *title = gtk_widget_get_first_child(gtk_widget_get_first_child(GTK_WIDGET(self->view)));

  for (guint i = 0; title && i < g_list_model_get_n_items(columns);
       i++, title = gtk_widget_get_next_sibling(title)) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, i);
    guint index = get_column(column);
    if (index != EXTRA_COLUMN && !sts_value_type_is_text(sts_sheet_column(self->sheet, index)->type))
      gtk_widget_set_direction(gtk_widget_get_first_child(title), GTK_TEXT_DIR_RTL);
  }
}

static void rebuild_columns(StsSheetView *self) {
  GListModel *columns = gtk_column_view_get_columns(self->view);

  self->rebuilding = TRUE;
  gtk_single_selection_set_model(self->selection, NULL);
  gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
  while (g_list_model_get_n_items(columns) > 0) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, 0);
    gtk_column_view_remove_column(self->view, column);
  }
  for (guint i = 0; i < self->sheet->columns->len; i++) {
    const StsSheetColumn *field = sts_sheet_column(self->sheet, i);

    if (self->extra && self->extra->position == i)
      add_column(self, EXTRA_COLUMN, self->extra->title, self->extra->width ? self->extra->width : 240,
                 !self->extra->width);
    if (field->label)
      add_column(self, i, field->label, choose_width(self, field),
                 sts_value_type_is_text(field->type) && field->type != STS_VALUE_TERM &&
                     !(self->extra && !self->extra->width));
  }
  align_titles(self);
  self->rebuilding = FALSE;
}

static gboolean have_same_columns(const StsSheet *a, const StsSheet *b) {
  if (!a || a->columns->len != b->columns->len)
    return FALSE;
  for (guint i = 0; i < a->columns->len; i++)
    if (g_strcmp0(sts_sheet_column(a, i)->label, sts_sheet_column(b, i)->label) != 0 ||
        sts_sheet_column(a, i)->type != sts_sheet_column(b, i)->type)
      return FALSE;
  return TRUE;
}

/* Sorting. */

static GListModel *list_children(gpointer item, gpointer data) {
  StsSheetView *self = data;
  StsRowRef row = sts_row_get(item);
  g_autoptr(StsSheet) children = sts_sheet_list_children(row.sheet, row.source_row);
  g_autoptr(StsSheet) sorted =
      self->sort_column >= 0 ? sts_sheet_sort(children, self->sort_column, self->descending) : NULL;

  return children->n_rows > 0 ? sts_row_model_new(sorted ? sorted : children) : NULL;
}

static void scroll_to(StsSheetView *self, guint position) {
  gtk_widget_activate_action(gtk_widget_get_last_child(GTK_WIDGET(self->view)), "list.scroll-to-item", "u",
                             position);
}

static void replace_model(StsSheetView *self) {
  g_autoptr(GListModel) model = sts_row_model_new(self->sorted);

  if (self->sorted->children)
    model = G_LIST_MODEL(gtk_tree_list_model_new(model, FALSE, FALSE, list_children, self, NULL));
  /* Straight from one model to another, GTK would look through every new row for the old ones. */
  gtk_single_selection_set_model(self->selection, NULL);
  gtk_single_selection_set_model(self->selection, model);
}

static void present(StsSheetView *self, StsSheet *sheet, StsSheet *sorted) {
  gboolean keeps_columns = have_same_columns(self->sheet, sheet);
  g_autoptr(StsSheet) old_sheet = self->sheet;
  g_autoptr(StsSheet) old_sorted = self->sorted;

  gtk_single_selection_set_selected(self->selection, GTK_INVALID_LIST_POSITION);
  self->sheet = sts_sheet_ref(sheet);
  self->sorted = sts_sheet_ref(sorted);
  if (!keeps_columns)
    rebuild_columns(self);
  if (!keeps_columns || sheet->children) {
    replace_model(self);
  } else {
    sts_row_model_set_sheet(STS_ROW_MODEL(gtk_single_selection_get_model(self->selection)), sorted);
    sts_sheet_view_update(self);
    if (sorted->n_rows > 0)
      scroll_to(self, 0);
  }
  gtk_label_set_text(self->empty_label, self->when_empty);
  gtk_stack_set_visible_child_name(self->stack, sheet->n_rows > 0 ? "rows" : "empty");
}

typedef struct {
  StsSheet *sheet, *sorted;
  guint column;
  gboolean descending;
} SortJob;

static void run_sort(gpointer data, GCancellable *cancellable) {
  SortJob *job = data;

  job->sorted = sts_sheet_sort(job->sheet, job->column, job->descending);
}

static void finish_sort(gpointer owner, gpointer data) {
  present(owner, ((SortJob *)data)->sheet, ((SortJob *)data)->sorted);
}

static void clear_sort(gpointer data) {
  sts_sheet_unref(((SortJob *)data)->sheet);
  g_clear_pointer(&((SortJob *)data)->sorted, sts_sheet_unref);
}

static void sort_latest(StsSheetView *self) {
  static const StsQueryType sort_query = {run_sort, finish_sort, clear_sort, sizeof(SortJob)};

  sts_query_cancel(&self->query);
  if (self->sort_column < 0)
    present(self, self->latest, self->latest);
  else
    sts_query_start(&self->query, &sort_query, self,
                    &(SortJob){sts_sheet_ref(self->latest), NULL, self->sort_column, self->descending});
}

static void sort_descending(StsSheetView *self, guint index) {
  GListModel *columns = gtk_column_view_get_columns(self->view);

  for (guint i = 0; i < g_list_model_get_n_items(columns); i++) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, i);
    if (get_column(column) == index)
      gtk_column_view_sort_by_column(self->view, column, GTK_SORT_DESCENDING);
  }
}

/* GTK 4.8 does not say which column sorts, so this has it compare two objects and sees whom it asks. */
static void on_sorter_changed(StsSheetView *self, GtkSorterChange change, GtkSorter *sorter) {
  int previous = self->sort_column;

  if (self->rebuilding || !have_same_columns(self->sheet, self->latest))
    return;
  self->probed_column = -1;
  self->descending = gtk_sorter_compare(sorter, self, self->view) == GTK_ORDERING_LARGER;
  self->sort_column = self->probed_column;
  if (self->sort_column >= 0 && self->sort_column != previous && !self->descending &&
      sts_value_type_is_amount(sts_sheet_column(self->sheet, self->sort_column)->type))
    sort_descending(self, self->sort_column);
  else
    sort_latest(self);
}

void sts_sheet_view_show(StsSheetView *self, StsSheet *sheet, const char *when_empty) {
  g_autoptr(StsSheet) previous = self->latest;

  self->latest = sts_sheet_ref(sheet);
  g_free(self->when_empty);
  self->when_empty = g_strdup(when_empty ? when_empty : "");
  if (!have_same_columns(self->sheet, sheet))
    self->sort_column = -1;
  sort_latest(self);
}

/* Rows. */

StsSheet *sts_sheet_view_get_sheet(StsSheetView *self) {
  return self->sheet;
}

StsSheet *sts_sheet_view_get_sorted(StsSheetView *self) {
  return self->sorted;
}

guint32 sts_sheet_view_get_selected(StsSheetView *self) {
  return unwrap(gtk_single_selection_get_selected_item(self->selection)).source_row;
}

static void on_selected(StsSheetView *self) {
  if (sts_sheet_view_get_selected(self) != STS_NO_ROW)
    g_signal_emit_by_name(self, "row-selected", sts_sheet_view_get_selected(self));
}

static void on_activate(StsSheetView *self, guint position) {
  g_autoptr(GObject) item = g_list_model_get_item(G_LIST_MODEL(self->selection), position);

  g_signal_emit_by_name(self, "row-activated", unwrap(item).source_row);
}

/* A row's widget holds a widget for each cell, which holds ours. */
static GtkListItem *find_item_at(StsSheetView *self, double x, double y) {
  GtkWidget *widget = gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT);

  while (widget && !g_str_equal(gtk_widget_get_css_name(widget), "row"))
    widget = gtk_widget_get_parent(widget);
  for (int depth = 0; widget && depth < 2; depth++)
    widget = gtk_widget_get_first_child(widget);
  return widget ? g_object_get_data(G_OBJECT(widget), "item") : NULL;
}

static void on_pressed(StsSheetView *self, int n_presses, double x, double y, GtkGestureSingle *gesture) {
  GtkListItem *item = find_item_at(self, x, y);
  guint button = gtk_gesture_single_get_current_button(gesture);

  if (item && button == GDK_BUTTON_SECONDARY && self->menu) {
    gtk_single_selection_set_selected(self->selection, gtk_list_item_get_position(item));
    sts_menu_pop_up(self->menu, GTK_WIDGET(self), x, y);
  } else if (item && button == GDK_BUTTON_PRIMARY && n_presses == 1) {
    GdkModifierType modifiers = gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture));
    /* A click on a check box adds, as a Ctrl+click does. */
    if (self->extra && self->extra->position == 0 && x < self->extra->width)
      modifiers |= GDK_CONTROL_MASK;
    g_signal_emit_by_name(self, "row-clicked", unwrap(gtk_list_item_get_item(item)).source_row, modifiers);
  }
}

static gboolean on_key(StsSheetView *self, guint key, guint code, GdkModifierType modifiers) {
  gpointer item = gtk_single_selection_get_selected_item(self->selection);

  modifiers &= gtk_accelerator_get_default_mod_mask();
  if (item && self->menu && (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && modifiers == GDK_SHIFT_MASK)))
    sts_menu_pop_up(self->menu, GTK_WIDGET(self), 40, 40);
  else if (item && GTK_IS_TREE_LIST_ROW(item) && (key == GDK_KEY_Left || key == GDK_KEY_Right) && !modifiers)
    gtk_tree_list_row_set_expanded(item, key == GDK_KEY_Right);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static GtkTreeListRow *get_tree_child(StsSheetView *self, GtkTreeListRow *parent, guint position) {
  GListModel *model = gtk_single_selection_get_model(self->selection);

  if (parent)
    return gtk_tree_list_row_get_child_row(parent, position);
  return model && GTK_IS_TREE_LIST_MODEL(model)
             ? gtk_tree_list_model_get_child_row(GTK_TREE_LIST_MODEL(model), position)
             : NULL;
}

void sts_sheet_view_select_path(StsSheetView *self, const guint32 *path, guint length) {
  g_autoptr(GtkTreeListRow) row = NULL;

  for (guint depth = 0; depth < length; depth++) {
    g_autoptr(GtkTreeListRow) parent = g_steal_pointer(&row);
    if (parent)
      gtk_tree_list_row_set_expanded(parent, TRUE);
    for (guint i = 0; (row = get_tree_child(self, parent, i)) && unwrap(row).source_row != path[depth]; i++)
      g_clear_object(&row);
    if (!row)
      return;
  }
  if (!row)
    return;
  gtk_single_selection_set_selected(self->selection, gtk_tree_list_row_get_position(row));
  scroll_to(self, gtk_tree_list_row_get_position(row));
}

void sts_sheet_view_expand_first(StsSheetView *self, guint n_levels) {
  g_autoptr(GtkTreeListRow) row = get_tree_child(self, NULL, 0);

  for (; row && n_levels > 0; n_levels--) {
    g_autoptr(GtkTreeListRow) parent = g_steal_pointer(&row);
    gtk_tree_list_row_set_expanded(parent, TRUE);
    row = get_tree_child(self, parent, 0);
  }
}

/* Row STS_NO_ROW is the header. */
static void append_row(const StsSheet *sheet, guint32 source_row, GString *text) {
  const char *separator = "";

  for (guint i = 0; i < sheet->columns->len; i++) {
    const char *title = sts_sheet_column(sheet, i)->label;
    g_autofree char *label = !title                     ? NULL
                             : source_row == STS_NO_ROW ? g_strdup(_(title))
                                                        : sts_sheet_label(sheet, source_row, i);
    if (label) {
      /* As in CSV, text must not become a spreadsheet's formula. */
      gboolean is_formula =
          sts_value_type_is_text(sts_sheet_column(sheet, i)->type) && *label && strchr("=+-@", *label);
      g_string_append_printf(text, "%s%s%s", separator, is_formula ? "'" : "", label);
      separator = "\t";
    }
  }
  g_string_append_c(text, '\n');
}

guint sts_sheet_view_copy(StsSheetView *self, gboolean all) {
  GListModel *rows = G_LIST_MODEL(self->selection);
  guint first = all ? 0 : gtk_single_selection_get_selected(self->selection);
  guint n_rows =
      all ? MIN(g_list_model_get_n_items(rows), MAX_COPIED_ROWS) : first != GTK_INVALID_LIST_POSITION;
  g_autoptr(GString) text = g_string_new(NULL);

  if (n_rows == 0)
    return 0;
  if (all)
    append_row(self->sheet, STS_NO_ROW, text);
  for (guint i = first; i < first + n_rows; i++) {
    g_autoptr(GObject) item = g_list_model_get_item(rows, i);
    append_row(self->sheet, unwrap(item).source_row, text);
  }
  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), text->str);
  return n_rows;
}

/* The widget. */

void sts_sheet_view_set_extra_column(StsSheetView *self, const StsExtraColumn *column, gpointer owner) {
  self->extra = column;
  self->extra_owner = owner;
}

void sts_sheet_view_set_menu(StsSheetView *self, GMenuModel *menu) {
  g_set_object(&self->menu, menu);
}

static gboolean sts_sheet_view_grab_focus(GtkWidget *widget) {
  StsSheetView *self = STS_SHEET_VIEW(widget);

  return gtk_widget_child_focus(gtk_widget_get_last_child(GTK_WIDGET(self->view)), GTK_DIR_TAB_FORWARD);
}

static void sts_sheet_view_dispose(GObject *object) {
  StsSheetView *self = STS_SHEET_VIEW(object);

  sts_query_cancel(&self->query);
  self->rebuilding = TRUE;
  G_OBJECT_CLASS(sts_sheet_view_parent_class)->dispose(object);
}

static void sts_sheet_view_finalize(GObject *object) {
  StsSheetView *self = STS_SHEET_VIEW(object);

  g_clear_pointer(&self->sheet, sts_sheet_unref);
  g_clear_pointer(&self->sorted, sts_sheet_unref);
  g_clear_pointer(&self->latest, sts_sheet_unref);
  g_clear_object(&self->menu);
  g_hash_table_unref(self->cells);
  g_free(self->when_empty);
  G_OBJECT_CLASS(sts_sheet_view_parent_class)->finalize(object);
}

static void sts_sheet_view_class_init(StsSheetViewClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = sts_sheet_view_dispose;
  G_OBJECT_CLASS(klass)->finalize = sts_sheet_view_finalize;
  GTK_WIDGET_CLASS(klass)->grab_focus = sts_sheet_view_grab_focus;
  g_signal_new("row-selected", STS_TYPE_SHEET_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT);
  g_signal_new("row-activated", STS_TYPE_SHEET_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT);
  g_signal_new("row-clicked", STS_TYPE_SHEET_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
               G_TYPE_UINT, G_TYPE_UINT);

  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), STS_UI("sts-sheet-view.ui"));
  STS_BIND(klass, StsSheetView, stack);
  STS_BIND(klass, StsSheetView, view);
  STS_BIND(klass, StsSheetView, empty_label);
  STS_BIND(klass, StsSheetView, selection);
  STS_CALLBACK(klass, on_selected);
  STS_CALLBACK(klass, on_activate);
  STS_CALLBACK(klass, on_pressed);
  STS_CALLBACK(klass, on_key);
}

static void sts_sheet_view_init(StsSheetView *self) {
  self->sort_column = -1;
  self->cells = g_hash_table_new(NULL, NULL);
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed", G_CALLBACK(on_sorter_changed),
                          self, G_CONNECT_SWAPPED);
}
