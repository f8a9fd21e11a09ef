#include "sts-root.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

char *sts_name_fd(int fd) {
  return g_strdup_printf("/proc/self/fd/%d", fd);
}

int sts_root_find(int root, const char *path) {
  enum { MAX_TRIES = 8 };
  struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  int fd, n_tries = 0;

  /* The kernel gives up on ".." while anything on the machine is being renamed or mounted. */
  do
    fd = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
  while (fd < 0 && errno == EAGAIN && ++n_tries < MAX_TRIES);
  return fd;
}

/* Reading some of the kernel's files blocks, or takes away what is read. */
static gboolean is_stored_file(int fd) {
  struct stat status;
  struct statfs system;

  return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && fstatfs(fd, &system) == 0 &&
         system.f_type != PROC_SUPER_MAGIC && system.f_type != SYSFS_MAGIC &&
         system.f_type != TRACEFS_MAGIC && system.f_type != DEBUGFS_MAGIC;
}

int sts_root_open(int root, const char *path) {
  int handle = sts_root_find(root, path);

  if (handle < 0)
    return -1;
  g_autofree char *name = sts_name_fd(handle);
  int fd = is_stored_file(handle) ? open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  close(handle);
  return fd;
}
