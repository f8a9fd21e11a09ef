#include "sts-source.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sts-load-error.h"

enum { BLOCK_SIZE = 1 << 18, HEAD_SIZE = 1 << 18 };

G_DEFINE_QUARK(sts_load_error, sts_load_error)

struct _StsSource {
  GInputStream *stream;
  struct archive *archive;
  GCancellable *cancellable;
  GError *failure;
  gboolean repeatable, at_end, head_was_read, is_mapped;
  gint64 modified_time;
  GString *head;
  const char *const *symbol_dirs;

  StsProgressFunc progress;
  gpointer progress_data;
  goffset size, position; /* of the packed bytes; size is 0 for a pipe */
  char buffer[BLOCK_SIZE];
};

static la_ssize_t read_packed(struct archive *archive, void *data, const void **block) {
  StsSource *self = data;

  if (self->failure)
    return -1;
  gssize length =
      g_input_stream_read(self->stream, self->buffer, BLOCK_SIZE, self->cancellable, &self->failure);
  self->position += MAX(length, 0);
  if (self->progress)
    self->progress(self->size > 0 ? MIN(1, (double)self->position / (double)self->size) : -1,
                   self->progress_data);
  *block = self->buffer;
  return length;
}

static void note_unpacking_failure(StsSource *self) {
  const char *cause = archive_error_string(self->archive);
  g_autofree char *valid = g_utf8_make_valid(cause ? cause : _("it ends early"), -1);

  if (!self->failure)
    g_set_error(&self->failure, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                _("The compressed data is cut off or damaged (%s)"), valid);
}

static const char *read_block(StsSource *self, gsize *length) {
  const void *block = NULL;
  la_int64_t offset;

  *length = 0;
  while (!self->at_end && *length == 0) {
    if (self->failure || g_cancellable_set_error_if_cancelled(self->cancellable, &self->failure))
      return NULL;
    int status = archive_read_data_block(self->archive, &block, length, &offset);
    self->at_end = status != ARCHIVE_OK;
    if (status != ARCHIVE_OK && status != ARCHIVE_EOF)
      note_unpacking_failure(self);
  }
  return self->at_end ? NULL : block;
}

static gboolean open_stream(StsSource *self, const char *path, GError **error) {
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
  self->size = S_ISREG(status.st_mode) ? status.st_size : 0;
  self->modified_time = S_ISREG(status.st_mode) ? status.st_mtime : 0;
  self->repeatable = self->size > 0 && !is_stdin;
  return TRUE;
}

/* Moves to the packed file, or to a zip archive's first. */
static void open_archive(StsSource *self) {
  struct archive_entry *entry = NULL;

  /* Named one by one: some of libarchive's other filters run outside programs. */
  self->archive = archive_read_new();
  archive_read_support_filter_gzip(self->archive);
  archive_read_support_filter_xz(self->archive);
  archive_read_support_filter_zstd(self->archive);
  archive_read_support_filter_bzip2(self->archive);
  archive_read_support_format_zip_streamable(self->archive);
  archive_read_support_format_empty(self->archive);
  archive_read_support_format_raw(self->archive);

  int status = archive_read_open(self->archive, self, NULL, read_packed, NULL);
  while (status >= ARCHIVE_WARN && status != ARCHIVE_EOF &&
         (!entry || archive_entry_filetype(entry) != AE_IFREG))
    status = archive_read_next_header(self->archive, &entry);
  self->at_end = status == ARCHIVE_EOF;
  if (status < ARCHIVE_WARN)
    note_unpacking_failure(self);
}

StsSource *sts_source_open(const char *path, GCancellable *cancellable, StsProgressFunc progress,
                           gpointer progress_data, GError **error) {
  g_autoptr(StsSource) self = g_new0(StsSource, 1);
  const char *block;
  gsize length;

  self->cancellable = cancellable ? g_object_ref(cancellable) : NULL;
  self->progress = progress;
  self->progress_data = progress_data;
  self->head = g_string_new(NULL);
  if (!open_stream(self, path, error))
    return NULL;
  open_archive(self);
  while (self->head->len < HEAD_SIZE && (block = read_block(self, &length)))
    g_string_append_len(self->head, block, (gssize)length);

  if (self->head->len > 0)
    return g_steal_pointer(&self);
  if (self->failure)
    g_propagate_error(error, g_steal_pointer(&self->failure));
  else
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_EMPTY, _("The file is empty"));
  return NULL;
}

void sts_source_free(StsSource *self) {
  g_clear_pointer(&self->archive, archive_read_free);
  g_clear_object(&self->stream);
  g_clear_object(&self->cancellable);
  g_clear_error(&self->failure);
  g_string_free(self->head, TRUE);
  g_free(self);
}

gboolean sts_source_is_repeatable(const StsSource *self) {
  return self->repeatable;
}

void sts_source_set_symbol_dirs(StsSource *self, const char *const *dirs) {
  self->symbol_dirs = dirs;
}

const char *const *sts_source_get_symbol_dirs(const StsSource *self) {
  return self->symbol_dirs;
}

GCancellable *sts_source_get_cancellable(const StsSource *self) {
  return self->cancellable;
}

gint64 sts_source_get_modified_time(const StsSource *self) {
  return self->modified_time;
}

const char *sts_source_head(const StsSource *self, gsize *length) {
  *length = self->head->len;
  return self->head->str;
}

const char *sts_source_read(StsSource *self, gsize *length) {
  if (self->head_was_read)
    return read_block(self, length);
  self->head_was_read = TRUE;
  return sts_source_head(self, length);
}

GBytes *sts_source_read_whole(StsSource *self) {
  g_autoptr(GMappedFile) file = NULL;

  if (self->repeatable && archive_filter_code(self->archive, 0) == ARCHIVE_FILTER_NONE &&
      archive_format(self->archive) == ARCHIVE_FORMAT_RAW)
    file =
        g_mapped_file_new_from_fd(g_unix_input_stream_get_fd(G_UNIX_INPUT_STREAM(self->stream)), FALSE, NULL);
  self->is_mapped = file != NULL;
  if (file)
    return g_mapped_file_get_bytes(file);

  GString *whole = g_string_new(NULL);
  const char *block;
  gsize length;
  while ((block = sts_source_read(self, &length)))
    g_string_append_len(whole, block, (gssize)length);
  return g_string_free_to_bytes(whole);
}

gboolean sts_source_report_progress(StsSource *self, double fraction, GError **error) {
  if (self->progress)
    self->progress(fraction, self->progress_data);
  return !g_cancellable_set_error_if_cancelled(self->cancellable, error);
}

void sts_source_release(StsSource *self, const void *start, gsize length) {
  gsize into_page = GPOINTER_TO_SIZE(start) % getpagesize();

  if (self->is_mapped)
    madvise((char *)start - into_page, length + into_page, MADV_DONTNEED);
}

const GError *sts_source_get_failure(const StsSource *self) {
  return self->failure;
}
