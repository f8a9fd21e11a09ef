#include "sts-input.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sts-load-error.h"

enum { BLOCK_SIZE = 1 << 18, N_FIRST_BYTES = 4096, MAX_NAME_LENGTH = 200 };

/* A few kilobytes can unpack to terabytes. Real captures shrink to a hundredth at best. */
enum { UNPACKED_FOR_ANY = 1 << 28, MAX_UNPACKED_RATIO = 500 };

struct _StsInput {
  GInputStream *stream;
  struct archive *archive;
  GCancellable *cancellable;
  GError *failure;
  gboolean at_end;
  goffset position; /* in the packed bytes */
  goffset n_unpacked;

  /* An archive's file, which can be compressed in its turn. */
  struct archive *member;
  char *member_name;
  gboolean has_only_member_failed;
  char *filled; /* for a sparse one, whose holes libarchive fills only as it copies */

  /* As it was when it was opened. */
  StsInputFacts facts;
  struct timespec modified;
  char first_bytes[N_FIRST_BYTES];

  char buffer[BLOCK_SIZE];
};

static la_ssize_t read_packed(struct archive *archive, void *data, const void **block) {
  StsInput *self = data;

  if (self->failure)
    return -1;
  gssize length =
      g_input_stream_read(self->stream, self->buffer, BLOCK_SIZE, self->cancellable, &self->failure);
  self->position += MAX(length, 0);
  *block = self->buffer;
  return length;
}

static void note_unpacking_failure(StsInput *self, struct archive *archive) {
  const char *cause = archive_error_string(archive);
  g_autofree char *valid = g_utf8_make_valid(cause ? cause : _("it ends early"), -1);

  if (self->failure)
    return;
  g_set_error(&self->failure, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
              _("The compressed data is cut off or damaged (%s)"), valid);
  self->has_only_member_failed = archive == self->member;
}

static void check_unpacked_size(StsInput *self) {
  goffset n_unpacked = MAX(self->n_unpacked, archive_filter_bytes(self->archive, 0));

  if (!self->failure && n_unpacked > UNPACKED_FOR_ANY + MAX_UNPACKED_RATIO * self->position)
    g_set_error(&self->failure, STS_LOAD_ERROR, STS_LOAD_ERROR_TOO_LARGE,
                _("The file unpacks to more than %d times its size; to read it all, unpack it first"),
                MAX_UNPACKED_RATIO);
}

/* 0 at the end, and after a failure. */
static gsize read_block(StsInput *self, struct archive *archive, const void **block) {
  int status = ARCHIVE_OK;
  gsize length = 0;
  la_int64_t offset;

  while (status == ARCHIVE_OK && !self->failure && length == 0)
    status = archive_read_data_block(archive, block, &length, &offset);
  if (status != ARCHIVE_OK && status != ARCHIVE_EOF)
    note_unpacking_failure(self, archive);
  check_unpacked_size(self);
  return status == ARCHIVE_OK && !self->failure ? length : 0;
}

static la_ssize_t read_member(struct archive *member, void *data, const void **block) {
  StsInput *self = data;
  la_ssize_t length = self->filled ? archive_read_data(self->archive, self->filled, BLOCK_SIZE)
                                   : (la_ssize_t)read_block(self, self->archive, block);

  if (self->filled)
    *block = self->filled;
  if (length < 0)
    note_unpacking_failure(self, self->archive);
  return self->failure ? -1 : length;
}

const char *sts_input_read(StsInput *self, gsize *length, GError **error) {
  const void *block = NULL;

  *length = self->at_end ? 0 : read_block(self, self->member ? self->member : self->archive, &block);
  self->at_end = *length == 0;
  self->n_unpacked += (goffset)*length;
  if (self->failure)
    g_propagate_error(error, g_error_copy(self->failure));
  return self->at_end ? NULL : block;
}

static gboolean read_first_bytes(const StsInput *self, char *bytes) {
  return pread(self->facts.fd, bytes, MIN(self->facts.size, N_FIRST_BYTES), 0) >= 0;
}

static gboolean open_stream(StsInput *self, const char *path, GError **error) {
  gboolean is_stdin = g_str_equal(path, "-");
  /* Without O_NONBLOCK, opening a FIFO would wait for its writer, beyond cancelling. */
  int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;

  if (fd >= 0)
    self->stream = g_unix_input_stream_new(fd, !is_stdin);
  int code = fd < 0 || fstat(fd, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? EISDIR : 0;
  if (fd < 0 || code != 0) {
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code), _("The file cannot be opened: %s"),
                g_strerror(code));
    return FALSE;
  }
  self->facts.fd = fd;
  if (S_ISREG(status.st_mode)) {
    self->facts.size = status.st_size;
    self->facts.modified_time = status.st_mtime;
    self->facts.is_repeatable = status.st_size > 0 && !is_stdin && read_first_bytes(self, self->first_bytes);
    self->modified = status.st_mtim;
  }
  return TRUE;
}

static struct archive *new_unpacker(void) {
  struct archive *archive = archive_read_new();

  /* Named one by one: some of libarchive's other filters run outside programs. */
  archive_read_support_filter_gzip(archive);
  archive_read_support_filter_xz(archive);
  archive_read_support_filter_zstd(archive);
  archive_read_support_filter_bzip2(archive);
  archive_read_support_format_empty(archive);
  archive_read_support_format_raw(archive);
  return archive;
}

