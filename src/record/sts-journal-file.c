#include "sts-journal-file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>
#include <zstd.h>

#include "sts-past.h"

enum { COMPRESSION_LEVEL = 1, SPARE_SIZE = 1 << 20 };

typedef struct {
  StsTime time, earliest; /* of its records */
  gsize size;
  guint8 bytes[];
} Frame;

typedef struct {
  int fd;
  goffset size;
} Output;

struct _StsJournalFile {
  char *path, *capture_path;
  Output output;
  ZSTD_CCtx *compressor;

  /* Only for a flight recorder. */
  StsTime keep_last;
  GQueue kept; /* Frame */
  StsPast *past;
  goffset rewritten_size;
};

static gboolean fail(GError **error) {
  g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(errno), g_strerror(errno));
  return FALSE;
}

static Frame *pack(StsJournalFile *self, gconstpointer bytes, gsize size, StsTime time) {
  gsize room = ZSTD_compressBound(size);
  Frame *frame = g_malloc(sizeof *frame + room);

  frame->time = time;
  frame->size = ZSTD_compressCCtx(self->compressor, frame->bytes, room, bytes, size, COMPRESSION_LEVEL);
  g_assert(!ZSTD_isError(frame->size));
  return g_realloc(frame, sizeof *frame + frame->size);
}

static gboolean write_frame(Output *output, const Frame *frame, GError **error) {
  for (gssize done = 0, length; (gsize)done < frame->size; done += length) {
    length = TEMP_FAILURE_RETRY(write(output->fd, frame->bytes + done, frame->size - done));
    if (length < 0) {
      fail(error);
      if (ftruncate(output->fd, output->size) != 0)
        g_debug("The journal ends in part of a frame");
      return FALSE;
    }
  }
  output->size += (goffset)frame->size;
  return TRUE;
}

/* The kept part is that long even if a program that hangs has made no record in it. */
StsTime sts_journal_file_find_start(const StsJournalFile *self) {
  StsTime start = self->kept.tail ? MAX(((Frame *)self->kept.tail->data)->time - self->keep_last, 0) : 0;

  for (const GList *link = self->kept.head; link; link = link->next)
    start = MIN(start, ((Frame *)link->data)->earliest);
  return start;
}

/* The header, and all that is kept. @extras can be NULL. */
static gboolean write_whole(StsJournalFile *self, const GByteArray *extras, Output *output, GError **error) {
  const StsJournalHeader header = {STS_JOURNAL_MAGIC, STS_JOURNAL_VERSION, STS_JOURNAL_OWN_MACHINE};
  g_autoptr(GByteArray) start = sts_past_get_records(self->past, sts_journal_file_find_start(self));

  if (extras)
    g_byte_array_append(start, extras->data, extras->len);
  g_byte_array_prepend(start, (const guint8 *)&header, sizeof header);
  g_autofree Frame *first = pack(self, start->data, start->len, 0);
  gboolean is_written = write_frame(output, first, error);
  for (const GList *link = self->kept.head; link && is_written; link = link->next)
    is_written = write_frame(output, link->data, error);
  return is_written;
}

/* A journal holds raw stack memory, so it is for its owner alone. The lock says that it is in use. */
static int create_beside(const char *output, char **name) {
  static const char ending[] = ".XXXXXX" STS_JOURNAL_SUFFIX;
  const char *slash = strrchr(output, '/');
  gsize folder_length = slash ? slash + 1 - output : 0;

  *name = g_strdup_printf("%.*s%s", (int)(folder_length + NAME_MAX - strlen(ending)), output, ending);
  int fd = g_mkstemp_full(*name, O_WRONLY | O_CLOEXEC, 0600);
  if (fd >= 0)
    flock(fd, LOCK_EX | LOCK_NB);
  return fd;
}

gboolean sts_journal_file_is_in_use(const char *path) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);

  if (fd < 0)
    return FALSE;
  gboolean is_locked = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(fd);
  return is_locked;
}

