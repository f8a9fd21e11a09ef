#include "sts-source.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "sts-input.h"
#include "sts-load-error.h"
#include "sts-mapping.h"
#include "sts-spool.h"
#include "sts-workers.h"

enum { HEAD_SIZE = 1 << 18, BLOCKS_UNPACKED_AHEAD = 4, BLOCKS_IN_MEMORY = 128, MAX_MEMBERS_NAMED = 20 };

/* Unpacks the next bytes while the last are being read. */
typedef struct {
  StsJob job;
  StsInput *input;
  gsize size;
  GString *bytes;
  GError *failure;
} Unpacking;

struct _StsSource {
  StsInput *input;
  const StsInputFacts *facts;
  GCancellable *cancellable;
  GError *failure;
  char *path; /* of a regular file */
  GString *head;
  gboolean head_was_read, at_end, has_shrunk;
  const char *const *symbol_dirs;
  StsProgressFunc progress;
  gpointer progress_data;
  StsPreviewer previewer;

  StsWorkers *workers; /* NULL unless it unpacks ahead */
  Unpacking ahead;
  GString *unpacked;

  gsize block_size;
  goffset n_claimed;
  const char *unclaimed; /* of the last bytes that were read */
  gsize n_unclaimed;

  GBytes *whole;

  GPtrArray *member_warnings; /* the first few */
  gulong n_member_warnings;
};

static void report(StsSource *self, double fraction) {
  if (self->progress)
    self->progress(fraction, self->progress_data);
}

static void unpack_ahead(StsJob *job) {
  Unpacking *self = (Unpacking *)job;
  const char *piece;
  gsize length;

  g_string_truncate(self->bytes, 0);
  while (!self->failure && self->bytes->len < self->size &&
         (piece = sts_input_read(self->input, &length, &self->failure)))
    g_string_append_len(self->bytes, piece, (gssize)length);
}

static const char *take_unpacked(StsSource *self, gsize *length) {
  sts_workers_wait(self->workers, &self->ahead.job);
  GString *bytes = self->ahead.bytes;

  report(self, sts_input_get_fraction(self->input));
  if (bytes->len == 0) {
    self->failure = g_steal_pointer(&self->ahead.failure);
    return NULL;
  }
  self->ahead.bytes = self->unpacked;
  self->unpacked = bytes;
  sts_workers_submit(self->workers, &self->ahead.job);
  *length = bytes->len;
  return bytes->str;
}

static const char *read_piece(StsSource *self, gsize *length) {
  const char *piece;

  *length = 0;
  if (self->at_end || self->failure ||
      g_cancellable_set_error_if_cancelled(self->cancellable, &self->failure))
    return NULL;
  if (self->workers) {
    piece = take_unpacked(self, length);
  } else {
    piece = sts_input_read(self->input, length, &self->failure);
    report(self, sts_input_get_fraction(self->input));
  }
  self->at_end = !piece;
  return piece;
}

/* Not for a pipe: its writer could keep the job, and so the load, from ending. */
static void start_unpacking_ahead(StsSource *self) {
  if (self->at_end || !self->facts->is_packed || self->facts->size == 0)
    return;
  self->workers = sts_workers_new();
  self->unpacked = g_string_new(NULL);
  self->ahead =
      (Unpacking){{unpack_ahead}, self->input, BLOCKS_UNPACKED_AHEAD * self->block_size, g_string_new(NULL)};
  sts_workers_submit(self->workers, &self->ahead.job);
}

static void stop_unpacking_ahead(StsSource *self) {
  if (!self->workers)
    return;
  g_clear_pointer(&self->workers, sts_workers_free);
  g_string_free(self->ahead.bytes, TRUE);
  g_string_free(self->unpacked, TRUE);
  g_clear_error(&self->ahead.failure);
}

/* FALSE if the file, or the archive's member, is empty. */
static gboolean read_head(StsSource *self) {
  const char *piece;
  gsize length;

  g_string_truncate(self->head, 0);
  self->head_was_read = self->at_end = FALSE;
  while (self->head->len < HEAD_SIZE && (piece = read_piece(self, &length)))
    g_string_append_len(self->head, piece, (gssize)length);
  if (self->head->len > 0)
    start_unpacking_ahead(self);
  return self->head->len > 0;
}

