#include "sts-held-binaries.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include "sts-file-search.h"
#include "sts-record-limits.h"

enum { MAX_COPY_SIZE = 128 << 20, MAX_COPIED_SIZE = 512 << 20 };

typedef struct {
  char *path, *build_id;
  StsFileStamp stamp;
  int fd; /* or -1 */
  GBytes *copy;
  gboolean is_laid_out;
} Binary;

struct _StsHeldBinaries {
  GHashTable *binaries; /* by the stamp that the kernel gave, as a name */
  gsize n_spare_bytes, n_spare_fds;
  char *folder;
  guint n_looked_at; /* by the last laying out */
};

static void binary_free(gpointer data) {
  Binary *binary = data;

  if (binary->fd >= 0)
    close(binary->fd);
  g_clear_pointer(&binary->copy, g_bytes_unref);
  g_free(binary->path);
  g_free(binary->build_id);
  g_free(binary);
}

StsHeldBinaries *sts_held_binaries_new(void) {
  StsHeldBinaries *self = g_new0(StsHeldBinaries, 1);
  struct rlimit limit = {0};

  getrlimit(RLIMIT_NOFILE, &limit);
  self->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, binary_free);
  self->n_spare_bytes = MAX_COPIED_SIZE;
  self->n_spare_fds = limit.rlim_cur / 2;
  return self;
}

static void remove_folder(const char *path) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *entry = g_build_filename(path, name, NULL);
    g_unlink(entry);
  }
  g_rmdir(path);
}

void sts_held_binaries_free(StsHeldBinaries *self) {
  if (self->folder)
    remove_folder(self->folder);
  g_hash_table_unref(self->binaries);
  g_free(self->folder);
  g_free(self);
}

static char *name_fd(int fd) {
  return g_strdup_printf("/proc/self/fd/%d", fd);
}

static gboolean has_stamp(const char *path, const StsFileStamp *stamp) {
  struct stat status;

  return stat(path, &status) == 0 && sts_file_stamp_matches(stamp, &status);
}

static gboolean lies_on(int fd, long file_system) {
  struct statfs status;

  return fstatfs(fd, &status) == 0 && status.f_type == file_system;
}

/* overlayfs can show another inode than the kernel's own. Without a size, only the inode is known. */
static gboolean is_mapped_file(int fd, StsFileStamp stamp) {
  struct stat status;

  if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
    return FALSE;
  if (stamp.size == 0)
    return stamp.inode == status.st_ino;
  if (lies_on(fd, OVERLAYFS_SUPER_MAGIC))
    stamp.inode = status.st_ino;
  return sts_file_stamp_matches(&stamp, &status);
}

/* While its process lives, /proc also leads to a file that is deleted, or that lies in a container. The
 * result is a handle that reads nothing, or -1. */
static int find_mapped_file(const StsMappingRecord *mapping, const char *path, StsFileStamp stamp) {
  int pid = mapping->head.pid;
  g_autofree char *in_root = g_strdup_printf("/proc/%d/root%s", pid, path);
  g_autofree char *program = g_strdup_printf("/proc/%d/exe", pid);
  g_autofree char *area =
      g_strdup_printf("/proc/%d/map_files/%llx-%llx", pid, mapping->start, mapping->start + mapping->length);
  const char *const places[] = {path, in_root, program, area};

  for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
    int fd = open(places[i], O_PATH | O_CLOEXEC);
    if (fd >= 0 && is_mapped_file(fd, stamp))
      return fd;
    if (fd >= 0)
      close(fd);
  }
  return -1;
}

int sts_held_binaries_open_mapped(const StsAnyRecord *record) {
  StsFileStamp stamp = sts_get_mapped_stamp(record);
  g_autoptr(GString) path = g_string_new(NULL);

  return find_mapped_file(&record->mapping, sts_record_get_path(record, path), stamp);
}

/* A descriptor costs the target nothing, but a build may overwrite its fresh files in place, and the program
 * that serves a FUSE mount, as an AppImage's does, cannot end while one is open. */
static void hold(StsHeldBinaries *self, Binary *binary, int fd) {
  gboolean is_served = lies_on(fd, FUSE_SUPER_MAGIC);
  gboolean is_fresh = binary->stamp.modified_at >= sts_get_fresh_since();
  g_autofree char *name = name_fd(fd);
  char *bytes;
  gsize size;

  if ((is_fresh || is_served) && binary->stamp.size <= MIN(MAX_COPY_SIZE, self->n_spare_bytes) &&
      g_file_get_contents(name, &bytes, &size, NULL)) {
    binary->copy = g_bytes_new_take(bytes, size);
    self->n_spare_bytes -= binary->stamp.size;
  } else if (!is_served && self->n_spare_fds > 0) {
    binary->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    self->n_spare_fds--;
  }
}

