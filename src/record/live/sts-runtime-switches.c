#include "sts-runtime-switches.h"

#include <glib/gstdio.h>

#include "sts-runtime-table.h"

#define FOLDER_PREFIX "stallscope-code-"

/* NULL unless it has one, and the user has left that to us. */
static const StsListSwitch *find_switch(guint kind) {
  const StsRuntime *runtime = sts_runtime_table_find(kind);

  if (!runtime || !runtime->list_switch)
    return NULL;
  for (const char *const *name = runtime->list_switch->own_settings; *name; name++)
    if (g_getenv(*name))
      return NULL;
  return runtime->list_switch;
}

char *sts_runtime_switches_prepare(void) {
  for (guint kind = 0; kind < STS_N_RUNTIMES; kind++)
    if (find_switch(kind))
      return g_dir_make_tmp(FOLDER_PREFIX "XXXXXX", NULL);
  return NULL;
}

void sts_runtime_switches_set(const char *folder, GSubprocessLauncher *launcher) {
  for (guint kind = 0; kind < STS_N_RUNTIMES; kind++) {
    const StsListSwitch *list_switch = find_switch(kind);
    if (list_switch) {
      g_subprocess_launcher_setenv(launcher, list_switch->variable, list_switch->value, TRUE);
      g_subprocess_launcher_setenv(launcher, list_switch->folder_variable, folder, TRUE);
    }
  }
}

void sts_runtime_switches_clean_up(char *folder) {
  g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);

  for (const char *name; files && (name = g_dir_read_name(files));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_unlink(path);
  }
  g_rmdir(folder);
  g_free(folder);
}

gboolean sts_runtime_switches_own_path(const char *path) {
  return strstr(path, "/" FOLDER_PREFIX) != NULL;
}