/* Takes @text. */
static void warn_of_member(StsSource *self, char *text) {
  if (self->n_member_warnings++ < MAX_MEMBERS_NAMED)
    g_ptr_array_add(self->member_warnings, text);
  else
    g_free(text);
}

void sts_source_leave_out(StsSource *self, const char *name, const char *reason) {
  warn_of_member(self, g_strdup_printf(_("The archive’s file “%s” is left out. %s."), name, reason));
}

GStrv sts_source_describe_members(const StsSource *self) {
  g_autoptr(GStrvBuilder) warnings = g_strv_builder_new();
  gulong n_more = self->n_member_warnings - self->member_warnings->len;

  for (guint i = 0; i < self->member_warnings->len; i++)
    g_strv_builder_add(warnings, self->member_warnings->pdata[i]);
  if (n_more > 0) {
    g_autofree char *more =
        g_strdup_printf(ngettext("%lu more file of the archive is left out or cut off.",
                                 "%lu more files of the archive are left out or cut off.", n_more),
                        n_more);
    g_strv_builder_add(warnings, more);
  }
  return g_strv_builder_end(warnings);
}

const char *sts_source_get_member_name(const StsSource *self) {
  return sts_input_get_member_name(self->input);
}

/* FALSE if the archive itself has failed. */
static gboolean leave_member(StsSource *self) {
  stop_unpacking_ahead(self);
  self->n_unclaimed = 0;
  g_clear_pointer(&self->whole, g_bytes_unref);
  if (g_error_matches(self->failure, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED) &&
      sts_input_has_only_member_failed(self->input)) {
    warn_of_member(self, g_strdup_printf(_("The archive’s file “%s” ends early. %s."),
                                         sts_source_get_member_name(self), self->failure->message));
    g_clear_error(&self->failure);
  }
  return !self->failure;
}

gboolean sts_source_next_member(StsSource *self) {
  for (gboolean has_more = self->facts->is_archive; has_more && leave_member(self);) {
    has_more = sts_input_next_member(self->input);
    if (read_head(self))
      return TRUE;
  }
  return FALSE;
}

StsSource *sts_source_open(const char *path, GCancellable *cancellable, StsProgressFunc progress,
                           gpointer progress_data, GError **error) {
  g_autoptr(StsSource) self = g_new0(StsSource, 1);

  self->cancellable = cancellable ? g_object_ref(cancellable) : NULL;
  self->progress = progress;
  self->progress_data = progress_data;
  self->head = g_string_new(NULL);
  self->member_warnings = g_ptr_array_new_with_free_func(g_free);
  self->block_size = sts_workers_get_block_size();
  self->input = sts_input_open(path, cancellable, error);
  if (!self->input)
    return NULL;
  self->facts = sts_input_get_facts(self->input);
  self->path = self->facts->is_repeatable ? g_strdup(path) : NULL;
  if (read_head(self) || sts_source_next_member(self))
    return g_steal_pointer(&self);
  if (self->failure)
    g_propagate_error(error, g_steal_pointer(&self->failure));
  else
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_EMPTY, _("The file is empty"));
  return NULL;
}

void sts_source_free(StsSource *self) {
  stop_unpacking_ahead(self);
  g_free(self->path);
  g_ptr_array_unref(self->member_warnings);
  g_clear_pointer(&self->input, sts_input_free);
  g_clear_pointer(&self->whole, g_bytes_unref);
  g_clear_object(&self->cancellable);
  g_clear_error(&self->failure);
  g_string_free(self->head, TRUE);
  g_free(self);
}

gboolean sts_source_is_repeatable(const StsSource *self) {
  return self->facts->is_repeatable;
}

const char *sts_source_get_path(const StsSource *self) {
  return self->path;
}

gboolean sts_source_is_archive(const StsSource *self) {
  return self->facts->is_archive;
}

void sts_source_set_symbol_dirs(StsSource *self, const char *const *dirs) {
  self->symbol_dirs = dirs;
}

const char *const *sts_source_get_symbol_dirs(const StsSource *self) {
  return self->symbol_dirs;
}

void sts_source_set_previewer(StsSource *self, StsPreviewer previewer) {
  self->previewer = previewer;
}

