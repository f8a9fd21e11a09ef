/* A code object's co_linetable, as it has been since CPython 3.11. */
#pragma once

#include <glib.h>

/* The line of the instruction that lies @offset bytes into the code; 0 if it has none, or the table ends
 * first. */
guint32 sts_cpython_find_line(const guint8 *table, gsize size, gint32 first_line, guint32 offset);
