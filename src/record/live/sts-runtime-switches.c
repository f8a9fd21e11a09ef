#include "sts-runtime-switches.h"

#include <glib/gstdio.h>
#include <pwd.h>

#include "sts-runtime-table.h"

#define FOLDER_PREFIX "stallscope-code-"

/* NULL unless it has one, and the user has left that to us. */
static const StsListSwitch *find_switch(guint kind, const char *const *assignments) {
  const StsRuntime *runtime = sts_runtime_table_find(kind);

  if (!runtime || !runtime->list_switch)
    return NULL;
  for (const char *const *name = runtime->list_switch->own_settings; *name; name++)
    if (g_getenv(*name) || g_environ_getenv((char **)assignments, *name))
      return NULL;
  return runtime->list_switch;
}

/* A command can outlive the folder, and still has its name. In /tmp, anyone could then make it again, with
 * links for the runtime to write through. After sudo, the environment tells only of root's folders. */
static char *make_folder(void) {
  const struct passwd *user = getpwuid(geteuid());
  const char *const parents[] = {g_get_user_runtime_dir(), user ? user->pw_dir : NULL, NULL};

  for (const char *const *parent = parents; *parent; parent++) {
    g_autofree char *folder = g_build_filename(*parent, FOLDER_PREFIX "XXXXXX", NULL);
    if (g_mkdtemp(folder))
      return g_steal_pointer(&folder);
  }
  return NULL;
}

char *sts_runtime_switches_prepare(const char *const *assignments) {
  for (guint kind = 0; kind < STS_N_RUNTIMES; kind++)
    if (find_switch(kind, assignments))
      return make_folder();
  return NULL;
}

void sts_runtime_switches_set(const char *folder, const char *const *assignments,
                              GSubprocessLauncher *launcher) {
  for (guint kind = 0; kind < STS_N_RUNTIMES; kind++) {
    const StsListSwitch *list_switch = find_switch(kind, assignments);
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
