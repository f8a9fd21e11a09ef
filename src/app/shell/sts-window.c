#include "sts-window.h"

#include <glib/gi18n.h>

#include "sts-bookmarks-button.h"
#include "sts-file-watch.h"
#include "sts-labels.h"
#include "sts-loader.h"
#include "sts-loading-page.h"
#include "sts-menus.h"
#include "sts-recent.h"
#include "sts-record-dialog.h"
#include "sts-saving.h"
#include "sts-session-bookmarks.h"
#include "sts-settings.h"
#include "sts-symbols-dialog.h"
#include "sts-tabs.h"
#include "sts-widgets.h"
#include "sts-workspace-staging.h"

/* A smaller file is checked before its preview could be taken in. */
enum { MIN_PREVIEWED_SIZE = 1 << 28 };

struct _StsWindow {
  AdwApplicationWindow parent_instance;
  AdwWindowTitle *title;
  AdwSplitButton *open_button;
  GtkMenuButton *view_button, *main_button;
  GtkStack *pages;
  AdwBin *bookmarks;
  StsLoadingPage *loading_page;
  AdwStatusPage *failure_page;
  GtkWidget *recent_group;
  GtkListBox *recent_list;

  GStrv symbol_dirs;
  char *path, *loading_path;
  GCancellable *loading;
  guint loss_source;

  /* Both lie among the pages. */
  StsWorkspace *workspace;
  StsWorkspace *next; /* of a capture that has loaded, until it is ready */
};

G_DEFINE_FINAL_TYPE(StsWindow, sts_window, ADW_TYPE_APPLICATION_WINDOW)

StsWorkspace *sts_window_get_workspace(StsWindow *self) {
  return self->workspace;
}

static StsSession *get_session(StsWindow *self) {
  return STS_PANE(self->workspace)->session;
}

static gboolean shows_capture(StsWindow *self) {
  return self->workspace && gtk_stack_get_visible_child(self->pages) == GTK_WIDGET(self->workspace);
}

gboolean sts_window_is_loading(StsWindow *self) {
  return self->loading || self->next || (shows_capture(self) && !sts_workspace_is_complete(self->workspace));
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
  g_autofree char *target = session->lanes->main_process == STS_NO_PROCESS
                                ? NULL
                                : sts_label_process(capture, session->lanes->main_process);
  GString *text = g_string_new(NULL);

  g_string_printf(text, "%s%s%s · ", target ? target : "", target ? " · " : "", length);
  g_string_append_printf(text, ngettext("%'u thread", "%'u threads", capture->threads->len),
                         capture->threads->len);
  if (capture->cores->len > 0)
    g_string_append_printf(text, ngettext(" · %u core", " · %u cores", capture->cores->len),
                           capture->cores->len);
  return g_string_free(text, FALSE);
}

static void update_title(StsWindow *self) {
  g_autofree char *name = shows_capture(self) ? name_capture(self->path) : g_strdup(_("Stallscope"));
  g_autofree char *summary = shows_capture(self) ? summarize(get_session(self)) : NULL;

  gtk_window_set_title(GTK_WINDOW(self), name);
  adw_window_title_set_title(self->title, name);
  adw_window_title_set_subtitle(self->title, summary ? summary : "");
}

/* NULL is the open capture, or the welcome page if there is none. */
static void show_page(StsWindow *self, const char *name) {
  StsWorkspace *workspace = name ? NULL : self->workspace;

  if (workspace)
    gtk_stack_set_visible_child(self->pages, GTK_WIDGET(workspace));
  else
    gtk_stack_set_visible_child_name(self->pages, name ? name : "welcome");
  if (g_strcmp0(name, "loading") != 0)
    sts_loading_page_end(self->loading_page);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "view",
                                 workspace ? sts_workspace_get_actions(workspace) : NULL);
  adw_bin_set_child(self->bookmarks, NULL);
  adw_bin_set_child(self->bookmarks, workspace ? sts_bookmarks_button_new(get_session(self)) : NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.reload", workspace && !g_str_equal(self->path, "-"));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.cancel", name != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.save", workspace != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.save-range", workspace != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.report", workspace != NULL);
  update_title(self);
  if (workspace)
    gtk_widget_grab_focus(GTK_WIDGET(workspace));
}

