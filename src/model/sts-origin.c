#include "sts-origin.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

typedef struct {
  struct statx status;
  StsAudience audience;
} Origin;

#define ORIGIN_KEY "sts-origin"
#define WANTED (STATX_BASIC_STATS | STATX_BTIME)

G_LOCK_DEFINE_STATIC(origins);

void sts_origin_note(StsCapture *capture, const char *path) {
  static const char access_list[] = "system.posix_acl_access";
  gboolean is_input = g_str_equal(path, "-");
  Origin origin = {0};

  if (statx(is_input ? STDIN_FILENO : AT_FDCWD, is_input ? "" : path, AT_EMPTY_PATH, WANTED,
            &origin.status) != 0 ||
      !S_ISREG(origin.status.stx_mode))
    return;
  /* With such a list, the mode does not tell who is shut out. */
  gboolean has_list =
      (is_input ? fgetxattr(STDIN_FILENO, access_list, NULL, 0) : getxattr(path, access_list, NULL, 0)) > 0;
  if (!has_list && origin.status.stx_mode & S_IRGRP)
    origin.audience =
        (StsAudience){origin.status.stx_mode & S_IROTH ? STS_AUDIENCE_EVERYBODY : STS_AUDIENCE_GROUP,
                      origin.status.stx_gid};
  G_LOCK(origins);
  g_object_set_data_full(G_OBJECT(capture), ORIGIN_KEY, g_memdup2(&origin, sizeof origin), g_free);
  G_UNLOCK(origins);
}

static Origin *copy_origin(const StsCapture *capture) {
  G_LOCK(origins);
  Origin *origin = g_memdup2(g_object_get_data((GObject *)capture, ORIGIN_KEY), sizeof *origin);
  G_UNLOCK(origins);
  return origin;
}

StsAudience sts_origin_get_audience(const StsCapture *capture) {
  g_autofree Origin *origin = copy_origin(capture);

  return origin ? origin->audience : (StsAudience){STS_AUDIENCE_NOBODY};
}

StsAudience sts_audience_intersect(StsAudience a, StsAudience b) {
  if (a.width == STS_AUDIENCE_GROUP && b.width == STS_AUDIENCE_GROUP && a.group != b.group)
    return (StsAudience){STS_AUDIENCE_NOBODY};
  return a.width < b.width ? a : b;
}

/* A new file can be given the inode of a deleted one. */
static gboolean is_same_file(const struct statx *a, const struct statx *b) {
  return a->stx_dev_major == b->stx_dev_major && a->stx_dev_minor == b->stx_dev_minor &&
         a->stx_ino == b->stx_ino &&
         (!(a->stx_mask & b->stx_mask & STATX_BTIME) ||
          (a->stx_btime.tv_sec == b->stx_btime.tv_sec && a->stx_btime.tv_nsec == b->stx_btime.tv_nsec));
}

gboolean sts_origin_is_unchanged(const StsCapture *capture, const char *path) {
  g_autofree Origin *origin = copy_origin(capture);
  struct statx now;

  return origin && statx(AT_FDCWD, path, 0, WANTED, &now) == 0 && is_same_file(&origin->status, &now) &&
         now.stx_size == origin->status.stx_size && now.stx_mtime.tv_sec == origin->status.stx_mtime.tv_sec &&
         now.stx_mtime.tv_nsec == origin->status.stx_mtime.tv_nsec;
}

gboolean sts_origin_check_target(const StsCapture *capture, const char *path, GError **error) {
  g_autofree Origin *origin = copy_origin(capture);
  struct statx target;

  if (!origin || statx(AT_FDCWD, path, 0, WANTED, &target) != 0 || !is_same_file(&origin->status, &target))
    return TRUE;
  g_autofree char *name = g_filename_display_name(path);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
              _("%s is the capture itself, which would be lost; choose another name"), name);
  return FALSE;
}
