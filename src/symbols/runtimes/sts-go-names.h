/* Go's runtime keeps a table of all functions, for its tracebacks, which stripping leaves in place. */
#pragma once

#include "sts-name-table.h"

/* A table's first 32 bits, by the release that brought its layout. */
#define STS_GO_1_2 0xfffffffbU
#define STS_GO_1_16 0xfffffffaU
#define STS_GO_1_18 0xfffffff0U
#define STS_GO_1_20 0xfffffff1U

/* Adds the functions in @table, the bytes of a section that holds Go's table. @text is the address of the
 * binary's code, for a table that does not tell. Returns whether there were any. */
gboolean sts_go_names_read(const guint8 *table, gsize size, guint64 text, StsNameTable *names);

/* Where in @bytes the table begins; without one, a place too near their end for any. */
gsize sts_go_names_find_table(const guint8 *bytes, gsize size);
