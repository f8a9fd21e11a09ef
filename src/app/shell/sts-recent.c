#include "sts-recent.h"

#include "sts-labels.h"
#include "sts-menus.h"
#include "sts-widgets.h"

enum { MAX_LISTED = 6 };

typedef struct {
  GtkWidget *group;
  char *uris; /* of what is listed */
} Listing;

void sts_recent_add(const char *path) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autofree char *uri = g_file_get_uri(file);
  GtkRecentData data = {.mime_type = (char *)"application/octet-stream",
                        .app_name = (char *)STS_APP_ID,
                        .app_exec = (char *)"stallscope %f"};

  if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
    gtk_recent_manager_add_full(gtk_recent_manager_get_default(), uri, &data);
}

static int compare_recency(gconstpointer a, gconstpointer b) {
  return g_date_time_compare(gtk_recent_info_get_modified((GtkRecentInfo *)b),
                             gtk_recent_info_get_modified((GtkRecentInfo *)a));
}

static void add_entry(GMenu *menu, GtkListBox *list, const char *uri) {
  g_autoptr(GFile) file = g_file_new_for_uri(uri);
  g_autofree char *parse_name = g_file_get_parse_name(file);
  g_autofree char *path = sts_label_text(parse_name);
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *folder = g_path_get_dirname(path);
  GtkWidget *row = sts_choice_row_new(name, folder);

  gtk_actionable_set_action_target(GTK_ACTIONABLE(row), "s", uri);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-uri");
  gtk_list_box_append(list, row);
  sts_menu_append_plain(menu, name, "win.open-uri", g_variant_new_string(uri));
}

static void update(GtkListBox *list) {
  Listing *listing = g_object_get_data(G_OBJECT(list), "listing");
  g_autolist(GtkRecentInfo) items =
      g_list_sort(gtk_recent_manager_get_items(gtk_recent_manager_get_default()), compare_recency);
  g_autoptr(GPtrArray) own = g_ptr_array_new();
  g_autoptr(GString) uris = g_string_new(NULL);

  for (const GList *item = items; item && own->len < MAX_LISTED; item = item->next) {
    if (gtk_recent_info_has_application(item->data, STS_APP_ID)) {
      g_ptr_array_add(own, item->data);
      g_string_append(uris, gtk_recent_info_get_uri(item->data));
    }
  }
  gtk_widget_set_visible(listing->group, own->len > 0);
  /* Any program's files set this off, and rebuilding a menu that is open would lose a click. */
  if (g_strcmp0(uris->str, listing->uris) == 0)
    return;
  g_free(listing->uris);
  listing->uris = g_strdup(uris->str);
  GMenu *menu = sts_menu_get_emptied("recent");
  sts_list_box_clear(list);
  for (guint i = 0; i < own->len; i++)
    add_entry(menu, list, gtk_recent_info_get_uri(g_ptr_array_index(own, i)));
}

static void listing_free(gpointer data) {
  Listing *listing = data;

  g_free(listing->uris);
  g_free(listing);
}

void sts_recent_show_in(GtkListBox *list, GtkWidget *group) {
  Listing listing = {group};

  g_object_set_data_full(G_OBJECT(list), "listing", g_memdup2(&listing, sizeof listing), listing_free);
  g_signal_connect_object(gtk_recent_manager_get_default(), "changed", G_CALLBACK(update), list,
                          G_CONNECT_SWAPPED);
  update(list);
}