/* It starts with what @original keeps, unless that is NULL. */
static StsJournalFile *create(const char *output, StsTime keep_last, StsJournalFile *original,
                              const GByteArray *extras, GError **error) {
  g_autoptr(StsJournalFile) self = g_new0(StsJournalFile, 1);

  self->compressor = ZSTD_createCCtx();
  self->keep_last = keep_last;
  self->past = sts_past_new();
  self->capture_path = g_strdup(output);
  self->output.fd = create_beside(output, &self->path);

  if (self->output.fd < 0)
    fail(error);
  else if (write_whole(original ? original : self, extras, &self->output, error))
    return g_steal_pointer(&self);
  else
    unlink(self->path);
  g_prefix_error(error, _("%s cannot be written: "), output);
  return NULL;
}

StsJournalFile *sts_journal_file_new(const char *output, StsTime keep_last, GError **error) {
  return create(output, keep_last, NULL, NULL, error);
}

StsJournalFile *sts_journal_file_copy(StsJournalFile *self, const char *output, const GByteArray *extras,
                                      GError **error) {
  return create(output, 0, self, extras, error);
}

void sts_journal_file_free(StsJournalFile *self) {
  g_queue_clear_full(&self->kept, g_free);
  sts_past_free(self->past);
  ZSTD_freeCCtx(self->compressor);
  if (self->output.fd >= 0)
    close(self->output.fd);
  g_free(self->path);
  g_free(self->capture_path);
  g_free(self);
}

const char *sts_journal_file_get_path(const StsJournalFile *self) {
  return self->path;
}

goffset sts_journal_file_get_size(const StsJournalFile *self) {
  return self->output.size;
}

static void drop_oldest(StsJournalFile *self) {
  g_autofree Frame *frame = g_queue_pop_head(&self->kept);
  gsize size = ZSTD_getFrameContentSize(frame->bytes, frame->size), offset = 0;
  g_autofree guint8 *bytes = g_malloc(size);
  StsAnyRecord record;

  ZSTD_decompress(bytes, size, frame->bytes, frame->size);
  while (sts_record_take(bytes, size, &offset, &record) == STS_TAKEN_WHOLE)
    sts_past_add(self->past, &record);
}

/* After a failure the file is as it was. */
static gboolean rewrite(StsJournalFile *self, GError **error) {
  g_autofree char *path = NULL;
  Output fresh = {create_beside(self->capture_path, &path)};

  if (fresh.fd < 0)
    return fail(error);
  if (!write_whole(self, NULL, &fresh, error) || (rename(path, self->path) != 0 && !fail(error))) {
    close(fresh.fd);
    unlink(path);
    return FALSE;
  }
  close(self->output.fd);
  self->output = fresh;
  self->rewritten_size = fresh.size;
  return TRUE;
}

static StsTime find_earliest(const GByteArray *records, StsTime latest) {
  StsTime earliest = latest;
  StsRecord head;

  for (gsize offset = 0; offset < records->len; offset += head.size) {
    memcpy(&head, records->data + offset, sizeof head);
    earliest = MIN(earliest, (StsTime)head.time);
  }
  return earliest;
}

gboolean sts_journal_file_add(StsJournalFile *self, const GByteArray *records, StsTime time, GError **error) {
  g_autofree Frame *frame = pack(self, records->data, records->len, time);

  if (!write_frame(&self->output, frame, error))
    return FALSE;
  if (self->keep_last == 0)
    return TRUE;
  frame->earliest = find_earliest(records, time);
  g_queue_push_tail(&self->kept, g_steal_pointer(&frame));
  while (((Frame *)g_queue_peek_head(&self->kept))->time < time - self->keep_last)
    drop_oldest(self);
  /* Waiting until it has doubled keeps the rewriting in proportion to the recording. */
  return self->output.size < 2 * self->rewritten_size + SPARE_SIZE || rewrite(self, error);
}

gboolean sts_journal_file_finish(StsJournalFile *self, GError **error) {
  return self->keep_last == 0 || rewrite(self, error);
}