/* Taking its widgets apart is worth a turn of the main loop of its own. */
static void drop_workspace(StsWindow *self, StsWorkspace **place) {
  GtkWidget *workspace = GTK_WIDGET(g_steal_pointer(place));

  if (!workspace)
    return;
  g_signal_handlers_disconnect_by_data(workspace, self);
  g_idle_add_once(g_object_unref, g_object_ref(workspace));
  gtk_stack_remove(self->pages, workspace);
}

static void stop_loading(StsWindow *self) {
  g_cancellable_cancel(self->loading);
  g_clear_object(&self->loading);
  drop_workspace(self, &self->next);
}

static void show_trouble(StsWindow *self, const char *title, const char *cause) {
  g_autofree char *valid = g_utf8_make_valid(cause, -1);
  g_autofree char *markup = g_markup_printf_escaped("%s.", valid);

  adw_status_page_set_title(self->failure_page, title);
  adw_status_page_set_description(self->failure_page, markup);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.retry",
                                self->loading_path && !g_str_equal(self->loading_path, "-"));
  show_page(self, "failure");
}

static void show_failure(StsWindow *self, const char *path, const char *cause) {
  g_autofree char *name = name_capture(path);
  g_autofree char *title = g_strdup_printf(_("Could Not Open “%s”"), name);

  show_trouble(self, title, cause);
}

static void show_loss(StsWindow *self) {
  g_autofree char *name = name_capture(self->loading_path);
  g_autofree char *title = g_strdup_printf(_("“%s” Has Changed"), name);

  show_trouble(self, title,
               _("Another program has cut or overwritten the file while this window was reading from it"));
}

static void drop_lost_workspaces(gpointer data) {
  StsWindow *self = data;
  gboolean was_shown = shows_capture(self);

  self->loss_source = 0;
  if (self->workspace && get_session(self)->is_lost) {
    gtk_widget_insert_action_group(GTK_WIDGET(self), "view", NULL);
    drop_workspace(self, &self->workspace);
    if (was_shown) {
      g_free(self->loading_path);
      self->loading_path = g_strdup(self->path);
      show_loss(self);
    }
  }
  if (self->next && STS_PANE(self->next)->session->is_lost) {
    stop_loading(self);
    show_loss(self);
  }
}

/* It is noticed in the middle of the workspace's own work. */
static void on_lost(StsWindow *self) {
  if (self->loss_source)
    return;
  self->loss_source = g_idle_add_once(drop_lost_workspaces, self);
  g_source_set_priority(g_main_context_find_source_by_id(NULL, self->loss_source), G_PRIORITY_HIGH);
}

/* Not every file system tells of changes, so no input is acted on without a look. */
static gboolean on_event(StsWindow *self) {
  return shows_capture(self) && !sts_session_check_file(get_session(self));
}

static void show_next(StsWindow *self) {
  drop_workspace(self, &self->workspace);
  self->workspace = g_steal_pointer(&self->next);
  g_free(self->path);
  self->path = g_strdup(self->loading_path);
  show_page(self, NULL);
  sts_recent_add(self->path);
}

static void on_session_changed(StsWindow *self, StsChange changes) {
  if (changes & STS_CHANGE_LANES)
    update_title(self);
}

