#include "sts-journal-file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <unistd.h>
#include <zstd.h>

#include "sts-past.h"

enum { COMPRESSION_LEVEL = 1 };

typedef struct {
  StsTime time;
  gsize size;
  guint8 bytes[];
} Frame;

struct _StsJournalFile {
  char *path;
  GOutputStream *stream;
  goffset size;
  ZSTD_CCtx *compressor;

  StsTime keep_last;
  GQueue kept; /* Frame */
  StsPast *past;
};

static Frame *pack(StsJournalFile *self, gconstpointer bytes, gsize size, StsTime time) {
  Frame *frame = g_malloc(sizeof *frame + ZSTD_compressBound(size));

  frame->time = time;
  frame->size = ZSTD_compressCCtx(self->compressor, frame->bytes, ZSTD_compressBound(size), bytes, size,
                                  COMPRESSION_LEVEL);
  g_assert(!ZSTD_isError(frame->size));
  return g_realloc(frame, sizeof *frame + frame->size);
}

/* Takes @frame. */
static gboolean write_frame(StsJournalFile *self, Frame *frame, GError **error) {
  g_autofree Frame *owned = frame;

  if (g_output_stream_write_all(self->stream, frame->bytes, frame->size, NULL, NULL, error)) {
    self->size += (goffset)frame->size;
    return TRUE;
  }
  if (ftruncate(g_unix_output_stream_get_fd(G_UNIX_OUTPUT_STREAM(self->stream)), self->size) != 0)
    g_debug("The journal ends in part of a frame");
  return FALSE;
}

StsJournalFile *sts_journal_file_new(const char *output, StsTime keep_last, GError **error) {
  const StsJournalHeader header = {STS_JOURNAL_MAGIC, STS_JOURNAL_VERSION};
  g_autofree char *path = g_strdup(output);
  /* It holds raw stack memory, so it is for its owner alone. */
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

  if (fd < 0 && errno == EEXIST) {
    g_free(path);
    path = g_strconcat(output, ".XXXXXX.partial", NULL);
    fd = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0600);
  }
  if (fd < 0) {
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(errno), _("%s cannot be written: %s"), path,
                g_strerror(errno));
    return NULL;
  }
  g_autoptr(StsJournalFile) self = g_new0(StsJournalFile, 1);
  *self = (StsJournalFile){g_steal_pointer(&path), g_unix_output_stream_new(fd, TRUE),
                           .compressor = ZSTD_createCCtx(), .keep_last = keep_last, .past = sts_past_new()};
  if (write_frame(self, pack(self, &header, sizeof header, 0), error))
    return g_steal_pointer(&self);
  unlink(self->path);
  return NULL;
}

void sts_journal_file_free(StsJournalFile *self) {
  g_queue_clear_full(&self->kept, g_free);
  sts_past_free(self->past);
  ZSTD_freeCCtx(self->compressor);
  g_object_unref(self->stream);
  g_free(self->path);
  g_free(self);
}

const char *sts_journal_file_get_path(const StsJournalFile *self) {
  return self->path;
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

gboolean sts_journal_file_add(StsJournalFile *self, const GByteArray *records, StsTime time, GError **error) {
  Frame *frame = pack(self, records->data, records->len, time);

  if (self->keep_last == 0)
    return write_frame(self, frame, error);
  g_queue_push_tail(&self->kept, frame);
  while (((Frame *)g_queue_peek_head(&self->kept))->time < time - self->keep_last)
    drop_oldest(self);
  return TRUE;
}

gboolean sts_journal_file_finish(StsJournalFile *self, GError **error) {
  g_autoptr(GByteArray) past = sts_past_get_records(self->past);

  if (past->len > 0)
    g_queue_push_head(&self->kept, pack(self, past->data, past->len, 0));
  while (self->kept.length > 0)
    if (!write_frame(self, g_queue_pop_head(&self->kept), error))
      return FALSE;
  return TRUE;
}
