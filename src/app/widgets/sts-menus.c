#include "sts-menus.h"

GMenu *sts_menu_get(const char *id) {
  return gtk_application_get_menu_by_id(GTK_APPLICATION(g_application_get_default()), id);
}

GMenu *sts_menu_get_emptied(const char *id) {
  g_menu_remove_all(sts_menu_get(id));
  return sts_menu_get(id);
}

void sts_menu_append_plain(GMenu *menu, const char *label, const char *action, GVariant *target) {
  g_autoptr(GString) escaped = g_string_new(label);

  g_string_replace(escaped, "_", "__", 0);
  g_autoptr(GMenuItem) item = g_menu_item_new(escaped->str, NULL);
  g_menu_item_set_action_and_target_value(item, action, target);
  g_menu_append_item(menu, item);
}

static gboolean drop_popover(gpointer popover) {
  gtk_widget_unparent(popover);
  return G_SOURCE_REMOVE;
}

/* The chosen item's action runs after the popover has closed, and needs its parent. */
static void on_popover_closed(GtkWidget *popover) {
  if (gtk_widget_get_parent(popover) && gtk_widget_get_mapped(gtk_widget_get_parent(popover)))
    gtk_widget_grab_focus(gtk_widget_get_parent(popover));
  g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, drop_popover, g_object_ref(popover), g_object_unref);
}

static void restore_tooltip(GtkWidget *widget) {
  gtk_widget_set_has_tooltip(widget, TRUE);
}

/* GTK goes on showing the tooltip of what the pointer was last over, on top of the menu. */
static void suspend_tooltips(GtkWidget *widget, GtkWidget *popover) {
  if (gtk_widget_get_has_tooltip(widget)) {
    gtk_widget_set_has_tooltip(widget, FALSE);
    g_signal_connect_object(popover, "closed", G_CALLBACK(restore_tooltip), widget, G_CONNECT_SWAPPED);
  }
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    if (gtk_widget_get_mapped(child))
      suspend_tooltips(child, popover);
}

void sts_menu_pop_up(GMenuModel *menu, GtkWidget *parent, double x, double y) {
  GtkWidget *popover = gtk_popover_menu_new_from_model(menu);

  suspend_tooltips(parent, popover);
  gtk_widget_trigger_tooltip_query(parent);
  gtk_widget_set_parent(popover, parent);
  gtk_widget_set_halign(popover, GTK_ALIGN_START);
  gtk_popover_set_has_arrow(GTK_POPOVER(popover), FALSE);
  gtk_popover_set_pointing_to(GTK_POPOVER(popover), &(GdkRectangle){(int)x, (int)y, 1, 1});
  g_signal_connect(popover, "closed", G_CALLBACK(on_popover_closed), NULL);
  g_signal_connect_object(parent, "unrealize", G_CALLBACK(gtk_widget_unparent), popover, G_CONNECT_SWAPPED);
  gtk_popover_popup(GTK_POPOVER(popover));
}
