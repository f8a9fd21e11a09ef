/* Bookmarks as they are stored, in a native file and in the user's data folder. docs/bookmarks.md describes
 * it. */
#pragma once

#include "sts-bookmarks.h"

enum { STS_MAX_BOOKMARK_TEXT = 16 << 20 };

GBytes *sts_bookmarks_write(const GArray *bookmarks);

/* @text is untrusted. Returns those that are whole and lie in @capture. If that is not all of them, @problem
 * is set too: to G_IO_ERROR_NOT_SUPPORTED for a later version. */
GArray *sts_bookmarks_read(GBytes *text, const StsCapture *capture, GError **problem);
