/* Saves a capture in the native format, with its symbols inside. */
#pragma once

#include "sts-capture.h"

/* Blocks. @range is STS_ALL_TIME for the whole capture; any other must have some of it. A file that is
 * already at @path is replaced only by a finished one, which has no more readers than the capture's own file.
 */
gboolean sts_save(const StsCapture *capture, StsRange range, const char *path, GCancellable *cancellable,
                  GError **error);

/* The same, with those of @bookmarks that meet the range. */
gboolean sts_save_with_bookmarks(const StsCapture *capture, const GArray *bookmarks, StsRange range,
                                 const char *path, GCancellable *cancellable, GError **error);

/* Fails if that would cost the file that @capture came from. Only all of a native file may take its place. */
gboolean sts_save_check_target(const StsCapture *capture, StsRange range, const char *path, GError **error);
