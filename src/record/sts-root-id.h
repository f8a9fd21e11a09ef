/* Roots and devices as the BPF program knows them, for the helper and the recorder. */
#pragma once

#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>

#include "sts-place.h"

/* Of @path in the folder @fd, or of that itself if @path is empty. 0 if it cannot be told. */
static inline __u64 sts_find_root_id(int fd, const char *path) {
  struct statx status;

  if (statx(fd, path, AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO | STATX_MNT_ID, &status) != 0)
    return 0;
  return STS_ROOT_ID(status.stx_mnt_id, status.stx_attributes & STATX_ATTR_MOUNT_ROOT ? 0 : status.stx_ino);
}

/* /proc/PID/maps gives paths from the reader's root, where the process's own lies below that. */
static inline const char *sts_skip_root_of(int pid, const char *path) {
  g_autofree char *link = g_strdup_printf("/proc/%d/root", pid), *root = g_file_read_link(link, NULL);

  return root && g_str_has_prefix(path, root) && path[strlen(root)] == '/' ? path + strlen(root) : path;
}

static inline __u64 sts_make_kernel_device(__u64 major, __u64 minor) {
  return major << 20 | minor;
}
