#include "sts-bookmark-store.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/xattr.h>

#include "sts-bookmark-text.h"
#include "sts-checked-files.h"
#include "sts-fingerprint.h"
#include "sts-mapping.h"
#include "sts-replace.h"

/* The endings of a capture's two files in the data folder. */
#define KEPT ".bookmarks"
#define PENDING ".pending"

/* The capture's own file. */

typedef struct {
  int fd;
  struct stat status;
  GBytes *bytes;
  StsNativeParts parts;
} OwnFile;

static void own_file_clear(OwnFile *file) {
  g_clear_pointer(&file->bytes, g_bytes_unref);
  if (file->fd >= 0) {
    /* The mapping's descriptor would hold the lock too. */
    flock(file->fd, LOCK_UN);
    close(file->fd);
  }
  file->fd = -1;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OwnFile, own_file_clear)

static gboolean is_at(const struct stat *status, const char *path) {
  struct stat there;

  return stat(path, &there) == 0 && there.st_dev == status->st_dev && there.st_ino == status->st_ino;
}

/* Returns whether the path has this capture, unpacked. Whoever had the lock before may have replaced the
 * file. */
static gboolean open_own_file(const StsBookmarkStore *self, gboolean takes_lock, OwnFile *file) {
  do {
    own_file_clear(file);
    if (!self->capture->file || !self->path || !g_file_test(self->path, G_FILE_TEST_IS_REGULAR))
      return FALSE;
    file->fd = open(self->path, (takes_lock ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK);
    if (file->fd < 0 || fstat(file->fd, &file->status) != 0)
      return FALSE;
  } while (takes_lock && flock(file->fd, LOCK_EX) == 0 && !is_at(&file->status, self->path));

  file->bytes = sts_mapping_new(file->fd);
  if (!sts_native_parts_init(&file->parts, file->bytes))
    return FALSE;
  g_autofree char *fingerprint = sts_fingerprint_native(&file->parts);
  return g_str_equal(fingerprint, self->fingerprint);
}

static GArray *read_embedded(const StsBookmarkStore *self, const StsNativeParts *parts, GError **problem) {
  g_autoptr(GBytes) text = sts_native_parts_get_bookmarks(parts);

  return text ? sts_bookmarks_read(text, self->capture, problem) : sts_bookmarks_new();
}

/* Replacing another user's file would make it ours, and bookmarks that we cannot read would be lost. */
static gboolean may_replace(const StsBookmarkStore *self, const OwnFile *file) {
  g_autoptr(GError) problem = NULL;

  g_array_unref(read_embedded(self, &file->parts, &problem));
  return !problem && file->status.st_uid == geteuid() && file->status.st_mode & S_IWUSR &&
         sts_replace_check_path(self->path, NULL);
}

/* The data folder. */

static char *get_folder(void) {
  return g_build_filename(g_get_user_data_dir(), "stallscope", "bookmarks", NULL);
}

static char *get_local_path(const StsBookmarkStore *self, const char *ending) {
  g_autofree char *folder = get_folder();

  return g_strconcat(folder, "/", self->fingerprint, ending, NULL);
}

/* Until the result is closed. −1 if there can be no such folder, which writing there then tells. */
static int lock_folder(void) {
  g_autofree char *folder = get_folder();
  int fd = g_mkdir_with_parents(folder, 0700) == 0 ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

  if (fd >= 0)
    flock(fd, LOCK_EX);
  return fd;
}

static void unlock_folder(int fd) {
  if (fd >= 0) {
    /* A child that is being started may have the descriptor too. */
    flock(fd, LOCK_UN);
    close(fd);
  }
}

static GArray *read_local(const StsBookmarkStore *self, const char *path, GError **problem) {
  char *text;
  gsize length;

  if (!g_file_test(path, G_FILE_TEST_EXISTS) || !g_file_get_contents(path, &text, &length, problem))
    return sts_bookmarks_new();
  g_autoptr(GBytes) bytes = g_bytes_new_take(text, length);
  return sts_bookmarks_read(bytes, self->capture, problem);
}

static int write_bytes(FILE *file, gpointer bytes) {
  gsize size = g_bytes_get_size(bytes);

  return fwrite(g_bytes_get_data(bytes, NULL), 1, size, file) == size ? 0 : errno;
}

static gboolean add_to_local(const StsBookmarkStore *self, const char *path, const GArray *bookmarks,
                             GError **error) {
  g_autoptr(GError) problem = NULL;
  g_autoptr(GArray) stored = read_local(self, path, &problem);
  g_autoptr(GArray) merged = sts_bookmarks_merge(bookmarks, stored);
  g_autoptr(GBytes) text = sts_bookmarks_write(merged);
  g_autofree char *aside = g_strdup_printf("%s.damaged-%" G_GINT64_FORMAT, path, g_get_real_time());

  /* What cannot be read is never written over. */
  if (problem && !(g_error_matches(problem, G_IO_ERROR, G_IO_ERROR_INVALID_DATA) && link(path, aside) == 0)) {
    g_propagate_error(error, g_steal_pointer(&problem));
    return FALSE;
  }
  return sts_replace_for(path, (StsAudience){STS_AUDIENCE_NOBODY}, write_bytes, text, error);
}

gboolean sts_bookmark_store_keep(const StsBookmarkStore *self, const GArray *bookmarks, GError **error) {
  g_autofree char *path = get_local_path(self, self->is_in_file ? PENDING : KEPT);
  int lock = lock_folder();
  gboolean is_kept = add_to_local(self, path, bookmarks, error);

  unlock_folder(lock);
  return is_kept;
}

gboolean sts_bookmark_store_has_pending(const StsBookmarkStore *self) {
  g_autofree char *path = get_local_path(self, PENDING);

  return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void drop_pending(const StsBookmarkStore *self, const GArray *embedded) {
  g_autofree char *path = get_local_path(self, PENDING);
  g_autoptr(GError) problem = NULL;
  int lock = lock_folder();
  g_autoptr(GArray) pending = read_local(self, path, &problem);

  if (!problem && sts_bookmarks_cover(embedded, pending))
    g_unlink(path);
  unlock_folder(lock);
}

/* Both together. */

typedef struct {
  const char *path;
  const OwnFile *old;
  GBytes *text;
  guint32 checksum;
  struct stat status;
} Copy;

static int write_copy(FILE *file, gpointer data) {
  static const char access_list[] = "system.posix_acl_access";
  Copy *copy = data;
  char list[4096];
  gssize length = fgetxattr(copy->old->fd, access_list, list, sizeof list);

  if ((length > 0 && fsetxattr(fileno(file), access_list, list, length, 0) != 0) ||
      fstat(fileno(file), &copy->status) != 0)
    return errno;
  int failure = sts_native_parts_write(&copy->old->parts, copy->text, file, &copy->checksum);
  if (failure != 0)
    return failure;
  if (fflush(file) != 0 || fsync(fileno(file)) != 0)
    return errno;
  /* All that can take seconds, in which a new recording may have taken the path. It must stay. */
  return is_at(&copy->old->status, copy->path) ? 0 : ESTALE;
}

static gboolean fail_for_other_file(GError **error) {
  g_clear_error(error);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
              _("The capture’s file has been moved, changed or made read-only"));
  return FALSE;
}

static gboolean replace_own_file(const StsBookmarkStore *self, const OwnFile *file, const GArray *bookmarks,
                                 GError **error) {
  g_autoptr(GBytes) text = sts_bookmarks_write(bookmarks);
  gboolean is_checked = sts_checked_files_contain(&file->status, file->parts.header.checksum);
  Copy copy = {self->path, file, text};
  struct stat status;

  sts_origin_note(self->capture, self->path);
  if (!sts_replace_for(self->path, sts_origin_get_audience(self->capture), write_copy, &copy, error))
    return is_at(&file->status, self->path) ? FALSE : fail_for_other_file(error);
  if (is_checked && stat(self->path, &status) == 0 && status.st_ino == copy.status.st_ino)
    sts_checked_files_add(&status, copy.checksum);
  sts_origin_note(self->capture, self->path);
  return TRUE;
}

gboolean sts_bookmark_store_embed(const StsBookmarkStore *self, const GArray *bookmarks, GError **error) {
  g_auto(OwnFile) file = {-1};

  g_return_val_if_fail(self->is_in_file, FALSE);
  if (!open_own_file(self, TRUE, &file) || !may_replace(self, &file))
    return fail_for_other_file(error);
  g_autoptr(GArray) embedded = read_embedded(self, &file.parts, NULL);
  g_autoptr(GArray) merged = sts_bookmarks_merge(bookmarks, embedded);
  if (!sts_bookmarks_cover(embedded, bookmarks) && !replace_own_file(self, &file, merged, error))
    return FALSE;
  drop_pending(self, merged);
  return TRUE;
}

gboolean sts_bookmark_store_follow_file(const StsBookmarkStore *self) {
  g_auto(OwnFile) file = {-1};

  if (!open_own_file(self, FALSE, &file))
    return FALSE;
  sts_origin_note(self->capture, self->path);
  return TRUE;
}

static void add_loaded(GArray **all, GArray *more) {
  g_autoptr(GArray) before = *all;

  *all = sts_bookmarks_merge(before, more);
  g_array_unref(more);
}

GArray *sts_bookmark_store_load(const StsBookmarkStore *self, char **warning) {
  static const char *const endings[] = {KEPT, PENDING};
  g_autoptr(GError) problem = NULL;
  g_auto(OwnFile) file = {-1};
  GArray *all = NULL;

  /* In this order, since what is pending goes only after it is in the file. */
  for (gsize i = 0; i < G_N_ELEMENTS(endings); i++) {
    g_autofree char *path = get_local_path(self, endings[i]);
    add_loaded(&all, read_local(self, path, problem ? NULL : &problem));
  }
  if (open_own_file(self, FALSE, &file) || sts_native_parts_init(&file.parts, self->capture->file))
    add_loaded(&all, read_embedded(self, &file.parts, problem ? NULL : &problem));
  if (problem && warning)
    *warning = g_strdup_printf(_("Some bookmarks could not be read. %s."), problem->message);
  return all;
}

StsBookmarkStore *sts_bookmark_store_new(StsCapture *capture, const char *path) {
  StsBookmarkStore *self = g_atomic_rc_box_new0(StsBookmarkStore);
  g_auto(OwnFile) file = {-1};

  self->capture = g_object_ref(capture);
  self->path = g_str_equal(path, "-") ? NULL : g_strdup(path);
  self->fingerprint = sts_fingerprint_capture(capture, path);
  self->is_in_file = open_own_file(self, FALSE, &file) && may_replace(self, &file);
  return self;
}

StsBookmarkStore *sts_bookmark_store_ref(StsBookmarkStore *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear_store(gpointer data) {
  StsBookmarkStore *self = data;

  g_object_unref(self->capture);
  g_free(self->path);
  g_free(self->fingerprint);
}

void sts_bookmark_store_unref(StsBookmarkStore *self) {
  g_atomic_rc_box_release_full(self, clear_store);
}
