/* Opens a source file in the user's editor. */
#pragma once

#include <glib.h>

/* Runs the editor-command setting, with %f and %l filled in; if that is empty, the desktop's editor for
 * plain text. @path comes from a capture, so it is only ever an argument, and must be a regular file. */
gboolean sts_editor_open(const char *path, guint line, GError **error);
