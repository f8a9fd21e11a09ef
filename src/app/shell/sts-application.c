#include "sts-application.h"

#include <glib/gi18n.h>

#include "sts-accessibility.h"
#include "sts-gtk-fixes.h"
#include "sts-resources.h"
#include "sts-settings.h"
#include "sts-window.h"

struct _StsApplication {
  AdwApplication parent_instance;
  GStrv paths, symbol_dirs;
  gboolean demo, version;
};

G_DEFINE_FINAL_TYPE(StsApplication, sts_application, ADW_TYPE_APPLICATION)

static void open_window(StsApplication *self, const char *path) {
  StsWindow *window = sts_window_new(GTK_APPLICATION(self), (const char *const *)self->symbol_dirs);

  if (path)
    sts_window_open(window, path);
  gtk_window_present(GTK_WINDOW(window));
}

static void sts_application_activate(GApplication *application) {
  StsApplication *self = STS_APPLICATION(application);
  g_autofree char *demo = self->demo ? sts_settings_find_data(STS_DEFAULT_DEMO) : NULL;

  for (char **path = self->paths; path && *path; path++)
    open_window(self, *path);
  if (demo || !self->paths)
    open_window(self, demo);
}

static int sts_application_handle_local_options(GApplication *application, GVariantDict *options) {
  if (!STS_APPLICATION(application)->version)
    return -1;
  g_print("stallscope %s\n", STS_VERSION);
  return EXIT_SUCCESS;
}

static void apply_color_scheme(GSettings *settings) {
  adw_style_manager_set_color_scheme(adw_style_manager_get_default(),
                                     g_settings_get_enum(settings, "color-scheme"));
}

static void on_new_window(GSimpleAction *action, GVariant *parameter, gpointer self) {
  open_window(self, NULL);
}

static void on_about(GSimpleAction *action, GVariant *parameter, gpointer self) {
  adw_show_about_window(gtk_application_get_active_window(self), "application-name", _("Stallscope"),
                        "application-icon", STS_APP_ID, "version", STS_VERSION, "comments",
                        _("Tells why a thread was not running."), "license-type", GTK_LICENSE_MIT_X11, NULL);
}

/* g_application_quit() would not wait for the files that are being written. */
static void on_quit(GSimpleAction *action, GVariant *parameter, gpointer self) {
  for (const GList *windows; (windows = gtk_application_get_windows(self));)
    gtk_window_destroy(windows->data);
}

/* Current versions of libadwaita warn of a style-hc.css, and GTK 4.8 has no media queries to replace it. */
static void apply_contrast(AdwStyleManager *style, GParamSpec *unused, GtkCssProvider *provider) {
  if (adw_style_manager_get_high_contrast(style))
    gtk_css_provider_load_from_resource(provider, "/org/stallscope/Stallscope/high-contrast.css");
  else
    gtk_css_provider_load_from_data(provider, "", 0);
}

static void follow_contrast(void) {
  AdwStyleManager *style = adw_style_manager_get_default();
  g_autoptr(GtkCssProvider) provider = gtk_css_provider_new();

  gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(provider),
                                             GTK_STYLE_PROVIDER_PRIORITY_APPLICATION + 1);
  g_signal_connect_object(style, "notify::high-contrast", G_CALLBACK(apply_contrast), provider, 0);
  apply_contrast(style, NULL, provider);
}

static void sts_application_startup(GApplication *application) {
  static const GActionEntry entries[] = {
      {"new-window", on_new_window}, {"about", on_about}, {"quit", on_quit}};
  g_autoptr(GAction) color_scheme = g_settings_create_action(sts_settings_get(), "color-scheme");

  G_APPLICATION_CLASS(sts_application_parent_class)->startup(application);
  sts_gtk_fixes_init();
  sts_accessibility_init();
  gtk_window_set_default_icon_name(STS_APP_ID);
  g_action_map_add_action_entries(G_ACTION_MAP(application), entries, G_N_ELEMENTS(entries), application);
  g_action_map_add_action(G_ACTION_MAP(application), color_scheme);
  g_signal_connect(sts_settings_get(), "changed::color-scheme", G_CALLBACK(apply_color_scheme), NULL);
  apply_color_scheme(sts_settings_get());
  follow_contrast();
}

static void sts_application_finalize(GObject *object) {
  g_strfreev(STS_APPLICATION(object)->paths);
  g_strfreev(STS_APPLICATION(object)->symbol_dirs);
  G_OBJECT_CLASS(sts_application_parent_class)->finalize(object);
}

static void sts_application_class_init(StsApplicationClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_application_finalize;
  G_APPLICATION_CLASS(klass)->startup = sts_application_startup;
  G_APPLICATION_CLASS(klass)->activate = sts_application_activate;
  G_APPLICATION_CLASS(klass)->handle_local_options = sts_application_handle_local_options;
  /* Named here so that the linker takes the resources from the static library. */
  g_resources_register(sts_get_resource());
}

static void sts_application_init(StsApplication *self) {
  const GOptionEntry entries[] = {
      {"demo", 0, 0, G_OPTION_ARG_NONE, &self->demo, _("Open the demo capture")},
      {"symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->symbol_dirs,
       _("Look for the recorded binaries and kallsyms under this folder first"), _("FOLDER")},
      {"version", 0, 0, G_OPTION_ARG_NONE, &self->version, _("Print the version")},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->paths, NULL, _("[CAPTURE…]")},
      {0},
  };

  g_application_add_main_option_entries(G_APPLICATION(self), entries);
}

/* Each run is a process of its own, so that it can read its standard input, and its memory goes with it. */
StsApplication *sts_application_new(void) {
  return g_object_new(STS_TYPE_APPLICATION, "application-id", STS_APP_ID, "flags", G_APPLICATION_NON_UNIQUE,
                      NULL);
}
