#include "sts-symbols-dialog.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-settings.h"
#include "sts-widgets.h"

#define FOLDERS_KEY "symbol-folders"

enum { MAX_LISTED_MODULES = 400 };

struct _StsSymbolsDialog {
  AdwWindow parent_instance;
  GtkListBox *folders;
  AdwPreferencesGroup *modules;
  GtkWidget *editor;
  gboolean needs_reload;
};

G_DEFINE_FINAL_TYPE(StsSymbolsDialog, sts_symbols_dialog, ADW_TYPE_WINDOW)

static AdwActionRow *make_row(const char *title, const char *subtitle) {
  g_autofree char *plain_title = sts_label_text(title);
  g_autofree char *plain_subtitle = sts_label_text(subtitle);

  return ADW_ACTION_ROW(sts_action_row_new(plain_title, plain_subtitle));
}

static void list_folders(StsSymbolsDialog *self) {
  g_auto(GStrv) folders = g_settings_get_strv(sts_settings_get(), FOLDERS_KEY);

  sts_list_box_clear(self->folders);
  for (char **folder = folders; *folder; folder++) {
    AdwActionRow *row = make_row(*folder, "");
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", "list-remove-symbolic", "tooltip-text",
                                     _("Remove"), "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);

    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "s", *folder);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "symbols.remove");
    adw_action_row_add_suffix(row, button);
    gtk_list_box_append(self->folders, GTK_WIDGET(row));
  }
  gtk_widget_set_visible(GTK_WIDGET(self->folders), *folders != NULL);
}

static void change_folders(StsSymbolsDialog *self, const char *path, gboolean wanted) {
  g_auto(GStrv) folders = g_settings_get_strv(sts_settings_get(), FOLDERS_KEY);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  for (char **folder = folders; *folder; folder++)
    if (!g_str_equal(*folder, path))
      g_strv_builder_add(builder, *folder);
  if (wanted)
    g_strv_builder_add(builder, path);
  g_auto(GStrv) changed = g_strv_builder_end(builder);
  g_settings_set_strv(sts_settings_get(), FOLDERS_KEY, (const char *const *)changed);
  self->needs_reload = TRUE;
  list_folders(self);
}

static void add_folder(gpointer self, GFile *folder) {
  const char *path = g_file_peek_path(folder);

  if (path && g_utf8_validate(path, -1, NULL))
    change_folders(self, path, TRUE);
}

static void on_add(GtkWidget *widget, const char *action, GVariant *parameter) {
  sts_choose_file(widget, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, _("Add a Symbol Folder"), NULL, add_folder);
}

static void on_remove(GtkWidget *widget, const char *action, GVariant *path) {
  g_autofree char *copy = g_variant_dup_string(path, NULL);

  change_folders(STS_SYMBOLS_DIALOG(widget), copy, FALSE);
}

static void add_module(StsSymbolsDialog *self, const StsCapture *capture, const StsModule *module) {
  const char *problem = sts_capture_string(capture, module->problem);
  g_autofree char *source =
      g_strdup_printf(_("Symbols from %s. %s"), sts_capture_string(capture, module->file), problem);
  AdwActionRow *row =
      make_row(sts_capture_string(capture, module->path), module->file != STS_NO_STRING ? source : problem);
  GtkWidget *status = gtk_label_new(module->resolved ? _("Resolved") : _("Not resolved"));

  gtk_widget_add_css_class(status, module->resolved ? "success" : "warning");
  adw_action_row_add_suffix(row, status);
  if (module->build_id != STS_NO_STRING) {
    g_autofree char *tooltip =
        g_strdup_printf(_("Build id %s"), sts_capture_string(capture, module->build_id));
    gtk_widget_set_tooltip_text(GTK_WIDGET(row), tooltip);
  }
  adw_preferences_group_add(self->modules, GTK_WIDGET(row));
}

static void list_modules(StsSymbolsDialog *self, const StsCapture *capture) {
  const GArray *modules = capture->stacks.modules;
  guint n_listed = 0, n_resolved = 0;

  for (int resolved = FALSE; resolved <= TRUE; resolved++) {
    for (guint i = 0; i < modules->len; i++) {
      const StsModule *module = &g_array_index(modules, StsModule, i);
      n_resolved += resolved && module->resolved;
      if (!module->resolved == !resolved && n_listed++ < MAX_LISTED_MODULES)
        add_module(self, capture, module);
    }
  }
  g_autofree char *count =
      g_strdup_printf(n_listed > MAX_LISTED_MODULES ? _("%u of %u resolved. Only the first are listed.")
                                                    : _("%u of %u resolved."),
                      n_resolved, n_listed);
  adw_preferences_group_set_description(
      self->modules,
      n_listed > 0 ? count : _("This capture needs no symbols: it has no stacks, or came with their names."));
}

static gboolean sts_symbols_dialog_close_request(GtkWindow *window) {
  if (STS_SYMBOLS_DIALOG(window)->needs_reload)
    gtk_widget_activate_action(GTK_WIDGET(gtk_window_get_transient_for(window)), "win.reload", NULL);
  return GTK_WINDOW_CLASS(sts_symbols_dialog_parent_class)->close_request(window);
}

static void sts_symbols_dialog_class_init(StsSymbolsDialogClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  GTK_WINDOW_CLASS(klass)->close_request = sts_symbols_dialog_close_request;
  gtk_widget_class_install_action(widget_class, "symbols.add", NULL, on_add);
  gtk_widget_class_install_action(widget_class, "symbols.remove", "s", on_remove);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource(widget_class, STS_UI("sts-symbols-dialog.ui"));
  STS_BIND(klass, StsSymbolsDialog, folders);
  STS_BIND(klass, StsSymbolsDialog, modules);
  STS_BIND(klass, StsSymbolsDialog, editor);
}

static void sts_symbols_dialog_init(StsSymbolsDialog *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_settings_bind(sts_settings_get(), "editor-command", self->editor, "text", G_SETTINGS_BIND_DEFAULT);
  list_folders(self);
}

void sts_symbols_dialog_show(GtkWindow *parent, const StsCapture *capture) {
  StsSymbolsDialog *self = g_object_new(STS_TYPE_SYMBOLS_DIALOG, "transient-for", parent, NULL);

  if (capture)
    list_modules(self, capture);
  gtk_window_present(GTK_WINDOW(self));
}
