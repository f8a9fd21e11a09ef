#include "sts-editor.h"

#include <glib/gi18n.h>

#include "sts-settings.h"

static gboolean run_command(const char *command, const char *path, guint line, GError **error) {
  g_autofree char *number = g_strdup_printf("%u", line);
  g_auto(GStrv) arguments = NULL;
  g_autofree char *complete = strstr(command, "%f") ? g_strdup(command) : g_strconcat(command, " %f", NULL);

  if (!g_shell_parse_argv(complete, NULL, &arguments, error))
    return FALSE;
  /* The program itself is never made of the capture's text. */
  for (char **argument = arguments + 1; *argument; argument++) {
    GString *text = g_string_new(*argument);
    g_string_replace(text, "%l", number, 0);
    g_string_replace(text, "%f", path, 0);
    g_free(*argument);
    *argument = g_string_free(text, FALSE);
  }
  return g_spawn_async(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, error);
}

gboolean sts_editor_open(const char *path, guint line, GError **error) {
  g_autofree char *command = g_strstrip(g_settings_get_string(sts_settings_get(), "editor-command"));
  g_autoptr(GFile) file = g_file_new_for_path(path);

  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("The source file %s is not on this machine"),
                path);
    return FALSE;
  }
  /* An absolute path cannot be taken for an option. */
  if (*command)
    return run_command(command, g_file_peek_path(file), line, error);

  g_autoptr(GAppInfo) editor = g_app_info_get_default_for_type("text/plain", FALSE);
  if (editor)
    return g_app_info_launch(editor, &(GList){file}, NULL, error);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("No text editor is set up; name one in Symbols"));
  return FALSE;
}
