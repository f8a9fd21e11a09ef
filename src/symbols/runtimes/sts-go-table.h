/* Lines, inlined calls and the sizes of frames, from the tables with which Go's runtime prints its own
 * stacks. */
#pragma once

#include "sts-go-module.h"
#include "sts-source-lines.h"
#include "sts-unwind.h"

typedef struct _StsGoTable StsGoTable;

/* Borrows the bytes of @module. NULL unless they are of Go 1.18 or later, for 64 bits. */
StsGoTable *sts_go_table_new(const StsGoModule *module);
void sts_go_table_free(StsGoTable *self);

/* As sts_source_lines_find(). */
void sts_go_table_find_places(const StsGoTable *self, guint64 address, GArray *places);

/* NULL if @address is in none of its functions. */
StsUnwindRule *sts_go_table_read_rule(const StsGoTable *self, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsGoTable, sts_go_table_free)
