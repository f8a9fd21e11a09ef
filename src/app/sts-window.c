#include "sts-window.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-loader.h"
#include "sts-settings.h"
#include "sts-symbols-dialog.h"
#include "sts-widgets.h"

enum { MAX_RECENT = 6 };

struct _StsWindow {
  AdwApplicationWindow parent_instance;
  AdwWindowTitle *title;
  GtkStack *pages;
  AdwBin *holder;
  AdwStatusPage *loading_page, *failure_page;
  GtkProgressBar *progress;
  GtkWidget *recent_group;
  GtkListBox *recent_list;
  GMenu *recent_menu;
  char *recent_uris;

  GStrv symbol_dirs;
  char *path, *loading_path;
  GCancellable *loading;
};

G_DEFINE_FINAL_TYPE(StsWindow, sts_window, ADW_TYPE_APPLICATION_WINDOW)

StsWorkspace *sts_window_get_workspace(StsWindow *self) {
  return (StsWorkspace *)adw_bin_get_child(self->holder);
}

gboolean sts_window_is_loading(StsWindow *self) {
  return self->loading != NULL;
}

static char *name_capture(const char *path) {
  g_autofree char *name =
      g_str_equal(path, "-") ? g_strdup(_("Standard input")) : g_filename_display_basename(path);

  return sts_label_text(name);
}

/* "framelab (144) · 2.071 s · 26 threads · 2 cores". */
static char *summarize(const StsSession *session) {
  const StsCapture *capture = session->capture;
  g_autofree char *length = sts_format_duration(sts_range_length(capture->range));
  g_autofree char *target =
      session->lanes->target == STS_NO_PROCESS ? NULL : sts_label_process(capture, session->lanes->target);
  GString *text = g_string_new(NULL);

  g_string_printf(text, "%s%s%s · ", target ? target : "", target ? " · " : "", length);
  g_string_append_printf(text, ngettext("%'u thread", "%'u threads", capture->threads->len),
                         capture->threads->len);
  if (capture->cores->len > 0)
    g_string_append_printf(text, ngettext(" · %u core", " · %u cores", capture->cores->len),
                           capture->cores->len);
  return g_string_free(text, FALSE);
}

static gboolean shows_capture(StsWindow *self) {
  return gtk_stack_get_visible_child(self->pages) == GTK_WIDGET(self->holder);
}

static void update_title(StsWindow *self) {
  g_autofree char *name = shows_capture(self) ? name_capture(self->path) : g_strdup(_("Stallscope"));
  g_autofree char *summary =
      shows_capture(self) ? summarize(STS_PANE(sts_window_get_workspace(self))->session) : NULL;

  gtk_window_set_title(GTK_WINDOW(self), name);
  adw_window_title_set_title(self->title, name);
  adw_window_title_set_subtitle(self->title, summary ? summary : "");
}

/* NULL is the open capture, or the welcome page if there is none. */
static void show_page(StsWindow *self, const char *name) {
  StsWorkspace *workspace = name ? NULL : sts_window_get_workspace(self);

  gtk_stack_set_visible_child_name(self->pages, name ? name : workspace ? "capture" : "welcome");
  gtk_widget_insert_action_group(GTK_WIDGET(self), "view",
                                 workspace ? sts_workspace_get_actions(workspace) : NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.reload", workspace && !g_str_equal(self->path, "-"));
  update_title(self);
  if (workspace)
    gtk_widget_grab_focus(GTK_WIDGET(workspace));
}

static void stop_loading(StsWindow *self) {
  g_cancellable_cancel(self->loading);
  g_clear_object(&self->loading);
}

static void remember(const char *path) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autofree char *uri = g_file_get_uri(file);
  GtkRecentData data = {.mime_type = (char *)"application/octet-stream",
                        .app_name = (char *)STS_APP_ID,
                        .app_exec = (char *)"stallscope %f"};

  if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
    gtk_recent_manager_add_full(gtk_recent_manager_get_default(), uri, &data);
}

static void show_failure(StsWindow *self, const char *path, const char *cause) {
  g_autofree char *name = name_capture(path);
  g_autofree char *title = g_strdup_printf(_("Could Not Open “%s”"), name);
  g_autofree char *valid = g_utf8_make_valid(cause, -1);
  g_autofree char *markup = g_markup_printf_escaped("%s.", valid);

  adw_status_page_set_title(self->failure_page, title);
  adw_status_page_set_description(self->failure_page, markup);
  show_page(self, "failure");
}

static void on_session_changed(StsWindow *self, StsChange changes) {
  if (changes & STS_CHANGE_LANES)
    update_title(self);
}

