/* A binary that was found, together with its debug files. Addresses are the binary's own, as linked. */
#pragma once

#include "sts-file-search.h"
#include "sts-go-table.h"
#include "sts-source-lines.h"
#include "sts-unwind.h"

typedef struct {
  StsElfFile *binary;
  StsElfFile *debug, *shared_debug; /* NULL where there is none */
  StsNameTable *names;
  gboolean names_everything; /* not only what it exports */
  StsNameTable *variables;   /* NULL until it is needed */
  StsSourceLines *lines;     /* NULL without DWARF */
  StsGoTable *go;            /* NULL unless it has Go code */

  Dwarf *dwarf, *shared_dwarf;
  Dwarf_CFI *exception_frames;
} StsImage;

/* Takes @binary, which was recorded at @path. */
StsImage *sts_image_new(const StsFileSearch *search, StsElfFile *binary, const char *path);
void sts_image_free(StsImage *self);

gboolean sts_image_has_changed(const StsImage *self);

/* The address of the code at @offset in the file. @mapped_from is where in the file its code's mapping began.
 */
gboolean sts_image_find_address(const StsImage *self, guint64 offset, guint64 mapped_from, guint64 *address);

StsNameTable *sts_image_get_variables(StsImage *self);

/* NULL if nothing covers @address. */
StsUnwindRule *sts_image_read_unwind_rule(const StsImage *self, guint64 address);
