/* Function names by address, whatever they were read from. */
#pragma once

#include <glib.h>

typedef struct _StsNameTable StsNameTable;

StsNameTable *sts_name_table_new(void);
void sts_name_table_free(StsNameTable *self);

/* Copies @name; @length can be -1. Of the names for one address, the first of the highest rank is kept. */
void sts_name_table_add(StsNameTable *self, guint64 start, guint64 size, const char *name, gssize length,
                        guint32 rank);

/* The same for a name with no size: it reaches to the next name, but not to @limit. */
void sts_name_table_add_label(StsNameTable *self, guint64 start, guint64 limit, const char *name,
                              gssize length, guint32 rank);

/* Ends the label before @address. */
void sts_name_table_add_gap(StsNameTable *self, guint64 address);

/* The lines "START SIZE name" of a JIT compiler's perf-PID.map. */
void sts_name_table_add_jit_map(StsNameTable *self, const char *text);

gboolean sts_name_table_is_empty(const StsNameTable *self);

/* The lowest address that has a name. The table must not be empty. */
guint64 sts_name_table_get_start(StsNameTable *self);

/* NULL if no function covers @address. */
const char *sts_name_table_find(StsNameTable *self, guint64 address);

/* The same, with where that name starts and its size. */
const char *sts_name_table_find_extent(StsNameTable *self, guint64 address, guint64 *start, guint64 *size);

typedef void (*StsNameFunc)(const char *name, guint64 start, guint64 size, gpointer data);

/* Visits the names that have a size. Until the first look-up, their aliases are among them. */
void sts_name_table_foreach(const StsNameTable *self, StsNameFunc visit, gpointer data);

enum { STS_MAX_FUNCTION_NAME = 1 << 14 };

/* A C++ or Rust symbol as its source spells it, without parameters; any other without its version. Past
 * STS_MAX_FUNCTION_NAME bytes, it ends in "…". */
char *sts_demangle(const char *symbol);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsNameTable, sts_name_table_free)