/* NULL if it is no ELF file that the user may read, or if it changes meanwhile. */
static Binary *read_binary(StsHeldBinaries *self, int fd, const char *path, StsFileStamp stamp) {
  g_autofree char *name = name_fd(fd);
  g_autoptr(StsElfFile) file = sts_elf_file_open(name);

  if (!file)
    return NULL;
  Binary *binary = g_new(Binary, 1);
  *binary = (Binary){g_strdup(path), g_strdup(file->build_id), sts_file_stamp_from_status(&file->status), -1};
  hold(self, binary, fd);
  if (!is_mapped_file(fd, stamp))
    g_clear_pointer(&binary, binary_free);
  return binary;
}

static const Binary *find_binary(StsHeldBinaries *self, const StsAnyRecord *record) {
  StsFileStamp stamp = sts_get_mapped_stamp(record);
  g_autofree char *key = sts_file_stamp_to_name(&stamp);
  Binary *binary = g_hash_table_lookup(self->binaries, key);

  if (binary)
    return binary;
  g_autoptr(GString) text = g_string_new(NULL);
  const char *path = sts_record_get_path(record, text);
  int fd = find_mapped_file(&record->mapping, path, stamp);
  if (fd < 0)
    return NULL;
  binary = read_binary(self, fd, path, stamp);
  close(fd);
  if (binary)
    g_hash_table_insert(self->binaries, g_steal_pointer(&key), binary);
  return binary;
}

static void set_build_id(StsMappingRecord *mapping, const char *build_id) {
  gsize size = build_id ? strlen(build_id) / 2 : 0;

  mapping->build_id_size = size <= sizeof mapping->build_id ? size : 0;
  for (gsize i = 0; i < mapping->build_id_size; i++)
    mapping->build_id[i] =
        g_ascii_xdigit_value(build_id[2 * i]) << 4 | g_ascii_xdigit_value(build_id[2 * i + 1]);
}

void sts_held_binaries_identify(StsHeldBinaries *self, StsAnyRecord *record) {
  StsMappingRecord *mapping = &record->mapping;

  if (record->head.type == STS_RECORD_MAPPING) {
    gboolean is_our_vdso =
        g_str_equal(sts_record_get_rest(record, NULL), "[vdso]") && mapping->start > G_MAXUINT32;
    g_autoptr(StsElfFile) vdso = is_our_vdso ? sts_elf_file_open_vdso() : NULL;
    set_build_id(mapping, vdso ? vdso->build_id : NULL);
    return;
  }
  const Binary *binary = find_binary(self, record);
  if (!binary)
    return;
  mapping->inode = binary->stamp.inode;
  mapping->file_size = binary->stamp.size;
  record->file_mapping.modified_at = binary->stamp.modified_at;
  set_build_id(mapping, binary->build_id);
}

/* What cannot be laid out has no names, which the journal's reader tells. */
static void lay_out_binary(gpointer key, gpointer value, gpointer data) {
  StsHeldBinaries *self = data;
  Binary *binary = value;
  g_autofree char *held = name_fd(binary->fd);

  if (binary->is_laid_out || has_stamp(binary->path, &binary->stamp) ||
      (!binary->copy && !has_stamp(held, &binary->stamp)))
    return;
  if (!self->folder)
    self->folder = g_dir_make_tmp("stallscope-binaries-XXXXXX", NULL);
  if (!self->folder)
    return;
  g_autofree char *name = sts_file_stamp_to_name(&binary->stamp);
  g_autofree char *path = g_build_filename(self->folder, name, NULL);
  binary->is_laid_out = TRUE;
  if (binary->copy)
    g_file_set_contents_full(path, g_bytes_get_data(binary->copy, NULL),
                             (gssize)g_bytes_get_size(binary->copy),
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
  else if (symlink(held, path) != 0)
    g_debug("%s cannot be laid out", binary->path);
}

const char *sts_held_binaries_lay_out(StsHeldBinaries *self) {
  g_hash_table_foreach(self->binaries, lay_out_binary, self);
  self->n_looked_at = g_hash_table_size(self->binaries);
  return self->folder;
}

const char *sts_held_binaries_lay_out_new(StsHeldBinaries *self) {
  return self->n_looked_at < g_hash_table_size(self->binaries) ? sts_held_binaries_lay_out(self)
                                                               : self->folder;
}
