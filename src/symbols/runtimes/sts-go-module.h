/* Where a Go binary has its tables. The runtime's own struct for that has no symbol once it is stripped. */
#pragma once

#include <gelf.h>
#include <glib.h>

/* The bytes are the binary's. */
typedef struct {
  const guint8 *table; /* .gopclntab, to the end of its section */
  gsize size;
  guint64 text;                /* the address of Go's first function */
  const guint8 *function_data; /* which has the inlined calls; NULL if it was not found */
  gsize function_data_size;
  guint machine; /* EM_X86_64 and the like */
} StsGoModule;

/* @section holds the table, if it is not NULL. @text is where the binary's code begins. */
gboolean sts_go_module_find(Elf *elf, Elf_Scn *section, guint64 text, StsGoModule *module);
