/* The bytes of a capture, from a file or a pipe, with gzip, xz, zstd, bzip2, zip or tar taken off. */
#pragma once

#include <gio/gio.h>

#include "sts-capture.h"

typedef struct _StsSource StsSource;

/* @fraction is negative where the size is unknown. Called on the loading thread. */
typedef void (*StsProgressFunc)(double fraction, gpointer data);

/* Who is shown a native file while it is being checked, if it has at least @min_size bytes. */
typedef struct {
  void (*show)(StsCapture *unchecked, gpointer data); /* takes it, on the loading thread; can be NULL */
  gpointer data;
  gsize min_size;
} StsPreviewer;

/* "-" is standard input. */
StsSource *sts_source_open(const char *path, GCancellable *cancellable, StsProgressFunc progress,
                           gpointer progress_data, GError **error);
void sts_source_free(StsSource *self);

/* Whether opening the path again gives the same bytes. */
gboolean sts_source_is_repeatable(const StsSource *self);

/* NULL for a pipe. */
const char *sts_source_get_path(const StsSource *self);

gboolean sts_source_is_archive(const StsSource *self);

/* Moves on to an archive's next file, whose head and blocks the source then gives. After FALSE, which any
 * other source returns, nothing more may be read. */
gboolean sts_source_next_member(StsSource *self);

/* That file's path in the archive, valid until the next. */
const char *sts_source_get_member_name(const StsSource *self);

/* Notes that the archive's file @name is not in the capture. @reason is a sentence without its full stop. */
void sts_source_leave_out(StsSource *self, const char *name, const char *reason);

/* Warnings about those files, and about any that ended early. */
GStrv sts_source_describe_members(const StsSource *self);

/* Where the user keeps the binaries that the capture refers to. The list is borrowed, and can be NULL. */
void sts_source_set_symbol_dirs(StsSource *self, const char *const *dirs);
const char *const *sts_source_get_symbol_dirs(const StsSource *self);

void sts_source_set_previewer(StsSource *self, StsPreviewer previewer);
StsPreviewer sts_source_get_previewer(const StsSource *self);

GCancellable *sts_source_get_cancellable(const StsSource *self);

/* When the file was last written, in Unix time; 0 for a pipe. */
gint64 sts_source_get_modified_time(const StsSource *self);

/* The first bytes, enough to tell the format by, and never none. They are read again as the first block. */
const char *sts_source_head(const StsSource *self, gsize *length);

/* The next block, valid until the next call; NULL at the end, or after a failure. */
const char *sts_source_read(StsSource *self, gsize *length);

#define STS_BLOCK_PADDING 64

/* Starts zeroed, and can be claimed again. Its user frees @bytes. */
typedef struct {
  char *bytes;
  gsize length;

  int fd, failure;
  goffset offset;
} StsBlock;

/* Instead of sts_source_read(), for sts-source-blocks.h. The loading thread claims blocks, until that gives
 * FALSE, and finishes them in the same order, until that does. In between, any thread fetches a block's
 * bytes. */
gboolean sts_source_claim_block(StsSource *self, StsBlock *block);
void sts_block_fetch(StsBlock *self);
gboolean sts_source_finish_block(StsSource *self, const StsBlock *block);

/* Instead of sts_source_read(), for formats that point back and forth: all of the bytes, mapped unless
 * they are few and packed. Such a reader reports its own progress; FALSE means that the load is cancelled. */
GBytes *sts_source_read_whole(StsSource *self);
gboolean sts_source_report_progress(StsSource *self, double fraction, GError **error);

/* Says that this part of the whole has been read, so that a mapped file need not fill the memory. It can
 * still be read again. */
void sts_source_release(StsSource *self, const void *start, gsize length);

/* Why the bytes ended early, or NULL if they did not. */
const GError *sts_source_get_failure(const StsSource *self);

/* Whether another program has cut or overwritten the file, so that what was read cannot be trusted. */
gboolean sts_source_has_changed(const StsSource *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsSource, sts_source_free)
