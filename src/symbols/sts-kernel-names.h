/* The functions of the recorded kernel and its modules, from kallsyms or vmlinux. The kernel moves at
 * every boot, and so does each module. */
#pragma once

#include "sts-image.h"

/* What the capture says of its kernel. Any of it can be missing. */
typedef struct {
  const char *build_id;
  char *anchor; /* see sts_symbols_set_kernel_anchor() */
  guint64 anchor_address, size;
  char *kallsyms;
} StsRecordedKernel;

typedef struct {
  char *file;          /* where the names came from; NULL for the capture itself */
  char *problem;       /* set if there are none */
  StsImage *image;     /* vmlinux, which also gives lines */
  StsNameTable *names; /* or kallsyms */
  guint64 shift;       /* takes a recorded address to theirs */
  GHashTable *modules; /* name → StsNameTable */
} StsKernelNames;

StsKernelNames *sts_kernel_names_find(const StsFileSearch *search, const StsRecordedKernel *recorded);
void sts_kernel_names_free(StsKernelNames *self);

/* The names of a module, or NULL. @shift takes an offset in @mapping to their addresses. */
StsNameTable *sts_kernel_names_get_module(const StsKernelNames *self, const StsMapping *mapping,
                                          guint64 *shift);
