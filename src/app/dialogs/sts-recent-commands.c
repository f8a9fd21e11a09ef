#include "sts-recent-commands.h"

#include <glib/gi18n.h>

#include "sts-settings.h"
#include "sts-widgets.h"

#define KEY "recent-commands"

enum { MAX_COMMANDS = 8, SECONDS_A_DAY = 24 * 60 * 60 };

typedef struct {
  GtkMenuButton *button;
  StsCommandChosenFunc chosen;
  gpointer owner;
} Offer;

static gboolean may_keep(const char *command, gint64 age) {
  static const char secret[] = "(passw(or)?d|secret|token|api[-_]?key|access[-_]?key)\\w*=|"
                               "--?(passw(or)?d|secret|token)\\b|authorization:|://[^/\\s]*:[^/\\s]*@";
  gboolean is_enabled;
  int max_days; /* -1 for no limit */

  g_object_get(gtk_settings_get_default(), "gtk-recent-files-enabled", &is_enabled,
               "gtk-recent-files-max-age", &max_days, NULL);
  return is_enabled && (max_days < 0 || age < (gint64)max_days * SECONDS_A_DAY) && *command &&
         *command != ' ' && !g_regex_match_simple(secret, command, G_REGEX_CASELESS, 0);
}

/* Also drops those that may no longer be kept. */
void sts_recent_commands_add(const char *command, const char *folder) {
  g_autoptr(GVariant) old = g_settings_get_value(sts_settings_get(), KEY);
  gint64 now = g_get_real_time() / G_USEC_PER_SEC, time;
  const char *old_command, *old_folder;
  guint n_kept = may_keep(command, 0);
  GVariantBuilder kept;
  GVariantIter each;

  g_variant_builder_init(&kept, G_VARIANT_TYPE("a(ssx)"));
  if (n_kept > 0)
    g_variant_builder_add(&kept, "(ssx)", command, folder, now);
  g_variant_iter_init(&each, old);
  while (g_variant_iter_next(&each, "(&s&sx)", &old_command, &old_folder, &time))
    if (may_keep(old_command, now - MAX(time, 0)) &&
        !(g_str_equal(old_command, command) && g_str_equal(old_folder, folder)) && n_kept++ < MAX_COMMANDS)
      g_variant_builder_add(&kept, "(ssx)", old_command, old_folder, time);
  g_settings_set_value(sts_settings_get(), KEY, g_variant_builder_end(&kept));
}

/* Version 0.1 kept only the last command, under keys of its own. */
static void bring_up_to_date(void) {
  g_autofree char *command = g_settings_get_string(sts_settings_get(), "record-command");
  g_autofree char *folder = g_settings_get_string(sts_settings_get(), "record-folder");

  sts_recent_commands_add(command, folder);
  g_settings_reset(sts_settings_get(), "record-command");
  g_settings_reset(sts_settings_get(), "record-folder");
}

static void choose(const Offer *offer, GObject *row) {
  offer->chosen(offer->owner, g_object_get_data(row, "command"), g_object_get_data(row, "folder"));
}

static void on_row_activated(const Offer *offer, GObject *row) {
  choose(offer, row);
  gtk_menu_button_popdown(offer->button);
}

static void on_clear(GtkMenuButton *button) {
  g_settings_reset(sts_settings_get(), KEY);
  gtk_menu_button_popdown(button);
  gtk_widget_set_visible(GTK_WIDGET(button), FALSE);
}

static GtkWidget *make_list(const Offer *offer) {
  g_autoptr(GVariant) commands = g_settings_get_value(sts_settings_get(), KEY);
  GtkWidget *list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "width-request",
                                 420, "css-classes", (const char *[]){"navigation-sidebar", NULL}, NULL);
  char *command, *folder;

  for (gsize i = 0; i < g_variant_n_children(commands); i++) {
    g_variant_get_child(commands, i, "(ssx)", &command, &folder, NULL);
    GtkWidget *row = sts_choice_row_new(command, folder);
    g_object_set_data_full(G_OBJECT(row), "command", command, g_free);
    g_object_set_data_full(G_OBJECT(row), "folder", folder, g_free);
    gtk_list_box_append(GTK_LIST_BOX(list), row);
    if (i == 0)
      choose(offer, G_OBJECT(row));
  }
  gtk_widget_set_visible(GTK_WIDGET(offer->button), g_variant_n_children(commands) > 0);
  g_signal_connect_swapped(list, "row-activated", G_CALLBACK(on_row_activated), (gpointer)offer);
  return list;
}

void sts_recent_commands_offer(GtkMenuButton *button, StsCommandChosenFunc chosen, gpointer owner) {
  Offer *offer = g_memdup2(&(Offer){button, chosen, owner}, sizeof *offer);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 6);
  GtkWidget *clear = gtk_button_new_with_mnemonic(_("_Clear Recent Commands"));

  g_object_set_data_full(G_OBJECT(button), "offer", offer, g_free);
  bring_up_to_date();
  gtk_box_append(GTK_BOX(box), make_list(offer));
  gtk_box_append(GTK_BOX(box), clear);
  g_signal_connect_swapped(clear, "clicked", G_CALLBACK(on_clear), button);
  gtk_menu_button_set_popover(button, g_object_new(GTK_TYPE_POPOVER, "child", box, NULL));
}
