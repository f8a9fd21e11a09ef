#include "sts-mapped-files.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "sts-root-id.h"
#include "sts-root.h"

gboolean sts_fd_lies_on(int fd, long file_system) {
  struct statfs status;

  return fstatfs(fd, &status) == 0 && status.f_type == file_system;
}

/* Takes @fd, and returns it if it has the stamp. Where the way to it @is_of_process, less will do: overlayfs
 * can show another inode than the kernel's own, and without a size only the inode is known. */
static int keep_if_mapped(int fd, StsFileStamp stamp, gboolean is_of_process) {
  struct stat status;

  if (fd < 0)
    return -1;
  if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
    if (is_of_process && stamp.size != 0 && sts_fd_lies_on(fd, OVERLAYFS_SUPER_MAGIC))
      stamp.inode = status.st_ino;
    if (is_of_process && stamp.size == 0 ? stamp.inode == status.st_ino
                                         : sts_file_stamp_matches(&stamp, &status))
      return fd;
  }
  close(fd);
  return -1;
}

/* While its process lives, /proc leads to a file that is deleted, or that lies outside its root. */
static int find_through_process(const StsMappedFile *self) {
  const StsMappingRecord *mapping = self->mapping;
  g_autofree char *program = g_strdup_printf("/proc/%d/exe", mapping->head.pid);
  g_autofree char *area = g_strdup_printf("/proc/%d/map_files/%llx-%llx", mapping->head.pid, mapping->start,
                                          mapping->start + mapping->length);
  int fd = keep_if_mapped(sts_root_find(self->root.fd, self->path), self->stamp, TRUE);

  if (fd < 0)
    fd = keep_if_mapped(open(program, O_PATH | O_CLOEXEC), self->stamp, TRUE);
  return fd >= 0 ? fd : keep_if_mapped(open(area, O_PATH | O_CLOEXEC), self->stamp, TRUE);
}

/* Where a line of mountinfo, "id parent major:minor top place …", shows @source; or NULL. */
static char *locate_source(const char *line, const StsFileSource *source) {
  g_auto(GStrv) fields = g_strsplit(line, " ", 6);
  char *colon;

  if (g_strv_length(fields) < 6)
    return NULL;
  guint64 major = g_ascii_strtoull(fields[2], &colon, 10);
  if (*colon != ':' || sts_make_kernel_device(major, g_ascii_strtoull(colon + 1, NULL, 10)) != source->device)
    return NULL;
  g_autofree char *top = g_strcompress(fields[3]), *place = g_strcompress(fields[4]);
  gsize length = g_str_equal(top, "/") ? 0 : strlen(top);
  return strncmp(source->path, top, length) == 0 && source->path[length] == '/'
             ? g_build_filename(place, source->path + length, NULL)
             : NULL;
}

/* @path is set to where it is found. */
static int find_source(const StsMappedFile *self, char **path) {
  g_autofree char *mounts = NULL;
  int fd = -1;

  if (!self->source || !g_file_get_contents("/proc/self/mountinfo", &mounts, NULL, NULL))
    return -1;
  for (char *rest = mounts, *line; fd < 0 && (line = strsep(&rest, "\n"));) {
    g_free(*path);
    *path = locate_source(line, self->source);
    fd = *path ? keep_if_mapped(open(*path, O_PATH | O_CLOEXEC), self->stamp, FALSE) : -1;
  }
  return fd;
}

int sts_mapped_file_find(const StsMappedFile *self) {
  g_autofree char *source_path = NULL;
  int fd = find_through_process(self);

  if (fd >= 0 || self->root.is_own)
    return fd;
  /* Another user's service, or one that has changed its root since, has mapped this machine's own files. */
  return self->source ? find_source(self, &source_path)
                      : keep_if_mapped(open(self->path, O_PATH | O_CLOEXEC), self->stamp, FALSE);
}

int sts_mapped_file_find_layer(const StsMappedFile *self) {
  g_autofree char *path = NULL;
  int fd = find_source(self, &path);

  if (fd < 0)
    return -1;
  close(fd);
  if (!g_str_has_suffix(path, self->path) || !g_path_is_absolute(self->path))
    return -1;
  path[strlen(path) - strlen(self->path) + 1] = '\0';
  return open(path, O_PATH | O_CLOEXEC);
}
