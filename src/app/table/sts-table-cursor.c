#include "sts-table-cursor.h"

#include <glib/gi18n.h>
#include <math.h>

#include "sts-menus.h"
#include "sts-table-view-private.h"

enum { MAX_SLOTS = 190, ROWS_PER_WHEEL_STEP = 3 };

static guint32 count_rows(const StsTableView *self) {
  return self->rows ? sts_table_rows_count(self->rows) : 0;
}

static guint count_slots(const StsTableView *self) {
  return g_list_model_get_n_items(G_LIST_MODEL(self->slots));
}

static guint32 get_source_row(const StsTableView *self, guint32 position) {
  return self->rows ? sts_table_rows_get(self->rows, position).source_row : STS_NO_ROW;
}

guint32 sts_table_view_get_selected(StsTableView *self) {
  return get_source_row(self, self->cursor);
}

/* GTK_INVALID_LIST_POSITION if the selected row is out of sight. */
static guint find_cursor_slot(StsTableView *self) {
  guint32 slot = self->cursor - sts_table_view_get_top(self);

  return self->cursor != STS_NO_ROW && slot < count_slots(self) ? slot : GTK_INVALID_LIST_POSITION;
}

/* The selected row's, or else the first. */
static GtkWidget *get_focus_widget(StsTableView *self) {
  guint slot = find_cursor_slot(self);

  return sts_table_view_get_slot_widget(self, slot == GTK_INVALID_LIST_POSITION ? 0 : slot);
}

static gboolean focus_row(StsTableView *self) {
  return get_focus_widget(self) && gtk_widget_grab_focus(get_focus_widget(self));
}

static gboolean has_focus(StsTableView *self) {
  return gtk_widget_get_focus_child(GTK_WIDGET(self->stack)) != NULL;
}

/* Slots. */

static void show_rows(StsTableView *self) {
  if (self->updating)
    return;
  self->updating = TRUE;
  gtk_single_selection_set_selected(self->selection, find_cursor_slot(self));
  self->updating = FALSE;
  sts_table_view_update(self);
}

void sts_table_view_fill_slots(StsTableView *self) {
  guint n_slots = MIN(count_rows(self), self->n_fitting), n_before = count_slots(self);
  g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_object_unref);
  gboolean had_focus = has_focus(self);

  while (n_before + added->len < n_slots)
    g_ptr_array_add(added, g_object_new(G_TYPE_OBJECT, NULL));
  self->updating = TRUE;
  gtk_adjustment_configure(self->scroll, gtk_adjustment_get_value(self->scroll), 0, count_rows(self), 1,
                           n_slots, n_slots);
  g_list_store_splice(self->slots, MIN(n_before, n_slots), n_before - MIN(n_before, n_slots), added->pdata,
                      added->len);
  self->updating = FALSE;
  gtk_widget_set_visible(self->scroll_bar, count_rows(self) > n_slots);
  show_rows(self);
  if (had_focus)
    focus_row(self);
}

/* 0 while there is no row to measure. */
static int measure_row(StsTableView *self) {
  GtkWidget *row = sts_table_view_get_slot_widget(self, 0);
  int height = 0;

  if (row)
    gtk_widget_measure(row, GTK_ORIENTATION_VERTICAL, -1, NULL, &height, NULL, NULL);
  return height;
}

static GtkAdjustment *get_viewport(StsTableView *self) {
  return gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
}

static void fit_slots(gpointer data) {
  StsTableView *self = data;
  int room = (int)gtk_adjustment_get_page_size(get_viewport(self)), height = measure_row(self);
  guint n_fitting = room > 0 && height > 0 ? (guint)CLAMP(room / height, 1, MAX_SLOTS) : self->n_fitting;

  self->fit_source = 0;
  if (n_fitting == self->n_fitting)
    return;
  self->n_fitting = n_fitting;
  sts_table_view_fill_slots(self);
}

/* This comes in the middle of a layout, when no widget may be added. */
static void on_viewport_changed(StsTableView *self) {
  if (!self->fit_source && gtk_widget_get_root(GTK_WIDGET(self)))
    self->fit_source = g_idle_add_once(fit_slots, self);
}

/* The cursor. */

static void set_cursor(StsTableView *self, guint32 position) {
  gboolean moves = position != self->cursor;

  self->cursor = position;
  show_rows(self);
  if (moves && position != STS_NO_ROW)
    g_signal_emit_by_name(self, "row-selected", get_source_row(self, position));
}

