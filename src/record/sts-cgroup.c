#include "sts-cgroup.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <linux/magic.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "sts-root-id.h"

static gboolean is_cgroup(const char *folder, struct stat *status) {
  struct statfs system;

  return folder && stat(folder, status) == 0 && S_ISDIR(status->st_mode) && statfs(folder, &system) == 0 &&
         (system.f_type == CGROUP2_SUPER_MAGIC || system.f_type == CGROUP_SUPER_MAGIC);
}

/* What follows the place at which the hierarchy is mounted. */
static const char *skip_mount(const char *folder, dev_t device) {
  for (const char *slash = folder; (slash = strchr(slash + 1, '/'));) {
    g_autofree char *above = g_strndup(folder, slash - folder);
    struct stat status;
    if (stat(above, &status) == 0 && status.st_dev == device)
      return slash;
  }
  return "/";
}

StsCgroup *sts_cgroup_find(const char *name, GError **error) {
  static const char *const mounts[] = {"", "/sys/fs/cgroup/unified/", "/sys/fs/cgroup/"};

  for (gsize i = 0; i < G_N_ELEMENTS(mounts) && *name; i++) {
    g_autofree char *joined = g_strconcat(mounts[i], name, NULL), *folder = realpath(joined, NULL);
    struct stat status;
    if (!is_cgroup(folder, &status))
      continue;
    StsCgroup *self = g_new(StsCgroup, 1);
    self->folder = g_steal_pointer(&folder);
    self->path = skip_mount(self->folder, status.st_dev);
    self->id =
        (StsCgroupId){status.st_ino, sts_make_kernel_device(major(status.st_dev), minor(status.st_dev))};
    return self;
  }
  g_autofree char *shown = g_filename_display_name(name);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
              _("There is no cgroup “%s”; /proc/PID/cgroup tells that of a process, and “systemctl show -P "
                "ControlGroup UNIT” that of a unit"),
              shown);
  return NULL;
}

void sts_cgroup_free(StsCgroup *self) {
  g_free(self->folder);
  g_free(self);
}

static void add_processes(GArray *pids, const char *folder) {
  g_autofree char *list = g_build_filename(folder, "cgroup.procs", NULL), *text = NULL;
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

  if (!entries || !g_file_get_contents(list, &text, NULL, NULL))
    return;
  for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;)
    g_array_append_vals(pids, &(int){(int)g_ascii_strtoll(line, NULL, 10)}, 1);
  for (const char *name; (name = g_dir_read_name(entries));) {
    g_autofree char *below = g_build_filename(folder, name, NULL);
    add_processes(pids, below);
  }
}

GArray *sts_cgroup_list_processes(const StsCgroup *self) {
  GArray *pids = g_array_new(FALSE, FALSE, sizeof(int));

  add_processes(pids, self->folder);
  return pids;
}