static void on_loaded(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GError) error = NULL;
  g_autoptr(StsCapture) capture = sts_load_finish(result, &error);
  StsWindow *self = data; /* gone, if the load was cancelled */

  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  g_clear_object(&self->loading);
  if (!capture) {
    show_failure(self, self->loading_path, error->message);
    return;
  }
  StsWorkspace *workspace = sts_workspace_new(capture);
  g_free(self->path);
  self->path = g_steal_pointer(&self->loading_path);
  adw_bin_set_child(self->holder, GTK_WIDGET(workspace));
  g_signal_connect_object(STS_PANE(workspace)->session, "changed", G_CALLBACK(on_session_changed), self,
                          G_CONNECT_SWAPPED);
  show_page(self, NULL);
  remember(self->path);
}

static void on_progress(double fraction, gpointer data) {
  if (fraction < 0)
    gtk_progress_bar_pulse(STS_WINDOW(data)->progress);
  else
    gtk_progress_bar_set_fraction(STS_WINDOW(data)->progress, fraction);
}

void sts_window_open(StsWindow *self, const char *path) {
  g_return_if_fail(STS_IS_WINDOW(self) && path);

  g_autofree char *previous = self->loading_path;
  g_autofree char *name = name_capture(path);
  g_autofree char *title = g_strdup_printf(_("Opening “%s”"), name);
  g_auto(GStrv) saved_dirs = g_settings_get_strv(sts_settings_get(), "symbol-folders");
  g_autoptr(GStrvBuilder) all_dirs = g_strv_builder_new();

  if (self->symbol_dirs)
    g_strv_builder_addv(all_dirs, (const char **)self->symbol_dirs);
  g_strv_builder_addv(all_dirs, (const char **)saved_dirs);
  g_auto(GStrv) dirs = g_strv_builder_end(all_dirs);

  stop_loading(self);
  self->loading = g_cancellable_new();
  self->loading_path = g_strdup(path);
  adw_status_page_set_title(self->loading_page, title);
  gtk_progress_bar_set_fraction(self->progress, 0);
  show_page(self, "loading");
  sts_load_async(&(StsLoadOptions){.path = path,
                                   .symbol_dirs = (const char *const *)dirs,
                                   .progress = on_progress,
                                   .progress_data = self},
                 self->loading, on_loaded, self);
}

static void open_file(gpointer self, GFile *file) {
  g_autofree char *uri = g_file_get_uri(file);

  if (g_file_peek_path(file)) {
    sts_window_open(self, g_file_peek_path(file));
  } else {
    stop_loading(self);
    show_failure(self, uri, _("It is not a local file; save it to this machine first"));
  }
}

static gboolean on_drop(StsWindow *self, const GValue *value) {
  open_file(self, g_value_get_object(value));
  return TRUE;
}

static void on_open(GtkWidget *widget, const char *action, GVariant *parameter) {
  sts_choose_file(widget, GTK_FILE_CHOOSER_ACTION_OPEN, _("Open a Capture"), NULL, open_file);
}

static void on_open_uri(GtkWidget *widget, const char *action, GVariant *uri) {
  g_autoptr(GFile) file = g_file_new_for_uri(g_variant_get_string(uri, NULL));

  open_file(widget, file);
}

static void on_open_demo(GtkWidget *widget, const char *action, GVariant *name) {
  g_autofree char *path = sts_settings_find_data(g_variant_get_string(name, NULL));

  sts_window_open(STS_WINDOW(widget), path);
}

static void on_reload(GtkWidget *widget, const char *action, GVariant *parameter) {
  sts_window_open(STS_WINDOW(widget), STS_WINDOW(widget)->path);
}

static void on_cancel(GtkWidget *widget, const char *action, GVariant *parameter) {
  stop_loading(STS_WINDOW(widget));
  show_page(STS_WINDOW(widget), NULL);
}

static void on_symbols(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsWorkspace *workspace = sts_window_get_workspace(STS_WINDOW(widget));

  sts_symbols_dialog_show(GTK_WINDOW(widget), workspace ? STS_PANE(workspace)->session->capture : NULL);
}

static int compare_recency(gconstpointer a, gconstpointer b) {
  return g_date_time_compare(gtk_recent_info_get_modified((GtkRecentInfo *)b),
                             gtk_recent_info_get_modified((GtkRecentInfo *)a));
}

static void add_recent(StsWindow *self, GtkRecentInfo *info) {
  g_autoptr(GFile) file = g_file_new_for_uri(gtk_recent_info_get_uri(info));
  g_autofree char *path = g_file_get_parse_name(file);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *name = name_capture(path);
  g_autofree char *title = g_markup_escape_text(name, -1);
  g_autofree char *subtitle = g_markup_escape_text(folder, -1);
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle, "title-lines", 1,
                                "subtitle-lines", 1, "activatable", TRUE, NULL);

  gtk_actionable_set_action_target(GTK_ACTIONABLE(row), "s", gtk_recent_info_get_uri(info));
  gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-uri");
  gtk_list_box_append(self->recent_list, row);
  sts_menu_append_plain(self->recent_menu, name, "win.open-uri",
                        g_variant_new_string(gtk_recent_info_get_uri(info)));
}