StsPreviewer sts_source_get_previewer(const StsSource *self) {
  return self->previewer;
}

GCancellable *sts_source_get_cancellable(const StsSource *self) {
  return self->cancellable;
}

gint64 sts_source_get_modified_time(const StsSource *self) {
  return self->facts->modified_time;
}

const char *sts_source_head(const StsSource *self, gsize *length) {
  *length = self->head->len;
  return self->head->str;
}

const char *sts_source_read(StsSource *self, gsize *length) {
  if (self->head_was_read)
    return read_piece(self, length);
  self->head_was_read = TRUE;
  return sts_source_head(self, length);
}

static gboolean is_plain_file(const StsSource *self) {
  return self->facts->is_repeatable && !self->facts->is_packed;
}

static void fill_block(StsSource *self, StsBlock *block) {
  while (block->length < self->block_size &&
         (self->n_unclaimed > 0 || (self->unclaimed = sts_source_read(self, &self->n_unclaimed)))) {
    gsize length = MIN(self->n_unclaimed, self->block_size - block->length);
    memcpy(block->bytes + block->length, self->unclaimed, length);
    block->length += length;
    self->unclaimed += length;
    self->n_unclaimed -= length;
  }
}

gboolean sts_source_claim_block(StsSource *self, StsBlock *block) {
  *block = (StsBlock){block->bytes ? block->bytes : g_malloc(self->block_size + STS_BLOCK_PADDING), .fd = -1};
  /* A file that ended within the head has been read already. */
  if (is_plain_file(self) && !self->at_end) {
    block->fd = self->facts->fd;
    block->offset = self->n_claimed;
    block->length = MIN((goffset)self->block_size, self->facts->size - self->n_claimed);
    self->n_claimed += (goffset)block->length;
  } else {
    fill_block(self, block);
  }
  return block->length > 0;
}

void sts_block_fetch(StsBlock *self) {
  for (gsize done = 0; self->fd >= 0 && done < self->length;) {
    gssize length = TEMP_FAILURE_RETRY(
        pread(self->fd, self->bytes + done, self->length - done, self->offset + (goffset)done));
    if (length > 0) {
      done += length;
    } else {
      self->failure = length < 0 ? errno : ENODATA;
      self->length = done;
    }
  }
  memset(self->bytes + self->length, 0, STS_BLOCK_PADDING);
}

gboolean sts_source_finish_block(StsSource *self, const StsBlock *block) {
  if (block->fd < 0)
    return !g_cancellable_is_cancelled(self->cancellable);
  report(self, (double)(block->offset + (goffset)block->length) / (double)self->facts->size);
  self->has_shrunk = block->failure == ENODATA;
  if (block->failure != 0)
    g_set_error(&self->failure, G_IO_ERROR, g_io_error_from_errno(block->failure),
                _("The file cannot be read to its end (%s)"), g_strerror(block->failure));
  return !self->failure && !g_cancellable_set_error_if_cancelled(self->cancellable, &self->failure);
}

static const char *next_piece(gpointer data, gsize *length) {
  return sts_source_read(data, length);
}

GBytes *sts_source_read_whole(StsSource *self) {
  g_autoptr(GError) error = NULL;

  self->whole = is_plain_file(self) ? sts_mapping_new(self->facts->fd) : NULL;
  if (!self->whole)
    self->whole =
        sts_spool(next_piece, self, MAX(BLOCKS_IN_MEMORY * self->block_size, self->head->len), &error);
  if (!self->failure)
    self->failure = g_steal_pointer(&error);
  return g_bytes_ref(self->whole);
}

gboolean sts_source_report_progress(StsSource *self, double fraction, GError **error) {
  report(self, fraction);
  return !g_cancellable_set_error_if_cancelled(self->cancellable, error);
}

void sts_source_release(StsSource *self, const void *start, gsize length) {
  sts_mapping_release(self->whole, start, length);
}

const GError *sts_source_get_failure(const StsSource *self) {
  return self->failure;
}

gboolean sts_source_has_changed(const StsSource *self) {
  return self->has_shrunk || sts_input_has_changed(self->input) || sts_mapping_has_changed(self->whole);
}
