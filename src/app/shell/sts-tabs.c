#include "sts-tabs.h"

#include <glib/gi18n.h>

#include "sts-why-panes.h"

/* In their order: each one's name, which is stored in users' settings, and its StsTablePane's prefix. */
#define EACH_TAB(TAB) \
  TAB("details", sts_range_details) \
  TAB("summary", sts_range_summary) \
  TAB("tree", sts_call_tree_pane) \
  TAB("threads", sts_threads_pane) \
  TAB("spans", sts_spans_pane) \
  TAB("why", sts_why_pane) \
  TAB("waits", sts_waits_pane) \
  TAB("compare", sts_compare_pane)

#define DECLARATION(name, prefix) GType prefix##_get_type(void);
#define ROW(name, prefix) {name, prefix##_get_type},

EACH_TAB(DECLARATION)

static const struct {
  const char *name;
  GType (*get_type)(void);
} tabs[] = {EACH_TAB(ROW)};

GtkWidget *sts_tabs_add_next(GtkStack *stack) {
  for (gsize i = 0; i < G_N_ELEMENTS(tabs); i++) {
    if (gtk_stack_get_child_by_name(stack, tabs[i].name))
      continue;
    GtkWidget *pane = g_object_new(tabs[i].get_type(), NULL);
    gtk_stack_add_titled(stack, pane, tabs[i].name, _(STS_TABLE_PANE_CLASS(G_OBJECT_GET_CLASS(pane))->name));
    return pane;
  }
  return NULL;
}

void sts_tabs_show(GtkStack *stack, const char *name) {
  gtk_stack_set_visible_child_name(stack, gtk_stack_get_child_by_name(stack, name) ? name : "why");
  if (g_str_equal(name, "outliers"))
    sts_why_pane_show_outliers(STS_WHY_PANE(gtk_stack_get_visible_child(stack)));
}

GtkEventController *sts_tabs_new_shortcuts(void) {
  enum { N_DIGITS = 9 };
  GtkEventController *shortcuts = gtk_shortcut_controller_new();

  for (guint i = 0; i < MIN(G_N_ELEMENTS(tabs), N_DIGITS); i++)
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(shortcuts),
        gtk_shortcut_new_with_arguments(gtk_keyval_trigger_new(GDK_KEY_1 + i, GDK_ALT_MASK),
                                        gtk_named_action_new("view.show-table"), "s", tabs[i].name));
  return shortcuts;
}
