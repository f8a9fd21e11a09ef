#include "sts-settings.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

/* The build puts these files beside the program. */
static char *find_folder(const char *name, const char *when_installed) {
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname(program ? program : ".");
  g_autofree char *path = g_build_filename(folder, name, NULL);

  return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&folder) : g_strdup(when_installed);
}

char *sts_settings_find_data(const char *name) {
  g_autofree char *folder = find_folder(name, STS_DATA_DIR "/" GETTEXT_PACKAGE);

  return g_build_filename(folder, name, NULL);
}

GSettings *sts_settings_get(void) {
  static GSettings *settings;

  if (settings)
    return settings;
  /* The prefix need not be among the folders that GLib searches. */
  g_autofree char *folder = find_folder("gschemas.compiled", STS_DATA_DIR "/glib-2.0/schemas");
  g_autoptr(GSettingsSchemaSource) source =
      g_settings_schema_source_new_from_directory(folder, NULL, TRUE, NULL);
  g_autoptr(GSettingsSchema) schema =
      source ? g_settings_schema_source_lookup(source, STS_APP_ID, FALSE) : NULL;
  settings = schema ? g_settings_new_full(schema, NULL, NULL) : g_settings_new(STS_APP_ID);
  return settings;
}

StsToggles sts_settings_get_toggles(void) {
  StsToggles toggles = 0;

  for (guint toggle = 0; toggle < STS_N_TOGGLES; toggle++)
    toggles |= g_settings_get_boolean(sts_settings_get(), sts_toggles[toggle].name) << toggle;
  return toggles;
}

static char *get_layout_path(void) {
  return g_build_filename(g_get_user_config_dir(), GETTEXT_PACKAGE, "layout.json", NULL);
}

static void set_aside(const char *path, const char *cause, char **warning) {
  g_autofree char *aside = NULL;

  for (guint number = 1; !aside || g_file_test(aside, G_FILE_TEST_EXISTS); number++) {
    g_free(aside);
    aside = g_strdup_printf("%s.damaged-%u", path, number);
  }
  g_autofree char *name = g_filename_display_name(g_rename(path, aside) == 0 ? aside : path);
  g_autofree char *valid_cause = g_utf8_make_valid(cause, -1);
  *warning = g_strdup_printf(_("The saved lane layout could not be read (%s). It is kept as %s."),
                             valid_cause, name);
}

StsLayout *sts_settings_load_layout(char **warning) {
  g_autofree char *path = get_layout_path();
  g_autofree char *text = NULL;
  g_autoptr(GError) error = NULL;
  gsize length;
  StsLayout *layout = g_file_get_contents(path, &text, &length, &error)
                          ? sts_layout_from_json(text, (gssize)length, &error)
                          : NULL;

  if (layout)
    return layout;
  if (warning && !g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    set_aside(path, error->message, warning);
  return sts_layout_new();
}

StsLayout *sts_settings_copy_layout(const StsLayout *layout) {
  StsLayout *copy = sts_layout_new();
  GHashTableIter each;
  gpointer key, settings;

  copy->sort_by = layout->sort_by;
  for (g_hash_table_iter_init(&each, layout->lanes); g_hash_table_iter_next(&each, &key, &settings);)
    sts_layout_set(copy, key, *(StsLaneSettings *)settings);
  return copy;
}

void sts_settings_save_layout(const StsLayout *layout, char **warning) {
  g_autofree char *path = get_layout_path();
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *text = sts_layout_to_json(layout);
  g_autoptr(StsLayout) saved = sts_settings_load_layout(warning);
  g_autoptr(GError) error = NULL;

  if (*warning && g_file_test(path, G_FILE_TEST_EXISTS))
    return;
  g_mkdir_with_parents(folder, 0700);
  if (!g_file_set_contents(path, text, -1, &error)) {
    g_free(*warning);
    *warning = g_strdup_printf(_("The lane layout could not be saved: %s"), error->message);
  }
}

GStrv sts_settings_list_symbol_dirs(const char *const *first) {
  g_auto(GStrv) saved = g_settings_get_strv(sts_settings_get(), "symbol-folders");
  g_autoptr(GStrvBuilder) all = g_strv_builder_new();

  if (first)
    g_strv_builder_addv(all, (const char **)first);
  g_strv_builder_addv(all, (const char **)saved);
  return g_strv_builder_end(all);
}