static void list_recent(StsWindow *self) {
  g_autolist(GtkRecentInfo) items =
      g_list_sort(gtk_recent_manager_get_items(gtk_recent_manager_get_default()), compare_recency);
  g_autoptr(GPtrArray) own = g_ptr_array_new();
  g_autoptr(GString) uris = g_string_new(NULL);
  GtkListBoxRow *row;

  for (const GList *item = items; item && own->len < MAX_RECENT; item = item->next) {
    if (gtk_recent_info_has_application(item->data, STS_APP_ID)) {
      g_ptr_array_add(own, item->data);
      g_string_append(uris, gtk_recent_info_get_uri(item->data));
    }
  }
  /* Any program's files set this off, and rebuilding a menu that is open would lose a click. */
  if (g_strcmp0(uris->str, self->recent_uris) == 0)
    return;
  g_free(self->recent_uris);
  self->recent_uris = g_strdup(uris->str);
  g_menu_remove_all(self->recent_menu);
  while ((row = gtk_list_box_get_row_at_index(self->recent_list, 0)))
    gtk_list_box_remove(self->recent_list, GTK_WIDGET(row));
  for (guint i = 0; i < own->len; i++)
    add_recent(self, g_ptr_array_index(own, i));
  gtk_widget_set_visible(self->recent_group, own->len > 0);
}

static void sts_window_dispose(GObject *object) {
  StsWindow *self = STS_WINDOW(object);

  stop_loading(self);
  g_signal_handlers_disconnect_by_data(gtk_recent_manager_get_default(), self);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "view", NULL);
  G_OBJECT_CLASS(sts_window_parent_class)->dispose(object);
}

static void sts_window_finalize(GObject *object) {
  StsWindow *self = STS_WINDOW(object);

  g_strfreev(self->symbol_dirs);
  g_free(self->path);
  g_free(self->loading_path);
  g_free(self->recent_uris);
  G_OBJECT_CLASS(sts_window_parent_class)->finalize(object);
}

static void sts_window_class_init(StsWindowClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = sts_window_dispose;
  G_OBJECT_CLASS(klass)->finalize = sts_window_finalize;
  gtk_widget_class_install_action(widget_class, "win.open", NULL, on_open);
  gtk_widget_class_install_action(widget_class, "win.open-uri", "s", on_open_uri);
  gtk_widget_class_install_action(widget_class, "win.open-demo", "s", on_open_demo);
  gtk_widget_class_install_action(widget_class, "win.reload", NULL, on_reload);
  gtk_widget_class_install_action(widget_class, "win.cancel", NULL, on_cancel);
  gtk_widget_class_install_action(widget_class, "win.symbols", NULL, on_symbols);

  gtk_widget_class_set_template_from_resource(widget_class, STS_UI("sts-window.ui"));
  STS_BIND(klass, StsWindow, title);
  STS_BIND(klass, StsWindow, pages);
  STS_BIND(klass, StsWindow, holder);
  STS_BIND(klass, StsWindow, loading_page);
  STS_BIND(klass, StsWindow, failure_page);
  STS_BIND(klass, StsWindow, progress);
  STS_BIND(klass, StsWindow, recent_group);
  STS_BIND(klass, StsWindow, recent_list);
  STS_BIND(klass, StsWindow, recent_menu);
}

static void sts_window_init(StsWindow *self) {
  static const char *const remembered[][2] = {{"window-width", "default-width"},
                                              {"window-height", "default-height"},
                                              {"window-maximized", "maximized"}};
  GtkDropTarget *drop = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);

  gtk_widget_init_template(GTK_WIDGET(self));
  for (gsize i = 0; i < G_N_ELEMENTS(remembered); i++)
    g_settings_bind(sts_settings_get(), remembered[i][0], self, remembered[i][1],
                    G_SETTINGS_BIND_GET_NO_CHANGES | G_SETTINGS_BIND_SET | G_SETTINGS_BIND_GET);
  g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop));
  g_signal_connect_swapped(gtk_recent_manager_get_default(), "changed", G_CALLBACK(list_recent), self);
  list_recent(self);
  show_page(self, NULL);
}

StsWindow *sts_window_new(GtkApplication *application, const char *const *symbol_dirs) {
  StsWindow *self = g_object_new(STS_TYPE_WINDOW, "application", application, NULL);

  self->symbol_dirs = g_strdupv((GStrv)symbol_dirs);
  return self;
}
