#include "sts-held-binaries.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <linux/magic.h>
#include <sys/resource.h>

#include "sts-debug-link.h"
#include "sts-mapped-files.h"
#include "sts-record-limits.h"
#include "sts-root.h"

enum { MAX_COPY_SIZE = 128 << 20, MAX_COPIED_SIZE = 512 << 20 };

/* Or a debug file. */
typedef struct {
  char *path, *build_id;
  StsFileStamp stamp;
  int fd; /* or -1 */
  GBytes *copy;
  dev_t device;
  StsFileStamp given_stamp; /* in the journal, where no other file may have the same */
  gboolean is_contained;    /* its path means nothing outside */
  gboolean is_laid_out;
  StsDebugLink *link; /* to a further file that is still to be found, or NULL */
  guint searched_root;
} Binary;

struct _StsHeldBinaries {
  StsProcessRoots *roots;
  GHashTable *binaries;  /* by their names in a symbol folder */
  GHashTable *known;     /* the same, by the device and stamp that the kernel gave */
  GHashTable *sources;   /* by thread: the StsFileSource of its next mapping */
  StsFileSource *source; /* of the last mapping */
  gsize n_spare_bytes, n_spare_fds;
  char *folder;
  gboolean has_laid_out;
  guint n_looked_at; /* by the last laying out */
};

static void binary_free(gpointer data) {
  Binary *binary = data;

  if (binary->fd >= 0)
    close(binary->fd);
  g_clear_pointer(&binary->copy, g_bytes_unref);
  g_clear_pointer(&binary->link, sts_debug_link_free);
  g_free(binary->path);
  g_free(binary->build_id);
  g_free(binary);
}

StsHeldBinaries *sts_held_binaries_new(StsProcessRoots *roots) {
  StsHeldBinaries *self = g_new0(StsHeldBinaries, 1);
  struct rlimit limit = {0};

  getrlimit(RLIMIT_NOFILE, &limit);
  self->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, binary_free);
  self->roots = roots;
  self->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->sources = g_hash_table_new_full(NULL, NULL, NULL, g_free);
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
  g_hash_table_unref(self->known);
  g_hash_table_unref(self->sources);
  g_free(self->source);
  g_free(self->folder);
  g_free(self);
}

static gboolean has_stamp(const char *path, const StsFileStamp *stamp) {
  struct stat status;

  return stat(path, &status) == 0 && sts_file_stamp_matches(stamp, &status);
}

static StsMappedFile describe(StsHeldBinaries *self, const StsAnyRecord *record, GString *path) {
  return (StsMappedFile){&record->mapping, sts_record_get_path(record, path), sts_get_mapped_stamp(record),
                         sts_process_roots_get(self->roots, record->head.pid), self->source};
}

int sts_held_binaries_open_mapped(StsHeldBinaries *self, const StsAnyRecord *record) {
  g_autoptr(GString) path = g_string_new(NULL);
  StsMappedFile file = describe(self, record, path);
  g_autofree char *name = sts_file_stamp_to_name(&file.stamp);
  const Binary *binary = g_hash_table_lookup(self->binaries, name);

  if (binary && binary->fd >= 0 && !binary->copy) {
    g_autofree char *held = sts_name_fd(binary->fd);
    return has_stamp(held, &binary->stamp) ? fcntl(binary->fd, F_DUPFD_CLOEXEC, 0) : -1;
  }
  if (binary)
    file.stamp = binary->stamp;
  return sts_mapped_file_find(&file);
}

/* A descriptor costs the target nothing, but a build may overwrite its fresh files in place, and the program
 * that serves a FUSE mount, as an AppImage's does, cannot end while one is open. */
