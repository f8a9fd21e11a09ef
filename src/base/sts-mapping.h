/* Files mapped into memory, guarded against what other programs do to them meanwhile. Reading a part that
 * a file has lost gives zeros instead of SIGBUS, so whoever reads one asks afterwards whether it changed.
 * A file that is replaced by renaming, or deleted, has not changed: the mapping keeps the old one. */
#pragma once

#include <gio/gio.h>
#include <sys/stat.h>

/* All of a regular file, or NULL if it cannot be mapped. @fd stays the caller's. */
GBytes *sts_mapping_new(int fd);

/* These take any GBytes, or NULL. One that is no mapping never changes. */

/* Whether the file was cut or written to. Costs one system call. */
gboolean sts_mapping_has_changed(GBytes *bytes);

/* The file's status when it was mapped, or NULL. */
const struct stat *sts_mapping_get_status(GBytes *bytes);

/* Puts a copy in the file's place, at the same addresses, so that the file may change. Other threads may
 * read meanwhile, but not release. Blocks, and does nothing where the copy would take much of the memory. */
void sts_mapping_detach(GBytes *bytes, GCancellable *cancellable);

/* Takes the pages that were read out of the process's resident memory. They can still be read again. */
void sts_mapping_release(GBytes *bytes, const void *start, gsize length);
void sts_mapping_release_all(void);

/* For a program with nothing to go on with: reading a lost part prints a message and exits with 1. */
void sts_mapping_exit_on_loss(void);
