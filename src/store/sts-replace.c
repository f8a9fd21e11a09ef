#include "sts-replace.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/xattr.h>

static int make_temporary(const char *path, mode_t mode, char **name) {
  g_autofree char *folder = g_path_get_dirname(path);

  *name = g_build_filename(folder, ".stallscope-XXXXXX", NULL);
  return g_mkstemp_full(*name, O_WRONLY | O_CLOEXEC, (int)mode);
}

/* That of the file at @path, or else that of a new one there, which the umask and the folder decide. */
static gboolean find_usual_status(const char *path, struct stat *status) {
  if (stat(path, status) == 0)
    return TRUE;
  g_autofree char *name = NULL;
  int fd = make_temporary(path, DEFFILEMODE, &name);
  if (fd < 0)
    return FALSE;
  gboolean is_found = fstat(fd, status) == 0;
  g_unlink(name);
  close(fd);
  return is_found;
}

/* Opens @fd, which is private so far, to those of @audience who would usually get a file at @path. */
static void share(int fd, const char *path, StsAudience audience) {
  struct stat usual;

  if (!find_usual_status(path, &usual))
    return;
  mode_t allowed = audience.width == STS_AUDIENCE_EVERYBODY ? ACCESSPERMS : S_IRWXU;
  /* The group's bits also hold for whoever is named in an access list that the folder has handed down. */
  if (audience.width == STS_AUDIENCE_GROUP && usual.st_gid == audience.group &&
      fgetxattr(fd, "system.posix_acl_access", NULL, 0) <= 0)
    allowed |= S_IRWXG;
  /* Another group gets only what everybody has. */
  if (allowed & S_IRWXG && fchown(fd, (uid_t)-1, usual.st_gid) != 0)
    allowed &= ~S_IRWXG | (allowed & usual.st_mode & S_IRWXO) << 3;
  fchmod(fd, usual.st_mode & allowed);
}

/* g_file_replace() would write in place where the file has several names or its folder is not writable. */
static int replace(const char *path, StsAudience audience, StsWriteFunc write_file, gpointer data) {
  g_autofree char *temporary = NULL;
  int fd = make_temporary(path, S_IRUSR | S_IWUSR, &temporary);

  if (fd < 0)
    return errno;
  share(fd, path, audience);
  FILE *file = fdopen(fd, "wb");
  int failure = write_file(file, data);
  if (failure == 0 && (fflush(file) != 0 || fsync(fd) != 0))
    failure = errno;
  if (fclose(file) != 0 && failure == 0)
    failure = errno;
  if (failure == 0 && rename(temporary, path) != 0)
    failure = errno;
  if (failure != 0)
    g_unlink(temporary);
  return failure;
}

static gboolean fail(const char *path, GIOErrorEnum code, const char *cause, GError **error) {
  g_autofree char *name = g_filename_display_name(path);

  g_set_error(error, G_IO_ERROR, code, _("%s cannot be written: %s"), name, cause);
  return FALSE;
}

/* Saving through a symbolic link replaces the file that it leads to. */
static char *follow_links(const char *path) {
  char *real = realpath(path, NULL);

  return real ? real : g_strdup(path);
}

gboolean sts_replace_check_path(const char *path, GError **error) {
  g_autofree char *real = follow_links(path);
  g_autofree char *folder = g_path_get_dirname(real);
  gboolean exists = g_file_test(path, G_FILE_TEST_EXISTS);

  if (exists && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return fail(path, G_IO_ERROR_NOT_REGULAR_FILE, _("It is not a regular file"), error);
  if (g_access(folder, W_OK | X_OK) != 0 || (exists && g_access(path, W_OK) != 0))
    return fail(path, g_io_error_from_errno(errno), g_strerror(errno), error);
  return TRUE;
}

gboolean sts_replace_for(const char *path, StsAudience audience, StsWriteFunc write_file, gpointer data,
                         GError **error) {
  if (!sts_replace_check_path(path, error))
    return FALSE;
  g_autofree char *real = follow_links(path);
  int failure = replace(real, audience, write_file, data);

  return failure == 0 || fail(path, g_io_error_from_errno(failure), g_strerror(failure), error);
}