static gboolean has_format(const StsInput *self, int format) {
  return (archive_format(self->archive) & ARCHIVE_FORMAT_BASE_MASK) == format;
}

/* NULL at the end, and after a failure. */
static struct archive_entry *read_header(StsInput *self, struct archive *archive) {
  struct archive_entry *entry = NULL;
  int status = self->failure ? ARCHIVE_FATAL : archive_read_next_header(archive, &entry);

  if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY)
    note_unpacking_failure(self, archive);
  check_unpacked_size(self);
  return status == ARCHIVE_EOF || self->failure ? NULL : entry;
}

static const char *get_path(struct archive_entry *entry) {
  const char *path = archive_entry_pathname(entry);

  return path ? path : "?";
}

/* macOS packs each file's attributes as another, named ._FILE. */
static gboolean has_content(struct archive_entry *entry) {
  const char *path = get_path(entry), *slash = strrchr(path, '/');

  return archive_entry_filetype(entry) == AE_IFREG && !g_str_has_prefix(slash ? slash + 1 : path, "._");
}

/* Skipped by libarchive, the rest of a file in a compressed tar would be unpacked without a limit. */
static struct archive_entry *skip_to_header(StsInput *self) {
  const void *block;

  while (has_format(self, ARCHIVE_FORMAT_TAR) && read_block(self, self->archive, &block) > 0) {
  }
  return read_header(self, self->archive);
}

/* From @entry on. */
static gboolean open_member(StsInput *self, struct archive_entry *entry) {
  while (entry && !has_content(entry))
    entry = skip_to_header(self);
  self->at_end = TRUE;
  if (!entry)
    return FALSE;
  g_autofree char *name = g_utf8_make_valid(get_path(entry), -1);
  g_free(self->member_name);
  self->member_name = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), MAX_NAME_LENGTH));
  self->filled = archive_entry_sparse_count(entry) > 0 ? g_malloc(BLOCK_SIZE) : NULL;
  self->member = new_unpacker();
  if (archive_read_open(self->member, self, NULL, read_member, NULL) < ARCHIVE_WARN)
    note_unpacking_failure(self, self->member);
  self->at_end = !read_header(self, self->member);
  return TRUE;
}

static void close_member(StsInput *self) {
  g_clear_pointer(&self->member, archive_read_free);
  g_clear_pointer(&self->filled, g_free);
}

gboolean sts_input_next_member(StsInput *self) {
  if (!self->member)
    return FALSE;
  close_member(self);
  if (self->has_only_member_failed)
    g_clear_error(&self->failure);
  self->has_only_member_failed = FALSE;
  return open_member(self, skip_to_header(self));
}

const char *sts_input_get_member_name(const StsInput *self) {
  return self->member_name;
}

gboolean sts_input_has_only_member_failed(const StsInput *self) {
  return self->has_only_member_failed;
}

/* Moves to the packed file, or to an archive's first. */
static void open_archive(StsInput *self) {
  self->archive = new_unpacker();
  archive_read_support_format_zip_streamable(self->archive);
  archive_read_support_format_tar(self->archive);
  if (archive_read_open(self->archive, self, NULL, read_packed, NULL) < ARCHIVE_WARN)
    note_unpacking_failure(self, self->archive);

  struct archive_entry *entry = read_header(self, self->archive);
  self->at_end = !entry;
  self->facts.is_archive = has_format(self, ARCHIVE_FORMAT_ZIP) || has_format(self, ARCHIVE_FORMAT_TAR);
  if (self->facts.is_archive)
    open_member(self, entry);
  self->facts.is_packed = self->failure || archive_filter_code(self->archive, 0) != ARCHIVE_FILTER_NONE ||
                          archive_format(self->archive) != ARCHIVE_FORMAT_RAW;
}

StsInput *sts_input_open(const char *path, GCancellable *cancellable, GError **error) {
  StsInput *self = g_new0(StsInput, 1);

  self->cancellable = cancellable ? g_object_ref(cancellable) : NULL;
  if (!open_stream(self, path, error)) {
    sts_input_free(self);
    return NULL;
  }
  open_archive(self);
  return self;
}

void sts_input_free(StsInput *self) {
  close_member(self);
  g_free(self->member_name);
  g_clear_pointer(&self->archive, archive_read_free);
  g_clear_object(&self->stream);
  g_clear_object(&self->cancellable);
  g_clear_error(&self->failure);
  g_free(self);
}

const StsInputFacts *sts_input_get_facts(const StsInput *self) {
  return &self->facts;
}

gboolean sts_input_has_changed(const StsInput *self) {
  char first_bytes[N_FIRST_BYTES] = "";
  struct stat status;

  if (!self->facts.is_repeatable || fstat(self->facts.fd, &status) != 0)
    return FALSE;
  if (status.st_size > self->facts.size)
    return !read_first_bytes(self, first_bytes) || memcmp(first_bytes, self->first_bytes, N_FIRST_BYTES) != 0;
  return status.st_size < self->facts.size || status.st_mtim.tv_sec != self->modified.tv_sec ||
         status.st_mtim.tv_nsec != self->modified.tv_nsec;
}

double sts_input_get_fraction(const StsInput *self) {
  return self->facts.size > 0 ? MIN(1, (double)self->position / (double)self->facts.size) : -1;
}
