#include "sts-accessibility.h"

#include <glib/gi18n.h>

#define IS_NAMED "sts-is-named"

void sts_set_name(GtkWidget *widget, const char *name) {
  gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  if (!GTK_IS_BUTTON(widget))
    return;
  gtk_accessible_reset_relation(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  g_object_set_data(G_OBJECT(widget), IS_NAMED, widget);
}

/* Prepends to @labels, in the order of reading. */
static GList *find_labels(GtkWidget *widget, GList *labels) {
  for (GtkWidget *child = gtk_widget_get_last_child(widget); child;
       child = gtk_widget_get_prev_sibling(child))
    labels = find_labels(child, labels);
  return GTK_IS_LABEL(widget) ? g_list_prepend(labels, widget) : labels;
}

/* Takes @labels. A relation follows them as their texts change. */
static void name_after(GtkWidget *widget, GList *labels) {
  GtkAccessibleRelation relation = GTK_ACCESSIBLE_RELATION_LABELLED_BY;
  g_auto(GValue) value = G_VALUE_INIT;

  gtk_accessible_relation_init_value(relation, &value);
  g_value_set_pointer(&value, labels);
  gtk_accessible_reset_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL);
  gtk_accessible_update_relation_value(GTK_ACCESSIBLE(widget), 1, &relation, &value);
}

static void describe_choice(GtkWidget *button, GParamSpec *property, GtkDropDown *drop_down) {
  gpointer choice = gtk_drop_down_get_selected_item(drop_down);

  if (GTK_IS_STRING_OBJECT(choice))
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   gtk_string_object_get_string(choice), -1);
}

/* In a drop-down or a menu button, it is an inner button that takes the focus. */
static void name_button(GtkWidget *button) {
  GtkWidget *parent = gtk_widget_get_parent(button);
  const char *tooltip = gtk_widget_get_tooltip_text(GTK_IS_MENU_BUTTON(parent) ? parent : button);
  GList *labels = GTK_IS_DROP_DOWN(parent) ? g_list_prepend(NULL, parent) : find_labels(button, NULL);

  g_object_set_data(G_OBJECT(button), IS_NAMED, button);
  if (labels)
    name_after(button, labels);
  else if (tooltip)
    sts_set_name(button, tooltip);
  else if (gtk_widget_has_css_class(button, "close") && gtk_widget_get_ancestor(button, GTK_TYPE_SEARCH_BAR))
    sts_set_name(button, _("Close"));
  if (GTK_IS_DROP_DOWN(parent)) {
    g_signal_connect_object(parent, "notify::selected-item", G_CALLBACK(describe_choice), button,
                            G_CONNECT_SWAPPED);
    describe_choice(button, NULL, GTK_DROP_DOWN(parent));
  }
}

static gboolean on_map(GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused) {
  GObject *widget = g_value_get_object(values);

  /* A tab names itself, and gets a new label whenever its title changes. */
  if (GTK_IS_STACK_SWITCHER(gtk_widget_get_parent(GTK_WIDGET(widget))))
    return TRUE;
  if (GTK_IS_BUTTON(widget) && !g_object_get_data(widget, IS_NAMED))
    name_button(GTK_WIDGET(widget));
  else if (GTK_IS_EXPANDER(widget) && gtk_expander_get_label_widget(GTK_EXPANDER(widget)))
    name_after(GTK_WIDGET(widget), find_labels(gtk_expander_get_label_widget(GTK_EXPANDER(widget)), NULL));
  return TRUE;
}

void sts_accessibility_init(void) {
  g_autoptr(GTypeClass) widgets = g_type_class_ref(GTK_TYPE_WIDGET);

  g_signal_add_emission_hook(g_signal_lookup("map", GTK_TYPE_WIDGET), 0, on_map, NULL, NULL);
}
