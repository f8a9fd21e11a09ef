/* A program or library for this machine, which may get probes. Addresses are those of its symbols. */
#pragma once

#include "sts-elf-file.h"

typedef struct {
  StsElfFile *file;
  char *path; /* for messages */
  int fd;
  StsNameTable *names; /* see sts_probed_binary_get_names() */
} StsProbedBinary;

typedef struct {
  guint64 start, size;
} StsExtent;

/* NULL for any other file. It is counted. */
StsProbedBinary *sts_probed_binary_open(const char *path);
StsProbedBinary *sts_probed_binary_ref(StsProbedBinary *self);
void sts_probed_binary_unref(StsProbedBinary *self);

/* Whether two are the same file. */
gboolean sts_probed_binary_equal(gconstpointer left, gconstpointer right);

/* All its functions with all their aliases, also from a debug file on this machine. Only for visiting. */
const StsNameTable *sts_probed_binary_get_names(StsProbedBinary *self);

/* An exported function, or one of no size. */
StsExtent sts_probed_binary_find_export(const StsProbedBinary *self, const char *name);

/* Whether the function at @address only chooses, as the library is loaded, which code has its name. */
gboolean sts_probed_binary_is_chooser(const StsProbedBinary *self, guint64 address);

/* The function, or the part of one, that holds @address; of no size if nothing tells. */
StsExtent sts_probed_binary_find_extent(StsProbedBinary *self, guint64 address);

/* Whether @address is in a stub that leads to another library. */
gboolean sts_probed_binary_is_stub(const StsProbedBinary *self, guint64 address);

/* The code from @address to the end of its segment, or NULL. */
const guint8 *sts_probed_binary_get_code(const StsProbedBinary *self, guint64 address, gsize *size);

/* Both give 0 for what is not loaded from the file. */
guint64 sts_probed_binary_to_offset(const StsProbedBinary *self, guint64 address);
guint64 sts_probed_binary_to_address(const StsProbedBinary *self, guint64 offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsProbedBinary, sts_probed_binary_unref)
