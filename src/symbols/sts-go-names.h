/* Go's runtime keeps a table of all functions, for its tracebacks, which stripping leaves in place. */
#pragma once

#include "sts-name-table.h"

/* Adds the functions in @table, the bytes of a section that holds Go's table. @text is the address of the
 * binary's code, for a table that does not tell. Returns whether there were any. */
gboolean sts_go_names_read(const guint8 *table, gsize size, guint64 text, StsNameTable *names);
