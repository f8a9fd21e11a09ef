#include "sts-gtk-fixes.h"

#include <gtk/gtk.h>

/* GTK moves the focus out of a hidden widget only after the next frame, and holds on to that widget until
 * then. If more is hidden around the focus meanwhile, it never lets go, and a pane would keep its capture. */
static void drop_focus(GtkWidget *widget) {
  GtkRoot *root = gtk_widget_get_root(widget);

  if (gtk_widget_is_focus(widget) && gtk_widget_get_mapped(GTK_WIDGET(root)))
    gtk_root_set_focus(root, NULL);
}

/* A widget that is hidden while a button is down never hears of the release, and its gesture keeps it alive.
 */
static void end_gestures(GtkWidget *widget) {
  g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(widget);

  for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
    g_autoptr(GtkEventController) controller = g_list_model_get_item(controllers, i);
    if (GTK_IS_GESTURE(controller))
      gtk_event_controller_reset(controller);
  }
}

static gboolean on_unmap(GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused) {
  GtkWidget *widget = g_value_get_object(values);

  drop_focus(widget);
  end_gestures(widget);
  /* One that is open when its window closes would go on taking the input of all the others. */
  if (GTK_IS_POPOVER(widget))
    gtk_widget_set_visible(widget, FALSE);
  return TRUE;
}

/* GTK 4.8 leaves a scrolled window connected to the settings, and calls it long after it is freed if the
 * desktop's kind of scroll bars changes. */
static gboolean on_unrealize(GSignalInvocationHint *hint, guint n_values, const GValue *values,
                             gpointer unused) {
  GtkWidget *widget = g_value_get_object(values);

  if (GTK_IS_SCROLLED_WINDOW(widget))
    g_signal_handlers_disconnect_by_data(gtk_widget_get_settings(widget), widget);
  return TRUE;
}

void sts_gtk_fixes_init(void) {
  g_autoptr(GTypeClass) with_signals = g_type_class_ref(GTK_TYPE_WIDGET);

  g_signal_add_emission_hook(g_signal_lookup("unmap", GTK_TYPE_WIDGET), 0, on_unmap, NULL, NULL);
  g_signal_add_emission_hook(g_signal_lookup("unrealize", GTK_TYPE_WIDGET), 0, on_unrealize, NULL, NULL);
}
