/* A file or a pipe, with gzip, xz, zstd, bzip2, zip or tar taken off. One thread at a time may read it. */
#pragma once

#include <gio/gio.h>

typedef struct _StsInput StsInput;

typedef struct {
  int fd;               /* the input's */
  goffset size;         /* 0 for a pipe */
  gint64 modified_time; /* Unix time; 0 for a pipe */
  gboolean is_repeatable, is_packed, is_archive;
} StsInputFacts;

/* "-" is standard input. */
StsInput *sts_input_open(const char *path, GCancellable *cancellable, GError **error);
void sts_input_free(StsInput *self);

/* These two may be asked while another thread reads. A file that has only grown has not changed. */
const StsInputFacts *sts_input_get_facts(const StsInput *self);
gboolean sts_input_has_changed(const StsInput *self);

/* The next bytes, valid until the next call. NULL at the end, with @error set if that came early. */
const char *sts_input_read(StsInput *self, gsize *length, GError **error);

/* Moves on to an archive's next file. After FALSE, reading tells whether that was a failure. */
gboolean sts_input_next_member(StsInput *self);

/* Its path in the archive, as valid UTF-8. */
const char *sts_input_get_member_name(const StsInput *self);

/* Whether the failure lies within a file that is itself compressed, so that the next can be read. */
gboolean sts_input_has_only_member_failed(const StsInput *self);

/* How much of the file has been read; negative for a pipe. */
double sts_input_get_fraction(const StsInput *self);
