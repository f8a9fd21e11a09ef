/* Holds on to the binaries that were mapped, which can be replaced or deleted before the recording is saved.
 * This runs as the user: the helper opens none of them, so that it lends nobody its rights. */
#pragma once

#include "sts-file-stamp.h"
#include "sts-process-roots.h"

typedef struct _StsHeldBinaries StsHeldBinaries;

StsHeldBinaries *sts_held_binaries_new(StsProcessRoots *roots);
void sts_held_binaries_free(StsHeldBinaries *self);

/* Takes the STS_RECORD_SOURCE that comes before a mapping. */
void sts_held_binaries_take_source(StsHeldBinaries *self, const StsAnyRecord *record);

/* Takes a record of either kind of mapping. If the very file is still to be had, the record gets its build
 * id, and a container's debug file is held with it. Returns FALSE if not. */
gboolean sts_held_binaries_identify(StsHeldBinaries *self, StsAnyRecord *record);

/* Of an STS_RECORD_FILE_MAPPING. */
static inline StsFileStamp sts_get_mapped_stamp(const StsAnyRecord *record) {
  return (StsFileStamp){record->mapping.inode, record->mapping.file_size, record->file_mapping.modified_at};
}

/* A handle that reads nothing, for the very file of the STS_RECORD_FILE_MAPPING that has just been
 * identified; or -1. */
int sts_held_binaries_open_mapped(StsHeldBinaries *self, const StsAnyRecord *record);

/* Where they will be laid out, for whoever cleans up after a crash. NULL if it cannot be made. */
const char *sts_held_binaries_get_folder(StsHeldBinaries *self);

/* A symbol folder with those that are no longer at their paths, which lasts as long as @self. NULL if there
 * are none. */
const char *sts_held_binaries_lay_out(StsHeldBinaries *self);

/* The same, but it looks at the files again only if there are new ones. */
const char *sts_held_binaries_lay_out_new(StsHeldBinaries *self);
