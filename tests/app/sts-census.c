#include "sts-census.h"

#include <gtk/gtk.h>
#include <malloc.h>

static GHashTable *widgets;

static void forget(gpointer unused, GObject *widget) {
  g_hash_table_remove(widgets, widget);
}

static gboolean on_map(GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused) {
  GObject *widget = g_value_get_object(values);

  /* A drag in an entry makes GTK 4.8 handle one event inside another, and lose a reference to its target. */
  if (gtk_widget_get_ancestor(GTK_WIDGET(widget), GTK_TYPE_TEXT))
    return TRUE;
  if (g_hash_table_add(widgets, widget))
    g_object_weak_ref(widget, forget, NULL);
  return TRUE;
}

void census_start(void) {
  widgets = g_hash_table_new(NULL, NULL);
  g_signal_add_emission_hook(g_signal_lookup("map", GTK_TYPE_WIDGET), 0, on_map, NULL, NULL);
}

static void describe(GtkWidget *widget, GString *text) {
  g_string_append_printf(text, "%s(%s", G_OBJECT_TYPE_NAME(widget),
                         GTK_IS_LABEL(widget) ? gtk_label_get_text(GTK_LABEL(widget)) : "");
  if (gtk_widget_get_first_child(widget))
    describe(gtk_widget_get_first_child(widget), text);
  g_string_append_c(text, ')');
}

void census_assert_no_strays(void) {
  g_autoptr(GList) alive = g_hash_table_get_keys(widgets);
  g_autoptr(GList) windows = gtk_window_list_toplevels();
  g_autoptr(GString) strays = g_string_new(NULL);

  /* The display keeps its one tooltip. */
  for (const GList *item = alive; item; item = item->next)
    if (!gtk_widget_get_parent(item->data) && !g_list_find(windows, item->data) &&
        !g_str_equal(gtk_widget_get_css_name(item->data), "tooltip"))
      describe(item->data, strays);
  g_assert_cmpstr(strays->str, ==, "");
}

/* AddressSanitizer has a heap of its own. */
size_t count_sanitized_bytes(void) __asm__("__sanitizer_get_current_allocated_bytes") __attribute__((weak));

gint64 census_count_heap_bytes(void) {
  return (gint64)(count_sanitized_bytes ? count_sanitized_bytes()
                                        : mallinfo2().uordblks + mallinfo2().hblkhd);
}