void sts_table_view_move_cursor(StsTableView *self, guint32 position) {
  guint32 top = sts_table_view_get_top(self), n_slots = count_slots(self);

  if (position >= count_rows(self))
    return;
  if (position < top || position >= top + n_slots)
    gtk_adjustment_set_value(self->scroll, position < top ? position : position - n_slots + 1);
  set_cursor(self, position);
  if (has_focus(self))
    focus_row(self);
}

void sts_table_view_set_open(StsTableView *self, guint32 position, gboolean open) {
  guint32 n_before = count_rows(self), cursor = self->cursor;

  sts_table_rows_set_open(self->rows, position, open);
  gint64 moved = (gint64)cursor + count_rows(self) - n_before;
  if (cursor != STS_NO_ROW && cursor > position)
    self->cursor = moved > position ? (guint32)moved : STS_NO_ROW;
  sts_table_view_fill_slots(self);
  /* The selected row has been folded away. */
  if (self->cursor == STS_NO_ROW && cursor != STS_NO_ROW)
    sts_table_view_move_cursor(self, position);
}

static void on_slot_selected(StsTableView *self) {
  guint slot = gtk_single_selection_get_selected(self->selection);

  if (!self->updating)
    set_cursor(self, slot == GTK_INVALID_LIST_POSITION ? STS_NO_ROW : sts_table_view_get_top(self) + slot);
}

static void on_slot_activated(StsTableView *self, guint slot) {
  g_signal_emit_by_name(self, "row-activated", get_source_row(self, sts_table_view_get_top(self) + slot));
}

/* The pointer. */

/* Titles take no focus, so this is how the keyboard sorts. */
static void pop_up_menu(StsTableView *self, double x, double y) {
  g_autoptr(GMenu) menu = g_menu_new();
  g_autoptr(GMenu) columns = g_menu_new();

  for (guint i = 0; i < self->columns->len; i++) {
    const char *title = g_array_index(self->columns, StsResultColumn, i).label;
    if (title)
      sts_menu_append_plain(columns, _(title), "view.sort", g_variant_new_int32((int)i));
  }
  g_menu_append_section(menu, NULL, G_MENU_MODEL(self->menu));
  g_menu_append_submenu(menu, _("_Sort By"), G_MENU_MODEL(columns));
  sts_menu_pop_up(G_MENU_MODEL(menu), GTK_WIDGET(self), x, y);
}

static void on_pressed(StsTableView *self, int n_presses, double x, double y, GtkGestureSingle *gesture) {
  GtkWidget *picked = gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT), *row = NULL;
  guint button = gtk_gesture_single_get_current_button(gesture), slot = 0;

  for (; picked && (row = sts_table_view_get_slot_widget(self, slot)); slot++)
    if (picked == row || gtk_widget_is_ancestor(picked, row))
      break;
  if (!row)
    return;
  guint32 position = sts_table_view_get_top(self) + slot;
  if (button == GDK_BUTTON_SECONDARY) {
    sts_table_view_move_cursor(self, position);
    pop_up_menu(self, x, y);
  } else if (button == GDK_BUTTON_PRIMARY && n_presses == 1) {
    GdkModifierType modifiers = gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture));
    /* A click on a check box adds, as a Ctrl+click does. */
    GtkWidget *first_cell = gtk_widget_get_first_child(row);
    if (self->extra && self->extra->position == 0 &&
        (picked == first_cell || gtk_widget_is_ancestor(picked, first_cell)))
      modifiers |= GDK_CONTROL_MASK;
    g_signal_emit_by_name(self, "row-clicked", get_source_row(self, position), modifiers);
  }
}

static gboolean on_scroll(StsTableView *self, double dx, double dy, GtkEventControllerScroll *controller) {
  if (gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(controller)) & GDK_SHIFT_MASK ||
      fabs(dx) > fabs(dy))
    return GDK_EVENT_PROPAGATE;
  dy *= gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL
            ? ROWS_PER_WHEEL_STEP
            : 2.0 / MAX(measure_row(self), 1);
  gtk_adjustment_set_value(self->scroll, gtk_adjustment_get_value(self->scroll) + dy);
  return GDK_EVENT_STOP;
}

/* The keys. */

/* With nothing selected, any step selects the first row in sight. */
static void step(StsTableView *self, gint64 distance) {
  gint64 position = self->cursor == STS_NO_ROW ? sts_table_view_get_top(self) : self->cursor + distance;

  sts_table_view_move_cursor(self, CLAMP(position, 0, count_rows(self) - 1));
}

