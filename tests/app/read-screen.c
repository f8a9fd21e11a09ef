/* A screen reader's view, over AT-SPI. It is a program of its own, since the window must be free to answer.
 *
 *   read-screen          prints "role|name" for everything that takes the focus
 *   read-screen listen   prints "ready", and then each new name of whatever has the focus */
#include <atspi/atspi.h>
#include <locale.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AtspiAccessible, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AtspiStateSet, g_object_unref)

/* GTK also lists the pages that have never been shown. */
static gboolean has_size(AtspiAccessible *accessible) {
  g_autofree AtspiRect *box =
      atspi_component_get_extents(ATSPI_COMPONENT(accessible), ATSPI_COORD_TYPE_WINDOW, NULL);

  return box && box->width > 0;
}

static void print_tree(AtspiAccessible *accessible) {
  g_autoptr(AtspiStateSet) states = atspi_accessible_get_state_set(accessible);

  if (atspi_state_set_contains(states, ATSPI_STATE_FOCUSABLE) && has_size(accessible)) {
    g_autofree char *role = atspi_accessible_get_role_name(accessible, NULL);
    g_autofree char *name = atspi_accessible_get_name(accessible, NULL);
    g_print("%s|%s\n", role, name ? g_strdelimit(name, "\n", ' ') : "");
  }
  for (int i = 0, n_children = atspi_accessible_get_child_count(accessible, NULL); i < n_children; i++) {
    g_autoptr(AtspiAccessible) child = atspi_accessible_get_child_at_index(accessible, i, NULL);
    if (child)
      print_tree(child);
  }
}

static void on_renamed(AtspiEvent *event, void *unused) {
  g_autoptr(AtspiStateSet) states = atspi_accessible_get_state_set(event->source);

  if (atspi_state_set_contains(states, ATSPI_STATE_FOCUSED) && G_VALUE_HOLDS_STRING(&event->any_data))
    g_print("%s\n", g_value_get_string(&event->any_data));
  g_boxed_free(ATSPI_TYPE_EVENT, event);
}

int main(int argc, char **argv) {
  (void)setlocale(LC_ALL, "");
  atspi_init();
  atspi_set_timeout(60000, 60000);
  if (argc == 1) {
    g_autoptr(AtspiAccessible) desktop = atspi_get_desktop(0);
    print_tree(desktop);
    return 0;
  }
  if (!atspi_event_listener_register_from_callback(on_renamed, NULL, NULL,
                                                   "object:property-change:accessible-name", NULL))
    return 1;
  g_print("ready\n");
  atspi_event_main();
  return 0;
}
