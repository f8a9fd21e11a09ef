/* Files, lines and inlined calls, from DWARF. Each unit is indexed when an address first lies in it. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

typedef struct {
  const char *function;         /* mangled; NULL if DWARF has no name for it */
  const char *directory, *file; /* @file can be relative to @directory; either can be NULL */
  guint32 line;
} StsSourcePlace;

typedef struct _StsSourceLines StsSourceLines;

/* Borrows @dwarf, which also owns the texts of the results. */
StsSourceLines *sts_source_lines_new(Dwarf *dwarf);
void sts_source_lines_free(StsSourceLines *self);

/* Appends the StsSourcePlaces of @address: the inlined functions from the innermost outward, and last
 * the real one. Appends nothing for an address that DWARF does not cover. */
void sts_source_lines_find(StsSourceLines *self, guint64 address, GArray *places);