/* In a tree it closes and opens rows, and goes out and in. A table scrolls. */
static void step_sideways(StsTableView *self, int direction) {
  StsTableRow row = sts_table_rows_get(self->rows, self->cursor);
  GtkAdjustment *across = gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(self->view));

  if (!self->table->children)
    gtk_adjustment_set_value(across, gtk_adjustment_get_value(across) +
                                         direction * gtk_adjustment_get_page_size(across) / 4);
  else if (row.has_children && row.is_open != (direction > 0))
    sts_table_view_set_open(self, self->cursor, direction > 0);
  else if (self->cursor == STS_NO_ROW || row.is_open)
    step(self, 1);
  else if (direction < 0)
    sts_table_view_move_cursor(self, sts_table_rows_find_parent(self->rows, self->cursor));
}

static void pop_up_menu_by_key(StsTableView *self) {
  enum { MENU_LEFT = 40 };
  graphene_rect_t bounds;

  step(self, 0);
  if (get_focus_widget(self) && gtk_widget_compute_bounds(get_focus_widget(self), GTK_WIDGET(self), &bounds))
    pop_up_menu(self, MENU_LEFT, bounds.origin.y + bounds.size.height);
}

static gboolean on_key(StsTableView *self, guint key, guint code, GdkModifierType modifiers) {
  modifiers &= gtk_accelerator_get_default_mod_mask();
  if (count_rows(self) == 0 || modifiers & GDK_ALT_MASK || !has_focus(self))
    return GDK_EVENT_PROPAGATE;
  if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && modifiers == GDK_SHIFT_MASK))
    pop_up_menu_by_key(self);
  else if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    step(self, key == GDK_KEY_Up ? -1 : 1);
  else if (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down)
    step(self, (key == GDK_KEY_Page_Up ? -1 : 1) * (gint64)count_slots(self));
  else if (key == GDK_KEY_Home || key == GDK_KEY_End)
    sts_table_view_move_cursor(self, key == GDK_KEY_Home ? 0 : count_rows(self) - 1);
  else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    step_sideways(self, key == GDK_KEY_Left ? -1 : 1);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
    step(self, 0);
  else
    return GDK_EVENT_PROPAGATE;
  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    g_signal_emit_by_name(self, "row-activated", sts_table_view_get_selected(self));
  return GDK_EVENT_STOP;
}

/* The table is one stop for Tab, which would otherwise go through every row, and arriving selects nothing. */
gboolean sts_table_view_focus(GtkWidget *widget, GtkDirectionType direction) {
  StsTableView *self = (StsTableView *)widget;
  GtkWidget *child = gtk_widget_get_focus_child(widget);

  if (GTK_IS_POPOVER(child))
    return gtk_widget_child_focus(child, direction);
  if (count_rows(self) == 0)
    return gtk_widget_child_focus(GTK_WIDGET(self->stack), direction);
  return !has_focus(self) && focus_row(self);
}

gboolean sts_table_view_grab_focus(GtkWidget *widget) {
  return focus_row((StsTableView *)widget);
}

void sts_table_view_select_any(StsTableView *self) {
  if (count_rows(self) == 0)
    return;
  step(self, 0);
  focus_row(self);
}

void sts_table_view_init_cursor(StsTableView *self) {
  enum { FIRST_GUESS = 8 };
  gpointer click = gtk_gesture_click_new(), keys = gtk_event_controller_key_new();
  gpointer scroll = gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  const struct {
    gpointer source;
    const char *signal;
    GCallback callback;
  } handlers[] = {
      {click, "pressed", G_CALLBACK(on_pressed)},
      {keys, "key-pressed", G_CALLBACK(on_key)},
      {scroll, "scroll", G_CALLBACK(on_scroll)},
      {self->scroll, "value-changed", G_CALLBACK(show_rows)},
      {get_viewport(self), "changed", G_CALLBACK(on_viewport_changed)},
      {self->selection, "notify::selected", G_CALLBACK(on_slot_selected)},
      {self->view, "activate", G_CALLBACK(on_slot_activated)},
  };

  self->cursor = STS_NO_ROW;
  self->n_fitting = FIRST_GUESS;
  gtk_gesture_single_set_button(click, 0);
  for (gsize i = 0; i < G_N_ELEMENTS(handlers); i++) {
    g_signal_connect_object(handlers[i].source, handlers[i].signal, handlers[i].callback, self,
                            G_CONNECT_SWAPPED);
    if (!GTK_IS_EVENT_CONTROLLER(handlers[i].source))
      continue;
    gtk_event_controller_set_propagation_phase(handlers[i].source, GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(GTK_WIDGET(self), handlers[i].source);
  }
}