static void prepare_capture(StsWindow *self, StsCapture *capture) {
  self->next = sts_workspace_new(capture);
  gtk_stack_add_child(self->pages, GTK_WIDGET(self->next));
  g_signal_connect_swapped(self->next, "ready", G_CALLBACK(show_next), self);
  sts_workspace_set_symbol_dirs(self->next, (const char *const *)self->symbol_dirs);

  StsSession *session = STS_PANE(self->next)->session;
  g_signal_connect_object(session, "changed", G_CALLBACK(on_session_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "lost", G_CALLBACK(on_lost), self, G_CONNECT_SWAPPED);
  sts_session_open_bookmarks(session, self->loading_path);
  sts_file_watch_start(session, self->loading_path);
}

static void on_loaded(GObject *source, GAsyncResult *result, gpointer data) {
  g_autoptr(GError) error = NULL;
  g_autoptr(StsCapture) capture = sts_load_finish(result, &error);
  StsWindow *self = data; /* gone, if the load was cancelled */

  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  g_clear_object(&self->loading);
  if (capture)
    prepare_capture(self, capture);
  else
    show_failure(self, self->loading_path, error->message);
}

void sts_window_open(StsWindow *self, const char *path) {
  g_return_if_fail(STS_IS_WINDOW(self) && path);

  g_autofree char *previous = self->loading_path;
  g_autofree char *name = name_capture(path);
  g_auto(GStrv) dirs = sts_settings_list_symbol_dirs((const char *const *)self->symbol_dirs);

  stop_loading(self);
  self->loading = g_cancellable_new();
  self->loading_path = g_strdup(path);
  sts_loading_page_begin(self->loading_page, name);
  show_page(self, "loading");
  sts_load_async(
      &(StsLoadOptions){.path = path,
                        .symbol_dirs = (const char *const *)dirs,
                        .progress = sts_loading_page_show_progress,
                        .progress_data = self->loading_page,
                        .previewer = {sts_loading_page_show_preview, self->loading_page, MIN_PREVIEWED_SIZE}},
      self->loading, on_loaded, self);
}

static void open_file(gpointer self, GFile *file) {
  g_autofree char *uri = g_file_get_uri(file);

  if (g_file_peek_path(file)) {
    sts_window_open(self, g_file_peek_path(file));
  } else {
    stop_loading(self);
    g_clear_pointer(&STS_WINDOW(self)->loading_path, g_free);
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

static void on_open_beside(GtkWidget *widget, const char *action, GVariant *path) {
  StsWindow *other = sts_window_new(gtk_window_get_application(GTK_WINDOW(widget)),
                                    (const char *const *)STS_WINDOW(widget)->symbol_dirs);

  sts_window_open(other, g_variant_get_bytestring(path));
  gtk_window_present(GTK_WINDOW(other));
}

static void on_reload(GtkWidget *widget, const char *action, GVariant *parameter) {
  sts_window_open(STS_WINDOW(widget), STS_WINDOW(widget)->path);
}

static void on_retry(GtkWidget *widget, const char *action, GVariant *parameter) {
  sts_window_open(STS_WINDOW(widget), STS_WINDOW(widget)->loading_path);
}

static void on_cancel(GtkWidget *widget, const char *action, GVariant *parameter) {
  stop_loading(STS_WINDOW(widget));
  show_page(STS_WINDOW(widget), NULL);
}

static void on_symbols(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsWorkspace *workspace = sts_window_get_workspace(STS_WINDOW(widget));

  sts_symbols_dialog_show(GTK_WINDOW(widget), workspace ? STS_PANE(workspace)->session->capture : NULL);
}

static void on_recorded(StsWindow *self, StsCapture *capture, const char *path, const char *outcome) {
  stop_loading(self);
  g_free(self->loading_path);
  self->loading_path = g_strdup(path);
  prepare_capture(self, capture);
  if (outcome)
    sts_session_notify(STS_PANE(self->next)->session, "%s", outcome);
}

static void on_record(GtkWidget *widget, const char *action, GVariant *parameter) {
  GtkWindow *dialog = sts_record_dialog_new(GTK_WINDOW(widget));

  g_signal_connect_object(dialog, "recorded", G_CALLBACK(on_recorded), widget, G_CONNECT_SWAPPED);
  gtk_window_present(dialog);
}

static void save_all(gpointer self, GFile *file) {
  if (shows_capture(self))
    sts_save_capture(get_session(self), STS_ALL_TIME, file);
}

static void save_range(gpointer self, GFile *file) {
  if (!shows_capture(self))
    return;
  const StsPlace *place = &get_session(self)->place;
  sts_save_capture(get_session(self),
                   sts_filter_has_range(place->filter) ? place->filter->range : place->view, file);
}

static void on_save(GtkWidget *widget, const char *action, GVariant *parameter) {
  g_autofree char *stem = name_capture(STS_WINDOW(widget)->path);
  g_autofree char *name = g_strdup_printf("%.*s.stallscope", (int)strcspn(stem, "."), stem);

  sts_choose_file(widget, GTK_FILE_CHOOSER_ACTION_SAVE, _("Save As"), name,
                  g_str_equal(action, "win.save") ? save_all : save_range);
}

static void save_report(gpointer self, GFile *file) {
  if (!shows_capture(self))
    return;
  g_autofree char *name = name_capture(STS_WINDOW(self)->path);
  sts_save_report(get_session(self), name, file);
}

static void on_report(GtkWidget *widget, const char *action, GVariant *parameter) {
  g_autofree char *stem = name_capture(STS_WINDOW(widget)->path);
  g_autofree char *name = g_strdup_printf("%.*s.html", (int)strcspn(stem, "."), stem);

  sts_choose_file(widget, GTK_FILE_CHOOSER_ACTION_SAVE, _("Save Report"), name, save_report);
}

static void sts_window_dispose(GObject *object) {
  StsWindow *self = STS_WINDOW(object);

  stop_loading(self);
  self->workspace = NULL;
  g_clear_handle_id(&self->loss_source, g_source_remove);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "view", NULL);
  G_OBJECT_CLASS(sts_window_parent_class)->dispose(object);
}

static void sts_window_finalize(GObject *object) {
  StsWindow *self = STS_WINDOW(object);

  g_strfreev(self->symbol_dirs);
  g_free(self->path);
  g_free(self->loading_path);
  G_OBJECT_CLASS(sts_window_parent_class)->finalize(object);
}

/* Not in init: "maximized" is a construct property, and so is set to its default after that. */
static void sts_window_constructed(GObject *self) {
  static const char *const remembered[][2] = {{"window-width", "default-width"},
                                              {"window-height", "default-height"},
                                              {"window-maximized", "maximized"}};

  G_OBJECT_CLASS(sts_window_parent_class)->constructed(self);
  for (gsize i = 0; i < G_N_ELEMENTS(remembered); i++)
    g_settings_bind(sts_settings_get(), remembered[i][0], self, remembered[i][1],
                    G_SETTINGS_BIND_GET_NO_CHANGES | G_SETTINGS_BIND_SET | G_SETTINGS_BIND_GET);
}

static void sts_window_class_init(StsWindowClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->constructed = sts_window_constructed;
  G_OBJECT_CLASS(klass)->dispose = sts_window_dispose;
  G_OBJECT_CLASS(klass)->finalize = sts_window_finalize;
  gtk_widget_class_install_action(widget_class, "win.open", NULL, on_open);
  gtk_widget_class_install_action(widget_class, "win.open-uri", "s", on_open_uri);
  gtk_widget_class_install_action(widget_class, "win.open-demo", "s", on_open_demo);
  gtk_widget_class_install_action(widget_class, "win.open-beside", "ay", on_open_beside);
  gtk_widget_class_install_action(widget_class, "win.reload", NULL, on_reload);
  gtk_widget_class_install_action(widget_class, "win.retry", NULL, on_retry);
  gtk_widget_class_install_action(widget_class, "win.cancel", NULL, on_cancel);
  gtk_widget_class_install_action(widget_class, "win.record", NULL, on_record);
  gtk_widget_class_install_action(widget_class, "win.save", NULL, on_save);
  gtk_widget_class_install_action(widget_class, "win.save-range", NULL, on_save);
  gtk_widget_class_install_action(widget_class, "win.report", NULL, on_report);
  gtk_widget_class_install_action(widget_class, "win.symbols", NULL, on_symbols);

  g_type_ensure(STS_TYPE_LOADING_PAGE);
  gtk_widget_class_set_template_from_resource(widget_class, STS_UI("sts-window.ui"));
  STS_BIND(klass, StsWindow, title);
  STS_BIND(klass, StsWindow, open_button);
  STS_BIND(klass, StsWindow, view_button);
  STS_BIND(klass, StsWindow, main_button);
  STS_BIND(klass, StsWindow, pages);
  STS_BIND(klass, StsWindow, bookmarks);
  STS_BIND(klass, StsWindow, loading_page);
  STS_BIND(klass, StsWindow, failure_page);
  STS_BIND(klass, StsWindow, recent_group);
  STS_BIND(klass, StsWindow, recent_list);
}

static void sts_window_init(StsWindow *self) {
  GtkDropTarget *drop = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);
  GtkEventController *events = gtk_event_controller_legacy_new();

  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop));
  gtk_event_controller_set_propagation_phase(events, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(events, "event", G_CALLBACK(on_event), self);
  gtk_widget_add_controller(GTK_WIDGET(self), events);
  gtk_widget_add_controller(GTK_WIDGET(self), sts_tabs_new_shortcuts());
  sts_recent_show_in(self->recent_list, self->recent_group);
  adw_split_button_set_menu_model(self->open_button, G_MENU_MODEL(sts_menu_get("open")));
  gtk_menu_button_set_menu_model(self->view_button, G_MENU_MODEL(sts_menu_get("view")));
  gtk_menu_button_set_menu_model(self->main_button, G_MENU_MODEL(sts_menu_get("main")));
  show_page(self, NULL);
}

StsWindow *sts_window_new(GtkApplication *application, const char *const *symbol_dirs) {
  StsWindow *self = g_object_new(STS_TYPE_WINDOW, "application", application, NULL);

  self->symbol_dirs = g_strdupv((GStrv)symbol_dirs);
  return self;
}