static void hold(StsHeldBinaries *self, Binary *binary, int fd) {
  gboolean is_served = sts_fd_lies_on(fd, FUSE_SUPER_MAGIC);
  gboolean is_fresh = binary->stamp.modified_at >= sts_get_fresh_since();
  g_autofree char *name = sts_name_fd(fd);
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

/* NULL if it is no ELF file that the user may read. */
static Binary *read_binary(int fd, const char *path, gboolean is_contained) {
  g_autofree char *name = sts_name_fd(fd);
  g_autoptr(StsElfFile) file = sts_elf_file_open(name);

  if (!file)
    return NULL;
  StsFileStamp stamp = sts_file_stamp_from_status(&file->status);
  Binary *binary = g_new(Binary, 1);
  *binary = (Binary){g_strdup(path),       g_strdup(file->build_id),    stamp, -1, NULL, file->status.st_dev,
                     .given_stamp = stamp, .is_contained = is_contained};
  binary->link = sts_elf_file_has_dwarf(file) ? sts_debug_link_new_shared(file) : sts_debug_link_new(file);
  return binary;
}

/* Takes @binary and @name. NULL if the file changes meanwhile. */
static Binary *add_binary(StsHeldBinaries *self, Binary *binary, int fd, char *name) {
  g_autofree char *held = sts_name_fd(fd);

  hold(self, binary, fd);
  if (has_stamp(held, &binary->stamp)) {
    g_hash_table_insert(self->binaries, name, binary);
    return binary;
  }
  binary_free(binary);
  g_free(name);
  return NULL;
}

static gboolean is_same(const Binary *one, const Binary *other) {
  return one->stamp.modified_at == other->stamp.modified_at &&
         (one->device == other->device || (one->build_id && g_strcmp0(one->build_id, other->build_id) == 0));
}

/* Images that are built to be reproducible can have different files with the same stamp. */
static Binary *take_binary(StsHeldBinaries *self, int fd, const StsMappedFile *file) {
  Binary *binary = read_binary(fd, file->path, !file->root.is_own);

  for (; binary; binary->given_stamp.modified_at = (gint64)((guint64)binary->given_stamp.modified_at + 1)) {
    g_autofree char *name = sts_file_stamp_to_name(&binary->given_stamp);
    Binary *earlier = g_hash_table_lookup(self->binaries, name);
    if (!earlier)
      return add_binary(self, binary, fd, g_steal_pointer(&name));
    if (is_same(earlier, binary)) {
      binary_free(binary);
      return earlier;
    }
  }
  return NULL;
}

static Binary *find_binary(StsHeldBinaries *self, const StsMappedFile *file) {
  g_autofree char *name = sts_file_stamp_to_name(&file->stamp);
  g_autofree char *key = file->root.is_own ? g_strdup(name)
                         : file->source
                             ? g_strdup_printf("%" G_GUINT64_FORMAT " %s", file->source->device, name)
                             : NULL;
  Binary *binary = key ? g_hash_table_lookup(self->known, key) : NULL;
  int fd = binary ? -1 : sts_mapped_file_find(file);

  if (fd < 0)
    return binary;
  binary = take_binary(self, fd, file);
  close(fd);
  if (binary && key)
    g_hash_table_insert(self->known, g_steal_pointer(&key), binary);
  return binary;
}

/* Returns the file that @binary links to, if that is held now. */
static Binary *follow_link(StsHeldBinaries *self, Binary *binary, int root, const char *path) {
  g_autofree char *name = sts_debug_link_to_held_name(binary->link), *found_at = NULL;
  Binary *debug = g_hash_table_lookup(self->binaries, name);
  int fd = debug ? -1 : sts_debug_link_open(binary->link, root, path, &found_at);

  if (fd >= 0) {
    debug = read_binary(fd, found_at, TRUE);
    debug = debug ? add_binary(self, debug, fd, g_steal_pointer(&name)) : NULL;
    close(fd);
  }
  if (debug)
    g_clear_pointer(&binary->link, sts_debug_link_free);
  return debug;
}

/* A container's are gone by the time that the recording is saved. Each link is followed once, so this ends.
 */
static void hold_debug_files(StsHeldBinaries *self, Binary *binary, const StsMappedFile *file) {
  guint number = file->root.fd >= 0 ? file->root.number : G_MAXUINT;

  if (!binary->link || file->root.is_own || binary->searched_root == number)
    return;
  binary->searched_root = number;
  int layer = file->root.fd >= 0 ? -1 : sts_mapped_file_find_layer(file);
  for (const char *path = file->path; binary && binary->link; path = binary ? binary->path : NULL)
    binary = follow_link(self, binary, MAX(layer, file->root.fd), path);
  if (layer >= 0)
    close(layer);
}

void sts_held_binaries_take_source(StsHeldBinaries *self, const StsAnyRecord *record) {
  g_autoptr(GString) path = g_string_new(NULL);

  sts_record_get_path(record, path);
  StsFileSource *source = g_malloc(sizeof *source + path->len + 1);
  source->device = record->number.number;
  memcpy(source->path, path->str, path->len + 1);
  g_hash_table_insert(self->sources, GINT_TO_POINTER(record->head.tid), source);
}

static void set_build_id(StsMappingRecord *mapping, const char *build_id) {
  gsize size = build_id ? strlen(build_id) / 2 : 0;

  mapping->build_id_size = size <= sizeof mapping->build_id ? size : 0;
  for (gsize i = 0; i < mapping->build_id_size; i++)
    mapping->build_id[i] =
        g_ascii_xdigit_value(build_id[2 * i]) << 4 | g_ascii_xdigit_value(build_id[2 * i + 1]);
}

static gboolean identify_file(StsHeldBinaries *self, StsAnyRecord *record) {
  g_autoptr(GString) path = g_string_new(NULL);

  g_clear_pointer(&self->source, g_free);
  g_hash_table_steal_extended(self->sources, GINT_TO_POINTER(record->head.tid), NULL,
                              (gpointer *)&self->source);
  StsMappedFile file = describe(self, record, path);
  Binary *binary = find_binary(self, &file);
  if (!binary) {
    /* Or another file that happens to have its stamp would be taken for it. */
    if (!file.root.is_own)
      record->mapping.inode = 0;
    return FALSE;
  }
  hold_debug_files(self, binary, &file);
  record->mapping.inode = binary->given_stamp.inode;
  record->mapping.file_size = binary->given_stamp.size;
  record->file_mapping.modified_at = binary->given_stamp.modified_at;
  set_build_id(&record->mapping, binary->build_id);
  return TRUE;
}

gboolean sts_held_binaries_identify(StsHeldBinaries *self, StsAnyRecord *record) {
  if (record->head.type == STS_RECORD_FILE_MAPPING)
    return identify_file(self, record);
  gboolean is_our_vdso =
      g_str_equal(sts_record_get_rest(record, NULL), "[vdso]") && record->mapping.start > G_MAXUINT32;
  g_autoptr(StsElfFile) vdso = is_our_vdso ? sts_elf_file_open_vdso() : NULL;
  set_build_id(&record->mapping, vdso ? vdso->build_id : NULL);
  return TRUE;
}

const char *sts_held_binaries_get_folder(StsHeldBinaries *self) {
  if (!self->folder)
    self->folder = g_dir_make_tmp("stallscope-binaries-XXXXXX", NULL);
  return self->folder;
}

/* What cannot be laid out has no names, which the journal's reader tells. */
static void lay_out_binary(gpointer name, gpointer value, gpointer data) {
  StsHeldBinaries *self = data;
  Binary *binary = value;
  g_autofree char *held = sts_name_fd(binary->fd);

  if (binary->is_laid_out || (!binary->is_contained && has_stamp(binary->path, &binary->given_stamp)) ||
      (!binary->copy && !has_stamp(held, &binary->stamp)))
    return;
  if (!sts_held_binaries_get_folder(self))
    return;
  g_autofree char *path = g_build_filename(self->folder, name, NULL);
  binary->is_laid_out = self->has_laid_out = TRUE;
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
  return self->has_laid_out ? self->folder : NULL;
}

const char *sts_held_binaries_lay_out_new(StsHeldBinaries *self) {
  if (self->n_looked_at < g_hash_table_size(self->binaries))
    return sts_held_binaries_lay_out(self);
  return self->has_laid_out ? self->folder : NULL;
}
