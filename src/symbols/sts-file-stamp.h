/* What tells a file from an earlier or later one at the same path, without reading it. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

typedef struct {
  guint64 inode, size;
  gint64 modified_at; /* Unix time in nanoseconds */
} StsFileStamp;

static inline StsFileStamp sts_file_stamp_from_status(const struct stat *status) {
  return (StsFileStamp){status->st_ino, status->st_size,
                        (gint64)((guint64)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec)};
}

static inline gboolean sts_file_stamp_matches(const StsFileStamp *self, const struct stat *status) {
  StsFileStamp other = sts_file_stamp_from_status(status);

  return self->inode == other.inode && self->size == other.size && self->modified_at == other.modified_at;
}

/* In a symbol folder, the file of this name is taken for the one with that stamp. */
static inline char *sts_file_stamp_to_name(const StsFileStamp *self) {
  return g_strdup_printf("held-%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT "-%" G_GINT64_FORMAT, self->inode,
                         self->size, self->modified_at);
}
