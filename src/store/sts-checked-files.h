/* Remembers, in the user's cache folder, which large native files are known to be sound, so that opening one
 * again need not read all of it. A file is known by its inode and the time of its last change, which the
 * kernel sets, and which a copy or an archive cannot bring along. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* Checking a smaller file takes less time than painting its first picture. */
#define STS_WORTH_REMEMBERING (8 << 20)

/* @status may be NULL, for bytes that are no file's. @checksum is the header's. */
gboolean sts_checked_files_contain(const struct stat *status, guint32 checksum);

/* A failure only means that the file is checked again. */
void sts_checked_files_add(const struct stat *status, guint32 checksum);
